/* Reads a what-if, and finds its events. */
#include "gpuscope/analysis/replay.h"
#include "gpuscope/query/filter.h"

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

bool what_if_check(const char *text, Demand *demand, Error *error)
{
    double factor = 0;
    const char *rest = NULL;
    if (!split(text, &factor, &rest, error))
        return false;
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
    what_if->subset = subset_new(catalog, (Criteria){filter, NO_TIME}, jobs, progress, error);
    return what_if->subset;
}

void what_if_free(WhatIf *what_if)
{
    subset_free(what_if->subset);
}
