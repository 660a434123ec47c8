/* Reads a Python pickle that holds nothing but data. One that names a class or calls anything is
 * refused, so nothing is ever run. */
#ifndef GPUSCOPE_FORMATS_SNAPSHOT_PICKLE_H
#define GPUSCOPE_FORMATS_SNAPSHOT_PICKLE_H

#include "gpuscope/formats/format.h"
#include "gpuscope/io/window.h"

typedef enum {
    PICKLED_NONE,
    PICKLED_INTEGER,
    PICKLED_TEXT,
    PICKLED_LIST,
    PICKLED_DICT
} PickledType;

/* Booleans are integers, tuples are lists, and real numbers are none. */
typedef struct {
    union {
        int64_t integer;
        const char *text;
        uint32_t *
            items; /* the numbers of a list's items, or of a dictionary's keys and values in turn */
    };
    uint32_t count; /* of those, or of the text's bytes */
    uint8_t type;
    bool owns_items; /* else equal lists share them */
} Pickled;

typedef struct {
    ARRAY(Pickled) objects;
    Interner texts, lists, dictionaries;
    uint32_t root;
    int64_t damage; /* the offset at which it ends early, or -1 */
} Pickle;

/* Of a damaged one it keeps what came before. Whatever the result, end with pickle_free(). */
bool pickle_read(Pickle *pickle, Load *load);
void pickle_free(Pickle *pickle);

static inline const Pickled *pickle_root(const Pickle *pickle)
{
    return &pickle->objects.items[pickle->root];
}

/* These take any object, and give none, 0 or the fallback for what it is not or does not have. */
const Pickled *pickle_member(const Pickle *pickle, const Pickled *dictionary, const char *key);
int64_t pickle_integer(const Pickle *pickle, const Pickled *dictionary, const char *key,
                       int64_t fallback);
Text pickle_text(const Pickle *pickle, const Pickled *dictionary, const char *key);

static inline uint32_t pickled_length(const Pickled *list)
{
    return list->type == PICKLED_LIST ? list->count : 0;
}

static inline const Pickled *pickle_item(const Pickle *pickle, const Pickled *list, uint32_t index)
{
    return &pickle->objects.items[list->items[index]];
}

#endif
