/* The tables of Nsight Systems that say what threads were doing apart from their events. */
#ifndef GPUSCOPE_FORMATS_SQLITE_PRODUCERS_NSYS_SAMPLES_H
#define GPUSCOPE_FORMATS_SQLITE_PRODUCERS_NSYS_SAMPLES_H

#include "nsys_session.h"

/* Frames beyond this are the outermost, and are left out. */
enum { DEEPEST_STACK = 1024 };

/* Finds when and on which thread each sample was taken, before its stack is read. */
void samples_read_times(NsysSession *session, const Load *load, const Database *database);

void samples_read_native_frame(Scan *scan, const Cells *cells);
void samples_read_python_frame(Scan *scan, const Cells *cells);
void samples_finish_stacks(Scan *scan);
void samples_read_switch(Scan *scan, const Cells *cells);

#define STACK_TABLE(name, reader, ...)                                                             \
    {                                                                                              \
        name, 0,                                                                                   \
            {[CELL_KEY] = "id",                                                                    \
             [CELL_NAME] = "symbol",                                                               \
             [CELL_FROM] = "module",                                                               \
             [CELL_VALUE] = "stackDepth",                                                          \
             __VA_ARGS__},                                                                         \
            reader, .finish = samples_finish_stacks, .need = NEED_SAMPLES,                         \
                    .overrun = DEEPEST_STACK                                                       \
    }

#define SAMPLE_TABLES                                                                              \
    STACK_TABLE("SAMPLING_CALLCHAINS", samples_read_native_frame, [CELL_TYPE] = "unresolved"),     \
        STACK_TABLE("PYTHON_CALLCHAINS", samples_read_python_frame, [CELL_TO] = "line"),           \
    {                                                                                              \
        "SCHED_EVENTS", 0,                                                                         \
            {[CELL_START] = "start",                                                               \
             [CELL_THREAD] = "globalTid",                                                          \
             [CELL_VALUE] = "isSchedIn",                                                           \
             [CELL_TYPE] = "threadState"},                                                         \
            samples_read_switch, .need = NEED_SAMPLES                                              \
    }

#endif
