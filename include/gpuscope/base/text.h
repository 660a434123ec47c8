/* Borrowed pieces of text, UTF-8, and the width of text on a terminal, in cells. */
#ifndef GPUSCOPE_BASE_TEXT_H
#define GPUSCOPE_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "gpuscope/base/buffer.h"

/* Not NUL-terminated, and owned by someone else. A zeroed Text is absent. */
typedef struct {
    const char *bytes;
    size_t length;
} Text;

#define TEXT(literal) ((Text){(literal), sizeof(literal) - 1})

enum { REPLACEMENT_CHARACTER = 0xFFFD };

static inline Text text_of(const char *string)
{
    return (Text){string, strlen(string)};
}

static inline Text text_between(const char *start, const char *end)
{
    return (Text){start, (size_t)(end - start)};
}

static inline Text text_of_buffer(const Buffer *buffer)
{
    return (Text){buffer_text(buffer), buffer->length};
}

static inline bool text_starts(Text text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text.bytes && text.length >= length && memcmp(text.bytes, prefix, length) == 0;
}

static inline bool text_is(Text text, const char *word)
{
    return text.length == strlen(word) && text_starts(text, word);
}

static inline bool text_is_in_any_case(Text text, const char *word)
{
    return text.length == strlen(word) &&
           (!text.length || !strncasecmp(text.bytes, word, text.length));
}

static inline bool text_equals(Text first, Text second)
{
    return first.length == second.length &&
           (!first.length || memcmp(first.bytes, second.bytes, first.length) == 0);
}

static inline void buffer_add_text(Buffer *buffer, Text text)
{
    buffer_add_bytes(buffer, text.bytes, text.length);
}

/* The two arguments of "%.*s". */
#define PRINTED(text) (int)(text).length, (text).bytes ? (text).bytes : ""

static inline bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

Text text_trim(Text text); /* without the spaces at its ends */
bool text_ends(Text text, const char *suffix);
/* Where `needle` first occurs, or NULL. */
const char *text_find(Text text, const char *needle);
/* What follows the first `needle`; absent if there is none. */
Text text_after(Text text, const char *needle);
/* What precedes the first `needle`; the whole text if there is none. */
Text text_before(Text text, const char *needle);
/* Takes the part before the next `separator` off `rest`. False when nothing is left. */
bool text_split(Text *rest, const char *separator, Text *part);
/* Takes the next word off `rest`: a run of letters or of digits. In "maxSeqLen" and "RMSNorm" a
 * capital starts a new one. False when none is left. */
bool text_next_word(Text *rest, Text *word);
/* Whether the word is, in any case, one of a list that is separated by spaces. */
bool text_is_one_of(Text word, const char *list);
/* The same where case matters. */
bool text_is_listed(Text word, const char *list);
/* Whether the text holds, in the same case, any part of such a list. */
bool text_holds_any(Text text, const char *list);
/* The fewest letters to add, drop, change or swap with a neighbour; SIZE_MAX for long texts. */
size_t text_distance(Text first, Text second);
/* Reads the integer that the text starts with. Returns the bytes used: 0 if there is none or it is
 * too large. */
size_t text_integer(Text text, int64_t *value);
/* The integer that directly follows the first `label`. */
bool text_integer_after(Text text, const char *label, int64_t *value);

/* Returns the length of the first character, or 0 if it is not valid UTF-8. */
size_t utf8_decode(Text text, uint32_t *character);
/* Reads one character of a NUL-terminated string and moves past it; bad bytes read as U+FFFD. */
uint32_t utf8_next(const char **string);
void utf8_add(Buffer *out, uint32_t character);

/* 0, 1 or 2 cells. */
int character_width(uint32_t character);
int text_width(const char *string);
/* The length in bytes of the longest prefix that fits in `width` cells. */
size_t text_prefix(const char *string, int width);
/* Adds at most `width` cells of the string, ending in an ellipsis if it had to be cut. */
void text_add_fitted(Buffer *out, const char *string, int width);
/* The same with the ellipsis in the middle, for labels that differ at their ends. */
void text_add_squeezed(Buffer *out, const char *string, int width);
/* The length in bytes of the first line when the string is wrapped, between words if possible. */
size_t text_wrap(const char *string, int width);

/* The one-cell stand-in for a character on terminals without Unicode. */
char character_as_ascii(uint32_t character);

#endif
