/* Nothing that is written holds the recorded environment or a command line's secrets, unasked. */
#include "../support/support.h"

#include "gpuscope/base/secrets.h"

#define KERNEL "{'ph': 'X', 'cat': 'kernel', 'name': 'k', 'pid': 0, 'tid': 7, 'ts': 1, 'dur': 9}"

static void expect_masked(const char *text, const char *wanted)
{
    Buffer out = {0};
    assert_string_equal(secrets_mask(&out, text_of(text), false) ? out.bytes : text, wanted);
    buffer_free(&out);
}

TEST(a_secret_is_known_by_the_name_before_it)
{
    expect_masked("a.py --hf-token x --api_key=y --max-tokens 9 --tokenizer t",
                  "a.py --hf-token *** --api_key=*** --max-tokens 9 --tokenizer t");
    expect_masked("run --password 1234 --num-key-value-heads 8 --accessKeyId AK",
                  "run --password *** --num-key-value-heads 8 --accessKeyId ***");
    expect_masked("env PGPASSWORD='a b' run", "env PGPASSWORD='***' run");
    expect_masked("a.py wandb.key=k lr=3", "a.py wandb.key=*** lr=3");
    expect_masked("['--token', 'x', '--use-auth', '--fast']",
                  "['--token', '***', '--use-auth', '--fast']");
    expect_masked("git clone https://me:pw@host/a:b@c", "git clone https://me:***@host/a:b@c");
    expect_masked("decode token=17 --", "decode token=*** --");
    expect_masked("decode token=17", "decode token=17");
    expect_masked("--monkey x", "--monkey x");
}

TEST(no_format_keeps_the_environment_unasked)
{
    static const struct {
        const Writer *writer;
        const char *name;
    } files[] = {{&nsys_writer, "nsys"},
                 {&nvprof_writer, "nvprof"},
                 {&rocpd_writer, "rocpd"},
                 {&pytorch_writer, "pytorch"},
                 {&perfetto_writer, "perfetto"}};
    Run shape = USUAL_RUN;
    shape.gpus = 1;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        generate(files[i].writer, files[i].name, &shape);
        output_of(
            "f=$(find %s -type f); gpuscope slice $f --keep-environment -o - | grep -qa hf_gen && "
            "{ gpuscope slice $f -o - && gpuscope truncate $f -o - && gpuscope slice $f --scrub -o "
            "- && "
            "gpuscope slice $f --to chrome -o - && gpuscope summary $f --format html && "
            "gpuscope digest $f --force -o d && cat d/*; } >all && ! grep -qa hf_gen all && "
            "gpuscope slice $f --step 2 --in-place && grep -qa hf_gen $f",
            files[i].name);
    }
    expect_failure(1, "give one of them", "gpuscope slice nsys --scrub --keep-environment -o x");
}

TEST(json_loses_an_environment_wherever_it_stands)
{
    write_json(
        "t.json",
        "{'a': {'b': [{'env': {'DB': 'leak1', 'RANK': '3', 'MY_KEY': 'leak2_long'}}]},"
        "'os': {'PATH': 'leak3'}, 'envVars': ['X=leak4', 'CUDA_VISIBLE_DEVICES=1,2'],"
        "'environ': 'Y=leak5;LOCAL_RANK=1', 'inner': '{\\'env\\': {\\'Z\\': \\'leak6\\'}}',"
        "'argv': ['a.py', '--token', 'leak7', '--lr', '3'], 'config': {'hub_token': 'leak8'},"
        "'copy': {'DB': 'leak1'}, 'torch_env_info': {'gcc': 'kept1'}, 'env': 'kept2',"
        "'traceEvents': [" KERNEL ", {'ph': 'M', 'name': 'environment', 'args': {'W': 'leak9'}},"
        "{'ph': 'X', 'name': 'a.py --key leakA', 'pid': 1, 'ts': 1, 'dur': 1, 'args': "
        "{'log': 'DB: leak1, with leak2_long', 'key': 'kept3', 'env': {'V': 'leakB'}}}]}");
    const char *text = output_of("gpuscope slice t.json -o - | tee cut.json");
    assert_null(strstr(text, "leak"));
    static const char *const kept[] = {"{\"RANK\": \"3\"}",
                                       "[\"CUDA_VISIBLE_DEVICES=1,2\"]",
                                       "\"LOCAL_RANK=1\"",
                                       "\"--lr\", \"3\"",
                                       "kept1",
                                       "kept2",
                                       "kept3"};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        assert_contains(text, kept[i]);
    output_of("gpuscope info cut.json 2>&1 | { ! grep -i repair; } && gpuscope summary t.json "
              "--format html | { ! grep leak; }");
    assert_contains(output_of("gpuscope slice t.json --to chrome --keep-environment -o -"),
                    "\"DB\": \"leak1\"");
}

TEST(a_database_loses_every_copy_of_it)
{
    generate(&nsys_writer, "t.sqlite", &USUAL_RUN);
    run_sql(
        "t.sqlite",
        "INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:ENVIRONMENT_VARIABLE', 'DB=\"leak1\"'),"
        "('PROCESS_0:ENVIRONMENT_VARIABLE', 'RANK=\"5\"'), ('PROCESS_0:ARGUMENT_0', '--api-key'),"
        "('PROCESS_0:ARGUMENT_1', 'leak2'), ('PROCESS_0:ARGUMENT_2', 'kept1');"
        "CREATE TABLE output (line TEXT, env BLOB);"
        "INSERT INTO output VALUES ('kept2 {''DB'': ''leak1''}', CAST('A=leak3' AS BLOB)),"
        "('B=leak4' || char(0) || 'PATH=leak5', NULL);"
        "CREATE TABLE gone AS SELECT 'leak6' AS a; DROP TABLE gone");
    output_of("gpuscope slice t.sqlite -o cut.sqlite && ! grep -a leak cut.sqlite && "
              "grep -qa kept1 cut.sqlite && grep -qa kept2 cut.sqlite");
    assert_int_equal(
        query_number("cut.sqlite",
                     "SELECT count(*) FROM META_DATA_CAPTURE WHERE value = 'RANK=\"5\"'"),
        1);
    assert_contains(output_of("gpuscope events t.sqlite --columns rank --format csv | tail -1"),
                    "5");
}

RUN_TESTS(T(a_secret_is_known_by_the_name_before_it), T(no_format_keeps_the_environment_unasked),
          T(json_loses_an_environment_wherever_it_stands), T(a_database_loses_every_copy_of_it))
