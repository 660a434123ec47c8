#include <errno.h>
#include <zlib.h>

#include "gpuscope/base/emergency.h"
#include "stream.h"

enum { DRAIN_BYTES = 256 << 10, GZIP_WINDOW_BITS = 15 + 16, GZIP_LEVEL = 4, GZIP_MEMORY_LEVEL = 8 };

struct Sink {
    const Cut *cut;
    Buffer pending;
    z_stream state;
    int failure; /* an errno */
};

Sink *sink_open(const Cut *cut)
{
    Sink *sink = memory_zeroed(1, sizeof *sink);
    sink->cut = cut;
    if (cut->compresses && deflateInit2(&sink->state, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS,
                                        GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        emergency_out_of_memory();
    return sink;
}

Buffer *sink_buffer(Sink *sink)
{
    return &sink->pending;
}

static void write_out(Sink *sink, const void *bytes, size_t size)
{
    if (!sink->failure && !file_write_all(sink->cut->output->descriptor, bytes, size))
        sink->failure = errno;
}

static void write_packed(Sink *sink, bool is_last)
{
    unsigned char packed[DRAIN_BYTES / 4];
    sink->state.next_in = (unsigned char *)sink->pending.bytes;
    sink->state.avail_in = (uInt)sink->pending.length;
    do {
        sink->state.next_out = packed;
        sink->state.avail_out = sizeof packed;
        deflate(&sink->state, is_last ? Z_FINISH : Z_NO_FLUSH);
        write_out(sink, packed, sizeof packed - sink->state.avail_out);
    } while (!sink->state.avail_out);
}

static void write_pending(Sink *sink, bool is_last)
{
    if (sink->cut->compresses)
        write_packed(sink, is_last);
    else
        write_out(sink, sink->pending.bytes, sink->pending.length);
    buffer_truncate(&sink->pending, 0);
}

bool sink_drain(Sink *sink)
{
    if (sink->pending.length >= DRAIN_BYTES)
        write_pending(sink, false);
    return !sink->failure && !progress_cancelled(sink->cut->progress);
}

bool sink_close(Sink *sink, Error *error)
{
    write_pending(sink, true);
    bool is_written = !sink->failure || output_fail(sink->cut->output, sink->failure, error);
    deflateEnd(&sink->state);
    buffer_free(&sink->pending);
    free(sink);
    return is_written;
}
