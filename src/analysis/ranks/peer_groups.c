/* Finds the collectives on GPUs and on the host, and sorts them into groups. */
#include "peer_groups.h"

/* NCCL has one kernel for sends, receives and all-to-alls. */
bool is_send_or_receive(const Trace *trace, EventId kernel)
{
    NameId stated = event_payload(trace, kernel)->collective;
    const char *name = stated ? trace_text(trace, stated) : event_name(trace, kernel);
    return strcasestr(name, "send") || strcasestr(name, "recv");
}

/* Where the file names no group, collectives of one name are taken for one. A peer's must be added
 * together, and in order. */
static void add_to_group(Groups *groups, const Trace *trace, uint32_t peer, EventId event)
{
    NameId group = event_payload(trace, event)->group;
    NameId key =
        group && kind_is_work(event_kind(trace, event)) && !is_send_or_receive(trace, event)
            ? group
            : trace->events.name[event];
    size_t index = interner_add(&groups->keys, &key, sizeof key);
    ARRAY_EXTEND(groups->list, index + 1);
    Members *members = &groups->list.items[index];
    if (!members->count || ARRAY_LAST(*members).peer != peer)
        ARRAY_PUSH(*members,
                   (Member){.peer = peer, .waited_until = -TIME_LIMIT, .ran_until = -TIME_LIMIT});
    ARRAY_PUSH(ARRAY_LAST(*members).kernels, event);
}

/* A new array with each process's peer: the GPU with its longest stream, or else itself. */
static uint32_t *find_process_peers(const Trace *trace)
{
    uint32_t *peers = memory_allocate(trace->processes.count, sizeof *peers);
    AUTO_FREE EventId *longest = memory_zeroed(trace->processes.count, sizeof *longest);
    for (uint32_t i = 0; i < trace->processes.count; i++)
        peers[i] = (uint32_t)trace->gpus.count + i;
    FOR_EACH (const Track, track, trace->tracks) {
        if (track->type == TRACK_STREAM && track->end - track->first > longest[track->process]) {
            longest[track->process] = track->end - track->first;
            peers[track->process] = track->gpu;
        }
    }
    return peers;
}

static void add_host_collectives(Groups *groups, const Selection *selection, const uint64_t *names,
                                 const Process *process, uint32_t peer)
{
    const Trace *trace = selection->trace;
    AUTO_FREE IndexArray calls = {0};
    for (const Track *track = &trace->tracks.items[process->first_track];
         track < trace->tracks.items + process->end_track; track++)
        for (EventId event = track->first; event < track->end; event++)
            if (bitset_has(names, trace->events.name[event]) &&
                (KINDS(event_kind(trace, event)) & HOST_COLLECTIVE_KINDS))
                ARRAY_PUSH(calls, event);
    trace_sort_by_start(trace, calls.items, calls.count);

    bool is_ruled_out = peer < trace->gpus.count && !selection_has_gpu(selection, peer);
    for (size_t i = 0; i < calls.count && !is_ruled_out; i++)
        add_to_group(groups, trace, peer, calls.items[i]);
}

Groups groups_collect(const Selection *selection)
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
    AUTO_FREE uint64_t *names = bitset_new(names_count(&trace->names));
    bool has_any = false;
    for (NameId name = 0; name < names_count(&trace->names); name++) {
        if ((trace->names.kinds.items[name] & HOST_COLLECTIVE_KINDS) &&
            framework_is_host_collective(text_of(trace_text(trace, name)))) {
            bitset_add(names, name);
            has_any = true;
        }
    }
    AUTO_FREE uint32_t *peers = find_process_peers(trace);
    for (size_t i = 0; i < trace->processes.count && has_any; i++)
        add_host_collectives(&groups, selection, names, &trace->processes.items[i], peers[i]);
    return groups;
}

void groups_free(Groups *groups)
{
    FOR_EACH (Members, members, groups->list) {
        for (size_t j = 0; j < members->count; j++)
            ARRAY_FREE(members->items[j].kernels);
        ARRAY_FREE(*members);
    }
    ARRAY_FREE(groups->list);
    interner_free(&groups->keys);
}
