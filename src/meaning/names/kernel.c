/* Finds what a kernel computes among its templates, and drops what only its compiler needs. */
#include "gpuscope/meaning/labels.h"
#include "signature.h"

#include <ctype.h>

/* A kernel that runs whatever it is given. */
typedef struct {
    const char *function; /* a part of its name; the whole if it starts with "=" */
    const char *word;     /* for people; "" if it says nothing */
    bool takes_class;     /* its first argument is the real kernel, where others take a functor */
} Wrapper;

static const Wrapper wrappers[] = {
    {"distribution_elementwise", "random", false},
    {"_scatter_gather_elementwise", "", false},
    {"elementwise_kernel", "elementwise", false},
    {"kernelPointwiseApply", "elementwise", false},
    {"=reduce_kernel", "reduce", false},
    {"=multi_tensor_apply_kernel", "multi-tensor", false},
    {"=EigenMetaKernel", "Eigen", false},
    {"=trampoline_kernel", "rocPRIM", false},
    {"=_kernel_agent", "Thrust", true},
    {"=Kernel", "", true},
    {"=Kernel2", "", true},
    {"=kernel", "", true},
    {"=device_kernel", "", true},
    {"=kentry", "", true},
};

static const Wrapper *find_wrapper(Text function)
{
    for (const Wrapper *wrapper = wrappers; wrapper < wrappers + COUNT_OF(wrappers); wrapper++)
        if (*wrapper->function == '=' ? text_is(function, wrapper->function + 1)
                                      : text_find(function, wrapper->function) != NULL)
            return wrapper;
    return NULL;
}

/* "add" of "CUDAFunctor_add", and "Gelu" of "GeluCUDAKernelImpl". */
static Text stem_of(Text word)
{
    static const char *const prefixes[] = {"_",
                                           "_",
                                           "CUDAFunctorOnSelf_",
                                           "CUDAFunctorOnOther_",
                                           "CUDAFunctor_",
                                           "cuda_",
                                           "launch_",
                                           "scalar_",
                                           "Tensor"};
    static const char *const suffixes[] = {
        "_out",      "_impl",   "Impl",     "_cuda", "_kernel", "Kernel", "_cuda", "CUDA",
        "_internal", "Functor", "_functor", "Agent", "Ops",     "Op",     "_op",   "Math"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts(word, prefixes[i]) && word.length > strlen(prefixes[i]))
            word = text_after(word, prefixes[i]);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (text_ends(word, suffixes[i]) && word.length > strlen(suffixes[i]))
            word.length -= strlen(suffixes[i]);
    return word;
}

/* The function that a lambda stands in, as in "launch_clamp_scalar(...)::{lambda". */
static Text find_enclosing_function(Text arguments)
{
    for (Text word; signature_next_word(&arguments, &word);)
        if (text_starts(arguments, "(") &&
            (!signature_is_plumbing(word) || text_starts(word, "launch_")))
            return word;
    return (Text){0};
}

/* The first class that says anything. One that is only called "functor" has its namespace's name.
 */
static Text find_class(Text arguments)
{
    Text previous = {0};
    for (Text word; signature_next_word(&arguments, &word); previous = word) {
        if (text_is(word, "functor") || text_is(word, "Kernel_traits"))
            return previous;
        bool is_type = text_starts(arguments, "<") || text_starts(word, "cutlass_") ||
                       isupper((unsigned char)word.bytes[0]);
        bool only_wraps = text_starts(word, "enable_sm") ||
                          (text_is(word, "ParallelForAgent") && (text_find(arguments, "functor<")));
        if (is_type && !only_wraps && !text_starts(arguments, ":") &&
            !text_is(word, "for_each_f") && !signature_is_plumbing(word))
            return word;
    }
    return (Text){0};
}

/* "sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x128x64_warpgroupsize2x1x1_execute" keeps
 * its inputs' type, its layout and its tile. */
static void add_xmma_name(Buffer *out, Text name)
{
    bool has_type = false;
    const char *separator = "";
    for (Text part; text_split(&name, "_", &part);) {
        bool is_type =
            part.length > 1 && is_digit(part.bytes[part.length - 1]) &&
            (text_starts(part, "f") || text_starts(part, "bf") || text_starts(part, "tf"));
        bool is_tile = text_starts(part, "tilesize");
        if ((is_type && has_type) || text_is(part, "n") || text_ends(part, "krsc") ||
            text_is(part, "implicit") ||
            (text_is(part, "gemm") && !text_ends(text_of_buffer(out), "xmma")))
            continue;
        size_t half = part.length / 2;
        if (is_type &&
            text_equals((Text){part.bytes, half}, (Text){part.bytes + half, part.length - half}))
            part.length = half;
        if (is_type && text_starts(name, "tf32"))
            part = TEXT("tf32");
        has_type |= is_type;
        buffer_add(out, separator);
        buffer_add_text(out, is_tile ? text_after(part, "tilesize") : part);
        separator = "_";
        if (is_tile)
            return;
    }
}

static void add_function(Buffer *out, Text name)
{
    static const char generated[] = "cudnn_generated_fort_native_";
    if (text_starts(name, "sm") && text_find(name, "_xmma_") && text_find(name, "_tilesize"))
        add_xmma_name(out, name);
    else if (text_starts(name, generated))
        buffer_printf(out, "cudnn_%.*s",
                      PRINTED(text_before(text_after(name, generated), "_knob")));
    else
        buffer_add_text(out, text_starts(name, "__myl_") ? text_before(name, "_0x") : name);
}

/* CUTLASS has one class for all three passes of a convolution. */
static void add_pass(Buffer *out, Text subject, Text arguments)
{
    static const char *const passes[] = {"Fprop", "Dgrad", "Wgrad"};
    for (size_t i = 0; i < COUNT_OF(passes) && text_find(subject, "Convolution"); i++) {
        if (!text_find(arguments, passes[i]))
            continue;
        buffer_add(out, passes[i]);
        return;
    }
}

static bool add_wrapped(Buffer *out, const Signature *signature, const Wrapper *wrapper)
{
    Text subject = wrapper->takes_class ? find_class(signature->arguments)
                                        : signature_find_functor(signature->arguments);
    if (!subject.length)
        subject = find_enclosing_function(signature->arguments);
    if (!subject.length)
        return false;
    buffer_add_text(out, *wrapper->word || !wrapper->takes_class ? stem_of(subject) : subject);
    add_pass(out, subject, signature->arguments);
    if (*wrapper->word)
        buffer_printf(out, " (%s)", wrapper->word);
    return true;
}

void kernel_add_name(Buffer *out, const char *whole)
{
    if (signature_add_special(out, text_of(whole)))
        return;
    Signature signature = signature_parse(whole);
    bool is_prose = strchr(whole, ' ') && !strpbrk(whole, "<(:");
    if (!signature.function.length || is_prose) {
        buffer_add(out, whole);
        return;
    }
    const Wrapper *wrapper = find_wrapper(signature.function);
    if (wrapper && add_wrapped(out, &signature, wrapper))
        return;

    bool says_nothing = (wrapper && wrapper->takes_class) ||
                        text_starts(signature.function, "kernel_helper") ||
                        text_is(signature.function, "globalKernel");
    if (says_nothing && signature.scope.length)
        buffer_printf(out, "%.*s::", PRINTED(signature.scope));
    add_function(out, signature.function);
    Text functor = signature_find_functor(signature.arguments);
    bool is_setting = text_ends(functor, "traits") || text_ends(functor, "Params");
    if (functor.length && !is_setting)
        buffer_printf(out, " (%.*s)", PRINTED(stem_of(functor)));
}
