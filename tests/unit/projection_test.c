/* Another GPU, another batch size, and the roles of memory. The values are worked out by hand. */
#include "../support/overview.h"
#include "../support/support.h"

#define GEMM "sm90_xmma_gemm_bf16bf16_tensor64x64x16"

/* One piece of work of 1,003 µs, in a step and perhaps an operator. */
static void write_one(const char *step, Span work, const char *operation, const char *shapes)
{
    work.start = 0;
    work.end = 1003;
    work.launch = 1;
    WRITE_SPANS("t.json", H100, RANGE(step, 0, 1), OPERATOR(operation, 0, 1, 0, shapes),
                LAUNCH(0, 0, 1), work);
}

static const char *time_with(const char *options)
{
    return output_of(
        "gpuscope query t.json %s --format csv --sql \"select dur_ns from events where "
        "class is not null\" | tail -1 | cut -d, -f1",
        options);
}

#define PRODUCT(rows, type)                                                                        \
    "'Input Dims': [[" #rows ", 4096], [4096, 2048]], 'Input type': ['" type "', '" type "']"

TEST(work_scales_with_what_bounds_it)
{
    /* All but 3 µs scale. Bandwidth is 3,350 against 4,800 or 5,300, and the best product 794.5
     * against 794.5 or 668.4. */
    static const struct {
        const char *step, *kernel, *arguments, *shapes, *on_h200, *on_mi300x;
    } cases[] = {
        {"step 1", "elementwise_kernel", NULL, NULL, "700917\n", "635075\n"},
        {"step 1", GEMM, NULL, NULL, "1003000\n", "1191659\n"},
        {"step 1", GEMM, NULL, PRODUCT(8192, "c10::BFloat16"), "1003000\n", "1191659\n"},
        {"step 1", GEMM, NULL, PRODUCT(8, "c10::BFloat16"), "700917\n", "635075\n"},
        {"step[DECODE bs=8]", GEMM, NULL, NULL, "700917\n", "635075\n"},
        {"step 1", "ncclDevKernel_AllReduce", NULL, NULL, "1003000\n", "1003000\n"},
        {"step 1", "solve", "'grid': [65, 1, 1], 'block': [1, 1, 1]", NULL, "1003000\n",
         "1003000\n"},
        {"step 1", "solve", "'grid': [66, 1, 1], 'block': [1, 1, 1]", NULL, "700917\n", "635075\n"},
        /* Plain float32 is 66.9 against 67 or 163.4. */
        {"step 1", "ampere_sgemm_128x64", NULL, NULL, "1001507\n", "412425\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_one(cases[i].step, KERNEL(cases[i].kernel, 0, 0, 0, cases[i].arguments), "aten::mm",
                  cases[i].shapes);
        assert_string_equal(time_with("--on-gpu h200"), cases[i].on_h200);
        assert_string_equal(time_with("--on-gpu MI300x"), cases[i].on_mi300x);
        assert_string_equal(time_with("--on-gpu h100"), "1003000\n");
    }
    write_one("step 1", (Span){"gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", 0, 7}, "to", NULL);
    assert_string_equal(time_with("--on-gpu h200"), "1003000\n");
    write_one("step 1", (Span){"gpu_memcpy", "Memcpy DtoD (Device -> Device)", 0, 7}, "to", NULL);
    assert_string_equal(time_with("--on-gpu h200 --what-if '50% Memcpy'"), "350458\n");
    WRITE_SPANS("t.json", H100, LAUNCH(0, 0, 1), KERNEL("elementwise_kernel", 0, 3, 1));
    assert_string_equal(time_with("--on-gpu t4"), "3000\n");
}

TEST(a_prediction_says_what_it_assumes_or_lacks)
{
    write_one("step 1", KERNEL(GEMM, 0, 0), "aten::mm", PRODUCT(8192, "c10::BFloat16"));
    assert_contains(output_of("gpuscope summary t.json --on-gpu v100"),
                    "The V100 SXM2 lacks bfloat16, so those products run as float16.");
    assert_contains(output_of("gpuscope summary t.json --on-gpu a800"),
                    "the A100 SXM4 80GB's stand in");
    assert_string_equal(view_rows("t.json", "device --on-gpu l40s", "name"), "L40S\n");
    write_one("step 1", KERNEL("dgemm", 0, 0), "aten::mm", PRODUCT(8192, "double"));
    expect_failure(1, "products in float64, and the L40S's rate for those is unknown",
                   "gpuscope summary t.json --on-gpu l40s");
    assert_contains(view_rows("t.json", "projection", "gpu,period_ns"), "\nL40S,\n");
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("elementwise_kernel", 0, 1003, 1));
    expect_failure(1, "give them with --peak-flops", "gpuscope summary t.json --on-gpu h200");
    assert_string_equal(time_with("--on-gpu h200 --peak-bandwidth 2400G"), "503000\n");
    expect_failure(1, "--batch FROM:64", "gpuscope summary t.json --batch 64");
    expect_failure(2, "as in 32:64", "gpuscope summary t.json --batch 0");
    expect_failure(2, "cannot be sliced", "gpuscope slice t.json --batch 4");
}

TEST(gpus_are_named_as_people_type_them)
{
    static const char *const names[][2] = {{"h100", "H100 SXM"},
                                           {"H100-SXM5", "H100 SXM"},
                                           {"h100pcie", "H100 PCIe"},
                                           {"NVIDIA H200", "H200"},
                                           {"a100 80gb", "A100 SXM4 80GB"},
                                           {"4090", "RTX 4090"},
                                           {"a10", "A10"},
                                           {"l4", "L4"},
                                           {"MI250 (one GCD)", "MI250"},
                                           {"v100 32G", "V100 SXM2 32GB"}};
    Error error;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(peaks_named(names[i][0], &error)->model, names[i][1]);
    for (size_t i = 0; peaks_at(i); i++)
        assert_ptr_equal(peaks_named(peaks_at(i)->model, &error), peaks_at(i));
    assert_null(peaks_named("a100", &error));
    assert_contains(error.message, "could be A100 SXM4 40GB, A100 SXM4 80GB");
    assert_null(peaks_named("mi300", &error));
    assert_contains(error.message, "nearest names are MI300A, MI300X");
    assert_null(peaks_named(" ", &error));
}

static const char *range_on(const char *gpu)
{
    return output_of(
        "gpuscope query t.json --format csv --sql \"select printf('%%.2f %%.2f', 1.0 * "
        "period_ns / low_ns, 1.0 * high_ns / period_ns) from view_projection where gpu "
        "= '%s'\" | tail -1",
        gpu);
}

TEST(the_range_widens_with_the_distance)
{
    /* 1.35 or 2, and a tenth more for each doubling of the bandwidth: 3,350 to 4,800, 5,300 or 300.
     */
    write_one("step 1", KERNEL("elementwise_kernel", 0, 0), "op", NULL);
    assert_string_equal(range_on("H100 SXM"), "1.00 1.00\n");
    assert_string_equal(range_on("H200"), "1.42 1.42\n");
    assert_string_equal(range_on("MI300X"), "2.13 2.13\n");
    assert_string_equal(range_on("L4"), "2.79 2.79\n");
    WRITE_SPANS("t.json", H100, RANGE("step 1", 0, 900), LAUNCH(0, 0, 1),
                KERNEL("elementwise_kernel", 0, 100, 1));
    assert_string_equal(range_on("B200"), "1.15 1.15\n");
    assert_contains(view_rows("t.json", "projection", "gpu,period_ns"), "\nB200,900000\n");
}

#define MIB(count) ((long long)(count) << 20)

typedef struct {
    Buffer text;
    int at;
    long long allocated;
} Script;

static void add_span(Script *script, const char *category, const char *name, int thread, int start,
                     int length, const char *arguments)
{
    buffer_printf(&script->text,
                  "{'ph': 'X', 'cat': '%s', 'name': '%s', 'pid': %d, 'tid': %d, 'ts': %d, 'dur': "
                  "%d, 'args': {%s}},\n",
                  category, name, thread == 7 ? 0 : HOST_PID, thread, script->at + start, length,
                  arguments);
}

static void add_work(Script *script, const char *category, const char *name, int thread, int start)
{
    ShortText link = format_text("'correlation': %d", script->at + start);
    add_span(script, "cuda_runtime", "cudaLaunchKernel", thread, start, 1, link.text);
    add_span(script, category, name, 7, start + 1, 13, link.text);
}

/* A block's address is its size. */
static void add_block(Script *script, int thread, int time, int mebibytes)
{
    script->allocated += mebibytes * MIB(1);
    buffer_printf(
        &script->text,
        "{'ph': 'i', 'cat': 'cpu_instant_event', 'name': '[memory]', 'pid': %d, 'tid': %d, "
        "'ts': %d, 'args': {'Device Type': 1, 'Device Id': 0, 'Addr': %d, 'Bytes': %lld, "
        "'Total Allocated': %lld}},\n",
        HOST_PID, thread, script->at + time, abs(mebibytes), mebibytes * MIB(1), script->allocated);
}

#define SHAPES(list) "'Input Dims': " list ", 'Input type': ['float', 'float']"

static void add_training_step(Script *script, const char *optimizer)
{
    add_span(script, "cpu_op", "aten::_to_copy", MAIN_THREAD, 10, 20, SHAPES("[[8, 16]]"));
    add_block(script, MAIN_THREAD, 11, 100);
    add_work(script, "gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", MAIN_THREAD, 15);
    add_span(script, "cpu_op", "aten::_to_copy", MAIN_THREAD, 50, 20, SHAPES("[[32, 16]]"));
    add_block(script, MAIN_THREAD, 51, 2048);
    add_work(script, "kernel", "cast_elementwise_kernel", MAIN_THREAD, 55);
    add_span(script, "cpu_op", "aten::linear", MAIN_THREAD, 100, 50, SHAPES("[[8, 16], [32, 16]]"));
    add_block(script, MAIN_THREAD, 101, 1000);
    add_block(script, MAIN_THREAD, 102, 500);
    add_work(script, "kernel", "bias_elementwise_kernel", MAIN_THREAD, 105);
    add_block(script, MAIN_THREAD, 110, -500);
    add_span(script, "cpu_op", "autograd::engine::evaluate_function: MmBackward0", OTHER_THREAD,
             300, 100, "");
    add_block(script, OTHER_THREAD, 301, 2000);
    add_block(script, OTHER_THREAD, 302, 4096);
    add_work(script, "kernel", "backward_elementwise_kernel", OTHER_THREAD, 305);
    static const int freed[] = {2000, 1000, 2048, 100};
    for (int i = 0; i < (int)COUNT_OF(freed); i++)
        add_block(script, OTHER_THREAD, 310 + i, -freed[i]);
    add_span(script, "user_annotation", format_text("Optimizer.step#%s.step", optimizer).text,
             MAIN_THREAD, 500, 50, "");
    add_work(script, "kernel", "update_elementwise_kernel", MAIN_THREAD, 505);
    add_span(script, "user_annotation", "Optimizer.zero_grad#X.zero_grad", MAIN_THREAD, 600, 50,
             "");
    add_block(script, MAIN_THREAD, 601, -4096);
}

static void write_training(const char *path, const char *optimizer, int before)
{
    Script script = {.allocated = MIB(before)};
    buffer_add(&script.text, "{" H100 "'traceEvents': [");
    for (script.at = 1000; script.at <= 3000; script.at += 1000) {
        add_span(&script, "user_annotation", format_text("ProfilerStep#%d", script.at / 1000).text,
                 MAIN_THREAD, 0, 1000, "");
        add_training_step(&script, optimizer);
    }
    buffer_add(&script.text, "{}]}");
    write_json(path, script.text.bytes);
    buffer_free(&script.text);
}

static const char *roles_of(const char *options)
{
    return output_of(
        "gpuscope summary %s --views peak --by role --format csv --columns role,bytes | "
        "awk -F, 'NR > 1 { printf \"%%s %%d,\", $1, $2 / 1048576 }'",
        options);
}

TEST(memory_is_split_by_role)
{
    write_training("t.json", "AdamW", 13000);
    assert_string_equal(roles_of("t.json"),
                        "optimizer 8192,weights 4096,gradients 4096,activations 3048,"
                        "temporary 2000,unknown 712,input 100,");
    assert_string_equal(
        roles_of("t.json -s 1.1ms -e 1.2ms"),
        "optimizer 8192,weights 4096,activations 3048,unknown 712,temporary 500,input 100,");
    assert_contains(view_rows("t.json", "peak", "role,operator,origin"),
                    "optimizer,,(before the recording)\ngradients,autograd");
    write_training("sgd.json", "SGD", 13000);
    assert_contains(roles_of("sgd.json"), "unknown 4808,weights 4096,optimizer 4096,");
    write_training("sgd.json", "SGD", 5000);
    assert_null(strstr(roles_of("sgd.json"), "optimizer"));
    assert_string_equal(
        output_of(
            "gpuscope diff t.json sgd.json --views peak --format csv --columns name,change_bytes "
            "--fail-over 0 | head -4 | tr -d \"'\""),
        "name,change_bytes\npeak,-8388608000\nweights,0\noptimizer,-8589934592\n");
    expect_failure(3, "grew by 56.16%",
                   "gpuscope diff sgd.json t.json --views peak --fail-over 56");
    assert_contains(output_of("gpuscope timeline t.json --width 150"), "optimizer 37%");
}

TEST(what_has_the_batch_grows_with_it)
{
    write_training("t.json", "AdamW", 13000);
    /* The copy of the weights stays, as do the gradients. */
    assert_string_equal(roles_of("t.json --batch 16"),
                        "optimizer 8192,weights 4096,gradients 4096,"
                        "activations 4048,temporary 4000,unknown 712,input 200,");
    /* A kernel of 13 µs has 10 that scale, three times. */
    assert_string_equal(view_rows("t.json", "kernel --batch 24 --sort name", "name,avg_ns"),
                        "backward_elementwise_kernel,33000\nbias_elementwise_kernel,33000\n"
                        "cast_elementwise_kernel,13000\nupdate_elementwise_kernel,13000\n");
    /* Of 81,100 MiB, 1,024 go to the context and 19,144 stay; a sample takes 387.5. */
    assert_string_equal(
        view_rows("t.json", "projection --by batch", "batch,fits"),
        "1,yes\n2,yes\n4,yes\n8,yes\n16,yes\n32,yes\n64,yes\n128,yes\n157,yes\n256,no\n");
    assert_contains(view_rows("t.json", "projection --by batch", "batch,samples_per_s"),
                    "\n16,16000.000\n");
    const char *rows = view_rows("t.json", "projection", "gpu,batch,fits,largest_batch");
    assert_contains(rows, "\nT4,8,no,\n");
    assert_contains(rows, "\nH100 SXM,8,yes,157\n");
    assert_contains(output_of("gpuscope summary t.json --batch 256 --width 300"), "do not fit");
    assert_contains(shell("gpuscope summary t.json --batch 4:8").errors, "shows a batch of 8");
}

TEST(another_batch_has_other_flops)
{
    WRITE_SPANS("t.json", H100, RANGE("step 1", 0, 1003),
                OPERATOR("aten::linear", 0, 3, 0, PRODUCT(8, "c10::BFloat16")),
                OPERATOR("aten::mm", 1, 2, 0, PRODUCT(8, "c10::BFloat16")), LAUNCH(1, 1, 1),
                KERNEL(GEMM, 1, 1004, 1));
    assert_string_equal(view_rows("t.json", "efficiency --batch 16", "flops"), "268435456\n");
    /* It reads the weights once: 8,388,608 elements, and for each sample 6,144 more. */
    assert_string_equal(time_with("--batch 16"), "1008825\n");
}

TEST(a_run_near_the_limit_is_told_what_to_shrink)
{
    write_training("t.json", "AdamW", 13000);
    assert_null(strstr(view_notes("t.json", "peak"), "frees"));
    const char *notes = view_notes("t.json", "peak --on-gpu 'V100 SXM2'");
    assert_contains(
        notes, "Of optimizer: 8-bit state, or sharding it over four GPUs, frees up to 6.0 GiB.");
    assert_contains(notes, "frees about 1.5 GiB.");
    assert_null(strstr(notes, "Of input"));
}

TEST(the_wait_for_the_loader_grows_with_the_batch)
{
    /* The loader's 1,000 µs double. The kernel has no shapes, and 1,000 of its 1,003 µs double. */
    STEPS(5, 2003, RANGE(LOADER, 0, 1000), LAUNCH(1000, 1000, 1),
          KERNEL("elementwise_kernel", 1000, 2003, 1), SYNCHRONIZE(1000, 2003));
    write_steps("t.json", H100);
    assert_string_equal(view_rows("t.json", "step --batch 8:16 --top 1", "period_ns"), "4003000\n");
    assert_contains(view_notes("t.json", "projection --batch 8:16"), "data loader grows");
}

TEST(a_copy_of_another_batch_has_no_size)
{
    write_one(
        "step 1",
        (Span){"gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", 0, 7, .arguments = "'bytes': 4096"},
        "to", NULL);
    assert_string_equal(view_rows("t.json", "memcpy", "count,bytes"), "1,4096\n");
    assert_string_equal(view_rows("t.json", "memcpy --batch 8:16", "count,bytes"), "1,\n");
}

RUN_TESTS(T(work_scales_with_what_bounds_it), T(a_prediction_says_what_it_assumes_or_lacks),
          T(gpus_are_named_as_people_type_them), T(the_range_widens_with_the_distance),
          T(memory_is_split_by_role), T(what_has_the_batch_grows_with_it),
          T(another_batch_has_other_flops), T(a_run_near_the_limit_is_told_what_to_shrink),
          T(the_wait_for_the_loader_grows_with_the_batch), T(a_copy_of_another_batch_has_no_size))
