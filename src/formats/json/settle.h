/* The last steps of loading a Chrome trace, in their order. */
#ifndef GPUSCOPE_FORMATS_JSON_SETTLE_H
#define GPUSCOPE_FORMATS_JSON_SETTLE_H

#include "loader.h"

/* Matches beginnings with their ends, and adds their events. */
void chrome_join_pairs(Chrome *chrome);
/* Moves provisional events and GPU tracks to their final places. */
void chrome_settle(Chrome *chrome);

#endif
