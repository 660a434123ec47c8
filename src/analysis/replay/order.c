/* Sweeps through the recording in order of time, and lists the nodes as it meets them. */
#include "sweep.h"

/* CUDA queues about a thousand commands, and a launch may be several. A launch with so many before
 * it that takes longer than launches do has waited for room. */
enum { FULL_QUEUE = 256 };
#define LONGEST_FREE_LAUNCH (15 * MICROSECOND)
/* Clocks differ by less in a recording that can be trusted, so a later launch is not this work's.
 */
#define LATEST_LAUNCH MILLISECOND

/* At one time they happen in this order. */
typedef enum { WORK_ENDS, CALL_RETURNS, CALL_BEGINS, WORK_BEGINS } SweepEventType;

typedef struct {
    int64_t time;
    SweepEventType what;
    uint32_t track;
    EventId event;
    unsigned flags; /* for the node */
} SweepEvent;

typedef struct {
    SweepState sweep;
    ARRAY(SweepEvent) heap; /* the earliest on top */
    uint64_t *begun;        /* a bit for each launch that has had work begin */
} Ordering;

static bool is_earlier(const SweepEvent *first, const SweepEvent *second)
{
    if (first->time != second->time)
        return first->time < second->time;
    return first->what != second->what ? first->what < second->what : first->event < second->event;
}

static ALWAYS_INLINE void expect(Ordering *ordering, SweepEvent next)
{
    ARRAY_RESERVE(ordering->heap, ordering->heap.count + 1);
    SweepEvent *heap = ordering->heap.items;
    size_t place = ordering->heap.count++;
    for (; place && is_earlier(&next, &heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = next;
}

static SweepEvent take_earliest(Ordering *ordering)
{
    SweepEvent *heap = ordering->heap.items;
    SweepEvent earliest = heap[0];
    size_t count = --ordering->heap.count;
    size_t place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && is_earlier(&heap[child + 1], &heap[child]);
        if (!is_earlier(&heap[child], &heap[count]))
            break;
        heap[place] = heap[child];
    }
    heap[place] = heap[count];
    return earliest;
}

static void add_node(SweepState *sweep, NodeType type, const SweepEvent *next, unsigned flags)
{
    enum { CLOCK_MASK = 0xFFFFFF, NIBBLE = 0xF };
    uint32_t clock = sweep->replay->track_clocks[next->track];
    ARRAY_PUSH(sweep->replay->nodes,
               (Node){next->event, clock & CLOCK_MASK, type & NIBBLE, flags & NIBBLE});
}

static void expect_next_call(Ordering *ordering, uint32_t thread)
{
    TrackState *state = &ordering->sweep.tracks[thread];
    if (state->next == state->events.count)
        return;
    EventId call = state->events.items[state->next++];
    expect(ordering,
           (SweepEvent){ordering->sweep.trace->events.start[call], CALL_BEGINS, thread, call, 0});
}

/* Where the GPU's clock is a little behind, work seems to start before its launch. It is then put
 * off, and its stream with it. */
static void expect_next_work(Ordering *ordering, uint32_t stream, int64_t now)
{
    const Trace *trace = ordering->sweep.trace;
    const Track *track = &trace->tracks.items[stream];
    TrackState *state = &ordering->sweep.tracks[stream];
    if (state->next == track->end - track->first)
        return;
    EventId work = state->events.count ? state->events.items[state->next]
                                       : track->first + (EventId)state->next;
    state->next++;
    SweepEvent next = {MAX(trace->events.start[work], now), WORK_BEGINS, stream, work, 0};
    EventId launch = event_link(trace, work);
    if (launch != NO_EVENT &&
        trace->events.start[launch] - trace->events.start[work] <= LATEST_LAUNCH) {
        next.time = MAX(next.time, trace->events.start[launch]);
        next.flags = FOLLOWS_LAUNCH;
    }
    expect(ordering, next);
}

/* Whether a thread began or ended anything in this time, apart from blocked calls of the system. */
static bool is_active(const Trace *trace, uint32_t thread, Range time)
{
    const Track *track = &trace->tracks.items[thread];
    for (uint32_t i = 0; i < track->row_count; i++) {
        Row row = row_touching(trace, &trace->rows.items[track->first_row + i], time);
        for (EventId event = row.first; event < row.end; event++)
            if (event_kind(trace, event) != KIND_OTHER &&
                (trace->events.start[event] > time.start || event_end(trace, event) < time.end))
                return true;
    }
    return false;
}

/* A thread that has been in nothing for long was waiting to be given something to do, if its
 * process's leading thread did anything meanwhile. */
static bool wakes(const SweepState *sweep, const SweepEvent *next)
{
    const Trace *trace = sweep->trace;
    uint32_t clock = sweep->replay->track_clocks[next->track];
    uint32_t leader = sweep->replay->clocks.items[clock].leader;
    Range silence = {sweep->clocks[clock].time, next->time};
    if (leader == clock || range_length(silence) < SHORTEST_STALL)
        return false;
    EventId outermost = next->event;
    while (event_link(trace, outermost) != NO_EVENT)
        outermost = event_link(trace, outermost);
    uint32_t main_thread =
        catalog_main_thread(sweep->replay->catalog, trace->tracks.items[next->track].process);
    return trace->events.start[outermost] > silence.start &&
           (sweep->clocks[leader].time > silence.start ||
            (main_thread != NO_TRACK && is_active(trace, main_thread, silence)));
}

static bool is_participant(const SweepState *sweep, EventId event)
{
    Kind kind = event_kind(sweep->trace, event);
    bool may_be = kind_is_work(kind) ? catalog_class(sweep->replay->catalog, event) == CLASS_COMM
                                     : kind != KIND_API;
    return may_be && replay_participation(sweep->replay, event);
}

static void begin_call(Ordering *ordering, const SweepEvent *next)
{
    SweepState *sweep = &ordering->sweep;
    EventId call = next->event;
    uint32_t clock = sweep->replay->track_clocks[next->track];
    ProcessState *process = &sweep->processes[sweep->trace->tracks.items[next->track].process];
    unsigned flags = is_participant(sweep, call) ? IS_PARTICIPANT : 0;
    add_node(sweep,
             !is_blocked_call(sweep->trace, call) && wakes(sweep, next) ? NODE_WAKE : NODE_CALL,
             next, flags);
    sweep->clocks[clock].time = next->time;
    bool waits = flags || is_blocked_call(sweep->trace, call) ||
                 bitset_has(sweep->self_awaiting, call) ||
                 sweep->awaited[sweep->trace->events.name[call]];
    if (!waits && process->queued >= FULL_QUEUE &&
        sweep->trace->events.duration[call] > LONGEST_FREE_LAUNCH)
        flags = WAS_QUEUED;
    if (waits || flags)
        expect(ordering, (SweepEvent){return_moment(sweep->replay, call, flags), CALL_RETURNS,
                                      next->track, call, flags});
    process->queued += bitset_has(sweep->launches, call) && !bitset_has(ordering->begun, call);
    expect_next_call(ordering, next->track);
}

static void return_from_call(SweepState *sweep, const SweepEvent *next)
{
    ClockState *clock = &sweep->clocks[sweep->replay->track_clocks[next->track]];
    int64_t released = sweep_add_call_needs(sweep, next->track, next->event);
    if (released == -TIME_LIMIT && !(next->flags & IS_PARTICIPANT))
        return;
    if (next->flags & IS_PARTICIPANT)
        released = replay_participation(sweep->replay, next->event)->all_arrived;
    add_node(sweep, NODE_RETURN, next, next->flags | (released > clock->time ? WAS_HELD : 0));
    clock->time = next->time;
}

static void note_launched(Ordering *ordering, const SweepEvent *next)
{
    SweepState *sweep = &ordering->sweep;
    const Trace *trace = sweep->trace;
    EventId launch = event_link(trace, next->event);
    TrackState *stream = &sweep->tracks[next->track];
    stream->launcher = event_track_guessed(trace, launch, stream->launcher);
    uint32_t thread = track_index(trace, stream->launcher);
    sweep->processes[stream->launcher->process].queued -=
        (next->flags & FOLLOWS_LAUNCH) && !bitset_has(ordering->begun, launch);
    bitset_add(ordering->begun, launch);
    if (bitset_has(sweep->self_awaiting, launch))
        sweep->tracks[thread].last = next->event;
    EventId *last = &sweep->clocks[sweep->replay->track_clocks[thread]].last_work;
    if (*last == NO_EVENT ||
        trace->events.start[event_link(trace, *last)] <= trace->events.start[launch])
        *last = next->event;
}

static void begin_work(Ordering *ordering, const SweepEvent *next)
{
    SweepState *sweep = &ordering->sweep;
    const Trace *trace = sweep->trace;
    EventId work = next->event;
    TrackState *stream = &sweep->tracks[next->track];
    bool has_rows = stream->events.count > 0;
    bool has_previous = has_rows ? work > trace->rows.items[event_row(trace, work)].first
                                 : stream->last != NO_EVENT;
    unsigned participant = is_participant(sweep, work) ? IS_PARTICIPANT : 0;
    /* Work that overlaps on a stream still starts in its order. */
    if (has_rows && stream->last != NO_EVENT && !(has_previous && stream->last == work - 1))
        sweep_add_need(sweep, stream->last);
    sweep_add_work_needs(sweep, next->track, work);
    add_node(sweep, NODE_WORK, next,
             next->flags | participant | (has_previous ? FOLLOWS_PREVIOUS : 0));
    if (event_link(trace, work) != NO_EVENT)
        note_launched(ordering, next);
    stream->last = work;
    if (!stream->is_unsynchronized)
        ARRAY_PUSH(sweep->processes[stream->process].unsynchronized, next->track);
    stream->is_unsynchronized = true;
    expect(ordering, (SweepEvent){MAX(event_end(trace, work), next->time), WORK_ENDS, next->track,
                                  work, participant});
    expect_next_work(ordering, next->track, next->time);
}

static void end_work(SweepState *sweep, const SweepEvent *next)
{
    if (next->flags & IS_PARTICIPANT)
        add_node(sweep, NODE_FINISH, next, 0);
    sweep->processes[sweep->tracks[next->track].process].last_ended = next->event;
}

static void list_calls(SweepState *sweep, const Track *thread, IndexArray *calls)
{
    const Trace *trace = sweep->trace;
    for (EventId event = thread->first; event < thread->end; event++)
        if (bitset_has(sweep->launches, event) || sweep->awaited[trace->events.name[event]] ||
            is_participant(sweep, event) || is_blocked_call(trace, event))
            ARRAY_PUSH(*calls, event);
    trace_sort_by_start(trace, calls->items, calls->count);
}

static void start_stream(SweepState *sweep, uint32_t index)
{
    const Trace *trace = sweep->trace;
    const Track *track = &trace->tracks.items[index];
    TrackState *state = &sweep->tracks[index];
    EventId launch = track->end > track->first ? event_link(trace, track->end - 1) : NO_EVENT;
    if (launch != NO_EVENT)
        state->process = event_track(trace, launch)->process;
    ARRAY_PUSH(sweep->processes[state->process].streams, index);
    for (EventId work = track->first; work < track->end && track->row_count > 1; work++)
        ARRAY_PUSH(state->events, work);
    trace_sort_by_start(trace, state->events.items, state->events.count);
}

static void start_tracks(Ordering *ordering)
{
    SweepState *sweep = &ordering->sweep;
    for (uint32_t i = 0; i < sweep->trace->tracks.count; i++) {
        const Track *track = &sweep->trace->tracks.items[i];
        sweep->tracks[i] = (TrackState){.process = track->process, .last = NO_EVENT};
        if (track->type == TRACK_STREAM) {
            start_stream(sweep, i);
            expect_next_work(ordering, i, -TIME_LIMIT);
        } else if (sweep->replay->track_clocks[i] != NO_CLOCK) {
            list_calls(sweep, track, &sweep->tracks[i].events);
            expect_next_call(ordering, i);
        }
    }
}

static SweepState start_sweep(Replay *replay, const uint64_t *launches,
                              const uint64_t *self_awaiting)
{
    const Trace *trace = replay->trace;
    SweepState sweep = {replay,
                        trace,
                        launches,
                        self_awaiting,
                        memory_zeroed(names_count(&trace->names), 1),
                        memory_allocate(trace->tracks.count, sizeof(TrackState)),
                        memory_allocate(trace->processes.count, sizeof(ProcessState)),
                        memory_allocate(replay->clocks.count, sizeof(ClockState))};
    for (NameId name = 0; name < names_count(&trace->names); name++)
        if (trace->names.kinds.items[name] & KINDS(KIND_API))
            sweep.awaited[name] = (uint8_t)framework_awaits(text_of(trace_text(trace, name)));
    for (size_t i = 0; i < trace->processes.count; i++)
        sweep.processes[i] = (ProcessState){.last_ended = NO_EVENT};
    for (size_t i = 0; i < replay->clocks.count; i++)
        sweep.clocks[i] = (ClockState){trace->extent.start, NO_EVENT};
    return sweep;
}

static void free_sweep(SweepState *sweep)
{
    for (size_t i = 0; i < sweep->trace->tracks.count; i++) {
        ARRAY_FREE(sweep->tracks[i].events);
        ARRAY_FREE(sweep->tracks[i].waits);
    }
    for (size_t i = 0; i < sweep->trace->processes.count; i++) {
        ARRAY_FREE(sweep->processes[i].waits);
        ARRAY_FREE(sweep->processes[i].streams);
        ARRAY_FREE(sweep->processes[i].unsynchronized);
    }
    memory_free(sweep->tracks);
    memory_free(sweep->processes);
    memory_free(sweep->clocks);
    memory_free(sweep->awaited);
}

void replay_order(Replay *replay, const uint64_t *launches, const uint64_t *self_awaiting)
{
    Ordering ordering = {.sweep = start_sweep(replay, launches, self_awaiting),
                         .begun = bitset_new(replay->trace->events.count)};
    start_tracks(&ordering);
    sweep_read_stream_waits(&ordering.sweep);
    while (ordering.heap.count && !progress_cancelled(replay->progress)) {
        SweepEvent next = take_earliest(&ordering);
        if (next.what == CALL_BEGINS)
            begin_call(&ordering, &next);
        else if (next.what == CALL_RETURNS)
            return_from_call(&ordering.sweep, &next);
        else if (next.what == WORK_BEGINS)
            begin_work(&ordering, &next);
        else
            end_work(&ordering.sweep, &next);
    }
    free_sweep(&ordering.sweep);
    ARRAY_FREE(ordering.heap);
    memory_free(ordering.begun);
}
