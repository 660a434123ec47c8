/* The fields of the filter language, between its parser and its evaluation. */
#ifndef GPUSCOPE_QUERY_FILTER_TERMS_H
#define GPUSCOPE_QUERY_FILTER_TERMS_H

#include "gpuscope/query/filter.h"
#include "gpuscope/query/pattern.h"

typedef struct Term Term;

typedef struct {
    const char *name; /* "" for a bare pattern */
    bool compares;    /* takes < <= = >= > in place of a colon */
    bool spares_host; /* host events pass, negated or not */
    Demand demand;
    FilterHelp help;
    /* An error's column counts from the start of the value. */
    bool (*parse)(Term *term, Text value, bool is_quoted, Error *error);
    bool (*prepare)(Term *term, const Catalog *catalog, Progress *progress, Error *error);
    /* NULL where `prepare` leaves a bit for each event in `passing`. */
    bool (*holds)(const Term *term, const Catalog *catalog, const Track *track, EventId event);
} Field;

typedef enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4 } Order;

struct Term {
    const Field *field;
    bool is_negated;
    unsigned orders; /* those that pass, in a comparison with `bound` */
    int64_t bound;
    unsigned choices; /* a bit for each kind or class */
    ARRAY(Range) numbers;
    Pattern *pattern;
    uint64_t *passing; /* from prepare(): a bit for each name, or for each event */
};

struct Filter {
    ARRAY(Term) terms;
};

extern const Field filter_fields[];
extern const size_t filter_field_count;

bool term_lists(const Term *term, int64_t number);

/* A bit for each event that is nested in, or launched from, a scope with one of these names.
 * The caller frees it. */
uint64_t *find_events_inside(const Catalog *catalog, const uint64_t *names,
                             const Progress *progress);

#endif
