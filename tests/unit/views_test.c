/* The figures for tests/data/by-hand.json are worked out from that file; its times are
 * microseconds. */
#include "../support/support.h"

#define BY_HAND "\"$SOURCE/tests/data/by-hand.json\""

static void expect_rows(const char *options, const char *rows)
{
    assert_string_equal(
        strchr(output_of("gpuscope summary " BY_HAND " --format csv --views %s", options), '\n') +
            1,
        rows);
}

TEST(gpu_views)
{
    /* gemm takes 20 and 35: their deviation is 15 over the root of 2. */
    expect_rows("kernel",
                "gemm,2,55000,64.706,27500,27500,20000,35000,10607,33500,34850\nncclAllReduce,1,"
                "30000,35.294,30000,30000,30000,30000,0,30000,30000\n");
    expect_rows("KernelView --by grid --sort gpumin --top 1",
                "gemm,1,20000,23.529,20000,20000,20000,20000,0,\"4,1,1 x 32,1,1\",20000,20000\n");
    /* From 10 to 110, busy 10-36 and 56-110; both kinds of kernel run 80-91. */
    expect_rows("device", "0,0,,110000,80000,55000,30000,10000,11000,30000,72.727\n");
    expect_rows("device -s 20us -e 60us", "0,0,,40000,20000,14000,0,10000,0,20000,50.000\n");
    expect_rows("memcpy",
                "Memcpy HtoD (Pageable -> "
                "Device),HtoD,Pageable,Device,1,10000,10000,10000,2000000,200000000000,40.000\n");
    expect_rows("idle", "20000,36000,0,0,host launched late,backward,gemm,launch-bound\n"
                        "10000,0,0,0,host launched late,forward › aten::mm,gemm,launch-bound\n");
    expect_rows("idle -f gemm",
                "26000,30000,0,0,unselected work ran,backward,gemm,unselected work\n"
                "19000,91000,0,0,unselected work ran,,,unselected work\n"
                "10000,0,0,0,host launched late,forward › aten::mm,gemm,launch-bound\n");
    assert_contains(
        output_of("gpuscope summary \"$DATA/by-hand.json\" --views distributed --format csv"),
        "\n0,0,30000,55000,11000,36.667,,,,,unknown,,,,");
}

TEST(host_views)
{
    expect_rows("operator --sort name --top 3",
                "MmBackward0,1,20000,13000,65000,65000,20000,20000,20000,65000,65000,65000,0\naten:"
                ":linear,1,16000,6000,20000,0,16000,16000,16000,20000,20000,20000,0\n"
                "aten::mm,1,10000,8000,20000,20000,10000,10000,10000,20000,20000,20000,0\n");
    expect_rows("operator -f aten::linear",
                "aten::linear,1,16000,6000,20000,0,16000,16000,16000,20000,20000,20000,0\n");
    expect_rows("model", "forward,1,29000,30000,31.579,annotation\nbackward,1,50000,65000,68.421,"
                         "annotation\nother,1,21000,0,0.000,\n");
    /* Ranges keep to their own thread, so the backward pass's work is not theirs. */
    expect_rows("range", "ProfilerStep#7,1,100000,30000,26000,100000,100000,100000,30000,30000,"
                         "30000,0\nbackward,1,50000,0,0,50000,50000,50000,0,0,0,1\n"
                         "forward,1,29000,30000,26000,29000,29000,29000,30000,30000,30000,1\n");
    expect_rows("api --top 1",
                "cudaLaunchKernel,3,9000,69.231,3000,3000,2000,4000,1000,3,9333,20000,3800,3980\n");
    /* Its last kernel ends at 110, so that is its period. */
    expect_rows("step --batch-size 2",
                "7,0,100000,80000,3,annotation,100000,72.727,3072,9090.909,18181.818,,110000\n");
    expect_rows("memory", "GPU 0 memory,3072,8192,1,2048,0,2048,GPU 0 "
                          "memory,0\naten::mm,,,1,2048,0,2048,GPU 0 memory,1\n");
    expect_rows("source", "(no Python frame),75000,78.947,3,\nnet.py:3,20000,21.053,1,forward\n");
}

static void expect_selected(const char *filter, const char *starts)
{
    assert_string_equal(
        output_of("gpuscope events " BY_HAND
                  " --format csv -f '%s' | awk -F, 'NR > 1 { printf \"%%d \", $3 / 1000 }'",
                  filter),
        starts);
}

TEST(filter_terms)
{
    expect_selected("GEMM", "");
    expect_selected("gemm|allreduce", "10 56 80 ");
    expect_selected("aten::mm", "4 ");
    expect_selected("\"HtoD (Pageable -> Device)\"", "26 ");
    expect_selected("kind:kernel,memcpy !class:comm", "10 26 56 ");
    expect_selected("stream:8,19-21", "26 80 ");
    expect_selected("gpu:1 dur>=50us", "0 40 ");
    expect_selected("rank:1", "");
    expect_selected("dur=20us dur<0.021ms", "2 10 50 ");
    expect_selected("bytes>1MiB", "26 ");
    expect_selected("in:^backward", "50 52 56 60 80 ");
    expect_selected("shape:4096", "3 4 10 ");
    expect_failure(2, "column 10: expected a time", "gpuscope events x -f 'gemm dur>fast'");
    expect_failure(2, "column 13: expected one of kernel",
                   "gpuscope events x -f 'kind:kernel,cpu'");
    expect_failure(2, "closing quote", "gpuscope events x -f '\"gemm'");
    write_json("long.json", "[{'ph': 'X', 'name': 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!', "
                            "'ts': 1, 'dur': 1}]");
    expect_failure(1, "takes too long", "gpuscope events long.json -f '^(\\w+_?)+$'");
}

TEST(the_overview_names_each_planted_fault_and_no_other)
{
    static const struct {
        unsigned fault;
        const char *findings;
    } cases[] = {{0, ""},
                 /* The stall is in the loader, which says more than that one step is slow. */
                 {FAULT_STALL, "starved by input\n"},
                 {FAULT_SLOW, "slow rank\n"},
                 {FAULT_STARVED, "starved by input\n"},
                 {FAULT_LAUNCH, "launch-bound\n"},
                 {FAULT_EXPOSED, "exposed communication\n"},
                 {FAULT_PAGEABLE, "blocking copies\n"}};
    const Writer *writers[] = {&nsys_writer, &pytorch_writer};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        output_of("rm -rf run");
        generate(writers[i % 2], "run",
                 &(Run){.gpus = 4, .steps = 30, .faults = cases[i / 2].fault, .seed = i});
        /* Beside such short steps, the simulated warm-up and jitter are findings too. */
        assert_string_equal(output_of("gpuscope summary run --views overview --format csv | awk "
                                      "-F, '$1 == \"finding\" { print $2 }' | head -n %d",
                                      cases[i / 2].fault == FAULT_LAUNCH ? 1 : 9),
                            cases[i / 2].findings);
    }
    generate(&nsys_writer, "slow", &(Run){.gpus = 4, .steps = 8, .faults = FAULT_SLOW});
    assert_contains(output_of("gpuscope summary slow --views distributed"),
                    "The others wait for GPU 2: last at 24 of 24");
}

TEST(steps_are_inferred_only_where_kernels_repeat)
{
    generate(&nsys_writer, "bare", &(Run){.gpus = 1, .steps = 12, .is_bare = true});
    assert_string_equal(
        output_of("gpuscope summary bare --views step --format csv | grep -c ',78,inferred,'"),
        "12\n");                /* 36 + 36 + 3 + 3 kernels */
    output_of("cp bare turns"); /* two streams that take turns */
    run_sql("turns",
            "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET streamId = (correlationId - 1) / 80 % 2");
    assert_contains(output_of("gpuscope info turns"), "Steps: 12 (inferred)");
    run_sql("bare", "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET demangledName = 1 + (rowid * rowid * "
                    "rowid / 7 + rowid / 3) % 1009 % 9");
    expect_failure(1, "do not repeat", "gpuscope events bare --step 1");
    assert_contains(output_of("gpuscope summary " BY_HAND
                              " --step-name 'ward$' --views step --format csv | cut -d, -f1-5"),
                    "0,1000,29000,26000,1\n1,40000,50000,54000,2\n");
}

TEST(diff_compares_per_step_and_gates)
{
    output_of("sed 's/\"dur\": 35/\"dur\": 52/; s/ncclAllReduce/ncclGather/' " BY_HAND
              " >after.json");
    assert_contains(
        output_of("gpuscope diff " BY_HAND " after.json --format csv --fail-over 20"),
        "ncclAllReduce,30000,0,-30000,-100.000,1.000,0.000,gone,30000,MmBackward0\nncclGather,0,"
        "30000,30000,,0."
        "000,1.000,new,30000,MmBackward0\ngemm,55000,72000,17000,30.909,2.000,2.000,,17000,\n");
    expect_failure(3, "grew by 20.00%", "gpuscope diff " BY_HAND " after.json --fail-over 19.9");
    expect_failure(1, "cannot judge",
                   "gpuscope diff " BY_HAND " after.json --fail-over 5 -f nothing");
    expect_failure(1, "cannot judge",
                   "head -n 15 after.json >cut.json; gpuscope diff " BY_HAND
                   " cut.json --fail-over 5");
    generate(&nsys_writer, "short", &(Run){.gpus = 1, .steps = 4});
    generate(&nsys_writer, "long", &(Run){.gpus = 1, .steps = 9});
    assert_contains(output_of("gpuscope diff short long --fail-over 2 --views kernel,operator"),
                    "per step (4 and 9 steps)");
}

RUN_TESTS(T(gpu_views), T(host_views), T(filter_terms),
          T(the_overview_names_each_planted_fault_and_no_other),
          T(steps_are_inferred_only_where_kernels_repeat), T(diff_compares_per_step_and_gates))
