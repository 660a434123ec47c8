/* Range labels that stand for operators: those of PyTorch's emit_nvtx, and PyProf's dictionaries.
 */
#include "annotation.h"

#include "gpuscope/meaning/ancestry.h"
#include "gpuscope/meaning/frameworks.h"

/* From the bracket that `text` starts with to the one that closes it; absent if none does. */
static Text bracketed(Text text)
{
    int depth = 0;
    for (size_t i = 0; i < text.length; i++) {
        depth += text.bytes[i] == '[' || text.bytes[i] == '{' || text.bytes[i] == '(';
        depth -= text.bytes[i] == ']' || text.bytes[i] == '}' || text.bytes[i] == ')';
        if (depth <= 0)
            return i ? (Text){text.bytes, i + 1} : (Text){0};
    }
    return (Text){0};
}

/* "(35, 20)", "(5,)" or "[[2, 3], []]" as compact JSON. */
static void add_dimensions(Buffer *out, Text text)
{
    for (size_t i = 0; i < text.length; i++) {
        char character = text.bytes[i];
        if (character == ')' && out->length && out->bytes[out->length - 1] == ',')
            buffer_truncate(out, out->length - 1);
        if (character == '(' || character == ')')
            buffer_add_char(out, character == '(' ? '[' : ']');
        else if (character != ' ')
            buffer_add_char(out, character);
    }
}

static void set_shapes(Builder *builder, const Buffer *shapes, const Buffer *types, Record *record)
{
    if (shapes->length <= strlen("[]"))
        return;
    Payload payload = {.shapes = builder_name(builder, text_of_buffer(shapes)),
                       .types = builder_name(builder, text_of_buffer(types))};
    record->payload = builder_payload(builder, &payload);
}

static Text quoted_after(Text text, const char *key)
{
    return text_before(text_after(text, key), "'");
}

static void add_pyprof_argument(Buffer *shapes, Buffer *types, Text argument)
{
    Text type = quoted_after(argument, "'type': '");
    bool is_tensor = text_is(type, "tensor");
    size_t tensors = 0;
    buffer_add(shapes, is_tensor ? "" : "[");
    for (Text rest = text_after(argument, "'shape': "); rest.bytes && !(is_tensor && tensors);
         rest = text_after(rest, "'shape': ")) {
        buffer_add(shapes, tensors++ ? "," : "");
        add_dimensions(shapes, bracketed(rest));
    }
    buffer_add(shapes, is_tensor ? "" : "]");
    if (is_tensor)
        type = quoted_after(argument, "'dtype': '");
    else if (tensors)
        type = TEXT("TensorList");
    buffer_printf(types, "\"%.*s\"", (int)type.length, type.length ? type.bytes : "");
}

static void read_pyprof(Builder *builder, Text label, Record *record)
{
    Text module = quoted_after(label, "'mod': '");
    Text operation = quoted_after(label, "'op': '");
    record->name = builder_name_printf(builder, "%.*s.%.*s", (int)module.length, module.bytes,
                                       (int)operation.length, operation.bytes);
    AUTO(buffer_free) Buffer shapes = {0};
    AUTO(buffer_free) Buffer types = {0};
    Text rest = text_after(label, "'args': [");
    for (Text argument = bracketed(rest); text_starts(argument, "{"); argument = bracketed(rest)) {
        buffer_add(&shapes, shapes.length ? "," : "[");
        buffer_add(&types, types.length ? "," : "[");
        add_pyprof_argument(&shapes, &types, argument);
        rest = text_after(
            text_between(argument.bytes + argument.length, label.bytes + label.length), ", ");
    }
    buffer_add(&shapes, "]");
    buffer_add(&types, "]");
    set_shapes(builder, &shapes, &types, record);
}

/* The operator's name in "aten::mm, seq = 4, op_id = 9, sizes = [...]"; absent in any other label.
 */
static Text emitted_name(Text label)
{
    static const char *const keys[] = {"seq = ", "seq=", "op_id = ", "sizes = ", "stashed seq"};
    for (Text rest = text_after(label, ", "); rest.bytes; rest = text_after(rest, ", "))
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            if (text_starts(rest, keys[i]))
                return text_between(label.bytes, rest.bytes - strlen(", "));
    return framework_is_operator(label) ? label : (Text){0};
}

static void read_emitted(Builder *builder, Text label, Text name, Record *record)
{
    AUTO(buffer_free) Buffer shapes = {0};
    record->name = builder_name(builder, name);
    add_dimensions(&shapes, bracketed(text_after(label, "sizes = ")));
    set_shapes(builder, &shapes, &(Buffer){0}, record);
}

void annotation_read(Builder *builder, Text label, Text domain, Record *record)
{
    Frame frame;
    Text name = emitted_name(label);
    record->kind = KIND_OP;
    if (text_starts(label, "{'mod': '") && text_find(label, "'op': '")) {
        read_pyprof(builder, label, record);
    } else if (text_starts(label, "{'traceMarker': ") &&
               frame_choose(text_after(label, "["), ", ", false, &frame)) {
        record->kind = KIND_PYTHON;
        record->name = builder_name_printf(builder, "%.*s(%lld)", (int)frame.file.length,
                                           frame.file.bytes, (long long)frame.line);
    } else if (name.length) {
        read_emitted(builder, label, name, record);
    } else {
        record->kind = KIND_RANGE;
        if (!label.length)
            label = TEXT("(unnamed)");
        record->name = domain.length
                           ? builder_name_printf(builder, "%.*s:%.*s", (int)domain.length,
                                                 domain.bytes, (int)label.length, label.bytes)
                           : builder_name(builder, label);
    }
}
