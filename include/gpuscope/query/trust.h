/* Whether a recording shows what really happened, and what to say if it does not. */
#ifndef GPUSCOPE_QUERY_TRUST_H
#define GPUSCOPE_QUERY_TRUST_H

#include "gpuscope/trace/trace.h"

typedef struct {
    FaultSet faults;
    int64_t unlaunched_count, unlaunched_time;
    double unlaunched_share; /* of the summed GPU time, from 0 to 1 */
} Trust;

/* With any of these, gaps are holes in the recording and times are not the program's own, so
 * nothing is concluded from them. Work without a launch leaves the rest sound. */
#define BLINDING_FAULTS (FAULTS(FAULT_UNLAUNCHED) - 1)

/* Without links, work and calls loaded, it knows only what the files state. */
Trust trust_examine(const Trace *trace);

/* A few words for a title. */
const char *fault_label(Fault fault);
/* Adds a clause that says what is wrong. */
void trust_add_fault(Buffer *out, const Trust *trust, Fault fault);
/* Adds a warning for each fault, with what to do about it. */
void trust_warn(const Trust *trust, Messages *warnings);

#endif
