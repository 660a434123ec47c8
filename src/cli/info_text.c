/* `info` as text. It keeps the line labels of nvprof_tools' `info`, which scripts look for. */
#include <inttypes.h>

#include "gpuscope/base/escape.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/views/registry.h"
#include "info_output.h"

PRINTF_LIKE(2) static void say(const Info *info, const char *format, ...)
{
    AUTO(buffer_free) Buffer raw = {0};
    AUTO(buffer_free) Buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&raw, format, arguments);
    va_end(arguments);
    escape_for_terminal(&line, text_of_buffer(&raw));
    write_line(info->out, &(WriteOptions){.is_ascii = info->options->is_ascii}, PLAIN,
               buffer_text(&line));
}

static void say_gpu(const Info *info, size_t index)
{
    const Trace *trace = info->selection->trace;
    const Gpu *gpu = &trace->gpus.items[index];
    Covered covered = selection_covered(info->selection, index);
    int64_t span = selection_recorded(info->selection, index);
    AUTO(buffer_free) Buffer label = {0};
    trace_add_gpu_label(&label, trace, gpu);
    say(info, "  %s: %.2f %%", label.bytes,
        inventory_utilization(&info->inventory, info->selection, index));
    buffer_truncate(&label, 0);
    if (gpu->name)
        buffer_printf(&label, "%s; ", trace_text(trace, gpu->name));
    say(info,
        "    %sbusy %.1f%% (compute %.1f%%, communication %.1f%%, copies %.1f%%) of the %s of GPU "
        "work",
        buffer_text(&label), 100 * ratio(covered.time[UNION_BUSY], span),
        100 * ratio(covered.time[UNION_COMPUTE], span), 100 * ratio(covered.time[UNION_COMM], span),
        100 * ratio(covered.time[UNION_MEMORY], span), format_duration(span).text);
}

static void say_gpus(const Info *info)
{
    const Selection *selection = info->selection;
    double sum = 0;
    int64_t copying = 0;
    int64_t hidden = 0;
    for (size_t i = 0; i < selection->trace->gpus.count; i++) {
        Covered covered = selection_covered(selection, i);
        sum += inventory_utilization(&info->inventory, info->selection, i);
        copying = saturating_add(copying, covered.time[UNION_MEMORY]);
        hidden = saturating_add(hidden, covered_hidden_memory(&covered));
    }
    say(info, "Number of GPUs: %zu", info->inventory.gpu_count);
    if (!info->inventory.gpu_count) {
        say(info, "%s",
            selection->trace->gpus.count ? "There is no GPU work in this selection."
                                         : trace_lack_of_work(selection->trace));
        return;
    }
    say(info, "Compute utilization (mean): %.2f %%", sum / (double)info->inventory.gpu_count);
    for (size_t i = 0; i < selection->trace->gpus.count; i++)
        if (selection_has_gpu(selection, i))
            say_gpu(info, i);
    say(info, "  Utilization is the time in kernels, from a GPU's first kernel to its last.");
    if (copying)
        say(info, "Copy time hidden behind kernels: %.1f %% of %s", 100 * ratio(hidden, copying),
            format_duration(copying).text);
    Range span = selection_span(selection);
    say(info, "GPU work: from %s to %s", format_instant(span.start, MICROSECOND).text,
        format_instant(span.end, MICROSECOND).text);
}

static int compare_tables(const void *context, uint32_t first, uint32_t second)
{
    const TableCount *tables = context;
    return COMPARE(tables[second].rows, tables[first].rows);
}

/* nvprof_tools counts the rows of all CUPTI tables, events or not. */
static void say_counts(const Info *info)
{
    const Trace *trace = info->selection->trace;
    const Source *source = trace->sources.items;
    bool has_tables = trace->sources.count == 1 && source->tables.count &&
                      info->inventory.total == trace->events.count && !trace_is_window(trace);
    int64_t rows = 0;
    for (size_t i = 0; i < source->tables.count; i++)
        rows += source->tables.items[i].rows;
    say(info, "Total number of events: %" PRId64,
        has_tables ? rows : (int64_t)info->inventory.total);
    if (has_tables) {
        AUTO_FREE uint32_t *order =
            sort_sequence(0, source->tables.count, compare_tables, source->tables.items);
        say(info, "Events by table:");
        for (size_t i = 0; i < source->tables.count; i++)
            say(info, "%s : %" PRId64, source->tables.items[order[i]].name,
                source->tables.items[order[i]].rows);
    }
    if (info->inventory.total)
        say(info, "Events by kind:");
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (info->inventory.counts[kind])
            say(info, "  %-8s %11s", kind_name(kind),
                format_count((int64_t)info->inventory.counts[kind]).text);
    if (trace->skipped)
        say(info, "  %-8s %11s", "skipped", format_count((int64_t)trace->skipped).text);
}

void info_write_text(const Info *info)
{
    const Trace *trace = info->selection->trace;
    const Source *source = trace->sources.items;
    const Steps *steps = catalog_steps(info->selection->catalog);
    AUTO(buffer_free) Buffer headline = {0};
    bool is_report = views_for(trace) == &report_views;
    if (!is_report)
        catalog_add_headline(&headline, info->selection->catalog);
    else
        catalog_add_producer(&headline, info->selection->catalog);
    say(info, "%s%s: %s", source->path,
        trace->sources.count > 1 ? format_text(" and %zu more", trace->sources.count - 1).text : "",
        headline.bytes);
    if (is_report) {
        say(info,
            "A report of %zu entries, with no timestamps; `gpuscope summary` prints its tables.",
            trace->entries.count);
        return;
    }
    if (source->has_epoch)
        say(info, "Date: %s", source_start_date(source, "%Y-%m-%d %H:%M:%S UTC").text);
    say_gpus(info);
    say(info, "Total time: %.3f sec", ratio(range_length(info->inventory.extent), SECOND));
    if (steps->list.count)
        say(info, "Steps: %zu%s, numbered %" PRId64 " to %" PRId64, steps->list.count,
            steps->is_inferred ? " (inferred)" : "", steps->list.items[0].number,
            ARRAY_LAST(steps->list).number);
    say_counts(info);
}
