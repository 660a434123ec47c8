/* The list is searched as a binary tree, in which the middle of each stretch knows the latest end
 * in that stretch. */
#include "gpuscope/trace/crossed.h"

static int compare_scopes(const void *first_item, const void *second_item)
{
    const CrossedEntry *first = first_item;
    const CrossedEntry *second = second_item;
    return first->start != second->start ? COMPARE(first->start, second->start)
                                         : COMPARE(first->crossed.scope, second->crossed.scope);
}

static int64_t index_stretch(CrossedEntry *items, size_t count)
{
    if (!count)
        return INT64_MIN;
    CrossedEntry *middle = &items[count / 2];
    int64_t before = index_stretch(items, count / 2);
    int64_t after = index_stretch(middle + 1, (count - 1) / 2);
    middle->latest_end = MAX(middle->crossed.rest.end, MAX(before, after));
    return middle->latest_end;
}

void crossed_index_finish(CrossedIndex *index)
{
    ARRAY_SORT(*index, compare_scopes);
    index_stretch(index->items, index->count);
}

static EventId find_in_stretch(const CrossedEntry *items, size_t count, Range time,
                               bool is_outermost)
{
    if (!count || items[count / 2].latest_end < time.end || items[0].start > time.start)
        return NO_EVENT;
    const CrossedEntry *middle = &items[count / 2];
    const CrossedEntry *halves[] = {middle + 1, items};
    size_t counts[] = {(count - 1) / 2, count / 2};
    EventId found = find_in_stretch(halves[is_outermost], counts[is_outermost], time, is_outermost);
    if (found != NO_EVENT)
        return found;
    Range rest = middle->crossed.rest;
    if (rest.start <= time.start && time.start < rest.end && time.end <= rest.end)
        return middle->crossed.scope;
    return find_in_stretch(halves[!is_outermost], counts[!is_outermost], time, is_outermost);
}

EventId crossed_find(const CrossedIndex *index, Range time, bool is_outermost)
{
    return find_in_stretch(index->items, index->count, time, is_outermost);
}
