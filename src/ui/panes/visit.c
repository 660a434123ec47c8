/* Works out which trace and step a row of digests stands for. */
#include "panes.h"

static void visit_trace(App *app, uint32_t source, Range steps)
{
    const Digested *digested = app->trace->digested;
    const DigestLocation *where =
        &digested->digests.items[digested->digest_of_source.items[source]];
    const char *path = app->trace->sources.items[source].path;
    if (where->is_here && !file_has_type(path, S_IFREG)) {
        app_warn(app, "The trace is no longer at %s. If it was moved, digest it again.", path);
        return;
    }
    if (where->is_here) {
        app->visit = (TraceVisit){run_paths_behind(app->trace, source), steps};
        return;
    }
    ShortText options = {""};
    if (!range_is_empty(steps))
        options = format_text(" --step %s", format_number_range(steps).text);
    AUTO(buffer_free) Buffer command = {0};
    run_add_opening_command(&command, app->trace, source, options.text);
    clipboard_copy(command.bytes);
    app_say(app, "%s", command.bytes);
}

/* Steps without numbers of their own count from 0 again when one capture is opened alone. */
void visit_steps(App *app, EventId event, size_t first, size_t count)
{
    const Steps *steps = catalog_steps(app->catalog);
    uint32_t process = event_track(app->trace, event)->process;
    const StepSpan *begin = steps->spans.items + steps->first_span[process];
    const StepSpan *end = steps->spans.items + steps->first_span[process + 1];
    const StepSpan *span = begin;
    while (span < end && span->step != first)
        span++;
    if (!count || span == end) {
        visit_trace(app, event_source(app->trace, event), NO_TIME);
        return;
    }
    const StepSpan *last = span;
    while (last + 1 < end && last[1].step < first + count && last[1].source == span->source)
        last++;
    while (begin->source != span->source)
        begin++;
    int64_t skipped = steps->is_numbered_by_position ? begin->number : 0;
    visit_trace(app, span->source,
                (Range){span->number - skipped, MAX(last->number, span->number) - skipped});
}

/* On a GPU it goes by that one's own work, since its clock may differ from the others'. */
static uint32_t find_step(const App *app, const Track *track, Range time)
{
    const Steps *steps = catalog_steps(app->catalog);
    if (!track_is_on_gpu(track))
        return steps_in_period(steps, range_middle(time));
    SpanList spans = steps_of_gpu(steps, track->gpu);
    while (spans.first < spans.end && spans.first->period.end <= range_middle(time))
        spans.first++;
    return spans.first < spans.end ? spans.first->step : NO_STEP;
}

void visit_target(App *app, Target target)
{
    if (target.type == TARGET_NONE || target.type == TARGET_INSTANCES || target.event == NO_EVENT) {
        app_say(app, "This row is of all ranks. Choose one in the heat map or among the ranks, to "
                     "open its trace.");
        return;
    }
    const Trace *trace = app->trace;
    Range time = target.type == TARGET_EVENT ? event_range(trace, target.event) : target.time;
    bool is_of_whole_run = range_equals(time, trace_main_extent(trace));
    uint32_t step =
        is_of_whole_run ? NO_STEP : find_step(app, event_track(trace, target.event), time);
    visit_steps(app, target.event, step, step != NO_STEP);
}
