/* Writes a slice of a Chrome trace by reading it once more and copying the text that is wanted. */
#include "chrome.h"

typedef struct {
    uint32_t flow;   /* its category and id, interned */
    uint32_t thread; /* its pid and tid, interned */
    int64_t time;
    bool is_start;
    Text text;
} FlowEnd;

typedef struct {
    const Cut *cut;
    Sink *sink;
    Buffer *out;
    size_t next_position, next_event;
    Range flow_window; /* the extent of the kept events, on the file's clock */
    bool has_members, has_events, is_object, is_whole;
    Interner threads, flows, objects;
    ARRAY(const Track *) tracks; /* for each thread, that of its kept events */
    ARRAY(FlowEnd) flow_ends;
    Buffer key;
} Copy;

/* Whatever else a profiler puts at the top level can name a user, a host or a job. */
static bool is_harmless(Text key)
{
    static const char *const keys[] = {"schemaVersion",       "deviceProperties", "distributedInfo",
                                       "baseTimeNanoseconds", "displayTimeUnit",  "span_indx",
                                       "record_shapes",       "profile_memory",   "with_stack",
                                       "with_flops",          "with_modules"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_is(key, keys[i]))
            return true;
    return text_ends(key, "_runtime_version") || text_ends(key, "_driver_version");
}

static void begin_member(Copy *copy, Text key)
{
    buffer_printf(copy->out, "%s\n\"%.*s\": ", copy->has_members ? "," : "{", (int)key.length,
                  key.bytes);
    copy->has_members = copy->is_object = true;
}

static bool on_member(void *context, Text key, Text value)
{
    Copy *copy = context;
    if (copy->cut->options->scrubs && !is_harmless(key))
        return true;
    begin_member(copy, key);
    buffer_add_bytes(copy->out, value.bytes, value.length);
    return sink_drain(copy->sink);
}

static bool on_begin_events(void *context, bool is_in_object)
{
    Copy *copy = context;
    if (is_in_object)
        begin_member(copy, TEXT("traceEvents"));
    buffer_add(copy->out, "[");
    copy->has_events = false;
    return true;
}

static bool write_event(Copy *copy, Text text)
{
    buffer_add(copy->out, copy->has_events ? ",\n" : "\n");
    buffer_add_bytes(copy->out, text.bytes, text.length);
    copy->has_events = true;
    return sink_drain(copy->sink);
}

static uint32_t intern_pair(Copy *copy, Interner *interner, const JsonEvent *event, Key first,
                            Key second)
{
    Text parts[] = {json_bare(event_value(event, first)), json_bare(event_value(event, second))};
    if (second == KEY_TID && parts[1].length && is_digit(parts[1].bytes[0]))
        parts[1] = text_before(parts[1], "(");
    buffer_truncate(&copy->key, 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add_bytes(&copy->key, parts[i].bytes, parts[i].length);
        buffer_add_char(&copy->key, '\n');
    }
    return interner_add(interner, copy->key.bytes, copy->key.length);
}

static bool is_kept(Copy *copy, const JsonEvent *event)
{
    const Cut *cut = copy->cut;
    while (copy->next_position < cut->positions.count &&
           cut->positions.items[copy->next_position] < event->offset)
        copy->next_position++;
    return copy->next_position < cut->positions.count &&
           cut->positions.items[copy->next_position] == event->offset;
}

/* Flows name a pid and tid, and the trace knows tracks; a kept event connects the two. */
static void learn_track(Copy *copy, const JsonEvent *event)
{
    const Cut *cut = copy->cut;
    const Locator *locators = cut->trace->events.locator;
    while (copy->next_event < cut->events.count &&
           locator_position(locators[cut->events.items[copy->next_event]]) <
               (uint64_t)event->offset)
        copy->next_event++;
    if (copy->next_event == cut->events.count ||
        locator_position(locators[cut->events.items[copy->next_event]]) != (uint64_t)event->offset)
        return;
    size_t thread = intern_pair(copy, &copy->threads, event, KEY_PID, KEY_TID);
    ARRAY_EXTEND(copy->tracks, thread + 1);
    const Track *known = copy->tracks.items[thread];
    if (!known || (known->type != TRACK_STREAM && known->type != TRACK_THREAD))
        copy->tracks.items[thread] = event_track(cut->trace, cut->events.items[copy->next_event]);
}

static void hold_flow_end(Copy *copy, const JsonEvent *event, int64_t time)
{
    if (!range_touches(copy->flow_window, (Range){time, time}))
        return;
    FlowEnd end = {intern_pair(copy, &copy->flows, event, KEY_CATEGORY, KEY_ID),
                   intern_pair(copy, &copy->threads, event, KEY_PID, KEY_TID), time,
                   event_phase(event) == 's', event->text};
    end.text.bytes = interner_keep(&copy->flows, event->text);
    ARRAY_PUSH(copy->flow_ends, end);
}

/* An object's snapshots and its destruction stay only if its creation did. */
static bool keeps_object(Copy *copy, const JsonEvent *event, bool is_in_window)
{
    Text id = event_value(event, KEY_ID);
    if (event_phase(event) == 'N' && is_in_window)
        interner_add(&copy->objects, id.bytes, id.length);
    return interner_find(&copy->objects, id.bytes, id.length) != NOT_INTERNED;
}

static bool on_event(void *context, const JsonEvent *event)
{
    Copy *copy = context;
    char phase = event_phase(event);
    if (is_kept(copy, event)) {
        learn_track(copy, event);
        return write_event(copy, event->text);
    }
    if (phase == 'M')
        return write_event(copy, event->text);
    int64_t time = 0;
    bool is_capture_span = copy->is_whole && text_is(event_value(event, KEY_CATEGORY), "\"Trace\"");
    if (!phase || (phase == 'X' && !is_capture_span) || !event_time(event, KEY_TIME, &time))
        return true;
    bool is_in_window = range_touches(copy->cut->window, (Range){time, time});
    if (strchr("stf", phase))
        hold_flow_end(copy, event, time);
    else if (strchr("NOD", phase)
                 ? keeps_object(copy, event, is_in_window)
                 : is_in_window && (phase == 'C' || is_capture_span ||
                                    text_is(event_value(event, KEY_NAME), "\"[memory]\"")))
        return write_event(copy, event->text);
    return true;
}

/* A flow binds to the innermost span at its time, or to the one that has just ended. */
static bool is_bound_to_kept(const Copy *copy, const FlowEnd *end)
{
    const Cut *cut = copy->cut;
    const Track *track = end->thread < copy->tracks.count ? copy->tracks.items[end->thread] : NULL;
    if (!track)
        return false;
    int64_t time = end->time + cut->trace->sources.items[cut->source].shift;
    EventId event = track_innermost(cut->trace, track, time);
    if (event == NO_EVENT)
        event = track_innermost(cut->trace, track, time - 1);
    return event != NO_EVENT && bitset_has(cut->plan->kept, event);
}

static bool on_end_events(void *context)
{
    enum { HAS_START = 1, HAS_FINISH = 2 };
    Copy *copy = context;
    uint8_t *ends = memory_zeroed(interner_count(&copy->flows), 1);
    size_t bound = 0;
    for (size_t i = 0; i < copy->flow_ends.count; i++) {
        const FlowEnd *end = &copy->flow_ends.items[i];
        if (!is_bound_to_kept(copy, end))
            continue;
        ends[end->flow] |= end->is_start ? HAS_START : HAS_FINISH;
        copy->flow_ends.items[bound++] = *end;
    }
    bool is_written = true;
    for (size_t i = 0; i < bound && is_written; i++)
        if (ends[copy->flow_ends.items[i].flow] == (HAS_START | HAS_FINISH))
            is_written = write_event(copy, copy->flow_ends.items[i].text);
    copy->flow_ends.count = 0;
    free(ends);
    buffer_add(copy->out, "\n]");
    return is_written;
}

/* Flows of launches are wanted only near kept events that are not ranges, which can span the file.
 */
static Range find_flow_window(const Cut *cut)
{
    Range window = NO_TIME;
    int64_t shift = cut->trace->sources.items[cut->source].shift;
    for (size_t i = 0; i < cut->events.count; i++) {
        Range time = event_range(cut->trace, cut->events.items[i]);
        time = (Range){time.start - shift, time.end - shift};
        bool is_scope = KINDS(event_kind(cut->trace, cut->events.items[i])) &
                        (KINDS(KIND_RANGE) | KINDS(KIND_PYTHON));
        if (is_scope)
            time = range_intersection(time, cut->window);
        if (!range_is_empty(time))
            window = range_union(window, time);
    }
    return window;
}

bool chrome_write_slice(const Cut *cut, Error *error)
{
    Copy copy = {.cut = cut,
                 .sink = sink_open(cut),
                 .flow_window = find_flow_window(cut),
                 .is_whole = range_is_all(cut->plan->window)};
    copy.out = sink_buffer(copy.sink);
    Stream *stream = stream_open(cut->input, 0, cut->progress);
    ScanReport report;
    error_set(error, "cancelled");
    bool is_read = json_scan(
        stream, &(JsonVisitor){&copy, on_member, on_begin_events, on_event, on_end_events}, &report,
        error);
    if (!is_read)
        error_prefix(error, cut->input->path);
    buffer_add(copy.out, copy.is_object ? "\n}\n" : "\n");
    stream_close(stream);
    interner_free(&copy.threads);
    interner_free(&copy.flows);
    interner_free(&copy.objects);
    ARRAY_FREE(copy.tracks);
    ARRAY_FREE(copy.flow_ends);
    buffer_free(&copy.key);
    return sink_close(copy.sink, error) && is_read;
}

/* Each kind of event costs what it does on average; flows and counters go with their share of
 * events. */
int64_t chrome_estimate_slice(const Cut *cut)
{
    const Input *input = cut->input;
    int64_t all_events = 0;
    int64_t event_bytes = 0;
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        all_events += input->kind_counts[kind];
        event_bytes += input->kind_bytes[kind];
    }
    double usual = all_events ? ratio(event_bytes, all_events) : 0;
    double bytes = 0;
    for (size_t i = 0; i < cut->events.count; i++) {
        Kind kind = event_kind(cut->trace, cut->events.items[i]);
        bytes += input->kind_counts[kind] ? ratio(input->kind_bytes[kind], input->kind_counts[kind])
                                          : usual;
    }
    if (range_is_all(cut->trace->window)) {
        int64_t loaded = (int64_t)(cut->trace->events.count / cut->trace->sources.count);
        /* TensorFlow's duplicate lanes are not loaded, but they are written. */
        bytes *= MAX(ratio(all_events, loaded), 1);
        /* Flows, about half of the rest, go with the API calls. */
        bytes += (double)(input->text_size - input->fixed_bytes - event_bytes) *
                 ratio((int64_t)cut->events.count, MAX(all_events, loaded)) /
                 (cut->options->drops_api ? 2 : 1);
    }
    bytes += (double)input->fixed_bytes;
    if (!cut->compresses)
        return (int64_t)bytes;
    double packed = input->is_gzip ? bytes * ratio(input->opened.st_size, input->text_size) * 1.2
                                   : bytes / USUAL_GZIP_RATIO;
    /* gzip needs some text before it packs well. */
    return (int64_t)(packed + MIN(bytes / 16, 1024));
}
