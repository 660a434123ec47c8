/* Short names of events. */
#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/meaning/labels.h"
#include "signature.h"

static void add_template_name(Buffer *out, const char *name)
{
    if (signature_add_special(out, text_of(name)))
        return;
    Signature signature = signature_parse(name);
    bool is_prose = strchr(name, ' ') && !strpbrk(name, "<(:");
    if (!signature.function.length || is_prose) {
        buffer_add(out, name);
        return;
    }
    Text functor = signature_find_functor(signature.arguments);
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
        kernel_add_name(out, name);
    else if (kind == KIND_PYTHON)
        buffer_add(out, without_directory(name));
    else if (evaluated.length)
        buffer_printf(out, "autograd: %s", evaluated.bytes);
    else
        buffer_add(out, name);
}

void function_short_name(Buffer *out, const char *name)
{
    Signature signature = signature_parse(name);
    if (!strstr(name, "::") || !signature.function.length) {
        buffer_add(out, name);
        return;
    }
    if (signature.scope.length)
        buffer_printf(out, "%.*s::", PRINTED(signature.scope));
    buffer_add_text(out, signature.function);
}

void template_name(Buffer *out, const char *name, Kind kind)
{
    if (kind == KIND_KERNEL)
        add_template_name(out, name);
    else
        short_name(out, name, kind);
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
