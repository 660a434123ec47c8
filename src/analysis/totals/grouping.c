/* The keys of --by, and the numbering of groups. */
#include "gpuscope/analysis/totals.h"

#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/meaning/labels.h"

bool grouping_at(size_t index, Grouping *by)
{
    *by = USUAL_GROUPING;
    if (index-- == 0)
        return true;
    for (size_t i = 0; field_at(i); i++) {
        if (field_at(i)->key.kinds && index-- == 0) {
            by->field = field_at(i);
            return true;
        }
    }
    by->variant = (Variant)MIN(VARIANT_NONE + 1 + index, VARIANT_COUNT);
    return by->variant < VARIANT_COUNT;
}

const char *grouping_name(Grouping by)
{
    static const char *const variants[VARIANT_COUNT] = {"default", "short", "name", "role",
                                                        "batch"};
    if (!by.field)
        return variants[by.variant];
    return by.field->key.name ? by.field->key.name : by.field->name;
}

Grouper grouper_start(const Catalog *catalog, Grouping by)
{
    Grouper grouper = {.by = by, .reader = field_reader_start(catalog)};
    if (!by.field)
        grouper.name_groups = memory_zeroed(names_count(&catalog->trace->names), sizeof(uint32_t));
    return grouper;
}

void grouper_free(Grouper *grouper)
{
    field_reader_free(&grouper->reader);
    ARRAY_FREE(grouper->groups);
    memory_free(grouper->name_groups);
    number_map_free(&grouper->text_numbers);
    interner_free(&grouper->texts);
    interner_free(&grouper->keys);
}

ValueType grouper_key_type(const Grouper *grouper)
{
    const Field *field = grouper->by.field;
    return field && !field->key.get ? field->type : VALUE_TEXT;
}

/* Equal texts may lie at different addresses. This gives one address for all of them. */
static Value unify_text(Grouper *grouper, const char *text)
{
    int64_t number = number_map_get(&grouper->text_numbers, (intptr_t)text, -1);
    if (number < 0) {
        number = interner_add(&grouper->texts, text, strlen(text));
        number_map_set(&grouper->text_numbers, (intptr_t)text, number);
    }
    return value_text(interner_get(&grouper->texts, (uint32_t)number));
}

static Value get_short_name(Grouper *grouper, EventId event)
{
    const Trace *trace = grouper->reader.trace;
    AUTO(buffer_free) Buffer name = {0};
    Text module = framework_module_class(framework_module(text_of(event_name(trace, event))));
    if (module.length)
        buffer_add_bytes(&name, module.bytes, module.length);
    else if (event_kind(trace, event) == KIND_RANGE)
        add_unnumbered_name(&name, event_name(trace, event));
    else
        template_name(&name, event_name(trace, event), event_kind(trace, event));
    uint32_t number = interner_add(&grouper->texts, buffer_text(&name), name.length);
    return value_text(interner_get(&grouper->texts, number));
}

static Value get_key(Grouper *grouper, EventId event)
{
    const Field *field = grouper->by.field;
    if (!field)
        return grouper->by.variant == VARIANT_SHORT ? get_short_name(grouper, event) : NO_VALUE;
    Value key = (field->key.get ? field->key.get : field->get)(&grouper->reader, event);
    if (!key.is_present)
        return NO_VALUE;
    return type_is_text(grouper_key_type(grouper)) ? unify_text(grouper, key.text) : key;
}

uint32_t grouper_add(Grouper *grouper, EventId event)
{
    NameId name = grouper->reader.trace->events.name[event];
    Value key = get_key(grouper, event);
    const struct {
        int64_t bits;
        uint32_t name, is_present;
    } identity = {key.integer, grouping_ignores_names(grouper->by) ? 0 : name, key.is_present};
    /* By name alone, a name that has no group yet always starts one. */
    bool is_by_name = !grouper->by.field && grouper->by.variant != VARIANT_SHORT;
    uint32_t group = is_by_name ? (uint32_t)grouper->groups.count
                                : interner_add(&grouper->keys, &identity, sizeof identity);
    if (group == grouper->groups.count)
        ARRAY_PUSH(grouper->groups, (Group){event, key});
    if (grouper->name_groups)
        grouper->name_groups[name] = group + 1;
    return group;
}
