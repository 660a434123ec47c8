/* What the readers of all database formats do with a row. */
#include "schema.h"

/* A copy of a table made with CREATE TABLE AS has no key, and each lookup would read all of it. */
static sqlite3_stmt *prepare_string_query(Scan *scan)
{
    const Database *database = scan->database;
    const Schema *schema = scan->schema;
    const char *table = database_table(database, schema->strings);
    int is_key = 0;
    if (!table)
        return NULL;
    sqlite3_table_column_metadata(database->handle, "main", table, schema->string_id, NULL, NULL,
                                  NULL, &is_key, NULL);
    if (is_key)
        return database_prepare(database, "SELECT %s FROM \"%w\" WHERE %s = ?",
                                schema->string_value, table, schema->string_id);
    database_run(database, "CREATE TEMP TABLE strings (id INTEGER PRIMARY KEY, value)");
    database_run(
        database,
        "INSERT OR IGNORE INTO temp.strings SELECT CAST(%s AS INTEGER), %s FROM main.\"%w\"",
        schema->string_id, schema->string_value, table);
    return database_prepare(database, "SELECT value FROM temp.strings WHERE id = ?");
}

static bool find_row(sqlite3_stmt *query, int64_t key)
{
    if (!query)
        return false;
    sqlite3_reset(query);
    sqlite3_bind_int64(query, 1, key);
    return sqlite3_step(query) == SQLITE_ROW;
}

Text scan_string(Scan *scan, int64_t id)
{
    enum { NOT_ASKED = -2, MISSING = -1 };
    int64_t number = number_map_get(&scan->string_numbers, id, NOT_ASKED);
    if (number == NOT_ASKED) {
        if (!scan->string_numbers.values.count)
            scan->string_query = prepare_string_query(scan);
        number = MISSING;
        if (find_row(scan->string_query, id)) {
            Text text = column_text(scan->string_query, 0);
            number = interner_add(&scan->strings, text.bytes,
                                  MIN(text.length, (size_t)LONGEST_NAME * 16));
        }
        number_map_set(&scan->string_numbers, id, number);
    }
    return number == MISSING ? (Text){0} : interner_text(&scan->strings, (uint32_t)number);
}

NameId *scan_cached_name(Scan *scan, int64_t key)
{
    size_t slot = (uint64_t)key % NAME_CACHE_SIZE;
    if (scan->name_cache[slot].key != key) {
        scan->name_cache[slot].key = key;
        scan->name_cache[slot].name = 0;
    }
    return &scan->name_cache[slot].name;
}

NameId scan_name(Scan *scan, int64_t id, Text (*tidy)(Text name))
{
    NameId *name = scan_cached_name(scan, id);
    if (*name)
        return *name;
    Text text = scan_string(scan, id);
    scan->missing_strings += !text.bytes;
    *name = text.bytes
                ? builder_name(scan->builder, tidy ? tidy(text) : text)
                : builder_name_printf(scan->builder, "(name %lld is missing)", (long long)id);
    return *name;
}

void scan_read_annotation(Scan *scan, Text label, Text domain, Record *record)
{
    enum { MOST_KNOWN = 1 << 12 }; /* beyond which labels are numbered, and never come again */
    bool has_room = scan->annotations.count < MOST_KNOWN;
    uint32_t index = has_room ? interner_add(&scan->labels, label.bytes, label.length)
                              : interner_find(&scan->labels, label.bytes, label.length);
    if (index < scan->annotations.count && scan->annotations.items[index].domain == domain.bytes) {
        const KnownLabel *known = &scan->annotations.items[index];
        record->kind = known->kind & KIND_MASK;
        record->name = known->name;
        record->payload = known->payload;
        return;
    }
    annotation_read(scan->builder, label, domain, record);
    if (index == NOT_INTERNED)
        return;
    ARRAY_EXTEND(scan->annotations, index + 1);
    scan->annotations.items[index] =
        (KnownLabel){domain.bytes, (Kind)record->kind, record->name, record->payload};
}

sqlite3_stmt *scan_lookup(Scan *scan, size_t slot, const char *sql, int64_t key)
{
    if (!scan->lookups[slot])
        scan->lookups[slot] = database_prepare(scan->database, sql, scan->database->suffix);
    if (!scan->lookups[slot])
        scan->lookups[slot] =
            database_prepare(scan->database, "SELECT ? WHERE 0"); /* its table is absent */
    return find_row(scan->lookups[slot], key) ? scan->lookups[slot] : NULL;
}

Record cells_record(const Cells *cells, Kind kind, NameId name, uint32_t track)
{
    int64_t start = cells->value[CELL_START];
    return (Record){.start = start,
                    .end = cells_have(cells, CELL_END) ? cells->value[CELL_END] : start,
                    .position = cells->position,
                    .name = name,
                    .correlation = cells->value[CELL_CORRELATION]
                                       ? correlation_of(cells->value[CELL_CORRELATION])
                                       : 0,
                    .track = track & TRACK_MASK,
                    .kind = kind & KIND_MASK};
}

Payload cells_payload(const Cells *cells)
{
    Payload payload = {.bytes = cells->value[CELL_BYTES],
                       .has_bytes = cells_have(cells, CELL_BYTES)};
    for (size_t axis = 0; axis < 3; axis++) {
        payload.grid[axis] = (uint32_t)cells->value[CELL_GRID_X + axis];
        payload.block[axis] = (uint32_t)cells->value[CELL_BLOCK_X + axis];
    }
    if (cells_have(cells, CELL_REGISTERS))
        payload_set_registers(&payload, cells->value[CELL_REGISTERS]);
    if (cells_have(cells, CELL_STATIC_SHARED) || cells_have(cells, CELL_DYNAMIC_SHARED))
        payload_set_shared_bytes(&payload, saturating_add(cells->value[CELL_STATIC_SHARED],
                                                          cells->value[CELL_DYNAMIC_SHARED]));
    return payload;
}

uint32_t scan_thread(Scan *scan, int64_t pid, int64_t thread)
{
    return builder_track(scan->builder,
                         &(TrackKey){.pid = pid, .id = thread, .type = TRACK_THREAD});
}

uint32_t scan_stream(Scan *scan, int64_t pid, int64_t gpu, int64_t stream)
{
    return builder_track(scan->builder,
                         &(TrackKey){.pid = pid, .gpu = gpu, .id = stream, .type = TRACK_STREAM});
}

uint32_t scan_extra_track(Scan *scan, TrackType type, int64_t pid, int64_t gpu, const char *name)
{
    return builder_track(scan->builder,
                         &(TrackKey){.pid = pid,
                                     .gpu = gpu,
                                     .type = type,
                                     .name = builder_name(scan->builder, text_of(name))});
}
