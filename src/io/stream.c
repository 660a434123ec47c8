/* Reading in order: unpacking, and seeking by checkpoints. */
#include "gpuscope/io/stream.h"

#include <errno.h>

#include "gpuscope/io/file.h"

#include "read_ahead.h"

enum {
    PACKED_BYTES = 128 << 10,
    CHECKPOINT_SPACING = 16 << 20, /* each costs 40 KiB, and a seek unpacks at most this much */

};

struct Checkpoint {
    void *decoder;
    int64_t packed_offset, offset;
};

struct Stream {
    const Contents *contents;
    Contents *remembering; /* the same, if checkpoints are to be added to it */
    Progress *progress;
    void *decoder;
    CodecBuffers buffers;
    DecodeStatus status;
    _Atomic int64_t file_offset;
    int64_t offset;     /* in the unpacked bytes */
    atomic_int failure; /* an errno */
    bool is_bomb;
    ReadAhead *ahead;
    unsigned char packed[PACKED_BYTES];
};

/* Blocks that are read ahead come in any order, and `file_offset` is then their sum. */
static size_t read_file(Stream *stream, int64_t offset, void *bytes, size_t size)
{
    ssize_t count = progress_cancelled(stream->progress)
                        ? 0
                        : file_read_at(stream->contents->descriptor, bytes, size, offset);
    if (count < 0)
        stream->failure = errno;
    count = MAX(count, 0);
    stream->file_offset += count;
    progress_advance(stream->progress, (uint64_t)count);
    return (size_t)count;
}

static bool can_unpack(const Stream *stream)
{
    return stream->status == DECODE_GOES_ON && !stream->is_bomb;
}

static void remember_checkpoint(Stream *stream)
{
    Contents *contents = stream->remembering;
    if (!contents || !can_unpack(stream) ||
        stream->offset < (int64_t)(contents->checkpoints.count + 1) * CHECKPOINT_SPACING)
        return;
    Checkpoint *checkpoint = memory_allocate(1, sizeof *checkpoint);
    *checkpoint =
        (Checkpoint){.decoder = contents->codec->decoding->copy(stream->decoder),
                     .packed_offset = stream->file_offset - (int64_t)stream->buffers.input_left,
                     .offset = stream->offset};
    ARRAY_PUSH(contents->checkpoints, checkpoint);
}

static size_t unpack(Stream *stream, char *bytes, size_t size)
{
    CodecBuffers *buffers = &stream->buffers;
    buffers->output = (unsigned char *)bytes;
    buffers->output_left = size;
    while (buffers->output_left && can_unpack(stream)) {
        if (!buffers->input_left) {
            buffers->input = stream->packed;
            buffers->input_left =
                read_file(stream, stream->file_offset, stream->packed, PACKED_BYTES);
        }
        stream->status = stream->contents->codec->decoding->decode(stream->decoder, buffers);
    }
    size_t count = size - buffers->output_left;
    stream->offset += (int64_t)count;
    stream->is_bomb |= codec_is_bomb(stream->file_offset, stream->offset);
    remember_checkpoint(stream);
    return count;
}

static size_t produce(void *context, int64_t offset, char *bytes, size_t size)
{
    Stream *stream = context;
    return stream->decoder ? unpack(stream, bytes, size) : read_file(stream, offset, bytes, size);
}

size_t stream_read(Stream *stream, char *bytes, size_t size)
{
    return stream->ahead ? read_ahead_take(stream->ahead, bytes, size)
                         : produce(stream, stream->file_offset, bytes, size);
}

static void seek_packed(Stream *stream, int64_t offset)
{
    const Contents *contents = stream->contents;
    const Decoding *decoding = contents->codec->decoding;
    const Checkpoint *nearest = NULL;
    for (size_t i = 0; i < contents->checkpoints.count; i++)
        if (contents->checkpoints.items[i]->offset <= offset)
            nearest = contents->checkpoints.items[i];
    stream->decoder = nearest ? decoding->copy(nearest->decoder) : decoding->start();
    stream->file_offset = nearest ? nearest->packed_offset : 0;
    stream->offset = nearest ? nearest->offset : 0;
    char passed[PACKED_BYTES];
    while (stream->offset < offset && can_unpack(stream))
        unpack(stream, passed, (size_t)MIN(offset - stream->offset, PACKED_BYTES));
}

Stream *stream_open(const Contents *contents, int64_t offset, Progress *progress)
{
    Stream *stream = memory_zeroed(1, sizeof *stream);
    stream->contents = contents;
    stream->progress = progress;
    stream->file_offset = offset;
    if (contents->codec)
        seek_packed(stream, offset);
    return stream;
}

Stream *stream_open_whole(Contents *contents, bool remembers, Progress *progress)
{
    Stream *stream = stream_open(contents, 0, progress);
    bool can_copy = contents->codec && contents->codec->decoding->copy;
    stream->remembering = remembers && can_copy ? contents : NULL;
    return stream;
}

void stream_read_ahead(Stream *stream, int jobs, BlockWork work)
{
    stream->ahead =
        read_ahead_start((AheadSource){produce, stream->decoder != NULL, stream, work}, jobs);
}

int stream_slot_at(const Stream *stream, int64_t offset)
{
    return read_ahead_slot_at(stream->ahead, offset);
}

void stream_skip(Stream *stream, size_t size)
{
    read_ahead_take(stream->ahead, NULL, size);
}

void stream_stop(Stream *stream)
{
    if (stream->ahead)
        read_ahead_stop(stream->ahead);
    stream->ahead = NULL;
}

void stream_close(Stream *stream)
{
    stream_stop(stream);
    if (stream->decoder)
        stream->contents->codec->decoding->end(stream->decoder);
    memory_free(stream);
}

bool stream_check(const Stream *stream, Error *error)
{
    if (progress_cancelled(stream->progress))
        return FAIL(error, "cancelled");
    if (stream->is_bomb)
        return FAIL(error,
                    "it unpacks to over %d times its size, which no real trace does; if it is one, "
                    "unpack it yourself",
                    MOST_PACKING_RATIO);
    if (stream->status == DECODE_TOO_LARGE)
        return FAIL(error,
                    "it was packed with a window of more than %d MiB; unpack it with %s first",
                    (1 << MOST_WINDOW_BITS) >> 20, stream->contents->codec->name);
    return !stream->failure || FAIL(error, "cannot read: %s; check the disk or copy the file again",
                                    strerror(stream->failure));
}

bool stream_is_damaged(const Stream *stream)
{
    return stream->status == DECODE_DAMAGED;
}

bool stream_is_cut(const Stream *stream)
{
    return stream->status == DECODE_CUT || stream->status == DECODE_DAMAGED;
}

bool stream_has_trailing_bytes(const Stream *stream)
{
    return stream->status == DECODE_TRAILING;
}

double stream_fraction(const Stream *stream)
{
    return ratio(stream->file_offset, stream->contents->size);
}

void contents_forget_checkpoints(Contents *contents)
{
    for (size_t i = 0; i < contents->checkpoints.count; i++) {
        contents->codec->decoding->end(contents->checkpoints.items[i]->decoder);
        memory_free(contents->checkpoints.items[i]);
    }
    ARRAY_FREE(contents->checkpoints);
}
