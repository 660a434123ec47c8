/* Small PyTorch traces, written a span a line, for tests whose values are worked out by hand.
 * Times are microseconds; the file has them 1,000 later, so that none is 0. */
#ifndef GPUSCOPE_TESTS_SUPPORT_SPANS_H
#define GPUSCOPE_TESTS_SUPPORT_SPANS_H

#include "gpuscope/base/array.h"

typedef struct {
    const char *category, *name;
    int pid, lane; /* the process and thread, or the GPU and stream */
    double start, end;
    int launch;            /* joins work to its call; 0 for none */
    const char *arguments; /* more members of "args", with ' for "; or NULL */
} Span;

enum { HOST_PID = 90, MAIN_THREAD = 90, OTHER_THREAD = 91 };

#define RANGE(name, ...) ((Span){"user_annotation", name, HOST_PID, MAIN_THREAD, __VA_ARGS__})
#define OPERATOR(name, ...) ((Span){"cpu_op", name, HOST_PID, MAIN_THREAD, __VA_ARGS__})
#define FRAME(name, ...) ((Span){"python_function", name, HOST_PID, MAIN_THREAD, __VA_ARGS__})
#define CALL(name, ...) ((Span){"cuda_runtime", name, HOST_PID, MAIN_THREAD, __VA_ARGS__})
#define LAUNCH(...) CALL("cudaLaunchKernel", __VA_ARGS__)
#define SYNCHRONIZE(...) CALL("cudaDeviceSynchronize", __VA_ARGS__)
#define ELSEWHERE(category, name, ...) ((Span){category, name, HOST_PID, OTHER_THREAD, __VA_ARGS__})
#define OTHER_LAUNCH(...) ELSEWHERE("cuda_runtime", "cudaLaunchKernel", __VA_ARGS__)
#define KERNEL_ON(gpu, stream, name, ...) ((Span){"kernel", name, gpu, stream, __VA_ARGS__})
#define KERNEL(name, ...) KERNEL_ON(0, 7, name, __VA_ARGS__)

#define LOADER "enumerate(DataLoader)#next"
/* Members of the top level. */
#define H100 "'deviceProperties': [{'id': 0, 'name': 'NVIDIA H100 80GB HBM3', 'numSms': 132}],"
#define EPOCH "'baseTimeNanoseconds': 1767225600000000000,"

/* The arguments of a collective on `count` floats among `size` ranks. */
#define MESSAGE(name, count, size)                                                                 \
    "'Collective name': '" name "', 'In msg nelems': " #count                                      \
    ", 'dtype': 'Float', 'Group size': " #size ", 'Process Group Name': '0'"

/* `members` go at the top level, each with its comma and with ' for ". */
void write_spans(const char *path, const char *members, const Span *spans, size_t count);

#define WRITE_SPANS(path, members, ...)                                                            \
    write_spans(path, members, (const Span[]){__VA_ARGS__},                                        \
                sizeof((const Span[]){__VA_ARGS__}) / sizeof(Span))

#endif
