/* The formulas that the table in table.c names. Each gives COST_NONE for arguments that do not fit.
 */
#ifndef GPUSCOPE_MEANING_COSTS_FORMULAS_H
#define GPUSCOPE_MEANING_COSTS_FORMULAS_H

#include "gpuscope/meaning/costs.h"

/* Where a formula finds its arguments, which differs between operators that share it. */
typedef struct {
    int first;       /* the first of the tensors that it multiplies */
    int option;      /* the causal flag, the stride or the output's type */
    int padding;     /* of a convolution */
    int inputs;      /* how many arguments may be tensors that are read; a later one is `out` */
    int lengths;     /* of attention's packed sequences; 0 if it has no such argument */
    int window;      /* how far attention looks back, and then ahead; likewise */
    bool heads_late; /* attention's tensors are batch, length, heads; not batch, heads, length */
} Places;

typedef Cost FormulaFunction(const Operands *operands, Places places);

/* products.c */
FormulaFunction product_cost, convolution_cost, convolution_backward_cost, input_gradient_cost,
    attention_cost, attention_backward_cost;

/* traffic.c */
FormulaFunction elementwise_cost, comparison_cost, copy_cost, fill_cost, concatenation_cost,
    reduction_cost, normalization_cost, normalization_backward_cost, fused_cost;

#endif
