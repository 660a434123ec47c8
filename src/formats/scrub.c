/* Each text passes through a list of cleaners. A user's or host's name is learnt where its place
 * shows what it is, and is then replaced wherever it is a word. */
#include "scrub.h"

#include <ctype.h>
#include <limits.h>

#include "gpuscope/base/escape.h"
#include "gpuscope/base/json.h"
#include "gpuscope/base/secrets.h"

enum { LONGEST_PRIVATE_NAME = 63 };
/* A shorter value, such as "true", also stands in texts that have nothing to do with it. */
enum { SHORTEST_SECRET = 8 };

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
    if (!scrubber || !scrubber->hides_names)
        return;
    for (size_t i = 0; i < COUNT_OF(homes); i++)
        for (Text rest = text_after(text, homes[i]); rest.bytes; rest = text_after(rest, homes[i]))
            add_name(scrubber, leading_name(rest), false);
    learn_host_before(scrubber, text, "/host:");
    learn_host_before(scrubber, text, "/device:");
}

static void learn_variables(Scrubber *scrubber)
{
    for (uint32_t i = 0; i < interner_count(&scrubber->environment->variables); i++) {
        Variable variable = environment_get(scrubber->environment, i);
        if (environment_keeps(variable.name))
            continue;
        interner_add(&scrubber->dropped_names, variable.name.bytes, variable.name.length);
        if (variable.value.length >= SHORTEST_SECRET && secret_is(variable.name, variable.value))
            ARRAY_PUSH(scrubber->secrets, variable.value);
    }
}

Scrubber *scrubber_new(const FileSlice *slice)
{
    const SliceOptions *options = slice->options;
    if (!options->scrubs && (options->keeps_environment || options->in_place))
        return NULL;
    const Source *source = &slice->trace->sources.items[slice->source];
    Scrubber *scrubber = memory_zeroed(1, sizeof *scrubber);
    scrubber->hides_names = options->scrubs;
    scrubber->environment = &source->environment;
    learn_variables(scrubber);
    if (!options->scrubs)
        return scrubber;
    add_name(scrubber, text_of(source->user.text), false);
    add_host(scrubber, text_of(source->host.text));
    for (NameId name = 0; name < names_count(&slice->trace->names); name++)
        scrubber_learn(scrubber, text_of(trace_text(slice->trace, name)));
    return scrubber;
}

void scrubber_free(Scrubber *scrubber)
{
    if (!scrubber)
        return;
    interner_free(&scrubber->dropped_names);
    ARRAY_FREE(scrubber->secrets);
    interner_free(&scrubber->names);
    messages_free(&scrubber->stand_ins);
    buffer_free(&scrubber->decoded);
    buffer_free(&scrubber->results[0]);
    buffer_free(&scrubber->results[1]);
    memory_free(scrubber);
}

/* The part of `rest` to replace, if it starts at or soon after the start of `rest`; else absent. */
typedef Text Finder(const Scrubber *scrubber, Text rest, const char **replacement);

/* Asks at the start of each word. False, with nothing added, if nothing was found. */
static bool replace_found(const Scrubber *scrubber, Buffer *out, Text text, Finder *find)
{
    const char *end = text.bytes + text.length;
    const char *copied = text.bytes;
    for (const char *at = text.bytes; at < end; at++) {
        if (at < copied || (at > text.bytes && is_word_character(at[-1])))
            continue;
        const char *replacement = SECRET_MASK;
        Text found = find(scrubber, text_between(at, end), &replacement);
        if (!found.length)
            continue;
        buffer_add_text(out, text_between(copied, found.bytes));
        buffer_add(out, replacement);
        copied = found.bytes + found.length;
    }
    if (copied > text.bytes)
        buffer_add_text(out, text_between(copied, end));
    return copied > text.bytes;
}

/* The longest known name that ends a word. */
static Text find_name(const Scrubber *scrubber, Text rest, const char **replacement)
{
    size_t length = leading_name((Text){rest.bytes, MIN(rest.length, LONGEST_PRIVATE_NAME)}).length;
    for (; length > 0; length--) {
        bool ends_word = length == rest.length || !is_word_character(rest.bytes[length]);
        uint32_t name =
            ends_word ? interner_find(&scrubber->names, rest.bytes, length) : NOT_INTERNED;
        if (name != NOT_INTERNED) {
            *replacement = scrubber->stand_ins.items[name];
            break;
        }
    }
    return (Text){rest.bytes, length};
}

static bool is_dropped(const Scrubber *scrubber, Text name)
{
    return interner_find(&scrubber->dropped_names, name.bytes, name.length) != NOT_INTERNED;
}

/* The variable's recorded value, if the text starts with that. */
static Text find_value(const Scrubber *scrubber, Text name, Text rest)
{
    for (uint32_t i = 0; i < interner_count(&scrubber->environment->variables); i++) {
        Variable variable = environment_get(scrubber->environment, i);
        if (text_equals(variable.name, name) && text_starts(rest, variable.value.bytes))
            return (Text){rest.bytes, variable.value.length};
    }
    return (Text){0};
}

/* A secret by itself, or a variable as a program prints it: NAME=value or 'NAME': 'value'. */
static Text find_copy(const Scrubber *scrubber, Text rest, const char **replacement)
{
    (void)replacement;
    for (size_t i = 0; i < scrubber->secrets.count; i++)
        if (text_starts(rest, scrubber->secrets.items[i].bytes))
            return (Text){rest.bytes, scrubber->secrets.items[i].length};
    Text name = leading_name((Text){rest.bytes, MIN(rest.length, LONGEST_PRIVATE_NAME)});
    size_t at = name.length;
    while (at < rest.length && rest.bytes[at] && strchr("=: '\"\\", rest.bytes[at]))
        at++;
    if (at == name.length || !is_dropped(scrubber, name))
        return (Text){0};
    return find_value(scrubber, name, (Text){rest.bytes + at, rest.length - at});
}

/* Each adds what is left of the text, or is false if it has nothing against it. */
typedef bool Cleaner(Scrubber *scrubber, Buffer *out, Text label, Text text);

static bool drop_variables(Scrubber *scrubber, Buffer *out, Text label, Text text)
{
    (void)scrubber;
    if (!environment_is_text(text) && !(environment_is_under(label) && text_find(text, "=")))
        return false;
    for (Variable variable; environment_next(&text, &variable);)
        if (environment_keeps(variable.name))
            buffer_add_text(out, variable.whole);
    return true;
}

static bool mask_secrets(Scrubber *scrubber, Buffer *out, Text label, Text text)
{
    if (secret_is(label, text) ||
        (is_dropped(scrubber, label) && find_value(scrubber, label, text).length)) {
        buffer_add(out, SECRET_MASK);
        return true;
    }
    return secrets_mask(out, text, label.length > 0);
}

static bool mask_copies(Scrubber *scrubber, Buffer *out, Text label, Text text)
{
    (void)label;
    return interner_count(&scrubber->dropped_names) &&
           replace_found(scrubber, out, text, find_copy);
}

static bool replace_names(Scrubber *scrubber, Buffer *out, Text label, Text text)
{
    (void)label;
    /* The name of a kernel or an operator changes only in a path, whatever users are called. */
    return scrubber->stand_ins.count && !text_starts(text, "_Z") &&
           (!text_find(text, "::") || text_find(text, "/")) &&
           replace_found(scrubber, out, text, find_name);
}

/* Databases and metadata also hold JSON as a string. */
static bool clean_inner_json(Scrubber *scrubber, Buffer *out, Text label, Text text)
{
    if (!label.length || !(json_is(text, '{') || json_is(text, '[')))
        return false;
    Scrubber inner = *scrubber;
    inner.decoded = inner.results[0] = inner.results[1] = (Buffer){0};
    inner.hides_names = false;
    AUTO(buffer_free) Buffer json = {0};
    buffer_add_text(&json, text);
    bool is_json = json_prepare(&json);
    if (is_json)
        scrubber_add_json(&inner, out, label, text_of_buffer(&json), true);
    buffer_free(&inner.decoded);
    buffer_free(&inner.results[0]);
    buffer_free(&inner.results[1]);
    return is_json && !text_equals(text_of_buffer(out), text);
}

Text scrubber_clean(Scrubber *scrubber, Text label, Text text)
{
    static Cleaner *const cleaners[] = {drop_variables, mask_secrets, mask_copies, replace_names};
    if (!scrubber || !text.length)
        return text;
    scrubber_learn(scrubber, text);
    Buffer *out = &scrubber->results[0];
    buffer_truncate(out, 0);
    if (clean_inner_json(scrubber, out, label, text))
        return text_of_buffer(out);
    for (size_t i = 0; i < COUNT_OF(cleaners); i++) {
        buffer_truncate(out, 0);
        if (!cleaners[i](scrubber, out, label, text))
            continue;
        text = text_of_buffer(out);
        out = &scrubber->results[out == scrubber->results];
    }
    return text;
}

/* A JSON text on its way out. What is not replaced is copied to the letter. */
typedef struct {
    Scrubber *scrubber;
    Buffer *out;
    const char *copied;
    bool is_setting;
} JsonCopy;

static void skip_value(JsonCopy *copy, Text value)
{
    buffer_add_text(copy->out, text_between(copy->copied, value.bytes));
    copy->copied = value.bytes + value.length;
}

static void copy_string(JsonCopy *copy, Text label, Text string)
{
    Text plain = json_string(string, &copy->scrubber->decoded);
    Text clean = scrubber_clean(copy->scrubber, label, plain);
    if (clean.bytes == plain.bytes)
        return;
    skip_value(copy, string);
    escape_for_json(copy->out, clean);
}

/* An object of variables, or a list of "NAME=value". */
static void copy_environment(JsonCopy *copy, Text value)
{
    bool is_object = json_is(value, '{');
    skip_value(copy, value);
    buffer_add(copy->out, is_object ? "{" : "[");
    JsonItems items = is_object ? json_members(value) : json_elements(value);
    const char *separator = "";
    for (Text name = {0}, item;
         is_object ? json_next_member(&items, &name, &item) : json_next_element(&items, &item);) {
        if (!environment_keeps(is_object ? name : text_before(json_bare(item), "=")))
            continue;
        buffer_add(copy->out, separator);
        buffer_add_text(copy->out, text_between(is_object ? name.bytes - 1 : item.bytes,
                                                item.bytes + item.length));
        separator = ", ";
    }
    buffer_add(copy->out, is_object ? "}" : "]");
}

static void copy_value(JsonCopy *copy, Text key, Text value)
{
    if (json_is(value, '"')) {
        bool has_label = copy->is_setting || secret_may_follow(key) || environment_is_under(key);
        if (!text_is(key, "cat") && !text_is(key, "ph"))
            copy_string(copy, has_label ? key : (Text){0}, value);
        return;
    }
    if (!json_is(value, '{') && !json_is(value, '['))
        return;
    if (environment_is_json(key, value)) {
        copy_environment(copy, value);
        return;
    }
    Text name;
    Text item;
    for (JsonItems items = json_members(value); json_next_member(&items, &name, &item);)
        copy_value(copy, name, item);
    name = key;
    for (JsonItems items = json_elements(value); json_next_element(&items, &item);) {
        copy_value(copy, name, item);
        name = secret_may_follow(json_bare(item)) ? json_bare(item) : key;
    }
}

void scrubber_add_json(Scrubber *scrubber, Buffer *out, Text key, Text value, bool is_setting)
{
    JsonCopy copy = {scrubber, out, value.bytes, is_setting};
    if (scrubber)
        copy_value(&copy, key, value);
    buffer_add_text(out, text_between(copy.copied, value.bytes + value.length));
}
