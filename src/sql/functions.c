/* The functions that SQLite lacks: percentile(), median(), regexp() and short(). */
#include "gpuscope/meaning/labels.h"
#include "gpuscope/meaning/pattern.h"
#include "tables.h"

#include <math.h>

/* SQLite starts it zeroed. */
typedef struct {
    ARRAY(double) values;
    double percent;
} Percentile;

static void add_to_percentile(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    enum { MEDIAN = 50 };
    Percentile *percentile = sqlite3_aggregate_context(context, sizeof *percentile);
    if (!percentile) {
        sqlite3_result_error_nomem(context);
        return;
    }
    int type = sqlite3_value_numeric_type(arguments[0]);
    percentile->percent = count > 1 ? sqlite3_value_double(arguments[1]) : MEDIAN;
    bool has_percent = count == 1 || sqlite3_value_numeric_type(arguments[1]) <= SQLITE_FLOAT;
    if (!has_percent || percentile->percent < 0 || percentile->percent > 100)
        sqlite3_result_error(context, "percentile(x, p) takes a p from 0 to 100", -1);
    else if (type == SQLITE_TEXT || type == SQLITE_BLOB)
        sqlite3_result_error(context, "percentile() and median() take numbers", -1);
    else if (type != SQLITE_NULL)
        ARRAY_PUSH(percentile->values, sqlite3_value_double(arguments[0]));
}

static int compare_reals(const void *first, const void *second)
{
    return COMPARE(*(const double *)first, *(const double *)second);
}

static void finish_percentile(sqlite3_context *context)
{
    Percentile *percentile = sqlite3_aggregate_context(context, 0);
    if (!percentile || !percentile->values.count)
        return;
    ARRAY_SORT(percentile->values, compare_reals);
    double place =
        CLAMP(percentile->percent, 0, 100) * (double)(percentile->values.count - 1) / 100;
    double below = percentile->values.items[(size_t)floor(place)];
    double above = percentile->values.items[(size_t)ceil(place)];
    sqlite3_result_double(context, below + (above - below) * (place - floor(place)));
    ARRAY_FREE(percentile->values);
}

static void release_pattern(void *pattern)
{
    pattern_free(pattern);
}

/* `name regexp 'gemm'` calls this with the pattern first. */
static void match_pattern(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *source = (const char *)sqlite3_value_text(arguments[0]);
    const char *subject = (const char *)sqlite3_value_text(arguments[1]);
    if (!source || !subject)
        return;
    Error error;
    Pattern *known = sqlite3_get_auxdata(context, 0);
    Pattern *pattern = known ? known : pattern_compile(text_of(source), PATTERN_SMART_CASE, &error);
    Match match = pattern ? pattern_match(pattern, subject, NULL) : MATCH_NO;
    if (match == MATCH_GAVE_UP)
        pattern_fail(subject, &error);
    if (!pattern || match == MATCH_GAVE_UP)
        sqlite3_result_error(context, error.message, -1);
    else
        sqlite3_result_int(context, match == MATCH_YES);
    if (pattern && !known)
        sqlite3_set_auxdata(context, 0, pattern, release_pattern);
}

static void shorten_name(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *name = (const char *)sqlite3_value_text(arguments[0]);
    if (!name)
        return;
    Buffer shortened = {0};
    template_name(&shortened, name, KIND_KERNEL);
    sqlite3_result_text(context, buffer_take(&shortened), -1, memory_free);
}

int functions_add(sqlite3 *database)
{
    typedef void Function(sqlite3_context *, int, sqlite3_value **);
    static const struct {
        const char *name;
        int arguments;
        Function *scalar, *step;
        void (*finish)(sqlite3_context *);
    } functions[] = {
        {"percentile", 2, NULL, add_to_percentile, finish_percentile},
        {"median", 1, NULL, add_to_percentile, finish_percentile},
        {"regexp", 2, match_pattern, NULL, NULL},
        {"short", 1, shorten_name, NULL, NULL},
    };
    int status = SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(functions) && status == SQLITE_OK; i++)
        status = sqlite3_create_function(
            database, functions[i].name, functions[i].arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
            NULL, functions[i].scalar, functions[i].step, functions[i].finish);
    return status;
}
