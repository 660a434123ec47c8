/* The slice pane: a form, and then what was written and how to fetch it. */
#include "app.h"

enum { LABEL_WIDTH = 11, FORM_LINES = FIELD_COUNT + 3, RESULT_LINES = 12 };

static const struct {
    const char *label;
    const char *off, *on; /* of a switch; for a text field, `off` is what blank means */
} fields[FIELD_COUNT] = {
    {"Write to", "", NULL},
    {"From", "the start", NULL},
    {"To", "the end", NULL},
    {"Steps", "any, or 20-22", NULL},
    {"GPUs", "all, or 0,2-3", NULL},
    {"Kinds", "all, or kernel,memcpy", NULL},
    {"Filter", "none", NULL},
    {"Format", "the source's own", "Chrome JSON, for Perfetto"},
    {"API calls", "drop", "keep"},
    {"Scrub", "no", "drop environment, command lines, user and host names"},
};

static void set_usual_path(App *app)
{
    Buffer path = {0};
    slice_add_usual_path(&path, &app->recording, app->slice.switches[FIELD_FORMAT]);
    editor_set(&app->slice.editors[FIELD_PATH], path.bytes);
    buffer_free(&path);
}

static void measure_again(App *app)
{
    app->slice.is_counted = false;
    worker_want(app, JOB_ESTIMATE);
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

void slice_open(App *app, int unused)
{
    (void)unused;
    SliceForm *form = &app->slice;
    Range steps = app->position.steps;
    app->position.mark = app_mark(app);
    app->is_marking = false;
    Range range = range_is_empty(app->position.mark) ? rounded_view(app->position.viewport)
                                                     : app->position.mark;
    if (range_is_empty(app->position.mark) && !range_is_empty(steps))
        range = ALL_TIME;
    range = range_intersection(range, app->trace->window);
    editor_set(&form->editors[FIELD_START],
               range.start == -TIME_LIMIT ? "" : format_time_argument(range.start).text);
    editor_set(&form->editors[FIELD_END],
               range.end == TIME_LIMIT ? "" : format_time_argument(range.end).text);
    editor_set(&form->editors[FIELD_STEPS],
               range_is_empty(steps) ? ""
                                     : format_text(steps.end > steps.start ? "%lld-%lld" : "%lld",
                                                   (long long)steps.start, (long long)steps.end)
                                           .text);
    editor_set(&form->editors[FIELD_FILTER], app->position.filter);
    if (!form->editors[FIELD_PATH].text.length) {
        form->switches[FIELD_API] = app->options->load.demand.kinds & KINDS(KIND_API);
        set_usual_path(app);
    }
    form->field = FIELD_PATH;
    form->asks_to_replace = false;
    buffer_truncate(&form->problem, 0);
    measure_again(app);
    app_open(app, &slice_pane);
}

static void toggle(App *app)
{
    SliceForm *form = &app->slice;
    Buffer usual = {0};
    slice_add_usual_path(&usual, &app->recording, form->switches[FIELD_FORMAT]);
    bool is_usual = strcmp(usual.bytes, editor_text(&form->editors[FIELD_PATH])) == 0;
    bool has_calls = app->options->load.demand.kinds & KINDS(KIND_API);
    form->switches[form->field] =
        !form->switches[form->field] && (form->field != FIELD_API || has_calls);
    if (is_usual)
        set_usual_path(app);
    measure_again(app);
    buffer_free(&usual);
}

static void start_writing(App *app, bool may_replace)
{
    SliceForm *form = &app->slice;
    form->may_replace = may_replace;
    if (!form->editors[FIELD_PATH].text.length)
        buffer_set(&form->problem, "Type a name for the slice.");
    else if (!may_replace && slice_form_would_replace(app))
        form->asks_to_replace = true;
    else
        worker_want(app, JOB_WRITE);
}

static bool handle_form(App *app, int key)
{
    SliceForm *form = &app->slice;
    if (worker_is_busy_with(app, JOB_WRITE)) {
        if (key == INPUT_ESCAPE)
            worker_cancel(app, JOB_WRITE);
    } else if (form->asks_to_replace) {
        form->asks_to_replace = false;
        if (key == 'y' || key == 'Y')
            start_writing(app, true);
    } else if (key == INPUT_ESCAPE) {
        worker_cancel(app, JOB_ESTIMATE);
        app_close(app);
    } else if (key == INPUT_ENTER) {
        start_writing(app, false);
    } else if (key == INPUT_DOWN || key == INPUT_TAB || key == INPUT_UP || key == INPUT_BACK_TAB) {
        form->field =
            (form->field + (key == INPUT_DOWN || key == INPUT_TAB ? 1 : FIELD_COUNT - 1)) %
            FIELD_COUNT;
    } else if (form->field >= FIELD_FORMAT) {
        if (key == ' ' || key == INPUT_LEFT || key == INPUT_RIGHT)
            toggle(app);
    } else if (editor_handle(&form->editors[form->field], key)) {
        measure_again(app);
    }
    return true;
}

static bool holds_environment(const App *app)
{
    for (size_t i = 0; i < app->trace->sources.count; i++)
        if (app->trace->sources.items[i].has_environment)
            return !app->slice.switches[FIELD_FORMAT];
    return false;
}

static void draw_field(App *app, SliceField field, Box box)
{
    const SliceForm *form = &app->slice;
    Canvas *canvas = &app->canvas;
    bool has_focus = field == form->field;
    Box value = {box.x + LABEL_WIDTH, box.y, box.width - LABEL_WIDTH, 1};
    canvas_text(canvas, box.x, box.y, box.width, fields[field].label, has_focus ? ACCENT : FAINT);
    if (field < FIELD_FORMAT) {
        if (!form->editors[field].text.length)
            canvas_text(canvas, value.x, value.y, value.width, fields[field].off, FAINT);
        editor_draw(&form->editors[field], canvas, value, has_focus, 0);
        return;
    }
    int x = canvas_text(canvas, value.x, value.y, value.width,
                        form->switches[field] ? fields[field].on : fields[field].off,
                        has_focus ? REVERSED : PLAIN);
    if (field == FIELD_SCRUB && !form->switches[field] && holds_environment(app))
        canvas_text(canvas, x + 2, value.y, box.x + box.width - x - 2,
                    "This trace holds an environment, which may contain tokens.", WARNING);
}

static void draw_form(App *app, Box box)
{
    const SliceForm *form = &app->slice;
    ShortText size =
        form->is_counted
            ? format_text("%s · about %s", format_counted((int64_t)form->event_count, "event").text,
                          format_bytes(form->estimate).text)
            : (ShortText){""};
    draw_rule(&app->canvas, box, "Slice", size.text);
    int rows = CLAMP(box.height - 2, 1, FIELD_COUNT);
    int first = MAX((int)form->field + 1 - rows, 0);
    for (int i = 0; i < rows && i + 1 < box.height; i++)
        draw_field(app, (SliceField)(first + i), (Box){1, box.y + 1 + i, box.width - 2, 1});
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
    if (app->slice.asks_to_replace)
        return question;
    return app->slice.field < FIELD_FORMAT ? text : switches;
}

const Pane slice_pane = {
    .height = form_height, .draw = draw_form, .handle = handle_form, .hints = form_hints};

/* Commands are broken at the screen's edge alone, so that none gains or loses a space. */
static int draw_command(Canvas *canvas, Box box, int y, const char *heading, const char *command)
{
    if (y + 1 < box.y + box.height)
        canvas_text(canvas, 1, y + 1, box.width - 2, heading, FAINT);
    for (y += 2; *command && y < box.y + box.height; y++) {
        size_t length =
            y + 1 < box.y + box.height ? text_prefix(command, MAX(box.width, 2)) : strlen(command);
        canvas_printf(canvas, 0, y, box.width, BOLD, "%.*s", (int)length, command);
        command += length;
    }
    return y;
}

static void draw_result(App *app, Box box)
{
    const SliceForm *form = &app->slice;
    draw_rule(&app->canvas, box, "Slice written", "");
    int y = box.y + 1 +
            draw_wrapped(&app->canvas, (Box){1, box.y + 1, box.width - 2, MIN(box.height - 1, 3)},
                         form->written.bytes, PLAIN);
    y = draw_command(&app->canvas, box, y,
                     "Fetch it, on your own machine:", form->fetch_line.bytes);
    draw_command(&app->canvas, box, y, "FileSlice it again:", form->command_line.bytes);
}

static bool handle_result(App *app, int key)
{
    if (key == 'y' || key == 'Y') {
        terminal_copy(key == 'y' ? app->slice.fetch_line.bytes : app->slice.command_line.bytes);
        app_say(app, "Copied the %s line, if your terminal allows that (OSC 52).",
                key == 'y' ? "scp" : "gpuscope");
    }
    if (key == INPUT_ESCAPE || key == INPUT_ENTER || key == 'q')
        app_close(app);
    return true;
}

static int result_height(const App *app, int available)
{
    int longer =
        (text_width(app->slice.command_line.bytes) + text_width(app->slice.fetch_line.bytes)) /
        MAX(app->canvas.width, 1);
    return MIN(RESULT_LINES - 2 + longer, available);
}

static const Hint *result_hints(const App *app)
{
    static const Hint hints[] = {
        {"=y", "copy the scp line"}, {"=Y", "copy the command"}, {"=Esc", "close"}, {0}};
    (void)app;
    return hints;
}

const Pane slice_result_pane = {
    .height = result_height, .draw = draw_result, .handle = handle_result, .hints = result_hints};
