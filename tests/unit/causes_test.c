/* Which cause each moment of a GPU gets, on small runs whose values are worked out by hand. */
#include "../support/entries.h"
#include "../support/overview.h"
#include "../support/support.h"

#define COPY(name, ...) ((Span){"gpu_memcpy", name, 0, 7, __VA_ARGS__})

static const char *step_periods(void)
{
    return view_values("t.json", "step", "period_ns");
}

TEST(work_queued_before_the_recording_is_neither_start_up_nor_idle_time)
{
    WRITE_SPANS("t.json", "", RANGE("step", 0, 100), LAUNCH(10, 14, 1), KERNEL("k", 5000, 6000, 1),
                RANGE("step", 100, 200), LAUNCH(110, 114, 2), KERNEL("k", 6000, 7000, 2),
                RANGE("step", 200, 300), LAUNCH(210, 214, 3), KERNEL("k", 7000, 8000, 3));
    Range all = {0, 8 * MILLISECOND};
    assert_string_equal(step_periods(), "1000000 1000000 1000000 ");
    assert_string_equal(findings_of("t.json", ""), "");
    assert_string_equal(entries(), "");
    assert_string_equal(entries_in(periods_of_run, EVERYTHING, all), "");
    assert_contains(entries_in(periods_of_timeline, EVERYTHING, all), "14-5000 earlier work\n");
    assert_string_equal(view_rows("t.json", "critical -s 0", "name,time_ns"), "k,3000000\n");
    WRITE_SPANS("t.json", "", RANGE("step", 0, 100), LAUNCH(0, 0, 1), KERNEL("k", 5000, 6000, 1),
                RANGE("step", 100, 200), LAUNCH(110, 114, 2), KERNEL("k", 6000, 8000, 2));
    assert_string_equal(entries_in(periods_of_timeline, EVERYTHING, all), "0-5000 earlier work\n");
}

TEST(the_hosts_time_before_the_first_kernel_counts)
{
    WRITE_SPANS("t.json", "", RANGE("step", 0, 3000), RANGE("prepare", 0, 2000),
                LAUNCH(2000, 2004, 1), KERNEL("k", 2010, 3000, 1), RANGE("step", 3000, 6000),
                LAUNCH(3001, 3004, 2), KERNEL("k", 3010, 6000, 2));
    assert_string_equal(step_periods(), "3000000 3000000 ");
    assert_string_equal(entries(), "0-2000 host stalls in prepare\n"
                                   "2000-2004 host stalls in cudaLaunchKernel\n"
                                   "2004-2010 host stalls within step\n"
                                   "3000-3010 launch-bound\n");
    assert_true(text_starts(text_of(entries_in(periods_of_run, EVERYTHING, ALL_TIME)), "0-2000 "));
}

/* The host leads by 1,910 when the first step finishes, so its delay of 510 never comes again. */
TEST(the_first_delay_of_a_host_that_runs_ahead_is_start_up)
{
    WRITE_SPANS("t.json", "", RANGE("step", 0, 600), LAUNCH(500, 504, 1), KERNEL("k", 510, 2510, 1),
                RANGE("step", 600, 1200), LAUNCH(1100, 1104, 2), KERNEL("k", 2510, 4510, 2));
    assert_string_equal(entries(), "0-510 start-up\n");
    /* A lead of 510 would only just hide it. */
    WRITE_SPANS("t.json", "", RANGE("step", 0, 2000), LAUNCH(500, 504, 1),
                KERNEL("k", 510, 2510, 1), RANGE("step", 2000, 4000), LAUNCH(2500, 2504, 2),
                KERNEL("k", 2510, 4510, 2));
    assert_string_equal(entries(), "0-510 launch-bound\n");
}

TEST(the_host_is_late_after_the_last_work_only_while_a_step_goes_on)
{
    WRITE_SPANS("t.json", "", RANGE("step", 0, 3000), LAUNCH(0, 4, 1), KERNEL("k", 0, 3000, 1),
                RANGE("step", 3000, 6000), LAUNCH(3000, 3004, 2), KERNEL("k", 3000, 4000, 2),
                RANGE("log", 4000, 6000), RANGE("afterwards", 6000, 9000));
    assert_string_equal(entries_in(periods_of_run, EVERYTHING, (Range){0, 9 * MILLISECOND}),
                        "4000-6000 host stalls in log\n6000-9000 unexplained idle\n");
}

TEST(an_autograd_thread_works_for_the_range_that_waits_for_it)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("forward", 4, 1000, 1),
                RANGE("gradients", 100, 5000), OPERATOR("aten::ones_like", 1200, 2500),
                ELSEWHERE("cpu_op", "autograd::engine::evaluate_function: MmBackward0", 3000, 4000),
                ELSEWHERE("cuda_runtime", "cudaLaunchKernel", 3000, 3004, 2),
                KERNEL("backward", 3004, 4000, 2));
    assert_string_equal(entries(), "1000-1200 host stalls within gradients\n"
                                   "1200-2500 host stalls in aten::ones_like\n"
                                   "2500-3000 host stalls within gradients\n"
                                   "3000-3004 host stalls in cudaLaunchKernel\n");
    assert_string_equal(view_rows("t.json", "kernel -f in:gradients", "name"), "backward\n");
    assert_contains(output_of("gpuscope summary t.json --views idle --width 200"),
                    "gradients › aten::ones_like");
}

/* The GPU runs from 4 to 100, and again when a launch has ended at `launched`. */
#define WRITE_GAP(launched, ...)                                                                   \
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("k", 4, 100, 1),                             \
                LAUNCH(launched, launched, 2), KERNEL("k", launched, (launched) + 100, 2),         \
                __VA_ARGS__)

TEST(a_delay_is_a_stall_from_a_millisecond_that_no_cause_names)
{
    WRITE_GAP(1100, RANGE("think", 100, 1100));
    assert_string_equal(entries(), "100-1100 host stalls in think\n");
    WRITE_GAP(1099, RANGE("think", 100, 1099));
    assert_string_equal(entries(), "100-1099 launch-bound\n");
    WRITE_GAP(1100, CALL("cudaMalloc", 500, 501));
    assert_string_equal(entries(), "100-500 launch-bound\n500-501 allocator churn in cudaMalloc\n"
                                   "501-1100 launch-bound\n");
    WRITE_GAP(1700, OPERATOR("entire_frame_compile", 100, 700),
              OPERATOR("backend_compile", 200, 600));
    assert_string_equal(entries(),
                        "100-700 compilation in entire_frame_compile\n700-1700 host stalls\n");
}

TEST(a_stall_is_in_the_outermost_event_that_is_part_of_it)
{
    /* What launches nothing may have begun long before. */
    WRITE_GAP(2100, RANGE("outer", 10, 1500), RANGE("inner", 200, 300));
    assert_string_equal(entries(), "100-1500 host stalls in outer\n1500-2100 host stalls\n");
    /* What holds the launch must lie in the gap for four fifths of its time: 2,000 of 2,500. */
    WRITE_GAP(2100, RANGE("outer", 100, 2600), RANGE("inner", 100, 2000));
    assert_string_equal(entries(), "100-2100 host stalls in outer\n");
    WRITE_GAP(2100, RANGE("outer", 100, 2601), RANGE("inner", 100, 2000));
    assert_string_equal(entries(),
                        "100-2000 host stalls in inner\n2000-2100 host stalls within outer\n");
}

TEST(where_named_events_overlap_the_earlier_cause_has_the_time)
{
    WRITE_GAP(1000, RANGE(LOADER, 50, 900), OPERATOR("entire_frame_compile", 200, 300),
              OPERATOR("backend_compile", 220, 280), CALL("cudaMalloc", 400, 500),
              OPERATOR("backend_compile", 800, 900), CALL("cudaMalloc", 900, 1000));
    assert_string_equal(entries(), "100-200 starved by input in " LOADER "\n"
                                   "200-300 compilation in entire_frame_compile\n"
                                   "300-800 starved by input in " LOADER "\n"
                                   "800-900 compilation in backend_compile\n"
                                   "900-1000 allocator churn in cudaMalloc\n");
}

TEST(a_thread_that_launches_nothing_delays_the_gpu_only_by_communicating)
{
    WRITE_GAP(1000, ELSEWHERE("cuda_runtime", "cudaMalloc", 100, 300),
              ELSEWHERE("user_annotation", LOADER, 300, 500),
              ELSEWHERE("cuda_runtime", "cudaDeviceSynchronize", 500, 600),
              ELSEWHERE("user_annotation", "gloo:all_reduce", 600, 1000));
    assert_string_equal(
        entries(), "100-600 launch-bound\n600-1000 exposed communication in gloo:all_reduce\n");
    WRITE_GAP(1000, ELSEWHERE("cuda_runtime", "cudaMalloc", 100, 300),
              ELSEWHERE("cuda_runtime", "cudaLaunchKernel", 10, 14, 3),
              KERNEL_ON(0, 8, "k", 14, 20, 3));
    assert_string_equal(entries(),
                        "100-300 allocator churn in cudaMalloc\n300-1000 launch-bound\n");
}

TEST(a_gap_after_a_launch_in_time_is_the_gpus_own_below_30_microseconds)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 1, 1), LAUNCH(1, 2, 2), LAUNCH(2, 3, 3),
                LAUNCH(300, 304, 4), LAUNCH(401, 405, 5), LAUNCH(501, 505, 6), LAUNCH(601, 605, 7),
                KERNEL("a", 4, 100, 1), KERNEL("b", 129, 200, 2), KERNEL("c", 230, 300, 3),
                KERNEL("d", 310, 400, 4), KERNEL("e", 410, 500, 5), KERNEL("f", 534, 600, 6),
                KERNEL("g", 635, 700, 7));
    assert_string_equal(entries(), "100-129 kernel gaps\n200-230 unexplained idle\n"
                                   "300-310 kernel gaps\n400-410 launch-bound\n"
                                   "500-534 launch-bound\n"
                                   "600-605 launch-bound\n605-635 unexplained idle\n");
}

TEST(a_gpu_waits_for_another_that_runs_just_before_it_goes_on)
{
    static const double ends[] = {195, 171, 170};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        WRITE_SPANS("t.json", "", LAUNCH(0, 1, 1), LAUNCH(1, 2, 2), LAUNCH(2, 3, 3),
                    KERNEL("a", 4, 100, 1), KERNEL_ON(1, 7, "b", 4, ends[i], 2),
                    KERNEL("c", 200, 300, 3));
        assert_string_equal(entries(), ends[i] > 170 ? "100-200 waiting for a GPU\n"
                                                     : "100-200 unexplained idle\n");
    }
    /* The later GPU waits for the earlier just as well: 100 of two GPUs' time. */
    WRITE_SPANS("t.json", "", LAUNCH(0, 1, 1), LAUNCH(1, 2, 2), LAUNCH(2, 3, 3),
                KERNEL_ON(1, 7, "a", 4, 100, 1), KERNEL("b", 4, 300, 2),
                KERNEL_ON(1, 7, "c", 200, 300, 3));
    assert_string_equal(findings_of("t.json", ""), "waiting for a GPU,50000\n");
}

/* The GPU works for 100 during the wait. Without it, that much lateness would have been hidden. */
TEST(synchronization_costs_the_lead_that_the_host_gave_up)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 104, 1),
                OPERATOR("aten::item", 4, 110), OPERATOR("aten::_local_scalar_dense", 4, 108),
                SYNCHRONIZE(4, 106), LAUNCH(160, 164, 2), KERNEL("b", 164, 174, 2),
                LAUNCH(230, 234, 3), KERNEL("c", 234, 244, 3), LAUNCH(300, 304, 4),
                KERNEL("d", 304, 314, 4));
    assert_string_equal(entries(), "104-110 synchronization in aten::item\n"
                                   "110-164 synchronization in aten::item\n"
                                   "174-214 synchronization in aten::item\n"
                                   "214-234 launch-bound\n244-304 launch-bound\n");
}

TEST(the_leads_of_several_waits_add_up)
{
    /* The waits give up 100 and 50. The first gap uses 20 of that, and the second the rest. */
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 104, 1), SYNCHRONIZE(4, 104),
                LAUNCH(120, 124, 2), KERNEL("b", 124, 174, 2),
                CALL("cudaStreamSynchronize", 124, 174), LAUNCH(500, 504, 3),
                KERNEL("c", 504, 514, 3));
    assert_string_equal(entries(), "104-124 synchronization in cudaDeviceSynchronize\n"
                                   "174-304 synchronization in cudaStreamSynchronize\n"
                                   "304-504 launch-bound\n");
}

/* A wait that gives up 500, so many kernels without a gap, maybe a wait of 1, and a gap of 100. */
static const char *entries_after_kernels(int count, bool waits_again)
{
    ARRAY(Span) spans = {0};
    ARRAY_PUSH(spans, LAUNCH(0, 0, 1));
    /* In a network, one kernel that repeats is no loop of steps. */
    ARRAY_PUSH(spans, KERNEL("softmax", 0, 500, 1));
    ARRAY_PUSH(spans, SYNCHRONIZE(0, 500));
    for (int i = 0; i <= count; i++) {
        double at = 500 + 2 * i + (i == count ? 100 : 0);
        ARRAY_PUSH(spans, LAUNCH(at, at, i + 2));
        ARRAY_PUSH(spans, KERNEL("k", at, at + 2, i + 2));
    }
    if (waits_again)
        ARRAY_PUSH(spans, SYNCHRONIZE(499 + 2 * count, 500 + 2 * count));
    write_spans("t.json", "", spans.items, spans.count);
    ARRAY_FREE(spans);
    return entries_in(periods_of_run, EVERYTHING, ALL_TIME);
}

TEST(no_lead_outlasts_a_full_queue_of_launches)
{
    assert_string_equal(entries_after_kernels(1024, false),
                        "2548-2648 synchronization in cudaDeviceSynchronize\n");
    assert_string_equal(entries_after_kernels(1025, false), "2550-2650 launch-bound\n");
    assert_string_equal(entries_after_kernels(1024, true),
                        "2548-2648 synchronization in cudaDeviceSynchronize\n");
    assert_string_equal(entries_after_kernels(1025, true),
                        "2550-2551 synchronization in cudaDeviceSynchronize\n"
                        "2551-2650 launch-bound\n");
}

static const char *entries_of_copy(const char *name, const char *bytes)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("k", 4, 100, 1),
                CALL("cudaMemcpyAsync", 100, 400, 2), COPY(name, 300, 400, 2, bytes));
    return entries();
}

TEST(a_pageable_copy_is_a_transfer_above_64_kib_and_else_a_wait)
{
    assert_string_equal(entries_of_copy("Memcpy HtoD (Pageable -> Device)", "'bytes': 65537"),
                        "100-300 blocking copies in cudaMemcpyAsync\n300-400 blocking copies\n");
    assert_string_equal(entries_of_copy("Memcpy HtoD (Pageable -> Device)", NULL),
                        "100-300 blocking copies in cudaMemcpyAsync\n300-400 blocking copies\n");
    assert_string_equal(entries_of_copy("Memcpy DtoH (Device -> Pageable)", "'bytes': 65536"),
                        "100-300 synchronization in cudaMemcpyAsync\n");
    assert_string_equal(entries_of_copy("Memcpy HtoD (Pinned -> Device)", "'bytes': 65537"),
                        "100-300 launch-bound\n300-400 exposed copies\n");
}

TEST(computation_hides_communication_and_both_hide_copies)
{
    WRITE_SPANS("t.json", "", COPY("Memcpy HtoD (Pageable -> Device)", 0, 700),
                KERNEL_ON(0, 8, "ncclAllReduce", 100, 600), KERNEL_ON(0, 9, "k", 200, 300));
    assert_string_equal(entries(), "0-100 blocking copies\n100-200 exposed communication\n"
                                   "300-600 exposed communication\n600-700 blocking copies\n");
}

TEST(without_calls_only_named_ranges_explain_a_gap)
{
    WRITE_SPANS("t.json", "", KERNEL("a", 0, 100), RANGE("think", 100, 2000),
                RANGE(LOADER, 2000, 3000), KERNEL("b", 3500, 3600));
    assert_string_equal(entries(), "100-2000 unexplained idle\n"
                                   "2000-3000 starved by input in " LOADER "\n"
                                   "3000-3500 unexplained idle\n");
}

TEST(a_gap_that_a_filter_makes_is_not_the_hosts)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("kept", 4, 100, 1), LAUNCH(10, 14, 2),
                KERNEL("hidden", 100, 200, 2), LAUNCH(20, 24, 3), KERNEL("kept", 200, 300, 3),
                LAUNCH(396, 400, 4), KERNEL("kept", 400, 500, 4));
    assert_string_equal(entries_in(periods_to_judge, (Criteria){"kept", NO_TIME}, ALL_TIME),
                        "100-200 unselected work\n300-400 launch-bound\n");
}

/* The cause of a gap from 100 before a kernel, which the host spends in one event. */
static bool is_start_up(Span delay, const char *kernel, double run_end)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("first", 0, 100, 1), delay,
                LAUNCH(delay.end, delay.end, 2), KERNEL(kernel, delay.end, run_end, 2));
    return strstr(entries(), "start-up");
}

TEST(start_up_ends_with_the_last_cold_gap_before_a_first_use)
{
    assert_true(is_start_up(CALL("cudaFuncGetAttributes", 100, 1100), "new", 10000));
    assert_false(is_start_up(CALL("cudaFuncGetAttributes", 100, 1100), "new", 10001));
    assert_false(is_start_up(CALL("cudaFuncGetAttributes", 100, 1099), "new", 2000));
    assert_false(is_start_up(CALL("cudaFuncGetAttributes", 100, 1100), "first", 2000));
    assert_true(is_start_up(CALL("cudaStreamCreate", 100, 1100), "first", 2000));
    assert_true(is_start_up(RANGE("think", 100, 100100), "new", 200000));
    assert_false(is_start_up(RANGE("think", 100, 100099), "new", 200000));
}

TEST(a_cold_gap_is_no_start_up_after_more_of_other_idle_time)
{
    for (int earlier = 2000; earlier <= 2002; earlier += 2) {
        double at = 200 + earlier;
        WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 100, 1),
                    LAUNCH(at - 100, at - 100, 2), KERNEL("a", at - 100, at, 2),
                    CALL("cudaStreamCreate", at, at + 2000), LAUNCH(at + 2000, at + 2000, 3),
                    KERNEL("b", at + 2000, 5000, 3), LAUNCH(7000, 7000, 4),
                    KERNEL("b", 7000, 7100, 4));
        assert_string_equal(entries(), earlier == 2000
                                           ? "100-2100 start-up\n"
                                             "2200-4200 start-up in cudaStreamCreate\n"
                                             "5000-7000 host stalls\n"
                                           : "100-2102 host stalls\n"
                                             "2202-4202 host stalls in cudaStreamCreate\n"
                                             "5000-7000 host stalls\n");
    }
}

TEST(a_file_that_was_cut_short_loses_its_last_step_and_gains_no_idle_time)
{
    WRITE_SPANS("whole.json", "", RANGE("step", 0, 1000), RANGE("step", 1000, 2000),
                RANGE("step", 2000, 3400), LAUNCH(0, 0, 1), LAUNCH(1000, 1000, 2),
                LAUNCH(2000, 2000, 3), KERNEL("k", 0, 1000, 1), KERNEL("k", 1000, 2000, 2),
                KERNEL("k", 2000, 3400, 3));
    output_of("head -n 9 whole.json >t.json");
    assert_string_equal(entries(), "");
    assert_contains(view_rows("t.json", "overview", "name,time_ns"), "step time,1000000\n");
    assert_string_equal(findings_of("t.json", ""), "");
}

TEST(the_time_between_captures_is_in_no_period)
{
    output_of("mkdir run");
    for (int i = 0; i < 2; i++) {
        double at = 50000 * i;
        WRITE_SPANS(i ? "run/b.json" : "run/a.json", "'baseTimeNanoseconds': 1767225600000000000,",
                    RANGE("step", at, at + 1000), LAUNCH(at + 96, at + 100, 1),
                    KERNEL("k", at + 100, at + 800, 1), RANGE("step", at + 1000, at + 2000),
                    LAUNCH(at + 1096, at + 1100, 2), KERNEL("k", at + 1100, at + 1800, 2));
    }
    output_of("mv run t.json");
    assert_string_equal(entries_in(periods_of_run, EVERYTHING, ALL_TIME),
                        "0-100 launch-bound\n800-1100 launch-bound\n1800-2000 launch-bound\n"
                        "50000-50100 launch-bound\n50800-51100 launch-bound\n"
                        "51800-52000 launch-bound\n");
}

TEST(a_gap_is_listed_under_the_cause_that_has_most_of_it)
{
    /* Gaps of 900, 10, 200 and 10. In the first, the loader's 350 outweigh 300 and 250. */
    WRITE_GAP(1000, RANGE(LOADER, 100, 200), CALL("cudaMalloc", 200, 500), RANGE(LOADER, 500, 750),
              LAUNCH(1001, 1002, 3), KERNEL("c", 1110, 1200, 3), LAUNCH(1396, 1400, 4),
              LAUNCH(1400, 1401, 5), KERNEL("d", 1400, 1500, 4), KERNEL("e", 1510, 1600, 5));
    assert_string_equal(view_rows("t.json", "idle", "dur_ns,start_ns,next"),
                        "900000,100000,k\n200000,1200000,d\n10000,1100000,c\n10000,1500000,e\n");
    assert_contains(output_of("gpuscope summary t.json --views idle --width 200"),
                    "0  starved by input");
    assert_contains(view_notes("t.json", "idle"), "The median gap is 105.0 us");
}

TEST(start_up_ends_for_all_gpus_at_once)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), LAUNCH(1, 2, 2), KERNEL("a", 0, 1100, 1),
                KERNEL_ON(1, 7, "a", 2, 100, 2), CALL("cudaStreamCreate", 100, 1100),
                LAUNCH(1100, 1100, 3), KERNEL_ON(1, 7, "b", 1100, 2000, 3), LAUNCH(1196, 1200, 4),
                KERNEL("b", 1200, 2000, 4));
    assert_contains(findings_of("t.json", ""), "start-up,501000\n");
    assert_string_equal(entries(), "1100-1200 launch-bound\n");
}

TEST(an_outlier_takes_even_the_gaps_that_nothing_explains)
{
    WRITE_SPANS("t.json", "", RANGE("step", 0, 100), KERNEL("k", 0, 100), RANGE("step", 100, 200),
                KERNEL("k", 100, 200), RANGE("step", 200, 700), KERNEL("k", 600, 700),
                RANGE("step", 700, 800), KERNEL("k", 700, 800));
    assert_string_equal(entries(), "200-600 outlier step\n");
}

TEST(each_late_launch_blames_its_own_thread)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 100, 1), RANGE("mine", 100, 4000),
                ELSEWHERE("user_annotation", "theirs", 100, 2000), OTHER_LAUNCH(2000, 2000, 2),
                KERNEL("b", 2000, 2100, 2), ELSEWHERE("user_annotation", "theirs", 2100, 4000),
                LAUNCH(4000, 4000, 3), KERNEL("c", 4000, 4100, 3));
    assert_string_equal(entries(),
                        "100-2000 host stalls in theirs\n2100-4000 host stalls in mine\n");
}

TEST(a_launch_that_ends_in_a_gap_of_30_microseconds_was_late)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 100, 1), LAUNCH(95, 105, 2),
                KERNEL("b", 130, 200, 2));
    assert_string_equal(entries(), "100-130 launch-bound\n");
}

TEST(a_wait_is_named_by_a_tensor_operator_and_counted_once)
{
    STEPS(4, 1000, LAUNCH(0, 0, 1), KERNEL("a", 0, 500, 1), OPERATOR("MyFunction", 0, 520),
          RANGE("aten::range", 0, 515), OPERATOR("aten::item", 0, 510), SYNCHRONIZE(0, 505),
          LAUNCH(600, 600, 2), KERNEL("b", 600, 700, 2), LAUNCH(900, 900, 3),
          KERNEL("c", 900, 1000, 3));
    write_steps("t.json", "");
    assert_contains(entries(), "3500-3510 synchronization in aten::item\n3510-3600 synchronization "
                               "in aten::item\n3700-3900 synchronization in aten::item\n");
    assert_contains(
        words("t.json"),
        "That happens once a step; most of all in aten::item. Keep such values on the GPU");
}

TEST(hidden_work_is_no_gap_however_late_the_next_launch)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("kept", 4, 100, 1), LAUNCH(10, 14, 2),
                KERNEL("hidden", 100, 200, 2), LAUNCH(396, 400, 3), KERNEL("kept", 400, 500, 3));
    assert_string_equal(entries_in(periods_to_judge, (Criteria){"kept", NO_TIME}, ALL_TIME),
                        "100-400 unselected work\n");
}

TEST(a_long_first_call_of_an_operator_is_start_up)
{
    for (int launches = 0; launches < 2; launches++) {
        WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("first", 0, 100, 1),
                    OPERATOR("aten::mm", 100, launches ? 2101 : 2099), LAUNCH(2100, 2100.5, 2),
                    KERNEL("new", 2100, 3000, 2));
        assert_int_equal(strstr(entries(), "start-up") != NULL, launches);
    }
}

/* A usual step idles for 400 of its 1,000, and the third for longer, in short gaps. */
static const char *entries_of_outlier(double gap, double other_gap)
{
    for (int step = 0; step < 5; step++) {
        double first = step == 2 ? gap : 200;
        double second = first + 300 + (step == 2 ? other_gap : 200);
        STEPS(1, second + 300, LAUNCH(first, first, 1), KERNEL("a", first, first + 300, 1),
              LAUNCH(second, second, 2), KERNEL("b", second, second + 300, 2));
    }
    write_steps("t.json", "");
    return entries();
}

TEST(short_gaps_are_an_outliers_only_if_a_usual_step_has_few)
{
    assert_contains(entries_of_outlier(700, 300),
                    "2000-2700 outlier step\n3000-3300 outlier step\n");
    assert_contains(words("t.json"), "For 700.0 µs its host is late with its launches. Do that");
    /* Here the excess of 600 is less than half of the 1,400 that the step idles for. */
    for (int step = 0; step < 5; step++) {
        double gap = step == 2 ? 700 : 400;
        STEPS(1, 2 * gap + 20, LAUNCH(gap, gap, 1), KERNEL("a", gap, gap + 10, 1),
              LAUNCH(2 * gap + 10, 2 * gap + 10, 2), KERNEL("b", 2 * gap + 10, 2 * gap + 20, 2));
    }
    write_steps("t.json", "");
    assert_string_equal(view_rows("t.json", "step", "outlier"), "\n\n1.7x\n\n\n");
    assert_null(strstr(entries(), "outlier"));
}

TEST(an_outlier_is_the_same_cause_in_the_account_of_the_run)
{
    entries_of_outlier(700, 300);
    assert_contains(entries_in(periods_of_run, EVERYTHING, ALL_TIME),
                    "1500-1700 launch-bound\n2000-2700 outlier step\n");
}

TEST(the_first_delay_is_start_up_whenever_the_first_step_begins)
{
    WRITE_SPANS("t.json", "", RANGE("before", 0, 1), RANGE("step", 1000, 1600),
                LAUNCH(1500, 1504, 1), KERNEL("k", 1510, 3510, 1), RANGE("step", 1600, 2200),
                LAUNCH(2100, 2104, 2), KERNEL("k", 3510, 5510, 2));
    assert_string_equal(entries(),
                        "1000-1500 start-up within step\n1500-1504 start-up in cudaLaunchKernel\n"
                        "1504-1510 start-up within step\n");
}

TEST(only_a_call_is_a_wait_by_its_name)
{
    WRITE_GAP(150, RANGE("cudaDeviceSynchronize", 4, 100));
    assert_string_equal(entries(), "100-150 launch-bound\n");
}

TEST(the_main_thread_tells_only_while_the_late_thread_is_in_nothing)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("k", 4, 100, 1), RANGE("think", 100, 2100),
                ELSEWHERE("user_annotation", "own", 1000, 2000), OTHER_LAUNCH(2100, 2100, 2),
                KERNEL("k", 2100, 2200, 2));
    assert_string_equal(entries(), "100-1000 host stalls in think\n1000-2000 host stalls in "
                                   "own\n2000-2100 host stalls in think\n");
}

TEST(the_named_events_of_all_threads_count_in_order_of_time)
{
    WRITE_GAP(1000, CALL("cudaMalloc", 500, 600), ELSEWHERE("cuda_runtime", "cudaFree", 200, 300),
              OTHER_LAUNCH(10, 14, 3), KERNEL_ON(0, 8, "k", 14, 20, 3));
    assert_string_equal(
        entries(),
        "100-200 launch-bound\n200-300 allocator churn in cudaFree\n300-500 launch-bound\n"
        "500-600 allocator churn in cudaMalloc\n600-1000 launch-bound\n");
}

#define SECOND_PROCESS(name, ...) ((Span){"cuda_runtime", name, 80, 80, __VA_ARGS__})

TEST(of_processes_that_share_a_gpu_each_loses_the_lead_of_its_last_wait)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("k", 0, 40, 1), LAUNCH(50, 50, 2),
                KERNEL("k", 50, 100, 2), SECOND_PROCESS("cudaLaunchKernel", 0, 1, 3),
                KERNEL_ON(0, 8, "k", 100, 200, 3), SECOND_PROCESS("cudaDeviceSynchronize", 1, 200),
                SECOND_PROCESS("cudaLaunchKernel", 250, 250, 4), KERNEL_ON(0, 8, "k", 250, 300, 4));
    assert_string_equal(entries(),
                        "40-50 launch-bound\n200-250 synchronization in cudaDeviceSynchronize\n");
}

TEST(a_call_that_lasts_for_a_whole_step_can_be_its_delay)
{
    WRITE_SPANS("t.json", "", RANGE("step", 0, 1000), LAUNCH(0, 0, 1), KERNEL("k", 0, 1000, 1),
                RANGE("step", 1000, 3000), CALL("cudaStreamCreate", 1000, 3000),
                RANGE("step", 3000, 4000), LAUNCH(3000, 3000, 2), KERNEL("k", 3000, 4000, 2));
    assert_string_equal(entries_in(periods_of_run, EVERYTHING, ALL_TIME),
                        "1000-3000 host stalls in cudaStreamCreate\n");
}

TEST(start_up_is_not_looked_for_in_gaps_that_a_filter_makes)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("k", 0, 100, 1), LAUNCH(0, 0, 2),
                KERNEL("hidden", 100, 200, 2), LAUNCH(200000, 200000, 3),
                KERNEL("k2", 200000, 200100, 3));
    assert_contains(entries(), "200-200000 start-up");
    SelectedRun run;
    open_selected(&run, "t.json", (Criteria){"!hidden", NO_TIME});
    Account account = account_make(&run.selection, periods_of_run(&run.selection), (GivenPeaks){0});
    assert_true(range_is_empty(account.start_up));
    account_free(&account);
    close_selected(&run);
}

TEST(short_gaps_are_an_outliers_if_its_excess_is_half_of_its_idle_time)
{
    for (int late = 799; late <= 800; late++) {
        STEPS(3, 500, AWAITED("k", 400, 500));
        STEPS(1, late + 100, AWAITED("k", late, late + 100));
        STEPS(3, 500, AWAITED("k", 400, 500));
        write_steps("t.json", "");
        assert_int_equal(strstr(entries(), "outlier step") != NULL, late == 800);
    }
}

RUN_TESTS(T(work_queued_before_the_recording_is_neither_start_up_nor_idle_time),
          T(the_hosts_time_before_the_first_kernel_counts),
          T(the_first_delay_of_a_host_that_runs_ahead_is_start_up),
          T(the_host_is_late_after_the_last_work_only_while_a_step_goes_on),
          T(an_autograd_thread_works_for_the_range_that_waits_for_it),
          T(a_delay_is_a_stall_from_a_millisecond_that_no_cause_names),
          T(a_stall_is_in_the_outermost_event_that_is_part_of_it),
          T(where_named_events_overlap_the_earlier_cause_has_the_time),
          T(a_thread_that_launches_nothing_delays_the_gpu_only_by_communicating),
          T(a_gap_after_a_launch_in_time_is_the_gpus_own_below_30_microseconds),
          T(a_gpu_waits_for_another_that_runs_just_before_it_goes_on),
          T(synchronization_costs_the_lead_that_the_host_gave_up),
          T(the_leads_of_several_waits_add_up), T(no_lead_outlasts_a_full_queue_of_launches),
          T(a_pageable_copy_is_a_transfer_above_64_kib_and_else_a_wait),
          T(computation_hides_communication_and_both_hide_copies),
          T(without_calls_only_named_ranges_explain_a_gap),
          T(a_gap_that_a_filter_makes_is_not_the_hosts),
          T(start_up_ends_with_the_last_cold_gap_before_a_first_use),
          T(a_cold_gap_is_no_start_up_after_more_of_other_idle_time),
          T(a_file_that_was_cut_short_loses_its_last_step_and_gains_no_idle_time),
          T(the_time_between_captures_is_in_no_period),
          T(a_gap_is_listed_under_the_cause_that_has_most_of_it),
          T(start_up_ends_for_all_gpus_at_once),
          T(an_outlier_takes_even_the_gaps_that_nothing_explains),
          T(each_late_launch_blames_its_own_thread),
          T(a_launch_that_ends_in_a_gap_of_30_microseconds_was_late),
          T(a_wait_is_named_by_a_tensor_operator_and_counted_once),
          T(hidden_work_is_no_gap_however_late_the_next_launch),
          T(a_long_first_call_of_an_operator_is_start_up),
          T(short_gaps_are_an_outliers_only_if_a_usual_step_has_few),
          T(an_outlier_is_the_same_cause_in_the_account_of_the_run),
          T(the_first_delay_is_start_up_whenever_the_first_step_begins),
          T(only_a_call_is_a_wait_by_its_name),
          T(the_main_thread_tells_only_while_the_late_thread_is_in_nothing),
          T(the_named_events_of_all_threads_count_in_order_of_time),
          T(of_processes_that_share_a_gpu_each_loses_the_lead_of_its_last_wait),
          T(a_call_that_lasts_for_a_whole_step_can_be_its_delay),
          T(start_up_is_not_looked_for_in_gaps_that_a_filter_makes),
          T(short_gaps_are_an_outliers_if_its_excess_is_half_of_its_idle_time))
