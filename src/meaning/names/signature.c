/* Takes demangled names apart. */
#include "signature.h"
#include "gpuscope/base/arithmetic.h"

#include <ctype.h>

static bool is_identifier(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* Just past the bracket that closes the one at `at`, or the end of the text. */
static const char *skip_brackets(const char *at)
{
    for (int depth = 0; *at; at++) {
        if (*at == '<' || *at == '(')
            depth++;
        else if ((*at == '>' || *at == ')') && --depth == 0)
            return at + 1;
    }
    return at;
}

Signature signature_parse(const char *name)
{
    Signature signature = {{name, 0}, {0}, {0}};
    for (const char *at = name; *at;) {
        if (strncmp(at, "(anonymous", strlen("(anonymous")) == 0) {
            at = skip_brackets(at);
        } else if (*at == '(') {
            break;
        } else if (*at == '<') {
            signature.arguments = text_between(at, skip_brackets(at));
            at += signature.arguments.length;
        } else if (*at == ' ' || (at[0] == ':' && at[1] == ':')) {
            Text scope = *at == ' ' ? (Text){0} : signature.function;
            at += *at == ' ' ? 1 : 2;
            if (*at && *at != '(' && *at != '[')
                signature = (Signature){{at, 0}, {0}, scope};
        } else {
            signature.function = text_between(signature.function.bytes, ++at);
        }
    }
    return signature;
}

bool signature_is_plumbing(Text word)
{
    static const char *const prefixes[] = {"gpu_kernel",
                                           "gpu_index_kernel",
                                           "BinaryFunctor",
                                           "UnaryFunctor",
                                           "AUnaryFunctor",
                                           "BUnaryFunctor",
                                           "ReduceOp",
                                           "func_wrapper",
                                           "TensorIterator",
                                           "TensorListMetadata",
                                           "TensorListScalar",
                                           "TensorEvaluator",
                                           "TensorAssignOp",
                                           "TensorMap",
                                           "TensorCwise",
                                           "OffsetCalculator",
                                           "TrivialOffset",
                                           "LoadWith",
                                           "StoreWith",
                                           "launch_",
                                           "operator",
                                           "lambda",
                                           "anonymous",
                                           "namespace",
                                           "cudnnKernelDataType",
                                           "Kernel_traits"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts(word, prefixes[i]))
            return true;
    return false;
}

static bool names_an_operation(Text word)
{
    static const char *const marks[] = {"unctor", "_kernel", "Kernel", "cutlass_", "_impl"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_find(word, marks[i]))
            return true;
    return text_ends(word, "Op") || text_ends(word, "Ops") || text_ends(word, "_op") ||
           text_ends(word, "_cuda");
}

bool signature_next_word(Text *rest, Text *word)
{
    size_t start = 0;
    while (start < rest->length && !is_identifier(rest->bytes[start]))
        start++;
    size_t end = start;
    while (end < rest->length && is_identifier(rest->bytes[end]))
        end++;
    if (start == end)
        return false;
    *word = (Text){rest->bytes + start, end - start};
    *rest = (Text){rest->bytes + end, rest->length - end};
    return true;
}

Text signature_find_functor(Text arguments)
{
    for (Text word; signature_next_word(&arguments, &word);)
        if (word.length > 3 && !text_starts(arguments, ":") && names_an_operation(word) &&
            !signature_is_plumbing(word))
            return word;
    return (Text){0};
}

/* Tensile's names run to hundreds of parameters; the layout and the macro tile identify one. */
static bool add_tensile_name(Buffer *out, Text name)
{
    Text tile = text_before(text_after(name, "_MT"), "_");
    if (!text_starts(name, "Cijk_") || !tile.length)
        return false;
    Text layout = text_before(name, "_MT");
    buffer_add_bytes(out, layout.bytes, MIN(layout.length, strlen("Cijk_Ailk_Bljk")));
    buffer_printf(out, "_MT%.*s", (int)tile.length, tile.bytes);
    return true;
}

/* A name that the demangler gave up on still starts with its scopes, each after its length. */
static bool add_mangled_name(Buffer *out, Text name)
{
    Text last = {0};
    int64_t length = 0;
    Text rest =
        text_starts(name, "_Z") ? text_after(name, text_starts(name, "_ZN") ? "_ZN" : "_Z") : last;
    for (size_t digits = text_integer(rest, &length);
         digits && length > 0 && (size_t)length <= rest.length - digits;
         digits = text_integer(rest, &length)) {
        last = (Text){rest.bytes + digits, (size_t)length};
        rest = text_between(last.bytes + last.length, name.bytes + name.length);
    }
    buffer_add_bytes(out, last.bytes, last.length);
    return last.length;
}

bool signature_add_special(Buffer *out, Text name)
{
    return add_tensile_name(out, name) || add_mangled_name(out, name);
}
