/* Typed columns and rows, their order, and their plain forms. */
#ifndef GPUSCOPE_TABLE_TABLE_H
#define GPUSCOPE_TABLE_TABLE_H

#include "gpuscope/analysis/totals.h"
#include "gpuscope/meaning/families.h"
#include "gpuscope/meaning/roles.h"

/* What a row or a bar is about. Drawing chooses colours by it; a table has none of its own. */

/* The three from TOPIC_COMPUTE on are the classes of GPU work, in their order. */
typedef enum {
    TOPIC_NONE,
    TOPIC_IDLE,
    TOPIC_PROBLEM,
    TOPIC_COMPUTE,
    TOPIC_COMM,
    TOPIC_MEMORY,
    TOPIC_HOST,
    TOPIC_OTHER,
    TOPIC_FAMILY, /* one for each Family */
    TOPIC_ROLE = TOPIC_FAMILY + FAMILY_COUNT,
    TOPIC_COUNT = TOPIC_ROLE + ROLE_COUNT
} Topic;

typedef struct {
    uint8_t topic;
    uint8_t name_hash; /* tells names apart, alike in every table and every run; or 0 */
} Subject;

static inline Subject class_subject(WorkClass work_class)
{
    return (Subject){(uint8_t)(TOPIC_COMPUTE + work_class), 0};
}

static inline Subject role_subject(Role role)
{
    return (Subject){(uint8_t)(TOPIC_ROLE + role), 0};
}

/* Communication, and kernels of no family, have the topics of their classes. */
Subject family_subject(Family family);
Subject event_subject(const Catalog *catalog, EventId event);

/* What every view produces: typed columns and rows, which the table pane and all writers share. */
enum {
    COLUMN_TRAILS = 1 << 0, /* in text it goes last and shares the room that is left, as names do */
    COLUMN_RARE = 1 << 1,   /* in text only while the table is sorted by it */
    COLUMN_WITH_BAR = 1 << 2,  /* a percentage, with a bar after it in text */
    COLUMN_ASCENDS = 1 << 3,   /* the order it is first sorted in */
    COLUMN_IF_VARIED = 1 << 4, /* in text only if the rows differ */
    COLUMN_PROSE = 1 << 5,     /* sentences, which text prints in full below the rows */
    COLUMN_SIGNED = 1 << 6,    /* a change, which text gives a plus sign */
    COLUMN_HIDDEN = 1 << 7,    /* never in text */
    COLUMN_DEPTH = 1 << 8,     /* the row's depth in the tree, which the table fills in */
    COLUMN_EARLY = 1 << 9,     /* in text it follows the first column */
    COLUMN_WHOLE = 1 << 10,    /* text that stays in its place, and is cut only for want of room */
    COLUMN_COLOURED = 1 << 11, /* text in the colour of its row */
    COLUMN_AS_BAR = 1 << 12,   /* a percentage that text shows as a bar alone */
    COLUMN_SCALED_BAR = 1 << 13, /* its bar is full for the largest value, and not for 100 */
};

/* A table has at most one column of VALUE_NAME. Scripts read CSV by position, so a new column goes
 * last. */
typedef struct {
    const char *key; /* for CSV, JSON and --sort */
    const char *title;
    ValueType type;
    unsigned flags;
    int drop_order; /* on a narrow screen the highest is dropped first; 0 stays */
} Column;

#define NO_ROW_INDEX UINT32_MAX

typedef struct {
    Target target;
    const char *label;   /* what people see of its name, where that is settled; or NULL */
    const char *remarks; /* lines that people get below its prose; may be NULL */
    uint32_t parent;     /* an earlier row, or NO_ROW_INDEX */
    uint16_t depth;
    Subject subject;
    uint8_t kind; /* of the name, for shortening; KIND_COUNT for none */
    bool has_children, is_closed;
    bool is_dropped;          /* from the order, with all below it */
    bool is_for_programs;     /* it is dropped for people */
    bool is_minor;            /* it is closed only to spare people, and programs get its children */
    float stack[CLASS_COUNT]; /* the shares of a stacked bar, in a table that has one */
} TableRow;

enum { NO_COLUMN = -1 };

typedef struct {
    Column *columns;
    int column_count;
    ARRAY(TableRow) rows;
    ARRAY(Value) cells;
    IndexArray order; /* the rows to show, from table_sort() */
    int sort_column;  /* NO_COLUMN to keep the rows as they come */
    bool is_reversed; /* against the column's own direction */
    bool has_stacks;
    bool is_call_tree;  /* a row includes its children, so one that only passes a call on may go */
    bool is_prediction; /* CSV and JSON then get a last column that says so */
    Messages notes;     /* findings in words, shown above the rows */
    size_t root_count;  /* the rows without a parent, shown or not */
    size_t first_notable; /* the place in the order to look at first */
    Interner texts;
    int last_set; /* the column; cells tend to be set in order */
} Table;

void table_init(Table *table, const Column *columns, size_t count);
/* Only before the first row. The second puts it in front of the column with a key, if there is one.
 */
void table_add_column(Table *table, Column column);
void table_insert_column(Table *table, const char *key, Column column);
/* Leaves it zeroed, which is an empty table. */
void table_free(Table *table);

/* A row that is being filled. It lasts until the next row is added. */
typedef struct {
    Table *table;
    uint32_t index;
    TableRow *about;
} RowHandle;

/* The new row's cells are missing. */
RowHandle table_add_row(Table *table, uint32_t parent);
RowHandle table_row(Table *table, uint32_t index);
/* A text must last as long as the table. It is a bug to name a column that the table lacks. */
void row_set(RowHandle row, const char *key, Value value);
/* The same by position, for columns whose keys may repeat. */
void row_set_at(RowHandle row, int column, Value value);
/* A copy that lasts as long as the table. */
Value table_keep_text(Table *table, const char *text);

/* The cell of a row in the column with this key, which must exist. */
Value table_get(const Table *table, size_t row, const char *key);

static inline Value table_cell(const Table *table, size_t row, int column)
{
    return table->cells.items[row * (size_t)table->column_count + (size_t)column];
}

/* These give the first such column, or NO_COLUMN. A key may be in any case, and leave out its "_ns"
 * or "_bytes". */
int table_find_column(const Table *table, Text key);
int table_find_flagged(const Table *table, unsigned flag);
int table_find_names(const Table *table);

/* The order in which the rows of a table are shown. */
bool table_is_descending(const Table *table);
/* Fills `order`: each row before its children, siblings sorted, and at most `limit` of them (0 for
 * all). */
void table_sort(Table *table, size_t limit);

/* The same with at most `limit` rows in all: the best of those whose parents are among them. */
void table_keep_best(Table *table, size_t limit);
/* The rows at the top of the tree that a limit left out of the order. */
size_t table_count_left_out(const Table *table);
/* Sets the sort column from a column's key or one of Paddle's. False if the table has neither. */
bool table_choose_sort(Table *table, const char *key);
bool is_paddle_sort_key(const char *key);

/* Opens the rows that programs get the children of, or all. Sort afterwards. */
void table_unfold(Table *table, bool opens_all);

/* Chains of calls that only pass their time on, as one row. */
#define CHAIN_JOINT " › "

/* Where a child has nearly all of its parent's time in the sort column, it takes the parent's
 * place, under a label such as "main › … › step". With `keeps_all`, only a child without siblings
 * does. Only a call tree is changed. Sort afterwards. */
void table_collapse_chains(Table *table, bool keeps_all);

/* The columns that --columns chooses. A list has keys separated by commas, or is "all". */
#define ALL_COLUMNS "all"

/* Whether the list, which may be NULL, has the key itself. */
bool columns_name(const char *list, const char *key);

/* Keeps the listed columns that the table has, in the list's order, and has every format show them.
 * A table with none of them stays as it is. Its rows must have been sorted already. */
void table_project(Table *table, const char *list);

/* Tables as CSV and JSON, with exact numbers. Both append the rows of the table's order to `out`. A
 * table may continue an earlier one of the same columns. */
void table_write_csv(Buffer *out, const Table *table, bool is_continuation);
/* Objects with commas between them, and no brackets around. */
void table_write_json(Buffer *out, const Table *table, bool is_continuation);

#endif
