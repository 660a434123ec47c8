/* The cost of matrix products, convolutions and attention. A multiply-add is two operations. */
#include "formulas.h"

#define NO_COST ((Cost){0})

static int64_t times(int64_t first, int64_t second, int64_t third)
{
    return saturating_multiply(saturating_multiply(first, second), third);
}

static int64_t plus(int64_t first, int64_t second, int64_t third)
{
    return saturating_add(saturating_add(first, second), third);
}

static int64_t bytes_of(int64_t elements, const Dtype *dtype)
{
    return dtype ? saturating_multiply(elements, dtype->bytes) : 0;
}

/* A product of narrow numbers is written in a wider type, which PyTorch names by a number. */
static int64_t product_output_bytes(const Operands *operands, Places places, int64_t elements)
{
    enum { FLOAT16 = 5, FLOAT32 = 6, BFLOAT16 = 15 };
    const Dtype *input = operands->at[places.first].dtype;
    const Extents *stated = &operands->at[places.option].value;
    int64_t type = places.option && stated->count ? stated->at[0] : 0;
    if (type == FLOAT32 || (input && strcmp(input->name, "int8") == 0))
        return saturating_multiply(elements, sizeof(float));
    if (type == FLOAT16 || type == BFLOAT16)
        return saturating_multiply(elements, sizeof(float) / 2);
    return bytes_of(elements, input);
}

Cost product_cost(const Operands *operands, Places places)
{
    const Operand *left = &operands->at[places.first];
    const Operand *right = left + 1;
    int rank = left->shape.count;
    if (rank < 2 || right->shape.count != rank ||
        left->shape.at[rank - 1] != right->shape.at[rank - 2])
        return NO_COST;
    int64_t rows = left->shape.at[rank - 2];
    int64_t depth = left->shape.at[rank - 1];
    int64_t columns = right->shape.at[rank - 1];
    int64_t outputs = depth ? saturating_multiply(left->elements / depth, columns) : 0;
    /* Each element of this type holds two numbers. */
    int64_t packing = left->dtype && text_ends(text_of(left->dtype->name), "_x2") ? 2 : 1;
    int64_t inputs = plus(operand_bytes(left), operand_bytes(right),
                          places.first ? operand_bytes(operands->at) : 0);
    return (Cost){COST_PRODUCT, left->dtype, times(2 * packing, outputs, depth),
                  saturating_add(inputs, product_output_bytes(operands, places, outputs)),
                  .sizes = {rows, columns, depth}};
}

/* A list of one value applies to every dimension. */
static int64_t option_at(const Operand *option, int dimension)
{
    return option->value.at[option->value.count > 1 ? dimension : 0];
}

/* The output's extents, with a channel count of 1. Its count is 0 if the arguments do not fit. */
static Extents convolve(const Operands *operands, Places places, bool is_transposed)
{
    const int64_t most_extent = 1 << 30;
    const Operand *dilations = &operands->at[places.padding + 1];
    const Operand *output_paddings = &operands->at[places.padding + 3];
    Extents output = operands->at[0].shape;
    output.at[1] = 1;
    for (int i = 2; i < output.count; i++) {
        int64_t stride = option_at(&operands->at[places.option], i - 2);
        int64_t padding = CLAMP(option_at(&operands->at[places.padding], i - 2), 0, most_extent);
        int64_t dilation = CLAMP(option_at(dilations, i - 2), 0, most_extent);
        int64_t extra = CLAMP(option_at(output_paddings, i - 2), 0, most_extent);
        int64_t window = dilation * (MIN(operands->at[1].shape.at[i], most_extent) - 1) + 1;
        if (stride < 1 || stride > most_extent || output.at[i] > most_extent)
            return (Extents){0};
        output.at[i] = is_transposed ? (output.at[i] - 1) * stride - 2 * padding + window + extra
                                     : (output.at[i] + 2 * padding - window) / stride + 1;
        if (output.at[i] < 1)
            return (Extents){0};
    }
    return output;
}

/* Each weight is used once at each position of the batch, which is why groups need no term. */
static int64_t convolution_flops(const Extents *positions, const Operand *weights)
{
    return times(2, saturating_multiply(positions->at[0], extents_product(positions, 2)),
                 weights->elements);
}

static bool can_convolve(const Operand *data, const Operand *weights)
{
    return data->shape.count > 2 && data->shape.count == weights->shape.count;
}

Cost convolution_cost(const Operands *operands, Places places)
{
    const Operand *input = &operands->at[0];
    const Operand *weights = &operands->at[1];
    bool is_transposed = operands->at[places.padding + 2].value.at[0];
    int64_t groups = MAX(operands->at[places.padding + 4].value.at[0], 1);
    Extents output =
        can_convolve(input, weights) ? convolve(operands, places, is_transposed) : (Extents){0};
    if (!output.count)
        return NO_COST;
    output.at[1] =
        is_transposed ? saturating_multiply(weights->shape.at[1], groups) : weights->shape.at[0];
    int64_t inputs =
        plus(operand_bytes(input), operand_bytes(weights), operand_bytes(&operands->at[2]));
    return (Cost){COST_CONVOLUTION, input->dtype,
                  convolution_flops(is_transposed ? &input->shape : &output, weights),
                  saturating_add(inputs, bytes_of(extents_product(&output, 0), input->dtype)),
                  .sizes = {input->shape.at[1], output.at[1]}};
}

/* The gradients of the input and of the weights each cost as much as the forward pass. */
Cost convolution_backward_cost(const Operands *operands, Places places)
{
    enum { TRANSPOSED = 7, OUTPUT_MASK = 10 };
    const Operand *gradient = &operands->at[places.first];
    const Operand *input = gradient + 1;
    const Operand *weights = gradient + 2;
    const Extents *wanted = &operands->at[OUTPUT_MASK].value;
    if (!can_convolve(gradient, weights) || !can_convolve(input, weights))
        return NO_COST;
    int64_t passes = (wanted->at[0] != 0) + (wanted->at[1] != 0);
    const Operand *positions = operands->at[TRANSPOSED].value.at[0] ? input : gradient;
    int64_t bytes = plus(operand_bytes(gradient), operand_bytes(input), operand_bytes(weights));
    return (Cost){COST_CONVOLUTION, input->dtype,
                  saturating_multiply(passes, convolution_flops(&positions->shape, weights)),
                  saturating_multiply(passes, bytes),
                  .sizes = {input->shape.at[1], gradient->shape.at[1]}};
}

/* Before 2022 each gradient had an operator of its own. */
Cost input_gradient_cost(const Operands *operands, Places places)
{
    const Operand *gradient = &operands->at[places.first];
    const Operand *weights = gradient + 1;
    if (!can_convolve(gradient, weights))
        return NO_COST;
    return (Cost){COST_CONVOLUTION, gradient->dtype, convolution_flops(&gradient->shape, weights),
                  .sizes = {weights->shape.at[1], weights->shape.at[0]}};
}

typedef struct {
    int64_t scores;                 /* pairs of a query and a key that the mask leaves, twice */
    int64_t key_width, value_width; /* of a head */
    int64_t input_bytes, output_bytes;
} Attention;

/* The pairs on one side of the diagonal that are at most `reach` apart. */
static int64_t pairs_within(int64_t length, int64_t reach)
{
    reach = reach < 0 ? length - 1 : MIN(reach, length - 1);
    return saturating_multiply(reach, length) - saturating_multiply(reach, reach + 1) / 2;
}

/* Twice the pairs of one head that the mask leaves. Between unequal lengths a mask may be aligned
 * at either corner, so that is 0 for unknown. */
static int64_t count_scores(const Operands *operands, Places places, int64_t queries, int64_t keys)
{
    bool is_causal = operands->at[places.option].value.at[0];
    const Extents *back = &operands->at[places.window].value;
    const Extents *ahead = &operands->at[places.window + 1].value;
    bool has_window =
        places.window && ((back->count && back->at[0] >= 0) || (ahead->count && ahead->at[0] > 0));
    if ((is_causal || has_window) && queries != keys)
        return 0;
    if (!has_window)
        return times(is_causal ? 1 : 2, queries, keys);
    return saturating_multiply(
        2, plus(keys, pairs_within(keys, back->count ? back->at[0] : -1),
                is_causal ? 0 : pairs_within(keys, ahead->count ? ahead->at[0] : -1)));
}

/* Packed sequences have lengths that only their tensors know, so their cost stays unknown. */
static Attention measure_attention(const Operands *operands, Places places)
{
    enum { RANK = 4, WIDTH = 3 };
    const Operand *query = &operands->at[places.first];
    const Operand *key = query + 1;
    const Operand *value = query + 2;
    int length = places.heads_late ? 1 : 2;
    bool is_packed = places.lengths && operands->at[places.lengths].shape.count &&
                     operands->at[places.lengths].elements;
    if (query->shape.count != RANK || key->shape.count != RANK || value->shape.count != RANK ||
        !operands->at[places.option].value.count || is_packed)
        return (Attention){0};
    int64_t scores = count_scores(operands, places, query->shape.at[length], key->shape.at[length]);
    if (!scores)
        return (Attention){0};
    int64_t queries = times(query->shape.at[0], query->shape.at[1], query->shape.at[2]);
    return (Attention){
        times(scores, query->shape.at[0], query->shape.at[WIDTH - length]), query->shape.at[WIDTH],
        value->shape.at[WIDTH],
        plus(operand_bytes(query), operand_bytes(key), operand_bytes(value)),
        bytes_of(saturating_multiply(queries, value->shape.at[WIDTH]), query->dtype)};
}

Cost attention_cost(const Operands *operands, Places places)
{
    Attention own = measure_attention(operands, places);
    return (Cost){COST_ATTENTION, operands->at[places.first].dtype,
                  saturating_multiply(own.scores, saturating_add(own.key_width, own.value_width)),
                  .bytes = saturating_add(own.input_bytes, own.output_bytes)};
}

/* It works the scores out again, and takes four products for the gradients. */
Cost attention_backward_cost(const Operands *operands, Places places)
{
    Attention own = measure_attention(operands, places);
    int64_t widths = saturating_add(saturating_multiply(3, own.key_width),
                                    saturating_multiply(2, own.value_width));
    return (Cost){COST_ATTENTION, operands->at[places.first].dtype,
                  saturating_multiply(own.scores, widths),
                  .bytes = plus(own.input_bytes, own.input_bytes, own.output_bytes)};
}
