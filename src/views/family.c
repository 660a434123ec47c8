/* The family view: what sort of work the kernels do. */
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"family", "Family", VALUE_TEXT, 0, 0},
    {"count", "Count", VALUE_COUNT, 0, 2},
    {"total_ns", "Total", VALUE_DURATION, 0, 0},
    {"percent", "Share", VALUE_PERCENT, COLUMN_WITH_BAR, 0},
    {"tensor_core_percent", "On tensor cores", VALUE_PERCENT, 0, 1},
    {"tensor_core_known_percent", "Known for", VALUE_PERCENT, 0, 3},
};

static void add_row(const Selection *selection, const FamilyTime *own, int64_t total, Table *table)
{
    int64_t known = saturating_add(own->tensor_time, own->plain_time);
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row.about->target =
        (Target){.type = TARGET_INSTANCES, .event = own->first, .by = family_grouping()};
    row.about->subject = event_subject(selection->catalog, own->first);
    row_set(row, "family", value_text(own->family));
    row_set(row, "count", value_integer(own->count));
    row_set(row, "total_ns", value_integer(own->time));
    row_set(row, "percent", value_percent(own->time, total));
    row_set(row, "tensor_core_percent", value_percent(own->tensor_time, known));
    row_set(row, "tensor_core_known_percent", value_if(known, value_percent(known, own->time)));
    if (strcmp(own->family, "other") == 0 && own->time > total / 2)
        messages_add(&table->notes, "Most of the time is in kernels that no library is known for, "
                                    "probably the program's own.");
}

static void build(const ViewRequest *request, Table *table)
{
    AUTO_FREE FamilyTimes times = family_times_measure(&request->selection);
    int64_t total = 0;
    for (size_t i = 0; i < times.count; i++)
        total = saturating_add(total, times.items[i].time);
    for (size_t i = 0; i < times.count; i++)
        add_row(&request->selection, &times.items[i], total, table);
}

const View family_view = {
    .name = "family",
    .title = "Families",
    .question = "How much is GEMM, attention or elementwise, and how much runs on tensor cores?",
    VIEW_COLUMNS(columns),
    .sort_key = "total",
    .demand = {KINDS(KIND_KERNEL), 0},
    .is_local = true,
    .advice = "Record CUDA activity to see kernels.",
    .build = build,
};
