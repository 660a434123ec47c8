/* Columns and rows that several views have in common. */
#ifndef GPUSCOPE_TABLE_ROWS_H
#define GPUSCOPE_TABLE_ROWS_H

#include "gpuscope/table/table.h"

/* In text only if --columns asks for it. */
#define OPTIONAL_COLUMN(key, title, type)                                                          \
    {                                                                                              \
        key, title, type, COLUMN_RARE, 0                                                           \
    }
#define NAME_COLUMN                                                                                \
    {                                                                                              \
        "name", "Name", VALUE_NAME, 0, 0                                                           \
    }
#define DEPTH_COLUMN                                                                               \
    {                                                                                              \
        "depth", "Depth", VALUE_ID, COLUMN_RARE | COLUMN_DEPTH, 0                                  \
    }
#define PLACE_COLUMNS                                                                              \
    {"rank", "Rank", VALUE_ID, COLUMN_IF_VARIED, 0},                                               \
    {                                                                                              \
        "gpu", "GPU", VALUE_ID, 0, 0                                                               \
    }
#define DURATION_COLUMNS                                                                           \
    NAME_COLUMN, {"count", "Count", VALUE_COUNT, 0, 0},                                            \
        {"total_ns", "Total", VALUE_DURATION, 0, 0},                                               \
        {"percent", "Share", VALUE_PERCENT, COLUMN_WITH_BAR | COLUMN_SCALED_BAR, 1},               \
        {"avg_ns", "Avg", VALUE_DURATION, 0, 2}, {"median_ns", "Median", VALUE_DURATION, 0, 6},    \
        {"min_ns", "Min", VALUE_DURATION, 0, 7}, {"max_ns", "Max", VALUE_DURATION, 0, 6},          \
    {                                                                                              \
        "stddev_ns", "StdDev", VALUE_DURATION, 0, 8                                                \
    }

#define PERCENTILE_COLUMNS                                                                         \
    OPTIONAL_COLUMN("p90_ns", "p90", VALUE_DURATION),                                              \
        OPTIONAL_COLUMN("p99_ns", "p99", VALUE_DURATION)
#define SPREAD_COLUMN(key, title)                                                                  \
    {                                                                                              \
        key, title, VALUE_DURATION, COLUMN_RARE, 0                                                 \
    }
#define SPREAD_COLUMNS                                                                             \
    SPREAD_COLUMN("cpu_avg_ns", "CPU avg"), SPREAD_COLUMN("cpu_min_ns", "CPU min"),                \
        SPREAD_COLUMN("cpu_max_ns", "CPU max"), SPREAD_COLUMN("gpu_avg_ns", "GPU avg"),            \
        SPREAD_COLUMN("gpu_min_ns", "GPU min"), SPREAD_COLUMN("gpu_max_ns", "GPU max")

/* Makes a row stand for an event: its subject, the shortening of its name, and its instances. */
void row_stand_for(RowHandle row, const Catalog *catalog, EventId event);
/* Fills PLACE_COLUMNS. */
void row_set_gpu(RowHandle row, const Gpu *gpu);
/* Fills SPREAD_COLUMNS. */
void row_set_spreads(RowHandle row, const Totals *cpu, const Totals *gpu);

/* Adds a row with PLACE_COLUMNS and the GPU's stacked bar. */
RowHandle table_add_gpu_row(Table *table, const Selection *selection, size_t gpu,
                            const Covered *covered, int64_t span);

/* Adds a note if the clocks are known to differ. The kinds of collectives.h must be loaded. */
void table_add_clock_note(Table *table, const Selection *selection, const char *consequence);
/* Adds the column of the grouping's key, if it has one. */
void table_add_key_column(Table *table, const Grouper *grouper);
/* Adds a row with the group's name and key. */
RowHandle table_add_group_row(Table *table, const Grouper *grouper, size_t group);
/* Adds the key column, and for each group in order a row with DURATION_COLUMNS and
 * PERCENTILE_COLUMNS. */
void table_add_tally(Table *table, const Grouper *grouper, const Tally *tally);

/* A column that shows a field of the registry. */
typedef struct {
    const char *field;
    int drop_order;
} FieldColumn;

/* Fills a table whose columns are fields, a row an event. */
typedef struct {
    FieldReader reader;
    ARRAY(const Field *) fields;
    ARRAY(Column) columns;
} EventLister;

EventLister event_lister_start(const Catalog *catalog, const FieldColumn *columns, size_t count);
void event_lister_free(EventLister *lister);
/* The table must have the lister's columns. */
RowHandle event_lister_add_row(EventLister *lister, Table *table, EventId event);

#endif
