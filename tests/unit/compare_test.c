/* Comparing by a field and within one run, the kernel table's further columns, and gates. */
#include "../support/spans.h"
#include "../support/support.h"

#define SHAPE(size) "'Input Dims': [[" #size "]], 'Input type': ['float']"
#define GRID(blocks) "'grid': [" #blocks ", 1, 1], 'block': [32, 1, 1]"
/* An operator at `at` launches one kernel. */
#define CALLED(operation, shape, at, kernel, length, grid)                                         \
    OPERATOR(operation, at, (at) + 2, 0, shape), LAUNCH(at, (at) + 1, at),                         \
        KERNEL(kernel, (at) + 1, (at) + 1 + (length), at, grid)

static void write_runs(void)
{
    WRITE_SPANS("before.json", "", RANGE("step 1", 0, 500), RANGE("step 2", 500, 1000),
                CALLED("aten::mm", SHAPE(8), 100, "old_gemm", 40, GRID(1)),
                CALLED("aten::add", SHAPE(8), 200, "add_elementwise", 20, GRID(2)),
                CALLED("aten::relu", SHAPE(8), 300, "relu_elementwise", 20, GRID(2)),
                CALLED("aten::mm", SHAPE(9), 600, "old_gemm", 80, GRID(3)),
                CALLED("my::solve", SHAPE(8), 700, "solve", 10, GRID(1)));
    WRITE_SPANS("after.json", "", RANGE("step 1", 0, 500),
                CALLED("aten::mm", SHAPE(8), 100, "new_kernel", 30, GRID(1)),
                CALLED("compiled", SHAPE(8), 200, "triton_poi_fused_add_relu_0", 12, GRID(2)));
}

static const char *diff_rows(const char *arguments)
{
    return output_of("gpuscope diff %s --format csv --sort name | cut -d, -f1-3,10 | tail -n +2",
                     arguments);
}

TEST(renamed_kernels_are_matched)
{
    write_runs();
    assert_string_equal(diff_rows("before.json after.json"),
                        "add_elementwise,10000,0,elementwise work\nnew_kernel,0,30000,aten::mm\n"
                        "old_gemm,60000,0,aten::mm\nrelu_elementwise,10000,0,elementwise work\n"
                        "solve,5000,0,\ntriton_poi_fused_add_relu_0,0,12000,elementwise work\n");
    const char *text = output_of("gpuscope diff before.json after.json --ascii | tr -s ' '");
    assert_contains(text, "aten::mm (renamed) 60.0 us 30.0 us");
    assert_contains(text, "elementwise work (renamed) 20.0 us 12.0 us");
    assert_contains(output_of("gpuscope diff before.json after.json --step 1"),
                    "elementwise work (fused)");
}

TEST(runs_are_compared_by_any_field)
{
    write_runs();
    assert_string_equal(diff_rows("before.json after.json --by operator -f 'gemm|new'"),
                        "aten::mm,60000,30000\n");
    static const char *const views[] = {"kernel", "operator"};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        assert_string_equal(
            diff_rows(
                format_text("b*.json a*.json --by shape -f 'gemm|new' --views %s", views[i]).text),
            "aten::mm [[8]],20000,30000\naten::mm [[9]],40000,0\n");
    expect_failure(2, "--by takes a field",
                   "gpuscope diff before.json after.json --views step --by grid");
}

TEST(parts_of_one_run_are_compared)
{
    write_runs();
    assert_string_equal(diff_rows("before.json --before step:1 --after step:2 -f 'gemm|solve'"),
                        "old_gemm,40000,80000,\nsolve,0,10000,\n");
    expect_failure(3, "grew by 12.50%",
                   "gpuscope diff before.json --before step:1 --after step:2 --fail-over 12");
    output_of("mkdir run; cp before.json run/rank0.json; sed 's/\"dur\": 80/\"dur\": 20/' "
              "before.json >run/rank1.json");
    assert_string_equal(diff_rows("run --before rank:0 --after rank:1 -f gemm"),
                        "old_gemm,60000,30000,\n");
    expect_failure(2, "or one with --before and --after", "gpuscope diff run --before rank:0");
    expect_failure(2, "--after: ", "gpuscope diff run --before rank:0 --after rank:x");
    expect_failure(2, "`gpuscope diff` compares", "gpuscope after.json --against before.json");
}

TEST(the_kernel_table_shows_fields_on_request)
{
    write_runs();
    assert_string_equal(
        output_of("gpuscope summary before.json --views kernel --top 2 --format csv --columns "
                  "name,family,operator,grid,block"),
        "name,family,operator,grid,block\nold_gemm,gemm,aten::mm,\"3,1,1 +1\",\"32,1,1\"\n"
        "add_elementwise,elementwise,aten::add,\"2,1,1\",\"32,1,1\"\n");
    assert_null(
        strstr(output_of("gpuscope summary before.json --views kernel --format csv"), "family"));
    assert_string_equal(view_rows("before.json", "kernel -f fusable:yes", "total_ns"),
                        "20000\n20000\n");
}

#define GATE " --fail-if-any --sql 'select name from view_kernel where total_ns > "

TEST(a_query_is_a_gate_on_traces_and_digests)
{
    write_runs();
    output_of("gpuscope digest before.json -o digests");
    static const char *const paths[] = {"before.json", "digests"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Outcome outcome = shell("gpuscope query %s" GATE "119999'", paths[i]);
        assert_int_equal(outcome.status, 3);
        assert_contains(outcome.out, "old_gemm");
        assert_contains(output_of("gpuscope query %s" GATE "120000'", paths[i]), "No rows.");
    }
    expect_failure(1, "view_kernel, view_overview",
                   "gpuscope query digests --sql 'select * from events'");
    expect_failure(1, "digests hold only totals",
                   "gpuscope query digests --sql 'select * from view_idle'");
    output_of("head -c -200 before.json >cut.json");
    expect_failure(1, "cannot judge", "gpuscope query cut.json" GATE "120000'");
}

RUN_TESTS(T(renamed_kernels_are_matched), T(runs_are_compared_by_any_field),
          T(parts_of_one_run_are_compared), T(the_kernel_table_shows_fields_on_request),
          T(a_query_is_a_gate_on_traces_and_digests))
