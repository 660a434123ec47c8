/* The order in which the rows of a table are shown. */
#ifndef GPUSCOPE_TABLE_ORDER_H
#define GPUSCOPE_TABLE_ORDER_H

#include "gpuscope/table/table.h"

bool table_is_descending(const Table *table);
/* Fills `order`: each row before its children, siblings sorted, and at most `limit` of them (0 for
 * all). */
void table_sort(Table *table, size_t limit);

/* The same with at most `limit` rows in all: the best of those whose parents are among them. */
void table_keep_best(Table *table, size_t limit);
/* The rows at the top of the tree that a limit left out of the order. */
size_t table_count_left_out(const Table *table);
/* Sets the sort column from a column's key or one of Paddle's. False if the table has neither. */
bool table_choose_sort(Table *table, const char *key);
bool is_paddle_sort_key(const char *key);

/* Opens the rows that programs get the children of, or all. Sort afterwards. */
void table_unfold(Table *table, bool opens_all);

#endif
