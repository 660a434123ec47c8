/* The findings of several ranks, from traces and from digests, worked out by hand. */
#include "../support/overview.h"
#include "../support/support.h"

/* Two GPUs compute for so long, and an all-reduce ends 500 after the later one. */
static void add_joint_step(double first, double second)
{
    double end = MAX(first, second) + 500;
    STEPS(1, end, LAUNCH(0, 0, 1), LAUNCH(0, 0, 2), LAUNCH(1, 2, 3), LAUNCH(2, 3, 4),
          SYNCHRONIZE(3, end), KERNEL_ON(0, 7, "k", 0, first, 1),
          KERNEL_ON(1, 7, "k", 0, second, 2), KERNEL_ON(0, 7, "ncclAllReduce", first, end, 3),
          KERNEL_ON(1, 7, "ncclAllReduce", second, end, 4));
}

TEST(ranks_that_take_turns_at_being_last_are_uneven)
{
    for (int step = 0; step < 8; step++)
        add_joint_step(step % 2 ? 500 : 1500, step % 2 ? 1500 : 500);
    write_steps("t.json", "");
    /* One of the two waits for 1,000, and half of the transfer could go. */
    assert_string_equal(gains("t.json"), "uneven ranks,500000,at most,\n"
                                         "exposed communication,250000,at least,50% class:comm\n");
    assert_contains(words("t.json"), "The mean GPU loses 500.0 µs a step (25%) waiting for other");
    assert_null(strstr(words("t.json"), "open them together"));
    assert_contains(headline_of("t.json"), " · 2 GPUs · 8 steps of 2.00 ms · GPU busy 100%\n");
}

TEST(a_rank_that_computes_for_longer_gains_its_lag)
{
    for (int step = 0; step < 8; step++)
        add_joint_step(600, 1500);
    write_steps("t.json", "");
    assert_string_equal(gains("t.json"),
                        "slow rank,900000,replayed,40% rank:0 gpu:1 class:compute\n"
                        "exposed communication,250000,at least,50% class:comm\n");
    assert_contains(words("t.json"),
                    "is last at 8 of 8 collectives. It computes for 150% longer than the others.");
    assert_string_equal(rows_of("t.json", "figure", "time_ns"), "2000000\n850000\n");
}

/* Each rank's host is in `delay` before it computes for 500. An all-reduce ends the step. */
static void write_rank(int rank, Span delay, double step_length)
{
    STEPS(8, step_length, delay, LAUNCH(delay.end, delay.end, 1),
          KERNEL("k", delay.end, delay.end + 500, 1), LAUNCH(delay.end + 1, delay.end + 2, 2),
          KERNEL("ncclAllReduce", delay.end + 500, step_length, 2),
          SYNCHRONIZE(delay.end + 2, step_length));
    output_of("mkdir -p run");
    write_steps(format_text("run/rank%d.json", rank).text, EPOCH);
}

TEST(a_rank_whose_host_stalls_is_slow_for_that_reason)
{
    write_rank(0, RANGE("read", 0, 0), 2600);
    write_rank(1, RANGE("read", 0, 2000), 2600);
    /* One waits for 2,000, and the other stalls for as long. */
    assert_string_equal(rows_of("run", "finding", "name,step_ns,gain_ns,gain_basis"),
                        "slow rank,2000000,2000000,replayed\n");
    assert_contains(gains("run"), "0% rank:1 ");
    assert_contains(words("run"), "is last at 8 of 8 collectives. Meanwhile its host is in read. "
                                  "Find why that is slower there.");
    output_of("gpuscope digest run -o digests");
    assert_string_equal(rows_of("digests", "finding", "name,step_ns,gain_ns,gain_basis"),
                        "slow rank,2000000,2000000,at most\n");
    assert_contains(words("digests"), "In its own trace: The GPU loses 2.00 ms a step (77%)");
}

TEST(a_rank_that_is_only_a_little_late_has_no_what_if)
{
    write_rank(0, RANGE("read", 0, 0), 1320);
    write_rank(1, RANGE("read", 0, 800), 1320);
    assert_contains(gains("run"), "slow rank,400000,at most,\n");
    assert_contains(words("run"), "Its kernels are no slower; so its host launches late");
}

TEST(digests_give_the_finding_of_the_rank_where_it_is_worst)
{
    output_of("mkdir run");
    static const double loading[] = {1000, 3000, 2000, 0};
    for (int rank = 0; rank < 4; rank++) {
        STEPS(4, 10000, RANGE(LOADER, 0, loading[rank]),
              CALL("cudaMalloc", 9000, 9000 + !rank * 1000), AWAITED("k", loading[rank], 9000),
              LAUNCH(9000, 9000, 2), KERNEL("k", 9000, rank ? 10000 : 9000, 2));
        write_steps(format_text("run/rank%d.json", rank).text, EPOCH);
    }
    output_of("gpuscope digest run -o digests");
    assert_string_equal(rows_of("digests", "finding", "name,step_ns,gain_ns,gain_basis"),
                        "starved by input,1500000,2998875,estimate\n"
                        "allocator churn,250000,1000000,estimate\n");
    assert_contains(words("digests"), "On 3 of 4 ranks; as on rank 1: The GPU loses 3.00 ms");
    assert_contains(words("digests"), "\nOn rank 0: The GPU loses 1.00 ms");
    output_of("gpuscope digest run/rank2.json -o alone");
    assert_string_equal(rows_of("alone", "finding", "name,gain_ns,gain_basis"),
                        "starved by input,1998875,replayed\n");
    assert_true(text_starts(text_of(words("alone")), "The GPU loses 2.00 ms"));
    assert_null(strstr(view_notes("alone", "overview"), "approximate"));
}

TEST(ranks_without_gpus_have_a_slow_rank_too)
{
    output_of("mkdir run");
    for (int rank = 0; rank < 2; rank++) {
        STEPS(8, 4000, RANGE("gloo:all_reduce", rank ? 3000 : 2000, 4000));
        write_steps(format_text("run/rank%d.json", rank).text, EPOCH);
    }
    assert_string_equal(gains("run"), "slow rank,1000000,at most,\n");
}

TEST(a_rank_that_warms_up_slowly_is_not_the_slow_one)
{
    STEPS(1, 50502, LAUNCH(0, 0, 1), LAUNCH(0, 0, 2), LAUNCH(1, 2, 3), LAUNCH(2, 3, 4),
          SYNCHRONIZE(3, 50502), KERNEL_ON(0, 7, "k", 0, 50000, 1), KERNEL_ON(1, 7, "k", 0, 600, 2),
          KERNEL_ON(0, 7, "ncclAllReduce", 50000, 50500, 3),
          KERNEL_ON(1, 7, "ncclAllReduce", 600, 50500, 4));
    for (int step = 0; step < 8; step++)
        add_joint_step(600, 1500);
    write_steps("t.json", "");
    assert_contains(gains("t.json"), "slow rank,900000,replayed,40% rank:0 gpu:1 class:compute\n");
    assert_contains(words("t.json"), "is last at 8 of 8 collectives.");
}

/* The second rank arrives 4,000 late: by a stall, by longer computation, and for the rest by a
 * fill.
 */
static const char *words_for_lateness(double stall, double computation)
{
    write_rank(0, RANGE("read", 0, 0), 4600);
    double computed = stall + 500 + computation;
    STEPS(8, 4600, RANGE("read", 0, stall), LAUNCH(stall, stall, 1),
          LAUNCH(stall + 1, stall + 2, 2), LAUNCH(stall + 2, stall + 3, 3),
          SYNCHRONIZE(stall + 3, 4600), KERNEL("k", stall, computed, 1),
          {"gpu_memset", "Memset (Device)", 0, 7, computed, 4500, 2},
          KERNEL("ncclAllReduce", 4500, 4600, 3));
    write_steps("run/rank1.json", EPOCH);
    return words("run");
}

TEST(a_reason_for_slowness_must_explain_three_tenths_of_the_waiting)
{
    assert_contains(words_for_lateness(1200, 0), "Meanwhile its host is in read.");
    assert_contains(words_for_lateness(1199, 0), "Its kernels are no slower");
    assert_contains(words_for_lateness(0, 1200), "It computes for 240% longer");
    assert_null(strstr(words_for_lateness(0, 1199), "It computes for"));
    assert_contains(words_for_lateness(1500, 1500), "Meanwhile its host is in read.");
    assert_contains(words_for_lateness(1500, 1501), "It computes for 300% longer");
}

TEST(of_digests_the_rank_that_has_a_fix_counts_double)
{
    output_of("mkdir run");
    STEPS(4, 10000, RANGE(LOADER, 0, 3000), KERNEL("k", 3000, 10000));
    write_steps("run/rank0.json", EPOCH);
    STEPS(4, 10000, RANGE(LOADER, 0, 2000), AWAITED("k", 2000, 10000));
    write_steps("run/rank1.json", EPOCH);
    output_of("gpuscope digest run -o digests");
    assert_contains(words("digests"), "On 2 of 2 ranks; as on rank 1: The GPU loses 2.00 ms");
}

TEST(a_rank_is_slow_only_by_100_microseconds_a_collective_and_a_twentieth_of_the_time)
{
    static const struct {
        double first, second;
        bool is_slow;
    } cases[] = {{400, 500, true}, {401, 500, false}, {9000, 9500, true}, {9001, 9500, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (int step = 0; step < 8; step++)
            add_joint_step(cases[i].first, cases[i].second);
        write_steps("t.json", "");
        assert_int_equal(strstr(view_rows("t.json", "overview", "name"), "\nslow rank") != NULL,
                         cases[i].is_slow);
    }
}

TEST(only_the_slow_ranks_own_stalls_are_its_slowness)
{
    write_rank(0, RANGE("think", 0, 1000), 4600);
    write_rank(1, RANGE("read", 0, 4000), 4600);
    assert_contains(view_rows("run", "overview", "type,name,step_ns"), "time,host stalls,500000\n");
}

TEST(of_digests_the_slow_ranks_costliest_delay_is_its_reason)
{
    write_rank(0, RANGE("read", 0, 0), 4600);
    static const double loading[] = {1000, 3000};
    for (size_t i = 0; i < COUNT_OF(loading); i++) {
        STEPS(8, 4600, RANGE(LOADER, 0, loading[i]), CALL("cudaMalloc", loading[i], 4000),
              LAUNCH(4000, 4000, 1), KERNEL("k", 4000, 4500, 1), LAUNCH(4001, 4002, 2),
              KERNEL("ncclAllReduce", 4500, 4600, 2), SYNCHRONIZE(4002, 4600));
        write_steps("run/rank1.json", EPOCH);
        output_of("rm -rf digests && gpuscope digest run -o digests");
        assert_contains(words("digests"),
                        i ? "(65%) while the host loads data" : "(65%) while memory is allocated");
    }
}

TEST(a_digest_alone_may_be_waiting_and_keeps_its_own_findings)
{
    write_rank(0, RANGE("read", 0, 0), 2600);
    output_of("gpuscope digest run/rank0.json -o alone");
    assert_contains(words("alone"), "open them together to see.");
    assert_string_equal(rows_of("alone", "finding", "name,gain_ns,gain_basis"),
                        "exposed communication,1050000,at least\n");
}

TEST(digests_tell_of_start_up_and_outliers_by_their_steps)
{
    STEPS(1, 9000, AWAITED("k", 0, 1000));
    STEPS(3, 1000, AWAITED("k", 0, 1000));
    STEPS(1, 3000, AWAITED("k", 0, 3000));
    STEPS(1, 1000, AWAITED("k", 0, 1000));
    write_steps("rank0.json", EPOCH);
    output_of("gpuscope digest rank0.json -o digests");
    assert_string_equal(rows_of("digests", "finding", "name,time_ns"),
                        "outlier step,2000000\nstart-up,8000000\n");
}

TEST(a_slow_ranks_loader_is_its_slowness_and_its_own_communication_is_not)
{
    write_rank(0, RANGE("read", 0, 0), 2600);
    write_rank(1, RANGE(LOADER, 0, 2000), 2600);
    assert_string_equal(rows_of("run", "finding", "name,step_ns"), "slow rank,2000000\n");
    assert_contains(headline_of("run"), "|r1 GPU 0 is last");
    /* The first rank arrives at 500, and the second at 2,500. */
    assert_int_equal(atoll(rows_of("run", "finding", "start_ns")) % 2600000, 500000);
    write_rank(1, RANGE("MPI_Barrier", 0, 2000), 2600);
    assert_contains(view_rows("run", "overview", "type,name,step_ns"), "time,slow rank,1000000\n");
}

TEST(no_one_what_if_helps_where_two_ranks_are_slow)
{
    for (int rank = 0; rank < 8; rank++)
        write_rank(rank, RANGE("read", 0, rank < 2 ? 2000 : 0), 2600);
    assert_true(text_ends(text_of(gains("run")), ",at most,\n"));
}

TEST(a_slow_rank_without_a_gpu_must_cost_a_twentieth)
{
    output_of("mkdir run");
    for (int late = 199; late <= 200; late++) {
        for (int rank = 0; rank < 2; rank++) {
            STEPS(8, 4000, RANGE("gloo:all_reduce", 2000 + rank * late, 4000));
            write_steps(format_text("run/rank%d.json", rank).text, EPOCH);
        }
        assert_string_equal(gains("run"), late == 200 ? "slow rank,200000,at most,\n" : "");
    }
}

TEST(digests_of_ranks_that_meet_keep_the_findings_that_each_made_alone)
{
    write_rank(0, RANGE(LOADER, 0, 2000), 2600);
    write_rank(1, RANGE(LOADER, 0, 2000), 2600);
    output_of("gpuscope digest run -o digests");
    assert_true(text_starts(text_of(words("digests")),
                            "On 2 of 2 ranks; as on rank 0: The GPU loses 2.00 ms"));
}

TEST(gaps_between_kernels_are_no_waiting_for_ranks_in_a_digest)
{
    STEPS(4, 200, LAUNCH(0, 0, 1), LAUNCH(0, 0, 2), KERNEL("a", 0, 90, 1), KERNEL("b", 110, 200, 2),
          SYNCHRONIZE(0, 200));
    write_steps("rank0.json", EPOCH);
    output_of("gpuscope digest rank0.json -o digests");
    assert_contains(view_rows("digests", "overview", "type,name,step_ns"),
                    "time,kernel gaps,20000\n");
}

TEST(a_lower_bound_of_one_rank_is_an_estimate_for_all)
{
    output_of("mkdir run");
    for (int rank = 0; rank < 2; rank++) {
        STEPS(4, 1000, LAUNCH(0, 0, 1), KERNEL("cudnn::nchwToNhwcKernel", 0, 400, 1),
              LAUNCH(0, 0, 2), KERNEL("k", 400, 1000, 2), SYNCHRONIZE(0, 1000));
        write_steps(format_text("run/rank%d.json", rank).text, EPOCH);
    }
    output_of("gpuscope digest run -o digests");
    assert_string_equal(rows_of("run", "finding", "name,gain_basis"),
                        "layout conversion,at least\n");
    assert_string_equal(rows_of("digests", "finding", "name,gain_basis"),
                        "layout conversion,estimate\n");
}

/* The first rank waits for 1,400, transfers for 500 while its second collective waits too, and
 * waits for another 1,000. */
TEST(a_wait_during_an_earlier_transfer_is_communication_in_digests_too)
{
    output_of("mkdir run");
    for (int rank = 0; rank < 2; rank++) {
        double first = rank ? 1500 : 100;
        STEPS(8, 4000, LAUNCH(0, 0, 1), KERNEL("k", 0, first, 1), LAUNCH(2000, 2000, 2),
              KERNEL("k", 2000, rank ? 3000 : 2000, 2),
              ELSEWHERE("user_annotation", "gloo:all_reduce", first, 2000),
              {"user_annotation", "gloo:all_reduce", HOST_PID, 92, rank ? 3000 : 500, 4000});
        write_steps(format_text("run/rank%d.json", rank).text, EPOCH);
    }
    output_of("gpuscope digest run -o digests");
    const char *expected = "time,exposed communication,1500000\ntime,slow rank,1200000\n";
    assert_contains(view_rows("run", "overview", "type,name,step_ns"), expected);
    assert_contains(view_rows("digests", "overview", "type,name,step_ns"), expected);
}

RUN_TESTS(T(ranks_that_take_turns_at_being_last_are_uneven),
          T(a_rank_that_computes_for_longer_gains_its_lag),
          T(a_rank_whose_host_stalls_is_slow_for_that_reason),
          T(a_rank_that_is_only_a_little_late_has_no_what_if),
          T(digests_give_the_finding_of_the_rank_where_it_is_worst),
          T(ranks_without_gpus_have_a_slow_rank_too),
          T(a_rank_that_warms_up_slowly_is_not_the_slow_one),
          T(a_reason_for_slowness_must_explain_three_tenths_of_the_waiting),
          T(of_digests_the_rank_that_has_a_fix_counts_double),
          T(a_rank_is_slow_only_by_100_microseconds_a_collective_and_a_twentieth_of_the_time),
          T(only_the_slow_ranks_own_stalls_are_its_slowness),
          T(of_digests_the_slow_ranks_costliest_delay_is_its_reason),
          T(a_digest_alone_may_be_waiting_and_keeps_its_own_findings),
          T(digests_tell_of_start_up_and_outliers_by_their_steps),
          T(a_slow_ranks_loader_is_its_slowness_and_its_own_communication_is_not),
          T(no_one_what_if_helps_where_two_ranks_are_slow),
          T(a_slow_rank_without_a_gpu_must_cost_a_twentieth),
          T(digests_of_ranks_that_meet_keep_the_findings_that_each_made_alone),
          T(gaps_between_kernels_are_no_waiting_for_ranks_in_a_digest),
          T(a_lower_bound_of_one_rank_is_an_estimate_for_all),
          T(a_wait_during_an_earlier_transfer_is_communication_in_digests_too))
