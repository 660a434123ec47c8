/* Why a GPU was idle. */
#ifndef GPUSCOPE_ANALYSIS_GAPS_H
#define GPUSCOPE_ANALYSIS_GAPS_H

#include "gpuscope/analysis/totals.h"
#include "gpuscope/query/selection.h"

/* A shorter gap after work that was launched in time is the GPU's own turnaround. */
#define LONGEST_TURNAROUND (30 * MICROSECOND)

typedef enum {
    CAUSE_LATE_LAUNCH,
    CAUSE_OTHER_STREAM,
    CAUSE_OVERHEAD,
    CAUSE_UNSELECTED,
    CAUSE_UNKNOWN,
    CAUSE_COUNT
} GapCause;

/* The host is to blame for a gap only until it has launched what ends it. Either part may be empty.
 */
typedef struct {
    Range host, rest;
    GapCause rest_cause;
} GapParts;

GapParts gap_divide(const Catalog *catalog, const Gap *gap);
/* The cause of the longer part. */
GapCause gap_cause(const Catalog *catalog, const Gap *gap);
const char *gap_cause_name(GapCause cause);
/* The deepest event that the launching thread, or else its main thread, spent half of the gap in;
 * or NO_EVENT. `thread` gets that one, or NULL. */
EventId gap_find_host_activity(const Catalog *catalog, const Gap *gap, const Track **thread);
/* Adds that event as "range › call", and returns it. */
EventId gap_add_host_activity(Buffer *out, const Catalog *catalog, const Gap *gap);

typedef struct {
    int64_t times[CAUSE_COUNT]; /* of all gaps */
    int64_t median, p90, p99;   /* of their lengths */
    Ranking longest;            /* each with the work that ended it, and its cause as `extra` */
} GapSurvey;

/* The gaps of all GPUs, clipped to the span. The caller frees `longest.kept`. */
GapSurvey gaps_survey(const Selection *selection, size_t limit);

#endif
