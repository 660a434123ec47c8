/* The memcpy view: copies and fills by name. */
#include "gpuscope/views/view.h"

static const Column columns[] = {
    NAME_COLUMN,
    {"direction", "Direction", VALUE_TEXT, COLUMN_RARE, 0},
    {"from", "From", VALUE_TEXT, COLUMN_RARE, 0},
    {"to", "To", VALUE_TEXT, COLUMN_RARE, 0},
    {"count", "Count", VALUE_COUNT, 0, 0},
    {"total_ns", "Total", VALUE_DURATION, 0, 0},
    {"avg_ns", "Avg", VALUE_DURATION, 0, 4},
    {"max_ns", "Max", VALUE_DURATION, 0, 5},
    {"bytes", "Bytes", VALUE_BYTES, 0, 1},
    {"bytes_per_s", "Bandwidth", VALUE_BANDWIDTH, 0, 2},
    {"hidden_percent", "Hidden", VALUE_PERCENT, 0, 1},
};

static void fill_row(RowHandle row, const Payload *payload, const TransferTotals *totals)
{
    const Totals *time = &totals->time;
    row_set(row, "direction", value_known_text(copy_direction_name(payload->direction)));
    row_set(row, "from", value_known_text(memory_kind_name(payload->from_memory)));
    row_set(row, "to", value_known_text(memory_kind_name(payload->to_memory)));
    row_set(row, "count", value_integer(time->count));
    row_set(row, "total_ns", value_integer(time->total));
    row_set(row, "avg_ns", value_integer(rounded_mean(time->total, time->count)));
    row_set(row, "max_ns", value_integer(time->most));
    row_set(row, "bytes", value_if(totals->has_bytes, value_integer(totals->bytes)));
    if (totals->sized_time)
        row_set(row, "bytes_per_s", value_real(SECOND * ratio(totals->bytes, totals->sized_time)));
    if (!totals->leaves_window)
        row_set(row, "hidden_percent", value_percent(totals->hidden_time, time->total));
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    AUTO(grouper_free) Grouper grouper = grouper_start(selection->catalog, request->by);
    AUTO_FREE Transfers transfers = transfers_measure(selection, &grouper);
    table_add_key_column(table, &grouper);
    for (size_t i = 0; i < transfers.count; i++)
        fill_row(table_add_group_row(table, &grouper, i),
                 event_payload(selection->trace, grouper.groups.items[i].first),
                 &transfers.items[i]);
}

const View memcpy_view = {
    .name = "memcpy",
    .title = "Copies",
    .question = "How much is copied, how fast, and how much of it is hidden behind kernels?",
    .paddle_name = "MemoryManipulationView",
    VIEW_COLUMNS(columns),
    .sort_key = "total",
    .demand = {WORK_KINDS, NEED_PAYLOADS | NEED_TIMELINE},
    .grouped_kinds = KINDS(KIND_MEMCPY) | KINDS(KIND_MEMSET),
    .advice = "Record CUDA activity to see copies and fills.",
    .build = build,
};
