/* The overview: where the time went, and then the findings. */
#include "gpuscope/analysis/findings.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"type", "Type", VALUE_TEXT, COLUMN_RARE, 0},
    {"name", "What", VALUE_NAME, 0, 0},
    {"count", "Count", VALUE_COUNT, 0, 4},
    {"time_ns", "Time", VALUE_DURATION, 0, 0},
    {"percent", "Share", VALUE_PERCENT, COLUMN_WITH_BAR, 0},
    {"start_ns", "Worst at", VALUE_INSTANT, COLUMN_RARE, 6},
    {"finding", "Finding", VALUE_TEXT, COLUMN_TRAILS | COLUMN_PROSE, 0},
    {"gain_ns", "Gain", VALUE_DURATION, 0, 0},
    OPTIONAL_COLUMN("gain_basis", "Basis", VALUE_TEXT),
    OPTIONAL_COLUMN("origin", "Origin", VALUE_TEXT),
    OPTIONAL_COLUMN("what_if", "What if", VALUE_TEXT),
    OPTIONAL_COLUMN("gain_percent", "Gain%", VALUE_PERCENT),
    {"step_ns", "A step", VALUE_DURATION, COLUMN_EARLY, 0},
    DEPTH_COLUMN,
    OPTIONAL_COLUMN("stage", "Stage", VALUE_TEXT),
};

/* People get a line of the account if it has this share of the time. */
#define LEAST_SHOWN_SHARE 0.01
/* With a formula for less of the products' time, a note says that the MFU is too low. */
#define LEAST_FULL_SHARE 0.98

/* Below a stage's row, the types are others, so that the rows of one type still add up. */
static RowHandle add_row(Table *table, uint32_t parent, const char *type, const char *name)
{
    Value stage = parent == NO_ROW_INDEX ? NO_VALUE : table_get(table, parent, "stage");
    RowHandle row = table_add_row(table, parent);
    row_set(row, "stage", stage);
    row_set(row, "type",
            stage.is_present ? table_keep_text(table, format_text("stage %s", type).text)
                             : value_text(type));
    row_set(row, "name", table_keep_text(table, name));
    return row;
}

/* `time` is the mean GPU's, over all periods. */
static void set_time(RowHandle row, const Periods *periods, int64_t time)
{
    row_set(row, "time_ns", value_integer(time));
    row_set(row, "step_ns",
            value_if(periods->step_count, value_integer(rounded_mean(time, periods->step_count))));
}

static void add_figure(Table *table, uint32_t parent, const Periods *periods, const char *name,
                       int64_t time)
{
    RowHandle row = add_row(table, parent, "figure", name);
    row_set(row, "time_ns", value_integer(time));
    row_set(row, "step_ns", value_if(periods->step_count, value_integer(time)));
}

static RowHandle add_time_row(Table *table, uint32_t parent, const char *name,
                              const Periods *periods, const AccountLine *line)
{
    RowHandle row = add_row(table, parent, "time", name);
    set_time(row, periods, periods_mean(periods, line->time));
    row_set(row, "percent", value_percent(line->time, periods->total));
    row.about->subject = line->part == PART_IDLE ? (Subject){.topic = TOPIC_IDLE}
                         : line->family          ? family_subject(family_named(line->family))
                                                 : class_subject((WorkClass)line->part);
    if (!range_is_empty(line->longest.time))
        row.about->target = target_time(line->longest.time, line->longest.work);
    return row;
}

static void add_part(Table *table, uint32_t above, const Account *account, Part part,
                     bool has_lines)
{
    static const char *const names[PART_COUNT] = {"GPU compute", "GPU comm, exposed",
                                                  "GPU copies, exposed", "GPU idle"};
    AUTO_FREE AccountLines lines = account_split_part(account, part);
    AccountLine sum = {.part = part, .longest.time = NO_TIME};
    for (size_t i = 0; i < lines.count; i++)
        line_merge(&sum, &lines.items[i]);
    lines.count = has_lines ? lines.count : 0;
    if (sum.time || (part == PART_IDLE && account->periods.total)) {
        uint32_t parent = add_time_row(table, above, names[part], &account->periods, &sum).index;
        bool says_more = lines.count > 1 || part == PART_COMPUTE || part == PART_IDLE;
        FOR_EACH (const AccountLine, line, lines)
            add_time_row(table, parent, line_label(line), &account->periods, line)
                .about->is_for_programs =
                !says_more || ratio(line->time, account->periods.total) < LEAST_SHOWN_SHARE;
        table->rows.items[parent].has_children =
            lines.count && !table->rows.items[parent + 1].is_for_programs;
    }
}

static void add_host_row(const Selection *selection, Kind kind, const char *name, Table *table)
{
    HostTotal total = inventory_host_total(selection, kind);
    if (!total.count)
        return;
    RowHandle row = add_row(table, NO_ROW_INDEX, "time", name);
    row_set(row, "time_ns", value_integer(total.time));
    row_set(row, "count", value_integer(total.count));
    if (total.first != NO_EVENT)
        row.about->target = target_event(total.first);
    /* It is of the whole selection, which would be misread beside times of one step. */
    row.about->is_for_programs =
        table->columns[table_find_column(table, TEXT("time_ns"))].flags & COLUMN_RARE;
}

/* What people get below the sentence, a line each. */
static void add_remarks(RowHandle row, const Findings *findings, const Finding *finding)
{
    AUTO(buffer_free) Buffer lines = {0};
    if (finding->origin.length)
        buffer_printf(&lines, "Where: %s", finding->origin.bytes);
    if (finding->basis != GAIN_NONE) {
        buffer_separate(&lines, "\n");
        buffer_printf(&lines, "Gain: %s", finding_gain_text(findings, finding).text);
    }
    if (finding->what_if.length) {
        buffer_add(&lines, ", by --what-if ");
        escape_for_shell(&lines, finding->what_if.bytes);
        buffer_add(&lines, finding->is_approximate ? " on that rank's trace" : "");
    }
    row.about->remarks = lines.length ? table_keep_text(row.table, lines.bytes).text : NULL;
}

static Value keep_unless_empty(Table *table, const Buffer *text)
{
    return text->length ? table_keep_text(table, text->bytes) : NO_VALUE;
}

static void add_finding_row(Table *table, uint32_t parent, const Findings *findings,
                            const Finding *finding)
{
    const Periods *periods = &findings->account.periods;
    RowHandle row = add_row(table, parent, "finding", finding->name);
    bool has_time = finding->target.type == TARGET_TIME && !range_is_empty(finding->target.time);
    row.about->target = finding->target;
    row.about->subject.topic = TOPIC_PROBLEM;
    row_set(row, "time_ns", value_integer(finding->cost));
    if (!finding->is_outside || !periods->total) {
        set_time(row, periods, finding->cost);
        row_set(row, "percent", value_percent(finding->cost, periods->length));
    }
    row_set(row, "gain_ns", value_if(finding->basis != GAIN_NONE, value_integer(finding->gain)));
    row_set(row, "gain_percent",
            value_if(finding->basis != GAIN_NONE, value_real(100 * finding->share)));
    row_set(row, "start_ns", value_if(has_time, value_integer(finding->target.time.start)));
    row_set(row, "finding", table_keep_text(table, finding->text.bytes));
    row_set(row, "gain_basis", value_known_text(gain_basis_name(finding->basis)));
    row_set(row, "origin", keep_unless_empty(table, &finding->origin));
    row_set(row, "what_if", keep_unless_empty(table, &finding->what_if));
    add_remarks(row, findings, finding);
}

/* People get them in one note: "a, b (record x); c (record y)". */
static void add_unchecked(const Findings *findings, Table *table)
{
    const Unchecked *list = findings->unchecked.items;
    AUTO(buffer_free) Buffer note = {0};
    for (size_t i = 0; i < findings->unchecked.count; i++) {
        RowHandle row = add_row(table, NO_ROW_INDEX, "unchecked", list[i].name);
        row_set(row, "finding",
                table_keep_text(table, format_text("To judge this, %s.", list[i].remedy).text));
        row.about->is_for_programs = true;
        size_t first = 0;
        while (strcmp(list[first].remedy, list[i].remedy) != 0)
            first++;
        for (size_t j = i; j < findings->unchecked.count && first == i; j++)
            if (strcmp(list[j].remedy, list[i].remedy) == 0)
                buffer_printf(&note, "%s%s", j > i ? ", " : note.length ? "; " : "", list[j].name);
        if (first == i)
            buffer_printf(&note, " (%s)", list[i].remedy);
    }
    if (findings->checked)
        messages_add(&table->notes, "Of %zu causes checked, %s %.0f%% of the %s or more.",
                     findings->checked,
                     findings->list.count ? "those below are worth" : "none is worth",
                     100 * LEAST_GAIN_SHARE, findings->account.periods.step_count ? "step" : "run");
    if (note.length)
        messages_add(&table->notes, "Not checked: %s.", note.bytes);
}

/* Decoding reads all the weights for each token, so the memory is its limit and not the arithmetic.
 */
static void add_utilization(Table *table, uint32_t parent, const ViewRequest *request,
                            const Periods *periods)
{
    const Selection *selection = &request->selection;
    Utilization used = utilization_measure(selection, periods, request->settings.peaks);
    bool decodes = selection->stage == STAGE_DECODE ||
                   catalog_steps(selection->catalog)->stages == 1U << STAGE_DECODE;
    if (used.arithmetic > 0)
        row_set(add_row(table, parent, "figure", "MFU"), "percent",
                value_real(100 * used.arithmetic));
    if (used.bandwidth > 0 && decodes)
        row_set(add_row(table, parent, "figure", "memory bandwidth"), "percent",
                value_real(100 * used.bandwidth));
    if (used.arithmetic > 0 && used.known_products < LEAST_FULL_SHARE && !selection->stage)
        messages_add(
            &table->notes,
            "%s a lower bound: %.0f%% of the time in products and attention has no formula.",
            decodes ? "The MFU and the bandwidth are" : "The MFU is",
            100 * (1 - used.known_products));
}

static void add_account(Table *table, uint32_t parent, const ViewRequest *request,
                        const Findings *findings)
{
    const Periods *periods = &findings->account.periods;
    if (periods->step_count && periods->total)
        table->columns[table_find_column(table, TEXT("time_ns"))].flags |= COLUMN_RARE;
    if (parent == NO_ROW_INDEX && (periods->step_count || periods->total))
        add_figure(table, parent, periods, periods->step_count ? "step time" : "run time",
                   periods_step_time(periods));
    if (findings->with_all_fixes)
        add_figure(table, parent, periods, "with all fixes", findings->with_all_fixes);
    add_utilization(table, parent, request, periods);
    /* A digest has causes and families only for all steps together, not for a stage's. */
    bool has_lines = !(request->selection.trace->digested && request->selection.stage);
    for (Part part = 0; part < PART_COUNT; part++)
        add_part(table, parent, &findings->account, part, has_lines);
}

/* People get a finding once, below its stage. */
static void hide_whole_finding(Table *table, const char *name)
{
    for (size_t i = 0; i < table->rows.count; i++)
        if (strcmp(table_get(table, i, "type").text, "finding") == 0 &&
            strcmp(table_get(table, i, "name").text, name) == 0)
            table->rows.items[i].is_for_programs = true;
}

static void add_stage(Table *table, ViewRequest request, Stage stage, const Periods *all)
{
    request.selection.stage = stage;
    Findings findings =
        findings_collect(&request.selection, request.recording, request.settings.peaks);
    const Periods *periods = &findings.account.periods;
    if (periods->step_count && periods->step_count < all->step_count) {
        RowHandle row =
            add_row(table, NO_ROW_INDEX, "stage", format_text("%s steps", stage_name(stage)).text);
        row_set(row, "stage", value_text(stage_name(stage)));
        row_set(row, "count", value_integer(periods->step_count));
        row_set(row, "percent", value_percent(periods->length, all->length));
        set_time(row, periods, periods->length);
        add_account(table, row.index, &request, &findings);
        for (size_t i = 0; i < findings.list.count && !request.selection.trace->digested; i++) {
            hide_whole_finding(table, findings.list.items[i].name);
            add_finding_row(table, row.index, &findings, &findings.list.items[i]);
        }
    }
    findings_free(&findings);
}

static void add_stages(Table *table, const ViewRequest *request, const Periods *all)
{
    unsigned stages = catalog_steps(request->selection.catalog)->stages;
    for (Stage stage = STAGE_PREFILL; stage < STAGE_COUNT && (stages & (stages - 1)); stage++)
        if (stages >> stage & 1)
            add_stage(table, *request, stage, all);
}

static void advise_capture(const Trace *trace, const Periods *periods, Table *table)
{
    if (periods->total &&
        ratio(trace->unnamed_replay_time,
              saturating_multiply(range_length(trace->work_extent),
                                  (int64_t)MAX(trace->gpus.count, 1))) >= LEAST_GAIN_SHARE)
        messages_add(&table->notes,
                     "Kernels replayed from a graph have no operators or shapes. Record the "
                     "graphs' capture, or one run "
                     "without graphs, and pass it with --capture; see gpuscope-formats(7).");
}

static void note_unreplayed(const Findings *findings, Table *table)
{
    AUTO(buffer_free) Buffer names = {0};
    FOR_EACH (const Finding, own, findings->list) {
        if (own->basis == GAIN_NONE || own->what_if.length)
            continue;
        buffer_separate(&names, ", ");
        buffer_add(&names, own->name);
    }
    if (names.length && findings->with_all_fixes)
        messages_add(&table->notes, "\"With all fixes\" leaves out what cannot be replayed: %s.",
                     names.bytes);
}

static void add_findings(const Selection *selection, const Findings *findings, Table *table)
{
    for (size_t i = 0; i < table->rows.count && findings->list.count; i++)
        table->first_notable += !table->rows.items[i].is_for_programs;
    bool has_approximate = false;
    for (size_t i = 0; i < findings->list.count; i++) {
        add_finding_row(table, NO_ROW_INDEX, findings, &findings->list.items[i]);
        has_approximate |= findings->list.items[i].is_approximate;
    }
    if (has_approximate)
        messages_add(&table->notes, "A finding that begins with \"On\" is from the digest of one "
                                    "rank, and so is approximate.");
    if (selection->subset->hides_work)
        messages_add(&table->notes,
                     "Only matching work counts as busy, so the GPUs are not judged.");
    else if (findings->account.periods.total)
        add_unchecked(findings, table);
    note_unreplayed(findings, table);
}

static void add_cautions(const Trust *trust, Table *table)
{
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        if (!(trust->faults & FAULTS(fault)))
            continue;
        AUTO(buffer_free) Buffer problem = {0};
        trust_add_fault(&problem, trust, fault);
        messages_add(&table->notes, "%s: %s.",
                     FAULTS(fault) & BLINDING_FAULTS ? "Nothing is concluded" : "Take care",
                     problem.bytes);
    }
}

/* A GPU that is idle all through a window is not in it, so nothing can be said about the GPUs. */
static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    bool is_window = trace_is_window(selection->trace);
    add_cautions(&selection->catalog->trust, table);
    Findings findings =
        is_window ? (Findings){0}
                  : findings_collect(selection, request->recording, request->settings.peaks);
    add_account(table, NO_ROW_INDEX, request, &findings);
    add_host_row(selection, KIND_API, "host API calls", table);
    add_host_row(selection, KIND_OP, "host operators", table);
    if (is_window)
        messages_add(&table->notes,
                     "Only a window is loaded, so the GPUs' time and the findings are unknown.");
    else
        add_findings(selection, &findings, table);
    add_stages(table, request, &findings.account.periods);
    advise_capture(selection->trace, &findings.account.periods, table);
    findings_free(&findings);
    FOR_EACH (TableRow, row, table->rows)
        row->is_dropped = row->is_for_programs;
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
