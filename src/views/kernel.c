/* The kernel view: the statistics of kernels by name. */
#include "gpuscope/views/view.h"

static const Column columns[] = {DURATION_COLUMNS, PERCENTILE_COLUMNS};

/* Each takes a pass over the kernels, and most need more to be loaded. */
static const FieldColumn on_request[] = {
    {"family", 2}, {"operator", 3}, {"grid", 1}, {"block", 1}, {"occupancy", 1}};

static void set_field(Table *table, const Selection *selection, Grouper *grouper,
                      const Field *field)
{
    if (field == field_named("family") && grouper->by.variant != VARIANT_SHORT) {
        for (uint32_t i = 0; i < table->rows.count; i++)
            row_set(table_row(table, i), field->name,
                    field->get(&grouper->reader, grouper->groups.items[i].first));
        return;
    }
    AUTO(main_values_free) MainValues values = main_values_find(selection, grouper, field);
    for (uint32_t i = 0; i < table->rows.count; i++) {
        const MainValue *own = &values.list.items[i];
        Value value = own->value;
        if (value.is_present && type_is_text(field->type)) {
            AUTO(buffer_free) Buffer text = {0};
            buffer_printf(&text, own->count > 1 ? "%s +%u" : "%s", value.text, own->count - 1);
            value = table_keep_text(table, text.bytes);
        }
        row_set(table_row(table, i), field->name, value);
    }
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    AUTO(grouper_free) Grouper grouper = grouper_start(selection->catalog, request->by);
    AUTO_FREE Tally tally = tally_durations(selection, KINDS(KIND_KERNEL), &grouper, request->jobs);
    const Field *added[COUNT_OF(on_request)] = {0};
    for (size_t i = 0; i < COUNT_OF(on_request); i++) {
        const Field *field = field_named(on_request[i].field);
        bool is_known = !selection->trace->digested || field == field_named("family");
        if (!columns_name(request->columns, field->name) || field == request->by.field || !is_known)
            continue;
        added[i] = field;
        unsigned flags = field == field_named("family")     ? COLUMN_COLOURED
                         : field == field_named("operator") ? COLUMN_TRAILS
                                                            : 0;
        table_add_column(table, (Column){field->name, field->title, field->type, flags,
                                         on_request[i].drop_order});
    }
    table_add_tally(table, &grouper, &tally);
    for (size_t i = 0; i < COUNT_OF(added); i++)
        if (added[i])
            set_field(table, selection, &grouper, added[i]);
    if (selection->trace->digested && tally.count)
        messages_add(&table->notes, "Medians cannot be merged from digests, and are left empty.");
}

const View kernel_view = {
    .name = "kernel",
    .title = "Kernels",
    .question = "Which kernels take the time?",
    .paddle_name = "KernelView",
    VIEW_COLUMNS(columns),
    .field_columns = on_request,
    .field_column_count = COUNT_OF(on_request),
    .sort_key = "total",
    .demand = {KINDS(KIND_KERNEL), 0},
    .grouped_kinds = KINDS(KIND_KERNEL),
    .is_local = true,
    .variant = VARIANT_SHORT,
    .advice = "Record CUDA activity to see kernels; for those inside CUDA graphs, use nsys "
              "--cuda-graph-trace=node.",
    .build = build,
};
