/* What the fuzzer feeds, and what the tests replay its findings through. */
#ifndef GPUSCOPE_TESTS_FUZZ_TARGETS_H
#define GPUSCOPE_TESTS_FUZZ_TARGETS_H

#include <stddef.h>
#include <stdint.h>

/* The targets are "json", "database", "filter", "time" and "names". Aborts on any other. */
void fuzz_target(const char *target, const uint8_t *bytes, size_t size);

#endif
