/* XPlane, the raw profile of TensorFlow 2 and JAX: one file for each host. */
#include "plane.h"

#include <inttypes.h>

static void read_space_text(SpaceLoader *loader, const FileField *field)
{
    Load *load = loader->collector.load;
    Text text = protobuf_body(&loader->window, field);
    if (field->number == MARK_FIELD) {
        protobuf_read_mark(load->source, text);
    } else if (field->number == SPACE_HOST && !*load->source->host.text) {
        load->source->host = format_text("%.*s", PRINTED(text));
    } else if (field->number == SPACE_ERROR || field->number == SPACE_WARNING) {
        messages_add(&load->warnings, "the profiler said: %.*s", PRINTED(text));
    }
}

static void read_plane(SpaceLoader *loader, const FileField *field)
{
    Plane plane;
    plane_read(&plane, &loader->window, field);
    Stats stats = {0};
    plane_read_stats(&plane, text_of_buffer(&plane.stats), PLANE_STAT, &stats);
    if (stats_have(&stats, SAYS_EPOCH))
        loader->collector.load->source->epoch = stats.values[SAYS_EPOCH].integer;
    if (stats_have(&stats, SAYS_PID))
        loader->collector.fingerprint.pid = MAX(stats.values[SAYS_PID].integer, 0);
    lines_read(loader, &plane);
    if (loader->damage < 0)
        loader->damage = plane.damage;
    plane_free(&plane);
}

static void finish(SpaceLoader *loader)
{
    Collector *collector = &loader->collector;
    Load *load = collector->load;
    if (loader->damage >= 0)
        collector_stop_at(collector, loader->damage);
    if (loader->unnamed)
        messages_add(&load->warnings,
                     "the names of %s were lost, so copies among them count as kernels",
                     format_counted((int64_t)loader->unnamed, "event").text);
    /* Files of one host are then taken for captures of one rank. */
    if (collector->fingerprint.pid == NO_PID && *load->source->host.text)
        collector->fingerprint.pid = 0;
    /* Lines count either from the session's start or from 1970. */
    if (is_plausible_date(collector->fingerprint.extent.start))
        load->source->epoch = 0;
    collector_finish(collector);
    load->source->is_damaged |= loader->unnamed > 0;
}

static bool load_xplane(Load *load)
{
    SpaceLoader loader = {.collector = collector_start(load),
                          .window = window_start(&load->input->file.contents, load->progress),
                          .damage = -1};
    Stretch rest = {0, loader.window.size};
    for (FileField field; protobuf_next(&loader.window, &rest, &field);) {
        if (field.number == SPACE_PLANE)
            read_plane(&loader, &field);
        else
            read_space_text(&loader, &field);
        if (field.is_cut && loader.damage < 0)
            loader.damage = rest.at;
    }
    if (rest.at < rest.end && loader.damage < 0)
        loader.damage = rest.at;
    finish(&loader);

    load->input->state_size = sizeof(int64_t);
    if (!load->input->state)
        load->input->state = memory_allocate(1, load->input->state_size);
    *(int64_t *)load->input->state = loader.window.size - loader.event_bytes;
    bool is_read = window_check(&loader.window, &load->error);
    window_free(&loader.window);
    return is_read;
}

/* The state is the size of all that is not an event. */
static int64_t estimate_xplane(const FileSlice *slice)
{
    return protobuf_estimate(slice, *(const int64_t *)slice->input->state);
}

static void describe_stat(const Plane *plane, Text stat, Properties *properties)
{
    const PlaneType *type = plane_find_type(&plane->stat_types, wire_find(stat, STAT_TYPE).integer);
    const char *name = type ? type->name.bytes : "(name lost)";
    for (WireField value; wire_next(&stat, &value);) {
        Text text = plane_stat_text(plane, &value);
        if (text.bytes)
            properties_add(properties, name, "%.*s", PRINTED(text));
        else if (value.number == STAT_DOUBLE)
            properties_add(properties, name, "%g", wire_double(&value));
        else if (value.number == STAT_UNSIGNED)
            properties_add(properties, name, "%" PRIu64, value.integer);
        else if (value.number == STAT_SIGNED)
            properties_add(properties, name, "%" PRId64, (int64_t)value.integer);
        else if (value.number != STAT_TYPE)
            properties_add(properties, name, "(%s)",
                           format_bytes((int64_t)value.bytes.length).text);
    }
}

static void describe_stats(const Plane *plane, Text message, uint32_t number,
                           Properties *properties)
{
    for (WireField field; wire_next(&message, &field);)
        if (field.number == number)
            describe_stat(plane, field.bytes, properties);
}

static void describe_event(const Plane *plane, Window *window, int64_t position,
                           Properties *properties)
{
    FOR_EACH (const PlaneLine, line, plane->lines) {
        Stretch rest = {position, line->body.end};
        PlaneEvent event;
        if (position < line->body.at || !plane_next_event(plane, line, window, &rest, &event))
            continue;
        describe_stats(plane, event.message, EVENT_STAT, properties);
        if (event.type)
            describe_stats(plane, event.type->message, TYPE_STAT, properties);
        properties_add(properties, "event", "%s",
                       event.type ? event.type->name.bytes : "(name lost)");
        properties_add(properties, "line", "%s", line->name.bytes);
        properties_add(properties, "plane", "%s", plane->name.bytes);
        properties_add(properties, "start_ns", "%" PRId64, event.time.start);
        properties_add(properties, "end_ns", "%" PRId64, event.time.end);
        return;
    }
}

static bool describe_xplane(const Input *input, uint64_t position, Description *description,
                            Error *error)
{
    AUTO(window_free) Window window = window_start(&input->file.contents, NULL);
    Stretch rest = {0, window.size};
    for (FileField field; protobuf_next(&window, &rest, &field);) {
        if (field.body.end <= (int64_t)position)
            continue;
        Plane plane;
        plane_read(&plane, &window, &field);
        describe_event(&plane, &window, (int64_t)position, &description->stored);
        plane_free(&plane);
        break;
    }
    return window_check(&window, error);
}

/* There is no magic, but the first plane's name follows its id. */
static ProbeResult probe_xplane(const Format *format, Probe *probe)
{
    (void)format;
    Text rest = probe->head;
    WireField field;
    if (!wire_head(&rest, &field) || field.number != SPACE_PLANE || field.type != WIRE_BYTES ||
        !wire_next(&rest, &field))
        return PROBE_NO;
    if (field.type == WIRE_VARINT && !wire_next(&rest, &field))
        return PROBE_NO;
    bool is_plane =
        field.number == PLANE_NAME &&
        (text_starts(field.bytes, "/host:") || text_starts(field.bytes, "/device:") ||
         text_starts(field.bytes, "/custom:") || text_is(field.bytes, "Task Environment"));
    return is_plane ? probe_accept_unpacked(probe) : PROBE_NO;
}

const Format xplane_format = {.name = "xplane",
                              .producer = "TensorFlow 2/JAX",
                              .extension = ".xplane.pb",
                              .probe = probe_xplane,
                              .load = load_xplane,
                              .describe = describe_xplane,
                              .write_slice = xplane_write_slice,
                              .estimate_slice = estimate_xplane};
