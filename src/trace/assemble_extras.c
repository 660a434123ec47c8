/* Assembles what is not an event: counters, allocations, entries and what GPUs can hold. */
#include "assembly.h"

#include "gpuscope/base/sort.h"
#include "gpuscope/trace/counter.h"

typedef struct {
    int64_t rank, gpu, name, unit;
} SeriesKey;

static uint32_t find_gpu(const Trace *trace, int64_t rank, int64_t number)
{
    for (uint32_t i = 0; i < trace->gpus.count; i++)
        if (trace->gpus.items[i].rank == rank && trace->gpus.items[i].number == number)
            return i;
    return NO_GPU;
}

/* `known` numbers the counters from `first` on. One of a GPU without events is shown with the host.
 */
static Counter *find_counter(Trace *trace, Interner *known, size_t first, SeriesKey key)
{
    size_t index = first + interner_add(known, &key, sizeof key);
    if (index < trace->counters.count)
        return &trace->counters.items[index];
    Counter counter = {.name = (NameId)key.name,
                       .unit = (CounterUnit)key.unit,
                       .rank = (int)key.rank,
                       .gpu = find_gpu(trace, key.rank, key.gpu)};
    if (counter.gpu == NO_GPU && key.gpu >= 0) {
        AUTO(buffer_free) Buffer name = {0};
        buffer_printf(&name, "GPU %lld %s", (long long)key.gpu, trace_text(trace, counter.name));
        counter.name = names_add(&trace->names, text_of_buffer(&name));
    }
    ARRAY_PUSH(trace->counters, counter);
    return &ARRAY_LAST(trace->counters);
}

static void add_samples(Trace *trace, const Batch *batch, Interner *known, size_t first)
{
    const Builder *builder = batch->builder;
    const Source *source = &trace->sources.items[batch->source];
    for (uint32_t i = 0; i < builder->samples.count; i++) {
        const CounterKey *key = interner_get(&builder->counter_keys, i);
        NameId name = names_add(&trace->names, interner_text(&builder->names, key->name));
        Counter *counter =
            find_counter(trace, known, first,
                         (SeriesKey){member_rank(source, key->member), key->gpu, name, key->unit});
        const SampleArray *samples = &builder->samples.items[i];
        for (size_t j = 0; j < samples->count; j++)
            ARRAY_PUSH(counter->samples,
                       (Sample){saturating_add(samples->items[j].time, source->shift),
                                samples->items[j].value});
    }
}

void trace_add_counters(Trace *trace, const Batch *batches, size_t count)
{
    AUTO(interner_free) Interner known = {0};
    size_t first = trace->counters.count;
    for (size_t i = 0; i < count; i++)
        add_samples(trace, &batches[i], &known, first);
    for (size_t i = first; i < trace->counters.count; i++)
        counter_index(&trace->counters.items[i]);
}

static int rank_of_asker(const Source *source, const Builder *builder,
                         const AllocationRecord *record)
{
    if (record->track == NO_TRACK)
        return source->rank;
    const TrackKey *key = interner_get(&builder->tracks, record->track);
    return member_rank(source, key->member);
}

static void add_allocations(Trace *trace, const Batch *batch, const Translation *translation,
                            Interner *pools)
{
    const Source *source = &trace->sources.items[batch->source];
    FOR_EACH (const AllocationRecord, record, batch->builder->allocations) {
        uint32_t track = record->track == NO_TRACK ? NO_TRACK : translation->tracks[record->track];
        int rank = rank_of_asker(source, batch->builder, record);
        SeriesKey key = {rank, record->gpu, translation->names[record->pool], UNIT_BYTES};
        uint32_t pool = interner_add(pools, &key, sizeof key);
        if (pool == trace->pools.count)
            ARRAY_PUSH(trace->pools, (Pool){(NameId)key.name, rank, record->gpu});
        int64_t time = CLAMP(saturating_add(record->time, source->shift), -TIME_LIMIT, TIME_LIMIT);
        int64_t asked_at =
            record->asked_at ? saturating_add(record->asked_at, source->shift) : time;
        EventId event = track == NO_TRACK || !(trace->loaded.needs & NEED_TIMELINE)
                            ? NO_EVENT
                            : track_innermost(trace, &trace->tracks.items[track],
                                              CLAMP(asked_at, -TIME_LIMIT, TIME_LIMIT));
        ARRAY_PUSH(trace->allocations,
                   (Allocation){time, record->bytes, record->allocated, record->reserved, pool,
                                event, NO_PARTNER, translation->names[record->origin],
                                record->address, record->phase});
    }
    for (size_t i = 0; i < batch->builder->shortages.count; i++) {
        Shortage shortage = batch->builder->shortages.items[i];
        shortage.time = saturating_add(shortage.time, source->shift);
        shortage.rank = source->rank;
        shortage.origin = translation->names[shortage.origin];
        ARRAY_PUSH(trace->shortages, shortage);
    }
}

static int compare_allocations(const void *context, uint32_t first, uint32_t second)
{
    const Allocation *allocations = context;
    return COMPARE(allocations[first].time, allocations[second].time);
}

static void sort_allocations(Trace *trace)
{
    size_t count = trace->allocations.count;
    AUTO_FREE uint32_t *order =
        sort_sequence(0, count, compare_allocations, trace->allocations.items);
    Allocation *sorted = memory_allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = trace->allocations.items[order[i]];
    memory_free(trace->allocations.items);
    trace->allocations.items = sorted;
    trace->allocations.capacity = count;
}

/* Where the file has no totals, a pool must have begun with at least what its running sum would
 * otherwise fall below zero. That amount gets a record of its own, which allocates nothing. */
static void add_opening_balances(Trace *trace)
{
    typedef struct {
        int64_t sum, lowest, first_time;
        bool has_begun;
    } Balance;
    AUTO_FREE Balance *balances = memory_zeroed(trace->pools.count, sizeof *balances);
    FOR_EACH (const Allocation, allocation, trace->allocations) {
        Balance *balance = &balances[allocation->pool];
        if (allocation->allocated != UNKNOWN_BYTES)
            continue;
        if (!balance->has_begun)
            *balance = (Balance){.first_time = allocation->time, .has_begun = true};
        balance->sum =
            CLAMP(saturating_add(balance->sum, allocation->bytes), -TIME_LIMIT, TIME_LIMIT);
        balance->lowest = MIN(balance->lowest, balance->sum);
    }
    size_t count = trace->allocations.count;
    for (uint32_t pool = 0; pool < trace->pools.count; pool++)
        if (balances[pool].lowest < 0)
            ARRAY_PUSH(trace->allocations,
                       (Allocation){balances[pool].first_time - 1, 0, -balances[pool].lowest,
                                    UNKNOWN_BYTES, pool, NO_EVENT, NO_PARTNER, 0, 0, PHASE_NONE});
    if (trace->allocations.count > count)
        sort_allocations(trace);
}

static void match_frees(Trace *trace)
{
    AUTO(interner_free) Interner places = {0};
    /* For each place, its allocation plus one, or 0 while it is free. */
    AUTO_FREE IndexArray holders = {0};
    for (uint32_t i = 0; i < trace->allocations.count; i++) {
        Allocation *own = &trace->allocations.items[i];
        if (!own->address || !own->bytes)
            continue;
        int64_t key[] = {own->pool, own->address};
        uint32_t place = interner_add(&places, key, sizeof key);
        ARRAY_EXTEND(holders, place + 1);
        if (own->bytes < 0 && holders.items[place]) {
            own->partner = holders.items[place] - 1;
            trace->allocations.items[own->partner].partner = i;
        }
        holders.items[place] = own->bytes > 0 ? i + 1 : 0;
    }
}

/* Fills in missing totals with a running sum, and plots each pool. */
static void settle_allocations(Trace *trace, Interner *known_counters)
{
    sort_allocations(trace);
    add_opening_balances(trace);
    match_frees(trace);
    AUTO_FREE int64_t *in_use = memory_zeroed(trace->pools.count, sizeof *in_use);
    FOR_EACH (Allocation, allocation, trace->allocations) {
        if (allocation->allocated == UNKNOWN_BYTES)
            allocation->allocated = saturating_add(in_use[allocation->pool], allocation->bytes);
        in_use[allocation->pool] = allocation->allocated;
        const Pool *pool = &trace->pools.items[allocation->pool];
        Counter *counter =
            find_counter(trace, known_counters, 0,
                         (SeriesKey){pool->rank, pool->gpu_number, pool->name, UNIT_BYTES});
        counter->pool = allocation->pool + 1;
        ARRAY_PUSH(counter->samples, (Sample){allocation->time, (double)allocation->allocated});
    }
}

static void add_entries_and_companions(Trace *trace, const Batch *batch,
                                       const Translation *translation)
{
    for (size_t i = 0; i < batch->builder->entries.count; i++) {
        Entry entry = batch->builder->entries.items[i];
        entry.name = translation->names[entry.name];
        entry.text = translation->names[entry.text];
        ARRAY_PUSH(trace->entries, entry);
    }
    Locator source = (Locator)batch->source << LOCATOR_POSITION_BITS;
    FOR_EACH (const Companion, companion, batch->builder->companions)
        ARRAY_PUSH(trace->companions,
                   (Companion){source | companion->event, source | companion->other});
}

static void add_gpu_limits(Trace *trace, const Batch *batch)
{
    const Source *source = &trace->sources.items[batch->source];
    const Builder *builder = batch->builder;
    for (size_t i = 0; i < trace->gpus.count && builder->gpus.count; i++) {
        Gpu *gpu = &trace->gpus.items[i];
        if (!source_holds_rank(source, gpu->rank) || gpu->replica != source->replica)
            continue;
        for (size_t j = 0; j < builder->gpus.count; j++)
            if (builder->gpus.items[j].number == gpu->number)
                gpu->limits = builder->gpus.items[j].limits;
    }
}

void assemble_extras(Assembly *assembly)
{
    Trace *trace = assembly->trace;
    AUTO(interner_free) Interner counters = {0};
    AUTO(interner_free) Interner pools = {0};
    for (size_t i = 0; i < assembly->batch_count; i++) {
        add_gpu_limits(trace, &assembly->batches[i]);
        add_samples(trace, &assembly->batches[i], &counters, 0);
        add_allocations(trace, &assembly->batches[i], &assembly->translations[i], &pools);
        add_entries_and_companions(trace, &assembly->batches[i], &assembly->translations[i]);
    }
    settle_allocations(trace, &counters);
    for (size_t i = 0; i < trace->counters.count; i++)
        counter_index(&trace->counters.items[i]);
}
