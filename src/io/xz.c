/* xz, through liblzma. A file may hold several streams, with zeros between them. */
#include "codecs.h"
#include "gpuscope/base/emergency.h"

#include <lzma.h>
#include <stdlib.h>

/* Higher presets take many times as long on traces, and save little. */
enum { PRESET = 1, FIRST_MAGIC_BYTE = 0xFD, BYTES_BESIDE_WINDOW = 1 << 20 };

typedef struct {
    lzma_stream state;
    bool is_between_streams;
} XzDecoder;

const char *xz_library_version(void)
{
    return lzma_version_string();
}

static void check_memory(lzma_ret status)
{
    if (status == LZMA_MEM_ERROR)
        emergency_out_of_memory();
}

static lzma_ret run(lzma_stream *state, lzma_action action, CodecBuffers *buffers)
{
    state->next_in = buffers->input;
    state->avail_in = buffers->input_left;
    state->next_out = buffers->output;
    state->avail_out = buffers->output_left;
    lzma_ret status = lzma_code(state, action);
    check_memory(status);
    *buffers = (CodecBuffers){state->next_in, state->next_out, state->avail_in, state->avail_out};
    return status;
}

static void begin_stream(XzDecoder *decoder)
{
    check_memory(
        lzma_stream_decoder(&decoder->state, (1U << MOST_WINDOW_BITS) + BYTES_BESIDE_WINDOW, 0));
    decoder->is_between_streams = false;
}

static void *start_decoding(void)
{
    XzDecoder *decoder = memory_zeroed(1, sizeof *decoder);
    begin_stream(decoder);
    return decoder;
}

static DecodeStatus pass_between_streams(XzDecoder *decoder, CodecBuffers *buffers)
{
    if (!buffers->input_left)
        return DECODE_ENDED;
    if (*buffers->input == FIRST_MAGIC_BYTE) {
        begin_stream(decoder);
        return DECODE_GOES_ON;
    }
    buffers->input_left--;
    return *buffers->input++ ? DECODE_TRAILING : DECODE_GOES_ON;
}

static DecodeStatus decode(void *state, CodecBuffers *buffers)
{
    XzDecoder *decoder = state;
    if (decoder->is_between_streams)
        return pass_between_streams(decoder, buffers);
    lzma_ret status = run(&decoder->state, LZMA_RUN, buffers);
    decoder->is_between_streams = status == LZMA_STREAM_END;
    if (status == LZMA_OK || status == LZMA_STREAM_END)
        return DECODE_GOES_ON;
    if (status == LZMA_MEMLIMIT_ERROR)
        return DECODE_TOO_LARGE;
    return status == LZMA_BUF_ERROR ? DECODE_CUT : DECODE_DAMAGED;
}

static void end_decoding(void *decoder)
{
    lzma_end(&((XzDecoder *)decoder)->state);
    memory_free(decoder);
}

const Decoding xz_decoding = {start_decoding, NULL, decode, end_decoding};

static void *start_encoding(void)
{
    lzma_stream *state = memory_zeroed(1, sizeof *state);
    check_memory(lzma_easy_encoder(state, PRESET, LZMA_CHECK_CRC32));
    return state;
}

static void encode(void *state, CodecBuffers *buffers, bool is_last)
{
    run(state, is_last ? LZMA_FINISH : LZMA_RUN, buffers);
}

static void end_encoding(void *state)
{
    lzma_end(state);
    memory_free(state);
}

const Encoding xz_encoding = {start_encoding, encode, end_encoding};
