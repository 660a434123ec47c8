/* The source view of a report: time and memory as a tree by file and line. */
#include "entry_rows.h"

static const Column columns[] = {NAME_COLUMN, TIME_COLUMNS, SIZE_COLUMNS, DEPTH_COLUMN};

/* Walks the entry's stack from the outermost frame in, adding its figures to each. */
static uint32_t add_to_frames(const Trace *trace, size_t index, Interner *known, NumberMap *rows,
                              Table *table)
{
    enum { DEEPEST = 256 };
    const Entry *entry = &trace->entries.items[index];
    Text frames[DEEPEST];
    size_t count = 0;
    for (Text rest = text_of(entry->text ? trace_text(trace, entry->text) : "(no stack)");
         count < DEEPEST && text_split(&rest, " < ", &frames[count]);)
        count++;
    uint32_t parent = NO_ROW_INDEX;
    while (count-- > 0) {
        uint32_t frame = interner_add(known, frames[count].bytes, frames[count].length);
        int64_t key = (int64_t)((uint64_t)parent << 32 | frame);
        int64_t row = number_map_get(rows, key, -1);
        if (row < 0) {
            row = entry_rows_add_named(table, parent, interner_text(known, frame).bytes, index);
            number_map_set(rows, key, row);
        }
        parent = (uint32_t)row;
        entry_rows_add_figures(table, parent, entry);
    }
    return parent;
}

static void build(const ViewRequest *request, Table *table)
{
    const Trace *trace = request->selection.trace;
    AUTO(interner_free) Interner known = {0};
    AUTO(number_map_free) NumberMap rows = {0};
    for (size_t i = 0; i < trace->entries.count; i++)
        if (trace->entries.items[i].type <= ENTRY_ACTIVATION)
            entry_rows_add(table, add_to_frames(trace, i, &known, &rows, table), trace, i);
}

const View report_source_view = {
    .name = "source",
    .title = "Source",
    .question = "Which lines cost the time and the memory?",
    VIEW_COLUMNS(columns),
    .sort_key = "total",
    .advice = ANALYSIS_ADVICE,
    .build = build,
};
