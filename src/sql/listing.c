/* The module of SQLite that serves every listing. */
#include "tables.h"

typedef struct {
    sqlite3_vtab base;
    Listing *listing;
} ListingTable;

typedef struct {
    sqlite3_vtab_cursor base;
    Listing *listing;
    ListingPlace place;
    int64_t number;
    bool has_row;
    Value cells[];
} ListingCursor;

static int connect_listing(sqlite3 *database, void *context, int count, const char *const *words,
                           sqlite3_vtab **result, char **message)
{
    (void)count;
    (void)words;
    (void)message;
    Listing *listing = context;
    int status = virtual_table_declare(database, listing->columns, listing->column_count);
    if (status != SQLITE_OK)
        return status;
    ListingTable *table = memory_zeroed(1, sizeof *table);
    table->listing = listing;
    *result = &table->base;
    return SQLITE_OK;
}

static int disconnect_listing(sqlite3_vtab *table)
{
    memory_free(table);
    return SQLITE_OK;
}

static int plan_scan(sqlite3_vtab *table, sqlite3_index_info *info)
{
    enum { USUAL_ROWS = 1000 };
    const Listing *listing = ((ListingTable *)table)->listing;
    QueryNeeds *needs = &listing->session->needs;
    needs->demand = demand_union(needs->demand, listing->needs.demand);
    needs->reads_counters |= listing->needs.reads_counters;
    info->estimatedCost = USUAL_ROWS;
    info->estimatedRows = USUAL_ROWS;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
    Listing *listing = ((ListingTable *)table)->listing;
    ListingCursor *cursor =
        memory_zeroed(1, sizeof *cursor + listing->column_count * sizeof(Value));
    cursor->listing = listing;
    *result = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    memory_free(cursor);
    return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base)
{
    ListingCursor *cursor = (ListingCursor *)base;
    cursor->has_row = cursor->listing->read(cursor->listing, &cursor->place, cursor->cells);
    cursor->place.row++;
    cursor->number++;
    return progress_cancelled(cursor->listing->session->request.selection.progress)
               ? SQLITE_INTERRUPT
               : SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *base, int plan, const char *roles, int count,
                      sqlite3_value **arguments)
{
    (void)plan;
    (void)roles;
    (void)count;
    (void)arguments;
    ListingCursor *cursor = (ListingCursor *)base;
    cursor->place = (ListingPlace){0};
    cursor->number = 0;
    return advance(base);
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
    return !((ListingCursor *)cursor)->has_row;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const ListingCursor *cursor = (ListingCursor *)base;
    result_value(context, cursor->cells[column], cursor->listing->columns[column].type);
    return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
    *id = ((ListingCursor *)cursor)->number;
    return SQLITE_OK;
}

static void release(void *context)
{
    Listing *listing = context;
    table_free(&listing->table);
    memory_free(listing);
}

int listing_add(Session *session, Listing listing)
{
    static const sqlite3_module module = {.xCreate = connect_listing,
                                          .xConnect = connect_listing,
                                          .xBestIndex = plan_scan,
                                          .xDisconnect = disconnect_listing,
                                          .xDestroy = disconnect_listing,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = start_scan,
                                          .xNext = advance,
                                          .xEof = is_at_end,
                                          .xColumn = read_column,
                                          .xRowid = read_row_id};
    Listing *copy = memory_allocate(1, sizeof *copy);
    *copy = listing;
    copy->session = session;
    ShortText name = format_text("%s%s", listing.view ? "view_" : "", listing.name);
    return virtual_table_add(session, name.text, &module, copy, release);
}
