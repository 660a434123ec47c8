/* Findings on programs that have only kernels, grids, copies and calls. Times are microseconds, and
 * every figure is worked out by hand. */
#include "../support/spans.h"
#include "../support/support.h"

#define A100 "'deviceProperties': [{'id': 0, 'name': 'A100-SXM4-40GB', 'numSms': 100}], "
#define LAUNCHED(grid, block) "'grid': [" #grid ", 1, 1], 'block': [" #block ", 1, 1]"
#define COPY(name, start, end, launch, bytes)                                                      \
    ((Span){"gpu_memcpy", "Memcpy " name, 0, 7, start, end, launch, "'bytes': " #bytes})
#define UPLOAD "HtoD (Pinned -> Device)"
#define DOWNLOAD "DtoH (Device -> Pinned)"

typedef ARRAY(Span) Spans;

/* "name,time,gain in whole percent,basis" of each finding. */
static const char *advice(const char *path)
{
    return strchr(output_of(
                      "gpuscope query %s --format csv --sql \"select name, time_ns / 1000, "
                      "round(gain_percent), gain_basis from view_overview where type = 'finding'\"",
                      path),
                  '\n') +
           1;
}

static void write_and_free(const char *path, Spans *spans)
{
    write_spans(path, A100, spans->items, spans->count);
    ARRAY_FREE(*spans);
}

/* Kernels of a millisecond each that follow each other, all launched at the start. */
static void write_chain(const char *path, const char *const *names, size_t count)
{
    Spans spans = {0};
    for (int i = 0; i < (int)count; i++) {
        ARRAY_PUSH(spans, LAUNCH(i, i + 1, i + 1));
        ARRAY_PUSH(spans, KERNEL(names[i], 10 + 1000 * i, 1010 + 1000 * i, i + 1));
    }
    write_and_free(path, &spans);
}

TEST(a_grid_or_block_that_is_too_small_is_named)
{
    static const char *const cases[][2] = {{LAUNCHED(10, 256), "underfilled GPU,1000,90,at most\n"},
                                           {LAUNCHED(5000, 8), "underfilled GPU,1000,75,at most\n"},
                                           {LAUNCHED(50, 128), "underfilled GPU,1000,50,at most\n"},
                                           {LAUNCHED(51, 128), "dominant kernel,1000,,\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        WRITE_SPANS("t.json", A100, LAUNCH(0, 5, 1), KERNEL("relax", 10, 1010, 1, cases[i][0]));
        assert_string_equal(advice("t.json"), cases[i][1]);
    }
    assert_contains(output_of("gpuscope summary t.json --views overview --format csv"),
                    "`ncu --set full -c 1 -k regex:relax PROGRAM`");
    /* A library's kernel is not the user's to change, and two streams share the GPU on purpose. */
    WRITE_SPANS("t.json", A100, LAUNCH(0, 5, 1),
                KERNEL("cutlass::Kernel", 10, 1010, 1, LAUNCHED(10, 256)));
    assert_string_equal(advice("t.json"), "");
    WRITE_SPANS("t.json", A100, LAUNCH(0, 2, 1), KERNEL("a", 10, 1010, 1, LAUNCHED(10, 256)),
                LAUNCH(3, 5, 2), KERNEL_ON(0, 8, "b", 10, 1010, 2, LAUNCHED(10, 256)));
    assert_null(strstr(advice("t.json"), "underfilled"));
}

TEST(a_kernel_waits_for_the_pages_that_migrate_during_it)
{
    /* Each of the two moves takes 100, and its fault 50. */
    Span page = {"gpu_memcpy",    "Memcpy HtoD (Managed -> Managed)", 0, 9, 200, 300, 0,
                 "'bytes': 65536"};
    Span later = page;
    later.start = 600;
    later.end = 700;
    WRITE_SPANS("t.json", A100, LAUNCH(0, 5, 1), KERNEL("relax", 10, 1010, 1), page, later);
    assert_string_equal(advice("t.json"), "page faults,1000,30,at most\n");
}

static void write_loop(const char *path, bool comes_back)
{
    Spans spans = {0};
    for (int i = 0; i < 12; i++) {
        int at = 100 + 1000 * i;
        ARRAY_PUSH(spans, CALL("cudaMemcpyAsync", 3 * i, 3 * i + 1, 3 * i + 1));
        ARRAY_PUSH(spans, COPY(UPLOAD, at, at + 200, 3 * i + 1, 1000000));
        ARRAY_PUSH(spans, LAUNCH(3 * i + 1, 3 * i + 2, 3 * i + 2));
        ARRAY_PUSH(spans, KERNEL("relax", at + 200, at + 800, 3 * i + 2));
        ARRAY_PUSH(spans, CALL("cudaMemcpyAsync", 3 * i + 2, 3 * i + 3, 3 * i + 3));
        ARRAY_PUSH(spans, comes_back ? COPY(DOWNLOAD, at + 800, at + 1000, 3 * i + 3, 1000000)
                                     : COPY(DOWNLOAD, at + 800, at + 1000, 3 * i + 3, 500000));
    }
    write_and_free(path, &spans);
}

TEST(a_loop_of_one_kernel_has_steps_and_its_copies_are_judged)
{
    /* Steps begin with the kernel, so the first upload is in none: 4,600 of 11,800. */
    write_loop("trips.json", true);
    assert_string_equal(advice("trips.json"), "round trips,4600,39,at most\n");
    assert_contains(output_of("gpuscope info trips.json"), "Steps: 12 (inferred)");
    write_loop("stream.json", false);
    assert_string_equal(advice("stream.json"), "exposed copies,4600,39,at most\n");
    assert_null(strstr(output_of("gpuscope summary stream.json"), "non_blocking"));
}

TEST(only_a_network_is_told_to_lower_its_precision)
{
    /* The A100 has 156 TFLOP/s in TF32, and 312 in 16 bits. */
    write_chain("net.json", (const char *[]){"xmma_gemm_f32f32_tf32f32", "cudnn::pooling"}, 2);
    assert_string_equal(advice("net.json"), "full precision,1000,25,estimate\n");
    write_chain("half.json",
                (const char *[]){"xmma_gemm_bf16bf16_bf16f32_f32_tn", "cudnn::pooling"}, 2);
    assert_string_equal(advice("half.json"), "");
    write_chain("solver.json",
                (const char *[]){"xmma_gemm_f32f32_tf32f32", "ampere_sgemm_128x64_nn"}, 2);
    assert_string_equal(advice("solver.json"), "");
}

TEST(a_softmax_between_two_products_is_attention_unless_it_is_a_loss)
{
    write_chain("eager.json",
                (const char *[]){"nvjet_a", "elementwise_mul", "softmax_warp", "nvjet_b"}, 4);
    assert_string_equal(advice("eager.json"), "unfused attention,2000,50,estimate\n");
    write_chain("loss.json", (const char *[]){"nvjet_a", "softmax_warp", "nll_loss", "nvjet_b"}, 4);
    assert_null(strstr(advice("loss.json"), "attention"));
    write_chain("mlp.json", (const char *[]){"nvjet_a", "gelu", "nvjet_b"}, 3);
    assert_string_equal(advice("mlp.json"), "");
}

/* Five steps of an upload of 1,000 and a kernel of 4,000, with a silence before some. */
static void write_training(const char *path, int silence, bool is_recurring)
{
    Spans spans = {0};
    int at = 0;
    for (int i = 0; i < 5; i++) {
        at += i == 2 || (i && is_recurring) ? silence : 0;
        ARRAY_PUSH(spans, RANGE("step", at, at + 5000));
        ARRAY_PUSH(spans, CALL("cudaMemcpyAsync", at, at + 1, 2 * i + 1));
        ARRAY_PUSH(spans, COPY(UPLOAD, at + 1, at + 1000, 2 * i + 1, 1000000));
        ARRAY_PUSH(spans, LAUNCH(at + 2, at + 3, 2 * i + 2));
        ARRAY_PUSH(spans, KERNEL("cudnn::conv", at + 1000, at + 5000, 2 * i + 2));
        at += 5000;
    }
    write_and_free(path, &spans);
}

TEST(a_silence_before_each_steps_upload_is_the_loader)
{
    write_training("loader.json", 2000, true);
    assert_contains(advice("loader.json"), "starved by input,8000,24,");
    write_training("checkpoint.json", 20000, false);
    assert_contains(advice("checkpoint.json"), "outlier step,");
    assert_null(strstr(advice("checkpoint.json"), "starved"));
}

/* Figures are from simulating the schedule: four stages, eight micro-batches of 6 ms. */
TEST(a_pipeline_has_bubbles_or_a_slow_stage)
{
    assert_string_equal(view_rows("\"$DATA\"/cases/pipeline-balanced", "distributed", "waited_for"),
                        "no\nno\nno\nno\n");
    assert_contains(advice("\"$DATA\"/cases/pipeline-balanced"), ",27,at most\n");
    assert_contains(advice("\"$DATA\"/cases/pipeline-balanced"), "pipeline bubbles,");
    assert_contains(
        output_of(
            "gpuscope summary \"$DATA\"/cases/pipeline-slow-stage --views overview --format csv"),
        "r2 GPU 2 is last");
    /* 115.2 ms become 70.9. */
    assert_contains(advice("\"$DATA\"/cases/pipeline-slow-stage"), ",38,replayed\n");
}

TEST(diff_says_what_became_of_the_first_finding)
{
    write_training("before.json", 2000, true);
    write_training("after.json", 0, true);
    const char *text = output_of("gpuscope diff before.json after.json");
    assert_contains(text, "What moved: starved by input -1.60 ms.");
    assert_contains(text, "starved by input, is gone. Its gain was predicted as 1.60 ms a step "
                          "(24%); the change gained 1.60 ms (24%).");
    /* One step of five lacks the silence, so the mean is 1.6 +- 2.78 * 0.4 ms longer. */
    assert_null(strstr(text, "chance"));
    write_training("once.json", 2000, false);
    assert_contains(output_of("gpuscope diff once.json after.json"),
                    "uncertain by 1.11 ms, so it may be chance");
}

TEST(a_slow_first_step_blames_no_rank_and_can_be_judged_alone)
{
    /* GPU 0 takes 50 ms once, and then GPU 1 takes 1,500 us to its 600 in each step. */
    Spans spans = {0};
    for (int i = 0, at = 0; i < 9; i++) {
        int lengths[] = {i ? 600 : 50000, i ? 1500 : 600};
        int end = at + MAX(lengths[0], lengths[1]) + 500;
        ARRAY_PUSH(spans, RANGE("step", at, end));
        for (int gpu = 0; gpu < 2; gpu++) {
            int launch = 4 * i + 2 * gpu + 1;
            ARRAY_PUSH(spans, LAUNCH(at, at, launch));
            ARRAY_PUSH(spans, KERNEL_ON(gpu, 7, "k", at, at + lengths[gpu], launch));
            ARRAY_PUSH(spans, LAUNCH(at, at, launch + 1));
            ARRAY_PUSH(spans,
                       KERNEL_ON(gpu, 7, "ncclAllReduce", at + lengths[gpu], end, launch + 1));
        }
        at = end;
    }
    write_and_free("ranks.json", &spans);
    assert_contains(output_of("gpuscope summary ranks.json --views overview --format csv"),
                    "GPU 1 is last at 8 of 8");
    for (int i = 0, at = 0; i < 5; at += i++ ? 1000 : 9000) {
        ARRAY_PUSH(spans, RANGE("step", at, at + (i ? 1000 : 9000)));
        ARRAY_PUSH(spans, LAUNCH(at, at, i + 1));
        ARRAY_PUSH(spans, KERNEL("k", at, at + 1000, i + 1));
    }
    write_and_free("cold.json", &spans);
    assert_string_equal(advice("cold.json --step 0"), "host stalls,8000,89,replayed\n");
}

RUN_TESTS(T(a_slow_first_step_blames_no_rank_and_can_be_judged_alone),
          T(a_grid_or_block_that_is_too_small_is_named),
          T(a_kernel_waits_for_the_pages_that_migrate_during_it),
          T(a_loop_of_one_kernel_has_steps_and_its_copies_are_judged),
          T(only_a_network_is_told_to_lower_its_precision),
          T(a_softmax_between_two_products_is_attention_unless_it_is_a_loss),
          T(a_silence_before_each_steps_upload_is_the_loader),
          T(a_pipeline_has_bubbles_or_a_slow_stage), T(diff_says_what_became_of_the_first_finding))
