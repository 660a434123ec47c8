/* Writes a report of Nsight Systems, event by event, for tests that need more than a simulated run.
 * Open and close it with `report_writer`. */
#ifndef GPUSCOPE_TESTS_GENERATE_REPORT_H
#define GPUSCOPE_TESTS_GENERATE_REPORT_H

#include "generate.h"
#include "gpuscope/base/wire.h"

/* Adds pairs of a field's number and its value to a message. */
#define ADD_FIELDS(message, ...)                                                                   \
    add_fields(message, (const int64_t[]){__VA_ARGS__},                                            \
               sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))
void add_fields(Buffer *message, const int64_t *pairs, size_t count);

int64_t written_global_id(int rank, int64_t thread);
int64_t written_string(void *writer, const char *text);
/* Empties the payload. */
void written_add_event(void *writer, uint32_t variant, Buffer *payload);
void written_set_version(void *writer, const char *version);

#endif
