/* Takes out of a slice what must not leave the machine: by default the environment and the secrets
 * of command lines, and with --scrub the names of users and hosts too. */
#ifndef GPUSCOPE_FORMATS_SCRUB_H
#define GPUSCOPE_FORMATS_SCRUB_H

#include "gpuscope/formats/format.h"

typedef struct {
    bool hides_names;
    const Environment *environment;
    Interner dropped_names; /* of the variables that are left out */
    ARRAY(Text) secrets;    /* the values of those that are named like one */
    Interner names;         /* of users and hosts */
    Messages stand_ins;     /* for each name */
    int user_count, host_count;
    Buffer decoded, results[2];
} Scrubber;

/* NULL if the slice keeps everything; the functions below then change nothing. */
Scrubber *scrubber_new(const FileSlice *slice);
void scrubber_free(Scrubber *scrubber);
/* Notes the names in home directories and the like. Text that is scrubbed is learnt from too, but
 * only what comes later gains from that. */
void scrubber_learn(Scrubber *scrubber, Text text);

/* The text itself if nothing in it is private; else a copy that lasts until the next call. The
 * label says what the text is: its key or column, or the word before it on a command line. */
Text scrubber_clean(Scrubber *scrubber, Text label, Text text);
/* Adds a valid JSON value, cleaned. Unlike an event, a setting is judged by its key: a "token" of
 * the metadata is a secret, and one among a range's arguments is not. */
void scrubber_add_json(Scrubber *scrubber, Buffer *out, Text key, Text value, bool is_setting);

#endif
