/* Sums collectives on GPUs and on the host by their message. */
#include "gpuscope/analysis/ranks.h"

typedef struct {
    const Selection *selection;
    Grouper grouper;
    Traffics traffics;
} Census;

static bool communicates(FieldReader *reader, EventId event)
{
    if (kind_is_work(event_kind(reader->trace, event)) &&
        catalog_class(reader->catalog, event) == CLASS_COMM)
        return true;
    return field_reader_message(reader, event).collective;
}

static Value get_message_key(FieldReader *reader, EventId event)
{
    Message message = field_reader_message(reader, event);
    uint64_t key = hash_mix(0, kind_is_work(event_kind(reader->trace, event)));
    key = hash_mix(key, (uintptr_t)message.collective);
    key = hash_mix(hash_mix(key, (uint64_t)message.group_size), (uint64_t)message.bytes);
    return value_if(communicates(reader, event), value_integer((int64_t)key));
}

Grouping traffic_grouping(void)
{
    static const Field key = {"message", "Message", VALUE_ID, .get = get_message_key};
    return (Grouping){&key, VARIANT_KEY_ALONE};
}

static bool is_timed(const Trace *trace, EventId event)
{
    return kind_is_work(event_kind(trace, event)) ||
           !framework_returns_early(text_of(event_name(trace, event)));
}

static void add_event(Census *census, EventId event)
{
    const Trace *trace = census->selection->trace;
    uint32_t group = grouper_group(&census->grouper, event);
    if (group == census->traffics.count)
        ARRAY_PUSH(census->traffics,
                   (Traffic){.first = event,
                             .message = field_reader_message(&census->grouper.reader, event)});
    Traffic *traffic = &census->traffics.items[group];
    traffic->count++;
    traffic->time = saturating_add(traffic->time, trace->events.duration[event]);
    if (!is_timed(trace, event))
        return;
    traffic->timed_count++;
    traffic->transfer_time = saturating_add(traffic->transfer_time, trace->events.duration[event]);
}

static void add_waits(void *context, const MatchedCollective *collective)
{
    Census *census = context;
    for (const Participant *participant = collective->participants;
         participant < collective->participants + collective->count; participant++) {
        if (!selection_has(census->selection, participant->event))
            continue;
        uint32_t group = grouper_group(&census->grouper, participant->event);
        if (group >= census->traffics.count)
            continue;
        Traffic *traffic = &census->traffics.items[group];
        traffic->matched++;
        traffic->wait = saturating_add(traffic->wait, participant->wait);
        traffic->transfer_time -= participant->wait;
    }
}

Traffics traffic_measure(const Selection *selection)
{
    Census census = {.selection = selection,
                     .grouper = grouper_start(selection->catalog, traffic_grouping())};
    for (Walk walk = walk_start(selection, KINDS(KIND_KERNEL) | HOST_COLLECTIVE_KINDS);
         walk_next(&walk);)
        if (communicates(&census.grouper.reader, walk.event))
            add_event(&census, walk.event);
    if (census.traffics.count)
        collectives_visit(selection, add_waits, &census);
    grouper_free(&census.grouper);
    return census.traffics;
}

double traffic_rate(const Traffic *traffic)
{
    if (traffic->message.group_size == 1 || traffic->transfer_time <= 0)
        return 0;
    return (double)traffic->message.bytes * SECOND *
           ratio(traffic->timed_count, traffic->transfer_time);
}

double traffic_bus_rate(const Traffic *traffic)
{
    /* How often each rank passes on all but its own share. The other kinds move the message once.
     */
    static const struct {
        const char *collective;
        int rounds;
    } rings[] = {{"all_reduce", 2}, {"all_gather", 1}, {"reduce_scatter", 1},
                 {"all_to_all", 1}, {"gather", 1},     {"scatter", 1}};
    const Message *message = &traffic->message;
    if (!message->collective)
        return 0;
    for (size_t i = 0; i < COUNT_OF(rings); i++)
        if (strcmp(message->collective, rings[i].collective) == 0)
            return traffic_rate(traffic) * rings[i].rounds *
                   ratio(message->group_size - 1, message->group_size);
    return traffic_rate(traffic);
}
