/* What slices keep, and that a failed one changes nothing. */
#include <signal.h>

#include "../support/support.h"

#define KERNELS "gpuscope summary --views kernel --format csv"
#define WORK "gpuscope events -f kind:kernel,memcpy --format csv"

static void add_random_selection(Buffer *out, uint64_t *random)
{
    static const char *const filters[] = {"gemm", "dur>100us", "!class:comm", "kind:kernel",
                                          "stream:7,13"};
    int64_t start = random_below(random, 150000);
    if (random_below(random, 4))
        buffer_printf(out, " -s %lldus -e %lldus", (long long)start, (long long)start + 45000);
    else
        buffer_printf(out, " --step %d-6", (int)random_below(random, 6));
    if (random_below(random, 2))
        buffer_printf(out, " -f '%s'", filters[random_below(random, COUNT_OF(filters))]);
    if (!random_below(random, 3))
        buffer_add(out, " --gpu 1");
}

/* The usual run in every format, each named after its writer. */
static void generate_all(void)
{
    for (size_t i = 0; writer_at(i); i++)
        generate(writer_at(i), writer_at(i)->name, &USUAL_RUN);
}

TEST(a_slice_has_the_kernel_table_of_its_selection)
{
    uint64_t random = 7;
    for (size_t i = 0; writer_at(i); i++) {
        const char *name = writer_at(i)->name;
        generate(writer_at(i), name, &USUAL_RUN);
        for (int round = 0; round < 4; round++) {
            Buffer selection = {0};
            add_random_selection(&selection, &random);
            output_of("rm -rf cut again && " KERNELS
                      " %s %s >wanted && gpuscope slice %s %s %s -o cut && " KERNELS
                      " cut | cmp - wanted && test $(wc -l <wanted) -gt 1",
                      name, selection.bytes, name, selection.bytes,
                      round == 3 ? "--to chrome" : "");
            output_of("gpuscope slice cut -o again && " WORK
                      " cut | cut -d, -f1,2 | sort >wanted && " WORK
                      " again | cut -d, -f1,2 | sort | cmp - wanted");
            buffer_free(&selection);
        }
    }
}

TEST(a_slice_keeps_what_its_work_needs)
{
    generate_all();
    /* 36 forward kernels in a step. They run after their launches, and after their range has ended.
     */
    static const char *const names[] = {"nsys",    "nvprof", "rocpd",  "rpd",
                                        "pytorch", "paddle", "xplane", "perfetto"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(output_of("rm -rf cut && gpuscope slice %s --step 3 --gpu 0 -f "
                                      "kind:kernel -o cut && gpuscope events cut --step 3 -f "
                                      "'in:forward kind:kernel' --format csv | grep -c ^kernel",
                                      names[i]),
                            "36\n");
    output_of("gpuscope slice nvprof/rank0.nvprof -s 30ms -e 31ms -o pairs && gpuscope slice "
              "rpd/rank0.rpd -s 30ms -e 31ms -o keys && gpuscope truncate nsys -o bare");
    assert_int_equal(query_number("pairs", "SELECT max(n) * 10 + min(n) FROM (SELECT count(*) n "
                                           "FROM CUPTI_ACTIVITY_KIND_MARKER GROUP BY id)"),
                     22);
    assert_int_equal(query_number("keys", "SELECT count(*) FROM pragma_foreign_key_check"), 0);
    assert_int_equal(query_number("bare", "SELECT count(*) FROM CUPTI_ACTIVITY_KIND_RUNTIME"), 0);
    assert_int_equal(query_number("bare", "SELECT count(*) FROM NVTX_EVENTS"),
                     query_number("nsys", "SELECT count(*) FROM NVTX_EVENTS"));
    assert_string_equal(
        output_of("gpuscope slice pytorch/rank0.json --step 3 -f gemm -o - | grep -c ac2g"),
        "48\n"); /* two ends for each of 24 */
    assert_string_equal(
        shell("gpuscope slice pytorch/rank0.json --step 3 --no-api -o - | grep -c ac2g").out,
        "0\n");
}

TEST(other_tables_are_cut_by_time_or_parent_or_else_copied)
{
    generate(&nsys_writer, "more", &USUAL_RUN);
    run_sql("more",
            "CREATE TABLE timed (timestamp INT); INSERT INTO timed VALUES (5), (40000000), "
            "(900000000); CREATE TABLE plain (x); INSERT INTO plain VALUES (1), (2);"
            "CREATE TABLE COMPOSITE_EVENTS (id, start); INSERT INTO COMPOSITE_EVENTS VALUES (1, "
            "5), (2, 40000000); INSERT INTO StringIds VALUES (901, 'early'), (902, 'inside');"
            "CREATE TABLE SAMPLING_CALLCHAINS (id, symbol); INSERT INTO SAMPLING_CALLCHAINS VALUES "
            "(1, 901), (2, 902); CREATE INDEX by_x ON plain (x); PRAGMA user_version = 4");
    output_of("gpuscope slice more -s 30ms -e 50ms -o less");
    assert_int_equal(
        query_number(
            "less",
            "SELECT (SELECT count(*) FROM timed) * 10 + count(*) FROM plain INDEXED BY by_x"),
        12);
    assert_int_equal(query_number("less", "SELECT sum(id) FROM StringIds WHERE id > 900"), 902);
    assert_int_equal(query_number("less", "PRAGMA user_version"), 4);
}

TEST(nothing_is_replaced_unasked)
{
    generate(&nsys_writer, "nsys", &USUAL_RUN);
    output_of("cp nsys run.sqlite && chmod 640 run.sqlite && ln -s run.sqlite soft && ln "
              "run.sqlite hard && gpuscope slice run.sqlite --step 2");
    assert_contains(output_of("ls -l run.slice.sqlite"), "-rw-r-----");
    expect_failure(1, "--force", "gpuscope slice run.sqlite --step 3");
    expect_failure(1, "--in-place", "gpuscope slice run.sqlite --force -o soft");
    expect_failure(1, "--in-place", "gpuscope slice run.sqlite --force -o hard");
    expect_failure(1, "the trace runs from 0.002", "gpuscope slice run.sqlite -s 50 -o none");
    output_of("cmp nsys run.sqlite && ln -s \"$(command -v gpuscope)\" nvprof_tools && "
              "./nvprof_tools truncate run.sqlite && cmp nsys hard");
    assert_int_equal(query_number("run.sqlite", "SELECT count(*) FROM CUPTI_ACTIVITY_KIND_RUNTIME"),
                     0);
}

static void expect_kept_in_place(const char *making, const char *message)
{
    output_of("rm -f source source.gz && %s && cp source* before", making);
    expect_failure(1, message, "gpuscope truncate source* --in-place");
    expect_failure(1, " -o", "gpuscope truncate source* --in-place -o source*");
    output_of("cmp before source*");
}

TEST(in_place_refuses_a_source_that_was_not_read_whole)
{
    generate(&nsys_writer, "whole.db", &(Run){.gpus = 1, .steps = 2});
    output_of("cp \"$SOURCE/tests/data/by-hand.json\" whole");
    static const char *const makings[] = {
        "cat whole whole >source",
        "head -n 15 whole >source",
        "{ gzip -c whole; cat whole; } >source.gz",
        "cat whole.db whole.db >source",
        "{ gzip -c whole.db; cat whole; } >source.gz",
    };
    for (size_t i = 0; i < COUNT_OF(makings); i++)
        expect_kept_in_place(makings[i], "the rest would be lost");
    expect_kept_in_place("head -c 30000 whole.db >source", " -o");
    output_of("cat whole whole >two && gpuscope truncate two -o part && gzip -k whole.db whole && "
              "for file in whole*; do gpuscope truncate $file --in-place || exit; done");
}

static void expect_change_noticed(const char *path, const char *change)
{
    Recording recording;
    Error error;
    open_whole(&recording, path);
    output_of("%s && cp %s changed", change, path);
    Subset *subset = subset_new(&recording.catalog, EVERYTHING, 1, NULL, &error);
    Selection selection = selection_of(subset, ALL_TIME, NULL);
    SlicePlan plan = slice_plan(&selection, true);
    SliceResult result;
    assert_false(
        slice_write(&recording, &plan, &(SliceOptions){.in_place = true}, NULL, &result, &error));
    assert_contains(error.message, "changed since it was opened");
    assert_contains(error.message, " -o");
    output_of("cmp changed %s", path);
    free(result.path);
    slice_plan_free(&plan);
    subset_free(subset);
    recording_close(&recording);
}

TEST(in_place_refuses_a_source_that_has_changed)
{
    generate(&nsys_writer, "logged", &(Run){.gpus = 1, .steps = 2});
    output_of("gzip -c logged >packed.gz && cp \"$SOURCE/tests/data/by-hand.json\" grown && "
              "cp grown moved");
    expect_change_noticed("grown", "echo more >>grown");
    expect_change_noticed("moved", "cp -p moved twin && mv twin moved");
    expect_change_noticed("packed.gz", "echo more >>packed.gz");
    expect_change_noticed("logged", "echo more >logged-wal");
}

static void check_fault(const char *source, const char *prefix, int status, bool may_leave_a_file)
{
    output_of("rm -rf safe && mkdir safe && cp %s safe/source && echo old >safe/out", source);
    static const char *const targets[] = {"--force -o safe/out", "--in-place"};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        assert_int_equal(
            shell("(%s gpuscope-faulty slice safe/source %s)", prefix, targets[i]).status, status);
    assert_string_equal(output_of("cmp %s safe/source && cat safe/out && ls %s safe", source,
                                  may_leave_a_file ? "" : "-A"),
                        "old\nout\nsource\n");
}

TEST(a_failed_write_loses_nothing)
{
    generate_all();
    static const char *const sources[] = {"nsys", "pytorch/rank0.json"};
    signal(SIGINT, SIG_DFL);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        check_fault(sources[i], "FAULT=full", 1, false);
        check_fault(sources[i], "ulimit -f 20;", 1, false);
        check_fault(sources[i], "FAULT=2", 128 + SIGINT, false);
        const int others[] = {SIGUSR1, SIGALRM, SIGRTMIN + 1};
        for (size_t j = 0; j < COUNT_OF(others); j++)
            check_fault(sources[i], format_text("FAULT=%d", others[j]).text, 128 + others[j],
                        false);
        check_fault(sources[i], "FAULT=9", 128 + SIGKILL, true);
    }
    expect_failure(1, "No space left", "gpuscope slice nsys -o - >/dev/full");
}

RUN_TESTS(T(a_slice_has_the_kernel_table_of_its_selection), T(a_slice_keeps_what_its_work_needs),
          T(other_tables_are_cut_by_time_or_parent_or_else_copied), T(nothing_is_replaced_unasked),
          T(in_place_refuses_a_source_that_was_not_read_whole),
          T(in_place_refuses_a_source_that_has_changed), T(a_failed_write_loses_nothing))
