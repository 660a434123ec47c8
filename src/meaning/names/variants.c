/* Tells apart the instances of one kernel, by the first of their properties in which they differ.
 */
#include "gpuscope/base/sort.h"
#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/meaning/labels.h"
#include "signature.h"

#include <stdlib.h>

typedef ShortText (*Qualifier)(Text name);

/* A lambda's argument is the element, unless it is an index, perhaps with a flag for unrolling. Any
 * other type may be that of an index. */
static ShortText type_of(Text name)
{
    static const char *const types[][2] = {
        {"BFloat16", "bf16"}, {"bfloat16", "bf16"},   {"Half", "fp16"},   {"half", "fp16"},
        {"Float8", "fp8"},    {"complex", "complex"}, {"double", "fp64"}, {"float", "fp32"},
        {"bool", "bool"},     {"long", "int64"},      {"char", "int8"},   {"int", "int32"}};
    int64_t bytes = framework_copied_bytes(name);
    if (bytes)
        return format_text("%d-byte", (int)bytes);
    Text rest = text_after(name, "lambda(");
    while (text_starts(rest, ")"))
        rest = text_after(rest, "lambda(");
    if (!rest.bytes || text_starts(rest, "int)") || text_starts(rest, "int, bool)"))
        rest = text_after(name, "<");
    for (Text word; signature_next_word(&rest, &word);) {
        bool is_cast = text_starts(rest, ")") && rest.length > 1 && is_digit(rest.bytes[1]);
        for (size_t i = 0; i < COUNT_OF(types) && !is_cast; i++)
            if (text_is(word, types[i][0]) ||
                (text_ends(text_of(types[i][1]), "16") && text_find(word, types[i][0])))
                return format_text("%s", types[i][1]);
    }
    return (ShortText){""};
}

static ShortText access_of(Text name)
{
    Text function = signature_parse(name.bytes).function;
    if (text_starts(function, "vectorized"))
        return (ShortText){""};
    if (text_starts(function, "unrolled"))
        return (ShortText){"unrolled"};
    return text_starts(function, "elementwise_kernel") ? (ShortText){"strided"} : (ShortText){""};
}

static ShortText operand_of(Text name)
{
    bool has_scalar = text_find(name, "AUnaryFunctor") || text_find(name, "BUnaryFunctor") ||
                      text_find(name, "CUDAFunctorOn");
    return has_scalar ? (ShortText){"scalar"} : (ShortText){""};
}

static ShortText tile_of(Text name)
{
    Text rest = text_after(name, "Cta_tile<");
    if (!rest.bytes)
        rest = text_after(name, "GemmShape<");
    rest = text_before(rest, ">");
    int64_t sizes[3] = {0};
    size_t count = 0;
    for (Text word; count < COUNT_OF(sizes) && signature_next_word(&rest, &word);)
        count += text_integer(word, &sizes[count]) == word.length;
    return count == COUNT_OF(sizes)
               ? format_text("%dx%dx%d", (int)sizes[0], (int)sizes[1], (int)sizes[2])
               : (ShortText){""};
}

/* "mul" becomes "mul (bf16)", and "mul (elementwise)" becomes "mul (elementwise, bf16)". */
static void qualify(Buffer *label, const char *word)
{
    bool has_brackets = text_ends(text_of_buffer(label), ")");
    if (!*word)
        return;
    buffer_truncate(label, label->length - has_brackets);
    buffer_printf(label, has_brackets ? ", %s)" : " (%s)", word);
}

typedef struct {
    const char *const *names;
    Buffer *labels;
} Labelling;

static int compare_labels(const void *context, uint32_t first, uint32_t second)
{
    const Labelling *labelling = context;
    int order =
        strcmp(buffer_text(&labelling->labels[first]), buffer_text(&labelling->labels[second]));
    return order ? order : strcmp(labelling->names[first], labelling->names[second]);
}

/* Without a qualifier it numbers them. */
static void tell_apart(const Labelling *labelling, const uint32_t *group, size_t size,
                       Qualifier qualifier)
{
    bool differs = !qualifier;
    for (size_t i = 1; i < size && !differs; i++)
        differs = strcmp(qualifier(text_of(labelling->names[group[i]])).text,
                         qualifier(text_of(labelling->names[group[0]])).text) != 0;
    for (size_t i = 0; i < size && differs; i++) {
        if (qualifier)
            qualify(&labelling->labels[group[i]],
                    qualifier(text_of(labelling->names[group[i]])).text);
        else if (i)
            buffer_printf(&labelling->labels[group[i]], " #%zu", i + 1);
    }
}

static void run_round(const Labelling *labelling, size_t count, Qualifier qualifier)
{
    AUTO_FREE uint32_t *order = sort_sequence(0, count, compare_labels, labelling);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        Text label = text_of_buffer(&labelling->labels[order[first]]);
        while (end < count && text_equals(label, text_of_buffer(&labelling->labels[order[end]])))
            end++;
        tell_apart(labelling, order + first, end - first, qualifier);
    }
}

void kernel_labels_make(Messages *labels, const char *const *names, size_t count)
{
    static const Qualifier qualifiers[] = {tile_of, type_of, access_of, operand_of, NULL};
    Labelling labelling = {names, memory_zeroed(count, sizeof(Buffer))};
    for (size_t i = 0; i < count; i++)
        kernel_add_name(&labelling.labels[i], names[i]);
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        run_round(&labelling, count, qualifiers[i]);
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(*labels, buffer_take(&labelling.labels[i]));
    memory_free(labelling.labels);
}
