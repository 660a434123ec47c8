/* A view answers one question: it has an analysis measure a Selection, and puts the figures in a
 * Table. A new one is a file here, and a row in registry.c. */
#ifndef GPUSCOPE_VIEWS_VIEW_H
#define GPUSCOPE_VIEWS_VIEW_H

#include "gpuscope/recording/recording.h"
#include "gpuscope/table/rows.h"

/* What the user knows of a run, and its trace does not. */
typedef struct {
    int64_t batch_size; /* samples in a step; 0 if unknown */
    GivenPeaks peaks;
} ViewSettings;

typedef struct {
    Selection selection;
    Grouping by;
    ViewSettings settings;
    Target instances_of; /* for the instances view */
    int jobs;
    const Recording *recording; /* the selection's, for what stays in its files */
    const char *columns; /* as for --columns, which may name a view's field columns; or NULL */
} ViewRequest;

typedef struct {
    const char *name, *title, *question;
    const char *paddle_name; /* its counterpart in Paddle's summary, or NULL */
    const Column *columns;
    size_t column_count;
    const FieldColumn *field_columns; /* which it has only on request */
    size_t field_column_count;
    const char *sort_key; /* NULL to keep the rows as they come */
    Demand demand;
    KindSet grouped_kinds; /* it offers the keys of --by that these events have */
    Variant variant;       /* and this one */
    const char *own_key;   /* and this field, which it groups by in its own way; may be NULL */
    bool is_local;    /* it needs nothing outside the range of time, so a window can be loaded */
    bool ignores_top; /* its rows are only of use together */
    bool is_of_whole_run; /* the browser does not narrow it to the time in view */
    const char *advice;   /* what to record, when there are no rows */
    void (*build)(const ViewRequest *request, Table *table);
} View;

#define VIEW_COLUMNS(list) .columns = (list), .column_count = COUNT_OF(list)

bool view_offers(const View *view, Grouping by);
/* What must be loaded to build it with this grouping and these columns, which may be NULL. */
Demand view_demand(const View *view, Grouping by, const char *columns);
/* Builds the table and sorts it. A grouping that the view does not offer is ignored. */
void view_build(const View *view, ViewRequest request, Table *table);

#endif
