/* The parts of a C++ kernel's name. */
#ifndef GPUSCOPE_MEANING_NAMES_SIGNATURE_H
#define GPUSCOPE_MEANING_NAMES_SIGNATURE_H

#include "gpuscope/base/text.h"

typedef struct {
    Text function, arguments; /* the last component of the name, and its template arguments */
    Text scope;               /* the component before */
} Signature;

Signature signature_parse(const char *name);

/* Takes the next identifier off the front of `rest`. */
bool signature_next_word(Text *rest, Text *word);

/* Wrappers, containers and scalar types, which every instance of a template shares. */
bool signature_is_plumbing(Text word);

/* The first template argument that says what a generic kernel computes; or absent. */
Text signature_find_functor(Text arguments);

/* Adds the short form of a name of Tensile's, or of one that is still mangled. False for others. */
bool signature_add_special(Buffer *out, Text name);

#endif
