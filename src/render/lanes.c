/* Lists the timeline's lanes, and folds those that do not fit. */
#include "gpuscope/render/lanes.h"

#include "gpuscope/base/sort.h"

enum { DEEPEST_OPEN_THREAD = 8, MOST_OPEN_COUNTERS = 3 };

static size_t process_bit(const Trace *trace, size_t process)
{
    return trace->gpus.count + process;
}

static size_t counters_bit(const Trace *trace)
{
    return trace->gpus.count + trace->processes.count;
}

static size_t track_bit(const Trace *trace, size_t track)
{
    return counters_bit(trace) + 1 + track;
}

static size_t bit_of(const Trace *trace, Lane lane)
{
    if (lane.type == LANE_GPU)
        return lane.index;
    if (lane.type == LANE_PROCESS)
        return process_bit(trace, lane.index);
    return lane.type == LANE_ROW ? track_bit(trace, trace->rows.items[lane.index].track)
                                 : counters_bit(trace);
}

static Lane group_of(const Trace *trace, Lane lane)
{
    if (lane.type == LANE_COUNTER)
        return (Lane){LANE_COUNTERS, 0, true};
    if (lane.type != LANE_ROW)
        return lane;
    const Track *track = &trace->tracks.items[trace->rows.items[lane.index].track];
    return track_is_on_gpu(track) ? (Lane){LANE_GPU, track->gpu, true}
                                  : (Lane){LANE_PROCESS, track->process, true};
}

static bool does_real_work(const Track *track)
{
    return track->type == TRACK_THREAD && (track->kinds & (SCOPE_KINDS | KINDS(KIND_API)));
}

static size_t fold_tracks(Lanes *lanes, const Catalog *catalog, uint32_t first, uint32_t end)
{
    size_t lines = 1;
    for (uint32_t i = first; i < end; i++) {
        const Track *track = &lanes->trace->tracks.items[i];
        bool is_main = catalog_main_thread(catalog, track->process) == i;
        bool is_open = (does_real_work(track) || track->type == TRACK_STREAM) &&
                       (is_main || track->row_count <= DEEPEST_OPEN_THREAD);
        if (!is_open)
            bitset_add(lanes->folded, track_bit(lanes->trace, i));
        lines += is_open ? track->row_count : 1;
    }
    return lines;
}

/* Processes that make calls come first, then those with operators or ranges, then the rest. */
static int compare_processes(const void *context, uint32_t first, uint32_t second)
{
    const Trace *trace = context;
    const KindSet kinds[] = {trace->processes.items[first].kinds,
                             trace->processes.items[second].kinds};
    int order = COMPARE(kinds[1] & KINDS(KIND_API), kinds[0] & KINDS(KIND_API));
    return order ? order : COMPARE((kinds[1] & SCOPE_KINDS) != 0, (kinds[0] & SCOPE_KINDS) != 0);
}

void lanes_init(Lanes *lanes, const Catalog *catalog, int height)
{
    const Trace *trace = catalog->trace;
    *lanes = (Lanes){.trace = trace, .folded = bitset_new(track_bit(trace, trace->tracks.count))};
    lanes->processes = sort_sequence(0, trace->processes.count, compare_processes, trace);
    size_t lines = 0;
    for (size_t i = 0; i < trace->gpus.count; i++)
        lines += fold_tracks(lanes, catalog, trace->gpus.items[i].first_track,
                             trace->gpus.items[i].end_track);
    bool folds_gpus = lines > (size_t)MAX(height, 0) && trace->gpus.count > 1;
    for (size_t i = 0; i < trace->gpus.count && folds_gpus; i++)
        bitset_add(lanes->folded, i);
    if (trace->counters.count > MOST_OPEN_COUNTERS || trace_has_unloaded_counters(trace))
        bitset_add(lanes->folded, counters_bit(trace));
    if (folds_gpus)
        lines = trace->gpus.count;
    bool has_open_process = false;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const Process *process = &trace->processes.items[lanes->processes[i]];
        size_t own = fold_tracks(lanes, catalog, process->first_track, process->end_track);
        bool has_work = !trace->gpus.count || (process->kinds & (SCOPE_KINDS | KINDS(KIND_API)));
        bool is_open = has_work && lines + (has_open_process ? own : 2) <= (size_t)MAX(height, 0);
        if (!is_open)
            bitset_add(lanes->folded, process_bit(trace, lanes->processes[i]));
        has_open_process |= is_open;
        lines += is_open ? own : 1;
    }
}

void lanes_free(Lanes *lanes)
{
    ARRAY_FREE(lanes->list);
    free(lanes->folded);
    free(lanes->processes);
}

static void add_track(Lanes *lanes, const Subset *subset, uint32_t index)
{
    const Track *track = &lanes->trace->tracks.items[index];
    bool is_first = true;
    for (uint32_t i = track->first_row; i < track->first_row + track->row_count; i++) {
        const Row *row = &lanes->trace->rows.items[i];
        if (subset_next(subset, row->first, row->end) == row->end)
            continue;
        ARRAY_PUSH(lanes->list, (Lane){LANE_ROW, i, is_first});
        is_first = false;
        if (bitset_has(lanes->folded, track_bit(lanes->trace, index)))
            return;
    }
}

/* The order in which a group's tracks are listed. */
typedef enum {
    MAIN_THREAD,
    AUTOGRAD_THREAD,
    WORKING_THREAD,
    OTHER_TRACK,
    PROMINENCE_COUNT
} Prominence;

static Prominence prominence(const Catalog *catalog, uint32_t index)
{
    const Track *track = &catalog->trace->tracks.items[index];
    if (catalog_main_thread(catalog, track->process) == index)
        return MAIN_THREAD;
    if (catalog_is_autograd_thread(catalog, track))
        return AUTOGRAD_THREAD;
    return does_real_work(track) ? WORKING_THREAD : OTHER_TRACK;
}

static void add_group(Lanes *lanes, const Subset *subset, Lane header, uint32_t first, uint32_t end)
{
    const Track *tracks = lanes->trace->tracks.items;
    bool is_empty = first == end || subset_next(subset, tracks[first].first, tracks[end - 1].end) ==
                                        tracks[end - 1].end;
    if (header.type == LANE_GPU ? !bitset_has(subset->gpus, header.index) : is_empty)
        return;
    ARRAY_PUSH(lanes->list, header);
    for (Prominence turn = 0; turn < PROMINENCE_COUNT && !lane_is_folded(lanes, header); turn++)
        for (uint32_t i = first; i < end; i++)
            if (prominence(subset->catalog, i) == turn)
                add_track(lanes, subset, i);
}

void lanes_build(Lanes *lanes, const Subset *subset)
{
    const Trace *trace = lanes->trace;
    lanes->list.count = 0;
    for (uint32_t i = 0; i < trace->gpus.count; i++)
        add_group(lanes, subset, (Lane){LANE_GPU, i, true}, trace->gpus.items[i].first_track,
                  trace->gpus.items[i].end_track);
    if (trace->counters.count || trace_has_unloaded_counters(trace))
        ARRAY_PUSH(lanes->list, (Lane){LANE_COUNTERS, 0, true});
    for (uint32_t i = 0;
         i < trace->counters.count && !bitset_has(lanes->folded, counters_bit(trace)); i++)
        if (trace->counters.items[i].peak > 0)
            ARRAY_PUSH(lanes->list, (Lane){LANE_COUNTER, i, true});
    for (size_t i = 0; i < trace->processes.count; i++) {
        const Process *process = &trace->processes.items[lanes->processes[i]];
        add_group(lanes, subset, (Lane){LANE_PROCESS, lanes->processes[i], true},
                  process->first_track, process->end_track);
    }
}

bool lane_is_folded(const Lanes *lanes, Lane lane)
{
    return bitset_has(lanes->folded, bit_of(lanes->trace, lane));
}

Lane lanes_toggle(Lanes *lanes, Lane lane)
{
    const Trace *trace = lanes->trace;
    const Track *track =
        lane.type == LANE_ROW ? &trace->tracks.items[trace->rows.items[lane.index].track] : NULL;
    Lane toggled = track && track->row_count > 1 ? (Lane){LANE_ROW, track->first_row, true}
                                                 : group_of(trace, lane);
    if (lane_is_folded(lanes, toggled))
        bitset_remove(lanes->folded, bit_of(trace, toggled));
    else
        bitset_add(lanes->folded, bit_of(trace, toggled));
    return toggled;
}

void lanes_reveal(Lanes *lanes, EventId event)
{
    Lane lane = {LANE_ROW, event_row(lanes->trace, event), true};
    bitset_remove(lanes->folded, bit_of(lanes->trace, lane));
    bitset_remove(lanes->folded, bit_of(lanes->trace, group_of(lanes->trace, lane)));
}

size_t lanes_find(const Lanes *lanes, Lane lane)
{
    Lane group = group_of(lanes->trace, lane);
    size_t nearest = 0;
    for (size_t i = 0; i < lanes->list.count; i++) {
        Lane other = lanes->list.items[i];
        if (other.type == lane.type && other.index == lane.index)
            return i;
        bool is_same_track = other.type == LANE_ROW && other.has_label &&
                             bit_of(lanes->trace, other) == bit_of(lanes->trace, lane);
        if (is_same_track || (other.type == group.type && other.index == group.index))
            nearest = i;
    }
    return nearest;
}

void lane_rows(const Trace *trace, Lane lane, uint32_t *first_row, uint32_t *row_count)
{
    *first_row = lane.type == LANE_ROW ? lane.index : 0;
    *row_count = lane.type == LANE_ROW;
    if (lane.type != LANE_GPU && lane.type != LANE_PROCESS)
        return;
    uint32_t first = lane.type == LANE_GPU ? trace->gpus.items[lane.index].first_track
                                           : trace->processes.items[lane.index].first_track;
    uint32_t end = lane.type == LANE_GPU ? trace->gpus.items[lane.index].end_track
                                         : trace->processes.items[lane.index].end_track;
    *first_row = trace->tracks.items[first].first_row;
    *row_count = trace->tracks.items[end - 1].first_row + trace->tracks.items[end - 1].row_count -
                 *first_row;
}
