/* Matches collectives across GPUs, by process group and order, to see who waits for whom. A
 * collective's kernel starts when its GPU arrives, and ends for all only after the last has. */
#include "gpuscope/analysis/collectives.h"

/* Clocks of different machines differ by about this much. */
#define CLOCK_TOLERANCE (2 * MILLISECOND)
/* If fewer of the pairings by order are possible, the order itself is in doubt. */
#define LEAST_PLAUSIBLE_SHARE 0.8
/* A straggler causes this share of all waiting, and costs this share of the span. */
#define STRAGGLER_SHARE_OF_WAITING 0.7
#define STRAGGLER_SHARE_OF_SPAN 0.02

typedef struct {
    uint32_t gpu;
    IndexArray kernels;
    size_t next;
} Member;

typedef ARRAY(Member) Members;

typedef struct {
    Interner keys;
    ARRAY(Members) list;
} Groups;

/* Where the file names no group, kernels of one name are taken for one. */
static Groups collect_groups(const Selection *selection)
{
    const Trace *trace = selection->trace;
    Groups groups = {0};
    for (uint32_t gpu = 0; gpu < trace->gpus.count; gpu++) {
        for (size_t i = 0;
             i < trace->gpus.items[gpu].work_count && selection_has_gpu(selection, gpu); i++) {
            EventId event = trace->gpus.items[gpu].work[i];
            if (catalog_class(selection->catalog, event) != CLASS_COMM)
                continue;
            NameId key = event_payload(trace, event)->group ? event_payload(trace, event)->group
                                                            : trace->events.name[event];
            size_t index = interner_add(&groups.keys, &key, sizeof key);
            ARRAY_EXTEND(groups.list, index + 1);
            Members *members = &groups.list.items[index];
            if (!members->count || ARRAY_LAST(*members).gpu != gpu)
                ARRAY_PUSH(*members, (Member){.gpu = gpu});
            ARRAY_PUSH(ARRAY_LAST(*members).kernels, event);
        }
    }
    return groups;
}

static EventId kernel_of(const Member *member, size_t round)
{
    return member->kernels.items[member->next + round];
}

/* Captures begin at different moments: drops what ended before every member had begun. Returns
 * how many collectives all then have. */
static size_t align_members(const Trace *trace, Members *members)
{
    int64_t begun = -TIME_LIMIT;
    bool are_equal = true;
    for (size_t i = 0; i < members->count; i++) {
        begun = MAX(begun, trace->events.start[members->items[i].kernels.items[0]]);
        are_equal &= members->items[i].kernels.count == members->items[0].kernels.count;
    }
    size_t rounds = SIZE_MAX;
    for (Member *member = members->items; member < members->items + members->count; member++) {
        while (!(are_equal && range_is_all(trace->window)) &&
               member->next < member->kernels.count &&
               event_end(trace, kernel_of(member, 0)) < begun)
            member->next++;
        rounds = MIN(rounds, member->kernels.count - member->next);
    }
    return rounds;
}

typedef struct {
    const Member *last;
    int64_t last_arrival;
    bool is_plausible, is_selected;
} Meeting;

static Meeting examine(const Selection *selection, const Members *members, size_t round)
{
    const Trace *trace = selection->trace;
    Meeting meeting = {members->items, -TIME_LIMIT, true, false};
    int64_t first_end = TIME_LIMIT;
    for (const Member *member = members->items; member < members->items + members->count;
         member++) {
        EventId kernel = kernel_of(member, round);
        if (trace->events.start[kernel] > meeting.last_arrival) {
            meeting.last = member;
            meeting.last_arrival = trace->events.start[kernel];
        }
        first_end = MIN(first_end, event_end(trace, kernel));
        meeting.is_plausible &=
            trace->events.name[kernel] == trace->events.name[kernel_of(members->items, round)];
        meeting.is_selected |= selection_has(selection, kernel);
    }
    meeting.is_plausible &= first_end + CLOCK_TOLERANCE >= meeting.last_arrival;
    return meeting;
}

static void record_meeting(const Trace *trace, const Members *members, size_t round,
                           const Meeting *meeting, Arrivals *arrivals)
{
    int64_t all_waits = 0;
    for (const Member *member = members->items; member < members->items + members->count;
         member++) {
        int64_t wait = meeting->last_arrival - trace->events.start[kernel_of(member, round)];
        arrivals[member->gpu].collectives++;
        arrivals[member->gpu].waited = saturating_add(arrivals[member->gpu].waited, wait);
        all_waits = saturating_add(all_waits, wait);
    }
    Arrivals *last = &arrivals[meeting->last->gpu];
    int64_t delay = rounded_mean(all_waits, (int64_t)members->count - 1);
    last->times_last++;
    last->delayed = saturating_add(last->delayed, delay);
    if (delay < last->worst_delay)
        return;
    last->worst_delay = delay;
    last->worst = kernel_of(meeting->last, round);
}

/* Where the file names no groups, several may share a kernel's name and spoil the order. Kernels
 * that run at once and end together are one collective all the same. */
static bool match_by_time(const Selection *selection, Members *members, Arrivals *arrivals)
{
    const Trace *trace = selection->trace;
    bool has_any = false;
    for (size_t i = 0; i < members->count; i++)
        members->items[i].next = 0;
    for (;;) {
        Member *earliest = members->items;
        int64_t last_end = -TIME_LIMIT;
        for (Member *member = members->items; member < members->items + members->count; member++) {
            if (member->next == member->kernels.count)
                return has_any;
            if (event_end(trace, kernel_of(member, 0)) < event_end(trace, kernel_of(earliest, 0)))
                earliest = member;
            last_end = MAX(last_end, event_end(trace, kernel_of(member, 0)));
        }
        Meeting meeting = examine(selection, members, 0);
        int64_t first_end = event_end(trace, kernel_of(earliest, 0));
        bool is_one =
            meeting.is_plausible && meeting.last_arrival < first_end &&
            last_end - first_end <= MIN(CLOCK_TOLERANCE, first_end - meeting.last_arrival);
        if (is_one && meeting.is_selected)
            record_meeting(trace, members, 0, &meeting, arrivals);
        has_any |= is_one;
        for (Member *member = members->items; member < members->items + members->count; member++)
            member->next += is_one || member == earliest;
    }
}

static bool match_group(const Selection *selection, Members *members, Arrivals *arrivals)
{
    enum { MOST_TO_MATCH_BY_TIME = 64 }; /* it takes the square of their number */
    if (members->count < 2)
        return false;
    size_t rounds = align_members(selection->trace, members);
    size_t plausible = 0;
    for (size_t round = 0; round < rounds; round++)
        plausible += examine(selection, members, round).is_plausible;
    if (ratio((int64_t)plausible, (int64_t)rounds) < LEAST_PLAUSIBLE_SHARE)
        return members->count <= MOST_TO_MATCH_BY_TIME &&
               match_by_time(selection, members, arrivals);
    for (size_t round = 0; round < rounds; round++) {
        Meeting meeting = examine(selection, members, round);
        if (meeting.is_plausible && meeting.is_selected)
            record_meeting(selection->trace, members, round, &meeting, arrivals);
    }
    return true;
}

Arrivals *match_collectives(const Selection *selection)
{
    if (!selection->trace->has_one_clock)
        return NULL;
    Groups groups = collect_groups(selection);
    Arrivals *arrivals = memory_zeroed(selection->trace->gpus.count, sizeof *arrivals);
    bool has_any = false;
    for (size_t i = 0; i < groups.list.count; i++) {
        Members *members = &groups.list.items[i];
        has_any |= match_group(selection, members, arrivals);
        for (size_t j = 0; j < members->count; j++)
            ARRAY_FREE(members->items[j].kernels);
        ARRAY_FREE(*members);
    }
    ARRAY_FREE(groups.list);
    interner_free(&groups.keys);
    if (has_any)
        return arrivals;
    free(arrivals);
    return NULL;
}

uint32_t find_straggler(const Selection *selection, const Arrivals *arrivals)
{
    uint32_t worst = 0;
    int64_t all_delays = 0;
    for (uint32_t gpu = 0; gpu < selection->trace->gpus.count; gpu++) {
        all_delays = saturating_add(all_delays, arrivals[gpu].delayed);
        if (arrivals[gpu].delayed > arrivals[worst].delayed)
            worst = gpu;
    }
    int64_t delayed = arrivals[worst].delayed;
    bool stands_out = ratio(delayed, all_delays) >= STRAGGLER_SHARE_OF_WAITING;
    bool matters =
        ratio(delayed, range_length(selection_span(selection))) >= STRAGGLER_SHARE_OF_SPAN;
    return stands_out && matters ? worst : NO_GPU;
}
