/* The layer view: the kernels of one block in order, summed over the blocks. */
#include "gpuscope/meaning/layers.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"position", "#", VALUE_ID, COLUMN_ASCENDS, 0},
    NAME_COLUMN,
    {"count", "Count", VALUE_COUNT, 0, 4},
    {"total_ns", "Total", VALUE_DURATION, 0, 3},
    {"avg_ns", "Avg", VALUE_DURATION, 0, 0},
    {"percent", "Share", VALUE_PERCENT, COLUMN_WITH_BAR, 0},
    {"max_ns", "Max", VALUE_DURATION, 0, 5},
    {"slowest_layer", "In layer", VALUE_ID, 0, 5},
    {"operator", "Operator", VALUE_TEXT, COLUMN_RARE, 0},
    {"shapes", "Input shapes", VALUE_JSON, COLUMN_TRAILS, 2},
};

/* A layer that takes this many times the median is pointed out. */
#define NOTABLE_FACTOR 1.2

static void add_row(Table *table, FieldReader *reader, const LayerKernel *kernel, int64_t total)
{
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row_stand_for(row, reader->catalog, kernel->slowest);
    row.about->target = target_event(kernel->slowest);
    row_set(row, "position", value_integer(kernel->position));
    row_set(row, "name", value_text(event_name(reader->trace, kernel->slowest)));
    row_set(row, "count", value_integer(kernel->time.count));
    row_set(row, "total_ns", value_integer(kernel->time.total));
    row_set(row, "avg_ns", value_integer(rounded_mean(kernel->time.total, kernel->time.count)));
    row_set(row, "percent", value_percent(kernel->time.total, total));
    row_set(row, "max_ns", value_integer(kernel->time.most));
    row_set(row, "slowest_layer", field_get(reader, "layer", kernel->slowest));
    row_set(row, "operator", field_get(reader, "operator", kernel->slowest));
    row_set(row, "shapes", field_get(reader, "shapes", kernel->slowest));
}

static void add_note(Table *table, const Catalog *catalog, const LayerTimes *times, int64_t total)
{
    AUTO_FREE NumberArray used = {0};
    size_t slowest = 0;
    for (size_t i = 0; i < times->layers.count; i++) {
        if (times->layers.items[i])
            ARRAY_PUSH(used, times->layers.items[i]);
        slowest = times->layers.items[i] > times->layers.items[slowest] ? i : slowest;
    }
    double factor = ratio(times->layers.items[slowest], sort_median(used.items, used.count));
    messages_add(&table->notes, "%s, found by the %s, with %.0f%% of the kernels' time.%s",
                 format_counted((int64_t)used.count, "layer").text,
                 catalog_layers(catalog)->module_layers.values.count ? "modules"
                                                                     : "order of the kernels",
                 100 * ratio(total, times->all),
                 factor < NOTABLE_FACTOR
                     ? ""
                     : format_text(" Layer %zu takes %.1f times the usual.", slowest, factor).text);
}

static void build(const ViewRequest *request, Table *table)
{
    AUTO(layer_times_free) LayerTimes times = layer_times_measure(&request->selection);
    AUTO(field_reader_free) FieldReader reader = field_reader_start(request->selection.catalog);
    int64_t total = 0;
    for (size_t i = 0; i < times.layers.count; i++)
        total = saturating_add(total, times.layers.items[i]);
    for (size_t i = 0; i < times.kernels.count; i++)
        add_row(table, &reader, &times.kernels.items[i], total);
    if (total)
        add_note(table, request->selection.catalog, &times, total);
}

const View layer_view = {
    .name = "layer",
    .title = "Layers",
    .question = "What does one layer of the model run, in order?",
    VIEW_COLUMNS(columns),
    .sort_key = "position",
    .demand = LINKED_DEMAND(0, 0),
    .ignores_top = true,
    .advice = "No block of kernels repeats within a step. With PyTorch, record the modules: "
              "with_stack=True.",
    .build = build,
};
