/* How a replay moves threads and work, on small runs whose values are worked out by hand. */
#include "../support/spans.h"
#include "../support/support.h"
#include "gpuscope/analysis/prediction.h"
#include "gpuscope/analysis/replay.h"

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

#define THIRD(category, name, ...) ((Span){category, name, HOST_PID, 92, __VA_ARGS__})
#define THIRD_LAUNCH(at, launch)                                                                   \
    THIRD("cuda_runtime", "cudaLaunchKernel", at, at, launch),                                     \
        KERNEL_ON(0, 8, "b", at, (at) + 1, launch)
/* The second thread launches twice, and thinks for 400 in between. Nothing waits for "watch". */
#define WRITE_WORKERS(...)                                                                         \
    WRITE_SPANS("t.json", "", RANGE("main", 0, 1), {"cpu_op", "watch", HOST_PID, 93, 600, 700},    \
                OTHER_LAUNCH(0, 0, 1), KERNEL("a", 0, 1, 1),                                       \
                ELSEWHERE("user_annotation", "think", 100, 500), OTHER_LAUNCH(500, 500, 2),        \
                KERNEL("a", 500, 501, 2), __VA_ARGS__)

TEST(a_process_is_led_by_its_main_thread_or_else_by_the_one_that_launches_most)
{
    WRITE_WORKERS(THIRD_LAUNCH(10, 3), THIRD_LAUNCH(20, 4));
    assert_string_equal(times_of("watch", "50% think"), "400-500");
    WRITE_WORKERS(THIRD_LAUNCH(10, 3), THIRD_LAUNCH(20, 4), THIRD_LAUNCH(30, 5));
    assert_string_equal(times_of("watch", "50% think"), "600-700");
    WRITE_WORKERS(LAUNCH(10, 10, 3), KERNEL_ON(0, 8, "b", 10, 11, 3));
    assert_string_equal(times_of("watch", "50% think"), "600-700");
    WRITE_WORKERS(THIRD_LAUNCH(2000, 3));
    assert_string_equal(times_of("^b$", "50% think"), "1800-1801");
}

TEST(a_thread_was_woken_if_the_main_thread_began_or_ended_anything_in_its_silence)
{
    static const double times[][2] = {{10, 1000}, {2200, 4000}};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 10, 1),
                    RANGE("think", times[i][0], times[i][1]), OTHER_LAUNCH(200, 200, 2),
                    KERNEL_ON(0, 8, "c", 200, 210, 2), OTHER_LAUNCH(3000, 3000, 3),
                    KERNEL_ON(0, 8, "b", 3000, 3100, 3));
        assert_string_equal(times_of("^b$", "0% think"), i ? "2200-2300" : "2010-2110");
    }
}

TEST(launch_overhead_goes_by_the_time_since_the_last_launch)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 10, 1), LAUNCH(5000, 5000, 2),
                KERNEL("b", 5000, 5010, 2), LAUNCH(5400, 5400, 3), KERNEL("c", 5400, 5410, 3));
    assert_string_equal(times_of("^c$", "50% launch-overhead"), "5200-5210");
}

#define PAGES(start, end)                                                                          \
    ((Span){"gpu_memcpy", "Memcpy HtoD (Managed -> Managed)", 0, 8, start, end})

TEST(pages_keep_their_place_in_or_after_the_kernel_that_touches_them)
{
    WRITE_SPANS("t.json", "", LAUNCH(100, 100, 1), KERNEL("k", 100, 1100, 1), PAGES(0, 50),
                PAGES(300, 400), PAGES(400, 500), PAGES(1200, 1300),
                {"gpu_memcpy", "Memcpy DtoD", 0, 9, 150, 160});
    assert_string_equal(times_of("Managed", "50% ^k$"), "0-50 200-250 250-300 700-800");
    assert_string_equal(times_of("DtoD", "50% ^k$"), "150-160");
    assert_string_equal(times_of("Managed", "200% Managed"), "0-100 300-500 500-700 1200-1400");
}

TEST(a_range_keeps_its_contents_where_another_crosses_it)
{
    WRITE_SPANS("t.json", "", RANGE("think", 0, 1000), RANGE("first", 1000, 1300),
                RANGE("second", 1100, 1500), OPERATOR("inside", 1200, 1210),
                OPERATOR("beyond", 1400, 1410), LAUNCH(1450, 1450, 1), KERNEL("k", 1450, 1460, 1));
    assert_string_equal(times_of("in:first kind:op", "0% think"), "200-210");
}

TEST(work_is_busy_time_in_its_new_order)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), LAUNCH(1, 2, 2), LAUNCH(200, 200, 3),
                KERNEL("a", 0, 100, 1), KERNEL("b", 100, 110, 2), KERNEL_ON(0, 8, "c", 200, 210, 3),
                LAUNCH(1500, 1500, 4), KERNEL_ON(0, 8, "d", 1500, 1510, 4));
    assert_string_equal(view_rows("t.json", "idle --what-if '1000% ^a$'", "start_ns,dur_ns"),
                        "1010000,490000\n");
}

/* Twelve steps of four kernels on one GPU, beside one kernel on the other. */
static void write_unmarked_steps(const char *path, int gpu)
{
    enum { STEP_COUNT = 12, KERNELS = 4 };
    static const char *const names[KERNELS] = {"forward", "loss", "backward", "adam"};
    ARRAY(Span) spans = {0};
    for (int i = 0; i < STEP_COUNT * KERNELS; i++) {
        ARRAY_PUSH(spans, LAUNCH(i, i + 1, i + 1));
        ARRAY_PUSH(spans,
                   KERNEL_ON(gpu, 7, names[i % KERNELS], 1 + 1000.0 * i, 1001 + 1000.0 * i, i + 1));
    }
    ARRAY_PUSH(spans, KERNEL_ON(!gpu, 7, "stray", 1, 2));
    write_spans(path, EPOCH, spans.items, spans.count);
    ARRAY_FREE(spans);
}

TEST(inferred_steps_move_with_the_work_of_their_own_busiest_gpu)
{
    output_of("mkdir run");
    for (int gpu = 0; gpu < 2; gpu++) {
        ShortText path = format_text("run/rank%d.json", gpu);
        write_unmarked_steps(path.text, gpu);
        assert_contains(output_of("gpuscope summary %s --what-if '50%% kind:kernel'", path.text),
                        "a step takes 2.00 ms in place of 4.00 ms");
    }
    assert_contains(output_of("gpuscope summary run --what-if '50%% kind:kernel rank:1'"),
                    "a step takes 3.00 ms in place of 4.00 ms");
}

TEST(the_path_takes_the_outermost_of_nested_operators_around_a_launch)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 10, 1),
                OPERATOR("aten::linear", 0, 9000), OPERATOR("aten::mm", 0, 400),
                LAUNCH(399, 400, 2), KERNEL("b", 400, 420, 2));
    assert_string_equal(path_of("t.json"), "aten::linear,400000\nb,20000\n");
}

TEST(the_path_goes_to_the_gpu_only_from_a_wait_that_was_held)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 10, 1), RANGE("think", 4, 100),
                SYNCHRONIZE(100, 103), LAUNCH(103, 104, 2), KERNEL("b", 104, 124, 2));
    assert_string_equal(
        path_of("t.json"),
        "think,96000\nb,20000\ncudaDeviceSynchronize,3000\ncudaLaunchKernel,1000\n");
}

TEST(a_collective_on_another_thread_holds_the_main_thread_up)
{
    output_of("mkdir run");
    for (int rank = 0; rank < 2; rank++) {
        double thinking = rank ? 1000 : 400;
        WRITE_SPANS(format_text("run/rank%d.json", rank).text, EPOCH, LAUNCH(0, 4, 1),
                    KERNEL("a", 4, 10, 1), RANGE("think", 0, thinking),
                    ELSEWHERE("user_annotation", "gloo:all_reduce", thinking, 1100),
                    LAUNCH(1050, 1054, 2), KERNEL("b", 1054, 1154, 2));
    }
    /* The launch comes 50 after the last rank has arrived, while the collective goes on. */
    assert_string_equal(times_with("run", "^b$ rank:0", "--what-if '50% think rank:1'"), "554-654");
}

TEST(the_path_goes_from_a_thread_that_was_woken_to_what_the_main_thread_waited_for)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 2004, 1), SYNCHRONIZE(4, 2010),
                OTHER_LAUNCH(2100, 2104, 2), KERNEL_ON(0, 8, "b", 2104, 2204, 2));
    assert_string_equal(path_of("t.json"),
                        "a,2000000\nb,100000\n(outside all that was traced),90000\n"
                        "cudaDeviceSynchronize,6000\ncudaLaunchKernel,4000\n");
}

TEST(the_path_names_a_range_and_not_the_frame_around_it)
{
    WRITE_SPANS("t.json", "", FRAME("train.py(3): main", 0, 9000), LAUNCH(0, 4, 1),
                KERNEL("a", 4, 10, 1), RANGE("load", 4, 404), LAUNCH(404, 408, 2),
                KERNEL("b", 408, 428, 2));
    assert_string_equal(path_of("t.json"), "load,400000\nb,20000\ncudaLaunchKernel,4000\n");
}

TEST(a_part_of_the_path_leads_to_the_last_of_its_longest_stretches)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), LAUNCH(0, 0, 2), LAUNCH(0, 0, 3),
                KERNEL("a", 0, 100, 1), KERNEL("a", 100, 200, 2), KERNEL("a", 200, 210, 3));
    SelectedRun run;
    open_selected(&run, "t.json", EVERYTHING);
    CriticalPath path = critical_path_find(&run.selection);
    assert_int_equal(path.parts.items[0].longest.start, 100 * MICROSECOND);
    critical_path_free(&path);
    close_selected(&run);
}

TEST(a_range_that_starts_with_its_work_moves_with_that)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 100, 1), RANGE("think", 0, 300),
                LAUNCH(300, 300, 2), KERNEL("b", 300, 400, 2),
                {"gpu_user_annotation", "note", 0, 7, 300, 350});
    assert_string_equal(times_of("note", "200% think"), "600-650");
}

TEST(gaps_are_found_in_the_new_order_of_the_work)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 10, 1), RANGE("think", 10, 100),
                LAUNCH(100, 100, 2), KERNEL("b", 100, 110, 2), OTHER_LAUNCH(200, 200, 3),
                KERNEL_ON(0, 8, "c", 200, 210, 3));
    assert_string_equal(view_rows("t.json", "idle --what-if '500% think'", "start_ns,dur_ns"),
                        "210000,250000\n10000,190000\n");
}

TEST(the_time_between_captures_moves_with_the_work)
{
    output_of("mkdir run");
    for (int i = 0; i < 2; i++)
        WRITE_SPANS(i ? "run/b.json" : "run/a.json", EPOCH, LAUNCH(50000 * i, 50000 * i, 1),
                    KERNEL("k", 50000 * i, 50000 * i + 1000, 1));
    assert_string_equal(view_rows("run", "device --what-if '50% ^k$'", "busy_ns,idle_ns"),
                        "1000000,0\n");
}

TEST(each_ranks_memory_is_allocated_at_its_own_hosts_times)
{
    output_of("mkdir run");
    write_json("change", ",{'ph': 'i', 'name': '[memory]', 'ts': 1300, 'pid': 90, 'tid': 90, "
                         "'args': {'Device Type': 1, 'Device Id': 0, 'Bytes': 64, 'Addr': 1, "
                         "'Total Allocated': 64}}]}");
    for (int rank = 0; rank < 2; rank++) {
        WRITE_SPANS("spans.json", EPOCH, RANGE("think", 0, 400), LAUNCH(400, 404, 1),
                    KERNEL("a", 404, 504 + rank, 1));
        output_of("sed '$d' spans.json | cat - change >run/rank%d.json", rank);
    }
    Recording recording;
    Error error;
    open_whole(&recording, "run");
    assert_null(
        prediction_new(&recording, &(PredictionRequest){{(char *[]){"half a"}, 1}}, NULL, &error));
    Prediction *prediction = prediction_new(
        &recording, &(PredictionRequest){{(char *[]){"50% think rank:1"}, 1}}, NULL, &error);
    const Trace *moved = &prediction->recording.trace;
    FOR_EACH (const Allocation, own, moved->allocations)
        assert_int_equal(own->time, (moved->pools.items[own->pool].rank ? 150 : 300) * MICROSECOND);
    assert_int_equal(moved->allocations.count, 2);
    prediction_free(prediction);
    recording_close(&recording);
}

TEST(a_thread_was_woken_by_what_the_main_thread_did_at_any_depth)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 10, 1), RANGE("all", 0, 9000),
                RANGE("think", 500, 1500), OTHER_LAUNCH(200, 200, 2),
                KERNEL_ON(0, 8, "c", 200, 210, 2), OTHER_LAUNCH(3000, 3000, 3),
                KERNEL_ON(0, 8, "b", 3000, 3100, 3));
    assert_string_equal(times_of("^b$", "0% think"), "2000-2100");
}

TEST(a_cause_is_taken_from_the_thread_that_is_late_in_it)
{
    WRITE_SPANS("t.json", "", RANGE("main", 0, 1), OTHER_LAUNCH(0, 0, 1), KERNEL("a", 0, 100, 1),
                OTHER_LAUNCH(300, 300, 2), KERNEL("z", 300, 300, 2),
                THIRD("cuda_runtime", "cudaLaunchKernel", 500, 500, 3),
                KERNEL_ON(0, 8, "b", 500, 600, 3));
    /* The third thread was late from 300 on. */
    assert_string_equal(times_of("^b$", "0% cause:launch-bound"), "300-400");
}

RUN_TESTS(T(a_blocked_thread_goes_on_when_anothers_work_has_ended),
          T(a_blocked_call_does_not_wait_for_its_own_threads_work),
          T(a_thread_that_was_silent_for_long_follows_the_main_thread),
          T(threads_that_share_a_stream_keep_one_clock), T(changes_multiply_and_each_applies_once),
          T(launch_overhead_is_the_hosts_time_below_a_millisecond),
          T(the_time_of_a_cause_can_be_work_or_another_threads),
          T(an_edge_that_did_not_bind_gets_the_usual_lag),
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
          T(no_lag_is_longer_than_it_was_recorded),
          T(a_process_is_led_by_its_main_thread_or_else_by_the_one_that_launches_most),
          T(a_thread_was_woken_if_the_main_thread_began_or_ended_anything_in_its_silence),
          T(launch_overhead_goes_by_the_time_since_the_last_launch),
          T(pages_keep_their_place_in_or_after_the_kernel_that_touches_them),
          T(a_range_keeps_its_contents_where_another_crosses_it),
          T(work_is_busy_time_in_its_new_order),
          T(inferred_steps_move_with_the_work_of_their_own_busiest_gpu),
          T(the_path_takes_the_outermost_of_nested_operators_around_a_launch),
          T(the_path_goes_to_the_gpu_only_from_a_wait_that_was_held),
          T(a_collective_on_another_thread_holds_the_main_thread_up),
          T(the_path_goes_from_a_thread_that_was_woken_to_what_the_main_thread_waited_for),
          T(the_path_names_a_range_and_not_the_frame_around_it),
          T(a_part_of_the_path_leads_to_the_last_of_its_longest_stretches),
          T(a_range_that_starts_with_its_work_moves_with_that),
          T(gaps_are_found_in_the_new_order_of_the_work),
          T(the_time_between_captures_moves_with_the_work),
          T(each_ranks_memory_is_allocated_at_its_own_hosts_times),
          T(a_thread_was_woken_by_what_the_main_thread_did_at_any_depth),
          T(a_cause_is_taken_from_the_thread_that_is_late_in_it))
