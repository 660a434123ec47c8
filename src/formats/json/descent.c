/* Follows the brackets of JSON in a window, and leaves whole values to json.h. */
#include "gpuscope/base/json.h"
#include "values.h"

/* A value that does not fit in the first read is tried in larger ones. */
enum { FIRST_BYTES = 16 << 10, GROWTH = 8 };

/* The next byte that is no space or comma; NUL at the end. */
static char peek(Descent *descent)
{
    while (!descent->is_stuck) {
        Text text = window_read(&descent->window, descent->at, 1);
        descent->is_stuck = !text.length || !text.bytes[0];
        size_t passed = strspn(text.bytes, " \t\r\n,");
        descent->at += (int64_t)passed;
        if (passed < text.length)
            return text.bytes[passed];
    }
    return '\0';
}

static bool read_within(Descent *descent, size_t most, Text *value)
{
    for (size_t wanted = FIRST_BYTES; peek(descent) && wanted <= most; wanted *= GROWTH) {
        Text text = window_read(&descent->window, descent->at, wanted);
        const char *at = text.bytes;
        bool is_valid = json_skip_value(&at, 0);
        size_t length = (size_t)(at - text.bytes);
        bool may_go_on = length + JSON_PADDING >= text.length &&
                         descent->at + (int64_t)text.length < descent->window.size;
        if (may_go_on)
            continue;
        if (!is_valid)
            return false;
        *value = (Text){text.bytes, length};
        descent->at += (int64_t)length;
        return true;
    }
    return false;
}

bool descent_read(Descent *descent, Text *value)
{
    descent->is_stuck = !read_within(descent, MOST_WINDOW_BYTES, value);
    return !descent->is_stuck;
}

bool descent_next_element(Descent *descent)
{
    char next = peek(descent);
    bool is_closing = next == ']' || next == '}';
    descent->at += is_closing;
    return next && !is_closing;
}

bool descent_next_member(Descent *descent)
{
    Text key;
    if (!descent_next_element(descent) || !descent_read(descent, &key))
        return false;
    buffer_set(&descent->key, "");
    buffer_add_text(&descent->key, json_bare(key));
    descent->is_stuck |= peek(descent) != ':';
    descent->at += !descent->is_stuck;
    return !descent->is_stuck;
}

static void pass(Descent *descent, int depth)
{
    Text value;
    char opening = peek(descent);
    if (opening != '[' && opening != '{') {
        descent_read(descent, &value);
    } else if (!read_within(descent, FIRST_BYTES, &value)) {
        descent->at++;
        descent->is_stuck |= depth > JSON_MOST_DEPTH;
        while (opening == '[' ? descent_next_element(descent) : descent_next_member(descent))
            pass(descent, depth + 1);
    }
}

void descent_pass(Descent *descent)
{
    pass(descent, 0);
}

bool descent_enter(Descent *descent, char opening)
{
    if (peek(descent) != opening) {
        descent_pass(descent);
        return false;
    }
    descent->at++;
    return true;
}

void descent_free(Descent *descent)
{
    window_free(&descent->window);
    buffer_free(&descent->key);
}
