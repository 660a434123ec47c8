/* The collective view: communication by kind, group and message size. */
#include "gpuscope/analysis/ranks.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"collective", "Collective", VALUE_TEXT, 0, 0},
    {"group_size", "Ranks", VALUE_COUNT, 0, 2},
    {"bytes", "Message", VALUE_BYTES, 0, 0},
    {"count", "Count", VALUE_COUNT, 0, 1},
    {"total_ns", "Total", VALUE_DURATION, 0, 0},
    {"wait_ns", "Waiting", VALUE_DURATION, 0, 1},
    {"bus_bytes_per_s", "Bus rate", VALUE_BANDWIDTH, 0, 0},
    {"where", "On", VALUE_TEXT, COLUMN_EARLY, 4},
    {"bytes_per_s", "Message rate", VALUE_BANDWIDTH, 0, 3},
};

static void add_row(const Catalog *catalog, const Traffic *own, Table *table)
{
    const Message *message = &own->message;
    double rate = traffic_rate(own);
    double bus_rate = traffic_bus_rate(own);
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row.about->target =
        (Target){.type = TARGET_INSTANCES, .event = own->first, .by = traffic_grouping()};
    row.about->subject = class_subject(CLASS_COMM);
    row_set(row, "collective", value_text(message->collective ? message->collective : "unknown"));
    row_set(row, "where",
            value_text(kind_is_work(event_kind(catalog->trace, own->first)) ? "GPU" : "host"));
    row_set(row, "group_size", value_if(message->group_size, value_integer(message->group_size)));
    row_set(row, "bytes", value_if(message->bytes, value_integer(message->bytes)));
    row_set(row, "count", value_integer(own->count));
    row_set(row, "total_ns", value_integer(own->time));
    row_set(row, "wait_ns", value_if(own->matched, value_integer(own->wait)));
    row_set(row, "bytes_per_s", value_if(rate > 0, value_real(rate)));
    row_set(row, "bus_bytes_per_s", value_if(bus_rate > 0, value_real(bus_rate)));
}

static void build(const ViewRequest *request, Table *table)
{
    AUTO_FREE Traffics traffics = traffic_measure(&request->selection);
    bool has_sizes = false;
    bool has_lower_bounds = false;
    FOR_EACH (const Traffic, own, traffics) {
        add_row(request->selection.catalog, own, table);
        has_sizes |= own->message.bytes > 0;
        has_lower_bounds |= traffic_rate(own) > 0 && !own->matched;
    }
    if (has_lower_bounds)
        messages_add(&table->notes, "Where no other rank could be matched, a rate includes the "
                                    "waiting and is a lower bound.");
    if (traffics.count && !has_sizes)
        messages_add(&table->notes,
                     "The sizes of the messages were not recorded, so the rates are unknown.");
}

const View collective_view = {
    .name = "collective",
    .title = "Collectives",
    .question = "What bandwidth does each collective reach, and how much of it is waiting?",
    VIEW_COLUMNS(columns),
    .sort_key = "total",
    .demand = LINKED_DEMAND(KINDS(KIND_OTHER), 0),
    .advice = "This needs communication kernels, or calls of gloo or MPI (nsys --trace=mpi).",
    .build = build,
};
