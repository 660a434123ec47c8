/* Runs of repeated steps, and what the overview makes of them. */
#ifndef GPUSCOPE_TESTS_SUPPORT_OVERVIEW_H
#define GPUSCOPE_TESTS_SUPPORT_OVERVIEW_H

#include "spans.h"

/* A kernel that starts at once, and that the host waits for. */
#define AWAITED(name, start, end)                                                                  \
    LAUNCH(start, start, 1), KERNEL(name, start, end, 1), SYNCHRONIZE(start, end)

/* The spans' times and launches count from the start of each step. */
void add_steps(int count, double length, const Span *spans, size_t span_count);
#define STEPS(count, length, ...)                                                                  \
    add_steps(count, length, (const Span[]){__VA_ARGS__},                                          \
              sizeof((const Span[]){__VA_ARGS__}) / sizeof(Span))
/* Writes the steps that were added, and forgets them. */
void write_steps(const char *path, const char *members);

/* The overview's rows of one type. Commas within a value become semicolons. */
const char *rows_of(const char *path, const char *type, const char *columns);
/* Of each finding, "name,gain_ns,gain_basis,what_if"; and its words. */
const char *gains(const char *path);
const char *words(const char *path);
/* The title, and what it advises as "problem|gain|words|further findings". */
const char *headline_of(const char *path);

#endif
