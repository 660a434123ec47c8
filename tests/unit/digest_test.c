/* Digests: that they answer as their traces do, how tasks share them, and what makes a run partial.
 */
#include "../support/overview.h"
#include "../support/support.h"
#include "gpuscope/formats/digest.h"

#define SMALL_JOB (&(LargeJob){16, 5, 11, 3 * MILLISECOND})
#define DIGEST "gpuscope digest run -o digests"

static void expect_same_views(const char *path)
{
    static const char *const views[] = {
        "device",
        "distributed",
        "collective",
        "family",
        "kernel --by short --columns name,count,total_ns",
        "kernel --columns name,count,total_ns,percent,avg_ns,min_ns,max_ns,stddev_ns",
        "step --columns step,start_ns,period_ns,dur_ns,busy_ns,kernels,source,gpu_span_ns,outlier"};
    output_of("rm -rf digests && gpuscope digest %s -o digests", path);
    for (size_t i = 0; i < COUNT_OF(views); i++)
        output_of("gpuscope summary %s --format csv --views %s | cut -d, -f1-14 >wanted && "
                  "gpuscope summary digests "
                  "--format csv --views %s | cut -d, -f1-14 | diff wanted - >&2",
                  path, views[i], views[i]);
    /* How idle time divides among ranks' waits is approximate in digests; the parts are exact. */
    output_of(
        "parts() { gpuscope summary $1 --views overview --format csv | grep '^time,GPU' | "
        "cut -d, -f1-5; }; parts %s >wanted && test -s wanted && parts digests | diff wanted - >&2",
        path);
    output_of("gpuscope info %s --format json | sed /warnings/q >wanted && gpuscope info digests "
              "--format json | sed /warnings/q | diff wanted - >&2",
              path);
}

TEST(digests_answer_as_their_traces_do)
{
    generate_job("job", SMALL_JOB);
    expect_same_views("job");
    expect_same_views("\"$DATA/h200/gloo-ranks\"");
    for (size_t i = 0; writer_at(i); i++) {
        generate(writer_at(i), writer_at(i)->name, &USUAL_RUN);
        expect_same_views(writer_at(i)->name);
    }
    generate(&nvprof_writer, "bare", &(Run){.gpus = 1, .steps = 9, .is_bare = true});
    expect_same_views("bare");
}

/* Each rank is recorded again a minute later, in files whose names do not tell the rank. */
static void write_two_captures(void)
{
    generate_job("job", &(LargeJob){8, 3, 2, 0});
    output_of(
        "mkdir run && for rank in 0 1 2 3 4 5 6 7; do cp job/rank$rank.json run/first$rank.json && "
        "sed 's/1750000000000/1750000060000/; s/Step#/Step#1/' job/rank$rank.json "
        ">run/second$rank.json; done");
}

TEST(the_captures_of_a_rank_are_one_digest)
{
    write_two_captures();
    expect_same_views("run");
    assert_string_equal(output_of("ls digests | wc -l"), "8\n");
    assert_string_equal(
        output_of("chmod 600 run/second5.json && " DIGEST " && stat -c %%a digests/rank5.digest"),
        "600\n");
    assert_int_equal(query_number("digests/rank5.digest", "SELECT count(*) FROM traces"), 2);
    /* Digested one by one, they are joined when they are opened. */
    output_of(
        "for file in run/*; do gpuscope digest $file -o ${file%%%%?.json}.d || exit 1; done; "
        "gpuscope summary run --views device --format csv >wanted; "
        "gpuscope summary run/first.d run/second.d --views device --format csv | cmp - wanted");
}

TEST(digests_compare_as_their_traces_do)
{
    generate(&pytorch_writer, "before", &(Run){.gpus = 2, .steps = 6, .seed = 1});
    generate(&pytorch_writer, "after", &USUAL_RUN);
    output_of("gpuscope digest before -o b && gpuscope digest after -o a && for view in kernel "
              "family; do "
              "gpuscope diff before after --views $view | sed '1,/^$/d' >wanted && for first in b "
              "before; do "
              "gpuscope diff $first a --views $view | sed '1,/^$/d' | diff wanted - >&2 || exit 1; "
              "done; done");
    assert_string_equal(
        output_of("gpuscope diff before after --views step --format csv | grep ^step >wanted; "
                  "gpuscope diff b a --views step --format csv >given; grep -cFf wanted given; "
                  "grep -c '^compute,' given"),
        "1\n1\n");
}

TEST(findings_of_ranks_are_merged_and_marked)
{
    generate(&pytorch_writer, "run",
             &(Run){.gpus = 2, .steps = 8, .faults = FAULT_STARVED, .seed = 1});
    const char *text =
        output_of(DIGEST " && gpuscope summary digests --views overview --width 300");
    assert_contains(text, "starved by input: On 2 of 2 ranks");
    assert_contains(text, "approximate");
    assert_contains(text, "Gain: an estimated");
    output_of("gpuscope digest \"$DATA/h200/gloo-ranks\" -o gloo");
    assert_contains(
        output_of("gpuscope summary gloo --views overview --columns name,origin --format csv"),
        "slow rank,read batch");
    assert_string_equal(view_rows("digests", "kernel --top 1", "median_ns"), "\n");
}

TEST(a_digest_is_small_and_holds_no_environment)
{
    generate(&nsys_writer, "run", &(Run){.gpus = 4, .steps = 450, .seed = 2});
    output_of("grep -q " SECRET " run && chmod 600 run && " DIGEST " && ! grep -q hf_ digests/* && "
              "test $(wc -c <digests/run.digest) -lt $(($(wc -c <run) / 50))");
    assert_string_equal(output_of("stat -c %%a digests/*"), "600\n");
    assert_int_equal(query_number("digests/run.digest", "PRAGMA user_version"), 1);
}

static const char *task_share(const char *variables, const char *options)
{
    return output_of("rm -rf digests; %s " DIGEST
                     " %s && ls digests | sed 's/rank//; s/.digest//' | sort -n | xargs",
                     variables, options);
}

TEST(tasks_share_the_ranks_by_slurms_variables)
{
    generate_job("run", &(LargeJob){8, 1, -1, 0});
    output_of("cd run && echo '{\"lr\": 1}' >config.json && echo loss >rank0.log && mkdir logs");
    static const char all[] = "0 1 2 3 4 5 6 7\n";
    assert_string_equal(
        task_share("SLURM_STEP_ID=0 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=3 SLURM_NTASKS=64", ""),
        "1 4 7\n");
    assert_string_equal(task_share("SLURM_JOB_ID=5 SLURM_PROCID=0 SLURM_NTASKS=4", ""), all);
    assert_string_equal(task_share("SLURM_STEP_ID=4294967290 SLURM_PROCID=0 SLURM_NTASKS=4", ""),
                        all);
    assert_string_equal(
        task_share(
            "SLURM_STEP_ID=2 SLURM_PROCID=7 SLURM_LOCALID=1 SLURM_NODEID=3 SLURMD_NODENAME=d "
            "SLURM_STEP_TASKS_PER_NODE='2(x3),4'",
            "--local"),
        "1@d 5@d\n");
    expect_failure(1, "which task", "SLURM_STEP_ID=0 SLURM_PROCID=3 SLURM_NTASKS=2 " DIGEST);
    expect_failure(2, "-o digests/", "gpuscope digest run");
    expect_failure(1, "there is no trace", "gpuscope digest run/logs -o none");
    assert_contains(shell("gpuscope digest --local absent -o none && echo fine").out, "fine");
}

static const char *digest_names(const char *names)
{
    return output_of(
        "rm -rf run digests; mkdir run; for name in %s; do cp trace run/$name; done; " DIGEST
        " && ls digests | xargs",
        names);
}

TEST(files_are_sorted_into_ranks_by_their_names)
{
    write_json(
        "trace",
        "[{'ph': 'X', 'cat': 'kernel', 'name': 'k', 'pid': 0, 'tid': 7, 'ts': 1, 'dur': 1}]");
    assert_string_equal(
        digest_names("a_1.100.pt.trace.json a_1.200.pt.trace.json a_2.100.pt.trace.json"),
        "a_1.digest a_2.digest\n");
    assert_string_equal(digest_names("rank3_early.json rank3_late.json x.0.json x.1.json"),
                        "rank3.digest x.0.digest x.1.digest\n");
    assert_contains(digest_names("$(seq -f lora_rank16_%g.json 65)"), "lora_rank16_65.digest");
}

TEST(ranks_in_folders_of_their_own_are_told_apart_and_missed)
{
    generate(&nsys_writer, "trace", &(Run){.gpus = 1, .steps = 2});
    output_of("for rank in 0 1 2 3 4; do mkdir -p run/rank$rank && cp trace "
              "run/rank$rank/report.sqlite; done");
    assert_string_equal(output_of("gpuscope digest run/*/ -o all && gpuscope digest run/rank3/ -o "
                                  "one && ls all one | xargs"),
                        "all: rank0.digest rank1.digest rank2.digest rank3.digest rank4.digest "
                        "one: rank3.digest\n");
    Outcome outcome =
        shell("for rank in 0 1 2; do echo junk >run/rank$rank/report.sqlite; done; " DIGEST);
    assert_contains(outcome.errors, "rank0 failed");
    assert_contains(outcome.errors, "wrote 2 digests to digests; 3 failed");
}

TEST(a_digest_keeps_the_ends_of_tracks_without_their_names)
{
    write_json("run",
               "[{'ph': 'X', 'cat': 'user_annotation', 'name': '" SECRET
               "', 'pid': 1, 'tid': 1, 'ts': 1, 'dur': 99},"
               "{'ph': 'X', 'cat': 'kernel', 'name': 'k', 'pid': 0, 'tid': 7, 'ts': 10, 'dur': 10},"
               "{'ph': 'X', 'cat': 'kernel', 'name': 'k', 'pid': 0, 'tid': 7, 'ts': 40, 'dur': 10},"
               "{'ph': 'X', 'cat': 'gpu_memcpy', 'name': 'Memcpy DtoH', 'pid': 0, 'tid': 7, 'ts': "
               "80, 'dur': 10}]");
    assert_contains(output_of(DIGEST " && gpuscope info digests"),
                    "Compute utilization (mean): 50.00 %");
    Digest digest;
    Error error;
    assert_true(digest_read(&digest, "digests/run.digest", DIGEST_WHOLE, &error));
    assert_int_equal(interner_find(&digest.names, SECRET, strlen(SECRET)), NOT_INTERNED);
    digest_free(&digest);
}

TEST(a_second_run_does_what_is_missing_or_out_of_date)
{
    generate_job("run", SMALL_JOB);
    output_of(DIGEST);
    assert_contains(shell(DIGEST).errors, "wrote 0 digests to digests; 16 up to date");
    output_of("echo >>run/rank3.json && rm digests/rank4.digest digests/rank5.digest && truncate "
              "-s 3000 digests/rank9.digest");
    Outcome outcome = shell("gpuscope info digests");
    assert_contains(outcome.out, "PARTIAL");
    assert_contains(outcome.errors, "rank3.json has changed");
    assert_contains(outcome.errors, "rank4.json has no digest");
    assert_contains(outcome.errors, "rank9.digest: a digest that is damaged");
    assert_contains(outcome.errors, "rank5.json has no digest");
    /* Out of reach of the traces, the digests still know how many they should be. */
    assert_contains(shell("mv run away; gpuscope info digests; mv away run").errors,
                    "3 traces or more");
    assert_contains(shell("mv run away; gpuscope info digests; mv away run").errors,
                    "rank4.json has no digest");
    expect_failure(1, "--fail-over cannot judge", "gpuscope diff digests digests --fail-over 5");
    assert_contains(shell(DIGEST).errors, "wrote 4 digests to digests; 12 up to date");
    assert_string_equal(shell("gpuscope info digests").errors, "");
    assert_contains(shell(DIGEST " --comm nccl").errors, "wrote 16 digests");
    assert_string_equal(shell("rm run/rank7.json digests/rank7.digest; " DIGEST
                              " --comm nccl 2>log; gpuscope info digests")
                            .errors,
                        "");
}

TEST(a_rank_that_fails_is_named_and_one_never_recorded_is_noted)
{
    generate_job("run", SMALL_JOB);
    output_of("rm run/rank15.json && " DIGEST);
    const char *text = output_of("gpuscope summary digests");
    assert_contains(text, "15 of 16 ranks");
    assert_null(strstr(text, "PARTIAL"));
    Outcome outcome = shell("rm -r digests; : >run/rank0.json; " DIGEST);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.errors, "rank0 failed: run/rank0.json: ");
    assert_contains(outcome.errors, "wrote 14 digests to digests; 1 failed");
    assert_contains(output_of("gpuscope info digests"), "PARTIAL");
    assert_null(strstr(output_of("gpuscope info digests/rank1.digest"), "PARTIAL"));
}

TEST(a_failed_write_keeps_the_old_digest)
{
    generate(&nsys_writer, "run", &USUAL_RUN);
    output_of(DIGEST " && cp digests/run.digest old");
    expect_failure(1, "No space left", "FAULT=full gpuscope-faulty digest run -o digests --force");
    assert_string_equal(output_of("cmp old digests/run.digest && ls -A digests"), "run.digest\n");
}

TEST(what_needs_events_names_a_trace)
{
    generate_job("run", SMALL_JOB);
    output_of(DIGEST);
    static const char *const commands[] = {"summary --views idle",
                                           "summary --step 2",
                                           "summary --by grid",
                                           "summary -s 0.1",
                                           "events",
                                           "timeline",
                                           "slice",
                                           "summary --what-if '50% flash'",
                                           "diff digests --views operator"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Outcome outcome = shell("gpuscope %s digests", commands[i]);
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.errors, "needs events");
        assert_contains(outcome.errors, "/run/rank0.json");
    }
    expect_failure(1, "/run/rank11.json", "gpuscope summary digests -f rank:11");
    expect_failure(1, "ssh -t 'far;away' 'gpuscope /",
                   "SLURMD_NODENAME='far;away' gpuscope digest --local run -o far 2>log && "
                   "gpuscope events far");
    assert_contains(output_of("gpuscope summary digests --format html"), "slow rank");
}

TEST(a_run_too_large_to_open_gets_the_digest_command)
{
    generate_job("run", &(LargeJob){80, 1, -1, 0});
    expect_failure(1, "gpuscope digest run -o digests/ && gpuscope digests/",
                   "ulimit -n 64; gpuscope info run");
    assert_contains(output_of("ulimit -n 64; " DIGEST " && gpuscope info digests"), "80 ranks");
    output_of("mkdir large");
    generate(&nsys_writer, "large/0.sqlite", &(Run){.gpus = 4, .steps = 450, .seed = 2});
    generate(&nsys_writer, "large/1.sqlite", &USUAL_RUN);
    Recording recording;
    Error error;
    LoadOptions options = {
        .demand = {ALL_KINDS, EVERY_NEED}, .window = ALL_TIME, .memory_limit = 52 << 20};
    assert_false(recording_open(&recording, (const char *const[]){"large"}, 1, &options, &error));
    assert_contains(error.message, "gpuscope digest large -o digests/");
    recording_close(&recording);
}

TEST(a_copy_of_a_digest_counts_once)
{
    generate_job("run", SMALL_JOB);
    output_of(DIGEST " && gpuscope summary run --views family --format csv >wanted && cp "
                     "digests/rank3.digest digests/copy.digest && "
                     "gpuscope summary digests --views family --format csv | cmp - wanted");
}

/* These files are never made anew. The figures are those of their traces, which lie beside them. */
TEST(digests_of_format_1_open)
{
    output_of("for view in device distributed collective 'kernel --columns name,count,total_ns' "
              "'step --columns step,kernels,busy_ns,period_ns'; do "
              "gpuscope summary \"$DATA/h200/gloo-ranks\" --format csv --views $view | cut -d, "
              "-f1-14 >wanted && "
              "gpuscope summary \"$DATA/digests-1\" --format csv --views $view | cut -d, -f1-14 | "
              "diff wanted - >&2 "
              "|| exit 1; done");
    assert_contains(output_of("gpuscope summary \"$DATA/digests-1\""),
                    "waiting for a slow rank: r2 GPU 0 is last");
    output_of("cp \"$DATA/digests-1/rank0.digest\" later && chmod u+w later");
    run_sql("later", "ALTER TABLE traces ADD colour; CREATE TABLE more (a)");
    output_of("gpuscope info later");
    run_sql("later", "UPDATE findings SET place = 9999");
    expect_failure(1, "run `gpuscope digest` again", "gpuscope info later");
    run_sql("later", "PRAGMA user_version = 2");
    expect_failure(1, "from a later gpuscope", "gpuscope info later");
}

static int64_t *some_number(void *rows, size_t size, uint64_t *random)
{
    return (int64_t *)rows + random_below(random, (int64_t)(size / sizeof(int64_t)));
}

#define SOME_NUMBER(array)                                                                         \
    some_number((array).items, (array).count * sizeof *(array).items, &random)

/* Checksums catch damage, so these are written wrong to begin with. */
TEST(digests_with_absurd_numbers_do_no_harm)
{
    static const int64_t absurd[] = {
        0, 1, 2, -1, 1 << 30, TIME_LIMIT, -TIME_LIMIT, TIME_LIMIT / 4, INT64_MAX};
    generate_job("run", &(LargeJob){8, 4, 2, 0});
    output_of(DIGEST " && cp digests/rank2.digest whole");
    uint64_t random = 1;
    for (int round = 0; round < 120; round++) {
        Digest digest;
        Error error;
        assert_true(digest_read(&digest, "whole", DIGEST_WHOLE, &error));
        int64_t *numbers[] = {SOME_NUMBER(digest.places),
                              &digest.events.items[round].start,
                              &digest.events.items[round].duration,
                              SOME_NUMBER(digest.kernels),
                              SOME_NUMBER(digest.busy),
                              SOME_NUMBER(digest.spans),
                              SOME_NUMBER(digest.step_work),
                              &digest.traces.items[0].source.zero};
        *numbers[round % COUNT_OF(numbers)] = absurd[random_below(&random, COUNT_OF(absurd))];
        assert_true(digest_write(&digest, "digests/rank2.digest", 0600, &error));
        digest_free(&digest);
        Outcome outcome = shell("gpuscope summary digests --views all && gpuscope diff digests "
                                "digests --views step,kernel");
        if (outcome.status > 1 || strstr(outcome.errors, "Sanitizer") ||
            strstr(outcome.errors, "runtime error"))
            fail_msg("round %d: %s", round, outcome.errors);
    }
}

TEST(a_folder_of_digests_stays_that_of_one_run)
{
    generate_job("run", SMALL_JOB);
    generate_job("other", &(LargeJob){8, 2, -1, 0});
    output_of("mv run/rank3.json . && " DIGEST " && mv rank3.json run");
    assert_contains(shell("gpuscope info digests").errors, "rank3.json has no digest");
    assert_contains(shell(DIGEST "; rm run/rank9.json; gpuscope info digests").errors,
                    "rank9.digest: its trace is gone");
    expect_failure(1, "digests/rank0.digest is the digest of", "gpuscope digest other -o digests");
    assert_contains(shell("gpuscope digest other -o digests --force; gpuscope info digests").errors,
                    "may be different runs");
    assert_contains(shell("mv other moved && gpuscope digest moved -o digests").errors,
                    "wrote 8 digests");
}

static void expect_same_rows(const char *type, const char *columns)
{
    write_file("wanted", rows_of("run", type, columns));
    write_file("given", rows_of("digests", type, columns));
    output_of("test -s wanted && diff wanted given >&2");
}

TEST(a_digest_knows_what_its_trace_could_not_check)
{
    STEPS(5, 2000, OPERATOR("aten::mm", 0, 1), LAUNCH(0, 0, 1),
          KERNEL("solve", 0, 2000, 1, "'grid': [999, 1, 1]"));
    write_steps("run", "");
    output_of(DIGEST);
    assert_contains(rows_of("digests", "unchecked", "name"), "misaligned shapes");
    expect_same_rows("unchecked", "name");
    assert_string_equal(rows_of("digests", "finding", "name,percent"), "dominant kernel,100.000\n");
}

/* In each step of 2 ms one GPU computes for 0.5 ms and the other for 1 ms. They then communicate.
 */
static void add_uneven_steps(int first_gpu, int second_gpu)
{
    static const char exchange[] = "ncclDevKernel_SendRecv";
    STEPS(3, 2000, LAUNCH(0, 0, 1), KERNEL_ON(first_gpu, 7, "gemm", 0, 500, 1), LAUNCH(0, 0, 2),
          KERNEL_ON(first_gpu, 7, exchange, 500, 2000, 2), LAUNCH(0, 0, 3),
          KERNEL_ON(second_gpu, 7, "gemm", 0, 1000, 3), LAUNCH(0, 0, 4),
          KERNEL_ON(second_gpu, 7, exchange, 1000, 2000, 4));
}

/* NCCL's all-to-all runs as SendRecv too, and every rank has as many of those. */
TEST(a_digest_takes_no_all_to_all_for_a_pipeline)
{
    add_uneven_steps(0, 1);
    add_uneven_steps(1, 0);
    write_steps("run", "");
    output_of(DIGEST);
    expect_same_rows("time", "name,percent");
    assert_contains(read_file("given"), "\nuneven ranks,12.500\n");
}

static void write_rank(int rank)
{
    write_steps(format_text("run/rank%d.json", rank).text,
                rank ? EPOCH "'distributedInfo': {'rank': 1},"
                     : EPOCH "'distributedInfo': {'rank': 0},");
}

TEST(waiting_within_one_trace_counts_once)
{
    output_of("mkdir run");
    for (int rank = 0; rank < 2; rank++) {
        add_uneven_steps(0, 1);
        add_uneven_steps(0, 1);
        write_rank(rank);
        output_of(DIGEST);
        expect_same_rows("time", "name,percent");
        assert_contains(read_file("given"), "exposed communication,50.000\n");
    }
}

TEST(steps_before_the_gpu_was_recorded_do_not_count_in_a_digest)
{
    output_of("cp \"$DATA\"/cases/late-gpu-tracing.json.xz run && " DIGEST);
    expect_same_rows("time", "name,percent");
    assert_contains(shell("gpuscope info digests").errors, "first kernels");
}

TEST(a_finding_without_a_time_names_none)
{
    output_of("mkdir run");
    for (int rank = 0; rank < 2; rank++) {
        STEPS(6, 2000, LAUNCH(0, 0, 1), KERNEL("gemm", 0, 1000, 1), LAUNCH(0, 0, 2),
              KERNEL("ncclDevKernel_AllReduce", 1000, 2000, 2));
        write_rank(rank);
    }
    assert_contains(output_of(DIGEST " && gpuscope summary digests --views overview --width 300"),
                    "or send less.\n");
}

RUN_TESTS(T(ranks_in_folders_of_their_own_are_told_apart_and_missed),
          T(files_are_sorted_into_ranks_by_their_names),
          T(a_digest_keeps_the_ends_of_tracks_without_their_names),
          T(a_folder_of_digests_stays_that_of_one_run), T(digests_with_absurd_numbers_do_no_harm),
          T(digests_answer_as_their_traces_do), T(the_captures_of_a_rank_are_one_digest),
          T(digests_compare_as_their_traces_do), T(findings_of_ranks_are_merged_and_marked),
          T(a_digest_is_small_and_holds_no_environment),
          T(tasks_share_the_ranks_by_slurms_variables),
          T(a_second_run_does_what_is_missing_or_out_of_date),
          T(a_rank_that_fails_is_named_and_one_never_recorded_is_noted),
          T(a_failed_write_keeps_the_old_digest), T(what_needs_events_names_a_trace),
          T(a_run_too_large_to_open_gets_the_digest_command), T(a_copy_of_a_digest_counts_once),
          T(digests_of_format_1_open), T(a_digest_knows_what_its_trace_could_not_check),
          T(a_digest_takes_no_all_to_all_for_a_pipeline), T(waiting_within_one_trace_counts_once),
          T(steps_before_the_gpu_was_recorded_do_not_count_in_a_digest),
          T(a_finding_without_a_time_names_none))
