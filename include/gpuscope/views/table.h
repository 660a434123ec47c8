/* What every view produces: typed columns and rows, which the table pane and all writers share. */
#ifndef GPUSCOPE_VIEWS_TABLE_H
#define GPUSCOPE_VIEWS_TABLE_H

#include "gpuscope/views/canvas.h"

typedef enum {
    COLUMN_NAME, /* an event's name: shortened and coloured in text. At most one. */
    COLUMN_TEXT,
    COLUMN_JSON,
    COLUMN_ID,
    COLUMN_COUNT,
    COLUMN_DURATION,
    COLUMN_INSTANT,
    COLUMN_BYTES,
    COLUMN_PERCENT,
    COLUMN_REAL,
    COLUMN_BANDWIDTH,
} ColumnType;

enum {
    COLUMN_TRAILS = 1 << 0, /* in text it goes last and shares the room that is left, as names do */
    COLUMN_RARE = 1 << 1,   /* in text only while the table is sorted by it */
    COLUMN_WITH_BAR = 1 << 2,  /* a percentage, with a bar after it in text */
    COLUMN_ASCENDS = 1 << 3,   /* the order it is first sorted in */
    COLUMN_IF_VARIED = 1 << 4, /* in text only if the rows differ */
    COLUMN_PROSE =
        1 << 5, /* the last column, holding sentences that text output prints in full, below */
    COLUMN_SIGNED = 1 << 6, /* a change, which text gives a plus sign */
    COLUMN_HIDDEN = 1 << 7, /* never in text */
};

typedef struct {
    const char *key; /* for CSV, JSON and --sort */
    const char *title;
    ColumnType type;
    unsigned flags;
    int drop_order; /* on a narrow screen the highest goes first; 0 stays */
} Column;

typedef struct {
    union {
        int64_t integer;
        double real;
        const char *text; /* the trace's, the table's own, or static */
    };
    bool is_present;
} Cell;

#define MISSING ((Cell){.is_present = false})

static inline Cell cell_integer(int64_t value)
{
    return (Cell){.integer = value, .is_present = true};
}

static inline Cell cell_real(double value)
{
    return (Cell){.real = value, .is_present = true};
}

static inline Cell cell_text(const char *text)
{
    return (Cell){.text = text, .is_present = true};
}

static inline Cell cell_percent(int64_t part, int64_t whole)
{
    return whole ? cell_real(100 * ratio(part, whole)) : MISSING;
}

static inline Cell cell_if(bool is_known, Cell cell)
{
    return is_known ? cell : MISSING;
}

typedef enum {
    BY_DEFAULT,
    BY_GRID,
    BY_SHAPE,
    BY_GPU,
    BY_RANK,
    BY_RANGE,
    BY_SHORT,
    BY_NAME,
    BY_MODULE,
    BY_COUNT
} Grouping;

typedef enum { TARGET_NONE, TARGET_INSTANCES, TARGET_EVENT, TARGET_TIME, TARGET_ENTRY } TargetType;

/* Where Enter leads from a row. */
typedef struct {
    TargetType type;
    EventId event; /* one of the instances; the event; one whose lane to go to, or NO_EVENT; an
                      entry's index */
    Grouping by;   /* what the instances share besides their name */
    Range time;
} Target;

#define NO_ROW_INDEX UINT32_MAX

typedef struct {
    Target target;
    uint32_t parent; /* an earlier row, or NO_ROW_INDEX */
    uint16_t depth;
    uint8_t kind; /* of the name, for shortening; KIND_COUNT for none */
    Style style;  /* of its swatch and bar */
    bool has_children, is_closed;
    float stack[CLASS_COUNT]; /* the shares of a stacked bar, in a table that has one */
} TableRow;

enum { MOST_COLUMNS = 20, UNSORTED = -1 };

typedef struct {
    Column columns[MOST_COLUMNS];
    int column_count;
    ARRAY(TableRow) rows;
    ARRAY(Cell) cells;
    IndexArray order; /* the rows to show, from table_sort() */
    int sort_column;
    bool is_reversed; /* against the column's own direction */
    bool has_stacks;
    Messages notes;       /* findings in words, shown above the rows */
    size_t root_count;    /* the rows without a parent, shown or not */
    size_t first_notable; /* the row to look at first */
    Interner texts;
} Table;

void table_init(Table *table, const Column *columns, size_t count);
void table_add_column(Table *table, Column column);
void table_free(Table *table);

/* The new row's cells are all missing. Both pointers last until the next row is added. */
TableRow *table_add_row(Table *table, uint32_t parent, Cell **cells);
/* A copy that lives as long as the table. */
Cell table_keep_text(Table *table, const char *text);
/* Makes a row stand for an event: its colour, the shortening of its name, and its instances. */
void row_stand_for(TableRow *row, const Catalog *catalog, EventId event, Grouping by);

static inline Cell *table_cells(const Table *table, size_t row)
{
    return table->cells.items + row * (size_t)table->column_count;
}

/* The index of the column with this key, which may leave out "_ns" or "_bytes"; or -1. */
int table_find_column(const Table *table, Text key);
bool table_is_descending(const Table *table);
/* Fills `order`: each row before its children, siblings sorted, at most `limit` of them (0 for
 * all). */
void table_sort(Table *table, size_t limit);

#endif
