/* The fields that say what an event is, and where and when it ran. */
#include "getters.h"
#include "gpuscope/meaning/labels.h"

Value get_name(FieldReader *reader, EventId event)
{
    return value_text(event_name(reader->trace, event));
}

const char *kind_choice(unsigned index)
{
    return index < KIND_COUNT ? kind_name((Kind)index) : NULL;
}

Value get_kind(FieldReader *reader, EventId event)
{
    return value_text(kind_name(event_kind(reader->trace, event)));
}

const char *class_choice(unsigned index)
{
    return index < CLASS_COUNT ? class_name((WorkClass)index) : NULL;
}

Value get_class(FieldReader *reader, EventId event)
{
    if (!kind_is_work(event_kind(reader->trace, event)))
        return NO_VALUE;
    return value_text(class_name(catalog_class(reader->catalog, event)));
}

Value get_gpu(FieldReader *reader, EventId event)
{
    const Track *track = track_of(reader, event);
    return track_is_on_gpu(track) ? value_integer(reader->trace->gpus.items[track->gpu].number)
                                  : NO_VALUE;
}

static void make_gpu_label(Buffer *out, const Trace *trace, const uint32_t *gpu)
{
    trace_add_gpu_label(out, trace, &trace->gpus.items[*gpu]);
}

/* GPUs of different ranks may have the same number, so they are grouped by their labels. */
Value get_gpu_label(FieldReader *reader, EventId event)
{
    const Track *track = track_of(reader, event);
    return track_is_on_gpu(track) ? made_text(reader, make_gpu_label, track->gpu) : NO_VALUE;
}

Value get_stream(FieldReader *reader, EventId event)
{
    const Track *track = track_of(reader, event);
    return value_if(track->type == TRACK_STREAM && track->id >= 0, value_integer(track->id));
}

Value get_rank(FieldReader *reader, EventId event)
{
    return value_integer(track_rank(reader->trace, track_of(reader, event)));
}

Value get_start(FieldReader *reader, EventId event)
{
    trace_require_needs(reader->trace, NEED_CLOCK);
    return value_integer(reader->trace->events.start[event]);
}

Value get_duration(FieldReader *reader, EventId event)
{
    return value_integer(reader->trace->events.duration[event]);
}

Value get_bytes(FieldReader *reader, EventId event)
{
    const Payload *payload = event_payload(reader->trace, event);
    return value_if(payload->has_bytes, value_integer(payload->bytes));
}

Value get_end(FieldReader *reader, EventId event)
{
    trace_require_needs(reader->trace, NEED_CLOCK);
    return value_integer(event_end(reader->trace, event));
}

static EventId launch_of(const FieldReader *reader, EventId event)
{
    return kind_is_work(event_kind(reader->trace, event)) ? event_link(reader->trace, event)
                                                          : NO_EVENT;
}

Value get_thread(FieldReader *reader, EventId event)
{
    EventId launch = launch_of(reader, event);
    const Track *track = track_of(reader, launch == NO_EVENT ? event : launch);
    return value_if(track->type == TRACK_THREAD && track->id >= 0, value_integer(track->id));
}

Value get_launch_delay(FieldReader *reader, EventId event)
{
    EventId launch = launch_of(reader, event);
    if (launch == NO_EVENT)
        return NO_VALUE;
    return value_integer(
        MAX(reader->trace->events.start[event] - reader->trace->events.start[launch], 0));
}

/* Work that overlaps other work of its stream lies in another row. */
Value get_gap(FieldReader *reader, EventId event)
{
    const Trace *trace = reader->trace;
    trace_require(trace, (Demand){WORK_KINDS, NEED_TIMELINE});
    const Track *track = track_of(reader, event);
    if (track->type != TRACK_STREAM)
        return NO_VALUE;
    int64_t start = trace->events.start[event];
    int64_t reach = -TIME_LIMIT;
    for (const Row *row = &trace->rows.items[track->first_row];
         row < trace->rows.items + track->first_row + track->row_count; row++) {
        bool is_own = event >= row->first && event < row->end;
        EventId next = is_own ? event : row_first_starting(trace, row, start);
        if (next > row->first)
            reach = MAX(reach, event_end(trace, next - 1));
    }
    Range gap = {MIN(reach, start), start};
    bool is_known = reach > -TIME_LIMIT &&
                    gpu_recorded_time(&trace->gpus.items[track->gpu], gap) == range_length(gap);
    return value_if(is_known, value_integer(range_length(gap)));
}
