/* gzip, through zlib. */
#ifndef GPUSCOPE_IO_GZIP_H
#define GPUSCOPE_IO_GZIP_H

#include "gpuscope/io/codec.h"

extern const Decoding gzip_decoding;
extern const Encoding gzip_encoding;

#endif
