/* Divides the periods of the steady steps by what the GPUs run in them. */
#include "gpuscope/analysis/step_split.h"
#include "gpuscope/analysis/periods.h"

/* Returns how many GPUs were recorded then. */
static int64_t add_stretch(StepSplit *split, const Selection *selection, Range time)
{
    int64_t count = 0;
    for (size_t gpu = 0; gpu < selection->trace->gpus.count; gpu++) {
        int64_t recorded = selection_has_gpu(selection, gpu)
                               ? gpu_recorded_time(&selection->trace->gpus.items[gpu], time)
                               : 0;
        if (!recorded)
            continue;
        Covered covered = coverage_within(selection_all_running(selection, gpu), time);
        for (WorkClass part = 0; part < CLASS_COUNT; part++)
            split->parts[part] =
                saturating_add(split->parts[part], covered_exposed(&covered, part));
        count++;
    }
    return count;
}

StepSplit step_split_measure(const Selection *selection)
{
    const Steps *steps = catalog_steps(selection->catalog);
    Periods periods = periods_measure(selection);
    StepSplit split = {periods.steady_count, periods.step_time, periods.deviation, {0}};
    int64_t count = 0;
    for (size_t i = 0; i < steps->list.count && split.steps; i++)
        if (period_is_steady(&periods.items[i]) &&
            selection_has_step(selection, &steps->list.items[i]))
            count += add_stretch(&split, selection, steps->list.items[i].period);
    free(periods.items);
    if (!split.steps) {
        split.time = selection_mean_recorded(selection);
        count = add_stretch(&split, selection, selection_span(selection));
    }
    split.parts[PART_IDLE] = count ? split.time : 0;
    for (WorkClass part = 0; part < CLASS_COUNT; part++) {
        split.parts[part] = rounded_mean(split.parts[part], count);
        split.parts[PART_IDLE] -= split.parts[part];
    }
    return split;
}
