/* The source view: GPU time by the line or module that launched it. */
#include "gpuscope/analysis/calls.h"
#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"location", "Location", VALUE_NAME, 0, 0},
    {"gpu_ns", "GPU", VALUE_DURATION, 0, 0},
    {"percent", "Share", VALUE_PERCENT, COLUMN_WITH_BAR, 0},
    {"count", "Launches", VALUE_COUNT, 0, 1},
    {"function", "Function", VALUE_TEXT, COLUMN_TRAILS, 2},
};

static void set_location(RowHandle row, Text name)
{
    Text module = framework_module(name);
    Text function = text_after(name, "): ");
    Frame frame;
    AUTO(buffer_free) Buffer location = {0};
    if (module.bytes)
        buffer_add_bytes(&location, module.bytes, module.length);
    else if (frame_parse(name, &frame))
        buffer_printf(&location, "%.*s:%lld", (int)frame.file.length, frame.file.bytes,
                      (long long)frame.line);
    row_set(row, "location", table_keep_text(row.table, buffer_text(&location)));
    row_set(row, "function", value_if(function.bytes, value_text(function.bytes)));
}

static void add_row(const Trace *trace, const SourceLine *line, int64_t total, Table *table)
{
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row.about->subject = class_subject(CLASS_COMPUTE);
    row_set(row, "location", value_text("(no Python frame)"));
    row_set(row, "gpu_ns", value_integer(line->time));
    row_set(row, "percent", value_percent(line->time, total));
    row_set(row, "count", value_integer(line->count));
    if (line->frame == NO_EVENT)
        return;
    row.about->target = target_event(line->frame);
    set_location(row, text_of(trace_text(trace, event_frame(trace, line->frame))));
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    AUTO_FREE SourceLines lines = source_lines_measure(selection, request->by.field != NULL);
    int64_t total = 0;
    for (size_t i = 0; i < lines.count; i++)
        total = saturating_add(total, lines.items[i].time);
    for (size_t i = 0; i < lines.count; i++)
        add_row(selection->trace, &lines.items[i], total, table);
}

const View source_view = {
    .name = "source",
    .title = "Source",
    .question = "Which lines and modules of the program launch the GPU time?",
    VIEW_COLUMNS(columns),
    .sort_key = "gpu",
    .demand = LINKED_DEMAND(0, 0),
    .own_key = "module",
    .advice = "Record GPU work together with Python stacks: with_stack=True.",
    .build = build,
};
