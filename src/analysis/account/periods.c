/* Chooses the time to account for, and splits it into what the GPUs do. */
#include "gpuscope/analysis/account.h"
#include "gpuscope/base/search.h"

static void add_period(Periods *periods, Period period)
{
    if (period.time.end <= period.time.start)
        return;
    ARRAY_PUSH(periods->list, period);
    periods->total = saturating_add(periods->total, range_length(period.time));
}

static bool is_chosen(const Selection *selection, const Step *step)
{
    Range numbers = selection->subset->steps;
    return (range_is_empty(numbers) || range_holds(numbers, step->number)) &&
           (!selection->stage || step->serving.stage == selection->stage);
}

static Range run_of_gpu(const Selection *selection, size_t gpu)
{
    const Steps *steps = catalog_steps(selection->catalog);
    Range run = selection_span(selection);
    SpanList list = steps_of_gpu(steps, gpu);
    for (const StepSpan *span = list.first; span < list.end && steps->are_timed; span++)
        if (steps->list.items[span->step].is_known &&
            is_chosen(selection, &steps->list.items[span->step]))
            run = range_union(run, span->period);
    return range_intersection(run, selection->range);
}

static int compare_starts(const void *first, const void *second)
{
    return COMPARE(((const Range *)first)->start, ((const Range *)second)->start);
}

/* A pause lies between two captures' work, but a step begins before its work and ends after. */
static Range between_periods(Range pause, const Steps *steps, SpanList list)
{
    for (const StepSpan *span = list.first; span < list.end; span++) {
        if (!steps->list.items[span->step].is_known)
            continue;
        if (span->period.start <= pause.start)
            pause.start = MAX(pause.start, span->period.end);
        else if (span->period.end >= pause.end)
            pause.end = MIN(pause.end, span->period.start);
    }
    return (Range){pause.start, MAX(pause.start, pause.end)};
}

static void add_recorded_pieces(Periods *periods, const Selection *selection, uint32_t gpu,
                                bool has_backlog)
{
    const Gpu *own = &selection->trace->gpus.items[gpu];
    AUTO_FREE ARRAY(Range) holes = {own->pauses.items, own->pauses.count, 0};
    ARRAY_UNSHARE(holes);
    SpanList list = steps_of_gpu(catalog_steps(selection->catalog), gpu);
    FOR_EACH (Range, hole, holes)
        *hole = between_periods(*hole, catalog_steps(selection->catalog), list);
    for (const StepSpan *span = list.first; span < list.end && !has_backlog; span++) {
        if (span->queued == NO_EVENT)
            continue;
        int64_t from = span->earlier == NO_EVENT ? span->time.start
                                                 : event_end(selection->trace, span->earlier);
        ARRAY_PUSH(holes, (Range){from, span->period.start});
    }
    ARRAY_SORT(holes, compare_starts);
    Range rest = run_of_gpu(selection, gpu);
    FOR_EACH (const Range, hole, holes) {
        add_period(periods, (Period){gpu, NO_STEP, {rest.start, MIN(hole->start, rest.end)}});
        rest.start = MAX(rest.start, hole->end);
    }
    add_period(periods, (Period){gpu, NO_STEP, rest});
}

static Periods find_pieces(const Selection *selection, bool has_backlog)
{
    Periods periods = {0};
    for (uint32_t gpu = 0; gpu < selection->trace->gpus.count; gpu++)
        if (selection_has_gpu(selection, gpu))
            add_recorded_pieces(&periods, selection, gpu, has_backlog);
    size_t gpus = selection_gpu_count(selection);
    periods.length =
        gpus ? rounded_mean(periods.total, (int64_t)gpus) : range_length(selection_span(selection));
    return periods;
}

Periods periods_of_run(const Selection *selection)
{
    return find_pieces(selection, false);
}

Periods periods_of_timeline(const Selection *selection)
{
    return find_pieces(selection, true);
}

static void choose_steps(Periods *periods, const Selection *selection, bool takes_start_up)
{
    const Steps *steps = catalog_steps(selection->catalog);
    for (size_t i = 0; i < steps->list.count; i++) {
        const Step *step = &steps->list.items[i];
        if (!(takes_start_up ? step->is_known : step_is_steady(step)) ||
            !is_chosen(selection, step) ||
            !range_equals(range_intersection(step->period, selection->range), step->period))
            continue;
        bitset_add(periods->steps, i);
        periods->step_count++;
        periods->length = saturating_add(periods->length, step->length);
    }
}

static Periods find_steps(const Selection *selection, bool takes_start_up)
{
    if (selection->ignores_steps)
        return periods_of_run(selection);
    const Steps *steps = catalog_steps(selection->catalog);
    Periods periods = {.steps = bitset_new(steps->list.count), .stage = selection->stage};
    if (steps->are_timed)
        choose_steps(&periods, selection, takes_start_up);
    /* Whoever asks for a step of start-up means it. */
    if (steps->are_timed && !periods.step_count &&
        (selection->stage || !range_is_empty(selection->subset->steps)))
        choose_steps(&periods, selection, true);
    for (uint32_t gpu = 0; gpu < selection->trace->gpus.count; gpu++) {
        SpanList list = steps_of_gpu(steps, gpu);
        for (const StepSpan *span = list.first; span < list.end; span++)
            if (bitset_has(periods.steps, span->step) && selection_has_gpu(selection, gpu))
                add_period(&periods, (Period){gpu, span->step, span->period});
    }
    if (periods.length && (periods.total || !selection_gpu_count(selection)))
        return periods;
    periods_free(&periods);
    return periods_of_run(selection);
}

Periods periods_to_judge(const Selection *selection)
{
    return find_steps(selection, false);
}

Periods periods_of_all_steps(const Selection *selection)
{
    return find_steps(selection, true);
}

void periods_free(Periods *periods)
{
    ARRAY_FREE(periods->list);
    memory_free(periods->steps);
    *periods = (Periods){0};
}

ShortText periods_unit(const Periods *periods)
{
    if (periods->stage)
        return format_text(" a %s step", stage_name(periods->stage));
    return format_text("%s", periods->step_count ? " a step" : "");
}

int64_t periods_step_time_in(const Periods *periods, const Steps *steps)
{
    int64_t length = 0;
    for (size_t i = 0; i < steps->list.count; i++)
        if (bitset_has(periods->steps, i))
            length = saturating_add(length, steps->list.items[i].length);
    return rounded_mean(length, periods->step_count);
}

int64_t periods_mean(const Periods *periods, int64_t sum)
{
    return share_of(periods->length, sum, periods->total);
}

int64_t periods_mean_step(const Periods *periods, int64_t sum)
{
    return rounded_mean(periods_mean(periods, sum), MAX(periods->step_count, 1));
}

Split period_split(const Selection *selection, Period period)
{
    Covered covered = coverage_within(selection_all_running(selection, period.gpu), period.time);
    Split split = {{0}};
    for (WorkClass part = 0; part < CLASS_COUNT; part++)
        split.parts[part] = covered_exposed(&covered, part);
    split.parts[PART_IDLE] = MAX(range_length(period.time) - covered.time[UNION_BUSY], 0);
    return split;
}

Split periods_split(const Selection *selection, const Periods *periods, uint32_t gpu)
{
    Split sum = {{0}};
    size_t i = 0;
    BINARY_SEARCH(i, periods->list.count, gpu != NO_GPU && periods->list.items[probe].gpu < gpu);
    for (; i < periods->list.count && periods->list.items[i].gpu <= gpu; i++) {
        Split split = period_split(selection, periods->list.items[i]);
        for (Part part = 0; part < PART_COUNT; part++)
            sum.parts[part] = saturating_add(sum.parts[part], split.parts[part]);
    }
    return sum;
}
