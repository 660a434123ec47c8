/* Regular expressions on names. A pattern runs once per distinct name, never once per event. */
#ifndef GPUSCOPE_MEANING_PATTERN_H
#define GPUSCOPE_MEANING_PATTERN_H

#include "gpuscope/base/parallel.h"
#include "gpuscope/trace/trace.h"

typedef struct Pattern Pattern;

typedef enum {
    PATTERN_AS_WRITTEN,
    PATTERN_SMART_CASE, /* ignores case unless it has a capital */
    PATTERN_LITERAL,
} PatternStyle;

/* NULL, with the column in the error, if the source is not a valid pattern. */
Pattern *pattern_compile(Text source, PatternStyle style, Error *error);
void pattern_free(Pattern *pattern);

typedef enum { MATCH_NO, MATCH_YES, MATCH_GAVE_UP } Match;

/* `group`, if not NULL, gets the text of the last group that took part, or absent text. */
Match pattern_match(Pattern *pattern, const char *subject, Text *group);
/* Explains MATCH_GAVE_UP, which must never pass for "no". Always false. */
bool pattern_fail(const char *subject, Error *error);

/* A new bitset of the matching names among those that events of `kinds` have.
 * NULL if cancelled or if the pattern was too costly on some name. */
uint64_t *pattern_match_names(Pattern *pattern, const Names *names, KindSet kinds,
                              const Progress *progress, Error *error);

#endif
