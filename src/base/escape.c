/* Escapes text for a terminal, CSV, JSON and the shell. */
#include "gpuscope/base/escape.h"

#include <ctype.h>

#include "gpuscope/base/array.h"

static bool is_dangerous(uint32_t character)
{
    bool is_control = character < 0x20 || (character >= 0x7F && character < 0xA0);
    bool turns_text = (character >= 0x2028 && character <= 0x202E) ||
                      (character >= 0x2066 && character <= 0x2069);
    return is_control || turns_text;
}

/* Copies the plain ASCII at the start of `text`, then takes the next character off it. */
static bool next_special(Buffer *out, Text *text, bool is_json, uint32_t *character)
{
    size_t plain = 0;
    for (; plain < text->length; plain++) {
        unsigned char byte = (unsigned char)text->bytes[plain];
        if (byte < 0x20 || byte >= 0x7F || (is_json && (byte == '"' || byte == '\\')))
            break;
    }
    buffer_add_bytes(out, text->bytes, plain);
    if (plain == text->length)
        return false;
    Text rest = {text->bytes + plain, text->length - plain};
    size_t length = utf8_decode(rest, character);
    if (!length)
        *character = REPLACEMENT_CHARACTER;
    *text = text_between(rest.bytes + MAX(length, 1), rest.bytes + rest.length);
    return true;
}

void escape_for_terminal(Buffer *out, Text text)
{
    uint32_t character = 0;
    while (next_special(out, &text, false, &character)) {
        if (!is_dangerous(character))
            utf8_add(out, character);
        else if (character == '\n' || character == '\t')
            buffer_add(out, character == '\n' ? "\\n" : "\\t");
        else
            buffer_printf(out, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
    }
}

void escape_for_json(Buffer *out, Text text)
{
    uint32_t character = 0;
    buffer_add_char(out, '"');
    while (next_special(out, &text, true, &character)) {
        if (character == '"' || character == '\\')
            buffer_printf(out, "\\%c", (char)character);
        else if (is_dangerous(character))
            buffer_printf(out, "\\u%04x", character);
        else
            utf8_add(out, character);
    }
    buffer_add_char(out, '"');
}

void escape_for_csv(Buffer *out, const char *text)
{
    bool needs_quotes = strpbrk(text, ",\"\r\n");
    if (needs_quotes)
        buffer_add_char(out, '"');
    if (*text && strchr("=+-@", *text))
        buffer_add_char(out, '\'');
    Text part;
    for (Text rest = text_of(text); text_split(&rest, "\"", &part);) {
        buffer_add_bytes(out, part.bytes, part.length);
        if (rest.bytes)
            buffer_add(out, "\"\"");
    }
    if (needs_quotes)
        buffer_add_char(out, '"');
}

void escape_for_markdown(Buffer *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&~$!", *text))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *text);
    }
}

void escape_for_markup(Buffer *out, const char *text)
{
    enum { FIRST_NONCHARACTER = 0xFFFE, LAST_NONCHARACTER = 0xFFFF }; /* which XML forbids */
    AUTO(buffer_free) Buffer safe = {0};
    escape_for_terminal(&safe, text_of(text));
    for (const char *at = buffer_text(&safe); *at;) {
        uint32_t character = utf8_next(&at);
        if (character < 0x80 && strchr("<>&\"'", (int)character))
            buffer_printf(out, "&#%u;", character);
        else
            utf8_add(out, character == FIRST_NONCHARACTER || character == LAST_NONCHARACTER
                              ? REPLACEMENT_CHARACTER
                              : character);
    }
}

static bool is_plain_word(const char *text)
{
    for (const char *at = text; *at; at++) {
        bool is_letter = (unsigned char)*at < 0x80 && isalnum((unsigned char)*at);
        if (!is_letter && !strchr("_-+.,/:@%=", *at))
            return false;
    }
    return *text && *text != '=';
}

/* Bytes that cannot be shown are spelled out in $'...', which bash, zsh and ksh read. */
static void quote_unprintable(Buffer *out, const char *text)
{
    buffer_add(out, "$'");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < 0x20 || *at >= 0x7F || *at == '\'' || *at == '\\')
            buffer_printf(out, "\\%03o", *at);
        else
            buffer_add_char(out, (char)*at);
    }
    buffer_add_char(out, '\'');
}

static bool is_printable(const char *text)
{
    while (*text) {
        uint32_t character = utf8_next(&text);
        if (is_dangerous(character) || character == REPLACEMENT_CHARACTER)
            return false;
    }
    return true;
}

void escape_for_shell(Buffer *out, const char *text)
{
    if (is_plain_word(text)) {
        buffer_add(out, text);
        return;
    }
    if (!is_printable(text)) {
        quote_unprintable(out, text);
        return;
    }
    buffer_add_char(out, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add(out, "'\\'");
        buffer_add_char(out, *text);
    }
    buffer_add_char(out, '\'');
}

void escape_to_base64(Buffer *out, Text text)
{
    static const char digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    for (size_t at = 0; at < text.length; at += 3) {
        size_t present = MIN(text.length - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < present; i++)
            group |= (uint32_t)(unsigned char)text.bytes[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            buffer_add_char(out, digits[i <= present ? group >> (18 - 6 * i) & 63 : 64]);
    }
}
