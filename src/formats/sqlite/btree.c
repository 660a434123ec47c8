/* Walks down a table's tree of pages, reading neighbouring pages in one piece. */
#include "btree.h"
#include "vfs.h"

#include "gpuscope/io/file.h"

/* Places in the file's header. */
enum { PAGE_SIZE_AT = 16, RESERVED_AT = 20, ENCODING_AT = 56, ENCODING_UTF8 = 1 };
/* A page's types, and places in its header. */
enum {
    INTERIOR_PAGE = 5,
    LEAF_PAGE = 13,
    CELL_COUNT_AT = 3,
    LAST_CHILD_AT = 8,
    LEAF_HEADER_BYTES = 8,
    INTERIOR_HEADER_BYTES = 12
};
enum { POINTER_BYTES = 2, PAGE_NUMBER_BYTES = 4, SMALLEST_PAGE = 512, FEWEST_USABLE_BYTES = 480 };
enum {
    MOST_LEVELS = 20,      /* as in SQLite */
    RUN_BYTES = 128 << 10, /* read at once, and still in the cache when they are used */
    LONGEST_RECORD = 1 << 20,
    PADDING = 2 * LONGEST_VARINT + RECORD_PADDING,
};

typedef struct {
    TableScan *scan;
    size_t page_size, usable_size;
    uint8_t *levels[MOST_LEVELS]; /* for the pages in hand on each level */
    uint8_t *overflow_page, *long_record;
    int64_t last_id; /* of the rows that were seen */
} Walker;

static uint32_t read_short(const uint8_t *at)
{
    return (uint32_t)at[0] << CHAR_BIT | at[1];
}

static uint32_t read_long(const uint8_t *at)
{
    return read_short(at) << 2 * CHAR_BIT | read_short(at + 2);
}

/* Page 1 starts with the file's header, and is never part of a user's table. */
static bool read_pages(const Walker *walker, uint8_t **buffer, uint32_t first, size_t count)
{
    if (!*buffer)
        *buffer = memory_zeroed(RUN_BYTES + PADDING, 1);
    size_t size = count * walker->page_size;
    return first > 1 && file_read_at(walker->scan->file->contents.descriptor, *buffer, size,
                                     (int64_t)((first - 1) * walker->page_size)) == (ssize_t)size;
}

/* How much of a record that is too long for its page stays there. The constants are the format's.
 */
static size_t local_size(size_t usable, size_t size)
{
    size_t least = (usable - 12) * 32 / 255 - 23;
    size_t filling = least + (size - least) % (usable - PAGE_NUMBER_BYTES);
    return filling <= usable - 35 ? filling : least;
}

/* Joins a record with its overflow pages. Absent if that fails. */
static Text read_long_record(Walker *walker, const uint8_t *start, const uint8_t *page_end,
                             size_t size)
{
    size_t done = local_size(walker->usable_size, size);
    if (size > LONGEST_RECORD || start + done + PAGE_NUMBER_BYTES > page_end)
        return (Text){0};
    if (!walker->long_record)
        walker->long_record = memory_zeroed(LONGEST_RECORD + PADDING, 1);
    memcpy(walker->long_record, start, done);
    for (uint32_t next = read_long(start + done); done < size;
         next = read_long(walker->overflow_page)) {
        if (!read_pages(walker, &walker->overflow_page, next, 1))
            return (Text){0};
        size_t part = MIN(size - done, walker->usable_size - PAGE_NUMBER_BYTES);
        memcpy(walker->long_record + done, walker->overflow_page + PAGE_NUMBER_BYTES, part);
        done += part;
    }
    return (Text){(const char *)walker->long_record, size};
}

static Text read_record(Walker *walker, const uint8_t *start, const uint8_t *page_end, size_t size)
{
    enum { CELL_OVERHEAD = 35 };
    if (size > walker->usable_size - CELL_OVERHEAD)
        return read_long_record(walker, start, page_end, size);
    return start + size <= page_end ? (Text){(const char *)start, size} : (Text){0};
}

/* The cell that a pointer leads to; NULL unless it lies after the pointers, with room for a start.
 */
static const uint8_t *find_cell(const Walker *walker, const uint8_t *page, size_t header_size,
                                size_t index, size_t count)
{
    size_t offset = read_short(page + header_size + index * POINTER_BYTES);
    bool is_inside = offset >= header_size + count * POINTER_BYTES &&
                     offset + PAGE_NUMBER_BYTES <= walker->usable_size;
    return is_inside ? page + offset : NULL;
}

/* Ids must rise, up to `highest`. That also ends any loop among the pages. */
static bool scan_leaf(Walker *walker, const uint8_t *page, size_t count, int64_t highest)
{
    TableScan *scan = walker->scan;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *cell = find_cell(walker, page, LEAF_HEADER_BYTES, i, count);
        uint64_t size = 0;
        uint64_t key = 0;
        if (!cell)
            return false;
        cell = btree_read_varint(btree_read_varint(cell, &size), &key);
        int64_t id = (int64_t)key;
        if (id <= walker->last_id || id > highest || id == INT64_MAX)
            return false;
        walker->last_id = id;
        if (!range_holds(scan->rows, id))
            continue;
        Text record = read_record(walker, cell, page + walker->usable_size, size);
        if (!record.bytes || !scan->visit(scan->context, id, record))
            return false;
        scan->rows.start = id + 1;
    }
    return true;
}

typedef struct {
    uint32_t page;
    int64_t highest; /* of the ids below it */
} Child;

typedef ARRAY(Child) Children;

/* Lists the children that hold wanted rows. */
static bool list_children(const Walker *walker, const uint8_t *page, size_t count, int64_t highest,
                          Children *children)
{
    Range rows = walker->scan->rows;
    int64_t before = walker->last_id;
    for (size_t i = 0; i < count && before < rows.end; i++) {
        const uint8_t *cell = find_cell(walker, page, INTERIOR_HEADER_BYTES, i, count);
        uint64_t key = 0;
        if (!cell)
            return false;
        btree_read_varint(cell + PAGE_NUMBER_BYTES, &key);
        if ((int64_t)key <= before || (int64_t)key > highest)
            return false;
        before = (int64_t)key;
        if (before >= rows.start)
            ARRAY_PUSH(*children, (Child){read_long(cell), before});
    }
    if (before < rows.end)
        ARRAY_PUSH(*children, (Child){read_long(page + LAST_CHILD_AT), highest});
    return true;
}

static bool scan_page(Walker *walker, const uint8_t *page, int64_t highest, size_t level);

static bool scan_children(Walker *walker, const Child *children, size_t count, size_t level)
{
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && children[end].page == children[end - 1].page + 1 &&
               (end - first + 1) * walker->page_size <= RUN_BYTES)
            end++;
        if (progress_cancelled(walker->scan->progress) ||
            !read_pages(walker, &walker->levels[level], children[first].page, end - first))
            return false;
        for (size_t i = first; i < end; i++)
            if (!scan_page(walker, walker->levels[level] + (i - first) * walker->page_size,
                           children[i].highest, level))
                return false;
    }
    return true;
}

/* Only the root may be empty. */
static bool scan_page(Walker *walker, const uint8_t *page, int64_t highest, size_t level)
{
    size_t count = read_short(page + CELL_COUNT_AT);
    if (INTERIOR_HEADER_BYTES + count * POINTER_BYTES > walker->usable_size || (!count && level))
        return false;
    if (page[0] == LEAF_PAGE)
        return scan_leaf(walker, page, count, highest);
    AUTO_FREE Children children = {0};
    return page[0] == INTERIOR_PAGE && level + 1 < MOST_LEVELS &&
           list_children(walker, page, count, highest, &children) &&
           scan_children(walker, children.items, children.count, level + 1);
}

/* With a pending log, the newest pages are not in the file. A page size of 1 stands for 65,536. */
static bool read_header(Walker *walker)
{
    const InputFile *file = walker->scan->file;
    uint8_t header[DATABASE_HEADER_BYTES];
    if (file->log_descriptor >= 0 ||
        file_read_at(file->contents.descriptor, header, sizeof header, 0) != sizeof header)
        return false;
    size_t size = read_short(header + PAGE_SIZE_AT);
    walker->page_size = size == 1 ? UINT16_MAX + 1 : size;
    walker->usable_size = walker->page_size - header[RESERVED_AT];
    return walker->page_size >= SMALLEST_PAGE && walker->usable_size >= FEWEST_USABLE_BYTES &&
           read_long(header + ENCODING_AT) == ENCODING_UTF8;
}

bool btree_scan(TableScan *scan)
{
    Walker walker = {.scan = scan, .last_id = INT64_MIN};
    bool is_whole =
        read_header(&walker) && scan_children(&walker, &(Child){scan->root, INT64_MAX}, 1, 0);
    for (size_t i = 0; i < MOST_LEVELS; i++)
        memory_free(walker.levels[i]);
    memory_free(walker.overflow_page);
    memory_free(walker.long_record);
    return is_whole;
}
