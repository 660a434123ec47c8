/* Sums the scopes of operators by group. */
#include "gpuscope/analysis/calls.h"

#include "gpuscope/meaning/frameworks.h"
#include "scopes.h"

#define CHILD_KINDS (KINDS(KIND_OP) | KINDS(KIND_RANGE) | KINDS(KIND_API))

/* What lies directly inside one scope, and the group that the scope went to. */
typedef struct {
    int64_t time;
    uint32_t count;
    uint32_t group;
} Children;

/* As in PyTorch, self time leaves out operators, ranges and API calls inside, selected or not. */
static Children *measure_children(Scopes *scopes, const Selection *selection)
{
    const Trace *trace = selection->trace;
    Children *children = memory_zeroed(scopes->list.count, sizeof *children);
    Range extent = NO_TIME;
    for (size_t i = 0; i < scopes->list.count; i++)
        extent = range_union(extent, event_range(trace, scopes->list.items[i].event));
    Selection nearby = selection_of(&scopes->everything, extent, selection->progress);
    Ancestry parents = ancestry_of_kinds(selection->catalog, ON_ITS_THREAD, CHILD_KINDS);
    for (Walk walk = walk_start(&nearby, scopes->list.count ? CHILD_KINDS : 0); walk_next(&walk);) {
        EventId parent = ancestry_find(&parents, walk.event);
        if (parent == NO_EVENT || !scopes->numbers[parent])
            continue;
        Children *own = &children[scopes->numbers[parent] - 1];
        own->time = saturating_add(own->time, trace->events.duration[walk.event]);
        own->count++;
    }
    ancestry_free(&parents);
    return children;
}

/* An operator that only calls another of its own name is one call, as PyTorch counts, and so is one
 * that is dispatched again. Returns the scope that this one repeats, or NO_SCOPE. */
static uint32_t find_repeated(const Scopes *scopes, const Children *children, const Scope *scope)
{
    const Trace *trace = scopes->work.trace;
    const Scope *list = scopes->list.items;
    uint32_t outer = scope->parent;
    if (outer != NO_SCOPE && framework_redispatches(text_of(event_name(trace, list[outer].event))))
        outer = list[outer].parent;
    else if (outer != NO_SCOPE && children[outer].count != 1 &&
             !event_is_captured(trace, list[outer].event))
        return NO_SCOPE;
    bool is_repeat = outer != NO_SCOPE && scope_counts(scopes, outer) &&
                     trace->events.name[list[outer].event] == trace->events.name[scope->event];
    return is_repeat ? outer : NO_SCOPE;
}

static void add_calls(Operators *operators, const Scopes *scopes, Children *children,
                      Grouper *grouper)
{
    const Trace *trace = scopes->work.trace;
    for (size_t i = 0; i < scopes->list.count; i++) {
        const Scope *scope = &scopes->list.items[i];
        if (!scope_counts(scopes, i))
            continue;
        uint32_t repeated = find_repeated(scopes, children, scope);
        bool is_repeat = repeated != NO_SCOPE;
        children[i].group =
            is_repeat ? children[repeated].group : grouper_group(grouper, scope->event);
        ARRAY_EXTEND(operators->groups, children[i].group + 1);
        OperatorTimes *times = &operators->groups.items[children[i].group];
        int64_t duration = trace->events.duration[scope->event];
        times->self_cpu = saturating_add(times->self_cpu, MAX(duration - children[i].time, 0));
        times->self_gpu = saturating_add(times->self_gpu, scope->self_gpu);
        if (is_repeat)
            continue;
        totals_add(&times->cpu, duration);
        totals_add(&times->gpu, scope->gpu);
    }
}

/* False if the work states no operator. Those that are stated are numbered after the groups. */
static bool add_stated(Operators *operators, Interner *names, const Trace *trace, EventId work,
                       uint32_t *group)
{
    NameId name = event_payload(trace, work)->operation;
    if (!name)
        return false;
    uint32_t index = interner_add(names, &name, sizeof name);
    if (index == operators->stated.count)
        ARRAY_PUSH(operators->stated, (StatedOperator){.name = name});
    totals_add(&operators->stated.items[index].gpu, trace->events.duration[work]);
    *group = (uint32_t)operators->groups.count + index;
    return true;
}

static void add_work(Operators *operators, Scopes *scopes, const Children *children)
{
    const Trace *trace = scopes->work.trace;
    AUTO(interner_free) Interner keys = {0};
    AUTO(interner_free) Interner stated = {0};
    for (Walk walk = walk_start(&scopes->work, WORK_KINDS); walk_next(&walk);) {
        if (!scopes_took(scopes, walk.event))
            continue;
        uint32_t scope = scopes_around(scopes, walk.event);
        uint32_t group = 0;
        if (scope == NO_SCOPE ? !add_stated(operators, &stated, trace, walk.event, &group)
                              : !scope_counts(scopes, scope))
            continue;
        group = scope == NO_SCOPE ? group : children[scope].group;
        uint32_t key[] = {group, trace->events.name[walk.event]};
        size_t index = interner_add(&keys, key, sizeof key);
        if (index == operators->work.count)
            ARRAY_PUSH(operators->work, (OperatorWork){.group = group, .first = walk.event});
        OperatorWork *work = &operators->work.items[index];
        work->count++;
        work->time = saturating_add(work->time, trace->events.duration[walk.event]);
    }
}

Operators operators_measure(const Selection *selection, Grouper *grouper)
{
    Operators operators = {0};
    Scopes scopes;
    scopes_collect(&scopes, selection, scope_rule_of(KIND_OP));
    AUTO_FREE Children *children = measure_children(&scopes, selection);
    add_calls(&operators, &scopes, children, grouper);
    add_work(&operators, &scopes, children);
    scopes_free(&scopes);
    return operators;
}

void operators_free(Operators *operators)
{
    ARRAY_FREE(operators->groups);
    ARRAY_FREE(operators->stated);
    ARRAY_FREE(operators->work);
}
