/* Profilers write JSON with printf, and do not escape what they put in it. This reads such text
 * the way it was meant, where that is unambiguous, and writes it again as valid JSON. */
#include "scan.h"

#include <ctype.h>

#include "gpuscope/base/escape.h"

typedef struct {
    const char *at, *limit;
    Buffer *out;
    unsigned kinds;
    bool pairs_quotes; /* bare quotes in a string are expected to come in pairs */
} Repairer;

const char *repair_description(Repair repair)
{
    static const char *const descriptions[REPAIR_COUNT] = {
        "bare quotes in a string",  "raw control characters in a string",
        "lone backslashes",         "bytes that are not UTF-8",
        "a missing value",          "a bare word as a value",
        "a stray or missing comma", "a key without its quotes"};
    return descriptions[repair];
}

static void note(Repairer *repairer, Repair repair)
{
    repairer->kinds |= 1U << repair;
}

/* The key in `"key":` or `key":` at this place; absent if that is not what is here. */
static Text key_at(const char *at)
{
    enum { LONGEST_KEY = 80 };
    const char *start = at + (*at == '"');
    size_t length = 0;
    while (length < LONGEST_KEY && (unsigned char)start[length] >= ' ' &&
           !strchr("\"{},", start[length]))
        length++;
    return start[length] == '"' && *json_skip_space(start + length + 1) == ':'
               ? (Text){start, length}
               : (Text){0};
}

static bool is_event_key(Text key)
{
    return text_is(key, "ph") || text_is(key, "cat") || text_is(key, "pid") ||
           text_is(key, "tid") || text_is(key, "ts") || text_is(key, "dur") || text_is(key, "args");
}

typedef enum { CLOSES_NOT, CLOSES_PERHAPS, CLOSES_SURELY } Closing;

/* Whether what follows a quote is what follows the end of a string in `container`. */
static Closing closing_after(const char *after, char container)
{
    const char *next = json_skip_space(after);
    if (*next == ',') {
        next = json_skip_space(next + 1);
        if (container == ']')
            return *next && (strchr("\"{[]-", *next) || is_digit(*next)) ? CLOSES_PERHAPS
                                                                         : CLOSES_NOT;
        if (is_event_key(key_at(next)))
            return CLOSES_SURELY;
        if (key_at(next).bytes)
            return CLOSES_PERHAPS;
    } else if (container == '}' && next > after && *next == '"' && is_event_key(key_at(next))) {
        return CLOSES_SURELY;
    }
    if (*next != container)
        return CLOSES_NOT;
    next = json_skip_space(next + 1);
    return !*next || strchr(",]}{", *next) ? CLOSES_PERHAPS : CLOSES_NOT;
}

static bool is_valid_escape(const char *at)
{
    for (size_t i = 2; at[1] == 'u' && i < 6; i++)
        if (!isxdigit((unsigned char)at[i]))
            return false;
    return at[1] && strchr("\"\\/bfnrtu", at[1]);
}

/* Moves to the string's closing quote. A string that runs into the next event has lost its own. */
static bool find_string_end(Repairer *repairer, char container, bool *has_lone_backslash)
{
    size_t bare_quotes = 0;
    for (const char **at = &repairer->at; *at < repairer->limit; ++*at) {
        if (**at == '{' && is_event_key(key_at(json_skip_space(*at + 1))))
            return false;
        if (**at == '\\') {
            bool ends_path = (*at)[1] == '"' && closing_after(*at + 2, container) == CLOSES_SURELY;
            if (is_valid_escape(*at) && !ends_path)
                ++*at;
            else
                *has_lone_backslash = true;
        } else if (**at == '"') {
            Closing closing = closing_after(*at + 1, container);
            if (closing == CLOSES_SURELY ||
                (closing == CLOSES_PERHAPS && !(repairer->pairs_quotes && bare_quotes % 2)))
                return true;
            bare_quotes++;
        }
    }
    return false;
}

/* One lone backslash shows that the writer escaped nothing: "pkg\new" holds no newline. */
static void add_string(Repairer *repairer, Text content, bool has_lone_backslash)
{
    buffer_add_char(repairer->out, '"');
    if (has_lone_backslash)
        note(repairer, REPAIR_BACKSLASH);
    for (size_t at = 0, length = 0; at < content.length; at += length) {
        uint32_t character = 0;
        length = utf8_decode((Text){content.bytes + at, content.length - at}, &character);
        if (!length) {
            note(repairer, REPAIR_BYTES);
            utf8_add(repairer->out, REPLACEMENT_CHARACTER);
            length = 1;
        } else if (character < ' ') {
            note(repairer, REPAIR_CONTROL);
            buffer_printf(repairer->out, "\\u%04x", character);
        } else if (character == '"' || (character == '\\' && has_lone_backslash)) {
            if (character == '"')
                note(repairer, REPAIR_QUOTE);
            buffer_printf(repairer->out, "\\%c", (char)character);
        } else {
            length += character == '\\';
            buffer_add_bytes(repairer->out, content.bytes + at, length);
        }
    }
    buffer_add_char(repairer->out, '"');
}

static bool repair_string(Repairer *repairer, char container)
{
    const char *start = ++repairer->at;
    bool has_lone_backslash = false;
    if (!find_string_end(repairer, container, &has_lone_backslash))
        return false;
    add_string(repairer, text_between(start, repairer->at++), has_lone_backslash);
    return true;
}

static bool repair_word(Repairer *repairer)
{
    const char *start = repairer->at;
    const char *end = start;
    while (end < repairer->limit && (unsigned char)*end >= ' ' && !strchr(",{}[]\"", *end))
        end++;
    repairer->at = end;
    while (end > start && end[-1] == ' ')
        end--;
    const char *valid_end = start;
    if (end > start && json_skip_value(&valid_end, 0) && valid_end == end) {
        buffer_add_bytes(repairer->out, start, (size_t)(end - start));
    } else if (end == start) {
        note(repairer, REPAIR_MISSING_VALUE);
        buffer_add(repairer->out, "null");
    } else {
        note(repairer, REPAIR_WORD);
        escape_for_json(repairer->out, text_between(start, end));
    }
    return end > start || *start == ',' || *start == '}';
}

static bool repair_key(Repairer *repairer)
{
    const char *start = repairer->at;
    if (json_skip_string(&repairer->at) && *json_skip_space(repairer->at) == ':') {
        buffer_add_bytes(repairer->out, start, (size_t)(repairer->at - start));
    } else {
        const char *name = start + (*start == '"');
        const char *end = name;
        while (isalnum((unsigned char)*end) || *end == '_' || *end == ' ')
            end++;
        if (end == name)
            return false;
        note(repairer, REPAIR_KEY);
        escape_for_json(repairer->out, text_between(name, end));
        repairer->at = end + (*end == '"');
    }
    repairer->at = json_skip_space(repairer->at);
    buffer_add(repairer->out, ": ");
    return *repairer->at && *repairer->at++ == ':';
}

static bool repair_value(Repairer *repairer, char container, int depth);

static bool repair_container(Repairer *repairer, int depth)
{
    char closing = *repairer->at == '{' ? '}' : ']';
    buffer_add_char(repairer->out, *repairer->at++);
    for (size_t items = 0; repairer->at < repairer->limit; items++) {
        size_t commas = 0;
        for (repairer->at = json_skip_space(repairer->at); *repairer->at == ','; commas++)
            repairer->at = json_skip_space(repairer->at + 1);
        bool is_closed = *repairer->at == closing;
        if (commas != (items && !is_closed))
            note(repairer, REPAIR_COMMA);
        if (is_closed) {
            buffer_add_char(repairer->out, *repairer->at++);
            return true;
        }
        if (items && !commas && *repairer->at != '"')
            return false;
        buffer_add(repairer->out, items ? ", " : "");
        if ((closing == '}' && !repair_key(repairer)) ||
            !repair_value(repairer, closing, depth + 1))
            return false;
    }
    return false;
}

static bool repair_value(Repairer *repairer, char container, int depth)
{
    repairer->at = json_skip_space(repairer->at);
    if (repairer->at >= repairer->limit || depth >= JSON_MOST_DEPTH - 2)
        return false;
    if (*repairer->at == '{' || *repairer->at == '[')
        return repair_container(repairer, depth);
    return *repairer->at == '"' ? repair_string(repairer, container) : repair_word(repairer);
}

bool json_repair(const char *start, const char *limit, Repaired *repaired)
{
    repaired->end = start;
    for (int attempt = 0; attempt < 2; attempt++) {
        buffer_truncate(&repaired->text, 0);
        Repairer repairer = {start, limit, &repaired->text, 0, attempt == 0};
        bool is_repaired = repair_value(&repairer, '}', 0) && json_prepare(&repaired->text);
        repaired->end = is_repaired ? repairer.at : MAX(repaired->end, repairer.at);
        repaired->kinds = repairer.kinds;
        if (is_repaired)
            return true;
    }
    return false;
}
