/* The replay, against a direct simulation of seeded random programs and against values worked out
 * by hand. */
#include "../support/spans.h"
#include "../support/support.h"

enum {
    PROGRAM_LENGTH = 300,
    PROGRAM_COUNT = 25,
    LAUNCH_COST = 4,
    LAUNCH_LAG = 3,
    STREAM_LAG = 1,
    SYNC_COST = 2
};

typedef struct {
    ARRAY(Span) spans;
    double host, stream_free[2], awaited[2];
    Buffer kernels; /* "name,start_ns,dur_ns" of each */
} Machine;

static void add_host_span(Machine *machine, Span span, double end)
{
    span.start = machine->host;
    machine->host = span.end = end;
    ARRAY_PUSH(machine->spans, span);
}

static void launch(Machine *machine, int id, int stream, const char *name, double duration)
{
    add_host_span(machine, LAUNCH(0, 0, id), machine->host + LAUNCH_COST);
    double start = MAX(machine->host + LAUNCH_LAG, machine->stream_free[stream] + STREAM_LAG);
    start = MAX(start, machine->awaited[stream] + STREAM_LAG);
    machine->stream_free[stream] = start + duration;
    ARRAY_PUSH(machine->spans, KERNEL_ON(0, 7 + stream, name, start, start + duration, id));
    buffer_printf(&machine->kernels, "%s,%.0f,%.0f\n", name, 1000 * start, 1000 * duration);
}

static void wait_for_other_stream(Machine *machine, int stream)
{
    static const char *const arguments[] = {"'stream': 7, 'wait_on_stream': 8",
                                            "'stream': 8, 'wait_on_stream': 7"};
    ARRAY_PUSH(machine->spans, (Span){"cuda_sync", "Stream Wait Event", 0, 7 + stream,
                                      machine->host, machine->host + 1, 0, arguments[stream]});
    machine->host += 2;
    machine->awaited[stream] = machine->stream_free[1 - stream];
}

/* Kernels named "a" take `kernel_factor` times as long, and the host's thinking `host_factor`. */
static Machine simulate_program(uint64_t seed, double kernel_factor, double host_factor)
{
    Machine machine = {0};
    add_host_span(&machine, CALL("cudaGetDevice", 0, 0), 10);
    for (int id = 1; id <= PROGRAM_LENGTH; id++) {
        int64_t choice = random_below(&seed, 20);
        int stream = random_below(&seed, 4) == 0;
        double length = 2.0 * (double)(1 + random_below(&seed, 30));
        if (choice < 7)
            launch(&machine, id, stream, "a", length * kernel_factor);
        else if (choice < 12)
            launch(&machine, id, stream, "b", length);
        else if (choice < 17)
            add_host_span(&machine, RANGE("think", 0, 0), machine.host + length * host_factor);
        else if (choice < 19)
            wait_for_other_stream(&machine, stream);
        else
            add_host_span(&machine, CALL("cudaDeviceSynchronize", 0, 0),
                          MAX(machine.host, MAX(machine.stream_free[0], machine.stream_free[1])) +
                              SYNC_COST);
    }
    return machine;
}

static void free_machine(Machine *machine)
{
    ARRAY_FREE(machine->spans);
    buffer_free(&machine->kernels);
}

TEST(predictions_equal_a_simulation_of_the_changed_program)
{
    static const double factors[][2] = {{1, 1}, {0.5, 1}, {3, 1}, {1, 0}, {1, 4}, {2, 0.5}};
    for (uint64_t seed = 1; seed <= PROGRAM_COUNT; seed++) {
        Machine recorded = simulate_program(seed, 1, 1);
        write_spans("t.json", "", recorded.spans.items, recorded.spans.count);
        free_machine(&recorded);
        for (size_t i = 0; i < COUNT_OF(factors); i++) {
            Machine changed = simulate_program(seed, factors[i][0], factors[i][1]);
            write_file("expected", changed.kernels.bytes);
            free_machine(&changed);
            assert_string_equal(
                output_of("sort -o expected expected && gpuscope events t.json -f kind:kernel "
                          "--columns name,start,dur --format csv --what-if '%.0f%% ^a$' --what-if "
                          "'%.0f%% think' | sed '1d; s/,true$//' | sort | diff expected - | head",
                          100 * factors[i][0], 100 * factors[i][1]),
                "");
        }
    }
}

static const char *predicted_ends(const char *path, const char *what_if)
{
    return output_of("gpuscope events %s -f kind:kernel --columns end --format csv --what-if '%s' "
                     "| sed '1d; s/,true$//' | tr '\\n' ' '",
                     path, what_if);
}

TEST(an_unchanged_replay_of_real_runs_moves_nothing)
{
    output_of("for path in \"$DATA\"/h200/gpt-stacks* \"$DATA\"/h200/lstm* \"$DATA\"/h200/resnet* "
              "\"$DATA\"/h200/gloo-ranks; do "
              "gpuscope events \"$path\" -f '!kind:other' --format csv >recorded && gpuscope "
              "events \"$path\" -f '!kind:other' --format csv --what-if '100%% .' | sed "
              "'s/,[a-z]*$//' | cmp - recorded || exit 1; done");
}

TEST(a_wait_without_a_record_is_inferred)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 1, 1), LAUNCH(2, 3, 2), KERNEL("a", 3, 103, 1),
                KERNEL_ON(0, 8, "b", 105, 115, 2));
    assert_string_equal(predicted_ends("t.json", "50% ^a$"), "53000 65000 ");
}

TEST(a_collective_ends_after_its_last_rank)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 1, 1), LAUNCH(1, 2, 2), LAUNCH(2, 3, 3),
                KERNEL_ON(0, 7, "ncclAllReduce", 3, 120, 1), KERNEL_ON(1, 7, "slow", 4, 104, 2),
                KERNEL_ON(1, 7, "ncclAllReduce", 105, 120, 3));
    assert_string_equal(predicted_ends("t.json", "10% slow"), "30000 14000 30000 ");
    assert_string_equal(view_rows("t.json", "critical", "type,name,time_ns"),
                        "compute,slow,100000\ncommunication,ncclAllReduce,15000\nother,(between "
                        "one kernel and the next),1000\nother,(from a launch to its work),1000\n");
}

TEST(a_launch_that_waits_for_room_in_the_queue_is_no_work)
{
    /* Each launch after the first 300 returns 1 us after the kernel 300 before it has ended. */
    enum { QUEUE = 300, COUNT = 900 };
    ARRAY(Span) spans = {0};
    double host = 0;
    for (int i = 0; i < COUNT; i++) {
        double end = i < QUEUE ? host + 1 : 1000 + 1000.0 * (i - QUEUE + 1) + 1;
        ARRAY_PUSH(spans, LAUNCH(host, end, i + 1));
        ARRAY_PUSH(spans, KERNEL("a", 1000 + 1000.0 * i, 2000 + 1000.0 * i, i + 1));
        host = end;
    }
    write_spans("t.json", "", spans.items, spans.count);
    ARRAY_FREE(spans);
    assert_true(text_ends(text_of(predicted_ends("t.json", "10% ^a$")), " 91000000 "));
}

TEST(the_path_goes_through_the_host_only_where_the_gpu_waits_for_it)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 2, 1), LAUNCH(2, 4, 2), RANGE("hidden", 5, 50),
                CALL("cudaDeviceSynchronize", 50, 105), RANGE("load", 105, 305),
                LAUNCH(305, 307, 3), KERNEL("a", 4, 104, 1), KERNEL_ON(0, 8, "beside", 6, 90, 2),
                KERNEL("b", 309, 329, 3));
    assert_string_equal(view_rows("t.json", "critical", "name,time_ns"),
                        "load,200000\na,100000\nb,20000\n(from a launch to its "
                        "work),2000\ncudaLaunchKernel,2000\ncudaDeviceSynchronize,1000\n");
    assert_string_equal(predicted_ends("t.json", "0% hidden"), "104000 90000 329000 ");
    assert_string_equal(predicted_ends("t.json", "25% load"), "104000 90000 179000 ");
}

TEST(every_output_is_marked_and_no_slice_is_made)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 2, 1), KERNEL("a", 4, 104, 1));
    static const char *const commands[] = {"summary --views kernel", "events",
                                           "query --sql 'select 1'"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_contains(output_of("gpuscope %s t.json --what-if '50%% ^a$' --ascii", commands[i]),
                        "PREDICTION: the run takes 50.0 us in place of 100.0 us");
        assert_contains(
            output_of("gpuscope %s t.json --what-if '50%% ^a$' --format csv", commands[i]),
            ",predicted\n");
        assert_contains(
            output_of("gpuscope %s t.json --what-if '50%% ^a$' --format json", commands[i]),
            "\"predicted\": true");
    }
    expect_failure(2, "cannot be sliced", "gpuscope slice t.json --what-if '50% a'");
    expect_failure(2, "bad what-if", "gpuscope summary t.json --what-if 'half a'");
    expect_failure(1, "no prediction can be made",
                   "gpuscope summary t.json --no-api --what-if '50% a'");
}

/* Three steps of one kernel of 10 µs. Without the host's time their ranges have no length. */
TEST(a_prediction_keeps_steps_whose_ranges_vanish)
{
    WRITE_SPANS("steps.json", "", RANGE("ProfilerStep#1", 0, 100), LAUNCH(10, 14, 1),
                KERNEL("k", 20, 30, 1), RANGE("ProfilerStep#2", 100, 200), LAUNCH(110, 114, 2),
                KERNEL("k", 120, 130, 2), RANGE("ProfilerStep#3", 200, 300), LAUNCH(210, 214, 3),
                KERNEL("k", 220, 230, 3));
    assert_string_equal(
        view_rows("steps.json", "step --what-if '0% launch-overhead'", "step,kernels"),
        "1,1\n2,1\n3,1\n");
}

TEST(an_export_keeps_the_waits_between_streams)
{
    Machine recorded = simulate_program(1, 1, 1);
    write_spans("t.json", "", recorded.spans.items, recorded.spans.count);
    free_machine(&recorded);
    output_of(
        "gpuscope slice t.json --to chrome -o export.json && for file in t export; do grep -o "
        "'\"stream\": ., \"wait_on_stream\": .' $file.json | sort >$file.waits; done && "
        "test -s t.waits && cmp t.waits export.waits");
}

RUN_TESTS(T(a_prediction_keeps_steps_whose_ranges_vanish),
          T(predictions_equal_a_simulation_of_the_changed_program),
          T(an_unchanged_replay_of_real_runs_moves_nothing), T(a_wait_without_a_record_is_inferred),
          T(a_collective_ends_after_its_last_rank),
          T(a_launch_that_waits_for_room_in_the_queue_is_no_work),
          T(the_path_goes_through_the_host_only_where_the_gpu_waits_for_it),
          T(every_output_is_marked_and_no_slice_is_made),
          T(an_export_keeps_the_waits_between_streams))
