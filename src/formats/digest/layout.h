/* The tables of a digest as data, by which it is written, read, checked and freed. */
#ifndef GPUSCOPE_FORMATS_DIGEST_LAYOUT_H
#define GPUSCOPE_FORMATS_DIGEST_LAYOUT_H

#include "gpuscope/formats/digest.h"

/* "GPSD", which SQLite keeps in the file's header. */
enum { DIGEST_APPLICATION_ID = 0x47505344 };

/* What a column holds, and so which values are sound. */
typedef enum {
    HOLDS_RAW_TEXT,
    HOLDS_SHOWN_TEXT,
    HOLDS_REAL, /* not negative */
    HOLDS_NUMBER,
    HOLDS_AMOUNT,
    HOLDS_TIME,
    HOLDS_DURATION,
    HOLDS_FLAG,
    HOLDS_RANK,
    HOLDS_KIND,
    HOLDS_TRACK_TYPE,
    HOLDS_NAME, /* this and the rest are indexes */
    HOLDS_SOURCE,
    HOLDS_PLACE,
    HOLDS_SPAN
} Holds;

typedef struct {
    const char *name;
    size_t offset, size; /* in a row */
    Holds holds;
} StoredColumn;

typedef enum {
    STORED_ONCE,  /* a table of one row */
    STORED_PLAIN, /* a table */
    STORED_PACKED /* a row of the table "packed"; it has no texts */
} SectionStorage;

typedef struct {
    const char *name;
    size_t offset, row_size; /* of its member in a Digest, and of that one's items */
    const StoredColumn *columns;
    size_t column_count;
    SectionStorage storage;
    DigestPart part;
} Section;

/* One that others refer to comes before them. */
extern const Section digest_sections[];
extern const size_t digest_section_count;

/* Laid out as an ARRAY of any type. */
typedef ARRAY(char) StoredRows;

StoredRows section_rows(const Section *section, const Digest *digest);
/* Gives an empty section this many zeroed rows. */
StoredRows section_allocate(const Section *section, Digest *digest, size_t count);

static inline bool column_is_text(const StoredColumn *column)
{
    return column->holds <= HOLDS_SHOWN_TEXT;
}

static inline char **stored_text(char *row, const StoredColumn *column)
{
    return (char **)(void *)(row + column->offset);
}

/* A real is given as its bits. */
int64_t stored_get(const char *row, const StoredColumn *column);
/* False if the value is not sound, by what the digest holds so far. */
bool stored_set(const Digest *digest, char *row, const StoredColumn *column, int64_t value);

/* Column after column, each value as its difference from the one above, and all of it compressed.
 */
void section_pack(Buffer *out, const Section *section, StoredRows rows);
/* `columns` are the names of those that are stored, separated by spaces. */
bool section_unpack(Digest *digest, const Section *section, Text columns, int64_t count,
                    Text packed);
void names_pack(Buffer *out, const Interner *names);
bool names_unpack(Interner *names, Text packed);

#endif
