/* Makes untrusted text safe for each place it can end up. All of these append to `out`. */
#ifndef GPUSCOPE_BASE_ESCAPE_H
#define GPUSCOPE_BASE_ESCAPE_H

#include "gpuscope/base/text.h"

/* Valid UTF-8 with no control or direction-changing characters: those become \n, \x1b or \u202e. */
void escape_for_terminal(Buffer *out, Text text);
/* A JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD. */
void escape_for_json(Buffer *out, Text text);
/* One CSV cell, which no spreadsheet takes for a formula. */
void escape_for_csv(Buffer *out, const char *text);
void escape_for_markdown(Buffer *out, const char *text);
/* Text or a quoted attribute in HTML and SVG. It is first made safe as for a terminal. */
void escape_for_markup(Buffer *out, const char *text);
/* One word of a shell command, quoted only if it needs to be. */
void escape_for_shell(Buffer *out, const char *text);
void escape_to_base64(Buffer *out, Text text);

#endif
