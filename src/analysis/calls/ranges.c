/* Sums the scopes of ranges into a tree by name. */
#include "gpuscope/analysis/calls.h"

#include "gpuscope/meaning/labels.h"
#include "scopes.h"

/* "step 1" and "step 2" are one branch of the tree, or it would have one for every step. */
static uint32_t stem_of(const Trace *trace, EventId event, Interner *stems)
{
    Text name = text_of(event_name(trace, event));
    Text stem = unnumbered_name(name);
    bool is_numbered = stem.length < name.length;
    return 2 * interner_add(stems, stem.bytes, stem.length) + is_numbered;
}

static void add_scope(RangeBranch *branch, const Scopes *scopes, size_t index, bool is_nested)
{
    const Trace *trace = scopes->work.trace;
    const Scope *scope = &scopes->list.items[index];
    if (!is_nested)
        branch->outermost_cpu =
            saturating_add(branch->outermost_cpu, trace->events.duration[scope->event]);
    branch->has_several_names |=
        trace->events.name[scope->event] != trace->events.name[branch->first];
    totals_add(&branch->cpu, trace->events.duration[scope->event]);
    totals_add(&branch->gpu, scope->gpu);
    branch->gpu_span =
        saturating_add(branch->gpu_span, range_length(scopes->projected.items[index]));
}

RangeTree ranges_measure(const Selection *selection, bool is_flat)
{
    const Trace *trace = selection->trace;
    Scopes scopes;
    ScopeRule rule = scope_rule_of(KIND_RANGE);
    rule.projects = true;
    scopes_collect(&scopes, selection, rule);
    AUTO_FREE uint32_t *branch_of_scope =
        memory_allocate(scopes.list.count, sizeof *branch_of_scope);
    AUTO_FREE bool *is_within_counted =
        memory_allocate(scopes.list.count, sizeof *is_within_counted);
    RangeTree tree = {0};
    AUTO(interner_free) Interner keys = {0};
    AUTO(interner_free) Interner stems = {0};
    for (size_t i = 0; i < scopes.list.count; i++) {
        const Scope *scope = &scopes.list.items[i];
        bool is_nested = scope->parent != NO_SCOPE && is_within_counted[scope->parent];
        is_within_counted[i] = is_nested || scope_counts(&scopes, i);
        if (is_flat && !scope_counts(&scopes, i))
            continue;
        uint32_t parent =
            is_flat || scope->parent == NO_SCOPE ? NO_BRANCH : branch_of_scope[scope->parent];
        uint32_t key[] = {parent, is_flat ? trace->events.name[scope->event]
                                          : stem_of(trace, scope->event, &stems)};
        branch_of_scope[i] = interner_add(&keys, key, sizeof key);
        if (branch_of_scope[i] == tree.count)
            ARRAY_PUSH(tree, (RangeBranch){.first = scope->event, .parent = parent});
        if (scope_counts(&scopes, i))
            add_scope(&tree.items[branch_of_scope[i]], &scopes, i, is_nested);
    }
    scopes_free(&scopes);
    return tree;
}
