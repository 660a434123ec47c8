/* Chooses the index for a scan of `events`, and learns what must be loaded for it. */
#include "tables.h"

#include <math.h>

/* What a constraint is used for. A plan has one letter for each of its arguments. */
typedef enum {
    USE_NONE = 0,
    USE_ID = 'i',
    USE_PARENT = 'p',
    USE_KIND = 'k',
    USE_NAME = 'n',
    USE_AFTER = 'a',
    USE_BEFORE = 'b'
} ColumnUse;

enum { MOST_ROLES = 6, PLAN_SORTED = 1 };

/* Only their order matters: SQLite takes the plan that visits the fewest events. */
#define ROWS_OF_A_SCAN 1e6
static const struct {
    ColumnUse role;
    double share;
} selectivities[] = {{USE_ID, 1e-6},  {USE_PARENT, 1e-5}, {USE_NAME, 0.01},
                     {USE_KIND, 0.3}, {USE_AFTER, 0.1},   {USE_BEFORE, 0.1}};

static bool is_field(int column, const char *name)
{
    return column >= EVENT_COLUMN_FIELDS &&
           field_at((size_t)(column - EVENT_COLUMN_FIELDS)) == field_named(name);
}

static ColumnUse role_of(sqlite3_index_info *info, int index)
{
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[index];
    int column = constraint->iColumn;
    if (!constraint->usable)
        return USE_NONE;
    if (is_field(column, "start_ns") || is_field(column, "end_ns")) {
        if (constraint->op == SQLITE_INDEX_CONSTRAINT_GT ||
            constraint->op == SQLITE_INDEX_CONSTRAINT_GE)
            return USE_AFTER;
        return constraint->op == SQLITE_INDEX_CONSTRAINT_LT ||
                       constraint->op == SQLITE_INDEX_CONSTRAINT_LE
                   ? USE_BEFORE
                   : USE_NONE;
    }
    if (constraint->op != SQLITE_INDEX_CONSTRAINT_EQ ||
        sqlite3_stricmp(sqlite3_vtab_collation(info, index), "BINARY") != 0)
        return USE_NONE;
    if (column < EVENT_COLUMN_FIELDS)
        return column == EVENT_COLUMN_PARENT ? USE_PARENT : USE_ID;
    if (is_field(column, "kind"))
        return USE_KIND;
    return is_field(column, "name") ? USE_NAME : USE_NONE;
}

/* NULL for what equals no name: a blob, and text that holds a zero byte. */
static const char *text_in(sqlite3_value *value)
{
    const char *text =
        sqlite3_value_type(value) == SQLITE_BLOB ? NULL : (const char *)sqlite3_value_text(value);
    return text && strlen(text) == (size_t)sqlite3_value_bytes(value) ? text : NULL;
}

/* KIND_COUNT if there is none of that name. */
static Kind kind_called(sqlite3_value *value)
{
    const char *text = text_in(value);
    Kind kind = 0;
    while (kind < KIND_COUNT && !(text && strcmp(text, kind_name(kind)) == 0))
        kind++;
    return kind;
}

/* The kinds that a constraint on the kind can let pass, as far as is known before it runs. */
static KindSet kinds_passing(sqlite3_index_info *info, int index)
{
#if SQLITE_VERSION_NUMBER >= 3038000
    sqlite3_value *constant = NULL;
    if (sqlite3_vtab_rhs_value(info, index, &constant) == SQLITE_OK)
        return KINDS(kind_called(constant)) & ALL_KINDS;
#endif
    (void)info;
    (void)index;
    return ALL_KINDS;
}

/* An event's number depends on all others, so for an id everything is loaded. */
static Demand demand_of(const sqlite3_index_info *info, KindSet kinds, const char *roles)
{
    bool is_timed = strchr(roles, USE_AFTER) || strchr(roles, USE_BEFORE);
    Demand demand = {kinds, is_timed ? NEED_TIMELINE : 0};
    if (info->colUsed & ((1U << EVENT_COLUMN_FIELDS) - 1) || strchr(roles, USE_ID))
        demand = demand_union(demand, (Demand)LINKED_DEMAND(ALL_KINDS, NEED_SURROUNDINGS));
    for (size_t i = 0; field_at(i); i++)
        if (info->colUsed >> (EVENT_COLUMN_FIELDS + i) & 1)
            demand = demand_union(demand, field_demand(field_at(i), kinds));
    return demand;
}

/* Walking the index of names saves SQLite a sort of every event for GROUP BY. */
static bool wants_names_sorted(const sqlite3_index_info *info, const char *roles)
{
    bool scans_kind = !*roles || (roles[0] == USE_KIND && !roles[1]);
    return scans_kind && info->nOrderBy == 1 && !info->aOrderBy[0].desc &&
           is_field(info->aOrderBy[0].iColumn, "name");
}

int events_plan(Session *session, sqlite3_index_info *info)
{
    char roles[MOST_ROLES + 1] = "";
    int count = 0;
    KindSet kinds = ALL_KINDS;
    for (int i = 0; i < info->nConstraint; i++) {
        ColumnUse role = role_of(info, i);
        if (role == USE_NONE || strchr(roles, (int)role))
            continue;
        roles[count++] = (char)role;
        info->aConstraintUsage[i].argvIndex = count;
        info->aConstraintUsage[i].omit = role == USE_KIND;
        if (role == USE_KIND)
            kinds = kinds_passing(info, i);
    }
    double rows = ROWS_OF_A_SCAN;
    for (size_t i = 0; i < COUNT_OF(selectivities); i++)
        if (strchr(roles, (int)selectivities[i].role))
            rows *= selectivities[i].share;
    info->estimatedCost = 1 + rows;
    info->estimatedRows = 1 + (sqlite3_int64)rows;
    info->orderByConsumed = wants_names_sorted(info, roles);
    info->idxNum = info->orderByConsumed ? PLAN_SORTED : 0;
    info->idxStr = sqlite3_mprintf("%s", roles);
    info->needToFreeIdxStr = true;
    session->needs.demand = demand_union(session->needs.demand, demand_of(info, kinds, roles));
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static bool is_number(sqlite3_value *value)
{
    int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static EventId event_numbered(const Trace *trace, sqlite3_value *value, bool *is_empty)
{
    int64_t number = is_number(value) ? sqlite3_value_int64(value) : -1;
    bool exists = number >= 0 && (uint64_t)number < trace->events.count;
    *is_empty |= !exists;
    return exists ? (EventId)number : NO_EVENT;
}

/* Two nanoseconds wider, for a real number's rounding and for events that only meet the bound. */
static int64_t bound_of(sqlite3_value *value, int direction)
{
    int64_t farthest = TIME_LIMIT - 2;
    /* Text is converted by the test, and only then has its value. */
    if (!is_number(value))
        return direction * TIME_LIMIT;
    int64_t time = sqlite3_value_int64(value);
    return CLAMP(time, -farthest, farthest) + 2 * (int64_t)direction;
}

EventSearch events_search(const Trace *trace, int plan, const char *roles,
                          sqlite3_value **arguments)
{
    EventSearch search = {.kind = KIND_COUNT,
                          .id = NO_EVENT,
                          .parent = NO_EVENT,
                          .time = ALL_TIME,
                          .is_sorted = plan == PLAN_SORTED};
    for (size_t i = 0; roles[i]; i++) {
        sqlite3_value *value = arguments[i];
        search.is_empty |= sqlite3_value_type(value) == SQLITE_NULL;
        if (roles[i] == USE_ID)
            search.id = event_numbered(trace, value, &search.is_empty);
        else if (roles[i] == USE_PARENT)
            search.parent = event_numbered(trace, value, &search.is_empty);
        else if (roles[i] == USE_NAME)
            search.name = text_in(value);
        else if (roles[i] == USE_AFTER)
            search.time.start = bound_of(value, -1);
        else if (roles[i] == USE_BEFORE)
            search.time.end = bound_of(value, 1);
        else
            search.kind = kind_called(value);
        search.is_empty |= (roles[i] == USE_KIND && search.kind == KIND_COUNT) ||
                           (roles[i] == USE_NAME && !search.name);
    }
    /* An event that ends after a time and starts before an earlier one touches both. */
    if (search.time.start >= search.time.end)
        search.time = (Range){search.time.end - 1, search.time.start + 1};
    return search;
}
