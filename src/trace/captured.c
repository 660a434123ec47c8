/* Adds captured scopes to a trace, behind its events. */
#include "gpuscope/trace/trace.h"

enum { FEWEST_ADDED = 1024 };

static void make_room(Events *events)
{
    size_t used = events->count + events->captured_count;
    if (events->captured_count < events->captured_capacity)
        return;
    events->captured_capacity = MAX(2 * events->captured_capacity, (size_t)FEWEST_ADDED);
    size_t room = events->count + events->captured_capacity;
    events->start = memory_resize(events->start, room, sizeof *events->start);
    events->duration = memory_resize(events->duration, room, sizeof *events->duration);
    events->name = memory_resize(events->name, room, sizeof *events->name);
    events->payload = memory_resize(events->payload, room, sizeof *events->payload);
    events->link = memory_resize(events->link, room, sizeof *events->link);
    events->locator = memory_resize(events->locator, room, sizeof *events->locator);
    events->kind = memory_resize(events->kind, room, sizeof *events->kind);
    if (!events->context)
        events->context = memory_zeroed(used, sizeof *events->context);
    events->context = memory_resize(events->context, room, sizeof *events->context);
}

EventId trace_add_captured(Trace *trace, CapturedScope scope)
{
    Events *events = &trace->events;
    make_room(events);
    EventId added = (EventId)(events->count + events->captured_count++);
    events->start[added] = events->start[scope.replay];
    events->duration[added] = 0;
    events->name[added] = scope.name;
    events->payload[added] = scope.payload;
    events->link[added] = scope.parent;
    events->locator[added] =
        (Locator)event_source(trace, scope.replay) << LOCATOR_POSITION_BITS | scope.replay;
    events->kind[added] = (uint8_t)scope.kind;
    events->context[added] = 0;
    trace->names.kinds.items[scope.name] |= (uint16_t)KINDS(scope.kind);
    trace->captured_kinds |= KINDS(scope.kind);
    return added;
}
