/* Merges and frees the totals that come from digests. */
#include "gpuscope/trace/digested.h"

/* The squares are merged as by Chan, Golub and LeVeque. */
void kernel_summary_merge(KernelSummary *sum, const KernelSummary *more)
{
    if (!more->count)
        return;
    int64_t count = saturating_add(sum->count, more->count);
    double distance = ratio(more->total, more->count) - ratio(sum->total, sum->count);
    sum->squares +=
        more->squares + distance * distance * (double)sum->count * ratio(more->count, count);
    sum->least = sum->count ? MIN(sum->least, more->least) : more->least;
    sum->most = MAX(sum->most, more->most);
    sum->count = count;
    sum->total = saturating_add(sum->total, more->total);
    sum->step_count = saturating_add(sum->step_count, more->step_count);
    sum->step_total = saturating_add(sum->step_total, more->step_total);
}

void digested_free(Digested *digested)
{
    if (!digested)
        return;
    for (size_t i = 0; i < digested->gpus.count; i++) {
        ARRAY_FREE(digested->gpus.items[i].busy);
        ARRAY_FREE(digested->gpus.items[i].steps);
        ARRAY_FREE(digested->gpus.items[i].lines);
    }
    for (size_t i = 0; i < digested->digests.count; i++) {
        memory_free(digested->digests.items[i].host);
        messages_free(&digested->digests.items[i].paths);
    }
    memory_free(digested->kernels);
    ARRAY_FREE(digested->gpus);
    ARRAY_FREE(digested->spans);
    ARRAY_FREE(digested->findings);
    ARRAY_FREE(digested->digests);
    ARRAY_FREE(digested->digest_of_source);
    interner_free(&digested->texts);
    memory_free(digested);
}
