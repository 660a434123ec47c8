/* Divides what was allocated before the recording, which has no records of its own. The gradients
 * show how large the weights are, and the optimizer's name how many copies of them it keeps. */
#include "passes.h"

#include "gpuscope/base/sort.h"
#include "gpuscope/meaning/costs.h"
#include "gpuscope/meaning/frameworks.h"

/* The sizes of the parameters, as each pass shows them. A recording may begin or end within a pass,
 * so the largest counts. */
typedef ARRAY(NumberArray) SizesByPass;

static void add_size(SizesByPass *sizes, const NumberArray *bounds, int64_t time, int64_t bytes)
{
    size_t pass = sort_count_below(bounds->items, bounds->count, time);
    ARRAY_EXTEND(*sizes, pass + 1);
    ARRAY_PUSH(sizes->items[pass], bytes);
}

/* Frees the sizes. */
static int64_t keep_largest_pass(SizesByPass *sizes, NumberMap *counts, int64_t least, int64_t most)
{
    FOR_EACH (NumberArray, pass, *sizes) {
        int64_t total = 0;
        for (size_t i = 0; i < pass->count; i++)
            total = saturating_add(total, pass->items[i]);
        if (total > least && total <= most) {
            least = total;
            number_map_free(counts);
            for (size_t i = 0; i < pass->count; i++)
                number_map_set(counts, pass->items[i],
                               number_map_get(counts, pass->items[i], 0) + 1);
        }
        ARRAY_FREE(*pass);
    }
    ARRAY_FREE(*sizes);
    return least;
}

/* Gradients that are never freed are added to in place, and only shapes show their sizes. */
static void add_accumulated(SizesByPass *sizes, const Trace *trace, int rank,
                            const TrainingPasses *passes)
{
    FOR_EACH (const Track, track, trace->tracks) {
        if (track->type != TRACK_THREAD || track_rank(trace, track) != rank)
            continue;
        for (EventId event = track->first; event < track->end; event++) {
            Operands operands;
            if (event_kind(trace, event) == KIND_OP &&
                framework_accumulates_gradient(text_of(event_name(trace, event))) &&
                operands_read(&operands, trace, event_payload(trace, event)))
                add_size(sizes, &passes->backward_ends, trace->events.start[event],
                         operand_bytes(&operands.at[0]));
        }
    }
}

static int64_t find_parameters(const Trace *trace, Roles *roles, uint32_t pool,
                               const TrainingPasses *passes, int64_t room)
{
    PoolRoles *own = &roles->pools.items[pool];
    SizesByPass sizes = {0};
    const NumberArray *bounds = passes->updates.count ? &passes->updates : &passes->backward_ends;
    FOR_EACH (const uint32_t, at, own->members) {
        const Allocation *allocation = &trace->allocations.items[*at];
        if (allocation->bytes > 0 && roles->roles[*at] == ROLE_GRADIENTS)
            add_size(&sizes, bounds, allocation->time, allocation->bytes);
    }
    int64_t bytes = keep_largest_pass(&sizes, &own->parameter_counts, 0, INT64_MAX);
    add_accumulated(&sizes, trace, trace->pools.items[pool].rank, passes);
    return keep_largest_pass(&sizes, &own->parameter_counts, bytes, room);
}

void opening_divide(const Catalog *catalog, Roles *roles, uint32_t pool,
                    const TrainingPasses *passes)
{
    const Trace *trace = catalog->trace;
    PoolRoles *own = &roles->pools.items[pool];
    RoleBytes made = {0};
    const Allocation *first = &trace->allocations.items[own->members.items[0]];
    int64_t lasting = saturating_add(first->allocated, -first->bytes);
    FOR_EACH (const uint32_t, at, own->members) {
        const Allocation *allocation = &trace->allocations.items[*at];
        Role role = roles->roles[*at];
        if (!allocation->address && allocation->bytes)
            return;
        if (allocation->bytes > 0) {
            made.bytes[role] = saturating_add(made.bytes[role], allocation->bytes);
        } else if (allocation->partner == NO_PARTNER) {
            own->opening.bytes[role] = saturating_add(own->opening.bytes[role], -allocation->bytes);
            lasting = saturating_add(lasting, allocation->bytes);
        }
    }
    lasting = MAX(lasting, 0);
    int64_t *bytes = own->opening.bytes;
    if (!passes->backward_starts.count) {
        bool has_network = catalog_steps(catalog)->are_of_network || made.bytes[ROLE_TEMPORARY];
        bool is_model = trace->pools.items[pool].gpu_number >= 0 && has_network;
        bytes[ROLE_WEIGHTS] = is_model && !made.bytes[ROLE_WEIGHTS] ? lasting : 0;
        return;
    }
    int64_t parameters = find_parameters(trace, roles, pool, passes,
                                         saturating_add(lasting, made.bytes[ROLE_WEIGHTS]));
    bytes[ROLE_WEIGHTS] = CLAMP(parameters - made.bytes[ROLE_WEIGHTS], 0, lasting);
    int64_t room = parameters ? (lasting - bytes[ROLE_WEIGHTS]) / parameters : 0;
    if (!made.bytes[ROLE_OPTIMIZER])
        bytes[ROLE_OPTIMIZER] = MIN(room, passes->optimizer_copies) * parameters;
}
