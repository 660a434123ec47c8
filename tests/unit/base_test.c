/* Units, text, escaping and the other helpers of the base layer. */
#include "../support/support.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/base/limits.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/ui/layout.h"

static int64_t time_of(const char *text)
{
    int64_t time = -7;
    return parse_time(text_of(text), &time) ? time : -7;
}

TEST(times_are_read_exactly)
{
    assert_int_equal(time_of("1.5"), 1500000000);
    assert_int_equal(time_of("200ms"), 200000000);
    assert_int_equal(time_of("-3µs"), -3000);
    assert_int_equal(time_of(".0000000015"), 2);
    assert_int_equal(time_of("1e-3s"), 1000000);
    assert_int_equal(time_of("1712195495519689.047us"), 1712195495519689047);
    static const char *const bad[] = {"", "ms", ".", "1h", "1e99", "5000000000", "1.2.3", "--1"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(time_of(bad[i]), -7);
    int64_t bytes = 0;
    assert_true(parse_bytes(TEXT("1.5MiB"), &bytes) && bytes == 1572864);
    assert_true(parse_bytes(TEXT("4kB"), &bytes) && bytes == 4000);
}

TEST(figures_read_well)
{
    assert_string_equal(format_duration(999).text, "999 ns");
    assert_string_equal(format_duration(190049).text, "190.0 µs");
    assert_string_equal(format_duration(38565000).text, "38.57 ms");
    assert_string_equal(format_duration(INT64_MIN).text, "-9223372036.855 s");
    assert_string_equal(format_time_argument(1250000000).text, "1.25s");
    assert_string_equal(format_time_argument(0).text, "0s");
    assert_string_equal(format_count(-1234567).text, "-1,234,567");
    assert_string_equal(format_bytes(1536).text, "1.5 KiB");
}

static void expect_escaped(void (*escape)(Buffer *, const char *), const char *text,
                           const char *expected)
{
    Buffer out = {0};
    escape(&out, text);
    assert_string_equal(out.bytes, expected);
    buffer_free(&out);
}

static void for_terminal(Buffer *out, const char *text)
{
    escape_for_terminal(out, text_of(text));
}

static void for_json(Buffer *out, const char *text)
{
    escape_for_json(out, text_of(text));
}

static void as_base64(Buffer *out, const char *text)
{
    escape_to_base64(out, text_of(text));
}

TEST(untrusted_text_stays_text)
{
    expect_escaped(
        /* NOLINTNEXTLINE(misc-misleading-bidirectional): such text is what is being tested. */
        for_terminal, "a\033[2J\r\xC2\x9B\xFF\xE2\x80\xAE",
        "a\\x1b[2J\\x0d\\x9b\xEF\xBF\xBD\\u202e"); /* NOLINT(misc-misleading-bidirectional) */
    expect_escaped(for_json, "\"\\\n\xED\xA0", "\"\\\"\\\\\\u000a\xEF\xBF\xBD\xEF\xBF\xBD\"");
    expect_escaped(escape_for_csv, "=SUM(1,\"2\")", "\"'=SUM(1,\"\"2\"\")\"");
    expect_escaped(escape_for_markdown, "a|<b>", "a\\|\\<b\\>");
    expect_escaped(escape_for_shell, "it's $(x)", "'it'\\''s $(x)'");
    expect_escaped(escape_for_shell, "a\033b", "$'a\\033b'");
    expect_escaped(as_base64, "gpus", "Z3B1cw==");
}

TEST(text_is_cut_by_cells)
{
    Buffer out = {0};
    text_add_fitted(&out, "行列の積e\xCC\x81", 6);
    assert_string_equal(out.bytes, "行列…");
    assert_int_equal(text_width("行列の積e\xCC\x81"), 9);
    buffer_free(&out);
}

static int compare_values(const void *context, uint32_t first, uint32_t second)
{
    return COMPARE(((const int64_t *)context)[first], ((const int64_t *)context)[second]);
}

TEST(sorting_is_stable_and_medians_agree_with_it)
{
    uint64_t random = 1;
    for (size_t count = 1; count < 700; count += 13) {
        int64_t values[700];
        for (size_t i = 0; i < count; i++)
            values[i] = random_below(&random, count % 2 ? 9 : 100000);
        uint32_t *order = sort_sequence(0, count, compare_values, values);
        for (size_t i = 1; i < count; i++)
            assert_true(values[order[i - 1]] < values[order[i]] ||
                        (values[order[i - 1]] == values[order[i]] && order[i - 1] < order[i]));
        int64_t expected = (values[order[count / 2]] + values[order[(count - 1) / 2]] + 1) / 2;
        assert_int_equal(sort_median(values, count), expected);
        free(order);
    }
}

TEST(sorting_on_threads_is_stable)
{
    enum { COUNT = 5 * PARALLEL_SPAN + 77 };
    int64_t *values = memory_allocate(COUNT, sizeof *values);
    uint64_t random = 1;
    for (int round = 0; round < 3; round++) {
        for (int64_t i = 0; i < COUNT; i++)
            values[i] = round == 2 ? i + random_below(&random, 500)
                                   : random_below(&random, round ? 9 : COUNT);
        uint32_t *order = sort_sequence_on(3, 0, COUNT, compare_values, values);
        for (size_t i = 1; i < COUNT; i++)
            assert_true(values[order[i - 1]] < values[order[i]] ||
                        (values[order[i - 1]] == values[order[i]] && order[i - 1] < order[i]));
        free(order);
    }
    free(values);
}

TEST(the_tightest_cgroup_limit_counts)
{
    Cgroups cgroups = {"list", "."};
    output_of("mkdir -p job/task memory/old cpu,cpuacct/old && echo 0::/job/task >list && "
              "echo max >job/task/memory.max && echo 'max 100000' >job/task/cpu.max");
    assert_true(cgroup_memory(cgroups) == UINT64_MAX && cgroup_cores(cgroups) == UINT64_MAX);
    output_of("echo 9000 >job/memory.max && echo '250000 100000' >job/cpu.max");
    assert_int_equal(cgroup_memory(cgroups), 9000);
    assert_int_equal(cgroup_cores(cgroups), 3);
    output_of("echo 7000 >job/task/memory.high");
    assert_int_equal(cgroup_memory(cgroups), 7000);
    output_of("printf '4:memory:/old\\n3:cpu,cpuacct:/old\\n' >list && echo 5000 "
              ">memory/old/memory.limit_in_bytes && "
              "cd cpu,cpuacct && echo -1 >cpu.cfs_quota_us && echo 100000 | tee cpu.cfs_period_us "
              ">old/cpu.cfs_period_us && echo 1200000 >old/cpu.cfs_quota_us");
    assert_int_equal(cgroup_memory(cgroups), 5000);
    assert_int_equal(cgroup_cores(cgroups), 12);
}

static void check_layout(LayoutRequest request)
{
    Layout layout = layout_compute(request);
    const Box boxes[] = {layout.title,   layout.axis,   layout.lanes, layout.table,
                         layout.overlay, layout.status, layout.hints};
    int reached = 0;
    for (size_t i = 0; i < COUNT_OF(boxes); i++) {
        assert_true(boxes[i].height >= 0 && (!boxes[i].height || boxes[i].y >= reached));
        if (boxes[i].height)
            reached = boxes[i].y + boxes[i].height;
    }
    assert_true(reached <= request.height);
}

TEST(panes_never_overlap_at_any_size)
{
    for (int height = 1; height < 130; height++)
        for (int choice = 0; choice < 36; choice++)
            check_layout((LayoutRequest){80, height, 3, choice % 3 * 40, choice / 3 % 3 * 12,
                                         choice / 9 % 2, choice / 18});
}

RUN_TESTS(T(times_are_read_exactly), T(figures_read_well), T(untrusted_text_stays_text),
          T(text_is_cut_by_cells), T(sorting_is_stable_and_medians_agree_with_it),
          T(sorting_on_threads_is_stable), T(the_tightest_cgroup_limit_counts),
          T(panes_never_overlap_at_any_size))
