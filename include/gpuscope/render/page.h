/* One page of HTML about a run. It needs no script and no network. */
#ifndef GPUSCOPE_RENDER_PAGE_H
#define GPUSCOPE_RENDER_PAGE_H

#include "gpuscope/views/view.h"

typedef struct {
    const char *name;    /* of the run */
    const char *filter;  /* that the selection was made with; may be NULL */
    ViewRequest request; /* of a trace loaded as for the browser */
    /* The tables to show, sorted and limited; without any, those of all views that have rows. */
    const View *const *views;
    Table *tables;
    size_t table_count;
} PageRequest;

/* Appends the headline, the findings, a typical step, the flame graph and the tables. */
void page_write(Buffer *out, const PageRequest *page);

#endif
