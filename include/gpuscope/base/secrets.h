/* Finds and masks the tokens, keys and passwords of command lines. */
#ifndef GPUSCOPE_BASE_SECRETS_H
#define GPUSCOPE_BASE_SECRETS_H

#include "gpuscope/base/text.h"

#define SECRET_MASK "***"

/* Whether the value of an option or a variable with this name is a secret. */
bool secret_is(Text name, Text value);
/* Whether the word is an option whose value would be the next word. */
bool secret_may_follow(Text word);
/* Adds the text with its secrets masked. False, with nothing added, if it has none. A name in lower
 * case with no dash, as in "token=7", counts only in a command line: ranges have such labels. */
bool secrets_mask(Buffer *out, Text text, bool is_command_line);

#endif
