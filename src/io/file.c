/* Whole reads and writes, paths and scratch files. */
#include "gpuscope/io/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

ssize_t file_read_at(int descriptor, void *bytes, size_t size, int64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t count =
            pread(descriptor, (char *)bytes + done, size - done, offset + (int64_t)done);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return -1;
        done += (size_t)MAX(count, 0);
    }
    return (ssize_t)done;
}

bool file_write_all(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const char *)bytes + done, size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

void file_base_name(Buffer *out, const char *path)
{
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/')
        end--;
    size_t start = end;
    while (start > 0 && path[start - 1] != '/')
        start--;
    buffer_add_bytes(out, path + start, end - start);
}

const char *file_scratch_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

int file_open_scratch(Error *error)
{
    AUTO(buffer_free) Buffer path = {0};
    buffer_printf(&path, "%s/gpuscope-XXXXXX", file_scratch_directory());
    int descriptor = mkostemp(path.bytes, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path.bytes);
    else
        error_set(error,
                  "cannot make a temporary file in %s: %s; set TMPDIR to a writable directory",
                  file_scratch_directory(), strerror(errno));
    return descriptor;
}

bool file_has_type(const char *path, mode_t type)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

bool file_is_up_to_date(const char *path, const char *origin)
{
    struct stat made;
    struct stat original;
    return stat(path, &made) == 0 && S_ISREG(made.st_mode) && stat(origin, &original) == 0 &&
           made.st_mtime >= original.st_mtime;
}

int compare_naturally(const char *first, const char *second)
{
    for (; *first && *second; first++, second++) {
        size_t first_digits = strspn(first, "0123456789");
        size_t second_digits = strspn(second, "0123456789");
        if (first_digits && second_digits && first_digits != second_digits)
            return COMPARE(first_digits, second_digits);
        if (*first != *second)
            break;
    }
    return COMPARE(*first, *second);
}

static int compare_paths(const void *first, const void *second)
{
    return compare_naturally(*(char *const *)first, *(char *const *)second);
}

bool file_list_directory(const char *path, Messages *paths, Error *error)
{
    DIR *directory = opendir(path);
    if (!directory)
        return FAIL(error, "%s: %s; check the directory's permissions", path, strerror(errno));
    for (const struct dirent *entry = readdir(directory); entry; entry = readdir(directory)) {
        if (entry->d_name[0] == '.')
            continue;
        Buffer joined = {0};
        buffer_printf(&joined, "%s%s%s", path, text_ends(text_of(path), "/") ? "" : "/",
                      entry->d_name);
        ARRAY_PUSH(*paths, buffer_take(&joined));
    }
    closedir(directory);
    ARRAY_SORT(*paths, compare_paths);
    return true;
}

char *file_absolute_path(const char *path)
{
    const char *slash = strrchr(path, '/');
    Buffer joined = {0};
    buffer_printf(&joined, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    AUTO_FREE char *folder = realpath(joined.bytes, NULL);
    buffer_set(&joined, folder ? folder : path);
    if (folder)
        buffer_printf(&joined, "%s%s", folder[1] ? "/" : "", slash ? slash + 1 : path);
    return buffer_take(&joined);
}
