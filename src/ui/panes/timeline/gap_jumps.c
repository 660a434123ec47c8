/* Jumps to idle gaps, which are searched for in the background. */
#include "timeline.h"

#include "gpuscope/meaning/labels.h"

#define SHORTEST_GAP (10 * MICROSECOND)

typedef struct {
    const Subset *subset;
    const Coverage *coverage;
    Progress *progress;
    Range range;
    int64_t long_enough;
    int direction;
    Gap found;
    Buffer words;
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
        gpu = (uint32_t)MIN(bitset_next(app->run.subset->gpus, 0, trace->gpus.count),
                            trace->gpus.count - 1);
    GapSearch *search = memory_allocate(1, sizeof *search);
    Range range = timeline_of(app)->direction > 0 ? (Range){app->position.cursor, TIME_LIMIT}
                                                  : (Range){-TIME_LIMIT, app->position.cursor};
    *search = (GapSearch){app->run.subset,
                          &app->run.subset->coverages[gpu],
                          progress,
                          range,
                          MAX(2 * app->position.viewport.cell, SHORTEST_GAP),
                          timeline_of(app)->direction,
                          {NO_TIME, NO_EVENT, false},
                          {0}};
    return search;
}

/* The nearest gap that shows at this zoom; failing that, the longest in that direction. */
static void find_gap(GapSearch *search)
{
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

static void run_gap(void *state)
{
    GapSearch *search = state;
    find_gap(search);
    if (search->found.next == NO_EVENT)
        return;
    Selection selection = selection_of(search->subset, search->found.time, search->progress);
    AUTO(gap_survey_free) GapSurvey survey = gaps_survey(&selection, selection.trace->gpus.count);
    buffer_printf(&search->words, "Idle for %s",
                  format_duration(range_length(search->found.time)).text);
    FOR_EACH (const IdleGap, gap, survey.gaps) {
        if (gap->longest.work != search->found.next)
            continue;
        AUTO(buffer_free) Buffer host = {0};
        gap_add_host_activity(&host, selection.catalog, gap);
        buffer_printf(&search->words, ": %s%s%s", gap->longest.cause->name,
                      host.length ? "; the host was in " : "", buffer_text(&host));
    }
}

static void show_gap(App *app, const GapSearch *search)
{
    app->position.event = NO_EVENT;
    app->position.lane = lane_of(LANE_GPU, event_track(app->trace, search->found.next)->gpu);
    navigation_rebuild_lanes(app);
    navigation_center_on(app, range_middle(search->found.time));
    app_say(app, "%s", search->words.bytes);
}

static void end_gap(App *app, void *state, bool is_cancelled)
{
    GapSearch *search = state;
    if (!is_cancelled && search->found.next != NO_EVENT)
        show_gap(app, search);
    else if (!is_cancelled)
        app_say(app, "No %s gap.", search->direction > 0 ? "later" : "earlier");
    buffer_free(&search->words);
    memory_free(search);
}

static const Job gap_job = {JOB_GAP, begin_gap, run_gap, end_gap};

void jump_to_gap(App *app, int direction)
{
    timeline_of(app)->direction = direction;
    if (app->trace->gpus.count)
        worker_want(&app->worker, &gap_job);
    else
        app_say(app, "%s", trace_lack_of_work(app->trace));
}
