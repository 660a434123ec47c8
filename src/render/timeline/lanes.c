/* Lists the timeline's lanes, and folds those that do not fit. */
#include "gpuscope/render/lanes.h"

#include "../parts.h"
#include "gpuscope/base/search.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/meaning/layers.h"
#include <string.h>

enum {
    MOST_OPEN_COUNTERS = 3,
    MOST_THREADS = 3,
    MOST_STREAMS = 6,
    MOST_MAIN_ROWS = 12,
    MOST_OTHER_ROWS = 3,
    MOST_MEMORY_LINES = 12,
    HEIGHT_FOR_COUNTERS = 14,
};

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

/* A LANE_MORE has the bit of its first track, in a second run of them. */
static size_t more_bit(const Trace *trace, size_t track)
{
    return track_bit(trace, trace->tracks.count + track);
}

static size_t bit_of(const Trace *trace, Lane lane)
{
    switch (lane.type) {
    case LANE_GPU:
    case LANE_PHASE:
    case LANE_MODULE:
        return lane.index;
    case LANE_PROCESS:
        return process_bit(trace, lane.index);
    case LANE_ROW:
        return track_bit(trace, trace->rows.items[lane.index].track);
    case LANE_MORE:
        return more_bit(trace, lane.index);
    default:
        return counters_bit(trace);
    }
}

static Lane group_of(const Trace *trace, Lane lane)
{
    if (lane.type == LANE_COUNTER)
        return lane_of(LANE_COUNTERS, 0);
    if (lane.type == LANE_PHASE || lane.type == LANE_MODULE)
        return lane_of(LANE_GPU, lane.index);
    if (lane.type != LANE_ROW && lane.type != LANE_MORE)
        return lane;
    const Track *track =
        &trace->tracks
             .items[lane.type == LANE_ROW ? trace->rows.items[lane.index].track : lane.index];
    return track_is_on_gpu(track) ? lane_of(LANE_GPU, track->gpu)
                                  : lane_of(LANE_PROCESS, track->process);
}

/* The tracks of a GPU or a process. */
typedef struct {
    uint32_t first, end;
} Tracks;

static Tracks tracks_of(const Trace *trace, Lane group)
{
    if (group.type == LANE_GPU)
        return (Tracks){trace->gpus.items[group.index].first_track,
                        trace->gpus.items[group.index].end_track};
    const Process *process = &trace->processes.items[group.index];
    return (Tracks){process->first_track, process->end_track};
}

/* The rows that a folded track may take. */
static size_t row_budget(const Lanes *lanes, const Catalog *catalog, uint32_t track)
{
    if (catalog_main_thread(catalog, lanes->trace->tracks.items[track].process) == track)
        return (size_t)CLAMP(lanes->height / 4, 2, MOST_MAIN_ROWS);
    return (size_t)CLAMP(lanes->height / 8, 1, MOST_OTHER_ROWS);
}

static bool has_phase_lane(const Lanes *lanes)
{
    return (lanes->contents & HAS_PHASES) && (lanes->contents & HAS_LAUNCHES);
}

/* What the line of modules has, or NULL. */
static const char *module_lane_label(const Lanes *lanes)
{
    const Layers *layers = catalog_known_layers(lanes->reader->catalog);
    if ((lanes->contents & HAS_MODULES) && (lanes->contents & HAS_LAUNCHES))
        return "module";
    if (layers && layers->count)
        return "layer";
    return (lanes->contents & HAS_OWN_RANGES) && (lanes->contents & HAS_LAUNCHES) ? "range" : NULL;
}

/* Returns the most lines that the group then takes. */
static size_t fold_tracks(Lanes *lanes, const Subset *subset, Lane group)
{
    const Trace *trace = lanes->trace;
    Tracks tracks = tracks_of(trace, group);
    size_t most = MOST_THREADS;
    if (group.type == LANE_GPU)
        most = CLAMP((size_t)lanes->height / (4 * trace->gpus.count), 2, MOST_STREAMS);
    mark_minor_tracks(lanes->minor, subset, tracks.first, tracks.end, most);
    size_t lines = 1 + (bitset_next(lanes->minor, tracks.first, tracks.end) < tracks.end);
    if (group.type == LANE_GPU)
        lines += has_phase_lane(lanes) + (size_t)(module_lane_label(lanes) != NULL);
    for (uint32_t i = tracks.first; i < tracks.end; i++) {
        bitset_add(lanes->folded, track_bit(trace, i));
        bitset_add(lanes->folded, more_bit(trace, i));
        if (!bitset_has(lanes->minor, i))
            lines += MIN(trace->tracks.items[i].row_count, row_budget(lanes, subset->catalog, i));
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

/* Returns the lines that they take. */
static size_t fold_gpus(Lanes *lanes, const Subset *subset)
{
    size_t count = lanes->trace->gpus.count;
    size_t lines = 0;
    for (uint32_t i = 0; i < count; i++)
        lines += fold_tracks(lanes, subset, lane_of(LANE_GPU, i));
    if (count < 2 || lines <= (size_t)lanes->height * 2 / 3)
        return lines;
    for (size_t i = 0; i < count; i++)
        bitset_add(lanes->folded, i);
    return count;
}

static void fold_processes(Lanes *lanes, const Subset *subset, size_t lines)
{
    const Trace *trace = lanes->trace;
    bool has_open_process = false;
    for (size_t i = 0; i < trace->processes.count; i++) {
        uint32_t index = lanes->processes[i];
        size_t own = fold_tracks(lanes, subset, lane_of(LANE_PROCESS, index));
        /* Python frames alone are a helper's, such as a progress bar's. */
        KindSet telling =
            (SCOPE_KINDS | KINDS(KIND_API)) & ~(has_open_process ? KINDS(KIND_PYTHON) : 0);
        bool has_work = !trace->gpus.count || (trace->processes.items[index].kinds & telling);
        bool is_open = has_work && lines + (has_open_process ? own : 2) <= (size_t)lanes->height;
        if (!is_open)
            bitset_add(lanes->folded, process_bit(trace, index));
        has_open_process |= is_open;
        lines += is_open ? own : 1;
    }
}

void lanes_init(Lanes *lanes, const Subset *subset, int height)
{
    const Trace *trace = subset->catalog->trace;
    *lanes =
        (Lanes){.height = MAX(height, 0),
                .processes = sort_sequence(0, trace->processes.count, compare_processes, trace),
                .folded = bitset_new(more_bit(trace, trace->tracks.count)),
                .minor = bitset_new(trace->tracks.count),
                .reader = memory_zeroed(1, sizeof(FieldReader)),
                .operators = memory_zeroed(1, sizeof(Ancestry))};
    lanes_use(lanes, subset->catalog);
    size_t most_counters = trace->gpus.count ? MOST_OPEN_COUNTERS : (size_t)lanes->height / 2;
    if (trace->counters.count > most_counters || trace_has_unloaded_counters(trace) ||
        (trace->gpus.count && lanes->height < HEIGHT_FOR_COUNTERS))
        bitset_add(lanes->folded, counters_bit(trace));
    fold_processes(lanes, subset, fold_gpus(lanes, subset));
}

void lanes_use(Lanes *lanes, const Catalog *catalog)
{
    field_reader_free(lanes->reader);
    *lanes->reader = field_reader_start(catalog);
    lanes->trace = catalog->trace;
    lanes->contents = catalog_contents(catalog);
    frame_finder_free(lanes->frames);
    lanes->frames = frame_finder_new(catalog);
    ancestry_free(lanes->operators);
    *lanes->operators = ancestry_of_kinds(catalog, TO_FORWARD_PASS, KINDS(KIND_OP));
    lanes->operators->prefers_outermost = true;
}

void lanes_free(Lanes *lanes)
{
    ARRAY_FREE(lanes->list);
    memory_free(lanes->folded);
    memory_free(lanes->minor);
    memory_free(lanes->processes);
    field_reader_free(lanes->reader);
    memory_free(lanes->reader);
    ancestry_free(lanes->operators);
    memory_free(lanes->operators);
    frame_finder_free(lanes->frames);
}

typedef struct {
    Lanes *lanes;
    const Subset *subset;
    Viewport viewport;
    uint32_t kept_row;
} LaneListing;

static bool has_members(const Subset *subset, EventId first, EventId end)
{
    return subset_next(subset, first, end) < end;
}

static void insert_in_order(IndexArray *rows, uint32_t row, uint32_t *hidden)
{
    size_t place = 0;
    BINARY_SEARCH(place, rows->count, rows->items[probe] < row);
    if (place < rows->count && rows->items[place] == row)
        return;
    ARRAY_PUSH(*rows, row);
    memmove(rows->items + place + 1, rows->items + place, (rows->count - 1 - place) * sizeof row);
    rows->items[place] = row;
    *hidden -= *hidden > 0;
}

/* A track with nothing in view keeps one line, so that tracks stay where they are. */
static void add_track(const LaneListing *listing, uint32_t index)
{
    Lanes *lanes = listing->lanes;
    const Track *track = &lanes->trace->tracks.items[index];
    size_t budget = row_budget(lanes, listing->subset->catalog, index);
    bool is_folded =
        bitset_has(lanes->folded, track_bit(lanes->trace, index)) && track->row_count > 1;
    AUTO_FREE IndexArray rows = {0};
    uint32_t hidden =
        is_folded ? choose_rows(&rows, listing->subset, track, listing->viewport, budget) : 0;
    for (uint32_t i = track->first_row; i < track->first_row + track->row_count; i++) {
        const Row *row = &lanes->trace->rows.items[i];
        bool is_wanted = !is_folded || !rows.count || i == listing->kept_row;
        if (is_wanted && has_members(listing->subset, row->first, row->end))
            insert_in_order(&rows, i, &hidden);
    }
    for (size_t i = 0; i < rows.count; i++)
        ARRAY_PUSH(lanes->list, (Lane){LANE_ROW, rows.items[i], i == 0, hidden, 0, 1});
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
    return track_does_real_work(track) ? WORKING_THREAD : OTHER_TRACK;
}

static void add_tracks(const LaneListing *listing, Tracks tracks, bool are_minor)
{
    for (Prominence turn = 0; turn < PROMINENCE_COUNT; turn++)
        for (uint32_t i = tracks.first; i < tracks.end; i++)
            if (bitset_has(listing->lanes->minor, i) == are_minor &&
                prominence(listing->subset->catalog, i) == turn)
                add_track(listing, i);
}

/* What a filter leaves is not hidden behind a line of its own. */
static void add_minor_tracks(const LaneListing *listing, Tracks tracks, bool are_alone)
{
    Lanes *lanes = listing->lanes;
    Lane more = lane_of(LANE_MORE, (uint32_t)bitset_next(lanes->minor, tracks.first, tracks.end));
    bool says_more = false;
    for (uint32_t i = more.index; i < tracks.end; i++) {
        const Track *track = &lanes->trace->tracks.items[i];
        bool is_listed =
            bitset_has(lanes->minor, i) && has_members(listing->subset, track->first, track->end);
        more.hidden += is_listed;
        says_more |= is_listed && (track->type != TRACK_GPU_EXTRA || !has_phase_lane(lanes));
    }
    /* A GPU's copies of the host's ranges only repeat its steps and phases. */
    if (more.hidden && !says_more && !are_alone && lane_is_folded(lanes, more))
        return;
    bool has_line = more.hidden && !are_alone;
    if (has_line)
        ARRAY_PUSH(lanes->list, more);
    if (more.hidden && (!has_line || !lane_is_folded(lanes, more)))
        add_tracks(listing, tracks, true);
}

static void add_group(const LaneListing *listing, Lane header)
{
    Lanes *lanes = listing->lanes;
    Tracks tracks = tracks_of(lanes->trace, header);
    const Track *all = lanes->trace->tracks.items;
    bool is_shown =
        header.type == LANE_GPU
            ? bitset_has(listing->subset->gpus, header.index)
            : tracks.first < tracks.end &&
                  has_members(listing->subset, all[tracks.first].first, all[tracks.end - 1].end);
    if (!is_shown)
        return;
    ARRAY_PUSH(lanes->list, header);
    if (lane_is_folded(lanes, header))
        return;
    bool has_work = header.type == LANE_GPU && lanes->trace->gpus.items[header.index].work_count;
    if (has_work && has_phase_lane(lanes))
        ARRAY_PUSH(lanes->list, lane_of(LANE_PHASE, header.index));
    if (has_work && module_lane_label(lanes))
        ARRAY_PUSH(lanes->list, lane_of(LANE_MODULE, header.index));
    size_t before = lanes->list.count;
    add_tracks(listing, tracks, false);
    add_minor_tracks(listing, tracks, lanes->list.count == before);
}

/* A GPU's memory is stacked by role, which takes more than a line. */
static uint8_t lines_of_counter(const Lanes *lanes, const Counter *counter)
{
    const Trace *trace = lanes->trace;
    if (!counter->pool || trace->pools.items[counter->pool - 1].gpu_number < 0)
        return 1;
    size_t share = trace->gpus.count ? 6 * trace->gpus.count : 2 * trace->pools.count;
    return (uint8_t)CLAMP((size_t)lanes->height / share, 2, MOST_MEMORY_LINES);
}

static void add_counters(Lanes *lanes)
{
    const Trace *trace = lanes->trace;
    if (trace->counters.count || trace_has_unloaded_counters(trace))
        ARRAY_PUSH(lanes->list, lane_of(LANE_COUNTERS, 0));
    if (bitset_has(lanes->folded, counters_bit(trace)))
        return;
    for (uint32_t i = 0; i < trace->counters.count; i++) {
        uint8_t lines = lines_of_counter(lanes, &trace->counters.items[i]);
        for (uint8_t line = 0; line < lines && trace->counters.items[i].peak > 0; line++)
            ARRAY_PUSH(lanes->list, (Lane){LANE_COUNTER, i, !line, 0, line, lines});
    }
}

void lanes_build(Lanes *lanes, const Subset *subset, Viewport viewport, uint32_t kept_row)
{
    LaneListing listing = {lanes, subset, viewport, kept_row};
    lanes->list.count = 0;
    for (uint32_t i = 0; i < lanes->trace->gpus.count; i++)
        add_group(&listing, lane_of(LANE_GPU, i));
    add_counters(lanes);
    for (size_t i = 0; i < lanes->trace->processes.count; i++)
        add_group(&listing, lane_of(LANE_PROCESS, lanes->processes[i]));
}

bool lanes_show_steps(const Lanes *lanes)
{
    for (const Lane *lane = lanes->list.items;
         lane < lanes->list.items + lanes->list.count && lane->type != LANE_PROCESS; lane++)
        if (lane->type == LANE_GPU && !lane_is_folded(lanes, *lane))
            return true;
    return false;
}

bool lane_is_folded(const Lanes *lanes, Lane lane)
{
    return bitset_has(lanes->folded, bit_of(lanes->trace, lane));
}

Lane lanes_toggle(Lanes *lanes, Lane lane)
{
    const Trace *trace = lanes->trace;
    bool is_own = lane.type == LANE_MORE ||
                  (lane.type == LANE_ROW && (lane.hidden || !lane_is_folded(lanes, lane)));
    Lane toggled = is_own ? lane : group_of(trace, lane);
    if (toggled.type == LANE_ROW)
        toggled.index = trace->tracks.items[trace->rows.items[lane.index].track].first_row;
    if (lane_is_folded(lanes, toggled))
        bitset_remove(lanes->folded, bit_of(trace, toggled));
    else
        bitset_add(lanes->folded, bit_of(trace, toggled));
    return toggled;
}

void lanes_unfold_all(Lanes *lanes)
{
    for (size_t bit = 0; bit < more_bit(lanes->trace, lanes->trace->tracks.count); bit++)
        bitset_remove(lanes->folded, bit);
}

void lanes_reveal(Lanes *lanes, EventId event)
{
    const Trace *trace = lanes->trace;
    uint32_t row = event_row(trace, event);
    Lane group = group_of(trace, lane_of(LANE_ROW, row));
    Tracks tracks = tracks_of(trace, group);
    bitset_remove(lanes->folded, bit_of(trace, group));
    if (bitset_has(lanes->minor, trace->rows.items[row].track))
        bitset_remove(lanes->folded,
                      more_bit(trace, bitset_next(lanes->minor, tracks.first, tracks.end)));
}

size_t lanes_find(const Lanes *lanes, Lane lane)
{
    Lane group = group_of(lanes->trace, lane);
    size_t nearest = 0;
    for (size_t i = 0; i < lanes->list.count; i++) {
        Lane other = lanes->list.items[i];
        if (other.type == lane.type && other.index == lane.index && other.line == lane.line)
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
    if (lane.type == LANE_PHASE || lane.type == LANE_MODULE)
        lane.type = LANE_GPU;
    if (lane.type != LANE_GPU && lane.type != LANE_PROCESS)
        return;
    Tracks tracks = tracks_of(trace, lane);
    const Track *last = &trace->tracks.items[tracks.end - 1];
    *first_row = trace->tracks.items[tracks.first].first_row;
    *row_count = last->first_row + last->row_count - *first_row;
}

static void add_counter_label(Buffer *out, const Trace *trace, const Counter *counter)
{
    if (counter->gpu != NO_GPU && (trace->gpus.count > 1 || counter->unit == UNIT_BYTES))
        trace_add_gpu_label(out, trace, &trace->gpus.items[counter->gpu]);
    else if (counter->gpu == NO_GPU && trace->rank_count > 1)
        buffer_printf(out, "r%d", counter->rank);
    if (counter->gpu == NO_GPU && strcmp(trace_text(trace, counter->name), "memory") == 0)
        buffer_add(out, out->length ? " host" : "host");
    buffer_separate(out, " ");
    buffer_add(out, trace_text(trace, counter->name));
}

void lane_add_label(Buffer *out, const Lanes *lanes, Lane lane)
{
    const Trace *trace = lanes->trace;
    switch (lane.type) {
    case LANE_PHASE:
        buffer_add(out, "phase");
        break;
    case LANE_MODULE:
        buffer_add(out, module_lane_label(lanes) ? module_lane_label(lanes) : "");
        break;
    case LANE_GPU:
        trace_add_gpu_label(out, trace, &trace->gpus.items[lane.index]);
        break;
    case LANE_PROCESS:
        trace_add_process_label(out, trace, &trace->processes.items[lane.index]);
        break;
    case LANE_COUNTERS:
        buffer_add(out, "counters");
        break;
    case LANE_COUNTER:
        add_counter_label(out, trace, &trace->counters.items[lane.index]);
        break;
    case LANE_MORE:
        buffer_printf(out, "%u more", lane.hidden);
        break;
    case LANE_ROW:
        trace_add_track_label(out, trace,
                              &trace->tracks.items[trace->rows.items[lane.index].track]);
        if (lane.hidden)
            buffer_printf(out, " +%u", lane.hidden);
    }
}
