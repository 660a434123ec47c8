/* Chooses events by filter and step, indexes them, and walks over them. */
#include "gpuscope/query/selection.h"

#include <inttypes.h>

enum { EVENTS_BETWEEN_CHECKS = 1 << 15 };

static void start_with_everything(Subset *subset)
{
    size_t count = subset->catalog->trace->events.count;
    subset->members = bitset_new(count);
    memset(subset->members, 0xFF, count / 64 * sizeof *subset->members);
    subset->members[count / 64] = (UINT64_C(1) << count % 64) - 1;
}

static bool check_steps_exist(const Steps *steps, Range wanted, Error *error)
{
    Range numbers = NO_TIME;
    for (size_t i = 0; i < steps->list.count; i++) {
        Range number = {steps->list.items[i].number, steps->list.items[i].number};
        if (range_touches(number, wanted))
            return true;
        numbers = range_union(numbers, number);
    }
    if (!steps->list.count)
        return FAIL(error, "it has no step annotations and its kernels do not repeat; name the "
                           "ranges that are steps with --step-name, or use -s and -e");
    return FAIL(error, "it has no step %" PRId64 "; its steps are %" PRId64 " to %" PRId64,
                wanted.start, numbers.start, numbers.end);
}

typedef struct {
    Range everything, work;
} ChosenExtents;

typedef struct {
    Subset *subset;
    const Progress *progress;
    Range hull;             /* in which the host's events of the steps start */
    ChosenExtents *extents; /* for each span of events */
} StepChoice;

static Range hull_of(const Steps *steps, Range wanted)
{
    Range hull = NO_TIME;
    for (size_t i = 0; i < steps->list.count; i++)
        if (range_holds(wanted, steps->list.items[i].number))
            hull = range_union(hull, steps->list.items[i].time);
    return steps->recorded ? ALL_TIME : hull;
}

static void choose_in_row(const StepChoice *choice, Row row, ChosenExtents *extents)
{
    Subset *subset = choice->subset;
    const Trace *trace = subset->catalog->trace;
    const Steps *steps = catalog_steps(subset->catalog);
    const Track *track = &trace->tracks.items[row.track];
    if (track->type == TRACK_THREAD)
        row = row_touching(trace, &row, choice->hull);
    for (EventId event = row.first; event < row.end; event++) {
        uint32_t step = steps_of_event(steps, trace, track, event);
        if (step == NO_STEP || !range_holds(subset->steps, steps->list.items[step].number))
            continue;
        bitset_add(subset->members, event);
        extents->everything = range_union(extents->everything, event_range(trace, event));
        if (track->type == TRACK_STREAM)
            extents->work = range_union(extents->work, event_range(trace, event));
    }
}

static void choose_in_span(void *context, size_t first, size_t end)
{
    const StepChoice *choice = context;
    const Trace *trace = choice->subset->catalog->trace;
    ChosenExtents extents = {NO_TIME, NO_TIME};
    for (EventId event = (EventId)first; event < end && !progress_cancelled(choice->progress);) {
        const Row *row = &trace->rows.items[event_row(trace, event)];
        choose_in_row(choice, (Row){event, MIN(row->end, (EventId)end), row->track}, &extents);
        event = row->end;
    }
    choice->extents[first / PARALLEL_SPAN] = extents;
}

static void start_with_steps(Subset *subset, int jobs, const Progress *progress)
{
    size_t count = subset->catalog->trace->events.count;
    size_t spans = (count + PARALLEL_SPAN - 1) / PARALLEL_SPAN;
    subset->members = bitset_new(count);
    StepChoice choice = {subset, progress, hull_of(catalog_steps(subset->catalog), subset->steps),
                         memory_allocate(spans, sizeof(ChosenExtents))};
    parallel_spans(jobs, count, choose_in_span, &choice);
    ChosenExtents all = {NO_TIME, NO_TIME};
    for (size_t i = 0; i < spans; i++)
        all = (ChosenExtents){range_union(all.everything, choice.extents[i].everything),
                              range_union(all.work, choice.extents[i].work)};
    subset->step_extent = range_is_empty(all.work) ? all.everything : all.work;
    memory_free(choice.extents);
}

static bool choose_members(Subset *subset, Filter *filter, Range steps, int jobs,
                           Progress *progress, Error *error)
{
    const Trace *trace = subset->catalog->trace;
    for (size_t i = 0; i < trace->gpus.count; i++)
        if (filter_allows_gpu(filter, &trace->gpus.items[i]))
            bitset_add(subset->gpus, i);
    if (range_is_empty(steps) && filter_is_blank(filter))
        return true;
    if (range_is_empty(steps))
        start_with_everything(subset);
    else if (check_steps_exist(catalog_steps(subset->catalog), steps, error))
        start_with_steps(subset, jobs, progress);
    else
        return false;
    if (!filter_apply(filter, subset->catalog, subset->members, jobs, progress, &subset->notes,
                      error))
        return false;
    subset->count = 0;
    for (size_t word = 0; word < bitset_words(trace->events.count); word++)
        subset->count += (size_t)__builtin_popcountll(subset->members[word]);
    return true;
}

Subset *subset_new(const Catalog *catalog, Criteria criteria, int jobs, Progress *progress,
                   Error *error)
{
    Filter *filter = filter_parse(criteria.filter, error);
    if (!filter)
        return NULL;
    Subset *subset = memory_allocate(1, sizeof *subset);
    *subset = (Subset){.catalog = catalog,
                       .filter = filter,
                       .count = catalog->trace->events.count,
                       .gpus = bitset_new(catalog->trace->gpus.count),
                       .hides_work = filter_hides_work(filter),
                       .steps = criteria.steps,
                       .step_extent = ALL_TIME};
    if (!choose_members(subset, filter, criteria.steps, jobs, progress, error)) {
        subset_free(subset);
        subset = NULL;
    }
    return subset;
}

typedef struct {
    Subset *subset;
    int jobs;
} Indexing;

/* The tree is the last part; the others are the GPUs. */
static void index_part(void *context, size_t part)
{
    const Indexing *indexing = context;
    Subset *subset = indexing->subset;
    const Trace *trace = subset->catalog->trace;
    if (part == trace->gpus.count) {
        tree_build(&subset->tree, trace, subset->members, indexing->jobs);
        return;
    }
    const Gpu *gpu = &trace->gpus.items[part];
    coverage_build(&subset->coverages[part], subset->catalog, gpu, subset->members);
    if (subset->unchosen_too)
        coverage_build(&subset->unchosen_too[part], subset->catalog, gpu, NULL);
}

void subset_index(Subset *subset, int jobs)
{
    trace_require_needs(subset->catalog->trace, NEED_TIMELINE);
    size_t gpu_count = subset->catalog->trace->gpus.count;
    subset->coverages = memory_allocate(gpu_count, sizeof *subset->coverages);
    if (!range_is_empty(subset->steps) && !subset->hides_work)
        subset->unchosen_too = memory_allocate(gpu_count, sizeof *subset->unchosen_too);
    parallel_for(jobs, gpu_count + 1, index_part, &(Indexing){subset, jobs});
}

void subset_archive_index(Archive *archive, Subset *subset)
{
    const Trace *trace = subset->catalog->trace;
    tree_archive(archive, &subset->tree, trace);
    ARCHIVE_ITEMS(archive, subset->coverages, trace->gpus.count);
    for (size_t i = 0; i < trace->gpus.count; i++) {
        Coverage *coverage = &subset->coverages[i];
        coverage->catalog = subset->catalog;
        coverage->gpu = &trace->gpus.items[i];
        ARCHIVE_FIXED_ITEMS(archive, coverage->saves, coverage->save_count);
        ARCHIVE_FIXED_ITEMS(archive, coverage->save_times, coverage->save_count);
    }
}

void subset_free(Subset *subset)
{
    if (!subset)
        return;
    for (size_t i = 0; subset->coverages && i < subset->catalog->trace->gpus.count; i++) {
        coverage_free(&subset->coverages[i]);
        if (subset->unchosen_too)
            coverage_free(&subset->unchosen_too[i]);
    }
    memory_free(subset->unchosen_too);
    memory_free(subset->coverages);
    tree_free(&subset->tree);
    messages_free(&subset->notes);
    memory_free(subset->members);
    memory_free(subset->gpus);
    filter_free(subset->filter);
    memory_free(subset);
}

static int compare_moments(Moment first, Moment second)
{
    return first.time != second.time ? COMPARE(first.time, second.time)
                                     : COMPARE(first.event, second.event);
}

static EventId neighbour_in_row(const Subset *subset, const Row *row, Moment from, int direction)
{
    const Trace *trace = subset->catalog->trace;
    EventId first_tie = row_first_starting(trace, row, from.time);
    EventId end_of_ties = row_first_starting(trace, row, from.time + 1);
    if (direction > 0) {
        EventId next = subset_next(
            subset, from.event >= end_of_ties ? end_of_ties : MAX(from.event + 1, first_tie),
            row->end);
        return next < row->end ? next : NO_EVENT;
    }
    EventId end = CLAMP(from.event, first_tie, end_of_ties);
    if (subset->members)
        end = (EventId)bitset_previous(subset->members, row->first, end);
    return end > row->first ? end - 1 : NO_EVENT;
}

EventId subset_neighbour(const Subset *subset, uint32_t first_row, uint32_t row_count, Moment from,
                         int direction)
{
    const Trace *trace = subset->catalog->trace;
    Moment best = {0, NO_EVENT};
    for (uint32_t row = first_row; row < first_row + row_count; row++) {
        EventId event = neighbour_in_row(subset, &trace->rows.items[row], from, direction);
        if (event == NO_EVENT)
            continue;
        Moment moment = {trace->events.start[event], event};
        if (best.event == NO_EVENT || compare_moments(moment, best) * direction < 0)
            best = moment;
    }
    return best.event;
}

Selection selection_of(const Subset *subset, Range range, Progress *progress)
{
    return (Selection){subset->catalog->trace, subset->catalog, subset, range, progress,
                       .stage = STAGE_NONE};
}

Range selection_span(const Selection *selection)
{
    const Trace *trace = selection->trace;
    Range span = range_intersection(selection->range, selection->subset->step_extent);
    Range whole = trace_main_extent(trace);
    return (Range){span.start == -TIME_LIMIT ? whole.start : span.start,
                   span.end == TIME_LIMIT ? whole.end : span.end};
}

bool selection_has_gpu(const Selection *selection, size_t gpu)
{
    trace_require(selection->trace, (Demand){WORK_KINDS, NEED_TIMELINE});
    return (!selection->subset->gpus || bitset_has(selection->subset->gpus, gpu)) &&
           selection->trace->gpus.items[gpu].work_count;
}

size_t selection_gpu_count(const Selection *selection)
{
    size_t count = 0;
    for (size_t i = 0; i < selection->trace->gpus.count; i++)
        count += selection_has_gpu(selection, i);
    return count;
}

const Coverage *selection_coverage(const Selection *selection, size_t gpu)
{
    trace_require(selection->trace, (Demand){WORK_KINDS, NEED_TIMELINE});
    return &selection->subset->coverages[gpu];
}

Covered selection_covered(const Selection *selection, size_t gpu)
{
    return coverage_within(selection_coverage(selection, gpu), selection_span(selection));
}

const Coverage *selection_all_running(const Selection *selection, size_t gpu)
{
    const Coverage *selected = selection_coverage(selection, gpu);
    return selection->subset->unchosen_too ? &selection->subset->unchosen_too[gpu] : selected;
}

int64_t selection_recorded(const Selection *selection, size_t gpu)
{
    return gpu_recorded_time(&selection->trace->gpus.items[gpu], selection_span(selection));
}

int64_t selection_mean_recorded(const Selection *selection)
{
    int64_t span = range_length(selection_span(selection));
    int64_t paused = 0;
    int64_t count = 0;
    for (size_t i = 0; i < selection->trace->gpus.count; i++) {
        if (!selection_has_gpu(selection, i))
            continue;
        paused = saturating_add(paused, span - selection_recorded(selection, i));
        count++;
    }
    return span - rounded_mean(paused, count);
}

bool selection_has_place(const Selection *selection, int64_t rank, int64_t gpu)
{
    const Filter *filter = selection->subset->filter;
    return !filter || filter_allows_place(filter, rank, gpu);
}

bool selection_has_pool(const Selection *selection, const Pool *pool)
{
    return selection_has_place(selection, pool->rank, pool->gpu_number);
}

bool selection_has_step(const Selection *selection, const Step *step)
{
    Range numbers = selection->subset->steps;
    Range until_finished = {step->time.start, MAX(step->time.end, step->period.end)};
    return range_touches(until_finished, selection->range) &&
           (range_is_empty(numbers) || range_holds(numbers, step->number));
}

Walk walk_start(const Selection *selection, KindSet kinds)
{
    trace_require(selection->trace, (Demand){kinds, 0});
    return (Walk){.selection = selection, .kinds = kinds};
}

bool walk_resume(Walk *walk)
{
    const Selection *selection = walk->selection;
    const Trace *trace = selection->trace;
    walk->next = walk->pause;
    while (walk->next == walk->end) {
        if (walk->next_row == trace->rows.count)
            return false;
        const Row *row = &trace->rows.items[walk->next_row++];
        walk->track = &trace->tracks.items[row->track];
        if (!(walk->track->kinds & walk->kinds))
            continue;
        Row part =
            range_is_all(selection->range) ? *row : row_touching(trace, row, selection->range);
        walk->next = walk->pause = part.first;
        walk->end = part.end;
    }
    if (progress_cancelled(selection->progress))
        return false;
    walk->pause = walk->next + MIN(walk->end - walk->next, EVENTS_BETWEEN_CHECKS);
    progress_advance(selection->progress, walk->pause - walk->next);
    return true;
}

Range selection_drawn_span(const Selection *selection)
{
    Range span = selection_span(selection);
    if (range_is_empty(selection->subset->steps) ||
        !range_equals(span, selection->subset->step_extent))
        return span;
    const Steps *steps = catalog_steps(selection->catalog);
    for (size_t i = 0; i < steps->list.count; i++)
        if (range_holds(selection->subset->steps, steps->list.items[i].number))
            span = range_union(span, steps->list.items[i].period);
    return span;
}
