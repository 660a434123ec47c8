/* An SQLite file system whose files are open descriptors. */
#include "vfs.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#include "gpuscope/formats/registry.h"

typedef struct {
    sqlite3_file base;
    int descriptor;
    int failure;
    bool is_source, is_log;
} File;

/* Names are "/r3/7" (read descriptor 3, with log 7) or "/w3/-1"; SQLite appends "-wal" to them. */
static void parse_name(const char *name, int64_t *descriptor, int64_t *log_descriptor)
{
    Text rest = text_of(name + strlen("/r"));
    text_integer(rest, descriptor);
    text_integer_after(rest, "/", log_descriptor);
}

/* The header's numbers are big-endian. A page size of 1 stands for 65,536. */
int64_t database_stated_size(const unsigned char *header)
{
    enum {
        PAGE_SIZE_AT = 16,
        CHANGE_COUNT_AT = 24,
        PAGE_COUNT_AT = 28,
        VALID_FOR_CHANGE_AT = 92,
        WORD_BYTES = 4
    };
    int64_t page_size = header[PAGE_SIZE_AT] << 8 | header[PAGE_SIZE_AT + 1] << 16;
    int64_t pages = 0;
    for (size_t i = 0; i < WORD_BYTES; i++)
        pages = pages << 8 | header[PAGE_COUNT_AT + i];
    bool is_current =
        memcmp(header + CHANGE_COUNT_AT, header + VALID_FOR_CHANGE_AT, WORD_BYTES) == 0;
    return is_current ? pages * page_size : 0;
}

/* The missing pages of a cut database are an error, so that none is read as zeros. */
static int read_file(sqlite3_file *base, void *bytes, int size, sqlite3_int64 offset)
{
    const File *file = (const File *)base;
    ssize_t count = file_read_at(file->descriptor, bytes, (size_t)size, offset);
    if (count == size)
        return SQLITE_OK;
    if (count < 0)
        return SQLITE_IOERR_READ;
    memset((char *)bytes + count, 0, (size_t)(size - count));
    return file->is_source && !file->is_log && offset > 0 ? SQLITE_CORRUPT
                                                          : SQLITE_IOERR_SHORT_READ;
}

static int write_file(sqlite3_file *base, const void *bytes, int size, sqlite3_int64 offset)
{
    File *file = (File *)base;
    if (file->is_source)
        return SQLITE_READONLY;
    if (lseek(file->descriptor, offset, SEEK_SET) >= 0 &&
        file_write_all(file->descriptor, bytes, (size_t)size))
        return SQLITE_OK;
    file->failure = errno;
    return SQLITE_IOERR_WRITE;
}

static int truncate_file(sqlite3_file *base, sqlite3_int64 size)
{
    const File *file = (const File *)base;
    return !file->is_source && ftruncate(file->descriptor, size) == 0 ? SQLITE_OK
                                                                      : SQLITE_IOERR_TRUNCATE;
}

/* A cut database claims its full size, or SQLite would refuse even the pages that are there. */
static int measure_file(sqlite3_file *base, sqlite3_int64 *size)
{
    const File *file = (const File *)base;
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return SQLITE_IOERR_FSTAT;
    unsigned char header[DATABASE_HEADER_BYTES];
    bool has_header = file->is_source && !file->is_log &&
                      file_read_at(file->descriptor, header, sizeof header, 0) == sizeof header;
    *size = MAX(status.st_size, has_header ? database_stated_size(header) : 0);
    return SQLITE_OK;
}

static int control_file(sqlite3_file *base, int operation, void *argument)
{
    if (operation != VFS_WRITE_FAILURE)
        return SQLITE_NOTFOUND;
    *(int *)argument = ((const File *)base)->failure;
    return SQLITE_OK;
}

static int answer_zero(sqlite3_file *base)
{
    (void)base;
    return 0;
}

static int do_nothing(sqlite3_file *base, int level)
{
    (void)level;
    return answer_zero(base);
}

static int check_lock(sqlite3_file *base, int *is_locked)
{
    *is_locked = 0;
    return answer_zero(base);
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *base, int flags,
                     int *granted)
{
    static const sqlite3_io_methods methods = {.iVersion = 1,
                                               .xClose = answer_zero,
                                               .xRead = read_file,
                                               .xWrite = write_file,
                                               .xTruncate = truncate_file,
                                               .xSync = do_nothing,
                                               .xFileSize = measure_file,
                                               .xLock = do_nothing,
                                               .xUnlock = do_nothing,
                                               .xCheckReservedLock = check_lock,
                                               .xFileControl = control_file,
                                               .xSectorSize = answer_zero,
                                               .xDeviceCharacteristics = answer_zero};
    (void)vfs;
    base->pMethods = NULL;
    if (!name || !(flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_WAL)))
        return SQLITE_CANTOPEN;
    int64_t descriptor = -1;
    int64_t log_descriptor = -1;
    parse_name(name, &descriptor, &log_descriptor);
    bool is_log = flags & SQLITE_OPEN_WAL;
    *(File *)base =
        (File){{&methods}, (int)(is_log ? log_descriptor : descriptor), 0, name[1] == 'r', is_log};
    if (granted)
        *granted = flags;
    return SQLITE_OK;
}

static int delete_file(sqlite3_vfs *vfs, const char *name, int syncs)
{
    (void)vfs;
    (void)name;
    (void)syncs;
    return SQLITE_OK;
}

static int find_file(sqlite3_vfs *vfs, const char *name, int flags, int *exists)
{
    (void)vfs;
    (void)flags;
    int64_t descriptor = -1;
    int64_t log_descriptor = -1;
    parse_name(name, &descriptor, &log_descriptor);
    *exists = log_descriptor >= 0 && text_ends(text_of(name), "-wal");
    return SQLITE_OK;
}

static int resolve_name(sqlite3_vfs *vfs, const char *name, int size, char *resolved)
{
    (void)vfs;
    snprintf(resolved, (size_t)size, "%s", name);
    return SQLITE_OK;
}

/* SQLite links registered file systems into a list of its own, so this one cannot be const. */
static void register_vfs(void)
{
    static sqlite3_vfs vfs;
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* its one lock would serialize the readers */
    vfs = *sqlite3_vfs_find(NULL);
    vfs.zName = "gpuscope";
    vfs.szOsFile = sizeof(File);
    vfs.xOpen = open_file;
    vfs.xDelete = delete_file;
    vfs.xAccess = find_file;
    vfs.xFullPathname = resolve_name;
    sqlite3_vfs_register(&vfs, 0);
}

void set_up_sqlite(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_vfs);
}

ShortText vfs_source_uri(const InputFile *file)
{
    set_up_sqlite();
    return format_text("file:/r%d/%d?vfs=gpuscope&%s", file->contents.descriptor,
                       file->log_descriptor, file->log_descriptor < 0 ? "immutable=1" : "mode=ro");
}

ShortText vfs_output_uri(int descriptor)
{
    set_up_sqlite();
    return format_text("file:/w%d/-1?vfs=gpuscope", descriptor);
}
