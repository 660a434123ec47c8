/* SQL: its indexes against scans that cannot use them, its functions by hand, and its guards. */
#include "../support/console.h"
#include "../support/spans.h"
#include "../support/support.h"

static const char *answer(const char *arguments, const char *sql)
{
    write_file("query.sql", sql);
    return output_of(
        "gpuscope query %s --format csv --sql \"$(cat query.sql)\" >rows && tail -n +2 rows",
        arguments);
}

static void write_three(void)
{
    WRITE_SPANS("t.json", "", OPERATOR("aten::mm", 0, 9), LAUNCH(1, 2, 1), LAUNCH(3, 4, 2),
                KERNEL("b", 10, 20, 1), KERNEL("a", 20, 40, 2), KERNEL("b", 50, 160));
}

/* A unary plus keeps SQLite from passing a condition on. */
TEST(indexes_find_what_a_scan_finds)
{
    static const char *const conditions[][2] = {
        {"kind = 'kernel'", "+kind = 'kernel'"},
        {"kind in ('api', 'memcpy')", "+kind in ('api', 'memcpy')"},
        {"name = 'cudaLaunchKernel'", "+name = 'cudaLaunchKernel'"},
        {"name = 'CUDALAUNCHKERNEL' collate nocase", "+name = 'cudaLaunchKernel'"},
        {"start_ns >= 20e6 and start_ns < 30000000.5",
         "+start_ns >= 20e6 and +start_ns < 30000000.5"},
        {"end_ns > 30e6 and start_ns < 29e6", "+end_ns > 30e6 and +start_ns < 29e6"},
        {"end_ns < 'x' and kind = 'range'", "+kind = 'range'"},
        {"id in (select id from events where +id % 7 = 0)", "+id % 7 = 0"},
        {"parent in (select id from events where kind = 'api')",
         "+parent in (select id from events where +kind = 'api')"},
    };
    generate(&nsys_writer, "run.sqlite", &USUAL_RUN);
    static const char *const selections[] = {"run.sqlite",
                                             "run.sqlite -s 25ms -e 90ms -f 'dur>3us'"};
    for (size_t i = 0; i < COUNT_OF(conditions) * COUNT_OF(selections); i++) {
        char *sums[2];
        for (size_t side = 0; side < 2; side++) {
            Buffer sql = {0};
            buffer_printf(&sql, "select count(*), sum(start_ns), sum(dur_ns) from events where %s",
                          conditions[i / 2][side]);
            sums[side] = memory_copy_text(answer(selections[i % 2], sql.bytes));
            buffer_free(&sql);
        }
        assert_string_equal(sums[0], sums[1]);
        assert_int_not_equal(sums[0][0], '0');
        free(sums[0]);
        free(sums[1]);
    }
}

TEST(queries_give_values_worked_out_by_hand)
{
    write_three();
    assert_string_equal(
        answer("t.json", "select name, sum(dur_ns) from events where kind = 'kernel' group by 1"),
        "a,20000\nb,120000\n");
    assert_string_equal(
        answer("t.json",
               "select percentile(dur_ns, 75), median(dur_ns) from events where kind = 'kernel'"),
        "65000,20000\n");
    assert_string_equal(
        answer("t.json", "select k.name, c.start_ns, k.operator from events k join events c on "
                         "c.id = k.parent where k.name regexp '^[AB]$|^a$'"),
        "a,3000,aten::mm\n");
    assert_string_equal(answer("t.json -f ^a$", "select total_ns from view_kernel"), "20000\n");
    assert_string_equal(answer("t.json", "select busy_ns from gpus"), "140000\n");
    assert_string_equal(answer("t.json", "select sum(value) from json_each('[1, 2]')"), "3\n");
    assert_string_equal(output_of("gpuscope query t.json --format json --sql 'select 0.1 a, null "
                                  "b, char(27) c, 1e999 d' | tr -d ' \\n'"),
                        "[{\"a\":0.1,\"b\":null,\"c\":\"\\\\x1b\",\"d\":null}]");
    assert_contains(
        output_of("gpuscope query t.json --sql 'select max(dur_ns) / 1000 from events'"), " 110\n");
}

TEST(nothing_can_be_written)
{
    write_three();
    static const char *const statements[] = {
        "attach 'new' as other",   "vacuum into 'new'",
        "delete from events",      "create temp table t(a)",
        "pragma query_only = off", "select load_extension('new')",
        "select 1; select 2",      "begin"};
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        assert_int_equal(shell("gpuscope query t.json --sql \"%s\"", statements[i]).status, 2);
    output_of("test ! -e new");
}

TEST(an_error_points_at_its_place_and_lists_the_columns)
{
    write_three();
    Outcome outcome = shell("gpuscope query t.json --sql 'select nme from gpus'");
    assert_contains(outcome.errors, "gpus has rank, gpu, name");
    assert_contains(outcome.errors, "  select nme from gpus\n         ^\n");
    expect_failure(1, "from 0 to 100", "gpuscope query t.json --sql 'select percentile(1, 101)'");
}

TEST(in_the_browser_a_row_leads_to_its_event_and_esc_cancels)
{
    write_three();
    Console console;
    console_start(&console, 100, 24, "exec gpuscope t.json");
    assert_true(console_expect(&console, "help"));
    console_send(
        &console,
        ":with recursive r as (select 1 union all select 1 from r) select count(*) from r\r");
    assert_true(console_expect(&console, "%…"));
    console_keys(&console, "Esc");
    assert_true(console_expect(&console, "Cancelled"));
    console_send(&console, ":\025select id from events where name = 'a'\r");
    assert_true(console_expect(&console, "1 row"));
    console_keys(&console, "Enter Enter");
    assert_true(console_expect(&console, "launch"));
    console_close(&console);
}

RUN_TESTS(T(indexes_find_what_a_scan_finds), T(queries_give_values_worked_out_by_hand),
          T(nothing_can_be_written), T(an_error_points_at_its_place_and_lists_the_columns),
          T(in_the_browser_a_row_leads_to_its_event_and_esc_cancels))
