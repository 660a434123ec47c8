/* The heat map pane: ranks against steps, with a cursor from which Enter goes to that rank and
 * step. */
#include "gpuscope/render/heat.h"
#include "panes.h"
#include "timeline/timeline.h"
#include <math.h>

enum { FEWEST_OTHER_LINES = 9 };

static const char *const measure_names[HEAT_MEASURE_COUNT] = {"waiting caused", "compute time",
                                                              "idle time"};

typedef struct {
    HeatMap map;
    HeatOrder order;
    HeatMeasure measure;
    bool is_built, is_by_host;
    Scroll lines;
    size_t column;
} HeatPane;

typedef struct {
    Selection selection;
    HeatMap map;
} HeatJob;

static HeatPane *state_of(const App *app)
{
    return app->states[PANE_HEAT];
}

static bool has_lines(const HeatPane *pane)
{
    return pane->is_built && pane->map.rows.count;
}

static HeatPicture picture_of(const App *app)
{
    const HeatPane *pane = state_of(app);
    return (HeatPicture){app->catalog,    &pane->map,          &pane->order, pane->is_by_host,
                         pane->lines.top, pane->lines.current, pane->column};
}

/* The cursor starts on the hottest cell of the worst line. */
static void arrange(HeatPane *pane)
{
    heat_order_free(&pane->order);
    pane->order = heat_order(&pane->map, pane->measure);
    pane->lines = (Scroll){0};
    pane->column = 0;
    for (size_t i = 0; i < pane->map.columns.count && pane->map.rows.count; i++) {
        const float *cells = pane->order.ranks.items[0].cells;
        if (cells[i] > cells[pane->column] || isnan(cells[pane->column]))
            pane->column = i;
    }
}

static void *begin_heat(App *app, Progress *progress)
{
    HeatJob *job = memory_zeroed(1, sizeof *job);
    job->selection = selection_of(app->run.subset, ALL_TIME, progress);
    return job;
}

static void run_heat(void *state)
{
    HeatJob *job = state;
    job->map = heat_map_measure(&job->selection);
}

static void end_heat(App *app, void *state, bool is_cancelled)
{
    HeatJob *job = state;
    HeatPane *pane = state_of(app);
    heat_map_free(&pane->map);
    pane->map = job->map;
    pane->is_built = !is_cancelled;
    if (pane->measure == HEAT_WAITING && !pane->map.has_waits && !is_cancelled)
        pane->measure = HEAT_COMPUTE;
    arrange(pane);
    memory_free(job);
}

static const Job heat_job = {JOB_HEAT, begin_heat, run_heat, end_heat};

static bool open_heat(App *app)
{
    if (!trace_has_peers(app->trace)) {
        app_say(app, "A heat map compares ranks or GPUs, and this run has only one.");
        return false;
    }
    if (!state_of(app)->is_built)
        worker_want(&app->worker, &heat_job);
    return true;
}

static void tear_down(App *app)
{
    heat_map_free(&state_of(app)->map);
    heat_order_free(&state_of(app)->order);
}

static void notice(App *app, Notice what)
{
    if (what != NOTICE_SUBSET)
        return;
    state_of(app)->is_built = false;
    if (app->overlay == PANE_HEAT)
        open_heat(app);
}

static void move(App *app, int64_t lines)
{
    HeatPicture picture = picture_of(app);
    scroll_move(&state_of(app)->lines, lines, heat_line_count(&picture));
}

static void move_sideways(App *app, int places)
{
    HeatPane *pane = state_of(app);
    if (has_lines(pane))
        pane->column =
            (size_t)CLAMP((int64_t)pane->column + places, 0, (int64_t)pane->map.columns.count - 1);
}

static void next_measure(App *app)
{
    HeatPane *pane = state_of(app);
    pane->measure = (pane->measure + 1) % HEAT_MEASURE_COUNT;
    if (pane->measure == HEAT_WAITING && !pane->map.has_waits)
        pane->measure = HEAT_COMPUTE;
    arrange(pane);
}

static void switch_lines(App *app)
{
    state_of(app)->is_by_host = !state_of(app)->is_by_host;
    state_of(app)->lines = (Scroll){0};
}

static const HeatRow *current_row(const App *app)
{
    HeatPicture picture = picture_of(app);
    return &picture.map->rows.items[heat_line(&picture, picture.line)->row];
}

static void enter(App *app)
{
    const HeatPane *pane = state_of(app);
    if (!has_lines(pane))
        return;
    const HeatColumn *column = &pane->map.columns.items[pane->column];
    EventId event = peer_first_event(app->trace, current_row(app)->peer);
    if (app->trace->digested) {
        visit_steps(app, event, column->first_step, column->step_count);
        return;
    }
    app_close(app);
    navigation_go_to_target(app, target_time(column->time, event));
    app->is_table_pinned = false;
}

/* Digests have no timeline, so there the map is the first screen. Where it hides the overview, it
 * has the advice. */
static bool is_home(const App *app)
{
    return app->trace->digested;
}

static bool leave(App *app)
{
    app->wants_to_quit = is_home(app);
    return app->wants_to_quit;
}

static int height(const App *app, int available)
{
    size_t rows = app->trace->gpus.count ? app->trace->gpus.count : app->trace->processes.count;
    int wanted = (int)MIN(rows, (size_t)MAX(available, 0)) + HEAT_FRAME_LINES + 1;
    return wanted + FEWEST_OTHER_LINES > available ? available : wanted;
}

static void draw(App *app, Box box)
{
    HeatPane *pane = state_of(app);
    if (is_home(app) && !app->layout.table.height) {
        app->panes[PANE_ADVICE]->draw(app, (Box){0, box.y++, box.width, 1});
        box.height--;
    }
    HeatPicture picture = picture_of(app);
    ShortText note = format_text(
        "%s · tallest bar %s",
        format_counted((int64_t)heat_line_count(&picture), pane->is_by_host ? "host" : "rank").text,
        heat_excess_text(pane->order.scale).text);
    draw_rule(&app->canvas, box, format_text("Heat map: %s", measure_names[pane->measure]).text,
              has_lines(pane) ? note.text : "");
    if (!has_lines(pane))
        return;
    scroll_reveal(&pane->lines, heat_line_count(&picture), box.height - 1 - HEAT_FRAME_LINES);
    picture = picture_of(app);
    heat_draw(&picture, &app->canvas, (Box){1, box.y + 1, box.width - 2, box.height - 1});
}

static void describe(const App *app, Buffer *name, Buffer *rest)
{
    const HeatPane *pane = state_of(app);
    if (!has_lines(pane))
        return;
    HeatPicture picture = picture_of(app);
    size_t row = heat_line(&picture, picture.line)->row;
    float value = pane->map.cells[pane->measure][row * pane->map.columns.count + pane->column];
    peer_add_label_with_host(name, app->trace, current_row(app)->peer);
    buffer_printf(rest, "%s: ", heat_column_label(&picture, pane->column).text);
    if (isnan(value))
        buffer_add(rest, "not recorded");
    else
        buffer_printf(rest, "%s %s, median %s", measure_names[pane->measure],
                      format_duration(llroundf(fminf(value, (float)TIME_LIMIT))).text,
                      format_duration(llroundf(pane->order.medians[pane->column])).text);
}

static const Hint *hints(const App *app)
{
    static const Hint of_traces[] = {{"enter", "go there"},
                                     {"left down up right", "move"},
                                     {"group", "waiting, compute, idle"},
                                     {"fold", "hosts"},
                                     {"quit", "back"},
                                     {0}};
    static const Hint of_digests[] = {{"enter", "open its trace"},
                                      {"group", "waiting, compute, idle"},
                                      {"fold", "hosts"},
                                      {"switch-pane", "tables"},
                                      {"left down up right", "move"},
                                      {"=q", "quit"},
                                      {0}};
    return is_home(app) ? of_digests : of_traces;
}

const Pane heat_pane = {
    .context = IN_HEAT,
    .state_size = sizeof(HeatPane),
    .tear_down = tear_down,
    .open = open_heat,
    .notice = notice,
    .height = height,
    .draw = draw,
    .hints = hints,
    .describe = describe,
    .move = move,
    .enter = enter,
    .fold = switch_lines,
    .move_sideways = move_sideways,
    .regroup = next_measure,
    .go_back = leave,
};
