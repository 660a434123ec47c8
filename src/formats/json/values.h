/* Reads JSON that is no list of events. */
#ifndef GPUSCOPE_FORMATS_JSON_VALUES_H
#define GPUSCOPE_FORMATS_JSON_VALUES_H

#include "gpuscope/base/properties.h"
#include "gpuscope/io/window.h"

/* Walks down through JSON of any size, and holds only the values that are asked for. */
typedef struct {
    Window window;
    int64_t at;
    bool is_stuck; /* at damage or an early end; every function is then false */
    Buffer key;
} Descent;

/* Steps into the next value if it opens so, and passes over it if not. */
bool descent_enter(Descent *descent, char opening);

/* Whether the array or object that was entered has more. If not, it has been left. For an object
 * the key is then in `key`. The caller must enter, read or pass the value. */
bool descent_next_element(Descent *descent);
bool descent_next_member(Descent *descent);

/* Reads the next value whole. It lasts until the descent goes on, and ends at `at`. */
bool descent_read(Descent *descent, Text *value);
void descent_pass(Descent *descent);
void descent_free(Descent *descent);

/* The members of a JSON object as lines of the details. */

/* An object called "args" is left to the caller. */
void json_describe_members(Properties *properties, Text object);

#endif
