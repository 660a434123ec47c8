#include "analysis.h"

enum { MOST_GAPS = 2000 };

static const Column columns[] = {
    {"dur_ns", "Idle", COLUMN_DURATION, 0, 0},
    {"start_ns", "Start", COLUMN_INSTANT, 0, 2},
    PLACE_COLUMNS,
    {"cause", "Cause", COLUMN_TEXT, 0, 0},
    {"host", "The host was in", COLUMN_TEXT, COLUMN_TRAILS, 0},
    {"next", "Ended by", COLUMN_NAME, 0, 3},
};

static void add_row(const Selection *selection, const Gap *gap, GapCause cause, Table *table)
{
    const Trace *trace = selection->trace;
    Buffer host = {0};
    Cell *cells = NULL;
    TableRow *row = table_add_row(table, NO_ROW_INDEX, &cells);
    row_stand_for(row, selection->catalog, gap->next, BY_DEFAULT);
    EventId activity = gap_add_host_activity(&host, selection->catalog, gap);
    row->target = (Target){.type = TARGET_TIME,
                           .event = activity == NO_EVENT ? gap->next : activity,
                           .time = gap->time};
    cells[0] = cell_integer(range_length(gap->time));
    cells[1] = cell_integer(gap->time.start);
    cells_set_place(cells + 2, trace, event_track(trace, gap->next), false);
    cells[4] = cell_text(gap_cause_name(cause));
    cells[5] = host.length ? table_keep_text(table, host.bytes) : MISSING;
    cells[6] = cell_text(event_name(trace, gap->next));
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
    Range span = selection_span(selection);
    Ranking longest = {.limit = MOST_GAPS};
    int64_t times[CAUSE_COUNT] = {0};
    for (size_t i = 0; i < selection->trace->gpus.count; i++) {
        Gap gap;
        for (GapWalk walk = coverage_gaps(&selection->subset->coverages[i], span);
             gap_next(&walk, &gap) && !progress_cancelled(selection->progress);) {
            Range inside = range_intersection(gap.time, span);
            GapCause cause = gap_cause(selection->trace, &gap);
            times[cause] = saturating_add(times[cause], range_length(inside));
            ranking_offer(&longest, (Ranked){inside, gap.next, cause});
        }
    }
    ranking_settle(&longest);
    for (size_t i = 0; i < longest.kept.count; i++) {
        const Ranked *item = &longest.kept.items[i];
        add_row(selection, &(Gap){.time = item->time, .next = item->event}, (GapCause)item->extra,
                table);
    }
    add_note(table, times, longest.offered);
    ARRAY_FREE(longest.kept);
}

const View idle_view = {
    "idle",
    "Idle",
    "Where are the longest GPU gaps, and what did the host do in them?",
    NULL,
    VIEW_COLUMNS(columns),
    .sort_key = "dur",
    .demand = LINKED_DEMAND(KINDS(KIND_OTHER), 0),
    .advice = "Record CUDA activity to see the gaps between GPU work.",
    .build = build,
};
