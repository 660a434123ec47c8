/* Adds up the GPU work that each operator or range launched. */
#include "scopes.h"

#include "launched.h"

/* Adds the event's scope, and before it those around it that are still missing. */
static uint32_t add_scope(Scopes *scopes, EventId event)
{
    EventId above = event;
    for (; above != NO_EVENT && !scopes->numbers[above];
         above = ancestry_find(&scopes->ancestry, above))
        ARRAY_PUSH(scopes->chain, above);
    uint32_t scope = above == NO_EVENT ? NO_SCOPE : scopes->numbers[above] - 1;
    while (scopes->chain.count) {
        EventId below = scopes->chain.items[--scopes->chain.count];
        ARRAY_PUSH(scopes->list, (Scope){.event = below, .parent = scope, .projected = NO_TIME});
        scope = (uint32_t)scopes->list.count - 1;
        scopes->numbers[below] = scope + 1;
    }
    return scope;
}

uint32_t scopes_around(Scopes *scopes, EventId event)
{
    EventId around = ancestry_find(&scopes->ancestry, event);
    return around == NO_EVENT ? NO_SCOPE : scopes->numbers[around] - 1;
}

static void add_work(Scopes *scopes, bool adds_scopes)
{
    const Trace *trace = scopes->work.trace;
    for (Walk walk = walk_start(&scopes->work, WORK_KINDS); walk_next(&walk);) {
        EventId around = ancestry_find(&scopes->ancestry, walk.event);
        if (around == NO_EVENT || (!adds_scopes && !scopes->numbers[around]))
            continue;
        uint32_t index = add_scope(scopes, around);
        Scope *scope = &scopes->list.items[index];
        scope->self_gpu = saturating_add(scope->self_gpu, trace->events.duration[walk.event]);
        scope->projected = range_union(scope->projected, event_range(trace, walk.event));
    }
}

static bool wants_crossed(const Scopes *scopes, EventId event, bool adds_scopes)
{
    return scopes->numbers[event] ||
           (adds_scopes && (scopes->ancestry.kinds & KINDS(event_kind(scopes->work.trace, event))));
}

/* A launch inside two scopes that cross belongs to both, and its links lead only to the later one.
 */
static void add_work_of_crossed(Scopes *scopes, bool adds_scopes)
{
    const Trace *trace = scopes->work.trace;
    LaunchIndex index = {0};
    for (const Track *track = trace->tracks.items;
         track < trace->tracks.items + trace->tracks.count; track++) {
        for (size_t i = 0; i < track->crossed.count; i++) {
            const Crossed *crossed = &track->crossed.items[i];
            if (!wants_crossed(scopes, crossed->scope, adds_scopes))
                continue;
            if (!index.trace)
                index = launch_index_build(&scopes->work);
            Launched launched = launch_index_sum(&index, track, crossed->rest);
            if (range_is_empty(launched.extent))
                continue;
            uint32_t number = add_scope(scopes, crossed->scope);
            Scope *scope = &scopes->list.items[number];
            scope->missed_gpu = launched.time;
            scope->projected = range_union(scope->projected, launched.extent);
        }
    }
    launch_index_free(&index);
}

/* Work launched by an unselected scope inside a selected one belongs to the selected one too. */
static void add_inner_scopes(Scopes *scopes, Kind kind)
{
    for (Walk walk = walk_start(&scopes->work, KINDS(kind)); walk_next(&walk);)
        if (scopes_around(scopes, walk.event) != NO_SCOPE)
            add_scope(scopes, walk.event);
}

void scopes_collect(Scopes *scopes, const Selection *selection, Kind kind)
{
    const Trace *trace = selection->trace;
    *scopes =
        (Scopes){.numbers = memory_zeroed(trace->events.count, sizeof(uint32_t)),
                 .ancestry = ancestry_of_kinds(selection->catalog, ON_ITS_THREAD, KINDS(kind)),
                 .everything = {.catalog = selection->catalog},
                 .work = *selection};
    for (Walk walk = walk_start(selection, KINDS(kind)); walk_next(&walk);) {
        uint32_t index = add_scope(scopes, walk.event);
        scopes->list.items[index].counts = true;
    }
    Walk any_work = walk_start(selection, WORK_KINDS);
    bool has_work = walk_next(&any_work) || !selection->subset->members;
    if (!has_work) {
        scopes->work = selection_of(&scopes->everything, ALL_TIME, selection->progress);
        add_inner_scopes(scopes, kind);
    }
    add_work(scopes, has_work);
    add_work_of_crossed(scopes, has_work);
    for (size_t i = scopes->list.count; i-- > 0;) {
        Scope *scope = &scopes->list.items[i];
        scope->gpu = saturating_add(scope->gpu, scope->self_gpu);
        scope->counts |= has_work && !range_is_empty(scope->projected);
        if (scope->parent != NO_SCOPE) {
            Scope *parent = &scopes->list.items[scope->parent];
            parent->gpu = saturating_add(parent->gpu, scope->gpu);
            parent->projected = range_union(parent->projected, scope->projected);
        }
        scope->gpu = saturating_add(scope->gpu, scope->missed_gpu);
    }
}

void scopes_free(Scopes *scopes)
{
    ARRAY_FREE(scopes->list);
    ARRAY_FREE(scopes->chain);
    free(scopes->numbers);
    ancestry_free(&scopes->ancestry);
}
