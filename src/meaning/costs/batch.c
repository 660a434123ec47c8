/* Looks for the batch among the dimensions of operators' inputs. */
#include "gpuscope/meaning/batch.h"

#include "gpuscope/meaning/frameworks.h"

/* Calls `visit` once for each different operator that has shapes. */
typedef void (*OperatorVisitor)(void *context, Text name, const Operands *operands);

static void visit_operators(const Trace *trace, OperatorVisitor visit, void *context)
{
    AUTO(interner_free) Interner seen = {0};
    for (EventId event = 0; event < trace_id_count(trace); event++) {
        if (event_kind(trace, event) != KIND_OP || !event_payload(trace, event)->shapes)
            continue;
        uint32_t key[] = {trace->events.name[event], event_payload(trace, event)->shapes};
        uint32_t known = interner_count(&seen);
        Operands operands;
        if (interner_add(&seen, key, sizeof key) == known &&
            operands_read(&operands, trace, event_payload(trace, event)))
            visit(context, text_of(event_name(trace, event)), &operands);
    }
}

/* The operators whose first input starts with the batch. Of the groups that a run has, the first
 * decides, since a linear layer also takes the tokens of a whole batch in one dimension. */
static const struct {
    const char *names;
    int fewest_dimensions;
} batched_operators[] = {
    {"aten::convolution aten::scaled_dot_product_attention "
     "aten::_scaled_dot_product_flash_attention aten::_scaled_dot_product_efficient_attention "
     "aten::_scaled_dot_product_cudnn_attention",
     3},
    {"aten::linear", 3},
    {"aten::linear", 2},
};

typedef struct {
    NumberArray sizes[COUNT_OF(batched_operators)];
    bool has_sequences;
} BatchVotes;

static void vote(void *context, Text name, const Operands *operands)
{
    BatchVotes *votes = context;
    const Extents *shape = &operands->at[0].shape;
    votes->has_sequences |= text_holds_any(name, "attention attn lstm gru rnn");
    for (size_t i = 0; i < COUNT_OF(batched_operators); i++)
        if (shape->count >= batched_operators[i].fewest_dimensions && shape->at[0] &&
            text_is_one_of(name, batched_operators[i].names))
            ARRAY_PUSH(votes->sizes[i], shape->at[0]);
}

/* Windows of an image and pairs of samples are multiples of the batch. */
static int64_t common_size(const NumberArray *sizes, bool allows_multiples)
{
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < sizes->count; i++)
        least = MIN(least, sizes->items[i]);
    for (size_t i = 0; i < sizes->count; i++)
        if (allows_multiples && least > 1 ? sizes->items[i] % least : sizes->items[i] != least)
            return 0;
    return least;
}

static int64_t batch_of_server(const Steps *steps)
{
    AUTO_FREE NumberArray sizes = {0};
    FOR_EACH (const Step, step, steps->list)
        if (step->serving.batch)
            ARRAY_PUSH(sizes, step->serving.batch);
    return sizes.count ? common_size(&sizes, false) : 0;
}

int64_t batch_infer(const Catalog *catalog)
{
    if (catalog_steps(catalog)->stages)
        return batch_of_server(catalog_steps(catalog));
    BatchVotes votes = {0};
    visit_operators(catalog->trace, vote, &votes);
    size_t group = 0;
    while (group < COUNT_OF(votes.sizes) && !votes.sizes[group].count)
        group++;
    /* Around an attention or a recurrence, a linear layer may have the sequence first. */
    bool is_told = group < COUNT_OF(votes.sizes) && !(group && votes.has_sequences);
    int64_t size = is_told ? common_size(&votes.sizes[group], !group) : 0;
    for (size_t i = 0; i < COUNT_OF(votes.sizes); i++)
        ARRAY_FREE(votes.sizes[i]);
    return size;
}

static const Extents *shape_of(const Operand *operand)
{
    return operand->shape.count ? &operand->shape : &operand->member;
}

/* A matrix and its transpose are one key. */
static Extents parameter_key(const Extents *shape)
{
    Extents key = *shape;
    if (key.count == 2) {
        key.at[0] = MIN(shape->at[0], shape->at[1]);
        key.at[1] = MAX(shape->at[0], shape->at[1]);
    }
    return key;
}

static bool is_parameter(const BatchShapes *shapes, const Extents *shape)
{
    Extents key = parameter_key(shape);
    return interner_find(&shapes->parameters, key.at, sizeof key.at) != NOT_INTERNED;
}

static void add_parameter(void *context, Text name, const Operands *operands)
{
    BatchShapes *shapes = context;
    bool takes_weight = text_is_one_of(name, "aten::linear aten::convolution");
    Extents key = parameter_key(&operands->at[takes_weight].shape);
    if (takes_weight || framework_accumulates_gradient(name))
        interner_add(&shapes->parameters, key.at, sizeof key.at);
}

/* A product folds the batch and the dimensions next to it, all but the last, into one. */
static void add_dimensions(void *context, Text name, const Operands *operands)
{
    BatchShapes *shapes = context;
    (void)name;
    for (const Operand *operand = operands->at; operand < operands->at + operands->count;
         operand++) {
        const Extents *shape = shape_of(operand);
        bool has_batch = (shape->count > 1 && shape->at[0] == shapes->size) ||
                         (shape->count == 3 && shape->at[1] == shapes->size && shapes->size > 1);
        if (!has_batch || is_parameter(shapes, shape))
            continue;
        number_map_set(&shapes->dimensions, shapes->size, 1);
        if (shape->count > 2)
            number_map_set(&shapes->dimensions, saturating_multiply(shape->at[0], shape->at[1]), 1);
        Extents leading = *shape;
        leading.count--;
        number_map_set(&shapes->dimensions, extents_product(&leading, 0), 1);
    }
}

BatchShapes batch_shapes_find(const Catalog *catalog, int64_t size)
{
    BatchShapes shapes = {.size = size};
    const Steps *steps = catalog_steps(catalog);
    if (!size)
        return shapes;
    visit_operators(catalog->trace, add_parameter, &shapes);
    visit_operators(catalog->trace, add_dimensions, &shapes);
    FOR_EACH (const Step, step, steps->list)
        if (step->serving.tokens)
            number_map_set(&shapes.dimensions, step->serving.tokens, 1);
    return shapes;
}

void batch_shapes_free(BatchShapes *shapes)
{
    number_map_free(&shapes->dimensions);
    interner_free(&shapes->parameters);
}

static bool has_batch(const BatchShapes *shapes, const Extents *shape)
{
    for (int i = 0; i < shape->count; i++)
        if ((shape->at[i] > 1 || !i) && number_map_get(&shapes->dimensions, shape->at[i], 0))
            return true;
    return false;
}

OperatorGrowth batch_growth(const BatchShapes *shapes, const Trace *trace, EventId operation)
{
    Operands operands;
    OperatorGrowth found = {GROWTH_UNKNOWN, 0};
    if (operation == NO_EVENT || !shapes->dimensions.values.count ||
        !operands_read(&operands, trace, event_payload(trace, operation)))
        return found;
    bool may_grow = false;
    for (const Operand *operand = operands.at; operand < operands.at + operands.count; operand++) {
        const Extents *shape = shape_of(operand);
        bool grows = has_batch(shapes, shape) && !is_parameter(shapes, shape);
        may_grow |= has_batch(shapes, shape);
        if (shape->count)
            found.growth = MAX(found.growth, grows ? GROWTH_WITH_BATCH : GROWTH_NONE);
        if (!grows)
            found.fixed_bytes = saturating_add(found.fixed_bytes, operand_bytes(operand));
    }
    /* No model multiplies two parameters, so one of them only looks like one. */
    if (may_grow && found.growth == GROWTH_NONE && cost_of(trace, operation).kind == COST_PRODUCT)
        found = (OperatorGrowth){GROWTH_WITH_BATCH, found.fixed_bytes / 2};
    return found;
}

Cost rebatching_cost(const Rebatching *rebatching, const Trace *trace, EventId operation)
{
    Cost cost = cost_of(trace, operation);
    OperatorGrowth growth = batch_growth(&rebatching->shapes, trace, operation);
    if (growth.growth == GROWTH_NONE)
        return cost;
    int64_t fixed = MIN(growth.fixed_bytes, cost.bytes);
    cost.flops = amount_scaled(cost.flops, rebatching->factor);
    cost.bytes = saturating_add(fixed, amount_scaled(cost.bytes - fixed, rebatching->factor));
    cost.untyped_elements = amount_scaled(cost.untyped_elements, rebatching->factor);
    return cost;
}
