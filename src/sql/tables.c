/* What all virtual tables do alike. */
#include "tables.h"

int virtual_table_add(Session *session, const char *name, const sqlite3_module *module,
                      void *context, void (*release)(void *context))
{
    int status = sqlite3_create_module_v2(session->database, name, module, context, release);
    if (status != SQLITE_OK)
        return status;
    AUTO(buffer_free) Buffer creation = {0};
    buffer_printf(&creation, "create virtual table %s using %s", name, name);
    return sqlite3_exec(session->database, creation.bytes, NULL, NULL, NULL);
}

static const char *type_name(ValueType type)
{
    if (type_is_text(type))
        return "text";
    return type_is_real(type) ? "real" : "integer";
}

int virtual_table_declare(sqlite3 *database, const Column *columns, size_t count)
{
    AUTO(buffer_free) Buffer schema = {0};
    buffer_add(&schema, "create table x(");
    for (size_t i = 0; i < count; i++)
        buffer_printf(&schema, "%s\"%s\" %s", i ? ", " : "", columns[i].key,
                      type_name(columns[i].type));
    buffer_add(&schema, ")");
    return sqlite3_declare_vtab(database, schema.bytes);
}

void result_value(sqlite3_context *context, Value value, ValueType type)
{
    if (!value.is_present)
        sqlite3_result_null(context);
    else if (type_is_text(type))
        sqlite3_result_text(context, value.text, -1, SQLITE_STATIC);
    else if (type_is_real(type))
        sqlite3_result_double(context, value.real);
    else
        sqlite3_result_int64(context, value.integer);
}
