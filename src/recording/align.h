/* Puts the files of a run on one clock. */
#ifndef GPUSCOPE_RECORDING_ALIGN_H
#define GPUSCOPE_RECORDING_ALIGN_H

#include "gpuscope/trace/trace.h"

/* Sets each source's shift, and whether the trace has one clock. Ranks must have been assigned. */
void sources_align(Trace *trace, Messages *warnings);

#endif
