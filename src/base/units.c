/* Parses and prints times, sizes and counts. */
#include "gpuscope/base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "gpuscope/base/array.h"

typedef struct {
    const char *name;
    int64_t size;
    int digits; /* the size as a power of ten */
} TimeUnit;

static const TimeUnit time_units[] = {
    {"s", SECOND, 9},       {"ms", MILLISECOND, 6}, {"µs", MICROSECOND, 3}, {"ns", 1, 0},
    {"us", MICROSECOND, 3}, {"μs", MICROSECOND, 3}, {"", SECOND, 9}};

static uint64_t magnitude_of(int64_t value)
{
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static const TimeUnit *unit_for(int64_t nanoseconds)
{
    const TimeUnit *unit = time_units;
    while (unit->size > 1 && magnitude_of(nanoseconds) < (uint64_t)unit->size)
        unit++;
    return unit;
}

static uint64_t power_of_ten(int exponent)
{
    uint64_t power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

ShortText format_text(const char *format, ...)
{
    ShortText figure;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(figure.text, sizeof figure.text, format, arguments);
    va_end(arguments);
    return figure;
}

static ShortText format_in_unit(int64_t nanoseconds, const TimeUnit *unit, int decimals)
{
    decimals = MIN(decimals, unit->digits);
    uint64_t step = power_of_ten(unit->digits - decimals);
    uint64_t rounded = (magnitude_of(nanoseconds) + step / 2) / step;
    uint64_t one = power_of_ten(decimals);
    const char *sign = nanoseconds < 0 && rounded ? "-" : "";
    if (!decimals)
        return format_text("%s%" PRIu64 " %s", sign, rounded, unit->name);
    return format_text("%s%" PRIu64 ".%0*" PRIu64 " %s", sign, rounded / one, decimals,
                       rounded % one, unit->name);
}

ShortText format_duration(int64_t nanoseconds)
{
    static const int decimals_by_unit[] = {0, 1, 2, 3};
    const TimeUnit *unit = unit_for(nanoseconds);
    return format_in_unit(nanoseconds, unit, decimals_by_unit[unit->digits / 3]);
}

ShortText format_duration_in(int64_t nanoseconds, int64_t unit)
{
    if (!unit)
        return format_duration(nanoseconds);
    return format_in_unit(nanoseconds, unit_for(unit), unit == SECOND ? 6 : 3);
}

ShortText format_number_range(Range numbers)
{
    if (numbers.end > numbers.start)
        return format_text("%" PRId64 "-%" PRId64, numbers.start, numbers.end);
    return format_text("%" PRId64, numbers.start);
}

ShortText format_instant(int64_t nanoseconds, int64_t resolution)
{
    const TimeUnit *unit = unit_for(nanoseconds ? nanoseconds : resolution);
    int decimals = 0;
    for (int64_t step = unit->size; step > resolution && step > 1; step /= 10)
        decimals++;
    return format_in_unit(nanoseconds, unit, decimals);
}

ShortText format_time_argument(int64_t nanoseconds)
{
    ShortText figure = format_in_unit(nanoseconds, time_units, time_units->digits);
    int length = (int)strcspn(figure.text, " ");
    while (figure.text[length - 1] == '0')
        length--;
    return format_text("%.*ss", length - (figure.text[length - 1] == '.'), figure.text);
}

ShortText format_bytes(int64_t bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; fabs(value) >= 1024; unit++)
        value /= 1024;
    return format_text("%.*f %s", unit > 0, value, names[unit]);
}

/* The prefixes of the powers of a thousand. */
static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};

ShortText format_scaled(double amount, const char *unit)
{
    size_t power = 0;
    for (; amount >= 1000 && power + 1 < COUNT_OF(prefixes); power++)
        amount /= 1000;
    return format_text("%.1f %s%s", amount, prefixes[power], unit);
}

ShortText format_bandwidth(double bytes_per_second)
{
    return format_scaled(bytes_per_second, "B/s");
}

bool parse_scaled(Text text, int64_t *amount)
{
    enum { DIGITS_A_PREFIX = 3 };
    size_t length = parse_decimal(text, 0, amount);
    while (length && length < text.length && text.bytes[length] == ' ')
        length++;
    Text unit = {text.bytes + length, text.length - length};
    int power = (int)COUNT_OF(prefixes) - 1;
    while (!text_starts(unit, prefixes[power]))
        power--;
    unit = text_between(unit.bytes + strlen(prefixes[power]), unit.bytes + unit.length);
    bool is_unit = !unit.length || text_starts(unit, "FLOP") || text_is(unit, "B/s");
    return length && is_unit && parse_decimal(text, DIGITS_A_PREFIX * power, amount);
}

ShortText format_count(int64_t count)
{
    ShortText digits = format_text("%" PRId64, count);
    ShortText figure = {{0}};
    size_t length = strlen(digits.text);
    for (size_t from = 0, to = 0; from < length; from++) {
        if (from && (length - from) % 3 == 0 && is_digit(digits.text[from - 1]))
            figure.text[to++] = ',';
        figure.text[to++] = digits.text[from];
    }
    return figure;
}

ShortText format_counted(int64_t count, const char *noun)
{
    return format_text("%s %s%s", format_count(count).text, noun, count == 1 ? "" : "s");
}

static size_t skip_digits(Text text, size_t at)
{
    while (at < text.length && is_digit(text.bytes[at]))
        at++;
    return at;
}

/* Reads "e-3" at `at` into `scale` and returns where it ends. */
static size_t parse_exponent(Text text, size_t at, int *scale)
{
    if (at + 1 >= text.length || (text.bytes[at] | 0x20) != 'e')
        return at;
    size_t first = at + 1 + (text.bytes[at + 1] == '+');
    int64_t exponent = 0;
    size_t used = text_integer((Text){text.bytes + first, text.length - first}, &exponent);
    *scale += (int)CLAMP(exponent, -1000, 1000);
    return used ? first + used : at;
}

size_t parse_decimal(Text text, int scale, int64_t *value)
{
    enum { SAFE_DIGITS = 18 };
    size_t first = text.length && (text.bytes[0] == '-' || text.bytes[0] == '+');
    size_t point = skip_digits(text, first);
    bool has_point = point < text.length && text.bytes[point] == '.';
    size_t last = has_point ? skip_digits(text, point + 1) : point;
    if (last - first == has_point)
        return 0;
    size_t used = parse_exponent(text, last, &scale);

    uint64_t magnitude = 0;
    size_t at = first;
    int64_t wanted = (int64_t)(point - first) + scale;
    /* These digits cannot overflow, so they go without the checks below. */
    for (size_t end = MIN(point, first + (size_t)CLAMP(wanted, 0, SAFE_DIGITS)); at < end; at++)
        magnitude = magnitude * 10 + (uint64_t)(text.bytes[at] - '0');
    for (int64_t taken = (int64_t)(at - first); taken < wanted; taken++, at++) {
        at += at == point;
        if (magnitude > TIME_LIMIT / 10)
            return 0;
        magnitude = magnitude * 10 + (at < last ? (uint64_t)(text.bytes[at] - '0') : 0);
    }
    at += at == point;
    magnitude += wanted >= 0 && at < last && text.bytes[at] >= '5';
    if (magnitude > TIME_LIMIT)
        return 0;
    *value = text.bytes[0] == '-' ? -(int64_t)magnitude : (int64_t)magnitude;
    return used;
}

/* What follows the number and any spaces; absent if there is no number. */
static Text unit_of(Text text)
{
    int64_t ignored = 0;
    size_t used = parse_decimal(text, 0, &ignored);
    if (!used)
        return (Text){0};
    while (used < text.length && text.bytes[used] == ' ')
        used++;
    return (Text){text.bytes + used, text.length - used};
}

bool parse_time(Text text, int64_t *nanoseconds)
{
    Text unit = unit_of(text);
    for (size_t i = 0; i < COUNT_OF(time_units); i++)
        if (text_is(unit, time_units[i].name))
            return parse_decimal(text, time_units[i].digits, nanoseconds) > 0;
    return false;
}

bool parse_bytes(Text text, int64_t *bytes)
{
    static const struct {
        const char *name;
        int digits, shift;
    } units[] = {{"", 0, 0},    {"b", 0, 0},    {"kb", 3, 0},   {"mb", 6, 0},   {"gb", 9, 0},
                 {"tb", 12, 0}, {"kib", 0, 10}, {"mib", 0, 20}, {"gib", 0, 30}, {"tib", 0, 40}};
    Text unit = unit_of(text);
    for (size_t i = 0; unit.bytes && i < COUNT_OF(units); i++) {
        if (unit.length != strlen(units[i].name) ||
            strncasecmp(unit.bytes, units[i].name, unit.length) != 0)
            continue;
        if (!units[i].shift)
            return parse_decimal(text, units[i].digits, bytes) > 0;
        int64_t millionths = 0;
        if (!parse_decimal(text, 6, &millionths))
            return false;
        double value = ldexp((double)millionths / 1e6, units[i].shift);
        if (fabs(value) > (double)TIME_LIMIT)
            return false;
        *bytes = llround(value);
        return true;
    }
    return false;
}

bool parse_number_range(Text text, Range *numbers)
{
    size_t used = text_integer(text, &numbers->start);
    if (!used)
        return false;
    numbers->end = numbers->start;
    if (used == text.length)
        return true;
    Text second = {text.bytes + used + 1, text.length - used - 1};
    return text.bytes[used] == '-' && second.length &&
           text_integer(second, &numbers->end) == second.length && numbers->end >= numbers->start;
}
