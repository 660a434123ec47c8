/* Which of PyTorch's operators has which formula. Wrappers such as linear, matmul, conv2d and
 * contiguous have none, since they call one that has. */
#include "formulas.h"

typedef struct {
    const char *names; /* without "aten::", separated by spaces */
    FormulaFunction *cost;
    Places places;
} Formula;

#define SDP "_scaled_dot_product_"

static const Formula formulas[] = {
    {"mm bmm _int_mm", product_cost, {0}},
    {"addmm baddbmm _addmm_activation", product_cost, {.first = 1}},
    {"_scaled_mm", product_cost, {.option = 6}},
    {"_scaled_mm_v2", product_cost, {.option = 9}},
    {"convolution _convolution", convolution_cost, {.option = 3, .padding = 4}},
    {"convolution_backward", convolution_backward_cost, {0}},
    {"cudnn_convolution_backward_input", input_gradient_cost, {.first = 1}},
    {SDP "flash_attention " SDP "flash_attention_for_cpu", attention_cost, {.option = 4}},
    {SDP "efficient_attention " SDP "cudnn_attention", attention_cost, {.option = 6}},
    {"_flash_attention_forward",
     attention_cost,
     {.option = 8, .lengths = 3, .window = 11, .heads_late = true}},
    {"_efficient_attention_forward",
     attention_cost,
     {.option = 9, .lengths = 4, .window = 13, .heads_late = true}},
    {SDP "flash_attention_backward " SDP "efficient_attention_backward",
     attention_backward_cost,
     {.first = 1, .option = 11}},
    {SDP "cudnn_attention_backward", attention_backward_cost, {.first = 1, .option = 14}},
    {SDP "flash_attention_for_cpu_backward", attention_backward_cost, {.first = 1, .option = 7}},
    {"_flash_attention_backward",
     attention_backward_cost,
     {.first = 1, .option = 11, .lengths = 6, .window = 15, .heads_late = true}},
    {"_efficient_attention_backward",
     attention_backward_cost,
     {.first = 1, .option = 14, .lengths = 6, .window = 18, .heads_late = true}},
    {"abs cos elu erf exp gelu hardswish hardtanh leaky_relu log mish neg reciprocal relu rsqrt "
     "sigmoid silu sin softplus sqrt tanh",
     elementwise_cost,
     {.inputs = 1}},
    {"add clamp_max clamp_min div maximum minimum mul pow rsub sub gelu_backward "
     "hardswish_backward "
     "hardtanh_backward leaky_relu_backward sigmoid_backward silu_backward tanh_backward "
     "threshold_backward",
     elementwise_cost,
     {.inputs = 2}},
    {"addcdiv addcmul clamp lerp masked_fill where", elementwise_cost, {.inputs = 3}},
    {"elu_backward", elementwise_cost, {.inputs = 6}},
    {"eq ge gt le lt ne logical_and logical_or", comparison_cost, {.inputs = 2}},
    {"logical_not", comparison_cost, {.inputs = 1}},
    {"copy", copy_cost, {0}},
    {"fill zero", fill_cost, {0}},
    {"cat", concatenation_cost, {0}},
    {"sum mean", reduction_cost, {.option = 1}},
    {"native_layer_norm native_batch_norm native_group_norm cudnn_batch_norm miopen_batch_norm "
     "_fused_rms_norm _softmax _log_softmax",
     normalization_cost,
     {0}},
    {"native_layer_norm_backward native_batch_norm_backward native_group_norm_backward "
     "cudnn_batch_norm_backward miopen_batch_norm_backward _fused_rms_norm_backward "
     "_softmax_backward_data _log_softmax_backward_data",
     normalization_backward_cost,
     {0}},
};

/* Inductor's kernels, but for its templates of products. */
static const Formula fused_formula = {"", fused_cost, {.inputs = 1}};
/* Those that are named after one of these can write a tensor without reading any. */
static const Formula creating_formula = {
    "zero ones full fill arange rand empty eye scalar_tensor", fused_cost, {0}};

/* An operator that works in place has the formula of its usual form. */
static Text plain_name(Text name)
{
    Text plain = text_starts(name, "aten::") ? text_after(name, "aten::") : (Text){0};
    plain.length -= text_ends(plain, "_");
    return plain;
}

static const Formula *formula_of(Text name)
{
    if (text_starts(name, "triton_") && !text_starts(name, "triton_tem"))
        return text_holds_any(name, creating_formula.names) ? &creating_formula : &fused_formula;
    Text plain = plain_name(name);
    for (size_t i = 0; i < COUNT_OF(formulas) && plain.length; i++)
        if (text_is_listed(plain, formulas[i].names))
            return &formulas[i];
    return NULL;
}

Cost cost_of(const Trace *trace, EventId event)
{
    const Formula *formula = formula_of(text_of(event_name(trace, event)));
    Operands operands;
    if (!formula || !operands_read(&operands, trace, event_payload(trace, event)))
        return (Cost){0};
    Cost cost = formula->cost(&operands, formula->places);
    /* Inductor can be asked to state what a kernel moves. */
    if (formula->cost == fused_cost && event_payload(trace, event)->has_bytes)
        cost.bytes = MAX(event_payload(trace, event)->bytes, 0);
    bool overflows = cost.flops == INT64_MAX || cost.bytes == INT64_MAX;
    return overflows || !(cost.flops || cost.bytes || cost.untyped_elements) ? (Cost){0} : cost;
}

/* It is asked of every operator that is loaded, so it does not search the table. */
bool cost_needs_values(Text name)
{
    return text_find(name, "convolution") || text_find(name, "attention") ||
           text_starts(name, "aten::_scaled_mm") || text_is(name, "aten::sum") ||
           text_is(name, "aten::mean");
}
