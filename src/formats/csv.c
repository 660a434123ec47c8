/* Splits rows into cells, by RFC 4180. */
#include "csv.h"

#include <stdlib.h>

enum { USUAL_ROW_BYTES = 16 << 10 };

char csv_find_delimiter(Text heading)
{
    for (size_t i = 0; i < heading.length; i++)
        if (heading.bytes[i] == ';' || heading.bytes[i] == '\t' || heading.bytes[i] == ',')
            return heading.bytes[i];
    return ',';
}

/* Adds what is between the quotes, and returns what follows them; NULL if they are not closed. */
static const char *add_quoted(Buffer *out, const char *at, const char *end)
{
    while (at < end && *at == '"') {
        const char *quote = memchr(at + 1, '"', (size_t)(end - at - 1));
        if (!quote)
            return NULL;
        bool is_doubled = quote + 1 < end && quote[1] == '"';
        buffer_add_text(out, text_between(at + 1, quote + is_doubled));
        at = quote + 1;
    }
    return at;
}

size_t csv_split(CsvRow *row, Text text, bool is_last)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *end = text.bytes + text.length;
    const char *at =
        text.bytes + (text_starts(text, byte_order_mark) ? strlen(byte_order_mark) : 0);
    row->cells.count = 0;
    buffer_set(&row->unquoted, "");
    for (bool has_more = true; has_more;) {
        size_t before = row->unquoted.length;
        const char *bare = at = add_quoted(&row->unquoted, at, end);
        if (!at)
            return 0;
        while (at < end && *at != row->delimiter && *at != '\n' && *at != '\r')
            at++;
        buffer_add_text(&row->unquoted, text_between(bare, at));
        ARRAY_PUSH(row->cells, (Text){NULL, row->unquoted.length - before});
        has_more = at < end && *at == row->delimiter;
        at += has_more;
    }
    if (at == end && !is_last)
        return 0;

    const char *cell = row->unquoted.bytes;
    for (size_t i = 0; i < row->cells.count; i++) {
        Text whole = {cell, row->cells.items[i].length};
        row->cells.items[i] = text_trim(whole);
        cell += whole.length;
    }
    while (at < end && (*at == '\n' || *at == '\r'))
        at++;
    return (size_t)(at - text.bytes);
}

bool csv_read(CsvRow *row, Window *window, int64_t *offset)
{
    static const size_t sizes[] = {USUAL_ROW_BYTES, LONGEST_CSV_ROW};
    for (size_t i = 0; i < COUNT_OF(sizes) && *offset < window->size; i++) {
        Text text = window_read(window, *offset, sizes[i]);
        size_t length = csv_split(row, text, *offset + (int64_t)text.length >= window->size);
        *offset += (int64_t)length;
        if (length)
            return true;
    }
    return false;
}

void csv_row_free(CsvRow *row)
{
    ARRAY_FREE(row->cells);
    buffer_free(&row->unquoted);
}
