/* Files that a profiler writes side by side for one recording, told by their names. */
#ifndef GPUSCOPE_RECORDING_SIBLINGS_H
#define GPUSCOPE_RECORDING_SIBLINGS_H

#include "inputs.h"

/* Joins the tables of one run into one input, and passes over a recording that is there in a
 * better format too. */
bool siblings_sift(Listing *listing, Progress *progress, Error *error);
/* Whether it is a report of Nsight Systems whose export lies beside it, at the path that is added.
 */
bool siblings_find_export(Buffer *database, const char *path);
/* What the paths of such files share; absent for any other file. */
Text siblings_stem(const char *path);
/* If it is the export that JAX makes from an .xplane.pb, its folder; else absent. */
Text siblings_export_folder(const char *path);

#endif
