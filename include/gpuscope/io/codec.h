/* Compression formats. A new one is a file of these functions and a row in codec.c. */
#ifndef GPUSCOPE_IO_CODEC_H
#define GPUSCOPE_IO_CODEC_H

#include "gpuscope/base/text.h"

/* What a codec reads and writes. It moves both pointers on, and counts down what is left. */
typedef struct {
    const unsigned char *input;
    unsigned char *output;
    size_t input_left, output_left;
} CodecBuffers;

typedef enum {
    DECODE_GOES_ON,
    DECODE_ENDED,    /* the input ran out where the data may end */
    DECODE_TRAILING, /* the data ended well, and other bytes follow */
    DECODE_CUT,      /* the input ran out in the middle of the data */
    DECODE_DAMAGED,
    DECODE_TOO_LARGE, /* it needs a window of more than MOST_WINDOW_BITS */
} DecodeStatus;

typedef struct {
    void *(*start)(void);
    void *(*copy)(void *decoder); /* for seeking back to this place; NULL if the library cannot */
    /* Empty input means the end of the file. */
    DecodeStatus (*decode)(void *decoder, CodecBuffers *buffers);
    void (*end)(void *decoder);
} Decoding;

typedef struct {
    void *(*start)(void);
    /* Call it again for as long as it fills the output. */
    void (*encode)(void *encoder, CodecBuffers *buffers, bool is_last);
    void (*end)(void *encoder);
} Encoding;

typedef struct {
    const char *name; /* also that of its program */
    const char *extension;
    Text magic;
    int usual_ratio;          /* of a JSON trace's size to its packed size */
    const Decoding *decoding; /* NULL, like `encoding`, for one that is only recognised */
    const Encoding *encoding;
} Codec;

enum { LONGEST_MAGIC = 8, MOST_WINDOW_BITS = 28 };

/* Real traces unpack to 10 to 40 times their size. Far beyond that it is a decompression bomb. */
enum { MOST_PACKING_RATIO = 250 };

static inline bool codec_is_bomb(int64_t packed, int64_t unpacked)
{
    const int64_t free_bytes = 256 << 20;
    return unpacked > free_bytes + packed * MOST_PACKING_RATIO;
}

/* Adds the bytes as a block of zstd data, with a checksum. */
void codec_pack_block(Buffer *out, Text plain);
/* Adds a block of zlib or zstd data, unpacked. False if it is damaged or longer than `most`. */
bool codec_unpack_block(Buffer *out, Text packed, size_t most);

/* A byte of LZ4 stands for at most this many. */
enum { LZ4_MOST_RATIO = 255 };
/* False unless the block unpacks to exactly `length` bytes. */
bool codec_unpack_lz4(Text packed, char *plain, size_t length);

/* The codec whose magic these bytes start with, or NULL. */
const Codec *codec_of_contents(Text head);
/* The codec that can write a file of this name, by its extension; or NULL. */
const Codec *codec_of_name(Text name);
/* The name without such an extension. */
Text codec_strip_extension(Text name);

#endif
