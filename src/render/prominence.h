/* Which tracks, and which rows of a track, earn a line of the timeline. */
#ifndef GPUSCOPE_RENDER_PROMINENCE_H
#define GPUSCOPE_RENDER_PROMINENCE_H

#include "gpuscope/render/lanes.h"

static inline bool track_does_real_work(const Track *track)
{
    return track->type == TRACK_THREAD && (track->kinds & (SCOPE_KINDS | KINDS(KIND_API)));
}

/* Marks all but the `most` fullest streams or threads among the tracks from `first` up to `end`. */
void mark_minor_tracks(uint64_t *minor, const Subset *subset, uint32_t first, uint32_t end,
                       size_t most);

/* Adds about `most` rows of the track, in order, and returns how many others have something in
 * view. Of rows that look alike one is kept, and one stands for all that are too fine to read. */
uint32_t choose_rows(IndexArray *rows, const Subset *subset, const Track *track, Viewport viewport,
                     size_t most);

#endif
