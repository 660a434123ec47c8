/* Growable arrays of any type, and small arithmetic helpers. A zeroed array is empty.
 * Pushing may move the items. The macros evaluate their arguments more than once. */
#ifndef GPUSCOPE_BASE_ARRAY_H
#define GPUSCOPE_BASE_ARRAY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(low, MIN(value, high))
/* Negative, zero or positive, as a comparison function returns. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define ARRAY_RESERVE(array, wanted)                                                               \
    ((array).items = (wanted) <= (array).capacity ? (array).items                                  \
                                                  : array_grow((array).items, &(array).capacity,   \
                                                               (wanted), sizeof *(array).items))

#define ARRAY_PUSH(array, ...)                                                                     \
    (ARRAY_RESERVE(array, (array).count + 1), (array).items[(array).count] = (__VA_ARGS__),        \
     (void)(array).count++)

/* Appends zeroed items until there are at least `wanted`. */
#define ARRAY_EXTEND(array, wanted)                                                                \
    (ARRAY_RESERVE(array, wanted),                                                                 \
     array_zero_until((array).items, &(array).count, (wanted), sizeof *(array).items))

#define ARRAY_LAST(array) ((array).items[(array).count - 1])

#define ARRAY_SORT(array, compare)                                                                 \
    ((array).count > 1 ? qsort((array).items, (array).count, sizeof *(array).items, compare)       \
                       : (void)0)

#define ARRAY_FREE(array)                                                                          \
    (free((array).items), (array).items = NULL, (array).count = 0, (void)((array).capacity = 0))

typedef ARRAY(uint32_t) IndexArray;
typedef ARRAY(int64_t) NumberArray;

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size);
void array_zero_until(void *items, size_t *count, size_t wanted, size_t size);

/* A sum that stops at the ends of int64_t. */
static inline int64_t saturating_add(int64_t first, int64_t second)
{
    int64_t sum = 0;
    if (__builtin_add_overflow(first, second, &sum))
        return second > 0 ? INT64_MAX : INT64_MIN;
    return sum;
}

/* `part` over `whole`, and 0 of nothing. */
static inline double ratio(int64_t part, int64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

#endif
