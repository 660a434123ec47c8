/* The result of a query, as a table of the table pane. */
#ifndef GPUSCOPE_UI_PANES_TABLE_SQL_H
#define GPUSCOPE_UI_PANES_TABLE_SQL_H

#include "../app.h"
#include "gpuscope/views/view.h"

/* It stands in the place of a view, and is built by sql_table_build(). */
extern const View sql_view;

/* The table must be freed whatever the result. */
bool sql_table_build(const char *text, ViewRequest request, Table *table, Error *error);
/* Adds what is wrong with a query, and where. */
void sql_add_error(Buffer *out, const char *text, const Error *error);

#endif
