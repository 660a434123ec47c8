/* The arithmetic and the memory traffic that an operator needs, worked out from its arguments. */
#ifndef GPUSCOPE_QUERY_COSTS_H
#define GPUSCOPE_QUERY_COSTS_H

#include "gpuscope/query/operands.h"

typedef enum { COST_NONE, COST_PRODUCT, COST_CONVOLUTION, COST_ATTENTION, COST_TRAFFIC } CostKind;

/* Of one call. A figure that is not known is 0. */
typedef struct {
    CostKind kind;
    const Dtype *dtype; /* that it computes in; NULL if none was recorded */
    int64_t flops, bytes;
    int64_t untyped_elements; /* moved, where the type that would make them bytes is unknown */
    bool may_be_less;         /* whole buffers are counted, of which a part may be read */
    /* The sizes that tensor cores want to be multiples of 16 bytes: a product's M, N and K, or a
     * convolution's channels. */
    int64_t sizes[3];
} Cost;

/* Its kind is COST_NONE for an operator without a formula, or without what that needs. */
Cost cost_of(const Trace *trace, EventId event);
/* Whether the formula of an operator reads the values of its scalar arguments. */
bool cost_needs_values(Text name);

#endif
