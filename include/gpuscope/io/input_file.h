/* A file that is being read. It stays open and is read by position, so a pipe is first copied to a
 * scratch file. Error messages here do not name the file, unless they say so. */
#ifndef GPUSCOPE_IO_INPUT_FILE_H
#define GPUSCOPE_IO_INPUT_FILE_H

#include <sys/stat.h>

#include "gpuscope/io/stream.h"

typedef struct {
    char *path;           /* as the user gave it; "stdin" for standard input */
    Contents contents;    /* of the file itself, or of a scratch copy; the descriptor is owned */
    int log_descriptor;   /* a side file of writes that are pending, or -1 */
    struct stat original; /* of the file named */
    struct stat opened, opened_log; /* of the two descriptors, to notice a change */
    bool is_copy;
    bool has_unread_bytes; /* after the end of its database or its compressed data */
} InputFile;

/* The path "-" is standard input. Whatever the result, end with input_file_close(). */
bool input_file_open(InputFile *file, const char *path, Progress *progress, Error *error);
/* The same for an open file, of which it takes a duplicate. */
bool input_file_adopt(InputFile *file, int descriptor, Progress *progress, Error *error);
void input_file_close(InputFile *file);

/* Replaces compressed contents with an unpacked scratch copy, for readers that seek a lot. */
bool input_file_unpack(InputFile *file, Progress *progress, Error *error);
/* The same for any contents, but only so many of their first bytes. */
bool input_file_keep_beginning(InputFile *file, size_t size, Error *error);
/* Replaces the contents with a scratch copy of several text files' contents, one after another. */
bool input_file_join(InputFile *file, InputFile *const *parts, size_t count, Progress *progress,
                     Error *error);

/* Replaces the contents with those of a scratch file, whose descriptor it takes over. */
void input_file_replace(InputFile *file, int descriptor);
/* Opens the file's real path plus `suffix`, if that exists and holds anything. Else -1. */
int input_file_open_beside(const InputFile *file, const char *suffix, struct stat *status);

/* The size of its contents once unpacked; a guess if they are compressed. */
int64_t input_file_likely_size(const InputFile *file);
/* Fails, naming the file, if what is being read has changed since it was opened. */
bool input_file_check_unchanged(const InputFile *file, Error *error);
/* The same message, always. */
bool input_file_fail_changed(const InputFile *file, Error *error);
/* Whether both were opened on one file, as it was at one time. */
bool input_file_is_same(const InputFile *first, const InputFile *second);
/* Moves all that is open to a closed description of the same file. */
void input_file_take(InputFile *closed, InputFile *open);
/* Whether the path still names the file that was opened, as it was then. */
bool input_file_is_still_at_path(const InputFile *file);

#endif
