/* Which rank each file of a run is, and which files are captures of one process. */
#ifndef GPUSCOPE_RECORDING_RANKS_H
#define GPUSCOPE_RECORDING_RANKS_H

#include "gpuscope/trace/trace.h"

/* The last "rank7", "rank_7" or "RANK-7" that starts a word; or NO_RANK. */
int rank_in_path(const char *path);
/* The rank that the file states, or else the one in its path; NO_RANK if there is neither. */
int source_known_rank(const Source *source);
/* When its events ran, on a clock that all files share if there is one. */
Range source_shared_extent(const Source *source);
/* Whether two files' events ran at the same time, by those extents. */
bool sources_overlap(const Source *first, const Source *second);
/* Whether they have the same pid, and no different hosts. */
bool sources_may_be_one_process(const Source *first, const Source *second);

/* Gives every source its rank and twin, and the trace its count of ranks. */
void ranks_assign(Trace *trace, Messages *warnings);

#endif
