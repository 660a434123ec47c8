/* A name is learnt where its place shows what it is, and is then replaced wherever it is a word. */
#include "scrub.h"

#include <ctype.h>
#include <limits.h>

#include "gpuscope/base/escape.h"
#include "gpuscope/base/json.h"

enum { LONGEST_PRIVATE_NAME = 63 };

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || (unsigned char)character > SCHAR_MAX;
}

static bool is_name_character(char character)
{
    return is_word_character(character) || (character && strchr("._-", character));
}

/* These say nothing about anybody, and are common words in traces. */
static bool is_anonymous(Text name)
{
    static const char *const names[] = {"root", "user", "host", "localhost", "admin", "ubuntu"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_is(name, names[i]))
            return true;
    int64_t number = 0;
    return name.length < 2 || text_integer(name, &number) == name.length;
}

static void add_name(Scrubber *scrubber, Text name, bool is_host)
{
    if (is_anonymous(name) || name.length > LONGEST_PRIVATE_NAME)
        return;
    if (interner_add(&scrubber->names, name.bytes, name.length) < scrubber->stand_ins.count)
        return;
    int number = is_host ? ++scrubber->host_count : ++scrubber->user_count;
    messages_add(&scrubber->stand_ins, "%s%s", is_host ? "host" : "user",
                 number > 1 ? format_text("%d", number).text : "");
}

static void add_host(Scrubber *scrubber, Text name)
{
    add_name(scrubber, name, true);
    if (name.length && !is_digit(name.bytes[0]))
        add_name(scrubber, text_before(name, "."), true);
}

static Text leading_name(Text text)
{
    size_t length = 0;
    while (length < text.length && is_name_character(text.bytes[length]))
        length++;
    return (Text){text.bytes, length};
}

/* XLA calls its processes "node7 /host:CPU" and "node7 /device:GPU:0". */
static void learn_host_before(Scrubber *scrubber, Text text, const char *marker)
{
    const char *end = text_find(text, marker);
    if (!end)
        return;
    end -= end > text.bytes && end[-1] == ' ';
    const char *start = end;
    while (start > text.bytes && is_name_character(start[-1]))
        start--;
    if (start == text.bytes || start[-1] == '"')
        add_host(scrubber, text_between(start, end));
}

void scrubber_learn(Scrubber *scrubber, Text text)
{
    /* As they stand in plain text, and in JSON. */
    static const char *const homes[] = {"/home/",    "\\/home\\/",  "/Users/",        "/users/",
                                        "\\Users\\", "\\Users\\\\", "/torchinductor_"};
    for (size_t i = 0; i < COUNT_OF(homes); i++)
        for (Text rest = text_after(text, homes[i]); rest.bytes; rest = text_after(rest, homes[i]))
            add_name(scrubber, leading_name(rest), false);
    learn_host_before(scrubber, text, "/host:");
    learn_host_before(scrubber, text, "/device:");
}

Scrubber scrubber_start(const Trace *trace, const Source *source)
{
    Scrubber scrubber = {0};
    add_name(&scrubber, text_of(source->user.text), false);
    add_host(&scrubber, text_of(source->host.text));
    for (NameId name = 0; name < names_count(&trace->names); name++)
        scrubber_learn(&scrubber, text_of(trace_text(trace, name)));
    return scrubber;
}

void scrubber_free(Scrubber *scrubber)
{
    interner_free(&scrubber->names);
    messages_free(&scrubber->stand_ins);
    buffer_free(&scrubber->decoded);
    buffer_free(&scrubber->scrubbed);
}

/* The longest known name that the text starts with and that ends a word; or NOT_INTERNED. */
static uint32_t find_name(const Scrubber *scrubber, Text text)
{
    size_t length = leading_name((Text){text.bytes, MIN(text.length, LONGEST_PRIVATE_NAME)}).length;
    for (; length > 0; length--) {
        bool ends_word = length == text.length || !is_word_character(text.bytes[length]);
        uint32_t name =
            ends_word ? interner_find(&scrubber->names, text.bytes, length) : NOT_INTERNED;
        if (name != NOT_INTERNED)
            return name;
    }
    return NOT_INTERNED;
}

Text scrubber_clean(Scrubber *scrubber, Text text)
{
    scrubber_learn(scrubber, text);
    /* The name of a kernel or an operator changes only in a path, whatever users are called. */
    bool is_code = text_starts(text, "_Z") || (text_find(text, "::") && !text_find(text, "/"));
    if (is_code || !scrubber->stand_ins.count)
        return text;
    Buffer *out = &scrubber->scrubbed;
    buffer_truncate(out, 0);
    size_t copied = 0;
    for (size_t at = 0; at < text.length; at++) {
        if (at < copied || (at && is_word_character(text.bytes[at - 1])))
            continue;
        uint32_t name = find_name(scrubber, (Text){text.bytes + at, text.length - at});
        if (name == NOT_INTERNED)
            continue;
        buffer_add_bytes(out, text.bytes + copied, at - copied);
        buffer_add(out, scrubber->stand_ins.items[name]);
        copied = at + interner_text(&scrubber->names, name).length;
    }
    if (!copied)
        return text;
    buffer_add_bytes(out, text.bytes + copied, text.length - copied);
    return text_of_buffer(out);
}

static void add_string(Scrubber *scrubber, Buffer *out, Text string)
{
    Text plain = json_string(string, &scrubber->decoded);
    Text clean = scrubber_clean(scrubber, plain);
    if (clean.bytes == plain.bytes)
        buffer_add_bytes(out, string.bytes, string.length);
    else
        escape_for_json(out, clean);
}

void scrubber_add_json(Scrubber *scrubber, Buffer *out, Text json)
{
    const char *end = json.bytes + json.length;
    const char *at = json.bytes;
    Text key = {0};
    for (const char *quote; (quote = memchr(at, '"', (size_t)(end - at)));) {
        buffer_add_bytes(out, at, (size_t)(quote - at));
        at = quote;
        json_skip_string(&at);
        Text string = text_between(quote, at);
        bool is_key = *json_skip_space(at) == ':';
        if (is_key || text_is(key, "\"cat\"") || text_is(key, "\"ph\""))
            buffer_add_bytes(out, string.bytes, string.length);
        else
            add_string(scrubber, out, string);
        key = is_key ? string : (Text){0};
    }
    buffer_add_bytes(out, at, (size_t)(end - at));
}
