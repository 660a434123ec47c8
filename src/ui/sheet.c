/* What the table pane shows, and what its keys do. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "app.h"
#include "gpuscope/io/output.h"
#include "gpuscope/views/diff.h"
#include "gpuscope/views/writer.h"

typedef struct {
    Sheet sheet;
    ViewRequest request;
    DiffRequest diff;
    char *filter;
    bool is_built;
    Error error;
} Building;

static void *begin_table(App *app, Progress *progress)
{
    Building *building = memory_zeroed(1, sizeof *building);
    building->sheet = app->sheet;
    building->sheet.table = (Table){0};
    building->filter = memory_copy_text(app->position.filter);
    building->request =
        (ViewRequest){selection_of(app->subset, app->sheet.range, progress), app->sheet.by,
                      app->options->batch_size, app->sheet.instances_of, app->recording.jobs};
    if (app->sheet.compares)
        building->diff =
            (DiffRequest){&app->other->catalog, app->catalog, {building->filter, NO_TIME}, ALL_TIME,
                          app->recording.jobs,  progress};
    return building;
}

static void apply_sort(Sheet *sheet)
{
    int column = table_find_column(&sheet->table, text_of(sheet->sort_key));
    if (*sheet->sort_key && column >= 0)
        sheet->table.sort_column = column;
    sheet->table.is_reversed = sheet->is_reversed;
    table_sort(&sheet->table, 0);
}

static void run_table(void *state)
{
    Building *building = state;
    Sheet *sheet = &building->sheet;
    double growth = 0;
    building->is_built = !sheet->compares || diff_build(&building->diff, sheet->view, &sheet->table,
                                                        &growth, &building->error);
    if (!sheet->compares)
        view_build(sheet->view, building->request, &sheet->table);
    if ((*sheet->sort_key || sheet->is_reversed) &&
        !progress_cancelled(building->request.selection.progress))
        apply_sort(sheet);
}

static void forget_layout(App *app)
{
    table_layout_free(&app->table_layout);
}

static void end_table(App *app, void *state, bool is_cancelled)
{
    Building *building = state;
    Sheet *sheet = &app->sheet;
    if (!is_cancelled) {
        forget_layout(app);
        table_free(&sheet->table);
        sheet->table = building->sheet.table;
        if (!sheet->is_built)
            sheet->scroll.current = sheet->table.first_notable;
        sheet->is_built = true;
        if (!building->is_built)
            app_warn(app, "%s", building->error.message);
    } else {
        table_free(&building->sheet.table);
    }
    free(building->filter);
    free(building);
}

const Job table_job = {begin_table, run_table, end_table};

static void replace_sheet(App *app, Sheet sheet)
{
    forget_layout(app);
    table_free(&app->sheet.table);
    app->sheet = sheet;
    worker_want(app, JOB_TABLE);
}

static Range wanted_range(const App *app)
{
    if (!range_is_empty(app->position.mark))
        return app->position.mark;
    if (!range_is_empty(app->position.steps) || trace_is_untimed(app->trace))
        return ALL_TIME;
    return viewport_range(app->position.viewport);
}

void sheet_choose(App *app, const View *view)
{
    table_free(&app->parent_sheet.table);
    app->parent_sheet = (Sheet){0};
    app->is_table_pinned = false;
    replace_sheet(app, (Sheet){.view = view, .range = wanted_range(app)});
}

void sheet_list_instances(App *app, Target target)
{
    if (app->sheet.view != &instances_view) {
        app->parent_sheet = app->sheet;
        app->sheet.table = (Table){0};
    }
    replace_sheet(app, (Sheet){.view = &instances_view,
                               .instances_of = target,
                               .range = app->sheet.compares ? ALL_TIME : app->sheet.range});
    app_close(app);
    app->focus = &table_pane;
}

bool sheet_go_back(App *app)
{
    if (app->sheet.view != &instances_view)
        return false;
    replace_sheet(app, app->parent_sheet);
    app->parent_sheet = (Sheet){0};
    return true;
}

void sheet_abandon(App *app)
{
    forget_layout(app);
    table_free(&app->sheet.table);
    app->sheet.is_built = false;
}

void sheet_follow_view(App *app)
{
    Range range = wanted_range(app);
    bool stays = app->is_table_pinned || app->sheet.view == &instances_view || app->sheet.compares;
    if (stays || memcmp(&range, &app->sheet.range, sizeof range) == 0)
        return;
    app->sheet.range = range;
    worker_want(app, JOB_TABLE);
}

const TableRow *sheet_current_row(const App *app)
{
    const Table *table = &app->sheet.table;
    return app->sheet.scroll.current < table->order.count
               ? &table->rows.items[table->order.items[app->sheet.scroll.current]]
               : NULL;
}

static void sort_again(App *app)
{
    enum { MOST_TO_SORT_AT_ONCE = 50000 };
    if (app->sheet.table.rows.count > MOST_TO_SORT_AT_ONCE || worker_is_busy_with(app, JOB_TABLE))
        worker_want(app, JOB_TABLE);
    if (app->sheet.table.rows.count > MOST_TO_SORT_AT_ONCE)
        return;
    forget_layout(app);
    apply_sort(&app->sheet);
}

/* Names stand last on the screen, so they come last here too. Direction 0 reverses. */
void sheet_sort(App *app, int direction)
{
    Sheet *sheet = &app->sheet;
    const Table *table = &sheet->table;
    if (!table->order.count)
        return;
    int column =
        *sheet->sort_key ? table_find_column(table, text_of(sheet->sort_key)) : table->sort_column;
    do
        column =
            (MAX(column, -(direction > 0)) + direction + table->column_count) % table->column_count;
    while (direction && strcmp(table->columns[column].key, "depth") == 0);
    snprintf(sheet->sort_key, sizeof sheet->sort_key, "%s", table->columns[column].key);
    sheet->is_reversed = !direction && !sheet->is_reversed;
    sheet->scroll = (Scroll){0};
    sort_again(app);
}

void sheet_group(App *app, int unused)
{
    (void)unused;
    Sheet *sheet = &app->sheet;
    if (!sheet->view->groupings || sheet->compares) {
        app_say(app, "This table has no other grouping.");
        return;
    }
    do
        sheet->by = (sheet->by + 1) % BY_COUNT;
    while (sheet->by != BY_DEFAULT && !(sheet->view->groupings & GROUPINGS(sheet->by)));
    sheet->scroll = (Scroll){0};
    worker_want(app, JOB_TABLE);
}

void sheet_toggle_row(App *app)
{
    Table *table = &app->sheet.table;
    const TableRow *current = sheet_current_row(app);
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
            app->sheet.scroll.current = place;
}

static void jump_to_target(App *app, Target target)
{
    app_remember(app);
    app->is_table_pinned = true;
    app->is_zoomed = false;
    app->focus = &timeline_pane;
    if (target.type == TARGET_EVENT) {
        app_go_to_event(app, target.event, true);
        return;
    }
    app->position.cursor = target.time.start + range_length(target.time) / 2;
    app->position.event = NO_EVENT;
    app_fit(app, target.time);
    if (target.event != NO_EVENT)
        app_go_to_lane_of(app, target.event);
}

void sheet_enter(App *app)
{
    const TableRow *row = sheet_current_row(app);
    if (!row)
        return;
    if (row->target.type == TARGET_INSTANCES)
        sheet_list_instances(app, row->target);
    else if (row->target.type == TARGET_ENTRY)
        details_open(app);
    else if (row->target.type != TARGET_NONE)
        jump_to_target(app, row->target);
    else if (row->has_children)
        sheet_toggle_row(app);
    else
        app_say(app, "This row has no place on the timeline.");
}

void sheet_save(App *app, const char *path)
{
    Buffer text = {0};
    Output output = {0};
    Error error;
    table_write(&text, &app->sheet.table, &(WriteOptions){.format = FORMAT_CSV}, false);
    bool is_saved = access(path, F_OK) != 0 ||
                    FAIL(&error, "%s exists already; press e and choose another name.", path);
    is_saved = is_saved &&
               output_open(&output, strcmp(path, "-") == 0 ? "./-" : path, 0666, false, &error) &&
               (file_write_all(output.descriptor, buffer_text(&text), text.length) ||
                output_fail(&output, errno, &error)) &&
               output_finish(&output, &error) && output_commit(&output, &error);
    if (is_saved)
        app_say(app, "Saved %s to %s.",
                format_counted((int64_t)app->sheet.table.order.count, "row").text, path);
    else
        app_warn(app, "%s", error.message);
    output_close(&output);
    buffer_free(&text);
}

/* With 0 it asks for the other run, or ends a comparison; with 1 that run has been opened. */
void sheet_compare(App *app, int is_open)
{
    sheet_go_back(app);
    const View *view = diff_offers(app->sheet.view) ? app->sheet.view : &kernel_view;
    if (!is_open && !app->sheet.compares) {
        prompt_open(app, PROMPT_COMPARE);
        return;
    }
    sheet_choose(app, view);
    app->sheet.compares = is_open;
    app->focus = &table_pane;
}
