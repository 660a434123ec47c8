/* The labels of GPUs, processes and tracks, and the headline of a trace. */
#include "gpuscope/meaning/labels.h"

#include <inttypes.h>
#include <time.h>

#include "gpuscope/meaning/frameworks.h"

static void add_rank(Buffer *out, const Trace *trace, int rank)
{
    if (trace->rank_count > 1)
        buffer_printf(out, "r%d ", rank);
}

const char *trace_device_noun(const Trace *trace)
{
    return trace->gpus.count &&
                   text_starts(text_of(trace_text(trace, trace->gpus.items[0].name)), "TPU")
               ? "TPU"
               : "GPU";
}

void trace_add_gpu_label(Buffer *out, const Trace *trace, const Gpu *gpu)
{
    add_rank(out, trace, gpu->rank);
    buffer_printf(out, "%s %" PRId64, trace_device_noun(trace), gpu->number);
}

/* Processes are sorted by rank, so only the neighbours need a look. */
static bool shares_rank(const Trace *trace, const Process *process)
{
    size_t index = (size_t)(process - trace->processes.items);
    return (index > 0 && process[-1].rank == process->rank) ||
           (index + 1 < trace->processes.count && process[1].rank == process->rank);
}

void trace_add_process_label(Buffer *out, const Trace *trace, const Process *process)
{
    add_rank(out, trace, process->rank);
    const char *name = trace_text(trace, process->name);
    if (!shares_rank(trace, process))
        buffer_add(out, "host");
    else if (process->pid < 0 && *name)
        buffer_add(out, name);
    else
        buffer_printf(out, "host %" PRId64 "%s%s", process->pid, *name ? " " : "", name);
}

void trace_add_track_label(Buffer *out, const Trace *trace, const Track *track)
{
    const char *name = trace_text(trace, track->name);
    if (track->type == TRACK_STREAM && track->id >= 0)
        buffer_printf(out, "stream %" PRId64, track->id);
    else if (track->type == TRACK_THREAD && framework_names_autograd_thread(text_of(name)))
        buffer_printf(out, "autograd %" PRId64, track->id);
    else if (track->type == TRACK_THREAD && (!*name || text_starts(text_of(name), "thread ")))
        buffer_printf(out, "thread %" PRId64, track->id);
    else
        buffer_add(out, *name ? name : "stream");
}

void trace_add_place(Buffer *out, const Trace *trace, const Track *track)
{
    if (track_is_on_gpu(track))
        trace_add_gpu_label(out, trace, &trace->gpus.items[track->gpu]);
    else
        trace_add_process_label(out, trace, &trace->processes.items[track->process]);
    buffer_add(out, " · ");
    trace_add_track_label(out, trace, track);
}

void trace_add_ranks(Buffer *out, const Trace *trace)
{
    const Source *first = trace->sources.items;
    if (first->world_size > trace->rank_count && trace->rank_count == 1)
        buffer_printf(out, " · rank %d of %d", first->rank, first->world_size);
    else if (first->world_size > trace->rank_count)
        buffer_printf(out, " · %d of %d ranks", trace->rank_count, first->world_size);
    else if (trace->rank_count > 1)
        buffer_printf(out, " · %d ranks", trace->rank_count);
}

void catalog_add_producer(Buffer *out, const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    const char *producer = trace->sources.items[0].producer;
    for (size_t i = 0; i < trace->sources.count; i++)
        if (strcmp(trace->sources.items[i].producer, producer) != 0)
            producer = "mixed formats";
    if (trace->prediction)
        buffer_add(out, "PREDICTION · ");
    if (trace_partial_path(trace))
        buffer_add(out, "PARTIAL · ");
    for (Fault fault = 0; fault < FAULT_COUNT; fault++)
        if (catalog->trust.faults & FAULTS(fault))
            buffer_printf(out, "! %s · ", fault_label(fault));
    buffer_add(out, producer);
    buffer_add(out, trace->digested ? " digests" : "");
}

void catalog_add_headline(Buffer *out, const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    catalog_add_producer(out, catalog);
    trace_add_ranks(out, trace);
    if (trace->has_captures)
        buffer_printf(out, " · %zu captures", trace->sources.count);
    if (!trace_is_window(trace))
        buffer_printf(out, " · %s", format_duration(range_length(trace->extent)).text);
    else
        buffer_add(out, " · one window of it");
    int64_t count = 0;
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        count = saturating_add(count, (int64_t)trace_recorded_count(trace, kind));
    buffer_printf(out, " · %s", format_counted(count, "event").text);
}

ShortText source_start_date(const Source *source, const char *format)
{
    ShortText date = {""};
    time_t seconds = (time_t)(saturating_add(source->epoch, -source->shift) / SECOND);
    struct tm parts;
    if (source->has_epoch && gmtime_r(&seconds, &parts))
        strftime(date.text, sizeof date.text, format, &parts);
    return date;
}

ShortText pool_label(const Trace *trace, const Pool *pool)
{
    AUTO(buffer_free) Buffer place = {0};
    if (pool->gpu_number >= 0)
        trace_add_gpu_label(&place, trace, &(Gpu){.rank = pool->rank, .number = pool->gpu_number});
    else if (trace->rank_count > 1)
        buffer_printf(&place, "r%d host", pool->rank);
    else
        buffer_add(&place, "host");
    return format_text("%s %s", place.bytes, trace_text(trace, pool->name));
}

const char *trace_lack_of_work(const Trace *trace)
{
    for (size_t i = 0; i < trace->sources.count; i++)
        if (*trace->sources.items[i].unknown_lane.text)
            return "Some lanes look like a device's, but their events are not understood.";
    if (trace->sources.items[0].is_memory_only)
        return "This file records memory alone: see the memory and peak views.";
    return "There is no GPU work in this trace.";
}

void catalog_add_label(Buffer *out, const Catalog *catalog, EventId event)
{
    const Trace *trace = catalog->trace;
    const char *label = catalog_kernel_label(catalog, trace->events.name[event]);
    if (label)
        buffer_add(out, label);
    else
        short_name(out, event_name(trace, event), event_kind(trace, event));
}
