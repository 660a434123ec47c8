#include "analysis.h"

static const Column columns[] = {
    {"type", "Type", COLUMN_TEXT, COLUMN_RARE, 0},
    {"name", "What", COLUMN_TEXT, 0, 0},
    {"count", "Count", COLUMN_COUNT, 0, 4},
    {"time_ns", "Time", COLUMN_DURATION, 0, 0},
    {"percent", "Share", COLUMN_PERCENT, COLUMN_WITH_BAR, 0},
    {"start_ns", "Worst at", COLUMN_INSTANT, 0, 6},
    {"finding", "Finding", COLUMN_TEXT, COLUMN_TRAILS | COLUMN_PROSE, 0},
};

enum { NAME = 1, COUNT, TIME, PERCENT, START, FINDING };

static TableRow *add_row(Table *table, const char *type, const char *name, int64_t time,
                         int64_t span, Cell **cells)
{
    TableRow *row = table_add_row(table, NO_ROW_INDEX, cells);
    (*cells)[0] = cell_text(type);
    (*cells)[NAME] = cell_text(name);
    (*cells)[TIME] = cell_integer(time);
    (*cells)[PERCENT] = cell_percent(time, span);
    return row;
}

/* The average GPU's time, in parts that add up to the span. */
static void add_gpu_rows(const Selection *selection, Table *table)
{
    static const char *const names[] = {"GPU compute", "GPU comm, exposed", "GPU copies, exposed",
                                        "GPU idle"};
    int64_t span = range_length(selection_span(selection));
    int64_t times[COUNT_OF(names)] = {0};
    int64_t gpu_count = 0;
    for (size_t i = 0; i < selection->trace->gpus.count; i++) {
        if (!selection_has_gpu(selection, i))
            continue;
        Covered covered = selection_covered(selection, i);
        const int64_t bounds[] = {0, covered.time[UNION_COMPUTE], covered.time[UNION_KERNELS],
                                  covered.time[UNION_BUSY], span};
        for (size_t part = 0; part < COUNT_OF(names); part++)
            times[part] = saturating_add(times[part], bounds[part + 1] - bounds[part]);
        gpu_count++;
    }
    for (size_t part = 0; part < COUNT_OF(names) && gpu_count; part++) {
        if (!times[part] && part < CLASS_COUNT)
            continue;
        Cell *cells = NULL;
        TableRow *row =
            add_row(table, "time", names[part], rounded_mean(times[part], gpu_count), span, &cells);
        row->style = part < CLASS_COUNT ? class_style((WorkClass)part) : FAINT;
        row->target =
            (Target){.type = TARGET_TIME, .event = NO_EVENT, .time = selection_span(selection)};
    }
}

static bool is_of_kind(const void *context, EventId event)
{
    const Walk *walk = context;
    return walk->kinds & KINDS(event_kind(walk->selection->trace, event));
}

/* Summed over threads, without counting an event inside another of its kind. */
static void add_host_row(const Selection *selection, Kind kind, const char *name, Table *table)
{
    Totals totals = {0};
    int64_t count = 0;
    EventId first = NO_EVENT;
    Walk walk = walk_start(selection, KINDS(kind));
    Ancestry outer = {.catalog = selection->catalog, .is_wanted = is_of_kind, .context = &walk};
    for (; walk_next(&walk); count++) {
        first = MIN(first, walk.event);
        if (ancestry_find(&outer, walk.event) == NO_EVENT)
            totals_add(&totals, range_length(range_intersection(
                                    event_range(selection->trace, walk.event), selection->range)));
    }
    ancestry_free(&outer);
    if (!count)
        return;
    Cell *cells = NULL;
    add_row(table, "time", name, totals.total, 0, &cells)->target =
        (Target){.type = TARGET_EVENT, .event = first};
    cells[COUNT] = cell_integer(count);
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    add_gpu_rows(selection, table);
    add_host_row(selection, KIND_API, "host API calls", table);
    add_host_row(selection, KIND_OP, "host operators", table);
    Findings findings = find_problems(selection);
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = &findings.items[i];
        Cell *cells = NULL;
        TableRow *row = add_row(table, "finding", finding->name, finding->cost,
                                range_length(selection_span(selection)), &cells);
        row->target = finding->target;
        row->style = (Style){HUE_WARNING, 0, 0};
        cells[START] = cell_integer(finding->target.time.start);
        cells[FINDING] = table_keep_text(table, finding->text);
        free(finding->text);
    }
    if (selection->subset->hides_work)
        messages_add(&table->notes,
                     "Only matching work counts as busy, so the GPUs are not judged.");
    else if (!findings.count && table->rows.count)
        messages_add(&table->notes, "No findings: none of the usual problems shows here.");
    table->first_notable = findings.count ? table->rows.count - findings.count : 0;
    ARRAY_FREE(findings);
}

const View overview_view = {
    "overview",
    "Overview",
    "Where did the time go, and what is wrong?",
    "OverView",
    VIEW_COLUMNS(columns),
    .demand = LINKED_DEMAND(KINDS(KIND_OTHER), 0),
    .advice = "Record CUDA activity, operators or API calls to see this.",
    .build = build,
};
