#include "commands.h"

void add_whole_filter(Buffer *out, const Arguments *arguments)
{
    buffer_add(out, arguments->filter ? arguments->filter : "");
    if (arguments->gpus)
        buffer_printf(out, "%sgpu:%s", out->length ? " " : "", arguments->gpus);
}

static void add_demand(Demand *demand, Demand more)
{
    demand->kinds |= more.kinds;
    demand->needs |= more.needs;
}

LoadOptions load_options_for(const Arguments *arguments, Demand demand)
{
    Error ignored;
    Filter *filter = filter_parse(arguments->filter ? arguments->filter : "", &ignored);
    add_demand(&demand, filter_demand(filter));
    filter_free(filter);
    bool has_steps = !range_is_empty(arguments->steps);
    if (has_steps)
        add_demand(&demand, (Demand)LINKED_DEMAND(0, 0));
    if (!range_is_all(arguments->range))
        demand.needs |= NEED_CLOCK | NEED_TIMELINE;
    if (demand.needs & NEED_LINKS)
        demand.needs |= NEED_TIMELINE;
    bool is_slicer = arguments->command == COMMAND_SLICE || arguments->command == COMMAND_TRUNCATE;
    if (arguments->slice.drops_api && !is_slicer)
        demand.kinds &= ~KINDS(KIND_API);
    /* Steps are numbered over the whole trace, so it must all be there. */
    return (LoadOptions){.demand = demand,
                         .catalog = arguments->catalog,
                         .window = has_steps ? ALL_TIME : arguments->range,
                         .whole_below = USUALLY_WHOLE_BELOW,
                         .jobs = (int)arguments->jobs};
}

typedef struct {
    Opened *opened;
    const Arguments *arguments;
    const char *const *paths;
    size_t count;
    LoadOptions options;
    Error error;
} Opening;

static void open_in_background(void *context, Progress *progress)
{
    Opening *opening = context;
    Opened *opened = opening->opened;
    opening->options.progress = progress;
    if (!recording_open(&opened->recording, opening->paths, opening->count, &opening->options,
                        &opening->error))
        return;
    Criteria criteria = {buffer_text(&opened->filter), opening->arguments->steps};
    opened->subset = subset_new(&opened->recording.catalog, criteria, opening->options.jobs,
                                progress, &opening->error);
    if (!opened->subset)
        error_prefix(&opening->error, opened->recording.trace.sources.items[0].path);
    else if (opening->options.demand.needs & NEED_TIMELINE)
        subset_index(opened->subset, opening->options.jobs);
}

static void warn_of_missing_gpus(const Arguments *arguments, const Trace *trace)
{
    Text item;
    for (Text rest = arguments->gpus ? text_of(arguments->gpus) : (Text){0};
         text_split(&rest, ",", &item);) {
        Range wanted = NO_TIME;
        parse_number_range(item, &wanted);
        Buffer numbers = {0};
        NumberMap seen = {0};
        bool is_there = false;
        for (const Gpu *gpu = trace->gpus.items; gpu < trace->gpus.items + trace->gpus.count;
             gpu++) {
            is_there |= range_touches(wanted, (Range){gpu->number, gpu->number});
            if (!number_map_get(&seen, gpu->number, 0))
                buffer_printf(&numbers, "%s%lld", numbers.length ? ", " : "",
                              (long long)gpu->number);
            number_map_set(&seen, gpu->number, 1);
        }
        if (!is_there)
            print_note("warning: --gpu %.*s matches no GPU; %s%s", (int)item.length, item.bytes,
                       numbers.length ? "those with work are " : "none has work",
                       buffer_text(&numbers));
        number_map_free(&seen);
        buffer_free(&numbers);
    }
}

bool open_files(Opened *opened, const Arguments *arguments, const char *const *paths, size_t count,
                Demand demand)
{
    *opened = (Opened){0};
    add_whole_filter(&opened->filter, arguments);
    Opening opening = {.opened = opened,
                       .arguments = arguments,
                       .paths = paths,
                       .count = count,
                       .options = load_options_for(arguments, demand)};
    run_with_progress(open_in_background, &opening);
    const Trace *trace = &opened->recording.trace;
    for (size_t i = 0; i < trace->warnings.count; i++)
        print_note("warning: %s", trace->warnings.items[i]);
    if (!opened->subset) {
        print_note("%s", opening.error.message);
        return false;
    }
    if (trace_is_untimed(trace) && (opened->filter.length || !range_is_all(arguments->range)))
        print_note("warning: a report has no events, so the selection options do not apply to it");
    else if (opening.options.demand.kinds & WORK_KINDS)
        warn_of_missing_gpus(arguments, trace);
    opened->selection = selection_of(opened->subset, arguments->range, NULL);
    return true;
}

void close_files(Opened *opened)
{
    subset_free(opened->subset);
    recording_close(&opened->recording);
    buffer_free(&opened->filter);
}
