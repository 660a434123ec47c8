/* What a real profiler wrote: the slices in tests/data/h200. Expected values were summed from the
 * same files with Python's json module. */
#include "../support/support.h"

#define H200 "\"$DATA\"/h200/"
#define GPT H200 "gpt-stacks-step2.json.gz"
#define RESNET H200 "resnet-pageable-step3.json.gz"

TEST(counts_and_totals_are_exact)
{
    static const char *const cases[][3] = {
        {GPT, "281 70178606\n", "70248521\n"},
        {RESNET, "370 55178003\n", "131578380\n"},
        {H200 "gpt-fp32-work.json.gz", "756 2210052018\n", "2210235313\n"},
        {H200 "lstm-cuda-graph.json.gz", "1505 4173711\n", "4173711\n"},
        {H200 "gloo-ranks", "1432 7679659\n", "2930977\n2894851\n2797106\n2886159\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("rows", view_rows(cases[i][0], "kernel", "count,total_ns"));
        assert_string_equal(
            output_of("awk -F, '{ n += $1; t += $2 } END { printf \"%%d %%.0f\\n\", n, t }' rows"),
            cases[i][1]);
        assert_string_equal(view_rows(cases[i][0], "device", "busy_ns"), cases[i][2]);
    }
}

TEST(operators_memory_and_copies_are_read)
{
    assert_contains(view_rows(GPT, "operator", "name,count,gpu_ns"), "aten::mm,35,24852396\n");
    assert_contains(view_rows(GPT, "memory", "name,peak_allocated_bytes"),
                    "GPU 0 memory,28338829824\n");
    assert_contains(view_rows(RESNET, "memcpy", "from,bytes"), "Pageable,462422016\n");
}

static void expect_alone_as_among_all(const char *path, const char *options)
{
    char *all = memory_copy_text(output_of("gpuscope summary %s --format json %s", path, options));
    for (size_t i = 0; i < timed_views.count; i++) {
        const char *name = views_at(&timed_views, i)->name;
        if (timed_views.rows[i].summary_place == ONLY_BY_NAME)
            continue;
        Outcome alone =
            shell("gpuscope summary %s --format json --views %s %s", path, name, options);
        if (alone.status == 2 && strstr(alone.errors, "does not apply"))
            continue;
        assert_int_equal(alone.status, 0);
        char *rows = strndup(alone.out + strlen("{"), strlen(alone.out) - strlen("{}\n"));
        if (text_ends(text_of(rows), ": []"))
            assert_null(strstr(all, format_text("\"%s\": [", name).text));
        else if (!strstr(all, rows))
            fail_msg("%s of %s %s differs when alone:\n%.2000s", name, path, options, rows);
        free(rows);
    }
    free(all);
}

/* Alone, a view loads only what it asks for. */
TEST(each_view_alone_equals_itself_in_a_full_summary)
{
    generate(&nsys_writer, "nsys", &(Run){.gpus = 2, .steps = 4, .faults = FAULT_SLOW});
    generate(&nvprof_writer, "nvprof", &(Run){.gpus = 2, .steps = 4});
    generate(&rpd_writer, "rpd", &(Run){.gpus = 2, .steps = 4});
    static const char *const paths[] = {"nsys", "nvprof", "rpd", GPT, H200 "gloo-ranks"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        expect_alone_as_among_all(paths[i], "");
    static const char *const options[] = {
        "--by grid",  "--by shape",  "--by gpu", "--by rank",      "--by range",
        "--by short", "--by module", "--step 2", "-s 9ms -e 40ms", "-f 'gemm|nccl dur>5us'"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        expect_alone_as_among_all("nsys", options[i]);
}

/* The block of the last step is still needed, so its role is not that of the others. */
TEST(a_leak_is_traced_to_the_function_that_keeps_the_tensors)
{
    assert_contains(output_of("gpuscope summary $DATA/h200/gpt-leak.json.xz --views overview"),
                    "never freed comes from aten::mm");
}

RUN_TESTS(T(a_leak_is_traced_to_the_function_that_keeps_the_tensors),
          T(counts_and_totals_are_exact), T(operators_memory_and_copies_are_read),
          T(each_view_alone_equals_itself_in_a_full_summary))
