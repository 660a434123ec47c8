/* Rows are stored roughly in order of time, so the first and last few of each table tell when a
 * recording ran, and tell it from any other. */
#include "rows.h"

#include "../mark.h"
#include "gpuscope/base/json.h"

enum { ROWS_AT_EACH_END = 32 };

static void read_mark(const Database *database, Source *source)
{
    AUTO(buffer_free) Buffer mark = {0};
    for (sqlite3_stmt *row = database_prepare(database, "SELECT mark FROM " MARK_NAME " LIMIT 1");
         database_next(row);)
        buffer_set(&mark, column_text(row, 0).bytes);
    if (mark.length && json_prepare(&mark))
        mark_read(source, text_of_buffer(&mark));
}

/* Gives the highest row id among them. */
static int64_t sample_rows(const Database *database, const EventTable *table, const char *order,
                           Fingerprint *fingerprint)
{
    int64_t highest = 0;
    sqlite3_stmt *row = database_prepare(
        database, "SELECT rowid, t.\"%w\", t.\"%w\" FROM \"%w\" t ORDER BY rowid %s LIMIT %d",
        table->columns[CELL_START], table->columns[CELL_END], database_table(database, table->name),
        order, ROWS_AT_EACH_END);
    while (database_next(row)) {
        Range time = {sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)};
        highest = MAX(highest, sqlite3_column_int64(row, 0));
        fingerprint->checksum =
            hash_mix(hash_mix(fingerprint->checksum, (uint64_t)time.start), (uint64_t)time.end);
        if (time.start > 0 && time.end < TIME_LIMIT && !range_is_empty(time))
            fingerprint->extent = range_union(fingerprint->extent, time);
    }
    return MIN(highest, INT64_C(1) << ROW_ID_BITS);
}

static int64_t first_value(const Database *database, const EventTable *table, CellId cell)
{
    return table->columns[cell]
               ? database_number(database, NO_PID, "SELECT t.\"%w\" FROM \"%w\" t",
                                 table->columns[cell], database_table(database, table->name))
               : NO_PID;
}

static void take_fingerprint(const Database *database, const Schema *schema, Source *source)
{
    Fingerprint fingerprint = {.pid = NO_PID, .extent = NO_TIME};
    for (const EventTable *table = schema->tables; table < schema->tables + schema->table_count;
         table++) {
        bool has_spans =
            table->columns[CELL_END] && (table->kinds & (WORK_KINDS | KINDS(KIND_API)));
        if (!has_spans || !database_table(database, table->name))
            continue;
        sample_rows(database, table, "ASC", &fingerprint);
        int64_t rows = sample_rows(database, table, "DESC", &fingerprint);
        if (!rows)
            continue;
        fingerprint.events += rows;
        fingerprint.has_work |= (table->kinds & WORK_KINDS) != 0;
        fingerprint.checksum =
            hash_mix(fingerprint.checksum,
                     (uint64_t)first_value(database, table, CELL_DEVICE) + (uint64_t)rows);
        if (fingerprint.pid == NO_PID)
            fingerprint.pid = first_value(database, table, CELL_PROCESS);
    }
    if (fingerprint.events)
        fingerprint.checksum = hash_mix(fingerprint.checksum, (uint64_t)fingerprint.pid);
    source->fingerprint = fingerprint;
}

bool database_open_for_load(Database *database, Load *load)
{
    if (!database_open(database, load->input, load->progress, &load->error))
        return false;
    read_mark(database, load->source);
    take_fingerprint(database, load->input->format->schema, load->source);
    return true;
}
