/* Decides which threads keep one clock. */
#include "model.h"

/* Sets of tracks, each known by one of its members. */
typedef struct {
    uint32_t *parents; /* NO_TRACK for a thread that is in no set */
} ThreadSets;

static uint32_t set_of(ThreadSets *sets, uint32_t track)
{
    if (sets->parents[track] == NO_TRACK)
        sets->parents[track] = track;
    while (sets->parents[track] != track)
        track = sets->parents[track] = sets->parents[sets->parents[track]];
    return track;
}

static void join(ThreadSets *sets, uint32_t first, uint32_t second)
{
    uint32_t root = set_of(sets, first);
    sets->parents[set_of(sets, second)] = root;
}

/* `launch_counts` has one for each track. */
static void join_launchers(ThreadSets *sets, const Trace *trace, const Track *stream,
                           int64_t *launch_counts)
{
    const Track *thread = NULL;
    for (EventId work = stream->first; work < stream->end; work++) {
        EventId launch = event_link(trace, work);
        if (launch == NO_EVENT)
            continue;
        const Track *last = thread;
        thread = event_track_guessed(trace, launch, last);
        if (thread != last)
            join(sets, track_index(trace, last && last->process == thread->process ? last : thread),
                 track_index(trace, thread));
        launch_counts[track_index(trace, thread)]++;
    }
}

static void join_main_thread(ThreadSets *sets, const Catalog *catalog, const Track *track)
{
    uint32_t main_thread = catalog_main_thread(catalog, track->process);
    uint32_t own = track_index(catalog->trace, track);
    join(sets, main_thread == NO_TRACK ? own : main_thread, own);
}

/* A process is led by its main thread if that has a clock, and else by the thread that launches
 * most. */
static void choose_leaders(Replay *replay, const int64_t *launch_counts)
{
    const Trace *trace = replay->trace;
    for (uint32_t i = 0; i < trace->processes.count; i++) {
        const Process *process = &trace->processes.items[i];
        uint32_t leader = catalog_main_thread(replay->catalog, i);
        bool has_leader = leader != NO_TRACK && replay->track_clocks[leader] != NO_CLOCK;
        for (uint32_t track = process->first_track; track < process->end_track && !has_leader;
             track++)
            if (leader == NO_TRACK || launch_counts[track] > launch_counts[leader])
                leader = track;
        replay->process_clocks[i] = leader == NO_TRACK ? NO_CLOCK : replay->track_clocks[leader];
        for (uint32_t track = process->first_track;
             track < process->end_track && replay->process_clocks[i] != NO_CLOCK; track++)
            if (replay->track_clocks[track] != NO_CLOCK)
                replay->clocks.items[replay->track_clocks[track]].leader =
                    replay->process_clocks[i];
    }
}

static void number_clocks(Replay *replay, ThreadSets *sets)
{
    uint32_t count = (uint32_t)replay->trace->tracks.count;
    for (uint32_t track = 0; track < count; track++) {
        bool is_root = sets->parents[track] == track;
        replay->track_clocks[track] = is_root ? (uint32_t)replay->clocks.count : NO_CLOCK;
        if (is_root)
            ARRAY_PUSH(replay->clocks, (Clock){.leader = replay->track_clocks[track]});
    }
    for (uint32_t track = 0; track < count; track++)
        if (sets->parents[track] != NO_TRACK)
            replay->track_clocks[track] = replay->track_clocks[set_of(sets, track)];
}

void replay_find_clocks(Replay *replay, const IndexArray *host_participants)
{
    const Trace *trace = replay->trace;
    size_t count = trace->tracks.count;
    ThreadSets sets = {memory_allocate(count, sizeof(uint32_t))};
    AUTO_FREE int64_t *launch_counts = memory_zeroed(count, sizeof *launch_counts);
    for (size_t i = 0; i < count; i++)
        sets.parents[i] = NO_TRACK;
    FOR_EACH (const Track, track, trace->tracks) {
        if (track->type == TRACK_STREAM)
            join_launchers(&sets, trace, track, launch_counts);
        else if (catalog_is_autograd_thread(replay->catalog, track))
            join_main_thread(&sets, replay->catalog, track);
    }
    for (size_t i = 0; i < host_participants->count; i++)
        join_main_thread(&sets, replay->catalog, event_track(trace, host_participants->items[i]));
    replay->track_clocks = memory_allocate(count, sizeof *replay->track_clocks);
    replay->process_clocks =
        memory_allocate(trace->processes.count, sizeof *replay->process_clocks);
    number_clocks(replay, &sets);
    choose_leaders(replay, launch_counts);
    memory_free(sets.parents);
}
