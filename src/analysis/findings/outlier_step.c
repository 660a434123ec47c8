/* Steps that take much longer than the others. */
#include "gpuscope/analysis/periods.h"
#include "inspection.h"

bool check_outlier_step(const Inspection *inspection, Finding *finding)
{
    const Selection *selection = inspection->selection;
    const Steps *steps = catalog_steps(selection->catalog);
    Periods periods = periods_measure(selection);
    int64_t usual = periods.usual;
    Toll cost = {0};
    for (size_t i = 0; i < steps->list.count; i++) {
        const Step *step = &steps->list.items[i];
        const Period *period = &periods.items[i];
        if (period->is_outlier && selection_has_step(selection, step))
            toll_add(&cost, range_length(step->period) - usual,
                     (Ranked){step->period, NO_EVENT, step->number});
    }
    free(periods.items);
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
