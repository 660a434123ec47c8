/* Opens and closes a recording, and reads more from its files once it is open. */
#include "gpuscope/recording/recording.h"

#include "cache/cache.h"
#include "digests/digests.h"
#include "load/load.h"

bool recording_open(Recording *recording, const char *const *paths, size_t count,
                    const LoadOptions *options, Error *error)
{
    Listing listing = {0};
    bool is_open = options->first_rows
                       ? inputs_open_beginning(&listing, paths, count, error)
                       : inputs_open(&listing, paths, count, options->progress, error);
    *recording = (Recording){.inputs = listing.inputs.items,
                             .input_count = listing.inputs.count,
                             .jobs = MAX(options->jobs, 1),
                             .read_paths = listing.read_paths};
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
    memory_free(recording->inputs);
    messages_free(&recording->read_paths);
    cache_entry_free(recording->cache);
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
    AUTO(source_free) Source source = survey(input, (Demand){0, NEED_CLOCK}, jobs, NULL);
    return source.zero;
}

/* Some formats learn their way around a file by loading it, or replace it with a plainer one. So do
 * packed files, for the browser, which reads here and there. */
static bool needs_survey(const Input *cached, const Input *opened, bool is_browsed)
{
    return cached->format->free_state || cached->file.contents.size != opened->file.contents.size ||
           (is_browsed && opened->file.contents.codec);
}

/* Others may be reading the path and the format meanwhile, which stay. */
static bool take_over(const Recording *recording, Input *cached, Input *opened, Progress *progress)
{
    if (!opened || !input_file_is_same(&opened->file, &cached->file))
        return false;
    if (needs_survey(cached, opened, recording->cache->is_browsed)) {
        Source source = survey(opened, (Demand){0, NEED_PAYLOADS}, recording->jobs, progress);
        source_free(&source);
    }
    if (progress_cancelled(progress) || opened->file.contents.size != cached->file.contents.size ||
        (cached->format->free_state && !opened->state))
        return false;
    input_file_take(&cached->file, &opened->file);
    if (!cached->state) {
        cached->state = opened->state;
        opened->state = NULL;
    }
    return true;
}

static bool open_cached_files(const Recording *recording, Progress *progress, Error *error)
{
    const Messages *paths = &recording->cache->paths;
    AUTO(listing_free) Listing listing = {0};
    bool is_open =
        inputs_open(&listing, (const char *const *)paths->items, paths->count, progress, error);
    AUTO(interner_free) Interner places = {0};
    AUTO_FREE IndexArray firsts = {0}; /* a file may have been named twice */
    for (uint32_t i = 0; i < listing.inputs.count; i++) {
        const char *path = listing.inputs.items[i].file.path;
        if (interner_add(&places, path, strlen(path)) == firsts.count)
            ARRAY_PUSH(firsts, i);
    }
    for (size_t i = 0; i < recording->input_count && is_open; i++) {
        Input *cached = &recording->inputs[i];
        uint32_t place = interner_find(&places, cached->file.path, strlen(cached->file.path));
        Input *opened = place < firsts.count ? &listing.inputs.items[firsts.items[place]] : NULL;
        is_open = cached->file.contents.descriptor >= 0 ||
                  take_over(recording, cached, opened, progress) ||
                  input_file_fail_changed(&cached->file, error);
    }
    return is_open;
}

bool recording_open_files(const Recording *recording, Progress *progress, Error *error)
{
    recording = recording->recorded ? recording->recorded : recording;
    CacheEntry *cache = recording->cache;
    if (!cache)
        return true;
    pthread_mutex_lock(&cache->opening);
    bool is_open = !cache->lacks_files || open_cached_files(recording, progress, error);
    cache->lacks_files = !is_open;
    pthread_mutex_unlock(&cache->opening);
    return is_open;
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
    if (!recording_open_files(recording, NULL, error))
        return false;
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
        if (!recording_open_files(recording, progress, error))
            return false;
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
