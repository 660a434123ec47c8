/* The fields of an event, each defined once. The filter, --by, the columns of event tables, the
 * details, help and completion all read this registry. A new one is a getter in a
 * file of fields/, and a row in field.c.
 */
#ifndef GPUSCOPE_QUERY_FIELD_H
#define GPUSCOPE_QUERY_FIELD_H

#include "gpuscope/base/value.h"
#include "gpuscope/meaning/ancestry.h"
#include "gpuscope/meaning/costs.h"

/* What getters remember between events. Texts that they give last as long as it does. One thread at
 * a time. */
typedef struct {
    const Catalog *catalog;
    const Trace *trace;
    const Track *track; /* of the last event that was asked about */
    Ancestry shapes, ranges, operators, phases, autograd;
    Ancestry costed, messages; /* these two start when they are needed */
    Interner cost_keys;
    ARRAY(Cost) costs;
    FrameFinder *frames; /* NULL until it is needed */
    Interner made_keys;  /* texts that getters have made up, by what each was made from */
    ARRAY(const char *) made_texts;
} FieldReader;

FieldReader field_reader_start(const Catalog *catalog);
void field_reader_free(FieldReader *reader);
/* The event whose input shapes are this one's: itself, or for GPU work the nearest operator that
 * has any. NO_EVENT if there is none. */
EventId field_reader_shaped(FieldReader *reader, EventId event);

/* What one call of an operator costs. It lasts until the next is asked for. The reader must not
 * move once it has been asked for one. */
const Cost *field_reader_cost(FieldReader *reader, EventId event);
/* The outermost operator around the event that has a formula, or NO_EVENT. */
EventId field_reader_costed(FieldReader *reader, EventId event);

/* As the field `origin`, but an event that is itself a frame or a range is a part of it. */
Value field_reader_place(FieldReader *reader, EventId event);

/* What a collective moves. Figures that are not known are 0. */
typedef struct {
    const char *collective; /* static; NULL if the event is none, or of an unknown kind */
    int64_t group_size, bytes;
} Message;

Message field_reader_message(FieldReader *reader, EventId event);

typedef Value (*Getter)(FieldReader *reader, EventId event);

/* How a field is a term of the filter. The term is the field's name, without any "_ns". Its type
 * decides what follows: a list of numbers, a comparison, or a pattern. */
typedef struct {
    const char *example, *help;            /* NULL for one that the short help leaves out */
    const char *(*choice)(unsigned index); /* all the texts it can have, then NULL; may be NULL */
    KindSet kinds;                         /* the only ones that can pass; 0 for any */
    bool spares_host;                      /* host events pass, negated or not */
} FieldTerm;

/* How a field is a key of --by. */
typedef struct {
    KindSet kinds;            /* it is offered by the views that group these; 0 if it is no key */
    const char *name, *title; /* NULL, like `get`, where it is the field's own */
    Getter get;               /* gives text */
    bool is_usual;            /* the browser's key goes through these */
} FieldKey;

typedef struct {
    const char *name, *title;
    ValueType type;
    Getter get;
    Demand demand;
    Demand work_demand; /* what else it takes to get it of GPU work */
    FieldTerm term;
    FieldKey key;
    const char *detail; /* the label of its line in the details, unless those word it themselves */
} Field;

/* NULL past the last. */
const Field *field_at(size_t index);
/* By its name, with or without any "_ns"; NULL if there is none. */
const Field *field_find(Text name);
/* It is a bug to ask for one that does not exist. */
const Field *field_named(const char *name);
/* What must be loaded to get the field of events of these kinds. */
Demand field_demand(const Field *field, KindSet kinds);

/* For a few events; keep the Field for many. */
static inline Value field_get(FieldReader *reader, const char *name, EventId event)
{
    return field_named(name)->get(reader, event);
}

#endif
