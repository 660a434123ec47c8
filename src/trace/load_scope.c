/* Applies what narrows a load. */
#include "gpuscope/trace/load_scope.h"
#include "gpuscope/base/search.h"

bool scope_lets_through(const LoadScope *scope, KindSet kinds, Range time, uint32_t correlation)
{
    const Narrowing *narrowing = &scope->narrowing;
    if (kinds & narrowing->launch_kinds)
        return bitset_has(narrowing->launches, correlation % LAUNCH_SET_BITS);
    if (!narrowing->stretches.count || (kinds & narrowing->whole_kinds))
        return true;
    int64_t end = saturating_add(time.end, scope->shift);
    size_t begun = 0;
    BINARY_SEARCH(begun, narrowing->stretches.count,
                  narrowing->stretches.items[probe].start <= end);
    return begun &&
           saturating_add(time.start, scope->shift) <= narrowing->stretches.items[begun - 1].end;
}
