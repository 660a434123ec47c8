/* The one binary search. It is a macro so that each caller's test is compiled into the loop. */
#ifndef GPUSCOPE_BASE_SEARCH_H
#define GPUSCOPE_BASE_SEARCH_H

#include <stddef.h>

/* Moves the variable `low` to the first index in [low, high) at which `is_before` is false, or to
 * `high`. `is_before` is an expression in the index `probe`, true up to some index and then false.
 *     size_t below = 0;
 *     BINARY_SEARCH(below, count, values[probe] < wanted); */
#define BINARY_SEARCH(low, high, is_before)                                                        \
    for (size_t search_end = (high); (low) < search_end;) {                                        \
        size_t probe = (low) + (search_end - (low)) / 2;                                           \
        if (is_before)                                                                             \
            (low) = probe + 1;                                                                     \
        else                                                                                       \
            search_end = probe;                                                                    \
    }

#endif
