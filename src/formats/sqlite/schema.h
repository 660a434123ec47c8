/* A database format as data: which tables hold events, and how every table is cut in a slice.
 * One scanner, one describer and one slice writer serve all of them. */
#ifndef GPUSCOPE_FORMATS_SQLITE_SCHEMA_H
#define GPUSCOPE_FORMATS_SQLITE_SCHEMA_H

#include "../annotation.h"
#include "../transfer.h"
#include "database.h"

/* What a reader can ask of a row. */
typedef enum {
    CELL_START,
    CELL_END,
    CELL_NAME,
    CELL_DEVICE,
    CELL_STREAM,
    CELL_PROCESS,
    CELL_THREAD,
    CELL_TYPE,
    CELL_FROM,
    CELL_TO,
    CELL_KEY,
    CELL_VALUE,
    CELL_TEXT,        /* the one that is read as text or a blob */
    CELL_CORRELATION, /* only read with NEED_LINKS */
    CELL_BYTES,       /* this and the rest only with NEED_PAYLOADS */
    CELL_GRID_X,
    CELL_GRID_Y,
    CELL_GRID_Z,
    CELL_BLOCK_X,
    CELL_BLOCK_Y,
    CELL_BLOCK_Z,
    CELL_REGISTERS, /* this and the rest only with NEED_RESOURCES */
    CELL_STATIC_SHARED,
    CELL_DYNAMIC_SHARED,
    CELL_COUNT
} CellId;

typedef struct {
    int64_t value[CELL_COUNT]; /* 0 where the column is absent or NULL */
    uint32_t present;          /* a bit for each cell that is neither */
    Text text;
    uint64_t position;
} Cells;

static inline bool cells_have(const Cells *cells, CellId cell)
{
    return cells->present >> cell & 1;
}

/* A row without an end may last until any time. */
static inline Range cells_time(const Cells *cells)
{
    int64_t start = cells->value[CELL_START];
    return (Range){start,
                   cells_have(cells, CELL_END) ? MAX(cells->value[CELL_END], start) : INT64_MAX};
}

static inline bool cells_touch(const Cells *cells, Range window)
{
    return range_is_all(window) || range_touches(cells_time(cells), window);
}

typedef struct Scan Scan;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered for the rows that fill it. */
typedef struct {
    const char *name;
    KindSet kinds; /* of its events; 0 for a table of something else */
    /* A column's name, alternatives as "new|old", or an (expression) on t with $ for the tables'
     * suffix. */
    const char *columns[CELL_COUNT];
    void (*read)(Scan *scan, const Cells *cells);
    bool sets_zero; /* time starts at the earliest start in such tables */
    bool is_whole;  /* read in one piece and beyond any window, since rows depend on each other */
    bool is_lazy;   /* read only by load_counters */
    void (*finish)(Scan *scan);
    Need need;   /* for which a table without events is read */
    int overrun; /* rows beyond its own that a piece reads too, to end a group of rows */
} EventTable;

/* The rows of some tables that a slice keeps, beyond those of its events.
 * Rules run in their order, so a parent comes before its children. A table without a rule is cut by
 * its time columns, or else copied whole. In SQL, :from and :to are the slice's window. */
typedef struct {
    const char *tables; /* GLOBs separated by spaces */
    const char *where;  /* rows to keep in any case */
    /* If `where` applies only to rows of some types, their column and the types, ended by 0.
     * Such rows are found on all threads. */
    const char *type_column;
    const int64_t *types;
    const char *column,
        *parents;            /* rows whose column has a value kept in one of "TABLES.COLUMN ..." */
    bool follows_keys;       /* rows whose declared foreign keys lead to kept events */
    const char *environment; /* rows that nothing refers to, and that hold one */
    const char *scrubbed;    /* with --scrub, only rows for which this holds */
    const char *blanked;     /* with --scrub, these columns are emptied */
} SliceRule;

/* The digits of numeric macros, separated by commas, as a string literal. */
#define SQL_NUMBER(...) SQL_TEXT(__VA_ARGS__)
#define SQL_TEXT(...) #__VA_ARGS__

#define EVERY_ROW "1"
#define NO_ROW "0"

/* What stands for a column in a layout that has moved it to another table. */
typedef struct {
    const char *column, *key; /* as an EventTable names it, and the one that is there instead */
    const char *expression;
} MovedColumn;

struct Schema {
    const EventTable *tables;
    size_t table_count;
    const SliceRule *rules;
    size_t rule_count;
    const MovedColumn *moved;                       /* ended by zeros; or NULL */
    const char *strings, *string_id, *string_value; /* the string table and its columns */
    const char *string_columns;                     /* "TABLES.COLUMN ..." that refer to it */
    const char *counted_tables; /* a GLOB for those whose rows `info` lists; or NULL */
    const char *notable_column, *notable_title; /* one that details bring forward; or NULL */
};

enum { NAME_CACHE_SIZE = 1024, LOOKUP_COUNT = 4, ROW_ID_BITS = 42 };

typedef struct {
    bool is_known;
    int64_t key, number;
} KnownGpu;

typedef struct {
    const char *domain;
    Kind kind;
    NameId name;
    uint32_t payload;
} KnownLabel;

/* One thread's reading of one stretch of a table. */
struct Scan {
    const EventTable *table;
    Range rows;          /* the ids of its own */
    const void *context; /* the format's, shared and read-only */
    void *state;         /* the table's own, for `finish` to free */
    Builder *builder;
    const Database *database;
    const Schema *schema;
    sqlite3_stmt *string_query, *lookups[LOOKUP_COUNT];
    Interner strings;
    NumberMap string_numbers;
    struct {
        int64_t key;
        NameId name;
    } name_cache[NAME_CACHE_SIZE];
    Interner labels; /* of ranges, with what each was last read as */
    ARRAY(KnownLabel) annotations;
    KnownGpu last_gpu; /* for a format that must look GPUs up */
    size_t unpaired, missing_strings;
};

/* Reads the tables that the load wants, on all its threads. `database` is for planning. */
bool scan_tables(Load *load, const Database *database, const void *context, bool wants_lazy);

/* Absent if there is no such string. Valid for the whole scan. */
Text scan_string(Scan *scan, int64_t id);
/* The string as a name, after `tidy` unless that is NULL. A table may use only one `tidy`. */
NameId scan_name(Scan *scan, int64_t id, Text (*tidy)(Text name));
/* Where a name made up for `key` is remembered; it holds 0 until the caller fills it. */
NameId *scan_cached_name(Scan *scan, int64_t key);
/* As annotation_read(), but once for each label. The domain must last for the whole scan. */
void scan_read_annotation(Scan *scan, Text label, Text domain, Record *record);
/* Runs a query with one parameter, kept ready in a slot. NULL if it gives no row. */
sqlite3_stmt *scan_lookup(Scan *scan, size_t slot, const char *sql, int64_t key);

/* The kind of event in a table that holds one kind. */
static inline Kind scan_kind(const Scan *scan)
{
    return (Kind)__builtin_ctz(scan->table->kinds);
}

static inline int64_t cells_row_id(const Cells *cells)
{
    return (int64_t)(cells->position & ((UINT64_C(1) << ROW_ID_BITS) - 1));
}

/* A record with the row's times, position and correlation. */
Record cells_record(const Cells *cells, Kind kind, NameId name, uint32_t track);
/* The row's grid, block, resources and bytes. */
Payload cells_payload(const Cells *cells);
uint32_t scan_thread(Scan *scan, int64_t pid, int64_t thread);
uint32_t scan_stream(Scan *scan, int64_t pid, int64_t gpu, int64_t stream);
uint32_t scan_extra_track(Scan *scan, TrackType type, int64_t pid, int64_t gpu, const char *name);

/* Whether the column is among the "TABLES.COLUMN ..." of a list. */
bool schema_lists_column(const Database *database, const char *list, const char *table,
                         const char *column);
/* The index of the event table with this name in the file, or -1. */
int schema_find_table(const Schema *schema, const Database *database, const char *table);
/* The first rule for a table, or NULL. */
const SliceRule *schema_find_rule(const Schema *schema, const Database *database,
                                  const char *table);
/* Adds the condition that a row touches the window. False if the table has no time columns. */
bool schema_add_time_condition(Buffer *out, const Messages *columns);

bool database_describe(const Input *input, uint64_t position, Description *description,
                       Error *error);
bool database_write_slice(const FileSlice *slice, Error *error);
int64_t database_estimate_slice(const FileSlice *slice);

#define DATABASE_FUNCTIONS                                                                         \
    .loads_parts = true, .describe = database_describe, .write_slice = database_write_slice,       \
    .estimate_slice = database_estimate_slice

#endif
