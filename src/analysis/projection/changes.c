/* Reads the changes that name a GPU or a batch size. */
#include "projection.h"

enum { LARGEST_BATCH = 1 << 30 };

bool change_is_projection(const char *text)
{
    return text_starts(text_of(text), GPU_CHANGE) || text_starts(text_of(text), BATCH_CHANGE);
}

static bool read_size(Text text, int64_t *size)
{
    return text.length && text_integer(text, size) == text.length && *size > 0 &&
           *size <= LARGEST_BATCH;
}

bool projection_read(Projection *projection, const char *text, Error *error)
{
    if (text_starts(text_of(text), GPU_CHANGE)) {
        projection->gpu = peaks_named(text + strlen(GPU_CHANGE), error);
        return projection->gpu;
    }
    Text sizes = text_trim(text_of(text + strlen(BATCH_CHANGE)));
    Text second = text_after(sizes, ":");
    bool is_read = second.bytes ? read_size(text_before(sizes, ":"), &projection->from) &&
                                      read_size(second, &projection->to)
                                : read_size(sizes, &projection->to);
    return is_read || FAIL(error,
                           "a batch is a size such as 64, or the recorded and the new one, as in "
                           "32:64; not \"%.*s\"",
                           PRINTED(sizes));
}

bool change_check(const char *text, Demand *demand, Error *error)
{
    if (!change_is_projection(text))
        return what_if_check(text, demand, error);
    demand->needs |= NEED_COUNTERS;
    return projection_read(&(Projection){0}, text, error);
}
