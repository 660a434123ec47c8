/* Writes and reads the mark of a slice. */
#include "mark.h"

#include <inttypes.h>

#include "gpuscope/base/json.h"

enum { MARK_VERSION = 1, HEXADECIMAL = 16 };

void mark_add(Buffer *out, const FileSlice *slice)
{
    const Trace *trace = slice->trace;
    const Source *source = &trace->sources.items[slice->source];
    bool is_partial = source_is_partial(source) || trace->unread_paths.count;
    buffer_printf(out, "{\"version\": %d, \"origin\": \"%016" PRIx64 "\", \"partial\": %s",
                  MARK_VERSION, source_origin(source), is_partial ? "true" : "false");
    /* A lone file that says nothing is rank 0 only until it is opened with others. */
    if (!source->has_guessed_rank || trace->rank_count > 1)
        buffer_printf(out, ", \"rank\": %d, \"world_size\": %d", source->rank, source->world_size);
    if (source->step >= 0)
        buffer_printf(out, ", \"step\": %" PRId64, source->step);
    bool keeps_start = range_is_all(slice->plan->window);
    int64_t wait = number_map_get(&slice->plan->first_waits, slice->source,
                                  keeps_start ? source->first_wait : 0);
    if (wait)
        buffer_printf(out, ", \"first_wait_ns\": %" PRId64, wait);
    buffer_printf(out, ", \"faults\": %u}", slice->plan->faults | source->faults);
}

static int64_t number_in(Text mark, const char *key, int64_t fallback)
{
    json_integer(json_member(mark, key), &fallback);
    return fallback;
}

void mark_read(Source *source, Text mark)
{
    if (!json_is(mark, '{'))
        return;
    Text origin = json_member(mark, "origin");
    source->is_slice = true;
    source->origin = json_is(origin, '"') ? strtoull(origin.bytes + 1, NULL, HEXADECIMAL) : 0;
    source->was_partial = text_is(json_member(mark, "partial"), "true");
    source->step = number_in(mark, "step", source->step);
    source->first_wait =
        CLAMP(number_in(mark, "first_wait_ns", 0), -TIME_LIMIT / 2, TIME_LIMIT / 2);
    source->faults |= (FaultSet)number_in(mark, "faults", 0) & (FAULTS(FAULT_COUNT) - 1);
    source_state_rank(source, number_in(mark, "rank", NO_RANK), number_in(mark, "world_size", 0));
}
