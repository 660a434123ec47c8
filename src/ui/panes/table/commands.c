/* Asks in SQL, and chooses the kernel table's further columns. */
#include "table.h"

#include "../panes.h"
#include "../timeline/timeline.h"
#include "gpuscope/sql/query.h"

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
