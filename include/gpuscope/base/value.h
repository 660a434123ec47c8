/* One typed value, which may be missing: a field of an event, or a cell of a table. */
#ifndef GPUSCOPE_BASE_VALUE_H
#define GPUSCOPE_BASE_VALUE_H

#include "gpuscope/base/arithmetic.h"
#include "gpuscope/base/units.h"

typedef enum {
    VALUE_NAME, /* an event's name, which text shortens */
    VALUE_TEXT,
    VALUE_JSON,
    VALUE_ID, /* from here on integers: a number that names something */
    VALUE_COUNT,
    VALUE_DURATION,
    VALUE_INSTANT,
    VALUE_BYTES,
    VALUE_FLOPS,
    VALUE_PERCENT, /* from here on reals */
    VALUE_REAL,
    VALUE_BANDWIDTH,
    VALUE_FLOP_RATE,
    VALUE_EXACT,          /* CSV and JSON get all its digits */
    VALUE_EXACT_DURATION, /* the same, in nanoseconds */
} ValueType;

/* Its type is known to whoever holds it. */
typedef struct {
    union {
        int64_t integer;
        double real;
        const char *text; /* borrowed */
    };
    bool is_present;
} Value;

#define NO_VALUE ((Value){.is_present = false})

static inline bool type_is_text(ValueType type)
{
    return type <= VALUE_JSON;
}

static inline bool type_is_real(ValueType type)
{
    return type >= VALUE_PERCENT;
}

static inline Value value_integer(int64_t integer)
{
    return (Value){.integer = integer, .is_present = true};
}

static inline Value value_real(double real)
{
    return (Value){.real = real, .is_present = true};
}

static inline Value value_text(const char *text)
{
    return (Value){.text = text, .is_present = true};
}

static inline Value value_if(bool is_known, Value value)
{
    return is_known ? value : NO_VALUE;
}

/* Missing if the text is empty. */
static inline Value value_known_text(const char *text)
{
    return value_if(*text, value_text(text));
}

/* Missing if the whole is 0. */
static inline Value value_percent(int64_t part, int64_t whole)
{
    return value_if(whole, value_real(100 * ratio(part, whole)));
}

/* Negative, zero or positive. Both must be present. */
int value_compare(Value first, Value second, ValueType type);
/* A number as people read it, or "-" if it is missing. A `time_unit` of 0 suits each time. */
ShortText value_format(Value value, ValueType type, int64_t time_unit);

#endif
