/* Finds the value of a field that most of each group's time has. */
#include "gpuscope/analysis/totals.h"

typedef struct {
    uint32_t group, value;
} GroupValue;

MainValues main_values_find(const Selection *selection, Grouper *groups, const Field *field)
{
    MainValues found = {
        .values = grouper_start(selection->catalog, (Grouping){field, VARIANT_KEY_ALONE})};
    Field whole = *field;
    whole.key.get = NULL;
    found.values.by.field = &whole;
    AUTO(interner_free) Interner pairs = {0};
    AUTO_FREE NumberArray times = {0};
    for (Walk walk = walk_start(selection, KINDS(KIND_KERNEL)); walk_next(&walk);) {
        GroupValue key = {grouper_group(groups, walk.event),
                          grouper_group(&found.values, walk.event)};
        uint32_t pair = interner_add(&pairs, &key, sizeof key);
        ARRAY_EXTEND(times, pair + 1);
        times.items[pair] =
            saturating_add(times.items[pair], selection->trace->events.duration[walk.event]);
    }
    found.values.by.field = field;
    ARRAY_EXTEND(found.list, groups->groups.count);
    for (uint32_t pair = 0; pair < times.count; pair++) {
        const GroupValue *key = interner_get(&pairs, pair);
        Value value = found.values.groups.items[key->value].key;
        MainValue *own = &found.list.items[key->group];
        if (!value.is_present)
            continue;
        if (!own->count++ || times.items[pair] > own->time) {
            own->value = value;
            own->time = times.items[pair];
        }
    }
    return found;
}

void main_values_free(MainValues *values)
{
    ARRAY_FREE(values->list);
    grouper_free(&values->values);
}
