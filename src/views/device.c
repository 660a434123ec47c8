#include "analysis.h"

static const Column columns[] = {
    PLACE_COLUMNS,
    {"name", "Name", COLUMN_TEXT, COLUMN_TRAILS, 6},
    {"span_ns", "Span", COLUMN_DURATION, 0, 5},
    {"busy_ns", "Busy", COLUMN_DURATION, 0, 0},
    {"compute_ns", "Compute", COLUMN_DURATION, 0, 0},
    {"comm_ns", "Comm", COLUMN_DURATION, 0, 1},
    {"memory_ns", "Memory", COLUMN_DURATION, 0, 4},
    {"overlap_ns", "Overlap", COLUMN_DURATION, 0, 2},
    {"idle_ns", "Idle", COLUMN_DURATION, 0, 0},
    {"busy_percent", "Busy%", COLUMN_PERCENT, 0, 0},
};

TableRow *add_gpu_row(const Selection *selection, size_t gpu, const Covered *covered, Table *table,
                      Cell **cells)
{
    const Trace *trace = selection->trace;
    const Track *track = &trace->tracks.items[trace->gpus.items[gpu].first_track];
    Range span = selection_span(selection);
    TableRow *row = table_add_row(table, NO_ROW_INDEX, cells);
    cells_set_place(*cells, trace, track, false);
    row->target = (Target){.type = TARGET_TIME, .event = track->first, .time = span};
    /* Where classes overlap, the bar shows the one that does the real work. */
    row->stack[CLASS_COMPUTE] = (float)ratio(covered->time[UNION_COMPUTE], range_length(span));
    row->stack[CLASS_COMM] = (float)ratio(
        covered->time[UNION_KERNELS] - covered->time[UNION_COMPUTE], range_length(span));
    row->stack[CLASS_MEMORY] =
        (float)ratio(covered->time[UNION_BUSY] - covered->time[UNION_KERNELS], range_length(span));
    if (!table->has_stacks && selection->subset->hides_work)
        messages_add(&table->notes, "Only work that matches the filter is counted here.");
    table->has_stacks = true;
    return row;
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    int64_t span = range_length(selection_span(selection));
    for (size_t i = 0; i < selection->trace->gpus.count; i++) {
        if (!selection_has_gpu(selection, i))
            continue;
        Covered covered = selection_covered(selection, i);
        const char *name = trace_text(selection->trace, selection->trace->gpus.items[i].name);
        int64_t busy = covered.time[UNION_BUSY];
        Cell *cells = NULL;
        add_gpu_row(selection, i, &covered, table, &cells);
        const Cell figures[] = {cell_if(*name, cell_text(name)),
                                cell_integer(span),
                                cell_integer(busy),
                                cell_integer(covered.time[UNION_COMPUTE]),
                                cell_integer(covered.time[UNION_COMM]),
                                cell_integer(covered.time[UNION_MEMORY]),
                                cell_integer(covered_overlap(&covered)),
                                cell_integer(span - busy),
                                cell_percent(busy, span)};
        memcpy(cells + 2, figures, sizeof figures);
    }
}

const View device_view = {
    "device",
    "Devices",
    "How busy is each GPU, and with what?",
    "DeviceView",
    VIEW_COLUMNS(columns),
    .demand = {WORK_KINDS, NEED_TIMELINE},
    .advice = "Record CUDA activity to see the GPUs.",
    .build = build,
};
