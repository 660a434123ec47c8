/* Strict JSON, read in place. A value is the Text of its JSON source, and must be followed, sooner
 * or later, by a NUL and JSON_PADDING readable bytes: text is scanned many bytes at a time.
 * The readers take valid or absent values only, as json_skip_value() has passed. */
#ifndef GPUSCOPE_BASE_JSON_H
#define GPUSCOPE_BASE_JSON_H

#include "gpuscope/base/text.h"

enum { JSON_PADDING = 16, JSON_MOST_DEPTH = 200 };

static inline const char *json_skip_space(const char *at)
{
    while ((unsigned char)*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'))
        at++;
    return at;
}

#define JSON_EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* The first byte that is a quote, a backslash, a control character or not ASCII. */
static inline const char *json_find_special(const char *at)
{
    for (;; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
        word = __builtin_bswap64(word);
#endif
        uint64_t quotes = (word ^ JSON_EACH_BYTE('"')) - JSON_EACH_BYTE(1);
        uint64_t backslashes = (word ^ JSON_EACH_BYTE('\\')) - JSON_EACH_BYTE(1);
        uint64_t special =
            (quotes | backslashes | (word - JSON_EACH_BYTE(' ')) | word) & JSON_EACH_BYTE(0x80);
        if (special)
            return at + __builtin_ctzll(special) / 8;
    }
}

/* These move past what they accept. On failure `at` is left on the byte that is wrong. */
bool json_skip_any_string(const char **at);
bool json_skip_value(const char **at, int depth);

/* The same, inline for the usual string, which is plain ASCII. */
static inline bool json_skip_string(const char **at)
{
    const char *next = **at == '"' ? json_find_special(*at + 1) : *at;
    if (*next == '"') {
        *at = next + 1;
        return true;
    }
    return json_skip_any_string(at);
}

/* Pads the buffer so that its text can be read as JSON, and says whether it is one valid value. */
bool json_prepare(Buffer *buffer);

static inline bool json_is(Text value, char opening)
{
    return value.length && value.bytes[0] == opening;
}

/* Where an iteration over an array or object has got to. */
typedef struct {
    const char *at;
} JsonItems;

JsonItems json_elements(Text array);
bool json_next_element(JsonItems *items, Text *value);
JsonItems json_members(Text object);
/* The key comes without its quotes, and is not unescaped. */
bool json_next_member(JsonItems *items, Text *key, Text *value);
/* Absent if there is no such member. */
Text json_member(Text object, const char *key);

/* A string without its quotes, escapes left as they are; any other value as it is. */
static inline Text json_bare(Text value)
{
    return json_is(value, '"') ? (Text){value.bytes + 1, value.length - 2} : value;
}

/* As json_bare(), but unescaped, into `scratch` if need be. */
Text json_string(Text value, Buffer *scratch);
/* Numbers may also be written as strings. On failure the result is untouched. */
bool json_integer(Text value, int64_t *number);
bool json_real(Text value, double *number);
/* The number times ten to the `scale`, exactly rounded. */
bool json_scaled(Text value, int scale, int64_t *number);
/* Adds the value without the space between its tokens. */
void json_add_compact(Buffer *out, Text value);

#endif
