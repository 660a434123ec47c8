/* Unpacks the packets that hold other packets, so that each has a place in a file. */
#include "packets.h"

#include <errno.h>
#include <unistd.h>

enum { FLUSH_BYTES = 1 << 20 };

/* False if the packet cannot be read whole. */
static bool add_unpacked(Buffer *out, Text packet)
{
    Text packed = wire_find(packet, PACKET_ZLIB).bytes;
    if (!packed.bytes)
        packed = wire_find(packet, PACKET_ZSTD).bytes;
    if (packed.bytes)
        return codec_unpack_block(out, packed, MOST_WINDOW_BYTES);
    if (packet.bytes)
        wire_add_bytes(out, TRACE_PACKET, packet);
    return packet.bytes;
}

static bool copy_packets(Window *window, int copy, bool *is_whole, Error *error)
{
    AUTO(buffer_free) Buffer out = {0};
    Stretch rest = {0, window->size};
    int64_t written = 0;
    bool is_sound = true;
    for (bool has_more = true; has_more && is_sound;) {
        FileField field;
        size_t before = out.length;
        *is_whole = rest.at == rest.end;
        has_more = protobuf_next(window, &rest, &field) &&
                   add_unpacked(&out, protobuf_body(window, &field));
        if (!has_more)
            buffer_truncate(&out, before);
        if (has_more && out.length < FLUSH_BYTES)
            continue;

        written += (int64_t)out.length;
        if (codec_is_bomb(rest.at, written))
            is_sound = FAIL(
                error,
                "its packets unpack to over %d times their size, which those of no real trace do",
                MOST_PACKING_RATIO);
        else if (!file_write_all(copy, out.bytes, out.length))
            is_sound =
                FAIL(error, "cannot unpack it in %s: %s; set TMPDIR to a directory with more room",
                     file_scratch_directory(), strerror(errno));
        buffer_truncate(&out, 0);
    }
    return is_sound && window_check(window, error);
}

bool packets_flatten(Input *input, Progress *progress, Error *error)
{
    int copy = file_open_scratch(error);
    if (copy < 0)
        return false;
    Window window = window_start(&input->file.contents, progress);
    bool is_whole = false;
    bool is_done = copy_packets(&window, copy, &is_whole, error);
    window_free(&window);
    input_file_replace(&input->file, copy);
    input->file.has_unread_bytes |= !is_whole;
    return is_done;
}
