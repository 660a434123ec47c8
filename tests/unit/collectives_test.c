/* Matching collectives across GPUs, and their sizes. Values are worked out by hand. */
#include "../support/spans.h"
#include "../support/support.h"

#define REDUCE(gpu, ...) KERNEL_ON(gpu, 20, "ncclAllReduce", __VA_ARGS__)
#define GROUP(name) "'Process Group Name': '" name "', 'In msg nelems': 1000, 'dtype': 'Float'"
#define ARRIVALS "gpu,collectives,last_count,waited_ns,delayed_ns"

TEST(collectives_whose_order_is_spoiled_are_matched_by_time)
{
    /* GPU 0's second is with someone else. GPU 1 is 5, 6 and 9 ms late at the other three. */
    WRITE_SPANS("t.json", "", REDUCE(0, 10000, 20000), REDUCE(0, 30000, 40000),
                REDUCE(0, 50000, 60000), REDUCE(0, 70000, 80000), REDUCE(1, 15000, 20000),
                REDUCE(1, 56000, 60000), REDUCE(1, 79000, 80000));
    assert_string_equal(view_rows("t.json", "distributed", ARRIVALS),
                        "1,3,3,0,20000000\n0,3,0,20000000,0\n");
}

TEST(collectives_are_matched_within_their_process_group)
{
    /* Taken by name alone, all four would be one collective, and wait for GPU 3. */
    WRITE_SPANS("t.json", "", REDUCE(0, 10, 20, 0, GROUP("a")), REDUCE(1, 14, 20, 0, GROUP("a")),
                REDUCE(2, 10, 20, 0, GROUP("b")), REDUCE(3, 18, 20, 0, GROUP("b")));
    assert_string_equal(view_rows("t.json", "distributed --sort gpu", ARRIVALS),
                        "0,1,0,4000,0\n1,1,1,0,4000\n2,1,0,8000,0\n3,1,1,0,8000\n");
}

TEST(a_collectives_bytes_are_its_elements_times_their_size)
{
    WRITE_SPANS("t.json", "", REDUCE(0, 10, 20, 0, GROUP("a")),
                REDUCE(0, 30, 40, 0, "'In msg nelems': 300, 'dtype': 'BFloat16'"),
                REDUCE(0, 50, 60, 0, "'In msg nelems': 300, 'dtype': 'Unheard'"));
    assert_string_equal(output_of("gpuscope events t.json --format csv | cut -d, -f8"),
                        "bytes\n4000\n600\n\n");
}

TEST(custom_collectives_are_communication)
{
    WRITE_SPANS("t.json", "", KERNEL("vllm::cross_device_reduce_1stage", 0, 10),
                KERNEL("multimem_all_gather", 10, 30), KERNEL("reduce_kernel", 30, 70));
    assert_string_equal(view_rows("t.json", "device", "comm_ns,compute_ns"), "30000,40000\n");
}

TEST(a_wait_longer_than_its_own_kernel_is_no_match)
{
    WRITE_SPANS("t.json", "", REDUCE(0, 0, 50), REDUCE(1, 1000, 1050), REDUCE(0, 3000, 3050),
                REDUCE(1, 4000, 4050));
    assert_string_equal(view_rows("t.json", "distributed", "waited_for"), "unknown\nunknown\n");
}

TEST(a_clock_that_is_ahead_is_not_a_late_rank)
{
    static const char epoch[] = "'baseTimeNanoseconds': 1767225600000000000,";
    WRITE_SPANS("rank0.json", epoch, REDUCE(0, 0, 1000));
    WRITE_SPANS("rank1.json", epoch, REDUCE(0, 400, 1400));
    assert_string_equal(view_rows("rank0.json rank1.json", "distributed", "collectives,delayed_ns"),
                        "1,0\n1,0\n");
}

#define GLOO(pid, thread, ...)                                                                     \
    ((Span){"user_annotation", "gloo:all_reduce", pid, thread, __VA_ARGS__})

TEST(gloo_is_matched_on_the_host_and_waits_are_not_added_twice)
{
    /* Rank 0 has two in flight from 0, and rank 1 joins them at 900 and 910. There is no GPU. */
    static const char epoch[] = "'baseTimeNanoseconds': 1767225600000000000,";
    WRITE_SPANS("rank0.json", epoch, GLOO(5, 1, 0, 1000), GLOO(5, 2, 10, 1010));
    WRITE_SPANS("rank1.json", epoch, GLOO(6, 1, 900, 1000), GLOO(6, 2, 910, 1010));
    assert_string_equal(
        view_rows("rank0.json rank1.json", "distributed", "rank,delayed_ns,waited_for"),
        "1,910000,yes\n0,0,no\n");
    assert_string_equal(findings_of("rank0.json rank1.json", ""), "slow rank,910000\n");

    assert_contains(view_rows("\"$DATA\"/h200/gloo-ranks", "distributed", "rank,waited_for"),
                    "2,yes\n");
}

RUN_TESTS(T(collectives_whose_order_is_spoiled_are_matched_by_time),
          T(collectives_are_matched_within_their_process_group),
          T(a_collectives_bytes_are_its_elements_times_their_size),
          T(custom_collectives_are_communication), T(a_wait_longer_than_its_own_kernel_is_no_match),
          T(a_clock_that_is_ahead_is_not_a_late_rank),
          T(gloo_is_matched_on_the_host_and_waits_are_not_added_twice))
