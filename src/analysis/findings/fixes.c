/* Writes the fix of a cause as a what-if, and replays that very text for its gain. */
#include <math.h>

#include "inspection.h"

/* Named events stand for a cause if they explain this share of its time. */
#define LEAST_NAMED_SHARE 0.8
/* A fix also wins the gaps around what was lost. One that gains more than this has removed the time
 * of other causes, as the name of a collective also stands for the waiting in it. */
#define MOST_GAIN_OVER_LOSS 1.5
/* One that gains less than this may have missed the time of its own. */
#define LEAST_GAIN_OVER_LOSS 0.5

/* A longer term is neither read nor typed, and the cause's name takes its place. */
enum { LONGEST_TERM = 44 };

/* Start-up makes the same calls, and is no part of the finding. */
static void leave_out_start_up(Buffer *out, const Inspection *inspection)
{
    if (!inspection->periods->step_count && !range_is_empty(inspection->account->start_up))
        buffer_printf(out, " end>%s", format_time_argument(inspection->account->start_up.end).text);
}

static void add_removal(Buffer *out, const Inspection *inspection, const Evidence *evidence)
{
    const Cause *cause = evidence->cause;
    buffer_printf(out, "%d%% ", cause->percent_left);
    if (cause->filter && (cause->fix == FIX_TIME || evidence->blamed.items[0].part != PART_IDLE)) {
        buffer_add(out, cause->filter);
        return;
    }
    size_t before = out->length;
    int64_t named =
        cause->fix == FIX_TIME ? 0 : blamed_add_term(out, inspection->trace, &evidence->blamed);
    bool explains =
        cause->fix == FIX_WAITS || ratio(named, evidence->sum.time) >= LEAST_NAMED_SHARE;
    if (explains && out->length - before <= LONGEST_TERM) {
        leave_out_start_up(out, inspection);
        return;
    }
    buffer_truncate(out, before);
    what_if_add_cause(out, cause);
}

static int64_t time_of_kernels(const Inspection *inspection, const Subset *matching)
{
    const Trace *trace = inspection->trace;
    int64_t time = 0;
    FOR_EACH (const Period, period, inspection->periods->list) {
        WorkList list = trace_work_starting_in(trace, period->gpu, period->time);
        for (const EventId *work = list.first; work < list.end; work++)
            if (subset_has(matching, *work))
                time = saturating_add(time, trace->events.duration[*work]);
    }
    return time;
}

/* A what-if has one share for all that it matches, so the saving is spread over that. */
static bool make_faster(Inspection *inspection, const Evidence *evidence, Buffer *text, WhatIf *fix)
{
    AUTO(buffer_free) Buffer filter = {0};
    Error ignored;
    Padding padding = evidence_padding(inspection, evidence);
    if (padding.size)
        buffer_printf(&filter, "0%% family:gemm,convolution shape:%lld", (long long)padding.size);
    else
        buffer_printf(&filter, "0%% %s", evidence->cause->filter ? evidence->cause->filter : "");
    if (!evidence->cause->filter)
        what_if_add_cause(&filter, evidence->cause);
    bool is_made = what_if_make(fix, filter.bytes, &inspection->scope, &ignored);
    if (is_made) {
        double percent = round(
            100 *
            fmax(1 - ratio(evidence->sum.saved, time_of_kernels(inspection, fix->subset)), 0));
        fix->factor = percent / 100;
        buffer_printf(text, "%.0f%s", percent, filter.bytes + 1);
    }
    return is_made;
}

static bool make_fix(Inspection *inspection, const Evidence *evidence, Buffer *text, WhatIf *fix)
{
    Error ignored;
    if (evidence->cause->fix == FIX_FASTER)
        return make_faster(inspection, evidence, text, fix);
    if (evidence->cause == cause_named("slow rank"))
        slow_rank_add_what_if(text, inspection);
    else if (evidence->cause->fix != FIX_BOUND)
        add_removal(text, inspection, evidence);
    return text->length && what_if_make(fix, text->bytes, &inspection->scope, &ignored);
}

static bool stands_for(int64_t gain, int64_t lost)
{
    return ratio(gain, lost) <= MOST_GAIN_OVER_LOSS && ratio(gain, lost) >= LEAST_GAIN_OVER_LOSS;
}

/* Replaces a fix by the removal of its cause's time and no more. */
static bool narrow_fix(Inspection *inspection, const Cause *cause, Buffer *text, WhatIf *fix)
{
    Error ignored;
    if (strstr(text->bytes, CAUSE_PREFIX))
        return false;
    what_if_free(fix);
    buffer_truncate(text, 0);
    buffer_printf(text, "%d%% ", cause->percent_left);
    what_if_add_cause(text, cause);
    return what_if_make(fix, text->bytes, &inspection->scope, &ignored);
}

int64_t inspection_replay(const Inspection *inspection, const WhatIf *fixes, size_t count)
{
    replay_run(inspection->replay, fixes, count);
    return replay_step_time(inspection->replay, inspection->selection, inspection->periods);
}

static GainBasis basis_of(const Cause *cause, const Finding *finding)
{
    if (cause->is_bound)
        return GAIN_AT_MOST;
    if (cause->fix == FIX_FASTER)
        return cause == cause_named("layout conversion") ? GAIN_AT_LEAST : GAIN_ESTIMATED;
    if (finding->what_if.length)
        return cause->percent_left ? GAIN_AT_LEAST : GAIN_REPLAYED;
    return cause->fix == FIX_UNKNOWN ? GAIN_NONE : GAIN_AT_MOST;
}

/* Returns whether the gain is worth reporting. */
static bool set_gain(Finding *finding, int64_t gain, int64_t step_time)
{
    finding->gain = finding->basis == GAIN_NONE ? 0 : gain;
    finding->share = ratio(gain, step_time);
    return finding->share >= LEAST_GAIN_SHARE;
}

bool judgement_try_fix(Judgement *judgement, Inspection *inspection, const Evidence *evidence)
{
    Finding *finding = &judgement->finding;
    WhatIf *fix = &judgement->fix;
    const Cause *cause = evidence->cause;
    int64_t step_time = periods_step_time(inspection->periods);
    int64_t gain = periods_mean_step(
        inspection->periods, cause->fix == FIX_FASTER ? evidence->sum.saved : evidence->sum.time);
    if (ratio(gain, step_time) * MOST_GAIN_OVER_LOSS < LEAST_GAIN_SHARE)
        return false;
    int64_t lost = gain - gain / 100 * cause->percent_left;
    if (cause->fix != FIX_UNKNOWN && inspection->replay &&
        make_fix(inspection, evidence, &finding->what_if, fix))
        gain = step_time - inspection_replay(inspection, fix, 1);
    else
        buffer_truncate(&finding->what_if, 0);
    /* A slow rank whose one reason explains little is still waited for. */
    if (cause->fix == FIX_BOUND && ratio(gain, step_time) < LEAST_GAIN_SHARE) {
        buffer_truncate(&finding->what_if, 0);
        gain = lost;
    }
    finding->basis = basis_of(cause, finding);
    judgement->awaits_replay = cause->fix != FIX_FASTER && cause->fix != FIX_BOUND &&
                               finding->what_if.length && !stands_for(gain, lost) &&
                               narrow_fix(inspection, cause, &finding->what_if, fix);
    if (judgement->awaits_replay)
        finding->basis = cause->is_bound ? GAIN_AT_MOST : GAIN_AT_LEAST;
    return judgement->awaits_replay || set_gain(finding, gain, step_time);
}

void judgement_replay(Judgement *judgement, const Inspection *inspection)
{
    int64_t step_time = periods_step_time(inspection->periods);
    int64_t gain = step_time - inspection_replay(inspection, &judgement->fix, 1);
    judgement->is_found = set_gain(&judgement->finding, gain, step_time);
    judgement->awaits_replay = false;
}
