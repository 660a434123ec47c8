/* The idle view: the longest gaps, and their causes. */
#include "gpuscope/analysis/account.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"dur_ns", "Idle", VALUE_DURATION, 0, 0},
    {"start_ns", "Start", VALUE_INSTANT, 0, 2},
    PLACE_COLUMNS,
    {"cause", "Kind", VALUE_TEXT, COLUMN_RARE, 0},
    {"host", "The host was in", VALUE_TEXT, COLUMN_TRAILS, 0},
    {"next", "Ended by", VALUE_NAME, 0, 3},
    {"reason", "Cause", VALUE_TEXT, 0, 0},
};

enum { MOST_GAPS = 2000 };

static void add_row(const Selection *selection, const IdleGap *gap, Table *table)
{
    const Trace *trace = selection->trace;
    EventId next = gap->longest.work;
    AUTO(buffer_free) Buffer host = {0};
    EventId activity = gap_add_host_activity(&host, selection->catalog, gap);
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    if (next != NO_EVENT) {
        row_stand_for(row, selection->catalog, next);
        row_set(row, "next", value_text(event_name(trace, next)));
    }
    row.about->target = target_time(gap->time, activity == NO_EVENT ? next : activity);
    row_set(row, "dur_ns", value_integer(range_length(gap->time)));
    row_set(row, "start_ns", value_integer(gap->time.start));
    row_set_gpu(row, &trace->gpus.items[gap->longest.gpu]);
    row_set(row, "cause", value_text(gap->longest.cause->parent));
    row_set(row, "reason", value_text(gap->longest.cause->name));
    if (host.length)
        row_set(row, "host", table_keep_text(table, host.bytes));
}

static void add_note(Table *table, const GapSurvey *survey)
{
    AUTO(buffer_free) Buffer note = {0};
    for (size_t i = 0; i < survey->times.count; i++)
        if (survey->times.items[i])
            buffer_printf(&note, "%s%s %s", note.length ? ", " : "", cause_at(i)->name,
                          format_duration(survey->times.items[i]).text);
    if (survey->count)
        messages_add(&table->notes, "%s%s: %s", format_counted(survey->count, "gap").text,
                     survey->count > MOST_GAPS ? ", the longest listed" : "", buffer_text(&note));
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    AUTO(gap_survey_free) GapSurvey survey = gaps_survey(selection, MOST_GAPS);
    for (size_t i = 0; i < survey.gaps.count; i++)
        add_row(selection, &survey.gaps.items[i], table);
    add_note(table, &survey);
    if (survey.count > 1)
        messages_add(&table->notes, "The median gap is %s, p90 %s, p99 %s.",
                     format_duration(survey.median).text, format_duration(survey.p90).text,
                     format_duration(survey.p99).text);
    if (trace_is_window(selection->trace))
        messages_add(&table->notes,
                     "Only a window is loaded, so gaps that reach its edges have no cause.");
}

const View idle_view = {
    .name = "idle",
    .title = "Idle",
    .question = "Where are the longest GPU gaps, and what did the host do in them?",
    VIEW_COLUMNS(columns),
    .sort_key = "dur",
    .demand = ACCOUNT_DEMAND(NEED_SURROUNDINGS),
    .advice = "Record CUDA activity to see the gaps between GPU work.",
    .build = build,
};
