/* Builds the table of a query, and words its errors. */
#include "gpuscope/sql/query.h"
#include "table.h"

/* More would take the memory that the events were spared. */
enum { MOST_ROWS = 100000 };

const View sql_view = {.name = "query",
                       .title = "SQL",
                       .question = "A row with an id leads to its event; : edits the query.",
                       .is_of_whole_run = true,
                       .advice = ""};

bool sql_table_build(const char *text, ViewRequest request, Table *table, Error *error)
{
    Query *query = query_start(text, request, error);
    bool is_built = query && query_next(query, MOST_ROWS, table, error);
    if (!is_built) {
        table_free(table);
        table_init(table, NULL, 0);
    } else if (!query_is_done(query)) {
        messages_add(&table->notes, "These are the first %s rows; `gpuscope query` prints all.",
                     format_count(MOST_ROWS).text);
    }
    query_free(query);
    return is_built;
}

void sql_add_error(Buffer *out, const char *text, const Error *error)
{
    AUTO(buffer_free) Buffer line = {0};
    query_add_as_line(&line, text_of(text));
    int before = (int)text_prefix(buffer_text(&line), error->column - 1);
    if (error->column)
        buffer_printf(out, "%.*s▶%s — ", before, buffer_text(&line), buffer_text(&line) + before);
    buffer_printf(out, "%s.", error->message);
}
