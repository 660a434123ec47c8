/* Collects up to twice the limit, and then drops the shorter half. */
#include "gpuscope/analysis/totals.h"

static int compare_ranked(const void *first_item, const void *second_item)
{
    const Ranked *first = first_item;
    const Ranked *second = second_item;
    int order = COMPARE(range_length(second->time), range_length(first->time));
    return order ? order : COMPARE(first->event, second->event);
}

void ranking_settle(Ranking *ranking)
{
    ARRAY_SORT(ranking->kept, compare_ranked);
    if (ranking->kept.count < ranking->limit)
        return;
    ranking->kept.count = ranking->limit;
    ranking->shortest = range_length(ARRAY_LAST(ranking->kept).time) + 1;
}

void ranking_offer(Ranking *ranking, Ranked item)
{
    ranking->offered++;
    if (range_length(item.time) < ranking->shortest)
        return;
    ARRAY_PUSH(ranking->kept, item);
    if (ranking->kept.count == 2 * ranking->limit)
        ranking_settle(ranking);
}
