/* The comparison with another run, step or rank. It takes the timeline's place, with both accounts
 * and a typical step of each on one scale, while the tables show what changed. */
#include <math.h>
#include <stdio.h>

#include "../table/table.h"
#include "../timeline/timeline.h"
#include "compare.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/render/account_bar.h"

enum { FIXED_LINES = 6, MOST_NOTE_LINES = 4, HEIGHT_FOR_BANDS = 30 };

typedef struct {
    Comparing comparing; /* a copy */
    RunRequest request;
    OpenRun *opened; /* NULL unless the other run is new */
    const Recording *recordings[SIDE_COUNT];
    Progress *progress;
    Portrait portrait;
    bool is_done;
    Error error;
} CompareJob;

static void portrait_free(Portrait *portrait)
{
    for (DrawnSide *side = portrait->sides; side < portrait->sides + SIDE_COUNT; side++) {
        if (side->subset)
            lanes_free(&side->lanes);
        subset_free(side->subset);
    }
    diff_summary_free(&portrait->summary);
    *portrait = (Portrait){0};
}

static void close_run(OpenRun *run)
{
    if (run)
        run_close(run);
    memory_free(run);
}

/* The other run is loaded as this one was. */
static void *begin_compare(App *app, Progress *progress)
{
    const ComparePane *pane = compare_of(app);
    const RunRequest *own = &app->options->run;
    CompareJob *job = memory_allocate(1, sizeof *job);
    *job =
        (CompareJob){pane->comparing,
                     {NULL,
                      1,
                      own->load,
                      EVERYTHING,
                      range_is_empty(own->criteria.steps) ? own->range : ALL_TIME,
                      {"comparing anywhere but in `gpuscope diff`"},
                      own->cache},
                     .recordings = {compare_recording(app, BEFORE), compare_recording(app, AFTER)},
                     .progress = progress};
    if (*pane->comparing.path && !pane->other)
        job->opened = memory_zeroed(1, sizeof(OpenRun));
    return job;
}

static bool prepare_side(DrawnSide *drawn, const CompareRequest *request, int side, Error *error)
{
    const Catalog *catalog = request->catalogs[side];
    drawn->subset = comparison_subset(request, side, request->criteria[side], error);
    if (!drawn->subset)
        return false;
    subset_index(drawn->subset, request->jobs);
    catalog_find_layers_and_roles(catalog);
    lanes_init(&drawn->lanes, drawn->subset, HEIGHT_FOR_BANDS);
    const Steps *steps = catalog_steps(catalog);
    Range chosen = request->criteria[side].steps;
    drawn->typical = steps_typical(steps, 1);
    FOR_EACH (const Step, step, steps->list)
        if (range_is_empty(chosen) ? range_is_empty(drawn->typical) && step_is_steady(step)
                                   : step->number == chosen.start)
            drawn->typical = step->period;
    if (range_is_empty(drawn->typical) || !steps->are_timed || comparison_ignores_steps(request))
        drawn->typical = trace_main_extent(catalog->trace);
    return drawn->subset->count || FAIL(error, "The run has nothing of that step or rank.");
}

static void run_compare(void *state)
{
    CompareJob *job = state;
    const char *path = job->comparing.path;
    job->request.paths = &path;
    if (job->opened && !run_open(job->opened, &job->request, job->progress, &job->error))
        return;
    if (job->opened)
        job->recordings[!job->comparing.own_side] = &job->opened->recording;
    CompareRequest request = {
        .catalogs = {&job->recordings[BEFORE]->catalog, &job->recordings[AFTER]->catalog},
        .range = ALL_TIME,
        .jobs = job->recordings[0]->jobs,
        .progress = job->progress};
    Buffer filters[SIDE_COUNT] = {0};
    job->is_done = true;
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        request.criteria[side] =
            comparison_narrow(EVERYTHING, job->comparing.parts[side].text, &filters[side]);
        job->is_done =
            job->is_done && prepare_side(&job->portrait.sides[side], &request, side, &job->error);
    }
    job->is_done = job->is_done &&
                   diff_summarize(&job->portrait.summary, &request, job->recordings, &job->error);
    for (int side = BEFORE; side < SIDE_COUNT; side++)
        buffer_free(&filters[side]);
}

static void show_tables(App *app)
{
    table_go_back(app);
    const View *view = table_view(app);
    table_choose(app, diff_offers(view) ? view : views_find(app->views, TEXT("kernel")));
    app_focus(app, PANE_TABLE);
}

static void end_compare(App *app, void *state, bool is_cancelled)
{
    CompareJob *job = state;
    ComparePane *pane = compare_of(app);
    if (job->is_done && !is_cancelled) {
        portrait_free(&pane->portrait);
        pane->portrait = job->portrait;
        pane->other = job->opened ? job->opened : pane->other;
        app->is_comparing = true;
        show_tables(app);
    } else {
        if (!is_cancelled)
            app_warn(app, "%s", job->error.message);
        portrait_free(&job->portrait);
        close_run(job->opened);
    }
    memory_free(job);
}

static const Job compare_job = {JOB_COMPARE, begin_compare, run_compare, end_compare};

/* No job may still read what is freed. */
static void stop(App *app)
{
    ComparePane *pane = compare_of(app);
    worker_drop(&app->worker, app, JOB_TABLE);
    worker_drop(&app->worker, app, JOB_COMPARE);
    app->is_comparing = false;
    portrait_free(&pane->portrait);
    table_go_back(app);
    table_choose(app, table_view(app));
}

static void start(App *app, Comparing comparing)
{
    ComparePane *pane = compare_of(app);
    stop(app);
    if (strcmp(comparing.path, pane->comparing.path) != 0) {
        close_run(pane->other);
        pane->other = NULL;
    }
    pane->comparing = comparing;
    worker_want(&app->worker, &compare_job);
}

static void compare_with_path(App *app, const char *path)
{
    Comparing comparing = {.own_side = AFTER};
    snprintf(comparing.path, sizeof comparing.path, "%s", path);
    start(app, comparing);
}

/* The step or the rank that the cursor is in; -1 if there is none. */
static int64_t number_at_cursor(const App *app, const char *noun)
{
    const Steps *steps = catalog_steps(app->catalog);
    if (*noun == 'r') {
        uint32_t row = 0;
        uint32_t count = 0;
        lane_rows(app->trace, app->position.lane, &row, &count);
        return count ? track_rank(app->trace,
                                  &app->trace->tracks.items[app->trace->rows.items[row].track])
                     : -1;
    }
    uint32_t step = steps_in_period(steps, app->position.cursor);
    return !range_is_empty(app->position.steps) ? app->position.steps.start
           : step == NO_STEP                    ? -1
                                                : steps->list.items[step].number;
}

static void accept_typed(App *app, const char *text)
{
    Text rest = text_of(text);
    Text noun = {0};
    Text word;
    AUTO_FREE NumberArray numbers = {0};
    text_split(&rest, " ", &noun);
    for (int64_t number = 0; text_split(&rest, " ", &word);)
        if (word.length && text_integer(word, &number) == word.length)
            ARRAY_PUSH(numbers, number);
    if (text_is_one_of(noun, "step rank") && numbers.count) {
        ARRAY_PUSH(numbers, number_at_cursor(app, text));
        Comparing comparing = {.own_side = AFTER};
        for (int side = BEFORE; side < SIDE_COUNT; side++)
            comparing.parts[side] =
                format_text("%.*s:%lld", PRINTED(noun), (long long)numbers.items[side]);
        if (numbers.items[AFTER] < 0)
            app_warn(app, "The cursor is in none; give both, as in %.*s 1 2.", PRINTED(noun));
        else
            start(app, comparing);
    } else {
        AUTO(buffer_free) Buffer path = {0};
        set_typed_path(&path, text);
        compare_with_path(app, path.bytes);
    }
}

void compare_toggle(App *app, int unused)
{
    static const Prompt prompt = {"Compare with a run, step N or rank N", accept_typed,
                                  complete_path};
    (void)unused;
    if (compare_current(app))
        stop(app);
    else
        prompt_open(app, &prompt, "");
}

void compare_swap(App *app, int unused)
{
    (void)unused;
    if (!compare_current(app)) {
        app_say(app, "Nothing is compared; c does that.");
        return;
    }
    Comparing swapped = *compare_current(app);
    swapped.parts[BEFORE] = compare_current(app)->parts[AFTER];
    swapped.parts[AFTER] = compare_current(app)->parts[BEFORE];
    swapped.own_side = !swapped.own_side;
    start(app, swapped);
}

static void set_up(App *app)
{
    if (app->options->against && !app->loading)
        compare_with_path(app, app->options->against);
}

static void tear_down(App *app)
{
    portrait_free(&compare_of(app)->portrait);
    close_run(compare_of(app)->other);
}

/* The portrait points into the recording that was shown. */
static void notice(App *app, Notice what)
{
    if (what != NOTICE_RECORDING || !compare_current(app))
        return;
    portrait_free(&compare_of(app)->portrait);
    worker_want(&app->worker, &compare_job);
}

static bool has_bands(const App *app)
{
    return app->canvas.height >= HEIGHT_FOR_BANDS && (app->contents & HAS_PHASES);
}

static int height(const App *app, int available)
{
    const Messages *notes = &compare_of(app)->portrait.summary.notes;
    int lines = 0;
    for (size_t i = 0; i < notes->count; i++)
        lines += text_width(notes->items[i]) / MAX(app->canvas.width - FIXED_LINES, 1) + 1;
    return MIN(FIXED_LINES + 2 * has_bands(app) + MIN(lines, MOST_NOTE_LINES + 2 * has_bands(app)),
               available / 2);
}

static void draw_names(App *app, Box box)
{
    const Comparing *comparing = compare_current(app);
    AUTO(buffer_free) Buffer title = {0};
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        const char *path = comparing->path;
        AUTO(buffer_free) Buffer name = {0};
        if (!*path)
            buffer_add(&name, comparing->parts[side].text);
        else
            run_add_name(&name,
                         side == comparing->own_side
                             ? &app->options->run
                             : &(RunRequest){.paths = &path, .path_count = 1},
                         &compare_recording(app, side)->trace);
        buffer_add(&title, side == BEFORE ? "before: " : " · after: ");
        text_add_squeezed(&title, name.bytes, box.width / 2 - FIXED_LINES * 2);
    }
    draw_rule(&app->canvas, box, title.bytes, "");
}

static const char *const side_names[SIDE_COUNT] = {"before", "after"};

static void draw_accounts(App *app, Box box, int gutter)
{
    const AccountShares *shares = compare_of(app)->portrait.summary.shares;
    int64_t longest = MAX(shares[BEFORE].step_time, shares[AFTER].step_time);
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        int width = (int)lround((box.width - gutter) * ratio(shares[side].step_time, longest));
        canvas_text(&app->canvas, 1, box.y + side, gutter, side_names[side], FAINT);
        canvas_text_right(&app->canvas, gutter - 1, box.y + side,
                          format_duration(shares[side].step_time).text, BOLD);
        account_bar_draw(&app->canvas, (Box){gutter, box.y + side, width, 1}, &shares[side]);
    }
}

/* Returns the line after them. */
static int draw_steps(App *app, Box box, int gutter)
{
    const DrawnSide *sides = compare_of(app)->portrait.sides;
    int64_t longest = MAX(range_length(sides[BEFORE].typical), range_length(sides[AFTER].typical));
    Timeline timeline = {.canvas = &app->canvas,
                         .viewport = viewport_fit((Range){0, longest}, box.width - gutter),
                         .gutter = gutter,
                         .highlighted = NO_EVENT,
                         .may_lack_work = true};
    int y = box.y;
    timeline_draw_ruler(&timeline, y);
    canvas_fill(&app->canvas, (Box){0, y, gutter, 1}, ' ', PLAIN);
    canvas_text(&app->canvas, 1, y++, gutter,
                compare_of(app)->portrait.summary.shares->has_steps ? "a typical step" : "the run",
                FAINT);
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        size_t gpus = sides[side].subset->catalog->trace->gpus.count;
        uint32_t gpu = (uint32_t)bitset_next(sides[side].subset->gpus, 0, gpus);
        timeline.subset = sides[side].subset;
        timeline.lanes = &sides[side].lanes;
        timeline.viewport.start = sides[side].typical.start;
        timeline.viewport.width = (int)MIN(
            range_length(sides[side].typical) / timeline.viewport.cell + 1, box.width - gutter);
        if (gpu < gpus && has_bands(app))
            timeline_draw_lane(&timeline, lane_of(LANE_PHASE, gpu), y);
        if (gpu < gpus)
            timeline_draw_strip(&timeline, gpu, y + has_bands(app));
        canvas_fill(&app->canvas, (Box){0, y, gutter, 1 + has_bands(app)}, ' ', PLAIN);
        canvas_text(&app->canvas, 3, y, gutter, side_names[side], PLAIN);
        y += 1 + has_bands(app);
    }
    return y;
}

static void draw(App *app, Box box)
{
    const Portrait *portrait = &compare_of(app)->portrait;
    int gutter = timeline_gutter(app->trace, box.width);
    int end = box.y + box.height;
    draw_names(app, box);
    if (!portrait->sides[AFTER].subset || box.height < 3)
        return;
    draw_accounts(app, (Box){0, box.y + 1, box.width, 2}, gutter);
    int y = box.y + 3;
    if (box.height >= FIXED_LINES + 2 * has_bands(app))
        y = draw_steps(app, (Box){0, y, box.width, end - y}, gutter);
    for (size_t i = 0; i < portrait->summary.notes.count && y < end; i++)
        y += draw_wrapped(&app->canvas, (Box){1, y, box.width - 2, end - y},
                          portrait->summary.notes.items[i], i ? PLAIN : BOLD);
}

const Pane compare_pane = {.state_size = sizeof(ComparePane),
                           .set_up = set_up,
                           .tear_down = tear_down,
                           .notice = notice,
                           .height = height,
                           .draw = draw};
