/* The table of the `events` command. */
#include "gpuscope/views/events.h"

#include "gpuscope/table/order.h"

enum { ROWS_IN_A_PAGE = 20000 };

static const FieldColumn columns[] = {{"kind", 1},   {"name", 0},  {"start_ns", 0},
                                      {"dur_ns", 0}, {"rank", 0},  {"gpu", 0},
                                      {"stream", 2}, {"bytes", 3}, {"shapes", 4}};

Demand event_pages_demand(KindSet kinds)
{
    Demand demand = {kinds, NEED_TIMELINE};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        demand = demand_union(demand, field_demand(field_named(columns[i].field), kinds));
    return demand;
}

EventPages event_pages_start(const Selection *selection)
{
    return (EventPages){chronology_start(selection),
                        event_lister_start(selection->catalog, columns, COUNT_OF(columns))};
}

bool event_pages_next(EventPages *pages, Table *table)
{
    table_init(table, pages->lister.columns.items, pages->lister.columns.count);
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
