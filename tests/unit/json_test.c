/* Chrome JSON: its dialects, and the ways in which profilers get it wrong. */
#include "../support/support.h"
#include "gpuscope/base/json.h"

#define KERNEL(name, ts)                                                                           \
    "{'ph': 'X', 'cat': 'kernel', 'name': '" name "', 'pid': 0, 'tid': 7, 'ts': " ts ", 'dur': 1}"
#define SPAN(name, rest)                                                                           \
    "{'ph': 'X', 'cat': 'kernel', 'name': " name ", 'pid': 0, 'tid': 7, 'ts': 20, 'dur': 1" rest "}"
#define NAMES                                                                                      \
    "gpuscope events t.json --format json | sed -n 's/.*\"name\": \"\\(.*\\)\", "                  \
    "\"start_ns.*/\\1/p' | tr '\\n' ' '"

static const struct {
    const char *event, *name, *warning;
} damages[] = {
    {SPAN("'{'device': 'cpu', 'n': 1}(12): run'", ""),
     "{\\\"device\\\": \\\"cpu\\\", \\\"n\\\": 1}(12): run ", "bare quotes"},
    {SPAN("'5' disk'", ""), "5\\\" disk ", "bare quotes"},
    {SPAN("'x = 1\n(1)'", ""), "x = 1\\\\n(1) ", "control characters"},
    {SPAN("'pkg\\utils\\new.py'", ""), "pkg\\\\utils\\\\new.py ", "lone backslashes"},
    {SPAN("'C:\\'", ""), "C:\\\\ ", "lone backslashes"},
    {SPAN("'a\xFF'", ""), "a\xEF\xBF\xBD ", "not UTF-8"},
    {SPAN("'b'", ", 'args': {'Description': , 'size': 8}"), "b ", "a missing value"},
    {SPAN("'b'", ", 'args': {'rate': N/A, 'share': -inf}"), "b ", "a bare word"},
    {SPAN("'b'", ", 'args': {'size': [8,],}"), "b ", "comma"},
    {SPAN("'b'", ", id': 3"), "b ", "a key without its quotes"},
    {"{'ph': 'X', 'cat': 'kernel', 'name': 'cut off", "", "1 event skipped"},
    {"{'ph': 'X', 'args': {'a': [1, {]]}, 'ts': 2}", "", "1 event skipped"},
};

TEST(damage_costs_one_event_at_most_and_slicing_repairs_it)
{
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        Buffer text = {0};
        buffer_printf(
            &text,
            "{'traceEvents': [" KERNEL("a", "10") ",\n%s,\n" KERNEL("c", "30") "], 'after': 1}",
            damages[i].event);
        write_json("t.json", text.bytes);
        Outcome outcome = shell(NAMES);
        buffer_set(&text, "a ");
        buffer_printf(&text, "%sc ", damages[i].name);
        assert_string_equal(outcome.out, text.bytes);
        assert_contains(outcome.errors, damages[i].warning);
        assert_contains(outcome.errors, "at byte 100");
        outcome = shell("gpuscope slice t.json --in-place 2>/dev/null && " NAMES);
        assert_string_equal(outcome.out, text.bytes);
        assert_string_equal(outcome.errors, "");
        buffer_set(&text, read_file("t.json"));
        buffer_truncate(&text, text.length - 1);
        assert_true(json_prepare(&text));
        assert_contains(text.bytes, "\"after\": 1");
        buffer_free(&text);
    }
}

/* Threads guess where events begin. Here they meet damage, and events inside arguments and names.
 */
static void write_long_and_damaged(const char *path, int count)
{
    static const char *const decoys[] = {
        SPAN("'b'",
             ", 'args': {'list': [{},\n" KERNEL("inner", "1") ",\n" KERNEL("inner", "2") "]}"),
        SPAN("'},{\\'ph\\': \\'X\\', \\'ts\\': 1, \\'dur\\': 1},{'", "")};
    Buffer text = {0};
    uint64_t random = 1;
    buffer_add(&text, "{'traceEvents': [\n");
    for (int i = 0; i < count; i++) {
        buffer_printf(&text, KERNEL("k%d", "%d") ",\n", i % 1000, 100 + 2 * i);
        buffer_printf(&text, "%s,\n", decoys[i % 2]);
        if (!random_below(&random, 300))
            buffer_printf(&text, "%s,\n", damages[random_below(&random, COUNT_OF(damages))].event);
    }
    buffer_add(&text, KERNEL("last", "5") "]}");
    write_json(path, text.bytes);
    buffer_free(&text);
}

TEST(results_and_warnings_are_the_same_for_any_threads)
{
    write_long_and_damaged("t.json", 20000);
    output_of(
        "gzip -1k t.json && head -c 4000000 t.json >cut.json && for file in t.json t.json.gz "
        "cut.json; do "
        "for jobs in 1 2 7; do gpuscope events $file --format csv -j $jobs >$jobs 2>&1; done; "
        "cmp 1 2 && cmp 1 7 && grep -q 'bare quotes' 7 && ! grep inner 7 || exit 1; done");
    assert_string_equal(
        output_of("gpuscope events t.json --format csv -j 7 | grep -c ^kernel,k[0-9]"), "20000\n");
}

TEST(gzip_files_of_every_shape_give_what_gzip_does)
{
    generate(&pytorch_writer, "t.json", &(Run){.gpus = 1, .steps = 40});
    static const char *const packings[] = {
        "{ head -c 1000000 t.json | gzip; gzip </dev/null; tail -c +1000001 t.json | gzip; }",
        "{ gzip <t.json; head -c 5000 /dev/zero; }", "gzip <t.json | head -c 90000"};
    for (size_t i = 0; i < COUNT_OF(packings); i++)
        output_of(
            "%s >packed; gzip -dc <packed >plain; gpuscope events plain --format csv >wanted && "
            "for jobs in 1 3; do gpuscope events packed --format csv -j $jobs | cmp - wanted || "
            "exit 1; done",
            packings[i]);
}

TEST(valid_json_is_never_altered)
{
    write_json("t.json",
               "\xEF\xBB\xBF[\r\n" SPAN("'a\\\\n \\', \\'pid\\': \\u00e9\\ud83d\\ude00'",
                                        ", 'args': {'ph': 'B', 'x': [[], {}]}") "\r\n]\r\n");
    Outcome outcome = shell(NAMES);
    assert_string_equal(outcome.out, "a\\\\n \\\", \\\"pid\\\": é😀 ");
    assert_string_equal(outcome.errors, "");
}

TEST(a_cut_anywhere_keeps_what_came_before)
{
    static const char whole[] = "{'traceEvents': [" KERNEL("a", "10") ", " KERNEL("b", "20") "]}";
    size_t first_end = strlen("{'traceEvents': [" KERNEL("a", "10"));
    for (size_t length = first_end; length < strlen(whole); length++) {
        Buffer text = {0};
        buffer_add_bytes(&text, whole, length);
        write_json("t.json", text.bytes);
        Recording recording;
        open_whole(&recording, "t.json");
        assert_int_equal(recording.trace.events.count, length < strlen(whole) - 2 ? 1 : 2);
        assert_true(recording.trace.sources.items[0].is_damaged);
        recording_close(&recording);
        buffer_free(&text);
    }
}

TEST(times_keep_every_digit)
{
    write_json("t.json", "[" KERNEL("a", "1712195495519689.047") "," KERNEL(
                             "b", "'1712195495519699.0485'") ",");
    assert_contains(output_of("gpuscope events t.json --format csv"),
                    "kernel,a,0,1000,0,0,7,,\nkernel,b,10002,1000,");
}

TEST(pairs_instants_and_counters_are_read)
{
    write_json("t.json",
               "[{'ph': 'E', 'pid': 1, 'tid': 1, 'ts': 9}, {'ph': 'B', 'name': 'outer', 'pid': 1, "
               "'tid': 1, 'ts': 0}, {'ph': 'B', 'name': 'open', 'pid': 1, 'tid': 2, 'ts': 1},"
               "{'ph': 'b', 'name': 'io', 'cat': 'c', 'id': '0x1', 'pid': 1, 'ts': 2}, {'ph': 'e', "
               "'name': 'io', 'cat': 'c', 'id': '0x1', 'pid': 1, 'ts': 12},"
               "{'ph': 'i', 'name': 'tick', 'pid': 1, 'tid': 1, 'ts': 3}, {'ph': 'C', 'name': "
               "'queue', 'pid': 1, 'ts': 4, 'args': {'depth': 5}}]");
    assert_contains(output_of("gpuscope events t.json --format csv"),
                    "range,outer,0,9000,0,,,,\nrange,open,1000,11000,0,,,,\nrange,io,2000,10000,0,,"
                    ",,\nother,tick,3000,0,");
    assert_contains(output_of("gpuscope timeline t.json"), "queue depth");
    assert_string_equal(
        output_of("gpuscope slice t.json -f outer -o - | grep -c '\"ph\": \"[BE]\"'"), "2\n");
}

TEST(a_directory_of_timelines_is_one_run)
{
    output_of("mkdir steps");
    for (int step = 9; step <= 10; step++) {
        Buffer text = {0};
        buffer_printf(
            &text,
            "{'traceEvents': [{'ph': 'M', 'name': 'process_name', 'pid': 1, 'args': {'name': "
            "'/job:localhost/device:CPU:0 Compute'}},"
            "{'ph': 'X', 'cat': 'Op', 'name': 'MatMul', 'pid': 1, 'tid': 0, 'ts': 15000000000%05d, "
            "'dur': 5, 'args': {'name': 'y', 'input0': 'x'}},"
            "{'ph': 'O', 'cat': 'Tensor', 'name': 'x', 'args': {'snapshot': {'tensor_description': "
            "'dtype: DT_FLOAT\\nshape { dim { size: 8 } dim { size: 10 } }'}}}]}",
            step * 100);
        write_json(format_text("steps/chrome-trace-%d.json", step).text, text.bytes);
        buffer_free(&text);
    }
    write_json("steps/config.json", "{'learning_rate': 1}");
    assert_string_equal(output_of("gpuscope slice steps --step 9 -o one && ls one"),
                        "chrome-trace-9.json\n");
    assert_contains(output_of("gpuscope events steps --step 10 --format csv"),
                    "shapes\nop,MatMul,100000,5000,0,,,,\"[[8,10]]\"\n");
}

TEST(details_come_from_deep_in_a_gzip_file)
{
    generate(&pytorch_writer, "long.json.gz", &(Run){.gpus = 1, .steps = 260});
    Recording recording;
    open_whole(&recording, "long.json.gz");
    EventId last = recording.trace.gpus.items[0].work[recording.trace.gpus.items[0].work_count - 1];
    assert_true(locator_position(recording.trace.events.locator[last]) >
                17 << 20); /* past the first checkpoint */
    Description description = {0};
    Error error;
    assert_true(recording_describe(&recording, last, &description, &error));
    assert_string_equal(description.stored.items[0].value,
                        "20799"); /* 80 calls a step, and the last is a wait */
    properties_free(&description.stored);
    properties_free(&description.notable);
    output_of("printf x >>long.json.gz");
    assert_false(recording_describe(&recording, last, &description, &error));
    assert_contains(error.message, "has changed");
    recording_close(&recording);
}

TEST(what_never_ends_lasts_as_long_whatever_is_loaded)
{
    write_json("t.json",
               "[{'ph': 'B', 'cat': 'user_annotation', 'name': 'r', 'ts': 10, 'pid': 1, 'tid': 1},"
               "{'ph': 'X', 'cat': 'cuda_runtime', 'name': 'c', 'ts': 20, 'dur': 980, 'pid': 1, "
               "'tid': 1}]");
    assert_contains(output_of("gpuscope events t.json --format csv"), "range,r,0,990000,");
    assert_contains(output_of("gpuscope events t.json --no-api --format csv"), "range,r,0,990000,");
}

RUN_TESTS(T(damage_costs_one_event_at_most_and_slicing_repairs_it),
          T(results_and_warnings_are_the_same_for_any_threads),
          T(gzip_files_of_every_shape_give_what_gzip_does), T(valid_json_is_never_altered),
          T(a_cut_anywhere_keeps_what_came_before), T(times_keep_every_digit),
          T(pairs_instants_and_counters_are_read), T(a_directory_of_timelines_is_one_run),
          T(details_come_from_deep_in_a_gzip_file),
          T(what_never_ends_lasts_as_long_whatever_is_loaded))
