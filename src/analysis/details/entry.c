/* The details of one entry of a report. */
#include "gpuscope/analysis/details.h"

void details_of_entry(Properties *lines, const Trace *trace, size_t index)
{
    const Entry *entry = &trace->entries.items[index];
    properties_add(lines, "name", "%s", trace_text(trace, entry->name));
    if (entry->forward != UNKNOWN_TIME)
        properties_add(lines, "forward", "%s", format_duration(entry->forward).text);
    if (entry->backward != UNKNOWN_TIME)
        properties_add(lines, "backward", "%s", format_duration(entry->backward).text);
    if (entry->bytes != UNKNOWN_BYTES)
        properties_add(lines, "size", "%s", format_bytes(entry->bytes).text);
    if (entry->gradient_bytes != UNKNOWN_BYTES)
        properties_add(lines, "gradient", "%s", format_bytes(entry->gradient_bytes).text);
    Text rest = entry->text ? text_of(trace_text(trace, entry->text)) : (Text){0};
    Text frame;
    for (const char *name = entry->type == ENTRY_FACT ? "value" : "called at";
         text_split(&rest, " < ", &frame); name = "from") {
        properties_add(lines, name, "%.*s", (int)frame.length, frame.bytes);
        details_add_source(lines, ARRAY_LAST(*lines).value, trace->sources.items[0].path);
    }
}
