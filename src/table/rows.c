/* Turns groups, GPUs and events into rows. */
#include "gpuscope/table/rows.h"
#include "gpuscope/analysis/ranks.h"

void row_stand_for(RowHandle row, const Catalog *catalog, EventId event)
{
    row.about->target = (Target){.type = TARGET_INSTANCES, .event = event};
    row.about->kind = (uint8_t)event_kind(catalog->trace, event);
    row.about->subject = event_subject(catalog, event);
    row.about->label = catalog_kernel_label(catalog, catalog->trace->events.name[event]);
}

void row_set_gpu(RowHandle row, const Gpu *gpu)
{
    row_set(row, "rank", value_integer(gpu->rank));
    row_set(row, "gpu", value_integer(gpu->number));
}

void row_set_spreads(RowHandle row, const Totals *cpu, const Totals *gpu)
{
    if (!cpu->count)
        return;
    row_set(row, "cpu_avg_ns", value_integer(rounded_mean(cpu->total, cpu->count)));
    row_set(row, "cpu_min_ns", value_integer(cpu->least));
    row_set(row, "cpu_max_ns", value_integer(cpu->most));
    row_set(row, "gpu_avg_ns", value_integer(rounded_mean(gpu->total, gpu->count)));
    row_set(row, "gpu_min_ns", value_integer(gpu->least));
    row_set(row, "gpu_max_ns", value_integer(gpu->most));
}

RowHandle table_add_gpu_row(Table *table, const Selection *selection, size_t gpu,
                            const Covered *covered, int64_t span)
{
    const Trace *trace = selection->trace;
    const Track *track = &trace->tracks.items[trace->gpus.items[gpu].first_track];
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row_set_gpu(row, &trace->gpus.items[gpu]);
    row.about->target = target_time(selection_span(selection), track->first);
    for (WorkClass part = 0; part < CLASS_COUNT; part++)
        row.about->stack[part] = (float)ratio(covered_exposed(covered, part), span);
    if (!table->has_stacks && selection->subset->hides_work)
        messages_add(&table->notes, "Only work that matches the filter is counted here.");
    table->has_stacks = true;
    return row;
}

/* Shapes and the like can be long, so they share the room with the name. */
static Column column_of(const char *key, const char *title, ValueType type)
{
    return (Column){key, title, type, type == VALUE_JSON ? COLUMN_TRAILS : 0, 0};
}

/* The texts that getters make last only as long as their reader. */
static Value keep(Table *table, Value value, ValueType type)
{
    bool is_made_text = value.is_present && type_is_text(type) && type != VALUE_NAME;
    return is_made_text ? table_keep_text(table, value.text) : value;
}

void table_add_key_column(Table *table, const Grouper *grouper)
{
    const Field *field = grouper->by.field;
    if (field)
        table_insert_column(table, "p90_ns",
                            column_of(grouping_name(grouper->by),
                                      field->key.title ? field->key.title : field->title,
                                      grouper_key_type(grouper)));
}

RowHandle table_add_group_row(Table *table, const Grouper *grouper, size_t group)
{
    const Catalog *catalog = grouper->reader.catalog;
    EventId event = grouper->groups.items[group].first;
    Value key = keep(table, grouper->groups.items[group].key, grouper_key_type(grouper));
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row_stand_for(row, catalog, event);
    row.about->target.by = grouper->by;
    if (grouper->by.field)
        row_set(row, grouping_name(grouper->by), key);
    bool is_short = grouper->by.variant == VARIANT_SHORT;
    row_set(row, "name", is_short ? key : value_text(event_name(catalog->trace, event)));
    if (is_short) {
        row.about->kind = KIND_COUNT;
        row.about->label = NULL;
    }
    return row;
}

void table_add_tally(Table *table, const Grouper *grouper, const Tally *tally)
{
    int64_t total = 0;
    for (size_t i = 0; i < tally->count; i++)
        total = saturating_add(total, tally->items[i].totals.total);
    table_add_key_column(table, grouper);
    for (size_t i = 0; i < tally->count; i++) {
        const Totals *totals = &tally->items[i].totals;
        RowHandle row = table_add_group_row(table, grouper, i);
        row_set(row, "count", value_integer(totals->count));
        row_set(row, "total_ns", value_integer(totals->total));
        row_set(row, "percent", value_real(100 * ratio(totals->total, total)));
        row_set(row, "avg_ns", value_integer(rounded_mean(totals->total, totals->count)));
        row_set(row, "median_ns",
                value_if(tally->items[i].has_percentiles, value_integer(tally->items[i].median)));
        row_set(row, "p90_ns",
                value_if(tally->items[i].has_percentiles, value_integer(tally->items[i].p90)));
        row_set(row, "p99_ns",
                value_if(tally->items[i].has_percentiles, value_integer(tally->items[i].p99)));
        row_set(row, "min_ns", value_integer(totals->least));
        row_set(row, "max_ns", value_integer(totals->most));
        row_set(row, "stddev_ns", value_integer(tally->items[i].deviation));
    }
}

EventLister event_lister_start(const Catalog *catalog, const FieldColumn *columns, size_t count)
{
    EventLister lister = {.reader = field_reader_start(catalog)};
    for (size_t i = 0; i < count; i++) {
        const Field *field = field_named(columns[i].field);
        Column column = column_of(field->name, field->title, field->type);
        column.drop_order = columns[i].drop_order;
        if (field == field_named("rank"))
            column.flags |= COLUMN_IF_VARIED;
        ARRAY_PUSH(lister.fields, field);
        ARRAY_PUSH(lister.columns, column);
    }
    return lister;
}

void event_lister_free(EventLister *lister)
{
    field_reader_free(&lister->reader);
    ARRAY_FREE(lister->fields);
    ARRAY_FREE(lister->columns);
}

RowHandle event_lister_add_row(EventLister *lister, Table *table, EventId event)
{
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row_stand_for(row, lister->reader.catalog, event);
    for (size_t i = 0; i < lister->fields.count; i++) {
        const Field *field = lister->fields.items[i];
        row_set(row, field->name, keep(table, field->get(&lister->reader, event), field->type));
    }
    return row;
}

void table_add_clock_note(Table *table, const Selection *selection, const char *consequence)
{
    int64_t spread = collectives_clock_spread(selection);
    if (spread)
        messages_add(&table->notes, "The ranks' clocks differ by up to %s; %s.",
                     format_duration(spread).text, consequence);
}
