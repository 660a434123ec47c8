/* Reads a plane's lines, tables, stats and events. */
#include "plane.h"

#include <stdlib.h>

enum { PICOSECONDS = 1000, FIRST_SMALL_IDS = 1024 };

static const struct {
    const char *name;
    StatMeaning meaning;
} meanings[] = {
    {"correlation_id", SAYS_CORRELATION},
    {"kernel_details", SAYS_KERNEL},
    {"memcpy_details", SAYS_COPY},
    {"memset_details", SAYS_FILL},
    {"Memset_details", SAYS_FILL},
    {"hlo_op", SAYS_HLO_OP},
    {"hlo_category", SAYS_HLO_CATEGORY},
    {"name", SAYS_SCOPE},
    {"tf_op", SAYS_FRAMEWORK_OP},
    {"level 0", SAYS_FRAMEWORK_OP},
    {"step_num", SAYS_STEP},
    {"step_name", SAYS_STEP_NAME},
    {"group_id", SAYS_GROUP},
    {"_p", SAYS_PRODUCES},
    {"_c", SAYS_CONSUMES},
    {"allocator_name", SAYS_ALLOCATOR},
    {"index_on_host", SAYS_DEVICE_INDEX},
    {"bytes_allocated", SAYS_IN_USE},
    {"allocation_bytes", SAYS_ALLOCATED},
    {"addr", SAYS_ADDRESS},
    {"process_id", SAYS_PID},
    {"device_vendor", SAYS_VENDOR},
    {"gpu_device_name", SAYS_MODEL},
    {"device_type_string", SAYS_MODEL},
    {"core_count", SAYS_CORES},
    {"compute_cap_major", SAYS_MAJOR},
    {"compute_cap_minor", SAYS_MINOR},
    {"profile_start_time", SAYS_EPOCH},
};

static StatMeaning meaning_of(Text name)
{
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (text_is(name, meanings[i].name))
            return meanings[i].meaning;
    return SAYS_COUNT;
}

static Text keep(Plane *plane, Text text)
{
    return text.length ? (Text){interner_keep(&plane->texts, text), text.length} : TEXT("");
}

/* Ids count from 1 as a rule, and are then found without hashing. */
static void add_type(PlaneTypes *types, uint64_t id, PlaneType type)
{
    ARRAY_PUSH(types->list, type);
    if (id < FIRST_SMALL_IDS + 2 * types->list.count) {
        ARRAY_EXTEND(types->by_small_id, id + 1);
        types->by_small_id.items[id] = (uint32_t)types->list.count;
    } else {
        number_map_set(&types->by_large_id, (int64_t)id, (int64_t)types->list.count);
    }
}

PlaneType *plane_find_type(const PlaneTypes *types, uint64_t id)
{
    int64_t place = id < types->by_small_id.count ? types->by_small_id.items[id] : 0;
    if (!place)
        place = number_map_get(&types->by_large_id, (int64_t)id, 0);
    return place ? &types->list.items[place - 1] : NULL;
}

static void read_type(Plane *plane, Text entry, bool is_of_event)
{
    Text message = wire_find(entry, MAP_VALUE).bytes;
    PlaneType type = {.name = keep(plane, wire_find(message, TYPE_NAME).bytes)};
    if (is_of_event) {
        type.shown_name = keep(plane, wire_find(message, TYPE_SHOWN_NAME).bytes);
        if (wire_find(message, TYPE_STAT).number || wire_find(message, TYPE_CHILD).number)
            type.message = keep(plane, message);
    } else {
        type.meaning = meaning_of(type.name);
    }
    add_type(is_of_event ? &plane->event_types : &plane->stat_types,
             wire_find(entry, MAP_KEY).integer, type);
}

/* What describes a line comes before its events. */
static void read_line(Plane *plane, Window *window, Stretch body)
{
    PlaneLine line = {.name = TEXT(""), .body = body};
    for (FileField field; protobuf_next(window, &body, &field) && field.number != LINE_EVENT;) {
        if (field.number == LINE_ID)
            line.id = (int64_t)field.integer;
        else if (field.number == LINE_NAME)
            line.name = keep(plane, protobuf_body(window, &field));
        else if (field.number == LINE_START)
            line.start = (int64_t)field.integer;
    }
    ARRAY_PUSH(plane->lines, line);
}

void plane_read(Plane *plane, Window *window, const FileField *field)
{
    *plane = (Plane){.body = field->body, .name = TEXT("")};
    Stretch rest = field->body;
    for (FileField part; protobuf_next(window, &rest, &part);) {
        if (part.number == PLANE_NAME)
            plane->name = keep(plane, protobuf_body(window, &part));
        else if (part.number == PLANE_LINE)
            read_line(plane, window, part.body);
        else if (part.number == PLANE_STAT)
            wire_add_bytes(&plane->stats, PLANE_STAT, protobuf_body(window, &part));
        else if (part.number == PLANE_STAT_TYPE ||
                 (part.number == PLANE_EVENT_TYPE && plane->lines.count))
            read_type(plane, protobuf_body(window, &part), part.number == PLANE_EVENT_TYPE);
        if (part.is_cut) {
            plane->damage = part.body.end;
            return;
        }
    }
    plane->damage = rest.at < rest.end || field->is_cut ? rest.at : -1;
}

static void free_types(PlaneTypes *types)
{
    ARRAY_FREE(types->list);
    ARRAY_FREE(types->by_small_id);
    number_map_free(&types->by_large_id);
}

void plane_free(Plane *plane)
{
    ARRAY_FREE(plane->lines);
    free_types(&plane->event_types);
    free_types(&plane->stat_types);
    buffer_free(&plane->stats);
    interner_free(&plane->texts);
}

Text plane_stat_text(const Plane *plane, const WireField *value)
{
    if (value->number != STAT_REFERENCE)
        return value->number == STAT_TEXT ? value->bytes : (Text){0};
    const PlaneType *referred = plane_find_type(&plane->stat_types, value->integer);
    return referred ? referred->name : (Text){0};
}

static void read_stat(const Plane *plane, Text message, Stats *stats)
{
    const PlaneType *type = NULL;
    WireField value = {0};
    for (WireField field; wire_next(&message, &field);) {
        if (field.number == STAT_TYPE)
            type = plane_find_type(&plane->stat_types, field.integer);
        else
            value = field;
    }
    if (!type || type->meaning == SAYS_COUNT)
        return;
    Stat stat = {.text = plane_stat_text(plane, &value)};
    if (value.number == STAT_UNSIGNED || value.number == STAT_SIGNED)
        stat.integer = (int64_t)value.integer;
    else if (stat.text.length && is_digit(stat.text.bytes[0]))
        text_integer(stat.text, &stat.integer);
    stats->values[type->meaning] = stat;
    stats->present |= 1U << type->meaning;
}

void plane_read_stats(const Plane *plane, Text message, uint32_t number, Stats *stats)
{
    for (WireField field; wire_next(&message, &field);)
        if (field.number == number)
            read_stat(plane, field.bytes, stats);
}

/* Both ends are rounded down, so that neighbours do not come to overlap. */
static int64_t nanoseconds_of(const PlaneLine *line, int64_t picoseconds)
{
    return saturating_add(line->start, picoseconds / PICOSECONDS - (picoseconds % PICOSECONDS < 0));
}

static bool parse_event(const Plane *plane, const PlaneLine *line, PlaneEvent *event)
{
    int64_t offset = 0;
    int64_t duration = 0;
    Text rest = event->message;
    for (WireField field; wire_next(&rest, &field);) {
        if (field.number == EVENT_TYPE)
            event->type_id = field.integer;
        else if (field.number == EVENT_OFFSET)
            offset = (int64_t)field.integer;
        else if (field.number == EVENT_DURATION)
            duration = (int64_t)field.integer;
        else if (field.number == EVENT_OCCURRENCES)
            event->is_timed = false;
    }
    event->type = plane_find_type(&plane->event_types, event->type_id);
    event->time = (Range){nanoseconds_of(line, offset),
                          nanoseconds_of(line, saturating_add(offset, duration))};
    return event->message.bytes && !rest.length;
}

bool plane_next_event(const Plane *plane, const PlaneLine *line, Window *window, Stretch *rest,
                      PlaneEvent *event)
{
    for (FileField field; protobuf_next(window, rest, &field);) {
        if (field.number != LINE_EVENT)
            continue;
        *event = (PlaneEvent){field.offset, field.body.end, protobuf_body(window, &field),
                              .is_timed = true};
        if (parse_event(plane, line, event))
            return true;
        rest->at = field.offset;
        break;
    }
    return false;
}

int plane_event_allocates(const PlaneEvent *event)
{
    if (!event->type)
        return 0;
    return text_is(event->type->name, "MemoryAllocation") -
           text_is(event->type->name, "MemoryDeallocation");
}
