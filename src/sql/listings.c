/* The tables `gpus`, `counters` and `allocations`, and one for each view. */
#include "gpuscope/meaning/labels.h"
#include "tables.h"

#define LISTED(column_key, column_type)                                                            \
    {                                                                                              \
        .key = (column_key), .type = (column_type)                                                 \
    }
#define SET_CELLS(cells, ...) memcpy(cells, (Value[]){__VA_ARGS__}, sizeof((Value[]){__VA_ARGS__}))

static Value known_count(int64_t count)
{
    return value_if(count, value_integer(count));
}

static const Column gpu_columns[] = {LISTED("rank", VALUE_ID), LISTED("gpu", VALUE_ID),
                                     LISTED("name", VALUE_TEXT), LISTED("sms", VALUE_COUNT),
                                     LISTED("busy_ns", VALUE_DURATION)};

static bool read_gpu(Listing *listing, ListingPlace *place, Value *cells)
{
    const Selection *selection = &listing->session->request.selection;
    const Trace *trace = selection->trace;
    while (place->row < trace->gpus.count && !selection_has_gpu(selection, place->row))
        place->row++;
    if (place->row >= trace->gpus.count)
        return false;
    const Gpu *gpu = &trace->gpus.items[place->row];
    Value busy = value_integer(selection_covered(selection, place->row).time[UNION_BUSY]);
    SET_CELLS(cells, value_integer(gpu->rank), value_integer(gpu->number),
              value_known_text(gpu_name(trace, gpu)), known_count(gpu->limits.sm_count), busy);
    return true;
}

static const Column counter_columns[] = {LISTED("name", VALUE_TEXT), LISTED("rank", VALUE_ID),
                                         LISTED("gpu", VALUE_ID), LISTED("time_ns", VALUE_INSTANT),
                                         LISTED("value", VALUE_REAL)};

static bool read_sample(Listing *listing, ListingPlace *place, Value *cells)
{
    const Selection *selection = &listing->session->request.selection;
    const Trace *trace = selection->trace;
    for (; place->group < trace->counters.count; *place = (ListingPlace){place->group + 1, 0}) {
        const Counter *counter = &trace->counters.items[place->group];
        bool is_on_gpu = counter->gpu != NO_GPU;
        bool is_selected = is_on_gpu ? bitset_has(selection->subset->gpus, counter->gpu)
                                     : selection_has_place(selection, counter->rank, -1);
        if (!is_selected)
            continue;
        while (place->row < counter->samples.count &&
               !range_holds(selection->range, counter->samples.items[place->row].time))
            place->row++;
        if (place->row >= counter->samples.count)
            continue;
        const Sample *sample = &counter->samples.items[place->row];
        SET_CELLS(cells, value_text(trace_text(trace, counter->name)), value_integer(counter->rank),
                  is_on_gpu ? value_integer(trace->gpus.items[counter->gpu].number) : NO_VALUE,
                  value_integer(sample->time), value_real(sample->value));
        return true;
    }
    return false;
}

static const Column allocation_columns[] = {LISTED("device", VALUE_TEXT),
                                            LISTED("rank", VALUE_ID),
                                            LISTED("gpu", VALUE_ID),
                                            LISTED("time_ns", VALUE_INSTANT),
                                            LISTED("bytes", VALUE_BYTES),
                                            LISTED("allocated_bytes", VALUE_BYTES),
                                            LISTED("reserved_bytes", VALUE_BYTES),
                                            LISTED("parent", VALUE_ID)};

static bool read_allocation(Listing *listing, ListingPlace *place, Value *cells)
{
    const Selection *selection = &listing->session->request.selection;
    const Trace *trace = selection->trace;
    for (; place->row < trace->allocations.count; place->row++) {
        const Allocation *own = &trace->allocations.items[place->row];
        const Pool *pool = &trace->pools.items[own->pool];
        if (!range_holds(selection->range, own->time) || !selection_has_pool(selection, pool))
            continue;
        SET_CELLS(cells, table_keep_text(&listing->table, pool_label(trace, pool).text),
                  value_integer(pool->rank),
                  value_if(pool->gpu_number >= 0, value_integer(pool->gpu_number)),
                  value_integer(own->time), value_integer(own->bytes),
                  value_integer(own->allocated),
                  value_if(own->reserved != UNKNOWN_BYTES, value_integer(own->reserved)),
                  value_if(own->event != NO_EVENT, value_integer(own->event)));
        return true;
    }
    return false;
}

/* It has the rows that the view has in JSON. */
static bool read_view_row(Listing *listing, ListingPlace *place, Value *cells)
{
    Table *table = &listing->table;
    if (!table->columns) {
        view_build(listing->view, listing->session->request, table);
        table_unfold(table, false);
        table_sort(table, 0);
    }
    if (place->row >= table->order.count)
        return false;
    for (size_t i = 0; i < listing->column_count; i++)
        cells[i] = table_cell(table, table->order.items[place->row], (int)i);
    return true;
}

static const Listing listings[] = {
    {"gpus", VIEW_COLUMNS(gpu_columns), .needs = {.demand = {WORK_KINDS, NEED_TIMELINE}},
     .read = read_gpu},
    {"counters", VIEW_COLUMNS(counter_columns),
     .needs = {{WORK_KINDS, NEED_COUNTERS | NEED_CLOCK}, true}, .read = read_sample},
    {"allocations", VIEW_COLUMNS(allocation_columns),
     .needs = {.demand = LINKED_DEMAND(ALL_KINDS, NEED_COUNTERS | NEED_SURROUNDINGS)},
     .read = read_allocation},
};

int listings_add(Session *session)
{
    int status = SQLITE_OK;
    for (size_t i = 0;
         i < COUNT_OF(listings) && session->views != &digest_views && status == SQLITE_OK; i++)
        status = listing_add(session, listings[i]);
    for (size_t i = 0; i < session->views->count && status == SQLITE_OK; i++) {
        const View *view = views_at(session->views, i);
        status = listing_add(session, (Listing){view->name,
                                                view->columns,
                                                view->column_count,
                                                {view_demand(view, USUAL_GROUPING, NULL), false},
                                                read_view_row,
                                                .view = view});
    }
    return status;
}
