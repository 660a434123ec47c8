/* Going from one thing to another: events, steps, gaps, links, matches. */
#include "app.h"
#include "gpuscope/query/ancestry.h"
#include "gpuscope/views/gaps.h"

static Moment present_moment(const App *app, EventId event, int direction)
{
    if (event != NO_EVENT)
        return (Moment){app->trace->events.start[event], event};
    return (Moment){app->position.cursor, direction > 0 ? 0 : NO_EVENT};
}

void jump_to_neighbour(App *app, int direction)
{
    uint32_t first_row = 0;
    uint32_t row_count = 0;
    if (app->lanes.list.count)
        lane_rows(app->trace, app->position.lane, &first_row, &row_count);
    Lane lane = app->position.lane;
    EventId next = subset_neighbour(app->subset, first_row, row_count,
                                    present_moment(app, app_event(app), direction), direction);
    if (next == NO_EVENT) {
        app_say(app, "No %s event on this line.", direction > 0 ? "later" : "earlier");
        return;
    }
    bool stays = lane.type == LANE_GPU && !lane_is_folded(&app->lanes, lane);
    app_go_to_event(app, next, false);
    if (!stays)
        return;
    app->position.lane = lane; /* so that the next key goes on through all its streams */
    app_rebuild_lanes(app);
}

static void show_step(App *app, const Step *step)
{
    app->position.event = NO_EVENT;
    app->is_table_pinned = false;
    app->last_step = app->position.cursor = step->time.start + range_length(step->time) / 2;
    app_fit(app, step->time);
    if (!range_is_empty(app->position.steps))
        app_set_filter(app, app->position.filter, (Range){step->number, step->number});
    app_say(app, "Step %lld: %s. M selects it.", (long long)step->number,
            format_duration(range_length(step->time)).text);
}

void jump_to_step(App *app, int direction)
{
    const Steps *steps = &app->catalog->steps;
    int64_t started = (int64_t)steps_started(steps, app->position.cursor);
    bool is_inside = steps_at(steps, app->position.cursor) != NO_STEP;
    int64_t index = direction > 0 ? started : started - 1 - is_inside;
    /* From afar, the first jump is to the step under the cursor. */
    if (is_inside && range_length(viewport_range(app->position.viewport)) / 2 >
                         range_length(steps->list.items[started - 1].time))
        index = started - 1;
    if (is_inside && app->last_step != app->position.cursor)
        index = CLAMP(index, 0, (int64_t)steps->list.count - 1);
    if (!steps->list.count)
        app_say(app, "No steps: nothing is annotated as one and the kernels do not repeat. See "
                     "--step-name.");
    else if (index < 0 || index >= (int64_t)steps->list.count)
        app_say(app, "No %s step.", direction > 0 ? "later" : "earlier");
    else
        show_step(app, &steps->list.items[index]);
}

void jump_to_typed(App *app, const char *text)
{
    const Steps *steps = &app->catalog->steps;
    Text number = text_starts(text_of(text), "step") || *text == '#'
                      ? text_of(text + strcspn(text, "0123456789"))
                      : text_of(text);
    int64_t value = 0;
    bool is_step = number.length && text_integer(number, &value) == number.length &&
                   (steps->list.count || number.bytes != text);
    for (size_t i = 0; i < steps->list.count && is_step; i++) {
        if (steps->list.items[i].number != value)
            continue;
        show_step(app, &steps->list.items[i]);
        return;
    }
    Range whole = app_whole_range(app);
    if (is_step && !steps->list.count) {
        app_warn(app, "This trace has no steps.");
    } else if (is_step) {
        app_warn(app, "The steps are %lld to %lld. For a time, add its unit.",
                 (long long)steps->list.items[0].number, (long long)ARRAY_LAST(steps->list).number);
    } else if (!parse_time(text_of(text), &value)) {
        app_warn(app, "Expected a time such as 1.5s or 200ms, or a step's number.");
    } else if (!range_touches(whole, (Range){value, value})) {
        app_warn(app, "The trace runs from %s to %s.",
                 format_instant(whole.start, MICROSECOND).text,
                 format_instant(whole.end, MICROSECOND).text);
    } else {
        app->position.event = NO_EVENT;
        app_center_on(app, value);
    }
}

typedef struct {
    const Coverage *coverage;
    Progress *progress;
    Range range;
    int64_t long_enough;
    int direction;
    Gap found;
} GapSearch;

static void *begin_gap(App *app, Progress *progress)
{
    const Trace *trace = app->trace;
    Lane lane = app->position.lane;
    uint32_t gpu = lane.type == LANE_ROW
                       ? trace->tracks.items[trace->rows.items[lane.index].track].gpu
                       : NO_GPU;
    if (lane.type == LANE_GPU)
        gpu = lane.index;
    if (gpu == NO_GPU)
        gpu = (uint32_t)MIN(bitset_next(app->subset->gpus, 0, trace->gpus.count),
                            trace->gpus.count - 1);
    GapSearch *search = memory_allocate(1, sizeof *search);
    Range range = app->direction > 0 ? (Range){app->position.cursor, TIME_LIMIT}
                                     : (Range){-TIME_LIMIT, app->position.cursor};
    *search = (GapSearch){&app->subset->coverages[gpu],
                          progress,
                          range,
                          MAX(2 * app->position.viewport.cell, 10 * MICROSECOND),
                          app->direction,
                          {NO_TIME, NO_EVENT, false}};
    return search;
}

/* The nearest gap that shows at this zoom; failing that, the longest in that direction. */
static void run_gap(void *state)
{
    GapSearch *search = state;
    Gap gap;
    for (GapWalk walk = coverage_gaps(search->coverage, search->range);
         gap_next(&walk, &gap) && !progress_cancelled(search->progress);) {
        if (gap.time.start <= search->range.start || gap.time.end >= search->range.end)
            continue;
        bool is_long = range_length(gap.time) >= search->long_enough;
        if (is_long || range_length(gap.time) > range_length(search->found.time))
            search->found = gap;
        if (is_long && search->direction > 0)
            return;
    }
}

static void show_gap(App *app, const Gap *gap)
{
    Buffer host = {0};
    app->position.event = NO_EVENT;
    app->position.lane = (Lane){LANE_GPU, event_track(app->trace, gap->next)->gpu, true};
    app_rebuild_lanes(app);
    app_center_on(app, gap->time.start + range_length(gap->time) / 2);
    gap_add_host_activity(&host, app->catalog, gap);
    app_say(app, "Idle for %s: %s%s%s", format_duration(range_length(gap->time)).text,
            gap_cause_name(gap_cause(app->trace, gap)), host.length ? "; the host was in " : "",
            buffer_text(&host));
    buffer_free(&host);
}

static void end_gap(App *app, void *state, bool is_cancelled)
{
    GapSearch *search = state;
    if (!is_cancelled && search->found.next != NO_EVENT)
        show_gap(app, &search->found);
    else if (!is_cancelled)
        app_say(app, "No %s gap.", search->direction > 0 ? "later" : "earlier");
    free(search);
}

const Job gap_job = {begin_gap, run_gap, end_gap};

void jump_to_gap(App *app, int direction)
{
    app->direction = direction;
    if (app->trace->gpus.count)
        worker_want(app, JOB_GAP);
    else
        app_say(app, "There is no GPU work in this trace.");
}

static void jump_up(App *app, EventId event)
{
    EventId parent = ancestry_parent(app->catalog, event);
    if (parent == NO_EVENT) {
        app_say(app, kind_is_work(event_kind(app->trace, event)) ? "Its launch is not in the trace."
                                                                 : "Nothing encloses this.");
        return;
    }
    ARRAY_PUSH(app->trail, event);
    app_go_to_event(app, parent, false);
}

static EventId first_child(const App *app, EventId event)
{
    const Track *track = event_track(app->trace, event);
    uint32_t row = event_row(app->trace, event) + 1;
    EventId child = subset_neighbour(app->subset, row, track->first_row + track->row_count - row,
                                     (Moment){app->trace->events.start[event], event}, 1);
    return child != NO_EVENT && app->trace->events.link[child] == event ? child : NO_EVENT;
}

/* Back the way `[` came, or else to the work that was launched. */
static void jump_down(App *app, EventId event)
{
    if (app->trail.count && ancestry_parent(app->catalog, ARRAY_LAST(app->trail)) == event) {
        app_go_to_event(app, app->trail.items[--app->trail.count], false);
        return;
    }
    IndexArray work = {0};
    app->trail.count = 0;
    if (!kind_is_work(event_kind(app->trace, event)))
        find_launched(app->trace, event, 2, &work);
    EventId next = work.count ? work.items[0] : first_child(app, event);
    if (work.count > 1)
        sheet_list_instances(app, (Target){.type = TARGET_EVENT, .event = event});
    else if (next != NO_EVENT)
        app_go_to_event(app, next, false);
    else
        app_say(app, "This launched nothing.");
    ARRAY_FREE(work);
}

void jump_along_links(App *app, int direction)
{
    EventId event = app_event(app);
    if (event == NO_EVENT)
        app_say(app, "There is no event under the cursor; , and . go to one.");
    else if (direction < 0)
        jump_up(app, event);
    else
        jump_down(app, event);
}

void jump_to_match(App *app, int direction)
{
    const Messages *searches = &app->prompt_editors[PROMPT_SEARCH].history;
    app->direction = direction;
    if (!searches->count)
        app_say(app, "Search with / first.");
    else if (!app->matches)
        worker_want(app, JOB_SEARCH);
    if (!searches->count || !app->matches)
        return;
    uint32_t rows = (uint32_t)app->trace->rows.count;
    EventId next = subset_neighbour(app->matches, 0, rows,
                                    present_moment(app, app->position.event, direction), direction);
    bool wraps = next == NO_EVENT;
    if (wraps)
        next = subset_neighbour(app->matches, 0, rows, (Moment){-direction * (TIME_LIMIT - 1), 0},
                                direction);
    if (next == NO_EVENT) {
        app_warn(app, "Nothing matches %s.", ARRAY_LAST(*searches));
        return;
    }
    app->focus = &timeline_pane;
    app_go_to_event(app, next, false);
    if (wraps)
        app_say(app, "Continued from the %s: %s.", direction > 0 ? "start" : "end",
                format_counted((int64_t)app->matches->count, "matching event").text);
}
