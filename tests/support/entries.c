/* Lists the entries of an account. */
#include "entries.h"

#include "support.h"

static const Trace *listed_trace;
static char listing[2000];

static void list_entry(void *out, const AccountEntry *entry)
{
    if (!entry->cause || entry->gpu)
        return;
    buffer_printf(out, "%g-%g %s", ratio(entry->time.start, MICROSECOND),
                  ratio(entry->time.end, MICROSECOND), entry->cause->name);
    if (entry->host != NO_EVENT)
        buffer_printf(out, " %s %s", entry->is_self_time ? "within" : "in",
                      event_name(listed_trace, entry->host));
    if (entry->saved_share > 0)
        buffer_printf(out, " saves %.0f%%", 100 * entry->saved_share);
    buffer_add(out, "\n");
}

const char *entries_in(Periods (*choose)(const Selection *), Criteria criteria, Range range)
{
    SelectedRun run;
    Buffer text = {0};
    open_selected(&run, "t.json", criteria);
    run.selection.range = range;
    listed_trace = &run.recording.trace;
    Periods periods = choose(&run.selection);
    Accountant *accountant = accountant_new(&run.selection, (GivenPeaks){0});
    accountant_visit(accountant, &periods, list_entry, &text);
    assert_true(text.length < sizeof listing);
    memcpy(listing, buffer_text(&text), text.length + 1);
    buffer_free(&text);
    accountant_free(accountant);
    periods_free(&periods);
    close_selected(&run);
    return listing;
}

const char *entries(void)
{
    return entries_in(periods_to_judge, EVERYTHING, ALL_TIME);
}
