/* The list is searched as a binary tree, in which the middle of each stretch knows the latest end
 * in that stretch. */
#include "gpuscope/trace/crossed.h"

static int64_t index_stretch(Crossed *items, size_t count)
{
    if (!count)
        return INT64_MIN;
    Crossed *middle = &items[count / 2];
    int64_t before = index_stretch(items, count / 2);
    int64_t after = index_stretch(middle + 1, (count - 1) / 2);
    middle->latest_end = MAX(middle->rest.end, MAX(before, after));
    return middle->latest_end;
}

void crossed_index(Track *track)
{
    index_stretch(track->crossed.items, track->crossed.count);
}

static bool visit_stretch(const Crossed *items, size_t count, Range time, CrossedVisitor visit,
                          void *context)
{
    if (!count || items[count / 2].latest_end < time.end)
        return false;
    const Crossed *middle = &items[count / 2];
    if (visit_stretch(items, count / 2, time, visit, context))
        return true;
    if (middle->rest.start > time.start)
        return false;
    bool holds = time.start < middle->rest.end && time.end <= middle->rest.end;
    return (holds && visit(context, middle->scope)) ||
           visit_stretch(middle + 1, (count - 1) / 2, time, visit, context);
}

bool crossed_visit(const Track *track, Range time, CrossedVisitor visit, void *context)
{
    return visit_stretch(track->crossed.items, track->crossed.count, time, visit, context);
}
