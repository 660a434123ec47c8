/* Finds which of a schema's tables and columns a database has. */
#include "schema.h"

bool schema_lists_column(const Database *database, const char *list, const char *table,
                         const char *column)
{
    Text item;
    for (Text rest = text_of(list); text_split(&rest, " ", &item);)
        if (text_is(text_after(item, "."), column) &&
            database_table_fits(database, table, text_before(item, ".")))
            return true;
    return false;
}

int schema_find_table(const Schema *schema, const Database *database, const char *table)
{
    for (size_t i = 0; i < schema->table_count; i++)
        if (schema->tables[i].kinds &&
            database_table_fits(database, table, text_of(schema->tables[i].name)))
            return (int)i;
    return -1;
}

const SliceRule *schema_find_rule(const Schema *schema, const Database *database, const char *table)
{
    for (size_t i = 0; i < schema->rule_count; i++)
        if (database_table_fits(database, table, text_of(schema->rules[i].tables)))
            return &schema->rules[i];
    return NULL;
}

bool schema_add_time_condition(Buffer *out, const Messages *columns)
{
    static const char *const pairs[][2] = {
        {"start", "end"}, {"startedAt", "endedAt"}, {"start", "start"}, {"timestamp", "timestamp"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *start = pairs[i][0];
        const char *end = pairs[i][1];
        if (!columns_have(columns, text_of(start)) || !columns_have(columns, text_of(end)))
            continue;
        buffer_printf(out, "\"%s\" <= :to AND (\"%s\" >= :from OR \"%s\" >= :from)", start, start,
                      end);
        return true;
    }
    return false;
}
