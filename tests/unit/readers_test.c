/* What each profiler really writes, on the constructed files of tests/data/cases. */
#include "../support/spans.h"
#include "../support/support.h"

#define CASES "\"$DATA\"/cases/"

/* The events as CSV, cut to these fields and without the header. */
static const char *events_of(const char *options, const char *fields)
{
    return output_of(
        "gpuscope events %s --format csv >events.csv && sed 1d events.csv | cut -d, -f%s", options,
        fields);
}

/* Each counter as "GPU name=peak". */
static void expect_counters(const char *path, const char *expected)
{
    output_of("cp %s counters", path);
    Recording recording;
    open_whole(&recording, "counters");
    Batches batches = {0};
    Error error;
    assert_true(recording_read_counters(&recording, &batches, NULL, &error));
    recording_add_counters(&recording, &batches);
    Buffer found = {0};
    FOR_EACH (const Counter, counter, recording.trace.counters)
        buffer_printf(&found, "%d %s=%g\n", (int)counter->gpu,
                      trace_text(&recording.trace, counter->name), counter->peak);
    assert_string_equal(buffer_text(&found), expected);
    buffer_free(&found);
    recording_close(&recording);
}

TEST(rpd_has_copies_streams_grids_ranges_and_overhead)
{
    assert_string_equal(events_of(CASES "rpd-cuda.rpd -f '!kind:api'", "1,7,8"),
                        "memcpy,13,4096\nkernel,7,\nmemset,13,\n");
    assert_string_equal(view_rows(CASES "rpd-sdk.rpd", "memcpy", "direction,bytes"), "HtoD,4096\n");
    assert_string_equal(events_of(CASES "rpd-ext-launch.rpd", "1"),
                        "range\napi\nkernel\noverhead\n");
    output_of("gpuscope slice " CASES "rpd-sdk.rpd -f scale -o cut.rpd");
    static const char *const files[] = {CASES "rpd-cuda.rpd", CASES "rpd-sdk.rpd",
                                        CASES "rpd-ext-launch.rpd", "cut.rpd"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_string_equal(view_rows(files[i], "kernel --by grid", "grid"), "4;1;1 x 256;1;1\n");
}

TEST(rocpd_has_escaped_markers_marks_and_allocations)
{
    output_of("gpuscope slice " CASES "rocpd-3.db -o cut.db");
    static const char *const files[] = {CASES "rocpd-3.db", "cut.db"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_string_equal(
            events_of(format_text("%s -f kind:range,other", files[i]).text, "2,4"),
            "\"{\"\"layer\"\": 3}\",44000\n\"{\"\"layer\"\": 4}\",44000\ncheckpoint saved,0\n");
        assert_contains(view_rows(files[i], "memory", "name,peak_allocated_bytes"),
                        "GPU 0 memory,1000\n");
    }
}

TEST(nsight_allocations_waits_and_metrics_go_by_what_they_refer_to)
{
    assert_string_equal(view_rows(CASES "memory-owner.sqlite", "memory", "name,allocated_bytes"),
                        "GPU 0 memory,1500\naten::cat,1000\naten::mm,500\n");
    /* 8,000 bytes from before the recording are freed, and then 1,000 allocated. */
    assert_contains(
        view_rows(CASES "memory-early-free.sqlite", "memory", "name,peak_allocated_bytes"),
        "GPU 0 memory,8000\n");
    assert_string_equal(events_of(CASES "old-sync-type.sqlite -f kind:sync", "2"),
                        "Stream Wait Event\nEvent Sync\n");
    expect_counters(CASES "metric-ids.sqlite", "0 SMs Active=90\n1 DRAM Read Bandwidth=10\n");
}

TEST(chrome_counters_and_local_ids_are_per_process)
{
    expect_counters(CASES "hardware-counters.json", "0 sm_active=90\n1 sm_active=10\n");
    write_json("t.json", "[{'ph': 'C', 'name': 'queue', 'pid': 1, 'ts': 1, 'args': {'value': 3}}, "
                         "{'ph': 'C', 'name': 'queue', 'pid': 2, 'ts': 1, 'args': {'value': 5}}]");
    expect_counters("t.json", "-1 queue (process 1)=3\n-1 queue (process 2)=5\n");
    assert_string_equal(events_of(CASES "local-async.json", "4"), "20000\n90000\n");
}

TEST(chrome_types_arrays_and_cuda_events_are_known)
{
    assert_string_equal(events_of(CASES "dtypes.json", "8"), "1000\n8000\n4000\n");
    assert_string_equal(view_rows(CASES "array-copy.json", "memcpy", "direction"), "HtoD\n");
    assert_string_equal(events_of(CASES "cuda-event.json", "1"), "kernel\nother\n");
}

TEST(a_packed_database_with_a_bad_checksum_is_refused)
{
    output_of("gzip <" CASES "two-groups.sqlite >good.gz && gpuscope info good.gz && { head -c -8 "
              "good.gz && printf 1234 && tail -c 4 good.gz; } >bad.gz");
    expect_failure(1, "checksum", "gpuscope info bad.gz");
}

TEST(scrub_takes_names_out_of_arguments_stacks_and_processes)
{
    write_json("t.json", "{'traceEvents': [{'ph': 'X', 'cat': 'cpu_op', 'name': 'ada::mm', 'pid': "
                         "1, 'ts': 1, 'dur': 9, 'args': {'by': 'ada on gpu7', 'note': 'adapt'}},"
                         "{'ph': 'X', 'cat': 'python_function', 'name': '\\/home\\/ada\\/a.py(3): "
                         "f', 'pid': 1, 'ts': 2, 'dur': 3},"
                         "{'ph': 'M', 'name': 'thread_name', 'pid': 1, 'args': {'name': 'box9 "
                         "/host:CPU'}}], 'host_name': 'gpu7.lab.example'}");
    const char *text = output_of("gpuscope slice t.json --scrub -o - | tee cut.json");
    assert_contains(text, "\"name\": \"ada::mm\"");
    assert_contains(text, "\"note\": \"adapt\"");
    assert_contains(text, "/home/user/a.py");
    output_of("gpuscope slice t.json --scrub --to chrome -o - >>cut.json && ! sed 's/ada::mm//' "
              "cut.json | grep -w -e ada -e gpu7 -e box9");

    generate(&nsys_writer, "t.sqlite", &USUAL_RUN);
    run_sql("t.sqlite", "UPDATE NVTX_EVENTS SET text = 'read /home/lovelace/x', textId = NULL "
                        "WHERE rowid = (SELECT max(rowid) FROM NVTX_EVENTS)");
    output_of("gpuscope slice t.sqlite --scrub -o cut.sqlite && grep -q /home/user cut.sqlite && ! "
              "grep -q lovelace cut.sqlite");
}

RUN_TESTS(T(rpd_has_copies_streams_grids_ranges_and_overhead),
          T(rocpd_has_escaped_markers_marks_and_allocations),
          T(nsight_allocations_waits_and_metrics_go_by_what_they_refer_to),
          T(chrome_counters_and_local_ids_are_per_process),
          T(chrome_types_arrays_and_cuda_events_are_known),
          T(a_packed_database_with_a_bad_checksum_is_refused),
          T(scrub_takes_names_out_of_arguments_stacks_and_processes))
