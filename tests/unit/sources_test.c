/* What profilers and libraries really write, on the small files in tests/data/cases. Each figure is
 * worked out from its file. */
#include "../support/console.h"
#include "../support/spans.h"
#include "../support/support.h"

#define CASES "\"$DATA\"/cases/"

static const char *sql(const char *path, const char *query)
{
    return strchr(output_of("gpuscope query %s --format csv --sql \"%s\"", path, query), '\n') + 1;
}

/* Launches and their delays move a little too, so the step is held to a few percent. */
static void expect_step(const char *path, const char *change, int64_t microseconds)
{
    int64_t step = 0;
    const char *row = output_of("gpuscope summary %s --views overview --format csv --what-if '%s' "
                                "| grep 'step time' | cut -d, -f4",
                                path, change);
    assert_true(text_integer(text_of(row), &step));
    assert_in_range(step, microseconds * 970, microseconds * 1030);
}

TEST(an_operator_that_is_dispatched_again_is_one_call_with_its_shards_cost)
{
    /* Two products of 8192 x 4096 x 3584, where the outer operator says 14336. */
    assert_string_equal(
        sql(CASES "dtensor.json", "select flops from view_efficiency where name = 'aten::mm'"),
        "481036337152\n");
    assert_string_equal(
        sql(CASES "dispatch-mode.json",
            "select count, gpu_ns, cpu_ns from view_operator where name = 'aten::mm'"),
        "3,90000,270000\n");
}

TEST(attention_counts_the_pairs_in_its_window_and_leaves_packed_ones_unknown)
{
    /* A head has 512 * 513 / 2 + 7680 * 512 pairs; there are 32 heads of width 128. */
    assert_string_equal(sql(CASES "attention-packed-windowed.json",
                            "select name, flops from view_efficiency order by 2"),
                        "aten::_flash_attention_forward,66576187392\naten::_flash_attention_"
                        "backward,166440468480\n");
}

TEST(an_output_is_written_once_and_a_tensor_changed_in_place_is_read_too)
{
    /* A float tensor is 1024 KiB. */
    assert_string_equal(
        sql(CASES "out-argument.json", "select name, bytes / 1024 from view_efficiency order by 1"),
        "aten::add,3072\naten::clamp,4096\naten::exp,2048\naten::gt,2304\naten::where,3328\n");
    assert_string_equal(
        sql(CASES "inductor-in-place.json",
            "select round(bytes / 268435456.0, 2) from view_efficiency order by substr(name, -1)"),
        "2\n3\n1\n2\n");
}

TEST(messages_have_the_size_that_the_program_gave_also_in_an_export)
{
    output_of("gpuscope slice " CASES "mpi-collective-sizes.sqlite --to chrome -o mpi.json");
    static const char *const files[] = {CASES "mpi-collective-sizes.sqlite", "mpi.json"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_string_equal(
            sql(files[i],
                "select collective, bytes, group_size, count from view_collective order by 1"),
            "all_gather,3000,3,3\nall_reduce,400,3,3\nall_to_all,600,3,3\nbroadcast,300,3,"
            "3\ngather,1500,3,3\n");
    /* Three quarters of 4 MiB cross in 100 us. The all-reduce has 1024 + 4096 * 256 + 256 floats.
     */
    assert_string_equal(
        sql(CASES "gather-coalesced.json",
            "select collective, bytes, bus_bytes_per_s from view_collective order by 1"),
        "all_reduce,4199424,\ngather,4194304,31457280000\nscatter,4194304,31457280000\n");
}

TEST(a_wait_is_for_the_event_or_the_device_that_its_record_names)
{
    output_of("gpuscope slice " CASES "wait-for-earlier-event.json --to chrome -o stream.json");
    /* `consume` follows `produce`, so that `unrelated` ends the step: 17 + 200 + 600. */
    expect_step(CASES "wait-for-earlier-event.json", "10% prefetch", 817);
    expect_step("stream.json", "10% prefetch", 817);
    expect_step(CASES "event-sync-unheld.json", "800% stage", 800 + 500 + 20);
    expect_step(CASES "device-sync-two-gpus.json", "10% first_gpu", 1727 - 900);
    expect_step(CASES "device-sync-two-gpus.sqlite", "10% first_gpu", 1727 - 900);
    expect_step(CASES "rocm-item.json", "50% kind:kernel", 1434 - 400);
}

/* The event is recorded after `produce`. Since `unrelated` ends just before `consume` starts, times
 * alone would take it for what `consume` waited for. */
TEST(a_stream_waits_for_the_record_that_nsight_systems_names)
{
    run_sql(
        "wait.sqlite",
        "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value); INSERT INTO StringIds VALUES "
        "(1, 'cudaLaunchKernel'), (2, 'cudaEventRecord'), (3, 'cudaStreamWaitEvent'), "
        "(4, 'produce'), (5, 'unrelated'), (6, 'consume');"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1000, 2000, 1, 1, 1), "
        "(2000, 3000, 1, 2, 2), (3000, 4000, 1, 3, 1), (4000, 5000, 1, 4, 3), (5000, 6000, 1, 5, "
        "1);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId, "
        "globalPid, demangledName); INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES "
        "(10000, 500000, 0, 7, 1, 0, 4), (500000, 502000, 0, 7, 3, 0, 5), (503000, 900000, 0, 8, "
        "5, 0, 6);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT (globalPid, eventId, correlationId, streamId);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (0, 9, 2, 7);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start, end, deviceId, streamId, "
        "correlationId, globalPid, syncType, eventId); INSERT INTO "
        "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (4000, 5000, 0, 8, 4, 0, 2, 9)");
    static const char *const query = "select start_ns from events where name = 'consume'";
    assert_string_equal(sql("wait.sqlite --what-if '10000% unrelated'", query), "503000,true\n");
    assert_string_equal(sql("wait.sqlite --what-if '200% produce'", query), "993000,true\n");
}

TEST(kernels_are_filed_by_whole_words)
{
    static const char *const names[][2] = {
        {"check_convergence", "other"},
        {"hadamard_transform", "other"},
        {"update_properties", "other"},
        {"forecast", "other"},
        {"wall_reduce_forces", "reduction"},
        {"moeller_trumbore", "other"},
        {"customAllReduce", "communication"},
        {"reshape_and_cache_kernel", "copy"},
        {"store_kvcache", "copy"},
        {"bmm_Bfloat16_biasM", "gemm"},
        {"void ck::kentry<1, ck::Rmsnorm2dFwd<float>>()", "normalization"},
        {"depthwiseConv2d", "convolution"},
        {"fused_adamw", "optimizer"},
        {"void multi_tensor_apply_kernel<Lists<2>, UnaryOp<float>, at::Copy<float>>()", "copy"},
        {"void multi_tensor_apply_kernel<Lists<2>, UnaryOp<float>, at::Sqrt<float>>()",
         "optimizer"},
        {"triton_poi_fused_all_reduce_0", "fused"},
        {"one_shot_all_reduce_kernel", "communication"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        WRITE_SPANS("t.json", "", KERNEL(names[i][0], 0, 10));
        assert_string_equal(sql("t.json", "select family from events"),
                            format_text("%s\n", names[i][1]).text);
    }
}

TEST(other_accelerators_tasks_are_filed_by_what_they_do)
{
    assert_string_equal(
        view_rows(CASES "ascend-task-types.json", "device", "compute_ns,comm_ns,memory_ns"),
        "550000,400000,40000\n");
    assert_string_equal(view_rows(CASES "unitrace.json", "device", "compute_ns,comm_ns,memory_ns"),
                        "1400000,0,192000\n");
    assert_string_equal(view_rows(CASES "unitrace.json", "memcpy", "direction,bytes"),
                        "HtoD,4194304\nDtoH,65536\n");
    assert_string_equal(sql(CASES "unitrace.json",
                            "select k.grid, k.block, c.name from events k join events c on c.id = "
                            "k.parent where k.name like 'gen9%'"),
                        "\"1568,1,1\",\"512,1,1\",zeCommandListAppendLaunchKernel\n");
}

TEST(rocm_gpus_keep_their_names_and_peaks)
{
    assert_string_equal(view_rows(CASES "rocm-device-offset.json", "device", "gpu,name"),
                        "9,AMD Instinct MI300X\n");
    assert_string_equal(view_rows(CASES "rocm-device-offset-mixed.json", "device", "gpu,name"),
                        "1,AMD Instinct MI300X\n2,AMD Instinct MI210\n");
}

TEST(missing_kernels_are_warned_of_and_are_no_idle_time)
{
    assert_contains(shell("gpuscope info " CASES "late-gpu-tracing.json.xz").errors,
                    "the first kernels that were launched are not in");
    assert_string_equal(findings_of(CASES "late-gpu-tracing.json.xz", ""), "");
    output_of("gpuscope slice " CASES "late-gpu-tracing.json.xz -e 39.99ms -o early.json");
    assert_string_equal(findings_of("early.json", ""), "");
    assert_string_equal(view_rows("early.json", "step", "step,period_ns"),
                        "1,\n2,\n3,\n4,8000000\n5,8000000\n");
    WRITE_SPANS("t.json", "", LAUNCH(0, 5, 1), KERNEL("k", 10, 100, 1), LAUNCH(2000, 2005, 2),
                LAUNCH(4000, 4005, 3), KERNEL("k", 4010, 4100, 3));
    assert_contains(shell("gpuscope info t.json").errors,
                    "kernels were launched that are not in the recording");
    assert_null(strstr(findings_of("t.json", ""), "stall"));
}

TEST(rocpd_has_queues_sized_frees_and_three_layouts)
{
    assert_string_equal(
        sql(CASES "rocpd-frees-queues.db", "select count(distinct stream) from events"), "2\n");
    assert_string_equal(sql(CASES "rocpd-frees-queues.db",
                            "select peak_allocated_bytes >> 20, freed_bytes >> 20 "
                            "from view_memory where depth = 0"),
                        "5,7\n");
    output_of("list() { gpuscope events $1 -f 'kind:kernel,api,range' --format csv | cut -d, "
              "-f1,2,4-; }; list " CASES "rocpd-3.db >wanted && "
              "for v in 4.0 4.1; do list " CASES
              "rocpd-$v.db | diff wanted - >&2 && gpuscope slice " CASES
              "rocpd-$v.db -o $v.db && list $v.db | diff wanted - >&2 || exit 1; done");
    output_of("gpuscope slice " CASES "rocpd-4.0.db -e 20us -o part.db");
    assert_true(query_number("part.db", "SELECT count(*) FROM rocpd_timestamp_0a") <
                query_number("4.0.db", "SELECT count(*) FROM rocpd_timestamp_0a"));
}

TEST(files_as_other_tools_leave_them_open_or_say_why_not)
{
    output_of("zstd -dc " CASES
              "pzstd.json.zst | gpuscope events - --format csv >wanted && gpuscope events " CASES
              "pzstd.json.zst --format csv | diff wanted -");
    expect_failure(1, "open the .nsys-rep", "gpuscope info " CASES "nsys-gpu-trace.csv");
    expect_failure(1, "nvprof -o", "gpuscope info " CASES "nvprof-gpu-trace.csv");
    assert_contains(shell("gpuscope info " CASES "lost-packets.pftrace").errors,
                    "events were lost");
    assert_contains(shell("gpuscope info " CASES "lost-packets-stats.pftrace").errors,
                    "events were lost");
    assert_string_equal(
        sql(CASES "quoted-environment", "select rank from view_distributed order by 1"),
        "4\n5\n6\n7\n");
}

TEST(notebook_cells_are_the_users_own_code)
{
    assert_string_equal(
        sql(CASES "notebook-frames.json", "select source from events where name = 'in_ipython'"),
        "<ipython-input-2-c41d7e02aa19>(4): train\n");
    assert_contains(view_rows(CASES "notebook-nested.pickle", "peak", "origin"),
                    "<ipython-input-3-5f1c0e9a7b42>(4): train\n");
    assert_string_equal(sql(CASES "notebook-nested.pickle",
                            "select dur_ns from events where kind = 'range' order by 1"),
                        "150000\n500000\n");
}

TEST(operators_with_the_same_times_nest_by_their_ids)
{
    WRITE_SPANS("t.json", "", OPERATOR("aten::mm", 0, 10, 0, "'External id': 2"),
                OPERATOR("aten::matmul", 0, 10, 0, "'External id': 1"));
    assert_string_equal(
        sql("t.json", "select c.name, p.name from events c join events p on p.id = c.parent"),
        "aten::mm,aten::matmul\n");
}

TEST(sql_compares_as_a_real_table_does)
{
    WRITE_SPANS("t.json", "", KERNEL("k", 0, 10), KERNEL("k", 500, 510), KERNEL("k", 2000, 2010));
    assert_string_equal(sql("t.json", "select count(*) from events where start_ns < '1e6'"), "2\n");
    assert_string_equal(
        sql("t.json", "select count(*) from events where kind = cast('kernel' as blob)"), "0\n");
    assert_string_equal(
        sql("t.json", "select count(*) from events where kind = 'kernel' || char(0)"), "0\n");
}

TEST(an_export_keeps_pools_and_the_size_of_the_job)
{
    output_of(
        "for f in " CASES "memory-owner.sqlite \"$DATA/h200/gloo-ranks/\"*0*; do gpuscope slice $f "
        "--to chrome --force -o out.json && "
        "gpuscope summary $f --views memory,collective --format json >wanted && gpuscope summary "
        "out.json --views memory,collective --format json | diff wanted - >&2 || exit 1; done");
}

TEST(of_ranges_that_cross_the_last_to_begin_is_the_nearest)
{
    WRITE_SPANS("t.json", "", RANGE("a", 0, 900), RANGE("b", 100, 1000), RANGE("c", 200, 1100),
                RANGE("d", 300, 1200), RANGE("e", 350, 1300), LAUNCH(400, 405, 1),
                KERNEL("first", 410, 420, 1), LAUNCH(1250, 1255, 2),
                KERNEL("second", 1260, 1270, 2));
    assert_string_equal(
        output_of(
            "gpuscope events t.json -f 'kind:kernel in:^b$' --format csv | sed 1d | cut -d, -f2"),
        "first\n");
    assert_string_equal(
        sql("t.json", "select substr(range, 1, 1) from events where kind = 'kernel'"), "e\ne\n");
}

TEST(a_gpu_without_a_name_is_told_from_its_siblings_and_a_tpu_is_no_gpu)
{
    /* 2 * 8192^3 operations in 2 ms, of 980.6 and of 1,307.4 TFLOP/s. The last may be one of two.
     */
    static const char *const devices[][2] = {
        {"'deviceProperties': [{'computeMajor': 9, 'computeMinor': 4, 'numSms': 228}],", "56\n"},
        {"'deviceProperties': [{'computeMajor': 9, 'computeMinor': 4, 'numSms': 304}],", "42\n"},
        {"'deviceProperties': [{'computeMajor': 9, 'computeMinor': 5, 'numSms': 256}],", "\n"}};
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        WRITE_SPANS(
            "t.json", devices[i][0],
            OPERATOR("aten::mm", 0, 10, 0,
                     "'Input Dims': [[8192, 8192], [8192, 8192]], 'Input type': ['c10::Half', "
                     "'c10::Half']"),
            LAUNCH(1, 5, 1), KERNEL("tensorop_gemm", 10, 2010, 1));
        assert_string_equal(sql("t.json", "select round(peak_percent) from view_efficiency"),
                            devices[i][1]);
    }
    WRITE_SPANS("t.json", "'deviceProperties': [{'id': 0, 'name': 'TPU v6 Lite'}],",
                KERNEL("k", 0, 10));
    assert_contains(output_of("gpuscope info t.json"), "TPU 0: 100.00 %");
}

TEST(a_shell_of_srun_digests_every_rank_whatever_its_input_is)
{
    Console console;
    console_start(&console, 80, 24,
                  "exec env SLURM_STEP_ID=0 SLURM_PROCID=0 SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=4 "
                  "SLURM_PTY_PORT=40001 "
                  "gpuscope digest \"$DATA/h200/gloo-ranks\" -o digests </dev/null");
    assert_true(console_await_end(&console));
    console_close(&console);
    assert_string_equal(output_of("ls digests | wc -l"), "4\n");
}

RUN_TESTS(T(a_stream_waits_for_the_record_that_nsight_systems_names),
          T(a_gpu_without_a_name_is_told_from_its_siblings_and_a_tpu_is_no_gpu),
          T(a_shell_of_srun_digests_every_rank_whatever_its_input_is),
          T(an_operator_that_is_dispatched_again_is_one_call_with_its_shards_cost),
          T(attention_counts_the_pairs_in_its_window_and_leaves_packed_ones_unknown),
          T(an_output_is_written_once_and_a_tensor_changed_in_place_is_read_too),
          T(messages_have_the_size_that_the_program_gave_also_in_an_export),
          T(a_wait_is_for_the_event_or_the_device_that_its_record_names),
          T(kernels_are_filed_by_whole_words),
          T(other_accelerators_tasks_are_filed_by_what_they_do),
          T(rocm_gpus_keep_their_names_and_peaks),
          T(missing_kernels_are_warned_of_and_are_no_idle_time),
          T(rocpd_has_queues_sized_frees_and_three_layouts),
          T(files_as_other_tools_leave_them_open_or_say_why_not),
          T(notebook_cells_are_the_users_own_code),
          T(operators_with_the_same_times_nest_by_their_ids), T(sql_compares_as_a_real_table_does),
          T(an_export_keeps_pools_and_the_size_of_the_job),
          T(of_ranges_that_cross_the_last_to_begin_is_the_nearest))
