/* Puts a failed request beside what was live at that moment. */
#include "gpuscope/analysis/memory.h"
#include "gpuscope/meaning/labels.h"

#include <stdlib.h>

enum { MOST_SHORTAGES = 3, MOST_HOLDERS = 3 };

/* The last change to its device before it, or NULL. */
static const Allocation *level_before(const Trace *trace, const Shortage *shortage)
{
    for (size_t i = trace->allocations.count; i-- > 0;) {
        const Allocation *allocation = &trace->allocations.items[i];
        const Pool *pool = &trace->pools.items[allocation->pool];
        if (allocation->time <= shortage->time && pool->rank == shortage->rank &&
            pool->gpu_number == shortage->gpu_number)
            return allocation;
    }
    return NULL;
}

static int compare_holdings(const void *first, const void *second)
{
    return COMPARE(((const Holding *)second)->bytes, ((const Holding *)first)->bytes);
}

static void add_holders(Buffer *out, FieldReader *reader, const Allocation *level)
{
    AUTO_FREE Holdings holdings = holdings_at(reader, level, -TIME_LIMIT, false);
    ARRAY_SORT(holdings, compare_holdings);
    for (size_t i = 0; i < MIN(holdings.count, MOST_HOLDERS); i++)
        buffer_printf(out, "%s %s by %s",
                      i ? ";" : " Held:", format_bytes(holdings.items[i].bytes).text,
                      holdings.items[i].origin ? holdings.items[i].origin : "an unknown line");
    buffer_add(out, holdings.count ? "." : "");
}

static void describe(Messages *out, FieldReader *reader, const Shortage *shortage,
                     const Allocation *level)
{
    const Trace *trace = reader->trace;
    Buffer text = {0};
    buffer_printf(&text, "%s ran out at %s: %s asked for %s with %s free; %s were in use",
                  pool_label(trace, &trace->pools.items[level->pool]).text,
                  format_instant(shortage->time, MILLISECOND).text,
                  shortage->origin ? trace_text(trace, shortage->origin) : "the program",
                  format_bytes(shortage->asked).text, format_bytes(shortage->free).text,
                  format_bytes(level->allocated).text);
    if (level->reserved > level->allocated)
        buffer_printf(
            &text, ", and %s more reserved",
            format_bytes(saturating_add(level->reserved, -MAX(level->allocated, 0))).text);
    buffer_add(&text, ".");
    add_holders(&text, reader, level);
    ARRAY_PUSH(*out, buffer_take(&text));
}

void shortages_describe(Messages *out, const Selection *selection)
{
    const Trace *trace = selection->trace;
    AUTO(field_reader_free) FieldReader reader = field_reader_start(selection->catalog);
    size_t count = 0;
    FOR_EACH (const Shortage, shortage, trace->shortages) {
        if (!range_holds(selection->range, shortage->time) ||
            !selection_has_place(selection, shortage->rank, shortage->gpu_number))
            continue;
        const Allocation *level = count++ < MOST_SHORTAGES ? level_before(trace, shortage) : NULL;
        if (level)
            describe(out, &reader, shortage, level);
    }
    if (count > MOST_SHORTAGES)
        messages_add(out, "Memory ran out %zu times in all.", count);
}
