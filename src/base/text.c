/* Splits, compares, decodes and measures text. */
#include "gpuscope/base/text.h"

#include <ctype.h>
#include <wchar.h>

#include "gpuscope/base/array.h"

bool text_ends(Text text, const char *suffix)
{
    size_t length = strlen(suffix);
    return text.length >= length && memcmp(text.bytes + text.length - length, suffix, length) == 0;
}

const char *text_find(Text text, const char *needle)
{
    return text.length ? memmem(text.bytes, text.length, needle, strlen(needle)) : NULL;
}

Text text_after(Text text, const char *needle)
{
    const char *found = text_find(text, needle);
    return found ? text_between(found + strlen(needle), text.bytes + text.length) : (Text){0};
}

Text text_before(Text text, const char *needle)
{
    const char *found = text_find(text, needle);
    return found ? text_between(text.bytes, found) : text;
}

bool text_split(Text *rest, const char *separator, Text *part)
{
    if (!rest->bytes)
        return false;
    *part = text_before(*rest, separator);
    *rest = text_after(*rest, separator);
    return true;
}

static bool continues_word(const char *at, const char *end)
{
    unsigned char last = (unsigned char)at[-1];
    unsigned char next = (unsigned char)at[0];
    if (isupper(next))
        return isupper(last) && !(at + 1 < end && islower((unsigned char)at[1]));
    return isdigit(last) ? isdigit(next) : isalpha(next);
}

bool text_next_word(Text *rest, Text *word)
{
    const char *end = rest->bytes + rest->length;
    const char *start = rest->bytes;
    while (start < end && !isalnum((unsigned char)*start))
        start++;
    const char *stop = start + (start < end);
    while (stop < end && continues_word(stop, end))
        stop++;
    *word = text_between(start, stop);
    *rest = text_between(stop, end);
    return word->length > 0;
}

bool text_is_listed(Text word, const char *list)
{
    Text item;
    for (Text rest = text_of(list); word.length && text_split(&rest, " ", &item);)
        if (text_equals(item, word))
            return true;
    return false;
}

bool text_is_one_of(Text word, const char *list)
{
    for (size_t length = 0; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (length == word.length && !strncasecmp(list, word.bytes, length))
            return true;
    }
    return false;
}

bool text_holds_any(Text text, const char *list)
{
    Text part;
    for (Text rest = text_of(list); text_split(&rest, " ", &part);)
        if (memmem(text.bytes, text.length, part.bytes, part.length))
            return true;
    return false;
}

size_t text_integer(Text text, int64_t *value)
{
    size_t first = text.length && text.bytes[0] == '-';
    size_t used = first;
    int64_t magnitude = 0;
    for (; used < text.length && is_digit(text.bytes[used]); used++) {
        if (magnitude > (INT64_MAX - 9) / 10)
            return 0;
        magnitude = magnitude * 10 + (text.bytes[used] - '0');
    }
    if (used == first)
        return 0;
    *value = first ? -magnitude : magnitude;
    return used;
}

bool text_integer_after(Text text, const char *label, int64_t *value)
{
    return text_integer(text_after(text, label), value) > 0;
}

size_t utf8_decode(Text text, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || length > text.length)
        return 0;
    uint32_t value = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    bool is_surrogate = value >= 0xD800 && value <= 0xDFFF;
    if (value < smallest[length] || value > 0x10FFFF || is_surrogate)
        return 0;
    *character = value;
    return length;
}

uint32_t utf8_next(const char **string)
{
    uint32_t character = 0;
    size_t length = utf8_decode((Text){*string, 4}, &character); /* stops at the NUL by itself */
    *string += MAX(length, 1);
    return length ? character : REPLACEMENT_CHARACTER;
}

void utf8_add(Buffer *out, uint32_t character)
{
    static const unsigned char leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t length = 1U + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    char bytes[4];
    for (size_t i = length - 1; i > 0; i--) {
        bytes[i] = (char)(0x80 | (character & 0x3F));
        character >>= 6;
    }
    bytes[0] = (char)(leads[length] | character);
    buffer_add_bytes(out, bytes, length);
}

int character_width(uint32_t character)
{
    int width = character < 0x7F ? 1 : wcwidth((wchar_t)character);
    return width < 0 ? 1 : width;
}

int text_width(const char *string)
{
    int width = 0;
    while (*string)
        width += character_width(utf8_next(&string));
    return width;
}

size_t text_prefix(const char *string, int width)
{
    const char *end = string;
    for (const char *next = string; *next; end = next) {
        width -= character_width(utf8_next(&next));
        if (width < 0)
            break;
    }
    return (size_t)(end - string);
}

void text_add_fitted(Buffer *out, const char *string, int width)
{
    if (!string[text_prefix(string, width)]) {
        buffer_add(out, string);
    } else if (width > 0) {
        buffer_add_bytes(out, string, text_prefix(string, width - 1));
        buffer_add(out, "…");
    }
}

void text_add_squeezed(Buffer *out, const char *string, int width)
{
    int excess = text_width(string) - width;
    int head = excess > 0 ? (width + 1) / 2 : width;
    text_add_fitted(out, string, head);
    if (excess > 0)
        text_add_fitted(out, string + text_prefix(string, head + excess), width - head);
}

size_t text_wrap(const char *string, int width)
{
    size_t length = text_prefix(string, MAX(width, 2));
    if (!string[length])
        return length;
    for (size_t space = length; space > length / 2; space--)
        if (string[space] == ' ')
            return space;
    return length;
}

char character_as_ascii(uint32_t character)
{
    static const wchar_t originals[] = L"▁▂▃▄▅▆▇█▏▎▍▌▋▊▉░▒▓µ…·×─│┌┐└┘├╷▾▸▴‹›■→←↑↓—±−◀°";
    static const char stand_ins[] = "_..::++#|||####.::u~-x-|+++++|v>^<>#><^v-~-<o";
    if (character < 0x80)
        return (char)character;
    const wchar_t *found = wcschr(originals, (wchar_t)character);
    if (!found)
        return '?';
    return stand_ins[found - originals];
}

Text text_trim(Text text)
{
    while (text.length && text.bytes[0] == ' ')
        text = (Text){text.bytes + 1, text.length - 1};
    while (text.length && text.bytes[text.length - 1] == ' ')
        text.length--;
    return text;
}

size_t text_distance(Text first, Text second)
{
    enum { LONGEST_WORD = 32 };
    if (MAX(first.length, second.length) > LONGEST_WORD)
        return SIZE_MAX;
    size_t costs[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= first.length; i++) {
        for (size_t j = 0; j <= second.length; j++) {
            if (!i || !j) {
                costs[i][j] = i + j;
                continue;
            }
            size_t changed = costs[i - 1][j - 1] + (first.bytes[i - 1] != second.bytes[j - 1]);
            costs[i][j] = MIN(changed, MIN(costs[i - 1][j], costs[i][j - 1]) + 1);
            if (i > 1 && j > 1 && first.bytes[i - 1] == second.bytes[j - 2] &&
                first.bytes[i - 2] == second.bytes[j - 1])
                costs[i][j] = MIN(costs[i][j], costs[i - 2][j - 2] + 1);
        }
    }
    return costs[first.length][second.length];
}
