/* Grows arrays. */
#include "gpuscope/base/array.h"

#include <string.h>

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    *capacity = MAX(wanted, *capacity * 2 + 2);
    return memory_resize(items, *capacity, size);
}

void array_zero_until(void *items, size_t *count, size_t wanted, size_t size)
{
    if (wanted <= *count)
        return;
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
}
