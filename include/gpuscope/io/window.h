/* Reads a file that is not compressed at any offset, through one buffer. */
#ifndef GPUSCOPE_IO_WINDOW_H
#define GPUSCOPE_IO_WINDOW_H

#include "gpuscope/io/stream.h"

/* No single piece of a file is held in memory if it is longer than this. */
enum { MOST_WINDOW_BYTES = 64 << 20 };

typedef struct {
    int descriptor;     /* borrowed */
    int64_t size;       /* of the file */
    Progress *progress; /* advanced by what it reads, up to the size; may be NULL */
    char *bytes;
    size_t length, capacity;
    int64_t offset;   /* of the bytes */
    int64_t reported; /* to the progress */
    int failure;      /* an errno */
} Window;

Window window_start(const Contents *contents, Progress *progress);
void window_free(Window *window);

/* The slow half of window_read(). */
void window_fill(Window *window, int64_t offset, size_t wanted);

/* At least `wanted` bytes from `offset` on, unless the file ends, reading fails or the work is
 * cancelled. There may be more. They last until the next call, and are padded as json.h asks. */
static inline Text window_read(Window *window, int64_t offset, size_t wanted)
{
    int64_t end = window->offset + (int64_t)window->length;
    if (!window->bytes || offset < window->offset || offset > end ||
        ((size_t)(end - offset) < wanted && end < window->size))
        window_fill(window, offset, wanted);
    size_t skipped = (size_t)(offset - window->offset);
    return (Text){window->bytes + skipped, window->length - skipped};
}

/* Lets what was read last outlive the next read, by exchanging buffers with a window that is not
 * read through. That may be all zeros at first. */
void window_hand_over(Window *window, Window *keeper);

/* False if reading has failed or was cancelled, so that an early end is not the file's. */
bool window_check(const Window *window, Error *error);

#endif
