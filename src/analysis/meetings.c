/* Matches collectives across GPUs, by process group and order, to see who waits for whom. A
 * collective's kernel starts when its GPU arrives, and ends for all only after the last has. */
#include "gpuscope/analysis/meetings.h"

#include "gpuscope/query/frameworks.h"

/* The kernels of one collective end within this time of each other, on any machine's clock. */
#define END_TOLERANCE (2 * MILLISECOND)
/* If fewer of the pairings by order are possible, the order itself is in doubt. */
#define LEAST_PLAUSIBLE_SHARE 0.8

typedef struct {
    uint32_t peer;
    IndexArray kernels;
    size_t next;
    int64_t waited_until; /* gloo runs several at once, and a wait for two is one wait */
} Member;

typedef ARRAY(Member) Members;

typedef struct {
    Interner keys;
    ARRAY(Members) list;
} Groups;

/* Where the file names no group, collectives of one name are taken for one. A peer's must be added
 * together, and in order. */
static void add_to_group(Groups *groups, const Trace *trace, uint32_t peer, EventId event)
{
    NameId group = event_payload(trace, event)->group;
    NameId key =
        group && kind_is_work(event_kind(trace, event)) ? group : trace->events.name[event];
    size_t index = interner_add(&groups->keys, &key, sizeof key);
    ARRAY_EXTEND(groups->list, index + 1);
    Members *members = &groups->list.items[index];
    if (!members->count || ARRAY_LAST(*members).peer != peer)
        ARRAY_PUSH(*members, (Member){.peer = peer, .waited_until = -TIME_LIMIT});
    ARRAY_PUSH(ARRAY_LAST(*members).kernels, event);
}

/* The GPU with the process's longest stream, or else the process itself. */
static uint32_t peer_of_process(const Trace *trace, uint32_t process)
{
    uint32_t peer = (uint32_t)trace->gpus.count + process;
    EventId longest = 0;
    for (const Track *track = trace->tracks.items;
         track < trace->tracks.items + trace->tracks.count; track++) {
        if (track->type == TRACK_STREAM && track->process == process &&
            track->end - track->first > longest) {
            longest = track->end - track->first;
            peer = track->gpu;
        }
    }
    return peer;
}

static void add_host_collectives(Groups *groups, const Selection *selection, const uint64_t *names,
                                 uint32_t index)
{
    const Trace *trace = selection->trace;
    const Process *process = &trace->processes.items[index];
    IndexArray calls = {0};
    for (const Track *track = &trace->tracks.items[process->first_track];
         track < trace->tracks.items + process->end_track; track++)
        for (EventId event = track->first; event < track->end; event++)
            if (bitset_has(names, trace->events.name[event]) &&
                (KINDS(event_kind(trace, event)) & HOST_COLLECTIVE_KINDS))
                ARRAY_PUSH(calls, event);
    trace_sort_by_start(trace, calls.items, calls.count);
    uint32_t peer = calls.count ? peer_of_process(trace, index) : NO_PEER;
    bool is_ruled_out = peer < trace->gpus.count && !selection_has_gpu(selection, peer);
    for (size_t i = 0; i < calls.count && !is_ruled_out; i++)
        add_to_group(groups, trace, peer, calls.items[i]);
    ARRAY_FREE(calls);
}

static Groups collect_groups(const Selection *selection)
{
    const Trace *trace = selection->trace;
    trace_require(trace, (Demand){HOST_COLLECTIVE_KINDS, NEED_TIMELINE});
    Groups groups = {0};
    for (uint32_t gpu = 0; gpu < trace->gpus.count; gpu++) {
        const Gpu *own = &trace->gpus.items[gpu];
        for (size_t i = 0; i < own->work_count && selection_has_gpu(selection, gpu); i++)
            if (catalog_class(selection->catalog, own->work[i]) == CLASS_COMM)
                add_to_group(&groups, trace, gpu, own->work[i]);
    }
    uint64_t *names = bitset_new(names_count(&trace->names));
    bool has_any = false;
    for (NameId name = 0; name < names_count(&trace->names); name++) {
        if ((trace->names.kinds.items[name] & HOST_COLLECTIVE_KINDS) &&
            framework_is_host_collective(text_of(trace_text(trace, name)))) {
            bitset_add(names, name);
            has_any = true;
        }
    }
    for (uint32_t process = 0; process < trace->processes.count && has_any; process++)
        add_host_collectives(&groups, selection, names, process);
    free(names);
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
} Examined;

static Examined examine(const Selection *selection, const Members *members, size_t round)
{
    const Trace *trace = selection->trace;
    Examined meeting = {members->items, -TIME_LIMIT, true, false};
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
    /* Nobody can have waited for longer than its own kernel ran. */
    meeting.is_plausible &= first_end >= meeting.last_arrival;
    return meeting;
}

/* One file has one clock. Between files, a later start may be only a clock that is ahead; then the
 * kernel also ends later, whereas one that really waited ran for longer. */
static int64_t wait_of(const Trace *trace, EventId kernel, EventId last)
{
    int64_t wait = trace->events.start[last] - trace->events.start[kernel];
    if (event_source(trace, kernel) == event_source(trace, last))
        return wait;
    return CLAMP(trace->events.duration[kernel] - trace->events.duration[last], 0, wait);
}

typedef struct {
    MeetingVisitor visitor;
    void *context;
    ARRAY(Party) parties;
} Visit;

static void record_meeting(const Trace *trace, Members *members, size_t round,
                           const Examined *meeting, Visit *visit)
{
    visit->parties.count = 0;
    for (Member *member = members->items; member < members->items + members->count; member++) {
        EventId kernel = kernel_of(member, round);
        int64_t start = trace->events.start[kernel];
        int64_t end = start + wait_of(trace, kernel, kernel_of(meeting->last, round));
        ARRAY_PUSH(visit->parties, (Party){member->peer, kernel, end - start,
                                           MAX(end - MAX(start, member->waited_until), 0)});
        member->waited_until = MAX(member->waited_until, end);
    }
    visit->visitor(visit->context, &(Meeting){visit->parties.items, members->count,
                                              (size_t)(meeting->last - members->items)});
}

/* Where the file names no groups, several may share a kernel's name and spoil the order. Kernels
 * that run at once and end together are one collective all the same. */
static bool match_by_time(const Selection *selection, Members *members, Visit *visit)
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
        Examined meeting = examine(selection, members, 0);
        int64_t first_end = event_end(trace, kernel_of(earliest, 0));
        bool is_one = meeting.is_plausible && meeting.last_arrival < first_end &&
                      last_end - first_end <= MIN(END_TOLERANCE, first_end - meeting.last_arrival);
        if (is_one && meeting.is_selected)
            record_meeting(trace, members, 0, &meeting, visit);
        has_any |= is_one;
        for (Member *member = members->items; member < members->items + members->count; member++)
            member->next += is_one || member == earliest;
    }
}

static bool match_group(const Selection *selection, Members *members, Visit *visit)
{
    enum { MOST_TO_MATCH_BY_TIME = 64 }; /* it takes the square of their number */
    if (members->count < 2)
        return false;
    size_t rounds = align_members(selection->trace, members);
    size_t plausible = 0;
    for (size_t round = 0; round < rounds; round++)
        plausible += examine(selection, members, round).is_plausible;
    if (ratio((int64_t)plausible, (int64_t)rounds) < LEAST_PLAUSIBLE_SHARE)
        return members->count <= MOST_TO_MATCH_BY_TIME && match_by_time(selection, members, visit);
    for (size_t round = 0; round < rounds; round++) {
        Examined meeting = examine(selection, members, round);
        if (meeting.is_plausible && meeting.is_selected)
            record_meeting(selection->trace, members, round, &meeting, visit);
    }
    return true;
}

bool meetings_visit(const Selection *selection, MeetingVisitor visitor, void *context)
{
    if (!selection->trace->has_one_clock || catalog_is_blind(selection->catalog))
        return false;
    Groups groups = collect_groups(selection);
    Visit visit = {.visitor = visitor, .context = context};
    bool has_any = false;
    for (size_t i = 0; i < groups.list.count; i++) {
        Members *members = &groups.list.items[i];
        has_any |= match_group(selection, members, &visit);
        for (size_t j = 0; j < members->count; j++)
            ARRAY_FREE(members->items[j].kernels);
        ARRAY_FREE(*members);
    }
    ARRAY_FREE(visit.parties);
    ARRAY_FREE(groups.list);
    interner_free(&groups.keys);
    return has_any;
}
