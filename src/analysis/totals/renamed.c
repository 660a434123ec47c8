/* Matches the kernels that only one of two runs has, through what launched them or what they do. */
#include "gpuscope/analysis/comparison.h"

static bool is_unmatched(const Change *change, int side)
{
    return !change->through && change->sides[side].is_present && !change->sides[!side].is_present;
}

/* The names of owners are interned, and so equal if their addresses are. */
static void match_through(Comparison *comparison, KernelOwner owner)
{
    AUTO(number_map_free) NumberMap seen = {0}; /* a bit for each side that has the owner */
    Change *end = comparison->changes.items + comparison->changes.count;
    for (int turn = 0; turn < 2; turn++) {
        for (Change *change = comparison->changes.items; change < end; change++) {
            int side = change->sides[AFTER].is_present;
            const char *name = change->sides[side].owners[owner];
            if (!name || !is_unmatched(change, side))
                continue;
            int64_t sides = number_map_get(&seen, (intptr_t)name, 0) | 1 << side;
            number_map_set(&seen, (intptr_t)name, sides);
            if (turn && sides == (1 << BEFORE | 1 << AFTER))
                change->through = name;
        }
    }
}

void comparison_match_renamed(Comparison *comparison)
{
    for (KernelOwner owner = 0; owner < OWNER_COUNT; owner++)
        match_through(comparison, owner);
}
