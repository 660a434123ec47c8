/* Saves what is shown: the run as a page, the timeline as a picture, or the table. */
#include "gpuscope/render/page.h"
#include "gpuscope/render/picture.h"
#include "panes.h"
#include "table/table.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static bool write_new_file(const char *path, const Buffer *text, Error *error)
{
    const mode_t readable_and_writable = 0666;
    if (access(path, F_OK) == 0)
        return FAIL(error, "%s exists already; press e and choose another name.", path);
    Output output;
    bool is_written = output_open(&output, path, readable_and_writable, false, error);
    if (is_written && !file_write_all(output.descriptor, buffer_text(text), text->length))
        is_written = output_fail(&output, errno, error);
    is_written = is_written && output_finish(&output, error) && output_commit(&output, error);
    output_close(&output);
    return is_written;
}

static void save_text(App *app, const char *path, const Buffer *text, const char *what)
{
    Error error;
    if (write_new_file(path, text, &error))
        app_say(app, "Saved %s to %s.", what, path);
    else
        app_warn(app, "%s", error.message);
}

typedef struct {
    PageRequest page;
    bool is_picture;
    Buffer path, name, choice, text;
} Saving;

static bool is_picture_path(const char *path)
{
    return text_ends(text_of(path), ".svg");
}

/* A page is of the whole run and a picture of what is in view, unless something is marked. */
static void *begin_save(App *app, Progress *progress)
{
    Saving *saving = memory_zeroed(1, sizeof *saving);
    buffer_add(&saving->path, table_of(app)->save_path.bytes);
    saving->is_picture = is_picture_path(saving->path.bytes);
    Range range = table_range_for(
        app, views_find(app->views, saving->is_picture ? TEXT("kernel") : TEXT("overview")));
    run_add_name(&saving->name, &app->options->run, app->trace);
    buffer_add(&saving->choice, app->position.filter);
    saving->page =
        (PageRequest){.name = saving->name.bytes,
                      .filter = saving->choice.bytes,
                      .request = {.selection = selection_of(app->run.subset, range, progress),
                                  .settings = app->options->settings,
                                  .jobs = app->run.recording.jobs,
                                  .recording = app->recording}};
    return saving;
}

static void run_save(void *state)
{
    Saving *saving = state;
    if (saving->is_picture)
        picture_write_timeline(&saving->text, &saving->page.request.selection, PICTURE_ALONE);
    else
        page_write(&saving->text, &saving->page);
}

static void end_save(App *app, void *state, bool is_cancelled)
{
    Saving *saving = state;
    if (!is_cancelled)
        save_text(app, saving->path.bytes, &saving->text,
                  saving->is_picture ? "the timeline" : "a page of the run");
    buffer_free(&saving->path);
    buffer_free(&saving->name);
    buffer_free(&saving->choice);
    buffer_free(&saving->text);
    memory_free(saving);
}

static const Job save_job = {JOB_SAVE, begin_save, run_save, end_save};

static void save(App *app, const char *typed)
{
    AUTO(buffer_free) Buffer expanded = {0};
    set_typed_path(&expanded, typed);
    const char *path = expanded.bytes;
    if (is_picture_path(path) && !app->views->has_timeline) {
        app_warn(app, "There is no timeline to draw.");
    } else if (is_picture_path(path) || text_ends(text_of(path), ".html")) {
        buffer_set(&table_of(app)->save_path, path);
        worker_want(&app->worker, &save_job);
    } else {
        const Table *table = &table_of(app)->shown.table;
        AUTO(buffer_free) Buffer text = {0};
        table_write_csv(&text, table, false);
        save_text(app, path, &text, format_counted((int64_t)table->order.count, "row").text);
    }
}

/* It offers the table only to one who is in it, and not in the findings. */
void table_ask_save(App *app, int unused)
{
    static const Prompt prompt = {"Save a page (.html), the timeline (.svg) or the table (.csv) as",
                                  save, complete_path};
    (void)unused;
    const ShownTable *shown = &table_of(app)->shown;
    bool offers_table = app->focus == PANE_TABLE && !shown->table.first_notable;
    ShortText path = format_text("%s.csv", shown->compares ? "diff" : shown->view->name);
    prompt_open(app, &prompt, offers_table ? path.text : "run.html");
}
