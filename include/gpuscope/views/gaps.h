/* Why a GPU was idle. */
#ifndef GPUSCOPE_VIEWS_GAPS_H
#define GPUSCOPE_VIEWS_GAPS_H

#include "gpuscope/query/coverage.h"

typedef enum {
    CAUSE_LATE_LAUNCH,
    CAUSE_OTHER_STREAM,
    CAUSE_OVERHEAD,
    CAUSE_UNSELECTED,
    CAUSE_UNKNOWN,
    CAUSE_COUNT
} GapCause;

GapCause gap_cause(const Trace *trace, const Gap *gap);
const char *gap_cause_name(GapCause cause);
/* Adds what the launching thread spent most of the gap in, as "range › call". Returns that event,
 * or NO_EVENT. */
EventId gap_add_host_activity(Buffer *out, const Catalog *catalog, const Gap *gap);

#endif
