/* Copies the scopes around a captured launch into the trace, once for each replay. */
#include "graphs.h"

#include "gpuscope/meaning/ancestry.h"
#include "gpuscope/meaning/frameworks.h"

/* Beyond the events that a trace can number, replays stay without names. */
#define MOST_NUMBERS (UINT32_MAX - (1U << 24))

static EventId parent_within(const CapturedGraph *graph, EventId event)
{
    const Recording *capture = graph->file->recording;
    EventId parent = ancestry_parent(&capture->catalog, event);
    return parent != NO_EVENT && capture->trace.events.start[parent] > graph->begun ? parent
                                                                                    : NO_EVENT;
}

/* Frames that say nothing of the program are most of all, and would be copied for each replay. */
static bool is_lent(CaptureFile *file, EventId event, Certainty certainty)
{
    const Trace *capture = &file->recording->trace;
    Kind kind = event_kind(capture, event);
    if (kind != KIND_PYTHON || certainty != KNOWS_ALL)
        return kind == KIND_OP || (kind == KIND_RANGE && certainty == KNOWS_ALL);
    int8_t *known = &file->lent_frames[capture->events.name[event]];
    if (!*known) {
        Text name = text_of(event_name(capture, event));
        *known = frame_type(name) != FRAME_NONE && !framework_is_plumbing(name) ? 1 : -1;
    }
    return *known > 0;
}

static uint64_t hash_of_name(const Trace *trace, NameId name)
{
    return trace->names.stored.entries.items[name].hash;
}

uint64_t scopes_signature(const CapturedGraph *graph, EventId launch, Certainty certainty)
{
    const Trace *capture = &graph->file->recording->trace;
    uint64_t signature = 0;
    for (EventId event = parent_within(graph, launch); event != NO_EVENT;
         event = parent_within(graph, event)) {
        const Payload *payload = event_payload(capture, event);
        if (is_lent(graph->file, event, certainty))
            signature =
                hash_mix(hash_mix(signature, hash_of_name(capture, capture->events.name[event])),
                         hash_of_name(capture, payload->shapes) << 32 |
                             hash_of_name(capture, payload->types));
    }
    return signature;
}

static NameId copy_name(Trace *trace, CaptureFile *file, NameId name)
{
    if (!file->names[name])
        file->names[name] =
            names_add(&trace->names, interner_text(&file->recording->trace.names.stored, name)) + 1;
    return file->names[name] - 1;
}

static uint32_t copy_payload(Trace *trace, CaptureFile *file, uint32_t number)
{
    if (!file->payloads[number]) {
        Payload payload = *(const Payload *)interner_get(&file->recording->trace.payloads, number);
        PayloadNames own = payload_names(&payload);
        for (size_t i = 0; i < COUNT_OF(own.names); i++)
            *own.names[i] = copy_name(trace, file, *own.names[i]);
        payload.is_step = false;
        file->payloads[number] = interner_add(&trace->payloads, &payload, sizeof payload) + 1;
    }
    return file->payloads[number] - 1;
}

typedef struct {
    Trace *trace;
    const CapturedGraph *graph;
    EventId replay;
    Certainty certainty;
} Lending;

/* Returns the copy of the event or of the nearest scope around it, or else the replay's launch. The
 * forward operator of a backward one is copied with it, which cannot lead further. */
static EventId copy_scopes(const Lending *lending, EventId innermost, bool follows_forward)
{
    CaptureFile *file = lending->graph->file;
    const Trace *capture = &file->recording->trace;
    AUTO_FREE IndexArray missing = {0};
    EventId event = innermost;
    for (; event != NO_EVENT && file->copied_for[event] != lending->replay + 1;
         event = parent_within(lending->graph, event))
        ARRAY_PUSH(missing, event);
    EventId copy = event == NO_EVENT ? lending->replay : file->copies[event];
    while (missing.count) {
        event = missing.items[--missing.count];
        EventId forward = follows_forward ? event_context(capture, event) : NO_EVENT;
        if (forward != NO_EVENT && capture->events.start[forward] > lending->graph->begun)
            forward = copy_scopes(lending, forward, false);
        else
            forward = NO_EVENT;
        if (is_lent(file, event, lending->certainty)) {
            copy = trace_add_captured(
                lending->trace,
                (CapturedScope){event_kind(capture, event),
                                copy_name(lending->trace, file, capture->events.name[event]),
                                copy_payload(lending->trace, file, capture->events.payload[event]),
                                copy, lending->replay});
            trace_set_context(lending->trace, copy, forward);
        }
        file->copied_for[event] = lending->replay + 1;
        file->copies[event] = copy;
    }
    return copy;
}

void scopes_lend(Trace *trace, const CapturedGraph *graph, EventId launch, EventId work,
                 Certainty certainty)
{
    if (certainty == KNOWS_NOTHING || trace_id_count(trace) > MOST_NUMBERS)
        return;
    Lending lending = {trace, graph, event_link(trace, work), certainty};
    EventId scope = copy_scopes(&lending, parent_within(graph, launch), certainty == KNOWS_ALL);
    if (scope != lending.replay)
        trace_set_context(trace, work, scope);
}
