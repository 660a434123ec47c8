/* Sorting indexes into parallel arrays, searching sorted times, and medians. */
#ifndef GPUSCOPE_BASE_SORT_H
#define GPUSCOPE_BASE_SORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int (*CompareIndexes)(const void *context, uint32_t first, uint32_t second);

/* Stable, and close to linear on the nearly sorted runs that profilers write. */
void sort_indexes(uint32_t *indexes, size_t count, CompareIndexes compare, const void *context);
/* A new array of first, first + 1, ... in sorted order. The caller frees it. */
uint32_t *sort_sequence(uint32_t first, size_t count, CompareIndexes compare, const void *context);

/* The same two on several threads, with the same result. */
void sort_indexes_on(int jobs, uint32_t *indexes, size_t count, CompareIndexes compare,
                     const void *context);
uint32_t *sort_sequence_on(int jobs, uint32_t first, size_t count, CompareIndexes compare,
                           const void *context);

/* Orders two int64_t, for qsort(). */
int compare_numbers(const void *first, const void *second);

/* How many of the sorted values are less than `value`. */
size_t sort_count_below(const int64_t *values, size_t count, int64_t value);

static inline bool sort_holds(const int64_t *values, size_t count, int64_t value)
{
    size_t below = sort_count_below(values, count, value);
    return below < count && values[below] == value;
}

/* The middle value, or the mean of the middle two rounded half up; 0 of nothing.
 * Reorders the values. Linear time. */
int64_t sort_median(int64_t *values, size_t count);
/* For a percent from 0 to 100, between the two nearest values. It reorders them; 0 if there are
 * none. */
int64_t sort_percentile(int64_t *values, size_t count, double percent);
/* The same, for less, straight after that of a lower percent was taken. */
int64_t sort_next_percentile(int64_t *values, size_t count, double percent, double lower);

#endif
