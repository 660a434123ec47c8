#include "gpuscope/views/details.h"

#include "gpuscope/base/sort.h"
#include "gpuscope/query/ancestry.h"
#include "gpuscope/trace/frames.h"

enum { MOST_ANCESTORS = 24, MOST_COUNTED_WORK = 100000 };

static int compare_starts(const void *context, uint32_t first, uint32_t second)
{
    const Trace *trace = context;
    return COMPARE(trace->events.start[first], trace->events.start[second]);
}

/* What lies inside an event is on its track, in a later row, within its time. */
void find_launched(const Trace *trace, EventId event, size_t limit, IndexArray *work)
{
    const Track *thread = event_track(trace, event);
    Range time = event_range(trace, event);
    for (const Track *stream = trace->tracks.items;
         stream < trace->tracks.items + trace->tracks.count; stream++) {
        if (stream->type != TRACK_STREAM || track_rank(trace, stream) != track_rank(trace, thread))
            continue;
        for (EventId candidate = stream->first; candidate < stream->end && work->count < limit;
             candidate++) {
            EventId launch = trace->events.link[candidate];
            if (launch < event || launch >= thread->end)
                continue;
            if (launch == event || (trace->events.start[launch] >= time.start &&
                                    trace->events.start[launch] < time.end))
                ARRAY_PUSH(*work, candidate);
        }
    }
    sort_indexes(work->items, work->count, compare_starts, trace);
}

static void add_basics(Properties *lines, const Catalog *catalog, EventId event)
{
    const Trace *trace = catalog->trace;
    const Track *track = event_track(trace, event);
    Kind kind = event_kind(trace, event);
    Buffer place = {0};
    trace_add_place(&place, trace, track);
    if (track_is_on_gpu(track) && trace->gpus.items[track->gpu].name)
        buffer_printf(&place, " · %s", trace_text(trace, trace->gpus.items[track->gpu].name));
    properties_add(lines, "name", "%s", event_name(trace, event));
    properties_add(lines, "time", "%s, from %s to %s",
                   format_duration(trace->events.duration[event]).text,
                   format_instant(trace->events.start[event], 1).text,
                   format_instant(event_end(trace, event), 1).text);
    if (kind_is_work(kind))
        properties_add(lines, kind_name(kind), "%s · %s", class_name(catalog_class(catalog, event)),
                       place.bytes);
    else
        properties_add(lines, kind_name(kind), "%s", place.bytes);
    uint32_t step = steps_of_event(&catalog->steps, trace, track, event);
    if (step != NO_STEP)
        properties_add(lines, "step", "%lld%s", (long long)catalog->steps.list.items[step].number,
                       catalog->steps.is_inferred ? " (inferred)" : "");
    buffer_free(&place);
}

static int64_t stored_number(const Properties *stored, const char *const *names, size_t count,
                             bool *is_found)
{
    int64_t sum = 0;
    for (size_t i = 0; i < stored->count; i++) {
        int64_t value = 0;
        for (size_t j = 0; j < count; j++) {
            if (strcmp(stored->items[i].name, names[j]) != 0 ||
                !text_integer(text_of(stored->items[i].value), &value))
                continue;
            sum = saturating_add(sum, value);
            *is_found = true;
        }
    }
    return sum;
}

/* Brings forward the stored figures that people look for, under one name for every format. */
static void add_resources(Properties *lines, const Properties *stored)
{
    static const struct {
        const char *name;
        bool is_bytes;
        const char *stored_names[4];
    } resources[] = {
        {"registers", false, {"registersPerThread", "registers per thread", "", ""}},
        {"shared memory",
         true,
         {"staticSharedMemory", "dynamicSharedMemory", "shared memory", "group_segment_size"}},
        {"CUDA device", false, {"deviceId", "", "", ""}},
    };
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        bool is_found = false;
        int64_t value = stored_number(stored, resources[i].stored_names,
                                      COUNT_OF(resources[i].stored_names), &is_found);
        if (is_found)
            properties_add(
                lines, resources[i].name, "%s",
                (resources[i].is_bytes ? format_bytes(value) : format_count(value)).text);
    }
}

static void add_payload(Properties *lines, const Trace *trace, EventId event)
{
    const Payload *payload = event_payload(trace, event);
    int64_t duration = trace->events.duration[event];
    if (payload->grid[0])
        properties_add(lines, "grid", "%u × %u × %u, block %u × %u × %u", payload->grid[0],
                       payload->grid[1], payload->grid[2], payload->block[0], payload->block[1],
                       payload->block[2]);
    if (payload->has_bytes)
        properties_add(
            lines, "bytes", "%s%s%s", format_bytes(payload->bytes).text, duration ? " at " : "",
            duration ? format_bandwidth(SECOND * ratio(payload->bytes, duration)).text : "");
    if (payload->group)
        properties_add(lines, "process group", "%s", trace_text(trace, payload->group));
}

static void add_shapes(Properties *lines, const Trace *trace, EventId event)
{
    EventId shaped = ancestry_shaped_operator(trace, event);
    if (shaped == NO_EVENT)
        return;
    if (shaped != event)
        properties_add(lines, "operator", "%s", event_name(trace, shaped));
    details_add_shapes(lines, trace_text(trace, event_payload(trace, shaped)->shapes),
                       trace_text(trace, event_payload(trace, shaped)->types));
}

static void add_launch(Properties *lines, const Trace *trace, EventId work)
{
    EventId launch = trace->events.link[work];
    if (launch == NO_EVENT) {
        properties_add(lines, "launched by", "a call that is not in the trace");
        return;
    }
    Buffer place = {0};
    trace_add_track_label(&place, trace, event_track(trace, launch));
    properties_add(lines, "launched by", "%s on %s, %s before it started",
                   event_name(trace, launch), place.bytes,
                   format_duration(trace->events.start[work] - trace->events.start[launch]).text);
    buffer_free(&place);
}

static void add_launched(Properties *lines, const Trace *trace, EventId event)
{
    IndexArray work = {0};
    find_launched(trace, event, MOST_COUNTED_WORK, &work);
    int64_t total = 0;
    for (size_t i = 0; i < work.count; i++)
        total = saturating_add(total, trace->events.duration[work.items[i]]);
    if (work.count)
        properties_add(
            lines, "launched", "%s%s, taking %s", work.count == MOST_COUNTED_WORK ? "over " : "",
            format_counted((int64_t)work.count, "GPU event").text, format_duration(total).text);
    ARRAY_FREE(work);
}

static void add_histogram(Properties *lines, const Trace *trace, EventId kernel)
{
    Histogram histogram = {0};
    NameId name = trace->events.name[kernel];
    for (EventId event = trace->tracks.items[trace->gpus.items[0].first_track].first;
         event < trace->events.count; event++)
        if (trace->events.name[event] == name && event_kind(trace, event) == KIND_KERNEL)
            histogram_add(&histogram, trace->events.duration[event]);
    Buffer text = {0};
    histogram_describe(&text, &histogram);
    if (histogram.count > 1)
        properties_add(lines, "durations", "%s", text.bytes);
    buffer_free(&text);
}

/* The innermost frame of the user's own code, or else of a library's; a frame is its own. NULL if
 * none. */
static const char *find_location(const Catalog *catalog, EventId event)
{
    const Trace *trace = catalog->trace;
    const char *innermost = NULL;
    for (EventId around = event; around != NO_EVENT; around = ancestry_parent(catalog, around)) {
        const char *text = event_kind(trace, around) == KIND_PYTHON
                               ? event_name(trace, around)
                               : trace_text(trace, event_payload(trace, around)->location);
        Frame frame;
        if (!frame_parse(text_of(text), &frame))
            continue;
        if (around == event || !frame_is_library(&frame))
            return text;
        if (!innermost)
            innermost = text;
    }
    return innermost;
}

static void add_surroundings(Properties *lines, const Catalog *catalog, EventId event)
{
    const Trace *trace = catalog->trace;
    int shown = 0;
    for (EventId around = ancestry_parent(catalog, event);
         around != NO_EVENT && shown < MOST_ANCESTORS; around = ancestry_parent(catalog, around)) {
        Kind kind = event_kind(trace, around);
        if (kind == KIND_OP || kind == KIND_RANGE ||
            text_starts(text_of(event_name(trace, around)), "nn.Module: "))
            properties_add(lines, shown++ ? "" : "inside", "%s  (%s)", event_name(trace, around),
                           format_duration(trace->events.duration[around]).text);
    }
}

void details_of_event(Properties *lines, const Recording *recording, const Catalog *catalog,
                      EventId event)
{
    const Trace *trace = catalog->trace;
    const char *path = trace->sources.items[locator_source(trace->events.locator[event])].path;
    Kind kind = event_kind(trace, event);
    Description description = {0};
    Error error;
    bool is_read = recording_describe(recording, event, &description, &error);
    Properties stored = description.stored;
    properties_free(&description.notable);
    const char *location = find_location(catalog, event);
    add_basics(lines, catalog, event);
    if (location)
        properties_add(lines, "source", "%s", location);
    add_shapes(lines, trace, event);
    add_payload(lines, trace, event);
    if (kind_is_work(kind))
        add_resources(lines, &stored);
    if (kind_is_work(kind))
        add_launch(lines, trace, event);
    else
        add_launched(lines, trace, event);
    if (kind == KIND_KERNEL)
        add_histogram(lines, trace, event);
    add_surroundings(lines, catalog, event);
    if (location)
        details_add_source(lines, location, path);
    properties_add(lines, "", "%s", "");
    properties_add(lines, "as stored in", "%s", is_read ? path : error.message);
    for (size_t i = 0; i < stored.count; i++)
        ARRAY_PUSH(*lines, stored.items[i]);
    ARRAY_FREE(stored);
}

void details_of_entry(Properties *lines, const Trace *trace, size_t index)
{
    const Entry *entry = &trace->entries.items[index];
    properties_add(lines, "name", "%s", trace_text(trace, entry->name));
    if (entry->forward != UNKNOWN_TIME)
        properties_add(lines, "forward", "%s", format_duration(entry->forward).text);
    if (entry->backward != UNKNOWN_TIME)
        properties_add(lines, "backward", "%s", format_duration(entry->backward).text);
    if (entry->bytes != UNKNOWN_BYTES)
        properties_add(lines, "size", "%s", format_bytes(entry->bytes).text);
    if (entry->gradient_bytes != UNKNOWN_BYTES)
        properties_add(lines, "gradient", "%s", format_bytes(entry->gradient_bytes).text);
    Text rest = entry->text ? text_of(trace_text(trace, entry->text)) : (Text){0};
    Text frame;
    for (const char *name = entry->type == ENTRY_FACT ? "value" : "called at";
         text_split(&rest, " < ", &frame); name = "from") {
        properties_add(lines, name, "%.*s", (int)frame.length, frame.bytes);
        details_add_source(lines, ARRAY_LAST(*lines).value, trace->sources.items[0].path);
    }
}
