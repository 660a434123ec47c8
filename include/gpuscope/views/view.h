/* A view answers one question: Selection in, Table out. A new one is a file here, and a row in
 * view.c. */
#ifndef GPUSCOPE_VIEWS_VIEW_H
#define GPUSCOPE_VIEWS_VIEW_H

#include "gpuscope/query/selection.h"
#include "gpuscope/views/table.h"

typedef struct {
    Selection selection;
    Grouping by;
    int64_t batch_size;  /* samples in a step; 0 if unknown */
    Target instances_of; /* for the instances view */
    int jobs;
} ViewRequest;

typedef struct {
    const char *name, *title, *question;
    const char *paddle_name; /* its counterpart in Paddle's summary, or NULL */
    const Column *columns;
    size_t column_count;
    const char *sort_key; /* NULL to keep the rows as they come */
    Demand demand;
    unsigned groupings; /* a bit for each Grouping it offers */
    bool is_untimed;    /* for reports of entries, under the name of its timed counterpart */
    const char *advice; /* what to record, when there are no rows */
    void (*build)(const ViewRequest *request, Table *table);
} View;

#define VIEW_COLUMNS(list) .columns = (list), .column_count = COUNT_OF(list)
#define GROUPINGS(by) (1U << (by))

/* All that follows links needs this much. */
#define LINKED_DEMAND(more_kinds, more_needs)                                                      \
    {                                                                                              \
        WORK_KINDS | SCOPE_KINDS | KINDS(KIND_API) | (more_kinds),                                 \
            NEED_LINKS | NEED_PAYLOADS | NEED_TIMELINE | NEED_CLOCK | (more_needs)                 \
    }

extern const View overview_view, device_view, kernel_view, operator_view, model_view,
    distributed_view, memory_view, memcpy_view, range_view, api_view, step_view, idle_view,
    source_view, instances_view;
extern const View entry_facts_view, entry_operator_view, entry_memory_view, entry_source_view,
    entry_model_view, entry_device_view;

/* The views of a timed trace or of a report, in the order of their tabs; NULL past the last. */
const View *view_at(size_t index, bool is_untimed);
/* By its name, its plural or Paddle's name, in any case; or NULL. */
const View *view_find(Text name, bool is_untimed);

/* Builds the table and sorts it. A grouping that the view does not offer is ignored. */
void view_build(const View *view, ViewRequest request, Table *table);
/* Sets the table's order from a column's key or one of Paddle's. False if the table has neither. */
bool table_choose_sort(Table *table, const char *key);
bool is_paddle_sort_key(const char *key);

const char *grouping_name(Grouping by);
Demand grouping_demand(Grouping by);

#endif
