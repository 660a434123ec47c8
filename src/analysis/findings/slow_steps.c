/* Words for where the host was in a long delay, and for steps that warm up or stand out. */
#include "inspection.h"

/* An event explains a slow step if it takes this share of the excess. */
#define LEAST_EXCESS_SHARE 0.5

/* The events of the row below `around` that lie before and after a time. */
static void add_neighbours(Finding *finding, const Inspection *inspection,
                           const AccountEntry *entry)
{
    const Trace *trace = inspection->trace;
    EventId around = entry->host;
    const Track *thread = around == NO_EVENT ? entry->thread : event_track(trace, around);
    uint32_t number = around == NO_EVENT ? thread->first_row : event_row(trace, around) + 1;
    if (number >= thread->first_row + thread->row_count)
        return;
    Row row = trace->rows.items[number];
    if (around != NO_EVENT)
        row = row_touching(trace, &row, event_range(trace, around));
    EventId next = row_first_starting(trace, &row, range_middle(entry->time));
    finding_add_name(finding, inspection, " after ", next > row.first ? next - 1 : NO_EVENT);
    finding_add_name(finding, inspection, next > row.first ? " and before " : " before ",
                     next < row.end ? next : NO_EVENT);
}

ThreadDoing entry_thread_doing(const Inspection *inspection, const AccountEntry *entry)
{
    const Track *thread =
        host_active_thread(inspection->selection->catalog, entry->thread, entry->host);
    return thread_doing(inspection->trace, thread, entry->time);
}

bool finding_add_host_place(Finding *finding, Inspection *inspection, const AccountEntry *entry)
{
    /* A short delay is in no one event, and blames at most the wait that came before it. */
    if (entry->situation & IN_SHORT_DELAY) {
        buffer_add(&finding->text, "late with its launches");
        finding_add_name(finding, inspection, ", having waited in ", entry->host);
        buffer_add(&finding->text, ".");
        finding_set_origin(finding, inspection, entry->host);
        return true;
    }
    EventId deepest =
        host_deepest_event(inspection->selection->catalog, entry->thread, entry->time);
    bool is_traced = entry->host != NO_EVENT && !entry->is_self_time;
    if (is_traced) {
        finding_add_name(finding, inspection, "in ", entry->host);
        finding_add_name(finding, inspection, ", and there in ",
                         deepest > entry->host ? deepest : NO_EVENT);
    } else {
        buffer_add(&finding->text, "in untraced code");
        finding_add_name(finding, inspection, " of ", entry->host);
        add_neighbours(finding, inspection, entry);
    }
    ThreadDoing doing = entry_thread_doing(inspection, entry);
    if (thread_doing_is_known(&doing)) {
        buffer_add(&finding->text, ", ");
        thread_doing_add(&finding->text, inspection->trace, &doing, true);
    }
    buffer_add(&finding->text, ".");
    finding_set_origin(finding, inspection, deepest);
    if (doing.frame && doing.frame->line) {
        buffer_truncate(&finding->origin, 0);
        buffer_printf(&finding->origin, "%s:%u",
                      names_text(&inspection->trace->samples.symbols, doing.frame->module),
                      doing.frame->line);
    }
    return is_traced || doing.frame;
}

/* Says how slow the worst is, and returns it; NULL if there is none. `excess` is of all. */
static const Step *add_worst_outlier(Finding *finding, const Inspection *inspection,
                                     int64_t *excess)
{
    const Steps *steps = catalog_steps(inspection->selection->catalog);
    const Step *worst = NULL;
    int64_t count = 0;
    FOR_EACH (const Step, step, steps->list) {
        if (!step->is_outlier || !selection_has_step(inspection->selection, step))
            continue;
        count++;
        *excess = saturating_add(*excess, step->length - step->usual);
        worst = !worst || step->length - step->usual > worst->length - worst->usual ? step : worst;
    }
    if (!worst)
        return NULL;
    buffer_separate(&finding->text, ". ");
    buffer_printf(&finding->text, "Step %lld takes %s, %.1f times the usual %s",
                  (long long)worst->number, format_duration(worst->length).text,
                  ratio(worst->length, worst->usual), format_duration(worst->usual).text);
    if (count > 1)
        buffer_printf(&finding->text, ", and is the worst of %s", format_count(count).text);
    buffer_add(&finding->text, ".");
    return worst;
}

const char *describe_outlier(Inspection *inspection, const Evidence *evidence, Finding *finding)
{
    const Trace *trace = inspection->trace;
    const Catalog *catalog = inspection->selection->catalog;
    const AccountEntry *longest = &evidence->blamed.items[0].longest;
    int64_t excess = 0;
    const Step *step = add_worst_outlier(finding, inspection, &excess);
    if (!step)
        return NULL;
    if (longest->part == PART_COMM || longest->situation == IN_RANK_WAIT) {
        finding_add_name(finding, inspection, " It waits in ", entry_blamed(longest));
        buffer_add(&finding->text, ".");
        return "Another rank was late.";
    }
    EventId event = longest->part == PART_IDLE
                        ? host_deepest_event(catalog, longest->thread, longest->time)
                        : event_link(trace, longest->work);
    while (event != NO_EVENT &&
           ratio(trace->events.duration[event], step->length - step->usual) < LEAST_EXCESS_SHARE)
        event = ancestry_parent(catalog, event);
    if (event != NO_EVENT && steps_of_range(catalog_steps(catalog), trace, event) == NO_STEP) {
        buffer_printf(&finding->text, " Its host spends %s",
                      format_duration(trace->events.duration[event]).text);
        finding_add_name(finding, inspection, " in ", event);
        buffer_add(&finding->text, ".");
        finding_set_origin(finding, inspection, event);
        finding->target.event = event;
    } else if (longest->thread && longest->situation != IN_UNKNOWN_GAP) {
        buffer_printf(&finding->text, " For %s its host is ",
                      format_duration(range_length(longest->time)).text);
        finding_add_host_place(finding, inspection, longest);
    } else {
        return "No one event explains it; compare its kernels with another step's.";
    }
    return NULL;
}

/* How much longer the mean GPU computes in the outliers than in as many of the other steps. */
static int64_t excess_compute(const Inspection *inspection)
{
    const Periods *periods = inspection->periods;
    const Step *steps = catalog_steps(inspection->selection->catalog)->list.items;
    Totals compute[2] = {{0}};
    FOR_EACH (const Period, own, periods->list)
        totals_add(&compute[steps[own->step].is_outlier],
                   period_split(inspection->selection, *own).parts[PART_COMPUTE]);
    return periods_mean(
        periods, MAX(compute[true].total -
                         share_of(compute[false].total, compute[true].count, compute[false].count),
                     0));
}

/* No one kernel is to blame for a step that computes for longer, so it is no cause of the account.
 */
bool find_busy_outlier(Inspection *inspection, Finding *finding)
{
    const Step *step = inspection->periods->step_count
                           ? add_worst_outlier(finding, inspection, &finding->cost)
                           : NULL;
    if (!step)
        return false;
    if (inspection->trace->gpus.count) {
        finding->cost = excess_compute(inspection);
        buffer_add(&finding->text,
                   " It computes for longer; compare its kernels with another step's.");
    }
    finding->target = target_time(step->period, NO_EVENT);
    finding->gain = rounded_mean(finding->cost, inspection->periods->step_count);
    finding->share = ratio(finding->cost, inspection->periods->length);
    finding->basis = GAIN_AT_MOST;
    return finding->share >= LEAST_GAIN_SHARE;
}

/* Where there are steps, it is left out of the account, and a step gains nothing by its fix. */
bool find_start_up(Inspection *inspection, Finding *finding)
{
    Range time = inspection->account->start_up;
    const Periods *periods = inspection->periods;
    if (!periods->step_count || range_is_empty(time) ||
        (periods->list.count && periods->list.items[0].time.start < time.end))
        return false;
    Selection early = *inspection->selection;
    early.range = time;
    AUTO(periods_free) Periods pieces = periods_of_run(&early);
    Split split = periods_split(&early, &pieces, NO_GPU);
    finding->cost = periods_mean(&pieces, split.parts[PART_IDLE]);
    finding->target = target_time(time, NO_EVENT);
    buffer_printf(&finding->text, "The first %s are %s", format_duration(range_length(time)).text,
                  finding->cost > pieces.length / 2
                      ? "warm-up"
                      : "slow first steps, as of warm-up or a prefill");
    if (pieces.total)
        buffer_printf(&finding->text, ", with the GPU idle for %s",
                      format_duration(finding->cost).text);
    buffer_add(&finding->text, ". It is paid once, and all other figures leave it out.");
    return true;
}
