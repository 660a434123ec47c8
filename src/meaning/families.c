/* Matches a kernel's name against a pattern for each family. The first that matches decides. */
#include "gpuscope/meaning/families.h"

#include <pthread.h>

#include "gpuscope/base/emergency.h"
#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/meaning/pattern.h"

enum {
    IN_ARGUMENTS =
        1,          /* it may also be found among template arguments, as in cutlass::Kernel<gemm> */
    MULTIPLIES = 2, /* its kernels could run on tensor cores */
};

/* A word ends at anything but a letter, and where its case changes, as in "layerNormFwd". */
#define START "(?-i:(?<![a-zA-Z])|(?<![A-Z])(?=[A-Z])|(?=[A-Z][a-z]))"
#define END "(?-i:(?![a-zA-Z])|(?<![A-Z])(?=[A-Z])|(?=[A-Z][a-z]))"
#define WORD(choices) START "(?:" choices ")" END
/* The last part of a compound, as in "rmsnorm". */
#define ENDING(choices) "(?:" choices ")" END

/* Patterns ignore case. Communication has none here, since --comm decides it. */
static const struct {
    const char *name;
    unsigned flags;
    const char *pattern;
} families[FAMILY_COUNT] = {
    [FAMILY_COMMUNICATION] = {"communication", 0, NULL},
    [FAMILY_FUSED] = {"fused", IN_ARGUMENTS,
                      "^triton_(poi|red|per|for|unk|spl)_|^triton__?\\d|^triton_$"},
    [FAMILY_MOE] = {"moe", IN_ARGUMENTS,
                    ENDING("moe") "|" WORD(
                        "experts?") "|topk_?gating|topk_?softmax|grouped_topk|matmul_ogs|_routing"},
    [FAMILY_ATTENTION] =
        {"attention", IN_ARGUMENTS | MULTIPLIES,
         "flash_?(fwd|bwd|attn)|flash::|fmha|attention|attn|sdpa|Batch(Decode|Prefill)With|" WORD(
             "mha|mla")},
    [FAMILY_LAYOUT] = {"layout", 0,
                       "n(c|chw|hwc|cdhw|dhwc)\\w{0,4}to_?n(chw|hwc|c|cdhw|dhwc)|transpose|permute|"
                       "ShuffleInTensor|"
                       "SwapDimension|"
                       "AddPadding|tensorTransform|cuPad::"},
    [FAMILY_CONVOLUTION] =
        {"convolution", IN_ARGUMENTS | MULTIPLIES,
         "convol[uv]|" ENDING("convs?|fprop") "|(?<![a-z])[dw]grad|winograd|[sh]\\d*cudnn|implicit_"
                                              "gemm|igemm_(fwd|bwd|wrw)|im2col|"
                                              "col2im|fft2d|gcgemm|miopenSp3|xmma_cudnn"},
    [FAMILY_GEMM] = {"gemm", IN_ARGUMENTS | MULTIPLIES,
                     "(?<!fb)gemm|gemv|^Cijk_|nvjet|mat(rix)?_?mul|mul_mat|marlin|wvSpl|"
                     "splitKreduce|^triton_tem_|^"
                     "dot_kernel|" WORD("bmm")},
    [FAMILY_OPTIMIZER] = {"optimizer", IN_ARGUMENTS,
                          "multi_tensor_apply|adagrad|rmsprop|ApplyGradient|"
                          "ApplyMomentum|" ENDING("adam|adamw|adamax|sgd") "|" WORD("lamb")},
    [FAMILY_NORMALIZATION] =
        {"normalization", IN_ARGUMENTS,
         ENDING("norms?") "|normali[sz]|(^|::)bn_|RowwiseMoments|GammaBeta|ComputeFusedParams"},
    [FAMILY_SOFTMAX] = {"softmax", 0, "soft_?max|nll_?loss|ClassNLL|cross_?entropy"},
    [FAMILY_POOLING] = {"pooling", 0, WORD("(?:max|avg)?pool") "|pooling|upsample"},
    [FAMILY_EMBEDDING] =
        {"embedding", 0,
         "embedding_(back|forw|bag|code)|index(?!ed)|gather|scatter|(lxu|lru|lfu|linearize)_cache"},
    [FAMILY_REDUCTION] = {"reduction", 0,
                          "reduce|" ENDING("scan|sort") "|topk|cumsum|nrm2|argmax|BiasGrad"},
    [FAMILY_COPY] = {"copy", 0,
                     "CatArrayBatchedCopy|concat|" ENDING(
                         "copy|cache") "|set_(mla_)?kv"
                                       "|" WORD("fill") "(?!Philox)|memset"},
    [FAMILY_ELEMENTWISE] =
        {"elementwise", 0,
         "elementwise|pointwise|EigenMetaKernel|MapPlanKernel|act_and_mul|activation|rotary|"
         "dropout|"
         "sigmoid|philox|OpTensor|op_generic_tensor|quanti[sz]|" ENDING(
             "quant|gelu|silu|relu|bias") "|" WORD("m?rope|[sdcz]?scal|(?:re)?scaled?|(?:up|down|"
                                                   "broad)"
                                                   "?cast") "|^(add|mul|div|sub)$"},
    [FAMILY_OTHER] = {"other", 0, NULL},
};

static const struct {
    TensorCoreUse use;
    const char *pattern;
} tensor_core_rules[] = {
    {TENSOR_CORE_NO, "simt|ffma"},
    {TENSOR_CORE_YES, "[hsdi](884|1688|16816|8816|16832)|tensorop|wmma|"
                      "[hix]mma|gmma|tensor\\d+x\\d+x\\d+|nvjet|_MI\\d+x\\d+|mfma|"
                      "xdl|igemm_\\w+_gtc|flash|fmha|attn_fwd|deep_gemm|fp8_gemm"},
    {TENSOR_CORE_NO, "_sgemm|_dgemm|_scudnn|gemv|gemmk1|gemmSN|_engine|"
                     "convolve_sgemm|gcgemm|fft2d|winograd(Forward|Wgrad)|"
                     "dgrad2d|sm50_"},
};

/* A name is matched when it is first asked for, by one thread at a time. */
struct KernelSorter {
    pthread_mutex_t lock;
    Pattern *families[FAMILY_COUNT], *tensor_cores[COUNT_OF(tensor_core_rules)];
    Buffer text;
    _Atomic uint8_t *sorts; /* for each name, its family and use of tensor cores plus one; or 0 */
};

enum { TENSOR_CORE_USES = TENSOR_CORE_YES + 1 };

const char *family_choice(unsigned index)
{
    return index < FAMILY_COUNT ? families[index].name : NULL;
}

Family family_named(const char *name)
{
    Family family = 0;
    while (family < FAMILY_OTHER && strcmp(families[family].name, name) != 0)
        family++;
    return family;
}

static Pattern *compile(const char *source)
{
    AUTO(buffer_free) Buffer caseless = {0};
    buffer_printf(&caseless, "(?i)%s", source);
    Error error;
    Pattern *pattern = pattern_compile(text_of_buffer(&caseless), PATTERN_AS_WRITTEN, &error);
    if (!pattern)
        emergency_bug("a family's pattern is wrong", source);
    return pattern;
}

KernelSorter *kernel_sorter_new(size_t name_count)
{
    KernelSorter *sorter = memory_zeroed(1, sizeof *sorter);
    pthread_mutex_init(&sorter->lock, NULL);
    sorter->sorts = memory_zeroed(name_count, sizeof *sorter->sorts);
    return sorter;
}

static void compile_patterns(KernelSorter *sorter)
{
    for (size_t i = 0; i < FAMILY_COUNT; i++)
        if (families[i].pattern)
            sorter->families[i] = compile(families[i].pattern);
    for (size_t i = 0; i < COUNT_OF(tensor_core_rules); i++)
        sorter->tensor_cores[i] = compile(tensor_core_rules[i].pattern);
}

void kernel_sorter_free(KernelSorter *sorter)
{
    if (!sorter)
        return;
    for (size_t i = 0; i < FAMILY_COUNT; i++)
        pattern_free(sorter->families[i]);
    for (size_t i = 0; i < COUNT_OF(tensor_core_rules); i++)
        pattern_free(sorter->tensor_cores[i]);
    buffer_free(&sorter->text);
    pthread_mutex_destroy(&sorter->lock);
    memory_free((void *)sorter->sorts);
    memory_free(sorter);
}

/* The function's own name: without its return type, anonymous namespaces and arguments. */
static void set_function_name(Buffer *out, const char *name)
{
    static const char *const noise[] = {"void ", "(anonymous namespace)::", "<unnamed>::"};
    const char *after_type =
        text_starts(text_of(name), "std::enable_if<") ? strstr(name, ">::type ") : NULL;
    const char *at = after_type ? after_type + strlen(">::type ") : name;
    buffer_truncate(out, 0);
    while (*at) {
        size_t skipped = 0;
        for (size_t i = 0; i < COUNT_OF(noise); i++)
            if (strncmp(at, noise[i], strlen(noise[i])) == 0)
                skipped = strlen(noise[i]);
        if (!skipped && (*at == '<' || *at == '('))
            return;
        if (!skipped)
            buffer_add_char(out, *at);
        at += MAX(skipped, 1);
    }
}

static size_t first_match(KernelSorter *sorter, const char *text, unsigned flags)
{
    for (size_t i = 0; i < FAMILY_COUNT; i++)
        if (sorter->families[i] && (families[i].flags & flags) == flags &&
            pattern_match(sorter->families[i], text, NULL) == MATCH_YES)
            return i;
    return FAMILY_OTHER;
}

static size_t find_family(KernelSorter *sorter, const char *name)
{
    if (framework_copies_many_tensors(name))
        return FAMILY_COPY;
    set_function_name(&sorter->text, name);
    size_t family = first_match(sorter, buffer_text(&sorter->text), 0);
    return family == FAMILY_OTHER ? first_match(sorter, name, IN_ARGUMENTS) : family;
}

static TensorCoreUse find_tensor_core_use(KernelSorter *sorter, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(tensor_core_rules); i++)
        if (pattern_match(sorter->tensor_cores[i], name, NULL) == MATCH_YES)
            return tensor_core_rules[i].use;
    return TENSOR_CORE_UNKNOWN;
}

static uint8_t sort_name(const Catalog *catalog, NameId id)
{
    KernelSorter *sorter = catalog->sorter;
    const char *name = trace_text(catalog->trace, id);
    pthread_mutex_lock(&sorter->lock);
    if (!sorter->tensor_cores[0])
        compile_patterns(sorter);
    size_t family =
        bitset_has(catalog->comm_names, id) ? FAMILY_COMMUNICATION : find_family(sorter, name);
    TensorCoreUse use = families[family].flags & MULTIPLIES ? find_tensor_core_use(sorter, name)
                                                            : TENSOR_CORE_UNKNOWN;
    pthread_mutex_unlock(&sorter->lock);
    return (uint8_t)(family * TENSOR_CORE_USES + use + 1);
}

KernelSort catalog_kernel_sort(const Catalog *catalog, NameId name)
{
    _Atomic uint8_t *place = &catalog->sorter->sorts[name];
    uint8_t known = atomic_load_explicit(place, memory_order_relaxed);
    if (!known) {
        known = sort_name(catalog, name);
        atomic_store_explicit(place, known, memory_order_relaxed);
    }
    Family family = (Family)((known - 1) / TENSOR_CORE_USES);
    return (KernelSort){families[family].name, (TensorCoreUse)((known - 1) % TENSOR_CORE_USES),
                        family};
}
