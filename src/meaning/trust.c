/* Looks for the faults that show only in how launches and work fit together. */
#include "gpuscope/meaning/catalog.h"

#include "gpuscope/meaning/frameworks.h"

/* A few events at the edge of a recording are normal, and change no conclusion. */
#define LEAST_UNLAUNCHED_SHARE 0.01
#define LEAST_EMPTY_SHARE 0.1
#define LEAST_EARLY_SHARE 0.1
/* Clocks that agree still differ by some microseconds. */
#define MOST_EARLINESS MILLISECOND
/* A queue can hold seconds of work from before the recording, but not this much. */
#define LONGEST_QUEUE (30 * SECOND)
#define MOST_LATENESS (10 * MILLISECOND)

static const struct {
    const char *label, *problem, *advice;
} faults[FAULT_COUNT] = {
    [FAULT_REPLAYED] = {"counter run",
                        "it was recorded with counters or metrics, which rerun or serialize "
                        "kernels, so its times are not the program's",
                        "record it again without them"},
    [FAULT_EVENT_CAP] = {"events capped",
                         "XLA stopped its export at a million events, so later ones are missing",
                         "raise TF_PROFILER_TRACE_VIEWER_MAX_EVENTS, or record less"},
    [FAULT_GRAPHS_UNRECORDED] =
        {"graph work missing", "graphs were launched whose GPU work is not in the recording",
         "start the profiler before the graphs are captured, or run without graphs"},
    [FAULT_CLOCKS_APART] =
        {"clocks apart",
         "the host's clock and the GPU's are far apart, so work and launches do not line up",
         "record it again"},
    [FAULT_KERNELS_DROPPED] = {"kernels missing",
                               "kernels were launched that are not in the recording, as when the "
                               "profiler's buffers are full",
                               "record less, or enlarge the buffers"},
    [FAULT_LATE_START] = {"first kernels missing",
                          "the first kernels that were launched are not in the recording",
                          "the steps that launched them are not judged"},
    [FAULT_UNLAUNCHED] =
        {"launches missing",
         "GPU work was launched before the recording began, or by calls that it does not have",
         "that work is in no step, range or operator"},
};

const char *fault_label(Fault fault)
{
    return faults[fault].label;
}

void trust_add_fault(Buffer *out, const Trust *trust, Fault fault)
{
    buffer_add(out, faults[fault].problem);
    if (fault == FAULT_UNLAUNCHED)
        buffer_printf(out, " (%s, %.0f%% of the GPU time)",
                      format_counted(trust->unlaunched_count, "event").text,
                      100 * trust->unlaunched_share);
}

void trust_warn(const Trust *trust, Messages *warnings)
{
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        if (!(trust->faults & FAULTS(fault)))
            continue;
        AUTO(buffer_free) Buffer problem = {0};
        trust_add_fault(&problem, trust, fault);
        messages_add(warnings, "%s; %s", problem.bytes, faults[fault].advice);
    }
}

typedef struct {
    int64_t launched, early; /* counts of work */
    int64_t unlaunched;
    int64_t time, unlaunched_time;
} LaunchSurvey;

static LaunchSurvey survey_launches(const Trace *trace, const Gpu *gpu)
{
    LaunchSurvey survey = {0};
    const Track *tracks = trace->tracks.items;
    for (const Track *track = tracks + gpu->first_track; track < tracks + gpu->end_track; track++) {
        for (EventId work = track->first; work < track->end && track->type == TRACK_STREAM;
             work++) {
            EventId launch = event_link(trace, work);
            survey.time = saturating_add(survey.time, trace->events.duration[work]);
            if (launch != NO_EVENT) {
                survey.launched++;
                survey.early +=
                    trace->events.start[work] + MOST_EARLINESS < trace->events.start[launch];
            } else if (bitset_has(trace->lost_launches, work)) {
                survey.unlaunched++;
                survey.unlaunched_time =
                    saturating_add(survey.unlaunched_time, trace->events.duration[work]);
            }
        }
    }
    return survey;
}

static bool waits_for_device(const char *call)
{
    return strstr(call, "DeviceSynchronize") || strstr(call, "CtxSynchronize");
}

/* Whether the GPU's clock is ahead. Its first work then seems to start long after its launch, and
 * even after the launching thread has waited for the device to finish. */
static bool starts_too_late(const Trace *trace, const Gpu *gpu)
{
    EventId launch = gpu->work_count ? event_link(trace, gpu->work[0]) : NO_EVENT;
    if (launch == NO_EVENT)
        return false;
    Range queued = {event_end(trace, launch), trace->events.start[gpu->work[0]] - MOST_LATENESS};
    if (range_is_empty(queued) || range_length(queued) > LONGEST_QUEUE)
        return !range_is_empty(queued);
    /* With several GPUs, the thread may have waited for another. */
    if (trace->gpus.count > (size_t)trace->rank_count)
        return false;
    const Track *thread = event_track(trace, launch);
    for (EventId call = thread->first; call < thread->end; call++)
        if (event_kind(trace, call) == KIND_API && trace->events.start[call] >= queued.start &&
            event_end(trace, call) <= queued.end && waits_for_device(event_name(trace, call)))
            return true;
    return false;
}

static void judge_unlaunched(Trust *trust, int64_t unlaunched_time, int64_t time)
{
    trust->unlaunched_time = unlaunched_time;
    trust->unlaunched_share = ratio(unlaunched_time, time);
    if (trust->unlaunched_share >= LEAST_UNLAUNCHED_SHARE)
        trust->faults |= FAULTS(FAULT_UNLAUNCHED);
}

static void examine_launches(const Trace *trace, Trust *trust)
{
    int64_t time = 0;
    int64_t unlaunched_time = 0;
    for (size_t i = 0; i < trace->gpus.count; i++) {
        LaunchSurvey survey = survey_launches(trace, &trace->gpus.items[i]);
        if (ratio(survey.early, survey.launched) >= LEAST_EARLY_SHARE ||
            starts_too_late(trace, &trace->gpus.items[i]))
            trust->faults |= FAULTS(FAULT_CLOCKS_APART);
        trust->unlaunched_count += survey.unlaunched;
        time = saturating_add(time, survey.time);
        unlaunched_time = saturating_add(unlaunched_time, survey.unlaunched_time);
    }
    judge_unlaunched(trust, unlaunched_time, time);
}

typedef enum { CALL_OTHER, CALL_GRAPH, CALL_KERNEL, CALL_CAPTURE, CALL_TYPE_COUNT } CallType;

/* A new array with a CallType for each name. */
static uint8_t *sort_calls(const Trace *trace)
{
    uint8_t *types = memory_zeroed(names_count(&trace->names), 1);
    for (NameId name = 0; name < names_count(&trace->names); name++) {
        Text call = text_of(
            trace->names.kinds.items[name] & KINDS(KIND_API) ? trace_text(trace, name) : "");
        if (framework_launches_graph(call))
            types[name] = CALL_GRAPH;
        else if (framework_launches_kernel(call))
            types[name] = CALL_KERNEL;
        else if (framework_begins_capture(call) || framework_ends_capture(call))
            types[name] = CALL_CAPTURE;
    }
    return types;
}

/* The runtime's call can hold the driver's, and either may be the one that the work names. */
static EventId outer_call(const Trace *trace, EventId call)
{
    EventId parent = event_link(trace, call);
    return parent != NO_EVENT && event_kind(trace, parent) == KIND_API ? parent : call;
}

/* Marks the calls that have work, and notes for each file when the first and last of them began. */
static void mark_launches(const Trace *trace, uint64_t *has_work, Range *starts)
{
    for (size_t i = 0; i < trace->sources.count; i++)
        starts[i] = NO_TIME;
    FOR_EACH (const Track, track, trace->tracks) {
        for (EventId work = track->first; work < track->end && track->type == TRACK_STREAM;
             work++) {
            EventId launch = event_link(trace, work);
            if (launch == NO_EVENT)
                continue;
            bitset_add(has_work, outer_call(trace, launch));
            Range *own = &starts[event_source(trace, launch)];
            *own = range_union(*own,
                               (Range){trace->events.start[launch], trace->events.start[launch]});
        }
    }
}

/* Launches of one type, and those without work by where they lie among the others of their file.
 * The host runs ahead, so the last launches of a recording may rightly have no work yet. */
typedef struct {
    int64_t count, empty, before, among;
    int64_t last_before;
} EmptyLaunches;

static void count_empty_launches(const Trace *trace, EmptyLaunches *counts)
{
    AUTO_FREE uint8_t *types = sort_calls(trace);
    AUTO_FREE uint64_t *has_work = bitset_new(trace->events.count);
    AUTO_FREE Range *starts = memory_allocate(trace->sources.count, sizeof *starts);
    mark_launches(trace, has_work, starts);
    for (EventId call = 0; call < trace->events.count; call++) {
        CallType type = types[trace->events.name[call]];
        if (type == CALL_OTHER || event_kind(trace, call) != KIND_API ||
            outer_call(trace, call) != call)
            continue;
        EmptyLaunches *own = &counts[type];
        own->count++;
        if (bitset_has(has_work, call))
            continue;
        Range others = starts[event_source(trace, call)];
        int64_t start = trace->events.start[call];
        own->empty++;
        if (!range_is_empty(others) && start < others.start)
            own->last_before = own->before++ ? MAX(own->last_before, start) : start;
        else
            own->among += start < others.end;
    }
}

static void note_late_start(Trust *trust, int64_t until)
{
    trust->faults |= FAULTS(FAULT_LATE_START);
    trust->missing_until = MAX(trust->missing_until, until);
}

/* A launch that is captured into a graph runs no kernel, so where graphs are made that tells
 * nothing. */
static void examine_empty_launches(const Trace *trace, Trust *trust)
{
    EmptyLaunches counts[CALL_TYPE_COUNT] = {{0}};
    count_empty_launches(trace, counts);
    const EmptyLaunches *graphs = &counts[CALL_GRAPH];
    const EmptyLaunches *kernels = &counts[CALL_KERNEL];
    if ((graphs->count && graphs->empty == graphs->count) ||
        ratio(graphs->before + graphs->among, graphs->count) >= LEAST_EMPTY_SHARE)
        trust->faults |= FAULTS(FAULT_GRAPHS_UNRECORDED);
    if (counts[CALL_CAPTURE].count)
        return;
    if (ratio(kernels->among, kernels->count) >= LEAST_EMPTY_SHARE)
        trust->faults |= FAULTS(FAULT_KERNELS_DROPPED);
    if (ratio(kernels->before, kernels->count) >= LEAST_UNLAUNCHED_SHARE)
        note_late_start(trust, kernels->last_before);
}

/* A slice may have launches without their work anyway, so only its mark tells of a late start. */
static void find_end_of_late_start(const Trace *trace, Trust *trust)
{
    EmptyLaunches counts[CALL_TYPE_COUNT] = {{0}};
    count_empty_launches(trace, counts);
    if (counts[CALL_KERNEL].before)
        note_late_start(trust, counts[CALL_KERNEL].last_before);
}

static void examine_digests(const Digested *digested, Trust *trust)
{
    trust->unlaunched_count = digested->sums.unlaunched_count;
    judge_unlaunched(trust, digested->sums.unlaunched_time, digested->sums.work_time);
    FOR_EACH (const DigestedSpan, span, digested->spans)
        if (span->lacks_work && span->place != NO_TRACK)
            note_late_start(trust, span->time.start);
}

Trust trust_examine(const Trace *trace)
{
    Trust trust = {.missing_until = -TIME_LIMIT};
    bool is_cut = trace_is_window(trace);
    FaultSet stated = 0;
    for (size_t i = 0; i < trace->sources.count; i++) {
        stated |= trace->sources.items[i].faults;
        is_cut |= trace->sources.items[i].is_slice || trace->sources.items[i].is_damaged;
    }
    trust.faults = stated & BLINDING_FAULTS;
    if (trace->digested) {
        examine_digests(trace->digested, &trust);
        return trust;
    }
    if (!demand_covers(trace->loaded, (Demand){WORK_KINDS | KINDS(KIND_API), NEED_LINKS}) ||
        !trace->kind_counts[KIND_API])
        return trust;
    examine_launches(trace, &trust);
    if (!is_cut)
        examine_empty_launches(trace, &trust);
    else if (stated & FAULTS(FAULT_LATE_START))
        find_end_of_late_start(trace, &trust);
    return trust;
}
