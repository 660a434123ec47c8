/* Growable arrays of any type. A zeroed array is empty.
 * Pushing may move the items. The macros evaluate their arguments more than once. */
#ifndef GPUSCOPE_BASE_ARRAY_H
#define GPUSCOPE_BASE_ARRAY_H

#include <stdlib.h>

#include "gpuscope/base/arithmetic.h"
#include "gpuscope/base/memory.h"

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

/* A loop in which `item` points to each in turn. The array must not grow meanwhile. */
#define FOR_EACH(Type, item, array)                                                                \
    for (Type *item = (array).items; item < (array).items + (array).count; item++)

#define ARRAY_SORT(array, compare)                                                                 \
    ((array).count > 1 ? qsort((array).items, (array).count, sizeof *(array).items, compare)       \
                       : (void)0)

/* Makes an array that was copied with its struct own its items. */
#define ARRAY_UNSHARE(array)                                                                       \
    ((array).capacity = (array).count,                                                             \
     (array).items = memory_copy((array).items, (array).count, sizeof *(array).items))

#define ARRAY_FREE(array)                                                                          \
    (memory_free((array).items), (array).items = NULL, (array).count = 0,                          \
     (void)((array).capacity = 0))

typedef ARRAY(uint32_t) IndexArray;
typedef ARRAY(int64_t) NumberArray;

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size);
void array_zero_until(void *items, size_t *count, size_t wanted, size_t size);

#endif
