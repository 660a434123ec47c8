/* Finds the steps that take much longer than the others, where that can be told. */
#include "gpuscope/analysis/periods.h"

#include "gpuscope/analysis/ranks.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/meaning/frameworks.h"
#include <math.h>

enum { FEWEST_FOR_START_UP = 3, FEWEST_FOR_OUTLIERS = 4 };
#define OUTLIER_FACTOR 1.5
#define MOST_OVERRUN_SHARE 0.25
/* Of inferred steps, this share must take input or update weights for them to count as real. */
#define LEAST_EVIDENT_SHARE 0.75

static uint64_t *find_optimizer_names(const Trace *trace)
{
    uint64_t *names = bitset_new(names_count(&trace->names));
    for (NameId name = 0; name < names_count(&trace->names); name++)
        if ((trace->names.kinds.items[name] & KINDS(KIND_KERNEL)) &&
            framework_is_optimizer_kernel(trace_text(trace, name)))
            bitset_add(names, name);
    return names;
}

/* Whether the work is of a sort that a step does, and a layer does not. */
static bool is_evidence(const Trace *trace, const uint64_t *optimizer_names, EventId work)
{
    if (event_kind(trace, work) == KIND_MEMCPY)
        return event_payload(trace, work)->direction == COPY_TO_DEVICE;
    return bitset_has(optimizer_names, trace->events.name[work]);
}

static bool may_be_layers(const Selection *selection, const Steps *steps)
{
    const Trace *trace = selection->trace;
    if (!steps->is_inferred || !steps->list.count)
        return false;
    if (trace->digested)
        return trace->digested->traits.may_be_layers;
    uint64_t *optimizer_names = find_optimizer_names(trace);
    uint64_t *evident = bitset_new(steps->list.count);
    int64_t count = 0;
    Subset everything = subset_of_everything(selection->catalog);
    Selection whole = selection_of(&everything, ALL_TIME, selection->progress);
    for (Walk walk = walk_start(&whole, WORK_KINDS); walk_next(&walk);) {
        uint32_t step = is_evidence(trace, optimizer_names, walk.event)
                            ? steps_of_event(steps, trace, walk.track, walk.event)
                            : NO_STEP;
        if (step != NO_STEP && !bitset_has(evident, step)) {
            bitset_add(evident, step);
            count++;
        }
    }
    free(evident);
    free(optimizer_names);
    return ratio(count, (int64_t)steps->list.count) < LEAST_EVIDENT_SHARE;
}

/* In a window, the next step's work is the only sign that a step's own did not go on beyond it. */
static bool is_whole(const Trace *trace, const Steps *steps, size_t index)
{
    if (!trace_is_window(trace))
        return true;
    return steps->list.items[index].time.start >= trace->window.start &&
           index + 1 < steps->list.count && steps->list.items[index + 1].has_work;
}

/* The first period of a capture seems longer by as much as the ranks' clocks differ. */
static bool is_slow(const Selection *selection, const Step *step, int64_t usual)
{
    int64_t length = range_length(step->period);
    bool can_tell = demand_covers(selection->trace->loaded, (Demand){HOST_COLLECTIVE_KINDS, 0});
    if (ratio(length, usual) > OUTLIER_FACTOR && step->begins_capture && can_tell)
        length -= collectives_clock_spread(selection);
    return ratio(length, usual) > OUTLIER_FACTOR;
}

/* It goes by all steps, so that a choice of them does not change which are start-up. */
static void find_start_up(const Selection *selection, const Steps *steps, Periods *periods)
{
    NumberArray lengths = {0};
    for (size_t i = 0; i < steps->list.count; i++)
        if (periods->items[i].is_known && !steps->list.items[i].begins_capture)
            ARRAY_PUSH(lengths, range_length(steps->list.items[i].period));
    int64_t usual =
        lengths.count + 1 >= FEWEST_FOR_START_UP ? sort_median(lengths.items, lengths.count) : 0;
    ARRAY_FREE(lengths);
    for (size_t i = 0; i < steps->list.count; i++) {
        const Step *step = &steps->list.items[i];
        Period *period = &periods->items[i];
        bool is_early = step->begins_capture || (i > 0 && period[-1].is_start_up);
        period->is_start_up = is_early && period->is_known && is_slow(selection, step, usual);
    }
}

static void find_step_time(const Selection *selection, const Steps *steps, Periods *periods)
{
    int64_t total = 0;
    double squares = 0;
    for (size_t i = 0; i < steps->list.count; i++) {
        if (!period_is_steady(&periods->items[i]) ||
            !selection_has_step(selection, &steps->list.items[i]))
            continue;
        int64_t length = range_length(steps->list.items[i].period);
        periods->steady_count++;
        total = saturating_add(total, length);
        squares += (double)length * (double)length;
    }
    periods->step_time = rounded_mean(total, periods->steady_count);
    double excess = squares - (double)total * ratio(total, periods->steady_count);
    if (periods->steady_count > 1 && excess > 0)
        periods->deviation = llround(sqrt(excess / (double)(periods->steady_count - 1)));
}

static void find_outliers(const Selection *selection, const Steps *steps, Periods *periods)
{
    NumberArray lengths = {0};
    for (size_t i = 0; i < steps->list.count; i++)
        if (periods->items[i].is_known && selection_has_step(selection, &steps->list.items[i]))
            ARRAY_PUSH(lengths, range_length(steps->list.items[i].period));
    if (lengths.count >= FEWEST_FOR_OUTLIERS)
        periods->usual = sort_median(lengths.items, lengths.count);
    ARRAY_FREE(lengths);
    for (size_t i = 0; i < steps->list.count; i++) {
        Period *period = &periods->items[i];
        period->is_outlier =
            period_is_steady(period) && !steps->list.items[i].begins_capture &&
            ratio(range_length(steps->list.items[i].period), periods->usual) > OUTLIER_FACTOR;
    }
}

/* Without launches, work counts in the step that it runs in. That is its own only if the host waits
 * for the GPU in each, and then little work runs across the end of a step. */
static bool lack_launches(const Steps *steps)
{
    int64_t overrun = 0;
    for (size_t i = 0; i < steps->list.count; i++)
        overrun += steps->list.items[i].period.end > steps->list.items[i].time.end;
    return steps->ignores_launches && !steps->is_inferred &&
           ratio(overrun, (int64_t)steps->list.count) > MOST_OVERRUN_SHARE;
}

Periods periods_measure(const Selection *selection)
{
    const Trace *trace = selection->trace;
    const Steps *steps = catalog_steps(selection->catalog);
    Periods periods = {.items = memory_zeroed(steps->list.count, sizeof(Period)),
                       .may_be_layers = may_be_layers(selection, steps),
                       .lack_launches = lack_launches(steps)};
    for (size_t i = 0; i < steps->list.count; i++) {
        Period *period = &periods.items[i];
        period->is_whole = is_whole(trace, steps, i);
        period->is_known =
            !trace_is_window(trace) || (period->is_whole && i > 0 && period[-1].is_whole);
        period->is_known &= !periods.lack_launches;
    }
    if (!periods.may_be_layers && !catalog_is_blind(selection->catalog)) {
        find_start_up(selection, steps, &periods);
        find_outliers(selection, steps, &periods);
    }
    if (!periods.may_be_layers)
        find_step_time(selection, steps, &periods);
    return periods;
}