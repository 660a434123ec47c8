/* The device view: how busy each GPU is. */
#include "gpuscope/analysis/account.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    PLACE_COLUMNS,
    {"name", "Name", VALUE_TEXT, COLUMN_TRAILS, 6},
    {"span_ns", "Span", VALUE_DURATION, 0, 5},
    {"busy_ns", "Busy", VALUE_DURATION, 0, 0},
    {"compute_ns", "Compute", VALUE_DURATION, 0, 0},
    {"comm_ns", "Comm", VALUE_DURATION, 0, 1},
    {"memory_ns", "Memory", VALUE_DURATION, 0, 4},
    {"overlap_ns", "Overlap", VALUE_DURATION, 0, 2},
    {"idle_ns", "Idle", VALUE_DURATION, 0, 0},
    {"busy_percent", "Busy%", VALUE_PERCENT, 0, 0},
};

static void add_steady_note(const Selection *selection, const Periods *run, Table *table)
{
    AUTO(periods_free) Periods steady = periods_to_judge(selection);
    Split in_steps = periods_split(selection, &steady, NO_GPU);
    Split in_all = periods_split(selection, run, NO_GPU);
    ShortText share = format_text("%.0f%%", 100 * ratio(split_busy(&in_steps), steady.total));
    if (strcmp(share.text,
               format_text("%.0f%%", 100 * ratio(split_busy(&in_all), run->total)).text) != 0)
        messages_add(&table->notes,
                     "This includes what lies outside the steady steps. In those, the share of "
                     "busy time is %s.",
                     share.text);
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    if (trace_is_window(selection->trace))
        messages_add(&table->notes,
                     "Only a window is loaded, so a GPU with no work in it is not listed.");
    AUTO(periods_free) Periods run = periods_of_run(selection);
    for (uint32_t i = 0; i < selection->trace->gpus.count; i++) {
        if (!selection_has_gpu(selection, i))
            continue;
        Covered covered = selection_covered(selection, i);
        Split split = periods_split(selection, &run, i);
        int64_t busy = covered.time[UNION_BUSY];
        int64_t span = MAX(split_busy(&split), busy) + split.parts[PART_IDLE];
        RowHandle row = table_add_gpu_row(table, selection, i, &covered, span);
        row_set(row, "name",
                value_known_text(gpu_name(selection->trace, &selection->trace->gpus.items[i])));
        row_set(row, "span_ns", value_integer(span));
        row_set(row, "busy_ns", value_integer(busy));
        row_set(row, "compute_ns", value_integer(covered.time[UNION_COMPUTE]));
        row_set(row, "comm_ns", value_integer(covered.time[UNION_COMM]));
        row_set(row, "memory_ns", value_integer(covered.time[UNION_MEMORY]));
        row_set(row, "overlap_ns", value_integer(covered_overlap(&covered)));
        row_set(row, "idle_ns", value_integer(span - busy));
        row_set(row, "busy_percent", value_percent(busy, span));
    }
    add_steady_note(selection, &run, table);
}

const View device_view = {
    .name = "device",
    .title = "Devices",
    .question = "How busy is each GPU, and with what?",
    .paddle_name = "DeviceView",
    VIEW_COLUMNS(columns),
    .demand = LINKED_DEMAND(0, NEED_SURROUNDINGS),
    .advice = "Record CUDA activity to see the GPUs.",
    .build = build,
};
