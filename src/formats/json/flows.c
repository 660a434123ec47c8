/* A flow starts within a call, and ends where work starts. Its times are whole microseconds. */
#include "gpuscope/base/search.h"
#include "loader.h"

#include <stdlib.h>

static bool links_by_flows(const Chrome *chrome)
{
    return chrome->dialect == DIALECT_ROCPROF1 || chrome->dialect == DIALECT_RPD ||
           chrome->dialect == DIALECT_UNITRACE;
}

uint32_t flows_lane(Chrome *chrome, const JsonEvent *event)
{
    uint64_t pid = hash_mix(0, (uint64_t)chrome_id(chrome, event_value(event, KEY_PID)));
    return (uint32_t)hash_mix(pid, (uint64_t)chrome_id(chrome, event_value(event, KEY_TID)));
}

void flows_read_end(Chrome *chrome, const JsonEvent *event)
{
    LaunchFlow end = {.is_start = event_phase(event) == 's'};
    /* unitrace also leads from work back to the call that waits for it. */
    if (text_starts(event_value(event, KEY_CATEGORY), "\"Flow_D2H"))
        return;
    if (!links_by_flows(chrome) || !(chrome->demand.needs & NEED_LINKS) ||
        !event_time(event, KEY_TIME, &end.time))
        return;
    end.id = chrome_id(chrome, event_value(event, KEY_ID));
    end.lane = flows_lane(chrome, event);
    ARRAY_PUSH(chrome->flow_ends, end);
}

static int64_t place_key(uint32_t lane, int64_t time)
{
    return (int64_t)hash_mix(hash_mix(0, lane), (uint64_t)(time / MICROSECOND));
}

static int compare_calls(const void *builder, uint32_t first, uint32_t second)
{
    const Record *one = builder_record(builder, first);
    const Record *other = builder_record(builder, second);
    return one->correlation != other->correlation ? COMPARE(one->correlation, other->correlation)
                                                  : COMPARE(one->start, other->start);
}

static bool starts_by(const Record *call, const LaunchFlow *flow)
{
    return call->correlation != flow->lane ? call->correlation < flow->lane
                                           : call->start < flow->time + MICROSECOND;
}

/* The correlation of the call that a flow starts in; one that no call has if it is not loaded. */
static int64_t find_call(const Builder *builder, const IndexArray *calls, const LaunchFlow *flow)
{
    size_t begun = 0;
    BINARY_SEARCH(begun, calls->count,
                  starts_by(builder_record(builder, calls->items[probe]), flow));
    const Record *call = begun ? builder_record(builder, calls->items[begun - 1]) : NULL;
    bool holds = call && call->correlation == flow->lane && flow->time <= call->end + MICROSECOND;
    return holds ? correlation_of(calls->items[begun - 1] + 1) : UNKNOWN_CORRELATION;
}

void flows_link(Chrome *chrome)
{
    Builder *builder = chrome->builder;
    if (!links_by_flows(chrome))
        return;
    AUTO_FREE IndexArray calls = {0};
    for (uint32_t i = 0; i < builder->count; i++)
        if (builder_record(builder, i)->kind == KIND_API)
            ARRAY_PUSH(calls, i);
    sort_indexes(calls.items, calls.count, compare_calls, builder);

    const LaunchFlow *first = chrome->flow_ends.items;
    AUTO(number_map_free) NumberMap by_id = {0};
    AUTO(number_map_free) NumberMap by_place = {0};
    for (size_t i = 0; i < chrome->flow_ends.count; i++)
        if (first[i].is_start)
            number_map_set(&by_id, first[i].id, find_call(builder, &calls, &first[i]));
    for (size_t i = 0; i < chrome->flow_ends.count; i++)
        if (!first[i].is_start)
            number_map_set(&by_place, place_key(first[i].lane, first[i].time),
                           number_map_get(&by_id, first[i].id, 0));
    for (uint32_t i = 0; i < builder->count; i++) {
        Record *record = builder_record(builder, i);
        if (record->kind == KIND_API)
            record->correlation = correlation_of(i + 1);
        else if (kind_is_work(record->kind))
            record->correlation = (uint32_t)number_map_get(
                &by_place, place_key(record->correlation, record->start), 0);
    }
}
