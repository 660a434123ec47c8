/* Opens an Nsight Systems report. What is not understood is left to `nsys`, or else is named. */
#include "report.h"

/* Of the newest Nsight Systems whose reports were compared with their exports. */
enum { NEWEST_YEAR = 2026 };

enum { FIRST_LOOK_BYTES = 2 << 20 };

static ProbeResult probe_report(const Format *format, Probe *probe)
{
    (void)format;
    return text_starts(probe->head, REPORT_MAGIC) ? probe_accept_unpacked(probe) : PROBE_NO;
}

static void free_report(void *state)
{
    Report *report = state;
    if (!report)
        return;
    for (size_t i = 0; i < report->batches.count; i++)
        ARRAY_FREE(report->batches.items[i].tables);
    ARRAY_FREE(report->batches);
    for (size_t i = 0; i < REPORT_TABLE_COUNT; i++)
        ARRAY_FREE(report->held[i]);
    for (size_t i = 0; i < report->metric_layouts.count; i++)
        ARRAY_FREE(report->metric_layouts.items[i]);
    ARRAY_FREE(report->metric_layouts);
    ARRAY_FREE(report->mpi_layouts);
    number_map_free(&report->metric_types);
    number_map_free(&report->mpi_schemas);
    number_map_free(&report->domain_tables);
    interner_free(&report->arena);
    container_free(&report->container);
    memory_free(report);
}

static bool is_too_new(const Report *report)
{
    return report->container.year > NEWEST_YEAR;
}

static void keep_first_batches(Container *container)
{
    size_t count = 0;
    for (size_t bytes = 0; count < container->batches.count && bytes < FIRST_LOOK_BYTES; count++)
        bytes += MAX(container->batches.items[count].unpacked_length,
                     container->batches.items[count].length);
    container->batches.count = count;
}

/* Leaves the input with a report as its state, or with its export as its contents. */
static bool open_report(Load *load)
{
    Input *input = load->input;
    Report *report = memory_zeroed(1, sizeof *report);
    ContainerResult result = container_read(&report->container, &input->file);
    bool is_first_look = load->scope.narrowing.first_rows;
    if (is_first_look)
        keep_first_batches(&report->container);
    bool is_read = result == CONTAINER_READ && report_read_facts(report) &&
                   report_index(report, &input->file, load->jobs, load->progress);
    bool is_understood = is_read && !is_too_new(report) && !report->unknown_events;
    input->depends_on_programs = !is_understood;
    bool is_exported = !is_understood && !is_first_look && !progress_cancelled(load->progress) &&
                       report_use_export(load);
    if (is_read && !is_exported) {
        input->state = report;
        return true;
    }
    free_report(report);
    if (is_exported)
        return true;
    if (progress_cancelled(load->progress))
        return FAIL(&load->error, "cancelled");
    if (result == CONTAINER_CUT)
        return FAIL(&load->error,
                    "an Nsight Systems report that is cut short, and the names of its events were "
                    "at its end; wait for nsys to finish writing it, or copy it again");
    return FAIL(&load->error,
                "an Nsight Systems report that is damaged, or of a kind that this gpuscope does "
                "not know; copy it again, or open it with the nsys that wrote it on the PATH");
}

static void warn_of_losses(Load *load, const Report *report)
{
    const char *advice = "to have all of it, put the nsys that wrote it on the PATH";
    load->source->is_damaged |= report->lost_events || report->unknown_work;
    if (report->lost_events)
        messages_add(&load->warnings,
                     "partial: the report is damaged, and %s could not be read; copy it again",
                     format_counted(report->lost_events, "record").text);
    if (report->unknown_work)
        messages_add(&load->warnings, "partial: %s of an unknown kind left out; %s",
                     format_counted(report->unknown_work, "GPU record").text, advice);
    if (report->unknown_events > report->unknown_work)
        messages_add(&load->warnings, "%s of an unknown kind left out; %s",
                     format_counted(report->unknown_events - report->unknown_work, "record").text,
                     advice);
    if (is_too_new(report))
        messages_add(&load->warnings,
                     "it is from a newer Nsight Systems than this gpuscope knows, so its figures "
                     "are unchecked; %s",
                     advice);
}

static bool load_report(Load *load)
{
    if (!load->input->state && !open_report(load))
        return false;
    if (load->input->state)
        warn_of_losses(load, load->input->state);
    return nsys_load(load);
}

const Format nsys_report_format = {NSYS_FORMAT, .probe = probe_report, .load = load_report,
                                   .virtual_tables = &report_virtual_tables,
                                   .free_state = free_report};
