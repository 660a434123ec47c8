/* Findings with their places and gains, the peak view, and the diff of steps, on runs whose values
 * are worked out by hand. */
#include "../support/overview.h"
#include "../support/spans.h"
#include "../support/support.h"
#include "gpuscope/analysis/findings.h"
#include "gpuscope/analysis/prediction.h"

#include <malloc.h>

enum { STEP_COUNT = 6, EVERY_STEP = -1 };

/* Each step does something for a while, launches 10 ms of kernels, and waits for them. */
typedef struct {
    Span prelude; /* its `end` is its length */
    int prelude_step;
    const char *kernel;
    int kernel_count;
    const char *operator_arguments;
} Program;

static void write_program(const char *path, Program program)
{
    static const char *const names[STEP_COUNT] = {"ProfilerStep#0", "ProfilerStep#1",
                                                  "ProfilerStep#2", "ProfilerStep#3",
                                                  "ProfilerStep#4", "ProfilerStep#5"};
    ARRAY(Span) spans = {0};
    double now = 0;
    int id = 0;
    int count = MAX(program.kernel_count, 1);
    for (int step = 0; step < STEP_COUNT; step++) {
        double start = now;
        if (program.prelude.name &&
            (program.prelude_step == step || program.prelude_step == EVERY_STEP)) {
            Span prelude = program.prelude;
            prelude.start = now;
            now = prelude.end = now + program.prelude.end;
            ARRAY_PUSH(spans, prelude);
        }
        for (int i = 0; i < count; i++) {
            id++;
            ARRAY_PUSH(spans,
                       OPERATOR("aten::mm", now + i, now + i + 1, 0, program.operator_arguments));
            ARRAY_PUSH(spans, LAUNCH(now + i, now + i + 0.5, id));
            ARRAY_PUSH(spans, KERNEL(program.kernel ? program.kernel : "mine",
                                     now + 1 + 10000.0 * i / count,
                                     now + 1 + 10000.0 * (i + 1) / count, id));
        }
        ARRAY_PUSH(spans, CALL("cudaDeviceSynchronize", now + count, now + 10002));
        now += 10002;
        ARRAY_PUSH(spans, RANGE(names[step], start, now));
    }
    write_spans(path, H100, spans.items, spans.count);
    ARRAY_FREE(spans);
}

/* "name,gain_ns" of each finding of the program. */
static const char *gains_of(Program program)
{
    write_program("t.json", program);
    return output_of("gpuscope query t.json --format csv --sql \"select name, gain_ns from "
                     "view_overview where type = 'finding'\" | sed 1d");
}

static const char *text_of_findings(void)
{
    return output_of("gpuscope summary t.json --views overview");
}

TEST(a_busy_gpu_gives_no_finding)
{
    assert_string_equal(gains_of((Program){0}), "");
    assert_string_equal(
        gains_of((Program){.kernel = "sm90_xmma_gemm_bf16_tensor64x64x16", .kernel_count = 10}),
        "");
}

TEST(lost_time_goes_to_its_most_specific_cause)
{
    assert_string_equal(gains_of((Program){FRAME("data.py(3): read_shard", 0, 5000), EVERY_STEP}),
                        "host stalls,5000000\n");
    assert_contains(text_of_findings(), "Where: data.py(3): read_shard");
    assert_string_equal(
        gains_of((Program){RANGE("enumerate(DataLoader)#next", 0, 5000), EVERY_STEP}),
        "starved by input,5000000\n");
    assert_string_equal(gains_of((Program){CALL("cudaMalloc", 0, 5000), EVERY_STEP}),
                        "allocator churn,5000000\n");
    assert_string_equal(gains_of((Program){OPERATOR("entire_frame_compile", 0, 60000), 3}),
                        "compilation,10000000\n");
}

TEST(a_stall_in_one_step_is_that_steps)
{
    /* The GPU idles for the 60,000, and for 1 before it. That is a sixth of it for each step. */
    assert_string_equal(gains_of((Program){FRAME("train.py(7): save", 0, 60000), 3}),
                        "outlier step,10000167\n");
    assert_contains(text_of_findings(), "in train.py(7): save");
}

TEST(warm_up_is_kept_out_of_the_other_findings)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 1, 1), KERNEL("first", 2, 1000, 1),
                CALL("cudaFree", 1001, 500000), LAUNCH(500000, 500001, 2),
                KERNEL("second", 500002, 600000, 2));
    assert_string_equal(findings_of("t.json", ""), "start-up,499002000\n");
}

TEST(the_what_if_of_a_finding_repeats_its_gain)
{
    gains_of((Program){FRAME("data.py(3): read_shard", 0, 5000), EVERY_STEP});
    assert_contains(output_of("gpuscope summary t.json --views step --what-if \"$(gpuscope query "
                              "t.json --sql 'select what_if from view_overview' --format json | "
                              "sed -n 's/.*\"what_if\": \"\\(.*\\)\".*/\\1/p' | tr -d '\\\\')\""),
                    "a step takes 10.00 ms in place of 15.00 ms");
}

TEST(waits_that_drain_the_gpu_are_synchronization)
{
    ARRAY(Span) spans = {0};
    for (int i = 0; i < 50; i++) {
        double now = 200.0 * i;
        ARRAY_PUSH(spans, LAUNCH(now, now + 1, i + 1));
        ARRAY_PUSH(spans, KERNEL(i % 7 ? "a" : "b", now + 2, now + 149, i + 1));
        ARRAY_PUSH(spans, OPERATOR("aten::item", now + 2, now + 151));
        ARRAY_PUSH(spans, CALL("cudaStreamSynchronize", now + 3, now + 150));
    }
    write_spans("t.json", "", spans.items, spans.count);
    ARRAY_FREE(spans);
    assert_true(text_starts(text_of(findings_of("t.json", "")), "synchronization,"));
    assert_null(strstr(findings_of("t.json", ""), "launch-bound"));
    assert_contains(text_of_findings(), "most of all in aten::item");
}

TEST(slow_kernels_gain_what_such_a_gpu_reaches)
{
    /* Without shapes: 0.75 x 66.9 TFLOP/s over 0.75 x 794.5 / 989.4 x 494.7 leaves 17%. */
    assert_string_equal(gains_of((Program){.kernel = "ampere_sgemm_128x64_nn"}),
                        "no tensor cores,8300000\n");
    /* 2 x 10,001 x 10,000 x 10,000 at 0.6 x 989.4 TFLOP/s take 3.37 ms. */
    Program odd = {.kernel = "cutlass_tensorop_bf16_s1688gemm",
                   .operator_arguments = "'Input Dims': [[10000, 10000], [10000, 10001]], 'Input "
                                         "type': ['c10::BFloat16', 'c10::BFloat16']"};
    assert_string_equal(gains_of(odd), "misaligned shapes,6600000\n");
    assert_contains(text_of_findings(), "Pad it to 10008");
    assert_string_equal(
        gains_of((Program){.kernel = "cutlass_80_tensorop_d884gemm_64x64_nn_align1"}), "");
    assert_true(text_starts(text_of(gains_of((Program){.kernel = "cudnn::nchwToNhwcKernel"})),
                            "layout conversion,"));
    /* Of 60 equal kernels in a chain, 59 need not read half of their bytes: 51% is left. */
    assert_string_equal(
        gains_of((Program){.kernel = "at::native::elementwise_kernel", .kernel_count = 10}),
        "unfused elementwise,4900000\n");
}

static void write_allocations(void)
{
    Buffer text = {0};
    buffer_add(
        &text,
        "[{'ph': 'X', 'cat': 'kernel', 'name': 'k', 'ts': 1000, 'dur': 1, 'pid': 0, 'tid': 7}");
    long long total = 5 << 20;
    for (int step = 0; step < 4; step++) {
        int now = 1000 + 100 * step;
        static const struct {
            const char *category, *name;
            int start, length;
        } spans[] = {{"user_annotation", "step", 0, 100},
                     {"python_function", "a.py(1): keep", 10, 10},
                     {"cpu_op", "aten::mm", 11, 5},
                     {"cpu_op", "aten::cat", 30, 5},
                     {"cpu_op", "aten::relu", 50, 5}};
        for (size_t i = 0; i < COUNT_OF(spans); i++)
            buffer_printf(
                &text,
                ",{'ph': 'X', 'cat': '%s', 'name': '%s', 'ts': %d, 'dur': %d, 'pid': 9, 'tid': 9}",
                spans[i].category, spans[i].name, now + spans[i].start, spans[i].length);
        const int changes[][3] = {{12, 2 << 20, 100 + step}, {31, 1000, 1}, {51, -1000, 1}};
        for (size_t i = 0; i < COUNT_OF(changes); i++) {
            total += changes[i][1];
            buffer_printf(
                &text,
                ",{'ph': 'i', 'name': '[memory]', 'ts': %d, 'pid': 9, 'tid': 9, 'args': {'Device "
                "Type': 1, 'Device Id': 0, 'Bytes': %d, 'Addr': %d, 'Total Allocated': %lld}}",
                now + changes[i][0], changes[i][1], changes[i][2], total);
        }
    }
    buffer_add(&text, "]");
    write_json("t.json", text.bytes);
    buffer_free(&text);
}

TEST(frees_go_to_whoever_allocated)
{
    write_allocations();
    assert_string_equal(view_rows("t.json", "memory", "name,net_bytes"),
                        "GPU 0 memory,8388608\naten::mm,8388608\naten::cat,0\n");
    assert_string_equal(view_rows("t.json", "peak", "origin,operator,bytes,count"),
                        "a.py(1): keep,aten::mm,8388608,4\n(before the "
                        "recording),,5242880,\nstep,aten::cat,1000,1\n");
    assert_string_equal(view_rows("t.json", "peak -e 150us", "bytes"), "5242880\n4194304\n1000\n");
    assert_contains(text_of_findings(), "grows by 2.0 MiB in each of 3 steps");
    assert_contains(text_of_findings(), "Where: a.py(1): keep");
}

TEST(diff_sees_a_step_that_only_idles_more)
{
    write_program("before.json", (Program){0});
    write_program("after.json", (Program){RANGE("wait", 0, 5000), EVERY_STEP});
    assert_true(
        text_starts(text_of(output_of("gpuscope diff before.json after.json --fail-over 5")),
                    "Step time: 10.00 ms before, 15.00 ms after (+50.0%): idle +5.00 ms."));
    assert_int_equal(
        shell("gpuscope diff before.json after.json --views step --fail-over 5").status, 3);
    write_program("noisy.json", (Program){RANGE("wait", 0, 3000), 2});
    assert_contains(output_of("gpuscope diff before.json noisy.json"),
                    "uncertain by 1.29 ms, so it may be chance");
}

static size_t memory_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void analyse(const SelectedRun *run)
{

    Findings findings = findings_collect(&run->selection, NULL, (GivenPeaks){0});
    CriticalPath path = critical_path_find(&run->selection);
    findings_free(&findings);
    critical_path_free(&path);
    AUTO(buffer_free) Buffer title = {0};
    Subset unindexed = subset_of_everything(run->selection.catalog);
    headline_add(&title, &unindexed);
    Error error;
    prediction_free(prediction_new(&run->recording,
                                   &(PredictionRequest){{(char *[]){"0% cause:host-stalls"}, 1}},
                                   NULL, &error));
}

/* The allocator keeps some freed blocks, so the heap may grow for a while; with a leak it always
 * does. */
TEST(an_analysis_leaves_no_memory_behind)
{
    enum { MOST_ROUNDS = 50, REPEATS = 20 };
    STEPS(3, 4000, RANGE("think", 0, 2000), CALL("cudaMalloc", 2000, 3000),
          AWAITED("k", 3000, 4000));
    write_steps("t.json", "");
    SelectedRun run;
    open_selected(&run, "t.json", EVERYTHING);
    run.recording.jobs = run.recording.trace.jobs = 1;
    bool grows = true;
    for (int round = 0; round < MOST_ROUNDS && grows; round++) {
        size_t before = memory_in_use();
        for (int i = 0; i < REPEATS; i++)
            analyse(&run);
        grows = memory_in_use() > before;
    }
    assert_false(grows);
    close_selected(&run);
}

RUN_TESTS(T(a_busy_gpu_gives_no_finding), T(lost_time_goes_to_its_most_specific_cause),
          T(a_stall_in_one_step_is_that_steps), T(warm_up_is_kept_out_of_the_other_findings),
          T(the_what_if_of_a_finding_repeats_its_gain),
          T(waits_that_drain_the_gpu_are_synchronization),
          T(slow_kernels_gain_what_such_a_gpu_reaches), T(frees_go_to_whoever_allocated),
          T(diff_sees_a_step_that_only_idles_more), T(an_analysis_leaves_no_memory_behind))
