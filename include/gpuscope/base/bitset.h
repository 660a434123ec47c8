/* One bit per index, in 64-bit words. Release with memory_free(). */
#ifndef GPUSCOPE_BASE_BITSET_H
#define GPUSCOPE_BASE_BITSET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "gpuscope/base/memory.h"

static inline size_t bitset_words(size_t bits)
{
    return bits / 64 + 1;
}

static inline uint64_t *bitset_new(size_t bits)
{
    return memory_zeroed(bitset_words(bits), sizeof(uint64_t));
}

static inline bool bitset_has(const uint64_t *set, size_t index)
{
    return set[index / 64] >> (index % 64) & 1;
}

static inline void bitset_add(uint64_t *set, size_t index)
{
    set[index / 64] |= UINT64_C(1) << (index % 64);
}

static inline void bitset_remove(uint64_t *set, size_t index)
{
    set[index / 64] &= ~(UINT64_C(1) << (index % 64));
}

/* The first member in [from, end), or `end`. */
static inline size_t bitset_next(const uint64_t *set, size_t from, size_t end)
{
    while (from < end) {
        uint64_t rest = set[from / 64] >> (from % 64);
        if (rest) {
            from += (size_t)__builtin_ctzll(rest);
            break;
        }
        from = (from | 63) + 1;
    }
    return from < end ? from : end;
}

/* One past the last member in [first, end), or `first`. */
static inline size_t bitset_previous(const uint64_t *set, size_t first, size_t end)
{
    while (end > first) {
        uint64_t rest = set[(end - 1) / 64] << (63 - (end - 1) % 64);
        if (rest) {
            end -= (size_t)__builtin_clzll(rest);
            break;
        }
        end = (end - 1) & ~(size_t)63;
    }
    return end > first ? end : first;
}

#endif
