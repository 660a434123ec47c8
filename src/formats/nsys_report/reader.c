/* Makes the rows of a report's tables from their messages. Only one batch is unpacked at a time. */
#include "report.h"

#include "gpuscope/base/search.h"

struct ReportReader {
    const Report *report;
    const InputFile *file;
    ReportTableId table;
    const ReportBatch *batch; /* the one that is unpacked, or NULL */
    FrameBytes storage;
    Text events, rest; /* all of the batch's, and those after the open one */
    size_t passed;     /* how many lie before `rest` */
    int64_t first_id;  /* of the open event's rows */
    int64_t count;     /* of them */
    TextArray parts;
    ReportRow row;
};

ReportReader *report_reader_new(const Input *input, ReportTableId table)
{
    ReportReader *reader = memory_zeroed(1, sizeof *reader);
    reader->report = input->state;
    reader->file = &input->file;
    reader->table = table;
    return reader;
}

void report_reader_free(ReportReader *reader)
{
    ARRAY_FREE(reader->storage);
    ARRAY_FREE(reader->parts);
    memory_free(reader);
}

Range report_row_ids(const Report *report, ReportTableId table)
{
    int64_t first = table != REPORT_STRINGS;
    return (Range){first, first + report->rows[table] - 1};
}

static ReportTableId table_of_events(const ReportReader *reader)
{
    return reader->table < REPORT_FIRST_OF_PARTS ? reader->table
                                                 : report_tables[reader->table].events;
}

static void rewind_batch(ReportReader *reader)
{
    ReportTableId events = table_of_events(reader);
    reader->rest = reader->events;
    reader->passed = 0;
    reader->first_id = reader->batch->rows_before[reader->table] + 1;
    reader->count = 0;
    reader->row.event_id = events < REPORT_FIRST_OF_PARTS ? reader->batch->rows_before[events] : 0;
}

static bool batch_ends_before(const ReportBatch *batch, ReportTableId table, int64_t id)
{
    return batch->rows_before[table] + batch->rows[table] < id;
}

static void enter_batch(ReportReader *reader, int64_t id)
{
    const ReportBatch *batches = reader->report->batches.items;
    size_t place = 0;
    BINARY_SEARCH(place, reader->report->batches.count,
                  batch_ends_before(&batches[probe], reader->table, id));
    if (reader->batch != &batches[place])
        reader->events = container_unpack(reader->file, batches[place].frame, &reader->storage);
    reader->batch = &batches[place];
    rewind_batch(reader);
}

static bool next_event(ReportReader *reader, WireField *event)
{
    ReportTableId wanted = table_of_events(reader);
    while (reader->passed < reader->batch->tables.count && wire_next(&reader->rest, event))
        if (reader->batch->tables.items[reader->passed++] == wanted)
            return true;
    return false;
}

static void open_inner_levels(const ReportTable *table, WireMessage *levels)
{
    const WireMessage *outer = &levels[LEVEL_OUTER];
    message_read(&levels[LEVEL_INNER],
                 table->inner ? message_text(outer, table->inner) : outer->variant_bytes);
    message_read(&levels[LEVEL_INNERMOST], levels[LEVEL_INNER].variant_bytes);
}

/* Goes on to the event that has this row, and opens it. */
static bool find_event(ReportReader *reader, int64_t id)
{
    const ReportTable *table = &report_tables[reader->table];
    for (WireField event; id >= reader->first_id + reader->count;) {
        if (!next_event(reader, &event))
            return false;
        reader->first_id += reader->count;
        reader->count = 1;
        reader->row.event_id++;
        if (!table->list_parts && reader->first_id < id)
            continue;
        report_open_event(&event, &reader->row);
        open_inner_levels(table, reader->row.levels);
        if (table->list_parts) {
            reader->parts.count = 0;
            table->list_parts(reader->report, &reader->row, &reader->parts);
            reader->count = (int64_t)reader->parts.count;
        }
    }
    return true;
}

static const ReportRow *read_held_row(ReportReader *reader, int64_t id)
{
    WireMessage *outer = &reader->row.levels[LEVEL_OUTER];
    const TextArray *held = &reader->report->held[reader->table];
    if (reader->table == REPORT_STRINGS)
        message_set_text(outer, 1, held->items[id]);
    else
        message_read(outer, held->items[id - 1]);
    return &reader->row;
}

const ReportRow *report_read_row(ReportReader *reader, int64_t id)
{
    const ReportTable *table = &report_tables[reader->table];
    ReportRow *row = &reader->row;
    row->id = id;
    if (reader->table >= REPORT_FIRST_HELD)
        return read_held_row(reader, id);
    if (!reader->batch || id < reader->first_id ||
        batch_ends_before(reader->batch, reader->table, id))
        enter_batch(reader, id);
    if (!find_event(reader, id)) {
        reader->batch = NULL;
        return NULL;
    }
    if (table->list_parts) {
        row->place = (size_t)(id - reader->first_id);
        row->part = reader->parts.items[row->place];
    }
    message_clear(&row->levels[LEVEL_DERIVED]);
    if (table->derive)
        table->derive(reader->report, row);
    return row;
}
