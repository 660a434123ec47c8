/* nvprof and the NVIDIA Visual Profiler. A file holds one process. */
#include "../rows.h"
#include "cupti.h"

/* The objectKind of a row of the NAME table. */
#define OBJECT_PROCESS 1
#define OBJECT_THREAD 2

enum { PAGEABLE = 1 };                         /* as a kind of memory */
enum { MARKER_INSTANT = 1, MARKER_START = 2 }; /* a marker's flags */
enum { ENVIRONMENT_SPEED = 1, ENVIRONMENT_TEMPERATURE, ENVIRONMENT_POWER, ENVIRONMENT_COOLING };
enum { OVERHEAD_KIND_SHIFT = 16 };
enum { MOST_GPUS = 1024 }; /* a higher id in a migration is the CPU's */

static int64_t pid_of(const Scan *scan)
{
    return *(const int64_t *)scan->context;
}

/* Blobs hold little-endian 32-bit words. */
static uint32_t word_of(Text blob, size_t index)
{
    uint32_t word = 0;
    for (size_t byte = 0; byte < 4 && blob.length >= 4 * index + 4; byte++)
        word |= (uint32_t)(unsigned char)blob.bytes[4 * index + byte] << (8 * byte);
    return word;
}

static void read_work(Scan *scan, const Cells *cells)
{
    cupti_add_work(
        scan, cells,
        scan_stream(scan, pid_of(scan), cells->value[CELL_DEVICE], cells->value[CELL_STREAM]),
        PAGEABLE);
}

static void add_call(Scan *scan, const Cells *cells, const char *known, const char *family)
{
    NameId *name = scan_cached_name(scan, cells->value[CELL_NAME]);
    if (!*name)
        *name = known ? builder_name(scan->builder, text_of(known))
                      : builder_name_printf(scan->builder, "CUDA %s call %lld", family,
                                            (long long)cells->value[CELL_NAME]);
    Record record =
        cells_record(cells, KIND_API, *name,
                     scan_thread(scan, pid_of(scan), (uint32_t)cells->value[CELL_THREAD]));
    builder_add(scan->builder, &record);
}

static void read_runtime_call(Scan *scan, const Cells *cells)
{
    add_call(scan, cells, cupti_runtime_call(cells->value[CELL_NAME]), "runtime");
}

static void read_driver_call(Scan *scan, const Cells *cells)
{
    add_call(scan, cells, cupti_driver_call(cells->value[CELL_NAME]), "driver");
}

static void read_sync(Scan *scan, const Cells *cells)
{
    cupti_add_sync(scan, cells, pid_of(scan), cells->value[CELL_TYPE], (CuptiAwaited){-1, -1, -1});
}

static void read_overhead(Scan *scan, const Cells *cells)
{
    static const char *const names[] = {"Driver compiler",     "Buffer flush",
                                        "Instrumentation",     "Resource",
                                        "Module loading",      "Lazy function loading",
                                        "Command buffer full", "Activity buffer request",
                                        "Unified memory setup"};
    uint64_t index = (uint64_t)cells->value[CELL_TYPE] >> OVERHEAD_KIND_SHIFT;
    NameId name =
        builder_name(scan->builder, text_of(index < COUNT_OF(names) ? names[index] : "Overhead"));
    Record record =
        cells_record(cells, KIND_OVERHEAD, name,
                     scan_extra_track(scan, TRACK_HOST_EXTRA, pid_of(scan), 0, "overhead"));
    builder_add(scan->builder, &record);
}

static void read_unified_memory(Scan *scan, const Cells *cells)
{
    static const struct {
        const char *name;
        CellId gpu;
        bool is_instant, has_bytes;
    } kinds[] = {
        {"Unified memory", CELL_FROM, true, false}, {"Migration HtoD", CELL_TO, false, true},
        {"Migration DtoH", CELL_FROM, false, true}, {"CPU page fault", CELL_COUNT, true, false},
        {"GPU page faults", CELL_TO, false, false}, {"Thrashing", CELL_FROM, true, false},
        {"Throttling", CELL_FROM, false, false},    {"Remote map", CELL_FROM, true, false},
        {"Migration DtoD", CELL_TO, false, true}};
    uint64_t index =
        (uint64_t)cells->value[CELL_TYPE] < COUNT_OF(kinds) ? (uint64_t)cells->value[CELL_TYPE] : 0;
    bool is_on_gpu = kinds[index].gpu != CELL_COUNT && cells->value[kinds[index].gpu] >= 0 &&
                     cells->value[kinds[index].gpu] < MOST_GPUS;
    uint32_t track =
        scan_extra_track(scan, is_on_gpu ? TRACK_GPU_EXTRA : TRACK_HOST_EXTRA, pid_of(scan),
                         is_on_gpu ? cells->value[kinds[index].gpu] : 0, "unified memory");
    Record record = cells_record(cells, KIND_OTHER,
                                 builder_name(scan->builder, text_of(kinds[index].name)), track);
    if (kinds[index].is_instant)
        record.end = record.start;
    if (kinds[index].has_bytes)
        record.payload = builder_payload(
            scan->builder, &(Payload){.bytes = cells->value[CELL_VALUE], .has_bytes = true});
    builder_add(scan->builder, &record);
}

static void read_openacc(Scan *scan, const Cells *cells)
{
    static const char *const events[] = {"event",
                                         "device_init",
                                         "device_shutdown",
                                         "runtime_shutdown",
                                         "enqueue_launch",
                                         "enqueue_upload",
                                         "enqueue_download",
                                         "wait",
                                         "implicit_wait",
                                         "compute_construct",
                                         "update",
                                         "enter_data",
                                         "exit_data",
                                         "create",
                                         "delete",
                                         "alloc",
                                         "free"};
    uint64_t index = (uint64_t)cells->value[CELL_TYPE] < COUNT_OF(events)
                         ? (uint64_t)cells->value[CELL_TYPE]
                         : 0;
    Text file = cells->value[CELL_NAME] ? scan_string(scan, cells->value[CELL_NAME]) : (Text){0};
    AUTO(buffer_free) Buffer name = {0};
    buffer_printf(&name, "acc_%s", events[index]);
    if (file.length) {
        buffer_add(&name, "@");
        file_base_name(&name, file.bytes);
        buffer_printf(&name, ":%lld", (long long)cells->value[CELL_VALUE]);
    }
    Record record =
        cells_record(cells, KIND_OP, builder_name(scan->builder, text_of_buffer(&name)),
                     scan_thread(scan, pid_of(scan), (uint32_t)cells->value[CELL_THREAD]));
    builder_add(scan->builder, &record);
}

/* An NVTX range is two rows with one id, in either order. */
typedef struct {
    Record record;
    uint64_t end_position;
    bool has_start, has_end;
} Pair;

typedef struct {
    Interner ids;
    ARRAY(Pair) pairs;
} Markers;

static Record start_marker(Scan *scan, const Cells *cells)
{
    Record record = cells_record(cells, KIND_RANGE, 0,
                                 scan_thread(scan, pid_of(scan), word_of(cells->text, 1)));
    Text label = cells->value[CELL_NAME] ? scan_string(scan, cells->value[CELL_NAME]) : (Text){0};
    scan_read_annotation(scan, label,
                         cells->value[CELL_VALUE] ? scan_string(scan, cells->value[CELL_VALUE])
                                                  : (Text){0},
                         &record);
    return record;
}

static void read_marker(Scan *scan, const Cells *cells)
{
    if (cells->value[CELL_TYPE] & MARKER_INSTANT) {
        Record mark = start_marker(scan, cells);
        mark.kind = KIND_OTHER;
        builder_add(scan->builder, &mark);
        return;
    }
    if (!scan->state)
        scan->state = memory_zeroed(1, sizeof(Markers));
    Markers *markers = scan->state;
    size_t index = interner_add(&markers->ids, &cells->value[CELL_KEY], sizeof(int64_t));
    ARRAY_EXTEND(markers->pairs, index + 1);
    Pair *pair = &markers->pairs.items[index];
    bool is_start = cells->value[CELL_TYPE] & MARKER_START;
    scan->unpaired += is_start ? pair->has_start : pair->has_end;
    if (is_start) {
        int64_t end = pair->record.end;
        pair->record = start_marker(scan, cells);
        pair->record.end = end;
        pair->has_start = true;
    } else {
        pair->record.end = cells->value[CELL_START];
        pair->end_position = cells->position;
        pair->has_end = true;
    }
    if (!pair->has_start || !pair->has_end)
        return;
    if (builder_add(scan->builder, &pair->record))
        builder_add_companion(scan->builder, pair->record.position, pair->end_position);
    *pair = (Pair){0};
}

static void finish_markers(Scan *scan)
{
    Markers *markers = scan->state;
    if (!markers)
        return;
    for (size_t i = 0; i < markers->pairs.count; i++)
        scan->unpaired += markers->pairs.items[i].has_start || markers->pairs.items[i].has_end;
    interner_free(&markers->ids);
    ARRAY_FREE(markers->pairs);
    memory_free(markers);
}

static void read_environment(Scan *scan, const Cells *cells)
{
    static const struct {
        int64_t kind;
        size_t word;
        double scale;
        const char *name;
    } readings[] = {{ENVIRONMENT_SPEED, 0, 1, "SM clock (MHz)"},
                    {ENVIRONMENT_SPEED, 1, 1, "memory clock (MHz)"},
                    {ENVIRONMENT_TEMPERATURE, 0, 1, "temperature (C)"},
                    {ENVIRONMENT_POWER, 0, 0.001, "power (W)"},
                    {ENVIRONMENT_COOLING, 0, 1, "fan (%)"}};
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        if (readings[i].kind != cells->value[CELL_TYPE])
            continue;
        CounterKey key = {cells->value[CELL_DEVICE],
                          builder_name(scan->builder, text_of(readings[i].name)), UNIT_NUMBER, 0};
        builder_add_sample(scan->builder, key,
                           (Sample){cells->value[CELL_START],
                                    word_of(cells->text, readings[i].word) * readings[i].scale});
    }
}

#define KERNEL_TABLE(name)                                                                         \
    {                                                                                              \
        CUPTI name, KINDS(KIND_KERNEL), {CUPTI_WORK, CUPTI_LAUNCH, [CELL_NAME] = "name"},          \
            read_work, .sets_zero = true                                                           \
    }
#define CALL_COLUMNS                                                                               \
    {                                                                                              \
        CUPTI_TIMES, [CELL_NAME] = "cbid", [CELL_THREAD] = "threadId",                             \
                     [CELL_CORRELATION] = "correlationId"                                          \
    }
#define OPENACC_TABLE(name)                                                                        \
    {                                                                                              \
        CUPTI name, KINDS(KIND_OP),                                                                \
            {CUPTI_TIMES, [CELL_TYPE] = "eventKind", [CELL_THREAD] = "cuThreadId",                 \
             [CELL_NAME] = "srcFile", [CELL_VALUE] = "lineNo"},                                    \
            read_openacc, .sets_zero = true                                                        \
    }

/* The tables that set zero are the ones nvprof_tools counts, so the same -s and -e cut the same
 * window. */
static const EventTable tables[] = {
    KERNEL_TABLE("CONCURRENT_KERNEL"),
    KERNEL_TABLE("KERNEL"),
    KERNEL_TABLE("CDP_KERNEL"),
    {CUPTI "MEMCPY", KINDS(KIND_MEMCPY), {CUPTI_WORK, CUPTI_COPY}, read_work, .sets_zero = true},
    {CUPTI "MEMCPY2", KINDS(KIND_MEMCPY), {CUPTI_WORK, CUPTI_COPY}, read_work, .sets_zero = true},
    {CUPTI "MEMSET",
     KINDS(KIND_MEMSET),
     {CUPTI_WORK, [CELL_TO] = "memoryKind", [CELL_BYTES] = "bytes"},
     read_work,
     .sets_zero = true},
    {CUPTI "GRAPH_TRACE",
     KINDS(KIND_GRAPH),
     {CUPTI_WORK, [CELL_KEY] = "graphId"},
     .read = read_work},
    {CUPTI "RUNTIME", KINDS(KIND_API), CALL_COLUMNS, .read = read_runtime_call},
    {CUPTI "DRIVER", KINDS(KIND_API), CALL_COLUMNS, .read = read_driver_call},
    {CUPTI "MARKER",
     SCOPE_KINDS | KINDS(KIND_OTHER),
     {[CELL_START] = "timestamp",
      [CELL_TYPE] = "flags",
      [CELL_KEY] = "id",
      [CELL_TEXT] = "objectId",
      [CELL_NAME] = "name",
      [CELL_VALUE] = "domain"},
     read_marker,
     .is_whole = true,
     .finish = finish_markers},
    {CUPTI "SYNCHRONIZATION",
     KINDS(KIND_SYNC),
     {CUPTI_TIMES, [CELL_TYPE] = "type", [CELL_STREAM] = "streamId"},
     read_sync,
     .sets_zero = true},
    {CUPTI "OVERHEAD",
     KINDS(KIND_OVERHEAD),
     {CUPTI_TIMES, [CELL_TYPE] = "overheadKind"},
     read_overhead,
     .sets_zero = true},
    {CUPTI "UNIFIED_MEMORY_COUNTER",
     KINDS(KIND_OTHER),
     {CUPTI_TIMES, [CELL_TYPE] = "counterKind", [CELL_VALUE] = "value", [CELL_FROM] = "srcId",
      [CELL_TO] = "dstId"},
     read_unified_memory,
     .sets_zero = true},
    OPENACC_TABLE("OPENACC_DATA"),
    OPENACC_TABLE("OPENACC_LAUNCH"),
    OPENACC_TABLE("OPENACC_OTHER"),
    {CUPTI "ENVIRONMENT",
     0,
     {[CELL_START] = "timestamp",
      [CELL_DEVICE] = "deviceId",
      [CELL_TYPE] = "environmentKind",
      [CELL_TEXT] = "data"},
     .read = read_environment,
     .need = NEED_COUNTERS},
};

#define STRING_COLUMNS                                                                             \
    "*.name *MARKER.domain *.fileName *.srcFile *.funcName *.varName *.kernelName *.cachePath"

static const SliceRule rules[] = {
    /* nvprof crashes on a metric whose kernel is gone. */
    {"*_METRIC *_METRIC_INSTANCE *KIND_EVENT *KIND_EVENT_INSTANCE *_ACCESS *_BRANCH "
     "*_INSTRUCTION_EXECUTION *_PC_SAMPLING*",
     .column = "correlationId", .parents = "*KERNEL.correlationId"},
    {"*_CUDA_EVENT *_EXTERNAL_CORRELATION *_INTERNAL_LAUNCH_API", .column = "correlationId",
     .parents = "*_RUNTIME.correlationId *_DRIVER.correlationId"},
    {"*_MARKER_DATA", .column = "id", .parents = "*_MARKER.id"},
    {CUPTI "NAME", .scrubbed = "objectKind != " SQL_NUMBER(OBJECT_PROCESS)}, /* the command line */
    {"StringTable", "_id_ = 0", .column = "_id_", .parents = STRING_COLUMNS},
};

static const Schema schema = {
    .tables = tables,
    .table_count = COUNT_OF(tables),
    .rules = rules,
    .rule_count = COUNT_OF(rules),
    .strings = "StringTable",
    .string_id = "_id_",
    .string_value = "value",
    .string_columns = STRING_COLUMNS,
    .counted_tables = CUPTI "*",
    CUPTI_NOTABLE_DEVICE,
};

static int64_t find_pid(const Database *database)
{
    int64_t pid = database_number(database, 0, "SELECT processId FROM " CUPTI "RUNTIME");
    if (!pid)
        pid = database_number(database, 0, "SELECT processId FROM " CUPTI "DRIVER");
    for (sqlite3_stmt *row = pid ? NULL
                                 : database_prepare(database,
                                                    "SELECT objectId FROM " CUPTI
                                                    "NAME WHERE objectKind = %d LIMIT 1",
                                                    OBJECT_PROCESS);
         database_next(row);)
        pid = word_of(column_text(row, 0), 0);
    return pid;
}

static void read_labels(Builder *builder, const Database *database, int64_t pid)
{
    cupti_read_gpu_limits(builder, database,
                          "SELECT id, numMultiprocessors, maxWarpsPerMultiprocessor, "
                          "maxRegistersPerMultiprocessor, maxSharedMemoryPerMultiprocessor, "
                          "computeCapabilityMajor, computeCapabilityMinor FROM " CUPTI "DEVICE");
    for (sqlite3_stmt *row =
             database_prepare(database, "SELECT d.id, s.value FROM " CUPTI
                                        "DEVICE d JOIN StringTable s ON s._id_ = d.name");
         database_next(row);)
        builder_add_label(builder, (Label){LABEL_GPU, sqlite3_column_int64(row, 0), 0,
                                           builder_name(builder, column_text(row, 1))});
    for (sqlite3_stmt *row =
             database_prepare(database,
                              "SELECT n.objectId, s.value FROM " CUPTI
                              "NAME n JOIN StringTable s ON s._id_ = n.name WHERE objectKind = %d",
                              OBJECT_THREAD);
         database_next(row);)
        builder_add_label(builder, (Label){LABEL_THREAD, pid, word_of(column_text(row, 0), 1),
                                           builder_name(builder, column_text(row, 1))});
}

/* With --metrics or --events, nvprof runs kernels one at a time, and each several times over. */
static bool has_counted_kernels(const Database *database)
{
    return database_number(database, 0, "SELECT 1 FROM " CUPTI "METRIC") ||
           database_number(database, 0, "SELECT 1 FROM " CUPTI "EVENT");
}

static bool load_nvprof(Load *load)
{
    Database database;
    bool is_read = database_open_for_load(&database, load);
    if (is_read) {
        int64_t pid = find_pid(&database);
        read_labels(load_add_builder(load), &database, pid);
        is_read = scan_tables(load, &database, &pid, false);
        load->source->has_epoch = is_plausible_date(load->source->zero);
        load->source->counts_from_boot = true;
        if (has_counted_kernels(&database))
            load->source->faults |= FAULTS(FAULT_REPLAYED);
    }
    database_close(&database);
    return is_read;
}

const Format nvprof_format = {.name = "nvprof",
                              .producer = "nvprof",
                              .extension = ".nvprof",
                              .marker_table = "StringTable",
                              .schema = &schema,
                              .load = load_nvprof,
                              .probe = database_probe,
                              DATABASE_FUNCTIONS};
