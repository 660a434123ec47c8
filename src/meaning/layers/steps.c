/* Tells the layers of one step from the steps of a run, where both were found by their repeating.
 */
#include "gpuscope/meaning/families.h"
#include "gpuscope/meaning/layers.h"

/* A layer attends to itself, and perhaps to an encoder. A step does so in each of its layers. */
enum { MOST_ATTENTIONS = 2 };

/* What the middle one of the steps does. */
typedef struct {
    int64_t attentions; /* 0 if that is unknown */
    bool reads_result;
} StepSigns;

static StepSigns find_signs(const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    SpanList spans = trace->gpus.count ? steps_of_gpu(&catalog->steps, 0) : (SpanList){0};
    if (trace->digested || spans.first == spans.end)
        return (StepSigns){0};
    const StepSpan *span = spans.first + (spans.end - spans.first) / 2;
    WorkList list = trace_work_starting_in(trace, 0, span->time);
    NumberMap counts = {0};
    bool reads_result = false;
    int64_t most[FAMILY_COUNT] = {0}; /* how often one kernel of each family runs in it */
    for (const EventId *work = list.first; work < list.end; work++) {
        NameId name = trace->events.name[*work];
        reads_result |= event_kind(trace, *work) == KIND_MEMCPY &&
                        event_payload(trace, *work)->direction == COPY_TO_HOST;
        if (event_kind(trace, *work) != KIND_KERNEL)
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
    return (StepSigns){attentions, reads_result};
}

/* A layer of experts may read a result on the host too, but it attends only once. */
void catalog_tell_steps_from_layers(Catalog *catalog)
{
    StepSigns signs = catalog->steps.may_be_layers ? find_signs(catalog) : (StepSigns){0};
    if (signs.attentions > (signs.reads_result ? 1 : MOST_ATTENTIONS))
        steps_accept(&catalog->steps, !catalog_is_blind(catalog));
    else if (signs.attentions)
        steps_withdraw(&catalog->steps, catalog->trace);
}
