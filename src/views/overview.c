/* The overview: where the time went, and then the findings. */
#include "gpuscope/analysis/findings.h"
#include "gpuscope/analysis/replay.h"
#include "gpuscope/analysis/time_split.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"type", "Type", VALUE_TEXT, COLUMN_RARE, 0},
    {"name", "What", VALUE_TEXT, 0, 0},
    {"count", "Count", VALUE_COUNT, 0, 4},
    {"time_ns", "Time", VALUE_DURATION, 0, 0},
    {"percent", "Share", VALUE_PERCENT, COLUMN_WITH_BAR, 0},
    {"gain_ns", "Gain", VALUE_DURATION, COLUMN_NOT_IN_CSV, 0},
    {"start_ns", "Worst at", VALUE_INSTANT, 0, 6},
    {"finding", "Finding", VALUE_TEXT, COLUMN_TRAILS | COLUMN_PROSE, 0},
    OPTIONAL_COLUMN("gain_basis", "Basis", VALUE_TEXT),
    OPTIONAL_COLUMN("origin", "Origin", VALUE_TEXT),
    OPTIONAL_COLUMN("what_if", "What if", VALUE_TEXT),
};

static RowHandle add_row(Table *table, const char *type, const char *name, int64_t time,
                         int64_t span)
{
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row_set(row, "type", value_text(type));
    row_set(row, "name", value_text(name));
    row_set(row, "time_ns", value_integer(time));
    row_set(row, "percent", value_percent(time, span));
    return row;
}

static void add_gpu_row(Table *table, const char *name, int64_t time, const Selection *selection,
                        Subject subject)
{
    RowHandle row = add_row(table, "time", name, time, selection_mean_recorded(selection));
    row.about->subject = subject;
    row.about->target = target_time(selection_span(selection), NO_EVENT);
}

static void add_gpu_rows(const Selection *selection, Table *table)
{
    static const char *const names[CLASS_COUNT] = {"GPU compute", "GPU comm, exposed",
                                                   "GPU copies, exposed"};
    GpuSplit split = time_split_gpus(selection);
    for (WorkClass part = 0; part < CLASS_COUNT; part++)
        if (split.exposed[part])
            add_gpu_row(table, names[part], split.exposed[part], selection, class_subject(part));
    if (split.gpu_count)
        add_gpu_row(table, "GPU idle", split.idle, selection, (Subject){.topic = TOPIC_IDLE});
    table_add_clock_note(table, selection, "that shows as idle time, and no rank is blamed for it");
}

static void add_host_row(const Selection *selection, Kind kind, const char *name, Table *table)
{
    HostTotal total = time_split_host(selection, kind);
    if (!total.count)
        return;
    RowHandle row = add_row(table, "time", name, total.time, 0);
    if (total.first != NO_EVENT)
        row.about->target = target_event(total.first);
    row_set(row, "count", value_integer(total.count));
}

/* What people get below the sentence, a line each. */
static void add_remarks(RowHandle row, const Findings *findings, const Finding *finding)
{
    Buffer lines = {0};
    if (finding->origin.length)
        buffer_printf(&lines, "Where: %s", finding->origin.bytes);
    if (finding->basis != GAIN_NONE) {
        buffer_separate(&lines, "\n");
        buffer_printf(&lines, "Gain: %s", finding_gain_text(findings, finding).text);
    }
    if (finding->what_if.length) {
        if (finding->replayed > finding->gain)
            buffer_printf(&lines, ", and %s with time that other findings share",
                          format_duration(finding->replayed).text);
        buffer_add(&lines, ", by --what-if ");
        escape_for_shell(&lines, finding->what_if.bytes);
        buffer_add(&lines, finding->is_approximate ? " on that rank's trace" : "");
    }
    row.about->remarks = lines.length ? table_keep_text(row.table, lines.bytes).text : NULL;
    buffer_free(&lines);
}

static Value keep_unless_empty(Table *table, const Buffer *text)
{
    return text->length ? table_keep_text(table, text->bytes) : NO_VALUE;
}

static void add_finding_row(const Findings *findings, const Finding *finding, int64_t span,
                            Table *table)
{
    RowHandle row = add_row(table, "finding", finding->name, finding->cost, span);
    row.about->target = finding->target;
    row.about->subject.topic = TOPIC_PROBLEM;
    row_set(row, "gain_ns", value_if(finding->basis != GAIN_NONE, value_integer(finding->gain)));
    row_set(row, "start_ns", value_integer(finding->target.time.start));
    row_set(row, "finding", table_keep_text(table, finding->text.bytes));
    row_set(row, "gain_basis", value_known_text(gain_basis_name(finding->basis)));
    row_set(row, "origin", keep_unless_empty(table, &finding->origin));
    row_set(row, "what_if", keep_unless_empty(table, &finding->what_if));
    add_remarks(row, findings, finding);
}

static void add_findings(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    Findings findings = findings_collect(selection, request->recording, request->settings.peaks);
    table->first_notable = findings.list.count ? table->rows.count : 0;
    for (size_t i = 0; i < findings.list.count; i++)
        add_finding_row(&findings, &findings.list.items[i], selection_mean_recorded(selection),
                        table);
    bool has_approximate = false;
    for (size_t i = 0; i < findings.list.count; i++)
        has_approximate |= findings.list.items[i].is_approximate;
    if (has_approximate)
        messages_add(&table->notes, "A finding that begins with \"On\" is from the digest of one "
                                    "rank, and so is approximate.");
    if (selection->subset->hides_work)

        messages_add(&table->notes,
                     "Only matching work counts as busy, so the GPUs are not judged.");
    else if (!findings.list.count && table->rows.count && !catalog_is_blind(selection->catalog))
        messages_add(&table->notes, "No findings: none of the usual problems shows here.");
    findings_free(&findings);
}

static void add_cautions(const Trust *trust, Table *table)
{
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        if (!(trust->faults & FAULTS(fault)))
            continue;
        Buffer problem = {0};
        trust_add_fault(&problem, trust, fault);
        messages_add(&table->notes, "%s: %s.",
                     FAULTS(fault) & BLINDING_FAULTS ? "Nothing is concluded" : "Take care",
                     problem.bytes);
        buffer_free(&problem);
    }
}

static void add_missing_ranks_note(const Trace *trace, Table *table)
{
    int world_size = trace->sources.items[0].world_size;
    if (world_size > trace->rank_count && !trace_partial_path(trace))
        messages_add(
            &table->notes,
            "Only %d of the job's %d ranks are here, and one of the others may be the slow one.",
            trace->rank_count, world_size);
}

/* A GPU that is idle all through a window is not in it, so nothing can be said about the GPUs. */
static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    bool is_window = trace_is_window(selection->trace);
    add_cautions(&selection->catalog->trust, table);
    if (!is_window)
        add_gpu_rows(selection, table);
    add_host_row(selection, KIND_API, "host API calls", table);
    add_host_row(selection, KIND_OP, "host operators", table);
    if (is_window)
        messages_add(&table->notes,
                     "Only a window is loaded, so the GPUs' time and the findings are unknown.");
    else
        add_findings(request, table);
    if (selection->trace->digested)
        add_missing_ranks_note(selection->trace, table);
}

const View overview_view = {
    .name = "overview",
    .title = "Overview",
    .question = "Where did the time go, and what is wrong?",
    .paddle_name = "OverView",
    VIEW_COLUMNS(columns),
    .demand = REPLAY_DEMAND(NEED_COUNTERS),
    .ignores_top = true,
    .is_of_whole_run = true,
    .advice = "Record CUDA activity, operators or API calls to see this.",
    .build = build,
};
