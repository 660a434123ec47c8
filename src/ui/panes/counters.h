/* Large tables of counters are loaded only when their lanes are unfolded. */
#ifndef GPUSCOPE_UI_PANES_COUNTERS_H
#define GPUSCOPE_UI_PANES_COUNTERS_H

#include "../worker.h"

extern const Job counters_job;

#endif
