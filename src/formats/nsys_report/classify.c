/* Tells which table an event belongs to. An event that is not listed here is unknown, and the user
 * is told that it was left out. */
#include "report.h"

/* The alternatives of an event. */
enum {
    EVENT_NVTX = 102,
    EVENT_SAMPLE = 104,
    EVENT_SCHEDULING = 106,
    EVENT_GPU = 107,
    EVENT_CALL = 108,
    EVENT_UNNAMED = 109, /* it is in none of the tables that hold events */
    EVENT_DIAGNOSTIC = 110,
    EVENT_PROCESS = 113,
    EVENT_MEMORY_USAGE = 123
};

enum { CALL_CLASS = 6, OPENACC_LAUNCH = 101, OPENACC_DATA = 102 };

static ReportTableId classify_gpu_event(const ReportRow *row)
{
    static const ReportTableId tables[] = {REPORT_UNKNOWN_WORK, REPORT_KERNELS,      REPORT_COPIES,
                                           REPORT_FILLS,        REPORT_UNKNOWN_WORK, REPORT_WAITS,
                                           REPORT_CUDA_EVENTS,  REPORT_GRAPHS};
    uint32_t place = row->levels[LEVEL_OUTER].variant - FIRST_VARIANT;
    return place < COUNT_OF(tables) ? tables[place] : REPORT_UNKNOWN_WORK;
}

static ReportTableId classify_openacc(ReportRow *row)
{
    WireMessage *construct = &row->levels[LEVEL_INNER];
    message_read(construct, message_text(&row->levels[LEVEL_OUTER],
                                         report_tables[REPORT_OPENACC_OTHERS].inner));
    if (construct->variant == OPENACC_LAUNCH)
        return REPORT_OPENACC_LAUNCHES;
    return construct->variant == OPENACC_DATA ? REPORT_OPENACC_DATA : REPORT_OPENACC_OTHERS;
}

static ReportTableId classify_call(ReportRow *row)
{
    enum { MOST_CLASSES = 32 };
    /* Each list ends at a zero after its first item. The unused classes mark where tracing starts
     * and ends, or are of APIs that gpuscope does not show, such as OpenGL. */
    static const struct {
        ReportTableId table;
        uint8_t classes[MOST_CLASSES];
    } rows[] = {
        {REPORT_CUDA_CALLS, {0, 1, 13, 67}},
        {REPORT_OS_CALLS, {27, 31, 32}},
        {REPORT_CUDNN_CALLS, {28, 33, 34}},
        {REPORT_CUBLAS_CALLS, {29, 35, 36}},
        {REPORT_OPENACC_OTHERS, {48}},
        {REPORT_PROFILER_OVERHEAD, {3}},
        {REPORT_CUDA_OVERHEAD, {103}},
        {REPORT_GRAPH_NODES, {77}},
        {REPORT_UNUSED, {2,  5,  6,  7,  8,  9,  10, 11, 12, 26,  37,  45, 46,
                         47, 68, 69, 78, 79, 80, 94, 95, 96, 102, 107, 111}},
    };
    int64_t class = message_integer(&row->levels[LEVEL_OUTER], CALL_CLASS);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        for (size_t j = 0; !j || rows[i].classes[j]; j++)
            if (rows[i].classes[j] == class)
                return rows[i].table == REPORT_OPENACC_OTHERS ? classify_openacc(row)
                                                              : rows[i].table;
    return REPORT_UNKNOWN;
}

/* MPI calls are ranges of a domain of their own, and Python's samples are marks of another. */
static ReportTableId classify_nvtx(const Report *report, const ReportRow *row)
{
    const WireMessage *event = &row->levels[LEVEL_OUTER];
    int64_t type = message_integer(event, NVTX_TYPE);
    int64_t table = number_map_get(&report->domain_tables,
                                   session_key(global_pid(message_integer(event, NVTX_THREAD)),
                                               message_integer(event, NVTX_DOMAIN)),
                                   REPORT_NVTX);
    if (table == REPORT_MPI_OTHERS && nvtx_is_range(type))
        return payloads_mpi_table(row);
    return table == REPORT_PYTHON_SAMPLES && type == NVTX_MARK ? REPORT_PYTHON_SAMPLES
                                                               : REPORT_NVTX;
}

static ReportTableId classify_event(const Report *report, uint32_t variant, ReportRow *row)
{
    switch (variant) {
    case EVENT_GPU:
        return classify_gpu_event(row);
    case EVENT_CALL:
        return classify_call(row);
    case EVENT_NVTX:
        return classify_nvtx(report, row);
    case EVENT_SAMPLE:
        return REPORT_SAMPLES;
    case EVENT_SCHEDULING:
        return REPORT_SCHEDULING;
    case EVENT_MEMORY_USAGE:
        return REPORT_MEMORY_USAGE;
    case EVENT_PROCESS:
        return REPORT_PROCESSES;
    case EVENT_UNNAMED:
    case EVENT_DIAGNOSTIC:
        return REPORT_UNUSED;
    default:
        return REPORT_UNKNOWN;
    }
}

ReportTableId report_classify(const Report *report, const WireField *event, ReportRow *row)
{
    if (!report_open_event(event, row))
        return REPORT_DAMAGED;
    if (event->number == BATCH_METRIC_SAMPLE)
        return REPORT_METRIC_SAMPLE;
    return event->number == BATCH_EVENT ? classify_event(report, row->variant, row)
                                        : REPORT_UNKNOWN;
}

bool report_open_event(const WireField *event, ReportRow *row)
{
    WireMessage *outer = &row->levels[LEVEL_OUTER];
    row->part = event->bytes;
    if (!message_read(outer, event->bytes))
        return false;
    row->variant = outer->variant;
    if (event->number != BATCH_EVENT)
        return true;
    row->part = outer->variant_bytes;
    return message_read(outer, row->part);
}
