/* From the paths that the user named to open files. */
#ifndef GPUSCOPE_RECORDING_INPUTS_H
#define GPUSCOPE_RECORDING_INPUTS_H

#include "gpuscope/formats/registry.h"

enum { DEEPEST_DIRECTORY = 4 };

typedef ARRAY(Input) Inputs;

typedef struct {
    Inputs inputs;
    Messages digest_paths; /* these are not kept open */
    Messages warnings;     /* about what was passed over, or could not be read */
    Messages unread_paths; /* files of the run that could not be opened */
    bool lacks_memory;     /* in some pass over the files */
    bool is_too_large;     /* for the memory, or for the files that may be open */
} Listing;

/* Opens files, and the traces in directories. It fails if none opens, or if a named file is missing
 * or no trace. Whatever the result, the caller takes over the lists. */
bool inputs_open(Listing *listing, const char *const *paths, size_t count, Progress *progress,
                 Error *error);

/* ".json" of both "a.json" and "a.json.gz"; absent if there is none. */
Text extension_of(const char *path);
/* Adds to an error about a run that is too large to open, how to digest it. */
void advise_digests(const char *const *paths, size_t count, Error *error);
/* Notes that a file of the run is left out, which makes the run partial. The cause names the file.
 */
void listing_add_unread(Listing *listing, const char *path, const char *cause);

#endif
