/* Holds the manual and the help against the tables that the program runs on, and runs their
 * examples. */
#include "../support/support.h"

#include "../support/console.h"
#include "gpuscope/analysis/account.h"
#include "gpuscope/cli/cli.h"
#include "gpuscope/ui/key_help.h"

static char *read_page(void)
{
    return memory_copy_text(output_of("sed 's/\\\\&//g' \"$SOURCE/man/gpuscope.1\""));
}

static void expect_in(const char *section, const char *prefix, Text word)
{
    Buffer wanted = {0};
    buffer_printf(&wanted, "%s%.*s", prefix, (int)word.length, word.bytes);
    bool is_there = false;
    for (const char *at = strstr(section, wanted.bytes); at && !is_there;
         at = strstr(at + 1, wanted.bytes))
        is_there = strchr(" \n", at[wanted.length]);
    if (!is_there)
        fail_msg("the manual lacks \"%s\"", wanted.bytes);
    buffer_free(&wanted);
}

TEST(the_manual_has_every_command_option_key_and_term)
{
    char *page = read_page();
    for (size_t i = 1; i < COMMAND_COUNT; i++)
        expect_in(page, ".It Cm ", text_of(commands[i].name));
    for (size_t i = 0; i < option_count; i++)
        expect_in(page, "Fl -", text_of(option_table[i].name));
    KeyHelp key;
    Text word;
    for (size_t i = 0; keymap_help(i, &key); i++)
        for (Text rest = text_of(key.keys); text_split(&rest, " ", &word);)
            expect_in(strstr(page, ".Sh KEYS"), "Ic ", word);
    FilterHelp term;
    for (size_t i = 0; filter_help(i, &term); i++)
        if (term.example[0] != '"')
            expect_in(page, ".It Li ", text_of(term.example));
    free(page);
}

/* The words of the `.It Li` lines in one subsection of the manual, sorted, a line each. */
static char *listed_columns(const char *heading)
{
    return memory_copy_text(output_of("sed -n '/^\\.S[sh] %s$/,/^\\.S[sh] /s/^\\.It Li //p' "
                                      "\"$SOURCE/man/gpuscope-views.7\" | tr ' ' '\\n' | sort -u",
                                      heading));
}

static void expect_columns_listed(const char *heading, const Buffer *keys)
{
    char *listed = listed_columns(heading);
    assert_string_equal(listed, output_of("printf '%%s\\n' %s | sort -u", keys->bytes));
    free(listed);
}

static void add_keys(Buffer *keys, const View *view)
{
    for (size_t i = 0; i < view->column_count; i++)
        buffer_printf(keys, " %s", view->columns[i].key);
}

static void expect_views_listed(const ViewSet *set, const char *suffix)
{
    for (size_t i = 0; i < set->count; i++) {
        const View *view = views_at(set, i);
        Buffer keys = {0};
        add_keys(&keys, view);
        expect_columns_listed(format_text("%s%s", view->name, suffix).text, &keys);
        buffer_free(&keys);
    }
}

TEST(the_manual_lists_exactly_the_columns_of_each_view)
{
    expect_views_listed(&timed_views, "");
    expect_views_listed(&report_views, ", of a report");
}

TEST(the_manual_lists_exactly_the_fields)
{
    Buffer names = {0};
    for (size_t i = 0; field_at(i); i++)
        buffer_printf(&names, " %s", field_at(i)->name);
    expect_columns_listed("FIELDS", &names);
    buffer_free(&names);
}

TEST(the_manual_has_every_key_of_by)
{
    const char *section =
        output_of("sed -n '/^\\.It Fl -by /,/^\\.It Fl -expand/p' \"$SOURCE/man/gpuscope.1\"");
    Grouping by;
    for (size_t i = 1; grouping_at(i, &by); i++)
        if (!by.field || strcmp(by.field->name, grouping_name(by)) != 0)
            expect_in(section, " ", text_of(grouping_name(by)));
}

TEST(the_manual_has_an_example_of_every_view_and_an_entry_for_every_cause)
{
    char *page = memory_copy_text(output_of("tr , ' ' <\"$SOURCE/man/gpuscope-views.7\""));
    for (size_t i = 0; i < timed_views.count; i++)
        expect_in(page, " --views ", text_of(views_at(&timed_views, i)->name));
    for (size_t i = 0; cause_at(i); i++)
        expect_in(strstr(page, ".Sh FINDINGS"), " ", text_of(cause_at(i)->name));
    free(page);
}

static void expect_no_key_in_common(const KeyHelp *first, const KeyHelp *second)
{
    Text one;
    Text other;
    for (Text rest = text_of(first->keys); text_split(&rest, " ", &one);)
        for (Text others = text_of(second->keys); text_split(&others, " ", &other);)
            if (text_is(one, format_text("%.*s", (int)other.length, other.bytes).text))
                fail_msg("%.*s is bound to \"%s\" and to \"%s\"", (int)one.length, one.bytes,
                         first->help, second->help);
}

TEST(no_key_is_bound_twice)
{
    KeyHelp first;
    KeyHelp second;
    for (size_t i = 0; keymap_help(i, &first); i++)
        for (size_t j = i + 1; keymap_help(j, &second); j++)
            if (first.contexts & second.contexts)
                expect_no_key_in_common(&first, &second);
}

/* Those of the manual, the README and the help. The user's own files have stand-ins. */
TEST(examples_run)
{
    Run run = {.gpus = 2, .steps = 30, .seed = 1};
    generate(&nsys_writer, "report.sqlite", &run);
    generate(&report_writer, "report.nsys-rep", &run);
    generate(&pytorch_writer, "run42", &run);
    assert_true(generate_shape("replays", "decode.json", 4));
    output_of("for name in before after; do cp report.sqlite $name.sqlite; cp report.nsys-rep "
              "$name.nsys-rep; done; cp decode.json capture.json && cp \"$SOURCE\"/tests/demo/*.xz "
              ". && xz -d gpt.json.xz");
    output_of(
        "sed 's/\\\\&//g' \"$SOURCE\"/man/* | sed -n 's/^\\.Dl \\(gpuscope .*\\)/\\1/p' "
        ">examples && sed -n '/^```sh/,/^```$/p' \"$SOURCE/README.md\" | sed -n "
        "'s/^\\(srun \\|ssh node7 \\)\\?\\(gpuscope .*\\)/\\2/p' | tee of-readme >>examples && "
        "test $(wc -l <of-readme) -ge 10");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        output_of("gpuscope %s --help >help && test $(wc -l <help) -le 24 && test $(wc -L <help) "
                  "-le 80 && sed '1,/^Examples:/d; s/srun //' help >>examples",
                  commands[i].name);
    char *comparisons = memory_copy_text(output_of("grep -e --against examples"));
    for (Text line, rest = text_of(comparisons); text_split(&rest, "\n", &line) && line.length;) {
        Console console;
        console_start(&console, 80, 24, format_text("exec %.*s", PRINTED(line)).text);
        assert_true(console_expect(&console, "Step time: "));
        console_close(&console);
    }
    free(comparisons);
    output_of("sed -i /--against/d examples");
    assert_string_equal(
        output_of(
            "test $(wc -l <examples) -ge 60 && while read -r line; do rm -rf ./*.slice* cut.* "
            "small.*; sh -c \"$line\" >/dev/null </dev/null || echo \"$line\"; done <examples"),
        "");
}

TEST(the_fixed_fields_are_there)
{
    generate(&nsys_writer, "report.sqlite", &USUAL_RUN);
    static const char *const headers[][2] = {
        {"events", "kind,name,start_ns,dur_ns,rank,gpu,stream,bytes,shapes\n"},
        {"summary --views kernel",
         "name,count,total_ns,percent,avg_ns,median_ns,min_ns,max_ns,stddev_ns,"},
        {"summary --views device",
         "rank,gpu,name,span_ns,busy_ns,compute_ns,comm_ns,memory_ns,overlap_ns,idle_ns,"},
        {"summary --views operator", "name,count,cpu_ns,self_cpu_ns,gpu_ns,self_gpu_ns,"},
        {"summary --views model", "phase,count,cpu_ns,gpu_ns,"},
        {"summary --views step", "step,start_ns,dur_ns,busy_ns,kernels,source,"}};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        assert_true(text_starts(
            text_of(output_of("gpuscope %s report.sqlite --format csv -f nothing", headers[i][0])),
            headers[i][1]));
    assert_contains(shell("gpuscope info report.sqlite --gpu 7").errors,
                    "those with work are 0, 1");
    assert_contains(output_of("gpuscope timeline report.sqlite --color always"), "\033[");
    output_of("LC_ALL=C gpuscope summary report.sqlite >plain && LC_ALL=C gpuscope timeline "
              "report.sqlite >>plain && ! LC_ALL=C grep -q '[^ -~]' plain");
}

TEST(bad_usage_exits_with_2)
{
    generate(&nsys_writer, "report.sqlite", &USUAL_RUN);
    static const char *const lines[] = {"",
                                        "info --nope x",
                                        "info x --top 3",
                                        "summary x --views nope",
                                        "summary x --format csv",
                                        "summary report.sqlite --sort nope",
                                        "slice x -s 2 -e 1",
                                        "slice x -s soon",
                                        "events x --gpu a",
                                        "diff x",
                                        "completion csh",
                                        "info x --comm '('"};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        expect_failure(2, "--help", format_text("gpuscope %s", lines[i]).text);
}

TEST(bash_completes_options_and_choices)
{
    if (shell("command -v bash").status)
        skip();
    assert_string_equal(
        output_of("gpuscope completion bash >done && bash -c '. ./done; COMP_WORDS=(gpuscope "
                  "summary --views di); COMP_CWORD=3; _gpuscope; echo $COMPREPLY'"),
        "distributed\n");
}

RUN_TESTS(T(the_manual_has_every_command_option_key_and_term),
          T(the_manual_lists_exactly_the_columns_of_each_view),
          T(the_manual_lists_exactly_the_fields), T(the_manual_has_every_key_of_by),
          T(the_manual_has_an_example_of_every_view_and_an_entry_for_every_cause),
          T(no_key_is_bound_twice), T(examples_run), T(the_fixed_fields_are_there),
          T(bad_usage_exits_with_2), T(bash_completes_options_and_choices))
