/* Checks JSON, and reads its members, strings and numbers in place. */
#include "gpuscope/base/json.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "gpuscope/base/units.h"

static size_t escape_length(const char *at)
{
    if (at[1] != 'u')
        return at[1] && strchr("\"\\/bfnrt", at[1]) ? 2 : 0;
    for (size_t i = 2; i < 6; i++)
        if (!isxdigit((unsigned char)at[i]))
            return 0;
    return 6;
}

bool json_skip_any_string(const char **at)
{
    if (**at != '"')
        return false;
    const char *next = json_find_special(*at + 1);
    while (*next != '"') {
        uint32_t ignored = 0;
        size_t length =
            *next == '\\' ? escape_length(next) : utf8_decode((Text){next, 4}, &ignored);
        if (!length || (unsigned char)*next < ' ') {
            *at = next;
            return false;
        }
        next = json_find_special(next + length);
    }
    *at = next + 1;
    return true;
}

static inline bool skip_digits(const char **at)
{
    const char *next = *at;
    while (is_digit(*next))
        next++;
    bool has_any = next > *at;
    *at = next;
    return has_any;
}

static inline bool skip_number(const char **at)
{
    *at += **at == '-';
    if (**at == '0')
        ++*at;
    else if (!skip_digits(at))
        return false;
    if (**at == '.') {
        ++*at;
        if (!skip_digits(at))
            return false;
    }
    if ((**at | 0x20) != 'e')
        return true;
    *at += 1 + ((*at)[1] == '+' || (*at)[1] == '-');
    return skip_digits(at);
}

static bool skip_word(const char **at, const char *word)
{
    for (; *word && **at == *word; word++)
        ++*at;
    return !*word;
}

static bool skip_key(const char **at)
{
    if (!json_skip_string(at))
        return false;
    *at = json_skip_space(*at);
    if (**at != ':')
        return false;
    *at = json_skip_space(*at + 1);
    return true;
}

static bool skip_container(const char **at, char closing, int depth)
{
    if (depth >= JSON_MOST_DEPTH)
        return false;
    *at = json_skip_space(*at + 1);
    for (bool has_more = **at != closing; has_more;) {
        if ((closing == '}' && !skip_key(at)) || !json_skip_value(at, depth + 1))
            return false;
        *at = json_skip_space(*at);
        has_more = **at == ',';
        if (has_more)
            *at = json_skip_space(*at + 1);
    }
    if (**at != closing)
        return false;
    ++*at;
    return true;
}

bool json_skip_value(const char **at, int depth)
{
    switch (**at) {
    case '"':
        return json_skip_string(at);
    case '{':
        return skip_container(at, '}', depth);
    case '[':
        return skip_container(at, ']', depth);
    case 't':
        return skip_word(at, "true");
    case 'f':
        return skip_word(at, "false");
    case 'n':
        return skip_word(at, "null");
    default:
        return skip_number(at);
    }
}

bool json_prepare(Buffer *buffer)
{
    static const char padding[JSON_PADDING] = {0};
    buffer_add_bytes(buffer, padding, sizeof padding);
    buffer->length -= sizeof padding;
    const char *at = buffer->bytes;
    return json_skip_value(&at, 0) && at == buffer->bytes + buffer->length;
}

JsonItems json_elements(Text array)
{
    return (JsonItems){json_is(array, '[') ? array.bytes + 1 : NULL};
}

JsonItems json_members(Text object)
{
    return (JsonItems){json_is(object, '{') ? object.bytes + 1 : NULL};
}

bool json_next_element(JsonItems *items, Text *value)
{
    if (!items->at)
        return false;
    const char *start = json_skip_space(items->at);
    if (*start == ',' || *start == ':')
        start = json_skip_space(start + 1);
    items->at = start;
    if (!json_skip_value(&items->at, 0))
        return false;
    *value = text_between(start, items->at);
    return true;
}

bool json_next_member(JsonItems *items, Text *key, Text *value)
{
    if (!json_next_element(items, key))
        return false;
    *key = json_bare(*key);
    return json_next_element(items, value);
}

Text json_member(Text object, const char *key)
{
    Text found_key;
    Text value;
    for (JsonItems items = json_members(object); json_next_member(&items, &found_key, &value);)
        if (text_is(found_key, key))
            return value;
    return (Text){0};
}

static uint32_t read_code_unit(const char *digits)
{
    char copy[5] = {digits[0], digits[1], digits[2], digits[3], '\0'};
    return (uint32_t)strtoul(copy, NULL, 16);
}

/* `at` is on the backslash of \uXXXX. Returns the bytes used. */
static size_t add_code_point(Buffer *out, const char *at)
{
    uint32_t first = read_code_unit(at + 2);
    uint32_t second =
        first >> 10 == 0xD800 >> 10 && at[6] == '\\' && at[7] == 'u' ? read_code_unit(at + 8) : 0;
    if (second >> 10 == 0xDC00 >> 10) {
        utf8_add(out, 0x10000 + ((first & 0x3FF) << 10) + (second & 0x3FF));
        return 12;
    }
    utf8_add(out, first >> 11 == 0xD800 >> 11 ? REPLACEMENT_CHARACTER : first);
    return 6;
}

Text json_string(Text value, Buffer *scratch)
{
    static const char escapes[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    Text bare = json_bare(value);
    if (!json_is(value, '"') || !memchr(bare.bytes, '\\', bare.length))
        return bare;
    buffer_truncate(scratch, 0);
    for (const char *at = bare.bytes; at < bare.bytes + bare.length;) {
        if (*at != '\\') {
            buffer_add_char(scratch, *at++);
        } else if (at[1] == 'u') {
            at += add_code_point(scratch, at);
        } else {
            buffer_add_char(scratch, meanings[strchr(escapes, at[1]) - escapes]);
            at += 2;
        }
    }
    return text_of_buffer(scratch);
}

/* Digits with no more decimals than the scale, as nearly every time is. False for anything else. */
static bool read_plain_decimal(Text text, int scale, int64_t *number)
{
    enum { SAFE_DIGITS = 18 };
    uint64_t sum = 0;
    size_t at = 0;
    for (; at < text.length && is_digit(text.bytes[at]); at++)
        sum = sum * 10 + (uint64_t)(text.bytes[at] - '0');
    if (!at || scale < 0 || at + (size_t)scale > SAFE_DIGITS)
        return false;
    at += at < text.length && text.bytes[at] == '.';
    for (int decimal = 0; decimal < scale; decimal++) {
        bool has_digit = at < text.length && is_digit(text.bytes[at]);
        sum = sum * 10 + (has_digit ? (uint64_t)(text.bytes[at++] - '0') : 0);
    }
    if (at == text.length)
        *number = (int64_t)sum;
    return at == text.length;
}

bool json_scaled(Text value, int scale, int64_t *number)
{
    if (read_plain_decimal(value, scale, number))
        return true;
    Text bare = json_bare(value);
    int64_t result = 0;
    if (!bare.length || parse_decimal(bare, scale, &result) != bare.length)
        return false;
    *number = result;
    return true;
}

bool json_integer(Text value, int64_t *number)
{
    int64_t result = 0;
    if (!value.length || text_integer(value, &result) != value.length)
        return json_scaled(value, 0, number);
    *number = result;
    return true;
}

bool json_real(Text value, double *number)
{
    Text bare = json_bare(value);
    char *end = NULL;
    double result = bare.length ? strtod(bare.bytes, &end) : NAN;
    if (!isfinite(result) || end != bare.bytes + bare.length)
        return false;
    *number = result;
    return true;
}

void json_add_compact(Buffer *out, Text value)
{
    if (!value.length)
        return;
    const char *end = value.bytes + value.length;
    for (const char *at = value.bytes; at < end; at = json_skip_space(at)) {
        const char *start = at;
        while (at < end && (unsigned char)*at > ' ')
            if (!json_skip_string(&at))
                at++;
        buffer_add_bytes(out, start, (size_t)(at - start));
    }
}
