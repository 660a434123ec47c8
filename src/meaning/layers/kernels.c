/* Finds layers in the sequence of a step's kernels. Most kernels of a layer run once in it, so the
 * commonest count of a name is the number of layers, and one such name marks each of them. */
#include "finders.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/meaning/families.h"

/* Marks this much further apart than usual are in different passes through the model. */
#define PASS_GAP 2.5
#define LEAST_STREAM_SHARE 0.1
#define LENGTH_TOLERANCE 0.15
#define LEAST_REGULAR_SHARE 0.66

typedef struct {
    Layers *layers;
    const Catalog *catalog;
    const Trace *trace;
    IndexArray kernels; /* of one step on one GPU */
    uint32_t *counts;   /* for each name; zeros between uses */
    bool has_backward;
} LayerSearch;

/* Places among the kernels. */
typedef struct {
    size_t first, end;
} KernelPlaces;

/* One pass through the layers. */
typedef struct {
    const uint32_t *marks; /* the place of one kernel in each */
    size_t count;
} LayerPass;

static NameId name_at(const LayerSearch *search, size_t place)
{
    return search->trace->events.name[search->kernels.items[place]];
}

static Family family_at(const LayerSearch *search, size_t place)
{
    return catalog_kernel_sort(search->catalog, name_at(search, place)).id;
}

/* The count that most names have. Where the first layers differ from the rest, the attention that
 * all of them have runs somewhat more often than that. And a norm that is made of many small
 * kernels runs a few times for each attention, and once more at the end. */
static uint32_t commonest_count(const LayerSearch *search, KernelPlaces places)
{
    NumberMap kernels = {0}; /* by count, how many kernels there are of names with it */
    for (size_t i = places.first; i < places.end; i++) {
        uint32_t count = search->counts[name_at(search, i)];
        number_map_set(&kernels, count, number_map_get(&kernels, count, 0) + 1);
    }
    uint32_t best = 0;
    int64_t most_names = 0;
    for (size_t i = 0; i < kernels.values.count; i++) {
        uint32_t count = (uint32_t)number_map_key(&kernels, i);
        int64_t names = kernels.values.items[i] / count;
        if (count >= FEWEST_LAYERS &&
            (names > most_names || (names == most_names && count < best))) {
            best = count;
            most_names = names;
        }
    }
    number_map_free(&kernels);
    uint32_t chosen = best;
    for (size_t i = places.first; i < places.end; i++) {
        uint32_t count = search->counts[name_at(search, i)];
        if (family_at(search, i) != FAMILY_ATTENTION)
            continue;
        if (count == best)
            return best;
        if (count >= FEWEST_LAYERS && best > 2 * count && best % count == 1)
            return count;
        chosen = count > chosen && count < best + best / 2 ? count : chosen;
    }
    return chosen;
}

/* The places of a name that has the wanted count, or with 0 the commonest. It is attention's if
 * that has it, since a name that also runs outside the layers may have it by chance. */
static IndexArray find_marks(LayerSearch *search, KernelPlaces places, uint32_t wanted)
{
    for (size_t i = places.first; i < places.end; i++)
        search->counts[name_at(search, i)]++;
    wanted = wanted ? wanted : commonest_count(search, places);
    size_t chosen = places.end;
    for (size_t i = places.first; i < places.end; i++) {
        if (search->counts[name_at(search, i)] != wanted)
            continue;
        bool is_attention = family_at(search, i) == FAMILY_ATTENTION;
        chosen = chosen == places.end || is_attention ? i : chosen;
        if (is_attention)
            break;
    }
    IndexArray marks = {0};
    for (size_t i = places.first; i < places.end; i++) {
        search->counts[name_at(search, i)] = 0;
        if (chosen < places.end && name_at(search, i) == name_at(search, chosen))
            ARRAY_PUSH(marks, (uint32_t)i);
    }
    return marks;
}

/* How many kernels of a layer come before its mark: as many as the first two layers have in common
 * there. The first norm has no residual to add, and so may be another kernel than the later ones.
 */
static size_t find_lead(const LayerSearch *search, LayerPass pass, size_t first)
{
    const uint32_t *marks = pass.marks;
    size_t most = MIN(marks[0] - first, (size_t)(marks[1] - marks[0] - 1));
    size_t lead = 0;
    for (; lead < most; lead++) {
        size_t own = marks[0] - lead - 1;
        size_t next = marks[1] - lead - 1;
        if (name_at(search, own) == name_at(search, next))
            continue;
        bool is_norm = family_at(search, own) == family_at(search, next) &&
                       (family_at(search, own) == FAMILY_NORMALIZATION ||
                        family_at(search, own) == FAMILY_FUSED);
        return lead + is_norm;
    }
    return lead;
}

/* The last layer is as long as the one before it, or where two kinds take turns as the one before
 * that. Returns the places that the layers cover. */
static KernelPlaces place_pass(const LayerSearch *search, LayerPass pass, KernelPlaces limits,
                               size_t before)
{
    size_t lead = find_lead(search, pass, limits.first);
    const uint32_t *last = &pass.marks[pass.count - 1];
    KernelPlaces all = {pass.marks[0] - lead, MIN(*last - lead + last[-1] - last[-2], limits.end)};
    for (size_t i = 0; i < pass.count; i++) {
        size_t first = pass.marks[i] - MIN(lead, i ? pass.marks[i] - pass.marks[i - 1] - 1 : lead);
        size_t end = i + 1 < pass.count ? pass.marks[i + 1] : all.end;
        size_t layer = before && search->has_backward ? pass.count - 1 - i : i;
        for (size_t place = first; place < end; place++)
            place_in_layer(search->layers, search->kernels.items[place], (int64_t)layer,
                           (int64_t)(before + place - first));
    }
    return all;
}

static int64_t usual_length(const IndexArray *marks)
{
    AUTO_FREE NumberArray lengths = {0};
    for (size_t i = 1; i < marks->count; i++)
        ARRAY_PUSH(lengths, marks->items[i] - marks->items[i - 1]);
    return sort_median(lengths.items, lengths.count);
}

/* Whether most layers are as long as the last one or, where two kinds take turns, the one before.
 */
static bool is_regular(LayerPass pass)
{
    int64_t regular = 0;
    const uint32_t *marks = pass.marks;
    for (size_t i = 2; i < pass.count; i++) {
        int64_t length = marks[i] - marks[i - 1];
        int64_t difference = llabs(length - (marks[i - 1] - marks[i - 2]));
        if (i > 2)
            difference = MIN(difference, llabs(length - (marks[i - 2] - marks[i - 3])));
        regular += ratio(difference, length) <= LENGTH_TOLERANCE;
    }
    return pass.count >= FEWEST_LAYERS &&
           ratio(regular, (int64_t)pass.count - 2) >= LEAST_REGULAR_SHARE;
}

/* What follows a pass may be the backward pass through the same layers. */
static void place_return(LayerSearch *search, KernelPlaces rest, size_t layers, size_t length)
{
    size_t end = rest.first;
    while (end < rest.end && family_at(search, end) != FAMILY_OPTIMIZER)
        end++;
    AUTO_FREE IndexArray marks = find_marks(search, rest, (uint32_t)layers);
    /* The optimizer follows the last of them, unless it runs all through the backward pass. */
    if (marks.count && end > ARRAY_LAST(marks))
        rest.end = end;
    if (marks.count && usual_length(&marks) > 1)
        place_pass(search, (LayerPass){marks.items, marks.count}, rest, length);
}

/* What runs beside the model, as communication or the next step's preparation does, would blur the
 * order of its kernels. */
static void drop_side_streams(LayerSearch *search)
{
    IndexArray *kernels = &search->kernels;
    AUTO(number_map_free) NumberMap counts = {0};
    AUTO_FREE IndexArray streams = {0};
    for (size_t i = 0; i < kernels->count; i++) {
        bool is_next = i && kernels->items[i] == kernels->items[i - 1] + 1;
        uint32_t stream =
            is_next ? ARRAY_LAST(streams)
                    : search->trace->rows.items[event_row(search->trace, kernels->items[i])].track;
        ARRAY_PUSH(streams, stream);
        number_map_set(&counts, stream, number_map_get(&counts, stream, 0) + 1);
    }
    size_t kept = 0;
    for (size_t i = 0; i < streams.count; i++)
        if (ratio(number_map_get(&counts, streams.items[i], 0), (int64_t)streams.count) >=
            LEAST_STREAM_SHARE)
            kernels->items[kept++] = kernels->items[i];
    kernels->count = kept;
}

static void search_step(LayerSearch *search)
{
    drop_side_streams(search);
    KernelPlaces rest = {0, search->kernels.count};
    IndexArray marks = find_marks(search, rest, 0);
    int64_t length = marks.count ? usual_length(&marks) : 0;
    bool are_layers =
        length > 1 && ratio(length * (int64_t)marks.count, (int64_t)rest.end) >= LEAST_LAYER_SHARE;
    for (size_t first = 0, end = 1; are_layers && first < marks.count; first = end++) {
        while (end < marks.count &&
               ratio(marks.items[end] - marks.items[end - 1], length) < PASS_GAP)
            end++;
        if (!is_regular((LayerPass){marks.items + first, end - first}))
            continue;
        rest.end = end < marks.count ? marks.items[end] : search->kernels.count;
        rest.first = place_pass(search, (LayerPass){marks.items + first, end - first}, rest, 0).end;
        if (search->has_backward)
            place_return(search, rest, end - first, (size_t)length);
    }
    ARRAY_FREE(marks);
    search->kernels.count = 0;
}

/* A stretch of one GPU's work. The steps that begin in it are searched to their ends. */
typedef struct {
    const Gpu *gpu;
    size_t first, end;
    int64_t layer_count;
} WorkStretch;

typedef struct {
    LayerSearch common;
    ARRAY(WorkStretch) stretches;
} LayerSearches;

/* False for work that is not searched. `track` is kept from call to call. */
static bool find_step(const LayerSearch *search, EventId work, const Track **track, uint32_t *step)
{
    const Steps *steps = &search->catalog->steps;
    if (event_kind(search->trace, work) != KIND_KERNEL)
        return false;
    if (work < (*track)->first || work >= (*track)->end)
        *track = event_track(search->trace, work);
    *step = steps->may_be_layers ? NO_STEP : steps_of_event(steps, search->trace, *track, work);
    return *step != NO_STEP || !steps->are_timed;
}

/* The place of the first kernel in the stretch that begins a step, or its end. */
static size_t find_first_step(const LayerSearch *search, const WorkStretch *stretch)
{
    const EventId *work = stretch->gpu->work;
    const Track *track = &search->trace->tracks.items[stretch->gpu->first_track];
    uint32_t step = NO_STEP;
    size_t place = stretch->first;
    while (place < stretch->end && !find_step(search, work[place], &track, &step))
        place++;
    uint32_t earlier = NO_STEP;
    bool has_earlier = false;
    for (size_t i = stretch->first; place < stretch->end && !has_earlier && i-- > 0;)
        has_earlier = find_step(search, work[i], &track, &earlier);
    while (has_earlier && place < stretch->end &&
           (!find_step(search, work[place], &track, &step) || step == earlier))
        place++;
    return place;
}

static void search_stretch(void *context, size_t index)
{
    const LayerSearches *searches = context;
    WorkStretch *stretch = &searches->stretches.items[index];
    Layers own = {.places = searches->common.layers->places};
    LayerSearch search = searches->common;
    search.layers = &own;
    search.counts = memory_zeroed(names_count(&search.trace->names), sizeof(uint32_t));
    const Gpu *gpu = stretch->gpu;
    const Track *track = &search.trace->tracks.items[gpu->first_track];
    size_t first = find_first_step(&search, stretch);
    uint32_t current = NO_STEP;
    for (size_t i = first; first < stretch->end && i < gpu->work_count; i++) {
        uint32_t step = NO_STEP;
        if (!find_step(&search, gpu->work[i], &track, &step))
            continue;
        if (step != current && i >= stretch->end)
            break;
        if (step != current)
            search_step(&search);
        current = step;
        ARRAY_PUSH(search.kernels, gpu->work[i]);
    }
    search_step(&search);
    stretch->layer_count = own.count;
    ARRAY_FREE(search.kernels);
    memory_free(search.counts);
}

void layers_find_by_kernels(Layers *layers, const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    const Steps *steps = catalog_steps(catalog);
    size_t names = names_count(&trace->names);
    LayerSearches searches = {
        .common = {layers, catalog, trace,
                   .has_backward = bitset_next(catalog->autograd_names, 0, names) < names}};
    for (size_t i = 0; i < steps->spans.count; i++)
        searches.common.has_backward |= steps->spans.items[i].updates_weights;
    FOR_EACH (const Gpu, gpu, trace->gpus)
        for (size_t first = 0; first < gpu->work_count; first += PARALLEL_SPAN)
            ARRAY_PUSH(
                searches.stretches,
                (WorkStretch){gpu, first, .end = MIN(first + PARALLEL_SPAN, gpu->work_count)});
    parallel_for(trace->jobs, searches.stretches.count, search_stretch, &searches);
    for (size_t i = 0; i < searches.stretches.count; i++)
        layers->count = MAX(layers->count, searches.stretches.items[i].layer_count);
    ARRAY_FREE(searches.stretches);
}
