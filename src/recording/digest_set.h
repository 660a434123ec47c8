/* The digests of a run, between reading their heads and reading their bodies. */
#ifndef GPUSCOPE_RECORDING_DIGEST_SET_H
#define GPUSCOPE_RECORDING_DIGEST_SET_H

#include "gpuscope/formats/digest.h"
#include "inputs.h"

typedef struct {
    const char *path;
    Digest digest;    /* without its body */
    char *failure;    /* why it cannot be read, or NULL */
    bool is_here;     /* its traces are on this machine */
    bool lacks_trace; /* one of them should be, and is not */
    bool is_dropped;
    uint32_t first_source; /* of the trace */
} SetMember;

typedef struct {
    SetMember *members;
    size_t count;
    Listing *listing;
    int jobs;
    Progress *progress;
} DigestSet;

/* Notes in the listing the traces that have changed since they were digested, and sets `is_here`
 * and `lacks_trace`.
 */
void digest_set_check_traces(DigestSet *set);
/* After that, notes the traces that have no digest, and digests that seem not to belong. Members
 * that could not be read must come last. */
void digest_set_check_whole(DigestSet *set);

/* Reads the bodies of the members that are not dropped, and assembles a trace whose sources are
 * settled. */
bool digest_set_assemble(DigestSet *set, Trace *trace, Error *error);

#endif
