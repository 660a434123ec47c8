/* Matches collectives across GPUs, by process group and order, to see who waits for whom. A
 * collective's kernel starts when its GPU arrives, and ends for all only after the last has. */

#include "peer_groups.h"

/* The kernels of one collective end within this time of each other, on any machine's clock. */
#define END_TOLERANCE (2 * MILLISECOND)
/* GPUs that work in step begin and end their kernels within this time of each other. */
#define LOCKSTEP (50 * MICROSECOND)
/* If fewer of the pairings by order are possible, the order itself is in doubt. */
#define LEAST_PLAUSIBLE_SHARE 0.8

/* The events of a trace, on one clock. */
typedef struct {
    const Selection *selection;
    const Trace *trace;
    const int64_t *offsets; /* of each file's clock */
} Matcher;

static Range true_time(const Matcher *matcher, EventId event)
{
    int64_t offset = matcher->offsets[event_source(matcher->trace, event)];
    Range time = event_range(matcher->trace, event);
    return (Range){time.start - offset, time.end - offset};
}

static EventId kernel_of(const Member *member, size_t round)
{
    return member->kernels.items[member->next + round];
}

/* Captures begin at different moments: drops what ended before every member had begun. Returns
 * how many collectives all then have. */
static size_t align_members(const Matcher *matcher, Members *members)
{
    int64_t begun = -TIME_LIMIT;
    bool are_equal = true;
    for (size_t i = 0; i < members->count; i++) {
        begun = MAX(begun, true_time(matcher, members->items[i].kernels.items[0]).start);
        are_equal &= members->items[i].kernels.count == members->items[0].kernels.count;
    }
    size_t rounds = SIZE_MAX;
    FOR_EACH (Member, member, *members) {
        while ((!are_equal || trace_is_window(matcher->trace)) &&
               member->next < member->kernels.count &&
               true_time(matcher, kernel_of(member, 0)).end < begun)
            member->next++;
        rounds = MIN(rounds, member->kernels.count - member->next);
    }
    return rounds;
}

typedef struct {
    const Member *last;
    int64_t last_arrival;
    bool is_plausible, is_selected;
} Examined;

static Examined examine(const Matcher *matcher, const Members *members, size_t round)
{
    const Trace *trace = matcher->trace;
    Examined collective = {members->items, -TIME_LIMIT, true, false};
    int64_t first_end = TIME_LIMIT;
    FOR_EACH (const Member, member, *members) {
        EventId kernel = kernel_of(member, round);
        Range time = true_time(matcher, kernel);
        if (time.start > collective.last_arrival) {
            collective.last = member;
            collective.last_arrival = time.start;
        }
        first_end = MIN(first_end, time.end);
        collective.is_plausible &=
            trace->events.name[kernel] == trace->events.name[kernel_of(members->items, round)];
        collective.is_selected |= selection_has(matcher->selection, kernel);
    }
    /* Nobody can have waited for longer than its own kernel ran. */
    collective.is_plausible &= first_end >= collective.last_arrival;
    return collective;
}

/* One file has one clock. Between files, a later start may be only a clock that is ahead by an
 * unknown time; then the kernel also ends later, whereas one that really waited ran for longer. */
static int64_t wait_of(const Matcher *matcher, EventId kernel, EventId last)
{
    const Trace *trace = matcher->trace;
    int64_t wait = true_time(matcher, last).start - true_time(matcher, kernel).start;
    if (event_source(trace, kernel) == event_source(trace, last))
        return wait;
    return CLAMP(trace->events.duration[kernel] - trace->events.duration[last], 0, wait);
}

typedef struct {
    CollectiveVisitor visitor;
    void *context;
    ARRAY(Participant) participants;
    bool is_exchange;
} Visit;

static void record_collective(const Matcher *matcher, Members *members, size_t round,
                              const Examined *collective, Visit *visit)
{
    visit->participants.count = 0;
    FOR_EACH (Member, member, *members) {
        EventId kernel = kernel_of(member, round);
        int64_t start = matcher->trace->events.start[kernel];
        int64_t end = start + wait_of(matcher, kernel, kernel_of(collective->last, round));
        ARRAY_PUSH(visit->participants,
                   (Participant){member->peer, kernel, end - start,
                                 MAX(end - MAX(start, member->waited_until), 0),
                                 MAX(end - MAX(start, member->ran_until), 0)});
        member->ran_until = MAX(member->ran_until, event_end(matcher->trace, kernel));
        member->waited_until = MAX(member->waited_until, end);
    }
    visit->visitor(visit->context, &(MatchedCollective){visit->participants.items, members->count,
                                                        (size_t)(collective->last - members->items),
                                                        visit->is_exchange});
}

/* Where the file names no groups, several may share a kernel's name and spoil the order. Kernels
 * that run at once and end together are one collective all the same. */
static bool match_by_time(const Matcher *matcher, Members *members, Visit *visit)
{
    bool has_any = false;
    for (size_t i = 0; i < members->count; i++)
        members->items[i].next = 0;
    for (;;) {
        Member *earliest = members->items;
        int64_t last_end = -TIME_LIMIT;
        FOR_EACH (Member, member, *members) {
            if (member->next == member->kernels.count)
                return has_any;
            int64_t end = true_time(matcher, kernel_of(member, 0)).end;
            if (end < true_time(matcher, kernel_of(earliest, 0)).end)
                earliest = member;
            last_end = MAX(last_end, end);
        }
        Examined collective = examine(matcher, members, 0);
        int64_t first_end = true_time(matcher, kernel_of(earliest, 0)).end;
        bool is_one =
            collective.is_plausible && collective.last_arrival < first_end &&
            last_end - first_end <= MIN(END_TOLERANCE, first_end - collective.last_arrival);
        if (is_one && collective.is_selected)
            record_collective(matcher, members, 0, &collective, visit);
        has_any |= is_one;
        FOR_EACH (Member, member, *members)
            member->next += is_one || member == earliest;
    }
}

typedef struct {
    Range time;
    uint32_t member, place;
    bool is_matched;
} Transfer;

static int compare_transfers(const void *first_item, const void *second_item)
{
    const Transfer *first = first_item;
    const Transfer *second = second_item;
    return first->time.end != second->time.end ? COMPARE(first->time.end, second->time.end)
                                               : COMPARE(first->member, second->member);
}

/* Of those that ran at the same time on another GPU, the next to end; or NULL. One that also began
 * with it is more likely of the same stage, as with tensor parallelism, and so is the last choice.
 */
static Transfer *find_partner(Transfer *own, const Transfer *end)
{
    enum { MOST_CANDIDATES = 64 };
    Transfer *alike = NULL;
    for (Transfer *other = own + 1; other < end && other - own <= MOST_CANDIDATES; other++) {
        int64_t together = own->time.end - MAX(own->time.start, other->time.start);
        if (other->is_matched || other->member == own->member || together <= 0 ||
            other->time.end - own->time.end > MIN(alike ? LOCKSTEP : END_TOLERANCE, together))
            continue;
        if (llabs(other->time.start - own->time.start) > LOCKSTEP)
            return other;
        alike = alike ? alike : other;
    }
    return alike;
}

static void record_exchange(const Matcher *matcher, Members *members, const Transfer *const pair[2],
                            Visit *visit)
{
    Member two[2];
    for (size_t i = 0; i < COUNT_OF(two); i++) {
        two[i] = members->items[pair[i]->member];
        two[i].next = pair[i]->place;
    }
    Members both = {two, COUNT_OF(two), 0};
    Examined exchange = examine(matcher, &both, 0);
    if (exchange.is_selected)
        record_collective(matcher, &both, 0, &exchange, visit);
    for (size_t i = 0; i < COUNT_OF(two); i++) {
        members->items[pair[i]->member].waited_until = two[i].waited_until;
        members->items[pair[i]->member].ran_until = two[i].ran_until;
    }
}

/* A send and its receive run at once and end together. Most files do not say whom they are for. */
static bool match_exchanges(const Matcher *matcher, Members *members, Visit *visit)
{
    AUTO_FREE ARRAY(Transfer) all = {0};
    for (uint32_t member = 0; member < members->count; member++)
        for (uint32_t i = 0; i < members->items[member].kernels.count; i++)
            ARRAY_PUSH(all, (Transfer){true_time(matcher, members->items[member].kernels.items[i]),
                                       member, i, false});
    ARRAY_SORT(all, compare_transfers);
    bool has_any = false;
    visit->is_exchange = true;
    FOR_EACH (Transfer, own, all) {
        Transfer *other = own->is_matched ? NULL : find_partner(own, all.items + all.count);
        if (!other)
            continue;
        has_any = other->is_matched = true;
        record_exchange(matcher, members, (const Transfer *[]){own, other}, visit);
    }
    visit->is_exchange = false;
    return has_any;
}

/* The first and last stage have one neighbour and the others two, whereas an all-to-all is for all.
 */
static bool is_pipeline(const Trace *trace, const Members *members)
{
    const double most_share_of_ends = 0.75;
    EventId first = members->items[0].kernels.items[0];
    size_t fewest = SIZE_MAX;
    size_t most = 0;
    for (size_t i = 0; i < members->count; i++) {
        fewest = MIN(fewest, members->items[i].kernels.count);
        most = MAX(most, members->items[i].kernels.count);
    }
    return is_send_or_receive(trace, first) &&
           (event_payload(trace, first)->collective ||
            (double)fewest <= most_share_of_ends * (double)most);
}

static bool match_group(const Matcher *matcher, Members *members, Visit *visit)
{
    enum { MOST_TO_MATCH_BY_TIME = 64 }; /* it takes the square of their number */
    if (members->count < 2)
        return false;
    if (is_pipeline(matcher->trace, members))
        return match_exchanges(matcher, members, visit);
    size_t rounds = align_members(matcher, members);
    size_t plausible = 0;
    for (size_t round = 0; round < rounds; round++)
        plausible += examine(matcher, members, round).is_plausible;
    if (ratio((int64_t)plausible, (int64_t)rounds) < LEAST_PLAUSIBLE_SHARE)
        return members->count <= MOST_TO_MATCH_BY_TIME && match_by_time(matcher, members, visit);
    for (size_t round = 0; round < rounds; round++) {
        Examined collective = examine(matcher, members, round);
        if (collective.is_plausible && collective.is_selected)
            record_collective(matcher, members, round, &collective, visit);
    }
    return true;
}

static bool can_match(const Selection *selection)
{
    return selection->trace->has_one_clock && !catalog_is_blind(selection->catalog);
}

bool collectives_visit(const Selection *selection, CollectiveVisitor visitor, void *context)
{
    if (!can_match(selection))
        return false;
    AUTO(groups_free) Groups groups = groups_collect(selection);
    AUTO_FREE int64_t *offsets = groups_find_clock_offsets(&groups, selection->catalog);
    Matcher matcher = {selection, selection->trace, offsets};
    Visit visit = {.visitor = visitor, .context = context};
    bool has_any = false;
    for (size_t i = 0; i < groups.list.count; i++)
        has_any |= match_group(&matcher, &groups.list.items[i], &visit);
    ARRAY_FREE(visit.participants);
    return has_any;
}

int64_t *collectives_clock_offsets(const Selection *selection)
{
    Groups groups = can_match(selection) && selection->trace->sources.count > 1
                        ? groups_collect(selection)
                        : (Groups){0};
    int64_t *offsets = groups_find_clock_offsets(&groups, selection->catalog);
    groups_free(&groups);
    return offsets;
}

int64_t collective_delay(const MatchedCollective *collective)
{
    int64_t waits = 0;
    for (size_t i = 0; i < collective->count; i++)
        waits = saturating_add(waits, collective->participants[i].new_wait);
    return rounded_mean(waits, (int64_t)collective->count - 1);
}

int64_t collectives_clock_spread(const Selection *selection)
{
    AUTO_FREE int64_t *offsets = collectives_clock_offsets(selection);
    Range spread = NO_TIME;
    for (size_t i = 0; i < selection->trace->sources.count; i++)
        spread = range_union(spread, (Range){offsets[i], offsets[i]});
    return range_length(spread);
}
