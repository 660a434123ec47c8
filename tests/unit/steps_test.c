/* The periods of steps, and which of them stand out. Values are worked out by hand. */
#include "../support/spans.h"
#include "../support/support.h"

/* The host launches a step in 100, and waits in the last. The GPU takes `lengths`, back to back. */
static void write_running_ahead(const char *path, const double lengths[5])
{
    Span spans[15];
    double gpu = 50;
    for (int step = 0; step < 5; step++) {
        Span *own = spans + (size_t)3 * step;
        own[0] = LAUNCH(100 * step + 10, 100 * step + 15, step + 1);
        own[1] = KERNEL("gemm", gpu, gpu + lengths[step], step + 1);
        gpu += lengths[step];
        own[2] = RANGE("step", 100 * step, step == 4 ? gpu : 100 * step + 100);
    }
    write_spans(path, "", spans, COUNT_OF(spans));
}

TEST(a_step_lasts_until_its_work_ends)
{
    write_running_ahead("t.json", (const double[]){1000, 1000, 1000, 1000, 1000});
    assert_string_equal(view_values("t.json", "step", "period_ns"),
                        "1050000 1000000 1000000 1000000 1000000 ");
    assert_string_equal(
        view_rows("t.json", "step --step 4 -f nothing", "dur_ns,steps_per_s,outlier"),
        "4650000,1000.000,\n");
    assert_string_equal(findings_of("t.json", ""), "");
    assert_contains(output_of("gpuscope summary t.json --views step --format csv"),
                    "outlier,period_ns\n");
}

TEST(a_slow_period_is_an_outlier_whatever_its_range)
{
    write_running_ahead("t.json", (const double[]){4000, 1000, 3000, 1000, 1000});
    assert_string_equal(view_rows("t.json", "step", "outlier"), "\n\n3.0x\n\n\n");
    assert_string_equal(findings_of("t.json", ""), "outlier step,2000000\nstart-up,0\n");
}

TEST(a_steps_peak_is_that_of_the_chosen_gpu)
{
    WRITE_SPANS("t.json", "", RANGE("step", 0, 100), KERNEL_ON(0, 7, "a", 20, 25),
                KERNEL_ON(1, 7, "b", 20, 25));
    output_of("for gpu in 0 1; do sed -i '2i {\"ph\": \"i\", \"name\": \"[memory]\", \"ts\": 1005, "
              "\"args\": "
              "{\"Device Type\": 1, \"Device Id\": '$gpu', \"Bytes\": 1, \"Total Allocated\": "
              "1'$gpu'}},' t.json; done");
    assert_string_equal(view_rows("t.json", "step", "peak_bytes"), "11\n");
    assert_string_equal(view_rows("t.json", "step --gpu 0", "peak_bytes"), "10\n");
}

enum { REPEATS = 12, KERNELS_IN_EACH = 4 };

/* Four kernels of 10 and a pause of 5, over and over. One of the sixth takes 100 more. */
static void write_repeats(const char *path, const char *last_name, int streams)
{
    const char *const names[KERNELS_IN_EACH] = {"a", "b", "c", last_name};
    Span spans[REPEATS * KERNELS_IN_EACH];
    double time = 0;
    for (int i = 0; i < REPEATS * KERNELS_IN_EACH; i++) {
        int repeat = i / KERNELS_IN_EACH;
        double length = i == 5 * KERNELS_IN_EACH + 1 ? 110 : 10;
        /* Streams that take turns overlap, so that their kernels come in no fixed order. */
        if (i % KERNELS_IN_EACH == 0)
            time += streams == 1 ? 5 : -(repeat % 3) * 11;
        spans[i] = KERNEL_ON(0, 7 + repeat % streams, names[i % KERNELS_IN_EACH], time + 50,
                             time + 50 + length);
        time += length;
    }
    write_spans(path, "", spans, COUNT_OF(spans));
}

TEST(inferred_steps_that_may_be_layers_raise_no_outlier)
{
    write_repeats("layers.json", "softmax", 1);
    write_repeats("steps.json", "fused_adam", 1);
    assert_null(strstr(findings_of("layers.json", ""), "outlier"));
    assert_contains(findings_of("steps.json", ""), "outlier step,100000\n");
}

TEST(streams_that_take_turns_do_not_pair_their_steps)
{
    write_repeats("t.json", "d", 2);
    assert_contains(output_of("gpuscope info t.json --format json"), "\"steps\": 12,");
}

TEST(a_step_is_judged_against_all_that_ran_in_it)
{
    /* Step 1's pageable copy runs behind step 0's kernel, which also fills the time until its own.
     */
    WRITE_SPANS("t.json", "", RANGE("step", 0, 100), LAUNCH(0, 5, 1), KERNEL("a", 10, 1000, 1),
                RANGE("step", 100, 200), CALL("cudaMemcpyAsync", 100, 105, 2),
                (Span){"gpu_memcpy", "Memcpy HtoD (Pageable -> Device)", 0, 8, 200, 600, 2},
                LAUNCH(110, 115, 3), KERNEL("b", 1000, 1200, 3));
    assert_contains(view_rows("t.json", "overview --step 1", "name,time_ns"),
                    "step time,200000\nGPU compute,200000\nother,200000\nGPU idle,0\n");
}

TEST(a_slice_of_a_step_keeps_its_period)
{
    write_running_ahead("t.json", (const double[]){1000, 1000, 1200, 1000, 1000});
    output_of("gpuscope slice t.json --step 2-3 -o a.json && gpuscope slice a.json --to chrome -o "
              "b.json");
    assert_string_equal(view_values("a.json", "step", "period_ns"), "1200000 1000000 ");
    assert_string_equal(view_values("b.json", "step", "period_ns"), "1200000 1000000 ");
}

TEST(without_launches_a_host_that_runs_ahead_has_no_periods)
{
    write_running_ahead("t.json", (const double[]){1000, 1000, 1000, 1000, 1000});
    assert_string_equal(findings_of("t.json", "--no-api"), "");
    assert_string_equal(view_values("t.json", "step --no-api", "period_ns"),
                        "null null null null null ");
    WRITE_SPANS("waits.json", "", RANGE("step", 0, 100), KERNEL("a", 10, 90));
    assert_string_equal(view_values("waits.json", "step", "period_ns"), "100000 ");
}

TEST(a_step_that_began_as_the_recording_ended_does_not_count)
{
    WRITE_SPANS("t.json", "", RANGE("ProfilerStep#1", 0, 1000), LAUNCH(0, 0, 1),
                KERNEL("k", 0, 1000, 1), RANGE("ProfilerStep#2", 1000, 1050));
    assert_string_equal(view_rows("t.json", "step", "period_ns"), "1000000\n\n");
    assert_contains(view_rows("t.json", "overview", "name,time_ns"), "step time,1000000\n");
    /* One in the middle is part of how the program runs. */
    WRITE_SPANS("t.json", "", RANGE("step", 0, 1000), LAUNCH(0, 0, 1), KERNEL("k", 0, 1000, 1),
                RANGE("step", 1000, 1050), RANGE("step", 1050, 1100), LAUNCH(1050, 1050, 2),
                KERNEL("k", 1050, 1100, 2));
    assert_string_equal(view_rows("t.json", "step", "period_ns"), "1000000\n50000\n50000\n");
}

/* Ten iterations, each a kernel of 100 and a pause. A copy of that length comes before them. */
static void write_solver(const char *path, double pause, double upload)
{
    enum { ITERATIONS = 10 };
    Span spans[ITERATIONS + 1] = {{"gpu_memcpy", "Memcpy HtoD", 0, 7, 0, upload}};
    for (int i = 0; i < ITERATIONS; i++)
        spans[i + 1] =
            KERNEL("relax", upload + i * (100 + pause), upload + i * (100 + pause) + 100);
    write_spans(path, "", spans, COUNT_OF(spans));
}

TEST(the_last_inferred_step_does_not_count_if_it_lacks_a_long_pause)
{
    write_solver("t.json", 900, 0);
    assert_contains(view_notes("t.json", "step"),
                    "9 steady steps, inferred from the kernels, of 1.00 ms");
    write_solver("t.json", 10, 0);
    assert_contains(view_notes("t.json", "step"),
                    "10 steps, inferred from the kernels, of 109.0 us");
}

TEST(steps_that_miss_most_of_the_work_are_compared_as_whole_runs)
{
    write_solver("before.json", 0, 1000);
    write_solver("after.json", 0, 1500);
    assert_contains(view_notes("after.json", "step"),
                    "outside them, so the run is judged as a whole");
    assert_contains(view_notes("after.json", "overview"), "outlier step (mark each whole step");
    assert_contains(output_of("gpuscope diff before.json after.json"),
                    "The whole run: 2.00 ms before, 2.50 ms after (+25.0%)");
    assert_int_equal(
        shell("gpuscope diff before.json after.json --views step --fail-over 5").status, 3);
    WRITE_SPANS("none.json", "", KERNEL("relax", 0, 100));
    assert_contains(output_of("gpuscope diff before.json none.json"),
                    "cannot be compared: the run after has no steps");
}

/* Five tokens of a model whose norm is three kernels. Nothing is uploaded, and no range is marked.
 */
static void write_generation(int layers)
{
    static const char *const norm[] = {"pow_kernel", "mean_kernel", "rsqrt_kernel"};
    ARRAY(const char *) names = {0};
    for (int token = 0; token < 5; token++) {
        ARRAY_PUSH(names, "embedding");
        for (int half = 0; half <= 2 * layers; half++) {
            for (size_t i = 0; i < COUNT_OF(norm); i++)
                ARRAY_PUSH(names, norm[i]);
            ARRAY_PUSH(names, half == 2 * layers ? "argmax"
                              : half % 2         ? "silu"
                                                 : "flash_fwd_kernel");
        }
    }
    ARRAY(Span) spans = {0};
    for (size_t i = 0; i < names.count; i++)
        ARRAY_PUSH(spans, KERNEL(names.items[i], 10.0 * i, 10.0 * i + 10));
    write_spans("t.json", "", spans.items, spans.count);
    ARRAY_FREE(spans);
    ARRAY_FREE(names);
}

TEST(what_repeats_is_a_step_if_it_attends_many_times_and_its_layers_are_those_times)
{
    write_generation(4);
    assert_contains(view_notes("t.json", "step"),
                    "5 steps, inferred from the kernels, of 370.0 us");
    assert_contains(view_notes("t.json", "layer"), "4 layers");
}

RUN_TESTS(T(a_step_lasts_until_its_work_ends), T(a_slow_period_is_an_outlier_whatever_its_range),
          T(a_steps_peak_is_that_of_the_chosen_gpu),
          T(inferred_steps_that_may_be_layers_raise_no_outlier),
          T(streams_that_take_turns_do_not_pair_their_steps),
          T(a_step_is_judged_against_all_that_ran_in_it), T(a_slice_of_a_step_keeps_its_period),
          T(without_launches_a_host_that_runs_ahead_has_no_periods),
          T(a_step_that_began_as_the_recording_ended_does_not_count),
          T(the_last_inferred_step_does_not_count_if_it_lacks_a_long_pause),
          T(steps_that_miss_most_of_the_work_are_compared_as_whole_runs),
          T(what_repeats_is_a_step_if_it_attends_many_times_and_its_layers_are_those_times))
