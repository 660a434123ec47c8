/* Every loader against the simulation that its file was written from, and what is peculiar to each
 * database. */
#include "../support/support.h"

typedef struct {
    int64_t kernels, kernel_time, copies, launch_delays;
    int64_t last_call[2];
} Expected;

static void tally(void *context, const Simulated *event)
{
    Expected *expected = context;
    expected->kernels += event->kind == KIND_KERNEL;
    expected->copies += event->kind == KIND_MEMCPY;
    if (event->kind == KIND_API)
        expected->last_call[event->rank] = event->start;
    if (event->kind == KIND_KERNEL)
        expected->kernel_time += event->end - event->start;
    if (kind_is_work(event->kind))
        expected->launch_delays += event->start - expected->last_call[event->rank];
}

static void check_writer(const Writer *writer, const Expected *expected)
{
    generate(writer, writer->name, &USUAL_RUN);
    Recording recording;
    open_whole(&recording, writer->name);
    const Trace *trace = &recording.trace;
    Expected found = {0};
    for (EventId event = 0; event < trace->events.count; event++) {
        if (!kind_is_work(event_kind(trace, event)))
            continue;
        assert_int_not_equal(trace->events.link[event], NO_EVENT);
        found.launch_delays +=
            trace->events.start[event] - trace->events.start[trace->events.link[event]];
        if (event_kind(trace, event) == KIND_KERNEL)
            found.kernel_time += trace->events.duration[event];
    }
    assert_int_equal(trace->gpus.count, 2);
    assert_int_equal(trace->gpus.items[1].number, 1);
    assert_int_equal(trace->kind_counts[KIND_KERNEL], expected->kernels);
    assert_int_equal(trace->kind_counts[KIND_MEMCPY], expected->copies);
    assert_int_equal(found.kernel_time, expected->kernel_time);
    assert_int_equal(found.launch_delays, expected->launch_delays);
    assert_int_equal(recording.catalog.steps.list.count, USUAL_RUN.steps);
    assert_int_equal(trace->has_one_clock, writer != &tensorflow2_writer);
    Description description = {0};
    Error error;
    assert_true(
        recording_describe(&recording, (EventId)trace->events.count - 1, &description, &error) &&
        description.stored.count > 5);
    properties_free(&description.stored);
    properties_free(&description.notable);
    recording_close(&recording);
}

TEST(every_format_holds_the_simulated_run)
{
    Expected expected = {0};
    simulate(&USUAL_RUN, tally, &expected);
    for (size_t i = 0; writer_at(i); i++)
        check_writer(writer_at(i), &expected);
}

TEST(results_do_not_depend_on_threads)
{
    generate(&nsys_writer, "large.sqlite", &(Run){.gpus = 4, .steps = 450, .seed = 2});
    output_of("for jobs in 1 3; do gpuscope summary large.sqlite --format json -j $jobs "
              ">$jobs.json; done; cmp 1.json 3.json");
    generate(&pytorch_writer, "pytorch", &USUAL_RUN);
    output_of("for jobs in 1 3; do gpuscope summary pytorch --format json -j $jobs >$jobs.json; "
              "done; cmp 1.json 3.json");
}

static void summarize_window(const Recording *recording, Range window, int64_t *figures)
{
    const Trace *trace = &recording->trace;
    for (EventId event = 0; event < trace->events.count; event++) {
        if (!range_touches(event_range(trace, event), window))
            continue;
        for (EventId above = event; above != NO_EVENT; above = trace->events.link[above])
            figures[event_kind(trace, above)] += trace->events.start[above];
    }
}

TEST(a_window_holds_all_that_the_whole_does_there)
{
    Range window = {700 * MILLISECOND, 730 * MILLISECOND};
    for (size_t i = 0; writer_at(i); i++) {
        const char *path = writer_at(i)->name;
        output_of("rm -rf %s", path);
        generate(writer_at(i), path, &(Run){.gpus = 2, .steps = 40, .seed = 3});
        if (i == 0)
            run_sql(path, "UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET start = start - 650000000, end = "
                          "end - 650000000 WHERE start BETWEEN 690000000 AND 730000000");
        Recording whole;
        Recording part;
        Error error;
        open_whole(&whole, path);
        assert_true(
            recording_open(&part, &path, 1,
                           &(LoadOptions){.demand = {ALL_KINDS, EVERY_NEED & ~NEED_SURROUNDINGS},
                                          .window = window,
                                          .jobs = 2},
                           &error));
        assert_true(part.trace.events.count < whole.trace.events.count);
        int64_t figures[2][KIND_COUNT] = {{0}};
        summarize_window(&whole, window, figures[0]);
        summarize_window(&part, window, figures[1]);
        assert_true(figures[0][KIND_KERNEL]);
        assert_memory_equal(figures[0], figures[1], sizeof figures[0]);
        recording_close(&whole);
        recording_close(&part);
    }
}

static size_t count_loaded(LoadOptions options)
{
    Recording recording;
    Error error;
    options.demand = (Demand){ALL_KINDS, EVERY_NEED & ~NEED_SURROUNDINGS};
    assert_true(recording_open(&recording, (const char *const[]){"run"}, 1, &options, &error));
    size_t count = recording.trace.events.count;
    recording_close(&recording);
    return count;
}

TEST(a_kernel_without_a_launch_does_not_widen_a_window)
{
    generate(&nsys_writer, "run", &(Run){.gpus = 1, .steps = 400, .seed = 3});
    LoadOptions late = {.window = {7 * SECOND, 7100 * MILLISECOND}, .jobs = 2};
    size_t usual = count_loaded(late);
    assert_in_range(usual, 1, count_loaded((LoadOptions){.window = ALL_TIME}) / 4);
    run_sql("run", "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET correlationId = correlationId + 9000000 "
                   "WHERE rowid % 10 = 0");
    assert_int_equal(count_loaded(late), usual);
}

/* Returns how many events were loaded, and adds up the starts of the step's own. */
static size_t load_step(int64_t whole_below, int64_t *figures)
{
    const Range step = {20, 20};
    LoadOptions options = {.demand = {ALL_KINDS, EVERY_NEED & ~NEED_SURROUNDINGS},
                           .window = ALL_TIME,
                           .steps = &step,
                           .whole_below = whole_below,
                           .jobs = 2};
    Recording recording;
    Error error;
    assert_true(recording_open(&recording, (const char *const[]){"run"}, 1, &options, &error));
    const Trace *trace = &recording.trace;
    Subset *subset = subset_new(&recording.catalog, (Criteria){NULL, step}, 1, NULL, &error);
    subset_index(subset, 1);
    Selection selection = selection_of(subset, ALL_TIME, NULL);
    for (Walk walk = walk_start(&selection, ALL_KINDS); walk_next(&walk);)
        figures[event_kind(trace, walk.event)] += trace->events.start[walk.event];
    size_t count = trace->events.count;
    subset_free(subset);
    recording_close(&recording);
    return count;
}

TEST(a_step_is_loaded_without_the_others)
{
    generate(&nsys_writer, "run",
             &(Run){.gpus = 2, .steps = 40, .faults = FAULT_EXPOSED, .seed = 3});
    int64_t figures[2][KIND_COUNT] = {{0}};
    assert_in_range(load_step(0, figures[0]), 1, load_step(INT64_MAX, figures[1]) / 10);
    assert_true(figures[0][KIND_KERNEL]);
    assert_memory_equal(figures[0], figures[1], sizeof figures[0]);
}

TEST(a_load_that_cannot_fit_is_refused)
{
    generate(&nsys_writer, "large.sqlite", &(Run){.gpus = 4, .steps = 450, .seed = 2});
    Recording recording;
    Error error;
    LoadOptions options = {
        .demand = {ALL_KINDS, EVERY_NEED}, .window = ALL_TIME, .memory_limit = 52 << 20};
    assert_false(
        recording_open(&recording, (const char *const[]){"large.sqlite"}, 1, &options, &error));
    assert_contains(error.message, "-s and -e");
    recording_close(&recording);
}

static void start_small(const Writer *writer, const char *sql)
{
    generate(writer, "small", &(Run){.gpus = 1});
    run_sql("small", sql);
}

#define EVENTS "gpuscope events small --format csv | tail -n +2"

TEST(nsys_has_graphs_domains_and_open_ranges)
{
    start_small(&nsys_writer,
                "INSERT INTO StringIds VALUES (5, 'cudaGraphLaunch_v10000'), (6, 'MPI_Barrier'); "
                "UPDATE TARGET_INFO_CUDA_DEVICE SET gpuId = 3;"
                "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (10, 20, 0, 4100 << 24, 1, 5, 0, "
                "NULL), (9, 21, 67, 4100 << 24, 1, 5, 0, NULL);"
                "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT 30 start, 70 end, 0 "
                "deviceId, 7 streamId, 1 correlationId, 4100 << 24 globalPid, 2 graphId;"
                "CREATE TABLE MPI_OTHER_EVENTS AS SELECT 80 start, 90 end, 4100 << 24 globalTid, 6 "
                "textId; DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL;"
                "INSERT INTO NVTX_EVENTS VALUES (-900, NULL, 75, 'NCCL', 4100 << 24, NULL, NULL, "
                "1), (1, 25, 59, 'ring', 4100 << 24, NULL, NULL, 1), (2, NULL, 59, 'open', 4100 << "
                "24, NULL, NULL, 0),"
                "(3, 4, 59, 'aten::mm, seq = 4, op_id = 9, sizes = [[2, 3], []]', 4100 << 24, "
                "NULL, NULL, 0)");
    assert_string_equal(output_of(EVENTS),
                        "range,NCCL:ring,1,24,0,,,,\nrange,open,2,23,0,,,,\nop,aten::mm,3,1,0,,,,"
                        "\"[[2,3],[]]\"\napi,cudaGraphLaunch,10,10,0,,,,\n"
                        "graph,Graph 2,30,40,0,3,7,,\nother,MPI_Barrier,80,10,0,,,,\n");
}

TEST(nvprof_has_its_own_zero_and_unmeasured_kernels)
{
    start_small(
        &nvprof_writer,
        "INSERT INTO StringTable VALUES (5, '_Z5saxpyif'), (6, '{''mod'': ''torch'', ''op'': "
        "''add'', ''args'': [{''name'': '''', ''type'': ''tensor'', ''shape'': (5,), ''dtype'': "
        "''float32''}]}');"
        "INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL (start, end, deviceId, streamId, "
        "correlationId, name) VALUES (1000, 1500, 0, 7, 1, 5), (0, 0, 0, 7, 2, 5);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1, 211, 900, 950, 1, -2, 1);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_MARKER VALUES (1, 4, 990, 1, 2, x'01000000feffffff', 0, "
        "0), (2, 2, 800, 1, 2, x'01000000feffffff', 6, 0), (3, 2, 700, 2, 2, x'00', 6, 0)");
    Outcome outcome = shell(EVENTS);
    assert_string_equal(outcome.out, "op,torch.add,-200,190,0,,,,[[5]]\napi,cudaLaunchKernel,-100,"
                                     "50,0,,,,\nkernel,\"saxpy(int, float)\",0,500,0,0,7,,[[5]]\n");
    assert_contains(outcome.errors, "1 event left out: never measured");
    assert_contains(output_of("gpuscope info small --format json"), "\"skipped\": 2");
    assert_contains(output_of("gpuscope info small"),
                    "Number of GPUs: 1\nCompute utilization (mean): 100.00 %\n  GPU 0: 100.00 %\n");
}

TEST(deepview_reports_open_together)
{
    run_sql("time.db",
            "CREATE TABLE run_time_entries (id, operation_name, forward_ms, backward_ms); INSERT "
            "INTO run_time_entries VALUES (1, 'conv2d', 1.5, 2.25), (2, 'relu', 0.5, NULL);"
            "CREATE TABLE stack_frames (ordering, file_path, line_number, entry_id); INSERT INTO "
            "stack_frames VALUES (1, 'main.py', 9, 1), (0, 'net.py', 3, 1), (0, 'main.py', 9, 2)");
    run_sql("memory.db",
            "CREATE TABLE weight_entries AS SELECT 1 id, 'w' name, 400 size_bytes, 100 "
            "grad_size_bytes; CREATE TABLE activation_entries AS SELECT 1 id, 'conv2d' "
            "operation_name, 50 size_bytes;"
            "CREATE TABLE stack_correlation AS SELECT 7 correlation_id, 1 entry_id, 2 entry_type; "
            "CREATE TABLE stack_frames AS SELECT 7 correlation_id, 0 ordering, 'main.py' "
            "file_path, 9 line_number;"
            "CREATE TABLE misc_sizes AS SELECT 'peak_usage_bytes' key, 900 size_bytes");
    assert_contains(
        output_of("gpuscope summary time.db --views operator --format csv"),
        "conv2d,3750000,1500000,2250000,net.py:3 < main.py:9\nrelu,500000,500000,,main.py:9\n");
    assert_contains(output_of("gpuscope summary time.db memory.db --views source --format csv"),
                    "main.py:9,4250000,2000000,2250000,50,,0\nnet.py:3,3750000");
    assert_contains(output_of("gpuscope summary memory.db --views MemoryView --format csv"),
                    "peak usage,900,,,0\nweights,400,100,,0\nw,400,100,,1\n");
    write_json(
        "analysis.json",
        "{'analysisState': {'throughput': {'samplesPerSecond': 812.5}, 'habitat': {'predictions': "
        "[{'deviceName': 'T4', 'runtimeMs': 40.5}]}, 'breakdown': {'peakUsageBytes': '2048',"
        "'operationTree': [{'name': 'Net', 'numChildren': 1, 'operation': {'forwardMs': 2}}, "
        "{'name': 'add', 'operation': {'forwardMs': 2, 'sizeBytes': '64'}}]}}}");
    const char *text = output_of("gpuscope summary analysis.json");
    assert_contains(text, "812.5 samples/s");
    assert_contains(text, "40.50 ms");
    assert_contains(text, "2.0 KiB");
}

RUN_TESTS(T(every_format_holds_the_simulated_run), T(results_do_not_depend_on_threads),
          T(a_window_holds_all_that_the_whole_does_there),
          T(a_kernel_without_a_launch_does_not_widen_a_window),
          T(a_step_is_loaded_without_the_others), T(a_load_that_cannot_fit_is_refused),
          T(nsys_has_graphs_domains_and_open_ranges),
          T(nvprof_has_its_own_zero_and_unmeasured_kernels), T(deepview_reports_open_together))
