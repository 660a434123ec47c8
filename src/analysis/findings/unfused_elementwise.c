/* Runs of kernels that each read and write a whole tensor, where one kernel could do it once. */
#include "gains.h"

#define FUSABLE "elementwise,copy,reduction,normalization,softmax"
/* Every eager model has some, and a compiler is not worth its trouble for less. */
#define LEAST_SHARE 0.05

/* Kernels that follow each other on a stream. */
typedef struct {
    Toll toll;
    Range time;
} Chain;

typedef struct {
    Toll chains; /* the worst is the longest chain, with its longest kernel */
    int64_t kernels, saved;
} Fusion;

/* A fused kernel still reads all inputs and writes all that is used later, which is taken to cost
 * its longest part and half of the rest. */
static void end_chain(Fusion *fusion, Chain *chain)
{
    if (chain->toll.count > 1) {
        toll_add(&fusion->chains, chain->toll.time,
                 (Ranked){chain->time, chain->toll.worst.event, 0});
        fusion->kernels += chain->toll.count;
        fusion->saved = saturating_add(
            fusion->saved, (chain->toll.time - range_length(chain->toll.worst.time)) / 2);
    }
    *chain = (Chain){.time = NO_TIME};
}

static Fusion find_chains(const Inspection *inspection)
{
    const Trace *trace = inspection->selection->trace;
    uint64_t *fusable = bitset_new(names_count(&trace->names));
    for (NameId name = 0; name < names_count(&trace->names); name++)
        if (inspection->kernels[name].toll.count &&
            strstr(FUSABLE, inspection->kernels[name].family))
            bitset_add(fusable, name);
    Fusion fusion = {0};
    Chain chain = {.time = NO_TIME};
    const Track *stream = NULL;
    for (Walk walk = walk_start(&inspection->steady, KINDS(KIND_KERNEL)); walk_next(&walk);
         stream = walk.track) {
        bool is_fusable = bitset_has(fusable, trace->events.name[walk.event]);
        if (!is_fusable || walk.track != stream)
            end_chain(&fusion, &chain);
        Range time = event_range(trace, walk.event);
        if (is_fusable) {
            toll_add(&chain.toll, range_length(time), (Ranked){time, walk.event, 0});
            chain.time = range_union(chain.time, time);
        }
    }
    end_chain(&fusion, &chain);
    free(fusable);
    return fusion;
}

static bool is_partly_compiled(const Inspection *inspection)
{
    const Trace *trace = inspection->selection->trace;
    for (NameId name = 0; name < names_count(&trace->names); name++)
        if (inspection->kernels[name].toll.count &&
            strcmp(inspection->kernels[name].family, "fused") == 0)
            return true;
    return false;
}

bool check_unfused_elementwise(Inspection *inspection, Finding *finding)
{
    Fusion fusion = find_chains(inspection);
    finding->cost = rounded_mean(fusion.chains.time, inspection->gpu_count);
    if (inspection_share(inspection, rounded_mean(fusion.saved, inspection->gpu_count)) <
            LEAST_SHARE ||
        !gain_from_faster(inspection, finding, "family:" FUSABLE, fusion.saved))
        return false;
    finding->target = target_time(fusion.chains.worst.time, fusion.chains.worst.event);
    buffer_printf(&finding->text, "%s that are bound by memory run in %s, and take %s. %s",
                  format_counted(fusion.kernels, "kernel").text,
                  format_counted(fusion.chains.count, "chain").text,
                  inspection_amount(inspection, finding->cost).text,
                  is_partly_compiled(inspection)
                      ? "Other kernels are compiled; bring these into the compiled part too."
                      : "Fuse them, as torch.compile and XLA do.");
    finding_set_origin(finding, inspection, fusion.chains.worst.event);
    return true;
}
