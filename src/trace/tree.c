/* Builds and asks the interval tree. */
#include "gpuscope/trace/tree.h"

#include "gpuscope/base/bitset.h"
#include "gpuscope/base/parallel.h"
#include "gpuscope/base/sort.h"

enum { BLOCK = 32, BLOCKS_PER_TASK = 1 << 14 };

static const Longest nothing = {-1, NO_EVENT};

typedef struct {
    uint64_t time;
    Longest longest;
} Subtree;

static bool is_member(const IntervalTree *tree, size_t event)
{
    return !tree->members || bitset_has(tree->members, event);
}

/* The earlier event wins a tie, so that the answer does not depend on how a run is split. */
static Longest longer(Longest first, Longest second)
{
    bool second_wins = second.duration > first.duration ||
                       (second.duration == first.duration && second.event < first.event);
    return second_wins ? second : first;
}

static void visit(const IntervalTree *tree, size_t first, size_t end, Subtree *summary)
{
    const int64_t *durations = tree->trace->events.duration;
    Longest longest = nothing;
    for (size_t event = first; event < end; event++) {
        int64_t duration = is_member(tree, event) ? durations[event] : -1;
        summary->time += (uint64_t)MAX(duration, 0);
        if (duration > longest.duration)
            longest = (Longest){duration, (EventId)event};
    }
    summary->longest = longer(summary->longest, longest);
}

static void build_leaves(void *context, size_t task)
{
    IntervalTree *tree = context;
    const Events *events = &tree->trace->events;
    size_t end = MIN((task + 1) * BLOCKS_PER_TASK, tree->block_count);
    for (size_t block = task * BLOCKS_PER_TASK; block < end; block++) {
        Subtree summary = {0, nothing};
        visit(tree, block * BLOCK, MIN((block + 1) * BLOCK, events->count), &summary);
        tree->block_starts[block] = events->start[block * BLOCK];
        tree->time_before[block + 1] = summary.time;
        tree->nodes[tree->block_count + block] = summary.longest;
    }
}

void tree_build(IntervalTree *tree, const Trace *trace, const uint64_t *members, int jobs)
{
    size_t blocks = (trace->events.count + BLOCK - 1) / BLOCK;
    *tree = (IntervalTree){
        .trace = trace,
        .members = members,
        .block_count = blocks,
        .block_starts = memory_allocate_dense(blocks, sizeof(int64_t)),
        .time_before = memory_allocate_dense(blocks + 1, sizeof(uint64_t)),
        .nodes = memory_allocate_dense(2 * blocks, sizeof(Longest)),
    };
    parallel_for(jobs, (blocks + BLOCKS_PER_TASK - 1) / BLOCKS_PER_TASK, build_leaves, tree);
    tree->time_before[0] = 0;
    for (size_t block = 0; block < blocks; block++)
        tree->time_before[block + 1] += tree->time_before[block];
    for (size_t node = blocks; node-- > 1;)
        tree->nodes[node] = longer(tree->nodes[2 * node], tree->nodes[2 * node + 1]);
}

void tree_free(IntervalTree *tree)
{
    memory_free(tree->block_starts);
    memory_free(tree->time_before);
    memory_free(tree->nodes);
    *tree = (IntervalTree){0};
}

void tree_archive(Archive *archive, IntervalTree *tree, const Trace *trace)
{
    ARCHIVE_VALUE(archive, *tree);
    tree->trace = trace;
    ARCHIVE_FIXED_ITEMS(archive, tree->block_starts, tree->block_count);
    ARCHIVE_FIXED_ITEMS(archive, tree->time_before, tree->block_count + 1);
    ARCHIVE_FIXED_ITEMS(archive, tree->nodes, 2 * tree->block_count);
}

/* The members among the events [first, end). */
static Subtree summarize(const IntervalTree *tree, size_t first, size_t end)
{
    Subtree summary = {0, nothing};
    size_t first_block = (first + BLOCK - 1) / BLOCK;
    size_t end_block = end / BLOCK;
    if (first_block >= end_block) {
        visit(tree, first, end, &summary);
        return summary;
    }
    visit(tree, first, first_block * BLOCK, &summary);
    visit(tree, end_block * BLOCK, end, &summary);
    summary.time += tree->time_before[end_block] - tree->time_before[first_block];
    for (size_t low = first_block + tree->block_count, high = end_block + tree->block_count;
         low < high; low /= 2, high /= 2) {
        if (low % 2)
            summary.longest = longer(summary.longest, tree->nodes[low++]);
        if (high % 2)
            summary.longest = longer(summary.longest, tree->nodes[--high]);
    }
    return summary;
}

/* The first event of [first, end) that starts at or after `time`. */
static size_t first_starting(const IntervalTree *tree, size_t first, size_t end, int64_t time)
{
    const int64_t *starts = tree->trace->events.start;
    if (first == end || starts[first] >= time)
        return first;
    size_t first_block = first / BLOCK + 1;
    size_t end_block = MAX((end + BLOCK - 1) / BLOCK, first_block);
    size_t block = first_block + sort_count_below(tree->block_starts + first_block,
                                                  end_block - first_block, time);
    first = MAX(first, (block - 1) * BLOCK);
    end = MIN(end, block * BLOCK);
    return first + sort_count_below(starts + first, end - first, time);
}

/* Adds the part of an event that lies in the cell, for the two that may reach beyond it. */
static void add_clipped(const IntervalTree *tree, size_t event, Range cell, Subtree *summary)
{
    if (!is_member(tree, event))
        return;
    int64_t inside =
        range_length(range_intersection(event_range(tree->trace, (EventId)event), cell));
    summary->time += (uint64_t)inside;
    summary->longest = longer(summary->longest, (Longest){inside, (EventId)event});
}

void tree_sample_row(const IntervalTree *tree, const Row *row, const int64_t *edges, size_t count,
                     Occupancy *cells)
{
    size_t first = first_starting(tree, row->first, row->end, edges[0]);
    size_t last = first_starting(tree, first, row->end, edges[count]);
    for (size_t i = 0; i < count; i++) {
        Range cell = {edges[i], edges[i + 1]};
        size_t end = first_starting(tree, first, last, cell.end);
        Subtree summary = {0, nothing};
        if (end > first) {
            summary = summarize(tree, first, end - 1);
            add_clipped(tree, end - 1, cell, &summary);
        }
        if (first > row->first && event_end(tree->trace, (EventId)first - 1) > cell.start)
            add_clipped(tree, first - 1, cell, &summary);
        cells[i] = (Occupancy){(int64_t)summary.time, summary.longest.event};
        first = end;
    }
}
