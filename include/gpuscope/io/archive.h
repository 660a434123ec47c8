/* Structs and what they point to, in a file that only the same build of the program reads.
 *
 * One function serves to write a struct and to read it: it passes the struct's bytes, and then
 * each pointer in it. Whatever was read is freed as if it had been built, even after a failure. */
#ifndef GPUSCOPE_IO_ARCHIVE_H
#define GPUSCOPE_IO_ARCHIVE_H

#include "gpuscope/base/error.h"
#include "gpuscope/base/intern.h"

typedef struct Archive Archive;
typedef void Archiver(Archive *archive, void *context);

/* When the checksums of large blocks are checked. */
typedef enum {
    CHECK_AT_ONCE,
    CHECK_WHEN_USED, /* part by part; damage then restarts the program, see emergency.h */
} Checking;

/* The size that archive_write() will give the file. */
int64_t archive_measure(Archiver *archiver, void *context);
bool archive_write(int descriptor, Archiver *archiver, void *context);
/* False if the file is damaged, or the archiver rejected it. The archiver may not have been called.
 * It closes the descriptor; `path` is for removing the file if damage shows later. */
bool archive_read(int descriptor, const char *path, Checking checking, int jobs, Archiver *archiver,
                  void *context);

/* An archiver first passes what tells whether the file is of use, and then calls this. It must not
 * go on if the result is false. */
bool archive_end_heading(Archive *archive);
bool archive_is_reading(const Archive *archive);
void archive_reject(Archive *archive);
/* So far. */
bool archive_is_sound(const Archive *archive);

void archive_bytes(Archive *archive, void *bytes, size_t size);
#define ARCHIVE_VALUE(archive, value) archive_bytes(archive, &(value), sizeof(value))

/* The next three take the address of a pointer, which may be NULL. */
void archive_block(Archive *archive, void *pointer, size_t size);
/* For a block that nothing writes to. A large one is mapped from the file, and not copied. */
void archive_fixed_block(Archive *archive, void *pointer, size_t size);
/* For a pointer to a constant of the program. */
void archive_static(Archive *archive, const void *pointer);

#define ARCHIVE_ITEMS(archive, pointer, count)                                                     \
    archive_block(archive, &(pointer), (count) * sizeof *(pointer))
#define ARCHIVE_FIXED_ITEMS(archive, pointer, count)                                               \
    archive_fixed_block(archive, &(pointer), (count) * sizeof *(pointer))

/* These and those below are for members of a struct whose bytes have been passed. */
#define ARCHIVE_ARRAY(archive, array)                                                              \
    ((array).capacity = (array).count, ARCHIVE_ITEMS(archive, (array).items, (array).count))
#define ARCHIVE_FIXED_ARRAY(archive, array)                                                        \
    ((array).capacity = (array).count, ARCHIVE_FIXED_ITEMS(archive, (array).items, (array).count))

void archive_text(Archive *archive, char **text);
void archive_buffer(Archive *archive, Buffer *buffer);
void archive_messages(Archive *archive, Messages *messages);
void archive_interner(Archive *archive, Interner *interner);
void archive_number_map(Archive *archive, NumberMap *map);

#endif
