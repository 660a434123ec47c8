/* `gpuscope slice` and `truncate`: write the selection to a file. */
#include <unistd.h>

#include "commands.h"

typedef struct {
    Opened *opened;
    const SliceOptions *options;
    SliceResult result;
    size_t event_count;
    bool is_written;
    Error error;
} Slicing;

static void slice_in_background(void *context, Progress *progress)
{
    Slicing *slicing = context;
    Recording *recording = &slicing->opened->run.recording;
    if (!slice_check_sources(recording, slicing->options, &slicing->error))
        return;
    SlicePlan plan = slice_plan(&slicing->opened->selection, slicing->options->drops_api);
    slicing->event_count = plan.kept_count;
    if (plan.selected_count) {
        slicing->is_written = slice_write(recording, &plan, slicing->options, progress,
                                          &slicing->result, &slicing->error);
    } else {
        slice_refuse_empty(recording_full_extent(recording, NULL), &slicing->error);
        error_prefix(&slicing->error, recording->trace.sources.items[0].path);
    }
    slice_plan_free(&plan);
}

static Demand slice_demand(const Arguments *arguments)
{
    Demand demand = {ALL_KINDS, NEED_LINKS | NEED_CLOCK | NEED_COMPANIONS};
    if (arguments->slice.as_chrome)
        demand.needs |= NEED_RESOURCES | NEED_COUNTERS;
    /* Calls are needed to find the ranges around the kept work, unless everything is kept. */
    bool keeps_all = range_is_all(arguments->range) && range_is_empty(arguments->steps) &&
                     !arguments->filter && !arguments->gpus;
    if (arguments->slice.drops_api && keeps_all)
        demand.kinds &= ~KINDS(KIND_API);
    return demand;
}

ExitStatus run_slice(const Arguments *arguments)
{
    const SliceOptions *options = &arguments->slice;
    if (options->path && strcmp(options->path, "-") == 0 && isatty(STDOUT_FILENO))
        return print_usage_error(
            arguments->command,
            "a slice is not written to a terminal; redirect it, or name a file with -o");
    Opened opened;
    Slicing slicing = {.opened = &opened, .options = options};
    if (open_files(&opened, arguments, slice_demand(arguments))) {
        AUTO(buffer_free) Buffer report = {0};
        run_with_progress(slice_in_background, &slicing);
        if (slicing.is_written)
            slice_add_report(&report, &slicing.result, slicing.event_count);
        print_note("%s", slicing.is_written ? report.bytes : slicing.error.message);
    }
    memory_free(slicing.result.path);
    close_files(&opened);
    return slicing.is_written ? STATUS_DONE : STATUS_FAILED;
}
