/* A secret is known by the name before it: "--hf-token x", "API_KEY=x", "https://user:x@host". */
#include "gpuscope/base/secrets.h"

#include <ctype.h>

#include "gpuscope/base/arithmetic.h"

static bool is_among(char character, const char *set)
{
    return character && strchr(set, character);
}

static bool is_secret_word(Text word)
{
    /* These are also written without a break before them, as in PGPASSWORD. */
    static const char *const endings[] = {"token",      "password",    "passwd",   "passphrase",
                                          "secret",     "secrets",     "apikey",   "accesskey",
                                          "credential", "credentials", "secretkey"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t length = MIN(strlen(endings[i]), word.length);
        if (text_is_in_any_case((Text){word.bytes + word.length - length, length}, endings[i]))
            return true;
    }
    return text_is_one_of(word, "key keys auth authorization pass pw");
}

bool secret_is(Text name, Text value)
{
    bool has_secret_word = false;
    bool ends_in_one = false;
    for (Text word; text_next_word(&name, &word);) {
        ends_in_one = is_secret_word(word);
        has_secret_word |= ends_in_one;
    }
    /* "--num-key-value-heads 8" is a setting, but "--password 1234" is not. */
    int64_t number = 0;
    bool is_number = text_integer(value, &number) == value.length;
    return value.length && !text_starts(value, "--") && !text_is_one_of(value, "true false none") &&
           (ends_in_one || (has_secret_word && !is_number));
}

static size_t name_length(Text text)
{
    size_t length = 0;
    while (length < text.length &&
           (isalnum((unsigned char)text.bytes[length]) || is_among(text.bytes[length], "_.-")))
        length++;
    return length;
}

bool secret_may_follow(Text word)
{
    return text_starts(word, "-") && name_length(word) == word.length;
}

static bool has_lower_case(Text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (islower((unsigned char)text.bytes[i]))
            return true;
    return false;
}

/* What stands between quotes, or else up to the next space. */
static Text leading_value(const char *at, const char *end)
{
    char quote = (char)(at < end && is_among(*at, "\"'") ? *at++ : 0);
    const char *stop = at;
    while (stop < end && *stop && (quote ? *stop != quote : !isspace((unsigned char)*stop)))
        stop++;
    return text_between(at, stop);
}

static Text password_of_url(Text rest)
{
    Text account = text_before(leading_value(rest.bytes, rest.bytes + rest.length), "/");
    return text_find(account, "@") ? text_after(text_before(account, "@"), ":") : (Text){0};
}

/* The secret that the name gives in the text after it, or nothing. */
static Text secret_after(Text name, const char *end, bool is_command_line)
{
    const char *at = name.bytes + name.length;
    if (text_starts(text_between(at, end), "://"))
        return password_of_url(text_between(at + strlen("://"), end));
    bool is_option = name.bytes[0] == '-';
    if (at < end && *at == '=' && (is_option || is_command_line || !has_lower_case(name))) {
        at++;
    } else if (is_option) {
        /* The words of a command are also printed as a list: '--token', 'x'. */
        at += at < end && is_among(*at, "\"'");
        while (at < end && (*at == ',' || !*at || isspace((unsigned char)*at)))
            at++;
    } else {
        return (Text){0};
    }
    Text value = leading_value(at, end);
    return secret_is(name, value) ? value : (Text){0};
}

bool secrets_mask(Buffer *out, Text text, bool is_command_line)
{
    if (!text_find(text, "-") && !text_find(text, "=") && !text_find(text, "@"))
        return false;
    is_command_line |= text_find(text, " --") || text_find(text, ".py ") || text_find(text, "://");
    const char *end = text.bytes + text.length;
    const char *copied = text.bytes;
    for (const char *at = text.bytes; at < end; at++) {
        Text name = {at, name_length(text_between(at, end))};
        Text secret = name.length ? secret_after(name, end, is_command_line) : (Text){0};
        at += name.length - (name.length > 0);
        if (!secret.length)
            continue;
        buffer_add_text(out, text_between(copied, secret.bytes));
        buffer_add(out, SECRET_MASK);
        copied = secret.bytes + secret.length;
        at = copied - 1;
    }
    if (copied > text.bytes)
        buffer_add_text(out, text_between(copied, end));
    return copied > text.bytes;
}
