/* Builds a replay: its launches, collectives, clocks and usual lags, and then its nodes. */
#include "model.h"

/* For a trace that has no example of its own. Both are what an H200 under PyTorch shows. */
#define USUAL_LAUNCH_LAG (2 * MICROSECOND)
#define USUAL_STREAM_LAG (1500)
/* With CUDA_LAUNCH_BLOCKING every kernel ends within its launch; else only some short ones do. */
#define LEAST_BLOCKING_SHARE 0.9
enum { LAG_SAMPLES = 4096 };

const char *replay_refusal(const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    if (trace_is_window(trace))
        return "only a window of the trace is loaded";
    if (trace->digested)
        return "digests lack the events";
    if (catalog_is_blind(catalog))
        return "the recording cannot be trusted";
    for (size_t i = 0; i < trace->gpus.count; i++)
        for (size_t j = 0; j < trace->gpus.items[i].work_count; j++)
            if (event_link(trace, trace->gpus.items[i].work[j]) != NO_EVENT)
                return NULL;
    return range_is_empty(trace->work_extent)
               ? "the trace has no GPU work"
               : "the trace lacks the calls that launched its GPU work";
}

typedef struct {
    Replay *replay;
    IndexArray host_participants;
} Gathering;

static void add_collective(void *context, const MatchedCollective *collective)
{
    Gathering *gathering = context;
    Replay *replay = gathering->replay;
    for (const Participant *participant = collective->participants;
         participant < collective->participants + collective->count; participant++) {
        int64_t all_arrived = replay->trace->events.start[participant->event] + participant->wait;
        EventId last = collective->participants[collective->last].event;
        int64_t released = MIN(replay->trace->events.start[last] + 1,
                               event_end(replay->trace, participant->event));
        number_map_set(&replay->participation_numbers, participant->event,
                       (int64_t)replay->participations.count);
        ARRAY_PUSH(replay->participations,
                   (Participation){(uint32_t)replay->lateness.count, all_arrived, released, last});
        if (!kind_is_work(event_kind(replay->trace, participant->event)))
            ARRAY_PUSH(gathering->host_participants, participant->event);
    }
    ARRAY_PUSH(replay->lateness, 0);
}

static int64_t usual_lag(NumberArray *lags, int64_t fallback)
{
    int64_t median = lags->count ? sort_median(lags->items, lags->count) : fallback;
    ARRAY_FREE(*lags);
    return CLAMP(median, 0, LONGEST_START_DELAY);
}

static void measure_lags(Replay *replay, const Selection *whole)
{
    const Trace *trace = replay->trace;
    NumberArray after_launch = {0};
    NumberArray after_work = {0};
    /* Odd, so as not to fall into step with what repeats. */
    size_t stride = trace_count(trace, WORK_KINDS) / LAG_SAMPLES | 1;
    for (Walk walk = walk_start(whole, WORK_KINDS); walk_next(&walk);) {
        EventId work = walk.event;
        if ((work - walk.track->first + 1) % stride || work == walk.track->first ||
            event_link(trace, work) == NO_EVENT)
            continue;
        int64_t start = trace->events.start[work];
        int64_t stream_free = event_end(trace, work - 1);
        int64_t launched = launch_moment(trace, work, stream_free);
        if (launched > stream_free)
            ARRAY_PUSH(after_launch, start - launched);
        else if (launched + LONGEST_START_DELAY < stream_free && start >= stream_free)
            ARRAY_PUSH(after_work, start - stream_free);
    }
    replay->launch_lag = usual_lag(&after_launch, USUAL_LAUNCH_LAG);
    replay->stream_lag = usual_lag(&after_work, USUAL_STREAM_LAG);
}

static bool ends_in_launch(const Trace *trace, EventId work)
{
    return event_end(trace, work) <= event_end(trace, event_link(trace, work));
}

static bool do_launches_block(const Selection *whole)
{
    int64_t count = 0;
    int64_t blocked = 0;
    for (Walk walk = walk_start(whole, KINDS(KIND_KERNEL));
         walk_next(&walk) && count < LAG_SAMPLES;) {
        EventId launch = event_link(whole->trace, walk.event);
        if (launch == NO_EVENT || event_kind(whole->trace, launch) != KIND_API)
            continue;
        count++;
        blocked += ends_in_launch(whole->trace, walk.event);
    }
    return ratio(blocked, count) >= LEAST_BLOCKING_SHARE;
}

static void find_launches(const Selection *whole, uint64_t *launches, uint64_t *self_awaiting)
{
    const Trace *trace = whole->trace;
    bool all_block = do_launches_block(whole);
    for (Walk walk = walk_start(whole, WORK_KINDS); walk_next(&walk);) {
        EventId launch = event_link(trace, walk.event);
        if (launch == NO_EVENT)
            continue;
        bitset_add(launches, launch);
        if (all_block ||
            (event_kind(trace, walk.event) == KIND_MEMCPY && copy_blocks_host(trace, walk.event)))
            bitset_add(self_awaiting, launch);
    }
}

Replay *replay_new(const Catalog *catalog, Progress *progress)
{
    const Trace *trace = catalog->trace;
    trace_require(trace, (Demand){KINDS(KIND_SYNC), 0});
    Replay *replay = memory_allocate(1, sizeof *replay);
    *replay = (Replay){.catalog = catalog, .trace = trace, .progress = progress};
    Subset everything = subset_of_everything(catalog);
    Selection whole = selection_of(&everything, ALL_TIME, progress);
    Gathering gathering = {.replay = replay};
    collectives_visit(&whole, add_collective, &gathering);
    replay_find_clocks(replay, &gathering.host_participants);
    measure_lags(replay, &whole);

    AUTO_FREE uint64_t *launches = bitset_new(trace->events.count);
    AUTO_FREE uint64_t *self_awaiting = bitset_new(trace->events.count);
    find_launches(&whole, launches, self_awaiting);
    if (!progress_cancelled(progress))
        replay_order(replay, launches, self_awaiting);
    ARRAY_FREE(gathering.host_participants);
    return replay;
}

Replay *replay_copy(const Replay *original)
{
    Replay *copy = memory_copy(original, 1, sizeof *copy);
    copy->is_copy = true;
    copy->starts = copy->ends = NULL;
    ARRAY_UNSHARE(copy->lateness);
    ARRAY_UNSHARE(copy->clocks);
    FOR_EACH (Clock, clock, copy->clocks)
        *clock = (Clock){.leader = clock->leader};
    return copy;
}

static void free_graph(Replay *replay)
{
    ARRAY_FREE(replay->nodes);
    ARRAY_FREE(replay->participations);
    number_map_free(&replay->participation_numbers);
    memory_free(replay->track_clocks);
    memory_free(replay->process_clocks);
}

void replay_free(Replay *replay)
{
    if (!replay)
        return;
    if (!replay->is_copy)
        free_graph(replay);
    FOR_EACH (Clock, clock, replay->clocks) {
        ARRAY_FREE(clock->paces);
        ARRAY_FREE(clock->points);
    }
    ARRAY_FREE(replay->clocks);
    ARRAY_FREE(replay->lateness);
    memory_free(replay->starts);
    memory_free(replay->ends);
    memory_free(replay);
}
