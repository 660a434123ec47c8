/* An Nsight Systems report, read as the database that `nsys export` would make of it, so that one
 * loader and one slice writer serve both. Each row of a table is made from a protobuf message when
 * it is asked for. NVIDIA does not publish the format: every field number here was found by
 * comparing reports with their exports. */
#ifndef GPUSCOPE_FORMATS_NSYS_REPORT_REPORT_H
#define GPUSCOPE_FORMATS_NSYS_REPORT_REPORT_H

#include "../sqlite/producers/nsys.h"
#include "../sqlite/producers/nsys_session.h"
#include "container.h"

typedef enum {
    /* A row for each event. */
    REPORT_KERNELS,
    REPORT_COPIES,
    REPORT_FILLS,
    REPORT_WAITS,
    REPORT_CUDA_EVENTS,
    REPORT_GRAPHS,
    REPORT_CUDA_CALLS,
    REPORT_CUDA_OVERHEAD,
    REPORT_PROFILER_OVERHEAD,
    REPORT_OS_CALLS,
    REPORT_CUDNN_CALLS,
    REPORT_CUBLAS_CALLS,
    REPORT_OPENACC_DATA,
    REPORT_OPENACC_LAUNCHES,
    REPORT_OPENACC_OTHERS,
    REPORT_GRAPH_NODES,
    REPORT_NVTX,
    REPORT_MPI_MESSAGES,
    REPORT_MPI_COLLECTIVES,
    REPORT_MPI_WAITS,
    REPORT_MPI_OTHERS,
    REPORT_PYTHON_SAMPLES,
    REPORT_SAMPLES,
    REPORT_SCHEDULING,
    REPORT_MEMORY_USAGE,
    REPORT_PROCESSES,
    /* A row for each part of an event. */
    REPORT_FIRST_OF_PARTS,
    REPORT_SAMPLE_FRAMES = REPORT_FIRST_OF_PARTS,
    REPORT_OS_CALL_FRAMES,
    REPORT_PYTHON_FRAMES,
    REPORT_METRICS,
    /* Rows that are held in memory. */
    REPORT_FIRST_HELD,
    REPORT_STRINGS = REPORT_FIRST_HELD,
    REPORT_THREADS,
    REPORT_GPUS,
    REPORT_CUDA_DEVICES,
    REPORT_METRIC_NAMES,
    REPORT_COMMUNICATORS,
    REPORT_START_TIME,
    REPORT_CAPTURE,
    REPORT_SYSTEM,
    REPORT_EXPORT,
    REPORT_COPY_KINDS,
    REPORT_MEMORY_KINDS,
    REPORT_TABLE_COUNT,
    /* What else an event can be. */
    REPORT_METRIC_SAMPLE = REPORT_TABLE_COUNT,
    REPORT_UNUSED,
    REPORT_UNKNOWN,
    REPORT_UNKNOWN_WORK,
    REPORT_DAMAGED,
} ReportTableId;

/* An event holds a message, which may hold others. What is not stored as a field is derived. */
typedef enum { LEVEL_OUTER, LEVEL_INNER, LEVEL_INNERMOST, LEVEL_DERIVED, LEVEL_COUNT } RowLevel;

typedef struct {
    WireMessage levels[LEVEL_COUNT];
    int64_t id;
    int64_t event_id; /* for a part, the id of its event's row */
    size_t place;     /* of a part among its event's */
    Text part;        /* its bytes; until a part is chosen, those of LEVEL_OUTER */
    uint32_t variant; /* of its event */
} ReportRow;

typedef enum {
    STORED_NUMBER,   /* 0 if the field is absent */
    STORED_OPTIONAL, /* NULL if it is */
    STORED_TEXT,
    STORED_ROW_ID,
} StoredAs;

typedef struct {
    const char *name;
    uint8_t level, field; /* no field has the number 0 */
    uint8_t stored_as;
} ReportColumn;

typedef struct Report Report;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered for the rows that fill it. */
typedef struct {
    const char *name;
    const ReportColumn *columns; /* ended by zeros */
    uint32_t inner;              /* the field of LEVEL_INNER, if that is not the variant */
    void (*derive)(const Report *report, ReportRow *row);
    /* For a table of parts: what their events are, and how to list an event's. */
    ReportTableId events;
    void (*list_parts)(const Report *report, const ReportRow *row, TextArray *parts);
} ReportTable;

extern const ReportTable report_tables[REPORT_TABLE_COUNT];

/* The values of an MPI call's payload, which are also the numbers of their derived fields. */
typedef enum {
    MPI_COMMUNICATOR = 1,
    MPI_TAG,
    MPI_PEER,
    MPI_ROOT,
    MPI_REQUEST,
    MPI_SENT,
    MPI_RECEIVED,
    MPI_VALUE_COUNT
} MpiValue;

/* Where a value lies in a struct of little-endian numbers. */
typedef struct {
    uint32_t offset, width;
} StructMember;

typedef struct {
    StructMember members[MPI_VALUE_COUNT];
} MpiLayout;

typedef ARRAY(StructMember) MetricLayout;

typedef struct {
    ReportFrame frame;
    ARRAY(uint8_t) tables;                  /* a ReportTableId for each event */
    int64_t rows_before[REPORT_FIRST_HELD]; /* in all earlier batches */
    int64_t rows[REPORT_FIRST_HELD];
} ReportBatch;

struct Report {
    Container container;
    ARRAY(ReportBatch) batches;
    int64_t rows[REPORT_TABLE_COUNT];
    TextArray held[REPORT_TABLE_COUNT]; /* messages, but for the strings, which are themselves */
    Interner arena;                     /* of those that were made and not found */
    NumberMap domain_tables;            /* by process and NVTX domain, where not REPORT_NVTX */
    NumberMap mpi_schemas;              /* by process and schema, into `mpi_layouts` */
    ARRAY(MpiLayout) mpi_layouts;
    NumberMap metric_types; /* into `metric_layouts` */
    ARRAY(MetricLayout) metric_layouts;
    int64_t unknown_events, unknown_work; /* the first includes the second */
    int64_t lost_events;                  /* of those that it says it has */
};

/* Fields that several files read. */
enum {
    NVTX_TYPE = 1,
    NVTX_TEXT = 7,
    NVTX_PAYLOAD = 8,
    NVTX_THREAD = 9,
    NVTX_TEXT_ID = 12,
    NVTX_DOMAIN = 13
};
enum { BATCH_EVENT = 1, BATCH_METRIC_SAMPLE = 2 };

/* Absent if there is no such string. */
Text report_string(const Report *report, uint64_t id);

/* Fills the tables that are held in memory, and the layouts. False if parts contradict. */
bool report_read_facts(Report *report);
/* Adds a row to such a table, and empties the message. */
void report_hold(Report *report, ReportTableId table, Buffer *message);

/* Finds each event's table, on all threads. False if it was cancelled. */
bool report_index(Report *report, const InputFile *file, int jobs, Progress *progress);

/* Reads a field of a batch into the row's outer level. False if it is damaged. */
bool report_open_event(const WireField *event, ReportRow *row);
/* The same, and tells its table. */
ReportTableId report_classify(const Report *report, const WireField *event, ReportRow *row);

/* Payloads that are structs: of MPI calls, Python samples and GPU metrics. */
void payloads_read_layouts(Report *report);
ReportTableId payloads_mpi_table(const ReportRow *row);
void payloads_derive_mpi(const Report *report, ReportRow *row);
void payloads_list_python_frames(const Report *report, const ReportRow *row, TextArray *parts);
void payloads_derive_python_frame(const Report *report, ReportRow *row);
void payloads_list_metrics(const Report *report, const ReportRow *row, TextArray *parts);
void payloads_derive_metric(const Report *report, ReportRow *row);

/* The derived fields of a frame, and of a metric. */
enum { FRAME_STACK = 1, FRAME_DEPTH, FRAME_SYMBOL, FRAME_MODULE, FRAME_LINE };
enum { METRIC_ID = 1, METRIC_VALUE };

/* Reads any row of one table, and successive rows fastest. One thread at a time. */
typedef struct ReportReader ReportReader;

ReportReader *report_reader_new(const Input *input, ReportTableId table);
void report_reader_free(ReportReader *reader);
/* The ids of a table's rows, which have no gaps. */
Range report_row_ids(const Report *report, ReportTableId table);
/* Lasts until the next call. NULL if the file has changed, or cannot be read. */
const ReportRow *report_read_row(ReportReader *reader, int64_t id);

extern const VirtualTables report_virtual_tables;

/* Has `nsys` export the report, unless that has been done, and makes the export the input's
 * contents. False, with the input unchanged, if there is no export to be had. */
bool report_use_export(Load *load);

#endif
