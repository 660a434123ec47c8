/* Puts events into groups: by name, and by whatever else --by asks. */
#ifndef GPUSCOPE_ANALYSIS_GROUPING_H
#define GPUSCOPE_ANALYSIS_GROUPING_H

#include "gpuscope/query/field.h"

/* The keys of --by that are no field, and change what a row is. A view offers at most one. */
typedef enum {
    VARIANT_NONE,
    VARIANT_SHORT, /* by short name, so that a template's instances are one */
    VARIANT_NAME,  /* by name alone, in place of a tree */
    VARIANT_COUNT,
    VARIANT_KEY_ALONE, /* no key of --by: by the field, whatever the name */
} Variant;

/* At most one of the two is set, but for VARIANT_KEY_ALONE. A zeroed one is by name. */
typedef struct {
    const Field *field;
    Variant variant;
} Grouping;

#define USUAL_GROUPING ((Grouping){NULL, VARIANT_NONE})

/* Every grouping, the usual one first. False past the last. */
bool grouping_at(size_t index, Grouping *by);
/* The key of --by. */
const char *grouping_name(Grouping by);

static inline bool grouping_is(Grouping first, Grouping second)
{
    return first.field == second.field && first.variant == second.variant;
}

static inline bool grouping_ignores_names(Grouping by)
{
    return by.variant == VARIANT_SHORT || by.variant == VARIANT_KEY_ALONE;
}

typedef struct {
    EventId first; /* the first event that was put in it */
    Value key;     /* of the grouping's field; with VARIANT_SHORT, the short name */
} Group;

/* Numbers groups from 0 as they are met. The texts of their keys last as long as it does. */
typedef struct {
    Grouping by;
    FieldReader reader;
    ARRAY(Group) groups;
    uint32_t *name_groups;  /* a group plus one for each name, when nothing else counts */
    NumberMap text_numbers; /* of texts, by their address */
    Interner texts, keys;
} Grouper;

Grouper grouper_start(const Catalog *catalog, Grouping by);
void grouper_free(Grouper *grouper);
/* The type of the groups' keys. */
ValueType grouper_key_type(const Grouper *grouper);

/* The slow half of grouper_group(). */
uint32_t grouper_add(Grouper *grouper, EventId event);

static inline uint32_t grouper_group(Grouper *grouper, EventId event)
{
    NameId name = grouper->reader.trace->events.name[event];
    uint32_t known = grouper->name_groups ? grouper->name_groups[name] : 0;
    return known ? known - 1 : grouper_add(grouper, event);
}

#endif
