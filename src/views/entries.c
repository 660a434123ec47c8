/* The views of reports that have entries in place of events. Each takes the name of its timed
 * counterpart, so that `--views memory` means the same whatever is opened. */
#include "gpuscope/views/view.h"

#define TIME_COLUMNS                                                                               \
    {"total_ns", "Total", COLUMN_DURATION, 0, 0},                                                  \
        {"forward_ns", "Forward", COLUMN_DURATION, 0, 1},                                          \
    {                                                                                              \
        "backward_ns", "Backward", COLUMN_DURATION, 0, 1                                           \
    }
#define SIZE_COLUMNS                                                                               \
    {"bytes", "Size", COLUMN_BYTES, 0, 0},                                                         \
    {                                                                                              \
        "gradient_bytes", "Gradient", COLUMN_BYTES, 0, 2                                           \
    }
#define NAME_COLUMN                                                                                \
    {                                                                                              \
        "name", "Name", COLUMN_NAME, 0, 0                                                          \
    }
#define STACK_COLUMN                                                                               \
    {                                                                                              \
        "stack", "Stack, innermost first", COLUMN_TEXT, COLUMN_TRAILS, 0                           \
    }
#define DEPTH_COLUMN                                                                               \
    {                                                                                              \
        "depth", "Depth", COLUMN_ID, COLUMN_RARE, 0                                                \
    }

static void add_known(const Table *table, Cell *cells, const char *key, int64_t value)
{
    int column = table_find_column(table, text_of(key));
    if (column >= 0 && value != INT64_MIN)
        cells[column] = cell_integer(saturating_add(cells[column].integer, value));
}

/* Adds the entry's figures to whichever of their columns the table has. */
static void add_figures(const Table *table, size_t row, const Entry *entry)
{
    Cell *cells = table_cells(table, row);
    add_known(table, cells, "total_ns", entry->forward);
    add_known(table, cells, "total_ns", entry->backward);
    add_known(table, cells, "forward_ns", entry->forward);
    add_known(table, cells, "backward_ns", entry->backward);
    add_known(table, cells, "gpu_forward_ns", entry->gpu_forward);
    add_known(table, cells, "gpu_backward_ns", entry->gpu_backward);
    add_known(table, cells, "bytes", entry->bytes);
    add_known(table, cells, "gradient_bytes", entry->gradient_bytes);
}

static uint32_t add_named_row(Table *table, uint32_t parent, const char *name, size_t entry)
{
    Cell *cells = NULL;
    TableRow *row = table_add_row(table, parent, &cells);
    row->target = (Target){.type = TARGET_ENTRY, .event = (EventId)entry};
    cells[0] = table_keep_text(table, name);
    add_known(table, cells, "depth", row->depth);
    return (uint32_t)table->rows.count - 1;
}

static uint32_t add_entry_row(const Trace *trace, size_t index, uint32_t parent, Table *table)
{
    const Entry *entry = &trace->entries.items[index];
    uint32_t row = add_named_row(table, parent, trace_text(trace, entry->name), index);
    int text_column =
        table_find_column(table, entry->type == ENTRY_FACT ? TEXT("value") : TEXT("stack"));
    if (text_column >= 0 && entry->text)
        table_cells(table, row)[text_column] = cell_text(trace_text(trace, entry->text));
    add_figures(table, row, entry);
    return row;
}

/* Entries of one type, as a tree where they have depths. They go under `title`, if there is one. */
static void add_entries(const ViewRequest *request, EntryType type, const char *title, Table *table)
{
    const Trace *trace = request->selection.trace;
    IndexArray ancestors = {0};
    uint32_t top = NO_ROW_INDEX;
    for (size_t i = 0; i < trace->entries.count; i++) {
        const Entry *entry = &trace->entries.items[i];
        if (entry->type != type)
            continue;
        if (title && top == NO_ROW_INDEX) {
            top = add_named_row(table, NO_ROW_INDEX, title, i);
            table->rows.items[top].target.type = TARGET_NONE;
        }
        ancestors.count = MIN(ancestors.count, (size_t)entry->depth);
        if (title && !ancestors.count)
            add_figures(table, top, entry);
        uint32_t row =
            add_entry_row(trace, i, ancestors.count ? ARRAY_LAST(ancestors) : top, table);
        ARRAY_PUSH(ancestors, row);
    }
    ARRAY_FREE(ancestors);
}

static void build_operations(const ViewRequest *request, Table *table)
{
    add_entries(request, ENTRY_OPERATION, NULL, table);
}

static void build_memory(const ViewRequest *request, Table *table)
{
    add_entries(request, ENTRY_PEAK_MEMORY, NULL, table);
    add_entries(request, ENTRY_WEIGHT, "weights", table);
    add_entries(request, ENTRY_ACTIVATION, "activations", table);
}

static void build_facts(const ViewRequest *request, Table *table)
{
    add_entries(request, ENTRY_FACT, NULL, table);
}

static void build_model(const ViewRequest *request, Table *table)
{
    add_entries(request, ENTRY_BREAKDOWN, "breakdown", table);
    add_entries(request, ENTRY_UTILIZATION, "utilization", table);
}

static void build_predictions(const ViewRequest *request, Table *table)
{
    add_entries(request, ENTRY_PREDICTION, NULL, table);
}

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
        if (row < 0)
            number_map_set(
                rows, key,
                row = add_named_row(table, parent, interner_text(known, frame).bytes, index));
        parent = (uint32_t)row;
        add_figures(table, parent, entry);
    }
    return parent;
}

static void build_source(const ViewRequest *request, Table *table)
{
    const Trace *trace = request->selection.trace;
    Interner known = {0};
    NumberMap rows = {0};
    for (size_t i = 0; i < trace->entries.count; i++)
        if (trace->entries.items[i].type <= ENTRY_ACTIVATION)
            add_entry_row(trace, i, add_to_frames(trace, i, &known, &rows, table), table);
    interner_free(&known);
    number_map_free(&rows);
}

static const Column operation_columns[] = {NAME_COLUMN, TIME_COLUMNS, STACK_COLUMN};
static const Column memory_columns[] = {NAME_COLUMN, SIZE_COLUMNS, STACK_COLUMN, DEPTH_COLUMN};
static const Column source_columns[] = {NAME_COLUMN, TIME_COLUMNS, SIZE_COLUMNS, DEPTH_COLUMN};
static const Column fact_columns[] = {NAME_COLUMN,
                                      {"value", "Value", COLUMN_TEXT, COLUMN_TRAILS, 0}};
static const Column model_columns[] = {NAME_COLUMN,
                                       TIME_COLUMNS,
                                       {"gpu_forward_ns", "GPU forward", COLUMN_DURATION, 0, 3},
                                       {"gpu_backward_ns", "GPU backward", COLUMN_DURATION, 0, 3},
                                       {"bytes", "Size", COLUMN_BYTES, 0, 2},
                                       DEPTH_COLUMN};
static const Column prediction_columns[] = {
    NAME_COLUMN, {"total_ns", "Predicted iteration", COLUMN_DURATION, COLUMN_ASCENDS, 0}};

#define FROM_ANALYSIS "Open the JSON of `deepview analysis --all` to see this."

const View entry_operator_view = {"operator",
                                  "Operations",
                                  "How long does each operation take, forward and backward?",
                                  "OperatorView",
                                  VIEW_COLUMNS(operation_columns),
                                  .sort_key = "total",
                                  .is_untimed = true,
                                  .advice = "Open the report of `deepview time` to see this.",
                                  .build = build_operations};
const View entry_memory_view = {"memory",
                                "Memory",
                                "How much do weights, gradients and activations take?",
                                "MemoryView",
                                VIEW_COLUMNS(memory_columns),
                                .sort_key = "bytes",
                                .is_untimed = true,
                                .advice = "Open the report of `deepview memory` to see this.",
                                .build = build_memory};
const View entry_source_view = {"source",
                                "Source",
                                "Which lines cost the time and the memory?",
                                NULL,
                                VIEW_COLUMNS(source_columns),
                                .sort_key = "total",
                                .is_untimed = true,
                                .advice = FROM_ANALYSIS,
                                .build = build_source};
const View entry_facts_view = {"overview",
                               "Overview",
                               "What are the throughput, utilization and energy?",
                               "OverView",
                               VIEW_COLUMNS(fact_columns),
                               .is_untimed = true,
                               .advice = FROM_ANALYSIS,
                               .build = build_facts};
const View entry_model_view = {"model",
                               "Model",
                               "How do time and utilization break down by module?",
                               "ModelView",
                               VIEW_COLUMNS(model_columns),
                               .sort_key = "total",
                               .is_untimed = true,
                               .advice = FROM_ANALYSIS,
                               .build = build_model};
const View entry_device_view = {"device",
                                "Predictions",
                                "How fast would other GPUs be?",
                                "DeviceView",
                                VIEW_COLUMNS(prediction_columns),
                                .sort_key = "total",
                                .is_untimed = true,
                                .advice = FROM_ANALYSIS,
                                .build = build_predictions};
