/* The getters of an event's fields, and the table of them. */
#include "gpuscope/query/field.h"

#include "gpuscope/base/emergency.h"
#include "gpuscope/query/labels.h"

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
                         .ranges = ancestry_of_kinds(catalog, ACROSS_THREADS, KINDS(KIND_RANGE))};
}

void field_reader_free(FieldReader *reader)
{
    ancestry_free(&reader->shapes);
    ancestry_free(&reader->ranges);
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

static inline const Track *track_of(FieldReader *reader, EventId event)
{
    if (!reader->track || event < reader->track->first || event >= reader->track->end)
        reader->track = event_track(reader->trace, event);
    return reader->track;
}

static Value name_value(const FieldReader *reader, NameId name)
{
    return value_known_text(trace_text(reader->trace, name));
}

typedef void (*TextMaker)(Buffer *out, const Trace *trace, uint32_t number);

/* Calls `make` once for each number, so that equal inputs give the very same text. */
static Value made_text(FieldReader *reader, TextMaker make, uint32_t number)
{
    const uintptr_t key[] = {(uintptr_t)make, number};
    uint32_t index = interner_add(&reader->made_keys, key, sizeof key);
    if (index == reader->made_texts.count) {
        Buffer text = {0};
        make(&text, reader->trace, number);
        ARRAY_PUSH(reader->made_texts, interner_keep(&reader->made_keys, text_of_buffer(&text)));
        buffer_free(&text);
    }
    return value_known_text(reader->made_texts.items[index]);
}

static Value get_name(FieldReader *reader, EventId event)
{
    return value_text(event_name(reader->trace, event));
}

static const char *kind_choice(unsigned index)
{
    return index < KIND_COUNT ? kind_name((Kind)index) : NULL;
}

static Value get_kind(FieldReader *reader, EventId event)
{
    return value_text(kind_name(event_kind(reader->trace, event)));
}

static const char *class_choice(unsigned index)
{
    return index < CLASS_COUNT ? class_name((WorkClass)index) : NULL;
}

static Value get_class(FieldReader *reader, EventId event)
{
    if (!kind_is_work(event_kind(reader->trace, event)))
        return NO_VALUE;
    return value_text(class_name(catalog_class(reader->catalog, event)));
}

static void make_grid(Buffer *out, const Trace *trace, uint32_t payload_number)
{
    const Payload *payload = interner_get(&trace->payloads, payload_number);
    buffer_printf(out, "%u,%u,%u x %u,%u,%u", payload->grid[0], payload->grid[1], payload->grid[2],
                  payload->block[0], payload->block[1], payload->block[2]);
}

static Value get_grid(FieldReader *reader, EventId event)
{
    if (!event_payload(reader->trace, event)->grid[0])
        return NO_VALUE;
    return made_text(reader, make_grid, reader->trace->events.payload[event]);
}

static Value get_shapes(FieldReader *reader, EventId event)
{
    EventId shaped = field_reader_shaped(reader, event);
    return shaped == NO_EVENT ? NO_VALUE
                              : name_value(reader, event_payload(reader->trace, shaped)->shapes);
}

static Value get_gpu(FieldReader *reader, EventId event)
{
    const Track *track = track_of(reader, event);
    return track_is_on_gpu(track) ? value_integer(reader->trace->gpus.items[track->gpu].number)
                                  : NO_VALUE;
}

static void make_gpu_label(Buffer *out, const Trace *trace, uint32_t gpu)
{
    trace_add_gpu_label(out, trace, &trace->gpus.items[gpu]);
}

/* GPUs of different ranks may have the same number, so they are grouped by their labels. */
static Value get_gpu_label(FieldReader *reader, EventId event)
{
    const Track *track = track_of(reader, event);
    return track_is_on_gpu(track) ? made_text(reader, make_gpu_label, track->gpu) : NO_VALUE;
}

static Value get_stream(FieldReader *reader, EventId event)
{
    const Track *track = track_of(reader, event);
    return value_if(track->type == TRACK_STREAM && track->id >= 0, value_integer(track->id));
}

static Value get_rank(FieldReader *reader, EventId event)
{
    return value_integer(track_rank(reader->trace, track_of(reader, event)));
}

static Value get_step(FieldReader *reader, EventId event)
{
    const Steps *steps = catalog_steps(reader->catalog);
    uint32_t step = steps_of_event(steps, reader->trace, track_of(reader, event), event);
    return step == NO_STEP ? NO_VALUE : value_integer(steps->list.items[step].number);
}

static Value get_start(FieldReader *reader, EventId event)
{
    trace_require_needs(reader->trace, NEED_CLOCK);
    return value_integer(reader->trace->events.start[event]);
}

static Value get_duration(FieldReader *reader, EventId event)
{
    return value_integer(reader->trace->events.duration[event]);
}

static Value get_bytes(FieldReader *reader, EventId event)
{
    const Payload *payload = event_payload(reader->trace, event);
    return value_if(payload->has_bytes, value_integer(payload->bytes));
}

static void make_range_name(Buffer *out, const Trace *trace, uint32_t name)
{
    add_unnumbered_name(out, trace_text(trace, name));
}

static Value get_range(FieldReader *reader, EventId event)
{
    EventId range = ancestry_find(&reader->ranges, event);
    return range == NO_EVENT
               ? NO_VALUE
               : made_text(reader, make_range_name, reader->trace->events.name[range]);
}

static Value get_source(FieldReader *reader, EventId event)
{
    if (!reader->frames)
        reader->frames = frame_finder_new(reader->catalog);
    EventId frame = frame_finder_source(reader->frames, event);
    return frame == NO_EVENT ? NO_VALUE : name_value(reader, event_frame(reader->trace, frame));
}

static Value get_process_group(FieldReader *reader, EventId event)
{
    return name_value(reader, event_payload(reader->trace, event)->group);
}

static const Payload *resources_of(const FieldReader *reader, EventId event)
{
    trace_require_needs(reader->trace, NEED_RESOURCES);
    return event_payload(reader->trace, event);
}

static Value get_registers(FieldReader *reader, EventId event)
{
    const Payload *payload = resources_of(reader, event);
    return value_if(payload->has_registers, value_integer(payload->registers));
}

static Value get_shared_bytes(FieldReader *reader, EventId event)
{
    const Payload *payload = resources_of(reader, event);
    return value_if(payload->has_shared_bytes, value_integer(payload->shared_bytes));
}

/* Terms, keys and details are listed in this order. */
static const Field fields[] = {
    {"name", "Name", VALUE_NAME, .get = get_name},
    {"kind", "Kind", VALUE_TEXT, get_kind,
     .term = {"kind:kernel,memcpy", "also memset graph api op range python sync overhead other",
              .choice = kind_choice}},
    {"class", "Class", VALUE_TEXT, get_class,
     .term = {"class:comm", "GPU work by class: compute, comm or memory", .choice = class_choice,
              .kinds = WORK_KINDS}},
    {"grid", "Grid × block", VALUE_TEXT, get_grid, .demand = {0, NEED_PAYLOADS},
     .key = {.kinds = KINDS(KIND_KERNEL)}},
    {"shapes", "Input shapes", VALUE_JSON, get_shapes, .demand = {0, NEED_PAYLOADS},
     .work_demand = LINKED_DEMAND(0, 0),
     .key = {.kinds = KINDS(KIND_KERNEL) | KINDS(KIND_OP), .name = "shape"}},
    {"gpu", "GPU", VALUE_ID, get_gpu,
     .term = {"gpu:0,2-3", "those GPUs, and the host", .spares_host = true},
     .key = {.kinds = WORK_KINDS, .get = get_gpu_label}},
    {"stream", "Stream", VALUE_ID, get_stream,
     .term = {"stream:7", "GPU work on those streams", .kinds = WORK_KINDS}},
    {"rank", "Rank", VALUE_ID, get_rank,
     .term = {.example = "rank:12", .help = "everything of those ranks"},
     .key = {.kinds = ALL_KINDS}},
    {"step", "Step", VALUE_ID, get_step, .demand = LINKED_DEMAND(0, 0)},
    {"start_ns", "Start", VALUE_INSTANT, get_start, .demand = {0, NEED_CLOCK}},
    {"dur_ns", "Duration", VALUE_DURATION, get_duration,
     .term = {.example = "dur>=10us", .help = "by duration, with < <= = >= >"}},
    {"bytes", "Bytes", VALUE_BYTES, get_bytes, .demand = {0, NEED_PAYLOADS},
     .term = {.example = "bytes>1MiB", .help = "copies, fills and collectives by size"}},
    {"range", "Range", VALUE_TEXT, get_range, .demand = LINKED_DEMAND(0, 0),
     .key = {.kinds = ALL_KINDS}},
    {"source", "Source", VALUE_TEXT, get_source, .demand = LINKED_DEMAND(0, 0)},
    {"process_group", "Process group", VALUE_TEXT, get_process_group, .demand = {0, NEED_PAYLOADS},
     .detail = "process group"},
    {"registers", "Registers", VALUE_COUNT, get_registers, .demand = {0, NEED_RESOURCES},
     .detail = "registers"},
    {"shared_bytes", "Shared memory", VALUE_BYTES, get_shared_bytes, .demand = {0, NEED_RESOURCES},
     .detail = "shared memory"},
};

const Field *field_at(size_t index)
{
    return index < COUNT_OF(fields) ? &fields[index] : NULL;
}

const Field *field_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (strcmp(fields[i].name, name) == 0)
            return &fields[i];
    emergency_bug("there is no such field", name);
}

Demand field_demand(const Field *field, KindSet kinds)
{
    return demand_union(field->demand, kinds & WORK_KINDS ? field->work_demand : (Demand){0});
}
