/* The tables of an export, and the fields of a report that fill their columns. A column without a
 * field is there because `nsys stats` asks for it. */
#include "report.h"

#define OUTER(name, field)                                                                         \
    {                                                                                              \
        name, LEVEL_OUTER, field, STORED_NUMBER                                                    \
    }
#define INNER(name, field)                                                                         \
    {                                                                                              \
        name, LEVEL_INNER, field, STORED_NUMBER                                                    \
    }
#define DERIVED(name, field)                                                                       \
    {                                                                                              \
        name, LEVEL_DERIVED, field, STORED_NUMBER                                                  \
    }
#define OPTIONAL(name, level, field)                                                               \
    {                                                                                              \
        name, LEVEL_##level, field, STORED_OPTIONAL                                                \
    }
#define STRING(name, level, field)                                                                 \
    {                                                                                              \
        name, LEVEL_##level, field, STORED_TEXT                                                    \
    }
#define ROW_ID(name)                                                                               \
    {                                                                                              \
        name, LEVEL_OUTER, 0, STORED_ROW_ID                                                        \
    }
#define EMPTY(name) OPTIONAL(name, OUTER, 0)
#define COLUMNS(...) .columns = ((const ReportColumn[]){__VA_ARGS__, {0}})

#define TIMES OUTER("start", 1), OUTER("end", 2)
#define GPU_PLACE                                                                                  \
    OUTER("deviceId", 4), OUTER("contextId", 5), EMPTY("greenContextId"), OUTER("streamId", 6),    \
        OPTIONAL("correlationId", OUTER, 3), OUTER("globalPid", 8)
#define CALL TIMES, OUTER("eventClass", 6), OUTER("globalTid", 13)
#define NAMED_CALL CALL, OUTER("nameId", 7)
#define OPENACC                                                                                    \
    TIMES, OUTER("nameId", 7), OUTER("globalTid", 13), INNER("eventKind", 1), INNER("lineNo", 11), \
        INNER("cuDeviceId", 15), INNER("cuStreamId", 17), OPTIONAL("srcFile", INNER, 20),          \
        OPTIONAL("funcName", INNER, 21), OPTIONAL("correlationId", OUTER, 3)
#define MPI_CALL                                                                                   \
    OUTER("start", 2), OPTIONAL("end", OUTER, 10), OUTER("globalTid", NVTX_THREAD),                \
        OPTIONAL("textId", OUTER, NVTX_TEXT_ID)
#define NATIVE_FRAME                                                                               \
    DERIVED("id", FRAME_STACK), INNER("symbol", 1), INNER("module", 2), INNER("kernelMode", 4),    \
        EMPTY("thumbCode"), INNER("unresolved", 6), EMPTY("specialEntry"), INNER("originalIP", 8), \
        OPTIONAL("unwindMethod", INNER, 9), DERIVED("stackDepth", FRAME_DEPTH)
#define SETTING STRING("name", OUTER, 1), STRING("value", OUTER, 2)
#define ENUMERATION OUTER("id", 1), STRING("name", OUTER, 2), STRING("label", OUTER, 3)

enum { SAMPLE_FRAMES = 4, CALL_FRAMES = 15, OPENACC_FIELD = 25, GRAPH_NODE_FIELD = 33 };
enum { PROCESS_ID = 2, PROCESS_COMMAND = 5, PROCESS_NAME = 6 };
enum { DERIVED_ID = 1, DERIVED_NAME };

static void list_sample_frames(const Report *report, const ReportRow *row, TextArray *parts)
{
    (void)report;
    MESSAGE_COLLECT(parts, row->part, SAMPLE_FRAMES);
}

static void list_call_frames(const Report *report, const ReportRow *row, TextArray *parts)
{
    (void)report;
    if (message_has(&row->levels[LEVEL_OUTER], CALL_FRAMES))
        MESSAGE_COLLECT(parts, row->part, CALL_FRAMES);
}

static void derive_frame(const Report *report, ReportRow *row)
{
    (void)report;
    message_read(&row->levels[LEVEL_INNER], row->part);
    message_set(&row->levels[LEVEL_DERIVED], FRAME_STACK, (uint64_t)row->event_id);
    message_set(&row->levels[LEVEL_DERIVED], FRAME_DEPTH, row->place);
}

static void derive_backtrace(const Report *report, ReportRow *row)
{
    (void)report;
    if (message_has(&row->levels[LEVEL_OUTER], CALL_FRAMES))
        message_set(&row->levels[LEVEL_DERIVED], DERIVED_ID, (uint64_t)row->id);
}

static void derive_process(const Report *report, ReportRow *row)
{
    (void)report;
    const WireMessage *process = &row->levels[LEVEL_OUTER];
    Text name = message_text(process, PROCESS_NAME);
    message_set(&row->levels[LEVEL_DERIVED], DERIVED_ID,
                (uint64_t)global_pid(message_integer(process, PROCESS_ID)));
    message_set_text(&row->levels[LEVEL_DERIVED], DERIVED_NAME,
                     name.length ? name : message_text(process, PROCESS_COMMAND));
}

const ReportTable report_tables[REPORT_TABLE_COUNT] = {
    [REPORT_KERNELS] = {CUPTI "KERNEL",
                        COLUMNS(TIMES, GPU_PLACE, INNER("demangledName", 1), INNER("shortName", 2),
                                OPTIONAL("mangledName", INNER, 3), INNER("registersPerThread", 21),
                                INNER("gridX", 10), INNER("gridY", 11), INNER("gridZ", 12),
                                INNER("blockX", 13), INNER("blockY", 14), INNER("blockZ", 15),
                                INNER("staticSharedMemory", 16), INNER("dynamicSharedMemory", 17),
                                INNER("localMemoryTotal", 19), INNER("gridId", 20),
                                OPTIONAL("graphNodeId", INNER, 27),
                                OPTIONAL("graphId", INNER, 29))},
    [REPORT_COPIES] = {CUPTI "MEMCPY",
                       COLUMNS(TIMES, GPU_PLACE, INNER("bytes", 1), INNER("copyKind", 2),
                               INNER("srcKind", 4), INNER("dstKind", 5),
                               OPTIONAL("srcDeviceId", INNER, 6), OPTIONAL("dstDeviceId", INNER, 8),
                               OPTIONAL("migrationCause", INNER, 10), EMPTY("graphNodeId"),
                               OPTIONAL("virtualAddress", INNER, 12))},
    [REPORT_FILLS] = {CUPTI "MEMSET",
                      COLUMNS(TIMES, GPU_PLACE, INNER("value", 2), INNER("bytes", 1),
                              EMPTY("graphNodeId"), INNER("memKind", 4))},
    [REPORT_WAITS] = {CUPTI "SYNCHRONIZATION",
                      COLUMNS(TIMES, GPU_PLACE, OPTIONAL("deprecatedSyncType", INNER, 2),
                              INNER("syncType", 4), INNER("eventId", 1),
                              OPTIONAL("eventSyncId", INNER, 3))},
    [REPORT_CUDA_EVENTS] = {CUPTI "CUDA_EVENT",
                            COLUMNS(OUTER("timestamp", 1), GPU_PLACE, INNER("eventId", 1),
                                    OPTIONAL("eventSyncId", INNER, 2))},
    [REPORT_GRAPHS] = {CUPTI "GRAPH_TRACE",
                       COLUMNS(TIMES, GPU_PLACE, INNER("graphId", 1), INNER("graphExecId", 2))},
    [REPORT_CUDA_CALLS] = {CUPTI "RUNTIME",
                           COLUMNS(CALL, OPTIONAL("correlationId", OUTER, 3), OUTER("nameId", 7),
                                   OUTER("returnValue", 8), EMPTY("callchainId"))},
    [REPORT_CUDA_OVERHEAD] = {CUPTI "OVERHEAD",
                              COLUMNS(NAMED_CALL, OPTIONAL("correlationId", OUTER, 3))},
    [REPORT_PROFILER_OVERHEAD] = {"PROFILER_OVERHEAD",
                                  COLUMNS(TIMES, OUTER("globalTid", 13), OUTER("nameId", 7))},
    [REPORT_OS_CALLS] = {"OSRT_API",
                         COLUMNS(NAMED_CALL, OUTER("returnValue", 8), OUTER("nestingLevel", 20),
                                 OPTIONAL("callchainId", DERIVED, DERIVED_ID)),
                         .derive = derive_backtrace},
    [REPORT_CUDNN_CALLS] = {"CUDNN_EVENTS", COLUMNS(NAMED_CALL)},
    [REPORT_CUBLAS_CALLS] = {"CUBLAS_EVENTS", COLUMNS(NAMED_CALL)},
    [REPORT_OPENACC_DATA] = {CUPTI "OPENACC_DATA",
                             COLUMNS(OPENACC, OPTIONAL("bytes", INNERMOST, 1),
                                     OPTIONAL("varName", INNERMOST, 4)),
                             .inner = OPENACC_FIELD},
    [REPORT_OPENACC_LAUNCHES] = {CUPTI "OPENACC_LAUNCH",
                                 COLUMNS(OPENACC, OPTIONAL("kernelName", INNERMOST, 4)),
                                 .inner = OPENACC_FIELD},
    [REPORT_OPENACC_OTHERS] = {CUPTI "OPENACC_OTHER", COLUMNS(OPENACC), .inner = OPENACC_FIELD},
    [REPORT_GRAPH_NODES] = {"CUDA_GRAPH_NODE_EVENTS",
                            COLUMNS(NAMED_CALL, INNER("graphNodeId", 1),
                                    OPTIONAL("originalGraphNodeId", INNER, 2)),
                            .inner = GRAPH_NODE_FIELD},
    [REPORT_NVTX] = {"NVTX_EVENTS",
                     COLUMNS(OUTER("start", 2), OPTIONAL("end", OUTER, 10),
                             OUTER("eventType", NVTX_TYPE), OPTIONAL("rangeId", OUTER, 4),
                             OPTIONAL("category", OUTER, 5), OPTIONAL("color", OUTER, 6),
                             STRING("text", OUTER, NVTX_TEXT), OUTER("globalTid", NVTX_THREAD),
                             OPTIONAL("endGlobalTid", OUTER, 11),
                             OPTIONAL("textId", OUTER, NVTX_TEXT_ID),
                             OUTER("domainId", NVTX_DOMAIN), OPTIONAL("uint64Value", INNER, 1),
                             OPTIONAL("int64Value", INNER, 2), EMPTY("doubleValue"),
                             OPTIONAL("uint32Value", INNER, 4), OPTIONAL("int32Value", INNER, 5),
                             EMPTY("floatValue"), OPTIONAL("jsonTextId", INNER, 7),
                             EMPTY("jsonText")),
                     .inner = NVTX_PAYLOAD},
    [REPORT_MPI_MESSAGES] = {"MPI_P2P_EVENTS",
                             COLUMNS(MPI_CALL, OPTIONAL("commHandle", DERIVED, MPI_COMMUNICATOR),
                                     OPTIONAL("tag", DERIVED, MPI_TAG),
                                     OPTIONAL("remoteRank", DERIVED, MPI_PEER),
                                     OPTIONAL("size", DERIVED, MPI_SENT),
                                     OPTIONAL("requestHandle", DERIVED, MPI_REQUEST)),
                             .derive = payloads_derive_mpi},
    [REPORT_MPI_COLLECTIVES] = {"MPI_COLLECTIVES_EVENTS",
                                COLUMNS(MPI_CALL, OPTIONAL("commHandle", DERIVED, MPI_COMMUNICATOR),
                                        OPTIONAL("rootRank", DERIVED, MPI_ROOT),
                                        OPTIONAL("size", DERIVED, MPI_SENT),
                                        OPTIONAL("recvSize", DERIVED, MPI_RECEIVED),
                                        OPTIONAL("requestHandle", DERIVED, MPI_REQUEST)),
                                .derive = payloads_derive_mpi},
    [REPORT_MPI_WAITS] = {"MPI_START_WAIT_EVENTS",
                          COLUMNS(MPI_CALL, OPTIONAL("requestHandle", DERIVED, MPI_REQUEST)),
                          .derive = payloads_derive_mpi},
    [REPORT_MPI_OTHERS] = {"MPI_OTHER_EVENTS", COLUMNS(MPI_CALL)},
    /* An export leaves Python's stacks out, so these two tables are gpuscope's own. */
    [REPORT_PYTHON_SAMPLES] = {"PYTHON_SAMPLES", COLUMNS(ROW_ID("id"), OUTER("start", 2),
                                                         OUTER("globalTid", NVTX_THREAD))},
    [REPORT_PYTHON_FRAMES] = {"PYTHON_CALLCHAINS",
                              COLUMNS(DERIVED("id", FRAME_STACK), DERIVED("symbol", FRAME_SYMBOL),
                                      DERIVED("module", FRAME_MODULE), DERIVED("line", FRAME_LINE),
                                      DERIVED("stackDepth", FRAME_DEPTH)),
                              .derive = payloads_derive_python_frame,
                              .events = REPORT_PYTHON_SAMPLES,
                              .list_parts = payloads_list_python_frames},
    [REPORT_SAMPLES] = {"COMPOSITE_EVENTS",
                        COLUMNS(ROW_ID("id"), OUTER("start", 1), OPTIONAL("cpu", OUTER, 3),
                                OPTIONAL("threadState", OUTER, 6), OUTER("globalTid", 11),
                                OUTER("cpuCycles", 12))},
    [REPORT_SAMPLE_FRAMES] = {"SAMPLING_CALLCHAINS", COLUMNS(NATIVE_FRAME), .derive = derive_frame,
                              .events = REPORT_SAMPLES, .list_parts = list_sample_frames},
    [REPORT_OS_CALL_FRAMES] = {"OSRT_CALLCHAINS", COLUMNS(NATIVE_FRAME), .derive = derive_frame,
                               .events = REPORT_OS_CALLS, .list_parts = list_call_frames},
    [REPORT_SCHEDULING] = {"SCHED_EVENTS",
                           COLUMNS(OUTER("start", 1), OUTER("cpu", 3), OUTER("isSchedIn", 4),
                                   OUTER("globalTid", 6), OUTER("threadState", 5),
                                   OPTIONAL("threadBlock", OUTER, 8))},
    [REPORT_MEMORY_USAGE] = {"CUDA_GPU_MEMORY_USAGE_EVENTS",
                             COLUMNS(OUTER("start", 1), OUTER("globalPid", 5), OUTER("deviceId", 3),
                                     OUTER("contextId", 4), OUTER("address", 6), OUTER("pc", 7),
                                     OUTER("bytes", 8), OUTER("memKind", 9),
                                     OUTER("memoryOperationType", 10),
                                     OPTIONAL("correlationId", OUTER, 12))},
    [REPORT_PROCESSES] = {"PROCESSES",
                          COLUMNS(OUTER("globalPid", PROCESS_ID), DERIVED("pid", DERIVED_ID),
                                  STRING("name", DERIVED, DERIVED_NAME)),
                          .derive = derive_process},
    [REPORT_METRICS] = {"GPU_METRICS",
                        COLUMNS(OUTER("timestamp", 2), OUTER("typeId", 1),
                                DERIVED("metricId", METRIC_ID), DERIVED("value", METRIC_VALUE)),
                        .derive = payloads_derive_metric, .events = REPORT_METRIC_SAMPLE,
                        .list_parts = payloads_list_metrics},
    [REPORT_STRINGS] = {"StringIds", COLUMNS(ROW_ID("id"), STRING("value", OUTER, 1))},
    [REPORT_THREADS] = {"ThreadNames", COLUMNS(OUTER("nameId", 2), OPTIONAL("priority", OUTER, 3),
                                               OUTER("globalTid", 4))},
    [REPORT_GPUS] = {"TARGET_INFO_GPU",
                     COLUMNS(
                         OUTER("id", 1), STRING("name", OUTER, 2), STRING("busLocation", OUTER, 3),
                         OPTIONAL("totalMemory", OUTER, 11), OPTIONAL("memoryBandwidth", OUTER, 12),
                         OPTIONAL("clockRate", OUTER, 13), OPTIONAL("smCount", OUTER, 14),
                         OPTIONAL("cuDevice", OUTER, 15), OPTIONAL("maxShmemPerSm", OUTER, 28),
                         OPTIONAL("maxRegistersPerSm", OUTER, 29),
                         OPTIONAL("maxWarpsPerSm", OUTER, 32), OPTIONAL("computeMajor", OUTER, 41),
                         OPTIONAL("computeMinor", OUTER, 42))},
    [REPORT_CUDA_DEVICES] = {"TARGET_INFO_CUDA_DEVICE",
                             COLUMNS(OUTER("gpuId", 1), OUTER("cudaId", 2), OUTER("pid", 3))},
    [REPORT_METRIC_NAMES] = {"TARGET_INFO_GPU_METRICS",
                             COLUMNS(OUTER("typeId", 1), OUTER("metricId", 2),
                                     STRING("metricName", OUTER, 3))},
    [REPORT_COMMUNICATORS] = {"MPI_COMMUNICATORS",
                              COLUMNS(OUTER("timestamp", 1), OUTER("commHandle", 2),
                                      OUTER("parentHandle", 3), OUTER("localRank", 4),
                                      OUTER("size", 5))},
    [REPORT_START_TIME] = {"TARGET_INFO_SESSION_START_TIME", COLUMNS(OUTER("utcEpochNs", 1))},
    [REPORT_CAPTURE] = {"META_DATA_CAPTURE", COLUMNS(SETTING)},
    [REPORT_SYSTEM] = {"TARGET_INFO_SYSTEM_ENV", COLUMNS(SETTING)},
    [REPORT_EXPORT] = {"META_DATA_EXPORT", COLUMNS(SETTING)},
    [REPORT_COPY_KINDS] = {"ENUM_CUDA_MEMCPY_OPER", COLUMNS(ENUMERATION)},
    [REPORT_MEMORY_KINDS] = {"ENUM_CUDA_MEM_KIND", COLUMNS(ENUMERATION)},
};
