/* What getters remember from one event to the next. */
#include "getters.h"
#include "gpuscope/meaning/batch.h"

static bool has_shapes(const void *trace, EventId event)
{
    return event_payload(trace, event)->shapes;
}

FieldReader field_reader_start(const Catalog *catalog)
{
    return (FieldReader){.catalog = catalog,
                         .trace = catalog->trace,
                         .shapes =
                             ancestry_start(catalog, ON_ITS_THREAD, has_shapes, catalog->trace),
                         .ranges = ancestry_of_kinds(catalog, ACROSS_THREADS, KINDS(KIND_RANGE)),
                         .operators = ancestry_of_kinds(catalog, ON_ITS_THREAD, KINDS(KIND_OP)),
                         .phases = ancestry_of_phase(catalog),
                         .autograd = ancestry_of_autograd(catalog)};
}

void field_reader_free(FieldReader *reader)
{
    ancestry_free(&reader->shapes);
    ancestry_free(&reader->ranges);
    ancestry_free(&reader->operators);
    ancestry_free(&reader->phases);
    ancestry_free(&reader->autograd);
    ancestry_free(&reader->costed);
    ancestry_free(&reader->messages);
    interner_free(&reader->cost_keys);
    ARRAY_FREE(reader->costs);
    frame_finder_free(reader->frames);
    interner_free(&reader->made_keys);
    ARRAY_FREE(reader->made_texts);
}

EventId field_reader_shaped(FieldReader *reader, EventId event)
{
    if (kind_is_work(event_kind(reader->trace, event)))
        return ancestry_find(&reader->shapes, event);
    return has_shapes(reader->trace, event) ? event : NO_EVENT;
}

const Cost *field_reader_cost(FieldReader *reader, EventId event)
{
    static const Cost none = {0};
    const Trace *trace = reader->trace;
    if (event_kind(trace, event) != KIND_OP || !has_shapes(trace, event))
        return &none;
    /* A DTensor's operator has the shapes of all shards, and the one inside it those that ran. */
    if (reader->catalog->redispatched && bitset_has(reader->catalog->redispatched, event))
        return &none;
    uint32_t key[] = {trace->events.name[event], trace->events.payload[event]};
    uint32_t index = interner_add(&reader->cost_keys, key, sizeof key);
    if (index == reader->costs.count)
        ARRAY_PUSH(reader->costs, reader->catalog->rebatching
                                      ? rebatching_cost(reader->catalog->rebatching, trace, event)
                                      : cost_of(trace, event));
    return &reader->costs.items[index];
}

static bool has_cost(const void *reader, EventId event)
{
    return field_reader_cost((FieldReader *)reader, event)->kind != COST_NONE;
}

EventId field_reader_costed(FieldReader *reader, EventId event)
{
    if (!reader->costed.catalog) {
        reader->costed = ancestry_start(reader->catalog, ON_ITS_THREAD, has_cost, reader);
        reader->costed.prefers_outermost = true;
    }
    return ancestry_find(&reader->costed, event);
}

Value made_text_of(FieldReader *reader, TextMaker make, const uint32_t numbers[MOST_MAKINGS])
{
    const uintptr_t key[] = {(uintptr_t)make, numbers[0], numbers[1], numbers[2]};
    uint32_t index = interner_add(&reader->made_keys, key, sizeof key);
    if (index == reader->made_texts.count) {
        AUTO(buffer_free) Buffer text = {0};
        make(&text, reader->trace, numbers);
        ARRAY_PUSH(reader->made_texts, interner_keep(&reader->made_keys, text_of_buffer(&text)));
    }
    return value_known_text(reader->made_texts.items[index]);
}
