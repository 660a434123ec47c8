/* rocmProfileData's .rpd. An op's process, grid and size are stored with the call that launched it.
 */
#include <ctype.h>

#include "../rows.h"

enum { LOOKUP_PID, LOOKUP_GRID, LOOKUP_SIZE, LOOKUP_LABEL = 0 };

typedef struct {
    NumberMap calls; /* of each op */
    int64_t usual_pid;
    bool has_own_labels;    /* newer files keep a call's arguments apart from other strings */
    bool counts_work_items; /* in every grid, as its rocprofiler-sdk source does */
} RpdContext;

/* The two calls that take their grid in work-items whatever recorded them. */
static bool takes_work_items(Text call)
{
    return text_is(call, "hipExtModuleLaunchKernel") || text_is(call, "hipHccModuleLaunchKernel");
}

static Payload launch_payload(Scan *scan, int64_t call, bool is_in_work_items)
{
    Payload payload = {0};
    sqlite3_stmt *sizes = scan_lookup(scan, LOOKUP_GRID,
                                      "SELECT gridX, gridY, gridZ, workgroupX, workgroupY, "
                                      "workgroupZ FROM rocpd_kernelapi WHERE api_ptr_id = ?",
                                      call);
    for (int axis = 0; sizes && axis < 3; axis++) {
        payload.grid[axis] = (uint32_t)sqlite3_column_int64(sizes, axis);
        payload.block[axis] = (uint32_t)sqlite3_column_int64(sizes, 3 + axis);
    }
    if (is_in_work_items)
        payload_count_grid_in_blocks(&payload);
    return payload;
}

static Payload transfer_payload(Scan *scan, int64_t call, Text type)
{
    sqlite3_stmt *size =
        scan_lookup(scan, LOOKUP_SIZE, "SELECT size FROM rocpd_copyapi WHERE api_ptr_id = ?", call);
    Payload payload = {.has_bytes = size, .bytes = size ? sqlite3_column_int64(size, 0) : 0};
    payload_read_transfer(&payload, type);
    return payload;
}

typedef struct {
    const char *prefix;
    Kind kind;
    bool is_cuda; /* the queue is then the context, and the stream is stored as the sequence */
} OpType;

static const OpType *find_op_type(Text name)
{
    static const OpType types[] = {{"Copy", KIND_MEMCPY, false},
                                   {"MEMORY_COPY", KIND_MEMCPY, false},
                                   {"FillBuffer", KIND_MEMSET, false},
                                   {"Memcpy", KIND_MEMCPY, true},
                                   {"Memset", KIND_MEMSET, true},
                                   {"ConcurrentKernel", KIND_KERNEL, true},
                                   {"", KIND_KERNEL, false}};
    const OpType *type = types;
    while (*type->prefix && !text_starts(name, type->prefix))
        type++;
    return type;
}

static void read_op(Scan *scan, const Cells *cells)
{
    const RpdContext *context = scan->context;
    Text type_name = scan_string(scan, cells->value[CELL_TYPE]);
    const OpType *type = find_op_type(type_name);
    bool is_described = scan_string(scan, cells->value[CELL_NAME]).length;
    NameId name = scan_name(scan, cells->value[is_described ? CELL_NAME : CELL_TYPE], NULL);
    int64_t call = number_map_get(&context->calls, cells->value[CELL_KEY], -1);
    sqlite3_stmt *owner =
        call < 0 ? NULL
                 : scan_lookup(scan, LOOKUP_PID,
                               "SELECT pid, apiName_id FROM rocpd_api WHERE id = ?", call);
    int64_t pid = owner ? sqlite3_column_int64(owner, 0) : context->usual_pid;
    int64_t stream = cells->value[type->is_cuda ? CELL_VALUE : CELL_STREAM];
    Record record = cells_record(cells, type->kind, name,
                                 scan_stream(scan, pid, cells->value[CELL_DEVICE], stream));
    record.correlation = owner ? correlation_of(call) : 0;
    if (builder_needs(scan->builder, NEED_PAYLOADS)) {
        bool is_in_work_items =
            context->counts_work_items ||
            (owner && takes_work_items(scan_string(scan, sqlite3_column_int64(owner, 1))));
        Payload payload = type->kind == KIND_KERNEL ? launch_payload(scan, call, is_in_work_items)
                                                    : transfer_payload(scan, call, type_name);
        record.payload = builder_payload(scan->builder, &payload);
    }
    builder_add(scan->builder, &record);
}

/* The table of calls also holds ranges, and what the tracer itself spent. Older files have no
 * domain to tell them by. */
static Kind kind_of_call(Text name, Text domain)
{
    static const char *const runtimes[] = {"hip", "__hip", "hsa", "cuda"};
    if (text_ends(name, "Table::writeRows") || text_is(name, "hcc_activity_callback") ||
        text_is(name, "rpdflush"))
        return KIND_OVERHEAD;
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (text_starts(domain.length ? domain : name, runtimes[i]))
            return KIND_API;
    bool is_driver_call = name.length > strlen("cu") && text_starts(name, "cu") &&
                          isupper((unsigned char)name.bytes[strlen("cu")]);
    return is_driver_call ? KIND_API : KIND_RANGE;
}

static Text marker_label(Scan *scan, int64_t id)
{
    bool is_apart = ((const RpdContext *)scan->context)->has_own_labels;
    sqlite3_stmt *label =
        is_apart
            ? scan_lookup(scan, LOOKUP_LABEL, "SELECT string FROM rocpd_ustring WHERE id = ?", id)
            : NULL;
    return label ? column_text(label, 0) : scan_string(scan, id);
}

static void read_api(Scan *scan, const Cells *cells)
{
    Text name = scan_string(scan, cells->value[CELL_NAME]);
    Text domain =
        cells_have(cells, CELL_TYPE) ? scan_string(scan, cells->value[CELL_TYPE]) : (Text){0};
    bool is_marker = text_is(name, "UserMarker");
    Kind kind = is_marker ? KIND_RANGE : kind_of_call(name, domain);
    int64_t pid = cells->value[CELL_PROCESS];
    uint32_t track = kind == KIND_OVERHEAD
                         ? scan_extra_track(scan, TRACK_HOST_EXTRA, pid, 0, "overhead")
                         : scan_thread(scan, pid, cells->value[CELL_THREAD]);
    Record record =
        cells_record(cells, kind, scan_name(scan, cells->value[CELL_NAME], NULL), track);
    if (kind == KIND_RANGE)
        annotation_read(scan->builder,
                        is_marker ? marker_label(scan, cells->value[CELL_KEY]) : name, (Text){0},
                        &record);
    if (kind != KIND_API)
        record.correlation = 0;
    builder_add(scan->builder, &record);
}

static void read_monitor(Scan *scan, const Cells *cells)
{
    NameId name = builder_name_printf(scan->builder, "monitor %lld %.*s",
                                      (long long)cells->value[CELL_DEVICE], (int)cells->text.length,
                                      cells->text.bytes ? cells->text.bytes : "");
    builder_add_sample(scan->builder, (CounterKey){.gpu = -1, .name = name},
                       (Sample){cells->value[CELL_START], (double)cells->value[CELL_VALUE]});
}

#define TIMES [CELL_START] = "start", [CELL_END] = "end"

static const EventTable tables[] = {
    {"rocpd_op",
     WORK_KINDS,
     {TIMES, [CELL_KEY] = "id", [CELL_DEVICE] = "gpuId", [CELL_STREAM] = "queueId",
      [CELL_VALUE] = "sequenceId", [CELL_TYPE] = "opType_id", [CELL_NAME] = "description_id"},
     read_op,
     .sets_zero = true},
    {"rocpd_api",
     KINDS(KIND_API) | SCOPE_KINDS | KINDS(KIND_OVERHEAD),
     {TIMES, [CELL_CORRELATION] = "id", [CELL_PROCESS] = "pid", [CELL_THREAD] = "tid",
      [CELL_NAME] = "apiName_id", [CELL_KEY] = "args_id", [CELL_TYPE] = "domain_id"},
     read_api,
     .sets_zero = true},
    /* Its devices are numbered apart from the ops' GPUs, so they are not tied to them. */
    {"rocpd_monitor",
     0,
     {TIMES, [CELL_DEVICE] = "deviceId", [CELL_TEXT] = "monitorType", [CELL_VALUE] = "value"},
     .read = read_monitor,
     .need = NEED_COUNTERS},
};

#define STRING_COLUMNS                                                                             \
    "rocpd_op.opType_id rocpd_op.description_id *.apiName_id *.args_id *.domain_id *.category_id " \
    "*.kernelName_id *.autogradName_id *.name_id"

static const SliceRule rules[] = {
    {"rocpd_api_ops rocpd_kernelapi rocpd_copyapi rocpd_barrierop rocpd_op_inputSignals "
     "rocpd_counter rocpd_stackframe ext_*",
     .follows_keys = true},
    {"rocpd_string rocpd_ustring", .column = "id", .parents = STRING_COLUMNS,
     .where = "string GLOB 'MEMORY_COPY_*'"}, /* see counts_work_items() */
};

static const Schema schema = {
    .tables = tables,
    .table_count = COUNT_OF(tables),
    .rules = rules,
    .rule_count = COUNT_OF(rules),
    .strings = "rocpd_string",
    .string_id = "id",
    .string_value = "string",
    .string_columns = STRING_COLUMNS,
};

/* The file does not say which source recorded it. Only that one names copies so; and grids in
 * blocks are not all whole multiples of their blocks once there are several shapes. */
static bool counts_work_items(const Database *database)
{
    enum { FEWEST_SHAPES = 8 };
    return database_number(database, 0,
                           "SELECT 1 FROM rocpd_string WHERE string GLOB 'MEMORY_COPY_*'") ||
           database_number(database, 0,
                           "SELECT count(*) >= %d AND NOT max(gridX %% workgroupX) FROM (SELECT "
                           "DISTINCT gridX, workgroupX FROM rocpd_kernelapi WHERE workgroupX > 1)",
                           FEWEST_SHAPES);
}

static bool read_database(Load *load, const Database *database)
{
    unsigned needs = load->scope.demand.needs;
    RpdContext context = {.usual_pid = database_number(database, 0, "SELECT pid FROM rocpd_api"),
                          .has_own_labels = database_table(database, "rocpd_ustring"),
                          .counts_work_items =
                              (needs & NEED_PAYLOADS) && counts_work_items(database)};
    if (needs & (NEED_LINKS | NEED_PAYLOADS | NEED_TIMELINE))
        for (sqlite3_stmt *row =
                 database_prepare(database, "SELECT op_id, api_id FROM rocpd_api_ops");
             database_next(row);)
            number_map_set(&context.calls, sqlite3_column_int64(row, 0),
                           sqlite3_column_int64(row, 1));
    if (database_number(database, 0, "SELECT 1 FROM rocpd_counter"))
        load->source->faults |= FAULTS(FAULT_REPLAYED);
    load->source->counts_from_boot = load->source->ids_per_process = true;
    bool is_read = scan_tables(load, database, &context, false);
    number_map_free(&context.calls);
    return is_read;
}

static bool load_rpd(Load *load)
{
    Database database;
    bool is_read = database_open_for_load(&database, load) && read_database(load, &database);
    database_close(&database);
    return is_read;
}

const Format rpd_format = {.name = "rpd",
                           .producer = "rocmProfileData",
                           .extension = ".rpd",
                           .marker_table = "rocpd_op",
                           .schema = &schema,
                           .load = load_rpd,
                           .probe = database_probe,
                           DATABASE_FUNCTIONS};
