#include "gpuscope/views/listing.h"
#include "tally.h"

enum { ROWS_AT_A_TIME = 20000 };

static const Column columns[] = {
    {"kind", "Kind", COLUMN_TEXT, 0, 1},
    {"name", "Name", COLUMN_NAME, 0, 0},
    {"start_ns", "Start", COLUMN_INSTANT, 0, 0},
    {"dur_ns", "Duration", COLUMN_DURATION, 0, 0},
    PLACE_COLUMNS,
    {"stream", "Stream", COLUMN_ID, 0, 2},
    {"bytes", "Bytes", COLUMN_BYTES, 0, 3},
    {"shapes", "Input shapes", COLUMN_JSON, COLUMN_TRAILS, 4},
};

bool event_table_next(Table *table, Chronology *chronology)
{
    const Catalog *catalog = chronology->selection->catalog;
    const Trace *trace = catalog->trace;
    const Track *track = NULL;
    table_init(table, columns, COUNT_OF(columns));
    for (EventId event = 0; table->rows.count < ROWS_AT_A_TIME &&
                            (event = chronology_next(chronology, &track)) != NO_EVENT;) {
        const Payload *payload = event_payload(trace, event);
        EventId shaped = ancestry_shaped_operator(trace, event);
        Cell *cells = NULL;
        row_stand_for(table_add_row(table, NO_ROW_INDEX, &cells), catalog, event, BY_DEFAULT);
        cells[0] = cell_text(kind_name(event_kind(trace, event)));
        cells[1] = cell_text(event_name(trace, event));
        cells[2] = cell_integer(trace->events.start[event]);
        cells[3] = cell_integer(trace->events.duration[event]);
        cells_set_place(cells + 4, trace, track, true);
        cells[7] = cell_if(payload->has_bytes, cell_integer(payload->bytes));
        if (shaped != NO_EVENT)
            cells[8] = cell_text(trace_text(trace, event_payload(trace, shaped)->shapes));
    }
    table_sort(table, 0);
    return table->rows.count;
}
