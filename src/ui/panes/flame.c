/* The flame graph pane: the calls from the top down, with a cursor that zooms. */
#include "gpuscope/render/flame.h"
#include "panes.h"
#include "table/table.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Flame flame;
    bool is_built, is_inverted;
    Buffer wanted; /* the name of a root to zoom to, once it is built */
    FlameMeasure measure;
    Range range;
    uint32_t current; /* a row */
    IndexArray zooms; /* the rows that were zoomed to, the present one last */
    FlameBoxes boxes;
    Scroll levels;
} FlamePane;

typedef struct {
    ViewRequest request;
    FlameMeasure measure;
    bool is_inverted;
    Flame flame;
} FlameJob;

static FlamePane *state_of(const App *app)
{
    return app->states[PANE_FLAME];
}

static uint32_t top_row(const FlamePane *pane)
{
    return pane->zooms.count ? ARRAY_LAST(pane->zooms) : NO_ROW_INDEX;
}

/* Every box is at least a cell wide. */
static void lay_out(const App *app)
{
    FlamePane *pane = state_of(app);
    pane->boxes.count = 0;
    if (pane->is_built)
        flame_lay_out(&pane->boxes, &pane->flame, top_row(pane), 1.0 / MAX(app->canvas.width, 1));
}

static const FlameBox *current_box(const FlamePane *pane)
{
    for (size_t i = 0; i < pane->boxes.count; i++)
        if (pane->boxes.items[i].row == pane->current)
            return &pane->boxes.items[i];
    return pane->boxes.count ? pane->boxes.items : NULL;
}

static void *begin_flame(App *app, Progress *progress)
{
    FlameJob *job = memory_zeroed(1, sizeof *job);
    job->measure = state_of(app)->measure;
    job->is_inverted = state_of(app)->is_inverted;
    job->request =
        (ViewRequest){.selection = selection_of(app->run.subset, state_of(app)->range, progress),
                      .jobs = app->run.recording.jobs,
                      .recording = app->recording};
    return job;
}

static void run_flame(void *state)
{
    FlameJob *job = state;
    flame_build(&job->flame, job->request, job->measure, job->is_inverted);
}

static void end_flame(App *app, void *state, bool is_cancelled)
{
    FlameJob *job = state;
    FlamePane *pane = state_of(app);
    flame_free(&pane->flame);
    pane->flame = job->flame;
    pane->is_built = !is_cancelled;
    pane->current = pane->flame.first_root;
    pane->zooms.count = 0;
    for (uint32_t row = pane->flame.first_root; row != NO_ROW_INDEX && pane->wanted.length;
         row = pane->flame.next_sibling[row])
        if (strcmp(flame_name(&pane->flame, row), pane->wanted.bytes) == 0)
            ARRAY_PUSH(pane->zooms, pane->current = row);
    lay_out(app);
    memory_free(job);
}

static const Job flame_job = {JOB_FLAME, begin_flame, run_flame, end_flame};

static bool build(App *app)
{
    FlamePane *pane = state_of(app);
    pane->range = table_range_for(app, views_find(app->views, TEXT("tree")));
    pane->is_built = false;
    lay_out(app);
    worker_want(&app->worker, &flame_job);
    return true;
}

static bool can_measure(const App *app, FlameMeasure measure)
{
    return measure == FLAME_SAMPLES ? interner_count(&app->trace->samples.frames)
                                    : trace_count(app->trace, SCOPE_KINDS) ||
                                          !interner_count(&app->trace->samples.frames);
}

/* From the sample view it opens on the samples, and from a kernel's row on that kernel's callers.
 */
static bool open_flame(App *app)
{
    FlamePane *pane = state_of(app);
    bool wants_samples = table_view(app) == views_find(app->views, TEXT("sample")) ||
                         !can_measure(app, FLAME_GPU_TIME);
    if (wants_samples && can_measure(app, FLAME_SAMPLES))
        pane->measure = FLAME_SAMPLES;
    else if (pane->measure == FLAME_SAMPLES)
        pane->measure = FLAME_GPU_TIME;
    const TableRow *row = app->focus == PANE_TABLE ? table_current_row(app) : NULL;
    pane->is_inverted = row && row->kind == KIND_KERNEL && pane->measure == FLAME_GPU_TIME;
    buffer_set(&pane->wanted, pane->is_inverted && app_name(app) ? app_name(app) : "");
    return build(app);
}

static void tear_down(App *app)
{
    FlamePane *pane = state_of(app);
    flame_free(&pane->flame);
    ARRAY_FREE(pane->zooms);
    ARRAY_FREE(pane->boxes);
    buffer_free(&pane->wanted);
}

static void notice(App *app, Notice what)
{
    if (app->overlay != PANE_FLAME)
        worker_cancel(&app->worker, JOB_FLAME);
    else if (what == NOTICE_SUBSET)
        build(app);
}

static void move_sideways(App *app, int places)
{
    FlamePane *pane = state_of(app);
    const FlameBox *box = current_box(pane);
    if (!box)
        return;
    ptrdiff_t next = box - pane->boxes.items + COMPARE(places, 0);
    if (next >= 0 && next < (ptrdiff_t)pane->boxes.count &&
        pane->boxes.items[next].level == box->level)
        pane->current = pane->boxes.items[next].row;
}

/* Down is to the widest child, and up to the caller. */
static void move(App *app, int64_t lines)
{
    FlamePane *pane = state_of(app);
    for (const FlameBox *box = current_box(pane); box && lines; lines -= COMPARE(lines, 0)) {
        uint32_t from = box->row;
        pane->current =
            lines > 0 ? pane->flame.first_child[from] : pane->flame.table.rows.items[from].parent;
        box = current_box(pane);
        if (box->row != pane->current) {
            pane->current = from;
            return;
        }
    }
}

static bool zoom_out(App *app)
{
    FlamePane *pane = state_of(app);
    if (!pane->zooms.count)
        return false;
    pane->current = pane->zooms.items[--pane->zooms.count];
    lay_out(app);
    return true;
}

static void zoom_in(App *app)
{
    FlamePane *pane = state_of(app);
    const FlameBox *box = current_box(pane);
    if (!box || box->row == top_row(pane))
        return;
    ARRAY_PUSH(pane->zooms, box->row);
    lay_out(app);
}

static void zoom(App *app, int direction)
{
    if (direction > 0)
        zoom_in(app);
    else
        zoom_out(app);
}

static void switch_measure(App *app)
{
    FlamePane *pane = state_of(app);
    FlameMeasure measure = pane->is_built ? pane->flame.measure : pane->measure;
    do
        measure = (measure + 1) % FLAME_MEASURE_COUNT;
    while (!can_measure(app, measure));
    pane->measure = measure;
    build(app);
}

/* From a kernel, it goes on with that kernel. */
static void invert(App *app)
{
    FlamePane *pane = state_of(app);
    const FlameBox *box = current_box(pane);
    bool is_on_work = box && kind_is_work(pane->flame.table.rows.items[box->row].kind);
    pane->is_inverted = !pane->is_inverted;
    buffer_set(&pane->wanted,
               is_on_work && pane->is_inverted ? flame_name(&pane->flame, box->row) : "");
    build(app);
}

static int height(const App *app, int available)
{
    (void)app;
    return available;
}

/* The name runs over the lines, and the share follows it or has the next line. */
static void draw_label(Canvas *canvas, Box box, const Flame *flame, uint32_t row, Style style)
{
    enum { NARROWEST_TO_WRAP = 4 };
    int lines = box.width >= NARROWEST_TO_WRAP ? MAX(box.height - 1, 1) : 1;
    AUTO(buffer_free) Buffer label = {0};
    flame_add_label(&label, flame, row, box.width * lines);
    ShortText share = format_text("%.0f%%", 100 * ratio(flame_time(flame, row), flame->total));
    if (box.height == 1 && label.length &&
        text_width(label.bytes) + text_width(share.text) < box.width)
        buffer_printf(&label, " %s", share.text);
    int y = box.y;
    for (const char *rest = buffer_text(&label); *rest && y < box.y + lines; y++) {
        size_t length = text_prefix(rest, box.width);
        canvas_printf(canvas, box.x, y, box.width, style, "%.*s", (int)length, rest);
        rest += length;
    }
    if (box.height > 1 && text_width(share.text) <= box.width)
        canvas_text(canvas, box.x, y, box.width, share.text, style);
}

static void draw_box(App *app, const FlameBox *box, Box lines, bool is_current)
{
    const Flame *flame = &state_of(app)->flame;
    Canvas *canvas = &app->canvas;
    int x = (int)lround(box->start * canvas->width);
    int width = MAX((int)lround((box->start + box->width) * canvas->width) - x, 1);
    Style style = flame_style(flame, box->row);
    style.flags = canvas->has_colour ? STYLE_FILLED : 0;
    style = is_current ? HIGHLIGHTED : style;
    canvas_fill(canvas, (Box){x, lines.y, width, style.flags ? lines.height : 1},
                style.flags ? ' ' : L'─', style);
    canvas_fill(canvas, (Box){x, lines.y, 1, lines.height}, L'▏', style);
    draw_label(canvas, (Box){x + 1, lines.y, width - 1, lines.height}, flame, box->row, style);
}

static void draw(App *app, Box box)
{
    FlamePane *pane = state_of(app);
    lay_out(app);
    const FlameBox *current = current_box(pane);
    ShortText note = table_range_words(app, pane->range);
    if (current)
        note = format_text("%s · %s%s", flame_amount(&pane->flame, pane->flame.total).text,
                           note.text, pane->zooms.count ? " · zoomed" : "");
    draw_rule(&app->canvas, box,
              pane->is_inverted ? "Flame graph, with callers below" : "Flame graph", note.text);
    if (!current && pane->is_built)
        draw_wrapped(&app->canvas, (Box){1, box.y + 1, box.width - 2, box.height - 1},
                     pane->measure == FLAME_SAMPLES ? "No CPU sample was taken in this selection."
                                                    : views_find(app->views, TEXT("tree"))->advice,
                     FAINT);
    if (!current)
        return;
    pane->levels.current = (size_t)current->level;
    int levels = ARRAY_LAST(pane->boxes).level + 1;
    int room = box.height - 1;
    int shown = MIN(levels, room);
    scroll_reveal(&pane->levels, (size_t)levels, room);
    FOR_EACH (const FlameBox, each, pane->boxes) {
        int level = each->level - (int)pane->levels.top;
        if (level < 0 || level >= shown)
            continue;
        int top = level * room / shown;
        draw_box(app, each, (Box){0, box.y + 1 + top, box.width, (level + 1) * room / shown - top},
                 each == current);
    }
}

static const char *name_under_cursor(const App *app)
{
    const FlameBox *box = current_box(state_of(app));
    return box ? flame_name(&state_of(app)->flame, box->row) : NULL;
}

static void describe(const App *app, Buffer *name, Buffer *rest)
{
    const FlameBox *box = current_box(state_of(app));
    if (!box)
        return;
    const char *chain = state_of(app)->flame.table.rows.items[box->row].label;
    buffer_add(name, chain ? chain : name_under_cursor(app));
    flame_add_figures(rest, &state_of(app)->flame, box->row);
}

static const Hint *hints(const App *app)
{
    static const Hint usual[] = {{"left down up right", "move"},
                                 {"zoom-in zoom-out", "zoom"},
                                 {"group", "GPU or CPU time"},
                                 {"reverse", "turn over"},
                                 {"copy", "copy name"},
                                 {"quit", "back"},
                                 {0}};
    static const Hint with_samples[] = {{"left down up right", "move"},
                                        {"zoom-in zoom-out", "zoom"},
                                        {"group", "time or samples"},
                                        {"reverse", "turn over"},
                                        {"copy", "copy name"},
                                        {"quit", "back"},
                                        {0}};
    return can_measure(app, FLAME_SAMPLES) ? with_samples : usual;
}

const Pane flame_pane = {
    .context = IN_FLAME,
    .state_size = sizeof(FlamePane),
    .tear_down = tear_down,
    .open = open_flame,
    .notice = notice,
    .height = height,
    .draw = draw,
    .hints = hints,
    .describe = describe,
    .name = name_under_cursor,
    .move = move,
    .enter = zoom_in,
    .move_sideways = move_sideways,
    .zoom = zoom,
    .regroup = switch_measure,
    .reverse = invert,
    .go_back = zoom_out,
};
