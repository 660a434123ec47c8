/* Searching: a second filter, whose events are jumped to and hide nothing. */
#include "timeline.h"

#include "../panes.h"

static void *begin_search(App *app, Progress *progress)
{
    Filtering *filtering = filtering_begin(app, progress);
    buffer_printf(&filtering->filter, " %s", timeline_of(app)->search.bytes);
    return filtering;
}

static void end_search(App *app, void *state, bool is_cancelled)
{
    if (filtering_end(app, state, is_cancelled, &timeline_of(app)->matches))
        jump_to_match(app, timeline_of(app)->direction);
}

static const Job search_job = {JOB_SEARCH, begin_search, filtering_run, end_search};

void jump_to_match(App *app, int direction)
{
    TimelinePane *pane = timeline_of(app);
    const Buffer *search = &pane->search;
    pane->direction = direction;
    if (!search->length)
        app_say(app, "Search with / first.");
    else if (!pane->matches)
        worker_want(&app->worker, &search_job);
    if (!search->length || !pane->matches)
        return;
    uint32_t rows = (uint32_t)app->trace->rows.count;
    EventId next = subset_neighbour(pane->matches, 0, rows,
                                    jump_origin(app, app->position.event, direction), direction);
    bool wraps = next == NO_EVENT;
    if (wraps)
        next = subset_neighbour(pane->matches, 0, rows, (Moment){-direction * (TIME_LIMIT - 1), 0},
                                direction);
    if (next == NO_EVENT) {
        app_warn(app, "Nothing matches %s.", search->bytes);
        return;
    }
    app_focus(app, PANE_TIMELINE);
    navigation_go_to_event(app, next, false);
    if (wraps)
        app_say(app, "Continued from the %s: %s.", direction > 0 ? "start" : "end",
                format_counted((int64_t)pane->matches->count, "matching event").text);
}

static void accept_search(App *app, const char *text)
{
    Error error;
    Filter *filter = filter_parse(text, &error);
    if (!filter) {
        app_warn(app, "Column %d: %s", error.column, error.message);
        return;
    }
    filter_free(filter);
    position_remember(app);
    buffer_set(&timeline_of(app)->search, text);
    timeline_of(app)->direction = 1;
    worker_want(&app->worker, &search_job);
}

void jump_ask_search(App *app, int unused)
{
    static const Prompt prompt = {"Search", accept_search, complete_filter};
    (void)unused;
    prompt_open(app, &prompt, "");
}
