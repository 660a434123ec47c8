/* Tables as CSV and JSON, with exact numbers. Both append the rows of the table's order to `out`. A
 * table may continue an earlier one of the same columns. */
#ifndef GPUSCOPE_TABLE_WRITERS_H
#define GPUSCOPE_TABLE_WRITERS_H

#include "gpuscope/table/table.h"

void table_write_csv(Buffer *out, const Table *table, bool is_continuation);
/* Objects with commas between them, and no brackets around. */
void table_write_json(Buffer *out, const Table *table, bool is_continuation);

#endif
