/* Reading and writing whole buffers, paths, and scratch files. */
#ifndef GPUSCOPE_IO_FILE_H
#define GPUSCOPE_IO_FILE_H

#include <sys/types.h>

#include "gpuscope/base/error.h"

/* Reads until `size` bytes or the end of the file. Returns the count, or -1 with errno set. */
ssize_t file_read_at(int descriptor, void *bytes, size_t size, int64_t offset);
/* False with errno set. */
bool file_write_all(int descriptor, const void *bytes, size_t size);
/* The part of the path after its last slash, ignoring slashes at the end, is copied to `out`. */
void file_base_name(Buffer *out, const char *path);
/* A new text, without links or dots in its folder as far as that exists. */
char *file_absolute_path(const char *path);
/* Adds the paths in a directory, but for hidden ones, in the order of compare_naturally(). */
bool file_list_directory(const char *path, Messages *paths, Error *error);
/* Numbers compare by value, so that rank10 follows rank9. */
int compare_naturally(const char *first, const char *second);

/* $TMPDIR, or /tmp. */
const char *file_scratch_directory(void);
/* A file there that has no name and vanishes when closed. Returns its descriptor, or -1. */
int file_open_scratch(Error *error);

/* Whether the path leads to a file of this type: S_IFREG or S_IFDIR. */
bool file_has_type(const char *path, mode_t type);

/* Whether the path names a file that is no older than the one it was made from. */
bool file_is_up_to_date(const char *path, const char *origin);

#endif
