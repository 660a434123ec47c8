/* The cache never changes an answer, and a trace that does not fit in memory opens all the same. */
#include "../support/support.h"

#include <stdio.h>
#include <unistd.h>

#include "../support/console.h"
#include "../support/overview.h"

#define CACHED "env GPUSCOPE_CACHE_SIZE=1GiB GPUSCOPE_CACHE_AFTER=0s XDG_CACHE_HOME=$PWD/home "
#define AWAIT_WRITERS "while ls home/gpuscope/*.part >/dev/null 2>&1; do sleep 0.01; done"
#define RUN_FILE "$(ls -d home/gpuscope/* | grep -v '\\.[a-z]*$')"
#define ALL_VIEWS_OF "summary --views all --format json "

/* Its arrays are large enough to be mapped. */
#define LARGE_RUN (&(Run){.gpus = 2, .steps = 100, .faults = FAULT_STALL | FAULT_SLOW, .seed = 3})

/* A file that has only just changed is not cached. */
static void write_old(const Writer *writer, const char *path, const Run *run)
{
    generate(writer, path, run);
    output_of("sleep 0.05");
}

static void fill_cache(const char *path)
{
    output_of(CACHED "gpuscope info %s >/dev/null 2>&1; " AWAIT_WRITERS, path);
}

static void expect_same(const char *command, const char *path)
{
    output_of("gpuscope %s %s >plain 2>&1; " CACHED "gpuscope %s %s >cached 2>&1; " AWAIT_WRITERS
              "; cmp plain cached",
              command, path, command, path);
}

/* Loading again would have replaced the run's file. */
static void expect_same_from_cache(const char *command, const char *path)
{
    output_of("ln -f " RUN_FILE " before");
    expect_same(command, path);
    output_of("[ before -ef " RUN_FILE " ]");
}

TEST(every_command_gives_the_same_from_the_cache_in_every_format)
{
    static const char *const commands[] = {"info",
                                           ALL_VIEWS_OF,
                                           ALL_VIEWS_OF,
                                           "timeline",
                                           "events -n 50 --step 3",
                                           "summary -f gemm -s 10ms -e 90ms",
                                           "slice --step 2 -o -",
                                           "summary --views overview --what-if '50% gemm'"};
    Run run = USUAL_RUN;
    run.gpus = 1;
    for (size_t i = 0; writer_at(i); i++) {
        output_of("rm -rf home trace");
        write_old(writer_at(i), "trace", &run);
        fill_cache("trace");
        for (size_t j = 0; j < COUNT_OF(commands); j++)
            expect_same_from_cache(commands[j], "trace");
    }
}

TEST(packed_files_and_folders_are_opened_again_for_a_slice)
{
    generate(&pytorch_writer, "ranks", LARGE_RUN);
    generate(&nsys_writer, "run.sqlite", LARGE_RUN);
    output_of("gzip ranks/* run.sqlite && sleep 0.05");
    fill_cache("run.sqlite.gz");
    expect_same_from_cache("slice --step 7 -o -", "run.sqlite.gz");
    output_of("rm -r home");
    fill_cache("ranks");
    expect_same_from_cache(ALL_VIEWS_OF, "ranks");
    output_of("gpuscope slice ranks --step 7 -o a && " CACHED
              "gpuscope slice ranks --step 7 -o b && diff -r a b");
}

static void write_kernel(const char *path, int duration)
{
    write_json(path, "[{'ph': 'X', 'cat': 'kernel', 'name': 'k', 'pid': 0, 'tid': 7, 'ts': 1, ");
    output_of("echo '\"dur\": %d}]' >>%s && touch -d 2020-01-01 %s && sleep 0.05", duration, path,
              path);
}

static const char *cached_total(const char *path)
{
    return output_of(CACHED "gpuscope summary %s --views kernel --format csv --columns total_ns "
                            "2>/dev/null | tail -n 1; " AWAIT_WRITERS,
                     path);
}

TEST(a_file_that_is_rewritten_with_the_same_size_and_time_is_loaded_again)
{
    write_kernel("a.json", 3);
    assert_string_equal(cached_total("a.json"), "3000\n");
    output_of("[ -s " RUN_FILE " ]");
    write_kernel("a.json", 8);
    assert_string_equal(cached_total("a.json"), "8000\n");
}

TEST(a_folder_that_gains_a_rank_or_whose_rank_changes_is_loaded_again)
{
    output_of("mkdir run");
    write_kernel("run/rank0.json", 3);
    assert_string_equal(cached_total("run"), "3000\n");
    write_kernel("run/rank1.json", 4);
    assert_string_equal(cached_total("run"), "7000\n");
    write_kernel("run/rank1.json", 5);
    assert_string_equal(cached_total("run"), "8000\n");
}

TEST(options_that_change_what_is_loaded_have_their_own_place)
{
    write_old(&nsys_writer, "run.sqlite", &USUAL_RUN);
    fill_cache("run.sqlite");
    expect_same(ALL_VIEWS_OF "--no-api", "run.sqlite");
    expect_same(ALL_VIEWS_OF "--comm gemm", "run.sqlite");
    expect_same(ALL_VIEWS_OF "--step-name forward", "run.sqlite");
    expect_same(ALL_VIEWS_OF, "run.sqlite");
}

/* A packed database is unpacked into TMPDIR, which here fails at first. */
TEST(captures_are_looked_for_again_and_one_that_failed_is_not_remembered)
{
    assert_true(generate_shape("replays", "run.json", 3));
    generate(&nsys_writer, "capture", &USUAL_RUN);
    output_of("sleep 0.05");
    fill_cache("run.json");
    output_of("mkdir capture_traces && gzip <capture >capture_traces/a.gz && sleep 0.05");
    output_of(CACHED "TMPDIR=/nowhere gpuscope info run.json >said 2>&1; " AWAIT_WRITERS
                     "; grep nowhere said");
    expect_same("info", "run.json");
}

static void flip_bytes(const char *path, long first, long step)
{
    FILE *file = fopen(path, "r+e");
    assert_non_null(file);
    for (long offset = first; fseek(file, offset, SEEK_SET) == 0; offset += step) {
        int byte = fgetc(file);
        if (byte == EOF)
            break;
        fseek(file, offset, SEEK_SET);
        fputc(byte ^ 0x10, file);
    }
    fclose(file);
}

TEST(a_cache_that_is_cut_short_or_has_flipped_bytes_is_not_believed)
{
    enum { TRIES = 12, ONCE = 1 << 30 };
    write_old(&nsys_writer, "run.sqlite", LARGE_RUN);
    expect_same(ALL_VIEWS_OF, "run.sqlite");
    output_of("cp -r home/gpuscope sound");
    uint64_t seed = 1;
    for (int i = 0; i < TRIES; i++) {
        output_of("cp sound/* home/gpuscope && ln -f %s damaged",
                  i % 4 ? RUN_FILE : "home/gpuscope/*.findings");
        long size = strtol(output_of("wc -c <damaged"), NULL, 10);
        long place = (long)random_below(&seed, i == 1 ? 32 : size);
        if (i % 3 == 2)
            assert_int_equal(truncate("damaged", place), 0);
        else
            flip_bytes("damaged", place, i % 2 ? ONCE : 997);
        output_of(CACHED "gpuscope " ALL_VIEWS_OF "run.sqlite >cached 2>&1; " AWAIT_WRITERS
                         "; cmp plain cached");
    }
}

/* It is read from the cache if `is_cached`. */
static char *first_screen(bool is_cached)
{
    Console console;
    console_start(&console, 120, 60,
                  is_cached ? "exec " CACHED "gpuscope run.sqlite" : "exec gpuscope run.sqlite");
    assert_true(console_expect(&console, "explains"));
    console_settle(&console);
    console_keys(&console, "Tab Enter Enter Enter z");
    char *screen = memory_copy_text(console_text(&console));
    console_close(&console);
    output_of(AWAIT_WRITERS);
    return screen;
}

TEST(the_browser_shows_the_same_and_starts_again_if_it_meets_damage)
{
    enum { FIRST_BLOCK = 64 << 10, BLOCK_BYTES = 200 << 10 };
    write_old(&nsys_writer, "run.sqlite", LARGE_RUN);
    char *wanted = first_screen(false);
    assert_contains(wanted, "correlationId");
    for (int round = 0; round < 3; round++) {
        /* The starts of events are the first block, which is checked only as it is used. */
        if (round == 2)
            output_of("head -c %d /dev/zero | dd of=" RUN_FILE " bs=1k seek=%d conv=notrunc",
                      BLOCK_BYTES, FIRST_BLOCK >> 10);
        char *screen = first_screen(true);
        assert_string_equal(screen, wanted);
        memory_free(screen);
        output_of(round == 2 ? "[ -z \"" RUN_FILE "\" ]" : "[ -s " RUN_FILE " ]");
    }
    memory_free(wanted);
}

TEST(a_full_or_unwritable_disk_does_no_harm)
{
    write_old(&nsys_writer, "run.sqlite", LARGE_RUN);
    output_of("gpuscope summary run.sqlite >plain 2>&1 && " CACHED
              "FAULT=full gpuscope-faulty summary run.sqlite >cached 2>&1 && cmp plain "
              "cached; " AWAIT_WRITERS);
    assert_string_equal(output_of("ls home/gpuscope"), "");
    output_of("rm -r home && touch home");
    expect_same("summary", "run.sqlite");
}

TEST(several_processes_may_write_and_read_at_once)
{
    write_old(&nsys_writer, "run.sqlite", LARGE_RUN);
    output_of("gpuscope summary run.sqlite >plain 2>&1; for i in 1 2 3 4 5 6; do " CACHED
              "gpuscope summary run.sqlite >cached$i 2>&1 & sleep 0.02; done; wait; " AWAIT_WRITERS
              "; for i in 1 2 3 4 5 6; do cmp plain cached$i || exit 1; done");
    expect_same_from_cache("summary", "run.sqlite");
}

TEST(it_is_private_and_holds_no_environment_and_no_secret)
{
    write_json("named.json", "[{'ph': 'X', 'name': 'a.py --token hf_gen', 'pid': 1, 'tid': 1, "
                             "'ts': 1, 'dur': 9}]");
    write_old(&nsys_writer, "run.sqlite", &USUAL_RUN);
    output_of("grep -qa hf_gen run.sqlite");
    fill_cache("run.sqlite");
    expect_same("slice --to chrome --keep-environment -o -", "run.sqlite");
    fill_cache("named.json");
    assert_string_equal(output_of("stat -c %%a home/gpuscope home/gpuscope/*"), "700\n600\n600\n");
    output_of("! grep -ra hf_gen home && grep -qra 'a.py --token' home");
}

TEST(the_run_that_was_used_longest_ago_makes_room)
{
    generate(&nsys_writer, "a", &USUAL_RUN);
    output_of("cp a b && cp a c && sleep 0.05");
    fill_cache("a");
    output_of("ln home/gpuscope/* of-a");
    fill_cache("b");
    output_of("sleep 0.05");
    fill_cache("a");
    output_of(CACHED
              "GPUSCOPE_CACHE_SIZE=$(($(wc -c <of-a) * 5 / 2)) gpuscope info c; " AWAIT_WRITERS);
    assert_string_equal(output_of("stat -c %%h home/gpuscope/* | sort"), "1\n2\n");
    output_of("rm home/gpuscope/*; echo mine >home/gpuscope/notes; " CACHED
              "GPUSCOPE_CACHE_SIZE=1000 gpuscope info c; " AWAIT_WRITERS);
    assert_string_equal(output_of("ls home/gpuscope"), "notes\n");
    output_of("truncate -s 2G home/gpuscope/notes");
    fill_cache("c");
    assert_string_equal(output_of("ls home/gpuscope | wc -l"), "2\n");
}

TEST(nothing_is_kept_of_a_quick_load_a_pipe_or_with_no_cache)
{
    write_old(&nsys_writer, "run.sqlite", &USUAL_RUN);
    output_of(CACHED "GPUSCOPE_CACHE_AFTER=100s gpuscope info run.sqlite && " CACHED
                     "gpuscope info --no-cache run.sqlite && " CACHED
                     "gpuscope info - <run.sqlite && [ ! -e home ]");
    expect_failure(1, "GPUSCOPE_CACHE_SIZE is \"off\"",
                   "GPUSCOPE_CACHE_SIZE=off gpuscope info run.sqlite");
}

/* A sanitizer could not start under such a limit. */
TEST(what_does_not_fit_in_memory_goes_to_a_disk)
{
    if (!*MEMORY_CAP || strcmp(output_of("stat -f -c %%T /var/tmp"), "tmpfs\n") == 0)
        skip();
    generate(&nsys_writer, "run.sqlite", &(Run){.gpus = 1, .steps = 9000, .seed = 1});
    const char *job = "gpuscope summary run.sqlite -j 1 --views overview,kernel && "
                      "gpuscope slice run.sqlite -j 1 -f 'dur>700us' -o - 2>&1";
    output_of("{ %s; } >plain && ulimit -d 70000 && unset TMPDIR && { %s; } >spilled && "
              "cmp plain spilled",
              job, job);
    expect_failure(1, "does not fit",
                   "ulimit -d 70000 && TMPDIR=/nowhere gpuscope summary run.sqlite -j 1");
}

TEST(the_findings_of_a_whole_run_serve_for_no_part_of_it)
{
    STEPS(2, 3000, RANGE(LOADER, 0, 2000), AWAITED("k", 2000, 3000));
    STEPS(2, 3000, CALL("cudaMalloc", 0, 2000), AWAITED("other", 2000, 3000));
    write_steps("t.json", "");
    output_of("sleep 0.05");
    fill_cache("t.json");
    expect_same("summary --views overview", "t.json");
    output_of("ls home/gpuscope/*.findings");
    static const char *const options[] = {"", "-s 6ms", "-f other", "--what-if '0% cudaMalloc'"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        expect_same(format_text("summary --views overview %s", options[i]).text, "t.json");
}

RUN_TESTS(T(every_command_gives_the_same_from_the_cache_in_every_format),
          T(packed_files_and_folders_are_opened_again_for_a_slice),
          T(a_file_that_is_rewritten_with_the_same_size_and_time_is_loaded_again),
          T(a_folder_that_gains_a_rank_or_whose_rank_changes_is_loaded_again),
          T(options_that_change_what_is_loaded_have_their_own_place),
          T(captures_are_looked_for_again_and_one_that_failed_is_not_remembered),
          T(a_cache_that_is_cut_short_or_has_flipped_bytes_is_not_believed),
          T(the_browser_shows_the_same_and_starts_again_if_it_meets_damage),
          T(a_full_or_unwritable_disk_does_no_harm),
          T(several_processes_may_write_and_read_at_once),
          T(it_is_private_and_holds_no_environment_and_no_secret),
          T(the_run_that_was_used_longest_ago_makes_room),
          T(nothing_is_kept_of_a_quick_load_a_pipe_or_with_no_cache),
          T(what_does_not_fit_in_memory_goes_to_a_disk),
          T(the_findings_of_a_whole_run_serve_for_no_part_of_it))
