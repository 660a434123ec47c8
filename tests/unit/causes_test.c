/* Which cause each moment of a GPU gets, on small runs whose values are worked out by hand. */
#include "../support/spans.h"
#include "../support/support.h"
#include "gpuscope/analysis/account.h"

#define ELSEWHERE(category, name, ...) ((Span){category, name, HOST_PID, OTHER_THREAD, __VA_ARGS__})
#define COPY(name, ...) ((Span){"gpu_memcpy", name, 0, 7, __VA_ARGS__})

static const Trace *listed_trace;
static char listing[2000];

static void list_entry(void *out, const AccountEntry *entry)
{
    if (!entry->cause || entry->gpu)
        return;
    buffer_printf(out, "%g-%g %s", ratio(entry->time.start, MICROSECOND),
                  ratio(entry->time.end, MICROSECOND), entry->cause->name);
    if (entry->host != NO_EVENT)
        buffer_printf(out, " %s %s", entry->is_self_time ? "within" : "in",
                      event_name(listed_trace, entry->host));
    if (entry->saved_share > 0)
        buffer_printf(out, " saves %.0f%%", 100 * entry->saved_share);
    buffer_add(out, "\n");
}

/* The first GPU's entries in t.json that have a cause, a line each, in microseconds. */
static const char *entries_in(Periods (*choose)(const Selection *), Criteria criteria, Range range)
{
    Recording recording;
    Error error;
    Buffer text = {0};
    open_whole(&recording, "t.json");
    listed_trace = &recording.trace;
    Subset *subset = subset_new(&recording.catalog, criteria, 1, NULL, &error);
    subset_index(subset, 1);
    Selection selection = selection_of(subset, range, NULL);
    Periods periods = choose(&selection);
    Accountant *accountant = accountant_new(&selection, (GivenPeaks){0});
    accountant_visit(accountant, &periods, list_entry, &text);
    assert_true(text.length < sizeof listing);
    memcpy(listing, buffer_text(&text), text.length + 1);
    buffer_free(&text);
    accountant_free(accountant);
    periods_free(&periods);
    subset_free(subset);
    recording_close(&recording);
    return listing;
}

static const char *entries(void)
{
    return entries_in(periods_to_judge, EVERYTHING, ALL_TIME);
}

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

TEST(a_gpu_without_tf32_gains_by_16_bit_types)
{
    /* Its plain units reach an eighth of what its tensor cores do. */
    WRITE_SPANS("t.json", "'deviceProperties': [{'id': 0, 'name': 'Tesla T4'}],",
                KERNEL("cudnn_volta_sgemm_128x64_nn", 0, 100));
    assert_contains(entries(), "0-100 no tensor cores saves 8");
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
          T(only_a_long_and_thick_product_misses_tensor_cores),
          T(a_product_is_misaligned_by_its_name_or_by_its_size_and_rate),
          T(fusing_saves_half_of_the_shorter_of_two_neighbours),
          T(start_up_ends_for_all_gpus_at_once),
          T(an_outlier_takes_even_the_gaps_that_nothing_explains),
          T(a_gpu_without_tf32_gains_by_16_bit_types))
