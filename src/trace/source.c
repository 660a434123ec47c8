/* Makes, frees and asks the description of a file. */
#include "gpuscope/trace/source.h"

#include "gpuscope/base/memory.h"

Source source_new(const char *path)
{
    return (Source){.path = memory_copy_text(path),
                    .fingerprint = {.pid = NO_PID, .extent = NO_TIME},
                    .rank = NO_RANK,
                    .step = -1,
                    .zero = TIME_LIMIT,
                    .extent = NO_TIME};
}

void source_free(Source *source)
{
    for (size_t i = 0; i < source->tables.count; i++)
        free(source->tables.items[i].name);
    ARRAY_FREE(source->tables);
    ARRAY_FREE(source->merged_ranks);
    free(source->path);
}

bool source_holds_rank(const Source *source, int rank)
{
    for (size_t i = 0; i < source->merged_ranks.count; i++)
        if ((int)source->merged_ranks.items[i] == rank)
            return true;
    return rank == source->rank;
}

void source_state_rank(Source *source, int64_t rank, int64_t world_size)
{
    if (source->rank != NO_RANK || rank < 0 || rank >= MOST_RANK)
        return;
    source->rank = (int)rank;
    source->world_size = (int)CLAMP(world_size, 0, MOST_RANK);
}
