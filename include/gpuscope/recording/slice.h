/* Writes a selection as new files, in their sources' own formats or as Chrome JSON. */
#ifndef GPUSCOPE_RECORDING_SLICE_H
#define GPUSCOPE_RECORDING_SLICE_H

#include "gpuscope/query/selection.h"
#include "gpuscope/recording/recording.h"

/* The trace needs NEED_LINKS. */
SlicePlan slice_plan(const Selection *selection, bool drops_api);
void slice_plan_free(SlicePlan *plan);

/* "NAME.slice.EXT" in the current directory, or "NAME.slice" for several files. */
void slice_add_usual_path(Buffer *out, const Recording *recording, bool as_chrome);
/* Whether writing there would replace something. */
bool slice_would_replace(const Recording *recording, const SliceOptions *options);
/* About how many bytes would be written. */
int64_t slice_estimate(const Recording *recording, const SlicePlan *plan,
                       const SliceOptions *options);

typedef struct {
    char *path; /* of the file or directory; the caller frees it */
    int64_t bytes;
    int64_t zero; /* the slice's own time zero, on the source's clock */
} SliceResult;

/* "wrote cut.sqlite (1.2 MiB, 3,400 events)", and where its time starts if that has moved. */
void slice_add_report(Buffer *out, const SliceResult *result, size_t event_count);
/* Explains that nothing is selected from a trace with this extent. Always false. */
bool slice_refuse_empty(Range extent, Error *error);

/* Refuses sources that cannot be cut in this way. */
bool slice_check_sources(const Recording *recording, const SliceOptions *options, Error *error);
/* No destination changes unless every file was written whole. The trace needs NEED_COMPANIONS. */
bool slice_write(const Recording *recording, const SlicePlan *plan, const SliceOptions *options,
                 Progress *progress, SliceResult *result, Error *error);

#endif
