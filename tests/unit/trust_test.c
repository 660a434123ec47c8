/* Recordings that cannot be trusted say so, and nothing is concluded from their holes. */
#include "../support/spans.h"
#include "../support/support.h"

static void expect_fault(const char *path, const char *label, const char *words)
{
    assert_contains(output_of("gpuscope info %s | head -n 1", path), label);
    const char *json = output_of("gpuscope info %s --format json", path);
    assert_contains(json, words);
    assert_contains(json, "\"partial\": false");
    assert_contains(output_of("gpuscope summary %s --views overview --width 999", path), words);
}

static void expect_trusted(const char *path)
{
    assert_contains(output_of("gpuscope info %s --format json", path), "\"warnings\": []");
}

/* Without a fault, the gap of 8,000 would be a host stall. */
#define STALL                                                                                      \
    LAUNCH(0, 5, 1), KERNEL("a", 10, 1000, 1), LAUNCH(8990, 9000, 2), KERNEL("b", 9000, 10000, 2)

TEST(graph_launches_without_work_explain_nothing)
{
    WRITE_SPANS("t.json", "", STALL, CALL("cudaGraphLaunch", 1000, 1010, 3));
    expect_fault("t.json", "graph work missing", "graphs were launched");
    assert_string_equal(findings_of("t.json", ""), "unexplained idle,8000000\n");
    assert_contains(view_rows("t.json", "overview", "finding"), "graphs were launched");
    assert_string_equal(view_rows("t.json", "idle", "cause"), "unknown\n");
    output_of("gpuscope slice t.json -f kind:kernel -o cut.json");
    expect_fault("cut.json", "graph work missing", "graphs were launched");
}

TEST(a_recording_that_cannot_be_trusted_blames_nothing)
{
#define PAGEABLE_COPY (Span){"gpu_memcpy", "Memcpy HtoD (Pageable -> Device)", 0, 7, 20, 9000, 1}
    WRITE_SPANS("sound.json", "", CALL("cudaMemcpyAsync", 0, 9001, 1), PAGEABLE_COPY);
    assert_contains(findings_of("sound.json", ""), "blocking copies");
    WRITE_SPANS("t.json", "", CALL("cudaMemcpyAsync", 0, 9001, 1), PAGEABLE_COPY,
                (Span){"cuda_profiler_range", "a", 0, 0, 10, 20});
    assert_string_equal(findings_of("t.json", ""), "");
}

TEST(the_last_graph_of_a_recording_may_not_have_run_yet)
{
    WRITE_SPANS("t.json", "", CALL("cudaGraphLaunch", 0, 5, 1), KERNEL("a", 10, 1000, 1),
                CALL("cudaGraphLaunch", 20, 25, 2));
    expect_trusted("t.json");
}

TEST(a_counter_run_is_no_measure_of_time)
{
    WRITE_SPANS("t.json", "", STALL, (Span){"cuda_profiler_range", "a", 0, 0, 10, 20});
    expect_fault("t.json", "counter run", "counters or metrics");
    assert_string_equal(findings_of("t.json", ""), "unexplained idle,8000000\n");
    generate(&nvprof_writer, "t.nvprof", &(Run){.gpus = 1, .steps = 3, .seed = 1});
    expect_trusted("t.nvprof");
    run_sql("t.nvprof", "CREATE TABLE IF NOT EXISTS CUPTI_ACTIVITY_KIND_METRIC (id); INSERT INTO "
                        "CUPTI_ACTIVITY_KIND_METRIC (id) VALUES (1)");
    expect_fault("t.nvprof", "counter run", "counters or metrics");
}

TEST(clocks_that_are_apart_are_noticed_in_both_directions)
{
    WRITE_SPANS("behind.json", "", LAUNCH(5000, 5005, 1), KERNEL("a", 10, 20, 1));
    expect_fault("behind.json", "clocks apart", "far apart");
    WRITE_SPANS("ahead.json", "", LAUNCH(0, 5, 1), CALL("cudaDeviceSynchronize", 10, 50),
                KERNEL("a", 5e5, 5e5 + 10, 1));
    expect_fault("ahead.json", "clocks apart", "far apart");
    WRITE_SPANS("queued.json", "", LAUNCH(0, 5, 1), CALL("cudaDeviceSynchronize", 10, 5e5 + 20),
                KERNEL("a", 5e5, 5e5 + 10, 1));
    expect_trusted("queued.json");
}

static void write_xla_export(const char *path, int spans)
{
    output_of(
        "{ echo "
        "'[{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"/host:CPU\"}}' "
        "&& "
        "seq %d | sed 's/.*/,{\"ph\":\"X\",\"pid\":1,\"ts\":&,\"name\":\"f\"}/' && echo ']'; } >%s",
        spans, path);
}

TEST(an_export_of_exactly_a_million_events_was_capped)
{
    write_xla_export("capped.json", 1000000);
    assert_contains(output_of("gpuscope info capped.json | head -n 1"), "events capped");
    write_xla_export("whole.json", 1000);
    expect_trusted("whole.json");
}

TEST(work_without_a_launch_is_named_and_spoils_nothing_else)
{
    WRITE_SPANS("before.json", "", RANGE("step", 0, 1e4), STALL);
    WRITE_SPANS("after.json", "", RANGE("step", 0, 1e4), STALL, KERNEL("early", -1990, 0, 77));
    expect_trusted("before.json");
    expect_fault("after.json", "launches missing", "(1 event, 50% of the GPU time)");
    output_of("gpuscope slice after.json --to chrome -o export.json");
    expect_fault("export.json", "launches missing", "(1 event, 50% of the GPU time)");
    assert_string_equal(findings_of("after.json", ""), "host stalls,8000000\n");
    assert_contains(output_of("gpuscope diff before.json after.json"),
                    "Left out after: 1.99 ms of GPU work (50.0%)");
}

RUN_TESTS(T(graph_launches_without_work_explain_nothing),
          T(a_recording_that_cannot_be_trusted_blames_nothing),
          T(the_last_graph_of_a_recording_may_not_have_run_yet),
          T(a_counter_run_is_no_measure_of_time),
          T(clocks_that_are_apart_are_noticed_in_both_directions),
          T(an_export_of_exactly_a_million_events_was_capped),
          T(work_without_a_launch_is_named_and_spoils_nothing_else))
