/* Works out, once after loading, what each name and thread of a trace means. */
#include "gpuscope/meaning/catalog.h"

#include "gpuscope/meaning/families.h"
#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/meaning/layers.h"
#include "gpuscope/meaning/pattern.h"
#include "gpuscope/meaning/roles.h"
#include "threads.h"

static uint64_t *matching_names(const Trace *trace, const char *source, KindSet kinds, Error *error)
{
    Pattern *pattern = pattern_compile(text_of(source), PATTERN_AS_WRITTEN, error);
    uint64_t *names =
        pattern ? pattern_match_names(pattern, &trace->names, kinds, NULL, error) : NULL;
    pattern_free(pattern);
    return names;
}

static bool find_phases(Catalog *catalog, Error *error)
{
    size_t count = names_count(&catalog->trace->names);
    for (size_t rule = phase_rule_count; rule-- > 0;) {
        uint64_t *names = matching_names(catalog->trace, phase_rules[rule].pattern,
                                         phase_rules[rule].kinds, error);
        if (!names)
            return false;
        for (size_t name = bitset_next(names, 0, count); name < count;
             name = bitset_next(names, name + 1, count))
            if (!bitset_has(catalog->autograd_names, name))
                catalog->name_phases[name] = (uint8_t)phase_rules[rule].phase;
        memory_free(names);
    }
    return true;
}

/* With this many, kernels are named after their arguments, and their names are short already. */
enum { MOST_LABELS = 20000 };

static void label_kernels(Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    AUTO_FREE ARRAY(const char *) names = {0};
    for (NameId name = 0; name < names_count(&trace->names) && names.count < MOST_LABELS; name++) {
        if (!(trace->names.kinds.items[name] & KINDS(KIND_KERNEL)))
            continue;
        number_map_set(&catalog->label_places, name, (int64_t)names.count);
        ARRAY_PUSH(names, trace_text(trace, name));
    }
    kernel_labels_make(&catalog->labels, names.items, names.count);
}

const char *catalog_kernel_label(const Catalog *catalog, NameId name)
{
    int64_t place = number_map_get(&catalog->label_places, name, -1);
    return place < 0 ? NULL : catalog->labels.items[place];
}

static uint64_t *find_redispatched(const Trace *trace)
{
    uint64_t *operators = NULL;
    for (NameId name = 0; name < names_count(&trace->names); name++) {
        if (!framework_redispatches(text_of(trace_text(trace, name))))
            continue;
        operators = operators ? operators : bitset_new(trace_id_count(trace));
        for (EventId event = 0; event < trace_id_count(trace); event++)
            if (trace->events.name[event] == name && event_link(trace, event) != NO_EVENT)
                bitset_add(operators, event_link(trace, event));
    }
    return operators;
}

bool catalog_build(Catalog *catalog, const Trace *trace, CatalogOptions options, Error *error)
{
    *catalog = (Catalog){
        .trace = trace,
        .comm_names = matching_names(
            trace, options.comm_pattern ? options.comm_pattern : DEFAULT_COMM_PATTERN,
            KINDS(KIND_KERNEL), error),
        .name_phases = memory_zeroed(names_count(&trace->names), 1),
        .autograd_threads = bitset_new(trace->tracks.count),
        .trust = trust_examine(trace),
        .sorter = kernel_sorter_new(names_count(&trace->names)),
        .layers = memory_zeroed(1, sizeof *catalog->layers),
        .roles = memory_zeroed(1, sizeof *catalog->roles),
    };
    if (!catalog->comm_names) {
        error_prefix(error, "--comm");
        return false;
    }
    label_kernels(catalog);
    if (!(trace->loaded.needs & NEED_LINKS))
        return true;
    catalog->redispatched = find_redispatched(trace);
    catalog->autograd_names = matching_names(trace, AUTOGRAD_PATTERN, NAMED_KINDS, error);
    if (!catalog->autograd_names || !find_phases(catalog, error))
        return false;
    catalog->main_threads = memory_allocate(trace->processes.count, sizeof *catalog->main_threads);
    threads_find(trace, catalog->autograd_names, catalog->main_threads, catalog->autograd_threads);
    if (!demand_covers(trace->loaded, (Demand)LINKED_DEMAND(0, 0)))
        return true;
    if (!steps_find(&catalog->steps, trace, options.step_pattern, !catalog_is_blind(catalog),
                    catalog->trust.missing_until, error)) {
        error_prefix(error, "--step-name");
        return false;
    }
    catalog_tell_steps_from_layers(catalog);
    return true;
}

void layers_free(Layers *layers)
{
    if (!layers)
        return;
    memory_free(layers->places);
    number_map_free(&layers->module_layers);
    memory_free(layers);
}

void roles_free(Roles *roles)
{
    if (!roles)
        return;
    FOR_EACH (PoolRoles, pool, roles->pools) {
        ARRAY_FREE(pool->members);
        ARRAY_FREE(pool->checkpoints);
        number_map_free(&pool->parameter_counts);
    }
    ARRAY_FREE(roles->pools);
    memory_free(roles->phases);
    memory_free(roles->roles);
    memory_free(roles);
}

void catalog_free(Catalog *catalog)
{
    layers_free(catalog->layers ? *catalog->layers : NULL);
    memory_free((void *)catalog->layers);
    roles_free(catalog->roles ? *catalog->roles : NULL);
    memory_free((void *)catalog->roles);
    kernel_sorter_free(catalog->sorter);
    memory_free(catalog->comm_names);
    memory_free(catalog->autograd_names);
    memory_free(catalog->redispatched);
    memory_free(catalog->name_phases);
    memory_free(catalog->main_threads);
    memory_free(catalog->autograd_threads);
    number_map_free(&catalog->label_places);
    messages_free(&catalog->labels);
    steps_free(&catalog->steps);
    *catalog = (Catalog){0};
}

const char *class_name(WorkClass work_class)
{
    static const char *const names[CLASS_COUNT] = {"compute", "comm", "memory"};
    return names[work_class];
}

const char *phase_name(Phase phase)
{
    static const char *const names[PHASE_COUNT] = {"other", "data loading", "forward", "backward",
                                                   "optimizer"};
    return names[phase];
}

Phase catalog_phase(const Catalog *catalog, EventId event)
{
    const Trace *trace = catalog->trace;
    if (!(KINDS(event_kind(trace, event)) & NAMED_KINDS))
        return PHASE_NONE;
    uint8_t stated = event_payload(trace, event)->phase;
    return (Phase)(stated ? stated : catalog->name_phases[trace->events.name[event]]);
}

bool catalog_starts_backward(const Catalog *catalog, EventId event)
{
    const Trace *trace = catalog->trace;
    if (event_kind(trace, event) == KIND_OP &&
        bitset_has(catalog->autograd_names, trace->events.name[event]))
        return true;
    return event_link(trace, event) == NO_EVENT &&
           (KINDS(event_kind(trace, event)) & (SCOPE_KINDS | KINDS(KIND_API))) &&
           catalog_is_autograd_thread(catalog, event_track(trace, event));
}
