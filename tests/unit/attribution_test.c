/* Which range, operator and thread GPU work belongs to. Values are worked out by hand. */
#include "../support/spans.h"
#include "../support/support.h"

#define BY_HAND "\"$DATA/by-hand.json\""

TEST(work_of_an_autograd_thread_is_in_its_main_threads_range)
{
    /* Thread 10 launches the second gemm and the all-reduce while thread 9 is in "backward". */
    assert_string_equal(view_rows(BY_HAND, "kernel --by range", "name,total_ns,range"),
                        "gemm,35000,backward\nncclAllReduce,30000,backward\ngemm,20000,forward\n");
}

TEST(a_slice_keeps_the_ranges_of_other_threads_over_its_launches)
{
    assert_string_equal(
        output_of("gpuscope slice " BY_HAND " -f nccl -o cut.json && "
                  "gpuscope events cut.json --format csv | cut -d, -f2 | tail -n +2"),
        "ProfilerStep#7\nbackward\nMmBackward0\ncudaLaunchKernel\nncclAllReduce\n");
}

TEST(an_operator_that_only_calls_its_namesake_is_one_call)
{
    /* The first sum is one call of 10. The second has two children, so it is two calls, of 10 and
     * 3. Self times are 4 + 6 and 5 + 3. */
    WRITE_SPANS("t.json", "", OPERATOR("aten::sum", 0, 10), OPERATOR("aten::sum", 2, 8),
                OPERATOR("aten::sum", 20, 30), OPERATOR("aten::sum", 21, 24),
                OPERATOR("aten::fill_", 25, 27));
    assert_string_equal(view_rows("t.json", "operator", "name,count,cpu_ns,self_cpu_ns"),
                        "aten::sum,3,23000,18000\naten::fill_,1,2000,2000\n");
}

TEST(rounding_may_let_a_child_outlast_its_parent_by_a_microsecond)
{
    WRITE_SPANS("whole.json", "", OPERATOR("aten::mm", 0, 10), LAUNCH(5, 11, 1),
                KERNEL("gemm", 20, 27, 1));
    assert_string_equal(view_rows("whole.json", "operator", "name,gpu_ns"), "aten::mm,7000\n");
    /* A file with fractions of a microsecond was not rounded, so there the call is outside. */
    WRITE_SPANS("exact.json", "", OPERATOR("aten::mm", 0, 10), LAUNCH(5.5, 11, 1),
                KERNEL("gemm", 20, 27, 1));
    assert_string_equal(view_rows("exact.json", "operator", "name,gpu_ns"), "aten::mm,0\n");
}

TEST(ranges_that_cross_both_keep_their_work)
{
    /* "late" is launched inside all three ranges, and "after" inside the GIL's alone. */
    WRITE_SPANS("t.json", "", RANGE("outer", 0, 200), RANGE("forward", 10, 100),
                RANGE("GIL", 95, 130), LAUNCH(30, 32, 1), LAUNCH(96, 98, 2), LAUNCH(110, 112, 3),
                KERNEL("early", 300, 301, 1), KERNEL("late", 310, 320, 2),
                KERNEL("after", 400, 500, 3));
    output_of("gpuscope slice t.json --to chrome -o export.json");
    static const char *const files[] = {"t.json", "export.json"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_string_equal(view_rows(files[i], "range --by name", "name,gpu_ns"),
                            "outer,111000\nforward,11000\nGIL,110000\n");
        assert_string_equal(view_rows(files[i], "kernel -f in:forward", "name"), "late\nearly\n");
        assert_contains(view_rows(files[i], "model", "phase,gpu_ns"), "forward,11000\n");
    }
}

TEST(an_export_moves_a_frame_and_not_the_range_that_it_crosses)
{
    WRITE_SPANS("t.json", "", FRAME("profiler.py(1): __enter__", 10, 20), RANGE("forward", 15, 500),
                LAUNCH(100, 105, 1), KERNEL("gemm", 110, 310, 1));
    assert_contains(output_of("gpuscope slice t.json --to chrome -o - | grep forward"),
                    "\"tid\": 90,");
}

TEST(an_export_keeps_phases_and_what_operators_launched)
{
    const Writer *writers[] = {&paddle_writer, &tensorflow1_writer};
    static const char *const views[][2] = {{"model", "phase,gpu_ns"}, {"operator", "name,gpu_ns"}};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        output_of("rm -rf run export");
        generate(writers[i], "run", &(Run){.gpus = 1, .steps = 3, .seed = 1});
        output_of("sed -i 's/\"name\": *\"[Ff]orward/\"name\": \"Net/' $(find run -type f) && "
                  "gpuscope slice run --to chrome -o export");
        char *expected = memory_copy_text(view_rows("run", views[i][0], views[i][1]));
        assert_string_equal(view_rows("export", views[i][0], views[i][1]), expected);
        free(expected);
    }
}

TEST(a_diff_of_ranges_does_not_add_nested_ones_together)
{
    /* The outer range grows by a tenth. With the inner one added, the sum would grow by half. */
    WRITE_SPANS("a.json", "", RANGE("outer", 0, 100), RANGE("inner", 0, 20));
    WRITE_SPANS("b.json", "", RANGE("outer", 0, 110), RANGE("inner", 0, 70));
    assert_contains(output_of("gpuscope diff a.json b.json --views range --fail-over 11"),
                    "(+10.0%)");
}

TEST(an_export_keeps_the_work_of_several_processes_apart)
{
    generate(&nsys_writer, "t.sqlite", &USUAL_RUN);
    output_of("gpuscope slice t.sqlite --to chrome -o t.json");
    char *expected = memory_copy_text(view_rows("t.sqlite", "step", "kernels,busy_ns"));
    assert_string_equal(view_rows("t.json", "step", "kernels,busy_ns"), expected);
    free(expected);
}

TEST(streams_of_one_number_in_two_processes_stay_two_in_an_export)
{
    /* Only "third" follows other work on its own stream, 870 after "first". */
    WRITE_SPANS("t.json", "", LAUNCH(10, 15, 1), (Span){"cpu_op", "other", 41, 41, 0, 500},
                KERNEL("first", 20, 30, 1), KERNEL("second", 600, 700, 0, "'gpuscope_pid': 41"),
                KERNEL("third", 900, 950));
    output_of("gpuscope slice t.json --to chrome -o export.json");
    assert_string_equal(
        output_of("gpuscope events export.json -f kind:kernel --format csv --columns name,gap_ns"),
        "name,gap_ns\nfirst,\nsecond,\nthird,870000\n");
}

/* The kernel is in no operator of the host's, and names its own. */
static void write_stated(const char *path, double duration)
{
    WRITE_SPANS(
        path, "", OPERATOR("elsewhere", 0, 5), LAUNCH(10, 12, 1),
        KERNEL("k", 20, 20 + duration, 1, "'hlo_op': 'fusion', 'gpuscope_scope': 'net/layer'"));
}

TEST(stated_operators_are_filtered_and_compared)
{
    write_stated("before.json", 30);
    write_stated("after.json", 50);
    assert_string_equal(view_rows("before.json", "operator", "name"), "fusion\nelsewhere\n");
    assert_string_equal(view_rows("before.json", "operator -f elsewhere", "name"), "elsewhere\n");
    assert_contains(view_rows("before.json", "tree", "name"), "layer\n");
    assert_string_equal(view_rows("before.json", "tree -f elsewhere", "name"), "elsewhere\n");
    assert_contains(output_of("gpuscope diff before.json after.json --views operator --format csv"),
                    "fusion,30000,50000,");
}

RUN_TESTS(T(work_of_an_autograd_thread_is_in_its_main_threads_range),
          T(a_slice_keeps_the_ranges_of_other_threads_over_its_launches),
          T(an_operator_that_only_calls_its_namesake_is_one_call),
          T(rounding_may_let_a_child_outlast_its_parent_by_a_microsecond),
          T(ranges_that_cross_both_keep_their_work),
          T(an_export_moves_a_frame_and_not_the_range_that_it_crosses),
          T(an_export_keeps_phases_and_what_operators_launched),
          T(a_diff_of_ranges_does_not_add_nested_ones_together),
          T(an_export_keeps_the_work_of_several_processes_apart),
          T(streams_of_one_number_in_two_processes_stay_two_in_an_export),
          T(stated_operators_are_filtered_and_compared))
