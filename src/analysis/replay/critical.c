/* Names the stretches of the critical path, and sums them by name. */
#include "gpuscope/base/search.h"
#include "gpuscope/meaning/labels.h"
#include "model.h"

typedef struct {
    const Selection *selection;
    Periods recorded; /* the time between captures, and that of earlier work, is left out */
    uint32_t gpu;     /* whose periods those are */
    Range span;
    CriticalPath path;
    Interner keys;
    HostActivity activity;
    Ancestry operators;
    FrameFinder *frames;
} Summing;

static int64_t recorded_time(const Summing *summing, Range range)
{
    const Period *list = summing->recorded.list.items;
    size_t i = 0;
    BINARY_SEARCH(i, summing->recorded.list.count,
                  list[probe].gpu < summing->gpu ||
                      (list[probe].gpu == summing->gpu && list[probe].time.end <= range.start));
    int64_t time = 0;
    for (; i < summing->recorded.list.count && list[i].gpu == summing->gpu &&
           list[i].time.start < range.end;
         i++)
        time += range_length(range_intersection(list[i].time, range));
    return time;
}

static void add_part(Summing *summing, PathPart part)
{
    const Subset *subset = summing->selection->subset;
    int64_t time = recorded_time(summing, part.longest);
    if (!time)
        return;
    if (subset->hides_work && (part.event == NO_EVENT || !subset_has(subset, part.event)))
        part = (PathPart){WAITED_OTHER, "(not selected)", NO_EVENT, part.longest, 0};
    uintptr_t key[] = {part.type, (uintptr_t)part.name};
    uint32_t index = interner_add(&summing->keys, key, sizeof key);
    if (index == summing->path.parts.count)
        ARRAY_PUSH(summing->path.parts, part);
    PathPart *sum = &summing->path.parts.items[index];
    if (range_length(part.longest) > range_length(sum->longest)) {
        sum->longest = part.longest;
        sum->event = part.event;
    }
    sum->time = saturating_add(sum->time, time);
}

static bool is_own_operator(const void *trace, EventId event)
{
    return event_kind(trace, event) == KIND_OP &&
           !framework_backward_function(text_of(event_name(trace, event))).bytes;
}

/* The outermost operator says more than its parts, and the user's own frame more than a library's.
 */
static EventId choose_activity(Summing *summing, EventId innermost)
{
    const Trace *trace = summing->selection->trace;
    EventId outermost = ancestry_find(&summing->operators, innermost);
    if (outermost != NO_EVENT)
        return outermost;
    if (event_kind(trace, innermost) != KIND_PYTHON ||
        frame_finder_type(summing->frames, innermost) == FRAME_OWN)
        return innermost;
    EventId own = frame_finder_own(summing->frames, innermost);
    return own == NO_EVENT ? innermost : own;
}

static void add_host_part(Summing *summing, const HostStretch *stretch)
{
    EventId innermost = stretch->event;
    Range time = stretch->time;
    const Trace *trace = summing->selection->trace;
    if (innermost == NO_EVENT) {
        add_part(summing,
                 (PathPart){WAITED_HOST, "(outside all that was traced)", NO_EVENT, time, 0});
        return;
    }
    ancestry_add_to_set(trace, innermost, summing->path.events);
    EventId activity = choose_activity(summing, innermost);
    const char *name = event_name(trace, activity);
    if (event_kind(trace, activity) == KIND_RANGE) {
        AUTO(buffer_free) Buffer stem = {0};
        add_unnumbered_name(&stem, name);
        name = interner_get(&summing->path.names,
                            interner_add(&summing->path.names, buffer_text(&stem), stem.length));
    }
    add_part(summing,
             (PathPart){framework_communicates_on_host(text_of(name)) ? WAITED_COMM : WAITED_HOST,
                        name, activity, time, 0});
}

static void add_host_time(Summing *summing, const Track *thread, Range whole, Range time)
{
    while (time.start < time.end) {
        HostStretch stretch = host_activity_at(&summing->activity, thread, whole, time.start);
        stretch.time.end = MIN(stretch.time.end, time.end);
        add_host_part(summing, &stretch);
        time.start = stretch.time.end;
    }
}

static const char *name_of_delay(StretchType type, Range time)
{
    if (type == STRETCH_UNKNOWN)
        return "(before work whose launch was not recorded)";
    if (range_length(time) > LONGEST_TURNAROUND)
        return "(work was ready, and did not start)";
    return type == STRETCH_AFTER_LAUNCH ? "(from a launch to its work)"
                                        : "(between one kernel and the next)";
}

static void add_stretch(void *context, StretchType type, EventId event, Range whole)
{
    Summing *summing = context;
    const Selection *selection = summing->selection;
    Range time = range_intersection(whole, summing->span);
    if (!range_length(time))
        return;
    if (type == STRETCH_HOST) {
        add_host_time(summing, event_track(selection->trace, event), whole, time);
    } else if (type == STRETCH_WORK) {
        bitset_add(summing->path.events, event);
        add_part(summing, (PathPart){(WaitedFor)catalog_class(selection->catalog, event),
                                     event_name(selection->trace, event), event, time, 0});
    } else {
        add_part(summing, (PathPart){WAITED_OTHER, name_of_delay(type, whole), NO_EVENT, time, 0});
    }
}

/* The path through a part of the run is that of the whole, so it starts from the very last work. */
static EventId find_last_work(const Selection *selection)
{
    const Trace *trace = selection->trace;
    EventId last = NO_EVENT;
    FOR_EACH (const Row, row, trace->rows) {
        const Track *track = &trace->tracks.items[row->track];
        if (track->type == TRACK_STREAM && row->end > row->first &&
            selection_has_gpu(selection, track->gpu) &&
            (last == NO_EVENT || event_end(trace, row->end - 1) > event_end(trace, last)))
            last = row->end - 1;
    }
    return last;
}

CriticalPath critical_path_find(const Selection *selection)
{
    const Trace *trace = selection->trace;
    Summing summing = {.selection = selection,
                       .span = selection_span(selection),
                       .path.events = bitset_new(trace->events.count)};
    EventId last = find_last_work(selection);
    if (last == NO_EVENT)
        return summing.path;
    summing.gpu = event_track(trace, last)->gpu;
    summing.recorded = periods_of_run(selection);
    summing.operators = ancestry_start(selection->catalog, ON_ITS_THREAD, is_own_operator, trace);
    summing.operators.prefers_outermost = true;
    summing.activity = host_activity_start(selection->catalog);
    summing.frames = frame_finder_new(selection->catalog);
    Replay *replay = replay_new(selection->catalog, selection->progress);
    path_trace(replay, last, summing.span.start, add_stretch, &summing);
    Range after = range_intersection(summing.span, (Range){event_end(trace, last), TIME_LIMIT});
    add_part(&summing, (PathPart){WAITED_OTHER, "(after the last work)", NO_EVENT, after, 0});
    replay_free(replay);
    periods_free(&summing.recorded);
    frame_finder_free(summing.frames);
    host_activity_free(&summing.activity);
    ancestry_free(&summing.operators);
    interner_free(&summing.keys);
    return summing.path;
}

void critical_path_free(CriticalPath *path)
{
    ARRAY_FREE(path->parts);
    interner_free(&path->names);
    memory_free(path->events);
}
