/* What holds a kernel back, on small runs whose values are worked out by hand. */
#include "../support/entries.h"
#include "../support/overview.h"
#include "../support/support.h"

static const char *entries_of_kernel(const char *name, double duration, const char *shapes)
{
    ShortText sizes = format_text("'Input Dims': %s", shapes ? shapes : "[]");
    Buffer arguments = {0};
    const char *type = strstr(name, "bf16") ? "c10::BFloat16" : "float";
    buffer_printf(&arguments, "%s, 'Input type': ['%s', '%s']", sizes.text, type, type);
    WRITE_SPANS("t.json", H100, OPERATOR("aten::mm", 0, 2, 0, shapes ? arguments.bytes : NULL),
                LAUNCH(0, 1, 1), KERNEL(name, 0, duration, 1));
    buffer_free(&arguments);
    return entries();
}

TEST(only_a_long_and_thick_product_misses_tensor_cores)
{
    const char *plain = "ampere_sgemm_128x64_nn";
    assert_string_equal(entries_of_kernel(plain, 30, NULL), "0-30 no tensor cores saves 83%\n");
    assert_string_equal(entries_of_kernel(plain, 29, NULL), "");
    assert_string_equal(entries_of_kernel("ampere_dgemm_128x64_nn", 100, NULL), "");
    assert_string_equal(entries_of_kernel("gemv2T_kernel_val", 100, NULL), "");
    assert_string_equal(entries_of_kernel(plain, 1000, "[[15, 1024], [1024, 1024]]"), "");
    assert_string_equal(entries_of_kernel(plain, 1000, "[[16, 1024], [1024, 1024]]"),
                        "0-1000 no tensor cores saves 100%\n");
    /* 2 x 10,000^3 at 0.6 x 494.7 TFLOP/s take 6.7 ms. */
    const char *large = "[[10000, 10000], [10000, 10000]]";
    assert_string_equal(entries_of_kernel(plain, 20000, large),
                        "0-20000 no tensor cores saves 66%\n");
    assert_string_equal(entries_of_kernel(plain, 6000, large), "");
    /* Reading its 1.07 GB takes 320 even at the peak of 3.35 TB/s. */
    assert_string_equal(entries_of_kernel(plain, 300, "[[16, 16384], [16384, 16384]]"), "");
}

TEST(a_product_is_misaligned_by_its_name_or_by_its_size_and_rate)
{
    const char *any = "cutlass_tensorop_bf16_s1688gemm";
    assert_string_equal(entries_of_kernel("cutlass_tensorop_s1688gemm_align2", 10, NULL),
                        "0-10 misaligned shapes saves 67%\n");
    assert_string_equal(entries_of_kernel("cutlass_tensorop_s1688gemm_align4", 10, NULL), "");
    assert_string_equal(entries_of_kernel(any, 100, "[[64, 64], [64, 65]]"),
                        "0-100 misaligned shapes saves 100%\n");
    assert_string_equal(entries_of_kernel(any, 99, "[[64, 64], [64, 65]]"), "");
    assert_string_equal(entries_of_kernel(any, 100, "[[64, 64], [64, 63]]"), "");
    assert_string_equal(entries_of_kernel(any, 100, "[[64, 64], [64, 72]]"), "");
    /* Aligned, it would take 3.37 ms, which must be half or less. */
    const char *odd = "[[10000, 10000], [10000, 10001]]";
    assert_string_equal(entries_of_kernel(any, 7000, odd), "0-7000 misaligned shapes saves 52%\n");
    assert_string_equal(entries_of_kernel(any, 6500, odd), "");
}

TEST(fusing_saves_half_of_the_shorter_of_two_neighbours)
{
    const char *pass = "at::native::elementwise_kernel";
    WRITE_SPANS("t.json", "", KERNEL(pass, 0, 100), KERNEL(pass, 100, 500), KERNEL(pass, 500, 600),
                KERNEL("mine", 600, 700), KERNEL(pass, 700, 800), KERNEL_ON(0, 8, pass, 0, 50));
    assert_string_equal(entries_in(periods_of_run, EVERYTHING, (Range){50000, 800000}),
                        "50-100 unfused elementwise\n100-500 unfused elementwise saves 12%\n"
                        "500-600 unfused elementwise saves 50%\n");
}

TEST(a_gpu_without_tf32_gains_by_16_bit_types)
{
    /* Its plain units reach an eighth of what its tensor cores do. */
    WRITE_SPANS("t.json", "'deviceProperties': [{'id': 0, 'name': 'Tesla T4'}],",
                KERNEL("cudnn_volta_sgemm_128x64_nn", 0, 100));
    assert_contains(entries(), "0-100 no tensor cores saves 8");
}

TEST(a_product_in_tf32_gains_by_the_peaks_or_by_its_own_rate)
{
    /* The H100 has 494.7 TFLOP/s in TF32, and twice that in 16 bits. */
    const char *wide = "sm90_xmma_gemm_f32f32_tf32f32";
    assert_string_equal(entries_of_kernel(wide, 30, NULL), "0-30 full precision saves 50%\n");
    assert_string_equal(entries_of_kernel(wide, 29, NULL), "");
    /* 2 x 10,000^3 at 0.6 x 989.4 TFLOP/s take 3.37 ms. */
    const char *large = "[[10000, 10000], [10000, 10000]]";
    assert_string_equal(entries_of_kernel(wide, 20000, large),
                        "0-20000 full precision saves 83%\n");
    assert_string_equal(entries_of_kernel(wide, 5000, large), "0-5000 full precision saves 50%\n");
    WRITE_SPANS("t.json", "", OPERATOR("aten::mm", 0, 2), LAUNCH(0, 1, 1), KERNEL(wide, 0, 100, 1));
    assert_string_equal(entries(), "");
}

TEST(only_a_change_of_the_channels_place_is_a_layout_conversion)
{
    assert_string_equal(entries_of_kernel("cudnn::nhwcToNchwKernel", 10, NULL),
                        "0-10 layout conversion saves 100%\n");
    assert_string_equal(entries_of_kernel("cudnn::bn_fw_tr_1C11_kernel_NCHW", 10, NULL), "");
}

#define SIZES(grid, block) "'grid': [" grid "], 'block': [" block "]"

TEST(a_launch_fills_the_gpu_in_all_its_dimensions)
{
    /* 24 blocks have 24 of 132 SMs, and 16 threads half of a warp. */
    WRITE_SPANS("t.json", H100, KERNEL("k", 0, 30, 0, SIZES("2, 3, 4", "2, 2, 4")));
    assert_string_equal(entries(), "0-30 underfilled GPU saves 91%\n");
    assert_contains(words("t.json"), "That has 24 blocks of 16 threads; for 132 SMs.");
    assert_contains(gains("t.json"), ",at most,");
    WRITE_SPANS("t.json", H100, KERNEL("k", 0, 29, 0, SIZES("2, 3, 4", "2, 2, 4")));
    assert_string_equal(entries(), "");
    WRITE_SPANS("t.json", H100, KERNEL("k", 0, 30, 0, SIZES("11, 3, 4", "2, 2, 2")));
    assert_string_equal(entries(), "0-30 underfilled GPU saves 75%\n");
    assert_contains(words("t.json"), "That has 132 blocks of 8 threads; and a warp has 32.");
    /* Without the number of SMs, only the block can be judged. */
    WRITE_SPANS("t.json", "", KERNEL("k", 0, 30, 0, SIZES("1, 1, 1", "16, 1, 1")));
    assert_string_equal(entries(), "0-30 underfilled GPU saves 50%\n");
}

static bool underfills_beside(Span other)
{
    WRITE_SPANS("t.json", H100, KERNEL("earlier", 0, 100),
                KERNEL("k", 100, 200, 0, SIZES("1, 1, 1", "32, 1, 1")), other);
    return strstr(entries(), "underfilled");
}

TEST(a_kernel_that_shares_the_gpu_for_most_of_its_time_does_not_underfill_it)
{
    assert_true(underfills_beside(KERNEL_ON(0, 8, "other", 150, 300)));
    assert_false(underfills_beside(KERNEL_ON(0, 8, "other", 149, 300)));
    assert_true(underfills_beside(KERNEL_ON(0, 8, "other", 50, 150)));
    assert_false(underfills_beside(KERNEL_ON(0, 8, "other", 50, 151)));
    assert_true(underfills_beside((Span){"gpu_memcpy", "Memcpy DtoD", 0, 8, 100, 200}));
}

/* A letter is 10 of a product, a softmax, an elementwise pass, a fill or the program's own kernel.
 * The result has an "a" for each that is unfused attention. */
static const char *attention_in(const char *letters)
{
    static char marks[32];
    ARRAY(Span) spans = {0};
    size_t count = strlen(letters);
    for (size_t i = 0; i < count; i++) {
        static const char kinds[] = "psefk";
        static const char *const names[] = {"nvjet_a", "softmax_warp", "elementwise_mul",
                                            "Memset (Device)", "mine"};
        Span span = KERNEL(names[strchr(kinds, letters[i]) - kinds], 10.0 * i, 10.0 * i + 10);
        span.category = letters[i] == 'f' ? "gpu_memset" : span.category;
        ARRAY_PUSH(spans, span);
    }
    write_spans("t.json", "", spans.items, spans.count);
    ARRAY_FREE(spans);
    const char *listed = entries_in(periods_of_run, EVERYTHING, ALL_TIME);
    for (size_t i = 0; i < count; i++)
        marks[i] =
            strstr(listed, format_text("%zu-%zu unfused attention", 10 * i, 10 * i + 10).text)
                ? 'a'
                : '.';
    marks[count] = 0;
    return marks;
}

TEST(attention_is_up_to_ten_passes_with_a_softmax_between_two_products)
{
    assert_string_equal(attention_in("pespep"), ".aa...");
    assert_string_equal(attention_in("pepsep"), "...aa.");
    assert_string_equal(attention_in("psfp"), ".a..");
    assert_string_equal(attention_in("pfsp"), "..a.");
    assert_string_equal(attention_in("pseeeeeeeeep"), ".aaaaaaaaaa.");
    assert_string_equal(attention_in("kkkkkkkkkkkkpfffffffffsp"), "......................a.");
    assert_string_equal(attention_in("pseeeeeeeeeep"), ".............");
    assert_string_equal(attention_in("pffffffffffsp"), ".............");
    assert_string_equal(attention_in("sp"), "..");
    assert_string_equal(attention_in("ps"), "..");
    assert_string_equal(attention_in("kspsk"), ".....");
}

static const char *words_for_kernel(const char *members, const char *launch, double length)
{
    WRITE_SPANS("t.json", members, CALL(launch, 0, 0, 1), LAUNCH(0, 0, 2),
                KERNEL("relax", 0, length, 1, SIZES("999, 1, 1", "256, 1, 1")),
                KERNEL("cutlass::Kernel", length, length + 100, 2));
    return words("t.json");
}

TEST(a_kernel_of_more_than_half_of_the_time_is_for_its_makers_profiler)
{
    assert_string_equal(words_for_kernel("", "cudaLaunchKernel", 100), "");
    assert_contains(words_for_kernel("", "cudaLaunchKernel", 300), "`ncu ");
    assert_string_equal(rows_of("t.json", "finding", "name,percent"), "dominant kernel,75.000\n");
    assert_contains(words_for_kernel("", "hipLaunchKernel", 300),
                    "`rocprof-compute profile -n run -k relax -- PROGRAM`");
    assert_contains(
        words_for_kernel("'deviceProperties': [{'id': 0, 'name': 'AMD Instinct MI300X'}],",
                         "cudaLaunchKernel", 300),
        "`rocprof-compute ");
}

TEST(a_dominant_kernel_is_named_only_if_nothing_has_a_gain)
{
    Span relax = KERNEL("relax", 0, 300, 1, SIZES("999, 1, 1", "256, 1, 1"));
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), relax, LAUNCH(400, 400, 2),
                KERNEL("b", 400, 410, 2));
    assert_string_equal(rows_of("t.json", "finding", "name"), "launch-bound\n");
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), relax, LAUNCH(1, 2, 2), KERNEL("b", 400, 410, 2));
    assert_string_equal(rows_of("t.json", "finding", "name"),
                        "dominant kernel\nunexplained idle\n");
}

/* One product of 2 x 1,000^3 takes so long, and another kernel has no formula. */
static const char *mfu_beside(double product, double other, const char *options)
{
    const char *shapes =
        "'Input Dims': [[1000, 1000], [1000, 1000]], 'Input type': ['double', 'double']";
    WRITE_SPANS("t.json", "", OPERATOR("aten::mm", 0, 1, 0, shapes), LAUNCH(0, 0.5, 1),
                LAUNCH(2, 3, 2), KERNEL("dgemm_a", 0, product, 1),
                KERNEL("dgemm_b", product, product + other, 2));
    write_file("all", view_rows("t.json", format_text("overview --peak-flops 10T %s", options).text,
                                "name,percent"));
    return output_of("sed -n 's/^MFU,//p' all");
}

TEST(the_mfu_is_given_only_where_it_can_be_right)
{
    /* At the peak the product would take 200. */
    assert_string_equal(mfu_beside(400, 400, ""), "25.000\n");
    assert_string_equal(mfu_beside(400, 401, ""), "");
    assert_string_equal(mfu_beside(400, 400, "-f dgemm_a"), "");
    assert_string_equal(mfu_beside(400, 200, "--what-if '50% dgemm'"), "66.667\n");
    assert_string_equal(mfu_beside(400, 200, "--what-if '49% dgemm'"), "");
}

TEST(a_kernel_shares_the_gpu_with_later_ones_however_many_came_before)
{
    enum { EARLIER = 40 };
    ARRAY(Span) spans = {0};
    for (int i = 0; i < EARLIER; i++)
        ARRAY_PUSH(spans, KERNEL("earlier", i, i + 1));
    ARRAY_PUSH(spans, KERNEL("k", 100, 200, 0, SIZES("1, 1, 1", "32, 1, 1")));
    ARRAY_PUSH(spans, KERNEL_ON(0, 8, "other", 110, 200));
    write_spans("t.json", H100, spans.items, spans.count);
    ARRAY_FREE(spans);
    assert_null(strstr(entries_in(periods_of_run, EVERYTHING, ALL_TIME), "underfilled"));
}

TEST(a_kernel_that_loses_too_little_for_a_finding_can_be_the_dominant_one)
{
    WRITE_SPANS("t.json", H100, LAUNCH(0, 0, 1),
                KERNEL("k", 0, 10000, 1, SIZES("999, 1, 1", "256, 1, 1")));
    assert_contains(words("t.json"), "a timeline cannot see inside it");
    /* Its pages take 60 of 10,000. */
    WRITE_SPANS("t.json", H100, LAUNCH(0, 0, 1),
                KERNEL("k", 0, 10000, 1, SIZES("999, 1, 1", "256, 1, 1")),
                {"gpu_memcpy", "Memcpy HtoD (Managed -> Managed)", 0, 8, 100, 110});
    assert_contains(words("t.json"), "a timeline cannot see inside it");
}

RUN_TESTS(T(only_a_long_and_thick_product_misses_tensor_cores),
          T(a_product_is_misaligned_by_its_name_or_by_its_size_and_rate),
          T(fusing_saves_half_of_the_shorter_of_two_neighbours),
          T(a_gpu_without_tf32_gains_by_16_bit_types),
          T(a_product_in_tf32_gains_by_the_peaks_or_by_its_own_rate),
          T(only_a_change_of_the_channels_place_is_a_layout_conversion),
          T(a_launch_fills_the_gpu_in_all_its_dimensions),
          T(a_kernel_that_shares_the_gpu_for_most_of_its_time_does_not_underfill_it),
          T(attention_is_up_to_ten_passes_with_a_softmax_between_two_products),
          T(a_kernel_of_more_than_half_of_the_time_is_for_its_makers_profiler),
          T(a_dominant_kernel_is_named_only_if_nothing_has_a_gain),
          T(the_mfu_is_given_only_where_it_can_be_right),
          T(a_kernel_shares_the_gpu_with_later_ones_however_many_came_before),
          T(a_kernel_that_loses_too_little_for_a_finding_can_be_the_dominant_one))
