/* The api view: runtime and driver calls, and how long their work waits. */
#include "gpuscope/views/view.h"

static const Column columns[] = {DURATION_COLUMNS,
                                 {"launches", "Launched", VALUE_COUNT, 0, 4},
                                 {"delay_avg_ns", "Avg delay", VALUE_DURATION, 0, 1},
                                 {"delay_max_ns", "Max delay", VALUE_DURATION, 0, 5},
                                 PERCENTILE_COLUMNS};

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    AUTO(grouper_free) Grouper grouper = grouper_start(selection->catalog, request->by);
    AUTO_FREE Tally tally = tally_durations(selection, KINDS(KIND_API), &grouper, request->jobs);
    AUTO_FREE Totals *delays = tally_launch_delays(selection, &grouper);
    table_add_tally(table, &grouper, &tally);
    bool is_window = trace_is_window(selection->trace);
    if (is_window)
        messages_add(&table->notes,
                     "Only a window is loaded, so what the calls launched is unknown.");
    for (uint32_t i = 0; i < tally.count && !is_window; i++) {
        if (!delays[i].count)
            continue;
        RowHandle row = table_row(table, i);
        row_set(row, "launches", value_integer(delays[i].count));
        row_set(row, "delay_avg_ns", value_integer(rounded_mean(delays[i].total, delays[i].count)));
        row_set(row, "delay_max_ns", value_integer(delays[i].most));
    }
}

const View api_view = {
    .name = "api",
    .title = "API",
    .question = "Which runtime and driver calls cost time, and how long does their work wait?",
    VIEW_COLUMNS(columns),
    .sort_key = "total",
    .demand = {WORK_KINDS | KINDS(KIND_API), NEED_LINKS},
    .grouped_kinds = KINDS(KIND_API),
    .advice =
        "Record API calls to see this (nsys --trace=cuda); a slice made with --no-api has none.",
    .build = build,
};
