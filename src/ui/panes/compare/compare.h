/* The state of a comparison. */
#ifndef GPUSCOPE_UI_PANES_COMPARE_COMPARE_H
#define GPUSCOPE_UI_PANES_COMPARE_COMPARE_H

#include "../panes.h"
#include "gpuscope/views/diff.h"

/* What is drawn of one side. */
typedef struct {
    Subset *subset;
    Lanes lanes;
    Range typical;
} DrawnSide;

typedef struct {
    DrawnSide sides[SIDE_COUNT];
    DiffSummary summary;
} Portrait;

typedef struct {
    Comparing comparing;
    OpenRun *other;
    Portrait portrait; /* without subsets until its job is done */
} ComparePane;

static inline ComparePane *compare_of(const App *app)
{
    return app->states[PANE_COMPARE];
}

const Recording *compare_recording(const App *app, int side);

#endif
