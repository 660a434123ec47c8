/* Ordinary files open; any other gets one clear message, quickly. */
#include <sqlite3.h>

#include "../support/support.h"

#define TABLE "gpuscope summary --views kernel --format csv"

#ifdef __SANITIZE_ADDRESS__
#define CAPPED "ulimit -t 120; " /* the sanitizer needs all the address space it can get */
#else
#define CAPPED "ulimit -t 20; ulimit -v 1500000; "
#endif

TEST(ordinary_files_open)
{
    generate(&nsys_writer, "run", &USUAL_RUN);
    output_of(TABLE " run >wanted && cp run 'é ?#%%20.json' && gzip -c run >packed && mkdir locked "
                    "&& cp run locked/ && chmod a-w locked/run locked");
    static const char *const commands[] = {TABLE " 'é ?#%20.json'", TABLE " packed",
                                           "cat run | " TABLE " -",
                                           "cat packed | " TABLE " /dev/stdin", TABLE " locked"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        output_of("%s | cmp - wanted", commands[i]);
    assert_string_equal(output_of("ls -A locked && chmod u+w locked"), "run\n");
}

TEST(a_pending_log_is_read_and_nothing_is_left_behind)
{
    generate(&nsys_writer, "run", &USUAL_RUN);
    sqlite3 *writer = NULL;
    output_of("cp run live && mkdir pending");
    sqlite3_open("live", &writer);
    sqlite3_exec(
        writer, "PRAGMA journal_mode = WAL; DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE rowid > 5",
        NULL, NULL, NULL);
    output_of("cp live live-wal pending/");
    sqlite3_close(writer);
    assert_contains(output_of("gpuscope info pending/live --format json"), "\"kernel\": 5,");
    assert_contains(output_of("gpuscope slice pending/live -o - | gpuscope info - --format json"),
                    "\"kernel\": 5,");
    assert_string_equal(output_of("ls -A pending"), "live\nlive-wal\n");
}

TEST(a_cut_database_loads_what_is_there)
{
    generate(&nsys_writer, "run", &USUAL_RUN);
    Outcome outcome = shell("head -c $(($(wc -c <run) / 2 + 100)) run >half && gpuscope info half");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "PARTIAL");
    assert_contains(outcome.out, "  kernel ");
    assert_contains(outcome.errors, "cut short");
}

TEST(each_bad_file_has_its_own_message)
{
    generate(&nsys_writer, "run", &USUAL_RUN);
    static const char *const cases[][2] = {
        {"rm -f bad", "bad: No such file"},
        {": >bad", "empty"},
        {"echo hello >bad", "not a trace"},
        {"echo '{\"a\": 1}' >bad", "no \"traceEvents\""},
        {"head -c 4096 /dev/zero >bad", "zeroed"},
        {"cp foreign bad", "not from nvprof"},
        {"cp future bad", "unknown schema"},
        {"printf 'NVR\\0' >bad", "ncu --import"},
        {"tar cf - run | gzip >bad", "tar xf"},
        {"printf '\\n\\357\\277\\275' >bad", "copy it again as binary"},
        {"printf '\\200\\4cos\\ngetcwd\\n)R.' >bad", "opcode GLOBAL"},
        {"printf '\\200\\4}.' >bad", "no PyTorch memory snapshot"},
        {"echo Kernel_Name,Counter_Name,Start_Timestamp,End_Timestamp >bad", "--kernel-trace"},
        {"echo NVIDIA Tegra Profiler Report >bad", "report that is cut short"},
        {"cp run bad; printf '\\331\\325' >bad-journal", "hot journal"}};
    run_sql("foreign", "CREATE TABLE cookies (name)");
    run_sql("future", "CREATE TABLE rocpd_kernel_dispatch_1 AS SELECT 1 start_id, 2 end_id");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        output_of("%s", cases[i][0]);
        expect_failure(1, cases[i][1],
                       "program=$(command -v gpuscope); PATH=/none \"$program\" info bad");
    }
}

TEST(hostile_files_end_quickly)
{
    generate(&nsys_writer, "run", &USUAL_RUN);
    output_of("cp run endless");
    run_sql("endless", "DROP TABLE NVTX_EVENTS; CREATE VIEW NVTX_EVENTS AS WITH RECURSIVE n(x) AS "
                       "(SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT x start, x end FROM n;"
                       "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = -9223372036854775807, end = "
                       "9223372036854775807 WHERE rowid = 1");
    assert_contains(shell(CAPPED "gpuscope summary endless").errors, "146 years");
    assert_contains(shell(CAPPED "{ printf '[{\"ph\": \"X\", \"args\": '; head -c 300000 /dev/zero "
                                 "| tr '\\0' '['; } | gpuscope info -")
                        .errors,
                    "damaged");
    assert_contains(
        shell(CAPPED "{ printf '[{\"ph\": \"X\", \"ts\": 1, \"dur\": 1, \"name\": \"'; head -c "
                     "99999 /dev/zero | tr '\\0' a; echo '\"}]'; } | gpuscope info -")
            .errors,
        "cut to 64 KiB");
    expect_failure(1, "unpacks to over",
                   CAPPED "{ printf '[{}'; head -c 420000000 /dev/zero | tr '\\0' ' '; } | gzip "
                          ">bomb; gpuscope info bomb");
    expect_failure(
        1, "more than 1,048,576 threads",
        CAPPED "awk 'BEGIN { printf \"[\"; for (i = 0; i < 1100000; i++) printf "
               "\"{\\\"ph\\\":\\\"i\\\",\\\"ts\\\":1,\\\"tid\\\":%d},\", i }' | gpuscope info -");
#ifndef __SANITIZE_ADDRESS__
    generate_shape("names", "names.json", 300000);
    expect_failure(1, "memory", "ulimit -v 90000; gpuscope summary names.json");
#endif
}

TEST(shapes_that_break_viewers_stay_cheap)
{
    static const char *const shapes[] = {"streams", "names", "deep", "spanning", "overlapping"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        generate_shape(shapes[i], "shape.json", 100000);
        assert_contains(
            output_of(CAPPED "gpuscope timeline shape.json >/dev/null && gpuscope slice shape.json "
                             "-f '!in:nothing' -o - | gpuscope summary -"),
            i == 3 ? "100,001" : "100,000");
    }
}

TEST(names_stay_text_in_every_output)
{
    write_json("evil.json", "[{'ph': 'X', 'cat': 'kernel', 'name': '=cmd|\\u001b]0;x\\u0007\xC3', "
                            "'ts': 1, 'dur': 9, 'pid': 0, 'tid': 7}]");
    output_of("cp evil.json \"$(printf 'a\\033b')\"; for command in info summary events timeline "
              "'summary --format markdown' 'events --format json'; do gpuscope $command a?b 2>&1; "
              "done >all");
    assert_null(strchr(read_file("all"), '\033'));
    assert_contains(output_of(TABLE " evil.json"), "\n'=cmd|\\x1b]0;x\\x07\xEF\xBF\xBD,1,");
}

RUN_TESTS(T(ordinary_files_open), T(a_pending_log_is_read_and_nothing_is_left_behind),
          T(a_cut_database_loads_what_is_there), T(each_bad_file_has_its_own_message),
          T(hostile_files_end_quickly), T(shapes_that_break_viewers_stay_cheap),
          T(names_stay_text_in_every_output))
