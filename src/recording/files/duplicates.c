/* Recognises copies, slices beside their sources, and merges beside their inputs. Dropping a real
 * rank would be worse than counting one twice, so each rule needs positive evidence. */
#include "files.h"

#include "gpuscope/base/search.h"

typedef struct {
    const Source *sources;
    size_t count;
    int *ranks; /* as far as they are known */
    bool *is_passed_over;
    Messages *warnings;
    uint32_t *by_rank; /* the files; those of an unknown rank come first */
} Sifting;

static void pass_over(Sifting *sifting, size_t file, const char *reason, size_t kept)
{
    sifting->is_passed_over[file] = true;
    messages_add(sifting->warnings, "%s: passed over, since %s %s", sifting->sources[file].path,
                 reason, sifting->sources[kept].path);
}

static bool is_copy(const Source *source, const Source *other)
{
    return source->fingerprint.checksum &&
           source->fingerprint.checksum == other->fingerprint.checksum &&
           source->epoch == other->epoch;
}

/* Slices of release 0.1.0 have no mark, and other tools cut traces too. */
static bool may_hold_part_of(const Source *source, const Source *other)
{
    if (sources_are_sibling_slices(source, other))
        return false; /* each may hold what the other lacks; see shared_events.h */
    bool share_session =
        source->fingerprint.session && source->fingerprint.session == other->fingerprint.session;
    bool share_rank = source->rank != NO_RANK && source->rank == other->rank;
    bool has_slice_name = strstr(source->path, ".slice.") && !strstr(other->path, ".slice.");
    return sources_may_be_one_process(source, other) &&
           (share_session || share_rank || has_slice_name);
}

/* Why the file adds nothing to the other; NULL if it does, or if the other is the one to go. */
static const char *reason_to_prefer(const Sifting *sifting, size_t kept, size_t file)
{
    const Source *source = &sifting->sources[file];
    const Source *other = &sifting->sources[kept];
    if (source->merged_ranks.count != other->merged_ranks.count)
        return NULL;
    if (source->is_slice && !other->is_slice && source->origin == other->fingerprint.checksum)
        return "it is a slice of";
    if (is_copy(source, other) && source->is_slice == other->is_slice) {
        bool is_better = other->is_damaged != source->is_damaged ? source->is_damaged : kept < file;
        return is_better ? "it is a copy of" : NULL;
    }
    int order = COMPARE(other->fingerprint.events, source->fingerprint.events);
    bool is_larger =
        (order > 0 || (order == 0 && kept < file)) && (source->is_slice || !other->is_slice);
    return is_larger && may_hold_part_of(source, other) && sources_overlap(source, other)
               ? "it overlaps the same process's recording in"
               : NULL;
}

static int compare_ranks(const void *ranks, uint32_t first, uint32_t second)
{
    return COMPARE(((const int *)ranks)[first], ((const int *)ranks)[second]);
}

/* Against the files whose ranks are from `lowest` to `highest`. */
static void sift_against(Sifting *sifting, size_t file, int lowest, int highest)
{
    size_t place = 0;
    BINARY_SEARCH(place, sifting->count, sifting->ranks[sifting->by_rank[probe]] < lowest);
    for (; place < sifting->count && !sifting->is_passed_over[file]; place++) {
        size_t kept = sifting->by_rank[place];
        if (sifting->ranks[kept] > highest)
            return;
        const char *reason = kept == file || sifting->is_passed_over[kept]
                                 ? NULL
                                 : reason_to_prefer(sifting, kept, file);
        if (reason)
            pass_over(sifting, file, reason, kept);
    }
}

/* Files of two different ranks are never one recording. */
static void sift_against_others(Sifting *sifting, size_t file)
{
    int rank = sifting->ranks[file];
    sift_against(sifting, file, rank, rank == NO_RANK ? MOST_RANK : rank);
    if (rank != NO_RANK)
        sift_against(sifting, file, NO_RANK, NO_RANK);
}

/* A merge may have dropped the epoch of its inputs, and kept their timestamps. */
static bool is_input_of(const Sifting *sifting, size_t file, const Source *merge)
{
    const Source *source = &sifting->sources[file];
    bool are_simultaneous = sources_overlap(source, merge) ||
                            range_touches(source->fingerprint.extent, merge->fingerprint.extent);
    return !sifting->is_passed_over[file] && !source->merged_ranks.count && are_simultaneous &&
           source_holds_rank(merge, sifting->ranks[file]);
}

/* The inputs say more than their merge does, so they are preferred if all of them are there. */
static void sift_merge(Sifting *sifting, size_t file)
{
    const Source *merge = &sifting->sources[file];
    AUTO(number_map_free) NumberMap ranks = {0};
    size_t first_input = 0;
    for (size_t i = sifting->count; i-- > 0;) {
        if (is_input_of(sifting, i, merge)) {
            number_map_set(&ranks, sifting->ranks[i], 1);
            first_input = i;
        }
    }
    if (ranks.values.count == merge->merged_ranks.count)
        pass_over(sifting, file, "it is a merge of the files beside it, such as", first_input);
    for (size_t i = 0; i < sifting->count && !sifting->is_passed_over[file]; i++)
        if (is_input_of(sifting, i, merge))
            pass_over(sifting, i, "it was merged into", file);
}

void duplicates_find(const Trace *trace, bool *is_passed_over, Messages *warnings)
{
    size_t count = trace->sources.count;
    Sifting sifting = {
        trace->sources.items, count, memory_allocate(count, sizeof(int)), NULL, warnings, NULL};
    sifting.is_passed_over = is_passed_over;
    for (size_t i = 0; i < count; i++)
        sifting.ranks[i] = source_known_rank(&sifting.sources[i]);
    sifting.by_rank = sort_sequence(0, count, compare_ranks, sifting.ranks);
    for (size_t i = 0; i < count; i++)
        sift_against_others(&sifting, i);
    for (size_t i = 0; i < count; i++)
        if (sifting.sources[i].merged_ranks.count && !is_passed_over[i])
            sift_merge(&sifting, i);
    memory_free(sifting.by_rank);
    memory_free(sifting.ranks);
}
