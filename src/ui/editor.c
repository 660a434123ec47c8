/* Handles the keys of a text field, and draws it. */
#include "pane.h"

#include "gpuscope/base/escape.h"

enum { LONGEST_LINE = 16 << 10 };

void editor_set(Editor *editor, const char *text)
{
    buffer_truncate(&editor->text, 0);
    escape_for_terminal(&editor->text, text_of(text));
    editor->caret = editor->text.length;
}

void editor_remember(Editor *editor)
{
    bool is_new =
        !editor->history.count || strcmp(ARRAY_LAST(editor->history), editor_text(editor)) != 0;
    if (editor->text.length && is_new)
        messages_add_raw(&editor->history, editor_text(editor));
    editor->steps_back = 0;
}

void editor_free(Editor *editor)
{
    buffer_free(&editor->text);
    buffer_free(&editor->draft);
    messages_free(&editor->history);
}

static size_t previous_character(const Editor *editor)
{
    size_t at = editor->caret - (editor->caret > 0);
    while (at > 0 && (editor->text.bytes[at] & 0xC0) == 0x80)
        at--;
    return at;
}

static size_t next_character(const Editor *editor)
{
    const char *at = editor_text(editor) + editor->caret;
    if (*at)
        utf8_next(&at);
    return (size_t)(at - editor_text(editor));
}

static size_t previous_word(const Editor *editor)
{
    size_t at = editor->caret;
    while (at > 0 && strchr(" /", editor->text.bytes[at - 1]))
        at--;
    while (at > 0 && !strchr(" /", editor->text.bytes[at - 1]))
        at--;
    return at;
}

/* Puts a character, or nothing if it is 0, in place of the bytes [from, to). */
static bool replace(Editor *editor, size_t from, size_t to, uint32_t character)
{
    Buffer result = {0};
    buffer_add_bytes(&result, editor_text(editor), from);
    if (character)
        utf8_add(&result, character);
    editor->caret = result.length;
    buffer_add(&result, editor_text(editor) + to);
    buffer_free(&editor->text);
    editor->text = result;
    return character || to > from;
}

void editor_replace_word(Editor *editor, size_t length, Text text)
{
    Buffer result = {0};
    buffer_add_bytes(&result, editor_text(editor), editor->caret - length);
    escape_for_terminal(&result, text);
    size_t caret = result.length;
    buffer_add(&result, editor_text(editor) + editor->caret);
    buffer_free(&editor->text);
    editor->text = result;
    editor->caret = caret;
}

static bool recall(Editor *editor, int direction)
{
    if (direction > 0 ? editor->steps_back == editor->history.count : !editor->steps_back)
        return false;
    if (!editor->steps_back)
        buffer_set(&editor->draft, editor_text(editor));
    editor->steps_back = direction > 0 ? editor->steps_back + 1 : editor->steps_back - 1;
    editor_set(editor, editor->steps_back
                           ? editor->history.items[editor->history.count - editor->steps_back]
                           : buffer_text(&editor->draft));
    return true;
}

bool editor_handle(Editor *editor, int key)
{
    switch (key) {
    case INPUT_LEFT:
    case CONTROL('B'):
        editor->caret = previous_character(editor);
        return false;
    case INPUT_RIGHT:
    case CONTROL('F'):
        editor->caret = next_character(editor);
        return false;
    case INPUT_HOME:
    case CONTROL('A'):
        editor->caret = 0;
        return false;
    case INPUT_END:
    case CONTROL('E'):
        editor->caret = editor->text.length;
        return false;
    case INPUT_BACKSPACE:
        return replace(editor, previous_character(editor), editor->caret, 0);
    case INPUT_DELETE:
    case CONTROL('D'):
        return replace(editor, editor->caret, next_character(editor), 0);
    case CONTROL('W'):
        return replace(editor, previous_word(editor), editor->caret, 0);
    case CONTROL('U'):
        return replace(editor, 0, editor->caret, 0);
    case CONTROL('K'):
        return replace(editor, editor->caret, editor->text.length, 0);
    case INPUT_UP:
    case CONTROL('P'):
        return recall(editor, 1);
    case INPUT_DOWN:
    case CONTROL('N'):
        return recall(editor, -1);
    default:
        break;
    }
    bool is_printable = (key >= ' ' && key < 0x7F) || (key >= 0xA0 && key < 0xD800) ||
                        (key >= 0xE000 && key <= 0x10FFFF);
    return is_printable && editor->text.length < LONGEST_LINE &&
           replace(editor, editor->caret, editor->caret, (uint32_t)key);
}

void editor_draw(const Editor *editor, Canvas *canvas, Box box, bool has_focus, int error_column)
{
    const char *shown = editor_text(editor);
    int caret_column = text_width(shown) - text_width(shown + editor->caret);
    int hidden = 0;
    while (has_focus && *shown && caret_column - hidden >= box.width - 1)
        hidden += character_width(utf8_next(&shown));
    canvas_text(canvas, box.x, box.y, box.width, shown, PLAIN);
    if (hidden)
        canvas_put(canvas, box.x, box.y, L'…', FAINT);
    if (error_column > hidden && error_column - hidden <= box.width)
        canvas_restyle(canvas, (Box){box.x + error_column - 1 - hidden, box.y, 1, 1},
                       (Style){HUE_WARNING, 0, STYLE_FILLED});
    if (has_focus && caret_column + 1 != error_column)
        canvas_restyle(canvas, (Box){box.x + caret_column - hidden, box.y, 1, 1}, REVERSED);
}
