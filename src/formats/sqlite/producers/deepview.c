/* DeepView.Profile's run-time and memory reports. They have entries in place of events. */
#include <math.h>

#include "../database.h"

#define STACK(frames)                                                                              \
    "(SELECT group_concat(file_path || ':' || line_number, ' < ') FROM (SELECT * FROM " frames     \
    " ORDER BY ordering))"
/* Weights and activations number their entries apart. */
#define MEMORY_STACK(type)                                                                         \
    STACK("stack_frames JOIN stack_correlation c USING (correlation_id) WHERE c.entry_id = e.id "  \
          "AND c.entry_type = " type)

static int64_t time_in(sqlite3_stmt *row, int column)
{
    double nanoseconds = sqlite3_column_double(row, column) * MILLISECOND;
    return sqlite3_column_type(row, column) == SQLITE_NULL || !(fabs(nanoseconds) < 1e18)
               ? UNKNOWN_TIME
               : llround(nanoseconds);
}

static int64_t bytes_in(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? UNKNOWN_BYTES
                                                           : sqlite3_column_int64(row, column);
}

typedef struct {
    EntryType type;
    const char *sql; /* name, stack, forward and backward milliseconds, bytes, gradient bytes */
} Query;

static bool read_entries(Load *load, const Query *queries, size_t count)
{
    Database database;
    Builder *builder = load_add_builder(load);
    bool is_read = database_open(&database, load->input, load->progress, &load->error);
    for (size_t i = 0; i < count && is_read; i++) {
        for (sqlite3_stmt *row = database_prepare(&database, queries[i].sql); database_next(row);) {
            Entry entry = entry_of(queries[i].type, builder_name(builder, column_text(row, 0)));
            entry.text = builder_name(builder, column_text(row, 1));
            entry.forward = time_in(row, 2);
            entry.backward = time_in(row, 3);
            entry.bytes = bytes_in(row, 4);
            entry.gradient_bytes = bytes_in(row, 5);
            ARRAY_PUSH(builder->entries, entry);
        }
        is_read =
            sqlite3_errcode(database.handle) == SQLITE_OK || database_fail(&database, &load->error);
    }
    database_close(&database);
    return is_read;
}

static bool load_run_time(Load *load)
{
    static const Query query = {
        ENTRY_OPERATION,
        "SELECT operation_name, " STACK(
            "stack_frames WHERE entry_id = e.id") ", forward_ms, backward_ms, NULL, NULL FROM "
                                                  "run_time_entries e"};
    return read_entries(load, &query, 1);
}

static bool load_memory(Load *load)
{
    static const Query queries[] = {
        {ENTRY_PEAK_MEMORY, "SELECT 'peak usage', '', NULL, NULL, size_bytes, NULL FROM misc_sizes "
                            "WHERE key = 'peak_usage_bytes'"},
        {ENTRY_WEIGHT, "SELECT name, " MEMORY_STACK(
                           "1") ", NULL, NULL, size_bytes, grad_size_bytes FROM weight_entries e"},
        {ENTRY_ACTIVATION, "SELECT operation_name, " MEMORY_STACK(
                               "2") ", NULL, NULL, size_bytes, NULL FROM activation_entries e"},
    };
    return read_entries(load, queries, COUNT_OF(queries));
}

const Format deepview_time_format = {.name = "deepview",
                                     .producer = "DeepView.Profile",
                                     .extension = ".sqlite",
                                     .marker_table = "run_time_entries",
                                     .is_report = true,
                                     .probe = database_probe,
                                     .load = load_run_time};

const Format deepview_memory_format = {.name = "deepview",
                                       .producer = "DeepView.Profile",
                                       .extension = ".sqlite",
                                       .marker_table = "weight_entries",
                                       .is_report = true,
                                       .probe = database_probe,
                                       .load = load_memory};
