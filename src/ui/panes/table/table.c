/* The table pane, also for reports: their words, and what Enter and the mouse do. */
#include "table.h"
#include "../panes.h"
#include "../timeline/timeline.h"
#include "gpuscope/meaning/labels.h"

static void set_up(App *app)
{
    table_choose(app, app->views->first_for(app->trace));
}

static void tear_down(App *app)
{
    TablePane *pane = table_of(app);
    table_layout_free(&pane->layout);
    table_free(&pane->shown.table);
    table_free(&pane->parent.table);
    buffer_free(&pane->sql);
    buffer_free(&pane->save_path);
}

static void notice(App *app, Notice what)
{
    if (what == NOTICE_FRAME)
        table_follow_view(app);
    if (what == NOTICE_RECORDING)
        table_forget_recording(app);
    if (what == NOTICE_SUBSET)
        table_rebuild(app);
    if (what == NOTICE_MARK)
        table_go_back(app);
}

ShortText table_range_words(const App *app, Range range)
{
    if (range_is_all(range))
        return format_text(range_is_empty(app->position.steps) ? "whole run" : "in the step");
    if (range_equals(range, app->position.mark))
        return format_text("marked");
    if (range_equals(range, viewport_range(app->position.viewport)))
        return format_text("in view");
    Range covered = range_intersection(range, app->trace->extent);
    int64_t resolution = range_length(covered) / 10;
    return format_text("%s to %s", format_instant(covered.start, resolution).text,
                       format_instant(covered.end, resolution).text);
}

static ShortText coverage_of(const App *app)
{
    const ShownTable *shown = &table_of(app)->shown;
    if (shown->compares && compare_current(app))
        return format_text(*compare_current(app)->path ? "both runs" : "both parts");
    return shown->instances_of.type == TARGET_EVENT ? format_text("all")
                                                    : table_range_words(app, shown->range);
}

/* False unless the table is a query's. */
static bool add_why_no_result(Buffer *out, const App *app)
{
    const TablePane *pane = table_of(app);
    if (pane->shown.view != &sql_view)
        return false;
    if (*pane->sql_error.message)
        sql_add_error(out, buffer_text(&pane->sql), &pane->sql_error);
    else
        buffer_add(out, "No rows.");
    buffer_add(out, " Press : to edit the query.");
    return true;
}

static void add_why_empty(Buffer *out, const App *app)
{
    const ShownTable *shown = &table_of(app)->shown;
    Range everything = trace_main_extent(app->trace);
    if (shown->table.notes.count && (shown->compares || shown->view->variant == VARIANT_BATCH)) {
        buffer_add(out, shown->table.notes.items[0]);
        return;
    }
    if (*app->position.filter) {
        buffer_add(out, "Nothing here matches the filter; & edits it. ");
        return;
    }
    if (shown->range.start > everything.start || shown->range.end < everything.end)
        buffer_add(out, "Nothing in this range; 0 shows the whole trace. ");
    else
        buffer_printf(out, "%s ",
                      app->trace->gpus.count ? "Nothing to show." : trace_lack_of_work(app->trace));
    buffer_add(out, shown->view->advice);
}

static void draw(App *app, Box box)
{
    AUTO(buffer_free) Buffer why_empty = {0};
    if (!add_why_no_result(&why_empty, app))
        add_why_empty(&why_empty, app);
    table_pane_draw(app, box, coverage_of(app).text, why_empty.bytes);
}

static void draw_report(App *app, Box box)
{
    AUTO(buffer_free) Buffer why_empty = {0};
    if (!add_why_no_result(&why_empty, app))
        buffer_printf(&why_empty, "Nothing to show. %s", table_of(app)->shown.view->advice);
    table_pane_draw(app, box, "all", why_empty.bytes);
}

static const char *name_under_cursor(const App *app)
{
    const Table *table = &table_of(app)->shown.table;
    uint32_t row = shown_current_row(&table_of(app)->shown);
    int column = table_find_names(table);
    return row == NO_ROW_INDEX || column == NO_COLUMN ? NULL : table_cell(table, row, column).text;
}

/* A table with sentences spells them out itself. */
static void describe(const App *app, Buffer *name, Buffer *rest)
{
    if (table_current_row(app) &&
        table_find_flagged(&table_of(app)->shown.table, COLUMN_PROSE) != NO_COLUMN)
        return;
    const char *whole_name = name_under_cursor(app);
    Value shapes = table_current_value(app, "shape");
    if (whole_name && shapes.is_present && table_view(app) != &sql_view) {
        const char *label = table_current_row(app)->label;
        buffer_add(name, label ? label : whole_name);
        whole_name = shapes.text;
    }
    buffer_add(rest, whole_name ? whole_name : table_of(app)->shown.view->question);
}

static void move(App *app, int64_t lines)
{
    scroll_move(&table_of(app)->shown.scroll, lines, table_of(app)->shown.table.order.count);
}

/* The row has both the GPU and the batch, so one key undoes both. */
static void show_projection(App *app)
{
    Value gpu = table_current_value(app, "gpu");
    Value batch = table_current_value(app, "batch");
    position_remember(app);
    if (gpu.is_present)
        position_add_what_if(app, format_text(GPU_CHANGE "%s", gpu.text).text);
    if (batch.is_present)
        position_add_what_if(app, format_text(BATCH_CHANGE "%lld", (long long)batch.integer).text);
}

static void enter(App *app)
{
    const TableRow *row = table_current_row(app);
    if (!row)
        return;
    if (app->trace->digested)
        visit_target(app, row->target);
    else if (row->target.type == TARGET_INSTANCES)
        table_list_instances(app, row->target);
    else if (row->target.type == TARGET_PROJECTION)
        show_projection(app);
    else if (row->target.type == TARGET_ENTRY)
        details_open_entry(app, row->target.event);
    else if (row->target.type != TARGET_NONE)
        navigation_go_to_target(app, row->target);
    else if (row->has_children)
        table_fold_row(app);
    else
        app_say(app, "This row has no place on the timeline.");
}

/* A click on the row that is already chosen opens it. */
static void click(App *app, Keystroke stroke)
{
    TablePane *pane = table_of(app);
    Scroll *scroll = &pane->shown.scroll;
    size_t row = scroll->top + (size_t)(stroke.y - pane->rows.y);
    bool is_chosen = app->focus == PANE_TABLE && row == scroll->current;
    app_close(app);
    app_focus(app, PANE_TABLE);
    for (size_t i = 0; i < MOST_TABS && stroke.y == app->layout.table.y; i++)
        if (stroke.x >= pane->tabs[i].start && stroke.x < pane->tabs[i].end)
            table_choose_tab(app, (int)i);
    if (!box_has_line(pane->rows, stroke.y))
        return;
    scroll->current = row;
    if (is_chosen)
        enter(app);
}

static void mouse(App *app, Keystroke stroke)
{
    if (keystroke_wheel_lines(stroke))
        move(app, keystroke_wheel_lines(stroke));
    if (stroke.key == INPUT_PRESS)
        click(app, stroke);
}

static const Hint *hints(const App *app)
{
    static const Hint instances[] = {{"enter", "go there"},
                                     {"down up", "move"},
                                     {"sort-previous sort-next", "sort"},
                                     {"reverse", "reverse"},
                                     {"switch-pane", "timeline"},
                                     {"save", "save"},
                                     {"escape", "back"},
                                     {0}};
    static const Hint usual[] = {{"enter", "open"},
                                 {"fold", "expand"},
                                 {"group", "group"},
                                 {"list-views", "views"},
                                 {"columns", "columns"},
                                 {"sort-previous sort-next", "sort"},
                                 {"switch-pane", "timeline"},
                                 {"save", "share"},
                                 {"sql", "SQL"},
                                 {"heat", "heat map"},
                                 {"flame", "flame"},
                                 {"maximize", "enlarge"},
                                 {"compare", "compare"},
                                 {"filter-name", "only this"},
                                 {"filter", "filter"},
                                 {"copy", "copy"},
                                 {"quit", "quit"},
                                 {0}};
    static const Hint findings[] = {{"enter", "go there"},
                                    {"apply-fix", "try the fix"},
                                    {"down up", "move"},
                                    {"save", "share"},
                                    {"list-views", "views"},
                                    {"path", "critical path"},
                                    {"switch-pane", "timeline"},
                                    {"maximize", "enlarge"},
                                    {"quit", "quit"},
                                    {0}};
    static const Hint comparing[] = {{"group", "group"},
                                     {"swap", "swap"},
                                     {"compare", "stop"},
                                     {"list-views", "views"},
                                     {"switch-pane", "timeline"},
                                     {"fold", "expand"},
                                     {"enter", "open"},
                                     {"copy-command", "command"},
                                     {"quit", "quit"},
                                     {0}};
    if (table_of(app)->shown.compares)
        return comparing;
    if (table_of(app)->shown.table.first_notable)
        return findings;
    return table_of(app)->shown.view == &instances_view ? instances : usual;
}

static const Hint *report_hints(const App *app)
{
    static const Hint report[] = {{"enter", "details"},    {"down up", "move"},
                                  {"fold", "fold"},        {"sort-previous sort-next", "sort"},
                                  {"list-views", "views"}, {"save", "save"},
                                  {"quit", "quit"},        {0}};
    static const Hint digests[] = {{"enter", "open its trace"},
                                   {"heat", "heat map"},
                                   {"down up", "move"},
                                   {"sort-previous sort-next", "sort"},
                                   {"list-views", "views"},
                                   {"save", "save"},
                                   {"quit", "quit"},
                                   {0}};
    return app->trace->digested ? digests : report;
}

#define TABLE_CALLBACKS                                                                            \
    .context = IN_TABLE, .state_size = sizeof(TablePane), .set_up = set_up,                        \
    .tear_down = tear_down, .height = table_pane_height, .describe = describe,                     \
    .name = name_under_cursor, .move = move, .enter = enter, .fold = table_fold_row,               \
    .regroup = table_group_by_next, .mouse = mouse

const Pane table_pane = {TABLE_CALLBACKS, .notice = notice, .draw = draw, .hints = hints};
const Pane report_pane = {TABLE_CALLBACKS, .draw = draw_report, .hints = report_hints};
