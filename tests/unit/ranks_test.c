/* What a folder is: its ranks, their captures, and what must not count twice. */
#include "../support/spans.h"
#include "../support/support.h"

#define RANK(number) "'distributedInfo': {'rank': " #number ", 'world_size': 4},"
#define CASES "\"$DATA\"/cases/"

/* Two steps of 1,000 each from `start`, with a kernel of 900 in each that is named after the pid.
 */
static void write_capture(const char *path, const char *members, int pid, double start)
{
    ShortText kernel = format_text("of%d", pid);
    Span spans[6];
    for (int step = 0; step < 2; step++) {
        double at = start + 1000 * step;
        Span *own = spans + (size_t)3 * step;
        own[0] = (Span){"user_annotation", "step", pid, pid, at, at + 1000};
        own[1] = (Span){"cuda_runtime", "cudaLaunchKernel", pid, pid, at + 10, at + 15, step + 1};
        own[2] = KERNEL(kernel.text, at + 50, at + 950, step + 1);
    }
    output_of("mkdir -p \"$(dirname %s)\"", path);
    Buffer top = {0};
    buffer_printf(&top, "%s%s", members, EPOCH);
    write_spans(path, top.bytes, spans, COUNT_OF(spans));
    buffer_free(&top);
}

/* "kernel,rank" once for each that occurs, and then how many kernels there are. */
static const char *kernels_of(const char *paths)
{
    return output_of(
        "gpuscope events %s -f kind:kernel --format csv >events.csv && sed 1d events.csv | cut -d, "
        "-f2,5 | sort -u | tr '\\n' ' ' && sed 1d events.csv | wc -l",
        paths);
}

static const char *warnings_of(const char *paths)
{
    return shell("gpuscope info %s", paths).errors;
}

static bool is_partial(const char *paths)
{
    return strstr(output_of("gpuscope info %s --format json", paths), "\"partial\": true");
}

TEST(captures_of_one_process_are_one_rank_with_no_idle_time_between)
{
    write_capture("run/w.1.json", "", 40, 0);
    write_capture("run/w.2.json", "", 40, 7200e6); /* two hours later, with the same launch ids */
    assert_string_equal(kernels_of("run"), "of40,0 4\n");
    assert_string_equal(warnings_of("run"), "");
    /* Each capture's steps run from 0 to 2,000, and its work from 50 to 1,950 with a gap of 100. */
    assert_string_equal(view_rows("run", "device", "span_ns,busy_ns,idle_ns"),
                        "4000000,3600000,400000\n");
    assert_contains(output_of("gpuscope info run"), "Compute utilization (mean): 94.74 %");
    assert_string_equal(view_rows("run", "idle", "dur_ns"),
                        "100000\n100000\n50000\n50000\n50000\n50000\n");
    assert_string_equal(view_values("run", "step", "period_ns"),
                        "1000000 1000000 1000000 1000000 ");
    assert_null(strstr(findings_of("run", ""), "stall"));
}

TEST(work_is_not_joined_to_a_launch_in_another_capture)
{
    write_capture("run/rank0.1.json", "", 40, 0);
    WRITE_SPANS("run/rank0.2.json", EPOCH, (Span){"cpu_op", "later", 40, 40, 1e6, 2e6},
                KERNEL("early", 1e6, 1e6 + 900, 2));
    assert_string_equal(view_rows("run", "step", "kernels"), "1\n1\n");
}

TEST(a_folder_for_each_iteration_holds_captures)
{
    write_capture("run/iteration_10/rank0_trace.json", "", 40, 0);
    write_capture("run/iteration_10/rank1_trace.json", "", 41, 0);
    write_capture("run/iteration_20/rank0_trace.json", "", 40, 1e6);
    assert_string_equal(kernels_of("run"), "of40,0 of41,1 6\n");
    /* Rank 1 was not recorded the second time, so it was not idle then. */
    assert_string_equal(view_rows("run", "device", "rank,idle_ns"), "0,400000\n1,200000\n");
    assert_string_equal(view_rows("run", "step", "busy_ns"), "900000\n900000\n900000\n900000\n");
    assert_contains(warnings_of("run"), "rank 1 has 1 capture where another has 2");
    assert_string_equal(output_of("gpuscope slice run --step 3 -o cut && ls cut | wc -l"), "2\n");
}

TEST(one_pid_at_one_time_is_two_machines)
{
    write_capture("run/a.1.json", "", 7, 0);
    write_capture("run/b.1.json", "", 7, 5);
    write_capture("run/b.2.json", "", 7, 1e6);
    assert_string_equal(view_rows("run", "device", "rank,busy_ns"), "0,1800000\n1,3600000\n");
}

TEST(stated_ranks_stay_whatever_is_beside_them)
{
    write_capture("run/x.json", RANK(1), 41, 0);
    write_capture("run/y.json", RANK(3), 43, 0);
    write_capture("run/z.json", "", 44, 0);
    WRITE_SPANS("run/a-front-end.json", EPOCH, OPERATOR("tokenize", 0, 5));
    assert_string_equal(kernels_of("run"), "of41,1 of43,3 of44,0 6\n");
    assert_contains(output_of("gpuscope events run -f tokenize --format csv"),
                    "tokenize,0,5000,4,");

    write_capture("run/zz.json", RANK(3), 45, 0);
    assert_string_equal(view_rows("run", "device", "rank,busy_ns"),
                        "0,1800000\n1,1800000\n3,1800000\n3,1800000\n");
    assert_contains(warnings_of("run"), "zz.json: another file says that it is rank 3 too");
}

TEST(a_path_names_a_rank_only_with_the_word)
{
    write_capture("frank2/t.json", "", 40, 0);
    write_capture("job/RANK-2/t.json", "", 40, 0);
    assert_string_equal(kernels_of("frank2"), "of40,0 2\n");
    assert_string_equal(kernels_of("job"), "of40,2 2\n");
    assert_string_equal(kernels_of(CASES "mpirun-in-sbatch.sqlite"), "k,5 1\n");
}

TEST(a_merged_file_keeps_its_ranks_apart)
{
    /* Both ranks use device 0. In each of three steps gemm_a takes 400, and gemm_b 700. */
    static const char *const files[] = {CASES "merged-same-device.json",
                                        CASES "fused-same-device.json", "cut.json", "export.json"};
    output_of(
        "gpuscope slice %s --scrub -o cut.json && gpuscope slice %s --to chrome -o export.json",
        files[0], files[0]);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_string_equal(view_rows(files[i], "device", "rank,gpu,compute_ns"),
                            "0,0,1200000\n1,0,2100000\n");
        assert_string_equal(view_rows(files[i], "operator -f mm --by rank", "gpu_ns,rank"),
                            "2100000,1\n1200000,0\n");
    }
}

TEST(nothing_counts_twice)
{
    write_capture("run/a.json", "", 40, 0);
    write_capture("run/b.json", "", 41, 0);
    output_of("cd run && gzip -k a.json && gpuscope slice b.json --step 1 --to chrome -o 0.json");
    assert_string_equal(kernels_of("run"), "of40,0 of41,1 4\n");
    assert_contains(warnings_of("run"),
                    "run/a.json.gz: passed over, since it is a copy of run/a.json");
    assert_contains(warnings_of("run"),
                    "run/0.json: passed over, since it is a slice of run/b.json");
    assert_false(is_partial("run"));

    /* As release 0.1.0 wrote it. */
    output_of(
        "cd run && gpuscope slice a.json --step 1 -o - | grep -v gpuscope_slice >a.slice.json");
    assert_string_equal(kernels_of("run"), "of40,0 of41,1 4\n");

    output_of("cp -r " CASES "merged-beside-ranks merge");
    assert_contains(warnings_of("merge"), "merged-77.trace.json.gz: passed over");
    assert_contains(kernels_of("merge"), " 12\n");
    output_of("rm merge/77-TP-1*");
    assert_contains(warnings_of("merge"), "77-TP-0.trace.json.gz: passed over");
    assert_contains(kernels_of("merge"), " 12\n");
}

TEST(a_database_does_not_count_twice_either)
{
    output_of("mkdir run");
    generate(&nsys_writer, "run/report.sqlite", &USUAL_RUN);
    char *alone = memory_copy_text(kernels_of("run"));
    output_of("cd run && gzip -k report.sqlite && gpuscope slice report.sqlite --step 2 --scrub -o "
              "a.db && echo NVIDIA Tegra Profiler Report >report.nsys-rep && touch report.sqlite");
    assert_string_equal(kernels_of("run"), alone);
    assert_contains(warnings_of("run"), "report.nsys-rep: passed over");
    free(alone);
}

TEST(a_rank_that_cannot_be_read_makes_the_run_partial)
{
    static const char *const damages[] = {": >",
                                          "echo '{\"traceEv' >",
                                          "echo '{\"deviceProperties\": [], \"x' >",
                                          "echo garbage >",
                                          "echo '{\"traceEvents\": []}' >",
                                          "ln -s nowhere "};
    write_capture("run/rank0.json", "", 40, 0);
    write_capture("run/rank2.json", "", 42, 0);
    output_of("cp -r run whole && echo '{\"lr\": 1}' >run/config.json && : >run/job.log");
    assert_false(is_partial("run"));
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        output_of("rm -rf run/rank1.json cut && %srun/rank1.json", damages[i]);
        assert_true(is_partial("run"));
        assert_contains(warnings_of("run"), "partial: run/rank1.json");
        assert_string_equal(kernels_of("run"), "of40,0 of42,2 4\n");
        expect_failure(1, "rank1.json", "gpuscope diff whole run --fail-over 5");
        output_of("gpuscope slice run -o cut");
        assert_true(is_partial("cut"));
    }
    expect_failure(1, "missing.json", "gpuscope info run/rank0.json missing.json");
}

TEST(slices_keep_their_ranks_and_stay_partial)
{
    write_capture("run/rank1/trace.json", "", 41, 0);
    write_capture("run/rank3/trace.json", "", 43, 0);
    output_of("gpuscope slice run --step 1 --scrub -o cut && gpuscope slice cut -o again");
    assert_string_equal(kernels_of("again"), "of41,1 of43,3 2\n");
    assert_string_equal(output_of("grep -c gpuscope_slice again/trace.json"), "1\n");

    output_of("gpuscope slice " CASES
              "mpirun-in-sbatch.sqlite --scrub -o a.sqlite && gpuscope slice a.sqlite -o b.sqlite");
    assert_string_equal(kernels_of("b.sqlite"), "k,5 1\n");
    assert_int_equal(query_number("b.sqlite", "SELECT count(*) FROM gpuscope_slice"), 1);

    write_json("array.json", "[{'ph': 'X', 'name': 'a', 'ts': 1, 'dur': 2}, {'ph': 'X', 'na");
    output_of("gpuscope slice array.json -o b.json && gpuscope slice b.json --to chrome -o c.json");
    assert_true(is_partial("b.json"));
    assert_true(is_partial("c.json"));
}

TEST(normalized_timestamps_are_put_back)
{
    /* Rank 0 is 300 late at each of ten collectives, though its session began 1,000 sooner. */
    assert_string_equal(view_rows(CASES "ts-normalize", "distributed", "rank,delayed_ns"),
                        "0,3000000\n1,0\n");
    assert_contains(output_of("gpuscope events " CASES "ts-normalize/rank0.sqlite --format csv"),
                    "_LL,10300000,");
}

TEST(slices_of_one_recording_add_up_and_share_nothing)
{
    write_capture("t.json", "", 40, 0);
    output_of("mkdir run && gpuscope slice t.json -e 1.5ms -o run/a.json && gpuscope slice t.json "
              "-s 1.5ms -o run/b.json");
    assert_string_equal(kernels_of("run"), "of40,0 2\n");
    assert_string_equal(view_rows("run", "step", "kernels"), "1\n1\n");
    assert_string_equal(warnings_of("run"), "");
}

TEST(a_job_that_was_started_again_counts_its_steps_anew)
{
    write_capture("stated/a.json", RANK(0), 40, 0);
    write_capture("stated/b.json", RANK(0), 50, 600e6);
    write_capture("unstated/a.json", "", 40, 0);
    write_capture("unstated/b.json", "", 50, 600e6);
    assert_string_equal(view_values("stated", "step", "period_ns"),
                        "1000000 1000000 1000000 1000000 ");
    assert_null(strstr(findings_of("stated", ""), "stall"));
    assert_null(strstr(findings_of("stated", ""), "outlier"));
    expect_failure(1, "are of different runs; open one, or compare them with `gpuscope diff`",
                   "gpuscope summary unstated/a.json unstated/b.json");
}

static void write_operator(const char *path, double start, const char *arguments)
{
    WRITE_SPANS(path, EPOCH, OPERATOR("aten::mm", start, start + 20, 0, arguments),
                LAUNCH(start + 5, start + 10, 1), KERNEL("gemm", start + 30, start + 90, 1));
}

TEST(runs_with_one_pid_are_told_apart_by_the_count_of_their_operators)
{
    write_operator("first.json", 0, "'External id': 513");
    write_operator("capture.json", 60e6, "'External id': 1025");
    write_operator("again.json", 60e6, "'External id': 513");
    assert_string_equal(view_rows("capture.json first.json", "kernel", "count"), "2\n");
    expect_failure(1, "are of different runs", "gpuscope summary first.json again.json");
}

TEST(names_tell_hosts_apart_and_a_shared_number_is_no_rank)
{
    write_capture("run/node0_7.17.pt.trace.json", "", 7, 0);
    write_capture("run/node1_7.17.pt.trace.json", "", 7, 5000);
    assert_string_equal(view_rows("run", "device", "rank"), "0\n1\n");
    write_capture("lora_rank16/a.json", "", 40, 0);
    write_capture("lora_rank16/b.json", "", 41, 0);
    assert_string_equal(kernels_of("lora_rank16"), "of40,0 of41,1 4\n");
}

TEST(what_a_file_that_was_cut_short_lacks_is_not_idle_time)
{
    write_capture("run/rank0.json", "", 40, 0);
    write_capture("whole.json", "", 41, 0);
    output_of("head -n 5 whole.json >run/rank1.json");
    assert_string_equal(view_rows("run", "device", "idle_ns"), "150000\n100000\n");
}

TEST(in_place_every_capture_is_cut)
{
    write_capture("run/w.1.json", "", 40, 0);
    write_capture("run/w.2.json", "", 40, 7200e6);
    output_of("gpuscope slice run -e 1s --in-place");
    assert_string_equal(kernels_of("run"), "of40,0 2\n");
    assert_string_equal(warnings_of("run"), "");
}

TEST(a_choice_of_ranks_holds_for_memory_without_gpu_work)
{
    output_of("mkdir run");
    for (int rank = 0; rank < 2; rank++) {
        Buffer text = {0};
        buffer_printf(
            &text,
            "{'distributedInfo': {'rank': %d}, 'traceEvents': ["
            "{'ph': 'X', 'cat': 'cpu_op', 'name': 'a', 'ts': 1, 'dur': 9, 'pid': 1%d, 'tid': 1},"
            "{'ph': 'C', 'name': 'queue', 'ts': 5, 'pid': 1%d, 'args': {'value': 8%d}},"
            "{'ph': 'i', 'name': '[memory]', 'ts': 5, 'pid': 1%d, 'tid': 1, 'args': {'Bytes': "
            "7%d}}]}",
            rank, rank, rank, rank, rank, rank);
        write_json(format_text("run/%d.json", rank).text, text.bytes);
        buffer_free(&text);
    }
    const char *command = "gpuscope query run --format csv --sql 'select bytes from allocations'";
    assert_string_equal(output_of("%s -f rank:1", command), "bytes\n71\n");
    /* As for events, the end of a range of time belongs to it. */
    assert_string_equal(output_of("%s -f rank:0 -e 4us", command), "bytes\n70\n");
    assert_string_equal(
        output_of(
            "gpuscope query run --format csv -f rank:1 --sql 'select distinct rank from counters'"),
        "rank\n1\n");
}

TEST(a_gpu_with_a_negative_number_is_not_taken_for_the_host)
{
    WRITE_SPANS("t.json", "", KERNEL("a", 0, 10, 0, "'device': -1"), KERNEL("b", 0, 10));
    assert_string_equal(view_rows("t.json", "device", "gpu"), "-1\n0\n");
    assert_string_equal(view_rows("t.json", "device --gpu 0", "gpu"), "0\n");
}

RUN_TESTS(T(runs_with_one_pid_are_told_apart_by_the_count_of_their_operators),
          T(captures_of_one_process_are_one_rank_with_no_idle_time_between),
          T(work_is_not_joined_to_a_launch_in_another_capture),
          T(a_folder_for_each_iteration_holds_captures), T(one_pid_at_one_time_is_two_machines),
          T(stated_ranks_stay_whatever_is_beside_them), T(a_path_names_a_rank_only_with_the_word),
          T(a_merged_file_keeps_its_ranks_apart), T(nothing_counts_twice),
          T(a_database_does_not_count_twice_either),
          T(a_rank_that_cannot_be_read_makes_the_run_partial),
          T(slices_keep_their_ranks_and_stay_partial), T(normalized_timestamps_are_put_back),
          T(slices_of_one_recording_add_up_and_share_nothing),
          T(a_job_that_was_started_again_counts_its_steps_anew),
          T(names_tell_hosts_apart_and_a_shared_number_is_no_rank),
          T(what_a_file_that_was_cut_short_lacks_is_not_idle_time),
          T(in_place_every_capture_is_cut),
          T(a_gpu_with_a_negative_number_is_not_taken_for_the_host),
          T(a_choice_of_ranks_holds_for_memory_without_gpu_work))
