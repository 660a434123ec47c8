/* Sums a server's steps by stage and batch. */
#include "gpuscope/analysis/account.h"

StageTotals stages_measure(const Selection *selection)
{
    const Steps *steps = catalog_steps(selection->catalog);
    AUTO(periods_free) Periods periods = periods_of_all_steps(selection);
    StageTotals totals = {0};
    AUTO(interner_free) Interner keys = {0};
    AUTO_FREE uint32_t *places = memory_allocate(steps->list.count, sizeof *places);
    for (size_t i = 0; i < steps->list.count && periods.steps; i++) {
        const Step *step = &steps->list.items[i];
        if (!step->serving.stage || !bitset_has(periods.steps, i))
            continue;
        int64_t key[] = {step->serving.stage, step->serving.batch};
        places[i] = interner_add(&keys, key, sizeof key);
        if (places[i] == totals.count)
            ARRAY_PUSH(totals,
                       (StageTotal){.serving = {step->serving.stage, step->serving.batch, 0}});
        StageTotal *total = &totals.items[places[i]];
        total->serving.tokens = saturating_add(total->serving.tokens, step->serving.tokens);
        total->length = saturating_add(total->length, step->length);
        total->steps++;
        total->last = step->period;
    }
    FOR_EACH (const Period, period, periods.list) {
        if (period->step == NO_STEP || !steps->list.items[period->step].serving.stage)
            continue;
        StageTotal *total = &totals.items[places[period->step]];
        Split split = period_split(selection, *period);
        total->busy = saturating_add(total->busy, split_busy(&split));
        total->gpu_steps++;
    }
    return totals;
}
