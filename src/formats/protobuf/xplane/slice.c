/* Copies an XPlane file but for the events that are not kept, and the names that only they use. A
 * length comes before its message, so each plane is measured and then written. */
#include "plane.h"

#include <stdlib.h>

enum { COPY_BYTES = 64 << 10 };

/* An allocator's last event before the slice, which says how much was in use then. */
typedef struct {
    int64_t time, position;
} LastLevel;

typedef struct {
    const FileSlice *slice;
    Window window;
    Scrubber *scrubber;
    Sink *sink;
    bool is_writing; /* else it is measuring */
    int64_t size;    /* of what was put out so far */
    Buffer piece, clean;

    Plane plane;
    NumberArray levels; /* the positions of its last levels, sorted */
    NumberArray line_sizes;
    bool keeps_all_types;
} Cutter;

static void put(Cutter *cutter, Text bytes)
{
    cutter->size += (int64_t)bytes.length;
    if (!cutter->is_writing)
        return;
    buffer_add_text(sink_buffer(cutter->sink), bytes);
    sink_drain(cutter->sink);
}

static void put_head(Cutter *cutter, uint32_t number, int64_t length)
{
    buffer_truncate(&cutter->piece, 0);
    wire_add_head(&cutter->piece, number, (uint64_t)length);
    put(cutter, text_of_buffer(&cutter->piece));
}

/* Only a compiled program is too long to be cleaned. Its paths name users, so --scrub drops it. */
static void put_field(Cutter *cutter, const FileField *field)
{
    size_t length = (size_t)(field->body.end - field->offset);
    if (field->is_cut || (cutter->slice->options->scrubs && length > MOST_WINDOW_BYTES))
        return;
    Scrubber *scrubber = length > MOST_WINDOW_BYTES ? NULL : cutter->scrubber;
    size_t most = scrubber ? length : COPY_BYTES;
    for (size_t done = 0; done < length; done += most) {
        size_t wanted = MIN(most, length - done);
        Text bytes = window_read(&cutter->window, field->offset + (int64_t)done, wanted);
        bytes.length = MIN(bytes.length, wanted);
        buffer_truncate(&cutter->clean, 0);
        protobuf_add_scrubbed(&cutter->clean, scrubber, bytes);
        put(cutter, text_of_buffer(&cutter->clean));
    }
}

static uint32_t number_allocator(Cutter *cutter, const PlaneEvent *event, Interner *allocators)
{
    Stats stats = {0};
    plane_read_stats(&cutter->plane, event->message, EVENT_STAT, &stats);
    buffer_truncate(&cutter->piece, 0);
    buffer_add_text(&cutter->piece, stat_of(&stats, SAYS_ALLOCATOR).text);
    buffer_add_integer(&cutter->piece, stat_of(&stats, SAYS_DEVICE_INDEX).integer);
    return interner_add(allocators, cutter->piece.bytes, cutter->piece.length);
}

static void find_last_levels(Cutter *cutter)
{
    const Plane *plane = &cutter->plane;
    AUTO(interner_free) Interner allocators = {0};
    AUTO_FREE ARRAY(LastLevel) levels = {0};
    FOR_EACH (const PlaneLine, line, plane->lines) {
        Stretch rest = line->body;
        for (PlaneEvent event; plane_next_event(plane, line, &cutter->window, &rest, &event);) {
            if (event.time.start >= cutter->slice->window.start || !plane_event_allocates(&event))
                continue;
            uint32_t allocator = number_allocator(cutter, &event, &allocators);
            if (allocator == levels.count)
                ARRAY_PUSH(levels, (LastLevel){INT64_MIN, 0});
            if (event.time.start >= levels.items[allocator].time)
                levels.items[allocator] = (LastLevel){event.time.start, event.position};
        }
    }
    for (size_t i = 0; i < levels.count; i++)
        ARRAY_PUSH(cutter->levels, levels.items[i].position);
    ARRAY_SORT(cutter->levels, compare_numbers);
}

static bool keeps_event(const Cutter *cutter, const PlaneEvent *event)
{
    if (!plane_event_allocates(event))
        return slice_has_position(cutter->slice, event->position);
    return range_holds(cutter->slice->window, event->time.start) ||
           sort_holds(cutter->levels.items, cutter->levels.count, event->position);
}

/* A stat uses its type, and the entry of that table that is its value. */
static void use_stats(const Plane *plane, Text message, uint32_t number)
{
    for (WireField stat; wire_next(&message, &stat);) {
        for (WireField field; stat.number == number && wire_next(&stat.bytes, &field);) {
            PlaneType *type = field.number == STAT_TYPE || field.number == STAT_REFERENCE
                                  ? plane_find_type(&plane->stat_types, field.integer)
                                  : NULL;
            if (type)
                type->is_used = true;
        }
    }
}

static void use_event(Cutter *cutter, const PlaneEvent *event)
{
    use_stats(&cutter->plane, event->message, EVENT_STAT);
    if (!event->type || event->type->is_used)
        return;
    event->type->is_used = true;
    use_stats(&cutter->plane, event->type->message, TYPE_STAT);
    cutter->keeps_all_types |= wire_find(event->type->message, TYPE_CHILD).number != 0;
}

static void put_line(Cutter *cutter, const PlaneLine *line)
{
    Stretch rest = line->body;
    for (FileField field; protobuf_next(&cutter->window, &rest, &field);) {
        if (field.number == LINE_EVENT) {
            PlaneEvent event;
            if (!plane_next_event(&cutter->plane, line, &cutter->window,
                                  &(Stretch){field.offset, field.body.end}, &event))
                return;
            if (!keeps_event(cutter, &event))
                continue;
            use_event(cutter, &event);
        }
        put_field(cutter, &field);
    }
}

static bool keeps_field(Cutter *cutter, const FileField *field)
{
    bool is_type = field->number == PLANE_EVENT_TYPE || field->number == PLANE_STAT_TYPE;
    if (!is_type || cutter->keeps_all_types)
        return true;
    const PlaneTypes *types =
        field->number == PLANE_EVENT_TYPE ? &cutter->plane.event_types : &cutter->plane.stat_types;
    const PlaneType *type =
        plane_find_type(types, wire_find(protobuf_body(&cutter->window, field), MAP_KEY).integer);
    return type && type->is_used;
}

static void put_plane_body(Cutter *cutter)
{
    Stretch rest = cutter->plane.body;
    size_t line = 0;
    for (FileField field; protobuf_next(&cutter->window, &rest, &field);) {
        if (field.number == PLANE_LINE && line < cutter->line_sizes.count) {
            put_head(cutter, PLANE_LINE, cutter->line_sizes.items[line]);
            if (cutter->is_writing)
                put_line(cutter, &cutter->plane.lines.items[line]);
            else
                cutter->size += cutter->line_sizes.items[line];
            line++;
        } else if (keeps_field(cutter, &field)) {
            put_field(cutter, &field);
        }
    }
}

/* Also finds the types that are used. */
static int64_t measure_plane(Cutter *cutter)
{
    const Plane *plane = &cutter->plane;
    cutter->is_writing = false;
    cutter->levels.count = cutter->line_sizes.count = 0;
    /* A plane without lines holds the programs, from which XProf works out its views. */
    cutter->keeps_all_types = !plane->lines.count;
    if (text_starts(plane->name, "/host:"))
        find_last_levels(cutter);
    use_stats(plane, text_of_buffer(&plane->stats), PLANE_STAT);
    for (size_t i = 0; i < plane->lines.count; i++) {
        cutter->size = 0;
        put_line(cutter, &plane->lines.items[i]);
        ARRAY_PUSH(cutter->line_sizes, cutter->size);
    }
    cutter->size = 0;
    put_plane_body(cutter);
    return cutter->size;
}

static void put_space(Cutter *cutter, bool writes)
{
    Stretch rest = {0, cutter->window.size};
    for (FileField field; protobuf_next(&cutter->window, &rest, &field);) {
        cutter->is_writing = writes;
        if (field.number != SPACE_PLANE) {
            if (field.number <= SPACE_HOST)
                put_field(cutter, &field);
            continue;
        }
        plane_read(&cutter->plane, &cutter->window, &field);
        int64_t size = measure_plane(cutter);
        cutter->is_writing = writes;
        put_head(cutter, SPACE_PLANE, size);
        put_plane_body(cutter);
        plane_free(&cutter->plane);
    }
}

bool xplane_write_slice(const FileSlice *slice, Error *error)
{
    Cutter cutter = {.slice = slice,
                     .window = window_start(&slice->input->file.contents, slice->progress),
                     .scrubber = scrubber_new(slice),
                     .sink = slice_open_sink(slice)};
    /* It learns names as it goes, and must know them all before anything is measured. */
    if (slice->options->scrubs)
        put_space(&cutter, false);
    put_space(&cutter, true);
    protobuf_add_mark(sink_buffer(cutter.sink), slice);

    bool is_written = sink_close(cutter.sink, error) && window_check(&cutter.window, error);
    window_free(&cutter.window);
    scrubber_free(cutter.scrubber);
    buffer_free(&cutter.piece);
    buffer_free(&cutter.clean);
    ARRAY_FREE(cutter.levels);
    ARRAY_FREE(cutter.line_sizes);
    return is_written;
}
