/* The table of compression formats. */
#include "gpuscope/io/codec.h"

#include "gpuscope/base/arithmetic.h"
#include "gzip.h"

#define MAGIC(literal)                                                                             \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }

static const Codec codecs[] = {
    {"gzip", ".gz", MAGIC("\x1F\x8B"), 12, &gzip_decoding, &gzip_encoding},
    {"xz", ".xz", .magic = MAGIC("\3757zXZ")},
    {"zstd", ".zst", .magic = MAGIC("\x28\xB5\x2F\xFD")},
    {"bzip2", ".bz2", .magic = MAGIC("BZh")},
};

const Codec *codec_of_contents(Text head)
{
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
