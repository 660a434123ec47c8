/* Packs the long tables of a digest, which as rows of SQLite would take ten times the room. */
#include "gpuscope/base/wire.h"
#include "layout.h"

/* No rank has a table so large, and one that claims to must not take all memory. */
enum { MOST_UNPACKED_BYTES = 1 << 28 };

/* Small numbers of either sign become small ones, as in protobuf. */
static uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static uint64_t undo_zigzag(uint64_t stored)
{
    return stored >> 1 ^ -(stored & 1);
}

void section_pack(Buffer *out, const Section *section, StoredRows rows)
{
    AUTO(buffer_free) Buffer plain = {0};
    for (size_t column = 0; column < section->column_count; column++) {
        uint64_t above = 0;
        for (size_t i = 0; i < rows.count; i++) {
            uint64_t value =
                (uint64_t)stored_get(rows.items + i * section->row_size, &section->columns[column]);
            wire_add_varint(&plain, zigzag(value - above));
            above = value;
        }
    }
    codec_pack_block(out, text_of_buffer(&plain));
}

static const StoredColumn *find_column(const Section *section, Text name)
{
    for (size_t i = 0; i < section->column_count; i++)
        if (text_is(name, section->columns[i].name))
            return &section->columns[i];
    return NULL;
}

/* A column that this release does not know is NULL, and is passed over. */
static bool unpack_column(Digest *digest, const Section *section, const StoredColumn *column,
                          Text *rest)
{
    StoredRows rows = section_rows(section, digest);
    uint64_t value = 0;
    for (size_t i = 0; i < rows.count; i++) {
        uint64_t stored = 0;
        if (!wire_varint(rest, &stored))
            return false;
        value += undo_zigzag(stored);
        if (column &&
            !stored_set(digest, rows.items + i * section->row_size, column, (int64_t)value))
            return false;
    }
    return true;
}

bool section_unpack(Digest *digest, const Section *section, Text columns, int64_t count,
                    Text packed)
{
    AUTO(buffer_free) Buffer plain = {0};
    bool is_sound = codec_unpack_block(&plain, packed, MOST_UNPACKED_BYTES) && count >= 0 &&
                    (size_t)count <= plain.length;
    if (is_sound)
        section_allocate(section, digest, (size_t)count);
    Text rest = text_of_buffer(&plain);
    for (Text name; is_sound && text_split(&columns, " ", &name);)
        is_sound = unpack_column(digest, section, find_column(section, name), &rest);
    is_sound = is_sound && !rest.length;
    return is_sound;
}

/* As the repeated first field of a protobuf message. */
void names_pack(Buffer *out, const Interner *names)
{
    AUTO(buffer_free) Buffer plain = {0};
    for (uint32_t i = 0; i < interner_count(names); i++)
        wire_add_bytes(&plain, 1, interner_text(names, i));
    codec_pack_block(out, text_of_buffer(&plain));
}

bool names_unpack(Interner *names, Text packed)
{
    AUTO(buffer_free) Buffer plain = {0};
    bool is_sound = codec_unpack_block(&plain, packed, MOST_UNPACKED_BYTES);
    Text rest = text_of_buffer(&plain);
    for (WireField name; is_sound && wire_next(&rest, &name);) {
        uint32_t next = interner_count(names);
        is_sound =
            name.bytes.bytes && interner_add(names, name.bytes.bytes, name.bytes.length) == next;
    }
    is_sound = is_sound && !rest.length && interner_count(names);
    return is_sound;
}
