/* Moves everything in a trace that has a time. */
#include "gpuscope/trace/counter.h"
#include "model.h"

/* A recorded moment of a GPU moves with the last work that began by then, but not past the next. */
static int64_t replay_gpu_time(const Replay *replay, const Gpu *gpu, int64_t time)
{
    const Trace *trace = replay->trace;
    size_t begun = trace_count_starting_before(trace, gpu->work, gpu->work_count, time + 1);
    int64_t next = begun < gpu->work_count ? replay->starts[gpu->work[begun]] : TIME_LIMIT;
    if (!begun)
        return gpu->work_count ? next - (trace->events.start[gpu->work[0]] - time) : time;
    EventId last = gpu->work[begun - 1];
    int64_t moved = time_within(event_range(trace, last), replay_work_time(replay, last), time);
    return time > event_end(trace, last) ? MIN(moved, MAX(next, replay->ends[last])) : moved;
}

static int64_t track_time(const Replay *replay, const Track *track, int64_t time)
{
    return track_is_on_gpu(track)
               ? replay_gpu_time(replay, &replay->trace->gpus.items[track->gpu], time)
               : replay_host_time(replay, track, time);
}

/* Whatever was worked out, the events of a row stay in order and apart. */
static void move_row(Replay *replay, const Row *row)
{
    const Trace *trace = replay->trace;
    const Track *track = &trace->tracks.items[row->track];
    int64_t reach = -TIME_LIMIT;
    for (EventId event = row->first; event < row->end; event++) {
        Range time = track->type == TRACK_STREAM
                         ? replay_work_time(replay, event)
                         : (Range){track_time(replay, track, trace->events.start[event]),
                                   track_time(replay, track, event_end(trace, event))};
        replay->starts[event] = MAX(time.start, reach);
        reach = replay->ends[event] = MAX(time.end, replay->starts[event]);
    }
}

static void move_tracks(const Replay *replay, Trace *moved)
{
    ARRAY_UNSHARE(moved->tracks);
    for (size_t i = 0; i < moved->tracks.count; i++) {
        const Track *recorded = &replay->trace->tracks.items[i];
        Track *track = &moved->tracks.items[i];
        ARRAY_UNSHARE(track->crossed);
        FOR_EACH (Crossed, crossed, track->crossed)
            crossed->rest = (Range){track_time(replay, recorded, crossed->rest.start),
                                    track_time(replay, recorded, crossed->rest.end)};
        if (track->by_start)
            track->by_start =
                memory_copy(track->by_start, track->end - track->first, sizeof(EventId));
    }
}

static void move_pauses(const Replay *replay, Trace *moved)
{
    ARRAY_UNSHARE(moved->gpus);
    for (size_t i = 0; i < moved->gpus.count; i++) {
        const Gpu *recorded = &replay->trace->gpus.items[i];
        Gpu *gpu = &moved->gpus.items[i];
        gpu->work = memory_copy(gpu->work, gpu->work_count, sizeof(EventId));
        ARRAY_UNSHARE(gpu->pauses);
        FOR_EACH (Range, pause, gpu->pauses)
            *pause = (Range){replay_gpu_time(replay, recorded, pause->start),
                             replay_gpu_time(replay, recorded, pause->end)};
    }
}

/* A host track of the rank, on whose clock its memory is allocated; NULL if it has none. */
static const Track *host_of_rank(const Replay *replay, int rank)
{
    const Trace *trace = replay->trace;
    for (uint32_t i = 0; i < trace->processes.count; i++) {
        uint32_t thread = catalog_main_thread(replay->catalog, i);
        if (trace->processes.items[i].rank == rank && replay->process_clocks[i] != NO_CLOCK &&
            thread != NO_TRACK)
            return &trace->tracks.items[thread];
    }
    return NULL;
}

/* What hardware counters would have measured cannot be told, so only those of memory are kept. */
static void move_counters(const Replay *replay, Trace *moved)
{
    memset(&moved->counters, 0, sizeof moved->counters);
    for (size_t i = 0; i < replay->trace->counters.count; i++) {
        Counter counter = replay->trace->counters.items[i];
        const Track *host = counter.unit == UNIT_BYTES ? host_of_rank(replay, counter.rank) : NULL;
        if (!host && !trace_is_memory_only(moved))
            continue;
        ARRAY_UNSHARE(counter.samples);
        memset(&counter.block_peaks, 0, sizeof counter.block_peaks);
        memset(&counter.block_areas, 0, sizeof counter.block_areas);
        FOR_EACH (Sample, sample, counter.samples)
            sample->time = host ? replay_host_time(replay, host, sample->time) : sample->time;
        counter_index(&counter);
        ARRAY_PUSH(moved->counters, counter);
    }
}

static void move_allocations(const Replay *replay, Trace *moved)
{
    ARRAY_UNSHARE(moved->allocations);
    for (uint32_t pool = 0; pool < moved->pools.count; pool++) {
        const Track *host = host_of_rank(replay, moved->pools.items[pool].rank);
        if (!host)
            continue;
        FOR_EACH (Allocation, own, moved->allocations)
            if (own->pool == pool)
                own->time = replay_host_time(replay, host, own->time);
    }
}

static void take_events(Replay *replay, Trace *moved)
{
    moved->events.start = replay->starts;
    moved->events.duration = replay->ends;
    replay->starts = replay->ends = NULL;
    moved->extent = moved->work_extent = NO_TIME;
    for (EventId event = 0; event < moved->events.count; event++) {
        moved->events.duration[event] -= moved->events.start[event];
        moved->extent = range_union(moved->extent, event_range(moved, event));
        if (kind_is_work(event_kind(moved, event)))
            moved->work_extent = range_union(moved->work_extent, event_range(moved, event));
    }
    size_t ids = trace_id_count(moved);
    moved->events.start = memory_resize(moved->events.start, ids, sizeof(int64_t));
    moved->events.duration = memory_resize(moved->events.duration, ids, sizeof(int64_t));
    for (EventId scope = (EventId)moved->events.count; scope < ids; scope++) {
        moved->events.start[scope] = moved->events.start[captured_replay(moved, scope)];
        moved->events.duration[scope] = 0;
    }
    FOR_EACH (Gpu, gpu, moved->gpus)
        trace_sort_by_start(moved, gpu->work, gpu->work_count);
    FOR_EACH (const Track, track, moved->tracks)
        if (track->by_start)
            trace_sort_by_start(moved, track->by_start, track->end - track->first);
}

Trace retimed_make(Replay *replay)
{
    Trace moved = *replay->trace;
    moved.samples = (HostSamples){0}; /* they were taken at the recorded times */
    ARRAY_FREE(replay->nodes);
    for (size_t i = 0; i < moved.rows.count; i++)
        move_row(replay, &moved.rows.items[i]);
    move_tracks(replay, &moved);
    move_pauses(replay, &moved);
    move_counters(replay, &moved);
    move_allocations(replay, &moved);
    take_events(replay, &moved);
    return moved;
}

void retimed_free(Trace *trace)
{
    FOR_EACH (Track, track, trace->tracks) {
        ARRAY_FREE(track->crossed);
        memory_free(track->by_start);
    }
    FOR_EACH (Gpu, gpu, trace->gpus) {
        ARRAY_FREE(gpu->pauses);
        memory_free(gpu->work);
    }
    FOR_EACH (Counter, counter, trace->counters)
        counter_free(counter);
    ARRAY_FREE(trace->tracks);
    ARRAY_FREE(trace->gpus);
    ARRAY_FREE(trace->counters);
    ARRAY_FREE(trace->allocations);
    memory_free(trace->events.start);
    memory_free(trace->events.duration);
}

/* NULL if the process has none. */
static const Track *busiest_stream(const Trace *trace, uint32_t process)
{
    const Track *busiest = NULL;
    FOR_EACH (const Track, track, trace->tracks)
        if (track->type == TRACK_STREAM && track->process == process &&
            (!busiest || track->end - track->first > busiest->end - busiest->first))
            busiest = track;
    return busiest;
}

/* An inferred step has no range, and moves with the work of its process's GPU. */
static const Track *track_of_spans(const Replay *replay, uint32_t process)
{
    const Trace *trace = replay->trace;
    const Track *stream =
        catalog_steps(replay->catalog)->is_inferred ? busiest_stream(trace, process) : NULL;
    if (stream)
        return stream;
    uint32_t thread = catalog_main_thread(replay->catalog, process);
    return &trace->tracks
                .items[thread == NO_TRACK ? trace->processes.items[process].first_track : thread];
}

Steps replay_steps(const Replay *replay)
{
    const Steps *recorded = catalog_steps(replay->catalog);
    const StepSpan *spans = recorded->spans.items;
    AUTO_FREE Range *times = memory_allocate(recorded->spans.count, sizeof *times);
    const Track *track = NULL;
    for (size_t i = 0; i < recorded->spans.count; i++) {
        if (!i || spans[i].process != spans[i - 1].process)
            track = track_of_spans(replay, spans[i].process);
        times[i].start = track_time(replay, track, spans[i].time.start);
        times[i].end = MAX(track_time(replay, track, spans[i].time.end), times[i].start);
    }
    return steps_retimed(recorded, replay->trace, times, replay->starts, replay->ends);
}

int64_t replay_step_time(const Replay *replay, const Selection *selection, const Periods *periods)
{
    /* A run that was cancelled has left some times unset. */
    if (progress_cancelled(replay->progress))
        return 0;
    if (periods->step_count) {
        AUTO(steps_free) Steps steps = replay_steps(replay);
        return periods_step_time_in(periods, &steps);
    }
    Range recorded = NO_TIME;
    Range replayed = NO_TIME;
    for (Walk walk = walk_start(selection, WORK_KINDS); walk_next(&walk);) {
        recorded = range_union(recorded, event_range(replay->trace, walk.event));
        replayed = range_union(replayed, replay_work_time(replay, walk.event));
    }
    return MAX(periods->length - range_length(recorded) + range_length(replayed), 0);
}
