/* The mark that a slice carries: a JSON object that says that it is one, and what could otherwise
 * be lost in cutting. gpuscope-formats(7) describes it. */
#ifndef GPUSCOPE_FORMATS_MARK_H
#define GPUSCOPE_FORMATS_MARK_H

#include "gpuscope/formats/format.h"

/* The key, event or table that holds it. */
#define MARK_NAME "gpuscope_slice"

void mark_add(Buffer *out, const FileSlice *slice);
/* Takes what it knows from a valid JSON value, and passes over the rest. */
void mark_read(Source *source, Text mark);

#endif
