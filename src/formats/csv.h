/* Reads the rows of a CSV file, as programs write it and as spreadsheets save it. */
#ifndef GPUSCOPE_FORMATS_CSV_H
#define GPUSCOPE_FORMATS_CSV_H

#include "gpuscope/io/window.h"

enum { LONGEST_CSV_ROW = 1 << 20 };

typedef struct {
    ARRAY(Text) cells; /* without their quotes and outer spaces; they last until the next row */
    Buffer unquoted;
    char delimiter;
} CsvRow;

/* The first of ",", ";" and a tab that a heading has. */
char csv_find_delimiter(Text heading);

/* Splits the row that the text starts with, and returns its length with its line break. 0 if it
 * may go on beyond the text, or, if that is the end of the file, ends inside quotes. */
size_t csv_split(CsvRow *row, Text text, bool is_last);

/* Reads the row at `*offset` and moves past it. False at the end, and where a row has no end. */
bool csv_read(CsvRow *row, Window *window, int64_t *offset);
void csv_row_free(CsvRow *row);

#endif
