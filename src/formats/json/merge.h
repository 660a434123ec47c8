/* Files into which a tool has merged the traces of several ranks. */
#ifndef GPUSCOPE_FORMATS_JSON_MERGE_H
#define GPUSCOPE_FORMATS_JSON_MERGE_H

#include "loader.h"

/* Notes how a span's pid was relabelled, if it was. */
void merge_note_span(Chrome *chrome, const JsonEvent *event);
/* At the end of the file: works out the rank of each pid, and tells the source. */
void merge_find_ranks(Chrome *chrome);

/* The `member` of this pid's tracks and counters. */
static inline int64_t merge_member(const Chrome *chrome, int64_t pid)
{
    return number_map_get(&chrome->pid_ranks, pid, NO_RANK) + 1;
}

#endif
