/* From the paths that the user named to open files. */
#ifndef GPUSCOPE_RECORDING_INPUTS_H
#define GPUSCOPE_RECORDING_INPUTS_H

#include "gpuscope/formats/registry.h"

typedef ARRAY(Input) Inputs;

/* Opens files, and the traces in directories. Whatever the result, close each and free the array.
 */
bool inputs_open(Inputs *inputs, const char *const *paths, size_t count, Progress *progress,
                 Error *error);

#endif
