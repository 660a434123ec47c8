/* How needs depend on each other, and their names. */
#include "gpuscope/trace/demand.h"

#include "gpuscope/base/arithmetic.h"
#include "gpuscope/base/emergency.h"

#define NAMED(need) #need, need

static const struct {
    const char *name;
    Need need;
    unsigned implied;
} needs[] = {
    {NAMED(NEED_TIMELINE), 0},     {NAMED(NEED_LINKS), NEED_TIMELINE},
    {NAMED(NEED_PAYLOADS), 0},     {NAMED(NEED_RESOURCES), NEED_PAYLOADS},
    {NAMED(NEED_CLOCK), 0},        {NAMED(NEED_COUNTERS), 0},
    {NAMED(NEED_COMPANIONS), 0},   {NAMED(NEED_ROW_COUNTS), 0},
    {NAMED(NEED_SURROUNDINGS), 0}, {NAMED(NEED_SAMPLES), 0},
};

Demand demand_union(Demand first, Demand second)
{
    Demand both = {first.kinds | second.kinds, first.needs | second.needs};
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (both.needs & needs[i].need)
            both.needs |= needs[i].implied;
    return both;
}

void demand_fail(Demand loaded, Demand wanted)
{
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (wanted.needs & ~loaded.needs & needs[i].need)
            emergency_bug("the Demand lacks a need", needs[i].name);
    Kind missing = (Kind)__builtin_ctz(wanted.kinds & ~loaded.kinds);
    emergency_bug("the Demand lacks a kind of event", kind_name(missing));
}
