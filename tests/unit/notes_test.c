/* What the views say beside their tables, and when they keep quiet. Values are worked out by hand.
 */
#include "../support/spans.h"
#include "../support/support.h"

TEST(the_critical_path_warns_when_the_top_kernel_is_hidden)
{
    WRITE_SPANS("host.json", "", LAUNCH(0, 2, 1), OPERATOR("prepare", 2, 82), LAUNCH(82, 84, 2),
                KERNEL("big", 2, 62, 1), KERNEL("last", 84, 102, 2));
    assert_string_equal(view_notes("host.json", "critical"),
                        "The run's 100.0 us: compute 18%, host 82%.\n"
                        "The top kernel is the wrong target: only 0 ns of its 60.0 us is on the "
                        "path, and the rest is hidden behind the host (big).\n");
    WRITE_SPANS("beside.json", "", LAUNCH(0, 1, 1), LAUNCH(1, 2, 2), LAUNCH(2, 3, 3),
                KERNEL("a", 2, 52, 1), KERNEL("b", 52, 102, 2), KERNEL_ON(0, 9, "big", 4, 64, 3));
    assert_contains(view_notes("beside.json", "critical"), "hidden behind other work (big)");
    WRITE_SPANS("on.json", "", LAUNCH(0, 1, 1), LAUNCH(1, 2, 2), LAUNCH(2, 3, 3),
                KERNEL("first", 2, 12, 1), KERNEL("big", 12, 92, 2), KERNEL("last", 92, 102, 3));
    assert_string_equal(view_notes("on.json", "critical"), "The run's 100.0 us: compute 100%.\n");
}

/* Three steps, each with a kernel of 900 and then, if there is any, that much communication. */
static void write_steps(const char *path, double period, double communication)
{
    enum { STEPS = 3, MOST_SPANS_IN_A_STEP = 5 };
    Span spans[STEPS * MOST_SPANS_IN_A_STEP];
    size_t count = 0;
    for (int step = 0; step < STEPS; step++) {
        double at = period * step;
        spans[count++] = RANGE("step", at, at + period);
        spans[count++] = LAUNCH(at + 10, at + 15, 2 * step + 1);
        spans[count++] = KERNEL("gemm", at + 50, at + 950, 2 * step + 1);
        if (communication == 0)
            continue;
        spans[count++] = LAUNCH(at + 20, at + 25, 2 * step + 2);
        spans[count++] =
            KERNEL("ncclKernel_AllReduce", at + 950, at + 950 + communication, 2 * step + 2);
    }
    write_spans(path, "", spans, count);
}

TEST(steps_have_a_rate)
{
    write_steps("t.json", 2000, 0);
    assert_string_equal(view_rows("t.json", "step", "busy_percent,steps_per_s,samples_per_s"),
                        "45.000,500.000,\n45.000,500.000,\n45.000,500.000,\n");
    assert_string_equal(view_notes("t.json", "step --batch-size 8"),
                        "3 steps of 2.00 ms: 500.00 steps/s, 4000.0 samples/s\n");
}

TEST(a_diff_of_steps_says_where_the_change_lies)
{
    write_steps("a.json", 1000, 0);
    write_steps("b.json", 1500, 300);
    assert_string_equal(
        output_of("gpuscope diff a.json b.json --views step --format csv --columns "
                  "name,before_ns,after_ns,change_ns,change_percent,status | sed 1d"),
        "step,1000000,1500000,500000,50.000,\n"
        "compute,900000,900000,0,0.000,\n"
        "communication,0,300000,300000,,\n"
        "idle,100000,300000,200000,200.000,\n");
    const char *text = output_of("gpuscope diff a.json b.json --views step --ascii | tr '\\n' ' '");
    assert_contains(text, "(+50.0%): communication +300.0 us, idle +200.0 us.");
    assert_null(strstr(text, "chance"));
}

TEST(digests_of_all_ranks_miss_none)
{
    WRITE_SPANS("t.json", "'distributedInfo': {'rank': 0, 'world_size': 1},", LAUNCH(0, 1, 1),
                KERNEL("a", 2, 10, 1));
    output_of("gpuscope digest t.json -o t.digest");
    assert_null(strstr(output_of("gpuscope summary t.digest --views overview"), "of the job's"));
}

TEST(a_diff_says_when_the_runs_have_other_numbers_of_gpus)
{
    WRITE_SPANS("one.json", "", KERNEL("a", 0, 10));
    WRITE_SPANS("two.json", "", KERNEL("a", 0, 10), KERNEL_ON(1, 7, "a", 0, 10));
    assert_contains(output_of("gpuscope diff one.json two.json --views kernel"),
                    "have 1 and 2 GPUs");
    assert_null(strstr(output_of("gpuscope diff two.json two.json --views kernel"), "summed over"));
}

TEST(collectives_say_what_their_rates_lack)
{
    const char *sized = MESSAGE("allreduce", 1000, 2);
    WRITE_SPANS("t.json", "", KERNEL("ncclKernel", 0, 10, 0, sized),
                KERNEL_ON(1, 7, "ncclKernel", 5, 10, 0, sized));
    assert_string_equal(view_notes("t.json", "collective"), "");
    WRITE_SPANS("alone.json", "", KERNEL("ncclKernel", 0, 10, 0, sized));
    assert_string_equal(view_notes("alone.json", "collective"),
                        "Where no other rank could be matched, a rate includes the waiting and is "
                        "a lower bound.\n");
    assert_contains(view_notes("alone.json", "distributed"), "only one GPU is here");
    WRITE_SPANS("unsized.json", "", KERNEL("ncclKernel", 0, 10));
    assert_string_equal(view_notes("unsized.json", "collective"),
                        "The sizes of the messages were not recorded, so the rates are unknown.\n");
}

TEST(gpus_that_never_meet_are_not_taken_for_a_missing_rank)
{
    WRITE_SPANS("t.json", "", KERNEL("ncclKernel", 0, 10), KERNEL_ON(1, 7, "gemm", 0, 10));
    assert_contains(view_notes("t.json", "distributed"), "no GPUs run the same collectives");
    assert_string_equal(view_rows("t.json", "distributed --gpu 0", "gpu"), "0\n");
}

TEST(a_plain_run_gets_no_caveats)
{
    write_steps("t.json", 1000, 0);
    assert_string_equal(view_notes("t.json", "kernel"), "");
    assert_string_equal(view_notes("t.json", "family"), "");
    assert_string_equal(view_notes("t.json", "range"), "");
    assert_contains(view_notes("t.json", "idle"), "4 gaps: ");
}

RUN_TESTS(T(the_critical_path_warns_when_the_top_kernel_is_hidden), T(steps_have_a_rate),
          T(digests_of_all_ranks_miss_none), T(a_diff_of_steps_says_where_the_change_lies),
          T(a_diff_says_when_the_runs_have_other_numbers_of_gpus),
          T(collectives_say_what_their_rates_lack),
          T(gpus_that_never_meet_are_not_taken_for_a_missing_rank), T(a_plain_run_gets_no_caveats))
