#include "tally.h"

static const Column columns[] = {DURATION_COLUMNS,
                                 {"launches", "Launched", COLUMN_COUNT, 0, 4},
                                 {"delay_avg_ns", "Avg delay", COLUMN_DURATION, 0, 1},
                                 {"delay_max_ns", "Max delay", COLUMN_DURATION, 0, 5}};

/* The delay runs from the start of a call to the start of its work, wherever that work lies. */
static void add_delays(const Selection *selection, Grouper *grouper, Table *table)
{
    const Trace *trace = selection->trace;
    Totals *delays = memory_zeroed(table->rows.count, sizeof *delays);
    for (size_t i = 0; i < trace->gpus.count && !progress_cancelled(selection->progress); i++) {
        for (size_t j = 0; j < trace->gpus.items[i].work_count; j++) {
            EventId work = trace->gpus.items[i].work[j];
            EventId call = trace->events.link[work];
            if (call == NO_EVENT || event_kind(trace, call) != KIND_API ||
                !selection_has(selection, call))
                continue;
            uint32_t group = grouper_group(
                grouper, call, grouper->by == BY_RANK ? event_track(trace, call) : NULL);
            totals_add(&delays[group],
                       MAX(trace->events.start[work] - trace->events.start[call], 0));
        }
    }
    for (size_t row = 0; row < table->rows.count; row++) {
        if (!delays[row].count)
            continue;
        Cell *cells = table_cells(table, row) + DURATION_COLUMN_COUNT;
        cells[0] = cell_integer(delays[row].count);
        cells[1] = cell_integer(rounded_mean(delays[row].total, delays[row].count));
        cells[2] = cell_integer(delays[row].most);
    }
    free(delays);
}

static void build(const ViewRequest *request, Table *table)
{
    Grouper grouper = grouper_start(request->selection.catalog, request->by);
    tally_durations(request, KINDS(KIND_API), &grouper, table);
    add_delays(&request->selection, &grouper, table);
    grouper_free(&grouper);
}

const View api_view = {
    "api",
    "API",
    "Which runtime and driver calls cost time, and how long does their work wait?",
    NULL,
    VIEW_COLUMNS(columns),
    .sort_key = "total",
    .demand = {WORK_KINDS | KINDS(KIND_API), NEED_LINKS},
    .groupings = GROUPINGS(BY_RANK) | GROUPINGS(BY_RANGE),
    .advice =
        "Record API calls to see this (nsys --trace=cuda); a slice made with --no-api has none.",
    .build = build,
};
