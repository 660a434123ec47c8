/* The environment variables that a profiler recorded. They often hold tokens. */
#ifndef GPUSCOPE_TRACE_ENVIRONMENT_H
#define GPUSCOPE_TRACE_ENVIRONMENT_H

#include "gpuscope/base/intern.h"

/* A zeroed one is empty. */
typedef struct {
    Interner variables; /* as "NAME=value", without quotes, in recorded order */
} Environment;

typedef struct {
    Text name, value;
    Text whole; /* as it was written, with the separator after it */
} Variable;

/* Whether a key or a column with this name holds an environment. */
bool environment_is_under(Text key);
/* Whether the text is one by its looks, wherever it stands. */
bool environment_is_text(Text text);
/* The same for a JSON value, by its key or its looks. */
bool environment_is_json(Text key, Text value);
/* Whether the variable gives the rank or the visible devices, and so may leave the machine. */
bool environment_keeps(Text name);
/* Takes the next "NAME=value" off a text that joins them by zero bytes, lines or semicolons. */
bool environment_next(Text *rest, Variable *variable);

/* Adds the variables of such a text, or of one that holds a JSON object. */
void environment_add(Environment *environment, Text text);
/* Adds those of every environment at any depth of a JSON value. */
void environment_add_json(Environment *environment, Text key, Text value);
void environment_free(Environment *environment);

Variable environment_get(const Environment *environment, uint32_t index);
/* Absent if it is not set. */
Text environment_value(const Environment *environment, const char *name);
/* What the innermost launcher says; -1 for what none does. */
void environment_find_rank(const Environment *environment, int64_t *rank, int64_t *world_size);

#endif
