/* Fills the buffer of a window. */
#include "gpuscope/io/window.h"
#include "gpuscope/base/json.h"
#include "gpuscope/io/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_BYTES = 128 << 10 };

Window window_start(const Contents *contents, Progress *progress)
{
    return (Window){
        .descriptor = contents->descriptor, .size = contents->size, .progress = progress};
}

void window_free(Window *window)
{
    memory_free(window->bytes);
    window->bytes = NULL;
}

void window_fill(Window *window, int64_t offset, size_t wanted)
{
    size_t left = (size_t)MAX(window->size - offset, 0);
    size_t size = MIN(MIN(wanted, MOST_WINDOW_BYTES) + USUAL_BYTES, left);
    if (!window->bytes || size > window->capacity) {
        memory_free(window->bytes);
        window->bytes = memory_allocate(size + JSON_PADDING, 1);
        window->capacity = size;
    }
    ssize_t count = progress_cancelled(window->progress)
                        ? 0
                        : file_read_at(window->descriptor, window->bytes, size, offset);
    if (count < 0)
        window->failure = errno;
    window->offset = offset;
    window->length = (size_t)MAX(count, 0);
    memset(window->bytes + window->length, 0, JSON_PADDING);

    int64_t fresh = MIN((int64_t)window->length, window->size - window->reported);
    progress_advance(window->progress, (uint64_t)fresh);
    window->reported += fresh;
}

void window_hand_over(Window *window, Window *keeper)
{
    Window spare = *keeper;
    *keeper = *window;
    window->bytes = spare.bytes;
    window->capacity = spare.capacity;
    window->length = 0;
}

bool window_check(const Window *window, Error *error)
{
    if (progress_cancelled(window->progress))
        return FAIL(error, "cancelled");
    return !window->failure || FAIL(error, "cannot read: %s; check the disk or copy the file again",
                                    strerror(window->failure));
}
