/* What waits for what in a replay, on small runs whose values are worked out by hand. */
#include "../support/spans.h"
#include "../support/support.h"
#include "gpuscope/analysis/prediction.h"
#include "gpuscope/analysis/replay.h"

#define ELSEWHERE(category, name, ...) ((Span){category, name, HOST_PID, OTHER_THREAD, __VA_ARGS__})
#define OTHER_LAUNCH(...) ELSEWHERE("cuda_runtime", "cudaLaunchKernel", __VA_ARGS__)

/* "start-end" in microseconds of each event that matches, with options such as --what-if. */
static const char *times_with(const char *path, const char *filter, const char *options)
{
    return output_of(
        "gpuscope events %s -f '%s' --columns start,end --format csv %s >events.csv && "
        "awk -F, 'NR > 1 { printf \"%%s%%g-%%g\", (NR > 2 ? \" \" : \"\"), $1 / 1000, "
        "$2 / 1000 }' events.csv",
        path, filter, options);
}

static const char *times_of(const char *filter, const char *what_if)
{
    return times_with("t.json", filter, format_text("--what-if '%s'", what_if).text);
}

static const char *path_of(const char *path)
{
    return view_rows(path, "critical", "name,time_ns");
}

TEST(a_blocked_thread_goes_on_when_anothers_work_has_ended)
{
    for (int delay = 200; delay <= 201; delay++) {
        double woken = 2004 + delay;
        WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 2004, 1), SYNCHRONIZE(4, 2010),
                    ELSEWHERE("user_annotation", "serve", 0, 3000),
                    ELSEWHERE("host_other", "sem_wait", 0, woken),
                    OTHER_LAUNCH(woken, woken + 4, 2),
                    KERNEL_ON(0, 8, "b", woken + 4, woken + 104, 2));
        /* Any later, and something else woke it. */
        assert_string_equal(times_of("^b$", "50% ^a$"), delay == 200 ? "1208-1308" : "2209-2309");
    }
}

TEST(a_blocked_call_does_not_wait_for_its_own_threads_work)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 2004, 1),
                (Span){"host_other", "read", HOST_PID, MAIN_THREAD, 4, 2050}, LAUNCH(2050, 2054, 2),
                KERNEL("b", 2054, 2154, 2));
    assert_string_equal(times_of("^b$", "50% ^a$"), "2054-2154");
}

static void write_worker(double launch, Span around)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 10, 1), RANGE("think", 100, 900),
                around, OTHER_LAUNCH(launch, launch + 4, 2),
                KERNEL_ON(0, 8, "b", launch + 4, launch + 104, 2));
}

TEST(a_thread_that_was_silent_for_long_follows_the_main_thread)
{
    write_worker(1000, ELSEWHERE("user_annotation", "job", 990, 1100));
    assert_string_equal(times_of("^b$", "25% think"), "404-504");
    assert_contains(path_of("t.json"), "think,800000\n");
    write_worker(999, ELSEWHERE("user_annotation", "job", 990, 1100));
    assert_string_equal(times_of("^b$", "25% think"), "1003-1103");
    write_worker(1000, ELSEWHERE("user_annotation", "job", 0, 1100));
    assert_string_equal(times_of("^b$", "25% think"), "1004-1104");
    /* The main thread was in one range all the while, and handed nothing over. */
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 10, 1), RANGE("think", 10, 3000),
                OTHER_LAUNCH(10, 10, 2), KERNEL_ON(0, 8, "c", 10, 20, 2),
                OTHER_LAUNCH(3000, 3004, 3), KERNEL_ON(0, 8, "b", 3004, 3104, 3));
    assert_string_equal(times_of("^b$", "25% think"), "3004-3104");
}

TEST(threads_that_share_a_stream_keep_one_clock)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 10, 1), RANGE("think", 100, 500),
                OTHER_LAUNCH(600, 604, 2), KERNEL("b", 604, 704, 2),
                (Span){"cpu_op", "bystander", HOST_PID, 92, 300, 700});
    assert_string_equal(times_of("^b$", "50% think"), "404-504");
    assert_string_equal(times_of("bystander", "50% think"), "200-500");
}

/* "a" ends at 104 and "b", which was launched last and on another stream, at 58. */
static const char *launch_after(Span wait, const char *what_if)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 104, 1), LAUNCH(4, 8, 2),
                KERNEL_ON(0, 8, "b", 8, 58, 2), wait, LAUNCH(wait.end, wait.end + 4, 3),
                KERNEL_ON(0, 9, "c", wait.end + 4, wait.end + 14, 3));
    return times_of("^c$", what_if);
}

TEST(a_call_waits_for_the_work_that_it_names)
{
    assert_string_equal(launch_after(SYNCHRONIZE(8, 106), "10% ^a$"), "64-74");
    assert_string_equal(launch_after(SYNCHRONIZE(8, 106), "400% ^b$"), "214-224");
    assert_string_equal(launch_after(SYNCHRONIZE(8, 106), "0% Synchronize"), "12-22");
    assert_string_equal(launch_after(CALL("cudaStreamSynchronize", 8, 60), "400% ^a$"), "64-74");
    assert_string_equal(launch_after(CALL("cudaStreamSynchronize", 8, 60), "20% ^b$"), "24-34");
    assert_string_equal(launch_after(CALL("cudaEventSynchronize", 8, 106), "50% ^a$"), "60-70");
    assert_string_equal(launch_after(CALL("cudaEventSynchronize", 8, 106), "400% ^b$"), "110-120");
    /* The work had ended before the call began, and the event may have been any. */
    assert_string_equal(launch_after(CALL("cudaEventSynchronize", 104, 106), "400% ^a$"),
                        "110-120");
    assert_string_equal(launch_after(CALL("cudaStreamSynchronize", 200, 202), "600% ^b$"),
                        "314-324");
}

TEST(work_may_seem_to_outlast_its_wait_by_50_microseconds)
{
    assert_string_equal(launch_after(SYNCHRONIZE(8, 54), "300% ^a$"), "158-168");
    assert_string_equal(launch_after(SYNCHRONIZE(8, 53), "300% ^a$"), "57-67");
}

TEST(blocking_launches_wait_for_their_kernels)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 106, 1), KERNEL("a", 4, 104, 1), LAUNCH(110, 216, 2),
                KERNEL("b", 114, 214, 2), RANGE("after", 220, 230));
    assert_string_equal(times_of("after", "50% kind:kernel"), "120-130");
    /* One kernel that ends within its launch is only short. */
    WRITE_SPANS("t.json", "", LAUNCH(0, 106, 1), KERNEL("a", 4, 104, 1), LAUNCH(110, 112, 2),
                KERNEL("b", 114, 214, 2), RANGE("after", 220, 230));
    assert_string_equal(times_of("after", "50% kind:kernel"), "220-230");
}

static const char *range_after_copy(const char *name, double call_end, double copy_start)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 104, 1),
                CALL("cudaMemcpyAsync", 10, call_end, 2),
                (Span){"gpu_memcpy", name, 0, 7, copy_start, copy_start + 10, 2},
                RANGE("after", 200, 210));
    return times_of("after", "50% ^a$");
}

TEST(a_pageable_copy_holds_the_host_up)
{
    assert_string_equal(range_after_copy("Memcpy DtoH (Device -> Pageable)", 120, 105), "150-160");
    assert_string_equal(range_after_copy("Memcpy DtoH (Device -> Pinned)", 120, 105), "200-210");
    /* The call returns once the data is staged, which it could be only after the kernel. */
    assert_string_equal(range_after_copy("Memcpy HtoD (Pageable -> Device)", 110, 112), "150-160");
}

TEST(changes_multiply_and_each_applies_once)
{
    WRITE_SPANS("t.json", "", RANGE("think outer", 0, 400), RANGE("think inner", 100, 300),
                LAUNCH(400, 404, 1), KERNEL("a", 404, 504, 1));
    assert_string_equal(times_of("^a$", "50% think"), "204-304");
    assert_string_equal(
        times_with("t.json", "inner|^a$",
                   "--what-if '50% think' --what-if '50% inner' --what-if '50% ^a$' "
                   "--what-if '20% kind:kernel'"),
        "50-100 154-164");
}

TEST(launch_overhead_is_the_hosts_time_below_a_millisecond)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 10, 1), LAUNCH(998, 1002, 2),
                KERNEL("b", 1002, 1012, 2), LAUNCH(1998, 2002, 3), KERNEL("c", 2002, 2012, 3));
    assert_string_equal(times_of("kind:kernel", "50% launch-overhead"), "0-10 501-511 1501-1511");
    assert_string_equal(times_with("t.json", "^b$",
                                   "--what-if '50% launch-overhead' --what-if "
                                   "'400% launch-overhead'"),
                        "2004-2014");
}

TEST(the_time_of_a_cause_can_be_work_or_another_threads)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("cudnn::nchwToNhwcKernel", 0, 100, 1),
                LAUNCH(1, 2, 2), KERNEL("b", 100, 200, 2), OTHER_LAUNCH(2200, 2200, 3),
                KERNEL_ON(0, 8, "c", 2200, 2300, 3), RANGE("think", 300, 400));
    assert_string_equal(times_of("^b$", "50% cause:layout-conversion"), "50-150");
    assert_string_equal(times_of("^c$", "50% cause:host-stalls"), "1200-1300");
    assert_string_equal(times_of("^c$", "50% cause:launch-bound"), "2200-2300");
}

TEST(an_edge_that_did_not_bind_gets_the_usual_lag)
{
    /* Work starts 3 after its launch, as "b" shows, and 1 after other work, as "c" does. */
    WRITE_SPANS("t.json", "", LAUNCH(0, 2, 1), KERNEL("a", 5, 15, 1), RANGE("think", 2, 98),
                LAUNCH(98, 100, 2), KERNEL("b", 103, 203, 2), LAUNCH(150, 152, 3),
                KERNEL("c", 204, 214, 3));
    assert_string_equal(times_of("^c$", "0% ^b$"), "155-165");
    assert_string_equal(times_of("^b$", "0% think"), "16-116");
    /* Launched only 10 before "b" ends, "c" shows nothing, and an H200's 1.5 stands in. */
    WRITE_SPANS("t.json", "", LAUNCH(0, 2, 1), KERNEL("a", 5, 15, 1), RANGE("think", 2, 98),
                LAUNCH(98, 100, 2), KERNEL("b", 103, 203, 2), LAUNCH(191, 193, 3),
                KERNEL("c", 204, 214, 3));
    assert_string_equal(times_of("^b$", "0% think"), "16.5-116.5");
}

TEST(work_that_starts_soon_after_it_was_ready_waited_for_no_other)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 104, 1), LAUNCH(90, 96, 2),
                KERNEL_ON(0, 8, "b", 106, 116, 2));
    assert_string_equal(times_of("^b$", "200% ^a$"), "106-116");
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 104, 1), LAUNCH(90, 95, 2),
                KERNEL_ON(0, 8, "b", 106, 116, 2));
    assert_string_equal(times_of("^b$", "200% ^a$"), "206-216");
}

/* Streams 7 and 9 have long finished when "b" is launched on 8, after a wait with this record. */
static const char *start_after_wait(const char *record, const char *what_if)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 14, 1), LAUNCH(4, 8, 2),
                KERNEL_ON(0, 9, "c", 8, 18, 2),
                (Span){"cuda_sync", "Stream Wait Event", 0, 8, 20, 21, 0, record},
                LAUNCH(22, 26, 3), KERNEL("later", 26, 36, 3), LAUNCH(96, 100, 4),
                KERNEL_ON(0, 8, "b", 100, 110, 4));
    return times_of("^b$", what_if);
}

TEST(a_recorded_wait_is_for_what_was_launched_before_it)
{
    /* No work here follows other work at once, so that takes the 1.5 that it does on an H200. */
    const char *named = "'stream': 8, 'wait_on_stream': 7";
    assert_string_equal(start_after_wait(named, "2000% ^a$"), "205.5-215.5");
    assert_string_equal(start_after_wait(named, "2000% later"), "100-110");
    assert_string_equal(start_after_wait(named, "2000% ^c$"), "100-110");
    assert_string_equal(start_after_wait("'stream': 8", "2000% ^c$"), "209.5-219.5");
    assert_string_equal(start_after_wait("'stream': 8, 'wait_on_stream': 5", "2000% ^c$"),
                        "100-110");
}

TEST(work_that_overlaps_on_a_stream_keeps_its_order)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 1, 1), LAUNCH(1, 2, 2), LAUNCH(2, 3, 3), LAUNCH(3, 4, 4),
                KERNEL("a", 4, 104, 1), KERNEL("b", 105, 205, 2), KERNEL("c", 195, 295, 3),
                KERNEL("d", 296, 306, 4));
    assert_string_equal(times_of("kind:kernel", "50% ^a$"), "4-54 55-155 145-245 246-256");
    assert_string_equal(times_of("^d$", "200% ^c$"), "396-406");
}

TEST(work_without_a_launch_follows_only_its_stream)
{
    WRITE_SPANS("t.json", "", RANGE("think", 0, 10), KERNEL("early", 15, 110), LAUNCH(10, 14, 1),
                KERNEL("a", 111, 211, 1), KERNEL("stray", 220, 240));
    assert_string_equal(times_with("t.json", "kind:kernel", "--what-if '0% think|^a$'"),
                        "15-110 111-111 120-140");
    assert_string_equal(view_rows("t.json", "critical -s 0", "name,time_ns"),
                        "a,100000\nearly,95000\nstray,20000\n(before work whose launch was not "
                        "recorded),15000\n(between one kernel and the next),10000\n");
}

/* The host thinks for so long, and is in an all-reduce until 1,100 before it launches. */
static void write_rank(int rank, double thinking)
{
    output_of("mkdir -p run");
    WRITE_SPANS(format_text("run/rank%d.json", rank).text, EPOCH, LAUNCH(0, 4, 1),
                KERNEL("a", 4, 10, 1), RANGE("think", 0, thinking),
                RANGE("gloo:all_reduce", thinking, 1100), LAUNCH(1100, 1104, 2),
                KERNEL("b", 1104, 1194 - rank, 2));
}

TEST(a_collective_on_the_host_ends_after_its_last_rank)
{
    write_rank(0, 400);
    write_rank(1, 1000);
    assert_string_equal(times_with("run", "^b$ rank:0", "--what-if '50% think rank:1'"), "604-694");
    assert_string_equal(times_with("run", "^b$ rank:0", "--what-if '0% think rank:1'"), "504-594");
    assert_string_equal(times_with("run", "^b$ rank:1", "--what-if '500% think rank:0'"),
                        "2104-2193");
    assert_string_equal(view_rows("run", "critical", "type,name,time_ns"),
                        "host,think,996000\ncommunication,gloo:all_reduce,100000\n"
                        "compute,b,90000\nhost,cudaLaunchKernel,4000\n");
}

TEST(ranges_on_a_gpu_move_with_its_work)
{
    Span notes[] = {{"gpu_user_annotation", "note", 0, 7, 80, 150},
                    {"gpu_user_annotation", "note", 0, 7, 210, 290},
                    {"gpu_user_annotation", "note", 0, 7, 350, 420}};
    WRITE_SPANS("t.json", "", RANGE("think", 0, 100), LAUNCH(100, 100, 1), KERNEL("a", 100, 200, 1),
                RANGE("think", 200, 300), LAUNCH(300, 300, 2), KERNEL("b", 300, 400, 2), notes[0],
                notes[1], notes[2]);
    /* "a" then runs from 50 to 100, and "b" from 200. */
    assert_string_equal(times_of("note", "50% think|^[ab]$"), "30-75 110-190 225-270");
    /* Here "b" starts at 220, and what lay before it stays there. */
    assert_string_equal(times_of("note", "60% think"), "40-110 170-220 270-340");
}

TEST(memory_is_allocated_at_the_hosts_new_times)
{
    WRITE_SPANS("spans.json", "", RANGE("think", 0, 400), LAUNCH(400, 404, 1),
                KERNEL("a", 404, 504, 1));
    write_json("change", ",{'ph': 'i', 'name': '[memory]', 'ts': 1300, 'pid': 90, 'tid': 90, "
                         "'args': {'Device Type': 1, 'Device Id': 0, 'Bytes': 64, 'Addr': 1, "
                         "'Total Allocated': 64}}]}");
    output_of("sed '$d' spans.json | cat - change >t.json");
    Recording recording;
    Error error;
    open_whole(&recording, "t.json");
    PredictionRequest request = {{(char *[]){"50% think"}, 1}};
    Prediction *prediction = prediction_new(&recording, &request, NULL, &error);
    const Trace *moved = &prediction->recording.trace;
    assert_int_equal(moved->allocations.items[0].time, 150 * MICROSECOND);
    assert_int_equal(moved->counters.count, recording.trace.counters.count);
    assert_int_equal(ARRAY_LAST(moved->counters.items[0].samples).time, 150 * MICROSECOND);
    assert_int_equal(recording.trace.allocations.items[0].time, 300 * MICROSECOND);
    assert_string_equal(prediction->sentence.bytes,
                        "the run takes 100.0 µs in place of 100.0 µs (+0.0%) with 50% think");
    prediction_free(prediction);
    recording_close(&recording);
}

TEST(the_path_names_the_outermost_operator_and_the_users_frame)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 10, 1), RANGE("all", 0, 9000),
                OPERATOR("aten::linear", 0, 400), OPERATOR("aten::mm", 100, 200),
                FRAME("train.py(3): main", 400, 8000), FRAME("torch/nn/x.py(1): f", 400, 700),
                LAUNCH(900, 900, 2), LAUNCH(900, 901, 3), KERNEL("b", 931, 951, 2),
                KERNEL_ON(0, 7, "c", 981, 1000, 3));
    assert_string_equal(path_of("t.json"),
                        "train.py(3): main,500000\naten::linear,400000\n(work was ready; and did "
                        "not start),31000\n(between one kernel and the next),30000\nb,20000\n"
                        "c,19000\n");
    assert_string_equal(view_rows("t.json", "critical -f '^b$' -s 0 -e 1ms", "name,time_ns"),
                        "(not selected),980000\nb,20000\n");
    assert_contains(view_rows("t.json", "critical -e 2ms", "name,time_ns"),
                    "(after the last work),1000000\n");
}

static int column_of_error(const char *what_if)
{
    Demand demand = {0};
    Error error;
    return what_if_check(what_if, &demand, &error) ? 0 : error.column;
}

TEST(a_bad_what_if_says_where_it_is_wrong)
{
    assert_int_equal(column_of_error("  0%  a"), 0);
    assert_int_equal(column_of_error("100000% a"), 0);
    assert_int_equal(column_of_error("100001% a"), 1);
    assert_int_equal(column_of_error("  half a"), 3);
    assert_int_equal(column_of_error("  -1% a"), 3);
    assert_int_equal(column_of_error("50 a"), 1);
    assert_int_equal(column_of_error("50% "), 5);
    assert_int_equal(column_of_error("50%   dur>x"), column_of_error("50% dur>x") + 2);
    WRITE_SPANS("t.json", "", LAUNCH(0, 2, 1), KERNEL("a", 4, 104, 1));
    Recording recording;
    Error error;
    open_whole(&recording, "t.json");
    PredictionRequest request = {{(char *[]){"0% cause:none"}, 1}};
    assert_null(prediction_new(&recording, &request, NULL, &error));
    recording_close(&recording);
    expect_failure(2, "cause:host-stalls", "gpuscope summary t.json --what-if '0% cause:none'");
    assert_contains(shell("gpuscope summary t.json --what-if '0%% absent'").errors,
                    "matches no event");
    assert_string_equal(shell("gpuscope summary t.json --what-if '50%% ^a$'").errors, "");
    assert_contains(output_of("gpuscope summary t.json --what-if '50%% ^a$' --what-if '50%% a$'"),
                    "25.0 µs in place of 100.0 µs (-75.0%) with 50% ^a$ and 50% a$");
}

TEST(a_wait_for_nothing_is_launch_overhead)
{
    WRITE_SPANS("t.json", "", SYNCHRONIZE(0, 100), LAUNCH(100, 100, 1), KERNEL("a", 100, 110, 1));
    assert_string_equal(times_of("^a$", "20% launch-overhead"), "20-30");
}

TEST(work_that_starts_during_its_launch_keeps_its_place_in_it)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 100, 1), KERNEL("a", 60, 160, 1));
    assert_string_equal(times_of("^a$", "50% cudaLaunchKernel"), "30-130");
}

TEST(a_launch_before_a_full_queue_waits_only_if_it_is_slow)
{
    enum { QUEUED = 256 };
    for (int length = 15; length <= 16; length++) {
        ARRAY(Span) spans = {0};
        for (int i = 0; i <= QUEUED + 1; i++) {
            ARRAY_PUSH(spans,
                       i <= QUEUED ? LAUNCH(i, i + 1, i + 1) : LAUNCH(2001 - length, 2001, i + 1));
            ARRAY_PUSH(spans, KERNEL("a", 1000 + 1000.0 * i, 2000 + 1000.0 * i, i + 1));
        }
        ARRAY_PUSH(spans, RANGE("after", 2010, 2020));
        write_spans("t.json", "", spans.items, spans.count);
        ARRAY_FREE(spans);
        assert_string_equal(times_of("after", "200% ^a$"),
                            length == 15 ? "2010-2020" : "3010-3020");
    }
}

TEST(rounding_never_parts_work_from_its_launch)
{
    /* Half of each of the first intervals is rounded up, and that of the later ones is exact. */
    enum { COUNT = 50 };
    ARRAY(Span) spans = {0};
    ARRAY_PUSH(spans, RANGE("think", 0, 10 * COUNT + 10));
    for (int i = 1; i <= COUNT; i++) {
        double at = 10 * i + 0.001 * MIN(i, COUNT - 25);
        ARRAY_PUSH(spans, LAUNCH(at, at, i));
        ARRAY_PUSH(spans, KERNEL("a", at, at + 1, i));
    }
    write_spans("t.json", "", spans.items, spans.count);
    ARRAY_FREE(spans);
    assert_string_equal(
        output_of("starts() { gpuscope events t.json -f kind:$1 --columns start --format csv "
                  "--what-if '50%% think'; }; starts api >calls && starts kernel | diff calls - && "
                  "wc -l <calls"),
        "51\n");
}

TEST(the_path_adds_up_ranges_that_differ_only_by_their_number)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 10, 1), RANGE("load#1", 4, 104),
                RANGE("load#2", 104, 304), LAUNCH(304, 308, 2), KERNEL("b", 308, 328, 2));
    assert_string_equal(path_of("t.json"), "load#N,300000\nb,20000\ncudaLaunchKernel,4000\n");
}

TEST(no_lag_is_longer_than_it_was_recorded)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 100, 1), LAUNCH(96, 100, 2),
                KERNEL("b", 101, 111, 2));
    assert_string_equal(times_of("^b$", "200% ^a$"), "201-211");
}

TEST(inferred_steps_move_with_their_work)
{
    enum { STEPS = 12, KERNELS = 4 };
    static const char *const names[KERNELS] = {"forward", "loss", "backward", "adam"};
    ARRAY(Span) spans = {0};
    for (int i = 0; i < STEPS * KERNELS; i++) {
        ARRAY_PUSH(spans, LAUNCH(i, i + 1, i + 1));
        ARRAY_PUSH(spans, KERNEL(names[i % KERNELS], 1 + 1000.0 * i, 1001 + 1000.0 * i, i + 1));
    }
    write_spans("t.json", "", spans.items, spans.count);
    ARRAY_FREE(spans);
    assert_contains(output_of("gpuscope summary t.json --what-if '50%% kind:kernel'"),
                    "a step takes 2.00 ms in place of 4.00 ms");
}

RUN_TESTS(T(a_blocked_thread_goes_on_when_anothers_work_has_ended),
          T(a_blocked_call_does_not_wait_for_its_own_threads_work),
          T(a_thread_that_was_silent_for_long_follows_the_main_thread),
          T(threads_that_share_a_stream_keep_one_clock), T(a_call_waits_for_the_work_that_it_names),
          T(work_may_seem_to_outlast_its_wait_by_50_microseconds),
          T(blocking_launches_wait_for_their_kernels), T(a_pageable_copy_holds_the_host_up),
          T(changes_multiply_and_each_applies_once),
          T(launch_overhead_is_the_hosts_time_below_a_millisecond),
          T(the_time_of_a_cause_can_be_work_or_another_threads),
          T(an_edge_that_did_not_bind_gets_the_usual_lag),
          T(work_that_starts_soon_after_it_was_ready_waited_for_no_other),
          T(a_recorded_wait_is_for_what_was_launched_before_it),
          T(work_that_overlaps_on_a_stream_keeps_its_order),
          T(work_without_a_launch_follows_only_its_stream),
          T(a_collective_on_the_host_ends_after_its_last_rank),
          T(ranges_on_a_gpu_move_with_its_work), T(memory_is_allocated_at_the_hosts_new_times),
          T(the_path_names_the_outermost_operator_and_the_users_frame),
          T(a_bad_what_if_says_where_it_is_wrong), T(a_wait_for_nothing_is_launch_overhead),
          T(work_that_starts_during_its_launch_keeps_its_place_in_it),
          T(a_launch_before_a_full_queue_waits_only_if_it_is_slow),
          T(rounding_never_parts_work_from_its_launch),
          T(the_path_adds_up_ranges_that_differ_only_by_their_number),
          T(no_lag_is_longer_than_it_was_recorded), T(inferred_steps_move_with_their_work))
