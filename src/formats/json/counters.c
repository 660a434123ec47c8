/* Reads allocations and counter events, and at the end works out whose each counter is. */
#include "loader.h"

#include <inttypes.h>

void chrome_read_allocation(Chrome *chrome, const JsonEvent *event, int64_t time)
{
    AllocationRecord allocation = {
        .time = time, .allocated = UNKNOWN_BYTES, .reserved = UNKNOWN_BYTES, .gpu = -1};
    if (!(chrome->demand.needs & NEED_COUNTERS) ||
        !json_integer(event_value(event, ARG_BYTES), &allocation.bytes))
        return;
    Text place = json_bare(event_value(event, ARG_PLACE));
    int64_t device_type = 0;
    json_integer(event_value(event, ARG_DEVICE_TYPE), &device_type);
    if (device_type)
        json_integer(event_value(event, ARG_DEVICE), &allocation.gpu);
    text_integer_after(place, "pu:", &allocation.gpu);
    json_integer(event_value(event, ARG_ADDRESS), &allocation.address);
    json_integer(event_value(event, ARG_ALLOCATED), &allocation.allocated);
    json_integer(event_value(event, ARG_RESERVED), &allocation.reserved);
    if (text_starts(json_bare(event_value(event, KEY_CATEGORY)), "Reserved"))
        allocation.bytes = 0;
    Text pool = text_find(place, "pinned") ? TEXT("pinned memory") : TEXT("memory");
    if (event_has(event, ARG_POOL))
        pool = json_string(event_value(event, ARG_POOL), &chrome->scratch);
    allocation.pool = builder_name(chrome->builder, pool);
    allocation.origin =
        builder_name(chrome->builder, json_string(event_value(event, ARG_STACK), &chrome->scratch));
    allocation.track = chrome_thread(chrome, event);
    builder_add_allocation(chrome->builder, allocation);
}

/* Whether the series adds nothing to the counter's name. */
static bool is_only_series(Text name, Text series)
{
    return text_equals(series, name) || !series.length || text_is(series, "value");
}

void chrome_read_counter(Chrome *chrome, const JsonEvent *event, int64_t time)
{
    Builder *builder = chrome->builder;
    bool is_allocator = text_is(json_bare(event_value(event, KEY_CATEGORY)), "Memory");
    int64_t pid = chrome_id(chrome, event_value(event, KEY_PID));
    Text series;
    Text value;
    double number = 0;
    int64_t bytes = 0;
    for (JsonItems items = json_members(event_value(event, KEY_ARGS));
         json_next_member(&items, &series, &value);) {
        Text name = json_string(event_value(event, KEY_NAME), &chrome->scratch);
        if (is_allocator && is_only_series(name, series) && json_integer(value, &bytes)) {
            tensorflow_read_memory(chrome, name, time, bytes);
        } else if (json_real(value, &number)) {
            NameId label = is_only_series(name, series)
                               ? builder_name(builder, name)
                               : builder_name_printf(builder, "%.*s %.*s", (int)name.length,
                                                     name.length ? name.bytes : "",
                                                     (int)series.length, series.bytes);
            builder_add_sample(builder, (CounterKey){-1, label, UNIT_NUMBER, pid},
                               (Sample){time, number});
        }
    }
}

/* The number in "GPU 1 Counters" or "/device:GPU:1"; else -1. */
static int64_t gpu_of_process(Text name)
{
    int64_t gpu = -1;
    if (!text_integer_after(name, "GPU ", &gpu))
        text_integer_after(name, "GPU:", &gpu);
    return MAX(gpu, -1);
}

static CounterKey place_counter(const Chrome *chrome, CounterKey key)
{
    if (key.gpu < 0)
        key.gpu = gpu_of_process(chrome_process_name(chrome, key.member));
    key.member = merge_member(chrome, key.member);
    return key;
}

/* Whether the place of each counter is shared with another. The caller frees the result. */
static bool *find_namesakes(const Chrome *chrome)
{
    const Interner *keys = &chrome->builder->counter_keys;
    bool *has_namesake = memory_zeroed(interner_count(keys), sizeof *has_namesake);
    AUTO(interner_free) Interner places = {0};
    AUTO_FREE IndexArray firsts = {0};
    for (uint32_t i = 0; i < interner_count(keys); i++) {
        CounterKey key = place_counter(chrome, *(const CounterKey *)interner_get(keys, i));
        uint32_t place = interner_add(&places, &key, sizeof key);
        if (place == firsts.count)
            ARRAY_PUSH(firsts, i);
        else
            has_namesake[i] = has_namesake[firsts.items[place]] = true;
    }
    return has_namesake;
}

static NameId name_with_process(Chrome *chrome, NameId name, int64_t pid)
{
    Text label = chrome_id_text(chrome, pid);
    ShortText process = label.bytes ? format_text("%.*s", (int)label.length, label.bytes)
                                    : format_text("process %" PRId64, pid);
    return builder_name_printf(chrome->builder, "%s (%s)",
                               interner_text(&chrome->builder->names, name).bytes, process.text);
}

void chrome_settle_counters(Chrome *chrome)
{
    Builder *builder = chrome->builder;
    AUTO_FREE bool *has_namesake = find_namesakes(chrome);
    Interner keys = builder->counter_keys;
    SampleArray *samples = builder->samples.items;
    builder->counter_keys = (Interner){0};
    memset(&builder->samples, 0, sizeof builder->samples);
    for (uint32_t i = 0; i < interner_count(&keys); i++) {
        const CounterKey *provisional = interner_get(&keys, i);
        CounterKey key = place_counter(chrome, *provisional);
        if (has_namesake[i])
            key.name = name_with_process(chrome, key.name, provisional->member);
        for (size_t j = 0; j < samples[i].count; j++)
            builder_add_sample(builder, key, samples[i].items[j]);
        ARRAY_FREE(samples[i]);
    }
    memory_free(samples);
    interner_free(&keys);
}
