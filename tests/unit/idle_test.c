/* Why a GPU was idle, and the findings about that. Values are worked out by hand. */
#include "../support/spans.h"
#include "../support/support.h"
#include "gpuscope/analysis/account.h"

TEST(work_that_was_launched_in_time_waits_on_another_stream)
{
    /* All three are launched at once. "second" starts when "elsewhere" ends, 80 after "first". */
    WRITE_SPANS("t.json", "", LAUNCH(0, 1, 1), LAUNCH(2, 3, 2), LAUNCH(4, 5, 3),
                KERNEL("first", 10, 20, 1), KERNEL_ON(1, 8, "elsewhere", 10, 99, 2),
                KERNEL("second", 100, 110, 3));
    assert_string_equal(view_rows("t.json", "idle --gpu 0", "dur_ns,gpu,cause,next"),
                        "80000,0,waiting on another stream,second\n");
}

TEST(a_long_gap_before_a_late_launch_is_a_host_stall)
{
    /* The GPU idles from 1,000 to 7,000 of 10,000, and the launch comes at its very end. */
    WRITE_SPANS("t.json", "", LAUNCH(0, 5, 1), KERNEL("a", 10, 1000, 1),
                OPERATOR("aten::sort", 900, 6990), LAUNCH(6995, 7000, 2),
                KERNEL("b", 7000, 10000, 2));
    assert_string_equal(findings_of("t.json", ""), "host stalls,6000000\n");
    assert_contains(output_of("gpuscope summary t.json --views overview"), "it is in aten::sort");
}

TEST(the_host_is_to_blame_only_until_it_launches)
{
    /* Of the gap from 100 to 9,000, the launch takes the first 45. Nothing else is running. */
    WRITE_SPANS("t.json", "", LAUNCH(0, 5, 1), KERNEL("a", 10, 100, 1), LAUNCH(138, 145, 2),
                KERNEL("b", 9000, 9010, 2));
    assert_string_equal(view_rows("t.json", "idle", "dur_ns,cause"), "8900000,unknown\n");
    assert_contains(output_of("gpuscope summary t.json --views idle"), "launch-bound 45.0");
    assert_string_equal(findings_of("t.json", ""), "unexplained idle,8855000\n");
}

TEST(every_cause_is_held_to_one_share)
{
    /* Of 10,000: a long gap of 2,000, a short one of 900, and 500 after a launch in time. */
    WRITE_SPANS("t.json", "", LAUNCH(0, 5, 1), KERNEL("a", 10, 2000, 1), LAUNCH(3995, 4000, 2),
                KERNEL("b", 4000, 6000, 2), LAUNCH(6890, 6895, 3), LAUNCH(6896, 6900, 4),
                KERNEL("c", 6900, 8000, 3), KERNEL("d", 8500, 10010, 4));
    assert_string_equal(findings_of("t.json", ""),
                        "host stalls,2000000\nlaunch-bound,900000\nunexplained idle,500000\n");
    /* With 20 more of work, the last is under 5%. */
    WRITE_SPANS("t.json", "", LAUNCH(0, 5, 1), LAUNCH(6, 9, 2), KERNEL("c", 10, 8000, 1),
                KERNEL("d", 8500, 10030, 2));
    assert_string_equal(findings_of("t.json", ""), "");
}

static const char *const window_views[] = {"overview", "device", "idle", "step", "api", "memcpy"};

/* The GPU idles for 800 ms, all through the window from 200 to 800. */
static void write_stall(const char *path)
{
    WRITE_SPANS(path, "", RANGE("ProfilerStep#1", 0, 1e6), LAUNCH(10, 15, 1),
                KERNEL("a", 20, 1e5, 1), LAUNCH(9e5, 9e5 + 5, 2), KERNEL("b", 9e5 + 10, 1e6, 2),
                LAUNCH(5e5, 5e5 + 5, 3), KERNEL_ON(1, 7, "c", 9.5e5, 1e6, 3));
}

TEST(a_window_of_a_large_file_gives_the_same_answers)
{
    write_stall("small.json");
    output_of("{ cat small.json && head -c 40000000 /dev/zero | tr '\\0' ' '; } >large.json");
    assert_string_equal(view_rows("large.json", "idle -s .2 -e .8 --gpu 0", "dur_ns,cause"),
                        "600000000,host launched late\n");
    for (size_t i = 0; i < COUNT_OF(window_views); i++)
        output_of("for size in small large; do gpuscope summary $size.json -s .2 -e .8 --views %s "
                  "--format json >$size.out || exit; done && cmp small.out large.out",
                  window_views[i]);
}

static void build_in_window(const Recording *recording, const char *view, Table *table)
{
    Error error;
    Subset *subset = subset_new(&recording->catalog, EVERYTHING, 1, NULL, &error);
    subset_index(subset, 1);
    view_build(
        views_find(&timed_views, text_of(view)),
        (ViewRequest){.selection = selection_of(subset, recording->trace.window, NULL), .jobs = 1},
        table);
    subset_free(subset);
}

TEST(where_only_a_window_fits_the_unknown_is_left_empty)
{
    enum { ROOM_FOR_SOME_EVENTS = 49 << 20 };
    generate(&nsys_writer, "t.sqlite", &(Run){.gpus = 1, .steps = 200, .seed = 1});
    Recording recording;
    Error error;
    LoadOptions options = {.demand = {ALL_KINDS, EVERY_NEED},
                           .window = {SECOND, SECOND + 200 * MILLISECOND},
                           .memory_limit = ROOM_FOR_SOME_EVENTS};
    assert_true(recording_open(&recording, (const char *const[]){"t.sqlite"}, 1, &options, &error));
    assert_contains(recording.trace.warnings.items[0], "only the chosen window fits");
    Table table;
    build_in_window(&recording, "step", &table);
    assert_false(table_get(&table, 0, "period_ns").is_present);
    assert_true(table_get(&table, table.rows.count / 2, "period_ns").is_present);
    assert_false(table_get(&table, table.rows.count - 1, "kernels").is_present);
    table_free(&table);
    build_in_window(&recording, "overview", &table);
    assert_string_equal(table_get(&table, 0, "name").text, "host API calls");
    table_free(&table);
    build_in_window(&recording, "api", &table);
    for (size_t row = 0; row < table.rows.count; row++)
        assert_false(table_get(&table, row, "launches").is_present);
    table_free(&table);
    recording_close(&recording);
}

TEST(idle_time_after_a_gpus_last_work_is_found_there)
{
    WRITE_SPANS("t.json", "", KERNEL("long", 0, 1000), KERNEL_ON(1, 7, "short", 0, 300));
    /* One of two GPUs idles for 700. */
    assert_contains(view_rows("t.json", "overview", "name,time_ns,start_ns"),
                    "unexplained idle,350000,300000\n");
}

/* The longest gaps of t.json as "GPU start-end (its longest entry)", a line each. */
static const char *longest_gaps(size_t limit)
{
    SelectedRun run;
    Buffer text = {0};
    open_selected(&run, "t.json", EVERYTHING);
    GapSurvey survey = gaps_survey(&run.selection, limit);
    FOR_EACH (const IdleGap, gap, survey.gaps)
        buffer_printf(&text, "%u %g-%g (%g %s)\n", gap->longest.gpu,
                      ratio(gap->time.start, MICROSECOND), ratio(gap->time.end, MICROSECOND),
                      ratio(range_length(gap->longest.time), MICROSECOND),
                      gap->longest.cause->name);
    write_file("gaps", buffer_text(&text));
    buffer_free(&text);
    gap_survey_free(&survey);
    close_selected(&run);
    return read_file("gaps");
}

TEST(equal_gaps_are_listed_by_gpu_and_then_by_time)
{
    WRITE_SPANS("t.json", "", KERNEL("a", 0, 500), KERNEL("b", 600, 700), KERNEL("c", 800, 900),
                KERNEL("d", 950, 1000), KERNEL_ON(1, 7, "a", 0, 100),
                KERNEL_ON(1, 7, "b", 200, 300), KERNEL_ON(1, 7, "c", 500, 1000));
    assert_string_equal(longest_gaps(4),
                        "1 300-500 (200 unexplained idle)\n0 500-600 (100 unexplained idle)\n0 "
                        "700-800 (100 unexplained idle)\n1 100-200 (100 unexplained idle)\n");
    assert_string_equal(longest_gaps(1), "1 300-500 (200 unexplained idle)\n");
}

TEST(a_gap_stands_for_the_longest_entry_of_its_main_cause)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 100, 1), CALL("cudaMalloc", 100, 200),
                CALL("cudaMalloc", 210, 510), CALL("cudaMalloc", 520, 720), LAUNCH(730, 730, 2),
                KERNEL("b", 730, 800, 2));
    assert_string_equal(longest_gaps(1), "0 100-730 (300 allocator churn)\n");
}

TEST(a_gap_ends_with_work_that_takes_no_time)
{
    WRITE_SPANS("t.json", "", KERNEL("a", 0, 100), KERNEL("instant", 300, 300),
                KERNEL("b", 400, 500));
    assert_string_equal(longest_gaps(2),
                        "0 100-300 (200 unexplained idle)\n0 300-400 (100 unexplained idle)\n");
}

TEST(of_equal_causes_and_entries_the_first_stands_for_a_gap)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 100, 1), CALL("cudaMalloc", 100, 200),
                CALL("cudaFree", 400, 500), LAUNCH(500, 500, 2), KERNEL("b", 500, 600, 2));
    SelectedRun run;
    open_selected(&run, "t.json", EVERYTHING);
    GapSurvey survey = gaps_survey(&run.selection, 1);
    assert_string_equal(event_name(&run.recording.trace, survey.gaps.items[0].longest.host),
                        "cudaMalloc");
    gap_survey_free(&survey);
    close_selected(&run);
}

RUN_TESTS(T(work_that_was_launched_in_time_waits_on_another_stream),
          T(a_long_gap_before_a_late_launch_is_a_host_stall),
          T(the_host_is_to_blame_only_until_it_launches), T(every_cause_is_held_to_one_share),
          T(a_window_of_a_large_file_gives_the_same_answers),
          T(where_only_a_window_fits_the_unknown_is_left_empty),
          T(idle_time_after_a_gpus_last_work_is_found_there),
          T(equal_gaps_are_listed_by_gpu_and_then_by_time),
          T(a_gap_stands_for_the_longest_entry_of_its_main_cause),
          T(a_gap_ends_with_work_that_takes_no_time),
          T(of_equal_causes_and_entries_the_first_stands_for_a_gap))
