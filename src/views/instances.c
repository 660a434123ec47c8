/* The events behind a row of another table; or, for a call, the GPU work that it launched. */
#include "gpuscope/views/details.h"
#include "tally.h"

enum { MOST_INSTANCES = 10000 };

static const Column columns[] = {
    {"dur_ns", "Duration", COLUMN_DURATION, 0, 0},
    {"start_ns", "Start", COLUMN_INSTANT, 0, 0},
    PLACE_COLUMNS,
    {"stream", "Stream", COLUMN_ID, 0, 2},
    {"step", "Step", COLUMN_ID, 0, 1},
    {"bytes", "Bytes", COLUMN_BYTES, 0, 3},
    {"name", "Name", COLUMN_NAME, 0, 0},
    {"shapes", "Input shapes", COLUMN_JSON, COLUMN_TRAILS, 4},
};

static void add_row(const Catalog *catalog, EventId event, Table *table)
{
    const Trace *trace = catalog->trace;
    const Track *track = event_track(trace, event);
    uint32_t step = steps_of_event(&catalog->steps, trace, track, event);
    EventId shaped = ancestry_shaped_operator(trace, event);
    Cell *cells = NULL;
    TableRow *row = table_add_row(table, NO_ROW_INDEX, &cells);
    row_stand_for(row, catalog, event, BY_DEFAULT);
    row->target.type = TARGET_EVENT;
    cells[0] = cell_integer(trace->events.duration[event]);
    cells[1] = cell_integer(trace->events.start[event]);
    cells_set_place(cells + 2, trace, track, true);
    if (step != NO_STEP)
        cells[5] = cell_integer(catalog->steps.list.items[step].number);
    cells[6] = cell_if(event_payload(trace, event)->has_bytes,
                       cell_integer(event_payload(trace, event)->bytes));
    cells[7] = cell_text(event_name(trace, event));
    if (shaped != NO_EVENT)
        cells[8] = cell_text(trace_text(trace, event_payload(trace, shaped)->shapes));
}

static void list_launched(const ViewRequest *request, Table *table)
{
    IndexArray work = {0};
    find_launched(request->selection.trace, request->instances_of.event, MOST_INSTANCES, &work);
    for (size_t i = 0; i < work.count; i++)
        add_row(request->selection.catalog, work.items[i], table);
    table->sort_column = 1;
    ARRAY_FREE(work);
}

static void list_instances(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    const Trace *trace = selection->trace;
    EventId example = request->instances_of.event;
    Grouper grouper = grouper_start(selection->catalog, request->instances_of.by);
    uint32_t wanted = grouper_group(&grouper, example, event_track(trace, example));
    Ranking longest = {.limit = MOST_INSTANCES};
    Histogram histogram = {0};
    for (Walk walk = walk_start(selection, KINDS(event_kind(trace, example))); walk_next(&walk);) {
        if (grouper.by != BY_SHORT && trace->events.name[walk.event] != trace->events.name[example])
            continue;
        if (grouper_group(&grouper, walk.event, walk.track) != wanted)
            continue;
        ranking_offer(&longest, (Ranked){event_range(trace, walk.event), walk.event, 0});
        histogram_add(&histogram, trace->events.duration[walk.event]);
    }
    if (!longest.offered)
        ranking_offer(&longest, (Ranked){event_range(trace, example), example,
                                         0}); /* it counted through its work */
    ranking_settle(&longest);
    for (size_t i = 0; i < longest.kept.count; i++)
        add_row(selection->catalog, longest.kept.items[i].event, table);
    Buffer note = {0};
    histogram_describe(&note, &histogram);
    if (longest.offered > MOST_INSTANCES)
        buffer_printf(&note, "; the longest %s are listed", format_count(MOST_INSTANCES).text);
    if (longest.offered > 1)
        messages_add(&table->notes, "%s", note.bytes);
    buffer_free(&note);
    ARRAY_FREE(longest.kept);
    grouper_free(&grouper);
}

static void build(const ViewRequest *request, Table *table)
{
    if (request->instances_of.type == TARGET_INSTANCES)
        list_instances(request, table);
    else
        list_launched(request, table);
}

const View instances_view = {"instances",  "Instances",           "",
                             NULL,         VIEW_COLUMNS(columns), .sort_key = "dur",
                             .advice = "", .build = build};
