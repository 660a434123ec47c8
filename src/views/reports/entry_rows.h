/* What the views of reports share: a report's entries as rows. */
#ifndef GPUSCOPE_VIEWS_REPORTS_ENTRY_ROWS_H
#define GPUSCOPE_VIEWS_REPORTS_ENTRY_ROWS_H

#include "gpuscope/views/view.h"

#define TIME_COLUMNS                                                                               \
    {"total_ns", "Total", VALUE_DURATION, 0, 0}, {"forward_ns", "Forward", VALUE_DURATION, 0, 1},  \
    {                                                                                              \
        "backward_ns", "Backward", VALUE_DURATION, 0, 1                                            \
    }
#define SIZE_COLUMNS                                                                               \
    {"bytes", "Size", VALUE_BYTES, 0, 0},                                                          \
    {                                                                                              \
        "gradient_bytes", "Gradient", VALUE_BYTES, 0, 2                                            \
    }
#define STACK_COLUMN                                                                               \
    {                                                                                              \
        "stack", "Stack, innermost first", VALUE_TEXT, COLUMN_TRAILS, 0                            \
    }

#define ANALYSIS_ADVICE "Open the JSON of `deepview analysis --all` to see this."

/* Adds a row with no figures yet, which leads to the entry with this index. Returns the row. */
uint32_t entry_rows_add_named(Table *table, uint32_t parent, const char *name, size_t entry);
/* Adds the entry's figures to whichever of their columns the table has. */
void entry_rows_add_figures(Table *table, uint32_t row, const Entry *entry);
uint32_t entry_rows_add(Table *table, uint32_t parent, const Trace *trace, size_t entry);
/* Adds the entries of one type, as a tree where they have depths, under `title` unless it is NULL.
 */
void entry_rows_add_all(Table *table, const Trace *trace, EntryType type, const char *title);

#endif
