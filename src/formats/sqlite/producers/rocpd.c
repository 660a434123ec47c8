/* rocprofv3's *_results.db. Every table name ends in the run's id. */
#include "../rows.h"
#include "gpuscope/base/json.h"

typedef struct {
    NumberMap gpus;          /* the number of each agent that is one */
    NumberMap categories;    /* since schema 4: whether each is of markers */
    NumberMap pids, threads; /* the system's ids, by the file's keys */
} RocpdContext;

static int64_t pid_of(const Scan *scan, const Cells *cells)
{
    return number_map_get(&((const RocpdContext *)scan->context)->pids, cells->value[CELL_PROCESS],
                          cells->value[CELL_PROCESS]);
}

static int64_t gpu_of(const Scan *scan, int64_t agent)
{
    return number_map_get(&((const RocpdContext *)scan->context)->gpus, agent, -1);
}

static void read_dispatch(Scan *scan, const Cells *cells)
{
    NameId *name = scan_cached_name(scan, cells->value[CELL_NAME]);
    if (!*name) {
        sqlite3_stmt *symbol = scan_lookup(scan, 0,
                                           "SELECT coalesce(display_name, kernel_name) FROM "
                                           "\"rocpd_info_kernel_symbol%w\" WHERE id = ?",
                                           cells->value[CELL_NAME]);
        scan->missing_strings += !symbol;
        *name = symbol ? builder_name(scan->builder, column_text(symbol, 0))
                       : builder_name_printf(scan->builder, "(kernel %lld)",
                                             (long long)cells->value[CELL_NAME]);
    }
    int64_t gpu = gpu_of(scan, cells->value[CELL_DEVICE]);
    Record record = cells_record(
        cells, KIND_KERNEL, *name,
        scan_stream(scan, pid_of(scan, cells), gpu < 0 ? cells->value[CELL_DEVICE] : gpu,
                    cells->value[cells->value[CELL_STREAM] ? CELL_STREAM : CELL_KEY]));
    Payload payload = cells_payload(cells);
    payload_count_grid_in_blocks(&payload);
    record.payload = builder_payload(scan->builder, &payload);
    builder_add(scan->builder, &record);
}

static void read_copy(Scan *scan, const Cells *cells)
{
    static const CopyDirection directions[2][2] = {{COPY_ON_HOST, COPY_TO_DEVICE},
                                                   {COPY_TO_HOST, COPY_ON_DEVICE}};
    int64_t from = gpu_of(scan, cells->value[CELL_FROM]);
    int64_t to = gpu_of(scan, cells->value[CELL_TO]);
    Payload payload = cells_payload(cells);
    payload.direction =
        (uint8_t)(from >= 0 && to >= 0 && from != to ? COPY_PEER : directions[from >= 0][to >= 0]);
    uint32_t stream = scan_stream(scan, pid_of(scan, cells), from >= 0 ? from : MAX(to, 0),
                                  cells->value[CELL_STREAM]);
    Record record = cells_record(
        cells, KIND_MEMCPY, builder_transfer_name(scan->builder, KIND_MEMCPY, &payload), stream);
    record.payload = builder_payload(scan->builder, &payload);
    builder_add(scan->builder, &record);
}

static uint32_t thread_of(Scan *scan, const Cells *cells)
{
    return scan_thread(scan, pid_of(scan, cells),
                       number_map_get(&((const RocpdContext *)scan->context)->threads,
                                      cells->value[CELL_THREAD], cells->value[CELL_THREAD]));
}

static bool is_marker(Scan *scan, const Cells *cells)
{
    const NumberMap *categories = &((const RocpdContext *)scan->context)->categories;
    if (!cells_have(cells, CELL_TYPE))
        return false;
    return categories->values.count
               ? number_map_get(categories, cells->value[CELL_TYPE], 0)
               : text_starts(scan_string(scan, cells->value[CELL_TYPE]), "MARKER");
}

/* A marker's text is the "message" in its event's JSON. */
static void read_marker(Scan *scan, const Cells *cells, Text fallback, Record *record)
{
    sqlite3_stmt *event = scan_lookup(scan, 0, "SELECT extdata FROM \"rocpd_event%w\" WHERE id = ?",
                                      cells->value[CELL_KEY]);
    AUTO(buffer_free) Buffer data = {0};
    AUTO(buffer_free) Buffer scratch = {0};
    buffer_add(&data, event ? column_text(event, 0).bytes : "");
    Text message = {0};
    if (json_prepare(&data))
        message = json_string(json_member(text_of_buffer(&data), "message"), &scratch);
    annotation_read(scan->builder, message.length ? message : fallback, (Text){0}, record);
    record->correlation = 0;
}

static void read_region(Scan *scan, const Cells *cells)
{
    Record record = cells_record(cells, KIND_API, scan_name(scan, cells->value[CELL_NAME], NULL),
                                 thread_of(scan, cells));
    if (is_marker(scan, cells))
        read_marker(scan, cells, scan_string(scan, cells->value[CELL_NAME]), &record);
    builder_add(scan->builder, &record);
}

static void read_sample(Scan *scan, const Cells *cells)
{
    if (!is_marker(scan, cells))
        return;
    Record record = cells_record(cells, KIND_OTHER, 0, thread_of(scan, cells));
    read_marker(scan, cells, TEXT("mark"), &record);
    record.kind = KIND_OTHER;
    record.end = record.start;
    builder_add(scan->builder, &record);
}

/* The allocations that a table has had, by process and address. */
typedef struct {
    NumberMap sizes, gpus;
} Blocks;

static void forget_blocks(Scan *scan)
{
    Blocks *blocks = scan->state;
    if (blocks) {
        number_map_free(&blocks->sizes);
        number_map_free(&blocks->gpus);
    }
    memory_free(blocks);
}

/* The row's text is its type and its level, which are pools of their own. Earlier writers give a
 * free neither its size nor its GPU. */
static void read_allocation(Scan *scan, const Cells *cells)
{
    bool frees = text_starts(cells->text, "FREE");
    if (!frees && !text_starts(cells->text, "ALLOC"))
        return;
    const char *pool = "memory";
    if (!text_ends(cells->text, "REAL"))
        pool = text_ends(cells->text, "SCRATCH") ? "scratch memory" : "virtual memory";
    Blocks *blocks = scan->state = scan->state ? scan->state : memory_zeroed(1, sizeof *blocks);
    int64_t key = (int64_t)hash_mix(hash_mix(0, (uint64_t)pid_of(scan, cells)),
                                    (uint64_t)cells->value[CELL_FROM]);
    int64_t bytes = CLAMP(cells->value[CELL_VALUE], 0, TIME_LIMIT);
    int64_t gpu = gpu_of(scan, cells->value[CELL_DEVICE]);
    if (frees && !bytes) {
        bytes = number_map_get(&blocks->sizes, key, 0);
        gpu = number_map_get(&blocks->gpus, key, -1);
    }
    number_map_set(&blocks->sizes, key, frees ? 0 : bytes);
    number_map_set(&blocks->gpus, key, gpu);
    if (bytes)
        builder_add_allocation(
            scan->builder, (AllocationRecord){.time = cells->value[CELL_START],
                                              .bytes = frees ? -bytes : bytes,
                                              .address = cells->value[CELL_FROM],
                                              .allocated = UNKNOWN_BYTES,
                                              .reserved = UNKNOWN_BYTES,
                                              .gpu = gpu,
                                              .pool = builder_name(scan->builder, text_of(pool)),
                                              .track = thread_of(scan, cells)});
}

#define TIMES [CELL_START] = "start", [CELL_END] = "end", [CELL_PROCESS] = "pid"
/* A launch and its kernel share a stack id. The correlation id is always 0. */
#define STACK                                                                                      \
    [CELL_CORRELATION] = "(SELECT stack_id FROM \"rocpd_event$\" e WHERE e.id = t.event_id)"

#define CATEGORY                                                                                   \
    [CELL_TYPE] = "(SELECT category_id FROM \"rocpd_event$\" e WHERE e.id = t.event_id)"
#define OF_TRACK(column) ("(SELECT " column " FROM \"rocpd_track$\" k WHERE k.id = t.track_id)")

static const EventTable tables[] = {
    {"rocpd_kernel_dispatch",
     KINDS(KIND_KERNEL),
     {TIMES, STACK, [CELL_NAME] = "kernel_id", [CELL_DEVICE] = "agent_id",
      [CELL_STREAM] = "stream_id", [CELL_KEY] = "queue_id", [CELL_GRID_X] = "grid_size_x",
      [CELL_GRID_Y] = "grid_size_y", [CELL_GRID_Z] = "grid_size_z",
      [CELL_BLOCK_X] = "workgroup_size_x", [CELL_BLOCK_Y] = "workgroup_size_y",
      [CELL_BLOCK_Z] = "workgroup_size_z", [CELL_STATIC_SHARED] = "group_segment_size"},
     read_dispatch,
     .sets_zero = true},
    {"rocpd_memory_copy",
     KINDS(KIND_MEMCPY),
     {TIMES, STACK, [CELL_FROM] = "src_agent_id", [CELL_TO] = "dst_agent_id",
      [CELL_STREAM] = "stream_id", [CELL_BYTES] = "size"},
     read_copy,
     .sets_zero = true},
    {"rocpd_region",
     KINDS(KIND_API) | SCOPE_KINDS,
     {TIMES, STACK, [CELL_THREAD] = "tid", [CELL_NAME] = "name_id", [CELL_KEY] = "event_id",
      CATEGORY},
     read_region,
     .sets_zero = true},
    {"rocpd_sample",
     KINDS(KIND_OTHER),
     {[CELL_START] = "timestamp",
      [CELL_PROCESS] = OF_TRACK("pid"),
      [CELL_THREAD] = OF_TRACK("tid"),
      [CELL_KEY] = "event_id",
      CATEGORY},
     .read = read_sample},
    {"rocpd_memory_allocate",
     0,
     {TIMES, [CELL_THREAD] = "tid", [CELL_DEVICE] = "agent_id", [CELL_VALUE] = "size",
      [CELL_FROM] = "address", [CELL_TEXT] = "(type || ' ' || level)"},
     read_allocation,
     .is_whole = true,
     .finish = forget_blocks,
     .need = NEED_COUNTERS},
};

#define TIME_OF(column) ("(SELECT value FROM \"rocpd_timestamp$\" s WHERE s.id = t." column ")")

/* Schema 4 has the place of an event in its track, and 4.0 its times in a table of their own. */
static const MovedColumn moved[] = {{"start", "start_id", TIME_OF("start_id")},
                                    {"end", "end_id", TIME_OF("end_id")},
                                    {"timestamp", "timestamp_id", TIME_OF("timestamp_id")},
                                    {"pid", "track_id", OF_TRACK("pid")},
                                    {"tid", "track_id", OF_TRACK("tid")},
                                    {"agent_id", "track_id", OF_TRACK("agent_id")},
                                    {"queue_id", "track_id", OF_TRACK("queue_id")},
                                    {"stream_id", "track_id", OF_TRACK("stream_id")},
                                    {0}};

#define EVENT_OWNERS                                                                               \
    "rocpd_region.event_id rocpd_kernel_dispatch.event_id rocpd_memory_*.event_id "                \
    "rocpd_sample.event_id"

static const SliceRule rules[] = {
    {"rocpd_info_source_code", .where = EVERY_ROW, .scrubbed = NO_ROW},
    {"rocpd_info_* rocpd_track", .where = EVERY_ROW,
     .blanked = "*_process.environment *_process.command *_process.extdata *_node.hostname "
                "*_node.name *_pc.file "
                "*_node.machine_id *_node.domain_name *_agent.user_name *_code_object.uri"},
    {"rocpd_event", .column = "id", .parents = EVENT_OWNERS},
    {"rocpd_arg rocpd_pmc_event rocpd_call_stack rocpd_line_info", .column = "event_id",
     .parents = "rocpd_event.id"},
    {"rocpd_timestamp", .column = "id", .parents = "*.start_id *.end_id *.timestamp_id"},
};

static const Schema schema = {
    .tables = tables,
    .table_count = COUNT_OF(tables),
    .rules = rules,
    .rule_count = COUNT_OF(rules),
    .moved = moved,
    .strings = "rocpd_string",
    .string_id = "id",
    .string_value = "string",
    .string_columns = "*.name_id *.region_name_id",
};

static void read_map(NumberMap *map, const Database *database, const char *sql)
{
    for (sqlite3_stmt *row = database_prepare(database, sql, database->suffix); database_next(row);)
        number_map_set(map, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1));
}

/* With --pmc, rocprofv3 runs kernels one at a time. Other counters belong to no dispatch. */
static bool has_counted_kernels(const Database *database)
{
    return database_number(database, 0,
                           "SELECT 1 FROM (SELECT event_id FROM \"rocpd_pmc_event%w\" LIMIT 1) "
                           "WHERE event_id IN (SELECT event_id FROM \"rocpd_kernel_dispatch%w\")",
                           database->suffix, database->suffix);
}

static bool check_layout(const Database *database, Error *error)
{
    return database_number(database, 0,
                           "SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name GLOB "
                           "'rocpd_kernel_dispatch*'") <= 1 ||
           FAIL(error, "several runs are merged in this database; open the files it was merged "
                       "from, together");
}

static bool read_database(Load *load, const Database *database)
{
    RocpdContext context = {0};
    Builder *builder = load_add_builder(load);
    read_map(&context.gpus, database,
             "SELECT id, type_index FROM \"rocpd_info_agent%w\" WHERE type = 'GPU'");
    read_map(&context.categories, database,
             "SELECT id, name GLOB 'MARKER*' FROM \"rocpd_info_category%w\"");
    read_map(&context.pids, database, "SELECT id, pid FROM \"rocpd_info_process%w\"");
    read_map(&context.threads, database, "SELECT id, tid FROM \"rocpd_info_thread%w\"");
    for (sqlite3_stmt *row = database_prepare(
             database,
             "SELECT type_index, product_name FROM \"rocpd_info_agent%w\" WHERE type = 'GPU'",
             database->suffix);
         database_next(row);)
        builder_add_label(builder, (Label){LABEL_GPU, sqlite3_column_int64(row, 0), 0,
                                           builder_name(builder, column_text(row, 1))});
    for (sqlite3_stmt *row = database_prepare(
             database, "SELECT environment FROM \"rocpd_info_process%w\"", database->suffix);
         database_next(row);)
        environment_add(&load->source->environment, column_text(row, 0));
    for (sqlite3_stmt *row = database_prepare(
             database, "SELECT hostname FROM \"rocpd_info_node%w\" LIMIT 1", database->suffix);
         database_next(row);)
        load->source->host = format_text("%s", column_text(row, 0).bytes);
    if (has_counted_kernels(database))
        load->source->faults |= FAULTS(FAULT_REPLAYED);
    load->source->counts_from_boot = load->source->ids_per_process = true;
    bool is_read = scan_tables(load, database, &context, false);
    number_map_free(&context.gpus);
    number_map_free(&context.categories);
    number_map_free(&context.pids);
    number_map_free(&context.threads);
    return is_read;
}

static bool load_rocpd(Load *load)
{
    Database database;
    bool is_read = database_open_for_load(&database, load) &&
                   check_layout(&database, &load->error) && read_database(load, &database);
    database_close(&database);
    return is_read;
}

const Format rocpd_format = {.name = "rocpd",
                             .producer = "rocprofv3",
                             .extension = ".db",
                             .marker_table = "rocpd_kernel_dispatch*",
                             .schema = &schema,
                             .load = load_rocpd,
                             .probe = database_probe,
                             DATABASE_FUNCTIONS};
