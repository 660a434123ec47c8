/* Finds when each step finishes, and which take much longer than the others. */
#include "gpuscope/analysis/periods.h"

#include "gpuscope/base/sort.h"
#include "gpuscope/query/frameworks.h"

enum { FEWEST_FOR_OUTLIERS = 4 };
#define OUTLIER_FACTOR 1.5
/* Of inferred steps, this share must take input or update weights for them to count as real. */
#define LEAST_EVIDENT_SHARE 0.75

typedef struct {
    int64_t finish;
    bool has_work;
    bool is_evident; /* it does what a step does once, and a layer does not */
} StepEnd;

static uint64_t *find_optimizer_names(const Trace *trace)
{
    uint64_t *names = bitset_new(names_count(&trace->names));
    for (NameId name = 0; name < names_count(&trace->names); name++)
        if ((trace->names.kinds.items[name] & KINDS(KIND_KERNEL)) &&
            framework_is_optimizer_kernel(trace_text(trace, name)))
            bitset_add(names, name);
    return names;
}

static bool is_evidence(const Trace *trace, const uint64_t *optimizer_names, EventId work)
{
    if (event_kind(trace, work) == KIND_MEMCPY)
        return event_payload(trace, work)->direction == COPY_TO_DEVICE;
    return bitset_has(optimizer_names, trace->events.name[work]);
}

static StepEnd *find_ends(const Selection *selection, const Steps *steps)
{
    const Trace *trace = selection->trace;
    StepEnd *ends = memory_zeroed(steps->list.count, sizeof *ends);
    for (size_t i = 0; i < steps->list.count; i++)
        ends[i].finish = steps->list.items[i].time.end;
    uint64_t *optimizer_names = steps->is_inferred ? find_optimizer_names(trace) : NULL;
    Subset everything = {.catalog = selection->catalog};
    Selection whole = selection_of(&everything, ALL_TIME, selection->progress);
    for (Walk walk = walk_start(&whole, steps->list.count ? WORK_KINDS : 0); walk_next(&walk);) {
        uint32_t step = steps_of_event(steps, trace, walk.track, walk.event);
        if (step == NO_STEP)
            continue;
        ends[step].finish = MAX(ends[step].finish, event_end(trace, walk.event));
        ends[step].has_work = true;
        ends[step].is_evident |= optimizer_names && is_evidence(trace, optimizer_names, walk.event);
    }
    free(optimizer_names);
    return ends;
}

/* In a window, the next step's work is the only sign that a step's own did not go on beyond it. */
static bool is_whole(const Trace *trace, const Steps *steps, const StepEnd *ends, size_t index)
{
    if (!trace_is_window(trace))
        return true;
    return steps->list.items[index].time.start >= trace->window.start &&
           index + 1 < steps->list.count && ends[index + 1].has_work;
}

static void find_outliers(const Selection *selection, const Steps *steps, Periods *periods)
{
    NumberArray lengths = {0};
    for (size_t i = 0; i < steps->list.count; i++)
        if (periods->items[i].is_known && selection_has_step(selection, &steps->list.items[i]))
            ARRAY_PUSH(lengths, range_length(periods->items[i].time));
    if (lengths.count >= FEWEST_FOR_OUTLIERS)
        periods->usual = sort_median(lengths.items, lengths.count);
    ARRAY_FREE(lengths);
    for (size_t i = 0; i < steps->list.count; i++) {
        Period *period = &periods->items[i];
        period->is_outlier = period->is_known && !steps->list.items[i].begins_capture &&
                             ratio(range_length(period->time), periods->usual) > OUTLIER_FACTOR;
    }
}

Periods periods_measure(const Selection *selection)
{
    const Steps *steps = catalog_steps(selection->catalog);
    StepEnd *ends = find_ends(selection, steps);
    Periods periods = {.items = memory_zeroed(steps->list.count, sizeof(Period))};
    int64_t evident = 0;
    for (size_t i = 0; i < steps->list.count; i++) {
        const Step *step = &steps->list.items[i];
        Period *period = &periods.items[i];
        bool is_first = i == 0 || step->begins_capture;
        int64_t start = is_first ? step->time.start : period[-1].time.end;
        period->time = (Range){start, MAX(start, ends[i].finish)};
        period->is_whole = is_whole(selection->trace, steps, ends, i);
        period->is_known = period->is_whole &&
                           (is_first ? !trace_is_window(selection->trace) : period[-1].is_whole);
        evident += ends[i].is_evident;
    }
    free(ends);
    periods.may_be_layers =
        steps->is_inferred && ratio(evident, (int64_t)steps->list.count) < LEAST_EVIDENT_SHARE;
    if (!periods.may_be_layers && !catalog_is_blind(selection->catalog))
        find_outliers(selection, steps, &periods);
    return periods;
}
