/* Loads the whole, a window, or the window of some steps. Passes that keep little find its bounds.
 */
#include "load.h"

#include "gpuscope/base/limits.h"
#include "gpuscope/meaning/frameworks.h"

enum { MARGIN_GROWTH = 16 };

/* Empties the trace but for its sources, and what is known of them. */
static void restart_trace(Trace *trace)
{
    Trace fresh = {.sources = trace->sources,
                   .rank_count = trace->rank_count,
                   .has_captures = trace->has_captures,
                   .has_one_clock = trace->has_one_clock};
    memset(&trace->sources, 0, sizeof trace->sources);
    trace_free(trace);
    *trace = fresh;
}

static bool read_and_assemble(Loading *loading, const char *activity, Error *error)
{
    restart_trace(&loading->recording->trace);
    return loading_read_files(loading, activity, error) && loading_settle_sources(loading, error) &&
           loading_assemble(loading, error);
}

typedef void (*RecordUser)(void *context, uint32_t correlation, Range time);

/* Reads the calls that touch the window and pass the narrowing. The trace stays as it is. */
static bool visit_calls(const Loading *loading, KindSet kinds, Range window, Narrowing narrowing,
                        RecordUser use, void *context, Error *error)
{
    Loading pass = *loading;
    pass.demand = (Demand){kinds, NEED_LINKS};
    pass.window = window;
    pass.margin = 0;
    pass.narrowing = narrowing;
    if (!loading_read_files(&pass, "Finding launches", error) ||
        !loading_settle_sources(&pass, error))
        return false;
    for (Load *load = pass.loads; load < pass.loads + pass.recording->input_count; load++) {
        int64_t shift = load->source->shift;
        for (size_t i = 0; i < load->builders.count; i++) {
            for (size_t j = 0; j < load->builders.items[i]->count; j++) {
                const Record *record = builder_record(load->builders.items[i], j);
                if (record->kind != KIND_COUNT && record->correlation)
                    use(context, record->correlation,
                        (Range){record->start + shift, record->end + shift});
            }
        }
    }
    return true;
}

/* Only ids that are listed get a start. */
static void note_latest(void *starts, uint32_t correlation, Range time)
{
    if (time.start > number_map_get(starts, correlation, TIME_LIMIT))
        number_map_set(starts, correlation, time.start);
}

/* Widens the margin as far as the launches that are missing, if there are any further back. */
static bool widen_margin(Loading *loading, Error *error)
{
    const KindSet launchers = KINDS(KIND_API) | KINDS(KIND_OP);
    const IndexArray *lost = &loading->recording->trace.lost_launch_ids;
    int64_t loaded_from = loading->window.start - loading->margin;
    if (!lost->count || loaded_from < -FIRST_MARGIN || loading->margin > TIME_LIMIT / MARGIN_GROWTH)
        return true;
    AUTO_FREE uint64_t *ids = launch_set_new();
    AUTO(number_map_free) NumberMap starts = {0};
    for (size_t i = 0; i < lost->count; i++) {
        launch_set_add(ids, lost->items[i]);
        number_map_set(&starts, lost->items[i], -TIME_LIMIT);
    }
    bool is_read = true;
    if (number_map_get(&starts, UNKNOWN_CORRELATION, 0))
        loading->margin *= MARGIN_GROWTH;
    else
        is_read = visit_calls(loading, launchers, (Range){-TIME_LIMIT, loaded_from},
                              (Narrowing){.launches = ids, .launch_kinds = launchers}, note_latest,
                              &starts, error);
    /* An id may be another process's too. Doubling bounds the number of tries. */
    int64_t doubled = 2 * loading->margin;
    for (size_t i = 0; i < starts.values.count; i++)
        if (starts.values.items[i] > -TIME_LIMIT)
            loading->margin = MAX(
                loading->margin,
                MAX(doubled, MIN(loading->window.start - starts.values.items[i], TIME_LIMIT / 2)));
    return is_read;
}

/* A window can only be placed once time zero is known, which may take a pass that keeps no event.
 */
static bool load_window(Loading *loading, Range window, Error *error)
{
    Demand demand = loading->demand;
    loading->demand = (Demand){0, NEED_CLOCK};
    loading->window = NO_TIME;
    if (!loading->is_settled && !(loading_read_files(loading, "Finding time zero", error) &&
                                  loading_settle_sources(loading, error)))
        return false;
    loading->demand = (Demand){demand.kinds, demand.needs & ~(unsigned)NEED_CLOCK};
    loading->window = window;
    loading->margin = FIRST_MARGIN;
    for (int64_t tried = 0; tried != loading->margin;) {
        tried = loading->margin;
        if (!read_and_assemble(loading, "Loading", error) || !widen_margin(loading, error))
            return false;
    }
    return true;
}

static bool load_whole(Loading *loading, Error *error)
{
    loading->window = ALL_TIME;
    Demand asked = loading->demand;
    loading->demand = loading->if_whole;
    if (loading->recording->input_count > 1)
        loading->demand.needs |= NEED_CLOCK;
    bool is_read = read_and_assemble(loading, "Loading", error);
    loading->demand = asked;
    return is_read;
}

static void add_stretch(Narrowing *narrowing, Range time)
{
    while (narrowing->stretches.count && range_touches(ARRAY_LAST(narrowing->stretches), time))
        time = range_union(time, narrowing->stretches.items[--narrowing->stretches.count]);
    ARRAY_PUSH(narrowing->stretches, time);
}

/* Narrows to the annotated steps with these numbers, which each epoch may repeat, and to the step
 * before each, whose work theirs waits for. */
static bool narrow_to_steps(Loading *loading, const LoadOptions *options, Narrowing *narrowing,
                            Error *error)
{
    Demand demand = loading->demand;
    loading->demand = (Demand){NAMED_KINDS, NEED_PAYLOADS | NEED_CLOCK};
    loading->window = ALL_TIME;
    bool is_read = read_and_assemble(loading, "Finding the steps", error);
    loading->demand = demand;
    Steps steps = {0};
    Error found_later;
    if (is_read && steps_find(&steps, &loading->recording->trace, options->catalog.step_pattern,
                              true, -TIME_LIMIT, &found_later)) {
        for (size_t i = 0; i < steps.list.count; i++)
            if (range_holds(*options->steps, steps.list.items[i].number))
                add_stretch(narrowing, range_union(steps.list.items[i].time,
                                                   steps.list.items[i - (i > 0)].time));
    }
    narrowing->whole_kinds = steps.is_numbered_by_position ? NAMED_KINDS : 0;
    steps_free(&steps);
    restart_trace(&loading->recording->trace);
    return is_read;
}

static void note_id(void *ids, uint32_t correlation, Range time)
{
    (void)time;
    launch_set_add(ids, correlation);
}

/* Work that another process launched may have come along by its id, and has lost no launch. */
static bool keep_launched_work(Trace *trace)
{
    bool has_any = trace_count(trace, WORK_KINDS) > trace->lost_launch_ids.count;
    memset(trace->lost_launches, 0,
           bitset_words(trace->events.count) * sizeof *trace->lost_launches);
    return has_any;
}

/* Loads the host's events in the steps, and the work that those launched, whenever it ran. Steps
 * that are inferred, or that launched nothing, need the whole. */
static bool load_steps(Loading *loading, const LoadOptions *options, Error *error)
{
    Trace *trace = &loading->recording->trace;
    AUTO_FREE uint64_t *ids = launch_set_new();
    Narrowing narrowing = {.launches = ids, .launch_kinds = WORK_KINDS};
    bool is_read = narrow_to_steps(loading, options, &narrowing, error);
    bool has_work = false;
    if (is_read && narrowing.stretches.count) {
        Loading narrowed = *loading;
        narrowed.demand.needs &= ~(unsigned)NEED_CLOCK;
        narrowed.narrowing = narrowing;
        is_read = visit_calls(loading, KINDS(KIND_API), ALL_TIME, narrowing, note_id, ids, error) &&
                  read_and_assemble(&narrowed, "Loading", error);
        has_work = is_read && keep_launched_work(trace);
        trace->window = trace->extent;
    }
    ARRAY_FREE(narrowing.stretches);
    return is_read && (has_work || load_whole(loading, error));
}

static bool all_load_parts(const Recording *recording)
{
    for (size_t i = 0; i < recording->input_count; i++)
        if (!recording->inputs[i].format->loads_parts)
            return false;
    return true;
}

/* A window is loaded where that gives the same answers sooner, or where nothing more fits. */
static bool load_enough(Loading *loading, const LoadOptions *options, Error *error)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < loading->recording->input_count; i++)
        bytes += input_file_likely_size(&loading->recording->inputs[i].file);
    bool needs_surroundings = options->demand.needs & NEED_SURROUNDINGS;
    bool prefers_window = bytes >= options->whole_below && !needs_surroundings;
    bool has_calls = loading->demand.kinds & KINDS(KIND_API);
    if (options->steps && prefers_window && has_calls && all_load_parts(loading->recording))
        return load_steps(loading, options, error);
    if (range_is_all(options->window))
        return load_whole(loading, error);
    if (prefers_window)
        return load_window(loading, options->window, error);
    if (load_whole(loading, error))
        return true;
    if (!loading->listing->lacks_memory || !load_window(loading, options->window, error))
        return false;
    if (needs_surroundings)
        messages_add(&loading->listing->warnings,
                     "only the chosen window fits in memory, so figures that depend on what lies "
                     "outside it are left empty");
    return true;
}

/* The first rows of the tables end at different times. What is shown ends with the kernels', or
 * before that with the calls'. */
static void end_with_first_rows(Trace *trace)
{
    int64_t ends[KIND_COUNT] = {0};
    for (EventId event = 0; event < trace->events.count; event++)
        ends[event_kind(trace, event)] =
            MAX(ends[event_kind(trace, event)], event_end(trace, event));
    int64_t end = trace->kind_counts[KIND_KERNEL] ? ends[KIND_KERNEL] : trace->extent.end;
    trace->window.end = ends[KIND_API] > trace->work_extent.start ? MIN(end, ends[KIND_API]) : end;
}

bool passes_run(Recording *recording, const LoadOptions *options, Listing *listing, Error *error)
{
    for (size_t i = 0; i < recording->input_count; i++)
        ARRAY_PUSH(recording->trace.sources, loading_new_source(&recording->inputs[i]));
    Demand demand = demand_union(options->demand, (Demand){0});
    Demand whole = demand_union(demand, options->if_whole);
    uint64_t memory = options->memory_limit ? options->memory_limit : memory_room();
    Loading loading = {.recording = recording,
                       .listing = listing,
                       .loads = memory_zeroed(recording->input_count, sizeof(Load)),
                       .budget.limit = load_event_limit(memory),
                       .progress = options->progress,
                       .narrowing.first_rows = options->first_rows,
                       .demand = {demand.kinds & ~options->left_out, demand.needs},
                       .if_whole = {whole.kinds & ~options->left_out, whole.needs}};
    bool is_loaded = load_enough(&loading, options, error);
    for (size_t i = 0; i < recording->input_count; i++)
        load_free(&loading.loads[i]);
    memory_free(loading.loads);
    recording->trace.loaded = trace_is_window(&recording->trace) ? demand : whole;
    listing->is_too_large = listing->lacks_memory && recording->input_count > 1;
    if (is_loaded && options->first_rows)
        end_with_first_rows(&recording->trace);
    return is_loaded;
}
