/* From the paths that the user named to open files. */
#ifndef GPUSCOPE_RECORDING_INPUTS_H
#define GPUSCOPE_RECORDING_INPUTS_H

#include "gpuscope/formats/registry.h"

typedef ARRAY(Input) Inputs;

typedef struct {
    Inputs inputs;
    Messages warnings;     /* about what was passed over, or could not be read */
    Messages unread_paths; /* files of the run that could not be opened */
} Listing;

/* Opens files, and the traces in directories. It fails if none opens, or if a named file is missing
 * or no trace. Whatever the result, the caller takes over the three lists. */
bool inputs_open(Listing *listing, const char *const *paths, size_t count, Progress *progress,
                 Error *error);

/* Notes that a file of the run is left out, which makes the run partial. The cause names the file.
 */
void listing_add_unread(Listing *listing, const char *path, const char *cause);

#endif
