/* Words the headline of a run, and picks its best finding. */
#include "gpuscope/analysis/verdict.h"
#include "gpuscope/base/arithmetic.h"
#include "gpuscope/meaning/labels.h"

#include <string.h>

/* "H200" of "NVIDIA H200", with the count if there are several. */
static void add_gpu_model(Buffer *out, const Trace *trace)
{
    static const char *const makers[] = {"NVIDIA ", "AMD ", "Tesla ", "Instinct ", "GeForce "};
    size_t count = 0;
    NameId name = 0;
    bool is_one_model = true;
    for (const Gpu *gpu = trace->gpus.items; gpu < trace->gpus.items + trace->gpus.count; gpu++) {
        if (!gpu->work_count)
            continue;
        is_one_model &= !count++ || gpu->name == name;
        name = gpu->name;
    }
    const char *model = is_one_model ? trace_text(trace, name) : "";
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        model += text_starts(text_of(model), makers[i]) ? strlen(makers[i]) : 0;
    if (count > 1)
        buffer_printf(out, " · %zu%s%s", count, *model ? " × " : " GPUs", model);
    else if (*model)
        buffer_printf(out, " · %s", model);
}

static void add_length(Buffer *out, const Catalog *catalog)
{
    const Steps *steps = catalog_steps(catalog);
    if (trace_is_window(catalog->trace))
        buffer_add(out, " · one window of it");
    else if (steps->list.count)
        buffer_printf(out, " · %s of %s",
                      format_counted((int64_t)steps->list.count,
                                     steps->is_inferred ? "inferred step" : "step")
                          .text,
                      format_duration(steps_median_period(steps)).text);
    else
        buffer_printf(out, " · %s", format_duration(range_length(catalog->trace->extent)).text);
}

static int64_t whole_busy_time(const Subset *subset, size_t gpu)
{
    const Trace *trace = subset->catalog->trace;
    if (!subset->members && subset->coverages)
        return coverage_within(&subset->coverages[gpu], trace->work_extent).time[UNION_BUSY];
    Coverage all;
    coverage_build(&all, subset->catalog, &trace->gpus.items[gpu], NULL);
    int64_t busy = coverage_within(&all, trace->work_extent).time[UNION_BUSY];
    coverage_free(&all);
    return busy;
}

static void add_busy_share(Buffer *out, const Subset *subset)
{
    const Trace *trace = subset->catalog->trace;
    double busy = 0;
    double recorded = 0;
    for (size_t i = 0; i < trace->gpus.count; i++) {
        if (!trace->gpus.items[i].work_count)
            continue;
        busy += (double)whole_busy_time(subset, i);
        recorded += (double)gpu_recorded_time(&trace->gpus.items[i], trace->work_extent);
    }
    if (recorded <= 0)
        return;
    buffer_printf(out, " · GPU busy %.0f%%", 100 * busy / recorded);
    /* The share is of the time from the first work to the last, which may be a small part. */
    bool has_few_steps = catalog_steps(subset->catalog)->list.count < 2;
    if (has_few_steps && range_length(trace->work_extent) < range_length(trace->extent) / 2)
        buffer_printf(out, " of %s", format_duration(range_length(trace->work_extent)).text);
}

void verdict_add_headline(Buffer *out, const Subset *subset)
{
    const Catalog *catalog = subset->catalog;
    catalog_add_producer(out, catalog);
    trace_add_ranks(out, catalog->trace);
    add_gpu_model(out, catalog->trace);
    add_length(out, catalog);
    if (!trace_is_window(catalog->trace) && !catalog_is_blind(catalog))
        add_busy_share(out, subset);
}

static void add_why_no_finding(Buffer *out, const Catalog *catalog)
{
    if (!catalog->trace->gpus.count) {
        buffer_add(out, trace_lack_of_work(catalog->trace));
    } else if (trace_is_window(catalog->trace)) {
        buffer_add(out, "Only a window is loaded, so nothing is concluded.");
    } else if (catalog_is_blind(catalog)) {
        buffer_add(out, "Nothing is concluded: ");
        trust_add_fault(out, &catalog->trust, (Fault)__builtin_ctz(catalog->trust.faults));
    } else if (catalog->trace->sources.items[0].world_size > catalog->trace->rank_count) {
        buffer_add(
            out,
            "None of the usual problems shows here. A slow rank shows only beside the others.");
    } else {
        buffer_add(out, "The run looks healthy: none of the usual problems shows.");
    }
}

/* A frame comes without its folders, which would fill the line. */
static Text innermost_place(const Buffer *origin)
{
    Text place = text_before(text_of_buffer(origin), " < ");
    while (text_find(text_after(place, "/"), ".py"))
        place = text_after(place, "/");
    return place;
}

RunVerdict verdict_reach(const Selection *selection, const Recording *recording, GivenPeaks peaks)
{
    RunVerdict verdict = {0};
    Findings findings = {0};
    if (!trace_is_window(selection->trace))
        findings = findings_collect(selection, recording, peaks);
    if (findings.list.count) {
        const Finding *best = findings.list.items;
        verdict = (RunVerdict){best->name, finding_gain_text(&findings, best),
                               finding_share_text(best), .others = findings.list.count - 1};
        buffer_add_text(&verdict.words, innermost_place(&best->origin));
        buffer_separate(&verdict.words, " · ");
        buffer_add(&verdict.words, best->text.bytes);
    } else {
        add_why_no_finding(&verdict.words, selection->catalog);
    }
    findings_free(&findings);
    return verdict;
}
