/* A digest: what is kept of one rank, in a small SQLite file. gpuscope-formats(7) describes it.
 * Later releases may add columns and tables. They read a missing one as 0, or as empty. */
#ifndef GPUSCOPE_FORMATS_DIGEST_H
#define GPUSCOPE_FORMATS_DIGEST_H

#include "gpuscope/formats/format.h"

enum { DIGEST_VERSION = 1 };
#define DIGEST_EXTENSION ".digest"

extern const Format digest_format;

/* In all of these, texts are owned. */
typedef struct {
    char *program;                     /* the version of gpuscope */
    char *host;                        /* that it was made on */
    char *comm_pattern, *step_pattern; /* "" for the usual ones */
    int64_t made_at;                   /* nanoseconds since 1970 */
    bool is_local;                     /* only that host has its files */
    /* By these, the digests of a run show that one of them is missing. */
    int64_t planned;  /* how many were to be made, on that host if it is local */
    char *next_trace; /* a file of the next of them, or after the last of the first */
    char *folder;     /* that was digested, as an absolute path; "" unless it was one folder */
    RunSums sums;
    StepTraits traits;
} DigestHead;

/* A file that it was made from, as it was then. */
typedef struct {
    char *path; /* absolute */
    int64_t bytes, modified;
    bool is_unread;
} DigestFile;

/* A capture. Of its source, the texts are unused, and the rank is the one that the file states. */
typedef struct {
    Source source;
    char *path, *given_path, *format, *producer, *host;
    char *merged_ranks; /* separated by spaces */
} DigestTrace;

typedef struct {
    char *text;
} DigestWarning;

/* A track, in one file. */
typedef struct {
    int64_t source, member, type, pid, gpu, id;
    int64_t gpu_name;
} DigestPlace;

typedef struct {
    int64_t place, kind, name, start, duration;
    int64_t group, collective, group_size, bytes;
    bool is_example; /* it is kept only because it is the first of its name */
} DigestEvent;

/* A zeroed one is empty. */
typedef struct {
    DigestHead head;
    ARRAY(DigestFile) files;
    ARRAY(DigestTrace) traces;
    ARRAY(DigestWarning) warnings;
    /* The body. Names are numbers in `names`, of which the first is "". */
    Interner names;
    ARRAY(DigestPlace) places;
    ARRAY(DigestEvent) events;
    ARRAY(KernelSummary) kernels;
    ARRAY(BusyStretch) busy;
    ARRAY(DigestedSpan) spans;
    ARRAY(DigestedWork) step_work;
    ARRAY(DigestedLine) lines;
    ARRAY(DigestedFinding) findings;
} Digest;

typedef enum { DIGEST_WITHOUT_BODY, DIGEST_WHOLE } DigestPart;

/* Every index in what it reads is checked, and texts other than paths and names are safe for a
 * terminal. Errors name the file. Whatever the result, end with digest_free(). */
bool digest_read(Digest *digest, const char *path, DigestPart part, Error *error);
/* The file appears whole, in place of any that is there, or not at all. */
bool digest_write(const Digest *digest, const char *path, mode_t mode, Error *error);
void digest_free(Digest *digest);

/* Describes a file as it is now. Its size is -1 if it cannot be found. */
DigestFile digest_file_at(const char *path);

static inline bool digest_files_match(const DigestFile *first, const DigestFile *second)
{
    return strcmp(first->path, second->path) == 0 && first->bytes == second->bytes &&
           first->modified == second->modified;
}

#endif
