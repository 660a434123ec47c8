/* The hash tables behind interning and maps of numbers. */
#include "gpuscope/base/intern.h"

enum { FIRST_SLOT_COUNT = 16, FIRST_CHUNK_BYTES = 512, LARGEST_CHUNK_BYTES = 1 << 20 };

static uint64_t load_word(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return state ^ state >> 32;
}

/* Two independent lanes, since kernel names run to kilobytes and each multiply waits for the last.
 */
static uint32_t hash_bytes(const char *bytes, size_t length)
{
    uint64_t even = length;
    uint64_t odd = UINT64_C(0x2545F4914F6CDD1D);
    size_t at = 0;
    for (; at + 16 <= length; at += 16) {
        even = mix(even, load_word(bytes + at));
        odd = mix(odd, load_word(bytes + at + 8));
    }
    if (at + 8 < length)
        even = mix(even, load_word(bytes + at));
    if (length >= 8)
        odd = mix(odd, load_word(bytes + length - 8));
    else
        for (; at < length; at++)
            odd = odd << 8 | (unsigned char)bytes[at];
    return (uint32_t)mix(mix(even, 0), odd);
}

static uint32_t *find_slot(const Interner *interner, const char *bytes, size_t length,
                           uint32_t hash)
{
    size_t mask = interner->slot_count - 1;
    for (size_t index = hash & mask;; index = (index + 1) & mask) {
        uint32_t *slot = &interner->slots[index];
        if (!*slot)
            return slot;
        const Interned *entry = &interner->entries.items[*slot - 1];
        if (entry->hash == hash && entry->length == length &&
            (!length || memcmp(entry->bytes, bytes, length) == 0))
            return slot;
    }
}

static void grow_slots(Interner *interner)
{
    memory_free(interner->slots);
    interner->slot_count = MAX(interner->slot_count * 2, FIRST_SLOT_COUNT);
    interner->slots = memory_zeroed(interner->slot_count, sizeof *interner->slots);
    size_t mask = interner->slot_count - 1;
    for (uint32_t number = 0; number < interner_count(interner); number++) {
        size_t index = interner->entries.items[number].hash & mask;
        while (interner->slots[index])
            index = (index + 1) & mask;
        interner->slots[index] = number + 1;
    }
}

const char *interner_keep(Interner *interner, Text text)
{
    size_t size = interner_kept_size(text.length);
    if (interner->chunk_used + size > interner->chunk_size) {
        size_t usual = CLAMP(interner->chunk_size * 2, FIRST_CHUNK_BYTES, LARGEST_CHUNK_BYTES);
        interner->chunk_size = MAX(size, usual);
        interner->chunk_used = 0;
        ARRAY_PUSH(interner->chunks, memory_allocate(interner->chunk_size, 1));
    }
    char *copy = ARRAY_LAST(interner->chunks) + interner->chunk_used;
    interner->chunk_used += size;
    if (text.length)
        memcpy(copy, text.bytes, text.length);
    copy[text.length] = '\0';
    return copy;
}

uint32_t interner_add(Interner *interner, const void *bytes, size_t length)
{
    if (interner->entries.count * 2 >= interner->slot_count)
        grow_slots(interner);
    uint32_t hash = hash_bytes(bytes, length);
    uint32_t *slot = find_slot(interner, bytes, length, hash);
    if (!*slot) {
        const char *copy = interner_keep(interner, (Text){bytes, length});
        ARRAY_PUSH(interner->entries, (Interned){copy, (uint32_t)length, hash});
        *slot = interner_count(interner);
    }
    return *slot - 1;
}

uint32_t interner_find(const Interner *interner, const void *bytes, size_t length)
{
    if (!interner->slots)
        return NOT_INTERNED;
    return *find_slot(interner, bytes, length, hash_bytes(bytes, length)) - 1;
}

void interner_free(Interner *interner)
{
    for (size_t i = 0; i < interner->chunks.count; i++)
        memory_free(interner->chunks.items[i]);
    ARRAY_FREE(interner->chunks);
    ARRAY_FREE(interner->entries);
    memory_free(interner->slots);
    *interner = (Interner){0};
}

void number_map_set(NumberMap *map, int64_t key, int64_t value)
{
    size_t index = interner_add(&map->keys, &key, sizeof key);
    ARRAY_EXTEND(map->values, index + 1);
    map->values.items[index] = value;
}

int64_t number_map_get(const NumberMap *map, int64_t key, int64_t fallback)
{
    uint32_t index = interner_find(&map->keys, &key, sizeof key);
    return index == NOT_INTERNED ? fallback : map->values.items[index];
}

void number_map_free(NumberMap *map)
{
    interner_free(&map->keys);
    ARRAY_FREE(map->values);
}
