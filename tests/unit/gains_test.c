/* What findings gain and say, on small runs whose values are worked out by hand. Where a run has
 * no example of it, a replay leaves 1.5 between a kernel and the next, if they were apart. */
#include "../support/spans.h"
#include "../support/support.h"
#include "gpuscope/analysis/findings.h"

#define H100 "'deviceProperties': [{'id': 0, 'name': 'NVIDIA H100 80GB HBM3', 'numSms': 132}],"
#define EPOCH "'baseTimeNanoseconds': 1767225600000000000,"
#define LOADER "enumerate(DataLoader)#next"
#define SYNCHRONIZE(...) CALL("cudaDeviceSynchronize", __VA_ARGS__)

typedef struct {
    ARRAY(Span) spans;
    double now;
    int launches;
} Program;

static Program program;

/* The spans' times and launches count from the start of each step. */
static void add_steps(int count, double length, const Span *spans, size_t span_count)
{
    enum { MOST_LAUNCHES = 10 };
    for (int step = 0; step < count; step++) {
        ARRAY_PUSH(program.spans, RANGE("step", program.now, program.now + length));
        for (size_t i = 0; i < span_count; i++) {
            Span span = spans[i];
            span.start += program.now;
            span.end += program.now;
            span.launch += span.launch ? program.launches : 0;
            ARRAY_PUSH(program.spans, span);
        }
        program.now += length;
        program.launches += MOST_LAUNCHES;
    }
}

#define STEPS(count, length, ...)                                                                  \
    add_steps(count, length, (const Span[]){__VA_ARGS__},                                          \
              sizeof((const Span[]){__VA_ARGS__}) / sizeof(Span))
/* A kernel that starts at once, and that the host waits for. */
#define AWAITED(name, start, end)                                                                  \
    LAUNCH(start, start, 1), KERNEL(name, start, end, 1), SYNCHRONIZE(start, end)

/* Writes the steps that were added, and forgets them. */
static void write_steps(const char *path, const char *members)
{
    write_spans(path, members, program.spans.items, program.spans.count);
    ARRAY_FREE(program.spans);
    program = (Program){0};
}

/* The overview's rows of one type. Commas within a value become semicolons. */
static const char *rows_of(const char *path, const char *type, const char *columns)
{
    write_file("all", view_rows(path, "overview", format_text("type,%s", columns).text));
    return output_of("sed -n 's/^%s,//p' all", type);
}

static const char *gains(const char *path)
{
    return rows_of(path, "finding", "name,gain_ns,gain_basis,what_if");
}

static const char *words(const char *path)
{
    return rows_of(path, "finding", "finding");
}

/* The title, and what it advises as "problem|gain|words|further findings". */
static const char *headline_of(const char *path)
{
    Recording recording;
    Error error;
    Buffer text = {0};
    open_whole(&recording, path);
    Subset *subset = subset_new(&recording.catalog, EVERYTHING, 1, NULL, &error);
    headline_add(&text, subset);
    subset_index(subset, 1);
    Selection whole = selection_of(subset, ALL_TIME, NULL);
    Advice advice = advice_find(&whole, &recording, (GivenPeaks){0});
    buffer_printf(&text, "\n%s|%s|%s|%zu", advice.problem ? advice.problem : "", advice.gain.text,
                  buffer_text(&advice.words), advice.others);
    write_file("headline", text.bytes);
    buffer_free(&text);
    advice_free(&advice);
    subset_free(subset);
    recording_close(&recording);
    return read_file("headline");
}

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

TEST(untraced_code_is_placed_between_its_neighbours)
{
    STEPS(4, 3000, OPERATOR("aten::zeros", 0, 10), OPERATOR("aten::ones", 1990, 2000),
          AWAITED("k", 2000, 3000));
    write_steps("t.json", "");
    assert_contains(words("t.json"), "For 99% of that it is in untraced code of step after "
                                     "aten::zeros and before aten::ones. To see what that is; mark "
                                     "it with a range; or record Python stacks");
    STEPS(4, 3000, OPERATOR("aten::ones", 1990, 2000), AWAITED("k", 2000, 3000));
    write_steps("t.json", "");
    assert_contains(words("t.json"), "in untraced code of step before aten::ones.");
    STEPS(4, 3000, AWAITED("k", 10, 1000));
    write_steps("t.json", "");
    assert_contains(words("t.json"), "in untraced code of step after cudaDeviceSynchronize. To");
    /* Nothing lies within the range, and what another thread does is no neighbour. */
    WRITE_SPANS("t.json", "", RANGE("gradients", 0, 9000),
                {"cuda_runtime", "cudaLaunchKernel", HOST_PID, OTHER_THREAD, 0, 4, 1},
                KERNEL("k", 4, 1000, 1),
                {"cuda_runtime", "cudaLaunchKernel", HOST_PID, OTHER_THREAD, 3000, 3004, 2},
                KERNEL("k", 3004, 4000, 2));
    assert_contains(words("t.json"), "in untraced code of gradients. To");
    WRITE_SPANS("t.json", "", AWAITED("k", 0, 1000), RANGE("next", 2990, 3000),
                LAUNCH(3000, 3000, 2), KERNEL("k", 3000, 4000, 2));
    assert_contains(words("t.json"),
                    "in untraced code after cudaDeviceSynchronize and before next.");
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

TEST(calls_that_allocate_are_listed_by_their_time)
{
    STEPS(4, 4000, CALL("cudaFree", 0, 300), CALL("cudaMalloc", 300, 900),
          CALL("cudaHostAlloc", 900, 990), CALL("cudaFreeHost", 990, 1000),
          AWAITED("k", 1000, 4000));
    write_steps("t.json", "");
    /* The last has less than a fiftieth of the first's time. */
    assert_string_equal(gains("t.json"), "allocator churn,990000,replayed,0% "
                                         "^(cudaMalloc|cudaFree|cudaHostAlloc)$\n");
    assert_contains(words("t.json"),
                    "in cudaMalloc; cudaFree and cudaHostAlloc; 4 times a step. Allocate once");
    STEPS(4, 4000, OPERATOR("aten::empty", 0, 1000), CALL("cudaFree", 0, 300),
          CALL("cudaMalloc", 300, 1000), AWAITED("k", 1000, 4000));
    write_steps("t.json", "");
    assert_contains(words("t.json"), "in cudaMalloc and cudaFree; twice a step. Let the caching");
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

TEST(unexplained_idle_time_says_what_is_known)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 1, 1), LAUNCH(1, 2, 2), KERNEL("a", 900, 950, 1),
                KERNEL("b", 1050, 1100, 2));
    assert_string_equal(gains("t.json"), "unexplained idle,,,\n");
    assert_contains(words("t.json"), "In the longest gap; 100.0 µs; work had been launched and did "
                                     "not start. Another process");
    assert_contains(headline_of("t.json"), " · 1.10 ms · GPU busy 50% of 200.0 µs\nunexplained "
                                           "idle||Another process");
    WRITE_SPANS("t.json", "", KERNEL("a", 0, 50), KERNEL("b", 150, 200));
    assert_contains(words("t.json"), "recording shows. Record the API calls too");
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 50, 1), KERNEL("b", 150, 200, 2));
    assert_contains(words("t.json"), "The recording is at fault: GPU work was launched before");
}

TEST(a_recording_that_cannot_be_trusted_has_no_causes)
{
    WRITE_SPANS("t.json", "", KERNEL("ncclAllReduce", 0, 1000, 1), LAUNCH(5000, 5004, 1));
    assert_string_equal(gains("t.json"), "");
    assert_contains(rows_of("t.json", "unchecked", "name,finding"),
                    "exposed communication,To judge this; record the run again");
    assert_contains(headline_of("t.json"), " · 5.00 ms\n||Nothing is concluded: the host's clock");
}

static const char *unchecked(const char *path)
{
    return rows_of(path, "unchecked", "name");
}

TEST(what_a_recording_lacks_is_listed_as_unchecked)
{
    WRITE_SPANS("t.json", "", KERNEL("k", 0, 100));
    assert_string_equal(unchecked("t.json"),
                        "compilation\nstarved by input\noutlier step\nallocator churn\nhost "
                        "stalls\nsynchronization\nlaunch-bound\nunderfilled GPU\nno tensor "
                        "cores\nfull precision\nmisaligned "
                        "shapes\nmemory growth\n");
    assert_contains(headline_of("t.json"), "None of 15 fixes gains 5%; "
                                           "12 could not be checked.");
    const char *shapes = "'Input Dims': [[8, 8], [8, 8]], 'Input type': ['float', 'float']";
    STEPS(4, 100, OPERATOR("aten::mm", 0, 100, 0, shapes), AWAITED("k", 0, 100));
    write_steps("t.json", H100);
    assert_string_equal(unchecked("t.json"), "memory growth\n");
    STEPS(3, 100, OPERATOR("aten::mm", 0, 100, 0, shapes), AWAITED("ncclAllReduce", 0, 100));
    write_steps("t.json", H100);
    assert_string_equal(unchecked("t.json"),
                        "slow rank\noutlier step\npipeline bubbles\nuneven ranks\nmemory growth\n");
    STEPS(4, 100, AWAITED("k", 0, 100));
    write_steps("t.json", H100 "'distributedInfo': {'rank': 0, 'world_size': 2},");
    assert_string_equal(
        unchecked("t.json"),
        "slow rank\npipeline bubbles\nuneven ranks\nmisaligned shapes\nmemory growth\n");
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

static const char *words_for_outlier(Span first, Span second)
{
    STEPS(3, 1000, AWAITED("k", 0, 1000));
    STEPS(1, 5000, first, second, AWAITED("k", 4000, 5000));
    STEPS(1, 1000, AWAITED("k", 0, 1000));
    write_steps("t.json", "");
    assert_string_equal(rows_of("t.json", "finding", "name,time_ns"), "outlier step,4000000\n");
    return words("t.json");
}

TEST(an_outlier_is_explained_by_an_event_that_has_half_of_its_excess)
{
    assert_contains(words_for_outlier(RANGE("save", 0, 4000), RANGE("write", 1000, 3000)),
                    "Step 3 takes 5.00 ms; 5.0 times the usual 1.00 ms. Its host spends 2.00 ms in "
                    "write. Do that less often");
    assert_string_equal(gains("t.json"), "outlier step,799700,replayed,0% cause:outlier-step\n");
    assert_contains(words_for_outlier(RANGE("save", 0, 1900), RANGE("log", 1900, 3000)),
                    "1.00 ms. For 1.90 ms its host is in save. Do that less often");

    Span copy = {"gpu_memcpy", "Memcpy DtoH (Device -> Pageable)", 0, 7, 0, 4000, 2};
    assert_contains(words_for_outlier(CALL("cudaMemcpyAsync", 0, 4000, 2), copy),
                    " Its host spends 4.00 ms in cudaMemcpyAsync.");
    STEPS(3, 1000, AWAITED("k", 0, 1000));
    STEPS(1, 5000, AWAITED("ncclAllReduce", 0, 5000));
    write_steps("t.json", "");
    assert_contains(words("t.json"), " It waits in ncclAllReduce. Another rank was late.");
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

/* Two GPUs compute for so long, and an all-reduce ends 500 after the later one. */
static void add_joint_step(double first, double second)
{
    double end = MAX(first, second) + 500;
    STEPS(1, end, LAUNCH(0, 0, 1), LAUNCH(0, 0, 2), LAUNCH(1, 2, 3), LAUNCH(2, 3, 4),
          SYNCHRONIZE(3, end), KERNEL_ON(0, 7, "k", 0, first, 1),
          KERNEL_ON(1, 7, "k", 0, second, 2), KERNEL_ON(0, 7, "ncclAllReduce", first, end, 3),
          KERNEL_ON(1, 7, "ncclAllReduce", second, end, 4));
}

TEST(ranks_that_take_turns_at_being_last_are_uneven)
{
    for (int step = 0; step < 8; step++)
        add_joint_step(step % 2 ? 500 : 1500, step % 2 ? 1500 : 500);
    write_steps("t.json", "");
    /* One of the two waits for 1,000, and half of the transfer could go. */
    assert_string_equal(gains("t.json"), "uneven ranks,500000,at most,\n"
                                         "exposed communication,250000,at least,50% class:comm\n");
    assert_contains(words("t.json"), "The mean GPU loses 500.0 µs a step (25%) waiting for other");
    assert_null(strstr(words("t.json"), "open them together"));
    assert_contains(headline_of("t.json"), " · 2 GPUs · 8 steps of 2.00 ms · GPU busy 100%\n");
}

TEST(a_rank_that_computes_for_longer_gains_its_lag)
{
    for (int step = 0; step < 8; step++)
        add_joint_step(600, 1500);
    write_steps("t.json", "");
    assert_string_equal(gains("t.json"),
                        "slow rank,900000,replayed,40% rank:0 gpu:1 class:compute\n"
                        "exposed communication,250000,at least,50% class:comm\n");
    assert_contains(words("t.json"),
                    "is last at 8 of 8 collectives. It computes for 150% longer than the others.");
    assert_string_equal(rows_of("t.json", "figure", "time_ns"), "2000000\n850000\n");
}

/* Each rank's host is in `delay` before it computes for 500. An all-reduce ends the step. */
static void write_rank(int rank, Span delay, double step_length)
{
    STEPS(8, step_length, delay, LAUNCH(delay.end, delay.end, 1),
          KERNEL("k", delay.end, delay.end + 500, 1), LAUNCH(delay.end + 1, delay.end + 2, 2),
          KERNEL("ncclAllReduce", delay.end + 500, step_length, 2),
          SYNCHRONIZE(delay.end + 2, step_length));
    output_of("mkdir -p run");
    write_steps(format_text("run/rank%d.json", rank).text, EPOCH);
}

TEST(a_rank_whose_host_stalls_is_slow_for_that_reason)
{
    write_rank(0, RANGE("read", 0, 0), 2600);
    write_rank(1, RANGE("read", 0, 2000), 2600);
    /* One waits for 2,000, and the other stalls for as long. */
    assert_string_equal(rows_of("run", "finding", "name,step_ns,gain_ns,gain_basis"),
                        "slow rank,2000000,2000000,replayed\n");
    assert_contains(gains("run"), "0% rank:1 ");
    assert_contains(words("run"), "is last at 8 of 8 collectives. Meanwhile its host is in read. "
                                  "Find why that is slower there.");
    output_of("gpuscope digest run -o digests");
    assert_string_equal(rows_of("digests", "finding", "name,step_ns,gain_ns,gain_basis"),
                        "slow rank,2000000,2000000,at most\n");
    assert_contains(words("digests"), "In its own trace: The GPU loses 2.00 ms a step (77%)");
}

TEST(a_rank_that_is_only_a_little_late_has_no_what_if)
{
    write_rank(0, RANGE("read", 0, 0), 1320);
    write_rank(1, RANGE("read", 0, 800), 1320);
    assert_contains(gains("run"), "slow rank,400000,at most,\n");
    assert_contains(words("run"), "Its kernels are no slower; so its host launches late");
}

TEST(digests_give_the_finding_of_the_rank_where_it_is_worst)
{
    output_of("mkdir run");
    static const double loading[] = {1000, 3000, 2000, 0};
    for (int rank = 0; rank < 4; rank++) {
        STEPS(4, 10000, RANGE(LOADER, 0, loading[rank]),
              CALL("cudaMalloc", 9000, 9000 + !rank * 1000), AWAITED("k", loading[rank], 9000),
              LAUNCH(9000, 9000, 2), KERNEL("k", 9000, rank ? 10000 : 9000, 2));
        write_steps(format_text("run/rank%d.json", rank).text, EPOCH);
    }
    output_of("gpuscope digest run -o digests");
    assert_string_equal(rows_of("digests", "finding", "name,step_ns,gain_ns,gain_basis"),
                        "starved by input,1500000,2998875,estimate\n"
                        "allocator churn,250000,1000000,estimate\n");
    assert_contains(words("digests"), "On 3 of 4 ranks; as on rank 1: The GPU loses 3.00 ms");
    assert_contains(words("digests"), "\nOn rank 0: The GPU loses 1.00 ms");
    output_of("gpuscope digest run/rank2.json -o alone");
    assert_string_equal(rows_of("alone", "finding", "name,gain_ns,gain_basis"),
                        "starved by input,1998875,replayed\n");
    assert_true(text_starts(text_of(words("alone")), "The GPU loses 2.00 ms"));
    assert_null(strstr(view_notes("alone", "overview"), "approximate"));
}

TEST(ranks_without_gpus_have_a_slow_rank_too)
{
    output_of("mkdir run");
    for (int rank = 0; rank < 2; rank++) {
        STEPS(8, 4000, RANGE("gloo:all_reduce", rank ? 3000 : 2000, 4000));
        write_steps(format_text("run/rank%d.json", rank).text, EPOCH);
    }
    assert_string_equal(gains("run"), "slow rank,1000000,at most,\n");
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

TEST(the_title_counts_gpus_of_one_model)
{
    WRITE_SPANS("t.json",
                "'deviceProperties': [{'id': 0, 'name': 'NVIDIA H200'}, {'id': 1, 'name': 'NVIDIA "
                "H200'}, {'id': 2, 'name': 'Tesla T4'}],",
                KERNEL_ON(0, 7, "k", 0, 100), KERNEL_ON(1, 7, "k", 0, 100));
    assert_contains(headline_of("t.json"), " · 2 × H200 · 100.0 µs · GPU busy 100%\n");
    WRITE_SPANS("t.json",
                "'deviceProperties': [{'id': 0, 'name': 'NVIDIA H200'}, {'id': 1, 'name': 'Tesla "
                "T4'}],",
                KERNEL_ON(0, 7, "k", 0, 100), KERNEL_ON(1, 7, "k", 0, 100));
    assert_contains(headline_of("t.json"), " · 2 GPUs · ");
}

/* Each step ends with so many more bytes in use, which one operator allocates. */
static const char *words_for_growth(const int *growth, int steps)
{
    Buffer text = {0};
    buffer_add(&text, "[{'ph': 'X', 'cat': 'kernel', 'name': 'k', 'ts': 1000, 'dur': 1, 'pid': 0}");
    long long total = 8 << 20;
    for (int step = 0; step < steps; step++) {
        int now = 1000 + 100 * step;
        total += growth[step];
        buffer_printf(
            &text,
            ",{'ph': 'X', 'cat': 'user_annotation', 'name': 'step', 'ts': %d, 'dur': 100, "
            "'pid': 9, 'tid': 9},{'ph': 'X', 'cat': 'cpu_op', 'name': 'aten::cat', 'ts': "
            "%d, 'dur': 5, 'pid': 9, 'tid': 9},{'ph': 'i', 'name': '[memory]', 'ts': %d, "
            "'pid': 9, 'tid': 9, 'args': {'Device Type': 1, 'Device Id': 0, 'Bytes': %d, "
            "'Addr': %d, 'Total Allocated': %lld}}",
            now, now + 10, now + 12, growth[step], step + 1, total);
    }
    buffer_add(&text, "]");
    write_json("t.json", text.bytes);
    buffer_free(&text);
    return words("t.json");
}

TEST(memory_grows_if_every_step_adds_a_mebibyte)
{
    enum { MIB = 1 << 20 };
    assert_contains(words_for_growth((const int[]){MIB, MIB, 3 * MIB}, 3),
                    "grows by 2.0 MiB in each of 2 steps; 5.0 MiB of what is never freed comes "
                    "from aten::cat.");
    assert_null(strstr(words_for_growth((const int[]){MIB, MIB - 1, 3 * MIB}, 3), "grows"));
    assert_null(strstr(unchecked("t.json"), "memory growth"));
    assert_null(strstr(words_for_growth((const int[]){MIB, MIB}, 2), "grows"));
    assert_contains(rows_of("t.json", "unchecked", "name,finding"),
                    "memory growth,To judge this; record four steps or more");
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

TEST(some_events_have_advice_of_their_own)
{
    STEPS(4, 4000, RANGE("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 0, 1000),
          CALL("cuModuleLoadData", 1000, 2000), AWAITED("k", 2000, 4000));
    write_steps("t.json", "");
    assert_contains(words("t.json"), "The loader has no workers");
    assert_contains(words("t.json"), "in cuModuleLoadData. Run every kernel once");
}

TEST(how_often_is_counted_on_the_mean_gpu)
{
    STEPS(4, 4000, CALL("cudaMalloc", 0, 1000), LAUNCH(1000, 1000, 2),
          KERNEL_ON(1, 7, "k", 1000, 4000, 2), AWAITED("k", 1000, 4000));
    write_steps("t.json", "");
    assert_contains(words("t.json"), "in cudaMalloc; once a step.");
}

TEST(a_rank_that_warms_up_slowly_is_not_the_slow_one)
{
    STEPS(1, 50502, LAUNCH(0, 0, 1), LAUNCH(0, 0, 2), LAUNCH(1, 2, 3), LAUNCH(2, 3, 4),
          SYNCHRONIZE(3, 50502), KERNEL_ON(0, 7, "k", 0, 50000, 1), KERNEL_ON(1, 7, "k", 0, 600, 2),
          KERNEL_ON(0, 7, "ncclAllReduce", 50000, 50500, 3),
          KERNEL_ON(1, 7, "ncclAllReduce", 600, 50500, 4));
    for (int step = 0; step < 8; step++)
        add_joint_step(600, 1500);
    write_steps("t.json", "");
    assert_contains(gains("t.json"), "slow rank,900000,replayed,40% rank:0 gpu:1 class:compute\n");
    assert_contains(words("t.json"), "is last at 8 of 8 collectives.");
}

/* The second rank arrives 4,000 late: by a stall, by longer computation, and for the rest by a
 * fill.
 */
static const char *words_for_lateness(double stall, double computation)
{
    write_rank(0, RANGE("read", 0, 0), 4600);
    double computed = stall + 500 + computation;
    STEPS(8, 4600, RANGE("read", 0, stall), LAUNCH(stall, stall, 1),
          LAUNCH(stall + 1, stall + 2, 2), LAUNCH(stall + 2, stall + 3, 3),
          SYNCHRONIZE(stall + 3, 4600), KERNEL("k", stall, computed, 1),
          {"gpu_memset", "Memset (Device)", 0, 7, computed, 4500, 2},
          KERNEL("ncclAllReduce", 4500, 4600, 3));
    write_steps("run/rank1.json", EPOCH);
    return words("run");
}

TEST(a_reason_for_slowness_must_explain_three_tenths_of_the_waiting)
{
    assert_contains(words_for_lateness(1200, 0), "Meanwhile its host is in read.");
    assert_contains(words_for_lateness(1199, 0), "Its kernels are no slower");
    assert_contains(words_for_lateness(0, 1200), "It computes for 240% longer");
    assert_null(strstr(words_for_lateness(0, 1199), "It computes for"));
    assert_contains(words_for_lateness(1500, 1500), "Meanwhile its host is in read.");
    assert_contains(words_for_lateness(1500, 1501), "It computes for 300% longer");
}

TEST(the_title_is_of_the_whole_run_whatever_is_selected)
{
    WRITE_SPANS("t.json", "", KERNEL("a", 0, 20), KERNEL("b", 50, 100));
    Recording recording;
    Error error;
    Buffer title = {0};
    open_whole(&recording, "t.json");
    Subset *subset = subset_new(&recording.catalog, (Criteria){"^a$", NO_TIME}, 1, NULL, &error);
    subset_index(subset, 1);
    headline_add(&title, subset);
    assert_contains(title.bytes, " · 100.0 µs · GPU busy 70%");
    buffer_free(&title);
    subset_free(subset);
    recording_close(&recording);
}

TEST(a_finding_leads_to_the_event_that_it_blames)
{
    STEPS(4, 4000, RANGE(LOADER, 0, 1000), AWAITED("k", 1000, 4000));
    STEPS(1, 4500, RANGE(LOADER, 0, 1500), AWAITED("k", 1500, 4500));
    write_steps("t.json", "");
    Recording recording;
    Error error;
    open_whole(&recording, "t.json");
    Subset *subset = subset_new(&recording.catalog, EVERYTHING, 1, NULL, &error);
    subset_index(subset, 1);
    Selection whole = selection_of(subset, ALL_TIME, NULL);
    Findings findings = findings_collect(&whole, &recording, (GivenPeaks){0});
    assert_int_equal(findings.list.count, 1);
    Target target = findings.list.items[0].target;
    assert_string_equal(event_name(&recording.trace, target.event), LOADER);
    assert_int_equal(recording.trace.events.start[target.event], 16 * MILLISECOND);
    findings_free(&findings);
    subset_free(subset);
    recording_close(&recording);
}

TEST(of_digests_the_rank_that_has_a_fix_counts_double)
{
    output_of("mkdir run");
    STEPS(4, 10000, RANGE(LOADER, 0, 3000), KERNEL("k", 3000, 10000));
    write_steps("run/rank0.json", EPOCH);
    STEPS(4, 10000, RANGE(LOADER, 0, 2000), AWAITED("k", 2000, 10000));
    write_steps("run/rank1.json", EPOCH);
    output_of("gpuscope digest run -o digests");
    assert_contains(words("digests"), "On 2 of 2 ranks; as on rank 1: The GPU loses 2.00 ms");
}

RUN_TESTS(T(a_stall_that_no_event_names_is_removed_by_its_cause),
          T(untraced_code_is_placed_between_its_neighbours), T(a_stall_is_named_by_its_long_events),
          T(all_fixes_together_are_replayed), T(a_finding_must_gain_a_twentieth_of_the_step),
          T(calls_that_allocate_are_listed_by_their_time),
          T(a_fix_that_gains_more_than_was_lost_is_narrowed_to_its_cause),
          T(late_launches_gain_the_hosts_time_between_them),
          T(gaps_between_kernels_bound_their_gain), T(unexplained_idle_time_says_what_is_known),
          T(a_recording_that_cannot_be_trusted_has_no_causes),
          T(what_a_recording_lacks_is_listed_as_unchecked),
          T(steps_that_update_the_weights_are_no_outliers),
          T(an_outlier_is_explained_by_an_event_that_has_half_of_its_excess),
          T(slow_first_steps_are_left_out), T(the_fix_of_a_call_spares_those_of_start_up),
          T(ranks_that_take_turns_at_being_last_are_uneven),
          T(a_rank_that_computes_for_longer_gains_its_lag),
          T(a_rank_whose_host_stalls_is_slow_for_that_reason),
          T(a_rank_that_is_only_a_little_late_has_no_what_if),
          T(digests_give_the_finding_of_the_rank_where_it_is_worst),
          T(ranks_without_gpus_have_a_slow_rank_too),
          T(the_saving_of_faster_kernels_is_spread_over_all_that_match),
          T(the_title_counts_gpus_of_one_model), T(memory_grows_if_every_step_adds_a_mebibyte),
          T(a_fix_may_gain_half_as_much_again_as_was_lost), T(some_events_have_advice_of_their_own),
          T(how_often_is_counted_on_the_mean_gpu),
          T(a_rank_that_warms_up_slowly_is_not_the_slow_one),
          T(a_reason_for_slowness_must_explain_three_tenths_of_the_waiting),
          T(the_title_is_of_the_whole_run_whatever_is_selected),
          T(a_finding_leads_to_the_event_that_it_blames),
          T(of_digests_the_rank_that_has_a_fix_counts_double))
