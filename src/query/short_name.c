/* Short names of events, above all of C++ kernels. */
#include <ctype.h>

#include "gpuscope/query/frameworks.h"
#include "gpuscope/query/labels.h"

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

typedef struct {
    Text function, arguments; /* the last component of the name, and its template arguments */
    Text scope;               /* the component before */
} Signature;

static Signature parse_signature(const char *name)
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

/* Wrappers, containers and scalar types, which every instance of a template shares. */
static bool is_plumbing(Text word)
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

/* The first template argument that says what a generic kernel computes. */
static Text find_functor(Text arguments)
{
    for (size_t at = 0; at < arguments.length; at++) {
        Text word = {arguments.bytes + at, 0};
        for (; at < arguments.length && is_identifier(arguments.bytes[at]); at++)
            word.length++;
        bool is_namespace = at < arguments.length && arguments.bytes[at] == ':';
        if (word.length > 3 && !is_namespace && names_an_operation(word) && !is_plumbing(word))
            return word;
    }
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

static void add_kernel_name(Buffer *out, const char *name)
{
    if (add_tensile_name(out, text_of(name)) || add_mangled_name(out, text_of(name)))
        return;
    Signature signature = parse_signature(name);
    bool is_prose = strchr(name, ' ') && !strpbrk(name, "<(:");
    if (!signature.function.length || is_prose) {
        buffer_add(out, name);
        return;
    }
    Text functor = find_functor(signature.arguments);
    bool says_nothing =
        text_is(signature.function, "kernel") || text_is(signature.function, "Kernel");
    if (says_nothing && !functor.length && signature.scope.length)
        buffer_printf(out, "%.*s::", (int)signature.scope.length, signature.scope.bytes);
    buffer_add_bytes(out, signature.function.bytes, signature.function.length);
    if (functor.length)
        buffer_printf(out, "<%.*s>", (int)functor.length, functor.bytes);
}

/* "torch/nn/linear.py(124): forward" reads as "linear.py(124): forward". */
static const char *without_directory(const char *frame)
{
    Text path = text_before(text_of(frame), "(");
    while (path.length && path.bytes[path.length - 1] != '/')
        path.length--;
    return frame[path.length] ? frame + path.length : frame;
}

void short_name(Buffer *out, const char *name, Kind kind)
{
    Text evaluated = framework_backward_function(text_of(name));
    if (kind == KIND_KERNEL)
        add_kernel_name(out, name);
    else if (kind == KIND_PYTHON)
        buffer_add(out, without_directory(name));
    else if (evaluated.length)
        buffer_printf(out, "autograd: %s", evaluated.bytes);
    else
        buffer_add(out, name);
}

Text unnumbered_name(Text name)
{
    Text stem = name;
    while (stem.length && is_digit(stem.bytes[stem.length - 1]))
        stem.length--;
    return text_ends(stem, " ") || text_ends(stem, "#") ? stem : name;
}

void add_unnumbered_name(Buffer *out, const char *name)
{
    Text stem = unnumbered_name(text_of(name));
    buffer_printf(out, "%.*s%s", (int)stem.length, name, name[stem.length] ? "N" : "");
}
