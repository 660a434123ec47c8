/* What is written for others to read: the brief summary, the page and the picture. */
#include "../support/spans.h"
#include "../support/support.h"

/* main calls only step, which calls a and b; their kernels take 30 and 10 µs. */
static void write_calls(const char *name)
{
    WRITE_SPANS("run.json", "", FRAME("t.py(1): main", 0, 100), FRAME("t.py(5): step", 1, 99),
                OPERATOR(name, 2, 10), LAUNCH(3, 4, 1), OPERATOR("b", 20, 30), LAUNCH(21, 22, 2),
                KERNEL("first", 5, 35, 1), KERNEL("second", 35, 45, 2));
}

TEST(in_text_chains_collapse_and_top_bounds_the_whole_tree)
{
    write_calls("a");
    const char *command = "gpuscope summary run.json --views tree --columns name --top 2";
    assert_string_equal(output_of("LC_ALL=C.UTF-8 %s | sed -n '3,$p'", command),
                        "▾ t.py(1): main › t.py(5): step\n    a\n");
    assert_string_equal(output_of("%s --format csv", command),
                        "name\nt.py(1): main\nt.py(5): step\na\nb\n");
}

TEST(a_plain_summary_opens_with_the_findings_and_stays_short)
{
    output_of("gpuscope summary \"$SOURCE/tests/demo/resnet.json.xz\" --width 100 >brief");
    assert_contains(output_of("head -7 brief"), "host stalls");
    output_of("test $(wc -l <brief) -le 70");
    assert_contains(output_of("gpuscope summary \"$SOURCE/tests/demo/resnet.json.xz\" --views all"),
                    "\nIdle\n");
}

TEST(names_stay_text_in_pages_and_pictures)
{
    write_calls("</text><script>alert(1)</script>&");
    static const char *const commands[] = {"summary --format html", "timeline --format svg"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *text = output_of("gpuscope %s run.json", commands[i]);
        assert_contains(text, "&#60;");
        assert_null(strstr(text, "<script"));
        assert_null(strstr(text, " href="));
        assert_null(strstr(text, " src="));
        assert_contains(text, "prefers-color-scheme");
    }
}

TEST(a_picture_of_a_step_has_its_idle_time)
{
    assert_contains(
        output_of("gpuscope timeline \"$SOURCE/tests/demo/resnet.json.xz\" --step 3 --width 120"),
        "read_shard");
}

TEST(a_prediction_is_marked_inside_a_page_or_picture)
{
    write_calls("a");
    static const char *const commands[] = {"summary --format html", "timeline --format svg"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *text = output_of("gpuscope %s run.json --what-if '50%% first'", commands[i]);
        assert_int_equal(text[0], '<');
        assert_contains(text, "PREDICTION");
    }
}

TEST(markdown_keeps_the_sign_of_a_change)
{
    WRITE_SPANS("before.json", "", KERNEL("a", 0, 100));
    WRITE_SPANS("after.json", "", KERNEL("a", 0, 130));
    assert_contains(output_of("gpuscope diff before.json after.json --format markdown"),
                    "| +30.0 ");
}

RUN_TESTS(T(in_text_chains_collapse_and_top_bounds_the_whole_tree),
          T(a_plain_summary_opens_with_the_findings_and_stays_short),
          T(names_stay_text_in_pages_and_pictures), T(a_picture_of_a_step_has_its_idle_time),
          T(a_prediction_is_marked_inside_a_page_or_picture),
          T(markdown_keeps_the_sign_of_a_change))
