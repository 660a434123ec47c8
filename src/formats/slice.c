/* Writes a planned slice: every file beside its destination first, and only then all in place. */
#include <errno.h>
#include <unistd.h>

#include "gpuscope/base/escape.h"
#include "gpuscope/base/sort.h"
#include "slice_paths.h"

typedef struct {
    const Recording *recording;
    Cut *cuts;
    Output *outputs;
    Error *errors;
    int64_t *sizes, *zeros;
    bool *successes;
    Messages paths;
} Writing;

static int compare_locators(const void *context, uint32_t first, uint32_t second)
{
    const Locator *locators = context;
    return COMPARE(locators[first], locators[second]);
}

static int compare_positions(const void *first, const void *second)
{
    return COMPARE(*(const int64_t *)first, *(const int64_t *)second);
}

static void list_positions(Cut *cut)
{
    const Trace *trace = cut->trace;
    sort_indexes(cut->events.items, cut->events.count, compare_locators, trace->events.locator);
    for (size_t i = 0; i < cut->events.count; i++)
        ARRAY_PUSH(cut->positions,
                   (int64_t)locator_position(trace->events.locator[cut->events.items[i]]));
    size_t own_count = cut->positions.count;
    for (size_t i = 0; i < trace->companions.count && own_count; i++) {
        const Companion *companion = &trace->companions.items[i];
        if (locator_source(companion->event) != cut->source)
            continue;
        int64_t position = (int64_t)locator_position(companion->event);
        size_t index = sort_count_below(cut->positions.items, own_count, position);
        if (index < own_count && cut->positions.items[index] == position)
            ARRAY_PUSH(cut->positions, (int64_t)locator_position(companion->other));
    }
    if (cut->positions.count > own_count)
        ARRAY_SORT(cut->positions, compare_positions);
}

static Cut *make_cuts(const Recording *recording, const SlicePlan *plan,
                      const SliceOptions *options)
{
    const Trace *trace = &recording->trace;
    Cut *cuts = memory_allocate(recording->input_count, sizeof *cuts);
    for (uint32_t i = 0; i < recording->input_count; i++) {
        int64_t shift = trace->sources.items[i].shift;
        Range window = {saturating_add(plan->window.start, -shift),
                        saturating_add(plan->window.end, -shift)};
        cuts[i] = (Cut){.trace = trace,
                        .input = &recording->inputs[i],
                        .source = i,
                        .plan = plan,
                        .options = options,
                        .window = window};
    }
    size_t count = trace->events.count;
    for (size_t event = bitset_next(plan->kept, 0, count); event < count;
         event = bitset_next(plan->kept, event + 1, count))
        ARRAY_PUSH(cuts[locator_source(trace->events.locator[event])].events, (EventId)event);
    return cuts;
}

static void free_cuts(Cut *cuts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ARRAY_FREE(cuts[i].events);
        ARRAY_FREE(cuts[i].positions);
    }
    free(cuts);
}

static bool is_compressed(const Cut *cut, const char *path)
{
    bool keeps_form = strcmp(path, "-") == 0 || cut->options->in_place;
    return text_ends(text_of(path), ".gz") ||
           (keeps_form && cut->input->is_gzip && !cut->options->as_chrome);
}

int64_t slice_estimate(const Recording *recording, const SlicePlan *plan,
                       const SliceOptions *options)
{
    Messages paths = {0};
    slice_destinations(recording, options, &paths);
    Cut *cuts = make_cuts(recording, plan, options);
    int64_t bytes = 0;
    for (size_t i = 0; i < recording->input_count; i++) {
        cuts[i].compresses = is_compressed(&cuts[i], paths.items[i]);
        if (options->as_chrome)
            bytes += chrome_export_estimate(&cuts[i]);
        else if (cuts[i].input->format->estimate_slice)
            bytes += cuts[i].input->format->estimate_slice(&cuts[i]);
    }
    free_cuts(cuts, recording->input_count);
    messages_free(&paths);
    return bytes;
}

/* Opens what was written, which also proves that it opens, to find where its own time starts. */
static int64_t find_written_zero(const Cut *cut, int jobs)
{
    if (cut->options->as_chrome)
        return chrome_export_zero(cut);
    Input written;
    Error ignored;
    int64_t zero = input_adopt(&written, cut->output->descriptor, "-", NULL, &ignored)
                       ? input_find_zero(&written, jobs)
                       : TIME_LIMIT;
    input_close(&written);
    return zero == TIME_LIMIT ? zero
                              : saturating_add(zero, cut->trace->sources.items[cut->source].shift);
}

static bool write_cut(Writing *writing, size_t index, Error *error)
{
    Cut *cut = &writing->cuts[index];
    const char *path = writing->paths.items[index];
    const Input *input = cut->input;
    mode_t mode = S_ISREG(input->original.st_mode)
                      ? (input->original.st_mode & 0666) | S_IRUSR | S_IWUSR
                      : 0600;
    if (S_ISREG(input->original.st_mode) && !(input->original.st_mode & S_IWUSR))
        mode &= ~(mode_t)S_IWUSR;
    cut->output = &writing->outputs[index];
    cut->compresses = is_compressed(cut, path);
    if (!output_open(cut->output, path, mode, cut->options->force || cut->options->in_place, error))
        return false;
    list_positions(cut);
    bool is_written = cut->options->as_chrome ? chrome_export(cut, error)
                                              : input->format->write_slice(cut, error);
    if (progress_cancelled(cut->progress))
        return FAIL(error, "cancelled; nothing was changed");
    if (!input_check_unchanged(input, error) || !is_written)
        return false;
    struct stat status;
    writing->sizes[index] = fstat(cut->output->descriptor, &status) == 0 ? status.st_size : 0;
    writing->zeros[index] =
        find_written_zero(cut, writing->recording->input_count > 1 ? 1 : writing->recording->jobs);
    return output_finish(cut->output, error);
}

/* Every rank gets a file, but a step that is not selected does not. */
static bool is_left_out(const Cut *cut)
{
    return cut->trace->sources.items[cut->source].step >= 0 && !cut->events.count;
}

static void run_cut(void *context, size_t index)
{
    Writing *writing = context;
    writing->successes[index] =
        is_left_out(&writing->cuts[index]) || write_cut(writing, index, &writing->errors[index]);
}

static bool write_and_commit(Writing *writing, Progress *progress, SliceResult *result,
                             Error *error)
{
    const Recording *recording = writing->recording;
    uint64_t total = 0;
    for (size_t i = 0; i < recording->input_count; i++) {
        total += (uint64_t)recording->inputs[i].opened.st_size;
        writing->cuts[i].progress = progress;
    }
    progress_begin(progress, "Writing", total);
    parallel_for(recording->jobs, recording->input_count, run_cut, writing);
    /* Writing takes a while, in which a source that is to be replaced can change. */
    const SliceOptions *options = writing->cuts->options;
    if (options->in_place && !slice_check_destinations(recording, options, &writing->paths, error))
        return false;
    for (size_t i = 0; i < recording->input_count; i++) {
        if (!writing->successes[i]) {
            *error = writing->errors[i];
            return false;
        }
    }
    if (progress_cancelled(progress))
        return FAIL(error, "cancelled; nothing was changed");
    for (size_t i = 0; i < recording->input_count; i++) {
        if (is_left_out(&writing->cuts[i]))
            continue;
        if (!output_commit(&writing->outputs[i], error))
            return false;
        result->bytes += writing->sizes[i];
        result->zero = MIN(result->zero, writing->zeros[i]);
    }
    return true;
}

void slice_add_report(Buffer *out, const SliceResult *result, size_t event_count)
{
    buffer_add(out, "wrote ");
    escape_for_terminal(out, strcmp(result->path, "-") == 0 ? TEXT("standard output")
                                                            : text_of(result->path));
    buffer_printf(out, " (%s, %s)", format_bytes(result->bytes).text,
                  format_counted((int64_t)event_count, "event").text);
    if (result->zero)
        buffer_printf(out, "; its time 0 is %s in the source",
                      format_time_argument(result->zero).text);
}

bool slice_refuse_empty(Range extent, Error *error)
{
    if (range_is_empty(extent))
        return FAIL(error, "the trace has no events, so there is nothing to write");
    return FAIL(error,
                "the selection has no events, so nothing was written; the trace runs from %s to %s",
                format_time_argument(extent.start).text, format_time_argument(extent.end).text);
}

static bool check_sources(const Recording *recording, const SliceOptions *options, Error *error)
{
    for (size_t i = 0; i < recording->input_count; i++) {
        const Input *input = &recording->inputs[i];
        if (trace_is_untimed(&recording->trace) || !input->format->write_slice)
            return FAIL(
                error,
                "%s: this report has no timestamps, so there is nothing to cut; copy it as it is",
                input->path);
        if (options->in_place && options->as_chrome)
            return FAIL(error,
                        "%s: a trace is not replaced by another format; name the output with -o",
                        input->path);
        if (input->format->schema && recording->trace.sources.items[i].is_partial &&
            !options->as_chrome)
            return FAIL(error,
                        "%s: the database is damaged, so its tables cannot be copied; copy it "
                        "again, or write what was read to another name with --to chrome -o",
                        input->path);
    }
    return true;
}

bool slice_write(const Recording *recording, const SlicePlan *plan, const SliceOptions *options,
                 Progress *progress, SliceResult *result, Error *error)
{
    size_t count = recording->input_count;
    Writing writing = {recording,
                       make_cuts(recording, plan, options),
                       memory_zeroed(count, sizeof(Output)),
                       memory_zeroed(count, sizeof(Error)),
                       memory_zeroed(count, sizeof(int64_t)),
                       memory_zeroed(count, sizeof(int64_t)),
                       memory_zeroed(count, sizeof(bool)),
                       {0}};
    slice_destinations(recording, options, &writing.paths);
    Buffer target = {0};
    if (count == 1)
        buffer_add(&target, writing.paths.items[0]);
    else
        slice_add_target(&target, recording, options);
    *result = (SliceResult){.path = buffer_take(&target), .zero = TIME_LIMIT};
    bool is_done = check_sources(recording, options, error) &&
                   slice_check_destinations(recording, options, &writing.paths, error);
    bool made_directory = is_done && count > 1 && mkdir(result->path, 0777) == 0;
    is_done = is_done && write_and_commit(&writing, progress, result, error);
    for (size_t i = 0; i < count; i++)
        output_close(&writing.outputs[i]);
    if (made_directory && !is_done)
        rmdir(result->path);
    if (result->zero == TIME_LIMIT)
        result->zero = 0;
    free_cuts(writing.cuts, count);
    free(writing.outputs);
    free(writing.errors);
    free(writing.sizes);
    free(writing.zeros);
    free(writing.successes);
    messages_free(&writing.paths);
    return is_done;
}
