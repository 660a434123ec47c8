/* The tables of views. */
#include "gpuscope/views/registry.h"

#include <strings.h>

#include "gpuscope/query/labels.h"

extern const View kernel_view, family_view, efficiency_view, collective_view, tree_view,
    critical_view, peak_view, overview_view, device_view, operator_view, step_view, idle_view,
    memory_view, distributed_view, range_view, model_view, memcpy_view, api_view, source_view;
extern const View report_operator_view, report_memory_view, report_source_view,
    report_overview_view, report_model_view, report_device_view;

static const ViewRow timed_rows[] = {
    {&kernel_view, 60},     {&overview_view, 10},       {&device_view, 20},
    {&operator_view, 70},   {&step_view, 50},           {&idle_view, 120},
    {&memory_view, 110},    {&distributed_view, 40},    {&range_view, 80},
    {&model_view, 30},      {&memcpy_view, 90},         {&api_view, 100},
    {&source_view, 130},    {&family_view, 55},         {&efficiency_view, 75},
    {&collective_view, 45}, {&tree_view, ONLY_BY_NAME}, {&critical_view, 15},
    {&peak_view, 115},
};

static const ViewRow report_rows[] = {
    {.view = &report_operator_view}, {.view = &report_memory_view}, {.view = &report_source_view},
    {.view = &report_overview_view}, {.view = &report_model_view},  {.view = &report_device_view},
};

static const View *first_timed_view(const Trace *trace)
{
    if (trace->kind_counts[KIND_KERNEL])
        return &kernel_view;
    if (trace->kind_counts[KIND_OP])
        return &operator_view;
    if (trace->gpus.count)
        return &device_view;
    return trace->kind_counts[KIND_RANGE] ? &range_view : &kernel_view;
}

static const View *first_report_view(const Trace *trace)
{
    EntryType first = trace->entries.items[0].type;
    return first == ENTRY_PEAK_MEMORY || first == ENTRY_WEIGHT ? &report_memory_view
                                                               : &report_operator_view;
}

const ViewSet timed_views = {timed_rows, COUNT_OF(timed_rows), true, catalog_add_headline,
                             first_timed_view};
const ViewSet report_views = {report_rows, COUNT_OF(report_rows), false, catalog_add_producer,
                              first_report_view};

const ViewSet *views_for(const Trace *trace)
{
    bool is_report = trace->entries.count && !trace->events.count;
    return is_report ? &report_views : &timed_views;
}

const View *views_at(const ViewSet *set, size_t index)
{
    return index < set->count ? set->rows[index].view : NULL;
}

static bool is_called(Text name, const char *word)
{
    return word && strlen(word) == name.length && strncasecmp(name.bytes, word, name.length) == 0;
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
