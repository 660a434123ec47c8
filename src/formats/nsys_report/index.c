/* Reads every batch of events once, to learn each event's table and so each row's id. */
#include "report.h"

typedef struct {
    int64_t key; /* of its process and number */
    ReportTableId table;
} SpecialDomain;

/* What a batch holds besides rows. */
typedef struct {
    ARRAY(SpecialDomain) domains;
    int64_t unknown_events, unknown_work;
} BatchFindings;

typedef struct {
    Report *report;
    const InputFile *file;
    Progress *progress;
    BatchFindings *findings;
    bool is_second_pass;
} BatchIndexing;

static void note_domain(const Report *report, const WireMessage *event, BatchFindings *findings)
{
    Text name = message_has(event, NVTX_TEXT)
                    ? message_text(event, NVTX_TEXT)
                    : report_string(report, (uint64_t)message_integer(event, NVTX_TEXT_ID));
    int64_t key = session_key(global_pid(message_integer(event, NVTX_THREAD)),
                              message_integer(event, NVTX_DOMAIN));
    if (text_is(name, "MPI"))
        ARRAY_PUSH(findings->domains, (SpecialDomain){key, REPORT_MPI_OTHERS});
    if (text_is(name, PYTHON_SAMPLING_DOMAIN))
        ARRAY_PUSH(findings->domains, (SpecialDomain){key, REPORT_PYTHON_SAMPLES});
}

static void count_parts(const Report *report, ReportTableId table, const ReportRow *row,
                        ReportBatch *batch, TextArray *parts)
{
    for (size_t i = REPORT_FIRST_OF_PARTS; i < REPORT_FIRST_HELD; i++) {
        if (report_tables[i].events != table)
            continue;
        parts->count = 0;
        report_tables[i].list_parts(report, row, parts);
        batch->rows[i] += (int64_t)parts->count;
    }
}

static void empty_batch(ReportBatch *batch, BatchFindings *findings)
{
    batch->tables.count = 0;
    memset(batch->rows, 0, sizeof batch->rows);
    findings->domains.count = 0;
    findings->unknown_events = findings->unknown_work = 0;
}

/* False at damage. */
static bool index_events(const Report *report, Text events, ReportBatch *batch,
                         BatchFindings *findings)
{
    ReportRow row;
    AUTO_FREE TextArray parts = {0};
    ReportTableId table = REPORT_UNUSED;
    for (WireField event; table != REPORT_DAMAGED && wire_next(&events, &event);) {
        table = report_classify(report, &event, &row);
        ARRAY_PUSH(batch->tables, (uint8_t)table);
        if (table < REPORT_FIRST_OF_PARTS)
            batch->rows[table]++;
        count_parts(report, table, &row, batch, &parts);
        findings->unknown_events += table == REPORT_UNKNOWN || table == REPORT_UNKNOWN_WORK;
        findings->unknown_work += table == REPORT_UNKNOWN_WORK;
        if (table == REPORT_NVTX &&
            message_integer(&row.levels[LEVEL_OUTER], NVTX_TYPE) == NVTX_DOMAIN_CREATE)
            note_domain(report, &row.levels[LEVEL_OUTER], findings);
    }
    return !events.length && table != REPORT_DAMAGED;
}

/* LZ4 has no checksum, so nothing of a batch is trusted once any of it is seen to be damaged. */
static void index_batch(void *context, size_t index)
{
    const BatchIndexing *indexing = context;
    ReportBatch *batch = &indexing->report->batches.items[index];
    BatchFindings *findings = &indexing->findings[index];
    if (progress_cancelled(indexing->progress) ||
        (indexing->is_second_pass && !batch->rows[REPORT_NVTX]))
        return;
    AUTO_FREE FrameBytes storage = {0};
    empty_batch(batch, findings);
    if (!index_events(indexing->report, container_unpack(indexing->file, batch->frame, &storage),
                      batch, findings))
        empty_batch(batch, findings);
}

static void add_up(Report *report, const BatchFindings *findings)
{
    enum { COUNTED_EVENTS = 1, COUNTED_METRIC_SAMPLES = 15 };
    Text counts = report->container.parts[PART_COUNTS];
    uint64_t stated = wire_find(counts, COUNTED_EVENTS).integer +
                      wire_find(counts, COUNTED_METRIC_SAMPLES).integer;
    uint64_t found = 0;
    for (size_t i = 0; i < report->batches.count; i++) {
        ReportBatch *batch = &report->batches.items[i];
        for (size_t table = 0; table < REPORT_FIRST_HELD; table++) {
            batch->rows_before[table] = report->rows[table];
            report->rows[table] += batch->rows[table];
        }
        found += batch->tables.count;
        report->unknown_events += findings[i].unknown_events;
        report->unknown_work += findings[i].unknown_work;
    }
    report->lost_events = stated > found ? (int64_t)MIN(stated - found, (uint64_t)INT64_MAX) : 0;
}

bool report_index(Report *report, const InputFile *file, int jobs, Progress *progress)
{
    size_t count = report->container.batches.count;
    ARRAY_EXTEND(report->batches, count);
    for (size_t i = 0; i < count; i++)
        report->batches.items[i].frame = report->container.batches.items[i];
    BatchIndexing indexing = {report, file, progress, memory_zeroed(count, sizeof(BatchFindings)),
                              false};
    parallel_for(jobs, count, index_batch, &indexing);

    /* A domain may be named in another batch than its ranges are in. */
    for (const BatchFindings *own = indexing.findings; own < indexing.findings + count; own++)
        for (size_t i = 0; i < own->domains.count; i++)
            number_map_set(&report->domain_tables, own->domains.items[i].key,
                           own->domains.items[i].table);
    indexing.is_second_pass = true;
    if (report->domain_tables.values.count)
        parallel_for(jobs, count, index_batch, &indexing);

    add_up(report, indexing.findings);
    for (size_t i = 0; i < count; i++)
        ARRAY_FREE(indexing.findings[i].domains);
    memory_free(indexing.findings);
    return !progress_cancelled(progress);
}
