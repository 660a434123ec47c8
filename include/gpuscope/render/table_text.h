/* Tables in the format that a command was asked for. All of these append to `out`. */
#ifndef GPUSCOPE_RENDER_TABLE_TEXT_H
#define GPUSCOPE_RENDER_TABLE_TEXT_H

#include "gpuscope/render/palette.h"

typedef enum {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_SVG,
    FORMAT_COUNT
} OutputFormat;

const char *output_format_name(OutputFormat format);

typedef struct {
    OutputFormat format;
    int64_t time_unit; /* 0 to choose one for each figure */
    int width;         /* of text; 0 for no limit */
    int colours;       /* 0, 8, 16 or 256 */
    bool is_ascii;
} WriteOptions;

/* Writes the rows of the table's order. In JSON they are objects with commas between, and no
 * brackets around. A table that continues an earlier one has no header. */
void table_write(Buffer *out, const Table *table, const WriteOptions *options,
                 bool is_continuation);

/* One line of prose, in ASCII if need be. */
void write_line(Buffer *out, const WriteOptions *options, Style style, const char *text);

#endif
