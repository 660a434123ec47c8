/* What findings and the title say, on small runs whose values are worked out by hand. */
#include "../support/overview.h"
#include "../support/support.h"
#include "gpuscope/analysis/findings.h"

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

TEST(the_title_is_of_the_whole_run_whatever_is_selected)
{
    WRITE_SPANS("t.json", "", KERNEL("a", 0, 20), KERNEL("b", 50, 100));
    SelectedRun run;
    Buffer title = {0};
    open_selected(&run, "t.json", (Criteria){"^a$", NO_TIME});
    headline_add(&title, run.subset);
    assert_contains(title.bytes, " · 100.0 µs · GPU busy 70%");
    buffer_free(&title);
    close_selected(&run);
}

TEST(a_finding_leads_to_the_event_that_it_blames)
{
    STEPS(4, 4000, RANGE(LOADER, 0, 1000), AWAITED("k", 1000, 4000));
    STEPS(1, 4500, RANGE(LOADER, 0, 1500), AWAITED("k", 1500, 4500));
    write_steps("t.json", "");
    SelectedRun run;
    open_selected(&run, "t.json", EVERYTHING);
    Findings findings = findings_collect(&run.selection, &run.recording, (GivenPeaks){0});
    assert_int_equal(findings.list.count, 1);
    Target target = findings.list.items[0].target;
    assert_string_equal(event_name(&run.recording.trace, target.event), LOADER);
    assert_int_equal(run.recording.trace.events.start[target.event], 16 * MILLISECOND);
    findings_free(&findings);
    close_selected(&run);
}

TEST(all_fixes_says_what_it_leaves_out)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 1, 1), LAUNCH(1, 2, 2), KERNEL("a", 4, 44, 1),
                KERNEL("b", 64, 104, 2), LAUNCH(200, 200, 3), KERNEL("c", 200, 204, 3));
    assert_contains(view_notes("t.json", "overview"),
                    "leaves out what cannot be replayed: kernel gaps.");
}

TEST(kernels_that_overlap_each_count_in_the_mean_time_of_work)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), LAUNCH(0, 0, 2), KERNEL("a", 0, 40, 1),
                KERNEL("b", 30, 60, 2), LAUNCH(200, 200, 3), KERNEL("c", 200, 230, 3));
    assert_contains(words("t.json"), "its work takes 30.0 µs on average");
}

TEST(an_outlier_after_a_wait_is_not_said_to_be_in_it)
{
    STEPS(2, 100, LAUNCH(0, 0, 1), KERNEL("k", 0, 100, 1));
    STEPS(1, 400, LAUNCH(0, 0, 1), KERNEL("k", 0, 100, 1), SYNCHRONIZE(0, 100), LAUNCH(190, 190, 2),
          KERNEL("k", 190, 400, 2));
    STEPS(2, 100, LAUNCH(0, 0, 1), KERNEL("k", 0, 100, 1));
    write_steps("t.json", "");
    assert_contains(
        words("t.json"),
        "For 90.0 µs its host is late with its launches; having waited in cudaDeviceSynchronize.");
}

TEST(the_worst_outlier_is_the_one_with_the_most_excess)
{
    STEPS(3, 1000, AWAITED("k", 0, 1000));
    STEPS(1, 5000, AWAITED("k", 4000, 5000));
    STEPS(3, 1000, AWAITED("k", 0, 1000));
    STEPS(1, 4000, AWAITED("k", 3000, 4000));
    write_steps("t.json", "");
    assert_contains(words("t.json"),
                    "Step 3 takes 5.00 ms; 5.0 times the usual 1.00 ms; and is the worst of 2.");
}

TEST(an_outlier_that_nothing_explains_says_so)
{
    STEPS(2, 1000, KERNEL("k", 0, 1000));
    STEPS(1, 5000, KERNEL("k", 4000, 5000));
    STEPS(2, 1000, KERNEL("k", 0, 1000));
    write_steps("t.json", "");
    assert_contains(words("t.json"), "No one event explains it");
}

TEST(an_outlier_of_a_run_without_gpus_costs_its_excess)
{
    STEPS(2, 1000, OPERATOR("aten::mm", 0, 1000));
    STEPS(1, 5000, OPERATOR("aten::mm", 0, 5000));
    STEPS(2, 1000, OPERATOR("aten::mm", 0, 1000));
    write_steps("t.json", "");
    assert_string_equal(gains("t.json"), "outlier step,800000,at most,\n");
}

TEST(a_findings_origin_is_where_the_blamed_event_is_without_the_step)
{
    STEPS(4, 4000, RANGE("fetch", 0, 1000), RANGE(LOADER, 0, 999), RANGE("train", 1000, 4000),
          AWAITED("k", 1000, 4000));
    write_steps("t.json", "");
    assert_string_equal(rows_of("t.json", "finding", "origin"), LOADER " < fetch\n");
}

TEST(the_advice_for_a_stall_goes_by_what_was_recorded)
{
    STEPS(4, 3000, FRAME("a.py(1): f", 0, 1), AWAITED("k", 2000, 3000));
    write_steps("t.json", "");
    assert_contains(words("t.json"), "Make that faster");
    STEPS(4, 3000, RANGE("think", 0, 2000), AWAITED("k", 2000, 3000));
    write_steps("t.json", "");
    assert_contains(words("t.json"), "it is in think. Make that faster");
}

TEST(only_kernels_can_show_that_a_program_is_compiled)
{
    const char *pass = "at::native::elementwise_kernel";
    WRITE_SPANS("t.json", "", RANGE("triton_mine", 0, 1), KERNEL(pass, 0, 100),
                KERNEL(pass, 100, 200));
    assert_contains(words("t.json"), "Fuse them; as torch.compile does.");
}

TEST(the_bar_has_compute_by_family_and_idle_time_by_cause)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("softmax", 0, 100, 1),
                KERNEL("gemm", 100, 400), KERNEL("ncclAllReduce", 400, 600),
                {"gpu_memcpy", "Memcpy HtoD (Pageable -> Device)", 0, 7, 600, 650},
                {"gpu_memset", "Memset (Device)", 0, 7, 650, 750}, CALL("cudaMalloc", 750, 900),
                LAUNCH(990, 990, 2), KERNEL("gemm", 990, 1000, 2));
    SelectedRun run;
    Buffer bar = {0};
    open_selected(&run, "t.json", EVERYTHING);
    Advice advice = advice_find(&run.selection, &run.recording, (GivenPeaks){0});
    for (size_t i = 0; i < advice.shares.list.count; i++)
        buffer_printf(&bar, "%s %.0f, ", advice.shares.list.items[i].name,
                      100 * advice.shares.list.items[i].share);
    assert_string_equal(
        bar.bytes,
        "gemm 31, softmax 10, communication 20, copies 15, allocator churn 15, launch-bound 9, ");
    buffer_free(&bar);
    advice_free(&advice);
    close_selected(&run);
}

TEST(four_steps_are_enough_to_look_for_outliers_and_any_range_for_a_loader)
{
    STEPS(4, 100, AWAITED("k", 0, 100));
    write_steps("t.json", "'distributedInfo': {'rank': 0, 'world_size': 1},");
    assert_null(strstr(unchecked("t.json"), "outlier"));
    assert_null(strstr(unchecked("t.json"), "slow rank"));
    WRITE_SPANS("t.json", "", OPERATOR("aten::mm", 0, 1), KERNEL("k", 0, 100));
    assert_null(strstr(unchecked("t.json"), "starved"));
    WRITE_SPANS("t.json", "", RANGE("think", 0, 1), KERNEL("k", 0, 100));
    assert_null(strstr(unchecked("t.json"), "starved"));
}

TEST(what_is_outside_the_account_has_no_time_a_step)
{
    enum { MIB = 1 << 20 };
    words_for_growth((const int[]){MIB, MIB, MIB}, 3);
    assert_contains(rows_of("t.json", "finding", "name,step_ns"), "memory growth,\n");
    output_of("gpuscope digest t.json -o digests");
    assert_contains(words("digests"), "grows by 1.0 MiB");
    STEPS(1, 9000, AWAITED("k", 0, 1000));
    STEPS(3, 1000, AWAITED("k", 0, 1000));
    STEPS(1, 3000, AWAITED("k", 0, 3000));
    STEPS(1, 1000, AWAITED("k", 0, 1000));
    write_steps("t.json", "");
    assert_string_equal(rows_of("t.json", "finding", "name,step_ns"), "outlier step,\nstart-up,\n");
}

/* In each of four steps, each operator allocates its mebibytes and keeps them. */
static const char *words_for_holders(int first, int second)
{
    static const char *const names[] = {"aten::cat", "aten::stack"};
    AUTO(buffer_free) Buffer text = {0};
    buffer_add(&text, "[{'ph': 'X', 'cat': 'kernel', 'name': 'k', 'ts': 1000, 'dur': 1, 'pid': 0}");
    int total = 0;
    for (int i = 0; i < 8; i++) {
        int now = 1000 + 50 * i;
        int bytes = (i % 2 ? second : first) << 20;
        total += bytes;
        if (i % 2 == 0)
            buffer_printf(&text,
                          ",{'ph': 'X', 'cat': 'user_annotation', 'name': 'step', 'ts': %d, 'dur': "
                          "100, 'pid': 9, 'tid': 9}",
                          now);
        if (first != second)
            buffer_printf(&text,
                          ",{'ph': 'X', 'cat': 'cpu_op', 'name': '%s', 'ts': %d, 'dur': 5, 'pid': "
                          "9, 'tid': 9}",
                          names[i % 2], now + 10);
        buffer_printf(&text,
                      ",{'ph': 'i', 'name': '[memory]', 'ts': %d, 'pid': 9, 'tid': 9, 'args': "
                      "{'Device Type': 1, 'Device Id': 0, "
                      "'Bytes': %d, 'Addr': %d, 'Total Allocated': %d}}",
                      now + 12, bytes, i + 1, total);
    }
    /* What is freed after the last step does not end the growth. */
    buffer_add(&text, ",{'ph': 'i', 'name': '[memory]', 'ts': 1500, 'pid': 9, 'tid': 9, 'args': "
                      "{'Device Type': 1, 'Device Id': 0, "
                      "'Bytes': -1, 'Addr': 99, 'Total Allocated': 0}}]");
    write_json("t.json", text.bytes);
    return words("t.json");
}

TEST(growth_is_blamed_on_the_operator_that_keeps_most)
{
    assert_contains(words_for_holders(2, 1), "is never freed comes from aten::cat.");
    assert_contains(words_for_holders(1, 2), "is never freed comes from aten::stack.");
    assert_contains(words_for_holders(1, 1), "grows by 2.0 MiB in each of 3 steps");
}

TEST(the_first_of_equal_outliers_is_named)
{
    STEPS(4, 1000, AWAITED("k", 0, 1000));
    STEPS(2, 3000, AWAITED("k", 0, 3000));
    STEPS(4, 1000, AWAITED("k", 0, 1000));
    write_steps("t.json", "");
    assert_contains(words("t.json"), "Step 4 takes 3.00 ms");
}

TEST(a_step_that_computes_for_longer_must_cost_a_twentieth)
{
    /* An excess of 1,000 is a twentieth of 19 steps of 1,000 and itself. */
    for (int length = 1999; length <= 2000; length++) {
        STEPS(9, 1000, AWAITED("k", 0, 1000));
        STEPS(1, length, AWAITED("k", 0, length));
        STEPS(9, 1000, AWAITED("k", 0, 1000));
        write_steps("t.json", "");
        assert_int_equal(strstr(words("t.json"), "It computes for longer") != NULL, length == 2000);
    }
}

TEST(the_title_gives_the_span_of_the_work_if_that_is_less_than_half_of_the_run)
{
    WRITE_SPANS("t.json", "", RANGE("all", 0, 1000), KERNEL("k", 0, 500));
    assert_contains(headline_of("t.json"), "GPU busy 100%\n");
    WRITE_SPANS("t.json", "", RANGE("all", 0, 1000), KERNEL("k", 0, 499));
    assert_contains(headline_of("t.json"), "GPU busy 100% of 499.0 µs\n");
}

RUN_TESTS(T(untraced_code_is_placed_between_its_neighbours),
          T(calls_that_allocate_are_listed_by_their_time),
          T(unexplained_idle_time_says_what_is_known),
          T(a_recording_that_cannot_be_trusted_has_no_causes),
          T(what_a_recording_lacks_is_listed_as_unchecked),
          T(an_outlier_is_explained_by_an_event_that_has_half_of_its_excess),
          T(the_title_counts_gpus_of_one_model), T(memory_grows_if_every_step_adds_a_mebibyte),
          T(some_events_have_advice_of_their_own), T(how_often_is_counted_on_the_mean_gpu),
          T(the_title_is_of_the_whole_run_whatever_is_selected),
          T(a_finding_leads_to_the_event_that_it_blames), T(all_fixes_says_what_it_leaves_out),
          T(kernels_that_overlap_each_count_in_the_mean_time_of_work),
          T(an_outlier_after_a_wait_is_not_said_to_be_in_it),
          T(the_worst_outlier_is_the_one_with_the_most_excess),
          T(an_outlier_that_nothing_explains_says_so),
          T(an_outlier_of_a_run_without_gpus_costs_its_excess),
          T(a_findings_origin_is_where_the_blamed_event_is_without_the_step),
          T(the_advice_for_a_stall_goes_by_what_was_recorded),
          T(only_kernels_can_show_that_a_program_is_compiled),
          T(the_bar_has_compute_by_family_and_idle_time_by_cause),
          T(four_steps_are_enough_to_look_for_outliers_and_any_range_for_a_loader),
          T(what_is_outside_the_account_has_no_time_a_step),
          T(growth_is_blamed_on_the_operator_that_keeps_most),
          T(the_first_of_equal_outliers_is_named),
          T(a_step_that_computes_for_longer_must_cost_a_twentieth),
          T(the_title_gives_the_span_of_the_work_if_that_is_less_than_half_of_the_run))
