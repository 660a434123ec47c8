/* Times (nanoseconds), sizes (bytes) and counts, to and from text. No digit passes through a double
 * on the way in. */
#ifndef GPUSCOPE_BASE_UNITS_H
#define GPUSCOPE_BASE_UNITS_H

#include <math.h>

#include "gpuscope/base/text.h"

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
/* No time is further from its zero, so the difference of any two fits in int64_t. */
#define TIME_LIMIT ((INT64_C(1) << 62) - 1)

/* From `start` to `end`, both included. */
typedef struct {
    int64_t start, end;
} Range;

#define ALL_TIME ((Range){-TIME_LIMIT, TIME_LIMIT})
/* Grows into the extent of whatever is added to it. */
#define NO_TIME ((Range){TIME_LIMIT, -TIME_LIMIT})

static inline bool range_is_empty(Range range)
{
    return range.end < range.start;
}

static inline bool range_is_all(Range range)
{
    return range.start == -TIME_LIMIT && range.end == TIME_LIMIT;
}

static inline int64_t range_length(Range range)
{
    return range_is_empty(range) ? 0 : range.end - range.start;
}

static inline int64_t range_middle(Range range)
{
    return range.start + range_length(range) / 2;
}

static inline bool range_equals(Range first, Range second)
{
    return first.start == second.start && first.end == second.end;
}

static inline bool range_holds(Range range, int64_t value)
{
    return range.start <= value && value <= range.end;
}

static inline bool range_touches(Range first, Range second)
{
    return first.end >= second.start && first.start <= second.end;
}

static inline Range range_union(Range first, Range second)
{
    return (Range){first.start < second.start ? first.start : second.start,
                   first.end > second.end ? first.end : second.end};
}

static inline Range range_intersection(Range first, Range second)
{
    return (Range){first.start > second.start ? first.start : second.start,
                   first.end < second.end ? first.end : second.end};
}

/* A time or a size times a factor, rounded. Neither is negative, and it stops at TIME_LIMIT. */
static inline int64_t amount_scaled(int64_t amount, double factor)
{
    return factor == 1 ? amount : llround(fmin((double)amount * factor, (double)TIME_LIMIT));
}

/* Short formatted text, returned by value: printf("%s", format_duration(time).text). */
typedef struct {
    char text[64];
} ShortText;

ShortText format_text(const char *format, ...) PRINTF_LIKE(1);
/* Three to five digits and a unit: "190.0 µs", "38.57 ms". */
ShortText format_duration(int64_t nanoseconds);
/* In the given unit (SECOND, ...) to three decimals, or six of a second; unit 0 means
 * format_duration(). */
ShortText format_duration_in(int64_t nanoseconds, int64_t unit);
/* "3", or "3-5", as parse_number_range() reads it. */
ShortText format_number_range(Range numbers);
/* A point in time, with as many decimals as it takes to tell `resolution` apart. */
ShortText format_instant(int64_t nanoseconds, int64_t resolution);
/* Exact, and as parse_time() reads it: "1.25s". */
ShortText format_time_argument(int64_t nanoseconds);
ShortText format_bytes(int64_t bytes);
/* With a prefix for the power of a thousand: "624.1 TFLOP/s". */
ShortText format_scaled(double amount, const char *unit);
ShortText format_bandwidth(double bytes_per_second);
/* With thousands separators. */
ShortText format_count(int64_t count);
/* "1 kernel", "1,204 kernels". */
ShortText format_counted(int64_t count, const char *noun);

/* Reads a decimal number times ten to the `scale`, rounded half away from zero.
 * Returns the bytes used: 0 if there is no number or it is beyond TIME_LIMIT. */
size_t parse_decimal(Text text, int scale, int64_t *value);
/* A number with ns, us, µs, ms or s; bare, it is seconds. */
bool parse_time(Text text, int64_t *nanoseconds);
/* A number with B, kB, MB, GB, TB or KiB, MiB, GiB, TiB, in any case; bare, it is bytes. */
bool parse_bytes(Text text, int64_t *bytes);
/* A number with k, M, G, T, P or E or none, perhaps followed by FLOP, FLOP/s or B/s. */
bool parse_scaled(Text text, int64_t *amount);
/* "3" or "3-7", as a Range of whole numbers. */
bool parse_number_range(Text text, Range *numbers);

#endif
