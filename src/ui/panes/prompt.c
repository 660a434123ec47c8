/* The one-line pane that prompts are typed in. */
#include "panes.h"

typedef struct {
    const Prompt *prompt;
    Editor editor;
} Line;

typedef struct {
    ARRAY(Line) lines; /* one for each prompt that has been opened */
    Line *current;
} PromptPane;

static PromptPane *state_of(const App *app)
{
    return app->states[PANE_PROMPT];
}

static void tear_down(App *app)
{
    PromptPane *pane = state_of(app);
    for (size_t i = 0; i < pane->lines.count; i++)
        editor_free(&pane->lines.items[i].editor);
    ARRAY_FREE(pane->lines);
}

void prompt_open(App *app, const Prompt *prompt, const char *text)
{
    PromptPane *pane = state_of(app);
    size_t index = 0;
    while (index < pane->lines.count && pane->lines.items[index].prompt != prompt)
        index++;
    if (index == pane->lines.count)
        ARRAY_PUSH(pane->lines, (Line){.prompt = prompt});
    pane->current = &pane->lines.items[index];
    editor_set(&pane->current->editor, text);
    app_open(app, PANE_PROMPT);
}

static void handle(App *app, int key)
{
    Line *line = state_of(app)->current;
    if (key == INPUT_ESCAPE || key == INPUT_ENTER)
        app_close(app);
    else if (key == INPUT_TAB && line->prompt->complete)
        editor_complete(app, &line->editor, line->prompt->complete);
    else
        editor_handle(&line->editor, key);
    if (key != INPUT_ENTER || !line->editor.text.length)
        return;
    editor_remember(&line->editor);
    line->prompt->accept(app, editor_text(&line->editor));
}

static int prompt_height(const App *app, int available)
{
    (void)app;
    (void)available;
    return 1;
}

static void draw_prompt(App *app, Box box)
{
    int x = canvas_printf(&app->canvas, 1, box.y, box.width * 5 / 6, ACCENT,
                          "%s: ", state_of(app)->current->prompt->label);
    editor_draw(&state_of(app)->current->editor, &app->canvas,
                (Box){x, box.y, box.width - x - 1, 1}, true, 0);
}

static const Hint *prompt_hints(const App *app)
{
    static const Hint hints[] = {{"=Tab", "complete"}, {"=Enter", "go"},   {"=Ctrl-U", "clear"},
                                 {"=↑ ↓", "history"},  {"=Esc", "cancel"}, {0}};
    return hints + !state_of(app)->current->prompt->complete;
}

const Pane prompt_pane = {
    .keeps_table = true,
    .state_size = sizeof(PromptPane),
    .tear_down = tear_down,
    .height = prompt_height,
    .draw = draw_prompt,
    .hints = prompt_hints,
    .handle = handle,
};
