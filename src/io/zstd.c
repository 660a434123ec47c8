/* Zstandard, through libzstd. A file may hold several frames, one after another. */
#include "codecs.h"
#include "gpuscope/base/emergency.h"

#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

typedef struct {
    ZSTD_DCtx *state;
    bool is_between_frames;
} ZstdDecoder;

typedef struct {
    ZSTD_CCtx *state;
    bool has_ended;
} ZstdEncoder;

const char *zstd_library_version(void)
{
    return ZSTD_versionString();
}

static void advance(CodecBuffers *buffers, size_t read, size_t written, size_t result)
{
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        emergency_out_of_memory();
    *buffers = (CodecBuffers){buffers->input + read, buffers->output + written,
                              buffers->input_left - read, buffers->output_left - written};
}

static void *start_decoding(void)
{
    ZstdDecoder *decoder = memory_zeroed(1, sizeof *decoder);
    decoder->state = ZSTD_createDCtx();
    if (!decoder->state)
        emergency_out_of_memory();
    ZSTD_DCtx_setParameter(decoder->state, ZSTD_d_windowLogMax, MOST_WINDOW_BITS);
    return decoder;
}

static DecodeStatus decode(void *state, CodecBuffers *buffers)
{
    ZstdDecoder *decoder = state;
    if (!buffers->input_left && decoder->is_between_frames)
        return DECODE_ENDED;
    ZSTD_inBuffer input = {buffers->input, buffers->input_left, 0};
    ZSTD_outBuffer output = {buffers->output, buffers->output_left, 0};
    size_t result = ZSTD_decompressStream(decoder->state, &output, &input);
    advance(buffers, input.pos, output.pos, result);
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
        return DECODE_TOO_LARGE;
    if (ZSTD_isError(result))
        return ZSTD_getErrorCode(result) == ZSTD_error_prefix_unknown ? DECODE_TRAILING
                                                                      : DECODE_DAMAGED;
    decoder->is_between_frames = result == 0;
    return input.size || output.pos || decoder->is_between_frames ? DECODE_GOES_ON : DECODE_CUT;
}

static void end_decoding(void *decoder)
{
    ZSTD_freeDCtx(((ZstdDecoder *)decoder)->state);
    memory_free(decoder);
}

const Decoding zstd_decoding = {start_decoding, NULL, decode, end_decoding};

static void *start_encoding(void)
{
    ZstdEncoder *encoder = memory_zeroed(1, sizeof *encoder);
    encoder->state = ZSTD_createCCtx();
    if (!encoder->state)
        emergency_out_of_memory();
    ZSTD_CCtx_setParameter(encoder->state, ZSTD_c_checksumFlag, 1);
    return encoder;
}

static void encode(void *state, CodecBuffers *buffers, bool is_last)
{
    ZstdEncoder *encoder = state;
    /* One more call after the end would begin another frame. */
    while (!encoder->has_ended && buffers->output_left && (buffers->input_left || is_last)) {
        ZSTD_inBuffer input = {buffers->input, buffers->input_left, 0};
        ZSTD_outBuffer output = {buffers->output, buffers->output_left, 0};
        size_t result = ZSTD_compressStream2(encoder->state, &output, &input,
                                             is_last ? ZSTD_e_end : ZSTD_e_continue);
        advance(buffers, input.pos, output.pos, result);
        if (ZSTD_isError(result))
            emergency_bug("zstd cannot pack", ZSTD_getErrorName(result));
        encoder->has_ended = is_last && result == 0;
    }
}

static void end_encoding(void *encoder)
{
    ZSTD_freeCCtx(((ZstdEncoder *)encoder)->state);
    memory_free(encoder);
}

const Encoding zstd_encoding = {start_encoding, encode, end_encoding};
