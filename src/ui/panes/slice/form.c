/* The slice pane: a form that says what to write, and where. */
#include "../panes.h"
#include "slice.h"

enum { LABEL_WIDTH = 11, FORM_LINES = ITEM_COUNT + 3 };

static const struct {
    const char *label;
    const char *off, *on; /* of a switch; for a text field, `off` is what blank means */
} fields[ITEM_COUNT] = {
    {"Write to", "", NULL},
    {"From", "the start", NULL},
    {"To", "the end", NULL},
    {"Steps", "any, or 20-22", NULL},
    {"GPUs", "all, or 0,2-3", NULL},
    {"Kinds", "all, or kernel,memcpy", NULL},
    {"Filter", "none", NULL},
    {"Format", "the source's own", "Chrome JSON, for Perfetto"},
    {"API calls", "drop", "keep"},
    {"Leave out", "the environment and tokens", "those, command lines, user and host names"},
};

static void tear_down(App *app)
{
    SliceForm *form = slice_form_of(app);
    for (size_t i = 0; i < COUNT_OF(form->editors); i++)
        editor_free(&form->editors[i]);
    buffer_free(&form->problem);
}

static bool has_api_calls(const App *app)
{
    return !(app->options->run.load.left_out & KINDS(KIND_API));
}

static void set_usual_path(App *app)
{
    AUTO(buffer_free) Buffer path = {0};
    slice_add_usual_path(&path, &app->run.recording, slice_form_of(app)->switches[ITEM_FORMAT]);
    editor_set(&slice_form_of(app)->editors[ITEM_PATH], path.bytes);
}

static void measure_again(App *app)
{
    slice_form_of(app)->is_counted = false;
    worker_want(&app->worker, &estimate_job);
}

/* The view's edges fall anywhere; digits finer than a cell would only be noise. */
static Range rounded_view(Viewport viewport)
{
    Range view = viewport_range(viewport);
    int64_t unit = 1;
    while (unit <= viewport.cell / 10)
        unit *= 10;
    return (Range){(view.start - (view.start < 0) * (unit - 1)) / unit * unit,
                   (view.end + (view.end > 0) * (unit - 1)) / unit * unit};
}

static bool open_on_selection(App *app)
{
    if (app->prediction) {
        app_warn(app, "A prediction cannot be sliced; u or Esc undoes it.");
        return false;
    }
    SliceForm *form = slice_form_of(app);
    Range steps = app->position.steps;
    app->position.mark = app_mark(app);
    app->is_marking = false;
    Range range = range_is_empty(app->position.mark) ? rounded_view(app->position.viewport)
                                                     : app->position.mark;
    if (range_is_empty(app->position.mark) && !range_is_empty(steps))
        range = ALL_TIME;
    range = range_intersection(range, app->trace->window);
    editor_set(&form->editors[ITEM_START],
               range.start == -TIME_LIMIT ? "" : format_time_argument(range.start).text);
    editor_set(&form->editors[ITEM_END],
               range.end == TIME_LIMIT ? "" : format_time_argument(range.end).text);
    editor_set(&form->editors[ITEM_STEPS],
               range_is_empty(steps) ? "" : format_number_range(steps).text);
    editor_set(&form->editors[ITEM_FILTER], app->position.filter);
    if (!form->editors[ITEM_PATH].text.length) {
        form->switches[ITEM_API] = has_api_calls(app);
        set_usual_path(app);
    }
    form->field = ITEM_PATH;
    form->asks_to_replace = false;
    buffer_truncate(&form->problem, 0);
    measure_again(app);
    return true;
}

static void toggle(App *app)
{
    SliceForm *form = slice_form_of(app);
    AUTO(buffer_free) Buffer usual = {0};
    slice_add_usual_path(&usual, &app->run.recording, form->switches[ITEM_FORMAT]);
    bool is_usual = strcmp(usual.bytes, editor_text(&form->editors[ITEM_PATH])) == 0;
    bool has_calls = has_api_calls(app);
    form->switches[form->field] =
        !form->switches[form->field] && (form->field != ITEM_API || has_calls);
    if (is_usual)
        set_usual_path(app);
    measure_again(app);
}

static void start_writing(App *app, bool may_replace)
{
    SliceForm *form = slice_form_of(app);
    form->may_replace = may_replace;
    if (!form->editors[ITEM_PATH].text.length)
        buffer_set(&form->problem, "Type a name for the slice.");
    else if (!may_replace && slice_form_would_replace(app))
        form->asks_to_replace = true;
    else
        worker_want(&app->worker, &write_job);
}

static void handle_form(App *app, int key)
{
    SliceForm *form = slice_form_of(app);
    if (worker_is_busy_with(&app->worker, JOB_WRITE)) {
        if (key == INPUT_ESCAPE)
            worker_cancel(&app->worker, JOB_WRITE);
    } else if (form->asks_to_replace) {
        form->asks_to_replace = false;
        if (key == 'y' || key == 'Y')
            start_writing(app, true);
    } else if (key == INPUT_ESCAPE) {
        worker_cancel(&app->worker, JOB_ESTIMATE);
        app_close(app);
    } else if (key == INPUT_ENTER) {
        start_writing(app, false);
    } else if (key == INPUT_TAB && (form->field == ITEM_PATH || form->field == ITEM_FILTER) &&
               form->is_edited &&
               editor_complete(app, &form->editors[form->field],
                               form->field == ITEM_PATH ? complete_path : complete_filter)) {
        measure_again(app);
    } else if (key == INPUT_DOWN || key == INPUT_TAB || key == INPUT_UP || key == INPUT_BACK_TAB) {
        form->field = (form->field + (key == INPUT_DOWN || key == INPUT_TAB ? 1 : ITEM_COUNT - 1)) %
                      ITEM_COUNT;
        form->is_edited = false;
    } else if (form->field >= ITEM_FORMAT) {
        if (key == ' ' || key == INPUT_LEFT || key == INPUT_RIGHT)
            toggle(app);
    } else if (editor_handle(&form->editors[form->field], key)) {
        form->is_edited = true;
        measure_again(app);
    }
}

static void draw_field(App *app, FormItem field, Box box)
{
    const SliceForm *form = slice_form_of(app);
    Canvas *canvas = &app->canvas;
    bool has_focus = field == form->field;
    Box value = {box.x + LABEL_WIDTH, box.y, box.width - LABEL_WIDTH, 1};
    canvas_text(canvas, box.x, box.y, box.width, fields[field].label, has_focus ? ACCENT : FAINT);
    if (field < ITEM_FORMAT) {
        if (!form->editors[field].text.length)
            canvas_text(canvas, value.x, value.y, value.width, fields[field].off, FAINT);
        editor_draw(&form->editors[field], canvas, value, has_focus, 0);
        return;
    }
    canvas_text(canvas, value.x, value.y, value.width,
                form->switches[field] ? fields[field].on : fields[field].off,
                has_focus ? REVERSED : PLAIN);
}

static void draw_form(App *app, Box box)
{
    const SliceForm *form = slice_form_of(app);
    ShortText size =
        form->is_counted
            ? format_text("%s · about %s", format_counted((int64_t)form->event_count, "event").text,
                          format_bytes(form->estimate).text)
            : (ShortText){""};
    draw_rule(&app->canvas, box, "Slice", size.text);
    int rows = CLAMP(box.height - 2, 1, ITEM_COUNT);
    int first = MAX((int)form->field + 1 - rows, 0);
    for (int i = 0; i < rows && i + 1 < box.height; i++)
        draw_field(app, (FormItem)(first + i), (Box){1, box.y + 1 + i, box.width - 2, 1});
    const char *problem = form->asks_to_replace ? "That exists already. Replace it? y/n"
                                                : buffer_text(&form->problem);
    draw_wrapped(&app->canvas, (Box){1, box.y + 1 + rows, box.width - 2, box.height - 1 - rows},
                 problem, WARNING);
}

static int form_height(const App *app, int available)
{
    (void)app;
    return MIN(FORM_LINES, MAX(available, 2));
}

static const Hint *form_hints(const App *app)
{
    static const Hint question[] = {{"=y", "replace"}, {"=n", "keep it"}, {0}};
    static const Hint text[] = {
        {"=Enter", "write"}, {"=↑ ↓", "field"}, {"=Ctrl-U", "clear"}, {"=Esc", "cancel"}, {0}};
    static const Hint switches[] = {
        {"=Enter", "write"}, {"=↑ ↓", "field"}, {"=Space", "change"}, {"=Esc", "cancel"}, {0}};
    if (slice_form_of(app)->asks_to_replace)
        return question;
    return slice_form_of(app)->field < ITEM_FORMAT ? text : switches;
}

const Pane slice_pane = {
    .state_size = sizeof(SliceForm),
    .tear_down = tear_down,
    .open = open_on_selection,
    .height = form_height,
    .draw = draw_form,
    .hints = form_hints,
    .handle = handle_form,
};
