#include "stream.h"

#include <errno.h>
#include <zlib.h>

#include "gpuscope/base/emergency.h"

enum {
    PACKED_BYTES = 128 << 10,
    CHECKPOINT_SPACING = 16 << 20, /* each costs 40 KiB, and a seek unpacks at most this much */
    AHEAD_BYTES = 512 << 10,
    AHEAD_BLOCKS = 4,
    /* Real traces unpack to 10 to 40 times their size. Beyond these it is a decompression bomb. */
    MOST_RATIO = 250,
    FREE_BYTES = 256 << 20,
    GZIP_WINDOW_BITS = 15 + 16,
};

struct Checkpoint {
    z_stream state;
    int64_t packed_offset, offset;
};

/* Blocks read or unpacked ahead of the reader. The lock guards the counts and `is_stopping`. */
typedef struct {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t filled, taken, used;
    bool is_stopping;
    size_t sizes[AHEAD_BLOCKS];
    char blocks[AHEAD_BLOCKS][AHEAD_BYTES];
} ReadAhead;

struct Stream {
    const Input *input;
    Input *remembering;
    Progress *progress;
    z_stream state;
    _Atomic int64_t file_offset;
    int64_t offset;
    int failure; /* an errno */
    bool is_over, is_cut, has_trailing_bytes, is_bomb, is_between_members;
    ReadAhead *ahead;
    unsigned char packed[PACKED_BYTES];
};

static size_t read_file(Stream *stream, void *bytes, size_t size)
{
    ssize_t count = progress_cancelled(stream->progress)
                        ? 0
                        : file_read_at(stream->input->descriptor, bytes, size, stream->file_offset);
    if (count < 0)
        stream->failure = errno;
    count = MAX(count, 0);
    stream->file_offset += count;
    progress_advance(stream->progress, (uint64_t)count);
    return (size_t)count;
}

static void remember_checkpoint(Stream *stream)
{
    Input *input = stream->remembering;
    if (!input || stream->is_over ||
        stream->offset < (int64_t)(input->checkpoints.count + 1) * CHECKPOINT_SPACING)
        return;
    Checkpoint *checkpoint = memory_zeroed(1, sizeof *checkpoint);
    if (inflateCopy(&checkpoint->state, &stream->state) != Z_OK)
        emergency_out_of_memory();
    checkpoint->packed_offset = stream->file_offset - stream->state.avail_in;
    checkpoint->offset = stream->offset;
    ARRAY_PUSH(input->checkpoints, checkpoint);
}

static void inflate_some(Stream *stream)
{
    z_stream *state = &stream->state;
    if (!state->avail_in) {
        state->next_in = stream->packed;
        state->avail_in = (uInt)read_file(stream, stream->packed, PACKED_BYTES);
    }
    int status = inflate(state, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR)
        emergency_out_of_memory();
    if (status == Z_STREAM_END) {
        inflateReset(state); /* another member may follow */
        stream->is_between_members = true;
    } else if (status == Z_OK) {
        stream->is_between_members = state->total_in < 2;
    } else {
        stream->is_over = true;
        stream->is_cut = !stream->is_between_members;
        stream->has_trailing_bytes = stream->is_between_members && state->total_in > 0;
    }
}

static size_t unpack(Stream *stream, char *bytes, size_t size)
{
    stream->state.next_out = (unsigned char *)bytes;
    stream->state.avail_out = (uInt)size;
    while (stream->state.avail_out && !stream->is_over)
        inflate_some(stream);
    size_t count = size - stream->state.avail_out;
    stream->offset += (int64_t)count;
    if (stream->offset > FREE_BYTES + stream->file_offset * MOST_RATIO)
        stream->is_bomb = stream->is_over = true;
    remember_checkpoint(stream);
    return count;
}

static size_t produce(Stream *stream, char *bytes, size_t size)
{
    return stream->input->is_gzip ? unpack(stream, bytes, size) : read_file(stream, bytes, size);
}

static void *run_ahead(void *argument)
{
    Stream *stream = argument;
    ReadAhead *ahead = stream->ahead;
    for (size_t size = AHEAD_BYTES; size == AHEAD_BYTES;) {
        pthread_mutex_lock(&ahead->lock);
        while (ahead->filled - ahead->taken == AHEAD_BLOCKS && !ahead->is_stopping)
            pthread_cond_wait(&ahead->changed, &ahead->lock);
        bool is_stopping = ahead->is_stopping;
        pthread_mutex_unlock(&ahead->lock);
        if (is_stopping)
            break;
        size = produce(stream, ahead->blocks[ahead->filled % AHEAD_BLOCKS], AHEAD_BYTES);
        pthread_mutex_lock(&ahead->lock);
        ahead->sizes[ahead->filled++ % AHEAD_BLOCKS] = size;
        pthread_cond_signal(&ahead->changed);
        pthread_mutex_unlock(&ahead->lock);
    }
    return NULL;
}

/* Copies from the oldest block. A block that is not full is the last, and is never given back. */
static size_t take_ahead(ReadAhead *ahead, char *bytes, size_t size)
{
    pthread_mutex_lock(&ahead->lock);
    if (ahead->used == AHEAD_BYTES) {
        ahead->used = 0;
        ahead->taken++;
        pthread_cond_signal(&ahead->changed);
    }
    while (ahead->filled == ahead->taken)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    pthread_mutex_unlock(&ahead->lock);
    size_t block = ahead->taken % AHEAD_BLOCKS;
    size_t count = MIN(size, ahead->sizes[block] - ahead->used);
    memcpy(bytes, ahead->blocks[block] + ahead->used, count);
    ahead->used += count;
    return count;
}

size_t stream_read(Stream *stream, char *bytes, size_t size)
{
    if (!stream->ahead)
        return produce(stream, bytes, size);
    size_t done = 0;
    for (size_t count = 1; count && done < size; done += count)
        count = take_ahead(stream->ahead, bytes + done, size - done);
    return done;
}

static void seek_packed(Stream *stream, int64_t offset)
{
    Checkpoint *nearest = NULL;
    for (size_t i = 0; i < stream->input->checkpoints.count &&
                       stream->input->checkpoints.items[i]->offset <= offset;
         i++)
        nearest = stream->input->checkpoints.items[i];
    if ((nearest ? inflateCopy(&stream->state, &nearest->state)
                 : inflateInit2(&stream->state, GZIP_WINDOW_BITS)) != Z_OK)
        emergency_out_of_memory();
    stream->state.avail_in = 0;
    stream->file_offset = nearest ? nearest->packed_offset : 0;
    stream->offset = nearest ? nearest->offset : 0;
    char passed[PACKED_BYTES];
    while (stream->offset < offset && !stream->is_over)
        unpack(stream, passed, (size_t)MIN(offset - stream->offset, PACKED_BYTES));
}

Stream *stream_open(const Input *input, int64_t offset, Progress *progress)
{
    Stream *stream = memory_zeroed(1, sizeof *stream);
    stream->input = input;
    stream->progress = progress;
    stream->file_offset = offset;
    if (input->is_gzip)
        seek_packed(stream, offset);
    return stream;
}

static void free_ahead(Stream *stream)
{
    pthread_cond_destroy(&stream->ahead->changed);
    pthread_mutex_destroy(&stream->ahead->lock);
    free(stream->ahead);
    stream->ahead = NULL;
}

Stream *stream_open_whole(Input *input, bool remembers, int jobs, Progress *progress)
{
    Stream *stream = stream_open(input, 0, progress);
    stream->remembering = remembers ? input : NULL;
    if (jobs > 1 && (input->is_gzip || input->opened.st_size > (off_t)AHEAD_BLOCKS * AHEAD_BYTES)) {
        stream->ahead = memory_zeroed(1, sizeof *stream->ahead);
        pthread_mutex_init(&stream->ahead->lock, NULL);
        pthread_cond_init(&stream->ahead->changed, NULL);
        if (!thread_start(&stream->ahead->thread, run_ahead, stream))
            free_ahead(stream);
    }
    return stream;
}

void stream_stop(Stream *stream)
{
    if (!stream->ahead)
        return;
    pthread_mutex_lock(&stream->ahead->lock);
    stream->ahead->is_stopping = true;
    pthread_cond_signal(&stream->ahead->changed);
    pthread_mutex_unlock(&stream->ahead->lock);
    pthread_join(stream->ahead->thread, NULL);
    free_ahead(stream);
}

void stream_close(Stream *stream)
{
    stream_stop(stream);
    inflateEnd(&stream->state);
    free(stream);
}

bool stream_check(const Stream *stream, Error *error)
{
    if (progress_cancelled(stream->progress))
        return FAIL(error, "cancelled");
    if (stream->is_bomb)
        return FAIL(error,
                    "it unpacks to over %d times its size, which no real trace does; if it is one, "
                    "unpack it yourself",
                    MOST_RATIO);
    return !stream->failure || FAIL(error, "cannot read: %s; check the disk or copy the file again",
                                    strerror(stream->failure));
}

bool stream_is_cut(const Stream *stream)
{
    return stream->is_cut;
}

bool stream_has_trailing_bytes(const Stream *stream)
{
    return stream->has_trailing_bytes;
}

double stream_fraction(const Stream *stream)
{
    return ratio(stream->file_offset, stream->input->opened.st_size);
}

void stream_forget_checkpoints(Input *input)
{
    for (size_t i = 0; i < input->checkpoints.count; i++) {
        inflateEnd(&input->checkpoints.items[i]->state);
        free(input->checkpoints.items[i]);
    }
    ARRAY_FREE(input->checkpoints);
}
