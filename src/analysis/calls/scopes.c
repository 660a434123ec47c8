/* Builds the call tree, and adds up the GPU work that each of its scopes launched. */
#include "scopes.h"

static uint32_t add_below(Scopes *scopes, uint32_t parent, EventId event)
{
    const ScopeRule *rule = &scopes->rule;
    uint32_t scope = (uint32_t)scopes->list.count;
    if (rule->merge_key) {
        uint32_t key[] = {parent, rule->merge_key(rule->context, event)};
        scope = interner_add(&scopes->keys, key, sizeof key);
        ARRAY_EXTEND(scopes->merged, scope + 1);
        MergedCalls *merged = &scopes->merged.items[scope];
        merged->calls++;
        merged->cpu = saturating_add(merged->cpu, scopes->work.trace->events.duration[event]);
    }
    if (scope == scopes->list.count) {
        ARRAY_PUSH(scopes->list, (Scope){.event = event, .parent = parent});
        ARRAY_PUSH(scopes->marks, (ScopeMarks){0});
        if (rule->projects)
            ARRAY_PUSH(scopes->projected, NO_TIME);
    }
    scopes->numbers[event] = scope + 1;
    return scope;
}

/* Adds the event's scope, and before it those around it that are still missing. */
static uint32_t add_scope(Scopes *scopes, EventId event)
{
    EventId above = event;
    for (; above != NO_EVENT && !scopes->numbers[above];
         above = ancestry_find(&scopes->ancestry, above))
        ARRAY_PUSH(scopes->chain, above);
    uint32_t scope = above == NO_EVENT ? NO_SCOPE : scopes->numbers[above] - 1;
    while (scopes->chain.count)
        scope = add_below(scopes, scope, scopes->chain.items[--scopes->chain.count]);
    return scope;
}

uint32_t scopes_around(Scopes *scopes, EventId event)
{
    EventId around = ancestry_find(&scopes->ancestry, event);
    return around == NO_EVENT ? NO_SCOPE : scopes->numbers[around] - 1;
}

static bool is_scope(const ScopeRule *rule, EventId event)
{
    return !rule->is_scope || rule->is_scope(rule->context, event);
}

static void note_work(Scopes *scopes, uint32_t scope, Range time)
{
    scopes->marks.items[scope].has_work = true;
    if (scopes->rule.projects)
        scopes->projected.items[scope] = range_union(scopes->projected.items[scope], time);
}

static void add_work(Scopes *scopes, EventId work)
{
    const Trace *trace = scopes->work.trace;
    EventId around = ancestry_find(&scopes->ancestry, work);
    if (around == NO_EVENT) {
        totals_add(&scopes->outside, trace->events.duration[work]);
        return;
    }
    uint32_t index = add_scope(scopes, around);
    Scope *scope = &scopes->list.items[index];
    scope->self_gpu = saturating_add(scope->self_gpu, trace->events.duration[work]);
    note_work(scopes, index, event_range(trace, work));
    if (scopes->rule.merge_key)
        scopes->merged.items[index].launched++;
}

static bool wants_crossed(const Scopes *scopes, EventId event, bool adds_scopes)
{
    return scopes->numbers[event] ||
           (adds_scopes && (scopes->ancestry.kinds & KINDS(event_kind(scopes->work.trace, event))));
}

/* GPU time that was found by the time of its launch. The scope's parents find it for themselves. */
typedef struct {
    uint32_t scope;
    int64_t time;
} Missed;

typedef ARRAY(Missed) MissedList;

/* A launch inside two scopes that cross belongs to both, and its links lead only to the later one.
 */
static void add_work_of_crossed(Scopes *scopes, bool adds_scopes, MissedList *missed)
{
    const Trace *trace = scopes->work.trace;
    AUTO(launch_index_free) LaunchIndex index = {0};
    FOR_EACH (const Track, track, trace->tracks) {
        FOR_EACH (const Crossed, crossed, track->crossed) {
            if (!wants_crossed(scopes, crossed->scope, adds_scopes))
                continue;
            if (!index.trace)
                index = launch_index_build(&scopes->work);
            Launched launched = launch_index_sum(&index, track, crossed->rest);
            if (range_is_empty(launched.extent))
                continue;
            uint32_t number = add_scope(scopes, crossed->scope);
            ARRAY_PUSH(*missed, (Missed){number, launched.time});
            note_work(scopes, number, launched.extent);
        }
    }
}

typedef struct {
    const Selection *selection;
    const ScopeRule *rule;
} Choice;

static bool is_chosen(const void *context, EventId event)
{
    const Choice *choice = context;
    return !event_is_captured(choice->selection->trace, event) &&
           selection_has(choice->selection, event) && is_scope(choice->rule, event);
}

/* For a selection without work: the scopes and the work inside its scopes, selected or not. */
static void add_contents(Scopes *scopes, const Selection *selection)
{
    const ScopeRule *rule = &scopes->rule;
    Choice choice = {selection, rule};
    Ancestry chosen = ancestry_start(selection->catalog, rule->reach, is_chosen, &choice);
    chosen.kinds = rule->kinds;
    scopes->work = selection_of(&scopes->everything, ALL_TIME, selection->progress);
    scopes->taken = bitset_new(selection->trace->events.count);
    for (Walk walk = walk_start(&scopes->work, rule->kinds | WORK_KINDS); walk_next(&walk);) {
        if (ancestry_find(&chosen, walk.event) == NO_EVENT)
            continue;
        bitset_add(scopes->taken, walk.event);
        if (kind_is_work(event_kind(selection->trace, walk.event)))
            add_work(scopes, walk.event);
        else if (is_scope(rule, walk.event))
            add_scope(scopes, walk.event);
    }
    ancestry_free(&chosen);
}

static void add_up(Scopes *scopes, bool has_work, const MissedList *missed)
{
    for (size_t i = scopes->list.count; i-- > 0;) {
        Scope *scope = &scopes->list.items[i];
        ScopeMarks *marks = &scopes->marks.items[i];
        scope->gpu = saturating_add(scope->gpu, scope->self_gpu);
        marks->counts = marks->counts || (has_work && marks->has_work);
        if (scope->parent == NO_SCOPE || !marks->has_work)
            continue;
        Scope *parent = &scopes->list.items[scope->parent];
        parent->gpu = saturating_add(parent->gpu, scope->gpu);
        note_work(scopes, scope->parent,
                  scopes->rule.projects ? scopes->projected.items[i] : NO_TIME);
    }
    for (size_t i = 0; i < missed->count; i++) {
        Scope *scope = &scopes->list.items[missed->items[i].scope];
        scope->gpu = saturating_add(scope->gpu, missed->items[i].time);
    }
}

void scopes_collect(Scopes *scopes, const Selection *selection, ScopeRule rule)
{
    *scopes = (Scopes){
        .rule = rule,
        .numbers = memory_zeroed(trace_id_count(selection->trace), sizeof(uint32_t)),
        .ancestry = ancestry_start(selection->catalog, rule.reach, rule.is_scope, rule.context),
        .everything = subset_of_everything(selection->catalog),
        .work = *selection};
    scopes->ancestry.kinds = rule.kinds;
    for (Walk walk = walk_start(selection, rule.is_of_work_alone ? 0 : rule.kinds);
         walk_next(&walk);) {
        if (!is_scope(&rule, walk.event))
            continue;
        uint32_t index = add_scope(scopes, walk.event);
        scopes->marks.items[index].counts = true;
    }
    bool has_work = !selection->subset->members || rule.is_of_work_alone;
    for (Walk walk = walk_start(selection, WORK_KINDS); walk_next(&walk); has_work = true)
        add_work(scopes, walk.event);
    if (!has_work)
        add_contents(scopes, selection);
    AUTO_FREE MissedList missed = {0};
    /* A merged tree adds up to the work, so there a launch has only its nearest scope. */
    if (!rule.merge_key)
        add_work_of_crossed(scopes, has_work, &missed);
    add_up(scopes, has_work, &missed);
}

void scopes_free(Scopes *scopes)
{
    ARRAY_FREE(scopes->list);
    ARRAY_FREE(scopes->marks);
    ARRAY_FREE(scopes->projected);
    ARRAY_FREE(scopes->merged);
    ARRAY_FREE(scopes->chain);
    interner_free(&scopes->keys);
    memory_free(scopes->numbers);
    memory_free(scopes->taken);
    ancestry_free(&scopes->ancestry);
}
