/* Reads a what-if, and finds its events. */
#include "gpuscope/analysis/replay.h"
#include "gpuscope/query/filter.h"

#include <ctype.h>
#include <strings.h>

enum { DECIMALS = 3, WHOLE = 100000, MOST_TIMES = 1000 };

static bool split(const char *text, double *factor, const char **filter, Error *error)
{
    const char *number = text + strspn(text, " ");
    int64_t share = 0;
    size_t length = parse_decimal(text_of(number), DECIMALS, &share);
    *factor = ratio(share, WHOLE);
    *filter = text;
    if (length && number[length] == '%')
        *filter = number + length + 1 + strspn(number + length + 1, " ");
    if (*filter != text && **filter && share >= 0 && *factor <= MOST_TIMES)
        return true;
    error_set(error, "expected the share of their time that events should take, and then a filter, "
                     "as in '50%% family:gemm'");
    error->column = (int)(**filter ? number - text : *filter - text) + 1;
    return false;
}

void what_if_add_cause(Buffer *out, const Cause *cause)
{
    buffer_add(out, CAUSE_PREFIX);
    for (const char *at = cause->name; *at; at++)
        buffer_add_char(out, (char)(*at == ' ' ? '-' : tolower(*at)));
}

/* NULL, with the error set, if the text names none. */
static const Cause *find_cause(const char *text, Error *error)
{
    const Cause *found = NULL;
    Buffer all = {0};
    for (size_t i = 0; cause_at(i); i++) {
        buffer_separate(&all, " ");
        size_t start = all.length;
        what_if_add_cause(&all, cause_at(i));
        found = strcasecmp(all.bytes + start, text) == 0 ? cause_at(i) : found;
    }
    if (!found)
        error_set(error, "expected one of %s", all.bytes);
    buffer_free(&all);
    return found;
}

typedef struct {
    WhatIf *what_if;
    const Cause *cause;
    uint64_t *work;
} CauseSearch;

static void add_entry(void *context, const AccountEntry *entry)
{
    CauseSearch *search = context;
    const Trace *trace = search->what_if->subset->catalog->trace;
    if (entry->cause == search->cause && entry->part != PART_IDLE)
        bitset_add(search->work, entry->work);
    else if (entry->cause == search->cause && entry->situation != IN_UNKNOWN_GAP && entry->thread)
        ARRAY_PUSH(search->what_if->host_times,
                   (HostTime){(uint32_t)(entry->thread - trace->tracks.items), entry->time});
}

/* It leaves the subset with the cause's work as its members. */
static void find_time_of_cause(WhatIf *what_if, const Cause *cause, int jobs, Progress *progress)
{
    Subset *subset = what_if->subset;
    subset_index(subset, jobs);
    Selection whole = selection_of(subset, ALL_TIME, progress);
    Accountant *accountant = accountant_new(&whole, (GivenPeaks){0});
    Periods periods = periods_of_all_steps(&whole);
    CauseSearch search = {what_if, cause, bitset_new(whole.trace->events.count)};
    accountant_visit(accountant, &periods, add_entry, &search);
    periods_free(&periods);
    accountant_free(accountant);
    subset->members = search.work;
}

bool what_if_check(const char *text, Demand *demand, Error *error)
{
    double factor = 0;
    const char *rest = NULL;
    if (!split(text, &factor, &rest, error))
        return false;
    if (text_starts(text_of(rest), CAUSE_PREFIX))
        return find_cause(rest, error);
    Filter *filter = filter_parse(rest, error);
    if (filter)
        *demand = demand_union(*demand, filter_demand(filter));
    else
        error->column += (int)(rest - text);
    filter_free(filter);
    return filter;
}

bool what_if_make(WhatIf *what_if, const char *text, const Catalog *catalog, int jobs,
                  Progress *progress, Error *error)
{
    const char *filter = NULL;
    *what_if = (WhatIf){0};
    if (!split(text, &what_if->factor, &filter, error))
        return false;
    if (strcmp(filter, LAUNCH_OVERHEAD) == 0)
        return true;
    bool is_cause = text_starts(text_of(filter), CAUSE_PREFIX);
    const Cause *cause = is_cause ? find_cause(filter, error) : NULL;
    if (is_cause && !cause)
        return false;
    what_if->subset =
        subset_new(catalog, (Criteria){cause ? NULL : filter, NO_TIME}, jobs, progress, error);
    if (what_if->subset && cause)
        find_time_of_cause(what_if, cause, jobs, progress);
    return what_if->subset;
}

void what_if_free(WhatIf *what_if)
{
    subset_free(what_if->subset);
    ARRAY_FREE(what_if->host_times);
}
