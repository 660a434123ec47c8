/* Opens a file and tells its format by its content. */
#ifndef GPUSCOPE_FORMATS_REGISTRY_H
#define GPUSCOPE_FORMATS_REGISTRY_H

#include "gpuscope/formats/format.h"

/* Errors name the file. Whatever the result, end with input_close(). */
bool input_open(Input *input, const char *path, Progress *progress, Error *error);
/* The same for an open file, of which it takes a duplicate. */
bool input_adopt(Input *input, int descriptor, Error *error);
/* The same for a first look. Of a format that is read from its start, only that is kept. */
bool input_open_beginning(Input *input, const char *path, Error *error);
void input_close(Input *input);

/* What the beginning of a file shows. */
typedef struct {
    bool is_trace;    /* though perhaps a damaged one */
    bool is_blank;    /* it is empty or unreadable */
    int stated_rank;  /* or NO_RANK */
    bool loads_parts; /* as its format does, and it is not packed */
} FileGlance;

FileGlance input_glance(const char *path);

/* Whoever opens a database calls this first, since SQLite can be configured only before its use. */
void set_up_sqlite(void);

#endif
