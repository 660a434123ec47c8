/* The lines under the timeline, with the account and the best finding, and the job behind them. */
#include "../panes.h"
#include "gpuscope/analysis/findings.h"
#include "gpuscope/base/limits.h"
#include "gpuscope/render/account_bar.h"
#include "gpuscope/render/timeline.h"

#include <stdlib.h>

/* Judging a run takes about this much besides the run itself. It is not asked for, so it leaves
 * as much again free. */
enum { BYTES_AN_EVENT = 32, SAFETY_FACTOR = 2 };

enum { ROOMY_WIDTH = 100 };

typedef struct {
    Advice advice;
    bool is_reached;
} AdvicePane;

typedef struct {
    const Recording *recording;
    const Subset *whole; /* NULL if the browser's own leaves something out */
    GivenPeaks peaks;
    Progress *progress;
    Advice advice;
} Judging;

static AdvicePane *state_of(const App *app)
{
    return app->states[PANE_ADVICE];
}

static void *begin_advice(App *app, Progress *progress)
{
    Judging *judging = memory_allocate(1, sizeof *judging);
    *judging = (Judging){app->recording, app->run.subset->members ? NULL : app->run.subset,
                         app->options->settings.peaks, .progress = progress};
    return judging;
}

static void run_advice(void *state)
{
    Judging *judging = state;
    const Recording *recording = judging->recording;
    Error ignored;
    Subset *own = judging->whole ? NULL
                                 : subset_new(&recording->catalog, EVERYTHING, recording->jobs,
                                              judging->progress, &ignored);
    if (own)
        subset_index(own, recording->jobs);
    if (own || judging->whole) {
        Selection all = selection_of(own ? own : judging->whole, ALL_TIME, judging->progress);
        judging->advice = advice_find(&all, recording, judging->peaks);
    }
    subset_free(own);
    if (views_for(&recording->trace)->has_timeline && !progress_cancelled(judging->progress))
        cache_find_layers_and_roles(recording);
}

static void end_advice(App *app, void *state, bool is_cancelled)
{
    Judging *judging = state;
    AdvicePane *pane = state_of(app);
    advice_free(&pane->advice);
    pane->advice = judging->advice;
    pane->is_reached = !is_cancelled;
    memory_free(judging);
    if (!is_cancelled)
        app_notify(app, NOTICE_LAYERS);
}

static const Job advice_job = {JOB_ADVICE, begin_advice, run_advice, end_advice};

static void judge(App *app)
{
    state_of(app)->is_reached = false;
    if (memory_room() / BYTES_AN_EVENT / SAFETY_FACTOR >= app->trace->events.count)
        worker_want(&app->worker, &advice_job);
}

static void tear_down(App *app)
{
    advice_free(&state_of(app)->advice);
}

static void notice(App *app, Notice what)
{
    if (what == NOTICE_RECORDING)
        judge(app);
}

const char *advice_what_if(const App *app)
{
    const AdvicePane *pane = state_of(app);
    return pane && pane->is_reached ? buffer_text(&pane->advice.what_if) : "";
}

static int draw_key(Canvas *canvas, int end, int y, const char *key, const char *label)
{
    end = canvas_text_right(canvas, end, y, label, FAINT);
    return canvas_text_right(canvas, end - 1, y, key, ACCENT) - 2;
}

/* What to do comes before where, if there is no room for both. */
static void draw_problem(Canvas *canvas, Box box, const Advice *advice, int overview_key)
{
    bool is_roomy = box.width >= ROOMY_WIDTH;
    int end = box.width - 1;
    if (is_roomy && advice->what_if.length)
        end = draw_key(canvas, end, box.y, "A", "tries it");
    ShortText more = format_text("explains all %zu", advice->others + 1);
    end = draw_key(canvas, end, box.y, format_text("%c", overview_key ? overview_key : 'v').text,
                   !is_roomy        ? "more"
                   : advice->others ? more.text
                                    : "explains");
    int x = canvas_printf(canvas, 1, box.y, end - 1, WARNING, "! %s", advice->problem) + 2;
    if (*advice->gain.text)
        x = canvas_text(canvas, x, box.y, end - x, advice->gain.text, BOLD) + 2;
    const char *place = buffer_text(&advice->place);
    if (*place && text_width(place) <= (end - x) / 2)
        x = canvas_printf(canvas, x, box.y, end - x, PLAIN, "%s · ", place);
    canvas_text(canvas, x, box.y, end - x, buffer_text(&advice->words), PLAIN);
}

static void draw(App *app, Box box)
{
    const AdvicePane *pane = state_of(app);
    const AccountShares *shares = &pane->advice.shares;
    if (box.height > 2) {
        draw_rule(&app->canvas, box, "", "");
        box = (Box){box.x, box.y + 1, box.width, box.height - 1};
    }
    if (box.height > 1 && pane->is_reached && shares->list.count) {
        int gutter = timeline_gutter(app->trace, box.width);
        canvas_text(&app->canvas, 1, box.y, gutter - 2, account_bar_title(shares), FAINT);
        account_bar_draw(&app->canvas, (Box){gutter, box.y, box.width - gutter, 1}, shares);
    }
    box.y += box.height - 1;
    const char *words = buffer_text(&pane->advice.words);
    if (!pane->is_reached)
        words = worker_is_busy_with(&app->worker, JOB_ADVICE)
                    ? "Looking for what to fix first…"
                    : "Memory is short, so only 2 looks for what to fix.";
    if (pane->is_reached && pane->advice.problem)
        draw_problem(&app->canvas, box, &pane->advice,
                     app_view_key(app, views_find(app->views, TEXT("overview"))));
    else
        canvas_text(&app->canvas, 1, box.y, box.width - 2, words, pane->is_reached ? PLAIN : FAINT);
}

const Pane advice_pane = {.state_size = sizeof(AdvicePane),
                          .set_up = judge,
                          .tear_down = tear_down,
                          .notice = notice,
                          .draw = draw};
