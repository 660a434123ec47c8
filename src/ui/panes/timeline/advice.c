/* The line under the timeline that has the run's best finding, and the job that looks for it. */
#include "../../app.h"
#include "../panes.h"
#include "gpuscope/analysis/findings.h"
#include "gpuscope/base/limits.h"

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
}

static void end_advice(App *app, void *state, bool is_cancelled)
{
    Judging *judging = state;
    AdvicePane *pane = state_of(app);
    buffer_free(&pane->advice.words);
    pane->advice = judging->advice;
    pane->is_reached = !is_cancelled;
    free(judging);
}

static const Job advice_job = {JOB_ADVICE, begin_advice, run_advice, end_advice};

static void judge(App *app)
{
    state_of(app)->is_reached = false;
    if (memory_available() / BYTES_AN_EVENT / SAFETY_FACTOR >= app->trace->events.count)
        worker_want(&app->worker, &advice_job);
}

static void tear_down(App *app)
{
    buffer_free(&state_of(app)->advice.words);
}

static void notice(App *app, Notice what)
{
    if (what == NOTICE_RECORDING)
        judge(app);
}

static void draw_problem(Canvas *canvas, Box box, const Advice *advice)
{
    int end = canvas_text_right(canvas, box.width - 1, box.y, " explains", FAINT);
    end = canvas_text_right(canvas, end, box.y, "2", ACCENT) - 2;
    if (advice->others && box.width >= ROOMY_WIDTH)
        end = canvas_text_right(canvas, end, box.y, format_text("+%zu more", advice->others).text,
                                FAINT) -
              2;
    int x = canvas_printf(canvas, 1, box.y, end - 1, WARNING, "! %s", advice->problem) + 2;
    if (*advice->gain.text)
        x = canvas_printf(canvas, x, box.y, end - x, BOLD, "gain %s",
                          box.width >= ROOMY_WIDTH ? advice->gain.text : advice->share.text) +
            2;
    canvas_text(canvas, x, box.y, end - x, buffer_text(&advice->words), PLAIN);
}

static void draw(App *app, Box box)
{
    const AdvicePane *pane = state_of(app);
    const char *words = buffer_text(&pane->advice.words);
    if (!pane->is_reached)
        words = worker_is_busy_with(&app->worker, JOB_ADVICE)
                    ? "Looking for what to fix first…"
                    : "Memory is short, so only 2 looks for what to fix.";
    if (pane->is_reached && pane->advice.problem)
        draw_problem(&app->canvas, box, &pane->advice);
    else
        canvas_text(&app->canvas, 1, box.y, box.width - 2, words, pane->is_reached ? PLAIN : FAINT);
}

const Pane advice_pane = {.state_size = sizeof(AdvicePane),
                          .set_up = judge,
                          .tear_down = tear_down,
                          .notice = notice,
                          .draw = draw};
