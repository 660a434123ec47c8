/* How long names are shortened and told apart. */
#include "../support/support.h"
#include "gpuscope/analysis/details.h"
#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/render/name_labels.h"

static void expect_short(const char *name, const char *expected)
{
    Buffer out = {0};
    short_name(&out, name, KIND_KERNEL);
    assert_string_equal(out.bytes, expected);
    buffer_free(&out);
}

TEST(short_names_keep_what_tells_kernels_apart)
{
    expect_short("void at::native::(anonymous namespace)::softmax<float, 4>(float*, int)",
                 "softmax");
    expect_short("void at::native::elementwise_kernel<128, 2, "
                 "at::native::gpu_kernel_impl<at::native::BinaryFunctor<float, "
                 "at::native::MulFunctor<float>>>>(int)",
                 "Mul (elementwise)");
    expect_short("void cutlass::Kernel<cutlass_80_tensorop_s1688gemm_64x64>(Params)",
                 "cutlass_80_tensorop_s1688gemm_64x64");
    expect_short("void layer_norm::kernel<Kernel_traits<half>>(Params)", "layer_norm::kernel");
    expect_short("Cijk_Ailk_Bljk_HHS_BH_MT256x224x64_MI16x16x1_SN", "Cijk_Ailk_Bljk_MT256x224x64");
    expect_short("volta_sgemm_128x64_tn", "volta_sgemm_128x64_tn");
}

TEST(short_names_have_no_scraps_of_templates)
{
    expect_short(
        "void "
        "at::native::unrolled_elementwise_kernel<at::native::direct_copy_kernel_cuda(at::"
        "TensorIteratorBase&)::{lambda()#3}::operator()() const::{lambda()#14}::operator()() "
        "const::{lambda(float)#1}, std::array<char*, 2ul> >(int)",
        "direct_copy (elementwise)");
    expect_short(
        "void at::native::(anonymous namespace)::CatArrayBatchedCopy<at::native::(anonymous "
        "namespace)::OpaqueType<2u>, unsigned int, 4, 64, 64>(int)",
        "CatArrayBatchedCopy");
    expect_short("void "
                 "cutlass::device_kernel<flash::enable_sm90_or_later<flash::FlashAttnFwdSm90<flash:"
                 ":CollectiveMainloopFwdSm90<2> > > >(Params)",
                 "FlashAttnFwdSm90");
}

static void expect_bar(const char *name, int width, const char *expected)
{
    Buffer out = {0};
    bar_add_name(&out, name, width);
    assert_string_equal(buffer_text(&out), expected);
    buffer_free(&out);
}

TEST(a_narrow_bar_has_a_whole_word_or_nothing)
{
    expect_bar("aten::linear", 12, "aten::linear");
    expect_bar("aten::linear", 6, "linear");
    expect_bar("aten::linear", 5, "");
    expect_bar("model.py(12): forward", 9, "forward");
    expect_bar("cudaStreamSynchronize", 12, "cudaStreamS…");
}

TEST(long_names_are_demangled)
{
    Buffer mangled = {0};
    Buffer out = {0};
    assert_true(demangle(&out, "_Z5saxpyifPfS_"));
    assert_string_equal(out.bytes, "saxpy(int, float, float*, float*)");
    assert_false(demangle(&out, "_Znot mangled"));
#ifdef HAVE_LIBIBERTY
    buffer_add(&mangled, "_Z1fI");
    buffer_repeat(&mangled, "Li1000E", 200);
    buffer_add(&mangled, "Evv");
    assert_true(demangle(&out, mangled.bytes));
    assert_contains(out.bytes, "1000, 1000>()");
#endif
    buffer_free(&mangled);
    buffer_free(&out);
}

TEST(two_rows_never_read_alike)
{
    static const char *const names[] = {
        "split_embedding_backward_codegen_rowwise_adagrad_unweighted_cta",
        "split_embedding_backward_codegen_rowwise_adagrad_unweighted_warp",
        "void f<int, 1>(int)",
        "void f<int, 2>(int)",
        "void f<int, 2>(long)",
        "f"};
    for (int width = 6; width < 70; width++) {
        LabelRequest requests[COUNT_OF(names)];
        Messages labels = {0};
        for (size_t i = 0; i < COUNT_OF(names); i++)
            requests[i] = (LabelRequest){names[i], KIND_KERNEL, width};
        labels_make(&labels, requests, COUNT_OF(names));
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            assert_true(text_width(labels.items[i]) <= width);
            for (size_t j = 0; j < i; j++)
                assert_string_not_equal(labels.items[i], labels.items[j]);
        }
        if (width == 30)
            assert_contains(labels.items[1], "_warp");
        messages_free(&labels);
    }
}

TEST(lists_of_tensors_fold)
{
    static const char *const expected[] = {
        "TensorList[3] [8,32] [8,16] [8,16]", "TensorList[4] 3 × [2,3] [1]",
        "TensorList (shapes not recorded)", "float [16,559]", "Scalar"};
    Properties lines = {0};
    details_add_shapes(&lines, "[[[8,32],[8,16],[8,16]],[[2,3],[2,3],[2,3],[1]],[],[16,559],[]]",
                       "[\"TensorList\",\"TensorList\",\"TensorList\",\"float\",\"Scalar\"]");
    assert_int_equal(lines.count, COUNT_OF(expected));
    for (size_t i = 0; i < lines.count; i++)
        assert_string_equal(lines.items[i].value, expected[i]);
    properties_free(&lines);
}

TEST(both_spellings_of_an_opaque_type_give_its_size)
{
    assert_int_equal(framework_copied_bytes(TEXT("Cat<OpaqueType<2u>, int>")), 2);
    assert_int_equal(framework_copied_bytes(TEXT("Cat<OpaqueType<(unsigned int)4>, int>")), 4);
    assert_int_equal(framework_copied_bytes(TEXT("Cat<float, int>")), 0);
}

TEST(the_index_of_an_unrolled_loop_is_no_element)
{
    const char *names[] = {"void k<4, Mul<float>::{lambda(int, bool)#1}>(int)",
                           "void k<8, Mul<c10::BFloat16>::{lambda(int, bool)#1}>(int)"};
    Messages labels = {0};
    kernel_labels_make(&labels, names, COUNT_OF(names));
    assert_contains(labels.items[0], "fp32");
    assert_contains(labels.items[1], "bf16");
    messages_free(&labels);
}

RUN_TESTS(T(short_names_keep_what_tells_kernels_apart), T(short_names_have_no_scraps_of_templates),
          T(a_narrow_bar_has_a_whole_word_or_nothing), T(long_names_are_demangled),
          T(two_rows_never_read_alike), T(lists_of_tensors_fold),
          T(both_spellings_of_an_opaque_type_give_its_size),
          T(the_index_of_an_unrolled_loop_is_no_element))
