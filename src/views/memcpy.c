#include "tally.h"

static const Column columns[] = {
    {"name", "Name", COLUMN_NAME, 0, 0},
    {"direction", "Direction", COLUMN_TEXT, COLUMN_RARE, 0},
    {"from", "From", COLUMN_TEXT, COLUMN_RARE, 0},
    {"to", "To", COLUMN_TEXT, COLUMN_RARE, 0},
    {"count", "Count", COLUMN_COUNT, 0, 0},
    {"total_ns", "Total", COLUMN_DURATION, 0, 0},
    {"avg_ns", "Avg", COLUMN_DURATION, 0, 4},
    {"max_ns", "Max", COLUMN_DURATION, 0, 5},
    {"bytes", "Bytes", COLUMN_BYTES, 0, 1},
    {"bytes_per_s", "Bandwidth", COLUMN_BANDWIDTH, 0, 2},
    {"hidden_percent", "Hidden", COLUMN_PERCENT, 0, 1},
};

typedef struct {
    Totals time;
    int64_t bytes, sized_time, hidden_time;
    bool has_bytes;
} Transfers;

static Cell known_text(const char *text)
{
    return cell_if(*text, cell_text(text));
}

static void add_row(const Grouper *grouper, uint32_t group, const Transfers *transfers,
                    Table *table)
{
    const Payload *payload =
        event_payload(grouper->catalog->trace, grouper->first_events.items[group]);
    const Totals *time = &transfers->time;
    Cell *cells = NULL;
    grouper_add_row(grouper, group, table, &cells);
    const Cell figures[] = {
        known_text(copy_direction_name(payload->direction)),
        known_text(memory_kind_name(payload->from_memory)),
        known_text(memory_kind_name(payload->to_memory)),
        cell_integer(time->count),
        cell_integer(time->total),
        cell_integer(rounded_mean(time->total, time->count)),
        cell_integer(time->most),
        cell_if(transfers->has_bytes, cell_integer(transfers->bytes)),
        cell_if(transfers->sized_time,
                cell_real(SECOND * ratio(transfers->bytes, transfers->sized_time))),
        cell_percent(transfers->hidden_time, time->total)};
    memcpy(cells + 1, figures, sizeof figures);
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    const Trace *trace = selection->trace;
    Grouper grouper = grouper_start(selection->catalog, request->by);
    ARRAY(Transfers) groups = {0};
    /* A copy is hidden by any kernel, also one that the filter leaves out. */
    Coverage *kernels = memory_zeroed(trace->gpus.count, sizeof *kernels);
    for (Walk walk = walk_start(selection, KINDS(KIND_MEMCPY) | KINDS(KIND_MEMSET));
         walk_next(&walk);) {
        uint32_t gpu = walk.track->gpu;
        if (selection->subset->members && !kernels[gpu].gpu)
            coverage_build(&kernels[gpu], selection->catalog, &trace->gpus.items[gpu], NULL);
        size_t group = grouper_group(&grouper, walk.event, walk.track);
        ARRAY_EXTEND(groups, group + 1);
        Transfers *transfers = &groups.items[group];
        const Payload *payload = event_payload(trace, walk.event);
        totals_add(&transfers->time, trace->events.duration[walk.event]);
        Covered covered =
            coverage_within(kernels[gpu].gpu ? &kernels[gpu] : &selection->subset->coverages[gpu],
                            event_range(trace, walk.event));
        transfers->hidden_time =
            saturating_add(transfers->hidden_time, covered.time[UNION_KERNELS]);
        if (!payload->has_bytes)
            continue;
        transfers->has_bytes = true;
        transfers->bytes = saturating_add(transfers->bytes, payload->bytes);
        transfers->sized_time =
            saturating_add(transfers->sized_time, trace->events.duration[walk.event]);
    }
    grouper_add_column(&grouper, table);
    for (uint32_t i = 0; i < groups.count; i++)
        add_row(&grouper, i, &groups.items[i], table);
    for (size_t i = 0; i < trace->gpus.count; i++)
        coverage_free(&kernels[i]);
    free(kernels);
    ARRAY_FREE(groups);
    grouper_free(&grouper);
}

const View memcpy_view = {
    "memcpy",
    "Copies",
    "How much is copied, how fast, and how much of it is hidden behind kernels?",
    "MemoryManipulationView",
    VIEW_COLUMNS(columns),
    .sort_key = "total",
    .demand = {WORK_KINDS, NEED_PAYLOADS | NEED_TIMELINE},
    .groupings = GROUPINGS(BY_GPU) | GROUPINGS(BY_RANK) | GROUPINGS(BY_RANGE),
    .advice = "Record CUDA activity to see copies and fills.",
    .build = build,
};
