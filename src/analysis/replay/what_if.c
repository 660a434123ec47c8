/* Reads a what-if, and finds its events. */
#include "gpuscope/analysis/replay.h"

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
    AUTO(buffer_free) Buffer all = {0};
    for (size_t i = 0; cause_at(i); i++) {
        buffer_separate(&all, " ");
        size_t start = all.length;
        what_if_add_cause(&all, cause_at(i));
        found = strcasecmp(all.bytes + start, text) == 0 ? cause_at(i) : found;
    }
    if (!found)
        error_set(error, "expected one of %s", all.bytes);
    return found;
}

/* The subset's members become the cause's work. */
static void take_time(WhatIf *what_if, const CauseTime *time)
{
    size_t words = bitset_words(what_if->subset->count);
    what_if->subset->members = memory_copy(time->work, words, sizeof *time->work);
    what_if->host_times = time->host_times;
    ARRAY_UNSHARE(what_if->host_times);
}

static void find_time(WhatIf *what_if, uint32_t cause, const WhatIfScope *scope)
{
    subset_index(what_if->subset, scope->catalog->trace->jobs);
    Selection whole = selection_of(what_if->subset, ALL_TIME, scope->progress);
    CauseTime *times = memory_zeroed(cause_count(), sizeof *times);
    times[cause].work = bitset_new(whole.trace->events.count);
    Account account = account_make_with_times(&whole, scope->peaks, times);
    take_time(what_if, &times[cause]);
    account_free(&account);
    cause_times_free(times);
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

bool what_if_make(WhatIf *what_if, const char *text, const WhatIfScope *scope, Error *error)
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
    what_if->subset = subset_new(scope->catalog, (Criteria){cause ? NULL : filter, NO_TIME},
                                 scope->catalog->trace->jobs, scope->progress, error);
    if (!what_if->subset || !cause)
        return what_if->subset;
    if (scope->cause_times && scope->cause_times[cause_index(cause)].work)
        take_time(what_if, &scope->cause_times[cause_index(cause)]);
    else
        find_time(what_if, cause_index(cause), scope);
    return true;
}

void what_if_free(WhatIf *what_if)
{
    subset_free(what_if->subset);
    ARRAY_FREE(what_if->host_times);
}
