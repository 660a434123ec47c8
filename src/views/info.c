/* The text keeps the line labels of nvprof_tools' `info`, which scripts look for. */
#include <inttypes.h>
#include <time.h>

#include "analysis.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/views/listing.h"

typedef struct {
    const Selection *selection;
    const WriteOptions *options;
    Buffer *out;
    size_t counts[KIND_COUNT], total;
    Range extent;          /* of the selected events */
    Range *kernel_extents; /* for each GPU */
    size_t gpu_count;
} Facts;

static void gather(Facts *facts)
{
    const Selection *selection = facts->selection;
    const Trace *trace = selection->trace;
    facts->kernel_extents = memory_allocate(trace->gpus.count, sizeof(Range));
    for (size_t i = 0; i < trace->gpus.count; i++) {
        facts->kernel_extents[i] = NO_TIME;
        facts->gpu_count += selection_has_gpu(selection, i);
    }
    for (Walk walk = walk_start(selection, ALL_KINDS); walk_next(&walk); facts->total++) {
        Kind kind = event_kind(trace, walk.event);
        Range time = range_intersection(event_range(trace, walk.event), selection->range);
        facts->counts[kind]++;
        facts->extent = range_union(facts->extent, time);
        if (kind == KIND_KERNEL || kind == KIND_GRAPH)
            facts->kernel_extents[walk.track->gpu] =
                range_union(facts->kernel_extents[walk.track->gpu], time);
    }
}

/* The union of a GPU's kernels over the time from its first to its last. */
static double utilization(const Facts *facts, size_t gpu)
{
    return 100 * ratio(selection_covered(facts->selection, gpu).time[UNION_KERNELS],
                       range_length(facts->kernel_extents[gpu]));
}

static ShortText start_date(const Source *source, bool is_for_scripts)
{
    ShortText date = {""};
    time_t seconds = (time_t)(saturating_add(source->epoch, -source->shift) / SECOND);
    struct tm parts;
    if (source->has_epoch && gmtime_r(&seconds, &parts))
        strftime(date.text, sizeof date.text,
                 is_for_scripts ? "%Y-%m-%dT%H:%M:%SZ" : "%Y-%m-%d %H:%M:%S UTC", &parts);
    return date;
}

PRINTF_LIKE(2) static void say(const Facts *facts, const char *format, ...)
{
    Buffer raw = {0};
    Buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&raw, format, arguments);
    va_end(arguments);
    escape_for_terminal(&line, text_of_buffer(&raw));
    write_line(facts->out, &(WriteOptions){.is_ascii = facts->options->is_ascii}, PLAIN,
               buffer_text(&line));
    buffer_free(&line);
    buffer_free(&raw);
}

static void say_gpu(const Facts *facts, size_t index)
{
    const Trace *trace = facts->selection->trace;
    const Gpu *gpu = &trace->gpus.items[index];
    Covered covered = selection_covered(facts->selection, index);
    int64_t span = range_length(selection_span(facts->selection));
    Buffer label = {0};
    trace_add_gpu_label(&label, trace, gpu);
    say(facts, "  %s: %.2f %%", label.bytes, utilization(facts, index));
    buffer_truncate(&label, 0);
    if (gpu->name)
        buffer_printf(&label, "%s; ", trace_text(trace, gpu->name));
    say(facts, "    %sbusy %.1f%% (compute %.1f%%, communication %.1f%%, copies %.1f%%)",
        buffer_text(&label), 100 * ratio(covered.time[UNION_BUSY], span),
        100 * ratio(covered.time[UNION_COMPUTE], span), 100 * ratio(covered.time[UNION_COMM], span),
        100 * ratio(covered.time[UNION_MEMORY], span));
    buffer_free(&label);
}

static void say_gpus(const Facts *facts)
{
    const Selection *selection = facts->selection;
    double sum = 0;
    int64_t copying = 0;
    int64_t hidden = 0;
    for (size_t i = 0; i < selection->trace->gpus.count; i++) {
        Covered covered = selection_covered(selection, i);
        sum += utilization(facts, i);
        copying = saturating_add(copying, covered.time[UNION_MEMORY]);
        hidden = saturating_add(hidden, covered_hidden_memory(&covered));
    }
    say(facts, "Number of GPUs: %zu", facts->gpu_count);
    if (!facts->gpu_count) {
        say(facts, "There is no GPU work in this %s.",
            selection->trace->gpus.count ? "selection" : "trace");
        return;
    }
    say(facts, "Compute utilization (mean): %.2f %%", sum / (double)facts->gpu_count);
    for (size_t i = 0; i < selection->trace->gpus.count; i++)
        if (selection_has_gpu(selection, i))
            say_gpu(facts, i);
    if (copying)
        say(facts, "Copy time hidden behind kernels: %.1f %% of %s", 100 * ratio(hidden, copying),
            format_duration(copying).text);
    Range span = selection_span(selection);
    say(facts, "GPU work: from %s to %s", format_instant(span.start, MICROSECOND).text,
        format_instant(span.end, MICROSECOND).text);
}

static int compare_tables(const void *context, uint32_t first, uint32_t second)
{
    const TableCount *tables = context;
    return COMPARE(tables[second].rows, tables[first].rows);
}

/* nvprof_tools counts the rows of all CUPTI tables, events or not. */
static void say_counts(const Facts *facts)
{
    const Trace *trace = facts->selection->trace;
    const Source *source = trace->sources.items;
    bool has_tables = trace->sources.count == 1 && source->tables.count &&
                      facts->total == trace->events.count && range_is_all(trace->window);
    int64_t rows = 0;
    for (size_t i = 0; i < source->tables.count; i++)
        rows += source->tables.items[i].rows;
    say(facts, "Total number of events: %" PRId64, has_tables ? rows : (int64_t)facts->total);
    if (has_tables) {
        uint32_t *order =
            sort_sequence(0, source->tables.count, compare_tables, source->tables.items);
        say(facts, "Events by table:");
        for (size_t i = 0; i < source->tables.count; i++)
            say(facts, "%s : %" PRId64, source->tables.items[order[i]].name,
                source->tables.items[order[i]].rows);
        free(order);
    }
    if (facts->total)
        say(facts, "Events by kind:");
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (facts->counts[kind])
            say(facts, "  %-8s %11s", kind_name(kind),
                format_count((int64_t)facts->counts[kind]).text);
    if (trace->skipped)
        say(facts, "  %-8s %11s", "skipped", format_count((int64_t)trace->skipped).text);
}

static void write_text(const Facts *facts)
{
    const Trace *trace = facts->selection->trace;
    const Source *source = trace->sources.items;
    const Steps *steps = &facts->selection->catalog->steps;
    Buffer headline = {0};
    trace_add_headline(&headline, trace);
    say(facts, "%s%s: %s", source->path,
        trace->sources.count > 1 ? format_text(" and %zu more", trace->sources.count - 1).text : "",
        headline.bytes);
    buffer_free(&headline);
    if (trace_is_untimed(trace)) {
        say(facts,
            "A report of %zu entries, with no timestamps; `gpuscope summary` prints its tables.",
            trace->entries.count);
        return;
    }
    if (source->has_epoch)
        say(facts, "Date: %s", start_date(source, false).text);
    say_gpus(facts);
    say(facts, "Total time: %.3f sec", ratio(range_length(facts->extent), SECOND));
    if (steps->list.count)
        say(facts, "Steps: %zu%s, numbered %" PRId64 " to %" PRId64, steps->list.count,
            steps->is_inferred ? " (inferred)" : "", steps->list.items[0].number,
            ARRAY_LAST(steps->list).number);
    say_counts(facts);
}

static void add_json_gpu(const Facts *facts, size_t index)
{
    const Trace *trace = facts->selection->trace;
    const Gpu *gpu = &trace->gpus.items[index];
    Covered covered = selection_covered(facts->selection, index);
    Buffer label = {0};
    trace_add_gpu_label(&label, trace, gpu);
    buffer_printf(facts->out, "\n    {\"label\": \"%s\", \"name\": ", label.bytes);
    escape_for_json(facts->out, text_of(trace_text(trace, gpu->name)));
    buffer_printf(facts->out,
                  ", \"rank\": %d, \"gpu\": %" PRId64 ", \"busy_ns\": %" PRId64
                  ", \"compute_ns\": %" PRId64 ", \"comm_ns\": %" PRId64 ", \"memory_ns\": %" PRId64
                  ", \"hidden_memory_ns\": %" PRId64 "}",
                  gpu->rank, gpu->number, covered.time[UNION_BUSY], covered.time[UNION_COMPUTE],
                  covered.time[UNION_COMM], covered.time[UNION_MEMORY],
                  covered_hidden_memory(&covered));
    buffer_free(&label);
}

static void write_json(const Facts *facts)
{
    const Trace *trace = facts->selection->trace;
    const Source *source = trace->sources.items;
    Buffer *out = facts->out;
    const char *format = source->format;
    bool is_partial = false;
    for (size_t i = 0; i < trace->sources.count; i++) {
        if (strcmp(source[i].format, format) != 0)
            format = "mixed";
        is_partial |= source[i].is_partial;
    }
    buffer_printf(out,
                  "{\n  \"format\": \"%s\",\n  \"producer\": \"%s\",\n  \"ranks\": %d,\n  "
                  "\"partial\": %s,\n  \"date\": ",
                  format, source->producer, trace->rank_count, is_partial ? "true" : "false");
    buffer_printf(out, source->has_epoch ? "\"%s\"" : "null%s", start_date(source, true).text);
    buffer_printf(out,
                  ",\n  \"start_ns\": %" PRId64 ",\n  \"span_ns\": %" PRId64
                  ",\n  \"steps\": %zu,\n  \"gpus\": [",
                  facts->total ? facts->extent.start : 0, range_length(facts->extent),
                  facts->selection->catalog->steps.list.count);
    for (size_t i = 0, written = 0; i < trace->gpus.count; i++) {
        if (!selection_has_gpu(facts->selection, i))
            continue;
        buffer_add(out, written++ ? "," : "");
        add_json_gpu(facts, i);
    }
    buffer_add(out, "],\n  \"counts\": ");
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        buffer_printf(out, "%s\"%s\": %zu", kind ? ", " : "{", kind_name(kind),
                      facts->counts[kind]);
    buffer_printf(out, "},\n  \"skipped\": %zu,\n  \"warnings\": [", trace->skipped);
    for (size_t i = 0; i < trace->warnings.count; i++) {
        buffer_add(out, i ? ",\n    " : "\n    ");
        escape_for_json(out, text_of(trace->warnings.items[i]));
    }
    buffer_add(out, "]\n}\n");
}

void info_write(Buffer *out, const Selection *selection, const WriteOptions *options)
{
    Facts facts = {.selection = selection, .options = options, .out = out, .extent = NO_TIME};
    gather(&facts);
    if (options->format == FORMAT_JSON)
        write_json(&facts);
    else
        write_text(&facts);
    free(facts.kernel_extents);
}
