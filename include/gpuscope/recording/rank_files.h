/* The files of a run, rank by rank, as far as that can be told without loading them. Every task of
 * a job works this out for itself, so it goes by names and opens few files. A mistake costs only
 * balance and memory, since ranks are settled again when digests are opened. */
#ifndef GPUSCOPE_RECORDING_RANK_FILES_H
#define GPUSCOPE_RECORDING_RANK_FILES_H

#include "gpuscope/base/error.h"

typedef struct {
    char *name; /* "rank7" or "node3_4000"; it can be a file's name */
    Messages paths;
} RankFiles;

typedef ARRAY(RankFiles) RankList;

/* A path is a file, or a directory of traces. The list may come out empty. Whatever the result, end
 * with rank_list_free(). */
bool rank_list_make(RankList *ranks, const char *const *paths, size_t count, Error *error);
void rank_list_free(RankList *ranks);
/* The files that it would list for a folder; none if that cannot be read. The caller frees them. */
Messages rank_list_traces_in(const char *folder);

#endif
