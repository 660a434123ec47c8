/* The functions of each compression format. */
#ifndef GPUSCOPE_IO_CODECS_H
#define GPUSCOPE_IO_CODECS_H

#include "gpuscope/io/codec.h"

extern const Decoding gzip_decoding, zlib_decoding, xz_decoding, zstd_decoding;
extern const Encoding gzip_encoding, xz_encoding, zstd_encoding;

const char *zlib_library_version(void);
const char *xz_library_version(void);
const char *zstd_library_version(void);
const char *lz4_library_version(void);

#endif
