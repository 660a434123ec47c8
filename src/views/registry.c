/* The tables of views. */
#include "gpuscope/views/registry.h"

#include <stdlib.h>

#include "gpuscope/analysis/findings.h"
#include "gpuscope/meaning/labels.h"

extern const View kernel_view, family_view, efficiency_view, collective_view, tree_view,
    critical_view, peak_view, overview_view, device_view, operator_view, step_view, idle_view,
    memory_view, distributed_view, range_view, model_view, memcpy_view, api_view, source_view,
    sample_view, serving_view, layer_view, projection_view;
extern const View report_operator_view, report_memory_view, report_source_view,
    report_overview_view, report_model_view, report_device_view;

#define OPERATORS (KINDS(KIND_OP) | HAS_STATED_OPERATORS)
#define KERNELS (KINDS(KIND_KERNEL) | KINDS(KIND_GRAPH))
#define BRIEF true
#define AT_LENGTH false

static const ViewRow timed_rows[] = {
    {&kernel_view, 60, THEME_GPU, KERNELS, BRIEF},
    {&overview_view, 10, THEME_FIX, 0, BRIEF},
    {&serving_view, 12, THEME_FIX, HAS_STAGES, BRIEF},
    {&distributed_view, 40, THEME_RANKS, HAS_COMMUNICATION, BRIEF},
    {&step_view, 50, THEME_FIX, HAS_STEPS, BRIEF},
    {&operator_view, 70, THEME_CODE, OPERATORS, BRIEF},
    {&family_view, 55, THEME_GPU, KINDS(KIND_KERNEL), AT_LENGTH},
    {&layer_view, 65, THEME_CODE, HAS_NETWORK, AT_LENGTH},
    {&efficiency_view, 75, THEME_GPU, HAS_SHAPES, AT_LENGTH},
    {&peak_view, 115, THEME_MEMORY, HAS_MEMORY, AT_LENGTH},
    {&tree_view, ONLY_BY_NAME, THEME_CODE, SCOPE_KINDS | HAS_STATED_OPERATORS, AT_LENGTH},
    {&idle_view, 120, THEME_FIX, WORK_KINDS, AT_LENGTH},
    {&memcpy_view, 90, THEME_GPU, KINDS(KIND_MEMCPY) | KINDS(KIND_MEMSET), AT_LENGTH},
    {&api_view, 100, THEME_CODE, KINDS(KIND_API), AT_LENGTH},
    {&range_view, 80, THEME_CODE, KINDS(KIND_RANGE), AT_LENGTH},
    {&sample_view, 135, THEME_CODE, HAS_SAMPLES, AT_LENGTH},
    {&device_view, 20, THEME_GPU, WORK_KINDS, BRIEF},
    {&projection_view, ONLY_BY_NAME, THEME_FIX, HAS_LAUNCHES | HAS_MEMORY, AT_LENGTH},
    {&critical_view, 15, THEME_FIX, HAS_LAUNCHES, AT_LENGTH},
    {&collective_view, 45, THEME_RANKS, HAS_COMMUNICATION, AT_LENGTH},
    {&memory_view, 110, THEME_MEMORY, HAS_MEMORY, AT_LENGTH},
    {&model_view, 30, THEME_CODE, HAS_PHASES, AT_LENGTH},
    {&source_view, 130, THEME_CODE, KINDS(KIND_PYTHON) | HAS_STATED_LINES, AT_LENGTH},
};

/* Digests have the totals that these need. */
static const ViewRow digest_rows[] = {
    {&kernel_view, .theme = THEME_GPU, KERNELS},
    {&overview_view, .theme = THEME_FIX},
    {&device_view, .theme = THEME_GPU, WORK_KINDS},
    {&distributed_view, .theme = THEME_RANKS, HAS_COMMUNICATION},
    {&step_view, .theme = THEME_FIX, HAS_STEPS},
    {&collective_view, .theme = THEME_RANKS, HAS_COMMUNICATION},
    {&family_view, .theme = THEME_GPU, KINDS(KIND_KERNEL)},
    {&serving_view, .theme = THEME_FIX, HAS_STAGES},
};

static const ViewRow report_rows[] = {
    {&report_operator_view, .theme = THEME_CODE}, {&report_memory_view, .theme = THEME_MEMORY},
    {&report_source_view, .theme = THEME_CODE},   {&report_overview_view, .theme = THEME_FIX},
    {&report_model_view, .theme = THEME_CODE},    {&report_device_view, .theme = THEME_GPU},
};

const char *theme_title(Theme theme)
{
    static const char *const titles[THEME_COUNT] = {
        "What to fix?",  "What ran?",    "Who called it?", "Which rank?",
        "What is held?", "Where is it?", "How to share?"};
    return titles[theme];
}

static void add_report_headline(Buffer *out, const Subset *subset)
{
    catalog_add_producer(out, subset->catalog);
}

static const View *first_timed_view(const Trace *trace)
{
    if (trace->kind_counts[KIND_KERNEL])
        return &kernel_view;
    if (trace->kind_counts[KIND_OP])
        return &operator_view;
    if (trace->gpus.count)
        return &device_view;
    if (trace->allocations.count)
        return &peak_view;
    if (trace->kind_counts[KIND_RANGE])
        return &range_view;
    if (interner_count(&trace->samples.frames))
        return &sample_view;
    return trace->kind_counts[KIND_PYTHON] ? &tree_view : &kernel_view;
}

static const View *first_digest_view(const Trace *trace)
{
    (void)trace;
    return &overview_view;
}

static const View *first_report_view(const Trace *trace)
{
    EntryType first = trace->entries.items[0].type;
    return first == ENTRY_PEAK_MEMORY || first == ENTRY_WEIGHT ? &report_memory_view
                                                               : &report_operator_view;
}

const ViewSet timed_views = {timed_rows, COUNT_OF(timed_rows), true, headline_add,
                             first_timed_view};
const ViewSet digest_views = {digest_rows, COUNT_OF(digest_rows), false, headline_add,
                              first_digest_view};
const ViewSet report_views = {report_rows, COUNT_OF(report_rows), false, add_report_headline,
                              first_report_view};

const ViewSet *views_for(const Trace *trace)
{
    bool is_report = trace->entries.count && !trace->events.count;
    if (trace->digested)
        return &digest_views;
    return is_report ? &report_views : &timed_views;
}

const View *views_at(const ViewSet *set, size_t index)
{
    return index < set->count ? set->rows[index].view : NULL;
}

static bool is_called(Text name, const char *word)
{
    return word && text_is_in_any_case(name, word);
}

const View *views_find(const ViewSet *set, Text name)
{
    for (size_t i = 0; i < set->count; i++) {
        const View *view = set->rows[i].view;
        if (is_called(name, view->name) || is_called(name, view->paddle_name) ||
            is_called(name, format_text("%ss", view->name).text))
            return view;
    }
    return NULL;
}

static int compare_places(const void *context, uint32_t first, uint32_t second)
{
    const ViewRow *rows = context;
    return COMPARE(rows[first].summary_place, rows[second].summary_place);
}

void views_list_for_summary(ViewList *views, const Trace *trace)
{
    const ViewSet *set = trace ? views_for(trace) : &timed_views;
    AUTO_FREE uint32_t *order = sort_sequence(0, timed_views.count, compare_places, timed_rows);
    for (size_t i = 0; i < timed_views.count; i++) {
        const View *view = views_find(set, text_of(timed_rows[order[i]].view->name));
        if (view && timed_rows[order[i]].summary_place != ONLY_BY_NAME)
            ARRAY_PUSH(*views, view);
    }
}
