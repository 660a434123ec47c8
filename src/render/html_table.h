/* A table as HTML. */
#ifndef GPUSCOPE_RENDER_HTML_TABLE_H
#define GPUSCOPE_RENDER_HTML_TABLE_H

#include "gpuscope/table/table.h"

/* Appends the rows of its order, with the columns that text has. */
void html_add_table(Buffer *out, const Table *table);
/* Appends `<tag>text</tag>`. `attributes` is markup, and the text is escaped. */
void html_add_element(Buffer *out, const char *tag, const char *attributes, const char *text);

#endif
