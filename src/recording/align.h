/* Relates the files of a run to each other. */
#ifndef GPUSCOPE_RECORDING_ALIGN_H
#define GPUSCOPE_RECORDING_ALIGN_H

#include "gpuscope/trace/trace.h"

/* Gives every source its rank, and its shift onto the trace's clock. */
void sources_align(Trace *trace, Messages *warnings);

#endif
