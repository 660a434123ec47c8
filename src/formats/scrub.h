/* Takes the names of users and hosts out of text, for --scrub. */
#ifndef GPUSCOPE_FORMATS_SCRUB_H
#define GPUSCOPE_FORMATS_SCRUB_H

#include "gpuscope/trace/trace.h"

typedef struct {
    Interner names;
    Messages stand_ins; /* for each name */
    int user_count, host_count;
    Buffer decoded, scrubbed;
} Scrubber;

/* It starts with the names that the source states, and those in the trace's own texts. */
Scrubber scrubber_start(const Trace *trace, const Source *source);
void scrubber_free(Scrubber *scrubber);
/* Notes the names in home directories and the like. Text that is scrubbed is learnt from too, but
 * only what comes later gains from that. */
void scrubber_learn(Scrubber *scrubber, Text text);

/* The text itself if it names nobody; else a copy that lasts until the next call. */
Text scrubber_clean(Scrubber *scrubber, Text text);
/* Adds valid JSON with its strings cleaned, but for keys, categories and phases. */
void scrubber_add_json(Scrubber *scrubber, Buffer *out, Text json);

#endif
