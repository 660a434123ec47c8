/* Loads the files side by side, settles which belong to the run and how, and assembles them. */
#include "load.h"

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
    return (LoadScope){
        .demand = demand, .gpu_window = gpu, .host_window = host, .shift = source->shift};
}

bool loading_read_files(Loading *loading, const char *activity, Error *error)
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
        loading->loads[i].scope.narrowing = loading->narrowing;
        bytes += (uint64_t)recording->inputs[i].file.contents.size;
    }
    loading->budget.used = 0;
    progress_begin(loading->progress, activity, bytes);
    parallel_for(recording->jobs, count, run_load, loading->loads);
    if (progress_cancelled(loading->progress))
        return FAIL(error, "cancelled");
    for (size_t i = 0; i < count; i++) {
        if (loading->loads[i].lacks_memory) {
            loading->listing->lacks_memory = true;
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

bool loading_settle_sources(Loading *loading, Error *error)
{
    if (loading->is_settled)
        return check_all_loaded(loading, error);
    loading->is_settled = true;
    Trace *trace = &loading->recording->trace;
    Messages *warnings = &loading->listing->warnings;
    size_t count = loading->recording->input_count;
    AUTO_FREE bool *is_dropped = memory_zeroed(count, sizeof *is_dropped);
    fail_empty_files(loading);
    bool has_any = drop_failed_files(loading, is_dropped, error);
    if (has_any) {
        memset(is_dropped, 0, count * sizeof *is_dropped);
        duplicates_find(trace, is_dropped, warnings);
        drop_files(loading, is_dropped);
        ranks_assign(trace, warnings);
        has_any = sources_align(trace, warnings, error);
    }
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

bool loading_assemble(Loading *loading, Error *error)
{
    Recording *recording = loading->recording;
    AUTO_FREE Batches batches = {0};
    shared_events_withdraw(loading->loads, recording->input_count);
    for (size_t i = 0; i < recording->input_count; i++) {
        report_losses(&recording->trace, &loading->loads[i]);
        loading_take_builders(&batches, &loading->loads[i], i);
    }
    progress_begin(loading->progress, "Indexing", 0);
    bool is_done = trace_assemble(&recording->trace, batches.items, batches.count, loading->demand,
                                  recording->jobs, error);
    recording->trace.window = loading->window;
    return is_done;
}
