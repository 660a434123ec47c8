/* Finds each process's main thread, and the threads that run the backward pass for it. */
#ifndef GPUSCOPE_MEANING_THREADS_H
#define GPUSCOPE_MEANING_THREADS_H

#include "gpuscope/trace/trace.h"

/* Fills in a track or NO_TRACK for each process, and sets a bit for each autograd thread's track.
 */
void threads_find(const Trace *trace, const uint64_t *autograd_names, uint32_t *main_threads,
                  uint64_t *autograd_threads);

#endif
