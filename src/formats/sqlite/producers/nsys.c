/* Nsight Systems, as `nsys export --type sqlite` writes it. */
#include "nsys.h"
#include "gpuscope/meaning/frameworks.h"
#include "nsys_samples.h"

/* The eventClass of a row that only holds the backtrace of the call it surrounds. */
#define BACKTRACE_WRAPPER 67

/* The first values of memKind. */
enum { PAGEABLE, PINNED, DEVICE_MEMORY };
/* A metric's typeId holds its GPU in the low byte. */
enum { METRIC_GPU_MASK = 0xFF };

static void read_work(Scan *scan, const Cells *cells)
{
    int64_t pid = global_pid(cells->value[CELL_PROCESS]);
    int64_t key = session_key(pid, cells->value[CELL_DEVICE]);
    if (!scan->last_gpu.is_known || scan->last_gpu.key != key)
        scan->last_gpu =
            (KnownGpu){true, key, session_gpu(scan->context, pid, cells->value[CELL_DEVICE])};
    cupti_add_work(scan, cells,
                   scan_stream(scan, pid, scan->last_gpu.number, cells->value[CELL_STREAM]),
                   PAGEABLE);
}

static uint32_t thread_of(Scan *scan, const Cells *cells)
{
    return scan_thread(scan, global_pid(cells->value[CELL_THREAD]),
                       global_thread(cells->value[CELL_THREAD]));
}

/* Any call or construct on a thread, of the table's own kind. */
static void read_call(Scan *scan, const Cells *cells)
{
    if (cells->value[CELL_TYPE] == BACKTRACE_WRAPPER)
        return;
    Record record = cells_record(cells, scan_kind(scan),
                                 scan_name(scan, cells->value[CELL_NAME], cupti_call_name),
                                 thread_of(scan, cells));
    if (cells_have(cells, CELL_BYTES))
        record.payload = builder_payload(
            scan->builder, &(Payload){.bytes = cells->value[CELL_BYTES], .has_bytes = true});
    builder_add(scan->builder, &record);
}

/* A call such as MPI_Waitall has a row for each of its requests. */
static void read_wait_call(Scan *scan, const Cells *cells)
{
    Builder *builder = scan->builder;
    const Record *last = builder->count ? builder_record(builder, builder->count - 1) : NULL;
    if (last && last->start == cells->value[CELL_START] && last->track == thread_of(scan, cells))
        builder_add_companion(builder, last->position, cells->position);
    else
        read_call(scan, cells);
}

/* A message is sized as NCCL's are: the buffer that the program gave, and for a gather or scatter
 * all ranks' parts. Nsight Systems counts a buffer once for each rank that gets it. */
static int64_t message_bytes(Text call, int64_t sent, int64_t received, int64_t ranks)
{
    const char *kind = framework_collective(call);
    Text collective = text_of(kind ? kind : "");
    if (text_is(collective, "all_reduce"))
        return ranks ? sent / ranks : 0;
    if (text_is(collective, "broadcast"))
        return received;
    /* With a size for each rank, only the root knows the whole. */
    if (text_is(collective, "gather"))
        return text_ends(call, "v") ? received : MAX(received, saturating_multiply(sent, ranks));
    if (text_is(collective, "scatter"))
        return text_ends(call, "v") ? sent : MAX(sent, saturating_multiply(received, ranks));
    return sent;
}

static void read_collective(Scan *scan, const Cells *cells)
{
    const NsysSession *session = scan->context;
    int64_t ranks = number_map_get(&session->communicator_sizes, cells->value[CELL_KEY], 0);
    Payload payload = {.bytes = message_bytes(scan_string(scan, cells->value[CELL_NAME]),
                                              MAX(cells->value[CELL_FROM], 0),
                                              MAX(cells->value[CELL_TO], 0), ranks),
                       .group_size = (uint32_t)ranks};
    payload.has_bytes = payload.bytes > 0;
    Record record = cells_record(cells, KIND_OTHER, scan_name(scan, cells->value[CELL_NAME], NULL),
                                 thread_of(scan, cells));
    record.payload = builder_payload(scan->builder, &payload);
    builder_add(scan->builder, &record);
}

static void read_overhead(Scan *scan, const Cells *cells)
{
    uint32_t track = scan_extra_track(scan, TRACK_HOST_EXTRA, global_pid(cells->value[CELL_THREAD]),
                                      0, "overhead");
    Record record =
        cells_record(cells, KIND_OVERHEAD, scan_name(scan, cells->value[CELL_NAME], NULL), track);
    builder_add(scan->builder, &record);
}

/* Old reports, exported by a newer nsys, have no type, and a deprecated one that is wrong. */
static void read_sync(Scan *scan, const Cells *cells)
{
    const NsysSession *session = scan->context;
    int64_t pid = global_pid(cells->value[CELL_PROCESS]);
    int64_t type = cells->value[CELL_TYPE];
    if (!type)
        type = session_wait_type(session, pid, cells->value[CELL_KEY]);
    CuptiAwaited awaited =
        session_event(session, pid, cells->value[CELL_FROM], cells->value[CELL_KEY]);
    if (cells_have(cells, CELL_DEVICE))
        awaited.gpu = session_gpu(session, pid, cells->value[CELL_DEVICE]);
    cupti_add_sync(scan, cells, pid, type, awaited);
}

static void read_nvtx(Scan *scan, const Cells *cells)
{
    const NsysSession *session = scan->context;
    int64_t type = cells->value[CELL_TYPE];
    int64_t pid = global_pid(cells->value[CELL_THREAD]);
    Text label = cells->text.bytes || !cells_have(cells, CELL_NAME)
                     ? cells->text
                     : scan_string(scan, cells->value[CELL_NAME]);
    bool is_range = nvtx_is_range(type);
    if (type == NVTX_THREAD_NAME)
        builder_add_label(scan->builder,
                          (Label){LABEL_THREAD, pid, global_thread(cells->value[CELL_THREAD]),
                                  builder_name(scan->builder, label)});
    Text domain = session_domain(session, pid, cells->value[CELL_KEY]);
    /* An export keeps the times of Python's samples, without their stacks. */
    if (!is_range && (type != NVTX_MARK || text_is(domain, PYTHON_SAMPLING_DOMAIN)))
        return;
    /* A range that another thread closes encloses no calls. */
    bool changes_thread =
        cells->value[CELL_TO] && cells->value[CELL_TO] != cells->value[CELL_THREAD];
    Record record =
        cells_record(cells, KIND_RANGE, 0,
                     changes_thread ? scan_extra_track(scan, TRACK_HOST_EXTRA, pid, 0, "ranges")
                                    : thread_of(scan, cells));
    scan_read_annotation(scan, label, domain, &record);
    if (!is_range)
        record.kind = KIND_OTHER;
    else if (!cells_have(cells, CELL_END))
        record.end = MAX(record.start, session->last_nvtx_time);
    builder_add(scan->builder, &record);
}

static void read_memory_usage(Scan *scan, const Cells *cells)
{
    static const char *const pools[] = {"pageable memory",      "pinned memory",  "memory",
                                        "array memory",         "managed memory", "static memory",
                                        "managed static memory"};
    uint64_t kind = (uint64_t)cells->value[CELL_KEY] < COUNT_OF(pools)
                        ? (uint64_t)cells->value[CELL_KEY]
                        : DEVICE_MEMORY;
    int64_t pid = global_pid(cells->value[CELL_PROCESS]);
    int64_t bytes = CLAMP(cells->value[CELL_VALUE], 0, TIME_LIMIT);
    const NsysSession *session = scan->context;
    int64_t call = session_key(pid, cells->value[CELL_NAME]);
    int64_t thread = number_map_get(&session->call_threads, call, -1);
    builder_add_allocation(
        scan->builder,
        (AllocationRecord){.time = cells->value[CELL_START],
                           .bytes = cells->value[CELL_TYPE] ? -bytes : bytes,
                           .address = cells->value[CELL_FROM],
                           .allocated = UNKNOWN_BYTES,
                           .reserved = UNKNOWN_BYTES,
                           .gpu = kind < DEVICE_MEMORY
                                      ? -1
                                      : session_gpu(scan->context, pid, cells->value[CELL_DEVICE]),
                           .pool = builder_name(scan->builder, text_of(pools[kind])),
                           .track = thread < 0 ? NO_TRACK : scan_thread(scan, pid, thread),
                           .asked_at = number_map_get(&session->call_starts, call, 0)});
}

static void read_metric(Scan *scan, const Cells *cells)
{
    const NsysSession *session = scan->context;
    int64_t key = session_metric_key(cells->value[CELL_DEVICE], cells->value[CELL_NAME]);
    NameId *name = scan_cached_name(scan, key);
    if (!*name) {
        int64_t number = number_map_get(&session->metric_numbers, key, -1);
        *name = number >= 0 ? builder_name(scan->builder,
                                           interner_text(&session->metric_names, (uint32_t)number))
                            : builder_name_printf(scan->builder, "metric %lld",
                                                  (long long)cells->value[CELL_NAME]);
    }
    builder_add_sample(
        scan->builder,
        (CounterKey){.gpu = cells->value[CELL_DEVICE] & METRIC_GPU_MASK, .name = *name},
        (Sample){cells->value[CELL_START], (double)cells->value[CELL_VALUE]});
}

#define WORK CUPTI_WORK, [CELL_PROCESS] = "globalPid"
#define CALL CUPTI_TIMES, [CELL_THREAD] = "globalTid", [CELL_NAME] = "nameId|textId"
#define CALL_TABLE(name, kind)                                                                     \
    {                                                                                              \
        name, KINDS(kind), {CALL, [CELL_BYTES] = "size|bytes"}, .read = read_call                  \
    }

static const EventTable tables[] = {
    {CUPTI "KERNEL",
     KINDS(KIND_KERNEL),
     {WORK, CUPTI_LAUNCH, [CELL_NAME] = "demangledName|shortName"},
     .read = read_work},
    {CUPTI "MEMCPY", KINDS(KIND_MEMCPY), {WORK, CUPTI_COPY}, .read = read_work},
    {CUPTI "MEMSET",
     KINDS(KIND_MEMSET),
     {WORK, [CELL_TO] = "memKind", [CELL_BYTES] = "bytes"},
     .read = read_work},
    {CUPTI "GRAPH_TRACE", KINDS(KIND_GRAPH), {WORK, [CELL_KEY] = "graphId"}, .read = read_work},
    {CUPTI "RUNTIME",
     KINDS(KIND_API),
     {CALL, [CELL_TYPE] = "eventClass", [CELL_CORRELATION] = "correlationId"},
     .read = read_call},
    {"NVTX_EVENTS",
     SCOPE_KINDS | KINDS(KIND_OTHER),
     {CUPTI_TIMES, [CELL_THREAD] = "globalTid", [CELL_TO] = "endGlobalTid",
      [CELL_TYPE] = "eventType", [CELL_TEXT] = "text", [CELL_NAME] = "textId",
      [CELL_KEY] = "domainId"},
     .read = read_nvtx},
    {CUPTI "SYNCHRONIZATION",
     KINDS(KIND_SYNC),
     {CUPTI_TIMES, [CELL_PROCESS] = "globalPid", [CELL_TYPE] = "syncType",
      [CELL_STREAM] = "streamId", [CELL_KEY] = "correlationId", [CELL_DEVICE] = "deviceId",
      [CELL_FROM] = "eventId"},
     .read = read_sync},
    {CUPTI "OVERHEAD", KINDS(KIND_OVERHEAD), {CALL}, .read = read_overhead},
    {"PROFILER_OVERHEAD", KINDS(KIND_OVERHEAD), {CALL}, .read = read_overhead},
    CALL_TABLE("OSRT_API", KIND_OTHER),
    CALL_TABLE("MPI_P2P_EVENTS", KIND_OTHER),
    {"MPI_COLLECTIVES_EVENTS",
     KINDS(KIND_OTHER),
     {CALL, [CELL_KEY] = "commHandle", [CELL_FROM] = "size", [CELL_TO] = "recvSize"},
     .read = read_collective},
    {"MPI_START_WAIT_EVENTS", KINDS(KIND_OTHER), {CALL}, read_wait_call, .is_whole = true},
    CALL_TABLE("MPI_OTHER_EVENTS", KIND_OTHER),
    CALL_TABLE("CUDNN_EVENTS", KIND_OTHER),
    CALL_TABLE("CUBLAS_EVENTS", KIND_OTHER),
    CALL_TABLE(CUPTI "OPENACC_DATA", KIND_OP),
    CALL_TABLE(CUPTI "OPENACC_LAUNCH", KIND_OP),
    CALL_TABLE(CUPTI "OPENACC_OTHER", KIND_OP),
    {"CUDA_GPU_MEMORY_USAGE_EVENTS",
     0,
     {[CELL_START] = "start",
      [CELL_PROCESS] = "globalPid",
      [CELL_DEVICE] = "deviceId",
      [CELL_VALUE] = "bytes",
      [CELL_FROM] = "address",
      [CELL_KEY] = "memKind",
      [CELL_NAME] = "correlationId",
      [CELL_TYPE] = "memoryOperationType"},
     read_memory_usage,
     .need = NEED_COUNTERS,
     .is_whole = true},
    {"GPU_METRICS",
     0,
     {[CELL_START] = "timestamp",
      [CELL_DEVICE] = "typeId",
      [CELL_NAME] = "metricId",
      [CELL_VALUE] = "value"},
     read_metric,
     .need = NEED_COUNTERS,
     .is_lazy = true},
    SAMPLE_TABLES,
};

#define STRING_COLUMNS                                                                             \
    "*.nameId *.textId *.jsonTextId *.demangledName *.shortName *.mangledName *.symbol *.module "  \
    "*.contentId *.filenameId *.srcFile *.funcName *.varName "                                     \
    "*.kernelName *.apiCallId *.CpuInstruction *.endNameId *.objectNameId *.providerNameId "       \
    "*.providerName *.taskNameId *.taskName *.description *.fieldNameId "                          \
    "*.etwProviderNameId *.etwTaskNameId GENERIC_EVENT_DATA.uintVal GENERIC_EVENT_DATA.intVal"

/* The rows in the window, and those before it whose memory has not been freed by then. */
#define LIVE_ALLOCATIONS                                                                           \
    "start <= :to AND (start >= :from OR rowid IN (SELECT last FROM (SELECT rowid AS last, "       \
    "memoryOperationType AS frees, max(start) "                                                    \
    "FROM source.CUDA_GPU_MEMORY_USAGE_EVENTS WHERE start < :from GROUP BY globalPid, address) "   \
    "WHERE NOT frees))"

static const SliceRule rules[] = {
    {"NVTX_EVENTS", .where = EVERY_ROW, .type_column = "eventType",
     .types = (const int64_t[]){NVTX_CATEGORY_NAME, NVTX_THREAD_NAME, NVTX_DOMAIN_CREATE,
                                NVTX_DOMAIN_DESTROY, 0}},
    {CUPTI "RUNTIME",
     .where = "(globalTid, correlationId) IN (SELECT globalTid, correlationId FROM main." CUPTI
              "RUNTIME)",
     .type_column = "eventClass", .types = (const int64_t[]){BACKTRACE_WRAPPER, 0}},
    {"CUDA_GRAPH_* MPI_COMMUNICATORS", .where = EVERY_ROW},
    {"CUDA_GPU_MEMORY_USAGE_EVENTS", .where = LIVE_ALLOCATIONS},
    {CUPTI "CUDA_EVENT", .column = "correlationId",
     .parents = "*_RUNTIME.correlationId"}, /* its timestamp is often 0 */
    {"OSRT_FILE_ACCESS_EVENTS DIAGNOSTIC_EVENT PROCESSES ProcessStreams ANALYSIS_FILE "
     "META_DATA_CAPTURE TARGET_INFO_SYSTEM_ENV",
     .scrubbed = NO_ROW},
    {"META_DATA_EXPORT EXPORT_META_DATA",
     .scrubbed = "name GLOB 'EXPORT_SCHEMA*' OR name GLOB 'EXPORT_PRODUCT*'"},
    {"CUDA_CALLCHAINS", .column = "id", .parents = "*_RUNTIME.callchainId", .scrubbed = NO_ROW},
    {"OSRT_CALLCHAINS", .column = "id", .parents = "OSRT_API.callchainId", .scrubbed = NO_ROW},
    {"SYSCALL_CALLCHAINS", .column = "id", .parents = "SYSCALL.callchainId", .scrubbed = NO_ROW},
    {"SAMPLING_CALLCHAINS", .column = "id", .parents = "COMPOSITE_EVENTS.id", .scrubbed = NO_ROW},
    {"PYTHON_CALLCHAINS", .column = "id", .parents = "PYTHON_SAMPLES.id", .scrubbed = NO_ROW},
    {"OSRT_ARGUMENTS", .column = "id", .parents = "OSRT_API.argumentsId", .scrubbed = NO_ROW},
    {"OSRT_FILE_ACCESS_DESCRIPTORS", .column = "fileAccessId",
     .parents = "OSRT_FILE_ACCESS_EVENTS.fileAccessId", .scrubbed = NO_ROW},
    {"GENERIC_EVENT_DATA", .column = "genericEventId", .parents = "GENERIC_EVENTS.genericEventId",
     .scrubbed = NO_ROW},
    /* The threads of every process on the machine are listed. */
    {"ThreadNames", .column = "globalTid", .parents = "*.globalTid"},
    {"StringIds", .column = "id", .parents = STRING_COLUMNS,
     .environment =
         "value GLOB '[A-Za-z_]*=*' AND substr(value, 1, instr(value, '=')) NOT GLOB '*[ (<]*'"},
};

const Schema nsys_schema = {
    .tables = tables,
    .table_count = COUNT_OF(tables),
    .rules = rules,
    .rule_count = COUNT_OF(rules),
    .strings = "StringIds",
    .string_id = "id",
    .string_value = "value",
    .string_columns = STRING_COLUMNS,
    CUPTI_NOTABLE_DEVICE,
};

static bool read_database(Load *load, bool wants_lazy)
{
    Database database;
    bool is_read = database_open_for_load(&database, load);
    if (is_read) {
        NsysSession session;
        session_read(&session, load, &database);
        if (load->scope.demand.needs & NEED_SAMPLES)
            samples_read_times(&session, load, &database);
        is_read = scan_tables(load, &database, &session, wants_lazy);
        session_free(&session);
    }
    database_close(&database);
    return is_read;
}

bool nsys_load(Load *load)
{
    return read_database(load, false);
}

bool nsys_load_metrics(Load *load)
{
    return read_database(load, true);
}

const Format nsys_format = {NSYS_FORMAT, .probe = database_probe, .load = nsys_load};
