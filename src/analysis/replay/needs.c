/* Works out which GPU work a waiting call, or work on another stream, waited for. */
#include "gpuscope/base/search.h"
#include "sweep.h"

/* The GPU's clock may be this much ahead of the host's. */
#define CLOCK_SLACK (50 * MICROSECOND)
/* From the end of work, through the thread that waited for it, to one that this wakes. */
#define LONGEST_HANDOVER (200 * MICROSECOND)
/* A record that names no stream is taken to mean all, which among more would be a wild guess. */
enum { MOST_STREAMS_TO_AWAIT = 32 };

static int64_t launch_time(const Trace *trace, EventId work)
{
    EventId launch = event_link(trace, work);
    return launch == NO_EVENT ? -TIME_LIMIT : trace->events.start[launch];
}

static int64_t stream_key(uint32_t process, uint32_t id_plus_one)
{
    return (int64_t)((uint64_t)process << 32 | id_plus_one);
}

static uint32_t stream_of(const NumberMap *streams, uint32_t process, uint32_t id_plus_one)
{
    return (uint32_t)number_map_get(streams, stream_key(process, id_plus_one), NO_TRACK);
}

static int compare_waits(const void *first, const void *second)
{
    return COMPARE(((const RecordedWait *)first)->time, ((const RecordedWait *)second)->time);
}

void sweep_read_stream_waits(SweepState *sweep)
{
    const Trace *trace = sweep->trace;
    AUTO(number_map_free) NumberMap streams = {0};
    FOR_EACH (const Track, track, trace->tracks)
        if (track->type == TRACK_STREAM)
            number_map_set(&streams, stream_key(track->process, (uint32_t)track->id + 1),
                           track_index(trace, track));
    Subset everything = subset_of_everything(sweep->replay->catalog);
    Selection whole = selection_of(&everything, ALL_TIME, NULL);
    for (Walk walk = walk_start(&whole, KINDS(KIND_SYNC)); walk_next(&walk);) {
        const Payload *payload = event_payload(trace, walk.event);
        uint32_t waiting = stream_of(&streams, walk.track->process, payload->waiting_stream);
        uint32_t awaited = stream_of(&streams, walk.track->process, payload->awaited_stream);
        bool awaits_idle_stream = payload->awaited_stream && awaited == NO_TRACK;
        EventId record = event_record_of(trace, walk.event);
        RecordedWait wait = {trace->events.start[walk.event],
                             trace->events.start[record == NO_EVENT ? walk.event : record], awaited,
                             payload->awaited_gpu - 1};
        if (payload->waiting_stream && waiting != NO_TRACK && !awaits_idle_stream)
            ARRAY_PUSH(sweep->tracks[waiting].waits, wait);
        else if (!payload->waiting_stream &&
                 (wait.gpu >= 0 || (awaited != NO_TRACK && record != NO_EVENT)))
            ARRAY_PUSH(sweep->processes[walk.track->process].waits, wait);
    }
    for (size_t i = 0; i < trace->tracks.count; i++)
        ARRAY_SORT(sweep->tracks[i].waits, compare_waits);
    for (size_t i = 0; i < trace->processes.count; i++)
        ARRAY_SORT(sweep->processes[i].waits, compare_waits);
}

/* An event lies after the last work that was launched before it was recorded, and that had ended in
 * time. Returns the end of that work, or -TIME_LIMIT. */
static int64_t need_stream(SweepState *sweep, uint32_t stream, int64_t asked_at, int64_t start)
{
    const Trace *trace = sweep->trace;
    const Row *row = &trace->rows.items[trace->tracks.items[stream].first_row];
    EventId last = sweep->tracks[stream].last;
    if (last == NO_EVENT)
        return -TIME_LIMIT;
    size_t end = row->first;
    BINARY_SEARCH(end, row->end,
                  launch_time(trace, (EventId)probe) <= asked_at &&
                      event_end(trace, (EventId)probe) <= start &&
                      (probe == last || trace->events.start[probe] < trace->events.start[last]));
    if (end == row->first)
        return -TIME_LIMIT;
    sweep_add_need(sweep, (EventId)end - 1);
    return event_end(trace, (EventId)end - 1);
}

/* Returns when the last of that work ended, or -TIME_LIMIT. */
static int64_t add_recorded_needs(SweepState *sweep, uint32_t stream, EventId work)
{
    TrackState *own = &sweep->tracks[stream];
    const IndexArray *streams = &sweep->processes[own->process].streams;
    int64_t start = sweep->trace->events.start[work];
    int64_t latest = -TIME_LIMIT;
    const RecordedWait *vague = NULL;
    for (; own->next_wait < own->waits.count &&
           own->waits.items[own->next_wait].time <= launch_time(sweep->trace, work);
         own->next_wait++) {
        const RecordedWait *wait = &own->waits.items[own->next_wait];
        if (wait->awaited == NO_TRACK)
            vague = wait;
        if (wait->awaited == NO_TRACK || wait->awaited == stream)
            continue;
        int64_t end = need_stream(sweep, wait->awaited, wait->recorded, start);
        latest = MAX(latest, end);
    }
    for (size_t i = 0; vague && i < streams->count && streams->count <= MOST_STREAMS_TO_AWAIT; i++)
        if (streams->items[i] != stream)
            need_stream(sweep, streams->items[i], vague->time, start);
    return latest;
}

/* Work that was ready, and started only after other work had ended, is taken to have waited for it.
 */
void sweep_add_work_needs(SweepState *sweep, uint32_t stream, EventId work)
{
    const Trace *trace = sweep->trace;
    const TrackState *own = &sweep->tracks[stream];
    int64_t ready = own->waits.count ? add_recorded_needs(sweep, stream, work) : -TIME_LIMIT;
    EventId other = sweep->processes[own->process].last_ended;
    if (other == NO_EVENT || other == own->last)
        return;
    if (own->last != NO_EVENT)
        ready = MAX(ready, event_end(trace, own->last));
    if (event_link(trace, work) != NO_EVENT)
        ready = MAX(ready, launch_moment(trace, work, event_end(trace, other)));
    int64_t start = trace->events.start[work];
    if (event_end(trace, other) > ready && event_end(trace, other) <= start &&
        start - ready > LONGEST_START_DELAY)
        sweep_add_need(sweep, other);
}

/* Work that was launched after the call began, or that outlasted it, was not waited for. */
static int64_t need_if_awaited(SweepState *sweep, EventId work, Range call)
{
    const Trace *trace = sweep->trace;
    if (work == NO_EVENT || launch_time(trace, work) > call.start ||
        event_end(trace, work) > call.end + CLOCK_SLACK)
        return -TIME_LIMIT;
    sweep_add_need(sweep, work);
    return event_end(trace, work);
}

/* `gpu` is the device's number, or -1 for any. */
static int64_t need_device(SweepState *sweep, ProcessState *process, Range call, int64_t gpu)
{
    const Trace *trace = sweep->trace;
    int64_t latest = -TIME_LIMIT;
    size_t kept = 0;
    for (size_t i = 0; i < process->unsynchronized.count; i++) {
        uint32_t track = process->unsynchronized.items[i];
        if (gpu >= 0 && trace->gpus.items[trace->tracks.items[track].gpu].number != gpu) {
            process->unsynchronized.items[kept++] = track;
            continue;
        }
        int64_t end = need_if_awaited(sweep, sweep->tracks[track].last, call);
        latest = MAX(latest, end);
        sweep->tracks[track].is_unsynchronized = false;
    }
    process->unsynchronized.count = kept;
    return latest;
}

/* The record that begins within a call, and is of a wait of its kind; or NULL. */
static const RecordedWait *record_of_call(const ProcessState *process, Range call, Awaited awaited)
{
    const RecordedWait *waits = process->waits.items;
    size_t first = 0;
    BINARY_SEARCH(first, process->waits.count, waits[probe].time < call.start);
    if (first == process->waits.count || waits[first].time > call.end)
        return NULL;
    return awaited == (waits[first].gpu >= 0 ? AWAITS_DEVICE : AWAITS_EVENT) ? &waits[first] : NULL;
}

/* Threads that take turns on a GPU wake each other when their work has ended. */
static int64_t need_other_thread(SweepState *sweep, uint32_t thread, EventId last, Range call)
{
    const Trace *trace = sweep->trace;
    if (last == NO_EVENT || event_link(trace, last) == NO_EVENT ||
        call.end - event_end(trace, last) > LONGEST_HANDOVER ||
        clock_of_call(sweep->replay, event_link(trace, last)) ==
            sweep->replay->track_clocks[thread])
        return -TIME_LIMIT;
    sweep_add_need(sweep, last);
    return event_end(trace, last);
}

int64_t sweep_add_call_needs(SweepState *sweep, uint32_t thread, EventId call)
{
    const Trace *trace = sweep->trace;
    ProcessState *process = &sweep->processes[trace->tracks.items[thread].process];
    Range time = event_range(trace, call);
    if (is_blocked_call(trace, call) && !replay_participation(sweep->replay, call))
        return need_other_thread(sweep, thread, process->last_ended, time);
    if (bitset_has(sweep->self_awaiting, call)) {
        EventId own = sweep->tracks[thread].last;
        if (own != NO_EVENT && event_link(trace, own) == call) {
            sweep_add_need(sweep, own);
            return event_end(trace, own);
        }
        /* Its copy is yet to begin, but it may have waited for all that came before. */
        if (process->queued > 1 || range_length(time) <= CLOCK_SLACK)
            return -TIME_LIMIT;
    }
    Awaited awaited = (Awaited)sweep->awaited[trace->events.name[call]];
    const RecordedWait *record = record_of_call(process, time, awaited);
    if (record && awaited == AWAITS_EVENT)
        return need_stream(sweep, record->awaited, record->recorded, time.end + CLOCK_SLACK);
    int64_t latest = -TIME_LIMIT;
    if (awaited == AWAITS_DEVICE)
        latest = need_device(sweep, process, time, record ? record->gpu : -1);
    /* ROCm may number a device differently in a record and in its work. */
    if (record && latest > -TIME_LIMIT)
        return latest;
    /* A thread usually waits for the stream that it has just used. */
    if (awaited == AWAITS_STREAM)
        latest = need_if_awaited(
            sweep, sweep->clocks[sweep->replay->track_clocks[thread]].last_work, time);
    /* Whatever the call names, it returned when the last work before that ended. */
    EventId last = process->last_ended;
    if (event_kind(trace, call) != KIND_API || last == NO_EVENT ||
        event_end(trace, last) <= MAX(time.start, latest))
        return latest;
    int64_t end = need_if_awaited(sweep, last, time);
    return MAX(latest, end);
}
