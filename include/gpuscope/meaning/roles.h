/* What allocated memory is for, told from the pass that makes each block and how long it lives. */
#ifndef GPUSCOPE_MEANING_ROLES_H
#define GPUSCOPE_MEANING_ROLES_H

#include "gpuscope/meaning/catalog.h"

/* From the most lasting to the least, which is how they are stacked. */
typedef enum {
    ROLE_WEIGHTS,
    ROLE_OPTIMIZER,
    ROLE_UNKNOWN,
    ROLE_GRADIENTS,
    ROLE_INPUT,
    ROLE_ACTIVATIONS,
    ROLE_TEMPORARY,
    ROLE_COUNT
} Role;

const char *role_name(Role role);

typedef struct {
    int64_t bytes[ROLE_COUNT];
} RoleBytes;

typedef struct {
    IndexArray members; /* its allocations and frees, in order */
    RoleBytes opening;  /* of what was there before the recording, as far as it is known */
    ARRAY(RoleBytes) checkpoints; /* the sums before every few members */
    NumberMap parameter_counts;   /* how many parameters there are of each size in bytes */
} PoolRoles;

typedef struct Roles {
    uint8_t *roles;  /* for each allocation; a free has that of its block */
    uint8_t *phases; /* for each allocation */
    ARRAY(PoolRoles) pools;
} Roles;

/* They are found when first asked for, from any thread. The trace must have been loaded with
 * LINKED_DEMAND() and NEED_COUNTERS. */
const Roles *catalog_roles(const Catalog *catalog);
void roles_free(Roles *roles);

/* For drawing, which cannot wait: NULL until they have been found. */
static inline const Roles *catalog_known_roles(const Catalog *catalog)
{
    return atomic_load(catalog->roles);
}

/* What is in use in an allocation's pool just after it. They add up to its `allocated`. */
RoleBytes roles_after(const Roles *roles, const Trace *trace, const Allocation *last);
/* The first allocation after which a pool is at its highest in the range; NULL before its first. */
const Allocation *roles_peak(const Roles *roles, const Trace *trace, const Counter *counter,
                             Range range);

#endif
