/* Raw LZ4 blocks, as in a report of Nsight Systems. They have no header and no checksum. */
#include "codecs.h"

#include <limits.h>
#include <lz4.h>

const char *lz4_library_version(void)
{
    return LZ4_versionString();
}

bool codec_unpack_lz4(Text packed, char *plain, size_t length)
{
    return packed.length <= INT_MAX && length <= INT_MAX &&
           LZ4_decompress_safe(packed.bytes, plain, (int)packed.length, (int)length) == (int)length;
}
