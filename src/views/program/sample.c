/* The sample view: the functions that CPU samples are in, each with its callers below it. The flame
 * graph has the same samples from the top down. */
#include "gpuscope/analysis/samples.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/views/registry.h"

static const Column columns[] = {
    NAME_COLUMN,
    {"module", "Module", VALUE_TEXT, COLUMN_WHOLE, 1},
    {"count", "Samples", VALUE_COUNT, 0, 0},
    {"percent", "Share", VALUE_PERCENT, COLUMN_WITH_BAR, 0},
    DEPTH_COLUMN,
    {"language", "Language", VALUE_TEXT, COLUMN_IF_VARIED, 2},
};

/* Below the second level, a path with a smaller share is left out. There can be millions. */
#define LEAST_PATH_SHARE 0.001

static uint32_t add_row(Table *table, const Trace *trace, const SampleTree *tree,
                        const SampledCall *call, uint32_t parent)
{
    RowHandle row = table_add_row(table, parent);
    row_set(row, "name", value_text(sampled_function_name(trace, call->function)));
    row_set(row, "module", value_text(names_text(&trace->samples.symbols, call->module)));
    row_set(row, "count", value_integer(call->count));
    row_set(row, "percent", value_percent(call->count, tree->counts[call->series]));
    row_set(row, "language", value_text(call->series == SERIES_PYTHON ? "Python" : "native"));
    row.about->subject = (Subject){TOPIC_HOST, (uint8_t)(1 + call->module % UINT8_MAX)};
    AUTO(buffer_free) Buffer label = {0};
    function_short_name(&label, sampled_function_name(trace, call->function));
    row.about->label = table_keep_text(table, buffer_text(&label)).text;
    row.about->is_closed = parent == NO_ROW_INDEX;
    return row.index;
}

static void add_notes(Table *table, const SampleTree *tree)
{
    int64_t native = tree->counts[SERIES_NATIVE];
    int64_t python = tree->counts[SERIES_PYTHON];
    if (native && python)
        messages_add(&table->notes,
                     "%s, taken while a thread ran, and %s, taken at any time. Each kind adds up "
                     "to 100%%.",
                     format_counted(native, "native sample").text,
                     format_counted(python, "Python sample").text);
    else if (native || python)
        messages_add(&table->notes, "%s of %s.", format_counted(native + python, "sample").text,
                     format_counted(tree->thread_count, "thread").text);
}

static void fill(const Selection *selection, TreeDirection direction, Table *table)
{
    AUTO(sample_tree_free) SampleTree tree = sample_tree_make(selection, direction);
    AUTO_FREE uint32_t *rows = memory_allocate(tree.calls.count, sizeof *rows);
    for (size_t i = 0; i < tree.calls.count; i++) {
        const SampledCall *call = &tree.calls.items[i];
        if (call->parent == NO_SAMPLED_CALL)
            rows[i] = add_row(table, selection->trace, &tree, call, NO_ROW_INDEX);
        else if (tree.calls.items[call->parent].parent == NO_SAMPLED_CALL ||
                 ratio(call->count, tree.counts[call->series]) >= LEAST_PATH_SHARE)
            rows[i] = add_row(table, selection->trace, &tree, call, rows[call->parent]);
    }
    add_notes(table, &tree);
}

static void build_from_leaves(const ViewRequest *request, Table *table)
{
    fill(&request->selection, FROM_LEAVES, table);
}

static void build_from_roots(const ViewRequest *request, Table *table)
{
    table->is_call_tree = true;
    fill(&request->selection, FROM_ROOTS, table);
}

#define SAMPLE_VIEW                                                                                \
    .name = "sample", .title = "Samples",                                                          \
    .question = "Which functions did the CPU run, in C++ or in Python?", VIEW_COLUMNS(columns),    \
    .sort_key = "count", .demand = LINKED_DEMAND(KINDS(KIND_OTHER), NEED_SAMPLES),                 \
    .advice = "Record with nsys profile --sample=process-tree; for Python's functions, add "       \
              "--python-sampling=true and open the report itself."

const View sample_view = {SAMPLE_VIEW, .build = build_from_leaves};
const View sample_tree_view = {SAMPLE_VIEW, .build = build_from_roots};
