/* PyTorch runs its backward pass on threads of its own while the main thread waits. Their events
 * belong to whatever the main thread is inside at the time, so both must be recognised. */
#include "threads.h"

#include "gpuscope/base/bitset.h"
#include "gpuscope/meaning/frameworks.h"

enum { LAUNCHES_TO_SAMPLE = 4096 };
/* A large prime spreads the samples without falling into step with the steps. */
#define SAMPLING_STRIDE UINT64_C(2654435761)
/* Of a thread's time in operators and ranges, for it to be taken for autograd's. */
#define LEAST_AUTOGRAD_SHARE 0.8

typedef struct {
    size_t launches; /* onto the busiest stream of its process */
    int64_t autograd_time, scope_time;
} ThreadSigns;

/* The time in operators and ranges, and in autograd's, from the row in which each has the most. */
static void weigh_scopes(const Trace *trace, const uint64_t *autograd_names, const Track *track,
                         ThreadSigns *evidence)
{
    for (uint32_t depth = 0; depth < track->row_count; depth++) {
        const Row *row = &trace->rows.items[track->first_row + depth];
        int64_t scope_time = 0;
        int64_t autograd_time = 0;
        for (EventId event = row->first; event < row->end; event++) {
            Kind kind = event_kind(trace, event);
            if (kind != KIND_OP && kind != KIND_RANGE)
                continue;
            scope_time += trace->events.duration[event];
            if (bitset_has(autograd_names, trace->events.name[event]))
                autograd_time += trace->events.duration[event];
        }
        evidence->scope_time = MAX(evidence->scope_time, scope_time);
        evidence->autograd_time = MAX(evidence->autograd_time, autograd_time);
    }
}

static void count_launches(const Trace *trace, ThreadSigns *evidence)
{
    AUTO_FREE EventId *largest = memory_zeroed(trace->processes.count, sizeof *largest);
    FOR_EACH (const Track, track, trace->tracks)
        if (track->type == TRACK_STREAM)
            largest[track->process] = MAX(largest[track->process], track->end - track->first);
    FOR_EACH (const Track, track, trace->tracks) {
        EventId size = track->end - track->first;
        if (track->type != TRACK_STREAM || size < largest[track->process] / 2)
            continue;
        for (uint64_t sample = 0; sample < MIN(size, LAUNCHES_TO_SAMPLE); sample++) {
            EventId launch =
                event_link(trace, track->first + (EventId)(sample * SAMPLING_STRIDE % size));
            if (launch != NO_EVENT)
                evidence[track_index(trace, event_track(trace, launch))].launches++;
        }
    }
}

static bool looks_like_pytorch(const Trace *trace)
{
    for (NameId name = 0; name < names_count(&trace->names); name++)
        if ((trace->names.kinds.items[name] & KINDS(KIND_KERNEL)) &&
            framework_is_pytorch_kernel(text_of(trace_text(trace, name))))
            return true;
    return false;
}

static bool says_autograd(const Trace *trace, const Track *track, const ThreadSigns *evidence)
{
    return framework_names_autograd_thread(text_of(trace_text(trace, track->name))) ||
           ratio(evidence->autograd_time, evidence->scope_time) >= LEAST_AUTOGRAD_SHARE;
}

/* Launching at all counts first, and then the time in operators and ranges. */
static bool does_more(const ThreadSigns *thread, const ThreadSigns *other)
{
    if ((thread->launches > 0) != (other->launches > 0))
        return thread->launches > 0;
    return thread->scope_time > other->scope_time;
}

/* The thread that the process began with, if it is traced; else the one that does the most. */
static uint32_t choose_main_thread(const Trace *trace, const Process *process,
                                   const ThreadSigns *evidence)
{
    uint32_t chosen = NO_TRACK;
    for (uint32_t i = process->first_track; i < process->end_track; i++) {
        const Track *track = &trace->tracks.items[i];
        if (track->type != TRACK_THREAD || says_autograd(trace, track, &evidence[i]))
            continue;
        if (track->id == process->pid && (evidence[i].launches || evidence[i].scope_time))
            return i;
        if (chosen == NO_TRACK || does_more(&evidence[i], &evidence[chosen]))
            chosen = i;
    }
    return chosen;
}

void threads_find(const Trace *trace, const uint64_t *autograd_names, uint32_t *main_threads,
                  uint64_t *autograd_threads)
{
    AUTO_FREE ThreadSigns *evidence = memory_zeroed(trace->tracks.count, sizeof *evidence);
    count_launches(trace, evidence);
    for (size_t i = 0; i < trace->tracks.count; i++)
        if (trace->tracks.items[i].type == TRACK_THREAD)
            weigh_scopes(trace, autograd_names, &trace->tracks.items[i], &evidence[i]);
    bool is_pytorch = looks_like_pytorch(trace);
    for (size_t index = 0; index < trace->processes.count; index++) {
        const Process *process = &trace->processes.items[index];
        uint32_t main_thread = choose_main_thread(trace, process, evidence);
        main_threads[index] = main_thread;
        for (uint32_t i = process->first_track; i < process->end_track && main_thread != NO_TRACK;
             i++) {
            const Track *track = &trace->tracks.items[i];
            /* Without operators, all that shows is a second thread feeding the main one's stream.
             */
            bool shares_stream = is_pytorch && !(track->kinds & KINDS(KIND_OP)) &&
                                 evidence[main_thread].launches &&
                                 evidence[i].launches * 4 > evidence[main_thread].launches;
            if (i != main_thread && track->type == TRACK_THREAD &&
                (says_autograd(trace, track, &evidence[i]) || shares_stream))
                bitset_add(autograd_threads, i);
        }
    }
}
