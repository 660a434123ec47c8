/* gzip, through zlib. A file may hold several members, one after another. */
#include "codecs.h"

#define ZLIB_CONST
#include <stdlib.h>
#include <zlib.h>

#include "gpuscope/base/emergency.h"

/* Adding 16 to the window's bits asks zlib for a header and checksum. */
enum { WINDOW_BITS = MAX_WBITS + 16, LEVEL = 4, MEMORY_LEVEL = 8, MAGIC_BYTES = 2 };

typedef struct {
    z_stream state;
    bool is_between_members;
} GzipDecoder;

const char *zlib_library_version(void)
{
    return zlibVersion();
}

static void check_memory(int status)
{
    if (status == Z_MEM_ERROR)
        emergency_out_of_memory();
}

static int run(z_stream *state, int (*step)(z_streamp, int), int flush, CodecBuffers *buffers)
{
    state->next_in = buffers->input;
    state->avail_in = (uInt)buffers->input_left;
    state->next_out = buffers->output;
    state->avail_out = (uInt)buffers->output_left;
    int status = step(state, flush);
    check_memory(status);
    *buffers = (CodecBuffers){state->next_in, state->next_out, state->avail_in, state->avail_out};
    return status;
}

static void *start_with_window(int bits)
{
    GzipDecoder *decoder = memory_zeroed(1, sizeof *decoder);
    check_memory(inflateInit2(&decoder->state, bits));
    return decoder;
}

static void *start_decoding_zlib(void)
{
    return start_with_window(MAX_WBITS);
}

static void *copy_decoder(void *state)
{
    GzipDecoder *original = state;
    GzipDecoder *copy = memory_zeroed(1, sizeof *copy);
    check_memory(inflateCopy(&copy->state, &original->state));
    copy->is_between_members = original->is_between_members;
    return copy;
}

static DecodeStatus decode(void *state, CodecBuffers *buffers)
{
    GzipDecoder *decoder = state;
    int status = run(&decoder->state, inflate, Z_NO_FLUSH, buffers);
    if (status == Z_STREAM_END)
        inflateReset(&decoder->state);
    if (status == Z_STREAM_END || status == Z_OK) {
        decoder->is_between_members = decoder->state.total_in < MAGIC_BYTES;
        return DECODE_GOES_ON;
    }
    if (decoder->is_between_members)
        return decoder->state.total_in ? DECODE_TRAILING : DECODE_ENDED;
    return status == Z_BUF_ERROR ? DECODE_CUT : DECODE_DAMAGED;
}

static void end_decoding(void *decoder)
{
    inflateEnd(&((GzipDecoder *)decoder)->state);
    memory_free(decoder);
}

#ifndef HAVE_ISAL
static void *start_decoding(void)
{
    return start_with_window(WINDOW_BITS);
}

const Decoding gzip_decoding = {start_decoding, copy_decoder, decode, end_decoding};
#endif

const Decoding zlib_decoding = {start_decoding_zlib, copy_decoder, decode, end_decoding};

static void *start_encoding(void)
{
    z_stream *state = memory_zeroed(1, sizeof *state);
    check_memory(
        deflateInit2(state, LEVEL, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY));
    return state;
}

static void encode(void *state, CodecBuffers *buffers, bool is_last)
{
    run(state, deflate, is_last ? Z_FINISH : Z_NO_FLUSH, buffers);
}

static void end_encoding(void *state)
{
    deflateEnd(state);
    memory_free(state);
}

const Encoding gzip_encoding = {start_encoding, encode, end_encoding};
