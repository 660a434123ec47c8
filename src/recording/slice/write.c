/* Writes a planned slice: every file beside its destination first, and only then all in place. */
#include <errno.h>
#include <unistd.h>

#include "gpuscope/base/escape.h"
#include "gpuscope/formats/export.h"
#include "gpuscope/formats/registry.h"
#include "paths.h"

typedef struct {
    const Recording *recording;
    FileSlice *slices;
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

static void list_positions(FileSlice *slice)
{
    const Trace *trace = slice->trace;
    sort_indexes(slice->events.items, slice->events.count, compare_locators, trace->events.locator);
    for (size_t i = 0; i < slice->events.count; i++)
        ARRAY_PUSH(slice->positions,
                   (int64_t)locator_position(trace->events.locator[slice->events.items[i]]));
    size_t own_count = slice->positions.count;
    for (size_t i = 0; i < trace->companions.count && own_count; i++) {
        const Companion *companion = &trace->companions.items[i];
        if (locator_source(companion->event) != slice->source)
            continue;
        int64_t position = (int64_t)locator_position(companion->event);
        if (sort_holds(slice->positions.items, own_count, position))
            ARRAY_PUSH(slice->positions, (int64_t)locator_position(companion->other));
    }
    if (slice->positions.count > own_count)
        ARRAY_SORT(slice->positions, compare_numbers);
}

static FileSlice *plan_files(const Recording *recording, const SlicePlan *plan,
                             const SliceOptions *options)
{
    const Trace *trace = &recording->trace;
    FileSlice *slices = memory_allocate(recording->input_count, sizeof *slices);
    for (uint32_t i = 0; i < recording->input_count; i++) {
        int64_t shift = trace->sources.items[i].shift;
        Range window = {saturating_add(plan->window.start, -shift),
                        saturating_add(plan->window.end, -shift)};
        slices[i] = (FileSlice){.trace = trace,
                                .input = &recording->inputs[i],
                                .source = i,
                                .plan = plan,
                                .options = options,
                                .window = window,
                                .jobs = parallel_share(recording->jobs, 1, recording->input_count)};
    }
    size_t count = trace->events.count;
    for (size_t event = bitset_next(plan->kept, 0, count); event < count;
         event = bitset_next(plan->kept, event + 1, count))
        ARRAY_PUSH(slices[locator_source(trace->events.locator[event])].events, (EventId)event);
    return slices;
}

static void free_files(FileSlice *slices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ARRAY_FREE(slices[i].events);
        ARRAY_FREE(slices[i].positions);
    }
    memory_free(slices);
}

/* The name decides. Where it says nothing, a stream or a replacement is packed as its source is. */
static const Codec *choose_codec(const FileSlice *slice, const char *path)
{
    const Codec *named = codec_of_name(text_of(path));
    bool keeps_form = strcmp(path, "-") == 0 || slice->options->in_place;
    if (named || !keeps_form || slice->options->as_chrome)
        return named;
    return slice->input->file.contents.codec;
}

int64_t slice_estimate(const Recording *recording, const SlicePlan *plan,
                       const SliceOptions *options)
{
    Error found_when_writing;
    if (!recording_open_files(recording, NULL, &found_when_writing))
        return 0;
    AUTO(messages_free) Messages paths = {0};
    slice_destinations(recording, options, &paths);
    FileSlice *slices = plan_files(recording, plan, options);
    int64_t bytes = 0;
    for (size_t i = 0; i < recording->input_count; i++) {
        slices[i].codec = choose_codec(&slices[i], paths.items[i]);
        if (options->as_chrome)
            bytes += chrome_export_estimate(&slices[i]);
        else if (slices[i].input->format->estimate_slice)
            bytes += slices[i].input->format->estimate_slice(&slices[i]);
    }
    free_files(slices, recording->input_count);
    return bytes;
}

/* Opens what was written, which also proves that it opens, to find where its own time starts. */
static int64_t find_written_zero(const FileSlice *slice)
{
    if (slice->options->as_chrome)
        return chrome_export_zero(slice);
    Input written;
    Error ignored;
    int64_t zero = input_adopt(&written, slice->output->descriptor, &ignored)
                       ? input_find_zero(&written, slice->jobs)
                       : TIME_LIMIT;
    input_close(&written);
    return zero == TIME_LIMIT
               ? zero
               : saturating_add(zero, slice->trace->sources.items[slice->source].shift);
}

/* No wider than the source's. What came through a pipe is for its owner alone. */
static mode_t permissions_of(const struct stat *source)
{
    const mode_t readers_and_writers = 0666;
    if (!S_ISREG(source->st_mode))
        return S_IRUSR | S_IWUSR;
    return (source->st_mode & readers_and_writers) | S_IRUSR;
}

static bool write_file(Writing *writing, size_t index, Error *error)
{
    FileSlice *slice = &writing->slices[index];
    const char *path = writing->paths.items[index];
    const Input *input = slice->input;
    mode_t mode = permissions_of(&input->file.original);
    slice->output = &writing->outputs[index];
    slice->codec = choose_codec(slice, path);
    if (!output_open(slice->output, path, mode, slice->options->force || slice->options->in_place,
                     error))
        return false;
    list_positions(slice);
    bool is_written = slice->options->as_chrome ? chrome_export(slice, error)
                                                : input->format->write_slice(slice, error);
    if (progress_cancelled(slice->progress))
        return FAIL(error, "cancelled; nothing was changed");
    if (!input_file_check_unchanged(&input->file, error) || !is_written)
        return false;
    struct stat status;
    writing->sizes[index] = fstat(slice->output->descriptor, &status) == 0 ? status.st_size : 0;
    writing->zeros[index] = find_written_zero(slice);
    return output_finish(slice->output, error);
}

/* Every rank gets a file, but a capture with nothing selected does not if another of its rank does.
 * In place that would leave it whole, so there every file is cut. */
static bool is_left_out(const Writing *writing, size_t index)
{
    const Source *sources = writing->recording->trace.sources.items;
    const FileSlice *slice = &writing->slices[index];
    if (slice->events.count || slice->options->in_place || !writing->recording->trace.has_captures)
        return false;
    for (size_t i = 0; i < writing->recording->input_count; i++) {
        bool is_same_process =
            sources[i].rank == sources[index].rank && sources[i].replica == sources[index].replica;
        if (is_same_process && (writing->slices[i].events.count || i < index))
            return true;
    }
    return false;
}

static void run_file(void *context, size_t index)
{
    Writing *writing = context;
    writing->successes[index] =
        is_left_out(writing, index) || write_file(writing, index, &writing->errors[index]);
}

static bool write_and_commit(Writing *writing, Progress *progress, SliceResult *result,
                             Error *error)
{
    const Recording *recording = writing->recording;
    uint64_t total = 0;
    for (size_t i = 0; i < recording->input_count; i++) {
        total += (uint64_t)recording->inputs[i].file.contents.size;
        writing->slices[i].progress = progress;
    }
    progress_begin(progress, "Writing", total);
    parallel_for(recording->jobs, recording->input_count, run_file, writing);
    /* Writing takes a while, in which a source that is to be replaced can change. */
    const SliceOptions *options = writing->slices->options;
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
        if (is_left_out(writing, i))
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

bool slice_check_sources(const Recording *recording, const SliceOptions *options, Error *error)
{
    if (options->scrubs && options->keeps_environment)
        return FAIL(error, "--scrub drops what --keep-environment keeps; give one of them");
    for (size_t i = 0; i < recording->input_count; i++) {
        const Input *input = &recording->inputs[i];
        if (input->format->is_report)
            return FAIL(
                error,
                "%s: this report has no timestamps, so there is nothing to cut; copy it as it is",
                input->file.path);
        if (!input->format->write_slice && !options->as_chrome)
            return FAIL(
                error, "%s: this format is not written; add --to chrome for a slice as Chrome JSON",
                input->file.path);
        if (options->in_place && options->as_chrome)
            return FAIL(error,
                        "%s: a trace is not replaced by another format; name the output with -o",
                        input->file.path);
        if (input->format->schema && !input->format->virtual_tables &&
            recording->trace.sources.items[i].is_damaged && !options->as_chrome)
            return FAIL(error,
                        "%s: the database is damaged, so its tables cannot be copied; copy it "
                        "again, or write what was read to another name with --to chrome -o",
                        input->file.path);
    }
    return true;
}

bool slice_write(const Recording *recording, const SlicePlan *plan, const SliceOptions *options,
                 Progress *progress, SliceResult *result, Error *error)
{
    trace_require_needs(&recording->trace, NEED_COMPANIONS);
    size_t count = recording->input_count;
    Writing writing = {recording,
                       plan_files(recording, plan, options),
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
    bool is_done = slice_check_sources(recording, options, error) &&
                   recording_open_files(recording, progress, error) &&
                   slice_check_destinations(recording, options, &writing.paths, error);
    bool made_directory = is_done && count > 1 && mkdir(result->path, 0777) == 0;
    is_done = is_done && write_and_commit(&writing, progress, result, error);
    for (size_t i = 0; i < count; i++)
        output_close(&writing.outputs[i]);
    if (made_directory && !is_done)
        rmdir(result->path);
    if (result->zero == TIME_LIMIT)
        result->zero = 0;
    free_files(writing.slices, count);
    memory_free(writing.outputs);
    memory_free(writing.errors);
    memory_free(writing.sizes);
    memory_free(writing.zeros);
    memory_free(writing.successes);
    messages_free(&writing.paths);
    return is_done;
}
