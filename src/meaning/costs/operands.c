/* Reads the parallel lists of an operator's arguments. */
#include "gpuscope/meaning/costs.h"

#include "gpuscope/base/json.h"

int64_t extents_product(const Extents *extents, int first)
{
    int64_t product = 1;
    for (int i = first; i < extents->count; i++)
        product = saturating_multiply(product, extents->at[i]);
    return product;
}

static bool read_extents(Text list, Extents *extents)
{
    Text item;
    for (JsonItems items = json_elements(list); json_next_element(&items, &item);) {
        int64_t extent = 0;
        if (extents->count == MOST_DIMENSIONS || !json_integer(item, &extent) || extent < 0)
            return false;
        extents->at[extents->count++] = extent;
    }
    return true;
}

static bool read_shape(Text shape, Operand *operand)
{
    if (!text_starts(shape, "[[")) {
        bool is_read = read_extents(shape, &operand->shape);
        if (operand->dtype || operand->shape.count)
            operand->elements = extents_product(&operand->shape, 0);
        return is_read;
    }
    Text item;
    for (JsonItems items = json_elements(shape); json_next_element(&items, &item);) {
        Extents member = {0};
        if (!read_extents(item, &member))
            return false;
        if (!operand->member.count)
            operand->member = member;
        operand->elements = saturating_add(operand->elements, extents_product(&member, 0));
    }
    return true;
}

static void read_strides(Text list, Operand *operand)
{
    Extents strides = {0};
    operand->distinct = operand->elements;
    if (!read_extents(list, &strides) || !strides.count || strides.count != operand->shape.count)
        return;
    for (int i = 0; i < strides.count; i++)
        strides.at[i] = strides.at[i] ? operand->shape.at[i] : 1;
    operand->distinct = MIN(extents_product(&strides, 0), operand->elements);
}

/* Python's spelling: "[2, 2]", "True", "1". */
static Extents read_value(Text text)
{
    Extents value = {0};
    Text item;
    if (text_starts(text, "["))
        text = text_before(text_after(text, "["), "]");
    for (Text rest = text; text.length && text_split(&rest, ", ", &item);) {
        int64_t number = text_is(item, "True");
        bool is_known = number || text_is(item, "False") || text_integer(item, &number);
        if (!is_known || value.count == MOST_DIMENSIONS)
            return (Extents){0};
        value.at[value.count++] = number;
    }
    return value;
}

typedef struct {
    Buffer text;
    JsonItems items;
} Slots;

static Slots slots_of(const Trace *trace, NameId list)
{
    Slots slots = {0};
    buffer_add(&slots.text, trace_text(trace, list));
    bool is_valid = list && json_prepare(&slots.text);
    slots.items = json_elements(is_valid ? text_of_buffer(&slots.text) : (Text){0});
    return slots;
}

static Text next_slot(Slots *slots)
{
    Text slot;
    return json_next_element(&slots->items, &slot) ? slot : (Text){0};
}

bool operands_read(Operands *operands, const Trace *trace, const Payload *payload)
{
    *operands = (Operands){0};
    Slots shapes = slots_of(trace, payload->shapes);
    Slots types = slots_of(trace, payload->types);
    Slots values = slots_of(trace, payload->values);
    Slots strides = slots_of(trace, payload->strides);
    bool is_read = true;
    for (Text shape; is_read && (shape = next_slot(&shapes)).bytes;) {
        Operand operand = {.dtype = dtype_of_operator(json_bare(next_slot(&types))),
                           .value = read_value(json_bare(next_slot(&values)))};
        is_read = operands->count < MOST_OPERANDS && read_shape(shape, &operand);
        read_strides(next_slot(&strides), &operand);
        if (is_read)
            operands->at[operands->count++] = operand;
    }
    buffer_free(&strides.text);
    buffer_free(&values.text);
    buffer_free(&types.text);
    buffer_free(&shapes.text);
    return is_read && operands->count;
}
