/* Errors and warnings for the user: what failed, where, why, and what to do next.
 * Messages are made safe for a terminal here, so they may quote anything. */
#ifndef GPUSCOPE_BASE_ERROR_H
#define GPUSCOPE_BASE_ERROR_H

#include <stdbool.h>

#include "gpuscope/base/array.h"
#include "gpuscope/base/text.h"

typedef struct {
    char message[2048];
    int column; /* for an error in typed text, the cell it is at, from 1; else 0 */
} Error;

void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);
/* Sets the error and is false, so that a function can `return FAIL(error, ...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
/* Puts "subject: " before the message. */
void error_prefix(Error *error, const char *subject);

/* Owns its texts. A zeroed list is empty. */
typedef ARRAY(char *) Messages;

void messages_add(Messages *messages, const char *format, ...) PRINTF_LIKE(2);
/* Adds the text as it is, for paths and other text that is not for display. */
void messages_add_raw(Messages *messages, const char *text);
void messages_add_text(Messages *messages, Text text);
void messages_free(Messages *messages);

#endif
