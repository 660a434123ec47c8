/* Graph replays and their captures, a server's stages, layers, and the backward pass. */
#include <stdio.h>

#include "../support/spans.h"
#include "../support/support.h"

typedef ARRAY(Span) Spans;

/* The texts of spans last until the test program ends. */
static const char *kept(ShortText text)
{
    static Interner texts;
    return interner_get(&texts, interner_add(&texts, text.text, strlen(text.text)));
}

static void save(const char *path, Spans *spans)
{
    write_spans(path, "'deviceProperties': [{'id': 0, 'name': 'NVIDIA H100 80GB HBM3'}],",
                spans->items, spans->count);
    ARRAY_FREE(*spans);
}

static const char *column_of(const char *arguments, const char *field, const char *where)
{
    return output_of(
        "gpuscope query %s --format csv --sql \"select coalesce(%s, '-') from events "
        "where kind = 'kernel' and %s order by start_ns\" | tail -n +2 | tr -d '\"'\\' | "
        "tr '\\n' ' '",
        arguments, field, where);
}

/* The model: an embedding, three layers of a norm, a product and attention, and a last product. */
enum { LAYERS = 3, NODES = 2 + 3 * LAYERS };
static const char *const kernels[] = {"rms_norm", "gemm", "attention"};

static const char *kernel_at(int node)
{
    return node == 0 ? "gather" : node == NODES - 1 ? "last_gemm" : kernels[(node - 1) % 3];
}

static const char *operator_at(int node)
{
    static const char *const operators[] = {"my::norm", "aten::mm", "my::attend"};
    return node == 0           ? "aten::embedding"
           : node == NODES - 1 ? "aten::mm"
                               : operators[(node - 1) % 3];
}

enum { NAMELESS = 1, IN_PIECES = 2, EAGER = 4 };

static bool starts_piece(int node, unsigned style)
{
    return !node || ((style & IN_PIECES) && node % 3 == 1);
}

/* A node takes 10 µs from 100 µs on. Its product is of size × 1,000 by 1,000 × 2,000. */
static void add_capture(Spans *spans, int size, unsigned style)
{
    const char *range = style & EAGER ? "step[DECODE bs=%d]" : "capture_%d_FULL";
    ARRAY_PUSH(*spans, RANGE(kept(format_text(range, size)), 0, 300));
    for (int node = 0; node < NODES; node++) {
        double at = 100 + 10 * node;
        const char *name = kept(format_text("'kernel': '%s'", kernel_at(node)));
        const char *shapes = kept(format_text("'Input Dims': [[%d, 1000], [1000, 2000]], ", size));
        static char arguments[NODES][128];
        snprintf(arguments[node], sizeof arguments[node],
                 "%s'Input type': ['c10::BFloat16', 'c10::BFloat16']", shapes);
        if (!(style & EAGER) && starts_piece(node, style))
            ARRAY_PUSH(*spans, CALL("cudaStreamBeginCapture", at - 1, at - 0.5));
        if (node % 3 == 1 && node < NODES - 1)
            ARRAY_PUSH(*spans,
                       FRAME(kept(format_text("nn.Module: Block_%d", node / 3)), at, at + 27));
        ARRAY_PUSH(*spans, FRAME("model.py(7): forward", at + 1, at + 6));
        ARRAY_PUSH(*spans, OPERATOR(operator_at(node), at + 2, at + 5, 0, arguments[node]));
        ARRAY_PUSH(*spans, LAUNCH(at + 3, at + 4, 500 + node, style & NAMELESS ? NULL : name));
        if (style & EAGER)
            ARRAY_PUSH(*spans, KERNEL(kernel_at(node), at + 5, at + 9, 500 + node));
        else if (node == NODES - 1 || starts_piece(node + 1, style))
            ARRAY_PUSH(*spans, CALL("cudaStreamEndCapture", at + 8, at + 8.5));
    }
}

static void write_capture(const char *path, int size, unsigned style)
{
    Spans spans = {0};
    add_capture(&spans, size, style);
    save(path, &spans);
}

/* Step n starts at 1,000 (n + 1) µs. Each kernel takes 50 µs, from 100 µs into its step. */
static void add_step(Spans *spans, int step, int batch, unsigned style)
{
    double at = 1000 * (step + 1);
    int launch = 0;
    ARRAY_PUSH(*spans, RANGE(kept(format_text("step[DECODE bs=%d]", batch)), at, at + 1000));
    for (int node = 0; node < NODES; node++) {
        if (starts_piece(node, style)) {
            launch = 1 + NODES * step + node;
            ARRAY_PUSH(*spans,
                       CALL("cudaGraphLaunch", at + 1 + 2 * node, at + 2 + 2 * node, launch));
        }
        ARRAY_PUSH(*spans,
                   KERNEL(kernel_at(node), at + 100 + 50 * node, at + 150 + 50 * node, launch));
    }
}

static void write_replays(const char *path, int first_batch, int second_batch, unsigned style)
{
    Spans spans = {0};
    add_step(&spans, 0, first_batch, style);
    add_step(&spans, 1, second_batch, style);
    save(path, &spans);
}

#define BLOCKS "Block_0 Block_1 Block_2 "

TEST(a_capture_gives_replayed_kernels_their_context)
{
    write_replays("run", 4, 4, 0);
    static const unsigned styles[] = {0, NAMELESS, EAGER};
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        write_capture("capture", 4, styles[i]);
        assert_string_equal(column_of("run --capture capture", "module", "name = 'gemm'"),
                            BLOCKS BLOCKS);
        /* Eight products of 2 × 4 × 1,000 × 2,000 FLOPs and 50 µs. */
        assert_string_equal(
            view_rows("run", "efficiency --capture capture -f gemm", "count,gpu_ns,flops"),
            "8,400000,128000000\n");
        assert_string_equal(
            view_rows("run", "operator --capture capture --top 1", "name,count,gpu_ns"),
            "aten::mm,8,400000\n");
    }
    assert_string_equal(view_rows("run", "source --capture capture", "location,count"),
                        "model.py:7,22\n");
    assert_string_equal(
        view_rows("run", "kernel --capture capture -f 'in:Block_1 shape:2000 gemm'", "count"),
        "2\n");
    assert_string_equal(output_of("gpuscope events run --capture capture --format csv | wc -l"),
                        "27\n");
    assert_string_equal(
        view_rows("run", "operator --capture capture -f gemm --what-if '50% operator:aten::mm'",
                  "gpu_ns"),
        "200000\n");
    assert_contains(view_notes("run", "overview"), "pass it with --capture");
    assert_null(strstr(view_notes("run", "overview --capture capture"), "--capture"));
    expect_failure(1, "--capture none: No such file", "gpuscope summary run --capture none");
}

TEST(captures_are_found_in_the_file_and_beside_it)
{
    Spans spans = {0};
    add_capture(&spans, 4, 0);
    add_step(&spans, 0, 4, 0);
    save("both", &spans);
    assert_string_equal(column_of("both", "module", "name = 'gemm'"), BLOCKS);
    static const char *const folders[] = {"capture_traces", "graph_capture_profile"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        output_of("rm -rf server; mkdir -p server/%s", folders[i]);
        write_replays("server/trace.json", 3, 2, 0);
        for (int size = 2; size <= 8; size *= 2)
            for (int rank = 0; rank < 2; rank++)
                write_capture(
                    format_text("server/%s/Runner_bs_%d_rank%d.json", folders[i], size, rank).text,
                    size, NAMELESS);
        assert_string_equal(column_of("server", "shapes", "name = 'last_gemm'"),
                            "[[4,1000],[1000,2000]] [[2,1000],[1000,2000]] ");
        assert_string_equal(shell("gpuscope summary server").errors, "");
    }
}

static void expect_no_names(const char *run, const char *warning)
{
    assert_string_equal(
        column_of(format_text("%s --capture capture", run).text, "shapes", "name = 'last_gemm'"),
        "- - ");
    assert_contains(shell("gpuscope summary %s --capture capture", run).errors, warning);
}

TEST(a_capture_that_may_be_wrong_names_nothing)
{
    write_replays("run", 3, 3, 0);
    write_capture("capture", 8, 0);
    expect_no_names("run",
                    "no capture in it fits 2 of the 2 graph replays, such as one of 3 tokens");
    write_capture("capture", 2, 0);
    expect_no_names("run", "no capture in it fits");
    write_capture("capture", 4, EAGER);
    expect_no_names("run", "no capture in it fits");
    write_capture("capture", 4, 0);
    output_of("sed s/rms_norm/layer_norm/ run >other");
    expect_no_names("other", "no capture in it fits");
    write_capture("capture", 4, NAMELESS);
    output_of("sed 's/\"gemm\"/\"softmax\"/' run >other");
    expect_no_names("other", "no capture in it fits");

    /* Without the steps' batch, nothing chooses between two sizes. */
    output_of("rm capture; mkdir capture; sed s/DECODE/IDLE/ run >other");
    write_capture("capture/a", 2, 0);
    write_capture("capture/b", 4, 0);
    expect_no_names("other", "could be of several captures");
}

TEST(pieces_are_matched_in_the_order_of_their_capture)
{
    write_replays("run", 4, 4, IN_PIECES);
    static const unsigned styles[] = {IN_PIECES, EAGER};
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        write_capture("capture", 4, styles[i]);
        assert_string_equal(column_of("run --capture capture", "module", "name = 'gemm'"),
                            BLOCKS BLOCKS);
        output_of("gpuscope slice run -s 310us -e 700us --force -o cut");
        assert_string_equal(column_of("cut --capture capture", "module", "name = 'gemm'"),
                            "Block_1 Block_2 ");
    }
}

TEST(a_slice_of_a_replay_works_with_the_same_capture)
{
    static const char *const cases[][3] = {
        {"-s 310us -e 1290us", "module", "Block_1 Block_2 Block_0 "},
        {"-f gemm", "module", BLOCKS BLOCKS},
        {"-f gemm --to chrome", "module", BLOCKS BLOCKS},
        /* It could be of any layer. */
        {"-s 310us -e 440us", "module", "- "},
        {"-s 310us -e 440us", "operator", "aten::mm "}};
    write_replays("run", 4, 4, 0);
    write_capture("capture", 4, 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        output_of("gpuscope slice run %s --force -o cut", cases[i][0]);
        assert_string_equal(column_of("cut --capture capture", cases[i][1], "name = 'gemm'"),
                            cases[i][2]);
    }
}

TEST(utilization_is_of_the_whole_step)
{
    write_replays("run", 4, 4, 0);
    write_capture("capture", 4, 0);
    /* A step of 1 ms has four products of 16 MFLOP, and of 2 × (4,000 + 2,000,000 + 8,000) bytes.
     */
    const char *rows = view_rows(
        "run", "overview --capture capture --peak-flops 1T --peak-bandwidth 100G", "name,percent");
    assert_contains(rows, "\nMFU,6.400\nmemory bandwidth,16.096\n");
    assert_contains(view_notes("run", "overview --capture capture"),
                    "a lower bound: 43% of the time");
}

TEST(stages_are_judged_apart)
{
    Spans spans = {0};
    double at = 0;
    for (int step = 0; step < 9; step++) {
        /* The fifth step is a prefill of 20 ms. A decode idles for half of its 4 ms. */
        bool is_prefill = step == 4;
        double length = is_prefill ? 20000 : 4000;
        ARRAY_PUSH(spans, RANGE(is_prefill ? "execute_context_2(sq600sk600)_generation_0(sq0sk0)"
                                           : "execute_context_0(0)_generation_8(8)",
                                at, at + length));
        double launch = is_prefill ? at : at + 2000;
        ARRAY_PUSH(spans, LAUNCH(launch, launch, step + 1));
        ARRAY_PUSH(spans, KERNEL("gemm", launch, at + length, step + 1));
        at += length;
    }
    save("run", &spans);
    assert_string_equal(
        view_rows("run", "serving", "stage,batch,steps,tokens,period_ns,busy_ns,tokens_per_s"),
        "decode,8,8,64,4000000,2000000,2000.000\nprefill,2,1,600,20000000,20000000,30000.000\n");
    assert_string_equal(view_rows("run", "step", "outlier"), "\n\n\n\n\n\n\n\n\n");
    const char *rows = view_rows("run", "overview", "type,stage,name,step_ns,gain_ns");
    assert_contains(rows, "\nstage,prefill,prefill steps,20000000,\n");
    assert_contains(rows, "\nstage time,decode,GPU idle,2000000,\n");
    assert_contains(rows, "\nstage finding,decode,host stalls,2000000,");
    assert_null(strstr(rows, "stage finding,prefill"));
    assert_string_equal(view_rows("run", "kernel -f stage:prefill", "count"), "1\n");
    output_of("gpuscope digest run -o digests; for path in run digests; do gpuscope summary $path "
              "--views serving --format csv >$path.csv; done; cmp run.csv digests.csv");
    /* A digest does not know the causes of one stage, and so gives only its parts. */
    rows = view_rows("digests", "overview", "type,stage,name,step_ns");
    assert_contains(rows, "\nstage time,decode,GPU idle,2000000\n");
    assert_null(strstr(rows, "decode,host stalls"));
}

/* The kernels are separated by spaces; each takes 10 µs, and none has a launch. */
static void write_sequence(const char *path, const char *names, int steps)
{
    Spans spans = {0};
    double at = 0;
    for (int step = 0; step < MAX(steps, 1); step++) {
        double start = at;
        Text name;
        for (Text rest = text_of(names); text_split(&rest, " ", &name); at += 10)
            ARRAY_PUSH(spans, KERNEL(kept(format_text("%.*s", PRINTED(name))), at, at + 10));
        if (steps)
            ARRAY_PUSH(spans, RANGE(kept(format_text("step %d", step)), start, at));
    }
    save(path, &spans);
}

#define BLOCK "add_norm qkv_gemm attention add_norm mlp_gemm "
#define BACKWARD "mlp_dgrad attention_bwd qkv_dgrad "

TEST(layers_are_found_by_kernels)
{
    write_replays("run", 4, 4, 0);
    assert_string_equal(column_of("run", "layer", "step = 1"), "- 0 0 0 1 1 1 2 2 2 - ");
    assert_string_equal(
        view_rows("run", "layer", "position,name,count,total_ns,avg_ns"),
        "0,rms_norm,6,300000,50000\n1,gemm,6,300000,50000\n2,attention,6,300000,50000\n");
    /* The first norm is another kernel, and one more follows the last layer. */
    write_sequence(
        "run", "gather norm qkv_gemm attention add_norm mlp_gemm " BLOCK BLOCK "add_norm head", 2);
    assert_string_equal(column_of("run", "layer", "step = 0"),
                        "- 0 0 0 0 0 1 1 1 1 1 2 2 2 2 2 - - ");
    write_sequence("run", BLOCK BLOCK BLOCK "loss " BACKWARD BACKWARD BACKWARD "adam", 2);
    assert_string_equal(column_of("run", "layer", "step = 0 and name like 'attention%'"),
                        "0 1 2 2 1 0 ");
    write_sequence("run", "relu a b relu c d e f relu g h relu i j k l relu m relu", 2);
    assert_string_equal(view_rows("run", "layer", "name"), "");
}

TEST(the_layers_of_a_lone_step_are_no_steps)
{
    write_sequence("run", "gather " BLOCK BLOCK BLOCK BLOCK BLOCK BLOCK "head", 0);
    assert_string_equal(view_rows("run", "step", "step"), "");
    assert_string_equal(column_of("run", "layer", "name = 'attention'"), "0 1 2 3 4 5 ");
}

static void add_operator(Spans *spans, int thread, const char *name, int at, const char *arguments)
{
    ARRAY_PUSH(*spans, (Span){"cpu_op", name, HOST_PID, thread, at, at + 5, 0, arguments});
    ARRAY_PUSH(*spans, (Span){"cuda_runtime", "cudaLaunchKernel", HOST_PID, thread, at + 1, at + 2,
                              at, NULL});
    ARRAY_PUSH(*spans, KERNEL("gemm", at + 3, at + (thread == MAIN_THREAD ? 4 : 5), at));
}

TEST(backward_work_belongs_to_its_forward_module)
{
    Spans spans = {0};
    for (int i = 0; i < 3; i++) {
        ARRAY_PUSH(spans,
                   FRAME(kept(format_text("nn.Module: Block_%d", i)), 9 + 10 * i, 16 + 10 * i));
        add_operator(&spans, MAIN_THREAD, "aten::mm", 10 + 10 * i,
                     kept(format_text("'Sequence number': %d, 'Fwd thread id': 0", i)));
        add_operator(&spans, OTHER_THREAD, "autograd::engine::evaluate_function: MmBackward0",
                     90 - 10 * i,
                     kept(format_text("'Sequence number': %d, 'Fwd thread id': 1", i)));
    }
    /* The autograd thread counts its own operators, as when it computes a checkpoint again. */
    ARRAY_PUSH(spans, (Span){"cpu_op", "aten::t", HOST_PID, OTHER_THREAD, 60, 61, 0,
                             "'Sequence number': 0"});
    save("run", &spans);
    output_of("gpuscope slice run --to chrome -o export");
    static const char *const paths[] = {"run", "export"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_string_equal(column_of(paths[i], "module", "1"), BLOCKS "Block_2 Block_1 Block_0 ");
        assert_string_equal(column_of(paths[i], "layer", "1"), "0 1 2 2 1 0 ");
        assert_string_equal(view_rows(paths[i], "tree --by module", "name,forward_ns,backward_ns"),
                            "Block,3000,6000\n");
    }
}

/* The 80,000 kernels are searched in two stretches, which meet inside a step. */
TEST(layers_are_found_in_every_step_of_a_long_run)
{
    assert_true(generate_shape("replays", "long.json", 200));
    assert_string_equal(
        output_of("gpuscope query long.json --format csv --sql 'select count(distinct n), max(n), "
                  "count(*) from (select count(*) n from events where layer = 17 group by step)'"
                  " | tail -n 1"),
        "1,8,200\n");
}

TEST(another_batch_has_other_tokens)
{
    write_replays("run", 4, 4, 0);
    write_capture("capture", 4, 0);
    assert_string_equal(
        view_rows("run", "serving --capture capture --batch 4:12", "batch,steps,tokens"),
        "12,2,24\n");
}

TEST(the_optimizer_is_in_no_layer)
{
    /* The first layer's backward pass is shorter, since its input needs no gradient. */
    write_sequence("run",
                   BLOCK BLOCK BLOCK "loss " BACKWARD BACKWARD "mlp_dgrad attention_bwd adam", 2);
    assert_string_equal(column_of("run", "layer", "step = 0 and name in ('attention_bwd', 'adam')"),
                        "2 1 0 - ");
}

/* A module of 10 µs for each number, and after them other work. */
static const char *layers_of_modules(const char *numbers, double other_time)
{
    Spans spans = {0};
    int count = 0;
    for (; numbers[count]; count++) {
        double at = 10 * count;
        ARRAY_PUSH(spans,
                   FRAME(kept(format_text("nn.Module: Block_%c", numbers[count])), at, at + 5));
        ARRAY_PUSH(spans, LAUNCH(at + 1, at + 2, count + 1));
        ARRAY_PUSH(spans, KERNEL(kept(format_text("gemm%d", count)), at + 2, at + 12, count + 1));
    }
    ARRAY_PUSH(spans, KERNEL("other", 100, 100 + other_time));
    save("run", &spans);
    return column_of("run", "layer", "name != 'other'");
}

TEST(modules_are_layers_if_they_hold_a_fifth_of_the_work)
{
    assert_string_equal(layers_of_modules("456", 120), "4 5 6 ");
    assert_string_equal(layers_of_modules("456", 121), "- - - ");
    assert_string_equal(layers_of_modules("013", 1), "0 1 2 ");
}

/* Six times a block that attends so often, and perhaps copies a result to the host. */
static const char *steps_of_blocks(int attentions, bool reads_result)
{
    Spans spans = {0};
    double at = 0;
    for (int block = 0; block < 6; block++) {
        for (int i = 0; i < attentions; i++, at += 20) {
            ARRAY_PUSH(spans, KERNEL("rms_norm", at, at + 10));
            ARRAY_PUSH(spans, KERNEL("attention", at + 10, at + 20));
        }
        ARRAY_PUSH(spans, KERNEL("gemm", at, at + 10));
        ARRAY_PUSH(spans, KERNEL("argmax", at + 10, at + 19));
        if (reads_result)
            ARRAY_PUSH(spans, (Span){"gpu_memcpy", "Memcpy DtoH", 0, 7, at + 19, at + 20});
        at += 20;
    }
    save("run", &spans);
    return view_rows("run", "step", "step");
}

TEST(a_block_that_attends_twice_and_hands_in_a_result_is_a_step)
{
    assert_string_equal(steps_of_blocks(2, true), "0\n1\n2\n3\n4\n5\n");
    assert_string_equal(steps_of_blocks(2, false), "");
    assert_string_equal(steps_of_blocks(1, true), "");
}

RUN_TESTS(T(a_capture_gives_replayed_kernels_their_context),
          T(captures_are_found_in_the_file_and_beside_it),
          T(a_capture_that_may_be_wrong_names_nothing),
          T(pieces_are_matched_in_the_order_of_their_capture),
          T(a_slice_of_a_replay_works_with_the_same_capture), T(utilization_is_of_the_whole_step),
          T(stages_are_judged_apart), T(layers_are_found_by_kernels),
          T(the_layers_of_a_lone_step_are_no_steps), T(backward_work_belongs_to_its_forward_module),
          T(layers_are_found_in_every_step_of_a_long_run), T(another_batch_has_other_tokens),
          T(the_optimizer_is_in_no_layer), T(modules_are_layers_if_they_hold_a_fifth_of_the_work),
          T(a_block_that_attends_twice_and_hands_in_a_result_is_a_step))
