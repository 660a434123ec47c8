/* Loads the files side by side and assembles them into one trace. */
#include "gpuscope/recording/recording.h"

#include "align.h"
#include "gpuscope/formats/registry.h"
#include "inputs.h"

/* A launch is seldom further than this before its work. If one is, the margin grows. */
#define FIRST_MARGIN (SECOND / 4)
enum { MARGIN_GROWTH = 16 };

typedef struct {
    Recording *recording;
    Load *loads;
    Budget budget;
    Progress *progress;
    Demand demand;
    Range window; /* on the trace's clock */
    int64_t margin;
} Loading;

static void run_load(void *loads, size_t index)
{
    load_run((Load *)loads + index);
}

static Source new_source(const Input *input)
{
    return (Source){.path = memory_copy_text(input->file.path),
                    .format = input->format->name,
                    .producer = input->format->producer,
                    .rank = -1,
                    .step = -1,
                    .zero = TIME_LIMIT,
                    .extent = NO_TIME};
}

static int64_t unshift(int64_t time, int64_t shift)
{
    bool is_open_end = time <= -TIME_LIMIT || time >= TIME_LIMIT;
    return is_open_end ? CLAMP(time, -TIME_LIMIT, TIME_LIMIT)
                       : CLAMP(saturating_add(time, -shift), -TIME_LIMIT, TIME_LIMIT);
}

static LoadScope scope_for(Loading *loading, const Source *source)
{
    Range window = loading->window;
    int64_t margin = range_is_empty(window) ? 0 : loading->margin;
    Range host = {unshift(window.start - margin, source->shift),
                  unshift(window.end + MIN(margin, FIRST_MARGIN), source->shift)};
    return (LoadScope){loading->demand,
                       {unshift(window.start, source->shift), unshift(window.end, source->shift)},
                       host,
                       &loading->budget};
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
        loading->loads[i] = (Load){.input = &recording->inputs[i],
                                   .source = source,
                                   .scope = scope_for(loading, source),
                                   .jobs = (int)(((size_t)recording->jobs + count - 1) / count),
                                   .progress = loading->progress};
        bytes += (uint64_t)recording->inputs[i].file.contents.size;
    }
    loading->budget.used = 0;
    progress_begin(loading->progress, activity, bytes);
    parallel_for(recording->jobs, count, run_load, loading->loads);
    if (progress_cancelled(loading->progress))
        return FAIL(error, "cancelled");
    for (size_t i = 0; i < count; i++) {
        if (loading->loads[i].has_failed) {
            *error = loading->loads[i].error;
            return false;
        }
    }
    return true;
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

static void take_builders(Batches *batches, Load *load, size_t source)
{
    for (size_t i = 0; i < load->builders.count; i++)
        ARRAY_PUSH(*batches, (Batch){load->builders.items[i], (uint32_t)source});
    load->builders.count = 0;
}

static bool assemble(Loading *loading, Error *error)
{
    Recording *recording = loading->recording;
    Batches batches = {0};
    for (size_t i = 0; i < recording->input_count; i++) {
        report_losses(&recording->trace, &loading->loads[i]);
        take_builders(&batches, &loading->loads[i], i);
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
                   .has_one_clock = trace->has_one_clock};
    memset(&trace->sources, 0, sizeof trace->sources);
    trace_free(trace);
    *trace = fresh;
}

static bool load_window(Loading *loading, Messages *warnings, Error *error)
{
    Trace *trace = &loading->recording->trace;
    Loading survey = {.recording = loading->recording,
                      .loads = loading->loads,
                      .progress = loading->progress,
                      .demand = {0, NEED_CLOCK},
                      .window = NO_TIME,
                      .budget.limit = loading->budget.limit};
    if (!read_files(&survey, "Finding time zero", error))
        return false;
    sources_align(trace, warnings);
    loading->demand.needs &= ~(unsigned)NEED_CLOCK;
    for (loading->margin = FIRST_MARGIN;; loading->margin *= MARGIN_GROWTH) {
        if (!read_files(loading, "Loading", error) || !assemble(loading, error))
            return false;
        bool has_all_before = loading->window.start - loading->margin < -FIRST_MARGIN ||
                              loading->margin > TIME_LIMIT / MARGIN_GROWTH;
        if (!trace->unlaunched_count || !(loading->demand.kinds & KINDS(KIND_API)) ||
            has_all_before)
            return true;
        restart_trace(trace);
    }
}

static bool load_whole(Loading *loading, Messages *warnings, Error *error)
{
    loading->window = ALL_TIME;
    if (loading->recording->input_count > 1)
        loading->demand.needs |= NEED_CLOCK;
    if (!read_files(loading, "Loading", error))
        return false;
    sources_align(&loading->recording->trace, warnings);
    return assemble(loading, error);
}

static void free_loads(Load *loads, size_t count)
{
    for (size_t i = 0; i < count; i++)
        load_free(&loads[i]);
    free(loads);
}

bool recording_open(Recording *recording, const char *const *paths, size_t count,
                    const LoadOptions *options, Error *error)
{
    Inputs inputs = {0};
    bool is_open = inputs_open(&inputs, paths, count, options->progress, error);
    *recording = (Recording){
        .inputs = inputs.items, .input_count = inputs.count, .jobs = MAX(options->jobs, 1)};
    if (!is_open)
        return false;
    int64_t bytes = 0;
    for (size_t i = 0; i < inputs.count; i++) {
        ARRAY_PUSH(recording->trace.sources, new_source(&inputs.items[i]));
        bytes += input_file_likely_size(&inputs.items[i].file);
    }
    Demand demand = demand_union(options->demand, (Demand){0});
    uint64_t memory = options->memory_limit ? options->memory_limit : memory_available();
    Loading loading = {.recording = recording,
                       .loads = memory_zeroed(inputs.count, sizeof(Load)),
                       .budget.limit = load_event_limit(memory),
                       .progress = options->progress,
                       .demand = {demand.kinds & ~options->left_out, demand.needs},
                       .window = options->window};
    Messages warnings = {0};
    bool is_whole = range_is_all(options->window) || bytes < options->whole_below;
    is_open =
        is_whole ? load_whole(&loading, &warnings, error) : load_window(&loading, &warnings, error);
    for (size_t i = 0; i < warnings.count; i++)
        messages_add_raw(&recording->trace.warnings, warnings.items[i]);
    messages_free(&warnings);
    free_loads(loading.loads, inputs.count);
    recording->trace.loaded = demand;
    return is_open &&
           catalog_build(&recording->catalog, &recording->trace, options->catalog, error);
}

void recording_close(Recording *recording)
{
    for (size_t i = 0; i < recording->input_count; i++)
        input_close(&recording->inputs[i]);
    free(recording->inputs);
    catalog_free(&recording->catalog);
    trace_free(&recording->trace);
    *recording = (Recording){0};
}

/* Reads a file and keeps no event of it. */
static Source survey(Input *input, Demand demand, int jobs, Progress *progress)
{
    Source source = new_source(input);
    Load load = {.input = input,
                 .source = &source,
                 .scope = {demand, NO_TIME, NO_TIME, NULL},
                 .jobs = jobs,
                 .progress = progress};
    load_run(&load);
    load_free(&load);
    free(source.path);
    source.path = NULL;
    return source;
}

int64_t input_find_zero(Input *input, int jobs)
{
    return survey(input, (Demand){0, NEED_CLOCK}, jobs, NULL).zero;
}

Range recording_full_extent(Recording *recording, Progress *progress)
{
    Range full = recording->trace.extent;
    for (size_t i = 0; i < recording->input_count && !range_is_all(recording->trace.window); i++) {
        Range extent =
            survey(&recording->inputs[i], (Demand){ALL_KINDS, 0}, recording->jobs, progress).extent;
        int64_t shift = recording->trace.sources.items[i].shift;
        if (!range_is_empty(extent))
            full = range_union(full, (Range){saturating_add(extent.start, shift),
                                             saturating_add(extent.end, shift)});
    }
    return full;
}

bool recording_describe(const Recording *recording, EventId event, Description *description,
                        Error *error)
{
    Locator locator = recording->trace.events.locator[event];
    const Input *input = &recording->inputs[locator_source(locator)];
    bool is_read = input->format->describe(input, locator_position(locator), description, error);
    if (input_file_check_unchanged(&input->file, error) && is_read)
        return true;
    properties_free(&description->notable);
    properties_free(&description->stored);
    return false;
}

bool recording_read_counters(const Recording *recording, Batches *batches, Progress *progress,
                             Error *error)
{
    Loading loading = {.demand = {0, NEED_COUNTERS},
                       .window = recording->trace.window,
                       .budget.limit = SIZE_MAX / BYTES_PER_EVENT};
    for (size_t i = 0; i < recording->input_count; i++) {
        Source source = recording->trace.sources.items[i];
        if (!source.has_unloaded_counters)
            continue;
        Load load = {.input = &recording->inputs[i],
                     .source = &source,
                     .scope = scope_for(&loading, &source),
                     .jobs = recording->jobs,
                     .progress = progress};
        progress_begin(progress, "Loading counters", (uint64_t)load.input->file.contents.size);
        bool is_read = load.input->format->load_counters(&load) &&
                       input_file_check_unchanged(&load.input->file, &load.error);
        take_builders(batches, &load, i);
        *error = load.error;
        load_free(&load);
        if (!is_read)
            return false;
    }
    return true;
}

void recording_add_counters(Recording *recording, Batches *batches)
{
    trace_add_counters(&recording->trace, batches->items, batches->count);
    for (size_t i = 0; i < recording->input_count; i++)
        recording->trace.sources.items[i].has_unloaded_counters = false;
    batches_free(batches);
}

void batches_free(Batches *batches)
{
    for (size_t i = 0; i < batches->count; i++)
        builder_free(batches->items[i].builder);
    ARRAY_FREE(*batches);
}
