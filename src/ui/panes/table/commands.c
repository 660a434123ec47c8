/* Opens a run to compare the table with, and asks in SQL. */
#include "table.h"

#include "../panes.h"
#include "../timeline/timeline.h"
#include "gpuscope/sql/query.h"
#include "gpuscope/views/diff.h"

static void set_comparing(App *app, bool compares)
{
    TablePane *pane = table_of(app);
    table_go_back(app);
    const View *view =
        diff_offers(pane->shown.view) ? pane->shown.view : views_find(app->views, TEXT("kernel"));
    if (compares)
        table_visit(app, view);
    else
        table_choose(app, view);
    pane->shown.compares = compares;
    app_focus(app, PANE_TABLE);
}

typedef struct {
    const char *path; /* owned */
    RunRequest request;
    Progress *progress;
    OpenRun *run;
    bool is_open;
    Error error;
} CompareJob;

/* The other run is loaded as this one was. Its events are chosen for each table that is built. */
static void *begin_compare(App *app, Progress *progress)
{
    CompareJob *opening = memory_allocate(1, sizeof *opening);
    *opening = (CompareJob){.path = memory_copy_text(table_of(app)->other_path.bytes),
                            .progress = progress,
                            .run = memory_zeroed(1, sizeof(OpenRun))};
    const RunRequest *own = &app->options->run;
    opening->request = (RunRequest){&opening->path,
                                    1,
                                    own->load,
                                    EVERYTHING,
                                    range_is_empty(own->criteria.steps) ? own->range : ALL_TIME,
                                    {"comparing anywhere but in `gpuscope diff`"}};
    return opening;
}

static void run_compare(void *state)
{
    CompareJob *opening = state;
    opening->is_open =
        run_open(opening->run, &opening->request, opening->progress, &opening->error);
}

static void end_compare(App *app, void *state, bool is_cancelled)
{
    CompareJob *opening = state;
    OpenRun *unwanted = opening->run;
    if (opening->is_open && !is_cancelled) {
        unwanted = table_of(app)->other;
        table_of(app)->other = opening->run;
        set_comparing(app, true);
    } else if (!is_cancelled) {
        app_warn(app, "%s", opening->error.message);
    }
    if (unwanted)
        run_close(unwanted);
    free(unwanted);
    free((char *)opening->path);
    free(opening);
}

static const Job compare_job = {JOB_COMPARE, begin_compare, run_compare, end_compare};

static void open_other_run(App *app, const char *path)
{
    prompt_set_path(&table_of(app)->other_path, path);
    worker_want(&app->worker, &compare_job);
}

void table_toggle_compare(App *app, int unused)
{
    static const Prompt prompt = {"Compare with the earlier run in", open_other_run};
    (void)unused;
    table_go_back(app);
    if (table_of(app)->shown.compares)
        set_comparing(app, false);
    else
        prompt_open(app, &prompt, "");
}

static void run_sql(App *app, const char *text)
{
    QueryNeeds needs;
    Error shown_later;
    if (query_examine(text, &needs, &shown_later) && needs.reads_counters && !app->prediction &&
        trace_has_unloaded_counters(app->trace))
        worker_want(&app->worker, &counters_job);
    buffer_set(&table_of(app)->sql, text);
    table_visit(app, &sql_view);
}

void table_ask_sql(App *app, int unused)
{
    static const Prompt prompt = {"SQL", run_sql};
    (void)unused;
    if (app->trace->digested)
        app_say_no_events(app);
    else
        prompt_open(app, &prompt,
                    table_view(app) == &sql_view ? buffer_text(&table_of(app)->sql) : "");
}
