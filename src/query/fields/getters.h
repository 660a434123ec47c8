/* The getters of the fields in field.c, and what they share. */
#ifndef GPUSCOPE_QUERY_FIELDS_GETTERS_H
#define GPUSCOPE_QUERY_FIELDS_GETTERS_H

#include "gpuscope/query/field.h"

static inline const Track *track_of(FieldReader *reader, EventId event)
{
    reader->track = event_track_guessed(reader->trace, event, reader->track);
    return reader->track;
}

static inline Value name_value(const FieldReader *reader, NameId name)
{
    return value_known_text(trace_text(reader->trace, name));
}

enum { MOST_MAKINGS = 3 };

/* Adds the text for some numbers. If it adds none, the value is missing. */
typedef void (*TextMaker)(Buffer *out, const Trace *trace, const uint32_t *numbers);

/* Calls `make` once for each set of numbers, so that equal inputs give the very same text. */
Value made_text_of(FieldReader *reader, TextMaker make, const uint32_t numbers[MOST_MAKINGS]);

static inline Value made_text(FieldReader *reader, TextMaker make, uint32_t number)
{
    return made_text_of(reader, make, (const uint32_t[MOST_MAKINGS]){number});
}

typedef Value GetterFunction(FieldReader *reader, EventId event);
typedef const char *ChoiceFunction(unsigned index);

/* basic.c */
GetterFunction get_name, get_kind, get_class, get_rank, get_gpu, get_gpu_label, get_stream,
    get_thread, get_start, get_end, get_duration, get_bytes, get_launch_delay, get_gap;
ChoiceFunction kind_choice, class_choice;

/* context.c */
GetterFunction get_step, get_phase, get_operator, get_range, get_module, get_source, get_origin,
    get_shapes, get_dtype, get_flops;

/* kernel.c */
GetterFunction get_family, get_tensor_core, get_fusable, get_grid, get_block, get_grid_and_block,
    get_registers, get_shared_bytes, get_occupancy, get_occupancy_limit, get_waves;
ChoiceFunction yes_no_choice;

/* collective.c */
GetterFunction get_collective, get_group_size, get_process_group;

Value get_layer(FieldReader *reader, EventId event);
Value get_stage(FieldReader *reader, EventId event);
const char *stage_choice(unsigned index);

#endif
