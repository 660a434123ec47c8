/* Cuts a gap into entries: the host is to blame until it has launched what ends the gap. */
#include "gpuscope/base/search.h"
#include "sweep.h"

/* CUDA queues about this many launches, so a host can be no further ahead. */
enum { LONGEST_QUEUE = 1024 };

/* Takes in the waits that began by this time. Each adds what the GPU worked during it. */
static void note_waits(GpuSweep *sweep, int64_t time)
{
    const NamedTimes *waits = &sweep->process->waits;
    LostLead *lead = &sweep->lead;
    size_t next = sweep->next_wait;
    for (; next < waits->count && waits->items[next].time.start <= time; next++) {
        Range wait = waits->items[next].time;
        Covered from = coverage_until(sweep->coverage, wait.start);
        Covered until = coverage_until(sweep->coverage, wait.end);
        int64_t limit = wait.start - from.time[UNION_BUSY];
        if (next && from.starts - lead->work_begun <= LONGEST_QUEUE)
            limit = MAX(limit, lead->idle_limit);
        lead->idle_limit = limit + until.time[UNION_BUSY] - from.time[UNION_BUSY];
        lead->work_begun = until.starts;
    }
    sweep->next_wait = next;
}

static void emit_short_delay(GpuSweep *sweep, Range time)
{
    note_waits(sweep, time.start);
    if (sweep->next_wait && sweep->lead.idle_limit > sweep->idle &&
        (int64_t)sweep->walk.position - sweep->lead.work_begun <= LONGEST_QUEUE) {
        /* It goes on from the wait, which has been counted. */
        Range lost = {-TIME_LIMIT,
                      MIN(time.end, sweep->time + (sweep->lead.idle_limit - sweep->idle))};
        EventId wait = sweep->process->waits.items[sweep->next_wait - 1].event;
        emit_stretch(sweep, IN_LOST_LEAD, (HostStretch){lost, wait, false}, NULL);
    }
    emit(sweep, IN_LATE_LAUNCH, time);
}

/* Ends the stretch where its thread starts or stops waiting for a core, and says which it does. */
static Situation cut_at_core_wait(const GpuSweep *sweep, HostStretch *stretch)
{
    const Trace *trace = sweep->trace;
    if (!trace->samples.counts[SERIES_CORE])
        return IN_STALL;
    const Track *track =
        host_active_thread(sweep->accountant->selection->catalog, sweep->thread, stretch->event);
    const SampledThread *thread = samples_of_track(&trace->samples, track_index(trace, track));
    int64_t until = 0;
    bool waits = samples_core_state(thread, sweep->time, &until) == CORE_AWAITED;
    for (int64_t next = 0; until < stretch->time.end &&
                           (samples_core_state(thread, until, &next) == CORE_AWAITED) == waits;)
        until = next;
    stretch->time.end = MIN(stretch->time.end, until);
    return waits ? IN_CORE_WAIT : IN_STALL;
}

static void emit_stall(GpuSweep *sweep, Range delay, int64_t until)
{
    while (sweep->time < MIN(until, sweep->end)) {
        HostStretch stretch =
            host_activity_at(&sweep->accountant->activity, sweep->thread, delay, sweep->time);
        stretch.time = (Range){delay.start, MIN(stretch.time.end, until)};
        Situation situation = cut_at_core_wait(sweep, &stretch);
        emit_stretch(sweep, situation, stretch, NULL);
    }
}

/* Cuts the time in which the host is late at the events that causes name. What is left is a stall
 * or a short delay, unless no launch says that the host is late at all. */
static void emit_delay(GpuSweep *sweep, Range delay, bool is_known_late)
{
    const NamedTimes *list = &sweep->process->named;
    while (sweep->next_named < list->count &&
           list->items[sweep->next_named].time.end <= delay.start)
        sweep->next_named++;
    int64_t unnamed = range_length(delay);
    size_t end = sweep->next_named;
    for (; end < list->count && list->items[end].time.start < delay.end; end++)
        unnamed -= range_length(range_intersection(list->items[end].time, delay));
    for (size_t i = sweep->next_named; i <= end && sweep->time < sweep->end; i++) {
        Range before = {delay.start, i < end ? list->items[i].time.start : delay.end};
        if (!is_known_late)
            emit(sweep, IN_UNKNOWN_GAP, before);
        else if (unnamed >= SHORTEST_STALL)
            emit_stall(sweep, delay, before.end);
        else
            emit_short_delay(sweep, before);
        if (i == end)
            break;
        const NamedTime *named = &list->items[i];
        HostStretch stretch = {range_intersection(named->time, delay), named->event, false};
        emit_stretch(sweep, IN_NAMED_EVENT, emit_rank_wait(sweep, named->event, stretch),
                     cause_at(named->cause));
    }
}

static void follow_thread(GpuSweep *sweep, const Track *thread)
{
    sweep->thread = sweep->entry.thread = thread;
    const ProcessTimes *process = &sweep->accountant->processes[thread->process];
    if (process == sweep->process)
        return;
    /* Processes that share a GPU take turns, and only the last wait of each is looked at. */
    bool is_shared = sweep->process;
    sweep->process = process;
    sweep->next_named = sweep->next_wait = 0;
    BINARY_SEARCH(sweep->next_named, process->named.count,
                  process->named.items[probe].time.end <= sweep->walk.reach);
    BINARY_SEARCH(sweep->next_wait, is_shared ? process->waits.count : 0,
                  process->waits.items[probe].time.end < sweep->walk.reach);
    sweep->lead = (LostLead){-TIME_LIMIT, 0};
}

static bool runs_on_another_gpu(const Trace *trace, EventId next, int64_t time)
{
    const Track *own = event_track(trace, next);
    const Gpu *gpus = trace->gpus.items;
    size_t gpu = own->gpu;
    while (gpu > 0 && gpus[gpu - 1].rank == gpus[own->gpu].rank)
        gpu--;
    for (; gpu < trace->gpus.count && gpus[gpu].rank == gpus[own->gpu].rank; gpu++)
        for (const Track *track = &trace->tracks.items[gpus[gpu].first_track];
             gpu != own->gpu && track < trace->tracks.items + gpus[gpu].end_track; track++)
            if (track->type == TRACK_STREAM && track->process == own->process &&
                track_innermost(trace, track, time) != NO_EVENT)
                return true;
    return false;
}

static void emit_before_launched(GpuSweep *sweep, Range gap, EventId next)
{
    const Trace *trace = sweep->trace;
    EventId launch = event_link(trace, next);
    follow_thread(sweep, event_track_guessed(trace, launch, sweep->thread));
    Range rest = {host_late_until(trace, gap, next), gap.end};
    if (rest.start > sweep->time)
        emit_delay(sweep, (Range){gap.start, rest.start}, true);
    if (range_length(gap) < LONGEST_TURNAROUND)
        emit(sweep, IN_TURNAROUND, rest);
    else if (range_length(rest) && runs_on_another_gpu(trace, next, gap.end - LONGEST_TURNAROUND))
        emit(sweep, IN_STREAM_WAIT, rest);
    else
        emit(sweep, IN_UNKNOWN_GAP, rest);
}

/* The host is late after a GPU's last work only while a step goes on. Without any calls there are
 * no launches to go by, but the host's ranges still tell. */
static void emit_without_launch(GpuSweep *sweep, Range gap, EventId next)
{
    const Catalog *catalog = sweep->accountant->selection->catalog;
    const Steps *steps = catalog_steps(catalog);
    uint32_t thread = catalog_main_thread(catalog, steps->gpu_processes[sweep->entry.gpu]);
    bool has_calls = sweep->trace->kind_counts[KIND_API];
    Range delay = gap;
    if (has_calls) {
        SpanList list = steps_of_gpu(steps, sweep->entry.gpu);
        size_t ended = 0;
        BINARY_SEARCH(ended, next == NO_EVENT ? (size_t)(list.end - list.first) : 0,
                      list.first[probe].period.end <= gap.end);
        delay.end = ended ? list.first[ended - 1].period.end : gap.start;
    }
    if (thread != NO_TRACK && delay.end > sweep->time) {
        follow_thread(sweep, &sweep->trace->tracks.items[thread]);
        emit_delay(sweep, delay, has_calls);
        sweep->entry.thread = NULL;
    }
    emit(sweep, IN_UNKNOWN_GAP, gap);
}

/* A gap ends with its capture, and begins no earlier than the next one does. */
static void keep_to_capture(const GpuSweep *sweep, Range *gap, EventId *next)
{
    const Source *source = &sweep->trace->sources.items[event_source(sweep->trace, *next)];
    int64_t begun = saturating_add(source->extent.start, source->shift);
    if (sweep->time >= begun) {
        gap->start = MAX(gap->start, begun);
    } else if (begun < gap->end) {
        gap->end = begun;
        *next = NO_EVENT;
    }
}

void emit_gap(GpuSweep *sweep, EventId next)
{
    const Trace *trace = sweep->trace;
    Range gap = {MAX(sweep->walk.reach, trace->extent.start),
                 next == NO_EVENT ? TIME_LIMIT : trace->events.start[next]};
    if (next != NO_EVENT && trace->sources.count > 1 && !(trace->prediction && trace->has_captures))
        keep_to_capture(sweep, &gap, &next);
    sweep->entry.part = PART_IDLE;
    sweep->entry.work = next;
    if (sweep->walk.hidden_reach > sweep->walk.reach)
        emit(sweep, IN_HIDDEN_WORK, gap);
    else if (catalog_is_blind(sweep->coverage->catalog))
        emit(sweep, IN_UNKNOWN_GAP, gap);
    else if (next != NO_EVENT && event_link(trace, next) != NO_EVENT)
        emit_before_launched(sweep, gap, next);
    else
        emit_without_launch(sweep, gap, next);
}
