/* What findings gain, on small runs whose values are worked out by hand. Where a run has no example
 * of it, a replay leaves 1.5 between a kernel and the next, if they were apart. */
#include "../support/overview.h"
#include "../support/support.h"

TEST(a_stall_that_no_event_names_is_removed_by_its_cause)
{
    STEPS(4, 3000, AWAITED("k", 0, 1000));
    write_steps("t.json", "");
    /* Three of the four steps keep 1.5 before their kernel. */
    assert_string_equal(gains("t.json"), "host stalls,1998875,replayed,0% cause:host-stalls\n");
    assert_string_equal(
        view_values("t.json", "step --what-if '25% cause:host-stalls'", "period_ns"),
        "1500000 1500000 1500000 1500000 ");
    assert_contains(words("t.json"),
                    "The GPU loses 2.00 ms a step (67%) in long gaps while the host does "
                    "something else. For 100% of that it is in untraced code of step after "
                    "cudaDeviceSynchronize");
    assert_contains(words("t.json"), "mark the parts of the program with NVTX or ROCTx ranges.\n");
}

TEST(a_stall_is_named_by_its_long_events)
{
    STEPS(4, 5000, FRAME("lib/a.py(1): read", 0, 3000), FRAME("lib/a.py(9): parse", 100, 2900),
          RANGE("log it", 3000, 3600), RANGE("brief", 3600, 4000), AWAITED("k", 4000, 5000));
    write_steps("t.json", "");
    assert_string_equal(gains("t.json"), "host stalls,3600000,replayed,0% "
                                         "^(lib.a.py.1...read|log.it)$ dur>500us\n");
    assert_contains(words("t.json"), "For 75% of that it is in a.py(1): read; and there in "
                                     "a.py(9): parse. Make that faster");
    assert_contains(headline_of("t.json"), "\nhost stalls|−3.60 ms (72%)|Make that faster, or "
                                           "move it to another thread while the GPU works.|0");
    /* The long event explains 3,000 of 4,000, which is less than four fifths. */
    STEPS(4, 5000, RANGE("read", 0, 3000), RANGE("brief", 3000, 3500), RANGE("brief", 3500, 4000),
          AWAITED("k", 4000, 5000));
    write_steps("t.json", "");
    assert_string_equal(gains("t.json"), "host stalls,3998875,replayed,0% cause:host-stalls\n");
}

TEST(all_fixes_together_are_replayed)
{
    STEPS(4, 10000, RANGE(LOADER, 0, 2000), CALL("cudaMalloc", 2000, 3000),
          AWAITED("k", 3000, 10000));
    write_steps("t.json", H100);
    assert_string_equal(rows_of("t.json", "finding", "name,gain_ns"),
                        "starved by input,2000000\nallocator churn,1000000\n");
    assert_string_equal(rows_of("t.json", "figure", "name,time_ns"),
                        "step time,10000000\nwith all fixes,7001125\n");
    assert_contains(words("t.json"), "in cudaMalloc; once a step. Nothing is freed");
    assert_contains(words("t.json"), "Add loader workers; or prefetch.");
    assert_contains(headline_of("t.json"), " · H100 80GB HBM3 · 4 steps of 10.00 ms · GPU busy "
                                           "70%\nstarved by input|−2.00 ms (20%)|");
    assert_true(text_ends(text_of(headline_of("t.json")), "|1"));
}

TEST(a_finding_must_gain_a_twentieth_of_the_step)
{
    STEPS(4, 10000, RANGE(LOADER, 0, 500), CALL("cudaMalloc", 500, 999), AWAITED("k", 999, 10000));
    write_steps("t.json", "");
    assert_string_equal(rows_of("t.json", "finding", "name,gain_ns"), "starved by input,500000\n");
    assert_string_equal(rows_of("t.json", "figure", "time_ns"), "10000000\n9500000\n");
    STEPS(4, 10000, RANGE(LOADER, 0, 400), CALL("cudaMalloc", 400, 700), LAUNCH(700, 700, 2),
          KERNEL("ncclAllReduce", 700, 800, 2), AWAITED("k", 800, 10000));
    write_steps("t.json", "");
    assert_string_equal(rows_of("t.json", "figure", "time_ns"), "10000000\n");
    assert_contains(headline_of("t.json"), "\n||None of ");
}

/* The calls take 3,000 a step, and the GPU is idle for 1,000 of them. */
TEST(a_fix_that_gains_more_than_was_lost_is_narrowed_to_its_cause)
{
    STEPS(4, 6000, CALL("cudaMalloc", 0, 1000), LAUNCH(1000, 1000, 1), KERNEL("a", 1000, 3000, 1),
          CALL("cudaMalloc", 1000, 3000), LAUNCH(3000, 3000, 2),
          KERNEL_ON(0, 8, "b", 3000, 6000, 2), SYNCHRONIZE(3000, 6000));
    write_steps("t.json", "");
    assert_string_equal(gains("t.json"),
                        "allocator churn,1000000,at least,0% cause:allocator-churn\n");
}

TEST(late_launches_gain_the_hosts_time_between_them)
{
    STEPS(4, 200, FRAME("a.py(1): f", 0, 200), LAUNCH(76, 80, 1), KERNEL("a", 80, 100, 1),
          LAUNCH(156, 160, 2), KERNEL("b", 160, 200, 2));
    write_steps("t.json", "");
    assert_contains(words("t.json"),
                    "The GPU loses 140.0 µs a step (70%) in short gaps before late launches; its "
                    "work takes 30.0 µs on average. Recording stacks slows the host; so check "
                    "without. Fuse kernels");
    assert_contains(gains("t.json"), ",replayed,0% launch-overhead\n");
    STEPS(4, 100, CALL("cudaGraphLaunch", 76, 80, 1), KERNEL("a", 80, 100, 1));
    write_steps("t.json", "");
    assert_contains(words("t.json"), "takes 20.0 µs on average. Graphs are replayed already");
}

TEST(gaps_between_kernels_bound_their_gain)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 1, 1), LAUNCH(1, 2, 2), KERNEL("a", 4, 44, 1),
                KERNEL("b", 64, 104, 2));
    assert_string_equal(gains("t.json"), "kernel gaps,20000,at most,\n");
    assert_contains(
        headline_of("t.json"),
        " · 104.0 µs · GPU busy 80%\nkernel gaps|up to −20.0 µs (20%)|Use fewer and larger");
}

/* Of eight steps, the fourth and the last run one more kernel. */
static void write_accumulation(const char *first, const char *second)
{
    for (int i = 0; i < 2; i++) {
        STEPS(3, 1000, AWAITED("k", 0, 1000));
        STEPS(1, 3000 + 400 * i, AWAITED("k", 0, 1000), LAUNCH(1000, 1000, 2),
              KERNEL(i ? second : first, 1000, 3000 + 400 * i, 2));
    }
    write_steps("t.json", "");
}

TEST(steps_that_update_the_weights_are_no_outliers)
{
    write_accumulation("adam_first", "adam_later");
    assert_string_equal(gains("t.json"), "");
    write_accumulation("same", "same");
    assert_string_equal(gains("t.json"), "");
    /* 2,000 and 2,400 more, over eight steps. */
    write_accumulation("one", "another");
    assert_string_equal(gains("t.json"), "outlier step,550000,at most,\n");
    assert_contains(words("t.json"), "Step 7 takes 3.40 ms; 3.4 times the usual 1.00 ms; and is "
                                     "the worst of 2. It computes for longer");
}

TEST(slow_first_steps_are_left_out)
{
    STEPS(1, 9000, AWAITED("k", 0, 1000));
    STEPS(4, 1000, AWAITED("k", 0, 1000));
    write_steps("t.json", "");
    assert_string_equal(rows_of("t.json", "figure", "name,time_ns"), "step time,1000000\n");
    assert_string_equal(words("t.json"), "The first 9.00 ms are warm-up; with the GPU idle for "
                                         "8.00 ms. It is paid once; and all other figures leave it "
                                         "out.\n");
    assert_contains(view_rows("t.json", "overview --step 0", "name,time_ns"),
                    "host stalls,8000000\n");
    STEPS(1, 9000, AWAITED("k", 0, 4500));
    STEPS(4, 1000, AWAITED("k", 0, 1000));
    write_steps("t.json", "");
    assert_contains(words("t.json"), "are slow first steps; as of warm-up or a prefill; with the "
                                     "GPU idle for 4.50 ms.");
}

TEST(the_fix_of_a_call_spares_those_of_start_up)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 1000, 1),
                CALL("cudaMalloc", 1000, 5000), LAUNCH(5000, 5000, 2), KERNEL("b", 5000, 6000, 2),
                CALL("cudaMalloc", 6000, 8000), LAUNCH(8000, 8000, 3), KERNEL("b", 8000, 10000, 3));
    assert_string_equal(rows_of("t.json", "finding", "name,time_ns,gain_ns"),
                        "allocator churn,2000000,1998500\nstart-up,4000000,\n");
    assert_contains(words("t.json"), "while the program warms up; in its first 5.00 ms. For 4.00 "
                                     "ms the host is in cudaMalloc. It is paid once");
}

TEST(the_saving_of_faster_kernels_is_spread_over_all_that_match)
{
    /* Fused, the second saves 1,000. The filter matches 5,000, of which 80% are left. */
    const char *pass = "at::native::elementwise_kernel";
    STEPS(4, 10000, LAUNCH(0, 0, 1), LAUNCH(1, 2, 2), LAUNCH(2, 3, 3), LAUNCH(3, 4, 4),
          LAUNCH(4, 5, 5), KERNEL(pass, 0, 2000, 1), KERNEL(pass, 2000, 4000, 2),
          KERNEL("triton_mine", 4000, 8000, 3), KERNEL(pass, 8000, 9000, 4),
          KERNEL("cudnn::nchwToNhwcKernel", 9000, 10000, 5), SYNCHRONIZE(5, 10000));
    write_steps("t.json", "");
    assert_contains(gains("t.json"), "unfused elementwise,1000000,estimate,80% fusable:yes");
    assert_contains(gains("t.json"), "\nlayout conversion,1000000,at least,0% family:layout nchw");
    assert_contains(words("t.json"), "The GPU spends 4.00 ms a step (40%) in chains");
    assert_contains(words("t.json"), "Other kernels are compiled");
    assert_contains(headline_of("t.json"), "|−1.00 ms (10%)|");
}

TEST(a_fix_may_gain_half_as_much_again_as_was_lost)
{
    /* The GPU idles for a thirtieth of the step, and both calls together take a twentieth. */
    STEPS(4, 30000, CALL("cudaMalloc", 0, 1000), LAUNCH(1000, 1000, 1), KERNEL("a", 1000, 3000, 1),
          CALL("cudaMalloc", 1000, 1500), LAUNCH(1500, 1500, 2),
          KERNEL_ON(0, 8, "b", 1500, 29998, 2), SYNCHRONIZE(1500, 30000));
    write_steps("t.json", "");
    assert_string_equal(rows_of("t.json", "finding", "name,step_ns,gain_ns,gain_basis"),
                        "allocator churn,1000000,1500000,replayed\n");
}

TEST(a_name_stands_for_a_stall_if_it_is_short_and_explains_four_fifths)
{
    STEPS(4, 5000, RANGE("read_it", 0, 3200), RANGE("brief", 3200, 3600),
          RANGE("brief", 3600, 4000), AWAITED("k", 4000, 5000));
    write_steps("t.json", "");
    assert_contains(gains("t.json"), ",0% read_it dur>500us\n");
    /* With " dur>500us", these terms have 44 and 45 characters. */
    STEPS(4, 5000, RANGE("the_first_of_two", 0, 2500), RANGE("and_the_other", 2500, 4000),
          AWAITED("k", 4000, 5000));
    write_steps("t.json", "");
    assert_contains(gains("t.json"), ",0% ^(the_first_of_two|and_the_other)$ dur>500us\n");
    STEPS(4, 5000, RANGE("the_first_of_two_", 0, 2500), RANGE("and_the_other", 2500, 4000),
          AWAITED("k", 4000, 5000));
    write_steps("t.json", "");
    assert_contains(gains("t.json"), ",0% cause:host-stalls\n");
}

TEST(a_term_has_four_names_and_none_below_a_fiftieth_of_the_first)
{
    STEPS(4, 60000, RANGE("a", 0, 50000), RANGE("b", 50000, 51000), RANGE("c", 51000, 51999),
          AWAITED("k", 52000, 60000));
    write_steps("t.json", "");
    assert_contains(gains("t.json"), ",0% ^(a|b)$ dur>500us\n");
    STEPS(4, 20000, RANGE("a", 0, 5000), RANGE("b", 5000, 9000), RANGE("c", 9000, 12000),
          RANGE("d", 12000, 14000), RANGE("e", 14000, 15000), AWAITED("k", 15000, 20000));
    write_steps("t.json", "");
    assert_contains(gains("t.json"), ",0% ^(a|b|c|d)$ dur>500us\n");
}

TEST(a_what_if_is_limited_in_time_only_for_start_up_without_steps)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 1000, 1),
                CALL("cudaStreamCreate", 1000, 5000), LAUNCH(5000, 5000, 2),
                KERNEL("b", 5000, 6000, 2), CALL("cudaMalloc", 6000, 8000), LAUNCH(8000, 8000, 3),
                KERNEL("b", 8000, 10000, 3));
    assert_contains(gains("t.json"), ",0% cudaMalloc end>0.005s\n");
    STEPS(1, 9000, AWAITED("k", 0, 1000));
    STEPS(4, 2000, CALL("cudaMalloc", 0, 1000), AWAITED("k", 1000, 2000));
    write_steps("t.json", "");
    assert_contains(gains("t.json"), ",0% cudaMalloc\n");
}

TEST(a_range_is_blamed_apart_from_the_untraced_code_in_it)
{
    /* The second "work" holds the launch and goes on, so it is no part of the stall. */
    STEPS(4, 9000, RANGE("work", 0, 3000), RANGE("work", 3000, 9000), LAUNCH(4000, 4000, 1),
          KERNEL("k", 4000, 9000, 1));
    write_steps("t.json", "");
    assert_contains(words("t.json"), "For 75% of that it is in work.");
}

/* Allocating loses 400 of 10,000, though its calls take 2,400. The other two causes lose 1,000
 * each. */
TEST(a_narrowed_fix_that_gains_too_little_is_not_among_all_fixes)
{
    STEPS(4, 10000, RANGE(LOADER, 0, 1000), CALL("cuModuleLoadData", 1000, 2000),
          CALL("cudaMalloc", 2000, 2400), LAUNCH(2400, 2400, 1), KERNEL("a", 2400, 4400, 1),
          CALL("cudaMalloc", 2400, 4400), LAUNCH(4400, 4400, 2),
          KERNEL_ON(0, 8, "b", 4400, 10000, 2), SYNCHRONIZE(4400, 10000));
    write_steps("t.json", "");
    assert_string_equal(rows_of("t.json", "finding", "name,gain_ns"),
                        "compilation,1000000\nstarved by input,1000000\n");
    assert_string_equal(rows_of("t.json", "figure", "time_ns"), "10000000\n8000000\n");
}

RUN_TESTS(T(a_stall_that_no_event_names_is_removed_by_its_cause),
          T(a_stall_is_named_by_its_long_events), T(all_fixes_together_are_replayed),
          T(a_finding_must_gain_a_twentieth_of_the_step),
          T(a_fix_that_gains_more_than_was_lost_is_narrowed_to_its_cause),
          T(late_launches_gain_the_hosts_time_between_them),
          T(gaps_between_kernels_bound_their_gain),
          T(steps_that_update_the_weights_are_no_outliers), T(slow_first_steps_are_left_out),
          T(the_fix_of_a_call_spares_those_of_start_up),
          T(the_saving_of_faster_kernels_is_spread_over_all_that_match),
          T(a_fix_may_gain_half_as_much_again_as_was_lost),
          T(a_name_stands_for_a_stall_if_it_is_short_and_explains_four_fifths),
          T(a_term_has_four_names_and_none_below_a_fiftieth_of_the_first),
          T(a_what_if_is_limited_in_time_only_for_start_up_without_steps),
          T(a_range_is_blamed_apart_from_the_untraced_code_in_it),
          T(a_narrowed_fix_that_gains_too_little_is_not_among_all_fixes))
