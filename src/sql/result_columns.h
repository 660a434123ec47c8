/* How a column of a result is shown, which its title tells. */
#ifndef GPUSCOPE_SQL_RESULT_COLUMNS_H
#define GPUSCOPE_SQL_RESULT_COLUMNS_H

#include "gpuscope/table/table.h"

/* Each can hold those before it. */
typedef enum { STORED_INTEGER, STORED_REAL, STORED_TEXT } Storage;

/* The title must last as long as the column. Only one column of a table may be of names. */
Column result_column(const char *title, Storage storage, bool may_be_names);

#endif
