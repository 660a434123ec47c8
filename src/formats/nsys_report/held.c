/* The tables of a report that are held in memory. */
#include "report.h"

Text report_string(const Report *report, uint64_t id)
{
    const TextArray *strings = &report->held[REPORT_STRINGS];
    return id < strings->count ? strings->items[id] : (Text){0};
}

void report_hold(Report *report, ReportTableId table, Buffer *message)
{
    ARRAY_PUSH(report->held[table],
               (Text){interner_keep(&report->arena, text_of_buffer(message)), message->length});
    buffer_free(message);
}
