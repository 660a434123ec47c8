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

static void emit_short_delay(GpuSweep *sweep, AccountEntry entry, Range delay)
{
    note_waits(sweep, delay.start);
    if (sweep->next_wait && sweep->lead.idle_limit > sweep->idle &&
        (int64_t)sweep->walk.position - sweep->lead.work_begun <= LONGEST_QUEUE) {
        AccountEntry lost = entry;
        lost.situation = IN_LOST_LEAD;
        lost.time.end = MIN(entry.time.end, sweep->time + (sweep->lead.idle_limit - sweep->idle));
        lost.host = sweep->process->waits.items[sweep->next_wait - 1].event;
        lost.is_continued = true;
        emit(sweep, lost, NULL);
    }
    entry.situation = IN_LATE_LAUNCH;
    emit(sweep, entry, NULL);
}

/* Ends the entry where its thread starts or stops waiting for a core, and says which it does. */
static Situation cut_at_core_wait(const GpuSweep *sweep, AccountEntry *entry)
{
    const Trace *trace = sweep->trace;
    if (!trace->samples.counts[SERIES_CORE])
        return IN_STALL;
    const Track *track =
        host_active_thread(sweep->accountant->selection->catalog, entry->thread, entry->host);
    const SampledThread *thread =
        samples_of_track(&trace->samples, (uint32_t)(track - trace->tracks.items));
    int64_t until = 0;
    bool waits = samples_core_state(thread, sweep->time, &until) == CORE_AWAITED;
    for (int64_t next = 0; until < entry->time.end &&
                           (samples_core_state(thread, until, &next) == CORE_AWAITED) == waits;)
        until = next;
    entry->time.end = MIN(entry->time.end, until);
    return waits ? IN_CORE_WAIT : IN_STALL;
}

static void emit_stall(GpuSweep *sweep, AccountEntry entry, Range delay)
{
    int64_t end = MIN(entry.time.end, sweep->period.time.end);
    while (sweep->time < end) {
        HostStretch stretch =
            host_activity_at(&sweep->accountant->activity, entry.thread, delay, sweep->time);
        entry.time.end = MIN(stretch.time.end, end);
        entry.host = stretch.event;
        entry.is_self_time = stretch.is_self_time;
        entry.situation = cut_at_core_wait(sweep, &entry);
        emit(sweep, entry, NULL);
    }
}

/* Cuts the time in which the host is late at the events that causes name. What is left is a stall
 * or a short delay, unless no launch says that the host is late at all. */
static void emit_delay(GpuSweep *sweep, AccountEntry entry, bool is_known_late)
{
    const NamedTimes *list = &sweep->process->named;
    Range delay = entry.time;
    while (sweep->next_named < list->count &&
           list->items[sweep->next_named].time.end <= delay.start)
        sweep->next_named++;
    int64_t unnamed = range_length(delay);
    size_t end = sweep->next_named;
    for (; end < list->count && list->items[end].time.start < delay.end; end++)
        unnamed -= range_length(range_intersection(list->items[end].time, delay));
    for (size_t i = sweep->next_named; i <= end && sweep->time < sweep->period.time.end; i++) {
        entry.time.end = i < end ? list->items[i].time.start : delay.end;
        if (!is_known_late)
            emit(sweep, entry, NULL);
        else if (unnamed >= SHORTEST_STALL)
            emit_stall(sweep, entry, delay);
        else
            emit_short_delay(sweep, entry, delay);
        if (i == end)
            break;
        AccountEntry named = entry;
        named.situation = IN_NAMED_EVENT;
        named.time = range_intersection(list->items[i].time, delay);
        named.host = list->items[i].event;
        emit_collective(sweep, named, cause_at(list->items[i].cause));
    }
}

static void follow_thread(GpuSweep *sweep, const Track *thread)
{
    sweep->thread = thread;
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

static void emit_before_launched(GpuSweep *sweep, AccountEntry entry)
{
    const Trace *trace = sweep->trace;
    EventId launch = event_link(trace, entry.work);
    Range gap = entry.time;
    if (!sweep->thread || launch < sweep->thread->first || launch >= sweep->thread->end)
        follow_thread(sweep, event_track(trace, launch));
    entry.thread = sweep->thread;
    entry.time.end = host_late_until(trace, gap, entry.work);
    if (entry.time.end > sweep->time)
        emit_delay(sweep, entry, true);
    entry.time = (Range){entry.time.end, gap.end};
    if (range_length(gap) < LONGEST_TURNAROUND)
        entry.situation = IN_TURNAROUND;
    else if (range_length(entry.time) &&
             runs_on_another_gpu(trace, entry.work, gap.end - LONGEST_TURNAROUND))
        entry.situation = IN_STREAM_WAIT;
    emit(sweep, entry, NULL);
}

/* The host is late after a GPU's last work only while a step goes on. Without any calls there are
 * no launches to go by, but the host's ranges still tell. */
static void emit_without_launch(GpuSweep *sweep, AccountEntry entry)
{
    const Catalog *catalog = sweep->accountant->selection->catalog;
    const Steps *steps = catalog_steps(catalog);
    uint32_t thread = catalog_main_thread(catalog, steps->gpu_processes[sweep->period.gpu]);
    bool has_calls = sweep->trace->kind_counts[KIND_API];
    AccountEntry delay = entry;
    if (has_calls) {
        SpanList list = steps_of_gpu(steps, sweep->period.gpu);
        size_t ended = 0;
        BINARY_SEARCH(ended, entry.work == NO_EVENT ? (size_t)(list.end - list.first) : 0,
                      list.first[probe].period.end <= entry.time.end);
        delay.time.end = ended ? list.first[ended - 1].period.end : entry.time.start;
    }
    if (thread != NO_TRACK && delay.time.end > sweep->time) {
        delay.thread = &sweep->trace->tracks.items[thread];
        follow_thread(sweep, delay.thread);
        emit_delay(sweep, delay, has_calls);
    }
    emit(sweep, entry, NULL);
}

/* A gap ends with its capture, and begins no earlier than the next one does. */
static void keep_to_capture(const GpuSweep *sweep, AccountEntry *entry)
{
    const Source *source = &sweep->trace->sources.items[event_source(sweep->trace, entry->work)];
    int64_t begun = saturating_add(source->extent.start, source->shift);
    if (sweep->time >= begun) {
        entry->time.start = MAX(entry->time.start, begun);
    } else if (begun < entry->time.end) {
        entry->time.end = begun;
        entry->work = NO_EVENT;
    }
}

void emit_gap(GpuSweep *sweep, EventId next)
{
    const Trace *trace = sweep->trace;
    AccountEntry entry = {.time = {MAX(sweep->walk.reach, trace->extent.start),
                                   next == NO_EVENT ? TIME_LIMIT : trace->events.start[next]},
                          .part = PART_IDLE,
                          .situation = IN_UNKNOWN_GAP,
                          .work = next,
                          .host = NO_EVENT};
    if (next != NO_EVENT && trace->sources.count > 1 && !(trace->prediction && trace->has_captures))
        keep_to_capture(sweep, &entry);
    if (sweep->walk.hidden_reach > sweep->walk.reach)
        entry.situation = IN_HIDDEN_WORK;
    if (entry.situation == IN_HIDDEN_WORK || catalog_is_blind(sweep->coverage->catalog))
        emit(sweep, entry, NULL);
    else if (entry.work != NO_EVENT && event_link(trace, entry.work) != NO_EVENT)
        emit_before_launched(sweep, entry);
    else
        emit_without_launch(sweep, entry);
}
