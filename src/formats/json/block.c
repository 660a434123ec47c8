/* Finds runs of events in a block of text, with no knowledge of what precedes it. */
#include "block.h"

/* A block with so many events in a row that must be left is of another dialect. */
enum { MOST_LEFT_IN_A_ROW = 256 };

#define KEY_BIT(key) (UINT64_C(1) << (key))
/* The signs of merges, and of dialects whose spans are read by what came earlier. */
#define DEPENDENT_KEYS                                                                             \
    (KEY_BIT(ARG_START_TIME) | KEY_BIT(ARG_BEGIN) | KEY_BIT(ARG_DESCRIPTION) |                     \
     KEY_BIT(ARG_TASK_TYPE) | KEY_BIT(ARG_CONNECTION) | KEY_BIT(ARG_PID_BEFORE_MERGE) |            \
     KEY_BIT(KEY_ID))

BlockReader *block_reader_new(LoadScope scope, Demand demand)
{
    BlockReader *reader = memory_zeroed(1, sizeof *reader);
    reader->load.source = &reader->source;
    reader->chrome =
        (Chrome){.load = &reader->load, .builder = builder_new(&scope), .demand = demand};
    key_index_build(&reader->keys);
    return reader;
}

void block_reader_free(BlockReader *reader)
{
    if (!reader)
        return;
    builder_free(reader->chrome.builder);
    chrome_free(&reader->chrome);
    ARRAY_FREE(reader->events);
    ARRAY_FREE(reader->runs);
    memory_free(reader);
}

static bool is_flow(char phase)
{
    return phase == 's' || phase == 't' || phase == 'f';
}

static bool stands_alone(const JsonEvent *event, char phase)
{
    if (phase == 'i')
        return text_is(json_bare(event_value(event, KEY_NAME)), ALLOCATION_NAME);
    if (phase != 'X')
        return is_flow(phase);
    bool may_be_onnx = event_has(event, ARG_OPERATOR) && event_has(event, KEY_CATEGORY);
    return !(event->present & DEPENDENT_KEYS) && !may_be_onnx &&
           !text_is(event_value(event, KEY_CATEGORY), "\"gpu_op\"") &&
           !text_starts(event_value(event, KEY_PID), "\"[TP");
}

static void read_event(BlockReader *reader, const JsonEvent *event, char phase)
{
    Chrome *chrome = &reader->chrome;
    Record record;
    if (is_flow(phase) || !chrome_begin_record(chrome, event, &record))
        return;
    size_t allocations = chrome->builder->allocations.count;
    if (phase != 'X')
        chrome_read_allocation(chrome, event, record.start);
    else if (chrome_read_complete(chrome, event, &record))
        ARRAY_PUSH(reader->events, chrome_span_of(event, &record));
    if (chrome->builder->allocations.count > allocations)
        ARRAY_PUSH(reader->events, (ReadSpan){.record.kind = KIND_COUNT});
}

/* The object that follows a comma here, or NULL. */
static const char *next_object(const char *at)
{
    at = json_skip_space(at);
    if (*at != ',')
        return NULL;
    at = json_skip_space(at + 1);
    return *at == '{' ? at : NULL;
}

/* Reads on from an object for as long as events stand alone. Returns the place from which to look
 * for another: the end of the last object, or where it is invalid. */
static const char *read_run(BlockReader *reader, const char *at, Text block, int64_t offset)
{
    Chrome *chrome = &reader->chrome;
    EventRun run = {.bytes.start = offset + (at - block.bytes),
                    .first_event = reader->events.count,
                    .first_allocation = chrome->builder->allocations.count};
    chrome->notes = NO_NOTES;
    chrome->dialect = DIALECT_GENERIC;
    chrome->builder->clipped_names = 0;
    JsonEvent event;
    for (const char *next = at; next; next = next_object(at)) {
        at = next;
        event.offset = offset + (at - block.bytes);
        if (!event_parse(&reader->keys, &at, &event) || !stands_alone(&event, event_phase(&event)))
            break;
        read_event(reader, &event, event_phase(&event));
        run.bytes.end = offset + (at - block.bytes);
        run.seen++;
    }
    run.end_event = reader->events.count;
    run.notes = chrome->notes;
    run.dialect = chrome->dialect;
    run.clipped_names = chrome->builder->clipped_names;
    if (run.seen)
        ARRAY_PUSH(reader->runs, run);
    return at;
}

void block_read(BlockReader *reader, Text block, int64_t offset)
{
    reader->events.count = reader->runs.count = reader->chrome.builder->allocations.count = 0;
    const char *end = block.bytes + block.length;
    size_t left = 0;
    for (const char *at = memchr(block.bytes, '}', block.length);
         at && left < MOST_LEFT_IN_A_ROW;) {
        const char *start = next_object(at + 1);
        size_t runs = reader->runs.count;
        at = start ? read_run(reader, start, block, offset) - 1 : at + 1;
        left = reader->runs.count > runs ? 0 : left + (start != NULL);
        at = memchr(at, '}', (size_t)(end - at));
    }
}
