/* The time and bytes of copies and fills, for each group of them. */
#ifndef GPUSCOPE_ANALYSIS_TRANSFERS_H
#define GPUSCOPE_ANALYSIS_TRANSFERS_H

#include "gpuscope/analysis/grouping.h"
#include "gpuscope/analysis/totals.h"
#include "gpuscope/query/selection.h"

typedef struct {
    Totals time;
    int64_t hidden_time;       /* in which a kernel ran, selected or not */
    int64_t bytes, sized_time; /* of those whose size is known */
    bool leaves_window;        /* so that the hidden time is not known */
    bool has_bytes;
} TransferTotals;

/* One for each of the grouper's groups. The caller frees it. */
typedef ARRAY(TransferTotals) Transfers;

Transfers transfers_measure(const Selection *selection, Grouper *grouper);

/* Whether the call that launched a copy returns only when that is done, or nearly so. */
bool copy_blocks_host(const Trace *trace, EventId copy);

#endif
