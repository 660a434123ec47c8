/* Sums the allocations that have not been freed by a moment. */
#include "gpuscope/analysis/memory.h"

static void add_allocation(Holdings *holdings, Interner *keys, Holding own, const Trace *trace)
{
    uintptr_t key[] = {(uintptr_t)own.origin, own.role,
                       own.owner == NO_EVENT ? 0 : trace->events.name[own.owner]};
    uint32_t index = interner_add(keys, key, sizeof key);
    if (index == holdings->count)
        ARRAY_PUSH(*holdings, own);
    Holding *sum = &holdings->items[index];
    if (own.largest->bytes > sum->largest->bytes)
        sum->largest = own.largest;
    sum->bytes = saturating_add(sum->bytes, own.largest->bytes);
    sum->count++;
}

Holdings holdings_at(FieldReader *reader, const Allocation *last, int64_t since, bool by_role)
{
    const Trace *trace = reader->trace;
    size_t end = (size_t)(last - trace->allocations.items) + 1;
    const Roles *roles = by_role ? catalog_roles(reader->catalog) : NULL;
    Holdings holdings = {0};
    AUTO(interner_free) Interner keys = {0};
    AUTO(ancestry_free) Ancestry owners = allocation_owners(reader->catalog);
    for (const Allocation *own = trace->allocations.items; own <= last; own++) {
        if (own->pool != last->pool || own->bytes <= 0 || !own->address || own->partner < end ||
            own->time < since)
            continue;
        Value origin = value_known_text(trace_text(trace, own->origin));
        if (!own->origin && own->event != NO_EVENT)
            origin = field_reader_place(reader, own->event);
        add_allocation(
            &holdings, &keys,
            (Holding){origin.is_present ? origin.text : NULL, allocation_owner(&owners, own), own,
                      0, 0, roles ? roles->roles[own - trace->allocations.items] : ROLE_UNKNOWN},
            trace);
    }
    return holdings;
}
