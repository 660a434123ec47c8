#include "gpuscope/trace/frames.h"
#include "tally.h"

static const Column columns[] = {
    {"location", "Location", COLUMN_NAME, 0, 0},
    {"gpu_ns", "GPU", COLUMN_DURATION, 0, 0},
    {"percent", "Share", COLUMN_PERCENT, COLUMN_WITH_BAR, 0},
    {"count", "Launches", COLUMN_COUNT, 0, 1},
    {"function", "Function", COLUMN_TEXT, COLUMN_TRAILS, 2},
};

enum { GPU = 1, PERCENT, COUNT, FUNCTION };

static const char module_prefix[] = "nn.Module: ";

typedef enum { FRAME_UNKNOWN, FRAME_NONE, FRAME_MODULE, FRAME_LIBRARY, FRAME_OWN } FrameType;

typedef struct {
    const Trace *trace;
    uint8_t *types; /* of each name, as they are met */
    FrameType wanted;
} Search;

static FrameType type_of(const char *name)
{
    Frame frame;
    if (text_starts(text_of(name), module_prefix))
        return FRAME_MODULE;
    if (!frame_parse(text_of(name), &frame))
        return FRAME_NONE;
    return frame_is_library(&frame) ? FRAME_LIBRARY : FRAME_OWN;
}

/* A Python frame's name, or the location stored with an operator; else 0. */
static NameId frame_name(const Trace *trace, EventId event)
{
    return event_kind(trace, event) == KIND_PYTHON ? trace->events.name[event]
                                                   : event_payload(trace, event)->location;
}

static bool is_wanted(const void *context, EventId event)
{
    const Search *search = context;
    NameId name = frame_name(search->trace, event);
    if (!search->types[name])
        search->types[name] = (uint8_t)type_of(trace_text(search->trace, name));
    return search->types[name] == search->wanted;
}

static void add_row(const Trace *trace, EventId frame_event, Table *table)
{
    Cell *cells = NULL;
    TableRow *row = table_add_row(table, NO_ROW_INDEX, &cells);
    row->style = class_style(CLASS_COMPUTE);
    cells[0] = cell_text("(no Python frame)");
    if (frame_event == NO_EVENT)
        return;
    row->target = (Target){.type = TARGET_EVENT, .event = frame_event};
    Text name = text_of(trace_text(trace, frame_name(trace, frame_event)));
    Frame frame;
    Buffer location = {0};
    if (text_starts(name, module_prefix))
        buffer_add(&location, name.bytes + strlen(module_prefix));
    else if (frame_parse(name, &frame))
        buffer_printf(&location, "%.*s:%lld", (int)frame.file.length, frame.file.bytes,
                      (long long)frame.line);
    cells[0] = table_keep_text(table, buffer_text(&location));
    cells[FUNCTION] =
        cell_if(text_after(name, "): ").bytes, cell_text(text_after(name, "): ").bytes));
    buffer_free(&location);
}

/* Work goes to the innermost frame of the user's own code, or failing that of a library's. */
static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    const Trace *trace = selection->trace;
    uint8_t *types = memory_zeroed(names_count(&trace->names), 1);
    Search searches[] = {{trace, types, request->by == BY_MODULE ? FRAME_MODULE : FRAME_OWN},
                         {trace, types, FRAME_LIBRARY}};
    Ancestry first = {.catalog = selection->catalog,
                      .is_wanted = is_wanted,
                      .context = &searches[0],
                      .crosses_threads = true};
    Ancestry second = {.catalog = selection->catalog,
                       .is_wanted = is_wanted,
                       .context = &searches[1],
                       .crosses_threads = true};
    Interner rows = {0};
    int64_t total = 0;
    bool has_frames = false;
    for (Walk walk = walk_start(selection, WORK_KINDS); walk_next(&walk);) {
        EventId frame = ancestry_find(&first, walk.event);
        if (frame == NO_EVENT && request->by != BY_MODULE)
            frame = ancestry_find(&second, walk.event);
        NameId name = frame == NO_EVENT ? 0 : frame_name(trace, frame);
        uint32_t row = interner_add(&rows, &name, sizeof name);
        if (row == table->rows.count)
            add_row(trace, frame, table);
        Cell *cells = table_cells(table, row);
        cells[GPU] =
            cell_integer(saturating_add(cells[GPU].integer, trace->events.duration[walk.event]));
        cells[COUNT] = cell_integer(cells[COUNT].integer + 1);
        total = saturating_add(total, trace->events.duration[walk.event]);
        has_frames |= frame != NO_EVENT;
    }
    if (!has_frames)
        table->rows.count = 0;
    for (size_t row = 0; row < table->rows.count; row++)
        table_cells(table, row)[PERCENT] =
            cell_percent(table_cells(table, row)[GPU].integer, total);
    interner_free(&rows);
    ancestry_free(&first);
    ancestry_free(&second);
    free(types);
}

const View source_view = {
    "source",
    "Source",
    "Which lines and modules of the program launch the GPU time?",
    NULL,
    VIEW_COLUMNS(columns),
    .sort_key = "gpu",
    .demand = LINKED_DEMAND(0, 0),
    .groupings = GROUPINGS(BY_MODULE),
    .advice = "Record GPU work together with Python stacks: with_stack=True.",
    .build = build,
};
