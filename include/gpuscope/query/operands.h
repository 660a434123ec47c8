/* The arguments of an operator, from the shapes, types and values that were recorded of it. */
#ifndef GPUSCOPE_QUERY_OPERANDS_H
#define GPUSCOPE_QUERY_OPERANDS_H

#include "gpuscope/base/buffer.h"
#include "gpuscope/query/dtypes.h"
#include "gpuscope/trace/trace.h"

enum { MOST_DIMENSIONS = 8, MOST_OPERANDS = 32 };

typedef struct {
    int count;
    int64_t at[MOST_DIMENSIONS];
} Extents;

typedef struct {
    const Dtype *dtype; /* NULL for what is no tensor, or was recorded without a type */
    Extents shape;
    int64_t elements; /* for a list of tensors, of all; 0 for what is no tensor */
    int64_t distinct; /* less those that a stride of 0 repeats */
    Extents value;    /* of a scalar or a list of them, with 1 for True; no count if unknown */
} Operand;

/* Those past the count are zeroed, so that formulas need not check. */
typedef struct {
    int count;
    Operand at[MOST_OPERANDS];
} Operands;

/* False if the payload has no shapes, or more of them or of their dimensions than fit. */
bool operands_read(Operands *operands, const Trace *trace, const Payload *payload);

/* Of the extents from `first` on. It saturates. */
int64_t extents_product(const Extents *extents, int first);

/* What reading it moves; 0 without a type. */
static inline int64_t operand_bytes(const Operand *operand)
{
    return operand->dtype ? saturating_multiply(operand->distinct, operand->dtype->bytes) : 0;
}

#endif
