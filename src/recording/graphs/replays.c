/* Lists the replays of a trace, chooses a match for each, and says what could not be named. Replays
 * that are alike are matched once, so the time is linear in the trace. */
#include "graphs.h"

#include "gpuscope/meaning/frameworks.h"

/* What is known of all the replays that have the same kernels and size. */
typedef struct {
    GraphMatches matches;
    ARRAY(uint8_t) certainties; /* for each kernel, where it is open which match is right */
    bool is_matched;
} ReplayKind;

typedef struct {
    Trace *trace;
    const Catalog *catalog;
    GraphSet set;
    ARRAY(GraphReplay) replays; /* by GPU, then start */
    IndexArray kind_numbers;    /* for each replay */
    ARRAY(ReplayKind) kinds;
    const GraphMatch **chosen; /* for each replay; NULL while that is open */
} GraphNaming;

/* A new bitset of the names of calls that pass a test; NULL if there is none. */
static uint64_t *find_names(const Trace *trace, bool (*passes)(Text call))
{
    uint64_t *names = NULL;
    for (NameId name = 0; name < names_count(&trace->names); name++) {
        if (!passes(text_of(trace_text(trace, name))))
            continue;
        names = names ? names : bitset_new(names_count(&trace->names));
        bitset_add(names, name);
    }
    return names;
}

static GraphReplay start_replay(const GraphNaming *naming, uint32_t gpu, EventId launch)
{
    const Steps *steps = catalog_steps(naming->catalog);
    uint32_t step =
        steps_of_event(steps, naming->trace, event_track(naming->trace, launch), launch);
    return (GraphReplay){.launch = launch,
                         .gpu = gpu,
                         .size = step == NO_STEP ? 0 : steps->list.items[step].serving.tokens};
}

static void add_work(GraphNaming *naming, GraphReplay *replay, EventId work, uint32_t *known_names)
{
    const Trace *trace = naming->trace;
    NameId name = trace->events.name[work];
    if (event_kind(trace, work) != KIND_KERNEL) {
        ARRAY_PUSH(replay->transfers, work);
        return;
    }
    GraphNode node = graph_node(&naming->set, trace, work, known_names[name] ? 0 : name);
    node.name = known_names[name] = MAX(known_names[name], node.name);
    if (replay->kernels.count && ARRAY_LAST(replay->kernels).event + 1 != work)
        replay->has_branches |=
            event_row(trace, ARRAY_LAST(replay->kernels).event) != event_row(trace, work);
    ARRAY_PUSH(replay->kernels, node);
}

static void list_replays(GraphNaming *naming, const uint64_t *launch_names)
{
    Trace *trace = naming->trace;
    AUTO_FREE uint32_t *known_names =
        memory_zeroed(names_count(&trace->names), sizeof *known_names);
    for (uint32_t gpu = 0; gpu < trace->gpus.count; gpu++) {
        const Gpu *own = &trace->gpus.items[gpu];
        size_t first = naming->replays.count;
        NumberMap places = {0};
        for (const EventId *work = own->work; work < own->work + own->work_count; work++) {
            EventId launch = event_link(trace, *work);
            if (launch == NO_EVENT || !bitset_has(launch_names, trace->events.name[launch]) ||
                event_kind(trace, *work) == KIND_GRAPH)
                continue;
            if (number_map_get(&places, launch, -1) < 0) {
                number_map_set(&places, launch, (int64_t)naming->replays.count);
                ARRAY_PUSH(naming->replays, start_replay(naming, gpu, launch));
            }
            add_work(naming, &naming->replays.items[number_map_get(&places, launch, 0)], *work,
                     known_names);
        }
        if (naming->replays.count > first)
            naming->replays.items[first].is_at_edge = ARRAY_LAST(naming->replays).is_at_edge = true;
        number_map_free(&places);
    }
}

static void sort_into_kinds(GraphNaming *naming)
{
    AUTO(interner_free) Interner keys = {0};
    AUTO_FREE NumberArray key = {0};
    FOR_EACH (const GraphReplay, replay, naming->replays) {
        key.count = 0;
        ARRAY_PUSH(key, replay->size);
        ARRAY_PUSH(key, replay->is_at_edge * 2 + replay->has_branches);
        for (size_t i = 0; i < replay->kernels.count; i++)
            ARRAY_PUSH(key, (int64_t)((uint64_t)replay->kernels.items[i].name << 32 |
                                      replay->kernels.items[i].geometry));
        ARRAY_PUSH(naming->kind_numbers,
                   interner_add(&keys, key.items, key.count * sizeof(int64_t)));
    }
    ARRAY_EXTEND(naming->kinds, interner_count(&keys));
}

/* A second round is for cut replays of graphs that have learnt their kernels' names meanwhile. */
static void match_kinds(GraphNaming *naming)
{
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < naming->replays.count; i++) {
            ReplayKind *kind = &naming->kinds.items[naming->kind_numbers.items[i]];
            if (!kind->is_matched && naming->replays.items[i].kernels.count)
                kind->matches =
                    graph_set_match(&naming->set, &naming->replays.items[i], naming->catalog);
            kind->is_matched = true;
        }
        for (size_t i = 0; i < naming->kinds.count; i++)
            naming->kinds.items[i].is_matched = naming->kinds.items[i].matches.count;
    }
}

/* The match that was captured next to a neighbour's, in the direction 1 or -1; or NULL. */
static const GraphMatch *match_beside(const GraphMatches *matches, const GraphMatch *neighbour,
                                      int direction)
{
    const CapturedGraph *graph = neighbour->graph;
    for (size_t i = 0; i < matches->count; i++) {
        const GraphMatch *match = &matches->items[direction > 0 ? i : matches->count - 1 - i];
        bool is_further = direction > 0 ? match->extent.start > neighbour->extent.end
                                        : match->extent.end < neighbour->extent.start;
        /* A replay that is cut has the end of its graph that meets its neighbour. */
        bool meets = direction > 0 ? !match->extent.start
                                   : (size_t)match->extent.end + 1 == match->graph->kernels.count;
        if (graph->is_eager
                ? match->graph == graph && is_further
                : match->graph - graph == direction && meets && match->graph->file == graph->file &&
                      match->graph->size == graph->size)
            return match;
    }
    return NULL;
}

/* The pieces of a model are alike, and are replayed in the order of their capture. */
static void choose_matches(GraphNaming *naming, int direction)
{
    size_t count = naming->replays.count;
    for (size_t turn = 0; turn < count; turn++) {
        size_t i = direction > 0 ? turn : count - 1 - turn;
        size_t last = direction > 0 ? i - 1 : i + 1;
        const GraphMatches *matches = &naming->kinds.items[naming->kind_numbers.items[i]].matches;
        if (matches->count == 1)
            naming->chosen[i] = matches->items;
        else if (!naming->chosen[i] && turn && naming->chosen[last] &&
                 naming->replays.items[last].gpu == naming->replays.items[i].gpu)
            naming->chosen[i] = match_beside(matches, naming->chosen[last], direction);
    }
}

static bool all_agree(const GraphMatches *matches, size_t kernel, Certainty certainty)
{
    uint64_t first = 0;
    FOR_EACH (const GraphMatch, match, *matches) {
        uint32_t place = match->places.items[kernel];
        if (place == NO_NODE)
            return false;
        uint64_t signature =
            scopes_signature(match->graph, match->graph->kernels.items[place].event, certainty);
        if (match > matches->items && signature != first)
            return false;
        first = signature;
    }
    return true;
}

static Certainty common_certainty(ReplayKind *kind, size_t kernel)
{
    while (kind->certainties.count <= kernel) {
        Certainty certainty = KNOWS_ALL;
        while (certainty && !all_agree(&kind->matches, kind->certainties.count, certainty))
            certainty--;
        ARRAY_PUSH(kind->certainties, (uint8_t)certainty);
    }
    return (Certainty)kind->certainties.items[kernel];
}

/* Copies and fills have no names to go by, and one of no bytes makes no node. */
static void name_transfers(Trace *trace, const GraphReplay *replay, const CapturedGraph *graph)
{
    bool is_whole = graph->kernels.count == replay->kernels.count &&
                    graph->transfers.count == replay->transfers.count;
    for (size_t i = 0; i < replay->transfers.count && is_whole; i++)
        scopes_lend(trace, graph, graph->transfers.items[i], replay->transfers.items[i], KNOWS_ALL);
}

static void name_replay(GraphNaming *naming, size_t index)
{
    const GraphReplay *replay = &naming->replays.items[index];
    ReplayKind *kind = &naming->kinds.items[naming->kind_numbers.items[index]];
    const GraphMatch *chosen = naming->chosen[index];
    const GraphMatch *match = chosen ? chosen : kind->matches.items;
    for (size_t i = 0; i < replay->kernels.count; i++) {
        EventId kernel = replay->kernels.items[i].event;
        int64_t time = naming->trace->events.duration[kernel];
        Certainty certainty = KNOWS_NOTHING;
        if (match && match->places.items[i] != NO_NODE)
            certainty = chosen ? KNOWS_ALL : common_certainty(kind, i);
        if (certainty)
            scopes_lend(naming->trace, match->graph,
                        match->graph->kernels.items[match->places.items[i]].event, kernel,
                        certainty);
        else
            naming->trace->unnamed_replay_time =
                saturating_add(naming->trace->unnamed_replay_time, time);
    }
    if (chosen)
        name_transfers(naming->trace, replay, chosen->graph);
}

static void warn_of_unnamed(const GraphNaming *naming, const char *path)
{
    int64_t unmatched = 0;
    int64_t open = 0;
    int64_t size = 0;
    for (size_t i = 0; i < naming->replays.count; i++) {
        const GraphReplay *replay = &naming->replays.items[i];
        bool has_match = naming->kinds.items[naming->kind_numbers.items[i]].matches.count;
        unmatched += !has_match && replay->kernels.count;
        open += has_match && !naming->chosen[i];
        size = !has_match && !size ? replay->size : size;
    }
    Messages *warnings = &naming->trace->warnings;
    if (unmatched)
        messages_add(
            warnings,
            "%s: no capture in it fits %lld of the %s%s, so their kernels have no "
            "operators; record the capture of the same model and batch size",
            path, (long long)unmatched,
            format_counted((int64_t)naming->replays.count, "graph replay").text,
            size ? format_text(", such as one of %s", format_counted(size, "token").text).text
                 : "");
    if (open)
        messages_add(warnings,
                     "%s: %s could be of several captures or layers, and got only what is the same "
                     "in all",
                     path, format_counted(open, "graph replay").text);
}

static void name_replays(GraphNaming *naming)
{
    sort_into_kinds(naming);
    match_kinds(naming);
    naming->chosen = memory_zeroed(naming->replays.count, sizeof(const GraphMatch *));
    choose_matches(naming, 1);
    choose_matches(naming, -1);
    for (size_t i = 0; i < naming->replays.count; i++)
        name_replay(naming, i);
}

/* vLLM and SGLang write captures into a folder beside their traces. */
static void find_capture_folder(Buffer *path, const char *trace, Messages *read_paths)
{
    static const char *const names[] = {"capture_traces", "graph_capture_profile"};
    const char *slash = strrchr(trace, '/');
    for (size_t i = 0; i < COUNT_OF(names) && !path->length; i++) {
        buffer_printf(path, "%.*s%s", slash ? (int)(slash + 1 - trace) : 0, trace, names[i]);
        messages_add_raw(read_paths, path->bytes);
        if (!file_has_type(path->bytes, S_IFDIR))
            buffer_truncate(path, 0);
    }
}

static void note_captures(Messages *read_paths, const char *path)
{
    Error found_later;
    messages_add_raw(read_paths, path);
    if (file_has_type(path, S_IFDIR))
        file_list_directory(path, read_paths, &found_later);
}

/* Sets `path` to where captures were looked for, unless that is only the trace itself. A window of
 * a file may lack the captures that its whole has. */
static bool find_captures(GraphNaming *naming, Recording *recording, const LoadOptions *options,
                          Buffer *path, Error *error)
{
    const char *own = recording->inputs->file.path;
    uint64_t *capturing = find_names(naming->trace, framework_begins_capture);
    if (options->capture) {
        buffer_add(path, options->capture);
    } else if (capturing && trace_is_window(naming->trace) && file_has_type(own, S_IFREG)) {
        buffer_add(path, own);
    } else {
        find_capture_folder(path, own, &recording->read_paths);
    }
    if (path->length)
        note_captures(&recording->read_paths, path->bytes);
    if (capturing)
        graph_set_add(&naming->set, recording, false, false);
    memory_free(capturing);
    AUTO(number_map_free) NumberMap seen = {0};
    AUTO_FREE NumberArray sizes = {0};
    FOR_EACH (const GraphReplay, replay, naming->replays) {
        if (!number_map_get(&seen, replay->size, 0))
            ARRAY_PUSH(sizes, replay->size);
        number_map_set(&seen, replay->size, 1);
    }
    bool is_open =
        !path->length || graph_set_open(&naming->set, path->bytes, &sizes, options, error);
    recording->lacks_captures = !is_open;
    if (!is_open && !options->capture)
        messages_add(&naming->trace->warnings, "%s", error->message);
    return is_open || !options->capture;
}

static void naming_free(GraphNaming *naming)
{
    for (size_t i = 0; i < naming->replays.count; i++) {
        ARRAY_FREE(naming->replays.items[i].kernels);
        ARRAY_FREE(naming->replays.items[i].transfers);
    }
    for (size_t i = 0; i < naming->kinds.count; i++) {
        graph_matches_free(&naming->kinds.items[i].matches);
        ARRAY_FREE(naming->kinds.items[i].certainties);
    }
    ARRAY_FREE(naming->replays);
    ARRAY_FREE(naming->kind_numbers);
    ARRAY_FREE(naming->kinds);
    memory_free((void *)naming->chosen);
    graph_set_free(&naming->set);
}

bool graphs_name_replays(Recording *recording, const LoadOptions *options, Error *error)
{
    Trace *trace = &recording->trace;
    if (trace->digested || !demand_covers(trace->loaded, (Demand)LINKED_DEMAND(0, 0)))
        return true;
    GraphNaming naming = {.trace = trace, .catalog = &recording->catalog};
    uint64_t *launch_names = find_names(trace, framework_launches_graph);
    if (launch_names)
        list_replays(&naming, launch_names);
    memory_free(launch_names);
    AUTO(buffer_free) Buffer path = {0};
    bool is_done =
        !naming.replays.count || find_captures(&naming, recording, options, &path, error);
    if (is_done && naming.replays.count)
        name_replays(&naming);
    if (is_done && path.length)
        warn_of_unnamed(&naming, path.bytes);
    if (options->capture && !naming.replays.count && !trace_is_window(trace))
        messages_add(&trace->warnings,
                     "%s: not used, since the trace has no kernel of a replayed "
                     "graph",
                     options->capture);
    naming_free(&naming);
    if (!is_done || !trace->events.captured_count)
        return is_done;
    catalog_free(&recording->catalog);
    return catalog_build(&recording->catalog, trace, options->catalog, error);
}
