/* Asks in SQL, and chooses the kernel table's further columns. */
#include "table.h"

#include "../panes.h"
#include "../timeline/timeline.h"
#include "gpuscope/sql/query.h"

static const struct {
    const char *fields, *words;
} column_sets[] = {{"family,operator", "family and operator"},
                   {"grid,block,occupancy", "grid, block and occupancy"},
                   {"", "the spread of the times"}};

const char *table_field_columns(const App *app)
{
    return column_sets[table_of(app)->column_set].fields;
}

void table_next_columns(App *app, int unused)
{
    TablePane *pane = table_of(app);
    (void)unused;
    if (!pane->shown.view->field_columns || pane->shown.compares)
        table_visit(app, views_find(&timed_views, TEXT("kernel")));
    pane->column_set = (pane->column_set + 1) % COUNT_OF(column_sets);
    table_rebuild(app);
    app_say(app, "Kernels with %s.", column_sets[pane->column_set].words);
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
    static const Prompt prompt = {"SQL", run_sql, complete_sql};
    (void)unused;
    prompt_open(app, &prompt, table_view(app) == &sql_view ? buffer_text(&table_of(app)->sql) : "");
}
