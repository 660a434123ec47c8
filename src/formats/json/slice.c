/* Writes a slice of a Chrome trace by reading it once more and copying the text that is wanted. */
#include "loader.h"

#include "../mark.h"
#include "../scrub.h"

typedef struct {
    uint32_t flow;   /* its category and id, interned */
    uint32_t thread; /* its pid and tid, interned */
    int64_t time;
    bool is_start;
    Text text;
} FlowEnd;

typedef struct {
    const FileSlice *slice;
    Sink *sink;
    Buffer *out;
    size_t next_position, next_event;
    Range flow_window; /* the extent of the kept events, on the file's clock */
    bool has_events, is_object, is_whole;
    Interner threads, flows, objects;
    ARRAY(const Track *) tracks; /* for each thread, that of its kept events */
    ARRAY(const Track *) kept_tracks;
    ARRAY(FlowEnd) flow_ends;
    Buffer key;
    Scrubber *scrubber;
} TextCopy;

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

/* The mark comes first, so that a reader knows of it before any event. */
static void begin_member(TextCopy *copy, Text key)
{
    if (!copy->is_object) {
        buffer_add(copy->out, "{\n\"" MARK_NAME "\": ");
        mark_add(copy->out, copy->slice);
    }
    buffer_printf(copy->out, ",\n\"%.*s\": ", (int)key.length, key.bytes);
    copy->is_object = true;
}

static bool on_member(void *context, Text key, Text value)
{
    TextCopy *copy = context;
    if (text_is(key, MARK_NAME) || (copy->slice->options->scrubs && !is_harmless(key)))
        return true;
    begin_member(copy, key);
    scrubber_add_json(copy->scrubber, copy->out, key, value, true);
    return sink_drain(copy->sink);
}

static bool on_begin_events(void *context, bool is_in_object)
{
    TextCopy *copy = context;
    if (is_in_object)
        begin_member(copy, TEXT("traceEvents"));
    buffer_add(copy->out, "[");
    copy->has_events = !is_in_object;
    if (is_in_object)
        return true;
    /* A bare array has no other place for the mark. */
    buffer_add(copy->out, "\n{\"ph\": \"M\", \"name\": \"" MARK_NAME "\", \"args\": ");
    mark_add(copy->out, copy->slice);
    buffer_add(copy->out, "}");
    return true;
}

static void begin_event(TextCopy *copy)
{
    buffer_add(copy->out, copy->has_events ? ",\n" : "\n");
    copy->has_events = true;
}

static bool write_event(TextCopy *copy, Text text)
{
    begin_event(copy);
    scrubber_add_json(copy->scrubber, copy->out, (Text){0}, text, false);
    return sink_drain(copy->sink);
}

/* Its name says what its arguments are, as a key would. */
static bool write_metadata(TextCopy *copy, const JsonEvent *event)
{
    Text name = json_bare(event_value(event, KEY_NAME));
    Text arguments = event_value(event, KEY_ARGS);
    if (text_is(name, MARK_NAME))
        return true;
    if (!arguments.length)
        return write_event(copy, event->text);
    begin_event(copy);
    buffer_add_text(copy->out, text_between(event->text.bytes, arguments.bytes));
    scrubber_add_json(copy->scrubber, copy->out, name, arguments, true);
    buffer_add_text(copy->out, text_between(arguments.bytes + arguments.length,
                                            event->text.bytes + event->text.length));
    return sink_drain(copy->sink);
}

static uint32_t intern_pair(TextCopy *copy, Interner *interner, const JsonEvent *event, Key first,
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

static bool is_kept(TextCopy *copy, const JsonEvent *event)
{
    const FileSlice *slice = copy->slice;
    while (copy->next_position < slice->positions.count &&
           slice->positions.items[copy->next_position] < event->offset)
        copy->next_position++;
    return copy->next_position < slice->positions.count &&
           slice->positions.items[copy->next_position] == event->offset;
}

static bool is_final(const Track *track)
{
    return track && (track->type == TRACK_STREAM || track->type == TRACK_THREAD);
}

/* Flows name a pid and tid, and the trace knows tracks; a kept event connects the two. */
static void learn_track(TextCopy *copy, const JsonEvent *event)
{
    const FileSlice *slice = copy->slice;
    const Locator *locators = slice->trace->events.locator;
    while (copy->next_event < slice->events.count &&
           locator_position(locators[slice->events.items[copy->next_event]]) <
               (uint64_t)event->offset)
        copy->next_event++;
    if (copy->next_event == slice->events.count ||
        locator_position(locators[slice->events.items[copy->next_event]]) !=
            (uint64_t)event->offset)
        return;
    size_t thread = intern_pair(copy, &copy->threads, event, KEY_PID, KEY_TID);
    ARRAY_EXTEND(copy->tracks, thread + 1);
    if (!is_final(copy->tracks.items[thread]))
        copy->tracks.items[thread] =
            event_track(slice->trace, slice->events.items[copy->next_event]);
}

/* A flow binds to the innermost span at its time, or to the one that has just ended. */
static bool binds_to_kept(const FileSlice *slice, const Track *track, int64_t file_time)
{
    int64_t time = file_time + slice->trace->sources.items[slice->source].shift;
    EventId event = track_innermost(slice->trace, track, time);
    if (event == NO_EVENT)
        event = track_innermost(slice->trace, track, time - 1);
    return event != NO_EVENT && bitset_has(slice->plan->kept, event);
}

static const Track *track_of_thread(const TextCopy *copy, uint32_t thread)
{
    return thread < copy->tracks.count ? copy->tracks.items[thread] : NULL;
}

/* Until a thread's track is known, it may be any that has kept events. */
static bool may_bind_to_kept(const TextCopy *copy, uint32_t thread, int64_t time)
{
    enum { MOST_TRACKS_TO_TRY = 64 };
    if (is_final(track_of_thread(copy, thread)))
        return binds_to_kept(copy->slice, track_of_thread(copy, thread), time);
    bool may_bind = copy->kept_tracks.count > MOST_TRACKS_TO_TRY;
    for (size_t i = 0; i < copy->kept_tracks.count && !may_bind; i++)
        may_bind = binds_to_kept(copy->slice, copy->kept_tracks.items[i], time);
    return may_bind;
}

static void list_kept_tracks(TextCopy *copy)
{
    const Trace *trace = copy->slice->trace;
    FOR_EACH (const Track, track, trace->tracks) {
        size_t kept = bitset_next(copy->slice->plan->kept, track->first, track->end);
        bool is_own =
            trace->has_captures ||
            (kept < track->end && event_source(trace, (EventId)kept) == copy->slice->source);
        if (kept < track->end && is_own)
            ARRAY_PUSH(copy->kept_tracks, track);
    }
}

static void hold_flow_end(TextCopy *copy, const JsonEvent *event, int64_t time)
{
    if (!range_holds(copy->flow_window, time))
        return;
    uint32_t thread = intern_pair(copy, &copy->threads, event, KEY_PID, KEY_TID);
    if (!may_bind_to_kept(copy, thread, time))
        return;
    FlowEnd end = {intern_pair(copy, &copy->flows, event, KEY_CATEGORY, KEY_ID), thread, time,
                   event_phase(event) == 's', event->text};
    /* The text is read as JSON again, which needs room after it. */
    buffer_truncate(&copy->key, 0);
    buffer_add_bytes(&copy->key, event->text.bytes, event->text.length);
    buffer_repeat(&copy->key, " ", JSON_PADDING);
    end.text.bytes = interner_keep(&copy->flows, text_of_buffer(&copy->key));
    ARRAY_PUSH(copy->flow_ends, end);
}

/* An object's snapshots and its destruction stay only if its creation did. */
static bool keeps_object(TextCopy *copy, const JsonEvent *event, bool is_in_window)
{
    Text id = event_value(event, KEY_ID);
    if (event_phase(event) == 'N' && is_in_window)
        interner_add(&copy->objects, id.bytes, id.length);
    return interner_find(&copy->objects, id.bytes, id.length) != NOT_INTERNED;
}

static bool on_event(void *context, const JsonEvent *event)
{
    TextCopy *copy = context;
    char phase = event_phase(event);
    if (is_kept(copy, event)) {
        learn_track(copy, event);
        return write_event(copy, event->text);
    }
    if (phase == 'M')
        return write_metadata(copy, event);
    int64_t time = 0;
    bool is_capture_span = copy->is_whole && text_is(event_value(event, KEY_CATEGORY), "\"Trace\"");
    if (!phase || (phase == 'X' && !is_capture_span) || !event_time(event, KEY_TIME, &time))
        return true;
    bool is_in_window = range_holds(copy->slice->window, time);
    if (strchr("stf", phase))
        hold_flow_end(copy, event, time);
    else if (strchr("NOD", phase)
                 ? keeps_object(copy, event, is_in_window)
                 : is_in_window && (phase == 'C' || is_capture_span ||
                                    text_is(event_value(event, KEY_NAME), "\"[memory]\"")))
        return write_event(copy, event->text);
    return true;
}

static bool on_end_events(void *context)
{
    enum { HAS_START = 1, HAS_FINISH = 2 };
    TextCopy *copy = context;
    uint8_t *ends = memory_zeroed(interner_count(&copy->flows), 1);
    size_t bound = 0;
    FOR_EACH (const FlowEnd, end, copy->flow_ends) {
        const Track *track = track_of_thread(copy, end->thread);
        if (!track || !binds_to_kept(copy->slice, track, end->time))
            continue;
        ends[end->flow] |= end->is_start ? HAS_START : HAS_FINISH;
        copy->flow_ends.items[bound++] = *end;
    }
    bool is_written = true;
    for (size_t i = 0; i < bound && is_written; i++)
        if (ends[copy->flow_ends.items[i].flow] == (HAS_START | HAS_FINISH))
            is_written = write_event(copy, copy->flow_ends.items[i].text);
    copy->flow_ends.count = 0;
    memory_free(ends);
    buffer_add(copy->out, "\n]");
    return is_written;
}

/* Flows of launches are wanted only near kept events that are not ranges, which can span the file.
 */
static Range find_flow_window(const FileSlice *slice)
{
    Range window = NO_TIME;
    int64_t shift = slice->trace->sources.items[slice->source].shift;
    for (size_t i = 0; i < slice->events.count; i++) {
        Range time = event_range(slice->trace, slice->events.items[i]);
        time = (Range){time.start - shift, time.end - shift};
        bool is_scope = KINDS(event_kind(slice->trace, slice->events.items[i])) &
                        (KINDS(KIND_RANGE) | KINDS(KIND_PYTHON));
        if (is_scope)
            time = range_intersection(time, slice->window);
        if (!range_is_empty(time))
            window = range_union(window, time);
    }
    return window;
}

static bool learn_from_member(void *scrubber, Text key, Text value)
{
    (void)key;
    scrubber_learn(scrubber, value);
    return true;
}

static bool learn_from_event(void *scrubber, const JsonEvent *event)
{
    scrubber_learn(scrubber, event->text);
    return true;
}

/* A name may stand alone in one event, and show what it is only in a later one. */
static void learn_private_names(Scrubber *scrubber, const FileSlice *slice)
{
    Stream *stream = stream_open(&slice->input->file.contents, 0, slice->progress);
    ScanReport report;
    Error ignored; /* the copying will meet it too */
    json_scan(
        stream,
        &(JsonVisitor){.context = scrubber, .member = learn_from_member, .event = learn_from_event},
        &report, &ignored);
    stream_close(stream);
}

bool chrome_write_slice(const FileSlice *slice, Error *error)
{
    TextCopy copy = {.slice = slice,
                     .sink = slice_open_sink(slice),
                     .flow_window = find_flow_window(slice),
                     .is_whole = range_is_all(slice->plan->window),
                     .scrubber = scrubber_new(slice)};
    copy.out = sink_buffer(copy.sink);
    list_kept_tracks(&copy);
    if (slice->options->scrubs)
        learn_private_names(copy.scrubber, slice);
    Stream *stream = stream_open(&slice->input->file.contents, 0, slice->progress);
    ScanReport report;
    error_set(error, "cancelled");
    bool is_read = json_scan(
        stream, &(JsonVisitor){&copy, on_member, on_begin_events, on_event, on_end_events, NULL},
        &report, error);
    if (!is_read)
        error_prefix(error, slice->input->file.path);
    buffer_add(copy.out, copy.is_object ? "\n}\n" : "\n");
    stream_close(stream);
    interner_free(&copy.threads);
    interner_free(&copy.flows);
    interner_free(&copy.objects);
    ARRAY_FREE(copy.tracks);
    ARRAY_FREE(copy.kept_tracks);
    ARRAY_FREE(copy.flow_ends);
    buffer_free(&copy.key);
    scrubber_free(copy.scrubber);
    return sink_close(copy.sink, error) && is_read;
}

/* Each kind of event costs what it does on average; flows and counters go with their share of
 * events. */
int64_t chrome_estimate_slice(const FileSlice *slice)
{
    const Contents *contents = &slice->input->file.contents;
    const TextSizes *sizes = slice->input->state;
    int64_t all_events = 0;
    int64_t event_bytes = 0;
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        all_events += sizes->kind_counts[kind];
        event_bytes += sizes->kind_bytes[kind];
    }
    double usual = all_events ? ratio(event_bytes, all_events) : 0;
    double bytes = 0;
    for (size_t i = 0; i < slice->events.count; i++) {
        Kind kind = event_kind(slice->trace, slice->events.items[i]);
        bytes += sizes->kind_counts[kind] ? ratio(sizes->kind_bytes[kind], sizes->kind_counts[kind])
                                          : usual;
    }
    if (!trace_is_window(slice->trace)) {
        int64_t loaded = (int64_t)(slice->trace->events.count / slice->trace->sources.count);
        /* TensorFlow's duplicate lanes are not loaded, but they are written. */
        bytes *= MAX(ratio(all_events, loaded), 1);
        /* Flows, about half of the rest, go with the API calls. */
        bytes += (double)(sizes->total - sizes->fixed - event_bytes) *
                 ratio((int64_t)slice->events.count, MAX(all_events, loaded)) /
                 (slice->options->drops_api ? 2 : 1);
    }
    bytes += (double)sizes->fixed;
    if (!slice->codec)
        return (int64_t)bytes;
    /* A short text packs worse than a long one, and the first bytes hardly at all. */
    const double short_text_penalty = 1.2;
    const double start_bytes = MIN(bytes / 16, 1024);
    double packed = contents->codec
                        ? bytes * ratio(contents->size, sizes->total) * short_text_penalty
                        : bytes / slice->codec->usual_ratio;
    return (int64_t)(packed + start_bytes);
}
