/* Output that appears whole or not at all. */
#ifndef GPUSCOPE_IO_OUTPUT_H
#define GPUSCOPE_IO_OUTPUT_H

#include "gpuscope/io/file.h"

/* A file being written beside its destination. The path "-" is standard output. */
typedef struct {
    int descriptor; /* for reading and writing; -1 once finished */
    char *path, *temporary_path;
    bool may_replace;
} Output;

/* `mode` is narrowed by the umask, and by the mode of a file being replaced.
 * Whatever the result, end with output_close(). */
bool output_open(Output *output, const char *path, mode_t mode, bool may_replace, Error *error);
/* Brings the bytes to the disk and closes the descriptor. The destination is still untouched. */
bool output_finish(Output *output, Error *error);
/* Gives a finished file its name. */
bool output_commit(Output *output, Error *error);
/* Removes the file unless it was committed. */
void output_close(Output *output);
/* Explains a failed write, from its errno. Always false. */
bool output_fail(const Output *output, int number, Error *error);

#endif
