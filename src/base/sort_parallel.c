/* Sorts indexes on several threads: stretches side by side, and then each merge in parts. */
#include "gpuscope/base/array.h"
#include "gpuscope/base/parallel.h"
#include "gpuscope/base/search.h"
#include "gpuscope/base/sort.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int jobs;
    CompareIndexes compare;
    const void *context;
    uint32_t *indexes;
    size_t count;
    size_t run;           /* the length of the stretches that are sorted */
    uint32_t first_value; /* of a sequence */
} Sorting;

typedef struct {
    const Sorting *sorting;
    uint32_t *out;
    uint32_t *copy; /* the left part, and after it the right */
    size_t left_count, count;
} Merging;

static bool is_after(const Sorting *sorting, uint32_t first, uint32_t second)
{
    return sorting->compare(sorting->context, first, second) > 0;
}

static void copy_span(void *context, size_t first, size_t end)
{
    const Merging *merging = context;
    memcpy(merging->copy + first, merging->out + first, (end - first) * sizeof *merging->out);
}

static void merge_span(void *context, size_t first, size_t end)
{
    const Merging *merging = context;
    const uint32_t *lefts = merging->copy;
    const uint32_t *rights = lefts + merging->left_count;
    size_t right_count = merging->count - merging->left_count;
    /* How many of the left part come before this span. */
    size_t left = first > right_count ? first - right_count : 0;
    BINARY_SEARCH(left, MIN(first, merging->left_count),
                  !is_after(merging->sorting, lefts[probe], rights[first - probe - 1]));
    for (size_t right = first - left, out = first; out < end; out++) {
        bool takes_right =
            left == merging->left_count ||
            (right < right_count && is_after(merging->sorting, lefts[left], rights[right]));
        merging->out[out] = takes_right ? rights[right++] : lefts[left++];
    }
}

/* Only the part in which the two stretches interleave is moved. */
static void merge_pair(void *context, size_t pair)
{
    const Sorting *sorting = context;
    uint32_t *indexes = sorting->indexes + 2 * pair * sorting->run;
    size_t count = MIN(2 * sorting->run, sorting->count - 2 * pair * sorting->run);
    size_t middle = sorting->run;
    if (count <= middle || !is_after(sorting, indexes[middle - 1], indexes[middle]))
        return;
    size_t first = 0;
    size_t end = middle;
    BINARY_SEARCH(first, middle, !is_after(sorting, indexes[probe], indexes[middle]));
    BINARY_SEARCH(end, count, is_after(sorting, indexes[middle - 1], indexes[probe]));
    Merging merging = {sorting, indexes + first,
                       memory_allocate_dense(end - first, sizeof *indexes), middle - first,
                       end - first};
    int jobs = parallel_share(sorting->jobs, count, sorting->count);
    parallel_spans(jobs, merging.count, copy_span, &merging);
    parallel_spans(jobs, merging.count, merge_span, &merging);
    memory_free(merging.copy);
}

static void sort_span(void *context, size_t first, size_t end)
{
    const Sorting *sorting = context;
    sort_indexes(sorting->indexes + first, end - first, sorting->compare, sorting->context);
}

static void fill_span(void *context, size_t first, size_t end)
{
    const Sorting *sorting = context;
    for (size_t i = first; i < end; i++)
        sorting->indexes[i] = sorting->first_value + (uint32_t)i;
}

void sort_indexes_on(int jobs, uint32_t *indexes, size_t count, CompareIndexes compare,
                     const void *context)
{
    Sorting sorting = {jobs, compare, context, .count = count, .run = PARALLEL_SPAN};
    sorting.indexes = indexes;
    parallel_spans(jobs, count, sort_span, &sorting);
    for (; sorting.run < count; sorting.run *= 2)
        parallel_for(jobs, (count - 1) / (2 * sorting.run) + 1, merge_pair, &sorting);
}

uint32_t *sort_sequence_on(int jobs, uint32_t first, size_t count, CompareIndexes compare,
                           const void *context)
{
    uint32_t *indexes = memory_allocate_dense(count, sizeof *indexes);
    parallel_spans(jobs, count, fill_span, &(Sorting){.indexes = indexes, .first_value = first});
    sort_indexes_on(jobs, indexes, count, compare, context);
    return indexes;
}
