/* Clocks, the straggler and the heat map of a generated job, against what was planted in it. */
#include "../support/spans.h"
#include "../support/support.h"
#include "gpuscope/analysis/ranks.h"
#include "gpuscope/recording/run.h"

/* What the slow rank loses in a step. Layers vary by 2%, which is a tenth of that. */
#define LOST (JOB_LAYERS * JOB_SLOWNESS)
#define assert_near(value, expected, tolerance)                                                    \
    assert_true(llabs((int64_t)(value) - (expected)) <= (tolerance))

static Selection open_run(OpenRun *run, const char *path)
{
    Error error;
    RunRequest request = {&path,      1,        {.demand = {ALL_KINDS, EVERY_NEED}, .jobs = 2},
                          EVERYTHING, ALL_TIME, {""}};
    assert_true(run_open(run, &request, NULL, &error));
    return selection_of(run->subset, ALL_TIME, NULL);
}

static void expect_offsets(const LargeJob *job)
{
    OpenRun run;
    Selection selection = open_run(&run, "run");
    int64_t *offsets = collectives_clock_offsets(&selection);
    for (int rank = 0; rank < job->ranks; rank++)
        assert_near(offsets[rank] - offsets[0],
                    job_clock_offset(job, rank) - job_clock_offset(job, 0), 10 * MICROSECOND);
    free(offsets);
    run_close(&run);
}

TEST(each_clock_is_found)
{
    LargeJob job = {32, 12, 5, 60 * MILLISECOND};
    generate_job("run", &job);
    expect_offsets(&job);
    /* The second node's captures begin three steps late: a step is 131 lines, after three of
     * heading. */
    output_of("for rank in 8 9 10 11 12 13 14 15; do sed -i 3,395d run/rank$rank.json; done");
    expect_offsets(&job);
}

TEST(no_rank_is_blamed_for_its_clock)
{
    generate_job("even", &(LargeJob){32, 2, -1, 0});
    generate_job("skewed", &(LargeJob){32, 2, -1, 90 * MILLISECOND});
    assert_string_equal(findings_of("skewed", ""), "");
    assert_null(strstr(view_values("skewed", "distributed", "waited_for"), "yes"));
    char *matched =
        memory_copy_text(view_rows("even", "distributed --sort rank", "rank,collectives"));
    assert_string_equal(view_rows("skewed", "distributed --sort rank", "rank,collectives"),
                        matched);
    free(matched);
    assert_contains(output_of("gpuscope summary skewed --views step"), "clocks differ by up to");
    assert_null(strstr(output_of("gpuscope summary even"), "clocks"));
}

TEST(a_clock_is_not_taken_for_start_up_nor_another_run_for_a_clock)
{
    generate_job("skewed", &(LargeJob){32, 6, -1, 200 * MILLISECOND});
    assert_string_equal(findings_of("skewed", ""), "");
    generate_job("run", &(LargeJob){16, 24, -1, 0});
    output_of("sed -i s/1750000000000/1750000001500/ run/rank[89].json run/rank1?.json");
    assert_null(strstr(output_of("gpuscope summary run --views distributed"), "by up to 1.5"));
}

/* A broadcast's root is done before the others, whatever the clocks. */
TEST(only_collectives_that_end_together_tell_of_clocks)
{
    generate_job("run", &(LargeJob){16, 6, -1, 5 * MILLISECOND});
    assert_contains(output_of("gpuscope summary run --views distributed"), "clocks differ");
    assert_null(strstr(
        output_of(
            "sed -i s/allreduce/broadcast/ run/* && gpuscope summary run --views distributed"),
        "clocks differ"));
}

TEST(those_who_pass_a_delay_on_are_not_blamed)
{
    generate_job("run", &(LargeJob){64, 6, 37, 4 * MILLISECOND});
    OpenRun run;
    Selection selection = open_run(&run, "run");
    Arrivals *arrivals = match_collectives(&selection);
    assert_int_equal(find_straggler(&selection, arrivals), 37);
    assert_near(straggler_cost(selection.trace, arrivals, 37), 6 * LOST, 6 * LOST / 10);
    assert_near(arrivals[36].delayed, 6 * LOST, 6 * LOST / 10);
    assert_int_equal(arrivals_caused(&arrivals[36]), 0);
    free(arrivals);
    run_close(&run);
}

TEST(two_slow_ranks_are_both_named)
{
    generate_job("run", &(LargeJob){8, 6, 3, 0});
    generate_job("second", &(LargeJob){16, 6, 12, 0});
    output_of("cp second/rank[89].json second/rank1?.json run");
    assert_string_equal(output_of("gpuscope summary run --views distributed --sort waited_for "
                                  "--columns rank,waited_for --format csv | grep yes | sort -n"),
                        "3,yes\n12,yes\n");
    assert_contains(output_of("gpuscope summary run --views overview --width 400"),
                    "They also wait for r");
}

/* Two ranks of a large job, whose groups have no names, share every other all-to-all. Rank 1 is 4
 * ms late at those. */
static void write_rank_with_other_groups(int rank, int64_t skew)
{
    Buffer text = {0};
    uint64_t shared = 1;
    uint64_t own = (uint64_t)rank + 2;
    buffer_printf(&text,
                  "{'baseTimeNanoseconds': 1750000000000000000, 'distributedInfo': {'rank': %d}, "
                  "'traceEvents': [",
                  rank);
    for (int64_t i = 0; i < 12; i++) {
        long long end = 1000000 + i * 50000 + random_below(i % 2 ? &shared : &own, 20000) +
                        random_below(&own, 300) + skew + (i % 2 ? 0 : rank * 20000);
        long long length = rank ? 5000 : 9000;
        buffer_printf(
            &text,
            "%s{'ph': 'X', 'cat': 'kernel', 'name': 'ncclKernel_SendRecv', 'pid': 0, 'tid': 7, "
            "'ts': %lld, 'dur': %lld, 'args': {'Collective name': 'all_to_all'}}",
            i ? "," : "", end - length, length);
    }
    buffer_add(&text, "]}");
    write_json(format_text("run/rank%d.json", rank).text, text.bytes);
    buffer_free(&text);
}

TEST(clocks_are_found_where_ranks_share_only_some_collectives)
{
    output_of("mkdir run");
    write_rank_with_other_groups(0, 0);
    for (int64_t skew = -7000; skew <= 7000; skew += 7000) {
        write_rank_with_other_groups(1, skew);
        assert_string_equal(view_rows("run", "distributed --top 1", "rank,last_count,waited_for"),
                            "1,6,yes\n");
    }
}

static void expect_hottest(const HeatMap *map, HeatMeasure measure)
{
    HeatOrder order = heat_order(map, measure);
    assert_int_equal(order.ranks.items[0].row, 21);
    assert_string_equal(interner_get(&map->hosts, map->rows.items[order.hosts.items[0].row].host),
                        "node2");
    for (size_t step = 0; step < map->columns.count; step++) {
        assert_near(order.ranks.items[0].cells[step], LOST, LOST / 10);
        assert_near(order.ranks.items[1].cells[step], 0, LOST / 10);
    }
    heat_order_free(&order);
}

TEST(the_heat_map_has_the_slow_rank_on_top)
{
    generate_job("run", &(LargeJob){32, 5, 21, 9 * MILLISECOND});
    output_of("gpuscope digest run -o digests");
    for (int is_of_digests = 0; is_of_digests < 2; is_of_digests++) {
        OpenRun run;
        Selection selection = open_run(&run, is_of_digests ? "digests" : "run");
        HeatMap map = heat_map_measure(&selection);
        assert_int_equal(map.columns.count, 5);
        expect_hottest(&map, HEAT_WAITING);
        expect_hottest(&map, HEAT_COMPUTE);
        /* Each of a step's 33 collectives ends up to 8 µs early. */
        for (size_t cell = 0; cell < map.rows.count * map.columns.count; cell++)
            assert_in_range((int64_t)map.cells[HEAT_IDLE][cell], MICROSECOND,
                            33 * (8 * MICROSECOND));
        heat_map_free(&map);
        run_close(&run);
    }
}

TEST(a_long_wait_is_charged_to_the_rank_that_ends_it)
{
    /* One step has columns of 100, and the wait begins many columns before the last rank arrives.
     */
    output_of("mkdir run");
    for (int rank = 0; rank < 2; rank++)
        WRITE_SPANS(format_text("run/rank%d.json", rank).text, EPOCH,
                    KERNEL("k", 0, rank ? 3050 : 1050),
                    KERNEL("ncclAllReduce", rank ? 3050 : 1050, 3200));
    OpenRun run;
    Selection selection = open_run(&run, "run");
    HeatMap map = heat_map_measure(&selection);
    assert_int_equal(map.cells[HEAT_WAITING][map.columns.count + 30], 2 * MILLISECOND);
    heat_map_free(&map);
    run_close(&run);
}

RUN_TESTS(T(each_clock_is_found), T(no_rank_is_blamed_for_its_clock),
          T(a_clock_is_not_taken_for_start_up_nor_another_run_for_a_clock),
          T(only_collectives_that_end_together_tell_of_clocks),
          T(those_who_pass_a_delay_on_are_not_blamed), T(two_slow_ranks_are_both_named),
          T(clocks_are_found_where_ranks_share_only_some_collectives),
          T(the_heat_map_has_the_slow_rank_on_top),
          T(a_long_wait_is_charged_to_the_rank_that_ends_it))
