/* Each step ends with more memory in use than the one before. */
#include "gpuscope/analysis/memory.h"
#include "gpuscope/meaning/labels.h"
#include "inspection.h"

/* Two steps differ by chance, as when the first makes the optimizer's state. */
enum { FEWEST_STEPS = 3 };
/* A kept loss or two, each in a block of its own, would take weeks to matter. */
enum { LEAST_GROWTH = 1 << 20 };

/* How one pool's use moves from the end of one steady step to the end of the next. */
typedef struct {
    uint32_t step;          /* of `last` */
    const Allocation *last; /* the latest that has been seen */
    const Allocation *first_end, *latest_end;
    int64_t ends, rises;
} Trend;

static void end_step(Trend *trend)
{
    if (!trend->last)
        return;
    trend->rises +=
        trend->latest_end && trend->last->allocated - trend->latest_end->allocated >= LEAST_GROWTH;
    trend->first_end = trend->first_end ? trend->first_end : trend->last;
    trend->latest_end = trend->last;
    trend->ends++;
}

/* One for each pool. The caller frees them. */
static Trend *find_trends(const Inspection *inspection)
{
    const Selection *selection = inspection->selection;
    const Trace *trace = selection->trace;
    const Steps *steps = catalog_steps(selection->catalog);
    Trend *trends = memory_zeroed(trace->pools.count, sizeof *trends);
    FOR_EACH (const Allocation, own, trace->allocations) {
        uint32_t step = steps_at(steps, own->time);
        if (step == NO_STEP || !bitset_has(inspection->periods->steps, step))
            continue;
        Trend *trend = &trends[own->pool];
        if (trend->step != step)
            end_step(trend);
        trend->step = step;
        trend->last = own;
    }
    for (size_t i = 0; i < trace->pools.count; i++)
        end_step(&trends[i]);
    return trends;
}

static int64_t growth_of(const Trend *trend)
{
    bool rises = trend->ends >= FEWEST_STEPS && trend->rises == trend->ends - 1;
    return rises ? (trend->latest_end->allocated - trend->first_end->allocated) / (trend->ends - 1)
                 : 0;
}

static void find_holder(Inspection *inspection, Finding *finding, const Trend *trend)
{
    AUTO_FREE Holdings holdings =
        holdings_at(&inspection->reader, trend->latest_end, trend->first_end->time, false);
    const Holding *most = NULL;
    FOR_EACH (const Holding, own, holdings)
        if (own->count >= trend->ends - 1 && (!most || own->bytes > most->bytes))
            most = own;
    if (most && most->owner != NO_EVENT) {
        buffer_printf(&finding->text, "; %s of what is never freed",
                      format_bytes(most->bytes).text);
        finding_add_name(finding, inspection, " comes from ", most->owner);
        finding->target =
            target_time(event_range(inspection->selection->trace, most->owner), most->owner);
    }
    buffer_set(&finding->origin, most && most->origin ? most->origin : "");
}

const char *memory_growth_lack(const Selection *selection)
{
    const Trace *trace = selection->trace;
    if (trace->digested ? trace->digested->sums.without_allocations : !trace->allocations.count)
        return "record allocations";
    return catalog_steps(selection->catalog)->list.count < FEWEST_STEPS
               ? "record four steps or more"
               : NULL;
}

bool find_memory_growth(Inspection *inspection, Finding *finding)
{
    const Trace *trace = inspection->selection->trace;
    trace_require_needs(trace, NEED_COUNTERS);
    if (!inspection->periods->step_count)
        return false;
    AUTO_FREE Trend *trends = find_trends(inspection);
    const Trend *worst = NULL;
    for (size_t i = 0; i < trace->pools.count; i++)
        if (selection_has_pool(inspection->selection, &trace->pools.items[i]) &&
            growth_of(&trends[i]) > (worst ? growth_of(worst) : 0))
            worst = &trends[i];
    bool is_found = worst;
    if (worst) {
        finding->target =
            target_time((Range){worst->first_end->time, worst->latest_end->time}, NO_EVENT);
        buffer_printf(&finding->text, "%s grows by %s in each of %s",
                      pool_label(trace, &trace->pools.items[worst->last->pool]).text,
                      format_bytes(growth_of(worst)).text,
                      format_counted(worst->ends - 1, "step").text);
        find_holder(inspection, finding, worst);
        buffer_add(
            &finding->text,
            ". Unless that is a cache, drop what is kept, or detach it and move it to the host.");
    }
    return is_found;
}
