/* Takes the cells of rows out of the records in a table's pages. */
#include "btree.h"
#include "rows.h"

#include <endian.h>

/* The types in a record's header. From FIRST_BLOB on, even ones are blobs and odd ones text. */
enum { TYPE_NULL, TYPE_REAL = 7, TYPE_ZERO, TYPE_ONE, FIRST_BLOB = 12, FIRST_LONG_TYPE = 0x80 };
enum { MOST_COLUMNS = 64 };

typedef struct {
    const RowRequest *request;
    /* The cells that are integers, and their columns. */
    uint8_t cells[CELL_COUNT], columns[CELL_COUNT];
    size_t count;
    size_t screen_count;        /* the first of them, by which a row may be passed over */
    int text_column;            /* or -1 */
    size_t width, screen_width; /* how many columns it takes to have all of them, and those first */
    uint32_t
        sizes[UINT8_MAX + 1]; /* by the first byte of a type; beyond any record if more follow */
    bool is_screened;
    Cells row;
} RecordDecoder;

/* The types of a record's first columns, and where their values are. */
typedef struct {
    const uint8_t *start, *header, *header_end;
    size_t length;
    uint8_t types[MOST_COLUMNS]; /* FIRST_BLOB stands for any that takes more than a byte */
    size_t offsets[MOST_COLUMNS + 1];
} Fields;

static size_t size_of_type(uint64_t type)
{
    static const uint8_t integer_sizes[FIRST_BLOB] = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0};
    return type < FIRST_BLOB ? integer_sizes[type] : (type - FIRST_BLOB) / 2;
}

/* Columns that were added after the row was written are NULL. False if the record is unsound. */
static bool find_any_fields(Fields *fields, size_t count)
{
    const uint8_t *header = fields->header;
    for (size_t i = 0; i < count; i++) {
        uint64_t type = TYPE_NULL;
        if (header < fields->header_end)
            header = btree_read_varint(header, &type);
        if (header > fields->header_end || size_of_type(type) > fields->length - fields->offsets[i])
            return false;
        fields->types[i] = type < FIRST_LONG_TYPE ? (uint8_t)type : FIRST_BLOB;
        fields->offsets[i + 1] = fields->offsets[i] + size_of_type(type);
    }
    return true;
}

/* The same, without a branch for each column where all types take one byte, as nearly all do. */
static inline bool find_fields(const RecordDecoder *decoder, Fields *fields, size_t count)
{
    if (fields->header + count > fields->header_end)
        return find_any_fields(fields, count);
    const uint8_t *header = fields->header;
    size_t offset = fields->offsets[0];
    for (size_t i = 0; i < count; i++) {
        uint8_t type = header[i];
        offset += decoder->sizes[type];
        fields->types[i] = type;
        fields->offsets[i + 1] = offset;
    }
    return offset <= fields->length || find_any_fields(fields, count);
}

/* Without a branch, since sizes vary from row to row. False if any is no integer and not NULL. */
static inline bool read_integers(RecordDecoder *decoder, const Fields *fields, size_t first,
                                 size_t end)
{
    static const uint8_t shifts[FIRST_BLOB] = {0, 56, 48, 40, 32, 16, 0};
    static const int64_t masks[FIRST_BLOB] = {0, -1, -1, -1, -1, -1, -1};
    uint32_t present = 0;
    for (size_t i = first; i < end; i++) {
        uint32_t type = fields->types[decoder->columns[i]];
        if (type == TYPE_REAL || type > TYPE_ONE)
            return false;
        uint64_t word = 0;
        memcpy(&word, fields->start + fields->offsets[decoder->columns[i]], sizeof word);
        decoder->row.value[decoder->cells[i]] =
            ((int64_t)be64toh(word) >> shifts[type] & masks[type]) + (type == TYPE_ONE);
        present |= (uint32_t)(type != TYPE_NULL) << decoder->cells[i];
    }
    decoder->row.present |= present;
    return true;
}

/* SQLite gives an empty blob as it gives NULL. */
static bool read_text(RecordDecoder *decoder, const Fields *fields)
{
    uint32_t type = fields->types[decoder->text_column];
    const size_t *offsets = &fields->offsets[decoder->text_column];
    Text text = {(const char *)fields->start + offsets[0], offsets[1] - offsets[0]};
    decoder->row.text = text.length || type > FIRST_BLOB ? text : (Text){0};
    return type == TYPE_NULL || type >= FIRST_BLOB;
}

static bool take_record(void *context, int64_t row_id, Text record)
{
    RecordDecoder *decoder = context;
    const uint8_t *start = (const uint8_t *)record.bytes;
    uint64_t header_size = 0;
    Fields fields;
    fields.header = btree_read_varint(start, &header_size);
    if (header_size > record.length || fields.header > start + header_size)
        return false;
    fields.start = start;
    fields.header_end = start + header_size;
    fields.length = record.length;
    fields.offsets[0] = header_size;
    decoder->row.present = 0;
    if (decoder->is_screened) {
        if (!find_fields(decoder, &fields, decoder->screen_width) ||
            !read_integers(decoder, &fields, 0, decoder->screen_count))
            return false;
        if (!rows_wants(decoder->request, &decoder->row))
            return true;
    }
    if (!find_fields(decoder, &fields, decoder->width) ||
        !read_integers(decoder, &fields, decoder->screen_count, decoder->count))
        return false;
    if (decoder->text_column >= 0 && !read_text(decoder, &fields))
        return false;
    decoder->row.position = (uint64_t)row_id;
    return decoder->request->take(decoder->request->context, &decoder->row);
}

int rows_find_column(const Messages *columns, const char *specification)
{
    Text name;
    for (Text rest = text_of(specification); text_split(&rest, "|", &name);)
        for (size_t i = 0; i < columns->count; i++)
            if (text_is(name, columns->items[i]))
                return (int)i;
    return -1;
}

/* A column is plain if its value is just what the record holds. A key may be the row's id, a
 * default stands for a missing value, and a real is stored as an integer where it can be. */
static bool is_plain_column(sqlite3_stmt *info)
{
    enum { TYPE = 2, DEFAULT = 4, KEY };
    const char *type = column_text(info, TYPE).bytes;
    bool is_real = strcasestr(type, "REAL") || strcasestr(type, "FLOA") || strcasestr(type, "DOUB");
    return !is_real && sqlite3_column_type(info, DEFAULT) == SQLITE_NULL &&
           !sqlite3_column_int(info, KEY);
}

/* Returns a bit for each plain column. A generated one shifts the others, so then there is none. */
static uint64_t list_columns(const RowRequest *request, Messages *names)
{
    enum { NAME = 1, HIDDEN = 6 };
    uint64_t plain = 0;
    bool has_hidden = false;
    for (sqlite3_stmt *info =
             database_prepare(request->database, "PRAGMA main.table_xinfo(\"%w\")", request->table);
         database_next(info);) {
        if (names->count < MOST_COLUMNS && is_plain_column(info))
            plain |= UINT64_C(1) << names->count;
        has_hidden |= sqlite3_column_int(info, HIDDEN) != 0;
        messages_add_raw(names, column_text(info, NAME).bytes);
    }
    return has_hidden ? 0 : plain;
}

static void place_cell(RecordDecoder *decoder, CellId cell, int column)
{
    decoder->width = MAX(decoder->width, (size_t)column + 1);
    if (cell == CELL_TEXT) {
        decoder->text_column = column;
        return;
    }
    decoder->cells[decoder->count] = (uint8_t)cell;
    decoder->columns[decoder->count++] = (uint8_t)column;
}

static bool screens_by(const RecordDecoder *decoder, CellId cell)
{
    const RowRequest *request = decoder->request;
    bool needs_id = request->scope && (request->scope->narrowing.launch_kinds & request->kinds);
    return decoder->is_screened && (cell <= CELL_END || (cell == CELL_CORRELATION && needs_id));
}

/* Places the cells that rows are screened by, or the others. False unless all are plain. */
static bool place_cells(RecordDecoder *decoder, const Messages *names, uint64_t plain,
                        bool are_screens)
{
    for (CellId cell = 0; cell < CELL_COUNT; cell++) {
        const char *specification = decoder->request->columns[cell];
        if (!specification || screens_by(decoder, cell) != are_screens)
            continue;
        int column = rows_find_column(names, specification);
        if (column < 0 ? specification[0] == '(' : column >= MOST_COLUMNS || !(plain >> column & 1))
            return false;
        if (column >= 0)
            place_cell(decoder, cell, column);
    }
    return true;
}

static bool plan_decoding(RecordDecoder *decoder)
{
    AUTO(messages_free) Messages names = {0};
    uint64_t plain = list_columns(decoder->request, &names);
    bool is_plain = plain && place_cells(decoder, &names, plain, true);
    decoder->screen_count = decoder->count;
    decoder->screen_width = decoder->width;
    is_plain = is_plain && place_cells(decoder, &names, plain, false);
    return is_plain;
}

Range rows_read_pages(const RowRequest *request)
{
    RecordDecoder decoder = {.request = request,
                             .text_column = -1,
                             .is_screened = request->scope || !range_is_all(request->window)};
    if (!plan_decoding(&decoder))
        return request->rows;
    for (size_t type = 0; type <= UINT8_MAX; type++)
        decoder.sizes[type] = type < FIRST_LONG_TYPE ? (uint32_t)size_of_type(type) : UINT32_MAX;
    int64_t root = database_number(
        request->database, 0,
        "SELECT rootpage FROM main.sqlite_master WHERE type = 'table' AND name = %Q",
        request->table);
    TableScan scan = {&request->input->file, (uint32_t)root, request->rows,
                      take_record,           &decoder,       request->progress};
    return btree_scan(&scan) ? NO_TIME : scan.rows;
}
