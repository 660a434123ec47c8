/* Opens digests as a trace. */
#ifndef GPUSCOPE_RECORDING_DIGESTS_DIGESTS_H
#define GPUSCOPE_RECORDING_DIGESTS_DIGESTS_H

#include "../files/files.h"
#include "gpuscope/formats/digest.h"
#include "gpuscope/recording/recording.h"

/* Opens digests as one trace. */

/* Loads the listing's digests. One that cannot be read or is out of date makes the run partial, and
 * in a whole folder so does one that is missing. No file stays open. */
bool digests_load(Trace *trace, Listing *listing, bool is_whole_folder, const LoadOptions *options,
                  Error *error);

/* The digests of a run, between reading their heads and reading their bodies. */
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
