/* The captures of one process always share a clock. Ranks do if they all tell the time of day, or
 * all count from boot, and began near each other. Otherwise their first captures start together. */
#include "load.h"

/* Ranks that start further apart than this are not of one run. */
#define FARTHEST_STARTS (3600 * SECOND)

static int64_t shared_zero(const Source *source)
{
    return CLAMP(saturating_add(source->zero, source->has_epoch ? source->epoch : 0), -TIME_LIMIT,
                 TIME_LIMIT);
}

static int64_t participant_key(const Source *source)
{
    return (int64_t)source->rank * MOST_SOURCES + source->replica;
}

/* When the first capture of each rank and replica began. */
static NumberMap find_starts(const Trace *trace)
{
    NumberMap starts = {0};
    FOR_EACH (const Source, source, trace->sources) {
        int64_t earliest = number_map_get(&starts, participant_key(source), TIME_LIMIT);
        if (source->zero != TIME_LIMIT)
            number_map_set(&starts, participant_key(source), MIN(earliest, shared_zero(source)));
    }
    return starts;
}

static bool count_alike(const Trace *trace)
{
    bool all_have_epoch = true;
    bool all_from_boot = true;
    FOR_EACH (const Source, source, trace->sources) {
        if (source->zero == TIME_LIMIT)
            continue;
        all_have_epoch &= source->has_epoch;
        all_from_boot &= source->counts_from_boot && !source->has_epoch;
    }
    return all_have_epoch || all_from_boot;
}

/* Whether some rank began well after another had ended. */
static bool are_far_apart(const Trace *trace, int64_t last_start)
{
    AUTO(number_map_free) NumberMap ends = {0};
    FOR_EACH (const Source, source, trace->sources) {
        Range extent = source_shared_extent(source);
        if (source->fingerprint.has_work && !range_is_empty(extent))
            number_map_set(
                &ends, participant_key(source),
                MAX(extent.end, number_map_get(&ends, participant_key(source), extent.end)));
    }
    bool are_apart = false;
    for (size_t i = 0; i < ends.values.count && ends.values.count > 1; i++)
        are_apart |= saturating_add(ends.values.items[i], LEAST_TIME_BETWEEN_RUNS) < last_start;
    return are_apart;
}

static bool is_alone(const Source *source)
{
    return source->has_guessed_rank || (source->rank == 0 && source->world_size <= 1);
}

/* Containers give every run the same pid, but only one process goes on counting its operators. */
static bool counts_anew(const Source *first, const Source *second)
{
    int64_t one = first->fingerprint.operator_id;
    int64_t other = second->fingerprint.operator_id;
    return one > 0 && other > 0 &&
           COMPARE(one, other) !=
               COMPARE(source_shared_extent(first).start, source_shared_extent(second).start);
}

/* Captures of one run are of one process, and its ranks run at the same time or say what they are.
 */
static bool are_unrelated(const Source *first, const Source *second)
{
    Range earlier = source_shared_extent(first);
    Range later = source_shared_extent(second);
    bool have_dates = first->has_epoch && second->has_epoch;
    bool are_apart =
        have_dates && (saturating_add(earlier.end, LEAST_TIME_BETWEEN_RUNS) < later.start ||
                       saturating_add(later.end, LEAST_TIME_BETWEEN_RUNS) < earlier.start);
    if (strcmp(first->format, second->format) != 0 && !first->is_slice && !second->is_slice)
        return are_apart || !have_dates;
    bool is_one_process = first->fingerprint.pid == second->fingerprint.pid ||
                          first->fingerprint.pid == NO_PID || second->fingerprint.pid == NO_PID;
    return are_apart && is_alone(first) && is_alone(second) &&
           (!is_one_process || counts_anew(first, second));
}

/* `first` gets the first file that has work. Returns the second, if none of the others can be of
 * one run with the first; else NULL. */
static const Source *find_unrelated(const Trace *trace, const Source **first)
{
    const Source *end = trace->sources.items + trace->sources.count;
    const Source *found = NULL;
    *first = NULL;
    for (const Source *source = trace->sources.items; source < end; source++) {
        if (!source->fingerprint.has_work || range_is_empty(source_shared_extent(source)))
            continue;
        if (*first && !are_unrelated(*first, source))
            return NULL;
        found = *first && !found ? source : found;
        *first = *first ? *first : source;
    }
    return found;
}

bool sources_align(Trace *trace, Messages *warnings, Error *error)
{
    const Source *first = NULL;
    const Source *second = find_unrelated(trace, &first);
    AUTO(number_map_free) NumberMap starts = find_starts(trace);
    Range spread = NO_TIME;
    for (size_t i = 0; i < starts.values.count; i++)
        spread = range_union(spread, (Range){starts.values.items[i], starts.values.items[i]});
    trace->has_one_clock =
        starts.values.count <= 1 || (count_alike(trace) && range_length(spread) <= FARTHEST_STARTS);
    if (!trace->has_one_clock)
        messages_add(warnings, "the files' clocks cannot be related, so their starts are aligned; "
                               "times between files mean nothing");
    else if (are_far_apart(trace, spread.end) && !second)
        messages_add(warnings, "some of the files were recorded one after the other, so they may "
                               "be of different runs; compare runs with `gpuscope diff`");
    FOR_EACH (Source, source, trace->sources) {
        int64_t start = trace->has_one_clock ? spread.start
                                             : number_map_get(&starts, participant_key(source), 0);
        if (source->zero != TIME_LIMIT)
            source->shift =
                saturating_add(saturating_add(shared_zero(source), -start), -source->zero);
    }
    return !second ||
           FAIL(error,
                "%s and %s are of different runs; open one, or compare them with `gpuscope diff`",
                first->path, second->path);
}
