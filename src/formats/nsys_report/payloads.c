/* Payloads that are C structs and not messages: the arguments of MPI calls, Python's stacks and
 * samples of GPU metrics. The report describes the layouts of the first and the last. */
#include "report.h"

#include <limits.h>

enum { PAYLOAD_STRUCT = 9, STRUCT_SCHEMA = 1, STRUCT_BYTES };

/* The schemas' frame has a message for each process. */
enum { SCHEMAS_PROCESS = 3, OWNER_PID = 1, OWNER_SCHEMA, OWNER_COMMUNICATOR };
enum { SCHEMA_ID = 1, SCHEMA_MEMBER = 4, MEMBER_TYPE = 1, MEMBER_OFFSET = 3, MEMBER_NAME = 7 };
enum { TYPE_INT32 = 15, TYPE_UINT64 = 18 };

/* MPI's schemas are numbered by the kind of call, in hundreds. */
enum { FIRST_MPI_SCHEMA = 16787216, SCHEMAS_OF_A_KIND = 100 };

/* The counts' frame lists the sources of samples, and each type of sample with its values. */
enum { COUNTS_SOURCE = 13, SOURCE_ID = 1, SOURCE_NAME = 3, SOURCE_SHIFT = 32 };
enum { COUNTS_TYPE = 14, TYPE_ID = 1, TYPE_VALUE = 3, VALUE_NAME = 1, VALUE_OFFSET, VALUE_WIDTH };
enum { SAMPLE_TYPE = 1, SAMPLE_BYTES = 3 };

enum { PYTHON_HEAD_BYTES = 16, PYTHON_FRAME_BYTES = 24 };

/* Absent if it does not lie within the struct. */
static Text member_bytes(Text whole, StructMember member)
{
    bool fits = member.width && member.width <= sizeof(uint64_t) && member.offset <= whole.length &&
                member.width <= whole.length - member.offset;
    return fits ? (Text){whole.bytes + member.offset, member.width} : (Text){0};
}

static uint64_t little_endian(Text bytes)
{
    uint64_t value = 0;
    for (size_t i = bytes.length; i-- > 0;)
        value = value << CHAR_BIT | (unsigned char)bytes.bytes[i];
    return value;
}

static uint64_t member_value(Text whole, uint32_t offset, uint32_t width)
{
    return little_endian(member_bytes(whole, (StructMember){offset, width}));
}

static WireField struct_field(const ReportRow *row, uint32_t field)
{
    Text payload = message_text(&row->levels[LEVEL_OUTER], NVTX_PAYLOAD);
    return wire_find(wire_find(payload, PAYLOAD_STRUCT).bytes, field);
}

ReportTableId payloads_mpi_table(const ReportRow *row)
{
    static const ReportTableId tables[] = {REPORT_MPI_MESSAGES, REPORT_MPI_COLLECTIVES,
                                           REPORT_MPI_WAITS};
    uint64_t kind =
        (struct_field(row, STRUCT_SCHEMA).integer - FIRST_MPI_SCHEMA) / SCHEMAS_OF_A_KIND;
    return kind < COUNT_OF(tables) ? tables[kind] : REPORT_MPI_OTHERS;
}

void payloads_derive_mpi(const Report *report, ReportRow *row)
{
    int64_t pid = global_pid(message_integer(&row->levels[LEVEL_OUTER], NVTX_THREAD));
    int64_t schema = (int64_t)struct_field(row, STRUCT_SCHEMA).integer;
    int64_t layout = number_map_get(&report->mpi_schemas, session_key(pid, schema), -1);
    Text whole = struct_field(row, STRUCT_BYTES).bytes;
    bool is_collective = payloads_mpi_table(row) == REPORT_MPI_COLLECTIVES;
    WireMessage *derived = &row->levels[LEVEL_DERIVED];
    for (uint32_t i = MPI_COMMUNICATOR; layout >= 0 && i < MPI_VALUE_COUNT; i++) {
        Text bytes = member_bytes(whole, report->mpi_layouts.items[layout].members[i]);
        uint64_t value = little_endian(bytes);
        if (bytes.bytes && (value || !is_collective || i < MPI_SENT))
            message_set(derived, i,
                        bytes.length == sizeof(int32_t) ? (uint64_t)(int32_t)value : value);
    }
    /* A message has one size, whichever way it goes. */
    if (!is_collective && !message_has(derived, MPI_SENT) && message_has(derived, MPI_RECEIVED))
        message_set(derived, MPI_SENT, derived->integers[MPI_RECEIVED]);
}

/* Of a call that both sends and receives, an export gives the tag and the peer of the first. */
static MpiLayout read_mpi_layout(Text schema)
{
    static const struct {
        const char *name;
        MpiValue value;
    } names[] = {{"Communicator", MPI_COMMUNICATOR}, {"Tag", MPI_TAG},
                 {"Receive tag", MPI_TAG},           {"Source", MPI_PEER},
                 {"Destination", MPI_PEER},          {"Root", MPI_ROOT},
                 {"Request", MPI_REQUEST},           {"Requests", MPI_REQUEST},
                 {"Bytes sent", MPI_SENT},           {"Bytes received", MPI_RECEIVED}};
    MpiLayout layout = {0};
    for (WireField member; wire_next(&schema, &member);) {
        uint64_t type = wire_find(member.bytes, MEMBER_TYPE).integer;
        if (member.number != SCHEMA_MEMBER || (type != TYPE_INT32 && type != TYPE_UINT64))
            continue;
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (text_is(wire_find(member.bytes, MEMBER_NAME).bytes, names[i].name) &&
                !layout.members[names[i].value].width)
                layout.members[names[i].value] =
                    (StructMember){(uint32_t)wire_find(member.bytes, MEMBER_OFFSET).integer,
                                   type == TYPE_INT32 ? sizeof(int32_t) : sizeof(uint64_t)};
    }
    return layout;
}

static void hold_communicator(Report *report, Text communicator)
{
    enum { TIME = 1, BYTES = 4 };
    static const StructMember members[] = {{8, 8}, {16, 8}, {24, 4}, {28, 4}};
    Text whole = wire_find(communicator, BYTES).bytes;
    Buffer row = {0};
    wire_add_integer(&row, 1, wire_find(communicator, TIME).integer);
    for (uint32_t i = 0; i < COUNT_OF(members); i++)
        wire_add_integer(&row, i + 2, little_endian(member_bytes(whole, members[i])));
    report_hold(report, REPORT_COMMUNICATORS, &row);
}

static void read_mpi_schemas(Report *report, Text process)
{
    int64_t pid = global_pid((int64_t)wire_find(process, OWNER_PID).integer);
    for (WireField field; wire_next(&process, &field);) {
        if (field.number == OWNER_COMMUNICATOR)
            hold_communicator(report, field.bytes);
        if (field.number != OWNER_SCHEMA)
            continue;
        int64_t schema = (int64_t)wire_find(field.bytes, SCHEMA_ID).integer;
        number_map_set(&report->mpi_schemas, session_key(pid, schema),
                       (int64_t)report->mpi_layouts.count);
        ARRAY_PUSH(report->mpi_layouts, read_mpi_layout(field.bytes));
    }
}

void payloads_list_python_frames(const Report *report, const ReportRow *row, TextArray *parts)
{
    enum { COUNT_OFFSET = 12 };
    (void)report;
    Text whole = struct_field(row, STRUCT_BYTES).bytes;
    uint64_t count = member_value(whole, COUNT_OFFSET, sizeof(uint32_t));
    for (size_t at = PYTHON_HEAD_BYTES; count-- && at + PYTHON_FRAME_BYTES <= whole.length;
         at += PYTHON_FRAME_BYTES)
        ARRAY_PUSH(*parts, (Text){whole.bytes + at, PYTHON_FRAME_BYTES});
}

void payloads_derive_python_frame(const Report *report, ReportRow *row)
{
    enum { FUNCTION = 0, FILE_NAME = 8, LINE = 16 };
    (void)report;
    WireMessage *derived = &row->levels[LEVEL_DERIVED];
    message_set(derived, FRAME_STACK, (uint64_t)row->event_id);
    message_set(derived, FRAME_DEPTH, row->place);
    message_set(derived, FRAME_SYMBOL, member_value(row->part, FUNCTION, sizeof(uint64_t)));
    message_set(derived, FRAME_MODULE, member_value(row->part, FILE_NAME, sizeof(uint64_t)));
    message_set(derived, FRAME_LINE, member_value(row->part, LINE, sizeof(uint32_t)));
}

/* Samples of other sources, such as a network card, have no layout here and so no rows. */
void payloads_list_metrics(const Report *report, const ReportRow *row, TextArray *parts)
{
    const WireMessage *sample = &row->levels[LEVEL_OUTER];
    int64_t type = number_map_get(&report->metric_types, message_integer(sample, SAMPLE_TYPE), -1);
    const MetricLayout *layout = type < 0 ? NULL : &report->metric_layouts.items[type];
    for (size_t i = 0; layout && i < layout->count; i++) {
        Text bytes = member_bytes(message_text(sample, SAMPLE_BYTES), layout->items[i]);
        if (!bytes.bytes)
            break;
        ARRAY_PUSH(*parts, bytes);
    }
}

void payloads_derive_metric(const Report *report, ReportRow *row)
{
    (void)report;
    message_set(&row->levels[LEVEL_DERIVED], METRIC_ID, row->place);
    message_set(&row->levels[LEVEL_DERIVED], METRIC_VALUE, little_endian(row->part));
}

static void read_metric_layout(Report *report, Text type)
{
    uint64_t id = wire_find(type, TYPE_ID).integer;
    MetricLayout layout = {0};
    for (WireField value; wire_next(&type, &value);) {
        if (value.number != TYPE_VALUE)
            continue;
        Buffer row = {0};
        wire_add_integer(&row, 1, id);
        wire_add_integer(&row, 2, layout.count);
        wire_add_bytes(&row, 3, report_string(report, wire_find(value.bytes, VALUE_NAME).integer));
        report_hold(report, REPORT_METRIC_NAMES, &row);
        ARRAY_PUSH(layout, (StructMember){(uint32_t)wire_find(value.bytes, VALUE_OFFSET).integer,
                                          (uint32_t)wire_find(value.bytes, VALUE_WIDTH).integer});
    }
    number_map_set(&report->metric_types, (int64_t)id, (int64_t)report->metric_layouts.count);
    ARRAY_PUSH(report->metric_layouts, layout);
}

/* A type's id starts with that of its source. */
static void read_metric_layouts(Report *report)
{
    AUTO(number_map_free) NumberMap gpu_sources = {0};
    Text counts = report->container.parts[PART_COUNTS];
    WireField field;
    for (Text rest = counts; wire_next(&rest, &field);)
        if (field.number == COUNTS_SOURCE &&
            text_is(report_string(report, wire_find(field.bytes, SOURCE_NAME).integer),
                    "GpuMetrics"))
            number_map_set(&gpu_sources,
                           (int64_t)(wire_find(field.bytes, SOURCE_ID).integer >> SOURCE_SHIFT), 1);
    for (Text rest = counts; wire_next(&rest, &field);)
        if (field.number == COUNTS_TYPE &&
            number_map_get(&gpu_sources,
                           (int64_t)(wire_find(field.bytes, TYPE_ID).integer >> SOURCE_SHIFT), 0))
            read_metric_layout(report, field.bytes);
}

void payloads_read_layouts(Report *report)
{
    Text schemas = report->container.parts[PART_SCHEMAS];
    for (WireField process; wire_next(&schemas, &process);)
        if (process.number == SCHEMAS_PROCESS)
            read_mpi_schemas(report, process.bytes);
    read_metric_layouts(report);
}
