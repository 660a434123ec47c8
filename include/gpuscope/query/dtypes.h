/* The types of tensors' elements, under one name each. */
#ifndef GPUSCOPE_QUERY_DTYPES_H
#define GPUSCOPE_QUERY_DTYPES_H

#include "gpuscope/base/text.h"

typedef struct {
    const char *name; /* as PyTorch's users write it: "bfloat16" */
    int bytes;
    const char *collective; /* how a collective's arguments spell it */
    const char *operators;  /* how operators' do, in any framework; separated by | */
} Dtype;

/* NULL for a spelling that is unknown, or is no tensor's. The two are apart because "Double" is a
 * tensor's type in a collective, and a scalar in an operator. */
const Dtype *dtype_of_collective(Text spelling);
const Dtype *dtype_of_operator(Text spelling);

#endif
