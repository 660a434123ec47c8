/* The table of the `events` command. */
#include "gpuscope/views/events.h"

enum { ROWS_IN_A_PAGE = 20000 };

static const FieldColumn usual_columns[] = {{"kind", 1},   {"name", 0},  {"start_ns", 0},
                                            {"dur_ns", 0}, {"rank", 0},  {"gpu", 0},
                                            {"stream", 2}, {"bytes", 3}, {"shapes", 4}};

static bool refuse_field(Text name, Error *error)
{
    AUTO(buffer_free) Buffer names = {0};
    for (size_t i = 0; field_at(i); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", field_at(i)->name);
    error_set(error, "no field \"%.*s\" to print; the fields are %s", (int)name.length, name.bytes,
              names.bytes);
    return false;
}

static void add_once(EventColumns *columns, const Field *field)
{
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].field == field->name)
            return;
    ARRAY_PUSH(*columns, (FieldColumn){field->name, 0});
}

bool event_columns_parse(EventColumns *columns, const char *list, Error *error)
{
    if (!list) {
        for (size_t i = 0; i < COUNT_OF(usual_columns); i++)
            ARRAY_PUSH(*columns, usual_columns[i]);
        return true;
    }
    if (strcmp(list, ALL_COLUMNS) == 0) {
        for (size_t i = 0; field_at(i); i++)
            add_once(columns, field_at(i));
        return true;
    }
    Text name;
    for (Text rest = text_of(list); text_split(&rest, ",", &name);) {
        const Field *field = field_find(name);
        if (!field)
            return refuse_field(name, error);
        add_once(columns, field);
    }
    return true;
}

Demand event_pages_demand(const EventColumns *columns, KindSet kinds)
{
    Demand demand = {kinds, NEED_TIMELINE};
    for (size_t i = 0; i < columns->count; i++)
        demand = demand_union(demand, field_demand(field_named(columns->items[i].field), kinds));
    return demand;
}

EventPages event_pages_start(const Selection *selection, const EventColumns *columns)
{
    return (EventPages){chronology_start(selection),
                        event_lister_start(selection->catalog, columns->items, columns->count)};
}

bool event_pages_next(EventPages *pages, Table *table)
{
    table_init(table, pages->lister.columns.items, pages->lister.columns.count);
    table->is_prediction = pages->lister.reader.trace->prediction;
    while (table->rows.count < ROWS_IN_A_PAGE) {
        EventId event = chronology_next(&pages->chronology);
        if (event == NO_EVENT)
            break;
        event_lister_add_row(&pages->lister, table, event);
    }
    table_sort(table, 0);
    return table->rows.count;
}

void event_pages_free(EventPages *pages)
{
    chronology_free(&pages->chronology);
    event_lister_free(&pages->lister);
}
