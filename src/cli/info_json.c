/* `info` as JSON. */
#include <inttypes.h>

#include "gpuscope/base/escape.h"
#include "gpuscope/meaning/labels.h"
#include "info_output.h"

static void add_json_gpu(const Info *info, size_t index)
{
    const Trace *trace = info->selection->trace;
    const Gpu *gpu = &trace->gpus.items[index];
    Covered covered = selection_covered(info->selection, index);
    AUTO(buffer_free) Buffer label = {0};
    trace_add_gpu_label(&label, trace, gpu);
    buffer_printf(info->out, "\n    {\"label\": \"%s\", \"name\": ", label.bytes);
    escape_for_json(info->out, text_of(trace_text(trace, gpu->name)));
    buffer_printf(info->out,
                  ", \"rank\": %d, \"gpu\": %" PRId64 ", \"busy_ns\": %" PRId64
                  ", \"compute_ns\": %" PRId64 ", \"comm_ns\": %" PRId64 ", \"memory_ns\": %" PRId64
                  ", \"hidden_memory_ns\": %" PRId64 "}",
                  gpu->rank, gpu->number, covered.time[UNION_BUSY], covered.time[UNION_COMPUTE],
                  covered.time[UNION_COMM], covered.time[UNION_MEMORY],
                  covered_hidden_memory(&covered));
}

static const char *common_format(const Trace *trace)
{
    const char *format = trace->sources.items[0].format;
    for (size_t i = 1; i < trace->sources.count; i++)
        if (strcmp(trace->sources.items[i].format, format) != 0)
            return "mixed";
    return format;
}

static void add_origin(Buffer *out, const Trace *trace)
{
    const Source *source = trace->sources.items;
    buffer_printf(out, "  \"format\": \"%s\",\n", common_format(trace));
    buffer_printf(out, "  \"producer\": \"%s\",\n", source->producer);
    buffer_printf(out, "  \"ranks\": %d,\n", trace->rank_count);
    buffer_printf(out, "  \"partial\": %s,\n", trace_partial_path(trace) ? "true" : "false");
    if (source->has_epoch)
        buffer_printf(out, "  \"date\": \"%s\",\n",
                      source_start_date(source, "%Y-%m-%dT%H:%M:%SZ").text);
    else
        buffer_add(out, "  \"date\": null,\n");
}

static void add_times(const Info *info)
{
    const Inventory *inventory = &info->inventory;
    buffer_printf(info->out, "  \"start_ns\": %" PRId64 ",\n",
                  inventory->total ? inventory->extent.start : 0);
    buffer_printf(info->out, "  \"span_ns\": %" PRId64 ",\n", range_length(inventory->extent));
    buffer_printf(info->out, "  \"steps\": %zu,\n",
                  catalog_steps(info->selection->catalog)->list.count);
}

static void add_gpus(const Info *info)
{
    buffer_add(info->out, "  \"gpus\": [");
    const char *separator = "";
    for (size_t i = 0; i < info->selection->trace->gpus.count; i++) {
        if (!selection_has_gpu(info->selection, i))
            continue;
        buffer_add(info->out, separator);
        add_json_gpu(info, i);
        separator = ",";
    }
    buffer_add(info->out, "],\n");
}

static void add_counts(const Info *info)
{
    buffer_add(info->out, "  \"counts\": {");
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        buffer_printf(info->out, "%s\"%s\": %zu", kind ? ", " : "", kind_name(kind),
                      info->inventory.counts[kind]);
    buffer_printf(info->out, "},\n  \"skipped\": %zu,\n", info->selection->trace->skipped);
}

static void add_warnings(Buffer *out, const Messages *warnings)
{
    buffer_add(out, "  \"warnings\": [");
    for (size_t i = 0; i < warnings->count; i++) {
        buffer_add(out, i ? ",\n    " : "\n    ");
        escape_for_json(out, text_of(warnings->items[i]));
    }
    buffer_add(out, "]\n");
}

void info_write_json(const Info *info)
{
    buffer_add(info->out, "{\n");
    add_origin(info->out, info->selection->trace);
    add_times(info);
    add_gpus(info);
    add_counts(info);
    add_warnings(info->out, &info->selection->trace->warnings);
    buffer_add(info->out, "}\n");
}
