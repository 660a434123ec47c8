/* Loads what a request needs, and chooses and indexes its events. */
#include "gpuscope/recording/run.h"

#include <errno.h>
#include <unistd.h>

#include "cache/cache.h"
#include "cache/store.h"
#include "gpuscope/base/escape.h"
#include "graphs/graphs.h"

/* Smaller files load in a moment, so there is nothing to gain from a window. */
enum { WHOLE_BELOW_BYTES = 32 << 20 };

static bool complete_options(const RunRequest *request, LoadOptions *options, Error *error)
{
    Filter *filter = filter_parse(request->criteria.filter, error);
    if (!filter)
        return false;
    options->demand = demand_union(options->demand, filter_demand(filter));
    filter_free(filter);
    if (options->capture && access(options->capture, R_OK) != 0)
        return FAIL(error, "--capture %s: %s", options->capture, strerror(errno));
    bool has_steps = !range_is_empty(request->criteria.steps);
    if (has_steps)
        options->demand = demand_union(options->demand, (Demand)LINKED_DEMAND(0, 0));
    if (!range_is_all(request->range))
        options->demand.needs |= NEED_CLOCK | NEED_TIMELINE;
    options->window = has_steps ? ALL_TIME : request->range;
    options->steps = has_steps ? &request->criteria.steps : NULL;
    options->whole_below = WHOLE_BELOW_BYTES;
    return true;
}

/* A lone recording may be spread over several files, as rocprofv3's tables are. */
Messages run_paths_behind(const Trace *trace, uint32_t source)
{
    const IndexArray *digests = &trace->digested->digest_of_source;
    uint32_t digest = digests->items[source];
    bool has_others = (source && digests->items[source - 1] == digest) ||
                      (source + 1 < digests->count && digests->items[source + 1] == digest);
    return has_others ? (Messages){&trace->sources.items[source].path, 1, 1}
                      : trace->digested->digests.items[digest].paths;
}

void run_add_opening_command(Buffer *out, const Trace *trace, uint32_t source, const char *options)
{
    const Digested *digested = trace->digested;
    const DigestLocation *where =
        &digested->digests.items[digested->digest_of_source.items[source]];
    AUTO(buffer_free) Buffer command = {0};
    buffer_add(&command, "gpuscope");
    Messages paths = run_paths_behind(trace, source);
    for (size_t i = 0; i < paths.count; i++) {
        buffer_add(&command, " ");
        escape_for_shell(&command, paths.items[i]);
    }
    buffer_add(&command, options);
    if (where->is_here) {
        buffer_add(out, command.bytes);
    } else {
        buffer_add(out, *where->host == '-' ? "ssh -t -- " : "ssh -t ");
        escape_for_shell(out, where->host);
        buffer_add(out, " ");
        escape_for_shell(out, command.bytes);
    }
}

static const char *what_needs_events(const RunRequest *request)
{
    if (request->criteria.filter && *request->criteria.filter)
        return "a filter";
    if (!range_is_empty(request->criteria.steps) || !range_is_all(request->range))
        return "a choice of steps or time";
    if (request->load.catalog.comm_pattern || request->load.catalog.step_pattern ||
        request->load.left_out)
        return "each of --comm, --step-name and --no-api";
    return *request->needs_events.text ? request->needs_events.text : NULL;
}

/* It names the trace of the first rank that the filter allows. */
static bool refuse_digests(const RunRequest *request, const Trace *trace, Error *error)
{
    Filter *filter = filter_parse(request->criteria.filter, error);
    size_t gpu = 0;
    while (gpu < trace->gpus.count && !filter_allows_gpu(filter, &trace->gpus.items[gpu]))
        gpu++;
    filter_free(filter);
    uint32_t source = gpu < trace->gpus.count ? gpu_source(trace, &trace->gpus.items[gpu]) : 0;
    AUTO(buffer_free) Buffer command = {0};
    run_add_opening_command(&command, trace, source, "");
    error_set(
        error,
        "%s: %s needs events, and digests hold only totals; open the trace of a rank, such as: %s",
        request->paths[0], what_needs_events(request), command.bytes);
    return false;
}

/* The run may have come with a subset of everything. */
static bool choose_events(OpenRun *run, const RunRequest *request, Progress *progress, Error *error)
{
    const Trace *trace = &run->recording.trace;
    Criteria criteria = request->criteria;
    if (trace->digested && what_needs_events(request))
        return refuse_digests(request, trace, error);
    if (run->subset && range_is_empty(criteria.steps) && !(criteria.filter && *criteria.filter))
        return true;
    subset_free(run->subset);
    run->subset =
        subset_new(&run->recording.catalog, criteria, run->recording.jobs, progress, error);
    if (!run->subset)
        error_prefix(error, trace->sources.items[0].path);
    else if (trace->loaded.needs & NEED_TIMELINE)
        subset_index(run->subset, run->recording.jobs);
    return run->subset;
}

/* With calls and links loaded the rest costs little, and then the cache serves every command. */
static Demand demand_for_cache(Demand wanted, Demand held)
{
    bool is_most = demand_covers(wanted, (Demand){KINDS(KIND_API), NEED_LINKS});
    return is_most ? demand_union(held, (Demand){ALL_KINDS, EVERY_NEED}) : held;
}

bool run_open(OpenRun *run, const RunRequest *request, Progress *progress, Error *error)
{
    *run = (OpenRun){0};
    LoadOptions options = request->load;
    options.progress = progress;
    if (!complete_options(request, &options, error) ||
        (request->cache != CACHE_UNUSED && !store_check_settings(error)))
        return false;
    CacheEntry *entry = cache_entry_new(request);
    Demand held = {0};
    if (entry && cache_read_run(run, entry, &options, &held))
        return choose_events(run, request, progress, error);
    run_close(run);
    options.if_whole = entry ? demand_for_cache(options.demand, held) : (Demand){0};
    bool is_open =
        recording_open(&run->recording, request->paths, request->path_count, &options, error) &&
        (options.first_rows || graphs_name_replays(&run->recording, &options, error)) &&
        choose_events(run, request, progress, error);
    if (!is_open || !entry || progress_cancelled(progress) || !cache_write_run(run, entry))
        cache_entry_free(entry);
    return is_open;
}

bool run_is_cached(const RunRequest *request)
{
    CacheEntry *entry = cache_entry_new(request);
    bool is_cached = entry && cache_has_run(entry, request->load.demand);
    cache_entry_free(entry);
    return is_cached;
}

void run_close(OpenRun *run)
{
    subset_free(run->subset);
    recording_close(&run->recording);
    run->subset = NULL;
}

void run_add_name(Buffer *out, const RunRequest *request, const Trace *trace)
{
    AUTO(buffer_free) Buffer name = {0};
    bool is_folder = trace->sources.count > 1 && request->path_count == 1;
    file_base_name(&name,
                   is_folder || trace->digested ? request->paths[0] : trace->sources.items[0].path);
    if (trace->sources.count > 1)
        buffer_add(&name, is_folder ? "/" : format_text(" +%zu", trace->sources.count - 1).text);
    escape_for_terminal(out, text_of_buffer(&name));
}
