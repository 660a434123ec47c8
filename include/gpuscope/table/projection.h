/* The columns that --columns chooses. A list has keys separated by commas, or is "all". */
#ifndef GPUSCOPE_TABLE_PROJECTION_H
#define GPUSCOPE_TABLE_PROJECTION_H

#include "gpuscope/table/table.h"

#define ALL_COLUMNS "all"

/* Keeps the listed columns that the table has, in the list's order, and has every format show them.
 * A table with none of them stays as it is. Its rows must have been sorted already. */
void table_project(Table *table, const char *list);

#endif
