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

RUN_TESTS(T(collectives_whose_order_is_spoiled_are_matched_by_time),
          T(collectives_are_matched_within_their_process_group),
          T(a_collectives_bytes_are_its_elements_times_their_size))
