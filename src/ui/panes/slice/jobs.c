/* Turns the slice pane's fields into a selection, and measures or writes it in the background. */
#include "../panes.h"
#include "gpuscope/base/escape.h"
#include "slice.h"

typedef struct {
    const Recording *recording;
    Progress *progress;
    bool writes, is_sound;
    Buffer filter, path, command;
    Range range, steps;
    SliceOptions options;
    size_t event_count;
    SliceResult result;
    Error error;
} SliceJob;

static void add_option(Buffer *command, const char *option, const char *value)
{
    if (!value || !*value)
        return;
    buffer_printf(command, " %s ", option);
    escape_for_shell(command, value);
}

static bool read_time(SliceJob *slicing, const char *option, const char *text, int64_t *time)
{
    if (*text && !parse_time(text_of(text), time))
        return FAIL(&slicing->error, "\"%s\" is not a time such as 1.5s or 200ms", text);
    if (*text)
        add_option(&slicing->command, option, format_time_argument(*time).text);
    return true;
}

static bool read_fields(SliceJob *slicing, const Editor *editors)
{
    const char *steps = editor_text(&editors[ITEM_STEPS]);
    const char *gpus = editor_text(&editors[ITEM_GPUS]);
    const char *kinds = editor_text(&editors[ITEM_KINDS]);
    if (!read_time(slicing, "-s", editor_text(&editors[ITEM_START]), &slicing->range.start) ||
        !read_time(slicing, "-e", editor_text(&editors[ITEM_END]), &slicing->range.end))
        return false;
    if (*steps && !parse_number_range(text_of(steps), &slicing->steps))
        return FAIL(&slicing->error, "\"%s\" is not a step such as 20 or 20-22", steps);
    if (range_is_empty(slicing->range))
        return FAIL(&slicing->error, "the range ends before it starts");
    if (strchr(gpus, ' ') || strchr(kinds, ' '))
        return FAIL(&slicing->error, "separate GPUs and kinds with commas only");
    Range window = slicing->recording->trace.window;
    if (slicing->range.start < window.start || slicing->range.end > window.end)
        return FAIL(&slicing->error, "only %s to %s is loaded",
                    format_time_argument(window.start).text, format_time_argument(window.end).text);
    buffer_add(&slicing->filter, editor_text(&editors[ITEM_FILTER]));
    if (*kinds)
        buffer_printf(&slicing->filter, "%skind:%s", slicing->filter.length ? " " : "", kinds);
    add_option(&slicing->command, "--step", steps);
    add_option(&slicing->command, "--gpu", gpus);
    add_option(&slicing->command, "-f", slicing->filter.bytes);
    if (*gpus)
        buffer_printf(&slicing->filter, " gpu:%s", gpus);
    return true;
}

static SliceJob *begin_slicing(App *app, Progress *progress, bool writes)
{
    const SliceForm *form = slice_form_of(app);
    SliceJob *slicing = memory_allocate(1, sizeof *slicing);
    *slicing = (SliceJob){.recording = &app->run.recording,
                          .progress = progress,
                          .writes = writes,
                          .range = ALL_TIME,
                          .steps = NO_TIME};
    set_typed_path(&slicing->path, editor_text(&form->editors[ITEM_PATH]));
    slicing->options = (SliceOptions){.path = slicing->path.bytes,
                                      .force = form->may_replace,
                                      .drops_api = !form->switches[ITEM_API],
                                      .scrubs = form->switches[ITEM_SCRUB],
                                      .as_chrome = form->switches[ITEM_FORMAT]};
    Buffer *command = &slicing->command;
    buffer_add(command, "gpuscope slice");
    for (size_t i = 0; i < app->options->run.path_count; i++) {
        const char *path = app->options->run.paths[i];
        buffer_add(command, path[0] == '-' && path[1] ? " ./" : " ");
        escape_for_shell(command, path);
    }
    slicing->is_sound = read_fields(slicing, form->editors);
    add_option(command, "--comm", app->options->run.load.catalog.comm_pattern);
    add_option(command, "--step-name", app->options->run.load.catalog.step_pattern);
    buffer_printf(command, "%s%s%s", slicing->options.drops_api ? " --no-api" : "",
                  slicing->options.scrubs ? " --scrub" : "",
                  slicing->options.as_chrome ? " --to chrome" : "");
    add_option(command, "-o", slicing->path.bytes);
    return slicing;
}

static void run_slicing(void *state)
{
    SliceJob *slicing = state;
    const Recording *recording = slicing->recording;
    Subset *subset = slicing->is_sound
                         ? subset_new(&recording->catalog,
                                      (Criteria){buffer_text(&slicing->filter), slicing->steps},
                                      recording->jobs, slicing->progress, &slicing->error)
                         : NULL;
    slicing->is_sound = subset;
    if (!subset)
        return;
    progress_begin(slicing->progress, "Choosing events", 0);
    Selection selection = selection_of(subset, slicing->range, slicing->progress);
    AUTO(slice_plan_free) SlicePlan plan = slice_plan(&selection, slicing->options.drops_api);
    slicing->event_count = plan.kept_count;
    if (!plan.selected_count || progress_cancelled(slicing->progress))
        slicing->is_sound = slice_refuse_empty(recording->trace.extent, &slicing->error);
    else if (slicing->writes)
        slicing->is_sound = slice_write(recording, &plan, &slicing->options, slicing->progress,
                                        &slicing->result, &slicing->error);
    else
        slicing->result.bytes = slice_estimate(recording, &plan, &slicing->options);
    subset_free(subset);
}

/* A write that got to its end has happened, even if Esc was pressed meanwhile. */
static void end_slicing(App *app, void *state, bool is_cancelled)
{
    SliceJob *slicing = state;
    SliceForm *form = slice_form_of(app);
    if (slicing->writes && slicing->is_sound) {
        editor_remember(&form->editors[ITEM_PATH]);
        slice_result_open(app, &slicing->result, slicing->event_count, slicing->command.bytes);
    } else if (slicing->writes && is_cancelled) {
        app_say(app, "Cancelled; nothing was written.");
    } else if (!is_cancelled) {
        buffer_set(&form->problem, slicing->is_sound ? "" : slicing->error.message);
    }
    if (!slicing->writes && !is_cancelled) {
        form->is_counted = slicing->is_sound;
        form->event_count = slicing->event_count;
        form->estimate = slicing->result.bytes;
    }
    memory_free(slicing->result.path);
    buffer_free(&slicing->filter);
    buffer_free(&slicing->path);
    buffer_free(&slicing->command);
    memory_free(slicing);
}

static void *begin_estimate(App *app, Progress *progress)
{
    return begin_slicing(app, progress, false);
}

static void *begin_write(App *app, Progress *progress)
{
    return begin_slicing(app, progress, true);
}

const Job estimate_job = {JOB_ESTIMATE, begin_estimate, run_slicing, end_slicing};
const Job write_job = {JOB_WRITE, begin_write, run_slicing, end_slicing};

bool slice_form_would_replace(const App *app)
{
    AUTO(buffer_free) Buffer path = {0};
    set_typed_path(&path, editor_text(&slice_form_of(app)->editors[ITEM_PATH]));
    return slice_would_replace(
        &app->run.recording,
        &(SliceOptions){.path = path.bytes,
                        .as_chrome = slice_form_of(app)->switches[ITEM_FORMAT]});
}
