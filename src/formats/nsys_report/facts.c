/* What a report says of its session: strings, threads, GPUs, the command, and the date. */
#include "report.h"

enum { OPTIONS_LAUNCH = 26 };
enum { LAUNCH_PROGRAM = 10, LAUNCH_ARGUMENT = 11, LAUNCH_VARIABLE = 30 };
enum { SESSION_CLOCKS = 16, SESSION_START = 17 };
enum { PROPERTY_ENVIRONMENT = 610, PROPERTY_HOST = 619 };
enum { TARGET_GPU = 7, TARGET_CUDA_DEVICE = 9 };
enum { PAIR_NAME = 1, PAIR_VALUE };
enum { COUNTED_STRINGS = 3 };

static void hold_setting(Report *report, ReportTableId table, const char *name, Text value)
{
    Buffer row = {0};
    wire_add_bytes(&row, PAIR_NAME, text_of(name));
    wire_add_bytes(&row, PAIR_VALUE, value);
    report_hold(report, table, &row);
}

static void hold_launch(Report *report, Text launch)
{
    int arguments = 0;
    for (WireField field; wire_next(&launch, &field);) {
        if (field.number == LAUNCH_PROGRAM)
            hold_setting(report, REPORT_CAPTURE, "PROCESS_0:COMMAND", field.bytes);
        if (field.number == LAUNCH_ARGUMENT)
            hold_setting(report, REPORT_CAPTURE,
                         format_text("PROCESS_0:ARGUMENT_%d", arguments++).text, field.bytes);
        if (field.number != LAUNCH_VARIABLE)
            continue;
        Text name = wire_find(field.bytes, PAIR_NAME).bytes;
        Text value = wire_find(field.bytes, PAIR_VALUE).bytes;
        AUTO(buffer_free) Buffer variable = {0};
        buffer_printf(&variable, "%.*s=\"%.*s\"", PRINTED(name), PRINTED(value));
        hold_setting(report, REPORT_CAPTURE, "PROCESS_0:ENVIRONMENT_VARIABLE",
                     text_of_buffer(&variable));
    }
}

static void hold_system(Report *report)
{
    AUTO_FREE TextArray properties = {0};
    MESSAGE_COLLECT(&properties, report->container.parts[PART_SESSION], 1, 2, 1);
    for (size_t i = 0; i < properties.count; i++) {
        uint64_t key = wire_find(properties.items[i], PAIR_NAME).integer;
        Text value = wire_find(properties.items[i], PAIR_VALUE).bytes;
        if (key == PROPERTY_HOST)
            hold_setting(report, REPORT_SYSTEM, "Hostname", value);
        if (key != PROPERTY_ENVIRONMENT)
            continue;
        AUTO(buffer_free) Buffer variables = {0};
        for (size_t at = 0; at < value.length; at++)
            buffer_add_char(&variables, (char)(value.bytes[at] ? value.bytes[at] : ';'));
        hold_setting(report, REPORT_SYSTEM, "DeviceEnvironment", text_of_buffer(&variables));
    }
}

/* Up to 2025, the date is the sum of the offsets that lead from the session's clock to UTC. */
static int64_t date_by_offsets(Text session)
{
    enum { FROM = 1, TO, OFFSET = 5, DECIMAL = 10 };
    static const uint64_t pairs[][2] = {{7, 1}, {1, 3}, {3, 9}};
    AUTO_FREE TextArray clocks = {0};
    MESSAGE_COLLECT(&clocks, session, SESSION_CLOCKS, 1);
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        FOR_EACH (const Text, clock, clocks) {
            if (wire_find(*clock, FROM).integer != pairs[i][0] ||
                wire_find(*clock, TO).integer != pairs[i][1])
                continue;
            Text digits = wire_find(*clock, OFFSET).bytes;
            sum += strtoull(format_text("%.*s", PRINTED(digits)).text, NULL, DECIMAL);
            break;
        }
    return (int64_t)(0 - sum);
}

/* From 2026, one conversion has a moment both as a date and on the session's clock. */
static int64_t date_by_conversion(Text conversions, Text session)
{
    enum { MOMENT = 1, RATE, AS_DATE = 1, ON_CLOCK };
    AUTO_FREE TextArray entries = {0};
    MESSAGE_COLLECT(&entries, conversions, 2, 1, 3);
    uint64_t start = 0;
    for (size_t i = 0; i < entries.count && !start; i++) {
        Text moment = wire_find(entries.items[i], MOMENT).bytes;
        WireField rate = wire_find(entries.items[i], RATE);
        uint64_t date = wire_find(moment, AS_DATE).integer;
        uint64_t clock = wire_find(moment, ON_CLOCK).integer;
        if (wire_double(&rate) == 1 && is_plausible_date((int64_t)date) &&
            !is_plausible_date((int64_t)clock))
            start = date + wire_find(session, SESSION_START).integer - clock;
    }
    return (int64_t)start;
}

static void hold_date(Report *report)
{
    const Text *parts = report->container.parts;
    int64_t date = date_by_offsets(parts[PART_SESSION]);
    if (!is_plausible_date(date))
        date = date_by_conversion(parts[PART_CLOCKS], parts[PART_SESSION]);
    if (!is_plausible_date(date))
        return;
    Buffer row = {0};
    wire_add_integer(&row, 1, (uint64_t)date);
    report_hold(report, REPORT_START_TIME, &row);
}

/* The list has "NAME:Label" for each number from 0, separated by commas. */
static void hold_enumeration(Report *report, ReportTableId table, const char *prefix, Text list)
{
    for (Text item; text_split(&list, ",", &item);) {
        Text name = text_before(item, ":");
        Buffer row = {0};
        wire_add_integer(&row, 1, report->held[table].count);
        wire_add_bytes(&row, 2, text_of(format_text("%s%.*s", prefix, PRINTED(name)).text));
        wire_add_bytes(&row, 3, text_after(item, ":"));
        report_hold(report, table, &row);
    }
}

/* What `nsys stats` needs to find in a slice. */
static void hold_constants(Report *report)
{
    hold_setting(report, REPORT_EXPORT, "EXPORT_SCHEMA_VERSION", TEXT("3.24.8"));
    hold_enumeration(report, REPORT_COPY_KINDS, "CUDA_MEMCPY_KIND_",
                     TEXT("UNKNOWN:Unknown,HTOD:Host-to-Device,DTOH:Device-to-Host,"
                          "HTOA:Host-to-Array,ATOH:Array-to-Host,ATOA:Array-to-Array,"
                          "ATOD:Array-to-Device,DTOA:Device-to-Array,DTOD:Device-to-Device,"
                          "HTOH:Host-to-Host,PTOP:Peer-to-Peer,UVM_HTOD:Unified Host-to-Device,"
                          "UVM_DTOH:Unified Device-to-Host,UVM_DTOD:Unified Device-to-Device"));
    hold_enumeration(report, REPORT_MEMORY_KINDS, "CUDA_MEMOPR_MEMORY_KIND_",
                     TEXT("PAGEABLE:Pageable,PINNED:Pinned,DEVICE:Device,ARRAY:Array,"
                          "MANAGED:Managed,DEVICE_STATIC:Device Static,"
                          "MANAGED_STATIC:Managed Static,UNKNOWN:Unknown"));
}

bool report_read_facts(Report *report)
{
    const Text *parts = report->container.parts;
    MESSAGE_COLLECT(&report->held[REPORT_STRINGS], parts[PART_STRINGS], 1);
    MESSAGE_COLLECT(&report->held[REPORT_THREADS], parts[PART_THREADS], 1);
    MESSAGE_COLLECT(&report->held[REPORT_GPUS], parts[PART_TARGET], 1, 2, TARGET_GPU);
    MESSAGE_COLLECT(&report->held[REPORT_CUDA_DEVICES], parts[PART_TARGET], 1, 2,
                    TARGET_CUDA_DEVICE);
    hold_launch(report, wire_find(parts[PART_OPTIONS], OPTIONS_LAUNCH).bytes);
    hold_system(report);
    hold_date(report);
    hold_constants(report);
    payloads_read_layouts(report);
    for (size_t table = REPORT_FIRST_HELD; table < REPORT_TABLE_COUNT; table++)
        report->rows[table] = (int64_t)report->held[table].count;
    return report->held[REPORT_STRINGS].count ==
           wire_find(parts[PART_COUNTS], COUNTED_STRINGS).integer;
}
