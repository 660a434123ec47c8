/* From paths to the files of a run, and their ranks. */
#ifndef GPUSCOPE_RECORDING_FILES_FILES_H
#define GPUSCOPE_RECORDING_FILES_FILES_H

#include "gpuscope/formats/registry.h"

/* From the paths that the user named to open files. */
enum { DEEPEST_DIRECTORY = 4 };

typedef ARRAY(Input) Inputs;

typedef struct {
    Inputs inputs;
    Messages digest_paths; /* these are not kept open */
    Messages warnings;     /* about what was passed over, or could not be read */
    Messages unread_paths; /* files of the run that could not be opened */
    Messages read_paths;   /* all that was looked at, also what was not there */
    bool lacks_memory;     /* in some pass over the files */
    bool is_too_large;     /* for the memory, or for the files that may be open */
} Listing;

/* Opens files, and the traces in directories. It fails if none opens, or if a named file is missing
 * or no trace. Whatever the result, the caller takes over the lists. */
bool inputs_open(Listing *listing, const char *const *paths, size_t count, Progress *progress,
                 Error *error);

/* Only the beginning of the first trace, and only if the run is large. */
bool inputs_open_beginning(Listing *listing, const char *const *paths, size_t count, Error *error);
void listing_free(Listing *listing);

/* ".json" of both "a.json" and "a.json.gz"; absent if there is none. */
Text extension_of(const char *path);
/* Adds to an error about a run that is too large to open, how to digest it. */
void advise_digests(const char *const *paths, size_t count, Error *error);
/* Notes that a file of the run is left out, which makes the run partial. The cause names the file.
 */
void listing_add_unread(Listing *listing, const char *path, const char *cause);

/* Files that a profiler writes side by side for one recording, told by their names. */

/* Joins the tables of one run into one input, and passes over a recording that is there in a
 * better format too. */
bool siblings_sift(Listing *listing, Progress *progress, Error *error);
/* Of a report of Nsight Systems and its export, the later is read. True if that is the other one,
 * whose path is then in `newer`. */
bool siblings_find_newer_form(Buffer *newer, const char *path);
/* What the paths of such files share; absent for any other file. */
Text siblings_stem(const char *path);
/* If it is the export that JAX makes from an .xplane.pb, its folder; else absent. */
Text siblings_export_folder(const char *path);

/* Which rank each file of a run is, and which files are captures of one process. */

/* The last "rank7", "rank_7" or "RANK-7" that starts a word; or NO_RANK. */
int rank_in_path(const char *path);
/* The rank that the file states, or else the one in its path; NO_RANK if there is neither. */
int source_known_rank(const Source *source);
/* When its events ran, on a clock that all files share if there is one. */
Range source_shared_extent(const Source *source);
/* Whether two files' events ran at the same time, by those extents. */
bool sources_overlap(const Source *first, const Source *second);
/* Whether they have the same pid, and no different hosts. */
bool sources_may_be_one_process(const Source *first, const Source *second);

/* Gives every source its rank and replica, and the trace its count of ranks. */
void ranks_assign(Trace *trace, Messages *warnings);

/* Files whose events are in another file of the run too. */

/* Sets a flag for each source that must be passed over so that nothing counts twice, and says why
 * in a warning. Ranks must not have been assigned yet. */
void duplicates_find(const Trace *trace, bool *is_passed_over, Messages *warnings);

#endif
