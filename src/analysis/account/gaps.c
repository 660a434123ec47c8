/* Puts the idle entries of the account together again, as gaps. */
#include "accountant.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/meaning/labels.h"

typedef struct {
    GapSurvey survey;
    size_t limit;
    int64_t shortest;      /* that can still be among the longest */
    NumberArray lengths;   /* of all gaps */
    IdleGap gap;           /* the one that is being put together */
    NumberArray shares;    /* its time by cause */
    AccountEntry *longest; /* its longest entry of each cause */
} Surveying;

static int compare_gaps(const void *first_item, const void *second_item)
{
    const IdleGap *first = first_item;
    const IdleGap *second = second_item;
    int order = COMPARE(range_length(second->time), range_length(first->time));
    if (!order)
        order = COMPARE(first->longest.gpu, second->longest.gpu);
    return order ? order : COMPARE(first->time.start, second->time.start);
}

static void keep_longest(Surveying *surveying)
{
    GapSurvey *survey = &surveying->survey;
    ARRAY_SORT(survey->gaps, compare_gaps);
    if (survey->gaps.count <= surveying->limit)
        return;
    survey->gaps.count = surveying->limit;
    surveying->shortest = range_length(ARRAY_LAST(survey->gaps).time);
}

static void end_gap(Surveying *surveying)
{
    int64_t length = range_length(surveying->gap.time);
    if (!length)
        return;
    ARRAY_PUSH(surveying->lengths, length);
    int64_t *shares = surveying->shares.items;
    if (length > surveying->shortest) {
        size_t most = 0;
        for (size_t i = 0; i < surveying->shares.count; i++)
            most = shares[i] > shares[most] ? i : most;
        ARRAY_PUSH(surveying->survey.gaps,
                   (IdleGap){surveying->gap.time, surveying->longest[most]});
    }
    if (surveying->survey.gaps.count > 2 * surveying->limit)
        keep_longest(surveying);
    memset(shares, 0, surveying->shares.count * sizeof *shares);
    surveying->gap.time = NO_TIME;
}

static void add_entry(void *context, const AccountEntry *entry)
{
    Surveying *surveying = context;
    if (entry->part != PART_IDLE)
        return;
    const IdleGap *gap = &surveying->gap;
    if (entry->time.start != gap->time.end || entry->gpu != gap->longest.gpu ||
        entry->work != gap->longest.work)
        end_gap(surveying);
    surveying->gap = (IdleGap){range_union(gap->time, entry->time), *entry};
    size_t cause = cause_index(entry->cause);
    int64_t time = range_length(entry->time);
    if (!surveying->shares.items[cause] || time > range_length(surveying->longest[cause].time))
        surveying->longest[cause] = *entry;
    surveying->shares.items[cause] += time;
    surveying->survey.times.items[cause] =
        saturating_add(surveying->survey.times.items[cause], time);
}

GapSurvey gaps_survey(const Selection *selection, size_t limit)
{
    size_t causes = cause_count();
    Surveying surveying = {.limit = limit,
                           .gap.time = NO_TIME,
                           .longest = memory_allocate(causes, sizeof(AccountEntry))};
    GapSurvey *survey = &surveying.survey;
    ARRAY_EXTEND(surveying.shares, causes);
    ARRAY_EXTEND(survey->times, causes);
    Accountant *accountant = accountant_new(selection, (GivenPeaks){0});
    AUTO(periods_free) Periods periods = periods_of_timeline(selection);
    accountant_visit(accountant, &periods, add_entry, &surveying);
    end_gap(&surveying);
    keep_longest(&surveying);
    NumberArray *lengths = &surveying.lengths;
    survey->count = (int64_t)lengths->count;
    survey->median = sort_median(lengths->items, lengths->count);
    survey->p90 = sort_percentile(lengths->items, lengths->count, 90);
    survey->p99 = sort_percentile(lengths->items, lengths->count, 99);
    ARRAY_FREE(*lengths);
    ARRAY_FREE(surveying.shares);
    memory_free(surveying.longest);
    accountant_free(accountant);
    return *survey;
}

void gap_survey_free(GapSurvey *survey)
{
    ARRAY_FREE(survey->gaps);
    ARRAY_FREE(survey->times);
}

static bool is_range(const void *trace, EventId event)
{
    return event_kind(trace, event) == KIND_RANGE;
}

EventId gap_add_host_activity(Buffer *out, const Catalog *catalog, const IdleGap *gap)
{
    const Trace *trace = catalog->trace;
    const Track *thread = gap->longest.thread;
    if (!thread && gap->longest.work != NO_EVENT)
        thread = launching_thread(catalog, gap->longest.work);
    EventId event = host_deepest_event(catalog, thread, gap->time);
    size_t before = out->length;
    EventId range = event == NO_EVENT ? event : ancestry_climb(trace, event, is_range, trace);
    if (range != NO_EVENT && range != event)
        buffer_printf(out, "%s › ", event_name(trace, range));
    if (event != NO_EVENT)
        short_name(out, event_name(trace, event), event_kind(trace, event));
    /* A call says by itself what the thread does. */
    if (event != NO_EVENT && !(KINDS(event_kind(trace, event)) & SCOPE_KINDS))
        return event;
    ThreadDoing doing = thread_doing(trace, host_active_thread(catalog, thread, event), gap->time);
    if (thread_doing_is_known(&doing)) {
        buffer_add(out, out->length > before ? ", " : "untraced code, ");
        thread_doing_add(out, trace, &doing, false);
    }
    return event;
}
