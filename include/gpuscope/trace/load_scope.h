/* What a load keeps of one file. */
#ifndef GPUSCOPE_TRACE_LOAD_SCOPE_H
#define GPUSCOPE_TRACE_LOAD_SCOPE_H

#include "gpuscope/base/array.h"
#include "gpuscope/base/bitset.h"
#include "gpuscope/base/units.h"
#include "gpuscope/trace/demand.h"

#include <stdatomic.h>

/* How many events all builders together may hold. */
typedef struct {
    atomic_size_t used;
    size_t limit;
} Budget;

/* A bitset of correlations. Ids that are far apart share a bit, so it may hold more than was added.
 */
enum { LAUNCH_SET_BITS = 1 << 26 };

static inline uint64_t *launch_set_new(void)
{
    return bitset_new(LAUNCH_SET_BITS);
}

static inline void launch_set_add(uint64_t *set, uint32_t correlation)
{
    bitset_add(set, correlation % LAUNCH_SET_BITS);
}

/* What narrows a load beyond its window. A zeroed one narrows nothing. */
typedef struct {
    ARRAY(Range)
    stretches; /* if there are any, host events must touch one; sorted, apart, and on the trace's
                  clock */
    KindSet whole_kinds;      /* of host events that are kept at any time */
    const uint64_t *launches; /* a launch set, which events of `launch_kinds` must be in */
    KindSet launch_kinds;
    int64_t first_rows; /* unless it is 0, a database is read no further in each table */
} Narrowing;

typedef struct {
    Demand demand;
    Range gpu_window, host_window; /* on the file's clock */
    Budget *budget;
    Narrowing narrowing; /* borrowed */
    int64_t shift;       /* from the file's clock to the trace's */
} LoadScope;

/* The window for events of these kinds, which are all work or all the host's. */
static inline Range scope_window(const LoadScope *scope, KindSet kinds)
{
    if (kinds & scope->narrowing.whole_kinds)
        return ALL_TIME;
    return kinds & WORK_KINDS ? scope->gpu_window : scope->host_window;
}

static inline bool scope_is_narrowed(const LoadScope *scope)
{
    return scope->narrowing.stretches.count || scope->narrowing.launch_kinds;
}

/* Whether an event of one of these kinds passes the narrowing. */
bool scope_lets_through(const LoadScope *scope, KindSet kinds, Range time, uint32_t correlation);

#endif
