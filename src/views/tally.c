#include "tally.h"

#include <math.h>

#include "gpuscope/base/sort.h"

typedef struct {
    NumberArray durations;
    Totals totals;
    int64_t median, deviation;
} Group;

/* The deviation divides by n - 1, as `nsys stats` does. */
static void summarize_group(void *context, size_t index)
{
    Group *group = (Group *)context + index;
    const NumberArray *durations = &group->durations;
    for (size_t i = 0; i < durations->count; i++)
        totals_add(&group->totals, durations->items[i]);
    double mean = ratio(group->totals.total, group->totals.count);
    double squares = 0;
    for (size_t i = 0; i < durations->count; i++)
        squares += ((double)durations->items[i] - mean) * ((double)durations->items[i] - mean);
    group->deviation =
        durations->count > 1 ? llround(sqrt(squares / (double)(durations->count - 1))) : 0;
    group->median = sort_median(durations->items, durations->count);
    ARRAY_FREE(group->durations);
}

void tally_durations(const ViewRequest *request, KindSet kinds, Grouper *grouper, Table *table)
{
    const Selection *selection = &request->selection;
    ARRAY(Group) groups = {0};
    for (Walk walk = walk_start(selection, kinds); walk_next(&walk);) {
        uint32_t group = grouper_group(grouper, walk.event, walk.track);
        if (group >= groups.count)
            ARRAY_EXTEND(groups, group + 1);
        ARRAY_PUSH(groups.items[group].durations, selection->trace->events.duration[walk.event]);
    }
    parallel_for(request->jobs, groups.count, summarize_group, groups.items);
    int64_t total = 0;
    for (size_t i = 0; i < groups.count; i++)
        total = saturating_add(total, groups.items[i].totals.total);
    grouper_add_column(grouper, table);
    for (uint32_t i = 0; i < groups.count; i++) {
        const Group *group = &groups.items[i];
        const Totals *totals = &group->totals;
        Cell *cells = NULL;
        grouper_add_row(grouper, i, table, &cells);
        const Cell figures[] = {cell_integer(totals->count),
                                cell_integer(totals->total),
                                cell_real(100 * ratio(totals->total, total)),
                                cell_integer(rounded_mean(totals->total, totals->count)),
                                cell_integer(group->median),
                                cell_integer(totals->least),
                                cell_integer(totals->most),
                                cell_integer(group->deviation)};
        memcpy(cells + 1, figures, sizeof figures);
    }
    ARRAY_FREE(groups);
}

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

void cells_set_place(Cell *cells, const Trace *trace, const Track *track, bool with_stream)
{
    cells[0] = cell_integer(track_rank(trace, track));
    if (track_is_on_gpu(track))
        cells[1] = cell_integer(trace->gpus.items[track->gpu].number);
    if (with_stream && track->type == TRACK_STREAM && track->id >= 0)
        cells[2] = cell_integer(track->id);
}
