/* Sums kernels by name, and then the names by family. */
#include "gpuscope/analysis/totals.h"

Grouping family_grouping(void)
{
    return (Grouping){field_named("family"), VARIANT_KEY_ALONE};
}

static FamilyTime *find_family(FamilyTimes *times, const char *family, EventId event)
{
    for (size_t i = 0; i < times->count; i++)
        if (times->items[i].family == family)
            return &times->items[i];
    ARRAY_PUSH(*times, (FamilyTime){.family = family, .first = event});
    return &ARRAY_LAST(*times);
}

static void add_kernels(FamilyTimes *times, FieldReader *reader, EventId example,
                        const Totals *totals)
{
    FamilyTime *own = find_family(times, field_get(reader, "family", example).text, example);
    own->count += totals->count;
    own->time = saturating_add(own->time, totals->total);
    Value use = field_get(reader, "tensor_core", example);
    if (!use.is_present)
        return;
    int64_t *known = strcmp(use.text, "yes") == 0 ? &own->tensor_time : &own->plain_time;
    *known = saturating_add(*known, totals->total);
}

FamilyTimes family_times_measure(const Selection *selection)
{
    AUTO(grouper_free) Grouper grouper = grouper_start(selection->catalog, USUAL_GROUPING);
    AUTO_FREE Tally by_name = tally_kernel_totals(selection, &grouper);
    FamilyTimes times = {0};
    for (size_t i = 0; i < by_name.count; i++)
        add_kernels(&times, &grouper.reader, grouper.groups.items[i].first,
                    &by_name.items[i].totals);
    return times;
}
