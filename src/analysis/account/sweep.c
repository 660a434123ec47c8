/* Goes through each GPU's work once, and makes an entry of whatever it does at each moment. */
#include "sweep.h"
#include "gpuscope/base/emergency.h"

static void emit_work(GpuSweep *sweep, Part part, EventId work, int64_t until)
{
    HostStretch stretch = {{sweep->trace->events.start[work], until}, NO_EVENT, false};
    sweep->entry.part = part;
    sweep->entry.work = work;
    if (part == PART_COMM)
        stretch = emit_rank_wait(sweep, work, stretch);
    emit(sweep, (Situation)(1U << part), stretch.time);
}

/* Takes in the work that has begun, and returns the next that has not; or NO_EVENT. */
static EventId begin_work(GpuSweep *sweep)
{
    const Coverage *coverage = sweep->coverage;
    for (GapWalk *walk = &sweep->walk; walk->position < coverage->gpu->work_count;
         walk->position++) {
        EventId work = coverage->gpu->work[walk->position];
        Range time = event_range(sweep->trace, work);
        if (coverage->members && !bitset_has(coverage->members, work)) {
            walk->hidden_reach = MAX(walk->hidden_reach, time.end);
            continue;
        }
        if (time.start > sweep->time)
            return work;
        walk->reach = MAX(walk->reach, time.end);
        Running *own = &sweep->running[catalog_class(coverage->catalog, work)];
        if (time.end > sweep->time &&
            (!own->work.count || time.end > event_end(sweep->trace, ARRAY_LAST(own->work))))
            ARRAY_PUSH(own->work, work);
    }
    return NO_EVENT;
}

/* Of work that runs at once, the first class counts, and in that what began first. */
static void emit_next(GpuSweep *sweep)
{
    const Trace *trace = sweep->trace;
    EventId next = begin_work(sweep);
    sweep->entry.thread = NULL;
    for (Part part = 0; part < PART_IDLE; part++) {
        Running *own = &sweep->running[part];
        while (own->first < own->work.count &&
               event_end(trace, own->work.items[own->first]) <= sweep->time)
            own->first++;
        if (own->first == own->work.count) {
            own->first = own->work.count = 0;
            continue;
        }
        EventId work = own->work.items[own->first];
        int64_t end = event_end(trace, work);
        bool may_be_overtaken = part != PART_COMPUTE && next != NO_EVENT;
        emit_work(sweep, part, work, may_be_overtaken ? MIN(end, trace->events.start[next]) : end);
        return;
    }
    emit_gap(sweep, next);
}

static void sweep_period(GpuSweep *sweep, Period period)
{
    const Progress *progress = sweep->accountant->selection->progress;
    sweep->entry = (AccountEntry){.gpu = period.gpu, .step = period.step};
    sweep->end = period.time.end;
    sweep->time = period.time.start;
    sweep->idle = sweep->time - coverage_until(sweep->coverage, sweep->time).time[UNION_BUSY];
    while (sweep->time < period.time.end && !progress_cancelled(progress)) {
        int64_t before = sweep->time;
        emit_next(sweep);
        if (sweep->time <= before)
            emergency_bug("the account does not add up to its period", "");
    }
}

void accountant_visit(Accountant *accountant, const Periods *periods, EntryVisitor visit,
                      void *context)
{
    const Period *end = periods->list.items + periods->list.count;
    for (const Period *period = periods->list.items; period < end;) {
        const Coverage *coverage = selection_all_running(accountant->selection, period->gpu);
        GpuSweep sweep = {
            accountant, accountant->trace,
            coverage,   visit,
            context,    .walk = coverage_before_running(coverage, period->time.start)};
        for (uint32_t gpu = period->gpu; period < end && period->gpu == gpu; period++)
            sweep_period(&sweep, *period);
        for (WorkClass part = 0; part < CLASS_COUNT; part++)
            ARRAY_FREE(sweep.running[part].work);
    }
}
