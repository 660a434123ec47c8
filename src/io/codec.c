/* The table of compression formats. */
#include "gpuscope/io/codec.h"

#include "codecs.h"
#include "gpuscope/base/arithmetic.h"
#include "gpuscope/base/versions.h"

#define MAGIC(literal)                                                                             \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }

#define ZSTD_MAGIC "\x28\xB5\x2F\xFD"

static const Codec codecs[] = {
    {"gzip", ".gz", MAGIC("\x1F\x8B"), 12, &gzip_decoding, &gzip_encoding},
    {"xz", ".xz", MAGIC("\3757zXZ"), 25, &xz_decoding, &xz_encoding},
    {"zstd", ".zst", MAGIC(ZSTD_MAGIC), 15, &zstd_decoding, &zstd_encoding},
    {"bzip2", ".bz2", .magic = MAGIC("BZh")},
};

const Codec *codec_of_contents(Text head)
{
    /* pzstd begins with a skippable frame, whose magic has any digit in its first four bits. */
    enum { SKIPPABLE_FRAME = 0x50, ANY_DIGIT = 0x0F };
    if (head.length && (head.bytes[0] & ~ANY_DIGIT) == SKIPPABLE_FRAME &&
        text_starts((Text){head.bytes + 1, head.length - 1}, "\x2A\x4D\x18"))
        head = TEXT(ZSTD_MAGIC);
    for (const Codec *codec = codecs; codec < codecs + COUNT_OF(codecs); codec++)
        if (head.length >= codec->magic.length &&
            memcmp(head.bytes, codec->magic.bytes, codec->magic.length) == 0)
            return codec;
    return NULL;
}

const Codec *codec_of_name(Text name)
{
    for (const Codec *codec = codecs; codec < codecs + COUNT_OF(codecs); codec++)
        if (codec->encoding && text_ends(name, codec->extension))
            return codec;
    return NULL;
}

Text codec_strip_extension(Text name)
{
    const Codec *codec = codec_of_name(name);
    name.length -= codec ? strlen(codec->extension) : 0;
    return name;
}

void add_codec_library_versions(Buffer *out)
{
    buffer_printf(out, "zlib %s\nliblzma %s\nzstd %s\nliblz4 %s\n", zlib_library_version(),
                  xz_library_version(), zstd_library_version(), lz4_library_version());
}

enum { PIECE_BYTES = 64 << 10 };

void codec_pack_block(Buffer *out, Text plain)
{
    void *encoder = zstd_encoding.start();
    unsigned char piece[PIECE_BYTES];
    CodecBuffers buffers = {.input = (const unsigned char *)plain.bytes,
                            .input_left = plain.length};
    while (!buffers.output_left) {
        buffers.output = piece;
        buffers.output_left = sizeof piece;
        zstd_encoding.encode(encoder, &buffers, true);
        buffer_add_bytes(out, (const char *)piece, sizeof piece - buffers.output_left);
    }
    zstd_encoding.end(encoder);
}

bool codec_unpack_block(Buffer *out, Text packed, size_t most)
{
    const Codec *codec = codec_of_contents(packed);
    const Decoding *decoding = codec && codec->decoding ? codec->decoding : &zlib_decoding;
    void *decoder = decoding->start();
    unsigned char piece[PIECE_BYTES];
    CodecBuffers buffers = {.input = (const unsigned char *)packed.bytes,
                            .input_left = packed.length};
    DecodeStatus status = DECODE_GOES_ON;
    for (size_t total = 0; status == DECODE_GOES_ON && total <= most;) {
        buffers.output = piece;
        buffers.output_left = sizeof piece;
        status = decoding->decode(decoder, &buffers);
        total += sizeof piece - buffers.output_left;
        buffer_add_bytes(out, (const char *)piece, sizeof piece - buffers.output_left);
    }
    decoding->end(decoder);
    return status == DECODE_ENDED;
}
