/* The fields that come from what an event, or its launch, is inside. */
#include "getters.h"
#include "gpuscope/base/json.h"
#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/meaning/layers.h"

Value get_shapes(FieldReader *reader, EventId event)
{
    EventId shaped = field_reader_shaped(reader, event);
    return shaped == NO_EVENT ? NO_VALUE
                              : name_value(reader, event_payload(reader->trace, shaped)->shapes);
}

Value get_step(FieldReader *reader, EventId event)
{
    const Steps *steps = catalog_steps(reader->catalog);
    uint32_t step = steps_of_event(steps, reader->trace, track_of(reader, event), event);
    return step == NO_STEP ? NO_VALUE : value_integer(steps->list.items[step].number);
}

static void make_range_name(Buffer *out, const Trace *trace, const uint32_t *name)
{
    add_unnumbered_name(out, trace_text(trace, *name));
}

Value get_range(FieldReader *reader, EventId event)
{
    EventId range = ancestry_find(&reader->ranges, event);
    return range == NO_EVENT
               ? NO_VALUE
               : made_text(reader, make_range_name, reader->trace->events.name[range]);
}

Value get_phase(FieldReader *reader, EventId event)
{
    Phase phase = ancestry_phase(&reader->phases, &reader->autograd, event);
    return value_if(phase != PHASE_NONE, value_text(phase_name(phase)));
}

Value get_operator(FieldReader *reader, EventId event)
{
    EventId around = ancestry_find(&reader->operators, event);
    return name_value(reader, around == NO_EVENT ? event_payload(reader->trace, event)->operation
                                                 : reader->trace->events.name[around]);
}

static FrameFinder *frames_of(FieldReader *reader)
{
    if (!reader->frames)
        reader->frames = frame_finder_new(reader->catalog);
    return reader->frames;
}

Value get_module(FieldReader *reader, EventId event)
{
    EventId frame = frame_finder_module(frames_of(reader), event);
    return frame == NO_EVENT
               ? NO_VALUE
               : value_text(framework_module(text_of(event_name(reader->trace, frame))).bytes);
}

Value get_layer(FieldReader *reader, EventId event)
{
    const Layers *layers = catalog_layers(reader->catalog);
    int64_t layer =
        event_is_captured(reader->trace, event) ? NO_LAYER : layer_of_work(layers, event);
    bool goes_by_modules =
        layers->module_layers.values.count && !kind_is_work(event_kind(reader->trace, event));
    for (EventId frame = event; goes_by_modules && frame != NO_EVENT && layer == NO_LAYER;
         frame = frame_finder_module(frames_of(reader), frame))
        layer = number_map_get(&layers->module_layers, event_frame(reader->trace, frame), NO_LAYER);
    return value_if(layer != NO_LAYER, value_integer(layer));
}

Value get_stage(FieldReader *reader, EventId event)
{
    const Steps *steps = catalog_steps(reader->catalog);
    uint32_t step = steps->stages
                        ? steps_of_event(steps, reader->trace, track_of(reader, event), event)
                        : NO_STEP;
    Stage stage = step == NO_STEP ? STAGE_NONE : steps->list.items[step].serving.stage;
    return stage ? value_text(stage_name(stage)) : NO_VALUE;
}

const char *stage_choice(unsigned index)
{
    return index + 1 < STAGE_COUNT ? stage_name((Stage)(index + 1)) : NULL;
}

Value get_source(FieldReader *reader, EventId event)
{
    EventId frame = frame_finder_source(frames_of(reader), event);
    return frame == NO_EVENT ? NO_VALUE : name_value(reader, event_frame(reader->trace, frame));
}

static void make_frames(Buffer *out, const Trace *trace, const uint32_t *names)
{
    for (size_t i = 0; i < MOST_MAKINGS && names[i]; i++)
        buffer_printf(out, "%s%s", i ? " < " : "", trace_text(trace, names[i]));
}

static void make_ranges(Buffer *out, const Trace *trace, const uint32_t *names)
{
    for (size_t i = 0; i < MOST_MAKINGS && names[i]; i++) {
        buffer_separate(out, " < ");
        add_unnumbered_name(out, trace_text(trace, names[i]));
    }
}

static Value find_origin(FieldReader *reader, EventId event, bool takes_itself)
{
    uint32_t names[MOST_MAKINGS] = {0};
    size_t count = 0;
    if (takes_itself && frame_finder_type(frames_of(reader), event) == FRAME_OWN)
        names[count++] = event_frame(reader->trace, event);
    for (EventId frame = event;
         count < MOST_MAKINGS && (frame = frame_finder_own(frames_of(reader), frame)) != NO_EVENT;)
        names[count++] = event_frame(reader->trace, frame);
    if (count)
        return made_text_of(reader, make_frames, names);
    if (takes_itself && event_kind(reader->trace, event) == KIND_RANGE)
        names[count++] = reader->trace->events.name[event];
    for (EventId range = event;
         count < MOST_MAKINGS && (range = ancestry_find(&reader->ranges, range)) != NO_EVENT;)
        names[count++] = reader->trace->events.name[range];
    return made_text_of(reader, make_ranges, names);
}

Value get_origin(FieldReader *reader, EventId event)
{
    return find_origin(reader, event, false);
}

Value field_reader_place(FieldReader *reader, EventId event)
{
    return find_origin(reader, event, true);
}

/* That of the first input that is a tensor. */
static void make_dtype(Buffer *out, const Trace *trace, const uint32_t *types)
{
    AUTO(buffer_free) Buffer list = {0};
    buffer_add(&list, trace_text(trace, *types));
    const Dtype *dtype = NULL;
    Text type;
    if (list.length && json_prepare(&list))
        for (JsonItems items = json_elements(text_of_buffer(&list));
             !dtype && json_next_element(&items, &type);)
            dtype = dtype_of_operator(json_bare(type));
    buffer_add(out, dtype ? dtype->name : "");
}

/* A collective states its own. */
Value get_dtype(FieldReader *reader, EventId event)
{
    EventId typed =
        event_payload(reader->trace, event)->types ? event : field_reader_shaped(reader, event);
    return typed == NO_EVENT
               ? NO_VALUE
               : made_text(reader, make_dtype, event_payload(reader->trace, typed)->types);
}

/* Only the outermost operator with a formula has any, so that a sum counts nothing twice. */
Value get_flops(FieldReader *reader, EventId event)
{
    int64_t flops = field_reader_cost(reader, event)->flops;
    return value_if(flops && field_reader_costed(reader, event) == NO_EVENT, value_integer(flops));
}
