/* The idle view: the longest gaps, and their causes. */
#include "gpuscope/analysis/gaps.h"
#include "gpuscope/analysis/totals.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"dur_ns", "Idle", VALUE_DURATION, 0, 0},
    {"start_ns", "Start", VALUE_INSTANT, 0, 2},
    PLACE_COLUMNS,
    {"cause", "Cause", VALUE_TEXT, 0, 0},
    {"host", "The host was in", VALUE_TEXT, COLUMN_TRAILS, 0},
    {"next", "Ended by", VALUE_NAME, 0, 3},
};

enum { MOST_GAPS = 2000 };

static void add_row(const Selection *selection, const Gap *gap, GapCause cause, Table *table)
{
    const Trace *trace = selection->trace;
    Buffer host = {0};
    EventId activity = gap_add_host_activity(&host, selection->catalog, gap);
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row_stand_for(row, selection->catalog, gap->next);
    row.about->target = target_time(gap->time, activity == NO_EVENT ? gap->next : activity);
    row_set(row, "dur_ns", value_integer(range_length(gap->time)));
    row_set(row, "start_ns", value_integer(gap->time.start));
    row_set_gpu(row, &trace->gpus.items[event_track(trace, gap->next)->gpu]);
    row_set(row, "cause", value_text(gap_cause_name(cause)));
    if (host.length)
        row_set(row, "host", table_keep_text(table, host.bytes));
    row_set(row, "next", value_text(event_name(trace, gap->next)));
    buffer_free(&host);
}

static void add_note(Table *table, const int64_t *times, size_t count)
{
    Buffer note = {0};
    for (GapCause cause = 0; cause < CAUSE_COUNT; cause++)
        if (times[cause])
            buffer_printf(&note, "%s%s %s", note.length ? ", " : "", gap_cause_name(cause),
                          format_duration(times[cause]).text);
    if (count)
        messages_add(&table->notes, "%s%s: %s", format_counted((int64_t)count, "gap").text,
                     count > MOST_GAPS ? ", the longest listed" : "", buffer_text(&note));
    buffer_free(&note);
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    GapSurvey survey = gaps_survey(selection, MOST_GAPS);
    for (size_t i = 0; i < survey.longest.kept.count; i++) {
        const Ranked *item = &survey.longest.kept.items[i];
        add_row(selection, &(Gap){.time = item->time, .next = item->event}, (GapCause)item->extra,
                table);
    }
    add_note(table, survey.times, survey.longest.offered);
    if (survey.longest.offered > 1)
        messages_add(&table->notes, "The median gap is %s, p90 %s, p99 %s.",
                     format_duration(survey.median).text, format_duration(survey.p90).text,
                     format_duration(survey.p99).text);
    if (trace_is_window(selection->trace))
        messages_add(&table->notes,
                     "Only a window is loaded, so gaps that reach its edges are missing.");
    ARRAY_FREE(survey.longest.kept);
}

const View idle_view = {
    .name = "idle",
    .title = "Idle",
    .question = "Where are the longest GPU gaps, and what did the host do in them?",
    VIEW_COLUMNS(columns),
    .sort_key = "dur",
    .demand = LINKED_DEMAND(KINDS(KIND_OTHER), 0),
    .advice = "Record CUDA activity to see the gaps between GPU work.",
    .build = build,
};
