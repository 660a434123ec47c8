/* What the files of the filter share. */
#ifndef GPUSCOPE_QUERY_FILTER_TERM_H
#define GPUSCOPE_QUERY_FILTER_TERM_H

#include "gpuscope/meaning/pattern.h"
#include "gpuscope/query/field.h"
#include "gpuscope/query/filter.h"

/* One term of a filter: what it is about, and what it asks of that. */
typedef struct Term Term;

/* A term that is about an event's surroundings, and so is no field. */
typedef struct {
    const char *name;
    const char *field; /* that it is also the term of; or NULL */
    FilterHelp help;
    Demand demand;
    /* An error's column counts from the start of the value. */
    bool (*parse)(Term *term, Text value, bool is_quoted, Error *error);
    /* A new bitset of the events that pass; NULL on an error. */
    uint64_t *(*find)(const Term *term, const Catalog *catalog, Progress *progress, Error *error);
} Relation;

typedef enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4 } Order;

typedef enum { TEST_PATTERN, TEST_CHOICES, TEST_NUMBERS, TEST_COMPARISON } TermTest;

struct Term {
    const Field *field; /* NULL, like `relation`, for a bare pattern on the name */
    const Relation *relation;
    bool is_negated;
    bool is_in_nanoseconds; /* its field was named with its _ns */
    TermTest test;
    Pattern *pattern;
    unsigned choices; /* a bit for each of the field's */
    ARRAY(Range) numbers;
    unsigned orders; /* those that pass, in a comparison with `bound` */
    Value bound;
    char *text; /* as it was typed, without any "!" */
};

struct Filter {
    ARRAY(Term) terms;
};

TermTest term_test_for(const Field *field);
/* These read the text after the term's name. An error's column counts from its start. */
bool term_parse_value(Term *term, Text value, bool is_quoted, Error *error);
bool term_parse_pattern(Term *term, Text value, bool is_quoted, Error *error);
bool term_lists(const Term *term, int64_t number);
void term_free(Term *term);

/* The filter terms about what is around an event: `in:` and `shape:`. */

/* NULL past the last. */
const Relation *relation_at(size_t index);

/* Terms that were probably meant to be of a field. */

/* For a term such as "strem:7": the field or relation whose name is nearest. Absent if the term
 * does not look like one, or none is near. */
Text nearest_subject(const char *term);

#endif
