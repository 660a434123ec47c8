/* The labels of NVTX and ROCTx ranges, some of which stand for operators. */
#ifndef GPUSCOPE_FORMATS_ANNOTATION_H
#define GPUSCOPE_FORMATS_ANNOTATION_H

#include "gpuscope/trace/builder.h"

/* Reads a label into the record's kind, name and payload. `domain` may be absent. */
void annotation_read(Builder *builder, Text label, Text domain, Record *record);

#endif
