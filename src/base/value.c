/* Comparing values, and writing numbers for people. */
#include "gpuscope/base/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { READABLE_DIGITS = 10 };

int value_compare(Value first, Value second, ValueType type)
{
    if (type_is_text(type))
        return strcmp(first.text, second.text);
    return type_is_real(type) ? COMPARE(first.real, second.real)
                              : COMPARE(first.integer, second.integer);
}

ShortText value_format(Value value, ValueType type, int64_t time_unit)
{
    if (!value.is_present)
        return format_text("-");
    switch (type) {
    case VALUE_ID:
        return format_text("%" PRId64, value.integer);
    case VALUE_COUNT:
        return format_count(value.integer);
    case VALUE_DURATION:
        return format_duration_in(value.integer, time_unit);
    case VALUE_INSTANT:
        return time_unit ? format_duration_in(value.integer, time_unit)
                         : format_instant(value.integer,
                                          llabs(value.integer) < MILLISECOND ? 1 : MICROSECOND);
    case VALUE_BYTES:
        return format_bytes(value.integer);
    case VALUE_PERCENT:
        return format_text("%.1f%%", value.real);
    case VALUE_BANDWIDTH:
        return format_bandwidth(value.real);
    case VALUE_FLOPS:
        return format_scaled((double)value.integer, "FLOP");
    case VALUE_FLOP_RATE:
        return format_scaled(value.real, "FLOP/s");
    case VALUE_EXACT:
        return format_text("%.*g", READABLE_DIGITS, value.real);
    case VALUE_EXACT_DURATION:
        return format_duration_in(
            llround(CLAMP(value.real, (double)-TIME_LIMIT, (double)TIME_LIMIT)), time_unit);
    default:
        return format_text(
            "%.*f", fabs(value.real) < 1000 && value.real != floor(value.real) ? 2 : 0, value.real);
    }
}
