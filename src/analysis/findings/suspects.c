/* Lists the host events of each type that idle time can be put down to. */
#include "suspects.h"
#include "gpuscope/analysis/ranks.h"
#include "gpuscope/analysis/totals.h"
#include "gpuscope/base/search.h"

/* CUDA copies up to this size from pageable memory without waiting, and results are smaller. */
enum { LARGEST_SMALL_COPY = 64 << 10 };

bool is_blocking_transfer(const Trace *trace, EventId copy)
{
    const Payload *payload = event_payload(trace, copy);
    return copy_blocks_host(trace, copy) &&
           (!payload->has_bytes || payload->bytes > LARGEST_SMALL_COPY);
}

bool is_in_outlier_step(const Inspection *inspection, int64_t time)
{
    const Steps *steps = catalog_steps(inspection->selection->catalog);
    size_t step = 0;
    BINARY_SEARCH(step, steps->list.count, steps->list.items[probe].period.end <= time);
    return step < steps->list.count && inspection->periods.items[step].is_outlier &&
           time >= steps->list.items[step].period.start;
}

/* For each name an IdleType; IDLE_LONG for one that is no suspect. The caller frees it. */
static uint8_t *sort_names(const Trace *trace)
{
    uint8_t *types = memory_allocate(names_count(&trace->names), 1);
    for (NameId name = 0; name < names_count(&trace->names); name++) {
        Text text = text_of(trace_text(trace, name));
        KindSet kinds = trace->names.kinds.items[name];
        types[name] = IDLE_LONG;
        if ((kinds & ~WORK_KINDS) && framework_compiles(text))
            types[name] = IDLE_COMPILING;
        else if ((kinds & KINDS(KIND_API)) && framework_allocates(text))
            types[name] = IDLE_ALLOCATING;
        else if ((kinds & HOST_COLLECTIVE_KINDS) && framework_communicates_on_host(text))
            types[name] = IDLE_COMMUNICATING;
    }
    return types;
}

/* Loading that is slow in one step alone is that step's finding. */
static bool loads_data(const Inspection *inspection, const Track *thread, EventId event,
                       bool has_one_outlier)
{
    const Catalog *catalog = inspection->selection->catalog;
    return catalog_phase(catalog, event) == PHASE_DATA &&
           thread - catalog->trace->tracks.items == catalog_main_thread(catalog, thread->process) &&
           !(has_one_outlier &&
             is_in_outlier_step(inspection, range_middle(event_range(catalog->trace, event))));
}

static void add_suspect(Suspects *suspects, IdleType type, const Trace *trace, EventId event)
{
    ARRAY_PUSH(suspects->types[type], (Ranked){event_range(trace, event), event, 0});
}

static size_t add_outlier_steps(const Inspection *inspection, Suspects *suspects)
{
    const Steps *steps = catalog_steps(inspection->selection->catalog);
    size_t count = 0;
    for (size_t i = 0; i < steps->list.count; i++) {
        if (!inspection->periods.items[i].is_outlier)
            continue;
        count++;
        for (size_t process = 0; process < inspection->selection->trace->processes.count; process++)
            ARRAY_PUSH(suspects[process].types[IDLE_OUTLIER],
                       (Ranked){steps->list.items[i].period, NO_EVENT, 0});
    }
    return count;
}

static int compare_starts(const void *first_item, const void *second_item)
{
    const Ranked *first = first_item;
    const Ranked *second = second_item;
    return first->time.start != second->time.start ? COMPARE(first->time.start, second->time.start)
                                                   : COMPARE(first->event, second->event);
}

/* The outermost of nested events stays. */
static void set_apart(Stretches *list)
{
    ARRAY_SORT(*list, compare_starts);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        Ranked own = list->items[i];
        own.time.start =
            kept ? MAX(own.time.start, list->items[kept - 1].time.end) : own.time.start;
        if (own.time.end > own.time.start)
            list->items[kept++] = own;
    }
    list->count = kept;
}

Suspects *suspects_find(const Inspection *inspection)
{
    const Trace *trace = inspection->selection->trace;
    Suspects *suspects = memory_zeroed(trace->processes.count, sizeof *suspects);
    uint8_t *types = sort_names(trace);
    bool has_one_outlier = add_outlier_steps(inspection, suspects) == 1;
    Subset everything = subset_of_everything(inspection->selection->catalog);
    Selection nearby = selection_of(&everything, inspection->span, NULL);
    for (Walk walk = walk_start(&nearby, SCOPE_KINDS | KINDS(KIND_API) | KINDS(KIND_OTHER));
         walk_next(&walk);) {
        IdleType type = (IdleType)types[trace->events.name[walk.event]];
        if (type == IDLE_LONG && loads_data(inspection, walk.track, walk.event, has_one_outlier))
            type = IDLE_STARVED;
        if (type != IDLE_LONG && walk.track->type == TRACK_THREAD)
            add_suspect(&suspects[walk.track->process], type, trace, walk.event);
    }
    for (Walk walk = walk_start(&nearby, KINDS(KIND_MEMCPY)); walk_next(&walk);)
        if (event_link(trace, walk.event) != NO_EVENT && is_blocking_transfer(trace, walk.event))
            add_suspect(&suspects[walk.track->process], IDLE_COPYING, trace,
                        event_link(trace, walk.event));
    for (size_t i = 0; i < trace->processes.count; i++)
        for (int type = 0; type < SUSPECT_TYPE_COUNT; type++)
            set_apart(&suspects[i].types[type]);
    free(types);
    return suspects;
}

void suspects_free(Suspects *suspects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (int type = 0; type < SUSPECT_TYPE_COUNT; type++)
            ARRAY_FREE(suspects[i].types[type]);
    free(suspects);
}
