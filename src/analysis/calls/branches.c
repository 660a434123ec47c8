/* Names the scopes of the merged call tree, and merges numbered modules once more. */
#include "gpuscope/analysis/calls.h"
#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/meaning/labels.h"
#include "scopes.h"

/* What each of the trace's names is in the tree. */
typedef struct {
    const Trace *trace;
    uint64_t *is_call; /* a bitset */
    uint32_t *keys;    /* "step 1" and "step 2" share one */
} Naming;

static Naming naming_start(const Trace *trace, bool by_module)
{
    uint32_t count = names_count(&trace->names);
    Naming naming = {trace, bitset_new(count), memory_allocate(count, sizeof(uint32_t))};
    AUTO(interner_free) Interner stems = {0};
    for (NameId name = 0; name < count; name++) {
        KindSet kinds = trace->names.kinds.items[name];
        Text text = text_of(trace_text(trace, name));
        if ((kinds & SCOPE_KINDS) &&
            (by_module ? framework_module(text).length : !framework_is_plumbing(text)))
            bitset_add(naming.is_call, name);
        Text stem = (kinds & KINDS(KIND_RANGE)) && !framework_module(text).bytes
                        ? unnumbered_name(text)
                        : text;
        naming.keys[name] = stem.length < text.length
                                ? count + interner_add(&stems, stem.bytes, stem.length)
                                : name;
    }
    return naming;
}

static bool is_call(const void *context, EventId event)
{
    const Naming *naming = context;
    return bitset_has(naming->is_call, naming->trace->events.name[event]);
}

static uint32_t key_of(const void *context, EventId event)
{
    const Naming *naming = context;
    return naming->keys[naming->trace->events.name[event]];
}

static Branch branch_of(CallTree *tree, const Naming *naming, const Scope *scope,
                        const MergedCalls *merged)
{
    const Trace *trace = naming->trace;
    Branch branch = {.name = event_name(trace, scope->event),
                     .first = scope->event,
                     .parent = scope->parent,
                     .count = merged->calls,
                     .cpu = merged->cpu,
                     .gpu = scope->gpu,
                     .self_gpu = scope->self_gpu,
                     .is_numbered =
                         key_of(naming, scope->event) != trace->events.name[scope->event]};
    Text module = framework_module(text_of(branch.name));
    if (module.length)
        branch.name = module.bytes;
    if (branch.is_numbered) {
        AUTO(buffer_free) Buffer name = {0};
        add_unnumbered_name(&name, branch.name);
        branch.name = interner_keep(&tree->names, text_of_buffer(&name));
    }
    return branch;
}

static void add_member(CallTree *tree, uint32_t index)
{
    const Branch *member = &tree->members.items[index];
    Branch *branch = &tree->branches.items[member->parent];
    if (!branch->member_times.count || member->gpu > branch->member_times.most)
        branch->slowest = index;
    totals_add(&branch->member_times, member->gpu);
    branch->count += member->count;
    branch->cpu = saturating_add(branch->cpu, member->cpu);
    branch->gpu = saturating_add(branch->gpu, member->gpu);
    branch->self_gpu = saturating_add(branch->self_gpu, member->self_gpu);
    branch->backward = saturating_add(branch->backward, member->backward);
}

/* Returns the time of the backward work that is in no module. */
static int64_t add_backward_times(CallTree *tree, Scopes *scopes)
{
    const Trace *trace = scopes->work.trace;
    AUTO(ancestry_free) Ancestry autograd = ancestry_of_autograd(scopes->work.catalog);
    Branch *branches = tree->branches.items;
    int64_t outside = 0;
    for (Walk walk = walk_start(&scopes->work, WORK_KINDS); walk_next(&walk);) {
        if (!scopes_took(scopes, walk.event) || ancestry_find(&autograd, walk.event) == NO_EVENT)
            continue;
        uint32_t scope = scopes_around(scopes, walk.event);
        int64_t *sum = scope == NO_SCOPE ? &outside : &branches[scope].backward;
        *sum = saturating_add(*sum, trace->events.duration[walk.event]);
    }
    for (size_t i = tree->branches.count; i-- > 0;)
        if (branches[i].parent != NO_BRANCH)
            branches[branches[i].parent].backward =
                saturating_add(branches[branches[i].parent].backward, branches[i].backward);
    return outside;
}

/* The branches so far become members of one branch for each class at each place. */
static void merge_modules(CallTree *tree)
{
    tree->members = tree->branches;
    tree->branches = (Branches){0};
    AUTO(interner_free) Interner keys = {0};
    for (uint32_t i = 0; i < tree->members.count; i++) {
        Branch *member = &tree->members.items[i];
        Text class = framework_module_class(text_of(member->name));
        uint32_t name = interner_add(&tree->names, class.bytes, class.length);
        uint32_t parent =
            member->parent == NO_BRANCH ? NO_BRANCH : tree->members.items[member->parent].parent;
        uint32_t key[] = {parent, name};
        member->parent = interner_add(&keys, key, sizeof key);
        if (member->parent == tree->branches.count)
            ARRAY_PUSH(tree->branches, (Branch){.name = interner_get(&tree->names, name),
                                                .first = member->first,
                                                .parent = parent});
        add_member(tree, i);
    }
}

static bool trace_states_scopes(const Trace *trace)
{
    for (uint32_t i = 0; i < interner_count(&trace->payloads); i++)
        if (((const Payload *)interner_get(&trace->payloads, i))->scope)
            return true;
    return false;
}

static uint32_t add_stated_branch(CallTree *tree, Interner *keys, size_t first, uint32_t parent,
                                  Text name)
{
    uint32_t key[] = {parent, interner_add(&tree->names, name.bytes, name.length)};
    size_t index = first + interner_add(keys, key, sizeof key);
    if (index == tree->branches.count)
        ARRAY_PUSH(tree->branches, (Branch){.name = interner_get(&tree->names, key[1]),
                                            .first = NO_EVENT,
                                            .parent = parent});
    return (uint32_t)index;
}

/* Work that names its own scopes, as XLA's does, goes below the host's call that launched it. With
 * `adds_work`, all work gets a leaf of its own name. */
static void add_stated_scopes(CallTree *tree, Scopes *scopes, bool adds_work)
{
    enum { DEEPEST_SCOPE = 64 };
    const Trace *trace = scopes->work.trace;
    size_t first = tree->branches.count;
    AUTO(interner_free) Interner keys = {0};
    for (Walk walk =
             walk_start(&scopes->work, adds_work || trace_states_scopes(trace) ? WORK_KINDS : 0);
         walk_next(&walk);) {
        Text path = text_of(trace_text(trace, event_payload(trace, walk.event)->scope));
        int64_t time = trace->events.duration[walk.event];
        if ((!path.length && !adds_work) || !scopes_took(scopes, walk.event))
            continue;
        uint32_t branch = scopes_around(scopes, walk.event);
        int64_t *rest =
            branch == NO_SCOPE ? &scopes->outside.total : &tree->branches.items[branch].self_gpu;
        *rest -= MIN(time, *rest);
        scopes->outside.count -= branch == NO_SCOPE;
        Text name;
        for (int depth = 0; depth < DEEPEST_SCOPE && path.length && text_split(&path, "/", &name);
             depth++) {
            branch = add_stated_branch(tree, &keys, first, branch, name);
            tree->branches.items[branch].gpu =
                saturating_add(tree->branches.items[branch].gpu, time);
        }
        if (adds_work) {
            branch = add_stated_branch(tree, &keys, first, branch,
                                       text_of(event_name(trace, walk.event)));
            Branch *leaf = &tree->branches.items[branch];
            leaf->first = walk.event;
            leaf->count++;
            leaf->gpu = saturating_add(leaf->gpu, time);
        }
        tree->branches.items[branch].self_gpu =
            saturating_add(tree->branches.items[branch].self_gpu, time);
    }
}

CallTree call_tree_measure(const Selection *selection, TreeForm form)
{
    bool by_module = form == TREE_OF_MODULES;
    Naming naming = naming_start(selection->trace, by_module);
    Scopes scopes;
    scopes_collect(&scopes, selection,
                   (ScopeRule){.kinds = SCOPE_KINDS,
                               .reach = by_module ? TO_FORWARD_PASS : ACROSS_THREADS,
                               .is_scope = is_call,
                               .merge_key = key_of,
                               .context = &naming});
    CallTree tree = {0};
    for (size_t i = 0; i < scopes.list.count; i++)
        ARRAY_PUSH(tree.branches,
                   branch_of(&tree, &naming, &scopes.list.items[i], &scopes.merged.items[i]));
    int64_t backward_outside = by_module ? add_backward_times(&tree, &scopes) : 0;
    if (by_module)
        merge_modules(&tree);
    else
        add_stated_scopes(&tree, &scopes, form == TREE_DOWN_TO_WORK);
    if (tree.branches.count && scopes.outside.count)
        ARRAY_PUSH(tree.branches,
                   (Branch){.name = by_module ? "(outside any module)" : "(outside any call)",
                            .first = NO_EVENT,
                            .parent = NO_BRANCH,
                            .gpu = scopes.outside.total,
                            .self_gpu = scopes.outside.total,
                            .backward = backward_outside});
    scopes_free(&scopes);
    memory_free(naming.is_call);
    memory_free(naming.keys);
    return tree;
}

void call_tree_free(CallTree *tree)
{
    ARRAY_FREE(tree->branches);
    ARRAY_FREE(tree->members);
    interner_free(&tree->names);
}
