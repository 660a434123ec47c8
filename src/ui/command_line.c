/* Writes the command that prints what the browser shows. */
#include "gpuscope/base/escape.h"
#include "panes/panes.h"
#include "panes/table/table.h"

static void add_word(Buffer *out, const char *word)
{
    buffer_add(out, " ");
    escape_for_shell(out, word);
}

/* An option without a value is left out. */
static void add_option(Buffer *out, const char *option, const char *value)
{
    if (!value || !*value)
        return;
    buffer_printf(out, " %s", option);
    add_word(out, value);
}

static void add_number(Buffer *out, const char *option, int64_t number)
{
    add_option(out, option, number ? format_text("%lld", (long long)number).text : "");
}

static void add_paths(Buffer *out, const App *app)
{
    const RunRequest *run = &app->options->run;
    for (size_t i = 0; i < run->path_count; i++) {
        bool looks_like_option = run->paths[i][0] == '-' && run->paths[i][1];
        buffer_add(out, looks_like_option ? " ./" : " ");
        escape_for_shell(out, run->paths[i]);
    }
}

static void add_opening(Buffer *out, const App *app)
{
    const LoadOptions *load = &app->options->run.load;
    add_option(out, "-f", app->position.filter);
    add_option(out, "--capture", load->capture);
    add_option(out, "--comm", load->catalog.comm_pattern);
    add_option(out, "--step-name", load->catalog.step_pattern);
    buffer_add(out, load->left_out ? " --no-api" : "");
}

static void add_selection(Buffer *out, const App *app, Range range)
{
    if (!range_is_all(range)) {
        add_option(out, "-s", format_time_argument(range.start).text);
        add_option(out, "-e", format_time_argument(range.end).text);
    }
    if (!range_is_empty(app->position.steps))
        add_option(out, "--step", format_number_range(app->position.steps).text);
    for (size_t i = 0; app->prediction && i < app->prediction->request.changes.count; i++)
        add_option(out, "--what-if", app->prediction->request.changes.items[i]);
}

static void add_settings(Buffer *out, const ViewSettings *settings)
{
    add_number(out, "--batch-size", settings->batch_size);
    add_number(out, "--peak-flops", settings->peaks.flops);
    add_number(out, "--peak-bandwidth", settings->peaks.bandwidth);
}

static void add_table(Buffer *out, const ShownTable *shown, const TableLayout *layout)
{
    add_option(out, "--views", shown->view->name);
    if (!grouping_is(shown->by, USUAL_GROUPING))
        add_option(out, "--by", grouping_name(shown->by));
    add_option(out, "--sort", shown->sort_key);
    AUTO(buffer_free) Buffer columns = {0};
    for (size_t i = 0; i < layout->slots.count && shown->view->field_columns && !shown->compares;
         i++)
        if (layout->slots.items[i].column >= 0)
            buffer_printf(&columns, "%s%s", columns.length ? "," : "",
                          shown->table.columns[layout->slots.items[i].column].key);
    add_option(out, "--columns", columns.bytes);
}

static void add_comparison(Buffer *out, const App *app, const Comparing *comparing)
{
    buffer_add(out, "diff");
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        if (side == comparing->own_side)
            add_paths(out, app);
        else if (*comparing->path)
            add_word(out, comparing->path);
    }
    add_option(out, "--before", comparing->parts[BEFORE].text);
    add_option(out, "--after", comparing->parts[AFTER].text);
}

/* A list of instances has no command, and stands for the table that it came from. */
void app_add_command_line(Buffer *out, const App *app)
{
    const TablePane *pane = table_of(app);
    bool is_listing = pane->shown.view == &instances_view;
    const ShownTable *shown = is_listing ? &pane->parent : &pane->shown;
    bool is_table = app->focus == PANE_TABLE;
    buffer_add(out, "gpuscope ");
    if (is_table && shown->compares && compare_current(app)) {
        add_comparison(out, app, compare_current(app));
    } else {
        buffer_add(out, !is_table ? "timeline" : shown->view == &sql_view ? "query" : "summary");
        add_paths(out, app);
        add_selection(out, app, is_table ? shown->range : viewport_range(app->position.viewport));
        if (is_table)
            add_settings(out, &app->options->settings);
    }
    add_opening(out, app);
    if (is_table && shown->view == &sql_view)
        add_option(out, "--sql", buffer_text(&pane->sql));
    else if (is_table)
        add_table(out, shown, is_listing ? &(TableLayout){0} : &pane->layout);
}
