/* The cost of operators that are bound by memory: each input is read once and each output written
 * once. */
#include "formulas.h"

#define UNUSED __attribute__((unused))

static Cost traffic(const Dtype *dtype, int64_t bytes)
{
    return (Cost){COST_TRAFFIC, dtype, .bytes = dtype ? bytes : 0};
}

static int64_t all_input_bytes(const Operands *operands)
{
    int64_t bytes = 0;
    for (int i = 0; i < operands->count; i++)
        if (operands->at[i].shape.count)
            bytes = saturating_add(bytes, operand_bytes(&operands->at[i]));
    return bytes;
}

/* Shapes are aligned at their last dimension, and an extent of 1 stretches. */
static int64_t broadcast_elements(const Operands *operands, int count)
{
    Extents output = {0};
    for (const Operand *operand = operands->at; operand < operands->at + count; operand++) {
        for (int i = 0; i < operand->shape.count; i++) {
            int64_t extent = operand->shape.at[operand->shape.count - 1 - i];
            if (i >= output.count || output.at[i] == 1)
                output.at[i] = extent;
        }
        output.count = MAX(output.count, operand->shape.count);
    }
    return extents_product(&output, 0);
}

/* A tensor without dimensions stands for a constant, and does not widen the result. */
static const Dtype *widest_type(const Operands *operands)
{
    const Dtype *widest = operands->at[0].dtype;
    for (const Operand *operand = operands->at; operand < operands->at + operands->count; operand++)
        if (operand->dtype && operand->shape.count &&
            (!widest || operand->dtype->bytes > widest->bytes || !operands->at[0].shape.count))
            widest = operand->dtype;
    return widest;
}

static Cost map_cost(const Operands *operands, Places places, const Dtype *dtype,
                     int64_t output_size)
{
    const Operand *last = &operands->at[operands->count - 1];
    bool lists_output = operands->count > places.inputs && last->dtype && last->shape.count;
    /* An `out` may be empty until the operator resizes it. */
    int64_t written =
        lists_output && last->elements
            ? 0
            : saturating_multiply(broadcast_elements(operands, operands->count - lists_output),
                                  output_size);
    return traffic(dtype, saturating_add(all_input_bytes(operands), written));
}

Cost elementwise_cost(const Operands *operands, Places places)
{
    const Dtype *dtype = widest_type(operands);
    return map_cost(operands, places, dtype, dtype ? dtype->bytes : 0);
}

Cost comparison_cost(const Operands *operands, Places places)
{
    return map_cost(operands, places, widest_type(operands), sizeof(bool));
}

Cost copy_cost(const Operands *operands, UNUSED Places places)
{
    return traffic(operands->at[0].dtype, all_input_bytes(operands));
}

Cost fill_cost(const Operands *operands, UNUSED Places places)
{
    return traffic(operands->at[0].dtype, operand_bytes(&operands->at[0]));
}

/* PyTorch records no type for a list of tensors. */
Cost concatenation_cost(const Operands *operands, UNUSED Places places)
{
    return (Cost){COST_TRAFFIC,
                  .untyped_elements = saturating_multiply(2, operands->at[0].elements)};
}

/* Without a list of dimensions, all are reduced. */
Cost reduction_cost(const Operands *operands, Places places)
{
    const Operand *input = &operands->at[0];
    const Extents *reduced = &operands->at[places.option].value;
    Extents output = reduced->count && operands->count > 2 ? input->shape : (Extents){0};
    for (int i = 0; i < reduced->count && output.count; i++)
        output.at[(reduced->at[i] % output.count + output.count) % output.count] = 1;
    int64_t written =
        saturating_multiply(extents_product(&output, 0), input->dtype ? input->dtype->bytes : 0);
    return traffic(input->dtype, saturating_add(operand_bytes(input), written));
}

/* These two are lower bounds: a kernel may read its input again after it has the statistics. */
Cost normalization_cost(const Operands *operands, UNUSED Places places)
{
    return traffic(operands->at[0].dtype, saturating_multiply(2, operand_bytes(&operands->at[0])));
}

Cost normalization_backward_cost(const Operands *operands, UNUSED Places places)
{
    return traffic(operands->at[0].dtype, saturating_multiply(3, operand_bytes(&operands->at[0])));
}

/* Inductor lists a kernel's outputs among its inputs, and one that it changes in place only once.
 */
Cost fused_cost(const Operands *operands, Places places)
{
    int tensors = 0;
    for (int i = 0; i < operands->count; i++)
        tensors += operands->at[i].shape.count > 0;
    int passes = tensors == places.inputs ? 2 : 1;
    Cost cost =
        traffic(operands->at[0].dtype, saturating_multiply(passes, all_input_bytes(operands)));
    cost.may_be_less = true;
    return cost;
}
