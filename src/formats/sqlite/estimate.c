/* Guesses the size of a database slice from a few rows of each table, without reading the rest. */
#include "schema.h"

enum {
    SAMPLED_ROWS = 48,
    ROW_OVERHEAD = 6,
    INDEX_ENTRY_BYTES = 12,
    DATABASE_PACKING_RATIO = 5,
    MOST_TABLES = 1 << (LOCATOR_POSITION_BITS - ROW_ID_BITS)
};

typedef struct {
    const FileSlice *slice;
    const Schema *schema;
    Database database;
    int64_t kept_rows[MOST_TABLES];
    double time_share; /* of the trace that the window covers */
} Estimate;

static int64_t value_bytes(sqlite3_stmt *row, int column)
{
    if (sqlite3_column_type(row, column) != SQLITE_INTEGER)
        return 1 + sqlite3_column_bytes(row, column);
    uint64_t value = (uint64_t)llabs(sqlite3_column_int64(row, column) / 2);
    return 1 + (value ? (66 - __builtin_clzll(value) + 7) / 8 : 0);
}

static double bytes_per_row(const Database *database, const char *table)
{
    int64_t bytes = 0;
    int64_t rows = 0;
    for (sqlite3_stmt *row =
             database_prepare(database, "SELECT * FROM \"%w\" LIMIT %d", table, SAMPLED_ROWS);
         database_next(row); rows++)
        for (int column = 0; column < sqlite3_column_count(row); column++)
            bytes += value_bytes(row, column);
    int64_t indexes = database_number(
        database, 0, "SELECT count(*) FROM sqlite_master WHERE type = 'index' AND tbl_name = %Q",
        table);
    return ratio(bytes, rows) + ROW_OVERHEAD + (double)(indexes * INDEX_ENTRY_BYTES);
}

static double row_count(const Estimate *estimate, const char *table)
{
    int64_t last = database_number(&estimate->database, 0, "SELECT max(rowid) FROM \"%w\"", table);
    bool is_plausible = last < estimate->slice->input->file.contents.size / ROW_OVERHEAD;
    return (double)(is_plausible && last > 100000
                        ? last
                        : database_number(&estimate->database, 0, "SELECT count(*) FROM \"%w\"",
                                          table));
}

static double kept_rows(const Estimate *estimate, const char *table)
{
    int index = schema_find_table(estimate->schema, &estimate->database, table);
    if (index >= 0)
        return (double)estimate->kept_rows[index];
    const SliceRule *rule = schema_find_rule(estimate->schema, &estimate->database, table);
    if (rule && rule->scrubbed && estimate->slice->options->scrubs)
        return 0;
    double rows = row_count(estimate, table);
    if (rows < 1 || (rule && rule->where && strcmp(rule->where, EVERY_ROW) == 0))
        return rows;
    if (rule && (rule->column || rule->follows_keys))
        return rows * ratio((int64_t)estimate->slice->events.count,
                            (int64_t)estimate->slice->trace->events.count);
    AUTO(messages_free) Messages columns = {0};
    AUTO(buffer_free) Buffer condition = {0};
    database_columns(&estimate->database, table, &columns);
    bool is_timed = schema_add_time_condition(&condition, &columns);
    return is_timed ? rows * estimate->time_share : rows;
}

/* The kept events' names, which are stored more than once: mangled, demangled, or in an index.
 * The rest of the strings belong to other tables, and are shared by many of their rows. */
static double string_bytes(const Estimate *estimate)
{
    const Trace *trace = estimate->slice->trace;
    AUTO_FREE uint64_t *seen = bitset_new(names_count(&trace->names));
    double bytes = 0;
    for (size_t i = 0; i < estimate->slice->events.count; i++) {
        NameId name = trace->events.name[estimate->slice->events.items[i]];
        if (!bitset_has(seen, name))
            bytes +=
                2.0 * (double)(interner_text(&trace->names.stored, name).length + ROW_OVERHEAD);
        bitset_add(seen, name);
    }
    return bytes;
}

int64_t database_estimate_slice(const FileSlice *slice)
{
    Estimate estimate = {.slice = slice, .schema = slice->input->format->schema};
    Range extent = slice->trace->sources.items[slice->source].extent;
    estimate.time_share =
        ratio(range_length(range_intersection(extent, slice->window)), range_length(extent));
    for (size_t i = 0; i < slice->events.count; i++)
        estimate.kept_rows[locator_position(slice->trace->events.locator[slice->events.items[i]]) >>
                           ROW_ID_BITS]++;
    Error ignored;
    double bytes = 0;
    double empty_pages = 0;
    if (database_open(&estimate.database, slice->input, NULL, &ignored)) {
        const Database *database = &estimate.database;
        for (size_t i = 0; i < database->tables.count; i++) {
            const char *table = database->tables.items[i];
            double rows = table == database_table(database, estimate.schema->strings)
                              ? 0
                              : kept_rows(&estimate, table);
            bytes += rows > 0 ? rows * bytes_per_row(database, table) : 0;
        }
        bytes +=
            string_bytes(&estimate) +
            (double)database_number(database, 0, "SELECT total(length(sql)) FROM sqlite_master");
        empty_pages =
            (double)(database_number(
                         database, 0,
                         "SELECT count(*) FROM sqlite_master WHERE type IN ('table', 'index')") *
                     database_number(database, 0, "PRAGMA page_size"));
    }
    database_close(&estimate.database);
    return (int64_t)(slice->codec ? bytes / DATABASE_PACKING_RATIO : bytes + empty_pages);
}
