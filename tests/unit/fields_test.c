/* Fields, and the views of how well busy time was spent. Values are worked out by hand. */
#include "../support/spans.h"
#include "../support/support.h"

#define H100_WITH_LIMITS                                                                           \
    "'deviceProperties': [{'id': 0, 'name': 'NVIDIA H100 80GB HBM3', 'computeMajor': 9, "          \
    "'computeMinor': 0, 'numSms': 132, 'maxThreadsPerMultiprocessor': 2048, "                      \
    "'regsPerMultiprocessor': 65536, 'sharedMemPerMultiprocessor': 233472}],"
#define AUTOGRAD "autograd::engine::evaluate_function: MmBackward0"
#define BF16 "'c10::BFloat16'"
#define INPUTS(dims, types) "'Input Dims': [" dims "], 'Input type': [" types "]"
#define VALUES(values) ", 'Concrete Inputs': [" values "]"
#define USING(grid, block, registers, shared)                                                      \
    "'grid': [" #grid ", 1, 1], 'block': [" #block ", 1, 1], 'registers per thread': " #registers  \
    ", 'shared memory': " #shared

static const char *events_of(const char *options)
{
    return output_of("gpuscope events t.json --format csv %s | tail -n +2", options);
}

TEST(unknown_use_of_tensor_cores_is_not_a_no)
{
    WRITE_SPANS("t.json", "", KERNEL("sm80_xmma_gemm_bf16_tensor16x8x16", 0, 30),
                KERNEL("ampere_sgemm_128x64_nn", 30, 40), KERNEL("my_gemm", 40, 80),
                KERNEL("saxpy", 80, 200));
    assert_string_equal(view_rows("t.json", "family --columns all",
                                  "family,total_ns,tensor_core_percent,tensor_core_known_percent"),
                        "other,120000,,\ngemm,80000,75.000,50.000\n");
    assert_contains(output_of("gpuscope summary t.json --views family"), "the program's own");
    assert_string_equal(events_of("-f 'family:gemm tensor_core:no' --columns name"),
                        "ampere_sgemm_128x64_nn\n");
}

TEST(occupancy_names_the_limit_that_binds)
{
    /* An SM holds 2,048 threads, 65,536 registers and 228 KiB. */
    WRITE_SPANS("t.json", H100_WITH_LIMITS, KERNEL("a", 0, 1, 0, USING(264, 1024, 32, 0)),
                KERNEL("b", 1, 2, 0, USING(528, 256, 128, 0)),
                KERNEL("c", 2, 3, 0, USING(66, 128, 32, 200000)), KERNEL("d", 3, 4));
    assert_string_equal(events_of("--columns occupancy,waves"),
                        "100.000,1.000\n25.000,2.000\n6.250,0.500\n,\n");
    assert_string_equal(events_of("-f 'occupancy<50' --columns occupancy_limit"),
                        "registers\nshared memory\n");
}

static void write_product(void)
{
    WRITE_SPANS("t.json", H100_WITH_LIMITS, OPERATOR("aten::linear", 0, 20),
                OPERATOR("aten::mm", 1, 19, 0, INPUTS("[1000, 2000], [2000, 4000]", BF16 "," BF16)),
                LAUNCH(2, 3, 1), KERNEL("nvjet_tst_1", 10, 50, 1), LAUNCH(30, 31, 2),
                KERNEL("mine", 50, 60, 2));
}

TEST(a_product_is_held_against_its_gpus_peak)
{
    /* 16 GFLOP take 16,171 ns at 989.4 TFLOP/s. */
    write_product();
    assert_string_equal(view_rows("t.json", "efficiency", "name,flops,bytes,flops_per_s,lost_ns"),
                        "aten::mm,16000000000,28000000,400000000000000,23829\n");
    assert_string_equal(view_rows("t.json", "efficiency --peak-flops 800T", "peak_percent"),
                        "50.000\n");
    /* The GPU's work spans 50 us, and the product is 40 of them. */
    assert_string_equal(view_notes("t.json", "efficiency"),
                        "320.0 TFLOP/s a GPU, idle time included: 32.3% of the H100 SXM's peak. "
                        "80% of the GPU time has a formula.\n");
    assert_contains(view_notes("t.json", "efficiency --peak-flops 800T"),
                    ": 40.0% of the given peak.");
}

TEST(the_operator_that_loses_most_comes_first)
{
    /* At its peak the large product takes 16 of its 20 us, and the small one next to none of 10. */
    WRITE_SPANS("t.json", H100_WITH_LIMITS,
                OPERATOR("aten::mm", 0, 4, 0, INPUTS("[1000, 2000], [2000, 4000]", BF16 "," BF16)),
                OPERATOR("aten::mm", 5, 9, 0, INPUTS("[8, 8], [8, 8]", BF16 "," BF16)),
                LAUNCH(1, 2, 1), LAUNCH(6, 7, 2), KERNEL("nvjet_tst_1", 10, 30, 1),
                KERNEL("nvjet_tst_2", 30, 40, 2));
    assert_string_equal(view_rows("t.json", "efficiency", "gpu_ns"), "10000\n20000\n");
}

static const char *flops_of(const char *name, const char *arguments)
{
    WRITE_SPANS("t.json", "", OPERATOR(name, 0, 9, 0, arguments), LAUNCH(2, 3, 1),
                KERNEL("k", 10, 20, 1));
    return view_rows("t.json", "efficiency", "flops");
}

TEST(convolutions_and_attention_have_formulas)
{
    /* The output is 5 by 5: 2 x 2 x 25 x 108. */
    assert_string_equal(
        flops_of(
            "aten::convolution",
            INPUTS("[2, 3, 9, 9], [4, 3, 3, 3], [], [], [], [], [], [], []", "'float', 'float'")
                VALUES("'', '', '', '[2, 2]', '[1, 1]', '[1, 1]', 'False', '[0, 0]', '1'")),
        "10800\n");
    /* Two products of 2 x 6 x 10 x 10 x 8, and half of that if causal. */
#define HEADS INPUTS("[2, 3, 10, 8], [2, 3, 10, 8], [2, 3, 10, 8], [], []", BF16 "," BF16 "," BF16)
    assert_string_equal(flops_of("aten::_scaled_dot_product_flash_attention",
                                 HEADS VALUES("'', '', '', '0.', 'False'")),
                        "19200\n");
    assert_string_equal(flops_of("aten::_scaled_dot_product_flash_attention",
                                 HEADS VALUES("'', '', '', '0.', 'True'")),
                        "9600\n");
}

TEST(elementwise_operators_count_their_bytes)
{
    /* 400 and 40 bytes are read, and 400 written. */
    flops_of("aten::add", INPUTS("[10, 10], [10]", "'float', 'float'"));
    assert_string_equal(view_rows("t.json", "efficiency", "flops,flops_per_s,bytes,peak_percent"),
                        ",,840,\n");
    assert_string_equal(view_notes("t.json", "efficiency"),
                        "100% of the GPU time has a formula.\n"
                        "This GPU's peaks are unknown; give --peak-flops and --peak-bandwidth.\n");
}

TEST(bus_bandwidth_leaves_out_the_wait)
{
    /* 4 MB in 1 ms, among four ranks: 4 GB/s times 1.5. */
    WRITE_SPANS("t.json", "",
                KERNEL_ON(0, 20, "ncclKernel", 0, 4000, 0, MESSAGE("allreduce", 1000000, 4)),
                KERNEL_ON(1, 20, "ncclKernel", 3000, 4000, 0, MESSAGE("allreduce", 1000000, 4)));
    assert_string_equal(
        output_of("gpuscope summary t.json --views collective --format csv"),
        "collective,group_size,bytes,count,total_ns,wait_ns,bus_bytes_per_s,where,bytes_per_s\nall_"
        "reduce,4,4000000,2,5000000,3000000,6000000000,GPU,4000000000\n");
    assert_string_equal(view_rows("t.json", "collective --gpu 1", "count,wait_ns"), "1,\n");
}

static void write_layers(const char *path, double end_of_last)
{
    WRITE_SPANS(path, "", FRAME("train.py(1): step", 0, 100), FRAME("nn.Module: Layer_0", 1, 20),
                FRAME("nn.Module: Linear_0", 2, 9), LAUNCH(3, 4, 1), LAUNCH(10, 11, 2),
                FRAME("nn.Module: Layer_1", 21, 40), FRAME("nn.Module: Linear_1", 22, 29),
                LAUNCH(23, 24, 3), FRAME("train.py(9): backward", 50, 90),
                (Span){"cpu_op", AUTOGRAD, HOST_PID, OTHER_THREAD, 55, 60},
                (Span){"cuda_runtime", "cudaLaunchKernel", HOST_PID, OTHER_THREAD, 56, 57, 4},
                KERNEL("a", 100, 110, 1), KERNEL("b", 110, 112, 2), KERNEL("c", 200, 300, 4),
                KERNEL("early", 0, 1), KERNEL("a", 112, end_of_last, 3));
}

TEST(the_tree_has_backward_work_under_its_call)
{
    write_layers("t.json", 142);
    assert_string_equal(
        view_rows("t.json", "tree", "name,gpu_ns,self_gpu_ns,depth"),
        "train.py(1): step,142000,0,0\ntrain.py(9): "
        "backward,100000,0,1\nautograd::engine::evaluate_function: "
        "MmBackward0,100000,100000,2\nLayer_1,30000,0,1\nLinear_1,30000,30000,2\nLayer_0,12000,"
        "2000,1\nLinear_0,10000,10000,2\n(outside any call),1000,1000,0\n");
    assert_string_equal(view_rows("t.json", "tree -f Layer_0", "name,gpu_ns"),
                        "train.py(1): step,12000\nLayer_0,12000\nLinear_0,10000\n");
    /* A share is of the roots' 143 us. */
    assert_contains(view_rows("t.json", "tree --columns all", "name,percent"), "Layer_1,20.979\n");
    assert_string_equal(view_notes("t.json", "tree"), "");
}

TEST(numbered_modules_merge_and_unfold)
{
    write_layers("t.json", 142);
    assert_string_equal(view_rows("t.json", "tree --by module --columns all",
                                  "name,count,gpu_ns,least_gpu_ns,most_gpu_ns,slowest"),
                        "(outside any "
                        "module),,101000,,,\nLayer,2,42000,12000,30000,Layer_1\nLinear,2,40000,"
                        "10000,30000,Linear_1\n(each of the 2),,,,,\n");
    assert_contains(view_rows("t.json", "tree --by module --expand", "name,gpu_ns"),
                    "(each of the 2),\nLayer_1,30000\nLayer_0,12000\n");
    write_layers("after.json", 162);
    assert_string_equal(
        output_of("gpuscope diff t.json after.json --views tree --by module --format csv --columns "
                  "name,change_ns,depth"),
        "name,change_ns,depth\nLayer,20000,0\nLinear,20000,1\n(outside any module),0,0\n");
}

TEST(durations_and_gaps_have_percentiles)
{
    WRITE_SPANS("t.json", "", KERNEL("a", 0, 10), KERNEL("a", 11, 31), KERNEL("a", 42, 152));
    assert_string_equal(view_rows("t.json", "kernel --columns p90_ns,p99_ns", "p90_ns,p99_ns"),
                        "92000,108200\n");
    assert_string_equal(events_of("--columns gap"), "\n1000\n11000\n");
    assert_contains(output_of("gpuscope summary t.json --views idle --ascii"), "p99 10.9 us");
}

TEST(work_has_the_thread_and_the_delay_of_its_launch)
{
    /* The clocks are a little apart, so "early" starts before its launch. */
    WRITE_SPANS("t.json", "", LAUNCH(10, 15, 1),
                (Span){"cuda_runtime", "cudaLaunchKernel", HOST_PID, OTHER_THREAD, 20, 25, 2},
                KERNEL_ON(0, 9, "early", 18, 19, 2), KERNEL("late", 40, 50, 1),
                KERNEL("lost", 60, 70));
    assert_string_equal(events_of("--columns name,stream,thread,launch_delay_ns"),
                        "cudaLaunchKernel,,90,\n"
                        "early,9,91,0\n"
                        "cudaLaunchKernel,,91,\n"
                        "late,7,90,30000\n"
                        "lost,7,,\n");
}

TEST(a_gap_begins_when_all_work_of_the_stream_has_ended)
{
    WRITE_SPANS("t.json", "", KERNEL("other", 0, 125), KERNEL_ON(0, 9, "long", 1, 100),
                KERNEL_ON(0, 9, "inside", 10, 20), KERNEL_ON(0, 9, "after", 130, 140),
                KERNEL_ON(0, 9, "beside", 135, 138));
    assert_string_equal(events_of("-f stream:9 --columns name,gap"),
                        "long,\ninside,0\nafter,30000\nbeside,0\n");
}

TEST(a_collective_that_states_nothing_is_read_from_its_range)
{
    /* Each input is 1,000 floats. That of an all-gather is one part of four. */
#define FLOATS INPUTS("[1000]", "'float'")
    WRITE_SPANS("t.json", "'distributedInfo': {'rank': 0, 'world_size': 4, 'pg_count': 1},",
                RANGE("nccl:all_gather", 0, 9, 0, FLOATS), LAUNCH(1, 2, 1),
                RANGE("nccl:all_reduce", 10, 19, 0, FLOATS), LAUNCH(11, 12, 2),
                RANGE("gloo:broadcast", 20, 21, 0, FLOATS), KERNEL("ncclKernel", 30, 38, 1),
                KERNEL("ncclKernel", 40, 44, 2), KERNEL("gemm", 50, 60),
                KERNEL("mine", 60, 62, 0, MESSAGE("reduce_scatter", 500, 2)));
    assert_string_equal(
        view_rows("t.json", "collective --columns all", "collective,where,group_size,bytes"),
        "all_gather,GPU,4,16000\n"
        "all_reduce,GPU,4,4000\n"
        "reduce_scatter,GPU,2,2000\n"
        "broadcast,host,4,4000\n");
    assert_contains(view_rows("t.json", "collective --columns all", "collective,bytes_per_s"),
                    "all_reduce,1000000000\n");
}

TEST(autograd_is_the_backward_phase_unless_a_range_says_otherwise)
{
    WRITE_SPANS("t.json", "", RANGE("forward", 0, 9), LAUNCH(1, 2, 1), LAUNCH(10, 11, 2),
                OPERATOR(AUTOGRAD, 20, 29), LAUNCH(21, 22, 3), RANGE("optimizer", 30, 39),
                OPERATOR(AUTOGRAD, 31, 38), LAUNCH(32, 33, 4), KERNEL("a", 50, 51, 1),
                KERNEL("b", 51, 52, 2), KERNEL("c", 52, 53, 3), KERNEL("d", 53, 54, 4));
    assert_string_equal(events_of("-f kind:kernel --columns name,phase"),
                        "a,forward\nb,\nc,backward\nd,optimizer\n");
}

TEST(only_the_outermost_operator_with_a_formula_has_flops)
{
    /* 2 x 10 x 20 x 40. A scalar has no dtype. */
#define PRODUCT INPUTS("[10, 20], [20, 40]", BF16 "," BF16)
    WRITE_SPANS("t.json", "", OPERATOR("aten::mm", 0, 9, 0, PRODUCT),
                OPERATOR("aten::mm", 1, 8, 0, PRODUCT),
                OPERATOR("mine", 10, 19, 0, INPUTS("[], [4], [4]", "'Scalar', 'float'," BF16)),
                OPERATOR("bare", 20, 29, 0, INPUTS("[]", "'Scalar'")));
    assert_string_equal(events_of("--columns name,dtype,flops"),
                        "aten::mm,bfloat16,16000\naten::mm,bfloat16,\nmine,float32,\nbare,,\n");
}

TEST(a_view_is_not_grouped_by_a_field_that_its_events_lack)
{
    write_product();
    expect_failure(2, "--by grid does not apply to api",
                   "gpuscope summary t.json --views api --by grid");
}

TEST(a_term_that_matches_nothing_says_so)
{
    write_product();
    Outcome outcome = shell("gpuscope summary t.json --views kernel -f famly:gemm");
    assert_contains(outcome.out, "Nothing here matches the filter");
    assert_contains(outcome.errors, "family");
}

TEST(a_bare_number_after_a_name_with_its_unit_is_in_that_unit)
{
    write_json("a.json", "[{'ph': 'X', 'name': 'short', 'pid': 1, 'tid': 1, 'ts': 1, 'dur': 1},"
                         " {'ph': 'X', 'name': 'long', 'pid': 1, 'tid': 1, 'ts': 5, 'dur': 3}]");
    static const char *const terms[] = {"dur_ns>2000", "dur_ns>2us", "dur>0.000002"};
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        assert_string_equal(
            output_of("gpuscope events a.json -f '%s' --columns name --format csv", terms[i]),
            "name\nlong\n");
}

TEST(the_rate_of_a_run_is_over_its_steps)
{
    /* The step takes 200 us, of which the GPU works for 40. */
    WRITE_SPANS("t.json", H100_WITH_LIMITS, RANGE("step 1", 0, 200),
                OPERATOR("aten::mm", 1, 19, 0, INPUTS("[1000, 2000], [2000, 4000]", BF16 "," BF16)),
                LAUNCH(2, 3, 1), KERNEL("nvjet_tst_1", 10, 50, 1));
    assert_contains(view_notes("t.json", "efficiency"),
                    "80.0 TFLOP/s a GPU, idle time included: 8.1%");
    assert_contains(view_rows("t.json", "overview", "name,percent"), "\nMFU,8.086\n");
}

RUN_TESTS(T(a_bare_number_after_a_name_with_its_unit_is_in_that_unit),
          T(unknown_use_of_tensor_cores_is_not_a_no), T(occupancy_names_the_limit_that_binds),
          T(a_product_is_held_against_its_gpus_peak), T(the_operator_that_loses_most_comes_first),
          T(convolutions_and_attention_have_formulas), T(elementwise_operators_count_their_bytes),
          T(bus_bandwidth_leaves_out_the_wait), T(the_tree_has_backward_work_under_its_call),
          T(numbered_modules_merge_and_unfold), T(durations_and_gaps_have_percentiles),
          T(work_has_the_thread_and_the_delay_of_its_launch),
          T(a_gap_begins_when_all_work_of_the_stream_has_ended),
          T(a_collective_that_states_nothing_is_read_from_its_range),
          T(autograd_is_the_backward_phase_unless_a_range_says_otherwise),
          T(only_the_outermost_operator_with_a_formula_has_flops),
          T(a_view_is_not_grouped_by_a_field_that_its_events_lack),
          T(a_term_that_matches_nothing_says_so), T(the_rate_of_a_run_is_over_its_steps))
