/* Loads the files side by side, settles which belong to the run and how, and assembles them. */
#include "loading.h"

#include "align.h"
#include "duplicates.h"
#include "ranks.h"
#include "shared_events.h"

#include "gpuscope/base/limits.h"

/* A launch is seldom further than this before its work. If one is, the margin grows. */
#define FIRST_MARGIN (SECOND / 4)
enum { MARGIN_GROWTH = 16 };

typedef struct {
    Recording *recording;
    Listing *listing;
    Load *loads;
    Budget budget;
    Progress *progress;
    Demand demand;
    Range window; /* on the trace's clock */
    int64_t margin;
    bool lacks_memory;
} Loading;

static void run_load(void *loads, size_t index)
{
    load_run((Load *)loads + index);
}

Source loading_new_source(const Input *input)
{
    Source source = source_new(input->file.path);
    source.format = input->format->name;
    source.producer = input->format->producer;
    return source;
}

static int64_t unshift(int64_t time, int64_t shift)
{
    bool is_open_end = time <= -TIME_LIMIT || time >= TIME_LIMIT;
    return is_open_end ? CLAMP(time, -TIME_LIMIT, TIME_LIMIT)
                       : CLAMP(saturating_add(time, -shift), -TIME_LIMIT, TIME_LIMIT);
}

LoadScope loading_scope(Demand demand, Range window, int64_t margin, const Source *source)
{
    if (range_is_empty(window))
        margin = 0;
    Range gpu = {unshift(window.start, source->shift), unshift(window.end, source->shift)};
    Range host = {unshift(window.start - margin, source->shift),
                  unshift(window.end + MIN(margin, FIRST_MARGIN), source->shift)};
    return (LoadScope){.demand = demand, .gpu_window = gpu, .host_window = host};
}

/* Reads every file once more. Sources keep what earlier passes found out about them. */
static bool read_files(Loading *loading, const char *activity, Error *error)
{
    Recording *recording = loading->recording;
    size_t count = recording->input_count;
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        Source *source = &recording->trace.sources.items[i];
        load_free(&loading->loads[i]);
        loading->loads[i] = (Load){
            .input = &recording->inputs[i],
            .source = source,
            .scope = loading_scope(loading->demand, loading->window, loading->margin, source),
            .jobs = (int)(((size_t)recording->jobs + count - 1) / count),
            .progress = loading->progress};
        loading->loads[i].scope.budget = &loading->budget;
        bytes += (uint64_t)recording->inputs[i].file.contents.size;
    }
    loading->budget.used = 0;
    progress_begin(loading->progress, activity, bytes);
    parallel_for(recording->jobs, count, run_load, loading->loads);
    if (progress_cancelled(loading->progress))
        return FAIL(error, "cancelled");
    for (size_t i = 0; i < count; i++) {
        if (loading->loads[i].lacks_memory) {
            loading->lacks_memory = true;
            *error = loading->loads[i].error;
            return false;
        }
    }
    return true;
}

static bool check_all_loaded(const Loading *loading, Error *error)
{
    for (size_t i = 0; i < loading->recording->input_count; i++) {
        if (loading->loads[i].has_failed) {
            *error = loading->loads[i].error;
            return false;
        }
    }
    return true;
}

/* Closes the flagged files, and moves the others together. */
static void drop_files(Loading *loading, const bool *is_dropped)
{
    Recording *recording = loading->recording;
    Source *sources = recording->trace.sources.items;
    size_t kept = 0;
    for (size_t i = 0; i < recording->input_count; i++) {
        if (is_dropped[i]) {
            load_free(&loading->loads[i]);
            source_free(&sources[i]);
            input_close(&recording->inputs[i]);
            continue;
        }
        recording->inputs[kept] = recording->inputs[i];
        sources[kept] = sources[i];
        loading->loads[kept] = loading->loads[i];
        loading->loads[kept].input = &recording->inputs[kept];
        loading->loads[kept].source = &sources[kept];
        kept++;
    }
    recording->input_count = recording->trace.sources.count = kept;
}

/* Alone, a trace with nothing in it opens. Among others it is a rank whose recording was lost. */
static void fail_empty_files(Loading *loading)
{
    size_t count = loading->recording->input_count;
    size_t sound = 0;
    for (size_t i = 0; i < count; i++)
        sound += !loading->loads[i].has_failed && !loading->loads[i].is_empty;
    for (size_t i = 0; i < count && sound; i++) {
        Load *load = &loading->loads[i];
        if (load->is_empty && !load->source->is_slice && !strstr(load->source->path, ".slice")) {
            error_set(&load->error, "%s: it holds no events; record or copy it again",
                      load->source->path);
            load->has_failed = true;
        }
    }
}

/* A file that cannot be read makes the run partial, unless no other is left. */
static bool drop_failed_files(Loading *loading, bool *is_dropped, Error *error)
{
    size_t count = loading->recording->input_count;
    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        is_dropped[i] = loading->loads[i].has_failed;
        failures += is_dropped[i];
    }
    if (failures == count)
        return check_all_loaded(loading, error);
    for (size_t i = 0; i < count; i++)
        if (is_dropped[i])
            listing_add_unread(loading->listing, loading->loads[i].source->path,
                               loading->loads[i].error.message);
    drop_files(loading, is_dropped);
    return true;
}

/* After the first reading of the files: which of them count, as which ranks, and on what clock. */
static bool settle_sources(Loading *loading, Error *error)
{
    Trace *trace = &loading->recording->trace;
    Messages *warnings = &loading->listing->warnings;
    size_t count = loading->recording->input_count;
    bool *is_dropped = memory_zeroed(count, sizeof *is_dropped);
    fail_empty_files(loading);
    bool has_any = drop_failed_files(loading, is_dropped, error);
    if (has_any) {
        memset(is_dropped, 0, count * sizeof *is_dropped);
        duplicates_find(trace, is_dropped, warnings);
        drop_files(loading, is_dropped);
        ranks_assign(trace, warnings);
        sources_align(trace, warnings);
    }
    free(is_dropped);
    return has_any;
}

static void report_losses(Trace *trace, const Load *load)
{
    Builder sum = {0};
    for (size_t i = 0; i < load->builders.count; i++) {
        const Builder *builder = load->builders.items[i];
        sum.unmeasured += builder->unmeasured;
        sum.reversed += builder->reversed;
        sum.out_of_range += builder->out_of_range;
        sum.clipped_names += builder->clipped_names;
    }
    const struct {
        size_t count;
        const char *noun, *what;
    } losses[] = {
        {sum.unmeasured, "event", "left out: never measured (start and end are both 0)"},
        {sum.reversed, "event", "left out: the end is before the start"},
        {sum.out_of_range, "event", "left out: the time is more than 146 years from zero"},
        {sum.clipped_names, "name", "cut to 64 KiB"},
    };
    for (size_t i = 0; i < load->warnings.count; i++)
        messages_add(&trace->warnings, "%s: %s", load->input->file.path, load->warnings.items[i]);
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        if (losses[i].count)
            messages_add(&trace->warnings, "%s: %s %s", load->input->file.path,
                         format_counted((int64_t)losses[i].count, losses[i].noun).text,
                         losses[i].what);
    trace->skipped += sum.unmeasured + sum.reversed + sum.out_of_range + load->skipped;
}

void loading_take_builders(Batches *batches, Load *load, size_t source)
{
    for (size_t i = 0; i < load->builders.count; i++)
        ARRAY_PUSH(*batches, (Batch){load->builders.items[i], (uint32_t)source});
    load->builders.count = 0;
}

static bool assemble(Loading *loading, Error *error)
{
    Recording *recording = loading->recording;
    Batches batches = {0};
    shared_events_withdraw(loading->loads, recording->input_count);
    for (size_t i = 0; i < recording->input_count; i++) {
        report_losses(&recording->trace, &loading->loads[i]);
        loading_take_builders(&batches, &loading->loads[i], i);
    }
    progress_begin(loading->progress, "Indexing", 0);
    bool is_done = trace_assemble(&recording->trace, batches.items, batches.count, loading->demand,
                                  recording->jobs, error);
    recording->trace.window = loading->window;
    ARRAY_FREE(batches);
    return is_done;
}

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

/* Reads every file and keeps no event, since a window can only be placed once time zero is known.
 */
static bool survey_files(Loading *loading, Error *error)
{
    Loading survey = *loading;
    survey.demand = (Demand){0, NEED_CLOCK};
    survey.window = NO_TIME;
    return read_files(&survey, "Finding time zero", error) && settle_sources(&survey, error);
}

static bool load_window(Loading *loading, Range window, Error *error)
{
    Trace *trace = &loading->recording->trace;
    if (!survey_files(loading, error))
        return false;
    loading->window = window;
    loading->demand.needs &= ~(unsigned)NEED_CLOCK;
    for (loading->margin = FIRST_MARGIN;; loading->margin *= MARGIN_GROWTH) {
        if (!read_files(loading, "Loading", error) || !check_all_loaded(loading, error) ||
            !assemble(loading, error))
            return false;
        bool has_all_before = window.start - loading->margin < -FIRST_MARGIN ||
                              loading->margin > TIME_LIMIT / MARGIN_GROWTH;
        if (!trace->lost_launch_ids.count || !(loading->demand.kinds & KINDS(KIND_API)) ||
            has_all_before)
            return true;
        restart_trace(trace);
    }
}

static bool load_whole(Loading *loading, Error *error)
{
    loading->window = ALL_TIME;
    if (loading->recording->input_count > 1)
        loading->demand.needs |= NEED_CLOCK;
    return read_files(loading, "Loading", error) && settle_sources(loading, error) &&
           assemble(loading, error);
}

/* A window is loaded where that gives the same answers sooner, or where nothing more fits. */
static bool load_enough(Loading *loading, const LoadOptions *options, Error *error)
{
    if (range_is_all(options->window))
        return load_whole(loading, error);
    int64_t bytes = 0;
    for (size_t i = 0; i < loading->recording->input_count; i++)
        bytes += input_file_likely_size(&loading->recording->inputs[i].file);
    bool needs_surroundings = options->demand.needs & NEED_SURROUNDINGS;
    if (bytes >= options->whole_below && !needs_surroundings)
        return load_window(loading, options->window, error);
    if (load_whole(loading, error))
        return true;
    if (!loading->lacks_memory || !load_window(loading, options->window, error))
        return false;
    if (needs_surroundings)
        messages_add(&loading->listing->warnings,
                     "only the chosen window fits in memory, so figures that depend on what lies "
                     "outside it are left empty");
    return true;
}

bool loading_run(Recording *recording, const LoadOptions *options, Listing *listing, Error *error)
{
    for (size_t i = 0; i < recording->input_count; i++)
        ARRAY_PUSH(recording->trace.sources, loading_new_source(&recording->inputs[i]));
    Demand demand = demand_union(options->demand, (Demand){0});
    uint64_t memory = options->memory_limit ? options->memory_limit : memory_available();
    Loading loading = {.recording = recording,
                       .listing = listing,
                       .loads = memory_zeroed(recording->input_count, sizeof(Load)),
                       .budget.limit = load_event_limit(memory),
                       .progress = options->progress,
                       .demand = {demand.kinds & ~options->left_out, demand.needs}};
    bool is_loaded = load_enough(&loading, options, error);
    for (size_t i = 0; i < recording->input_count; i++)
        load_free(&loading.loads[i]);
    free(loading.loads);
    recording->trace.loaded = demand;
    return is_loaded;
}
