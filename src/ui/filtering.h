/* The parts of a job that makes a subset, for the filter and for a search. */
#ifndef GPUSCOPE_UI_FILTERING_H
#define GPUSCOPE_UI_FILTERING_H

#include "app.h"

typedef struct {
    const Catalog *catalog;
    Buffer filter;
    Range steps;
    bool needs_index;
    int jobs;
    Progress *progress;
    Subset *subset;
    Error error;
} Filtering;

/* It starts from the position's filter and steps. */
Filtering *filtering_begin(const App *app, Progress *progress);
void filtering_run(void *state);
/* Swaps the result into `place` and frees the rest. False if there is no result. */
bool filtering_end(App *app, Filtering *filtering, bool is_cancelled, Subset **place);

#endif
