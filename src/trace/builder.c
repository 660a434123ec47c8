/* Collects a loader's records, names and tracks. */
#include "gpuscope/trace/builder.h"

Builder *builder_new(const LoadScope *scope)
{
    Builder *builder = memory_zeroed(1, sizeof *builder);
    builder->scope = *scope;
    builder->extent = NO_TIME;

    builder_name(builder, TEXT(""));
    interner_add(&builder->payloads, &(Payload){0}, sizeof(Payload));
    return builder;
}

void builder_free(Builder *builder)
{
    if (!builder)
        return;
    for (size_t i = 0; i < builder->blocks.count; i++)
        memory_free(builder->blocks.items[i]);
    for (size_t i = 0; i < builder->samples.count; i++)
        ARRAY_FREE(builder->samples.items[i]);
    interner_free(&builder->names);
    interner_free(&builder->payloads);
    interner_free(&builder->tracks);
    interner_free(&builder->counter_keys);
    interner_free(&builder->symbols);
    interner_free(&builder->frames);
    ARRAY_FREE(builder->thread_samples);
    ARRAY_FREE(builder->sequences);
    ARRAY_FREE(builder->blocks);
    ARRAY_FREE(builder->samples);
    ARRAY_FREE(builder->labels);
    ARRAY_FREE(builder->gpus);
    ARRAY_FREE(builder->allocations);
    ARRAY_FREE(builder->shortages);
    ARRAY_FREE(builder->entries);
    ARRAY_FREE(builder->companions);
    memory_free(builder);
}

NameId builder_name(Builder *builder, Text name)
{
    builder->clipped_names += name.length > LONGEST_NAME;
    return interner_add(&builder->names, name.bytes, MIN(name.length, LONGEST_NAME));
}

NameId builder_name_printf(Builder *builder, const char *format, ...)
{
    AUTO(buffer_free) Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return builder_name(builder, text_of_buffer(&text));
}

uint32_t builder_payload(Builder *builder, const Payload *payload)
{
    return builder_needs(builder, NEED_PAYLOADS)
               ? interner_add(&builder->payloads, payload, sizeof *payload)
               : 0;
}

uint32_t builder_find_track(Builder *builder, const TrackKey *key)
{
    if (interner_count(&builder->tracks) > MOST_TRACKS) {
        builder->has_too_many_tracks = true;
        return 0;
    }
    return interner_add(&builder->tracks, key, sizeof *key);
}

static bool is_valid_time(int64_t time)
{
    return time > -TIME_LIMIT && time < TIME_LIMIT;
}

static bool is_sound(Builder *builder, const Record *record)
{
    if (record->start == 0 && record->end == 0)
        builder->unmeasured++;
    else if (record->end < record->start)
        builder->reversed++;
    else if (!is_valid_time(record->start) || !is_valid_time(record->end))
        builder->out_of_range++;
    else
        return true;
    return false;
}

static bool add_block(Builder *builder)
{
    Budget *budget = builder->scope.budget;
    /* A block is charged once it is full, so that many small files are not taken for large ones. */
    if (budget && (builder->count || builder->expects_many) &&
        atomic_fetch_add(&budget->used, RECORDS_PER_BLOCK) + RECORDS_PER_BLOCK > budget->limit) {
        builder->is_over_budget = true;
        return false;
    }
    ARRAY_PUSH(builder->blocks, builder->count || builder->expects_many
                                    ? memory_allocate_huge_page()
                                    : memory_allocate(RECORDS_PER_BLOCK, sizeof(Record)));
    return true;
}

bool builder_add(Builder *builder, const Record *record)
{
    if (!is_sound(builder, record))
        return false;
    const LoadScope *scope = &builder->scope;
    Range time = {record->start, record->end};
    builder->extent = range_union(builder->extent, time);
    bool is_wanted = scope->demand.kinds & KINDS(record->kind);
    if (!is_wanted || !range_touches(time, scope_window(scope, KINDS(record->kind))))
        return false;
    if (scope_is_narrowed(scope) &&
        !scope_lets_through(scope, KINDS(record->kind), time, record->correlation))
        return false;
    if (builder->count % RECORDS_PER_BLOCK == 0 && !add_block(builder))
        return false;
    *builder_record(builder, builder->count++) = *record;
    return true;
}

void builder_add_companion(Builder *builder, uint64_t position, uint64_t other_position)
{
    if (builder_needs(builder, NEED_COMPANIONS))
        ARRAY_PUSH(builder->companions, (Companion){position, other_position});
}

void builder_add_label(Builder *builder, Label label)
{
    ARRAY_PUSH(builder->labels, label);
}

static bool wants_point(const Builder *builder, int64_t time)
{
    return builder_needs(builder, NEED_COUNTERS) && is_valid_time(time) &&
           range_holds(builder->scope.host_window, time);
}

void builder_add_sample(Builder *builder, CounterKey key, Sample sample)
{
    if (!wants_point(builder, sample.time))
        return;
    size_t index = interner_add(&builder->counter_keys, &key, sizeof key);
    builder->has_too_many_tracks |= index > MOST_TRACKS;
    ARRAY_EXTEND(builder->samples, index + 1);
    ARRAY_PUSH(builder->samples.items[index], sample);
}

NameId builder_symbol(Builder *builder, Text symbol)
{
    if (!interner_count(&builder->symbols))
        interner_add(&builder->symbols, "", 0);
    return interner_add(&builder->symbols, symbol.bytes, MIN(symbol.length, LONGEST_NAME));
}

void builder_add_thread_sample(Builder *builder, ThreadSampleRecord sample)
{
    if (is_valid_time(sample.time) && range_holds(builder->scope.host_window, sample.time))
        ARRAY_PUSH(builder->thread_samples, sample);
}

void builder_add_allocation(Builder *builder, AllocationRecord allocation)
{
    /* Without totals in the file, a running sum needs everything before the window too. */
    bool is_summed = allocation.allocated == UNKNOWN_BYTES &&
                     builder_needs(builder, NEED_COUNTERS) && is_valid_time(allocation.time);
    allocation.bytes = CLAMP(allocation.bytes, -TIME_LIMIT, TIME_LIMIT);
    if (is_summed || wants_point(builder, allocation.time))
        ARRAY_PUSH(builder->allocations, allocation);
}

void builder_trim(Builder *builder)
{
    if (builder->blocks.count != 1)
        return;
    Record *records = memory_allocate(builder->count, sizeof *records);
    memcpy(records, builder->blocks.items[0], builder->count * sizeof *records);
    memory_free(builder->blocks.items[0]);
    builder->blocks.items[0] = records;
}

bool builder_charge(const Builder *builder)
{
    Budget *budget = builder->scope.budget;
    size_t count = MIN(builder->count, RECORDS_PER_BLOCK);
    return !builder->is_over_budget &&
           (!budget || atomic_fetch_add(&budget->used, count) + count <= budget->limit);
}

void batches_free(Batches *batches)
{
    for (size_t i = 0; i < batches->count; i++)
        builder_free(batches->items[i].builder);
    ARRAY_FREE(*batches);
}
