/* A whole run in two lines: what it is, and what to fix first. */
#include "gpuscope/analysis/findings.h"
#include "gpuscope/meaning/labels.h"

/* "H200" of "NVIDIA H200", with the count if there are several. */
static void add_gpu_model(Buffer *out, const Trace *trace)
{
    static const char *const makers[] = {"NVIDIA ", "AMD ", "Tesla ", "Instinct ", "GeForce "};
    size_t count = 0;
    const char *name = "";
    bool is_one_model = true;
    FOR_EACH (const Gpu, gpu, trace->gpus) {
        if (!gpu->work_count)
            continue;
        is_one_model &= !count++ || strcmp(gpu_name(trace, gpu), name) == 0;
        name = gpu_name(trace, gpu);
    }
    const char *model = is_one_model ? name : "";
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        model += text_starts(text_of(model), makers[i]) ? strlen(makers[i]) : 0;
    if (count > 1)
        buffer_printf(out, " · %zu%s%s", count, *model ? " × " : " GPUs", model);
    else if (*model)
        buffer_printf(out, " · %s", model);
}

/* It needs no more of an index than the GPUs' busy time. */
static void add_figures(Buffer *out, const Subset *subset)
{
    const Catalog *catalog = subset->catalog;
    const Trace *trace = catalog->trace;
    Subset whole = subset_of_everything(catalog);
    bool has_index = !subset->members && subset->coverages;
    whole.coverages =
        has_index ? subset->coverages : memory_allocate(trace->gpus.count, sizeof(Coverage));
    for (size_t i = 0; i < trace->gpus.count && !has_index; i++)
        coverage_build(&whole.coverages[i], catalog, &trace->gpus.items[i], NULL);
    Selection all = selection_of(&whole, ALL_TIME, NULL);
    Periods periods = periods_to_judge(&all);
    Split split = periods_split(&all, &periods, NO_GPU);
    const char *noun = catalog_steps(catalog)->is_inferred ? "inferred step" : "step";
    if (periods.step_count)
        buffer_printf(out, " · %s of %s", format_counted(periods.step_count, noun).text,
                      format_duration(periods_step_time(&periods)).text);
    else
        buffer_printf(out, " · %s", format_duration(range_length(trace->extent)).text);
    if (periods.total && !catalog_is_blind(catalog))
        buffer_printf(out, " · %s busy %.0f%%", trace_device_noun(trace),
                      100 * ratio(split_busy(&split), periods.total));
    /* The share is of the time from the first work to the last, which may be a small part. */
    if (periods.total && !catalog_is_blind(catalog) && !periods.step_count &&
        periods.length < range_length(trace->extent) / 2)
        buffer_printf(out, " of %s", format_duration(periods.length).text);
    periods_free(&periods);
    for (size_t i = 0; i < trace->gpus.count && !has_index; i++)
        coverage_free(&whole.coverages[i]);
    memory_free(has_index ? NULL : whole.coverages);
}

void headline_add(Buffer *out, const Subset *subset)
{
    const Catalog *catalog = subset->catalog;
    catalog_add_producer(out, catalog);
    trace_add_ranks(out, catalog->trace);
    add_gpu_model(out, catalog->trace);
    if (trace_is_window(catalog->trace))
        buffer_add(out, " · one window of it");
    else
        add_figures(out, subset);
}

static void add_why_no_finding(Buffer *out, const Catalog *catalog, const Findings *findings)
{
    if (!catalog->trace->gpus.count) {
        buffer_add(out, trace_lack_of_work(catalog->trace));
    } else if (trace_is_window(catalog->trace)) {
        buffer_add(out, "Only a window is loaded, so nothing is concluded.");
    } else if (catalog_is_blind(catalog)) {
        buffer_add(out, "Nothing is concluded: ");
        trust_add_fault(out, &catalog->trust,
                        (Fault)__builtin_ctz(catalog->trust.faults & BLINDING_FAULTS));
    } else if (findings->account.periods.total) {
        buffer_printf(out, "None of %zu fixes gains %.0f%%; %zu could not be checked.",
                      findings->checked, 100 * LEAST_GAIN_SHARE, findings->unchecked.count);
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

static ShortText short_gain(const Finding *finding)
{
    return finding->basis == GAIN_NONE
               ? (ShortText){""}
               : format_text("%s−%s (%.0f%%)", finding->basis == GAIN_AT_MOST ? "up to " : "",
                             format_duration(finding->gain).text, 100 * finding->share);
}

Advice advice_find(const Selection *selection, const Recording *recording, GivenPeaks peaks)
{
    Advice advice = {0};
    AUTO(findings_free) Findings findings = {0};
    if (!trace_is_window(selection->trace))
        findings = findings_collect(selection, recording, peaks);
    if (findings.list.count) {
        const Finding *best = findings.list.items;
        advice =
            (Advice){.problem = best->name, short_gain(best), .others = findings.list.count - 1};
        buffer_add_text(&advice.place, innermost_place(&best->origin));
        buffer_add(&advice.words, best->text.bytes + best->first_words);
        buffer_add(&advice.what_if, buffer_text(&best->what_if));
    } else {
        add_why_no_finding(&advice.words, selection->catalog, &findings);
    }
    advice.shares = account_shares(&findings.account);
    return advice;
}

void advice_free(Advice *advice)
{
    ARRAY_FREE(advice->shares.list);
    buffer_free(&advice->place);
    buffer_free(&advice->words);
    buffer_free(&advice->what_if);
}
