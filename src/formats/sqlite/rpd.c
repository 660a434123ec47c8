/* rocmProfileData's .rpd. An op's process, grid and size are stored with the call that launched it.
 */
#include "schema.h"

enum { LOOKUP_PID, LOOKUP_GRID, LOOKUP_SIZE, LOOKUP_LABEL = 0 };

typedef struct {
    NumberMap calls; /* of each op */
    int64_t usual_pid;
    bool has_own_labels; /* newer files keep a call's arguments apart from other strings */
} RpdContext;

static Payload launch_payload(Scan *scan, Kind kind, int64_t call)
{
    Payload payload = {0};
    if (!builder_needs(scan->builder, NEED_PAYLOADS))
        return payload;
    sqlite3_stmt *size =
        kind == KIND_KERNEL
            ? NULL
            : scan_lookup(scan, LOOKUP_SIZE, "SELECT size FROM rocpd_copyapi WHERE api_ptr_id = ?",
                          call);
    sqlite3_stmt *grid = kind != KIND_KERNEL
                             ? NULL
                             : scan_lookup(scan, LOOKUP_GRID,
                                           "SELECT gridX, gridY, gridZ, workgroupX, workgroupY, "
                                           "workgroupZ FROM rocpd_kernelapi WHERE api_ptr_id = ?",
                                           call);
    payload.has_bytes = size;
    payload.bytes = size ? sqlite3_column_int64(size, 0) : 0;
    for (int axis = 0; grid && axis < 3; axis++) {
        payload.grid[axis] = (uint32_t)sqlite3_column_int64(grid, axis);
        payload.block[axis] = (uint32_t)sqlite3_column_int64(grid, 3 + axis);
    }
    return payload;
}

static void read_op(Scan *scan, const Cells *cells)
{
    const RpdContext *context = scan->context;
    Text type = scan_string(scan, cells->value[CELL_TYPE]);
    Kind kind = KIND_KERNEL;
    if (text_starts(type, "Copy") || text_is(type, "FillBuffer"))
        kind = text_starts(type, "Copy") ? KIND_MEMCPY : KIND_MEMSET;
    bool is_described = scan_string(scan, cells->value[CELL_NAME]).length;
    NameId name = scan_name(scan, cells->value[is_described ? CELL_NAME : CELL_TYPE], NULL);
    int64_t call = number_map_get(&context->calls, cells->value[CELL_KEY], -1);
    sqlite3_stmt *owner =
        call < 0 ? NULL
                 : scan_lookup(scan, LOOKUP_PID, "SELECT pid FROM rocpd_api WHERE id = ?", call);
    int64_t pid = owner ? sqlite3_column_int64(owner, 0) : context->usual_pid;
    Record record =
        cells_record(cells, kind, name,
                     scan_stream(scan, pid, cells->value[CELL_DEVICE], cells->value[CELL_STREAM]));
    Payload payload = launch_payload(scan, kind, call);
    if (kind == KIND_MEMCPY)
        payload_read_transfer(&payload, type);
    record.payload = builder_payload(scan->builder, &payload);
    record.correlation = owner ? correlation_of(call) : 0;
    builder_add(scan->builder, &record);
}

static void read_api(Scan *scan, const Cells *cells)
{
    Record record =
        cells_record(cells, KIND_API, scan_name(scan, cells->value[CELL_NAME], NULL),
                     scan_thread(scan, cells->value[CELL_PROCESS], cells->value[CELL_THREAD]));
    if (text_is(scan_string(scan, cells->value[CELL_NAME]), "UserMarker")) {
        bool is_apart = ((const RpdContext *)scan->context)->has_own_labels;
        sqlite3_stmt *label =
            is_apart
                ? scan_lookup(scan, LOOKUP_LABEL, "SELECT string FROM rocpd_ustring WHERE id = ?",
                              cells->value[CELL_KEY])
                : NULL;
        annotation_read(scan->builder,
                        label ? column_text(label, 0) : scan_string(scan, cells->value[CELL_KEY]),
                        (Text){0}, &record);
        record.correlation = 0;
    }
    builder_add(scan->builder, &record);
}

static void read_monitor(Scan *scan, const Cells *cells)
{
    NameId name = builder_name_printf(scan->builder, "monitor %lld %.*s",
                                      (long long)cells->value[CELL_DEVICE], (int)cells->text.length,
                                      cells->text.bytes ? cells->text.bytes : "");
    builder_add_sample(scan->builder, (CounterKey){-1, name, UNIT_NUMBER},
                       (Sample){cells->value[CELL_START], (double)cells->value[CELL_VALUE]});
}

#define TIMES [CELL_START] = "start", [CELL_END] = "end"

static const EventTable tables[] = {
    {"rocpd_op",
     WORK_KINDS,
     {TIMES, [CELL_KEY] = "id", [CELL_DEVICE] = "gpuId", [CELL_STREAM] = "queueId",
      [CELL_TYPE] = "opType_id", [CELL_NAME] = "description_id"},
     read_op,
     .sets_zero = true},
    {"rocpd_api",
     KINDS(KIND_API) | SCOPE_KINDS,
     {TIMES, [CELL_CORRELATION] = "id", [CELL_PROCESS] = "pid", [CELL_THREAD] = "tid",
      [CELL_NAME] = "apiName_id", [CELL_KEY] = "args_id"},
     read_api,
     .sets_zero = true},
    /* Its devices are numbered apart from the ops' GPUs, so they are not tied to them. */
    {"rocpd_monitor",
     0,
     {TIMES, [CELL_DEVICE] = "deviceId", [CELL_TEXT] = "monitorType", [CELL_VALUE] = "value"},
     .read = read_monitor},
};

#define STRING_COLUMNS                                                                             \
    "rocpd_op.opType_id rocpd_op.description_id *.apiName_id *.args_id *.domain_id *.category_id " \
    "*.kernelName_id *.autogradName_id *.name_id"

static const SliceRule rules[] = {
    {"rocpd_api_ops rocpd_kernelapi rocpd_copyapi rocpd_barrierop rocpd_op_inputSignals "
     "rocpd_counter rocpd_stackframe ext_*",
     .follows_keys = true},
    {"rocpd_string rocpd_ustring", .column = "id", .parents = STRING_COLUMNS},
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

static bool load_rpd(Load *load)
{
    Database database;
    bool is_read = database_open(&database, load->input, load->progress, &load->error);
    if (is_read) {
        RpdContext context = {.usual_pid =
                                  database_number(&database, 0, "SELECT pid FROM rocpd_api"),
                              .has_own_labels = database_table(&database, "rocpd_ustring")};
        bool wants_calls = load->scope.demand.needs & (NEED_LINKS | NEED_PAYLOADS | NEED_TIMELINE);
        for (sqlite3_stmt *row =
                 wants_calls
                     ? database_prepare(&database, "SELECT op_id, api_id FROM rocpd_api_ops")
                     : NULL;
             database_next(row);)
            number_map_set(&context.calls, sqlite3_column_int64(row, 0),
                           sqlite3_column_int64(row, 1));
        load->source->counts_from_boot = load->source->ids_per_process = true;
        is_read = scan_tables(load, &database, &context, false);
        number_map_free(&context.calls);
    }
    database_close(&database);
    return is_read;
}

const Format rpd_format = {.name = "rpd",
                           .producer = "rocmProfileData",
                           .extension = ".rpd",
                           .marker_table = "rocpd_op",
                           .schema = &schema,
                           .load = load_rpd,
                           DATABASE_FUNCTIONS};
