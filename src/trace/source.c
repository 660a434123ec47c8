/* Makes, frees and asks the description of a file. */
#include "gpuscope/trace/source.h"

#include <inttypes.h>

Source source_new(const char *path)
{
    return (Source){.path = memory_copy_text(path),
                    .fingerprint = {.pid = NO_PID, .extent = NO_TIME},
                    .rank = NO_RANK,
                    .stated_rank = NO_RANK,
                    .step = -1,
                    .zero = TIME_LIMIT,
                    .extent = NO_TIME};
}

void source_free(Source *source)
{
    for (size_t i = 0; i < source->tables.count; i++)
        memory_free(source->tables.items[i].name);
    ARRAY_FREE(source->tables);
    ARRAY_FREE(source->merged_ranks);
    environment_free(&source->environment);
    memory_free(source->path);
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

Text source_worker_name(const Source *source)
{
    const char *slash = strrchr(source->path, '/');
    return text_before(text_of(slash ? slash + 1 : source->path), ".");
}

Text source_host_in_name(const Source *source)
{
    Text worker = source_worker_name(source);
    ShortText ending = format_text("_%" PRId64, source->fingerprint.pid);
    return text_ends(worker, ending.text)
               ? (Text){worker.bytes, worker.length - strlen(ending.text)}
               : (Text){0};
}

ShortText source_host(const Source *source)
{
    return *source->host.text ? source->host
                              : format_text("%.*s", PRINTED(source_host_in_name(source)));
}
