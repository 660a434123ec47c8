/* Small arithmetic helpers. The macros evaluate their arguments more than once. */
#ifndef GPUSCOPE_BASE_ARITHMETIC_H
#define GPUSCOPE_BASE_ARITHMETIC_H

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(low, MIN(value, high))
/* Negative, zero or positive, as a comparison function returns. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For the body of a hot loop, whose structs would otherwise be passed through memory. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* A sum that stops at the ends of int64_t. */
static inline int64_t saturating_add(int64_t first, int64_t second)
{
    int64_t sum = 0;
    if (__builtin_add_overflow(first, second, &sum))
        return second > 0 ? INT64_MAX : INT64_MIN;
    return sum;
}

/* A product of numbers that are not negative, which stops at INT64_MAX. */
static inline int64_t saturating_multiply(int64_t first, int64_t second)
{
    int64_t product = 0;
    return __builtin_mul_overflow(first, second, &product) ? INT64_MAX : product;
}

/* `part` over `whole`, and 0 of nothing. */
static inline double ratio(int64_t part, int64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* `amount` times `part` over `whole`, rounded; none is negative. It is 0 of nothing. */
static inline int64_t share_of(int64_t amount, int64_t part, int64_t whole)
{
    long double share =
        whole ? (long double)amount * ((long double)part / (long double)whole) + 0.5L : 0;
    return share < (long double)INT64_MAX ? (int64_t)share : INT64_MAX;
}

/* The mean, rounded half up; 0 of nothing. */
static inline int64_t rounded_mean(int64_t total, int64_t count)
{
    return count ? total / count + (total % count * 2 >= count) : 0;
}

/* Folds a number into a hash, which starts as 0. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    const uint64_t golden_ratio = UINT64_C(0x9E3779B97F4A7C15);
    hash = (hash ^ value) * golden_ratio;
    return hash ^ hash >> 32;
}

#endif
