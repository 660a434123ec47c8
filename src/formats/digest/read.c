/* Recognises and reads a digest. */
#include "../sqlite/database.h"
#include "../sqlite/vfs.h"
#include "gpuscope/base/escape.h"
#include "layout.h"
#include <endian.h>

enum { APPLICATION_ID_AT = 68 };

static ProbeResult probe_digest(const Format *format, Probe *probe)
{
    (void)format;
    uint32_t id = 0;
    if (probe->head.length >= DATABASE_HEADER_BYTES && text_starts(probe->head, DATABASE_MAGIC))
        memcpy(&id, probe->head.bytes + APPLICATION_ID_AT, sizeof id);
    return be32toh(id) == DIGEST_APPLICATION_ID ? PROBE_YES : PROBE_NO;
}

const Format digest_format = {.name = "digest", .probe = probe_digest};

static char *copy_text(Text text, Holds holds)
{
    AUTO(buffer_free) Buffer copy = {0};
    if (holds == HOLDS_SHOWN_TEXT)
        escape_for_terminal(&copy, text);
    else
        buffer_add_text(&copy, text);
    return memory_copy_text(buffer_text(&copy));
}

/* The place of a column in the result; beyond it, and so NULL, if the file has none. */
static int find_place(sqlite3_stmt *select, const char *name)
{
    int place = 0;
    while (place < sqlite3_column_count(select) &&
           strcmp(sqlite3_column_name(select, place), name) != 0)
        place++;
    return place;
}

static bool read_value(const Digest *digest, char *row, const StoredColumn *column,
                       sqlite3_stmt *select)
{
    int place = find_place(select, column->name);
    if (column_is_text(column)) {
        *stored_text(row, column) = copy_text(column_text(select, place), column->holds);
        return true;
    }
    double real = sqlite3_column_double(select, place);
    int64_t value = sqlite3_column_int64(select, place);
    if (column->holds == HOLDS_REAL)
        memcpy(&value, &real, sizeof value);
    return stored_set(digest, row, column, value);
}

static bool read_plain(Digest *digest, const Database *database, const Section *section)
{
    int64_t count = database_number(database, -1, "SELECT count(*) FROM %s", section->name);
    if (count < 0)
        return strcmp(section->name, "account") == 0; /* release 0.2.0 wrote none */
    StoredRows rows = section_allocate(section, digest, (size_t)count);
    sqlite3_stmt *select = database_prepare(database, "SELECT * FROM %s", section->name);
    bool is_sound = true;
    for (size_t i = 0; i < rows.count && is_sound; i++) {
        is_sound = sqlite3_step(select) == SQLITE_ROW;
        for (size_t column = 0; column < section->column_count && is_sound; column++)
            is_sound = read_value(digest, rows.items + i * section->row_size,
                                  &section->columns[column], select);
    }
    sqlite3_finalize(select);
    return is_sound;
}

/* Without a section, it reads the names. */
static bool read_packed(Digest *digest, const Database *database, const Section *section)
{
    enum { COLUMNS, ROWS, DATA };
    sqlite3_stmt *select =
        database_prepare(database, "SELECT columns, rows, data FROM packed WHERE name = %Q",
                         section ? section->name : "names");
    if (!database_next(select))
        return false;
    Text packed = column_text(select, DATA);
    bool is_sound = section ? section_unpack(digest, section, column_text(select, COLUMNS),
                                             sqlite3_column_int64(select, ROWS), packed)
                            : names_unpack(&digest->names, packed);
    sqlite3_finalize(select);
    return is_sound;
}

/* Work is on streams and nowhere else, and the rows about GPUs name one. */
static bool is_consistent(const Digest *digest)
{
    const DigestPlace *places = digest->places.items;
    bool has_rows = digest->events.count || digest->busy.count || digest->spans.count ||
                    digest->findings.count || digest->lines.count;
    if ((has_rows && !digest->places.count) || (digest->step_work.count && !digest->spans.count))
        return false;
    bool is_sound = digest->traces.count && digest->files.count;
    for (size_t i = 0; i < digest->events.count; i++)
        is_sound &= kind_is_work((unsigned)digest->events.items[i].kind) ==
                    (places[digest->events.items[i].place].type == TRACK_STREAM);
    for (size_t i = 0; i < digest->busy.count; i++)
        is_sound &= places[digest->busy.items[i].place].type == TRACK_STREAM;
    for (size_t i = 0; i < digest->step_work.count; i++)
        is_sound &= places[digest->step_work.items[i].place].type == TRACK_STREAM;
    for (size_t i = 0; i < digest->lines.count; i++)
        is_sound &= places[digest->lines.items[i].place].type == TRACK_STREAM;
    return is_sound;
}

static bool read_tables(Digest *digest, const Database *database, DigestPart part, Error *error)
{
    int64_t version = database_number(database, 0, "PRAGMA user_version");
    if (version > DIGEST_VERSION)
        return FAIL(error, "a digest of format %lld, from a later gpuscope; open it with that one",
                    (long long)version);
    bool is_sound = part == DIGEST_WITHOUT_BODY || read_packed(digest, database, NULL);
    for (const Section *section = digest_sections;
         section < digest_sections + digest_section_count && is_sound; section++)
        if (section->part <= part)
            is_sound = (section->storage == STORED_PACKED ? read_packed
                                                          : read_plain)(digest, database, section);
    return is_sound && is_consistent(digest);
}

bool digest_read(Digest *digest, const char *path, DigestPart part, Error *error)
{
    *digest = (Digest){0};
    Input input = {0};
    Database database = {0};
    Error ignored;
    bool is_read = input_file_open(&input.file, path, NULL, error) &&
                   input_file_unpack(&input.file, NULL, error);
    if (is_read) {
        error_set(error, "a digest that is damaged or cut short; run `gpuscope digest` again");
        is_read = database_open(&database, &input, NULL, &ignored) &&
                  read_tables(digest, &database, part, error);
    }
    if (!is_read)
        error_prefix(error, path);
    database_close(&database);
    input_file_close(&input.file);
    return is_read;
}

DigestFile digest_file_at(const char *path)
{
    struct stat status;
    DigestFile file = {.path = file_absolute_path(path), .bytes = -1};
    if (stat(path, &status) == 0) {
        file.bytes = status.st_size;
        file.modified = status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec;
    }
    return file;
}
