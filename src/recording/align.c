/* Relates the files of a run to each other: which rank each is, and how their clocks line up. */
#include "align.h"

enum { MOST_RANK = 1 << 30 };

/* Files that start further apart than this are not ranks of one run. */
#define FARTHEST_STARTS (3600 * SECOND)

static int rank_in_name(const char *path)
{
    int64_t rank = -1;
    for (Text rest = text_after(text_of(path), "rank"); rest.bytes;
         rest = text_after(rest, "rank")) {
        size_t separator = rest.length && strchr("-_=.", rest.bytes[0]);
        text_integer((Text){rest.bytes + separator, rest.length - separator}, &rank);
    }
    return rank >= 0 && rank < MOST_RANK ? (int)rank : -1;
}

static void assign_ranks(Trace *trace, Messages *warnings)
{
    NumberMap owners = {0};
    bool has_clash = false;
    for (size_t i = 0; i < trace->sources.count; i++) {
        Source *source = &trace->sources.items[i];
        if (source->rank < 0)
            source->rank = rank_in_name(source->path);
        if (source->rank < 0)
            source->rank = source->step >= 0 ? 0 : (int)i;
        int64_t owner = number_map_get(&owners, source->rank, -1);
        has_clash |= owner >= 0 && (source->step < 0 || trace->sources.items[owner].step < 0);
        number_map_set(&owners, source->rank, (int64_t)i);
    }
    trace->rank_count = (int)(has_clash ? trace->sources.count : owners.values.count);
    if (has_clash)
        messages_add(
            warnings,
            "several files have the same rank, so ranks are numbered by the order of the files");
    for (size_t i = 0; has_clash && i < trace->sources.count; i++)
        trace->sources.items[i].rank = (int)i;
    number_map_free(&owners);
}

static int64_t shared_zero(const Source *source)
{
    return saturating_add(source->zero, source->has_epoch ? source->epoch : 0);
}

/* Fills `zeros` with the files' zeros on their shared clock, if there is one. */
static bool clocks_are_related(const Trace *trace, Range *zeros)
{
    bool all_have_epoch = true;
    bool all_from_boot = true;
    bool all_are_steps = true;
    for (size_t i = 0; i < trace->sources.count; i++) {
        const Source *source = &trace->sources.items[i];
        if (source->zero == TIME_LIMIT)
            continue;
        all_have_epoch &= source->has_epoch;
        all_from_boot &= source->counts_from_boot && !source->has_epoch;
        all_are_steps &= source->step >= 0;
        int64_t zero = CLAMP(shared_zero(source), -TIME_LIMIT, TIME_LIMIT);
        *zeros = range_union(*zeros, (Range){zero, zero});
    }
    return range_is_empty(*zeros) || ((all_have_epoch || all_from_boot) &&
                                      (all_are_steps || range_length(*zeros) <= FARTHEST_STARTS));
}

void sources_align(Trace *trace, Messages *warnings)
{
    assign_ranks(trace, warnings);
    Range zeros = NO_TIME;
    bool are_related = trace->sources.count > 1 && clocks_are_related(trace, &zeros);
    if (!are_related && trace->sources.count > 1)
        messages_add(warnings, "the files' clocks cannot be related, so their starts are aligned; "
                               "times between files mean nothing");
    trace->has_one_clock = are_related || trace->sources.count == 1;
    for (size_t i = 0; i < trace->sources.count; i++) {
        Source *source = &trace->sources.items[i];
        int64_t lateness =
            are_related ? CLAMP(shared_zero(source), -TIME_LIMIT, TIME_LIMIT) - zeros.start : 0;
        source->shift = source->zero == TIME_LIMIT ? 0 : saturating_add(lateness, -source->zero);
    }
}
