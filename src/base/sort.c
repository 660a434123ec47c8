/* Sorts indexes, and selects medians. */
#include "gpuscope/base/sort.h"

#include <math.h>

#include <string.h>

#include "gpuscope/base/array.h"
#include "gpuscope/base/search.h"

enum { INSERTION_SORT_LENGTH = 12, MOST_PARTITIONS = 128 };

typedef struct {
    CompareIndexes compare;
    const void *context;
    uint32_t *scratch;
} Sorter;

static void insertion_sort(const Sorter *sorter, uint32_t *indexes, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint32_t moving = indexes[i];
        size_t place = i;
        for (; place > 0 && sorter->compare(sorter->context, indexes[place - 1], moving) > 0;
             place--)
            indexes[place] = indexes[place - 1];
        indexes[place] = moving;
    }
}

/* How many indexes of the left half already stand before all of the right half. */
static size_t settled_prefix(const Sorter *sorter, const uint32_t *indexes, size_t middle)
{
    size_t settled = 0;
    BINARY_SEARCH(settled, middle,
                  sorter->compare(sorter->context, indexes[probe], indexes[middle]) <= 0);
    return settled;
}

static void merge(const Sorter *sorter, uint32_t *indexes, size_t middle, size_t count)
{
    size_t out = settled_prefix(sorter, indexes, middle);
    size_t left_count = middle - out;
    uint32_t *left_half = sorter->scratch;
    memcpy(left_half, indexes + out, left_count * sizeof *indexes);
    size_t right = middle;
    for (size_t left = 0; left < left_count; out++) {
        if (right < count && sorter->compare(sorter->context, left_half[left], indexes[right]) > 0)
            indexes[out] = indexes[right++];
        else
            indexes[out] = left_half[left++];
    }
}

static void merge_sort(const Sorter *sorter, uint32_t *indexes, size_t count)
{
    if (count <= INSERTION_SORT_LENGTH) {
        insertion_sort(sorter, indexes, count);
        return;
    }
    size_t middle = count / 2;
    merge_sort(sorter, indexes, middle);
    merge_sort(sorter, indexes + middle, count - middle);
    if (sorter->compare(sorter->context, indexes[middle - 1], indexes[middle]) > 0)
        merge(sorter, indexes, middle, count);
}

void sort_indexes(uint32_t *indexes, size_t count, CompareIndexes compare, const void *context)
{
    Sorter sorter = {compare, context, memory_allocate(count / 2 + 1, sizeof *indexes)};
    merge_sort(&sorter, indexes, count);
    memory_free(sorter.scratch);
}

uint32_t *sort_sequence(uint32_t first, size_t count, CompareIndexes compare, const void *context)
{
    uint32_t *indexes = memory_allocate_dense(count, sizeof *indexes);
    for (size_t i = 0; i < count; i++)
        indexes[i] = first + (uint32_t)i;
    sort_indexes(indexes, count, compare, context);
    return indexes;
}

size_t sort_count_below(const int64_t *values, size_t count, int64_t value)
{
    size_t below = 0;
    BINARY_SEARCH(below, count, values[probe] < value);
    return below;
}

int compare_numbers(const void *first, const void *second)
{
    return COMPARE(*(const int64_t *)first, *(const int64_t *)second);
}

/* Moves the values below `limit` to the front, without branching on them, and counts them. */
static size_t partition(int64_t *values, size_t count, int64_t limit)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

/* Quickselect. Afterwards nothing before `rank` is larger than the value there. */
static void select_rank(int64_t *values, size_t count, size_t rank)
{
    for (int round = 0; count > INSERTION_SORT_LENGTH && round < MOST_PARTITIONS; round++) {
        int64_t low = MIN(values[count / 4], values[count / 2]);
        int64_t high = MAX(values[count / 4], values[count / 2]);
        int64_t pivot = CLAMP(values[count / 4 * 3], low, high);
        size_t below = partition(values, count, pivot);
        if (rank < below) {
            count = below;
            continue;
        }
        below += partition(values + below, count - below, saturating_add(pivot, 1));
        if (rank < below)
            return;
        values += below;
        count -= below;
        rank -= below;
    }
    qsort(values, count, sizeof *values, compare_numbers);
}

int64_t sort_median(int64_t *values, size_t count)
{
    if (count < 2)
        return count ? values[0] : 0;
    select_rank(values, count, count / 2);
    int64_t upper = values[count / 2];
    if (count % 2)
        return upper;
    int64_t lower = values[0];
    for (size_t i = 1; i < count / 2; i++)
        lower = MAX(lower, values[i]);
    return upper - (upper - lower) / 2;
}

int64_t sort_percentile(int64_t *values, size_t count, double percent)
{
    return sort_next_percentile(values, count, percent, 0);
}

int64_t sort_next_percentile(int64_t *values, size_t count, double percent, double lower)
{
    if (!count)
        return 0;
    double place = (double)(count - 1) * percent / 100;
    size_t below = MIN((size_t)place, count - 1);
    size_t settled = (size_t)((double)(count - 1) * lower / 100);
    select_rank(values + settled, count - settled, below - settled);
    int64_t above = below + 1 < count ? values[below + 1] : values[below];
    for (size_t i = below + 2; i < count; i++)
        above = MIN(above, values[i]);
    return values[below] + llroundl((long double)(above - values[below]) * (place - (double)below));
}
