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

RUN_TESTS(T(work_of_an_autograd_thread_is_in_its_main_threads_range),
          T(a_slice_keeps_the_ranges_of_other_threads_over_its_launches),
          T(an_operator_that_only_calls_its_namesake_is_one_call),
          T(rounding_may_let_a_child_outlast_its_parent_by_a_microsecond))
