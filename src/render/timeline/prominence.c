/* Ranks tracks by how much they hold, and rows by how much of them can be read. */
#include "../parts.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/meaning/frameworks.h"

#include <stdlib.h>
#include <string.h>

enum {
    READABLE_CELLS = 6,     /* a bar this wide has room for a word */
    ALIKE_PARTS = 25,       /* rows look alike if they differ by less than this part */
    NEGLIGIBLE_PARTS = 200, /* a track is minor with less than this part of the fullest one */
    MOST_SURVEYED = 256,    /* rows of one track */
    SPARSE_PARTS = 25,      /* a row that is busy for less than this part of the view is dashes */
    PROBES = 8,             /* stretches of the view in which a row is looked at */
};

/* Such as a progress bar's thread, which sleeps in a few frames. */
static bool is_python_helper(const Track *track, const Track *main_thread)
{
    return track->kinds == KINDS(KIND_PYTHON) &&
           track->end - track->first < (main_thread->end - main_thread->first) / NEGLIGIBLE_PARTS;
}

/* A stream's busy time, or a thread's number of events; -1 for tracks that hold neither. */
static int64_t weigh_track(const Subset *subset, uint32_t index)
{
    const Trace *trace = subset->catalog->trace;
    const Track *track = &trace->tracks.items[index];
    uint32_t main_thread = catalog_main_thread(subset->catalog, track->process);
    if (main_thread == index)
        return INT64_MAX;
    if (main_thread != NO_TRACK && is_python_helper(track, &trace->tracks.items[main_thread]))
        return -1;
    if (track->type != TRACK_STREAM)
        return track_does_real_work(track) ? (int64_t)(track->end - track->first) : -1;
    Occupancy all;
    tree_sample_row(&subset->tree, &trace->rows.items[track->first_row],
                    (const int64_t[]){-TIME_LIMIT, TIME_LIMIT}, 1, &all);
    return all.busy;
}

static int compare_weights(const void *context, uint32_t first, uint32_t second)
{
    const int64_t *weights = context;
    return COMPARE(weights[second], weights[first]);
}

void mark_minor_tracks(uint64_t *minor, const Subset *subset, uint32_t first, uint32_t end,
                       size_t most)
{
    size_t count = end - first;
    if (!count)
        return;
    AUTO_FREE int64_t *weights = memory_allocate(count, sizeof *weights);
    int64_t fullest = 0;
    for (uint32_t i = 0; i < count; i++) {
        weights[i] = weigh_track(subset, first + i);
        fullest = MAX(fullest, weights[i] == INT64_MAX ? 0 : weights[i]);
    }
    AUTO_FREE uint32_t *order = sort_sequence(0, count, compare_weights, weights);
    size_t major = 1;
    /* Where no track weighs anything, as in a file of other events, the first ones stay. */
    while (major < MIN(count, most) &&
           (weights[order[major]] >= fullest / NEGLIGIBLE_PARTS || weights[order[0]] < 0))
        major++;
    /* A single stream takes no more room than a line about it, and says more. */
    bool are_streams =
        subset->catalog->trace->tracks.items[first + order[count - 1]].type == TRACK_STREAM;
    for (size_t i = major; i < count && count > major + are_streams; i++)
        bitset_add(minor, first + order[i]);
}

/* What a row holds of the view. */
typedef struct {
    uint32_t row;
    int64_t busy;
    int64_t readable; /* the sum, over the probes, of what their main event covers if it is wide */
    double interest;  /* of those events' names, from 0 to 1 */
    bool is_one_bar;  /* from one edge of the view to the other */
} Glance;

typedef ARRAY(Glance) Glances;

/* The program's own words say most, and a step's range only repeats the line of steps. */
static double interest_of(const Catalog *catalog, EventId event)
{
    static const double of_frames[] = {
        [FRAME_NONE] = 0.4, [FRAME_MODULE] = 0.7, [FRAME_LIBRARY] = 0.3, [FRAME_OWN] = 0.9};
    const Trace *trace = catalog->trace;
    Text name = text_of(event_name(trace, event));
    if (event_kind(trace, event) == KIND_PYTHON)
        return framework_is_plumbing(name) ? 0.1 : of_frames[frame_type(name)];
    if (event_kind(trace, event) != KIND_RANGE && event_kind(trace, event) != KIND_OP)
        return 1;
    if (steps_of_range(catalog_steps(catalog), trace, event) != NO_STEP)
        return 0.05;
    return event_kind(trace, event) == KIND_RANGE ? 1 : 0.8;
}

/* False if the row has nothing in view. */
static bool glance_at(const Subset *subset, uint32_t row, Viewport viewport, Glance *glance)
{
    const Trace *trace = subset->catalog->trace;
    int64_t edges[PROBES + 1];
    Occupancy probes[PROBES];
    for (int i = 0; i <= PROBES; i++)
        edges[i] = viewport_time(viewport, viewport.width * i / PROBES);
    tree_sample_row(&subset->tree, &trace->rows.items[row], edges, PROBES, probes);
    *glance = (Glance){.row = row};
    double weighted = 0;
    bool has_any = false;
    for (int i = 0; i < PROBES; i++) {
        if (probes[i].dominant == NO_EVENT)
            continue;
        has_any = true;
        glance->busy += probes[i].busy;
        Range time = event_range(trace, probes[i].dominant);
        if (range_length(time) / READABLE_CELLS < viewport.cell)
            continue;
        int64_t covered = range_length(range_intersection(time, (Range){edges[i], edges[i + 1]}));
        glance->readable += covered;
        weighted += (double)covered * interest_of(subset->catalog, probes[i].dominant);
    }
    glance->interest = glance->readable ? weighted / (double)glance->readable : 0;
    glance->is_one_bar = probes[0].dominant == probes[PROBES - 1].dominant;
    return has_any;
}

static bool look_alike(const Glance *outer, const Glance *inner)
{
    return outer->is_one_bar == inner->is_one_bar &&
           llabs(outer->busy - inner->busy) <= outer->busy / ALIKE_PARTS &&
           llabs(outer->readable - inner->readable) <= outer->readable / ALIKE_PARTS;
}

/* Events lie within those of the row above, so the first row that is too fine to read covers the
 * time of all below it. Returns how many rows have something in view. */
static uint32_t survey(Glances *kept, const Subset *subset, const Track *track, Viewport viewport)
{
    uint32_t in_view = 0;
    Glance first_alike = {0};
    for (uint32_t i = 0; i < MIN(track->row_count, MOST_SURVEYED); i++) {
        Glance glance;
        if (!glance_at(subset, track->first_row + i, viewport, &glance))
            continue;
        in_view++;
        bool is_sparse = glance.busy / viewport.cell < viewport.width / SPARSE_PARTS;
        if (kept->count && !glance.readable && (is_sparse || !ARRAY_LAST(*kept).readable))
            continue;
        if (!kept->count || !look_alike(&first_alike, &glance)) {
            ARRAY_PUSH(*kept, glance);
            first_alike = glance;
        } else if (glance.interest >= ARRAY_LAST(*kept).interest) {
            ARRAY_LAST(*kept) = glance;
        }
    }
    return in_view + track->row_count - MIN(track->row_count, MOST_SURVEYED);
}

/* A row says most where it names a part of the view and leaves the rest. */
static double worth(const Glance *glance, Viewport viewport)
{
    const double of_full_row = 0.35;
    const double of_one_bar = 0.02;
    double share = ratio(glance->readable, range_length(viewport_range(viewport)));
    bool is_full = share > 1 - 1.0 / ALIKE_PARTS;
    double weight = is_full ? of_full_row : share;
    return (is_full && glance->is_one_bar ? of_one_bar : weight) * glance->interest *
           glance->interest;
}

/* The last row is the finest, and always stays. */
static void drop_least_worth(Glances *kept, Viewport viewport)
{
    size_t least = 0;
    for (size_t i = 1; i + 1 < kept->count; i++)
        if (worth(&kept->items[i], viewport) < worth(&kept->items[least], viewport))
            least = i;
    kept->count--;
    memmove(&kept->items[least], &kept->items[least + 1], (kept->count - least) * sizeof(Glance));
}

uint32_t choose_rows(IndexArray *rows, const Subset *subset, const Track *track, Viewport viewport,
                     size_t most)
{
    AUTO_FREE Glances kept = {0};
    uint32_t in_view = survey(&kept, subset, track, viewport);
    while (kept.count > MAX(most, 2))
        drop_least_worth(&kept, viewport);
    /* In a single line, the outer names say more than the fine row does. */
    kept.count = MIN(kept.count, most);
    for (size_t i = 0; i < kept.count; i++)
        ARRAY_PUSH(*rows, kept.items[i].row);
    return in_view - (uint32_t)kept.count;
}
