/* Buffered, and perhaps compressed, writing. */
#include "gpuscope/io/sink.h"

#include <errno.h>

enum { DRAIN_BYTES = 256 << 10, PACKED_BYTES = 64 << 10 };

struct Sink {
    const Output *output;
    const Encoding *encoding; /* NULL for none */
    const Progress *progress;
    void *encoder;
    Buffer pending;
    int failure; /* an errno */
};

Sink *sink_open(const Output *output, const Codec *codec, const Progress *progress)
{
    Sink *sink = memory_allocate(1, sizeof *sink);
    *sink =
        (Sink){.output = output, .encoding = codec ? codec->encoding : NULL, .progress = progress};
    if (sink->encoding)
        sink->encoder = sink->encoding->start();
    return sink;
}

Buffer *sink_buffer(Sink *sink)
{
    return &sink->pending;
}

static void write_out(Sink *sink, const void *bytes, size_t size)
{
    if (!sink->failure && !file_write_all(sink->output->descriptor, bytes, size))
        sink->failure = errno;
}

static void write_packed(Sink *sink, bool is_last)
{
    unsigned char packed[PACKED_BYTES];
    CodecBuffers buffers = {.input = (const unsigned char *)sink->pending.bytes,
                            .input_left = sink->pending.length};
    while (!buffers.output_left) {
        buffers.output = packed;
        buffers.output_left = sizeof packed;
        sink->encoding->encode(sink->encoder, &buffers, is_last);
        write_out(sink, packed, sizeof packed - buffers.output_left);
    }
}

static void write_pending(Sink *sink, bool is_last)
{
    if (sink->encoding)
        write_packed(sink, is_last);
    else
        write_out(sink, sink->pending.bytes, sink->pending.length);
    buffer_truncate(&sink->pending, 0);
}

bool sink_drain(Sink *sink)
{
    if (sink->pending.length >= DRAIN_BYTES)
        write_pending(sink, false);
    return !sink->failure && !progress_cancelled(sink->progress);
}

bool sink_close(Sink *sink, Error *error)
{
    write_pending(sink, true);
    bool is_written = !sink->failure || output_fail(sink->output, sink->failure, error);
    if (sink->encoding)
        sink->encoding->end(sink->encoder);
    buffer_free(&sink->pending);
    memory_free(sink);
    return is_written;
}
