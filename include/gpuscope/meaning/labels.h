/* What things are called on the screen. */
#ifndef GPUSCOPE_MEANING_LABELS_H
#define GPUSCOPE_MEANING_LABELS_H

#include "gpuscope/meaning/catalog.h"

/* What GPUs, processes, tracks and events are called on the screen. All append to `out`. */

/* "GPU", or "TPU" in a trace of those. */
const char *trace_device_noun(const Trace *trace);

/* Such as "r1 GPU 3", "stream 7", "r1 host". Ranks and pids appear only where there are several. */
void trace_add_gpu_label(Buffer *out, const Trace *trace, const Gpu *gpu);
void trace_add_process_label(Buffer *out, const Trace *trace, const Process *process);
void trace_add_track_label(Buffer *out, const Trace *trace, const Track *track);
/* "GPU 0 memory", "r1 host pinned memory". */
ShortText pool_label(const Trace *trace, const Pool *pool);
/* Where a track is: "r1 GPU 3 · stream 7". */
void trace_add_place(Buffer *out, const Trace *trace, const Track *track);
/* "PyTorch", or "PARTIAL · PyTorch". */
void catalog_add_producer(Buffer *out, const Catalog *catalog);
/* " · 2 of 128 ranks", or nothing for a run of one. */
void trace_add_ranks(Buffer *out, const Trace *trace);
/* "PyTorch · 2 of 128 ranks · 1.240 s · 9,487 events". */
void catalog_add_headline(Buffer *out, const Catalog *catalog);

/* The date of the trace's time zero in UTC, in a format of strftime(); "" if the file has none. */
ShortText source_start_date(const Source *source, const char *format);

/* Adds the name without return type, namespaces, template and call arguments, but with what tells
 * it from its kin: the functor of an elementwise kernel, the tile of a GEMM.
 * Only the names of kernels are C++; others keep their form. */
void short_name(Buffer *out, const char *name, Kind kind);

/* A sampled function with its class or namespace, and without arguments: "Dispatcher::call". */
void function_short_name(Buffer *out, const char *name);

/* The key of --by short, which scripts rely on: a kernel's function, with its functor. */
void template_name(Buffer *out, const char *name, Kind kind);

/* A range's name less the number that counts its occurrences: "step 7" is "step ". */
Text unnumbered_name(Text name);
/* The same with an N for the number: "step N". */
void add_unnumbered_name(Buffer *out, const char *name);

/* The sentence for a trace in which no GPU work was found. */
const char *trace_lack_of_work(const Trace *trace);

/* What people see of an event's name: a kernel's label, or else its short name. */
void catalog_add_label(Buffer *out, const Catalog *catalog, EventId event);

/* Kernels' names as a person would write them. */

/* What it computes, and in brackets the generic kernel that runs that: "mul (elementwise)". */
void kernel_add_name(Buffer *out, const char *whole);

/* Adds a label for each of these distinct names. Where two would read alike, the type, the variant
 * or the tile that tells them apart is added, and failing that a number. */
void kernel_labels_make(Messages *labels, const char *const *names, size_t count);

#endif
