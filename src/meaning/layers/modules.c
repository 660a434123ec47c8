/* A layer is the outermost module that has many siblings of its class. */
#include "finders.h"
#include "gpuscope/meaning/ancestry.h"
#include "gpuscope/meaning/frameworks.h"

/* An outer group is not the layers if it has less than this share of an inner group's time. */
#define LEAST_TIME_SHARE 0.5

typedef struct {
    NameId name;
    uint32_t group;
    int64_t first_start;
} Sibling;

/* The modules of one class in one parent. */
typedef struct {
    NameId parent;
    int64_t depth, count, time;
    bool has_children;
} SiblingModules;

typedef struct {
    const Catalog *catalog;
    const Trace *trace;
    FrameFinder *frames;
    Interner group_keys;
    ARRAY(SiblingModules) groups;
    ARRAY(Sibling) members;
    NumberMap member_places; /* by name */
    int64_t work_time;       /* of all compute */
    IndexArray chain;        /* the modules around one kernel, innermost first */
} ModuleSurvey;

static void list_modules(ModuleSurvey *survey, EventId work)
{
    survey->chain.count = 0;
    for (EventId module = frame_finder_module(survey->frames, work); module != NO_EVENT;
         module = frame_finder_module(survey->frames, module))
        ARRAY_PUSH(survey->chain, module);
}

static Text module_of(const Trace *trace, NameId name)
{
    return framework_module(text_of(trace_text(trace, name)));
}

static SiblingModules *group_of(ModuleSurvey *survey, size_t place, EventId work)
{
    const Trace *trace = survey->trace;
    NameId name = event_frame(trace, survey->chain.items[place]);
    int64_t known = number_map_get(&survey->member_places, name, -1);
    if (known >= 0)
        return &survey->groups.items[survey->members.items[known].group];
    SiblingModules group = {.depth = (int64_t)(survey->chain.count - 1 - place)};
    group.parent = group.depth ? event_frame(trace, survey->chain.items[place + 1]) : 0;
    Text class = framework_module_class(module_of(trace, name));
    AUTO(buffer_free) Buffer key = {0};
    buffer_printf(&key, "%u %.*s", group.parent, PRINTED(class));
    uint32_t index = interner_add(&survey->group_keys, key.bytes, key.length);
    if (index == survey->groups.count)
        ARRAY_PUSH(survey->groups, group);
    survey->groups.items[index].count += !framework_is_compiled_piece(class);
    number_map_set(&survey->member_places, name, (int64_t)survey->members.count);
    ARRAY_PUSH(survey->members, (Sibling){name, index, trace->events.start[work]});
    return &survey->groups.items[index];
}

static void survey_gpu(ModuleSurvey *survey, const Gpu *gpu)
{
    for (size_t i = 0; i < gpu->work_count; i++) {
        list_modules(survey, gpu->work[i]);
        if (catalog_class(survey->catalog, gpu->work[i]) == CLASS_COMPUTE)
            survey->work_time =
                saturating_add(survey->work_time, survey->trace->events.duration[gpu->work[i]]);
        for (size_t place = 0; place < survey->chain.count; place++) {
            SiblingModules *group = group_of(survey, place, gpu->work[i]);
            group->time = saturating_add(group->time, survey->trace->events.duration[gpu->work[i]]);
            group->has_children |= place > 0;
        }
    }
}

/* Two of a kind are layers only if they are made of other modules. */
static bool may_be_layers(const SiblingModules *group)
{
    return group->count >= FEWEST_LAYERS - group->has_children;
}

static const SiblingModules *choose_group(const ModuleSurvey *survey)
{
    const SiblingModules *end = survey->groups.items + survey->groups.count;
    int64_t most = 0;
    for (const SiblingModules *group = survey->groups.items; group < end; group++)
        most = may_be_layers(group) ? MAX(most, group->time) : most;
    const SiblingModules *best = NULL;
    for (const SiblingModules *group = survey->groups.items; group < end; group++)
        if (may_be_layers(group) && ratio(group->time, most) >= LEAST_TIME_SHARE &&
            (!best || group->depth < best->depth ||
             (group->depth == best->depth && group->time > best->time)))
            best = group;
    return ratio(most, survey->work_time) >= LEAST_LAYER_SHARE ? best : NULL;
}

/* A model may take turns between blocks of several classes. */
static bool is_layer_group(const SiblingModules *group, const SiblingModules *chosen)
{
    return group == chosen || (group->parent == chosen->parent && group->has_children &&
                               chosen->has_children && group->count >= FEWEST_LAYERS);
}

static int compare_members(const void *first, const void *second)
{
    return COMPARE(((const Sibling *)first)->first_start, ((const Sibling *)second)->first_start);
}

/* Its number among the modules of its class, or the fallback. */
static int64_t own_number(const Trace *trace, NameId name, int64_t fallback)
{
    Text module = module_of(trace, name);
    size_t class = framework_module_class(module).length;
    if (class < module.length)
        text_integer((Text){module.bytes + class + 1, module.length - class - 1}, &fallback);
    return fallback;
}

/* Those of one class keep their own numbers, which hold in a slice too; unless those have gaps, as
 * where other modules of that class lie within them. */
static bool keep_own_numbers(const ModuleSurvey *survey, const SiblingModules *chosen)
{
    Range numbers = NO_TIME;
    FOR_EACH (const Sibling, member, survey->members) {
        const SiblingModules *group = &survey->groups.items[member->group];
        int64_t number = own_number(survey->trace, member->name, 0);
        if (group == chosen)
            numbers = range_union(numbers, (Range){number, number});
        else if (is_layer_group(group, chosen))
            return false;
    }
    return range_length(numbers) < chosen->count;
}

static void number_layers(Layers *layers, ModuleSurvey *survey, const SiblingModules *chosen)
{
    bool keeps_numbers = keep_own_numbers(survey, chosen);
    ARRAY_SORT(survey->members, compare_members);
    FOR_EACH (const Sibling, member, survey->members) {
        int64_t place = (int64_t)layers->module_layers.values.count;
        if (is_layer_group(&survey->groups.items[member->group], chosen))
            number_map_set(&layers->module_layers, member->name,
                           keeps_numbers ? own_number(survey->trace, member->name, place) : place);
    }
}

static void place_work(Layers *layers, ModuleSurvey *survey, const Gpu *gpu)
{
    AUTO(number_map_free) NumberMap kernels = {0}; /* how many each call of a layer has had */
    for (size_t i = 0; i < gpu->work_count; i++) {
        list_modules(survey, gpu->work[i]);
        for (size_t place = survey->chain.count; place-- > 0;) {
            EventId module = survey->chain.items[place];
            int64_t layer = number_map_get(&layers->module_layers,
                                           event_frame(survey->trace, module), NO_LAYER);
            if (layer == NO_LAYER)
                continue;
            int64_t position = number_map_get(&kernels, module, 0);
            place_in_layer(layers, gpu->work[i], layer, position);
            if (event_kind(survey->trace, gpu->work[i]) == KIND_KERNEL)
                number_map_set(&kernels, module, position + 1);
            break;
        }
    }
}

void layers_find_by_modules(Layers *layers, const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    if (!(catalog_contents(catalog) & HAS_MODULES))
        return;
    ModuleSurvey survey = {catalog, trace, .frames = frame_finder_new(catalog)};
    for (size_t i = 0; i < trace->gpus.count; i++)
        survey_gpu(&survey, &trace->gpus.items[i]);
    const SiblingModules *chosen = choose_group(&survey);
    if (chosen)
        number_layers(layers, &survey, chosen);
    for (size_t i = 0; i < trace->gpus.count && chosen; i++)
        place_work(layers, &survey, &trace->gpus.items[i]);
    frame_finder_free(survey.frames);
    interner_free(&survey.group_keys);
    number_map_free(&survey.member_places);
    ARRAY_FREE(survey.groups);
    ARRAY_FREE(survey.members);
    ARRAY_FREE(survey.chain);
}
