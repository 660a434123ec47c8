/* The promises that layers make to each other: tables of any width, demands that are checked, one
 * definition of a field, and colours from terminfo. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../support/spans.h"
#include "../support/support.h"
#include "gpuscope/recording/run.h"
#include "gpuscope/render/table_text.h"
#include "gpuscope/table/table.h"

TEST(a_table_takes_any_number_of_columns)
{
    enum { COLUMNS = 300 };
    static ShortText keys[COLUMNS];
    Table table;
    table_init(&table, NULL, 0);
    Buffer header = {0};
    Buffer cells = {0};
    for (int i = 0; i < COLUMNS; i++) {
        keys[i] = format_text("c%d", i);
        table_add_column(&table, (Column){keys[i].text, keys[i].text, VALUE_COUNT});
        buffer_printf(&header, "%s%s", i ? "," : "", keys[i].text);
        buffer_printf(&cells, "%s%d", i ? "," : "", 7 * i);
    }
    RowHandle row = table_add_row(&table, NO_ROW_INDEX);
    for (int i = COLUMNS - 1; i >= 0; i--)
        row_set(row, keys[i].text, value_integer((int64_t)7 * i));
    table_sort(&table, 0);

    Buffer out = {0};
    table_write_csv(&out, &table, false);
    buffer_printf(&header, "\n%s\n", cells.bytes);
    assert_string_equal(out.bytes, header.bytes);
    buffer_truncate(&out, 0);
    table_write(&out, &table, &(WriteOptions){.format = FORMAT_TEXT}, false);
    assert_contains(out.bytes, "2,093");
    buffer_free(&out);
    buffer_free(&header);
    buffer_free(&cells);
    table_free(&table);
}

/* What a child says on standard error when it builds a view with only this loaded. */
static const char *complaint_of(const char *view_name, Demand demand)
{
    pid_t child = fork();
    if (child == 0) {
        if (!freopen("complaint", "w", stderr))
            _exit(1);
        OpenRun run;
        Error error;
        RunRequest request = {(const char *const[]){"run.json"},
                              1,
                              {.demand = demand, .jobs = 1},
                              {"", NO_TIME},
                              ALL_TIME};
        if (!run_open(&run, &request, NULL, &error))
            _exit(1);
        Table table;
        view_build(views_find(&timed_views, text_of(view_name)),
                   (ViewRequest){.selection = selection_of(run.subset, ALL_TIME, NULL), .jobs = 1},
                   &table);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    return read_file("complaint");
}

TEST(a_view_that_asks_for_too_little_is_told_what_is_missing)
{
    WRITE_SPANS("run.json", "", OPERATOR("aten::mm", 0, 10), LAUNCH(2, 4, 1),
                KERNEL("gemm", 20, 30, 1), (Span){"gpu_memcpy", "Memcpy HtoD", 0, 7, 40, 50});
    Demand whole = views_find(&timed_views, text_of("operator"))->demand;
    assert_string_equal(complaint_of("operator", whole), "");
    assert_contains(complaint_of("operator", (Demand){whole.kinds, whole.needs & ~NEED_LINKS}),
                    "NEED_LINKS");
    assert_contains(complaint_of("operator", (Demand){whole.kinds & ~KINDS(KIND_OP), whole.needs}),
                    "kind of event: op");
    assert_contains(complaint_of("memcpy", (Demand){WORK_KINDS, NEED_TIMELINE}), "NEED_PAYLOADS");
}

TEST(shapes_are_the_nearest_operators_however_deep_the_launch)
{
    enum { FRAMES = 20 };
    Span spans[FRAMES + 4] = {OPERATOR("outer", 0, 100, 0, "'Input Dims':[[1,1]]"),
                              OPERATOR("inner", 1, 99, 0, "'Input Dims':[[8,64]]"),
                              LAUNCH(49, 51, 1), KERNEL("gemm", 200, 210, 1)};
    for (int i = 0; i < FRAMES; i++)
        spans[4 + i] = FRAME("lib.py(1): call", 2 + i, 98 - i);
    write_spans("run.json", "", spans, COUNT_OF(spans));
    assert_contains(output_of("gpuscope events run.json -f kind:kernel --format csv"),
                    "\"[[8,64]]\"\n");
    assert_string_equal(view_rows("run.json", "kernel --by shape", "name,shape"),
                        "gemm,[[8;64]]\n");
    /* The term looks at every enclosing operator, and not only at the nearest. */
    assert_string_equal(view_rows("run.json", "kernel -f 'shape:1,1'", "name"), "gemm\n");
}

TEST(commands_ask_terminfo_for_colours)
{
    generate(&nsys_writer, "report.sqlite", &USUAL_RUN);
    static const char command[] = "gpuscope timeline report.sqlite --color always";
    /* Neither name says how many colours it has. */
    assert_contains(output_of("TERM=alacritty %s", command), "38;5;");
    assert_null(strstr(output_of("TERM=linux COLORTERM=yes %s", command), "38;5;"));
    assert_contains(output_of("TERM=vt100 %s", command), "\033[");
}

RUN_TESTS(T(a_table_takes_any_number_of_columns),
          T(a_view_that_asks_for_too_little_is_told_what_is_missing),
          T(shapes_are_the_nearest_operators_however_deep_the_launch),
          T(commands_ask_terminfo_for_colours))
