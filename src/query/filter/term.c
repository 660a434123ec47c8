/* Reads the value of a filter term, by the type of its field. */
#include "term.h"

enum { REAL_DIGITS = 6, REAL_SCALE = 1000000 };

static bool expected(Error *error, Text value, Text item, const char *what)
{
    error_set(error, "expected %s", what);
    error->column = (int)(item.bytes - value.bytes) + 1;
    return false;
}

bool term_parse_pattern(Term *term, Text value, bool is_quoted, Error *error)
{
    if (!value.length)
        return expected(error, value, value, "a pattern, or text in quotes");
    term->pattern = pattern_compile(value, is_quoted ? PATTERN_LITERAL : PATTERN_SMART_CASE, error);
    return term->pattern;
}

static bool parse_choices(Term *term, Text value, Error *error)
{
    const char *(*choice)(unsigned) = term->field->term.choice;
    Text item;
    for (Text rest = value; text_split(&rest, ",", &item);) {
        unsigned index = 0;
        while (choice(index) && !text_is(item, choice(index)))
            index++;
        term->choices |= 1U << index;
        if (choice(index))
            continue;
        AUTO(buffer_free) Buffer names = {0};
        for (index = 0; choice(index); index++)
            buffer_printf(&names, "%s%s", index ? ", " : "one of ", choice(index));
        expected(error, value, item, buffer_text(&names));
        return false;
    }
    return true;
}

static bool parse_numbers(Term *term, Text value, Error *error)
{
    Text item;
    for (Text rest = value; text_split(&rest, ",", &item);) {
        Range numbers;
        if (!parse_number_range(item, &numbers))
            return expected(error, value, item, "numbers such as 0,2-3");
        ARRAY_PUSH(term->numbers, numbers);
    }
    return true;
}

static bool parse_bound(Term *term, Text value, Error *error)
{
    ValueType type = term->field->type;
    int64_t *number = &term->bound.integer;
    if (type == VALUE_DURATION || type == VALUE_INSTANT)
        return parse_time(value, number) ||
               expected(error, value, value, "a time such as 10us, in ns, us, ms or s");
    if (type == VALUE_BYTES)
        return parse_bytes(value, number) ||
               expected(error, value, value, "a size such as 512, 4kB or 1MiB");
    if (type == VALUE_FLOPS)
        return parse_scaled(value, number) || expected(error, value, value, "a number such as 2G");
    if (!value.length ||
        parse_decimal(value, type_is_real(type) ? REAL_DIGITS : 0, number) != value.length)
        return expected(error, value, value, "a number");
    if (type_is_real(type))
        term->bound.real = ratio(*number, REAL_SCALE);
    return true;
}

TermTest term_test_for(const Field *field)
{
    if (type_is_text(field->type))
        return field->term.choice ? TEST_CHOICES : TEST_PATTERN;
    return field->type == VALUE_ID ? TEST_NUMBERS : TEST_COMPARISON;
}

bool term_parse_value(Term *term, Text value, bool is_quoted, Error *error)
{
    switch (term->test) {
    case TEST_CHOICES:
        return parse_choices(term, value, error);
    case TEST_NUMBERS:
        return parse_numbers(term, value, error);
    case TEST_COMPARISON:
        return parse_bound(term, value, error);
    default:
        return term_parse_pattern(term, value, is_quoted, error);
    }
}

bool term_lists(const Term *term, int64_t number)
{
    for (size_t i = 0; i < term->numbers.count; i++)
        if (range_holds(term->numbers.items[i], number))
            return true;
    return false;
}

void term_free(Term *term)
{
    ARRAY_FREE(term->numbers);
    pattern_free(term->pattern);
    memory_free(term->text);
}
