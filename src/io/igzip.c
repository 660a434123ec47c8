/* Unpacks gzip through ISA-L, where it is installed. That is three times as fast as zlib. */
#include "codecs.h"

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#define GZIP_MAGIC "\x1f\x8b"

typedef struct {
    struct inflate_state state;
    size_t magic_seen; /* of the member that is being read */
} IsalDecoder;

static void *start_decoding(void)
{
    IsalDecoder *decoder = memory_zeroed(1, sizeof *decoder);
    isal_inflate_init(&decoder->state);
    decoder->state.crc_flag = ISAL_GZIP;
    return decoder;
}

static void *copy_decoder(void *original)
{
    return memcpy(memory_allocate(1, sizeof(IsalDecoder)), original, sizeof(IsalDecoder));
}

/* False if what follows a member is no other. */
static bool check_magic(IsalDecoder *decoder, const CodecBuffers *buffers)
{
    for (size_t i = 0; i < buffers->input_left && decoder->magic_seen < strlen(GZIP_MAGIC); i++)
        if ((char)buffers->input[i] != GZIP_MAGIC[decoder->magic_seen++])
            return false;
    return true;
}

/* It takes a few bytes more than a member has, and gives them back at its end. */
static DecodeStatus decode(void *context, CodecBuffers *buffers)
{
    IsalDecoder *decoder = context;
    struct inflate_state *state = &decoder->state;
    bool is_at_end = !buffers->input_left;
    if (!check_magic(decoder, buffers))
        return DECODE_TRAILING;
    if (is_at_end && decoder->magic_seen < strlen(GZIP_MAGIC))
        return decoder->magic_seen ? DECODE_TRAILING : DECODE_ENDED;
    state->next_in = (uint8_t *)buffers->input;
    state->avail_in = (uint32_t)buffers->input_left;
    state->next_out = buffers->output;
    state->avail_out = (uint32_t)buffers->output_left;
    int status = isal_inflate(state);
    bool has_written = state->avail_out < buffers->output_left;
    *buffers = (CodecBuffers){state->next_in, state->next_out, state->avail_in, state->avail_out};
    if (status != ISAL_DECOMP_OK)
        return DECODE_DAMAGED;
    if (state->block_state != ISAL_BLOCK_FINISH)
        return is_at_end && !has_written ? DECODE_CUT : DECODE_GOES_ON;
    isal_inflate_reset(state);
    state->crc_flag = ISAL_GZIP;
    decoder->magic_seen = 0;
    return DECODE_GOES_ON;
}

const Decoding gzip_decoding = {start_decoding, copy_decoder, decode, memory_free};
#endif
