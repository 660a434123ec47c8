/* Loads what a request needs, and chooses and indexes its events. */
#include "gpuscope/recording/run.h"

#include <errno.h>
#include <unistd.h>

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
    Buffer command = {0};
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
    buffer_free(&command);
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
    Buffer command = {0};
    run_add_opening_command(&command, trace, source, "");
    error_set(
        error,
        "%s: %s needs events, and digests hold only totals; open the trace of a rank, such as: %s",
        request->paths[0], what_needs_events(request), command.bytes);
    buffer_free(&command);
    return false;
}

bool run_open(OpenRun *run, const RunRequest *request, Progress *progress, Error *error)
{
    *run = (OpenRun){0};
    LoadOptions options = request->load;
    options.progress = progress;
    if (!complete_options(request, &options, error) ||
        !recording_open(&run->recording, request->paths, request->path_count, &options, error))
        return false;
    if (!graphs_name_replays(&run->recording, &options, error))
        return false;
    const Trace *trace = &run->recording.trace;
    if (trace->digested && what_needs_events(request))
        return refuse_digests(request, trace, error);
    run->subset =
        subset_new(&run->recording.catalog, request->criteria, options.jobs, progress, error);
    if (!run->subset)
        error_prefix(error, trace->sources.items[0].path);
    else if (trace->loaded.needs & NEED_TIMELINE)
        subset_index(run->subset, options.jobs);
    return run->subset;
}

void run_close(OpenRun *run)
{
    subset_free(run->subset);
    recording_close(&run->recording);
    run->subset = NULL;
}

void run_add_name(Buffer *out, const RunRequest *request, const Trace *trace)
{
    Buffer name = {0};
    bool is_folder = trace->sources.count > 1 && request->path_count == 1;
    file_base_name(&name,
                   is_folder || trace->digested ? request->paths[0] : trace->sources.items[0].path);
    if (trace->sources.count > 1)
        buffer_add(&name, is_folder ? "/" : format_text(" +%zu", trace->sources.count - 1).text);
    escape_for_terminal(out, text_of_buffer(&name));
    buffer_free(&name);
}
