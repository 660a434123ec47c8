/* Tab in a prompt: completes the word before the caret as far as its candidates agree. */
#include <glob.h>

#include "panes/panes.h"

enum { MOST_LISTED = 40 };

static Text last_word(Text typed, const char *separators)
{
    size_t start = typed.length;
    while (start && !strchr(separators, typed.bytes[start - 1]))
        start--;
    return (Text){typed.bytes + start, typed.length - start};
}

void set_typed_path(Buffer *path, const char *typed)
{
    const char *home = getenv("HOME");
    buffer_truncate(path, 0);
    if (home && text_starts(text_of(typed), "~/"))
        buffer_printf(path, "%s%s", home, typed + 1);
    else
        buffer_printf(path, "%s%s", *typed == '-' ? "./" : "", typed);
}

Text complete_path(const App *app, Text typed, Messages *candidates)
{
    (void)app;
    AUTO(buffer_free) Buffer literal = {0};
    AUTO(buffer_free) Buffer pattern = {0};
    for (size_t i = 0; i < typed.length; i++)
        buffer_printf(&literal, "%s%c", strchr("*?[\\", typed.bytes[i]) ? "\\" : "",
                      typed.bytes[i]);
    buffer_add(&literal, "*");
    set_typed_path(&pattern, literal.bytes);
    glob_t found;
    if (glob(pattern.bytes, GLOB_MARK, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            Text path = text_of(found.gl_pathv[i]);
            path.length -= text_ends(path, "/");
            messages_add_raw(candidates, last_word(path, "/").bytes);
        }
        globfree(&found);
    }
    return last_word(typed, "/");
}

Text complete_filter(const App *app, Text typed, Messages *candidates)
{
    (void)app;
    Text term = last_word(typed, " !");
    const Field *field = text_find(term, ":") ? field_find(text_before(term, ":")) : NULL;
    for (unsigned i = 0; field && field->term.choice && field->term.choice(i); i++)
        messages_add_raw(candidates, field->term.choice(i));
    for (size_t i = 0; field_at(i) && !text_find(term, ":"); i++) {
        ValueType type = field_at(i)->type;
        messages_add(candidates, "%.*s%s", PRINTED(text_before(text_of(field_at(i)->name), "_ns")),
                     type <= VALUE_ID ? ":" : "");
    }
    return last_word(term, ":,");
}

Text complete_change(const App *app, Text typed, Messages *candidates)
{
    if (text_starts(typed, GPU_CHANGE)) {
        for (size_t i = 0; peaks_at(i); i++)
            messages_add_raw(candidates, peaks_at(i)->model);
        return text_after(typed, GPU_CHANGE);
    }
    if (!text_find(typed, "%")) {
        messages_add_raw(candidates, GPU_CHANGE);
        messages_add_raw(candidates, BATCH_CHANGE);
        return typed;
    }
    Text term = last_word(typed, " %");
    if (!text_starts(term, CAUSE_PREFIX)) {
        if (!text_find(term, ":")) {
            messages_add_raw(candidates, LAUNCH_OVERHEAD);
            messages_add_raw(candidates, CAUSE_PREFIX);
        }
        return complete_filter(app, term, candidates);
    }
    for (size_t i = 0; cause_at(i); i++) {
        Buffer name = {0};
        what_if_add_cause(&name, cause_at(i));
        ARRAY_PUSH(*candidates, buffer_take(&name));
    }
    return term;
}

Text complete_sql(const App *app, Text typed, Messages *candidates)
{
    static const char *const tables[] = {"events", "gpus", "counters", "allocations"};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        messages_add_raw(candidates, tables[i]);
    for (size_t i = 0; i < app->views->count; i++)
        messages_add(candidates, "view_%s", views_at(app->views, i)->name);
    for (size_t i = 0; field_at(i); i++)
        messages_add_raw(candidates, field_at(i)->name);
    return last_word(typed, " (),.=<>+-*/");
}

static size_t common_length(Text first, const char *second)
{
    size_t length = 0;
    while (length < first.length && first.bytes[length] == second[length])
        length++;
    while (length && length < first.length && (first.bytes[length] & 0xC0) == 0x80)
        length--;
    return length;
}

bool editor_complete(App *app, Editor *editor, Completer *complete)
{
    AUTO(messages_free) Messages candidates = {0};
    Text word = complete(app, (Text){editor_text(editor), editor->caret}, &candidates);
    Text common = {0};
    AUTO(buffer_free) Buffer list = {0};
    size_t count = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        const char *own = candidates.items[i];
        if (strncasecmp(own, word.bytes, word.length) != 0)
            continue;
        common = count++ ? (Text){common.bytes, common_length(common, own)} : text_of(own);
        if (count <= MOST_LISTED)
            buffer_printf(&list, "%s%s", list.length ? "  " : "", own);
    }
    bool changes = common.length >= word.length && !text_equals(common, word);
    if (count > 1)
        app_say(app, "%s", list.bytes);
    if (changes)
        editor_replace_word(editor, word.length, common);
    return changes || count > 1;
}
