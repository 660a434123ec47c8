/* Measures each of two runs, and joins their figures by name. */
#include "gpuscope/analysis/comparison.h"

#include <math.h>

#include "gpuscope/meaning/families.h"
#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/meaning/labels.h"

typedef struct {
    EventId example;
    int64_t count, gpu, cpu;
    int64_t nested_cpu; /* the part that is in another measure too, and so not in the total */
    const char *name;   /* NULL for the example's own */
    uint32_t parent;    /* an earlier measure, or NO_BRANCH */
    const char *owners[OWNER_COUNT];
} Measure;

typedef ARRAY(Measure) Measures;

static const char *keep_name(Comparison *comparison, Text name)
{
    return interner_get(&comparison->names,
                        interner_add(&comparison->names, name.bytes, name.length));
}

/* Shapes mean little without their operator. NULL without a field. */
static const char *name_by_field(Comparison *comparison, Grouper *grouper, size_t group)
{
    const Field *field = grouper->by.field;
    const Group *own = &grouper->groups.items[group];
    if (!field)
        return NULL;
    AUTO(buffer_free) Buffer name = {0};
    Value owner = field_get(&grouper->reader, "operator", own->first);
    if (grouper->by.variant != VARIANT_KEY_ALONE)
        buffer_printf(&name, "%s ", event_name(grouper->reader.trace, own->first));
    else if (field->type == VALUE_JSON && own->key.is_present && owner.is_present)
        buffer_printf(&name, "%s ", owner.text);
    if (!own->key.is_present)
        buffer_printf(&name, "(no %s)", grouping_name(grouper->by));
    else if (type_is_text(grouper_key_type(grouper)))
        buffer_add(&name, own->key.text);
    else
        buffer_printf(&name, "%s %s", field->name, value_format(own->key, field->type, 0).text);
    return keep_name(comparison, text_of_buffer(&name));
}

static void find_owners(Comparison *comparison, const Selection *selection, Grouper *grouper,
                        Measures *measures)
{
    for (KernelOwner owner = 0; owner < OWNER_FAMILY && !selection->trace->digested; owner++) {
        MainValues values = main_values_find(
            selection, grouper, field_named(owner == OWNER_OPERATOR ? "operator" : "module"));
        for (size_t i = 0; i < measures->count; i++) {
            if (!values.list.items[i].value.is_present)
                continue;
            Text name = text_of(values.list.items[i].value.text);
            measures->items[i].owners[owner] =
                keep_name(comparison, owner == OWNER_MODULE ? framework_module_class(name) : name);
        }
        main_values_free(&values);
    }
    FOR_EACH (Measure, own, *measures) {
        KernelSort sort =
            catalog_kernel_sort(selection->catalog, selection->trace->events.name[own->example]);
        bool fuses = sort.id == FAMILY_FUSED || family_is_fusable(sort.id);
        if (sort.id != FAMILY_OTHER)
            own->owners[OWNER_FAMILY] =
                keep_name(comparison, text_of(fuses ? "elementwise work" : sort.family));
    }
}

static void measure_kernels(Comparison *comparison, const Selection *selection, Measures *measures)
{
    const Field *field = comparison->field;
    Grouper grouper = grouper_start(selection->catalog,
                                    (Grouping){field, field ? VARIANT_KEY_ALONE : VARIANT_NONE});
    AUTO_FREE Tally tally = tally_kernel_totals(selection, &grouper);
    for (size_t i = 0; i < tally.count; i++) {
        const Totals *totals = &tally.items[i].totals;
        ARRAY_PUSH(*measures,
                   (Measure){grouper.groups.items[i].first, totals->count, totals->total,
                             .name = name_by_field(comparison, &grouper, i), .parent = NO_BRANCH});
    }
    if (!field)
        find_owners(comparison, selection, &grouper, measures);
    grouper_free(&grouper);
}

static void measure_families(const Selection *selection, Measures *measures)
{
    AUTO_FREE FamilyTimes times = family_times_measure(selection);
    FOR_EACH (const FamilyTime, own, times)
        ARRAY_PUSH(*measures, (Measure){own->first, own->count, own->time, 0, 0, own->family,
                                        .parent = NO_BRANCH});
}

/* Self times, since only those add up to a total. */
static void measure_operators(Comparison *comparison, const Selection *selection,
                              Measures *measures)
{
    Grouper grouper =
        grouper_start(selection->catalog, (Grouping){comparison->field, VARIANT_NONE});
    AUTO(operators_free) Operators operators = operators_measure(selection, &grouper);
    for (size_t i = 0; i < operators.groups.count; i++) {
        const OperatorTimes *times = &operators.groups.items[i];
        ARRAY_PUSH(*measures,
                   (Measure){grouper.groups.items[i].first, times->cpu.count, times->self_gpu,
                             times->self_cpu, 0, name_by_field(comparison, &grouper, i),
                             .parent = NO_BRANCH});
    }
    FOR_EACH (const StatedOperator, stated, operators.stated)
        ARRAY_PUSH(*measures,
                   (Measure){NO_EVENT, stated->gpu.count, stated->gpu.total, 0, 0,
                             trace_text(selection->trace, stated->name), .parent = NO_BRANCH});
    grouper_free(&grouper);
}

static void measure_ranges(const Selection *selection, Measures *measures)
{
    AUTO_FREE RangeTree tree = ranges_measure(selection, true);
    FOR_EACH (const RangeBranch, branch, tree)
        ARRAY_PUSH(*measures,
                   (Measure){branch->first, branch->cpu.count, 0, branch->cpu.total,
                             branch->cpu.total - branch->outermost_cpu, NULL, .parent = NO_BRANCH});
}

static void measure_tree(Comparison *comparison, const Selection *selection, bool by_module,
                         Measures *measures)
{
    CallTree tree = call_tree_measure(selection, by_module ? TREE_OF_MODULES : TREE_OF_CALLS);
    FOR_EACH (const Branch, own, tree.branches) {
        const char *name = interner_keep(&comparison->names, text_of(own->name));
        ARRAY_PUSH(*measures, (Measure){own->first, own->count, own->gpu, own->cpu, 0, name,
                                        .parent = own->parent});
    }
    call_tree_free(&tree);
}

/* The work of all GPUs that belongs to no step. */
static void measure_left_out(Comparison *comparison, const Selection *selection, int side)
{
    const Trace *trace = selection->trace;
    const Steps *steps = catalog_steps(selection->catalog);
    Subset everything = subset_of_everything(selection->catalog);
    Selection whole = selection_of(&everything, ALL_TIME, selection->progress);
    LeftOut *left_out = &comparison->left_out[side];
    if (trace->digested) {
        *left_out = (LeftOut){trace->digested->sums.stepless_time, trace->digested->sums.work_time};
        return;
    }
    for (Walk walk = walk_start(&whole, WORK_KINDS); walk_next(&walk);) {
        int64_t duration = trace->events.duration[walk.event];
        left_out->all_time = saturating_add(left_out->all_time, duration);
        if (steps_of_event(steps, trace, walk.track, walk.event) == NO_STEP)
            left_out->time = saturating_add(left_out->time, duration);
    }
}

/* Their numbers. A digest has only the sums over all steps. */
static Range steps_after_start_up(const Catalog *catalog)
{
    const Steps *steps = catalog_steps(catalog);
    size_t first = 0;
    while (steps->are_timed && steps->list.items[first].is_start_up)
        first++;
    return first && !catalog->trace->digested && !catalog->trace->has_captures
               ? (Range){steps->list.items[first].number, ALL_TIME.end}
               : ALL_TIME;
}

Criteria comparison_narrow(Criteria criteria, const char *part, Buffer *filter)
{
    Text steps =
        part && text_starts(text_of(part), "step:") ? text_after(text_of(part), ":") : (Text){0};
    Range numbers = NO_TIME;
    bool is_of_steps = steps.bytes && parse_number_range(steps, &numbers);
    buffer_printf(filter, "%s %s", criteria.filter ? criteria.filter : "",
                  part && !is_of_steps ? part : "");
    return (Criteria){filter->bytes, is_of_steps ? numbers : criteria.steps};
}

bool comparison_ignores_steps(const CompareRequest *request)
{
    return catalog_steps(request->catalogs[BEFORE])->are_timed !=
           catalog_steps(request->catalogs[AFTER])->are_timed;
}

Selection comparison_selection(const CompareRequest *request, Subset *subset)
{
    subset_index(subset, request->jobs);
    Selection selection = selection_of(subset, request->range, request->progress);
    selection.ignores_steps = comparison_ignores_steps(request);
    return selection;
}

Subset *comparison_subset(const CompareRequest *request, int side, Criteria criteria, Error *error)
{
    const Catalog *catalog = request->catalogs[side];
    Subset *subset = subset_new(catalog, criteria, request->jobs, request->progress, error);
    if (!subset)
        error_prefix(error, catalog->trace->sources.items[0].path);
    return subset;
}

static bool measure_side(Comparison *comparison, const CompareRequest *request, Compared what,
                         int side, Measures *measures, Error *error)
{
    const Catalog *catalog = request->catalogs[side];
    Criteria criteria = request->criteria[side];
    if (comparison->is_per_step && range_is_empty(criteria.steps))
        criteria.steps = steps_after_start_up(catalog);
    Subset *subset = comparison_subset(request, side, criteria, error);
    if (!subset)
        return false;
    Selection selection = selection_of(subset, request->range, request->progress);
    progress_begin(request->progress, "Computing", catalog->trace->events.count);
    if (what == COMPARE_KERNELS)
        measure_kernels(comparison, &selection, measures);
    else if (what == COMPARE_FAMILIES)
        measure_families(&selection, measures);
    else if (what == COMPARE_OPERATORS)
        measure_operators(comparison, &selection, measures);
    else if (what == COMPARE_RANGES)
        measure_ranges(&selection, measures);
    else
        measure_tree(comparison, &selection, what == COMPARE_MODULES, measures);
    const Steps *steps = catalog_steps(catalog);
    for (size_t i = 0; i < steps->list.count; i++)
        comparison->steps[side] += selection_has_step(&selection, &steps->list.items[i]);
    if (comparison->is_per_step && range_is_empty(request->criteria[side].steps))
        measure_left_out(comparison, &selection, side);
    subset_free(subset);
    return true;
}

static bool has_gpu_time(const Measures *measures)
{
    for (size_t i = 0; i < measures->count; i++)
        if (measures->items[i].gpu)
            return true;
    return false;
}

/* Ranges that differ in a trailing number, such as steps, are compared as one. */
static uint32_t find_change(Comparison *comparison, const Trace *trace, const Measure *measure,
                            uint32_t parent)
{
    EventId event = measure->example;
    AUTO(buffer_free) Buffer name = {0};
    if (measure->name)
        buffer_add(&name, measure->name);
    else if (event_kind(trace, event) == KIND_RANGE)
        add_unnumbered_name(&name, event_name(trace, event));
    else
        buffer_add(&name, event_name(trace, event));
    uint32_t key[] = {parent, interner_add(&comparison->names, buffer_text(&name), name.length)};
    uint32_t index = interner_add(&comparison->places, key, sizeof key);
    if (index == comparison->changes.count)
        ARRAY_PUSH(comparison->changes,
                   (Change){.name = interner_get(&comparison->names, key[1]), .parent = parent});
    return index;
}

static void add_side(Comparison *comparison, const Trace *trace, int side, const Measures *measures)
{
    int64_t divisor = comparison->is_per_step ? comparison->steps[side] : 1;
    int64_t nested = 0;
    uint32_t *changes = memory_allocate(measures->count, sizeof *changes);
    for (size_t i = 0; i < measures->count; i++) {
        const Measure *measure = &measures->items[i];
        changes[i] =
            find_change(comparison, trace, measure,
                        measure->parent == NO_BRANCH ? NO_BRANCH : changes[measure->parent]);
        Amount *amount = &comparison->changes.items[changes[i]].sides[side];
        amount->is_present = true;
        amount->example = measure->example;
        memcpy(amount->owners, measure->owners, sizeof amount->owners);
        amount->time =
            saturating_add(amount->time, comparison->is_gpu_time ? measure->gpu : measure->cpu);
        amount->count += ratio(measure->count, divisor);
        nested = saturating_add(nested, measure->nested_cpu);
    }
    memory_free(changes);
    for (size_t i = 0; i < comparison->changes.count; i++) {
        Amount *amount = &comparison->changes.items[i].sides[side];
        amount->time = rounded_mean(amount->time, divisor);
        if (comparison->changes.items[i].parent == NO_BRANCH)
            comparison->totals[side] = saturating_add(comparison->totals[side], amount->time);
    }
    comparison->totals[side] -= rounded_mean(nested, divisor);
}

bool comparison_make(Comparison *comparison, const CompareRequest *request, Compared what,
                     const Field *field, Error *error)
{
    *comparison = (Comparison){.field = field, .is_per_step = range_is_all(request->range)};
    for (int side = BEFORE; side < SIDE_COUNT; side++)
        comparison->is_per_step &= catalog_steps(request->catalogs[side])->list.count > 0;
    Measures measures[SIDE_COUNT] = {0};
    bool is_made = measure_side(comparison, request, what, BEFORE, &measures[BEFORE], error) &&
                   measure_side(comparison, request, what, AFTER, &measures[AFTER], error);
    comparison->is_gpu_time = what == COMPARE_KERNELS || what == COMPARE_FAMILIES ||
                              (has_gpu_time(&measures[BEFORE]) && has_gpu_time(&measures[AFTER]));
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        if (is_made)
            add_side(comparison, request->catalogs[side]->trace, side, &measures[side]);
        ARRAY_FREE(measures[side]);
    }
    return is_made;
}

void comparison_free(Comparison *comparison)
{
    ARRAY_FREE(comparison->changes);
    interner_free(&comparison->names);
    interner_free(&comparison->places);
}

double comparison_growth(const Comparison *comparison)
{
    int64_t before = comparison->totals[BEFORE];
    int64_t after = comparison->totals[AFTER];
    return before && after ? 100 * ratio(after - before, before) : NAN;
}
