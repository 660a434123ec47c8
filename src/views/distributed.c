#include "analysis.h"

static const Column columns[] = {
    PLACE_COLUMNS,
    {"comm_ns", "Comm", COLUMN_DURATION, 0, 0},
    {"compute_ns", "Compute", COLUMN_DURATION, 0, 1},
    {"overlap_ns", "Overlap", COLUMN_DURATION, 0, 2},
    {"hidden_percent", "Hidden", COLUMN_PERCENT, 0, 0},
    {"collectives", "Matched", COLUMN_COUNT, 0, 6},
    {"last_count", "Last", COLUMN_COUNT, 0, 2},
    {"waited_ns", "Waited", COLUMN_DURATION, 0, 2},
    {"delayed_ns", "Held up", COLUMN_DURATION, 0, 0},
    {"waited_for", "Waited for", COLUMN_TEXT, 0, 0},
};

static void add_row(const Selection *selection, size_t gpu, const Arrivals *own, bool is_straggler,
                    Table *table)
{
    Covered covered = selection_covered(selection, gpu);
    bool is_known = own && own->collectives;
    Cell *cells = NULL;
    TableRow *row = add_gpu_row(selection, gpu, &covered, table, &cells);
    cells[2] = cell_integer(covered.time[UNION_COMM]);
    cells[3] = cell_integer(covered.time[UNION_COMPUTE]);
    cells[4] = cell_integer(covered_overlap(&covered));
    cells[5] = cell_if(!selection->subset->hides_work,
                       cell_percent(covered_overlap(&covered), covered.time[UNION_COMM]));
    cells[10] = cell_text("unknown");
    if (!is_known)
        return;
    const Cell figures[] = {cell_integer(own->collectives), cell_integer(own->times_last),
                            cell_integer(own->waited), cell_integer(own->delayed),
                            cell_text(is_straggler ? "yes" : "no")};
    memcpy(cells + 6, figures, sizeof figures);
    if (own->times_last)
        row->target = (Target){.type = TARGET_EVENT, .event = own->worst};
}

static void add_note(const Selection *selection, const Arrivals *arrivals, uint32_t straggler,
                     Table *table)
{
    if (!arrivals) {
        const char *reason = table->rows.count > 1
                                 ? "no GPUs run the same collectives together"
                                 : "only one GPU is here; open all ranks together";
        messages_add(&table->notes, "Who waits for whom is unknown: %s.",
                     selection->trace->has_one_clock ? reason
                                                     : "the files' clocks cannot be related");
    } else if (straggler == NO_GPU) {
        messages_add(&table->notes, "No one GPU holds the others up.");
    } else {
        Buffer label = {0};
        const Arrivals *own = &arrivals[straggler];
        trace_add_gpu_label(&label, selection->trace, &selection->trace->gpus.items[straggler]);
        messages_add(&table->notes,
                     "The others wait for %s: last at %s of %s collectives, holding them up %s.",
                     label.bytes, format_count(own->times_last).text,
                     format_count(own->collectives).text, format_duration(own->delayed).text);
        buffer_free(&label);
    }
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    size_t gpu_count = selection->trace->gpus.count;
    bool has_communication = false;
    for (size_t i = 0; i < gpu_count; i++)
        has_communication |= selection_covered(selection, i).time[UNION_COMM] > 0;
    if (!has_communication)
        return;
    Arrivals *arrivals = match_collectives(selection);
    uint32_t straggler = arrivals ? find_straggler(selection, arrivals) : NO_GPU;
    for (size_t i = 0; i < gpu_count; i++)
        if (selection_has_gpu(selection, i))
            add_row(selection, i, arrivals ? &arrivals[i] : NULL, i == straggler, table);
    add_note(selection, arrivals, straggler, table);
    free(arrivals);
}

const View distributed_view = {
    "distributed",
    "Ranks",
    "Is communication hidden, and which rank do the others wait for?",
    "DistributedView",
    VIEW_COLUMNS(columns),
    .sort_key = "delayed",
    .demand = {WORK_KINDS, NEED_TIMELINE | NEED_PAYLOADS},
    .advice = "This needs communication kernels; --comm says which names those are.",
    .build = build,
};
