/* Why a GPU was idle, and the findings about that. Values are worked out by hand. */
#include "../support/spans.h"
#include "../support/support.h"

static const char *findings(const char *path)
{
    return output_of("gpuscope summary %s --views overview --format csv | "
                     "awk -F, '$1 == \"finding\" { print $2 \",\" $4 }'",
                     path);
}

TEST(work_that_was_launched_in_time_waits_on_another_stream)
{
    /* All three are launched at once. "second" starts when "elsewhere" ends, 80 after "first". */
    WRITE_SPANS("t.json", "", LAUNCH(0, 1, 1), LAUNCH(2, 3, 2), LAUNCH(4, 5, 3),
                KERNEL("first", 10, 20, 1), KERNEL_ON(1, 8, "elsewhere", 10, 99, 2),
                KERNEL("second", 100, 110, 3));
    assert_string_equal(view_rows("t.json", "idle", "dur_ns,gpu,cause,next"),
                        "80000,0,waiting on another stream,second\n");
}

TEST(a_long_gap_before_a_late_launch_is_a_host_stall)
{
    /* The GPU idles from 1,000 to 7,000 of 10,000, and the launch comes at its very end. */
    WRITE_SPANS("t.json", "", LAUNCH(0, 5, 1), KERNEL("a", 10, 1000, 1),
                OPERATOR("aten::sort", 900, 6990), LAUNCH(6995, 7000, 2),
                KERNEL("b", 7000, 10000, 2));
    assert_string_equal(findings("t.json"), "host stalls,6000000\n");
    assert_contains(output_of("gpuscope summary t.json --views overview"),
                    "the host is in aten::sort");
}

RUN_TESTS(T(work_that_was_launched_in_time_waits_on_another_stream),
          T(a_long_gap_before_a_late_launch_is_a_host_stall))
