/* Every name of a trace, stored once. Names are told apart by the text in the file; what is shown
 * is that text demangled and made safe for a terminal. */
#ifndef GPUSCOPE_TRACE_NAMES_H
#define GPUSCOPE_TRACE_NAMES_H

#include "gpuscope/base/intern.h"
#include "gpuscope/trace/event.h"

enum { LONGEST_NAME = 64 << 10 };

typedef struct {
    Interner stored;
    ARRAY(const char *) shown;
    ARRAY(uint16_t) kinds; /* the KindSet of the events that have each name */
} Names;

NameId names_add(Names *names, Text stored);
void names_free(Names *names);

static inline uint32_t names_count(const Names *names)
{
    return interner_count(&names->stored);
}

/* Valid as long as the table. */
static inline const char *names_text(const Names *names, NameId name)
{
    return names->shown.items[name];
}

/* Adds the demangled name to `out`. False, with `out` unchanged, if it is not a mangled name.
 * Needs the stack of a thread_start() thread, or of the main one. */
bool demangle(Buffer *out, const char *mangled);

#endif
