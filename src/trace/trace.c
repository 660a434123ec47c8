/* Searches a trace's rows and tracks. */
#include "gpuscope/trace/trace.h"

#include "gpuscope/base/search.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/trace/counter.h"

static void free_events(Events *events)
{
    memory_free(events->start);
    memory_free(events->duration);
    memory_free(events->name);
    memory_free(events->payload);
    memory_free(events->link);
    memory_free(events->locator);
    memory_free(events->kind);
    memory_free(events->context);
}

void trace_free(Trace *trace)
{
    for (size_t i = 0; i < trace->gpus.count; i++) {
        memory_free(trace->gpus.items[i].work);
        ARRAY_FREE(trace->gpus.items[i].pauses);
    }
    for (size_t i = 0; i < trace->sources.count; i++)
        source_free(&trace->sources.items[i]);
    for (size_t i = 0; i < trace->counters.count; i++)
        counter_free(&trace->counters.items[i]);
    for (size_t i = 0; i < trace->tracks.count; i++) {
        memory_free(trace->tracks.items[i].by_start);
        ARRAY_FREE(trace->tracks.items[i].crossed);
    }
    free_events(&trace->events);
    digested_free(trace->digested);
    messages_free(&trace->unread_paths);
    memory_free(trace->lost_launches);
    ARRAY_FREE(trace->lost_launch_ids);
    ARRAY_FREE(trace->event_waits);
    samples_free(&trace->samples);
    names_free(&trace->names);
    interner_free(&trace->payloads);
    ARRAY_FREE(trace->rows);
    ARRAY_FREE(trace->tracks);
    ARRAY_FREE(trace->processes);
    ARRAY_FREE(trace->gpus);
    ARRAY_FREE(trace->sources);
    ARRAY_FREE(trace->counters);
    ARRAY_FREE(trace->pools);
    ARRAY_FREE(trace->allocations);
    ARRAY_FREE(trace->shortages);
    ARRAY_FREE(trace->entries);
    ARRAY_FREE(trace->companions);
    messages_free(&trace->warnings);
    *trace = (Trace){0};
}

uint32_t event_row(const Trace *trace, EventId event)
{
    size_t row = 0;
    if (event_is_captured(trace, event))
        event = captured_replay(trace, event);
    BINARY_SEARCH(row, trace->rows.count - 1, trace->rows.items[probe].end <= event);
    return (uint32_t)row;
}

const Track *event_track(const Trace *trace, EventId event)
{
    return &trace->tracks.items[trace->rows.items[event_row(trace, event)].track];
}

EventId event_record_of(const Trace *trace, EventId wait)
{
    const EventWait *waits = trace->event_waits.items;
    size_t place = 0;
    BINARY_SEARCH(place, trace->event_waits.count, waits[probe].wait < wait);
    return place < trace->event_waits.count && waits[place].wait == wait ? waits[place].record
                                                                         : NO_EVENT;
}

size_t trace_count(const Trace *trace, KindSet kinds)
{
    size_t count = 0;
    for (unsigned kind = 0; kind < KIND_COUNT; kind++)
        if (kinds & KINDS(kind))
            count += trace->kind_counts[kind];
    return count;
}

const char *trace_partial_path(const Trace *trace)
{
    for (size_t i = 0; i < trace->sources.count; i++)
        if (source_is_partial(&trace->sources.items[i]))
            return trace->sources.items[i].path;
    return trace->unread_paths.count ? trace->unread_paths.items[0] : NULL;
}

int64_t gpu_recorded_time(const Gpu *gpu, Range range)
{
    int64_t time = range_length(range);
    for (size_t i = 0; i < gpu->pauses.count; i++)
        time -= range_length(range_intersection(range, gpu->pauses.items[i]));
    return time;
}

bool trace_has_unloaded_counters(const Trace *trace)
{
    for (size_t i = 0; i < trace->sources.count; i++)
        if (trace->sources.items[i].has_unloaded_counters)
            return true;
    return false;
}

EventId row_first_starting(const Trace *trace, const Row *row, int64_t time)
{
    trace_require_needs(trace, NEED_TIMELINE);
    return row->first +
           (EventId)sort_count_below(trace->events.start + row->first, row->end - row->first, time);
}

Row row_touching(const Trace *trace, const Row *row, Range range)
{
    Row part = {row_first_starting(trace, row, range.start),
                row_first_starting(trace, row, range.end + 1), row->track};
    while (part.first > row->first && event_end(trace, part.first - 1) >= range.start)
        part.first--;
    part.end = MAX(part.first, part.end);
    return part;
}

static bool is_running(const Trace *trace, EventId event, int64_t time)
{
    return event_end(trace, event) > time || trace->events.start[event] == time;
}

size_t trace_count_starting_before(const Trace *trace, const EventId *by_start, size_t count,
                                   int64_t time)
{
    size_t earlier = 0;
    BINARY_SEARCH(earlier, count, trace->events.start[by_start[probe]] < time);
    return earlier;
}

WorkList trace_work_starting_in(const Trace *trace, size_t gpu, Range range)
{
    const Gpu *own = &trace->gpus.items[gpu];
    return (WorkList){
        own->work + trace_count_starting_before(trace, own->work, own->work_count, range.start),
        own->work + trace_count_starting_before(trace, own->work, own->work_count, range.end)};
}

/* Whatever is still running encloses the last event to have started, unless it is that event. */
static EventId climb_from_latest(const Trace *trace, const Track *track, int64_t time,
                                 int64_t *until)
{
    size_t count = track->end - track->first;
    size_t started = trace_count_starting_before(trace, track->by_start, count, time + 1);
    if (started < count)
        *until = trace->events.start[track->by_start[started]];
    EventId event = started ? track->by_start[started - 1] : NO_EVENT;
    while (event != NO_EVENT && !is_running(trace, event, time))
        event = track->type == TRACK_STREAM ? NO_EVENT : trace->events.link[event];
    return event;
}

static EventId search_rows(const Trace *trace, const Track *track, int64_t time, int64_t *until)
{
    for (uint32_t depth = track->row_count; depth-- > 0;) {
        const Row *row = &trace->rows.items[track->first_row + depth];
        EventId after = row_first_starting(trace, row, time + 1);
        if (after < row->end)
            *until = MIN(*until, trace->events.start[after]);
        if (after > row->first && is_running(trace, after - 1, time))
            return after - 1;
    }
    return NO_EVENT;
}

EventId track_innermost_until(const Trace *trace, const Track *track, int64_t time, int64_t *until)
{
    *until = TIME_LIMIT;
    EventId event = track->by_start ? climb_from_latest(trace, track, time, until) : NO_EVENT;
    if (!track->by_start || (event == NO_EVENT && track->type == TRACK_STREAM))
        event = search_rows(trace, track, time, until);
    if (event != NO_EVENT)
        *until = MIN(*until, MAX(event_end(trace, event), time + 1));
    return event;
}

EventId track_innermost(const Trace *trace, const Track *track, int64_t time)
{
    int64_t until = 0;
    return track_innermost_until(trace, track, time, &until);
}

static int compare_starts(const void *context, uint32_t first, uint32_t second)
{
    const int64_t *starts = context;
    return COMPARE(starts[first], starts[second]);
}

void trace_sort_by_start(const Trace *trace, EventId *events, size_t count)
{
    sort_indexes(events, count, compare_starts, trace->events.start);
}
