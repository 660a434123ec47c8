/* Tells which steps are steady, which warm up and which stand out among those that do the same. */
#include "gpuscope/base/sort.h"
#include "spans.h"

enum { FEWEST_FOR_TYPICAL = 3, LONGEST_WARM_UP = 10 };
/* A step is slow at this many times the usual length. */
#define SLOW_FACTOR 1.5
/* Slow steps that are more than this share are how the program runs, and no outliers. */
#define MOST_OUTLIER_SHARE 0.25
#define MOST_OVERRUN_SHARE 0.25
/* Of inferred steps, this share must take input or update weights for them to count as real. */
#define LEAST_EVIDENT_SHARE 0.75
/* And they must hold this share of the work, or the rest of the run would go unjudged. */
#define LEAST_WORK_SHARE 0.5
/* Steps differ by this share of their length without any cause. */
#define NOISE_SHARE 0.05

/* Without launches, work counts in the step that it runs in. That is its own only if the host waits
 * for the GPU in each, and then little work runs across the end of a step. */
static bool lack_launches(const Steps *steps)
{
    int64_t overrun = 0;
    for (size_t i = 0; i < steps->spans.count; i++)
        overrun += steps->spans.items[i].period.end > steps->spans.items[i].time.end;
    return steps->ignores_launches && !steps->is_inferred &&
           ratio(overrun, (int64_t)steps->spans.count) > MOST_OVERRUN_SHARE;
}

static bool may_be_layers(const Steps *steps, const Trace *trace)
{
    if (!steps->is_inferred || !steps->list.count)
        return false;
    if (trace->digested)
        return trace->digested->traits.may_be_layers;
    if (!steps->are_of_network)
        return false;
    int64_t evident = 0;
    for (size_t i = 0; i < steps->spans.count; i++)
        evident += steps->spans.items[i].takes_input || steps->spans.items[i].updates_weights;
    return ratio(evident, (int64_t)steps->spans.count) < LEAST_EVIDENT_SHARE;
}

/* A recording that ends just after prof.step() has begun a step that does nothing. And an inferred
 * step lasts until the next begins, so the last lacks whatever the host does between them. */
static bool is_cut_off(const Steps *steps, const Step *step)
{
    bool is_last = step == &ARRAY_LAST(steps->list) || step[1].begins_capture;
    if (!is_last || step->begins_capture || step == steps->list.items)
        return false;
    return steps->is_inferred ? ratio(step[-1].length, step->length) > SLOW_FACTOR
                              : step[-1].has_work && !step->has_work;
}

/* In a window, the next step's work is the only sign that a step's own did not go on beyond it. */
static void find_known(Steps *steps, const Trace *trace, int64_t missing_until)
{
    Step *list = steps->list.items;
    bool is_window = trace_is_window(trace);
    for (size_t i = 0; i < steps->list.count; i++) {
        list[i].is_whole = !is_window || (list[i].time.start >= trace->window.start &&
                                          i + 1 < steps->list.count && list[i + 1].has_work);
        list[i].is_known = !steps->lack_launches && list[i].time.start > missing_until &&
                           !is_cut_off(steps, &list[i]) &&
                           (!is_window || (list[i].is_whole && i > 0 && list[i - 1].is_whole));
    }
    /* A file that was cut short lacks the work of its last steps. */
    FOR_EACH (const StepSpan, span, steps->spans)
        list[span->step].is_known &=
            span->has_work || !trace->sources.items[span->source].is_damaged;
}

/* Gives each step the median of its kind, if another is of that kind too. The first of a capture
 * warms up, and is left out of it. */
static void find_usual_of_kinds(Steps *steps, const uint64_t *kinds)
{
    AUTO(interner_free) Interner numbers = {0};
    AUTO_FREE ARRAY(NumberArray) lengths = {0};
    for (size_t i = 0; i < steps->list.count; i++) {
        const Step *step = &steps->list.items[i];
        size_t kind = interner_add(&numbers, &kinds[i], sizeof kinds[i]);
        ARRAY_EXTEND(lengths, kind + 1);
        if (step->is_known && !step->begins_capture)
            ARRAY_PUSH(lengths.items[kind], step->length);
    }
    AUTO_FREE int64_t *medians = memory_zeroed(lengths.count, sizeof *medians);
    for (size_t i = 0; i < lengths.count; i++) {
        NumberArray *own = &lengths.items[i];
        if (own->count > 1)
            medians[i] = own->count == 2 ? MIN(own->items[0], own->items[1])
                                         : sort_median(own->items, own->count);
        ARRAY_FREE(*own);
    }
    for (size_t i = 0; i < steps->list.count; i++) {
        int64_t median = medians[interner_find(&numbers, &kinds[i], sizeof kinds[i])];
        steps->list.items[i].usual = median ? median : steps->list.items[i].usual;
    }
}

/* A longer prompt takes longer, so a prefill is only like another of as many tokens. */
static uint64_t kind_of_serving(Serving serving)
{
    return hash_mix(hash_mix(0, serving.stage),
                    serving.stage == STAGE_DECODE ? 0 : (uint64_t)serving.tokens);
}

/* A step is held against those with the same kernels, else against those that update the weights
 * as it does or does not, else against all of its stage. */
static void find_usual(Steps *steps)
{
    AUTO_FREE uint64_t *kinds = memory_zeroed(steps->list.count, sizeof *kinds);
    for (size_t i = 0; i < steps->list.count; i++)
        kinds[i] = kind_of_serving(steps->list.items[i].serving) << 1;
    find_usual_of_kinds(steps, kinds);
    for (size_t i = 0; i < steps->spans.count; i++)
        kinds[steps->spans.items[i].step] |= steps->spans.items[i].updates_weights;
    find_usual_of_kinds(steps, kinds);
    for (size_t i = 0; i < steps->spans.count; i++)
        if (steps->spans.items[i].has_work)
            kinds[steps->spans.items[i].step] = hash_mix(
                steps->spans.items[i].kernels_hash + kind_of_serving(steps->spans.items[i].serving),
                (uint64_t)steps->spans.items[i].serving.batch);
    find_usual_of_kinds(steps, kinds);
}

static void find_slow(Steps *steps)
{
    Step *list = steps->list.items;
    int64_t known = 0;
    int64_t slow = 0;
    int64_t warming = 0;
    for (size_t i = 0; i < steps->list.count; i++) {
        bool is_slow = list[i].is_known && ratio(list[i].length, list[i].usual) > SLOW_FACTOR;
        list[i].is_start_up = is_slow && (list[i].begins_capture || (i && list[i - 1].is_start_up));
        list[i].is_outlier = is_slow && !list[i].is_start_up;
        known += list[i].is_known;
        slow += list[i].is_outlier;
        warming += list[i].is_start_up;
    }
    /* The iterations of a solver may shrink as it goes. */
    if (warming > LONGEST_WARM_UP && ratio(warming, known) > MOST_OUTLIER_SHARE)
        for (size_t i = 0; i < steps->list.count; i++)
            list[i].is_start_up = list[i].is_outlier = false;
    if (known < FEWEST_FOR_OUTLIERS || (slow > 1 && ratio(slow, known) > MOST_OUTLIER_SHARE))
        for (size_t i = 0; i < steps->list.count; i++)
            list[i].is_outlier = false;
}

void steps_accept(Steps *steps, bool is_trusted)
{
    steps->may_be_layers = false;
    if (is_trusted)
        find_slow(steps);
    for (size_t i = 0; i < steps->list.count && steps->hold_the_work; i++)
        steps->are_timed |= step_is_steady(&steps->list.items[i]);
}

void steps_judge(Steps *steps, const Trace *trace, double work_share, bool is_trusted,
                 int64_t missing_until)
{
    steps->lack_launches = lack_launches(steps);
    steps->may_be_layers = may_be_layers(steps, trace);
    steps->hold_the_work =
        steps->is_inferred ? work_share >= LEAST_WORK_SHARE : work_share > 0 || !trace->gpus.count;
    find_known(steps, trace, missing_until);
    find_usual(steps);
    if (!steps->may_be_layers)
        steps_accept(steps, is_trusted);
}

/* How unlike the usual these steps are. The first of a capture warms up, and counts as far off.
 * Noise does not count, so early steps win: a host that runs ahead only waits during late ones. */
static int64_t oddness(const Step *steps, size_t count)
{
    int64_t sum = 0;
    for (const Step *step = steps; step < steps + count; step++) {
        int64_t noise = (int64_t)(NOISE_SHARE * (double)step->usual);
        sum = saturating_add(sum, MAX(llabs(step->length - step->usual) - noise, 0));
        sum = saturating_add(sum, step->has_work ? 0 : TIME_LIMIT / 8 / (int64_t)count);
        sum = saturating_add(sum, step->begins_capture ? TIME_LIMIT / 2 : 0);
    }
    return sum;
}

Range steps_typical(const Steps *steps, size_t count)
{
    const Step *list = steps->list.items;
    if (steps->list.count < MAX(FEWEST_FOR_TYPICAL, count + 1))
        return NO_TIME;
    size_t best = 1;
    for (size_t first = 2; first + count <= steps->list.count; first++)
        if (oddness(list + first, count) < oddness(list + best, count))
            best = first;
    /* Captures of one step each lie far apart. */
    size_t last = list[best + count - 1].begins_capture ? best : best + count - 1;
    return (Range){list[best].period.start, list[last].period.end};
}
