/* Says what a file is that no format reads, and what to do with it. */
#ifndef GPUSCOPE_FORMATS_REFUSAL_H
#define GPUSCOPE_FORMATS_REFUSAL_H

#include "gpuscope/formats/format.h"

void refusal_explain(const Probe *probe);

#endif
