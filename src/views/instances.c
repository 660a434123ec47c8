/* The instances view: the events behind a row of another table, or the work that a call launched.
 */
#include "gpuscope/views/view.h"

enum { MOST_INSTANCES = 10000 };

static const FieldColumn columns[] = {{"dur_ns", 0}, {"start_ns", 0}, {"rank", 0},
                                      {"gpu", 0},    {"stream", 2},   {"step", 1},
                                      {"bytes", 3},  {"name", 0},     {"shapes", 4}};

static void add_row(EventLister *lister, EventId event, Table *table)
{
    event_lister_add_row(lister, table, event).about->target = target_event(event);
}

static void list_launched(const ViewRequest *request, EventLister *lister, Table *table)
{
    AUTO_FREE IndexArray work = {0};
    ancestry_find_launched(request->selection.trace, request->instances_of.event, MOST_INSTANCES,
                           &work);
    for (size_t i = 0; i < work.count; i++)
        add_row(lister, work.items[i], table);
    table->sort_column = table_find_column(table, TEXT("start_ns"));
}

static void list_instances(const ViewRequest *request, EventLister *lister, Table *table)
{
    Instances instances;
    instances_find(&instances, &request->selection, request->instances_of.event,
                   request->instances_of.by, MOST_INSTANCES);
    for (size_t i = 0; i < instances.longest.kept.count; i++)
        add_row(lister, instances.longest.kept.items[i].event, table);
    table->sort_column = table_find_column(table, TEXT("dur_ns"));
    AUTO(buffer_free) Buffer note = {0};
    histogram_describe(&note, &instances.histogram);
    if (instances.longest.offered > MOST_INSTANCES)
        buffer_printf(&note, "; the longest %s are listed", format_count(MOST_INSTANCES).text);
    if (instances.longest.offered > 1)
        messages_add(&table->notes, "%s", note.bytes);
    ARRAY_FREE(instances.longest.kept);
}

static void build(const ViewRequest *request, Table *table)
{
    EventLister lister = event_lister_start(request->selection.catalog, columns, COUNT_OF(columns));
    for (size_t i = 0; i < lister.columns.count; i++)
        table_add_column(table, lister.columns.items[i]);
    if (request->instances_of.type == TARGET_INSTANCES)
        list_instances(request, &lister, table);
    else
        list_launched(request, &lister, table);
    event_lister_free(&lister);
}

const View instances_view = {
    .name = "instances", .title = "Instances", .question = "", .advice = "", .build = build};
