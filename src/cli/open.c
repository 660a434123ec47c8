/* Opens a command's files with its selection options, and prints the warnings. */
#include <inttypes.h>

#include "commands.h"

/* What in the command cannot be answered from digests; empty if all of it can. */
static ShortText what_needs_events(const Arguments *arguments)
{
    const CommandSet served = COMMAND_BIT(COMMAND_BROWSE) | COMMAND_BIT(COMMAND_INFO) |
                              COMMAND_BIT(COMMAND_SUMMARY) | COMMAND_BIT(COMMAND_DIFF) |
                              COMMAND_BIT(COMMAND_QUERY);
    Grouping by;
    grouping_at((size_t)arguments->by, &by);
    if (!(served & COMMAND_BIT(arguments->command)))
        return format_text("this command");
    if (arguments->what_ifs.count)
        return format_text("a prediction");
    if (arguments->parts[0] || arguments->parts[1])
        return format_text("comparing parts of a run");
    if (by.field)
        return format_text("--by %s", grouping_name(by));
    Text name;
    for (Text rest = arguments->views ? text_of(arguments->views) : (Text){0};
         text_split(&rest, ",", &name);)
        if (!text_is(name, ALL_VIEWS) && !views_find(&digest_views, name))
            return format_text("the %.*s view", PRINTED(name));
    return (ShortText){""};
}

static bool is_slicer(const Arguments *arguments)
{
    return arguments->command == COMMAND_SLICE || arguments->command == COMMAND_TRUNCATE;
}

/* The cache has no environment to keep. A file that is about to be replaced is not worth it, nor
 * is one whose calls need not be loaded. */
static CacheUse cache_use(const Arguments *arguments)
{
    const SliceOptions *slice = &arguments->slice;
    return arguments->has_no_cache || slice->keeps_environment || slice->in_place ||
                   (slice->drops_api && is_slicer(arguments))
               ? CACHE_UNUSED
               : CACHE_FOR_COMMAND;
}

RunRequest run_request_for(const Arguments *arguments, Demand demand, Buffer *filter)
{
    buffer_add(filter, arguments->filter ? arguments->filter : "");
    if (arguments->gpus)
        buffer_printf(filter, "%sgpu:%s", filter->length ? " " : "", arguments->gpus);
    /* A slice leaves the calls out of its file, but needs them to find the ranges around work. */
    KindSet left_out = arguments->slice.drops_api && !is_slicer(arguments) ? KINDS(KIND_API) : 0;
    Error checked;
    for (size_t i = 0; i < arguments->what_ifs.count; i++) {
        demand = demand_union(demand, (Demand)REPLAY_DEMAND(0));
        change_check(arguments->what_ifs.items[i], &demand, &checked);
    }
    return (RunRequest){
        .paths = arguments->paths.items,
        .path_count = arguments->paths.count,
        .load = {.demand = demand,
                 .left_out = left_out,
                 .catalog = arguments->catalog,
                 .capture = arguments->capture,
                 .jobs = (int)arguments->jobs},
        .criteria = {buffer_text(filter), arguments->steps},
        .range = arguments->range,
        .needs_events = what_needs_events(arguments),
        .cache = cache_use(arguments),
    };
}

typedef struct {
    Opened *opened;
    const Arguments *arguments;
    const RunRequest *request;
    bool is_open;
    Error error;
} CommandOpening;

static bool predict(const CommandOpening *opening, Progress *progress, Error *error)
{
    Opened *opened = opening->opened;
    const Arguments *arguments = opening->arguments;
    PredictionRequest request = {.batch_size = arguments->settings.batch_size,
                                 .peaks = arguments->settings.peaks,
                                 .catalog = arguments->catalog};
    for (size_t i = 0; i < arguments->what_ifs.count; i++)
        messages_add_raw(&request.changes, arguments->what_ifs.items[i]);
    opened->prediction = prediction_new(&opened->run.recording, &request, progress, error);
    messages_free(&request.changes);
    if (!opened->prediction) {
        error_prefix(error, opened->run.recording.trace.sources.items[0].path);
        return false;
    }
    opened->shown = &opened->prediction->recording;
    subset_free(opened->run.subset);
    opened->run.subset = subset_new(&opened->shown->catalog, opening->request->criteria,
                                    opened->shown->jobs, progress, error);
    if (opened->run.subset)
        subset_index(opened->run.subset, opened->shown->jobs);
    return opened->run.subset;
}

static void open_in_background(void *context, Progress *progress)
{
    CommandOpening *opening = context;
    opening->opened->shown = &opening->opened->run.recording;
    opening->is_open =
        run_open(&opening->opened->run, opening->request, progress, &opening->error) &&
        (!opening->arguments->what_ifs.count || predict(opening, progress, &opening->error));
}

/* Only text and Markdown can take a line before their own. The others are marked inside. */
static void announce_prediction(const Arguments *arguments, const Prediction *prediction)
{
    for (size_t i = 0; i < prediction->notes.count; i++)
        print_note("warning: %s", prediction->notes.items[i]);
    if (arguments->format != FORMAT_TEXT && arguments->format != FORMAT_MARKDOWN) {
        print_note("prediction: %s", prediction->sentence.bytes);
        for (size_t i = 0; i < prediction->assumptions.count; i++)
            print_note("%s", prediction->assumptions.items[i]);
        return;
    }
    WriteOptions options = write_options_for(arguments);
    AUTO(buffer_free) Buffer line = {0};
    Buffer out = {0};
    buffer_printf(&line, "PREDICTION: %s", prediction->sentence.bytes);
    write_line(&out, &options, BOLD, line.bytes);
    for (size_t i = 0; i < prediction->assumptions.count; i++)
        write_line(&out, &options, FAINT, prediction->assumptions.items[i]);
    finish_output(&out);
}

static bool has_gpu_among(const Trace *trace, Range numbers)
{
    for (size_t i = 0; i < trace->gpus.count; i++)
        if (range_holds(numbers, trace->gpus.items[i].number))
            return true;
    return false;
}

/* Each number once, however many ranks use it. */
static void add_gpu_numbers(Buffer *out, const Trace *trace)
{
    AUTO(number_map_free) NumberMap seen = {0};
    for (size_t i = 0; i < trace->gpus.count; i++) {
        int64_t number = trace->gpus.items[i].number;
        if (!number_map_get(&seen, number, 0))
            buffer_printf(out, "%s%" PRId64, out->length ? ", " : "", number);
        number_map_set(&seen, number, 1);
    }
}

static void warn_of_missing_gpus(const char *list, const Trace *trace)
{
    AUTO(buffer_free) Buffer numbers = {0};
    add_gpu_numbers(&numbers, trace);
    Text item;
    for (Text rest = text_of(list); text_split(&rest, ",", &item);) {
        Range wanted = NO_TIME;
        parse_number_range(item, &wanted);
        if (!has_gpu_among(trace, wanted))
            print_note("warning: --gpu %.*s matches no GPU; %s%s", (int)item.length, item.bytes,
                       numbers.length ? "those with work are " : "none has work",
                       buffer_text(&numbers));
    }
}

static bool open_request(Opened *opened, const Arguments *arguments, const RunRequest *request)
{
    CommandOpening opening = {.opened = opened, .arguments = arguments, .request = request};
    run_with_progress(open_in_background, &opening);
    const Trace *trace = &opened->run.recording.trace;
    for (size_t i = 0; i < trace->warnings.count; i++)
        print_note("warning: %s", trace->warnings.items[i]);
    if (!opening.is_open) {
        print_note("%s", opening.error.message);
        return false;
    }
    for (size_t i = 0; i < opened->run.subset->notes.count; i++)
        print_note("warning: %s", opened->run.subset->notes.items[i]);
    if (opened->prediction)
        announce_prediction(arguments, opened->prediction);
    bool is_selecting = opened->filter.length || !range_is_all(arguments->range);
    if (is_selecting && !views_for(trace)->has_timeline)
        print_note("warning: a report has no events, so the selection options do not apply to it");
    else if (arguments->gpus && (trace->loaded.kinds & WORK_KINDS))
        warn_of_missing_gpus(arguments->gpus, trace);
    opened->selection = selection_of(opened->run.subset, arguments->range, NULL);
    return true;
}

bool open_files(Opened *opened, const Arguments *arguments, Demand demand)
{
    *opened = (Opened){0};
    RunRequest request = run_request_for(arguments, demand, &opened->filter);
    return open_request(opened, arguments, &request);
}

bool open_path(Opened *opened, const Arguments *arguments, size_t index, Demand demand)
{
    *opened = (Opened){0};
    RunRequest request = run_request_for(arguments, demand, &opened->filter);
    request.paths += index;
    request.path_count = 1;
    return open_request(opened, arguments, &request);
}

void close_files(Opened *opened)
{
    run_close(&opened->run);
    prediction_free(opened->prediction);
    buffer_free(&opened->filter);
}
