/* Where nothing else holds a program back, its own slowest kernel is what to look at next. */
#include <ctype.h>

#include "gpuscope/meaning/labels.h"
#include "inspection.h"

#define LEAST_DOMINANT_SHARE 0.5

static Text name_of_kernel(const AccountLine *line, const void *context)
{
    (void)context;
    return line->part == PART_COMPUTE ? (Text){(const char *)&line->name, sizeof line->name}
                                      : (Text){0};
}

/* Only what a shell takes as one plain word. */
static void add_identifier(Buffer *out, const Catalog *catalog, EventId kernel)
{
    AUTO(buffer_free) Buffer label = {0};
    catalog_add_label(&label, catalog, kernel);
    for (const char *at = buffer_text(&label); isalnum((unsigned char)*at) || *at == '_'; at++)
        buffer_add_char(out, *at);
}

static void add_command(Buffer *out, const Inspection *inspection, const AccountLine *kernel)
{
    const Trace *trace = inspection->trace;
    EventId launch = event_link(trace, kernel->longest.work);
    bool is_amd = strstr(trace_text(trace, trace->gpus.items[kernel->gpu].name), "AMD") ||
                  text_starts(text_of(trace->sources.items[0].producer), "roc") ||
                  (launch != NO_EVENT && text_starts(text_of(event_name(trace, launch)), "hip"));
    buffer_add(out,
               is_amd ? "rocprof-compute profile -n run -k " : "ncu --set full -c 1 -k regex:");
    add_identifier(out, inspection->selection->catalog, kernel->longest.work);
    buffer_add(out, is_amd ? " -- PROGRAM" : " PROGRAM");
}

bool find_dominant_kernel(Inspection *inspection, Finding *finding)
{
    for (size_t i = 0; i < inspection->found->list.count; i++)
        if (inspection->found->list.items[i].basis != GAIN_NONE)
            return false;
    AccountLines kernels = account_sum(inspection->account, name_of_kernel, NULL);
    AccountLine longest = kernels.count ? kernels.items[0] : (AccountLine){0};
    ARRAY_FREE(kernels);
    EventId kernel = longest.longest.work;
    finding->share = ratio(longest.time, inspection->periods->total);
    /* Other accelerators have no grids, and neither of the two profilers. */
    if (finding->share <= LEAST_DOMINANT_SHARE ||
        !event_payload(inspection->trace, kernel)->grid[0] ||
        framework_is_library_kernel(event_name(inspection->trace, kernel)))
        return false;
    finding->cost = periods_mean(inspection->periods, longest.time);
    finding->target = target_time(longest.longest.time, kernel);
    finding_add_name(finding, inspection, "", kernel);
    buffer_printf(&finding->text,
                  " takes %s, and a timeline cannot see inside it. Profile it with `",
                  inspection_amount(inspection, longest.time).text);
    add_command(&finding->text, inspection, &longest);
    buffer_add(&finding->text, "`.");
    finding_set_origin(finding, inspection, kernel);
    return true;
}
