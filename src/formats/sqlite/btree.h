/* Reads the rows of a table straight from its pages, several times as fast as SQLite does. It
 * checks every offset, and stops at whatever is unusual, for SQLite to go on from there. The format
 * is that of https://www.sqlite.org/fileformat2.html. */
#ifndef GPUSCOPE_FORMATS_SQLITE_BTREE_H
#define GPUSCOPE_FORMATS_SQLITE_BTREE_H

#include "gpuscope/base/units.h"
#include "gpuscope/io/input_file.h"

#include <limits.h>

/* A record may be read this far past its end. */
enum { RECORD_PADDING = 16 };

/* Gets a row's record, which lasts for the call. False leaves that row, and ends the scan. */
typedef bool (*RecordVisitor)(void *context, int64_t row_id, Text record);

typedef struct {
    const InputFile *file;
    uint32_t root; /* the table's first page */
    Range rows;    /* the ids that are wanted; its start moves past each row that was taken */
    RecordVisitor visit;
    void *context;
    const Progress *progress;
} TableScan;

/* Visits the rows in order. True if none is left. */
bool btree_scan(TableScan *scan);

enum { LONGEST_VARINT = 9 };

/* Reads SQLite's big-endian varint, of which LONGEST_VARINT bytes must be readable. Returns its
 * end. */
static inline const uint8_t *btree_read_varint(const uint8_t *at, uint64_t *value)
{
    enum { MORE = 0x80, DIGIT_BITS = 7 };
    uint64_t sum = 0;
    for (int i = 1; i < LONGEST_VARINT; i++, at++) {
        sum = sum << DIGIT_BITS | (*at & (MORE - 1));
        if (*at < MORE) {
            *value = sum;
            return at + 1;
        }
    }
    *value = sum << CHAR_BIT | *at;
    return at + 1;
}

#endif
