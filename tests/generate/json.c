/* Writes a simulated run in each dialect of Chrome JSON; gzipped if the name ends in .gz. */
#include <inttypes.h>
#include <stdio.h>
#include <zlib.h>

#include "generate.h"
#include "gpuscope/base/array.h"
#include "gpuscope/base/memory.h"

typedef struct {
    gzFile out;
    int rank;
    int64_t allocated;
} File;

static File *create(const char *path, int rank)
{
    File *file = memory_zeroed(1, sizeof *file);
    file->out = gzopen(path, text_ends(text_of(path), ".gz") ? "wb1" : "wT");
    file->rank = rank;
    if (file->out)
        return file;
    perror(path);
    exit(1);
}

static void close_file(void *writer)
{
    File *file = writer;
    gzputs(file->out, "{}\n]}\n");
    gzclose(file->out);
    free(file);
}

/* Leaves the arguments open. */
static void begin_span(const File *file, const Simulated *event, const char *category,
                       const char *name, int64_t pid, const char *tid, int64_t base)
{
    gzprintf(file->out,
             "{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %" PRId64
             ", \"tid\": %s, \"ts\": %" PRId64 ", \"dur\": %" PRId64 ", \"args\": {",
             category, name, pid, tid, (base + event->start) / MICROSECOND,
             (event->end - event->start) / MICROSECOND);
}

static void name_lane(const File *file, const char *what, int64_t pid, int64_t tid,
                      const char *name)
{
    gzprintf(file->out,
             "{\"ph\": \"M\", \"name\": \"%s_name\", \"pid\": %" PRId64 ", \"tid\": %" PRId64
             ", \"args\": {\"name\": \"%s\"}},\n",
             what, pid, tid, name);
}

static void *open_pytorch(const char *path, const Run *run, int rank)
{
    File *file = create(path, rank);
    gzprintf(file->out,
             "{\"schemaVersion\": 1, \"env\": \"" SECRET
             "\", \"deviceProperties\": [{\"id\": %d, \"name\": \"Generated A100\"}],\n"
             "\"distributedInfo\": {\"backend\": \"nccl\", \"rank\": %d, \"world_size\": %d}, "
             "\"baseTimeNanoseconds\": %" PRId64 ",\n\"traceEvents\": [\n",
             rank % 8, rank, run->gpus, RUN_EPOCH);
    name_lane(file, "thread", FIRST_PID + rank, AUTOGRAD_THREAD + rank, "thread (pt_autograd_0)");
    return file;
}

/* Forward operators allocate their outputs, and the backward pass frees them. */
static void add_allocation(File *file, const Simulated *event)
{
    int64_t bytes = (event->lane < AUTOGRAD_THREAD ? 1 : -1) * (INT64_C(32) << 20);
    if (strstr(event->name, "adam"))
        return;
    file->allocated += bytes;
    gzprintf(file->out,
             "{\"ph\": \"i\", \"cat\": \"cpu_instant_event\", \"name\": \"[memory]\", \"pid\": %d, "
             "\"tid\": %" PRId64 ", \"ts\": %" PRId64
             ", \"args\": {\"Device Type\": 1, \"Device Id\": %d, "
             "\"Bytes\": %" PRId64 ", \"Total Allocated\": %" PRId64
             ", \"Total Reserved\": 2147483648}},\n",
             FIRST_PID + file->rank, event->lane, event->start / MICROSECOND + 2, file->rank % 8,
             bytes, file->allocated);
}

static void emit_pytorch(void *writer, const Simulated *event)
{
    static const char *const categories[KIND_COUNT] = {
        "kernel", "gpu_memcpy",      [KIND_API] = "cuda_runtime",
        "cpu_op", "user_annotation", "python_function"};
    File *file = writer;
    bool is_work = kind_is_work(event->kind);
    int64_t pid = is_work ? event->rank % 8 : FIRST_PID + event->rank;
    Text step = text_after(text_of(event->name), "step ");
    begin_span(file, event, categories[event->kind],
               step.bytes ? format_text("ProfilerStep#%s", step.bytes).text : event->name, pid,
               format_text("%" PRId64, event->lane).text, 0);
    if (event->correlation)
        gzprintf(file->out, "\"correlation\": %" PRId64, event->correlation);
    if (is_work)
        gzprintf(file->out, ", \"device\": %" PRId64 ", \"stream\": %" PRId64, pid, event->lane);
    if (event->grid)
        gzprintf(file->out,
                 ", \"registers per thread\": 128, \"shared memory\": 49152, \"grid\": [%d, 1, 1], "
                 "\"block\": [256, 1, 1]",
                 event->grid);
    if (event->bytes)
        gzprintf(file->out,
                 event->grid ? ", \"In msg nelems\": %" PRId64
                               ", \"dtype\": \"Byte\", \"Process Group Name\": \"0\""
                             : ", \"bytes\": %" PRId64,
                 event->bytes);
    if (event->shapes)
        gzprintf(file->out, "\"Input Dims\": %s, \"Input type\": %s", event->shapes, event->types);
    gzputs(file->out, "}},\n");
    if (event->shapes)
        add_allocation(file, event);
    if (event->correlation && !strstr(event->name, "Synchronize"))
        gzprintf(file->out,
                 "{\"ph\": \"%s\", \"id\": %" PRId64 ", \"pid\": %" PRId64 ", \"tid\": %" PRId64
                 ", \"ts\": %" PRId64 ", \"cat\": \"ac2g\", \"name\": \"ac2g\"},\n",
                 is_work ? "f\", \"bp\": \"e" : "s", event->correlation, pid, event->lane,
                 event->start / MICROSECOND);
}

static void *open_paddle(const char *path, const Run *run, int rank)
{
    (void)run;
    File *file = create(path, rank);
    gzputs(file->out, "{\"schemaVersion\": \"1.0.1\", \"span_indx\": \"0\", \"traceEvents\": [\n");
    return file;
}

static void emit_paddle(void *writer, const Simulated *event)
{
    static const char *const categories[KIND_COUNT] = {
        "Kernel", "Memcpy", [KIND_API] = "CudaRuntime", "Operator"};
    static const char *const phases[][2] = {{"data", "Dataloader"},
                                            {"forward", "Forward"},
                                            {"backward", "Backward"},
                                            {"optimizer", "Optimization"},
                                            {"step", "ProfileStep"}};
    const File *file = writer;
    const char *category = categories[event->kind];
    for (size_t i = 0; i < COUNT_OF(phases) && event->kind == KIND_RANGE; i++)
        if (text_starts(text_of(event->name), phases[i][0]))
            category = phases[i][1];
    if (!category)
        return;
    Buffer name = {0};
    Text step = text_after(text_of(event->name), "step ");
    buffer_printf(&name, "%s%s[%.3f us]", step.bytes ? "ProfileStep#" : "",
                  step.bytes ? step.bytes : event->name,
                  ratio(event->end - event->start, MICROSECOND));
    bool is_work = kind_is_work(event->kind);
    ShortText tid = format_text(is_work ? "%" PRId64 "%.0s" : "\"%" PRId64 "(%s)\"", event->lane,
                                event->kind == KIND_RANGE ? "Python" : "C++");
    begin_span(file, event, category, name.bytes, is_work ? event->rank : FIRST_PID, tid.text,
               RUN_EPOCH);
    gzprintf(file->out, "\"correlation id\": %" PRId64 "}},\n", event->correlation);
    buffer_free(&name);
}

enum { PID_HOST = 1, PID_ALL, PID_MEMCPY, PID_STREAMS };

static void *open_tensorflow1(const char *path, const Run *run, int rank)
{
    static const int streams[] = {COMPUTE_STREAM, COMM_STREAM, COPY_STREAM};
    (void)run;
    File *file = create(path, rank);
    gzputs(file->out, "{\"traceEvents\": [\n");
    name_lane(file, "process", PID_HOST, 0,
              format_text("/job:localhost/replica:0/task:0/device:GPU:%d Compute", rank).text);
    name_lane(file, "process", PID_ALL, 0,
              format_text("/device:GPU:%d/stream:all Compute", rank).text);
    name_lane(file, "process", PID_MEMCPY, 0,
              format_text("/device:GPU:%d/memcpy Compute", rank).text);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        name_lane(file, "process", PID_STREAMS + streams[i], 0,
                  format_text("/device:GPU:%d/stream:%d Compute", rank, streams[i]).text);
    return file;
}

static void emit_tensorflow1(void *writer, const Simulated *event)
{
    const File *file = writer;
    const int64_t pids[] = {event->kind == KIND_API ? PID_HOST : PID_STREAMS + event->lane,
                            event->kind == KIND_KERNEL ? PID_ALL : PID_MEMCPY};
    for (int i = 0; i < (event->correlation != 0) + kind_is_work(event->kind); i++) {
        begin_span(file, event, "Op", event->name, pids[i], "0", RUN_EPOCH);
        gzprintf(file->out, "\"name\": \"node_%" PRId64 "\"}},\n", event->correlation);
    }
}

static void *open_tensorflow2(const char *path, const Run *run, int rank)
{
    (void)run;
    File *file = create(path, rank);
    gzputs(file->out, "{\"metadata\": {\"highres-ticks\": true}, \"traceEvents\": [\n");
    return file;
}

static void emit_tensorflow2(void *writer, const Simulated *event)
{
    const File *file = writer;
    Text step = text_after(text_of(event->name), "step ");
    if (event->kind == KIND_PYTHON)
        return;
    begin_span(file, event, "", step.bytes ? "train" : event->name,
               kind_is_work(event->kind) ? 1 : 501, format_text("%" PRId64, event->lane).text, 0);
    if (step.bytes)
        gzprintf(file->out, "\"step_num\": \"%s\"", step.bytes);
    if (event->shapes)
        gzprintf(file->out, "\"long_name\": \"%s\"", event->name);
    if (event->correlation)
        gzprintf(file->out, "\"correlation_id\": \"%" PRId64 "\"", event->correlation);
    if (event->kind == KIND_MEMCPY)
        gzprintf(file->out, ", \"memcpy_details\": \"size:%" PRId64 " dest:0 async:1\"",
                 event->bytes);
    gzputs(file->out, "}},\n");
}

/* The names come last, as they may in real files. */
static void close_tensorflow2(void *writer)
{
    static const int streams[] = {COMPUTE_STREAM, COMM_STREAM, COPY_STREAM};
    const File *file = writer;
    name_lane(file, "process", 1, 0, format_text("/device:GPU:%d", file->rank).text);
    name_lane(file, "process", 501, 0, "/host:CPU");
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        name_lane(file, "thread", 1, streams[i],
                  format_text("Stream #%d(Compute)", streams[i]).text);
    close_file(writer);
}

const Writer pytorch_writer = {"pytorch", ".json", false, open_pytorch, emit_pytorch, close_file};
const Writer paddle_writer = {"paddle", ".json", false, open_paddle, emit_paddle, close_file};
const Writer tensorflow1_writer = {"tensorflow1",    ".timeline.json", false,
                                   open_tensorflow1, emit_tensorflow1, close_file};
const Writer tensorflow2_writer = {"tensorflow2",    ".json.gz",       false,
                                   open_tensorflow2, emit_tensorflow2, close_tensorflow2};

static void emit_launch(File *file, int64_t index, int64_t at, int64_t duration, int64_t stream)
{
    emit_pytorch(file, &(Simulated){KIND_API, "cudaLaunchKernel", at, at + MICROSECOND, 0,
                                    FIRST_PID, .correlation = index + 1});
    emit_pytorch(file, &(Simulated){KIND_KERNEL, "kernel", at + 2 * MICROSECOND,
                                    at + 2 * MICROSECOND + duration, 0, stream,
                                    .correlation = index + 1});
}

static void emit_range(File *file, const char *name, int64_t start, int64_t end)
{
    emit_pytorch(file, &(Simulated){KIND_RANGE, name, start, end, 0, .lane = FIRST_PID});
}

/* A graph of 50 layers is captured once, and then replayed in each step. */
static void emit_replays(File *file, int steps)
{
    enum { NODES = 400, NODES_OF_LAYER = 8, STEP = 10 * MICROSECOND * (NODES + 2) };
    for (int64_t node = -1; node <= NODES; node++) {
        int64_t at = 10 * (node + 1) * MICROSECOND;
        const char *call = node < 0       ? "cudaStreamBeginCapture"
                           : node < NODES ? "cudaLaunchKernel"
                                          : "cudaStreamEndCapture";
        emit_pytorch(
            file, &(Simulated){KIND_OP, "aten::add", at, at + 5 * MICROSECOND, .lane = FIRST_PID});
        emit_pytorch(file, &(Simulated){KIND_API, call, at + MICROSECOND, at + 2 * MICROSECOND,
                                        .lane = FIRST_PID});
    }
    for (int64_t step = 1; step <= steps; step++) {
        int64_t at = step * STEP;
        emit_range(file, format_text("step %" PRId64, step).text, at, at + STEP);
        emit_pytorch(file, &(Simulated){KIND_API, "cudaGraphLaunch", at, at + MICROSECOND,
                                        .lane = FIRST_PID, .correlation = step});
        for (int64_t node = 1; node <= NODES; node++)
            emit_pytorch(file, &(Simulated){KIND_KERNEL,
                                            format_text("add_%" PRId64, node % NODES_OF_LAYER).text,
                                            at + 10 * node * MICROSECOND,
                                            at + 10 * (node + 1) * MICROSECOND,
                                            .lane = COMPUTE_STREAM, .correlation = step});
    }
}

bool generate_shape(const char *shape, const char *path, int count)
{
    enum { DEPTH = 1000, STREAMS = 10000 };
    Text name = text_of(shape);
    if (!text_is(name, "streams") && !text_is(name, "names") && !text_is(name, "deep") &&
        !text_is(name, "spanning") && !text_is(name, "overlapping") && !text_is(name, "requests") &&
        !text_is(name, "frames") && !text_is(name, "replays"))
        return false;
    File *file = open_pytorch(path, &(Run){.gpus = 1}, 0);
    if (text_is(name, "replays")) {
        emit_replays(file, count);
        close_file(file);
        return true;
    }
    int64_t first = (DEPTH + count + 1) * MICROSECOND;
    int64_t length = 10 * MICROSECOND * count;
    for (int64_t i = 0; i < (text_is(name, "frames") ? count
                             : text_is(name, "deep") ? DEPTH
                                                     : 0);
         i++)
        emit_range(file, format_text("level%" PRId64, i).text, first - i * MICROSECOND,
                   first + length + i * MICROSECOND);
    if (text_is(name, "spanning"))
        emit_launch(file, count, MICROSECOND, length, COMPUTE_STREAM);
    for (int64_t i = 0; i < count; i++) {
        int64_t at = first + (10 * i + 1) * MICROSECOND;
        emit_launch(file, i, at, text_is(name, "overlapping") ? length : 5 * MICROSECOND,
                    text_is(name, "streams") ? i % STREAMS : COMPUTE_STREAM);
        if (text_is(name, "names"))
            emit_range(file, format_text("request_%" PRId64, i).text, at - MICROSECOND,
                       at + 3 * MICROSECOND);
        /* A tenth of a server's requests are open at once. */
        if (text_is(name, "requests"))
            emit_range(file, "request", at - MICROSECOND, at + length / 10);
        if (text_is(name, "overlapping"))
            emit_range(file, "request", at - MICROSECOND, at + length);
    }
    close_file(file);
    return true;
}
