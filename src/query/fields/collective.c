/* The fields that say what a collective is, how large, and among whom. */
#include "getters.h"
#include "gpuscope/meaning/frameworks.h"

static bool is_request(const void *trace, EventId event)
{
    return event_kind(trace, event) != KIND_API &&
           framework_requests_collective(text_of(event_name(trace, event)));
}

/* The event that says most about a kernel's collective. Older versions of PyTorch state nothing on
 * the kernel, but name it and its tensor in a range around the launch. */
static EventId find_witness(FieldReader *reader, EventId kernel)
{
    if (event_payload(reader->trace, kernel)->collective)
        return kernel;
    if (!reader->messages.catalog)
        reader->messages =
            ancestry_start(reader->catalog, ON_ITS_THREAD, is_request, reader->trace);
    EventId request = ancestry_find(&reader->messages, kernel);
    return request == NO_EVENT ? kernel : request;
}

static const char *kind_named(const Trace *trace, EventId event)
{
    NameId stated = event_payload(trace, event)->collective;
    return framework_collective(
        text_of(stated ? trace_text(trace, stated) : event_name(trace, event)));
}

/* A range holds the input, which of a gather is one rank's part. A coalesced one holds several. */
static int64_t bytes_of_request(const Trace *trace, EventId request, const Message *message)
{
    Operands operands;
    if (!message->collective || !operands_read(&operands, trace, event_payload(trace, request)))
        return 0;
    int64_t bytes = 0;
    for (int i = 0; i < (strstr(event_name(trace, request), "coalesced") ? operands.count : 1); i++)
        bytes = saturating_add(bytes, operand_bytes(&operands.at[i]));
    return saturating_multiply(bytes,
                               strstr(message->collective, "gather") ? message->group_size : 1);
}

/* What the file states is trusted over the kernel's name, which RCCL makes the same for all. */
Message field_reader_message(FieldReader *reader, EventId event)
{
    const Trace *trace = reader->trace;
    const Payload *payload = event_payload(trace, event);
    TrackType place = track_of(reader, event)->type;
    bool is_kernel = place == TRACK_STREAM &&
                     (payload->collective || catalog_class(reader->catalog, event) == CLASS_COMM);
    if (!is_kernel && (place != TRACK_THREAD ||
                       !framework_communicates_on_host(text_of(event_name(trace, event)))))
        return (Message){0};
    EventId witness = is_kernel ? find_witness(reader, event) : event;
    Message message = {kind_named(trace, witness), payload->group_size, payload->bytes};
    if (!message.collective)
        message.collective = kind_named(trace, event);
    const Source *source = &trace->sources.items[event_source(trace, event)];
    if (!message.group_size && source->has_one_group &&
        !framework_is_point_to_point(message.collective))
        message.group_size = source->world_size;
    if (!payload->has_bytes)
        message.bytes = bytes_of_request(trace, witness, &message);
    return message;
}

Value get_collective(FieldReader *reader, EventId event)
{
    const char *collective = field_reader_message(reader, event).collective;
    return value_if(collective, value_text(collective));
}

Value get_group_size(FieldReader *reader, EventId event)
{
    int64_t size = field_reader_message(reader, event).group_size;
    return value_if(size, value_integer(size));
}

Value get_process_group(FieldReader *reader, EventId event)
{
    return name_value(reader, event_payload(reader->trace, event)->group);
}
