/* Chains of calls that only pass their time on, as one row. */
#ifndef GPUSCOPE_TABLE_CHAINS_H
#define GPUSCOPE_TABLE_CHAINS_H

#include "gpuscope/table/table.h"

#define CHAIN_JOINT " › "

/* Where a child has nearly all of its parent's time in the sort column, it takes the parent's
 * place, under a label such as "main › … › step". With `keeps_all`, only a child without siblings
 * does. Only a call tree is changed. Sort afterwards. */
void table_collapse_chains(Table *table, bool keeps_all);

#endif
