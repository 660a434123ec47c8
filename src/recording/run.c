/* Loads what a request needs, and chooses and indexes its events. */
#include "gpuscope/recording/run.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/io/file.h"

/* Smaller files load in a moment, so there is nothing to gain from a window. */
enum { WHOLE_BELOW_BYTES = 32 << 20 };

static bool complete_options(const RunRequest *request, LoadOptions *options, Error *error)
{
    Filter *filter = filter_parse(request->criteria.filter, error);
    if (!filter)
        return false;
    options->demand = demand_union(options->demand, filter_demand(filter));
    filter_free(filter);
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

bool run_open(OpenRun *run, const RunRequest *request, Progress *progress, Error *error)
{
    *run = (OpenRun){0};
    LoadOptions options = request->load;
    options.progress = progress;
    if (!complete_options(request, &options, error) ||
        !recording_open(&run->recording, request->paths, request->path_count, &options, error))
        return false;
    const Trace *trace = &run->recording.trace;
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
    file_base_name(&name, is_folder ? request->paths[0] : trace->sources.items[0].path);
    if (trace->sources.count > 1)
        buffer_add(&name, is_folder ? "/" : format_text(" +%zu", trace->sources.count - 1).text);
    escape_for_terminal(out, text_of_buffer(&name));
    buffer_free(&name);
}
