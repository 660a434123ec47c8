/* Numbers distinct byte strings 0, 1, 2... in order of first appearance. It serves for names and,
 * with a struct as the bytes, for any grouping key; such a struct must have no padding.
 * A zeroed Interner is empty. Stored bytes never move, are 8-aligned, and end in an extra NUL. */
#ifndef GPUSCOPE_BASE_INTERN_H
#define GPUSCOPE_BASE_INTERN_H

#include "gpuscope/base/array.h"
#include "gpuscope/base/text.h"

#define NOT_INTERNED UINT32_MAX

typedef struct {
    const char *bytes;
    uint32_t length, hash;
} Interned;

typedef struct {
    ARRAY(Interned) entries;
    uint32_t *slots; /* open addressing; an entry's number plus one */
    size_t slot_count;
    ARRAY(char *) chunks;
    size_t chunk_used, chunk_size;
} Interner;

uint32_t interner_add(Interner *interner, const void *bytes, size_t length);
uint32_t interner_find(const Interner *interner, const void *bytes, size_t length);
/* Stores a copy for as long as the interner lives, without numbering it. */
const char *interner_keep(Interner *interner, Text text);
void interner_free(Interner *interner);

/* The room that so many bytes take in a chunk. */
static inline size_t interner_kept_size(size_t length)
{
    return (length + 8) & ~(size_t)7;
}

static inline uint32_t interner_count(const Interner *interner)
{
    return (uint32_t)interner->entries.count;
}

static inline const void *interner_get(const Interner *interner, uint32_t number)
{
    return interner->entries.items[number].bytes;
}

static inline Text interner_text(const Interner *interner, uint32_t number)
{
    const Interned *entry = &interner->entries.items[number];
    return (Text){entry->bytes, entry->length};
}

/* A map between integers, on top of an Interner. A zeroed one is empty. */
typedef struct {
    Interner keys;
    NumberArray values;
} NumberMap;

void number_map_set(NumberMap *map, int64_t key, int64_t value);
int64_t number_map_get(const NumberMap *map, int64_t key, int64_t fallback);
void number_map_free(NumberMap *map);

/* The key that belongs to `values.items[index]`. */
static inline int64_t number_map_key(const NumberMap *map, size_t index)
{
    return *(const int64_t *)interner_get(&map->keys, (uint32_t)index);
}

#endif
