/* The host keeps waiting for the GPU, which then runs dry until the next launches arrive. */
#include "gains.h"
#include "gpuscope/meaning/frameworks.h"
#include "suspects.h"

/* The calls that held the host up, by the names of their operators, or else their own. Each counts
 * as 1. */
typedef struct {
    Toll all;
    Blamed causes;
} Waits;

static bool is_operator(const void *trace, EventId event)
{
    return event_kind(trace, event) == KIND_OP &&
           framework_is_tensor_operator(text_of(event_name(trace, event)));
}

static Blamed most_frequent(const Toll *by_name, size_t count)
{
    Blamed blamed = {0};
    for (size_t name = 0; name < count; name++)
        if (by_name[name].count)
            blamed_offer(&blamed, &by_name[name]);
    return blamed;
}

/* Large copies and frees have findings of their own. */
static uint64_t *find_others_calls(const Selection *selection)
{
    uint64_t *calls = bitset_new(selection->trace->events.count);
    for (Walk walk = walk_start(selection, KINDS(KIND_MEMCPY)); walk_next(&walk);)
        if (event_link(selection->trace, walk.event) != NO_EVENT &&
            is_blocking_transfer(selection->trace, walk.event))
            bitset_add(calls, event_link(selection->trace, walk.event));
    return calls;
}

static Waits find_waits(Inspection *inspection, const Replay *replay)
{
    const Trace *trace = inspection->selection->trace;
    size_t name_count = names_count(&trace->names);

    Toll *by_cause = memory_zeroed(name_count, sizeof *by_cause);
    uint64_t *others = find_others_calls(&inspection->steady);
    Ancestry operators =
        ancestry_start(inspection->selection->catalog, ON_ITS_THREAD, is_operator, trace);
    operators.prefers_outermost = true;
    IndexArray calls = {0};
    replay_list_waits(replay, &calls);
    Waits waits = {0};
    for (const EventId *call = calls.items; call < calls.items + calls.count; call++) {
        Range time = event_range(trace, *call);
        if (!range_touches(time, inspection->span) || bitset_has(others, *call) ||
            framework_allocates(text_of(event_name(trace, *call))))
            continue;
        EventId around = ancestry_find(&operators, *call);
        EventId cause = around == NO_EVENT ? *call : around;
        toll_add(&waits.all, 1, (Ranked){time, *call, 0});

        toll_add(&by_cause[trace->events.name[cause]], 1, (Ranked){time, cause, 0});
    }

    waits.causes = most_frequent(by_cause, name_count);
    free(by_cause);
    ARRAY_FREE(calls);
    ancestry_free(&operators);
    free(others);
    return waits;
}

static const char *advice_for(const Trace *trace, EventId cause)
{
    if (strcmp(event_name(trace, cause), "aten::to") == 0)
        return "Copy from pinned memory with non_blocking=True, and read results later.";
    if (event_kind(trace, cause) == KIND_OP)
        return "Keep such values on the GPU, or read many at once and less often.";
    if (strstr(event_name(trace, cause), "Launch"))
        return "Every launch waits for its kernel: unset CUDA_LAUNCH_BLOCKING.";
    return "Wait only where a result is needed, and order streams with events.";
}

static ShortText how_often(int64_t count)
{
    return count > 2 ? format_counted(count, "time")
                     : format_text("%s", count == 1 ? "once" : "twice");
}

static void describe(Inspection *inspection, Finding *finding, const Waits *waits,
                     const WorstGpu *worst)
{
    const Trace *trace = inspection->selection->trace;
    const Ranked *usual = &waits->causes.tolls[0].worst;
    int64_t steps = inspection->periods.steady_count;
    int64_t count = steps ? MAX(rounded_mean(waits->all.count, steps), 1) : waits->all.count;
    buffer_printf(&finding->text, "The host waits for the GPU %s%s, most often in ",
                  how_often(count).text, steps ? " a step" : "");
    finding_add_name(finding, inspection, usual->event);
    buffer_printf(&finding->text, ", and %s then idles %s until launches catch up. %s",
                  worst->gpu.text, inspection_amount(inspection, finding->cost).text,
                  advice_for(trace, usual->event));
    finding->target = target_time(usual->time, usual->event);
    finding_set_origin(finding, inspection, usual->event);
}

bool check_synchronization(Inspection *inspection, Finding *finding)
{
    WorstGpu worst;
    if (!inspection_find_worst(inspection, inspection->idle[IDLE_SHORT], LEAST_GAIN_SHARE, &worst,
                               finding) ||
        !inspection_replay(inspection))
        return false;
    Waits waits = find_waits(inspection, inspection->replay);
    if (!waits.all.count)
        return false;
    Buffer term = {0};
    blamed_add_term(&term, inspection->selection->trace, &waits.causes);
    gain_without(inspection, finding, term.bytes);
    buffer_free(&term);
    double share = gain_share(inspection, finding->gain);
    if (share < LEAST_GAIN_SHARE)
        return false;
    /* What the host would be late for even without its waits is left to `launch-bound`. */
    finding->cost = MIN(finding->cost, (int64_t)(share * (double)inspection->length));
    for (size_t gpu = 0; gpu < inspection->selection->trace->gpus.count; gpu++)
        inspection->idle[IDLE_SHORT][gpu].time =
            MAX(inspection->idle[IDLE_SHORT][gpu].time - finding->cost, 0);
    inspection->is_needed[IDLE_SHORT] &= finding->cost < worst.toll.time / 4 * 3;
    describe(inspection, finding, &waits, &worst);
    return true;
}
