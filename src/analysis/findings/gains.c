/* Replays the run with a fix, and holds its steps against those of a replay without. */
#include "gains.h"
#include "gpuscope/analysis/totals.h"

#include <math.h>

/* A replay also wins the gaps around what was lost, and lets the host get ahead again. */
#define MOST_GAIN_OVER_COST 1.25

/* A time that was lost over the whole span, as a gain. */
static int64_t gain_of_lost(const Inspection *inspection, int64_t lost)
{
    int64_t step_time = inspection->periods.step_time;
    return step_time ? llround(fmin(inspection_share(inspection, lost), 1) * (double)step_time)
                     : lost;
}

double gain_share(const Inspection *inspection, int64_t gain)
{
    return ratio(gain, inspection->periods.step_time ? inspection->periods.step_time
                                                     : inspection->length);
}

static void find_closers(Inspection *inspection)
{
    const Trace *trace = inspection->selection->trace;
    const Steps *steps = catalog_steps(inspection->selection->catalog);
    for (const Row *row = trace->rows.items; row < trace->rows.items + trace->rows.count; row++) {
        const Track *track = &trace->tracks.items[row->track];
        uint32_t later = NO_STEP;
        for (EventId work = row->end; track->type == TRACK_STREAM && work-- > row->first;) {
            uint32_t step = steps_of_event(steps, trace, track, work);
            if (step != later && step != NO_STEP)
                ARRAY_PUSH(inspection->closers, (Closer){step, work});
            later = step;
        }
    }
}

/* From each step's start to its finish. An inferred step has no range, and starts as recorded. */
static Range *replayed_steps(const Inspection *inspection)
{
    const Steps *steps = catalog_steps(inspection->selection->catalog);
    Range *times = memory_allocate(steps->list.count, sizeof *times);
    for (size_t i = 0; i < steps->list.count; i++)
        times[i] = NO_TIME;
    for (const StepSpan *span = steps->spans.items;
         span < steps->spans.items + steps->spans.count && !steps->is_inferred; span++)
        times[span->step] =
            range_union(times[span->step], replay_span_time(inspection->replay, span));
    for (const Closer *closer = inspection->closers.items;
         closer < inspection->closers.items + inspection->closers.count; closer++)
        times[closer->step] =
            range_union(times[closer->step], replay_work_time(inspection->replay, closer->work));
    return times;
}

static int64_t replayed_step_time(const Inspection *inspection)
{
    const Steps *steps = catalog_steps(inspection->selection->catalog);
    Range *times = replayed_steps(inspection);
    Totals periods = {0};
    int64_t finish = -TIME_LIMIT;
    for (size_t i = 0; i < steps->list.count; i++) {
        const Step *step = &steps->list.items[i];
        if (range_is_empty(times[i]))
            continue;
        bool is_first = step->begins_capture || finish == -TIME_LIMIT;
        int64_t start = is_first ? times[i].start : finish;
        finish = MAX(start, times[i].end);
        if (period_is_steady(&inspection->periods.items[i]) &&
            selection_has_step(inspection->selection, step) && !(is_first && steps->is_inferred))
            totals_add(&periods, finish - start);
    }
    free(times);
    return rounded_mean(periods.total, periods.count);
}

static int64_t replayed_time(Inspection *inspection, const WhatIf *change)
{
    replay_run(inspection->replay, change, change ? 1 : 0);
    if (inspection->periods.step_time)
        return replayed_step_time(inspection);
    Range extent = NO_TIME;
    for (Walk walk = walk_start(&inspection->steady, WORK_KINDS); walk_next(&walk);)
        extent = range_union(extent, replay_work_time(inspection->replay, walk.event));
    return range_length(extent);
}

Replay *inspection_replay(Inspection *inspection)
{
    const Selection *selection = inspection->selection;
    if (inspection->replay || replay_refusal(selection->catalog))
        return inspection->replay;
    inspection->replay = replay_new(selection->catalog, selection->progress);
    if (inspection->periods.step_time)
        find_closers(inspection);
    inspection->unchanged = replayed_time(inspection, NULL);
    return inspection->replay;
}

void gain_at_most(const Inspection *inspection, Finding *finding)
{
    finding->gain = gain_of_lost(inspection, finding->cost);
    finding->basis = GAIN_AT_MOST;
}

static bool make_change(const Inspection *inspection, const char *filter, WhatIf *change)
{
    Buffer text = {0};
    Error ignored;
    buffer_printf(&text, "0%% %s", filter);
    bool is_made =
        what_if_make(change, text.bytes, inspection->selection->catalog,
                     inspection->recording->jobs, inspection->selection->progress, &ignored);
    buffer_free(&text);
    return is_made;
}

static void replay_change(Inspection *inspection, Finding *finding, const WhatIf *change,
                          const char *filter)
{
    int64_t changed = replayed_time(inspection, change);
    finding->gain = finding->replayed = MAX(inspection->unchanged - changed, 0);
    buffer_printf(&finding->what_if, "%.0f%% %s", 100 * change->factor, filter);
}

void gain_without(Inspection *inspection, Finding *finding, const char *filter)
{
    gain_at_most(inspection, finding);
    int64_t lost = finding->gain;
    WhatIf change = {0};
    if (inspection_replay(inspection) && make_change(inspection, filter, &change)) {
        replay_change(inspection, finding, &change, filter);
        finding->basis = GAIN_REPLAYED;
    }
    /* A replay keeps every delay that it cannot explain, and those may be all that hides the gain.
     */
    if (finding->gain < lost / 4 && inspection->is_needed[IDLE_UNEXPLAINED]) {
        gain_at_most(inspection, finding);
        buffer_truncate(&finding->what_if, 0);
    }
    if (ratio(finding->gain, lost) > MOST_GAIN_OVER_COST) {
        finding->gain = lost;
        finding->basis = GAIN_AT_LEAST;
    }
    what_if_free(&change);
}

void gain_without_blamed(Inspection *inspection, Finding *finding, const Blamed *blamed)
{
    Buffer term = {0};
    int64_t explained = blamed_add_term(&term, inspection->selection->trace, blamed);
    buffer_add(&term, blamed->only_long ? " dur>500us" : "");
    if (explained > finding->cost / 2)
        gain_without(inspection, finding, term.bytes);
    else
        gain_at_most(inspection, finding);
    buffer_free(&term);
}

static int64_t time_of_matching(const Inspection *inspection, const Subset *matching)
{
    int64_t time = 0;
    for (Walk walk = walk_start(&inspection->steady, KINDS(KIND_KERNEL)); walk_next(&walk);)
        if (subset_has(matching, walk.event))
            time = saturating_add(time, inspection->selection->trace->events.duration[walk.event]);
    return time;
}

bool gain_from_faster(Inspection *inspection, Finding *finding, const char *filter, int64_t saved)
{
    finding->gain = gain_of_lost(inspection, rounded_mean(saved, inspection->gpu_count));
    finding->basis = GAIN_ESTIMATED;
    if (gain_share(inspection, finding->gain) < LEAST_GAIN_SHARE)
        return false;
    WhatIf change = {0};
    if (inspection_replay(inspection) && make_change(inspection, filter, &change)) {
        change.factor =
            round(100 * fmax(1 - ratio(saved, time_of_matching(inspection, change.subset)), 0)) /
            100;
        replay_change(inspection, finding, &change, filter);
    }
    what_if_free(&change);
    return gain_share(inspection, finding->gain) >= LEAST_GAIN_SHARE;
}
