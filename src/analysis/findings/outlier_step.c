/* Steps that take much longer than the others. */
#include "gpuscope/analysis/step_times.h"
#include "inspection.h"

bool check_outlier_step(const Inspection *inspection, Finding *finding)
{
    const Selection *selection = inspection->selection;
    const Steps *steps = catalog_steps(selection->catalog);
    int64_t usual = usual_step_length(selection);
    Cost cost = {0};
    for (size_t i = 0; i < steps->list.count; i++) {
        const Step *step = &steps->list.items[i];
        if (selection_has_step(selection, step) && is_outlier_step(steps, i, usual))
            cost_add(&cost, range_length(step->time) - usual,
                     (Ranked){step->time, NO_EVENT, step->number});
    }
    if (!cost.count)
        return false;
    int64_t longest = range_length(cost.worst.time);
    finding->cost = cost.time;
    finding->target = target_time(cost.worst.time, NO_EVENT);
    buffer_printf(&finding->text, "Step %lld takes %s, %.1f times the median of %s",
                  (long long)cost.worst.extra, format_duration(longest).text, ratio(longest, usual),
                  format_duration(usual).text);
    if (cost.count > 1)
        buffer_printf(&finding->text, "; %s are that much slower than usual",
                      format_counted(cost.count, "step").text);
    buffer_add(&finding->text, ".");
    return true;
}
