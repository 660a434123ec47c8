/* The details of one event: its fields, its surroundings, and all that its file stores. */
#include "gpuscope/analysis/details.h"

#include "gpuscope/analysis/totals.h"
#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/meaning/labels.h"

enum { MOST_ANCESTORS = 24, MOST_COUNTED_WORK = 100000 };

static void add_basics(Properties *lines, FieldReader *reader, EventId event)
{
    const Trace *trace = reader->trace;
    const Track *track = event_track(trace, event);
    Kind kind = event_kind(trace, event);
    AUTO(buffer_free) Buffer place = {0};
    trace_add_place(&place, trace, track);
    if (track_is_on_gpu(track) && trace->gpus.items[track->gpu].name)
        buffer_printf(&place, " · %s", gpu_name(trace, &trace->gpus.items[track->gpu]));
    properties_add(lines, "name", "%s", event_name(trace, event));
    properties_add(lines, "time", "%s, from %s to %s",
                   format_duration(trace->events.duration[event]).text,
                   format_instant(trace->events.start[event], 1).text,
                   format_instant(event_end(trace, event), 1).text);
    Value work_class = field_get(reader, "class", event);
    if (work_class.is_present)
        properties_add(lines, kind_name(kind), "%s · %s", work_class.text, place.bytes);
    else
        properties_add(lines, kind_name(kind), "%s", place.bytes);
    Value step = field_get(reader, "step", event);
    if (step.is_present)
        properties_add(lines, "step", "%lld%s", (long long)step.integer,
                       catalog_steps(reader->catalog)->is_inferred ? " (inferred)" : "");
}

static void add_grid(Properties *lines, const Payload *payload)
{
    if (payload->grid[0])
        properties_add(lines, "grid", "%u × %u × %u, block %u × %u × %u", payload->grid[0],
                       payload->grid[1], payload->grid[2], payload->block[0], payload->block[1],
                       payload->block[2]);
}

static void add_bytes(Properties *lines, FieldReader *reader, EventId event)
{
    Value bytes = field_get(reader, "bytes", event);
    int64_t duration = reader->trace->events.duration[event];
    if (bytes.is_present && duration)
        properties_add(lines, "bytes", "%s at %s", format_bytes(bytes.integer).text,
                       format_bandwidth(SECOND * ratio(bytes.integer, duration)).text);
    else if (bytes.is_present)
        properties_add(lines, "bytes", "%s", format_bytes(bytes.integer).text);
}

/* The fields that need no wording of their own. */
static void add_plain_fields(Properties *lines, FieldReader *reader, EventId event)
{
    for (size_t i = 0; field_at(i); i++) {
        const Field *field = field_at(i);
        Value value = field->detail ? field->get(reader, event) : NO_VALUE;
        if (value.is_present)
            properties_add(lines, field->detail, "%s",
                           type_is_text(field->type) ? value.text
                                                     : value_format(value, field->type, 0).text);
    }
}

static void add_shapes(Properties *lines, FieldReader *reader, EventId event)
{
    const Trace *trace = reader->trace;
    EventId shaped = field_reader_shaped(reader, event);
    if (shaped == NO_EVENT)
        return;
    if (shaped != event)
        properties_add(lines, "operator", "%s", event_name(trace, shaped));
    details_add_shapes(lines, trace_text(trace, event_payload(trace, shaped)->shapes),
                       trace_text(trace, event_payload(trace, shaped)->types));
}

static void add_launch(Properties *lines, const Trace *trace, EventId work)
{
    EventId launch = event_link(trace, work);
    if (launch == NO_EVENT) {
        properties_add(lines, "launched by", "a call that is not in the trace");
        return;
    }
    AUTO(buffer_free) Buffer place = {0};
    trace_add_track_label(&place, trace, event_track(trace, launch));
    properties_add(lines, "launched by", "%s on %s, %s before it started",
                   event_name(trace, launch), place.bytes,
                   format_duration(trace->events.start[work] - trace->events.start[launch]).text);
}

static void add_launched(Properties *lines, const Trace *trace, EventId event)
{
    AUTO_FREE IndexArray work = {0};
    ancestry_find_launched(trace, event, MOST_COUNTED_WORK, &work);
    int64_t total = 0;
    for (size_t i = 0; i < work.count; i++)
        total = saturating_add(total, trace->events.duration[work.items[i]]);
    if (work.count)
        properties_add(
            lines, "launched", "%s%s, taking %s", work.count == MOST_COUNTED_WORK ? "over " : "",
            format_counted((int64_t)work.count, "GPU event").text, format_duration(total).text);
}

static void add_histogram(Properties *lines, const Trace *trace, EventId kernel)
{
    Histogram histogram = {0};
    NameId name = trace->events.name[kernel];
    for (EventId event = trace->tracks.items[trace->gpus.items[0].first_track].first;
         event < trace->events.count; event++)
        if (trace->events.name[event] == name && event_kind(trace, event) == KIND_KERNEL)
            histogram_add(&histogram, trace->events.duration[event]);
    AUTO(buffer_free) Buffer text = {0};
    histogram_describe(&text, &histogram);
    if (histogram.count > 1)
        properties_add(lines, "durations", "%s", text.bytes);
}

static void add_surroundings(Properties *lines, const Catalog *catalog, EventId event)
{
    const Trace *trace = catalog->trace;
    int shown = 0;
    for (EventId around = ancestry_parent(catalog, event);
         around != NO_EVENT && shown < MOST_ANCESTORS; around = ancestry_parent(catalog, around)) {
        Kind kind = event_kind(trace, around);
        if (kind == KIND_OP || kind == KIND_RANGE ||
            framework_module(text_of(event_name(trace, around))).bytes)
            properties_add(lines, shown++ ? "" : "inside", "%s  (%s)", event_name(trace, around),
                           event_is_captured(trace, around)
                               ? "when captured"
                               : format_duration(trace->events.duration[around]).text);
    }
}

/* The lines take over the texts. */
static void move_lines(Properties *lines, Properties *more)
{
    for (size_t i = 0; i < more->count; i++)
        ARRAY_PUSH(*lines, more->items[i]);
    ARRAY_FREE(*more);
}

void details_of_event(Properties *lines, const Recording *recording, EventId event)
{
    const Trace *trace = &recording->trace;
    const char *path = trace->sources.items[locator_source(trace->events.locator[event])].path;
    Kind kind = event_kind(trace, event);
    Description description = {0};
    Error error;
    bool is_read = recording_describe(recording, event, &description, &error);
    AUTO(field_reader_free) FieldReader reader = field_reader_start(&recording->catalog);
    Value source = field_get(&reader, "source", event);
    add_basics(lines, &reader, event);
    if (source.is_present)
        properties_add(lines, "source", "%s", source.text);
    add_shapes(lines, &reader, event);
    add_grid(lines, event_payload(trace, event));
    add_bytes(lines, &reader, event);
    add_plain_fields(lines, &reader, event);
    if (kind_is_work(kind)) {
        move_lines(lines, &description.notable);
        add_launch(lines, trace, event);
    } else {
        add_launched(lines, trace, event);
    }
    if (kind == KIND_KERNEL)
        add_histogram(lines, trace, event);
    add_surroundings(lines, &recording->catalog, event);
    if (source.is_present)
        details_add_source(lines, source.text, path);
    properties_add(lines, "", "%s", "");
    properties_add(lines, "as stored in", "%s", is_read ? path : error.message);
    move_lines(lines, &description.stored);
    properties_free(&description.notable);
}
