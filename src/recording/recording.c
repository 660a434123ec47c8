/* Opens and closes a recording, and reads more from its files once it is open. */
#include "gpuscope/recording/recording.h"

#include "digests/digests.h"
#include "gpuscope/io/file.h"
#include "load/load.h"

bool recording_open(Recording *recording, const char *const *paths, size_t count,
                    const LoadOptions *options, Error *error)
{
    Listing listing = {0};
    bool is_open = inputs_open(&listing, paths, count, options->progress, error);
    *recording = (Recording){.inputs = listing.inputs.items,
                             .input_count = listing.inputs.count,
                             .jobs = MAX(options->jobs, 1)};
    Trace *trace = &recording->trace;
    if (listing.inputs.count && listing.digest_paths.count)
        messages_add(&listing.warnings,
                     "%s: passed over like any other digest, since there are traces too",
                     listing.digest_paths.items[0]);
    bool is_whole_folder = count && file_has_type(paths[0], S_IFDIR);
    is_open = is_open && (listing.inputs.count
                              ? passes_run(recording, options, &listing, error)
                              : digests_load(trace, &listing, is_whole_folder, options, error));
    if (!is_open && listing.is_too_large)
        advise_digests(paths, count, error);
    messages_free(&listing.digest_paths);
    trace->unread_paths = listing.unread_paths;
    for (size_t i = 0; i < listing.warnings.count; i++)
        messages_add_raw(&trace->warnings, listing.warnings.items[i]);
    messages_free(&listing.warnings);
    CatalogOptions meanings =
        trace->digested ? (CatalogOptions){trace->digested->comm_pattern, NULL} : options->catalog;
    if (!is_open || !catalog_build(&recording->catalog, trace, meanings, error))
        return false;
    trust_warn(&recording->catalog.trust, &trace->warnings);
    return true;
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

/* Reads a file and keeps no event of it. The caller frees the source. */
static Source survey(Input *input, Demand demand, int jobs, Progress *progress)
{
    Source source = loading_new_source(input);
    Load load = {.input = input,
                 .source = &source,
                 .scope = {.demand = demand, .gpu_window = NO_TIME, .host_window = NO_TIME},
                 .jobs = jobs,
                 .progress = progress};
    load_run(&load);
    load_free(&load);
    return source;
}

int64_t input_find_zero(Input *input, int jobs)
{
    Source source = survey(input, (Demand){0, NEED_CLOCK}, jobs, NULL);
    int64_t zero = source.zero;
    source_free(&source);
    return zero;
}

Range recording_full_extent(Recording *recording, Progress *progress)
{
    Range full = recording->trace.extent;
    for (size_t i = 0; i < recording->input_count && trace_is_window(&recording->trace); i++) {
        Source source =
            survey(&recording->inputs[i], (Demand){ALL_KINDS, 0}, recording->jobs, progress);
        Range extent = source.extent;
        source_free(&source);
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
    bool is_read = !input->format->describe ||
                   input->format->describe(input, locator_position(locator), description, error);
    if (input_file_check_unchanged(&input->file, error) && is_read)
        return true;
    properties_free(&description->notable);
    properties_free(&description->stored);
    return false;
}

bool recording_read_counters(const Recording *recording, Batches *batches, Progress *progress,
                             Error *error)
{
    for (size_t i = 0; i < recording->input_count; i++) {
        Source source = recording->trace.sources.items[i];
        if (!source.has_unloaded_counters)
            continue;
        Load load = {
            .input = &recording->inputs[i],
            .source = &source,
            .scope = loading_scope((Demand){0, NEED_COUNTERS}, recording->trace.window, 0, &source),
            .jobs = recording->jobs,
            .progress = progress};
        progress_begin(progress, "Loading counters", (uint64_t)load.input->file.contents.size);
        bool is_read = load.input->format->load_counters(&load) &&
                       input_file_check_unchanged(&load.input->file, &load.error);
        loading_take_builders(batches, &load, i);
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
