/* Reads the tables that describe an Nsight Systems session. */
#include "nsys_session.h"

#include "gpuscope/base/search.h"

static void read_gpus(NsysSession *session, Builder *builder, const Database *database)
{
    for (sqlite3_stmt *row =
             database_prepare(database, "SELECT pid, cudaId, gpuId FROM TARGET_INFO_CUDA_DEVICE");
         database_next(row);)
        number_map_set(&session->physical_gpus,
                       session_key(sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)),
                       sqlite3_column_int64(row, 2));
    /* That column is not per process, so it is trusted only where it gives each ordinal one GPU. */
    bool is_one_to_one = database_number(
        database, 0, "SELECT count(*) = count(DISTINCT cuDevice) FROM TARGET_INFO_GPU");
    for (sqlite3_stmt *row =
             is_one_to_one && !session->physical_gpus.values.count
                 ? database_prepare(database, "SELECT cuDevice, id FROM TARGET_INFO_GPU")
                 : NULL;
         database_next(row);)
        number_map_set(&session->ordinal_gpus, sqlite3_column_int64(row, 0),
                       sqlite3_column_int64(row, 1));
    static const char *const queries[] = {"SELECT deviceId, name FROM TARGET_INFO_CUDA_GPU",
                                          "SELECT id, name FROM TARGET_INFO_GPU"};
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        for (sqlite3_stmt *row = database_prepare(database, queries[i]); database_next(row);)
            builder_add_label(builder, (Label){LABEL_GPU, sqlite3_column_int64(row, 0), 0,
                                               builder_name(builder, column_text(row, 1))});
}

static void read_host_names(Builder *builder, const Database *database)
{
    for (sqlite3_stmt *row = database_prepare(database, "SELECT pid, name FROM PROCESSES");
         database_next(row);) {
        AUTO(buffer_free) Buffer name = {0};
        file_base_name(&name, column_text(row, 1).bytes);
        builder_add_label(builder, (Label){LABEL_PROCESS, sqlite3_column_int64(row, 0), 0,
                                           builder_name(builder, text_of_buffer(&name))});
    }
    for (sqlite3_stmt *row = database_prepare(
             database, "SELECT globalTid, value FROM ThreadNames JOIN StringIds ON id = nameId");
         database_next(row);) {
        int64_t id = sqlite3_column_int64(row, 0);
        Text name = column_text(row, 1);
        if (name.length)
            builder_add_label(builder, (Label){LABEL_THREAD, global_pid(id), global_thread(id),
                                               builder_name_printf(builder, "%s %lld", name.bytes,
                                                                   (long long)global_thread(id))});
    }
}

static bool is_domain_or_open_range(const void *context, const Cells *cells)
{
    (void)context;
    int64_t type = cells->value[CELL_NAME];
    return !cells_have(cells, CELL_END) && (type == NVTX_DOMAIN_CREATE || nvtx_is_range(type));
}

static void read_domain(NsysSession *session, const Database *database, int64_t row_id)
{
    sqlite3_stmt *row = database_prepare(database,
                                         "SELECT globalTid, domainId, coalesce(text, (SELECT value "
                                         "FROM StringIds WHERE id = textId)) "
                                         "FROM NVTX_EVENTS WHERE rowid = %lld",
                                         (long long)row_id);
    while (database_next(row)) {
        Text name = column_text(row, 2);
        int64_t key =
            session_key(global_pid(sqlite3_column_int64(row, 0)), sqlite3_column_int64(row, 1));
        number_map_set(&session->domain_numbers, key,
                       interner_add(&session->domains, name.bytes, name.length));
    }
}

static void read_domains(NsysSession *session, const Load *load, const Database *database)
{
    RowRequest request = {.database = database,
                          .table = "NVTX_EVENTS",
                          .columns = {[CELL_END] = "end", [CELL_NAME] = "eventType"},
                          .window = ALL_TIME};
    AUTO_FREE FoundRows rows = pieces_find(readers_of(load), request, is_domain_or_open_range);
    bool has_open_range = false;
    for (size_t i = 0; i < rows.count; i++) {
        if (rows.items[i].name == NVTX_DOMAIN_CREATE)
            read_domain(session, database, rows.items[i].id);
        else
            has_open_range = true;
    }
    if (has_open_range)
        session->last_nvtx_time = database_number(
            database, 0,
            "SELECT max(coalesce(\"end\", start)) FROM (SELECT * FROM NVTX_EVENTS LIMIT %lld)",
            load->scope.narrowing.first_rows ? (long long)load->scope.narrowing.first_rows : -1);
}

static void read_environment(Source *source, const Database *database)
{
    static const char *const queries[] = {
        "SELECT value FROM META_DATA_CAPTURE WHERE name LIKE '%%ENVIRONMENT%%'",
        "SELECT value FROM TARGET_INFO_SYSTEM_ENV WHERE name = 'DeviceEnvironment'"};
    Environment *environment = &source->environment;
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        for (sqlite3_stmt *row = database_prepare(database, queries[i]); database_next(row);)
            environment_add(environment, column_text(row, 0));
    int64_t rank = 0;
    int64_t world_size = 0;
    environment_find_rank(environment, &rank, &world_size);
    source_state_rank(source, rank, world_size);
    Text user = environment_value(environment, "USER");
    user = user.bytes ? user : environment_value(environment, "LOGNAME");
    source->user = format_text("%.*s", PRINTED(user));
    source->host = format_text("%.*s", PRINTED(environment_value(environment, "HOSTNAME")));
    for (sqlite3_stmt *row = database_prepare(
             database, "SELECT value FROM TARGET_INFO_SYSTEM_ENV WHERE name = 'Hostname'");
         database_next(row);)
        if (!*source->host.text)
            source->host = format_text("%.*s", PRINTED(column_text(row, 0)));
}

/* `nsys export --ts-normalize` has added the session's start to every time, and that is undone. */
static void read_clock(Source *source, const Database *database)
{
    int64_t start =
        database_number(database, 0, "SELECT utcEpochNs FROM TARGET_INFO_SESSION_START_TIME");
    Range extent = source->fingerprint.extent;
    int64_t first = range_is_empty(extent)
                        ? database_number(database, 0, "SELECT start FROM NVTX_EVENTS")
                        : extent.start;
    bool is_normalized = is_plausible_date(first);
    source->has_epoch = is_normalized || is_plausible_date(start);
    source->epoch = is_normalized ? 0 : start;
    source->zero = 0;
    if (is_normalized)
        source->zero = is_plausible_date(start) ? start : first;
    source->fingerprint.session = is_plausible_date(start) ? (uint64_t)start : 0;
}

static bool is_any_row(const void *context, const Cells *cells)
{
    (void)context;
    (void)cells;
    return true;
}

static bool has_listed_key(const void *keys, const Cells *cells)
{
    return number_map_get(keys, cells->value[CELL_KEY], 0);
}

static bool has_listed_name(const void *context, const Cells *cells)
{
    const NumberArray *names = context;
    return sort_holds(names->items, names->count, cells->value[CELL_NAME]);
}

static int compare_waits(const void *context, uint32_t first, uint32_t second)
{
    const int64_t *waits = context;
    return COMPARE(waits[first], waits[second]);
}

/* A wait is stored as its key with its type in the low bits. */
enum { WAIT_TYPE_BITS = 3 };

static int64_t pack_wait(int64_t pid, int64_t correlation)
{
    return session_key(pid, (uint32_t)correlation) << WAIT_TYPE_BITS;
}

int64_t session_wait_type(const NsysSession *session, int64_t pid, int64_t correlation)
{
    int64_t key = pack_wait(pid, correlation);
    size_t place = sort_count_below(session->waits.items, session->waits.count, key);
    bool is_known = place < session->waits.count &&
                    session->waits.items[place] >> WAIT_TYPE_BITS == key >> WAIT_TYPE_BITS;
    return is_known ? session->waits.items[place] - key : 0;
}

static int compare_records(const void *first_item, const void *second_item)
{
    const EventRecord *first = first_item;
    const EventRecord *second = second_item;
    return first->key != second->key ? COMPARE(first->key, second->key)
                                     : COMPARE(first->correlation, second->correlation);
}

static void read_event_records(NsysSession *session, const Database *database)
{
    for (sqlite3_stmt *row = database_prepare(
             database,
             "SELECT globalPid, eventId, correlationId, streamId FROM " CUPTI "CUDA_EVENT");
         database_next(row);)
        ARRAY_PUSH(session->records,
                   (EventRecord){session_key(global_pid(sqlite3_column_int64(row, 0)),
                                             sqlite3_column_int64(row, 1)),
                                 sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3)});
    ARRAY_SORT(session->records, compare_records);
}

CuptiAwaited session_event(const NsysSession *session, int64_t pid, int64_t event,
                           int64_t correlation)
{
    const EventRecord *records = session->records.items;
    EventRecord wait = {session_key(pid, event), correlation, 0};
    size_t before = 0;
    BINARY_SEARCH(before, session->records.count, compare_records(&records[probe], &wait) < 0);
    if (!before || records[before - 1].key != wait.key)
        return (CuptiAwaited){-1, -1, -1};
    return (CuptiAwaited){-1, records[before - 1].stream, records[before - 1].correlation};
}

static void read_communicators(NsysSession *session, const Database *database)
{
    for (sqlite3_stmt *row =
             database_prepare(database, "SELECT commHandle, max(size) FROM MPI_COMMUNICATORS GROUP "
                                        "BY 1 HAVING min(size) = max(size)");
         database_next(row);)
        number_map_set(&session->communicator_sizes, sqlite3_column_int64(row, 0),
                       CLAMP(sqlite3_column_int64(row, 1), 0, MOST_RANK));
}

/* With a scope, only those within it. */
static FoundRows find_calls(const Load *load, const Database *database, const LoadScope *scope,
                            bool (*passes)(const void *context, const Cells *cells), void *context)
{
    RowRequest request = {.database = database,
                          .table = CUPTI "RUNTIME",
                          .columns = {CUPTI_TIMES, [CELL_THREAD] = "globalTid",
                                      [CELL_KEY] = "correlationId", [CELL_NAME] = "nameId"},
                          .window = scope ? scope->host_window : ALL_TIME,
                          .scope = scope && scope_is_narrowed(scope) ? scope : NULL,
                          .kinds = KINDS(KIND_SYNC),
                          .context = context};
    return pieces_find(readers_of(load), request, passes);
}

static void read_allocating_calls(NsysSession *session, const Load *load, const Database *database)
{
    RowRequest request = {.database = database,
                          .table = "CUDA_GPU_MEMORY_USAGE_EVENTS",
                          .columns = {[CELL_KEY] = "correlationId"},
                          .window = ALL_TIME};
    AUTO_FREE FoundRows rows = pieces_find(readers_of(load), request, is_any_row);
    AUTO(number_map_free) NumberMap ids = {0};
    for (size_t i = 0; i < rows.count; i++)
        number_map_set(&ids, rows.items[i].key, 1);
    AUTO_FREE FoundRows calls =
        rows.count ? find_calls(load, database, NULL, has_listed_key, &ids) : (FoundRows){0};
    FOR_EACH (const FoundRow, call, calls) {
        int64_t key = session_key(global_pid(call->thread), call->key);
        number_map_set(&session->call_threads, key, global_thread(call->thread));
        number_map_set(&session->call_starts, key, call->start);
    }
}

/* In an export, either all waits have a type or none has. */
static void read_waiting_calls(NsysSession *session, const Load *load, const Database *database)
{
    if (database_number(database, 1, "SELECT syncType FROM " CUPTI "SYNCHRONIZATION"))
        return;
    AUTO(number_map_free) NumberMap types = {0};
    AUTO_FREE NumberArray names = {0};
    for (sqlite3_stmt *row = database_prepare(
             database, "SELECT id, value FROM StringIds WHERE value GLOB 'cu*' ORDER BY id");
         database_next(row);) {
        int64_t type = cupti_wait_type(column_text(row, 1));
        if (!type)
            continue;
        number_map_set(&types, sqlite3_column_int64(row, 0), type);
        ARRAY_PUSH(names, sqlite3_column_int64(row, 0));
    }
    AUTO_FREE FoundRows calls = find_calls(load, database, &load->scope, has_listed_name, &names);
    AUTO_FREE NumberArray waits = {0};
    FOR_EACH (const FoundRow, call, calls)
        ARRAY_PUSH(waits, pack_wait(global_pid(call->thread), call->key) +
                              number_map_get(&types, call->name, 0));
    AUTO_FREE uint32_t *order =
        sort_sequence_on(load->jobs, 0, waits.count, compare_waits, waits.items);
    for (size_t i = 0; i < waits.count; i++)
        ARRAY_PUSH(session->waits, waits.items[order[i]]);
}

static void read_metric_names(NsysSession *session, const Database *database)
{
    for (sqlite3_stmt *row = database_prepare(
             database, "SELECT typeId, metricId, metricName FROM TARGET_INFO_GPU_METRICS");
         database_next(row);) {
        Text name = column_text(row, 2);
        int64_t key =
            session_metric_key(sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1));
        if (name.length)
            number_map_set(&session->metric_numbers, key,
                           interner_add(&session->metric_names, name.bytes, name.length));
    }
}

void session_read(NsysSession *session, Load *load, const Database *database)
{
    Builder *builder = load_add_builder(load);
    Source *source = load->source;
    *session = (NsysSession){0};
    read_gpus(session, builder, database);
    cupti_read_gpu_limits(builder, database,
                          "SELECT id, smCount, maxWarpsPerSm, maxRegistersPerSm, maxShmemPerSm, "
                          "computeMajor, computeMinor FROM TARGET_INFO_GPU");
    if (load->scope.demand.kinds & ~WORK_KINDS)
        read_host_names(builder, database);
    if (load->scope.demand.kinds & (SCOPE_KINDS | KINDS(KIND_OTHER)))
        read_domains(session, load, database);
    read_environment(source, database);
    read_clock(source, database);
    if (load->scope.demand.kinds & KINDS(KIND_SYNC)) {
        read_waiting_calls(session, load, database);
        read_event_records(session, database);
    }
    if (load->scope.demand.kinds & KINDS(KIND_OTHER))
        read_communicators(session, database);
    if (load->scope.demand.needs & NEED_COUNTERS) {
        read_allocating_calls(session, load, database);
        read_metric_names(session, database);
    }
    source->ids_per_process = true;
}

void session_free(NsysSession *session)
{
    number_map_free(&session->physical_gpus);
    number_map_free(&session->ordinal_gpus);
    number_map_free(&session->domain_numbers);
    number_map_free(&session->call_threads);
    number_map_free(&session->call_starts);
    for (size_t i = 0; i < STACK_SERIES_COUNT; i++)
        ARRAY_FREE(session->samples[i]);
    ARRAY_FREE(session->waits);
    ARRAY_FREE(session->records);
    number_map_free(&session->communicator_sizes);
    number_map_free(&session->metric_numbers);
    interner_free(&session->metric_names);
    interner_free(&session->domains);
}

int64_t session_gpu(const NsysSession *session, int64_t pid, int64_t ordinal)
{
    return number_map_get(&session->physical_gpus, session_key(pid, ordinal),
                          number_map_get(&session->ordinal_gpus, ordinal, ordinal));
}

Text session_domain(const NsysSession *session, int64_t pid, int64_t domain)
{
    int64_t number =
        domain ? number_map_get(&session->domain_numbers, session_key(pid, domain), -1) : -1;
    return number < 0 ? (Text){0} : interner_text(&session->domains, (uint32_t)number);
}
