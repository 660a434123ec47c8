/* Tells the layers of one step from the steps of a run, where both were found by their repeating.
 */
#include "gpuscope/meaning/families.h"
#include "gpuscope/meaning/layers.h"

/* A layer attends to itself, and perhaps to an encoder. A step does so in each of its layers. */
enum { MOST_ATTENTIONS = 2 };

bool steps_are_layers(const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    SpanList spans = trace->gpus.count ? steps_of_gpu(&catalog->steps, 0) : (SpanList){0};
    if (!catalog->steps.may_be_layers || trace->digested || spans.first == spans.end)
        return false;
    const StepSpan *span = spans.first + (spans.end - spans.first) / 2;
    const Gpu *gpu = trace->gpus.items;
    NumberMap counts = {0};
    int64_t most[FAMILY_COUNT] = {0}; /* how often one kernel of each family runs in it */
    for (size_t i =
             trace_count_starting_before(trace, gpu->work, gpu->work_count, span->time.start);
         i < gpu->work_count && trace->events.start[gpu->work[i]] < span->time.end; i++) {
        NameId name = trace->events.name[gpu->work[i]];
        if (event_kind(trace, gpu->work[i]) != KIND_KERNEL)
            continue;
        number_map_set(&counts, name, number_map_get(&counts, name, 0) + 1);
        int64_t *own = &most[catalog_kernel_sort(catalog, name).id];
        *own = MAX(*own, number_map_get(&counts, name, 0));
    }
    number_map_free(&counts);
    /* Without a fused kernel, attention is a softmax in a model that has norms and no convolutions.
     */
    int64_t attentions = most[FAMILY_ATTENTION];
    if (!attentions && most[FAMILY_NORMALIZATION] && !most[FAMILY_CONVOLUTION])
        attentions = most[FAMILY_SOFTMAX];
    return attentions && attentions <= MOST_ATTENTIONS;
}
