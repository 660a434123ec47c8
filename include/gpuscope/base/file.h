/* Reading and writing whole buffers, scratch files, and output that appears whole or not at all. */
#ifndef GPUSCOPE_BASE_FILE_H
#define GPUSCOPE_BASE_FILE_H

#include <sys/types.h>

#include "gpuscope/base/error.h"

/* Reads until `size` bytes or the end of the file. Returns the count, or -1 with errno set. */
ssize_t file_read_at(int descriptor, void *bytes, size_t size, int64_t offset);
/* False with errno set. */
bool file_write_all(int descriptor, const void *bytes, size_t size);
/* The part of the path after its last slash, ignoring slashes at the end, is copied to `out`. */
void file_base_name(Buffer *out, const char *path);
/* $TMPDIR, or /tmp. */
const char *file_scratch_directory(void);
/* A file there that has no name and vanishes when closed. Returns its descriptor, or -1. */
int file_open_scratch(Error *error);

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
