/* Reports of Nsight Systems, and the CPU samples and scheduling that they and their exports hold.
 */
#include "../generate/report.h"
#include "../support/support.h"

#define RING "$DATA/reports/ring.nsys-rep"
#define LOAD "$DATA/reports/load.nsys-rep"
#define WITHOUT_NSYS "program=$(command -v gpuscope); PATH=/none \"$program\""

TEST(a_report_has_the_views_of_its_export)
{
    generate(&nsys_writer, "export", &USUAL_RUN);
    generate(&report_writer, "report", &USUAL_RUN);
    output_of(
        "for file in export report; do gpuscope summary $file --views all --top 0 --format csv "
        "| sed s/$file//; gpuscope events $file --format csv; done >both; "
        "split -n 2 both && cmp xaa xab && test $(wc -l <xaa) -gt 1000");
    assert_contains(output_of("gpuscope info report --format json"), "2025-06-15T15:06:40Z");
    assert_string_equal(output_of("gzip -c report | gpuscope summary - --views device --format csv "
                                  "| grep -c A100"),
                        "2\n");
}

/* The figures are those of plain SQL on what `nsys export` made of this recording. */
TEST(mpi_calls_have_their_sizes)
{
    assert_string_equal(
        output_of("gpuscope query " RING
                  " --format csv --sql \"select name, count(*), sum(dur_ns), "
                  "sum(bytes) from events where name regexp 'MPI_(I?[Ss]end|I?[Rr]ecv|Waitall)' "
                  "group by 1\" | tail -n +2"),
        "MPI_Irecv,4,26845,6400\nMPI_Isend,4,12071,6400\nMPI_Recv,2,3574183,1600\n"
        "MPI_Send,2,138510,1600\nMPI_Sendrecv,4,38861,1600\nMPI_Waitall,4,128755,\n");
    /* The program reduces 1,000 doubles and broadcasts 300. */
    assert_string_equal(view_rows(RING, "collective --sort bytes --top 2", "collective,bytes"),
                        "all_reduce,8000\nbroadcast,2400\n");
    assert_contains(output_of("gpuscope info " RING " --format json"), "2026-12-31T00:00:54Z");
}

TEST(a_call_with_a_row_for_each_request_counts_once)
{
    generate(&nsys_writer, "run", &(Run){.gpus = 1, .steps = 1});
    run_sql("run", "INSERT INTO StringIds VALUES (999, 'MPI_Waitall'); CREATE TABLE "
                   "MPI_START_WAIT_EVENTS (start, end, globalTid, textId, requestHandle); INSERT "
                   "INTO MPI_START_WAIT_EVENTS VALUES (5, 9, 7, 999, 1), (5, 9, 7, 999, 2), "
                   "(5, 9, 8, 999, 3)");
    assert_string_equal(output_of("gpuscope events run -f Waitall --format csv | grep -c Waitall"),
                        "2\n");
    output_of("gpuscope slice run -f Waitall -o cut");
    assert_int_equal(query_number("cut", "SELECT count(*) FROM MPI_START_WAIT_EVENTS"), 3);
}

TEST(samples_are_counted_in_c_and_in_python)
{
    assert_string_equal(view_rows(RING, "sample --top 1", "name,module,count"), "smooth,ring,25\n");
    /* The program sleeps for 90 ms and spins for 60, and is sampled once a millisecond. */
    const char *options = "sample --top 2";
    const char *wanted = "fetch,88,Python\ndecode,57,Python\n";
    assert_string_equal(view_rows(LOAD, options, "name,count,language"), wanted);
    output_of("gpuscope slice " LOAD " && gpuscope slice " LOAD " --scrub -o scrubbed");
    assert_string_equal(view_rows("load.slice.sqlite", options, "name,count,language"), wanted);
    assert_int_equal(query_number("scrubbed", "SELECT count(*) FROM PYTHON_CALLCHAINS"), 0);
    assert_contains(output_of("gpuscope summary " LOAD " --views sample --expand --format csv"),
                    "\n<module>,/opt/demo/load.py,88,");
}

static void *start_report(const char *path)
{
    return report_writer.open(path, &(Run){.gpus = 1}, -1);
}

static void add_launch(void *writer, int64_t id, int64_t time)
{
    report_writer.emit(writer, &(Simulated){KIND_API, "cudaLaunchKernel", time,
                                            time + 10 * MICROSECOND, .lane = 1, .correlation = id});
    report_writer.emit(writer, &(Simulated){KIND_KERNEL, "work", time + 20 * MICROSECOND,
                                            time + MILLISECOND, .lane = 7, .correlation = id});
}

/* The stack is "leaf caller ...", where ? is code without a symbol. */
static void add_sample(void *writer, int64_t thread, int64_t time, const char *stack)
{
    Buffer sample = {0};
    Buffer frame = {0};
    ADD_FIELDS(&sample, 1, time, 11, written_global_id(0, thread), 12, 1);
    Text name;
    for (Text rest = text_of(stack); text_split(&rest, " ", &name);) {
        ADD_FIELDS(&frame, 1, written_string(writer, format_text("%.*s", PRINTED(name)).text), 2,
                   written_string(writer, "/lib/libown.so"), 6, text_is(name, "?"));
        wire_add_message(&sample, 4, &frame);
    }
    buffer_free(&frame);
    written_add_event(writer, 104, &sample);
}

enum { STATE_UNKNOWN, STATE_RUNNING, STATE_INTERRUPTIBLE };

static void add_time_off_core(void *writer, Range time, int state)
{
    Buffer message = {0};
    ADD_FIELDS(&message, 1, time.start, 4, 0, 5, state, 6, written_global_id(0, 1));
    written_add_event(writer, 106, &message);
    ADD_FIELDS(&message, 1, time.end, 4, 1, 6, written_global_id(0, 1));
    written_add_event(writer, 106, &message);
}

/* Ten launches 10 ms apart, of kernels that end after 1 ms. In between, the thread is off its core
 * for 8 ms; or with a negative state it is sampled five times. */
static void write_stalls(const char *path, int state)
{
    void *writer = start_report(path);
    for (int64_t i = 1; i <= 10; i++) {
        int64_t time = i * 10 * MILLISECOND;
        add_launch(writer, i, time);
        if (state >= 0)
            add_time_off_core(writer, (Range){time + MILLISECOND, time + 9 * MILLISECOND}, state);
        for (int64_t j = 0; j < 5 && state < 0; j++)
            add_sample(writer, 1, time + (2 + j) * MILLISECOND,
                       j ? "? ? Loader::decode(int) main [Broken]" : "shuffle main");
    }
    add_sample(writer, 2, 15 * MILLISECOND, "poll");
    report_writer.close(writer);
}

TEST(the_account_tells_work_from_waiting)
{
    write_stalls("works", -1);
    assert_contains(output_of("gpuscope summary works --views overview"),
                    "in Loader::decode (4 of 5 CPU samples)");
    assert_string_equal(view_rows("works", "idle --top 1", "host"),
                        "untraced code; in Loader::decode\n");
    write_stalls("blocked", STATE_INTERRUPTIBLE);
    assert_contains(output_of("gpuscope summary blocked --views overview"),
                    ", blocked. Find what it waits");
    write_stalls("unknown", STATE_UNKNOWN);
    assert_contains(output_of("gpuscope summary unknown --views overview"),
                    ", off its core. It is blocked,");
    /* Nine gaps of 9.02 ms, of which 8 ms each are the wait. */
    write_stalls("crowded", STATE_RUNNING);
    assert_string_equal(findings_of("crowded", ""), "no free core,72000000\nhost stalls,9180000\n");
}

TEST(samples_follow_the_selection)
{
    write_stalls("run", -1);
    const char *columns = "name,module,count";
    assert_string_equal(view_rows("run", "sample", columns),
                        "(no symbol),libown.so,40\nshuffle,libown.so,10\npoll,libown.so,1\n");
    assert_string_equal(view_rows("run", "sample -s 12.5ms -e 14.5ms --expand", "name,count,depth"),
                        "(no symbol),2,0\nLoader::decode(int),2,1\nmain,2,2\n");
    assert_string_equal(view_rows("run", "sample -f thread:1", "count"), "40\n10\n1\n");

    void *writer = start_report("ranges");
    report_writer.emit(writer, &(Simulated){KIND_RANGE, "load", 100, 200, .lane = 1});
    report_writer.emit(writer, &(Simulated){KIND_RANGE, "train", 300, 400, .lane = 1});
    add_sample(writer, 1, 150, "read");
    add_sample(writer, 1, 250, "between");
    add_sample(writer, 2, 150, "elsewhere");
    report_writer.close(writer);
    assert_string_equal(view_rows("ranges", "sample -f load", "name"), "read\n");
}

/* The table of frames is read in pieces, whose edges fall within stacks. */
TEST(no_stack_is_lost_between_pieces)
{
    void *writer = start_report("run");
    add_launch(writer, 1, 1);
    for (int64_t i = 1; i <= 30011; i++)
        add_sample(writer, 1, i, "a b c d e f g");
    report_writer.close(writer);
    output_of("gpuscope slice run -o export");
    static const char *const paths[] = {"run", "export"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_string_equal(view_rows(paths[i], "sample --expand", "count"),
                            "30011\n30011\n30011\n30011\n30011\n30011\n30011\n");
}

static void write_with_record(const char *path, uint32_t variant, uint32_t inner,
                              const char *version)
{
    void *writer = start_report(path);
    Buffer message = {0};
    add_launch(writer, 1, MILLISECOND);
    wire_add_bytes(&message, inner, TEXT(""));
    written_add_event(writer, variant, &message);
    written_set_version(writer, version);
    report_writer.close(writer);
}

TEST(what_is_not_understood_is_named_or_left_to_nsys)
{
    write_with_record("known", 110, 1, "2026.1.3");
    assert_string_equal(shell(WITHOUT_NSYS " summary known").errors, "");
    write_with_record("record", 199, 1, "2026.1.3");
    assert_contains(shell(WITHOUT_NSYS " summary record").errors, ": 1 record of an unknown kind");
    write_with_record("work", 107, 150, "2026.1.3");
    assert_contains(output_of(WITHOUT_NSYS " info work --format json"), "\"partial\": true");
    write_with_record("a;b.nsys-rep", 110, 1, "2027.1.1");
    assert_contains(shell(WITHOUT_NSYS " summary a?b*").errors, "from a newer Nsight Systems");

    generate(&nsys_writer, "run", &(Run){.gpus = 1, .steps = 3});
    write_file("nsys", "#!/bin/sh\ntest \"$1 $2 $3 $4\" = 'export --type sqlite --output' && test "
                       "! -e \"$5\" && test -f \"$6\" && cp run \"$5\"\n");
    output_of("chmod +x nsys && mkdir scratch");
    assert_contains(output_of("TMPDIR=scratch PATH=.:$PATH gpuscope info a?b* && rmdir scratch"),
                    "Steps: 3");
    assert_null(strstr(output_of("PATH=.:$PATH gpuscope info known"), "Steps: 3"));
    assert_contains(output_of("cp run record.sqlite && " WITHOUT_NSYS " info record"), "Steps: 3");
    assert_null(strstr(
        output_of("touch -d yesterday record.sqlite && " WITHOUT_NSYS " info record"), "Steps: 3"));
}

TEST(a_damaged_report_is_partial_and_a_cut_one_is_refused)
{
    generate(&report_writer, "run.nsys-rep", &USUAL_RUN);
    expect_failure(1, "cut.nsys-rep: an Nsight Systems report that is cut short",
                   "head -c -1 run.nsys-rep >cut.nsys-rep; " WITHOUT_NSYS " info cut.nsys-rep");
    output_of("cp run.nsys-rep holed && dd if=/dev/zero of=holed bs=1 seek=20000 count=300 "
              "conv=notrunc 2>/dev/null");
    assert_contains(shell("gpuscope summary holed").errors,
                    "partial: the report is damaged, and 700 records could not be read");
    assert_contains(output_of("gpuscope slice holed -o part && gpuscope info part --format json"),
                    "\"partial\": true");
    expect_failure(1, "name the output with -o", "gpuscope slice run.nsys-rep --step 2 --in-place");
}

TEST(of_a_report_and_its_export_the_later_is_read)
{
    output_of("mkdir run");
    generate(&report_writer, "run/a.nsys-rep", &(Run){.gpus = 1, .steps = 3});
    generate(&nsys_writer, "run/a.sqlite", &(Run){.gpus = 1, .steps = 5});
    assert_contains(output_of("touch -d yesterday run/a.nsys-rep; gpuscope info run"), "Steps: 5");
    assert_contains(output_of("touch -d '2 days ago' run/a.sqlite; gpuscope info run"), "Steps: 3");
    assert_contains(shell("gpuscope digest run -o digests").errors, "wrote 1 digest");
}

RUN_TESTS(T(a_report_has_the_views_of_its_export), T(mpi_calls_have_their_sizes),
          T(a_call_with_a_row_for_each_request_counts_once),
          T(samples_are_counted_in_c_and_in_python), T(the_account_tells_work_from_waiting),
          T(samples_follow_the_selection), T(no_stack_is_lost_between_pieces),
          T(what_is_not_understood_is_named_or_left_to_nsys),
          T(a_damaged_report_is_partial_and_a_cut_one_is_refused),
          T(of_a_report_and_its_export_the_later_is_read))
