/* Names what a finding blames: for people, and as a term of a filter. */
#include <ctype.h>

#include "gpuscope/meaning/labels.h"
#include "inspection.h"

enum { LONGEST_NAME_IN_TEXT = 70, MOST_NAMES = 4, NEGLIGIBLE_PARTS = 50 };

ShortText inspection_amount(const Inspection *inspection, int64_t sum)
{
    const Periods *periods = inspection->periods;
    return format_text("%s%s (%.0f%%)", format_duration(periods_mean_step(periods, sum)).text,
                       periods_unit(periods).text, 100 * ratio(sum, periods->total));
}

void finding_add_name(Finding *finding, const Inspection *inspection, const char *words,
                      EventId event)
{
    if (event == NO_EVENT)
        return;
    AUTO(buffer_free) Buffer name = {0};
    catalog_add_label(&name, inspection->selection->catalog, event);
    buffer_add(&finding->text, words);
    text_add_fitted(&finding->text, buffer_text(&name), LONGEST_NAME_IN_TEXT);
}

void finding_set_origin(Finding *finding, Inspection *inspection, EventId event)
{
    Value place = event == NO_EVENT ? NO_VALUE : field_reader_place(&inspection->reader, event);
    buffer_set(&finding->origin, place.is_present ? place.text : "");
    /* That something happens in a step says nothing. */
    const Steps *steps = catalog_steps(inspection->selection->catalog);
    while (event != NO_EVENT && steps_of_range(steps, inspection->trace, event) == NO_STEP)
        event = ancestry_find(&inspection->reader.ranges, event);
    AUTO(buffer_free) Buffer step = {0};
    if (event != NO_EVENT)
        add_unnumbered_name(&step, event_name(inspection->trace, event));
    if (step.length && text_ends(text_of_buffer(&finding->origin), step.bytes))
        buffer_truncate(&finding->origin, finding->origin.length - MIN(step.length + strlen(" < "),
                                                                       finding->origin.length));
}

Padding evidence_padding(Inspection *inspection, const Evidence *evidence)
{
    EventId call =
        evidence->cause == cause_named("misaligned shapes")
            ? field_reader_costed(&inspection->reader, evidence->blamed.items[0].longest.work)
            : NO_EVENT;
    return call == NO_EVENT ? (Padding){0}
                            : cost_padding(field_reader_cost(&inspection->reader, call));
}

/* Spaces would end the term, and a dot matches any sign without being escaped. */
static void add_as_pattern(Buffer *out, const char *name)
{
    for (; *name; name++)
        buffer_add_bytes(
            out, isalnum((unsigned char)*name) || *name == '_' || (*name & 0x80) ? name : ".", 1);
}

/* A stall that consists of short events cannot be named by them, since the rest of the program
 * has those too. */
static bool can_be_named(const Trace *trace, const AccountLine *line)
{
    return line->name && !line->is_self_time &&
           (line->longest.situation != IN_STALL ||
            trace->events.duration[line->longest.host] > SHORTEST_STALL / 2);
}

int64_t blamed_add_term(Buffer *out, const Trace *trace, const AccountLines *blamed)
{
    const AccountLine *named[MOST_NAMES];
    size_t count = 0;
    int64_t time = 0;
    bool are_stalls = true;
    for (const AccountLine *line = blamed->items;
         line < blamed->items + blamed->count && count < MOST_NAMES; line++) {
        if (!can_be_named(trace, line) || line->time < blamed->items[0].time / NEGLIGIBLE_PARTS)
            continue;
        named[count++] = line;
        time = saturating_add(time, line->time);
        are_stalls &= line->longest.situation == IN_STALL;
    }
    if (count == 1)
        filter_add_literal(out, trace_text(trace, named[0]->name));
    for (size_t i = 0; i < count && count > 1; i++) {
        buffer_add(out, i ? "|" : "^(");
        add_as_pattern(out, trace_text(trace, named[i]->name));
        buffer_add(out, i + 1 < count ? "" : ")$");
    }
    if (count && are_stalls)
        buffer_printf(out, " dur>%lldus", (long long)(SHORTEST_STALL / 2 / MICROSECOND));
    return time;
}
