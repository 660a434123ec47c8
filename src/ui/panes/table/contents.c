/* Chooses, builds and sorts the table. Building is a background job. */
#include "table.h"

#include <stdio.h>

#include "../panes.h"
#include "gpuscope/views/diff.h"

typedef struct {
    ShownTable shown;
    ViewRequest request;
    CompareRequest diff;
    Buffer filters[SIDE_COUNT];
    char *sql;
    bool is_built;
    Error error;
} Building;

static void *begin_table(App *app, Progress *progress)
{
    TablePane *pane = table_of(app);
    Building *building = memory_zeroed(1, sizeof *building);
    building->shown = pane->shown;
    building->shown.table = (Table){0};
    building->sql = memory_copy_text(buffer_text(&pane->sql));
    building->request = (ViewRequest){selection_of(app->run.subset, pane->shown.range, progress),
                                      pane->shown.by,
                                      app->options->settings,
                                      pane->shown.instances_of,
                                      app->run.recording.jobs,
                                      app->recording,
                                      table_field_columns(app)};
    building->shown.compares &= compare_current(app) != NULL;
    if (building->shown.compares)
        building->diff = compare_request(app, app->position.filter, building->filters, progress);
    return building;
}

static void apply_sort(ShownTable *shown)
{
    int column = table_find_column(&shown->table, text_of(shown->sort_key));
    if (*shown->sort_key && column != NO_COLUMN)
        shown->table.sort_column = column;
    shown->table.is_reversed = shown->is_reversed;
    table_sort(&shown->table, 0);
}

static void run_table(void *state)
{
    Building *building = state;
    ShownTable *shown = &building->shown;
    double growth = 0;
    building->is_built = true;
    if (shown->compares)
        building->is_built = diff_build(&building->diff, shown->view, shown->by, &shown->table,
                                        &growth, &building->error);
    else if (shown->view == &sql_view)
        building->is_built =
            sql_table_build(building->sql, building->request, &shown->table, &building->error);
    else
        view_build(shown->view, building->request, &shown->table);
    if ((*shown->sort_key || shown->is_reversed) &&
        !progress_cancelled(building->request.selection.progress))
        apply_sort(shown);
}

static void forget_layout(App *app)
{
    table_layout_free(&table_of(app)->layout);
}

static void end_table(App *app, void *state, bool is_cancelled)
{
    Building *building = state;
    ShownTable *shown = &table_of(app)->shown;
    if (!is_cancelled) {
        forget_layout(app);
        table_free(&shown->table);
        shown->table = building->shown.table;
        if (!shown->is_built)
            shown->scroll.current = shown->table.first_notable;
        shown->is_built = true;
        if (shown->view == &sql_view)
            table_of(app)->sql_error = building->is_built ? (Error){0} : building->error;
        else if (!building->is_built)
            app_warn(app, "%s", building->error.message);
    } else {
        table_free(&building->shown.table);
    }
    for (int side = BEFORE; side < SIDE_COUNT; side++)
        buffer_free(&building->filters[side]);
    memory_free(building->sql);
    memory_free(building);
}

static const Job table_job = {JOB_TABLE, begin_table, run_table, end_table};

static void replace_table(App *app, ShownTable shown)
{
    forget_layout(app);
    table_free(&table_of(app)->shown.table);
    table_of(app)->shown = shown;
    worker_want(&app->worker, &table_job);
}

Range table_range_for(const App *app, const View *view)
{
    if (!range_is_empty(app->position.mark))
        return app->position.mark;
    if (!range_is_empty(app->position.steps) || view->is_of_whole_run || !app->views->has_timeline)
        return ALL_TIME;
    return viewport_range(app->position.viewport);
}

void table_choose(App *app, const View *view)
{
    table_free(&table_of(app)->parent.table);
    table_of(app)->parent = (ShownTable){0};
    table_of(app)->earlier_view = NULL;
    app->is_table_pinned = false;
    replace_table(app, (ShownTable){.view = view,
                                    .compares = compare_current(app) && diff_offers(view),
                                    .range = table_range_for(app, view)});
}

void table_visit(App *app, const View *view)
{
    TablePane *pane = table_of(app);
    const View *earlier =
        pane->shown.view == &instances_view ? pane->parent.view : pane->shown.view;
    if (pane->earlier_view)
        earlier = pane->earlier_view;
    table_choose(app, view);
    pane->earlier_view = earlier;
    app_close(app);
    app_focus(app, PANE_TABLE);
}

bool table_can_leave(const App *app)
{
    return table_of(app)->shown.view == &instances_view || table_of(app)->earlier_view;
}

void table_leave(App *app)
{
    if (table_go_back(app))
        app->is_table_pinned = true;
    else
        table_choose(app, table_of(app)->earlier_view);
}

void table_choose_tab(App *app, int index)
{
    TablePane *pane = table_of(app);
    const View *view = app_tab_view(app, (size_t)index);
    if (!view)
        return;
    if (view != pane->shown.view || !pane->shown.is_built)
        table_choose(app, view);
    app_close(app);
    app_focus(app, PANE_TABLE);
}

void table_list_instances(App *app, Target target)
{
    TablePane *pane = table_of(app);
    if (pane->shown.view != &instances_view) {
        pane->parent = pane->shown;
        pane->shown.table = (Table){0};
    }
    replace_table(app, (ShownTable){.view = &instances_view,
                                    .instances_of = target,
                                    .range = pane->shown.compares ? ALL_TIME : pane->shown.range});
    app_close(app);
    app_focus(app, PANE_TABLE);
}

bool table_go_back(App *app)
{
    TablePane *pane = table_of(app);
    if (pane->shown.view != &instances_view)
        return false;
    replace_table(app, pane->parent);
    pane->parent = (ShownTable){0};
    return true;
}

void table_abandon(App *app)
{
    forget_layout(app);
    table_free(&table_of(app)->shown.table);
    table_of(app)->shown.is_built = false;
}

void table_forget_recording(App *app)
{
    ShownTable *parent = &table_of(app)->parent;
    table_abandon(app);
    table_free(&parent->table);
    parent->is_built = false;
}

void table_follow_view(App *app)
{
    TablePane *pane = table_of(app);
    Range range = table_range_for(app, pane->shown.view);
    bool stays =
        app->is_table_pinned || pane->shown.view == &instances_view || pane->shown.compares;
    if (stays || range_equals(range, pane->shown.range))
        return;
    pane->shown.range = range;
    worker_want(&app->worker, &table_job);
}

void table_rebuild(App *app)
{
    worker_want(&app->worker, &table_job);
}

const View *table_view(const App *app)
{
    return table_of(app)->shown.view;
}

bool table_is_built(const App *app)
{
    return table_of(app)->shown.is_built;
}

const TableRow *table_current_row(const App *app)
{
    uint32_t row = shown_current_row(&table_of(app)->shown);
    return row == NO_ROW_INDEX ? NULL : &table_of(app)->shown.table.rows.items[row];
}

Value table_current_value(const App *app, const char *key)
{
    const ShownTable *shown = &table_of(app)->shown;
    uint32_t row = shown_current_row(shown);
    int column = table_find_column(&shown->table, text_of(key));
    if (row == NO_ROW_INDEX || column == NO_COLUMN)
        return NO_VALUE;
    return table_cell(&shown->table, row, column);
}

static void sort_again(App *app)
{
    TablePane *pane = table_of(app);
    enum { MOST_TO_SORT_AT_ONCE = 50000 };
    if (pane->shown.table.rows.count > MOST_TO_SORT_AT_ONCE ||
        worker_is_busy_with(&app->worker, JOB_TABLE))
        worker_want(&app->worker, &table_job);
    if (pane->shown.table.rows.count > MOST_TO_SORT_AT_ONCE)
        return;
    forget_layout(app);
    apply_sort(&pane->shown);
}

/* The column after or before this one, going round. A tree is not sorted by depth. */
static int next_column(const Table *table, int column, int direction)
{
    if (column == NO_COLUMN)
        column = direction > 0 ? table->column_count - 1 : 0;
    do
        column = (column + direction + table->column_count) % table->column_count;
    while (direction && (table->columns[column].flags & COLUMN_DEPTH));
    return column;
}

void table_sort_by_next(App *app, int direction)
{
    ShownTable *shown = &table_of(app)->shown;
    const Table *table = &shown->table;
    if (!table->order.count)
        return;
    int present =
        *shown->sort_key ? table_find_column(table, text_of(shown->sort_key)) : table->sort_column;
    int column = next_column(table, present, direction);
    snprintf(shown->sort_key, sizeof shown->sort_key, "%s", table->columns[column].key);
    shown->is_reversed = !direction && !shown->is_reversed;
    shown->scroll = (Scroll){0};
    sort_again(app);
}

/* The next that the view offers, or after the last the usual one. */
static Grouping next_grouping(const App *app)
{
    const View *view = table_of(app)->shown.view;
    Grouping present = table_of(app)->shown.by;
    bool is_past_present = false;
    Grouping by;
    for (size_t i = 0; grouping_at(i, &by); i++) {
        if (is_past_present && (!by.field || (by.field->key.is_usual && !app->trace->digested)) &&
            (table_of(app)->shown.compares ? diff_groups_by(view, by) : view_offers(view, by)))
            return by;
        is_past_present |= grouping_is(by, present);
    }
    return USUAL_GROUPING;
}

bool table_can_regroup(const App *app)
{
    const ShownTable *shown = &table_of(app)->shown;
    return !grouping_is(next_grouping(app), shown->by);
}

void table_group_by_next(App *app)
{
    ShownTable *shown = &table_of(app)->shown;
    if (!table_can_regroup(app)) {
        app_say(app, "This table has no other grouping.");
        return;
    }
    shown->by = next_grouping(app);
    shown->scroll = (Scroll){0};
    worker_want(&app->worker, &table_job);
}

static void accept_grouping(App *app, const char *text)
{
    ShownTable *shown = &table_of(app)->shown;
    Grouping by = {field_find(text_trim(text_of(text))), VARIANT_NONE};
    if (!by.field || app->trace->digested ||
        !(shown->compares ? diff_groups_by(shown->view, by) : view_offers(shown->view, by))) {
        app_warn(app, "This table cannot be grouped by %s; Tab lists the fields.", text);
        return;
    }
    shown->by = by;
    shown->scroll = (Scroll){0};
    worker_want(&app->worker, &table_job);
}

static Text complete_grouping(const App *app, Text typed, Messages *candidates)
{
    Grouping by;
    for (size_t i = 0; grouping_at(i, &by); i++)
        if (by.field && view_offers(table_view(app), by))
            messages_add_raw(candidates, grouping_name(by));
    return typed;
}

void table_ask_grouping(App *app, int unused)
{
    static const Prompt prompt = {"Group by the field", accept_grouping, complete_grouping};
    (void)unused;
    prompt_open(app, &prompt, "");
}

void table_fold_row(App *app)
{
    Table *table = &table_of(app)->shown.table;
    const TableRow *current = table_current_row(app);
    if (!current)
        return;
    uint32_t row = current->has_children || current->parent == NO_ROW_INDEX
                       ? (uint32_t)(current - table->rows.items)
                       : current->parent;
    table->rows.items[row].is_closed = !table->rows.items[row].is_closed;
    forget_layout(app);
    table_sort(table, 0);
    for (size_t place = 0; place < table->order.count; place++)
        if (table->order.items[place] == row)
            table_of(app)->shown.scroll.current = place;
}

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
