/* A file is written under another name, which only one writer can make, and then renamed. */
#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "gpuscope/base/emergency.h"
#include "gpuscope/base/parallel.h"
#include "gpuscope/base/units.h"
#include "gpuscope/io/file.h"

#define USUAL_SIZE (INT64_C(4) << 30)
#define USUAL_LEAST_TIME (200 * MILLISECOND)
#define UNFINISHED ".part"

enum {
    FREE_SPACE_PARTS = 10,   /* it takes no more than one of these */
    SECONDS_TO_GIVE_UP = 60, /* on an unfinished file that no longer changes */
    POLL_MICROSECONDS = 5000,
    WRITER_NICENESS = 5,
    MOST_INHERITED = 1024,
};

typedef struct {
    const char *path;
    int64_t size;
    struct timespec used;
} StoredFile;

typedef struct {
    const char *variable, *example;
    bool (*parse)(Text text, int64_t *value);
    int64_t usual;
} CacheSetting;

static const CacheSetting most_bytes = {"GPUSCOPE_CACHE_SIZE", "20GiB, or 0", parse_bytes,
                                        USUAL_SIZE};
static const CacheSetting least_time = {"GPUSCOPE_CACHE_AFTER", "5s", parse_time, USUAL_LEAST_TIME};

/* -1 if it is not valid. */
static int64_t value_of(const CacheSetting *setting)
{
    const char *text = getenv(setting->variable);
    int64_t value = setting->usual;
    return !text || !*text || setting->parse(text_of(text), &value) ? value : -1;
}

static bool check_setting(const CacheSetting *setting, Error *error)
{
    return value_of(setting) >= 0 ||
           FAIL(error, "%s is \"%s\"; set it to a value such as %s", setting->variable,
                getenv(setting->variable), setting->example);
}

bool store_check_settings(Error *error)
{
    return check_setting(&most_bytes, error) && check_setting(&least_time, error);
}

bool store_is_worth(int64_t time)
{
    return time >= value_of(&least_time);
}

/* The folder above the cache's own. False if there is none. */
static bool add_parent(Buffer *path)
{
    const char *chosen = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen && *chosen == '/')
        buffer_add(path, chosen);
    else if (home && *home == '/')
        buffer_printf(path, "%s/.cache", home);
    return path->length;
}

static Buffer path_of(const char *name, const char *ending)
{
    Buffer path = {0};
    add_parent(&path);
    buffer_printf(&path, "/gpuscope/%s%s", name, ending);
    return path;
}

bool store_exists(void)
{
    AUTO(buffer_free) Buffer path = {0};
    return value_of(&most_bytes) > 0 && add_parent(&path);
}

/* What a file holds is trusted once its checksums agree, so nobody else may have written it. */
static bool is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static bool is_abandoned(const struct stat *status)
{
    return llabs(time(NULL) - status->st_mtime) > SECONDS_TO_GIVE_UP;
}

/* An unfinished file starts with the time that it spares, of which half may be spent on waiting. */
static void wait_for_writer(const char *name)
{
    AUTO(buffer_free) Buffer path = path_of(name, UNFINISHED);
    int descriptor = open(path.bytes, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    int64_t spared = 0;
    if (descriptor >= 0) {
        file_read_at(descriptor, &spared, sizeof spared, 0);
        close(descriptor);
    }
    int64_t start = monotonic_nanoseconds();
    struct stat status;
    while (monotonic_nanoseconds() - start < spared / 2 && stat(path.bytes, &status) == 0 &&
           !is_abandoned(&status))
        usleep(POLL_MICROSECONDS);
}

bool store_read(const char *name, Checking checking, int jobs, Archiver *archiver, void *context)
{
    wait_for_writer(name);
    AUTO(buffer_free) Buffer path = path_of(name, "");
    int descriptor = open(path.bytes, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat status;
    bool is_read = descriptor >= 0 && fstat(descriptor, &status) == 0 && is_private(&status);
    if (is_read) {
        futimens(descriptor, NULL); /* which marks it as recently used */
        is_read = archive_read(descriptor, path.bytes, checking, jobs, archiver, context);
    } else if (descriptor >= 0) {
        close(descriptor);
    }
    return is_read;
}

static int compare_use(const void *first, const void *second)
{
    struct timespec one = ((const StoredFile *)first)->used;
    struct timespec other = ((const StoredFile *)second)->used;
    return one.tv_sec != other.tv_sec ? COMPARE(one.tv_sec, other.tv_sec)
                                      : COMPARE(one.tv_nsec, other.tv_nsec);
}

/* Removes the files that were used longest ago until `wanted` more bytes are within the bound.
 * False, with nothing removed, if they cannot be. */
static bool make_room(int64_t wanted)
{
    AUTO(buffer_free) Buffer folder = path_of("", "");
    AUTO(messages_free) Messages paths = {0};
    Error ignored;
    struct statvfs disk = {0};
    statvfs(folder.bytes, &disk);
    file_list_directory(folder.bytes, &paths, &ignored);
    AUTO_FREE ARRAY(StoredFile) files = {0};
    int64_t held = 0;
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        const char *name = paths.items[i] + folder.length;
        if (strspn(name, "0123456789abcdef") != STORED_NAME_DIGITS ||
            lstat(paths.items[i], &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        ARRAY_PUSH(files, (StoredFile){paths.items[i], status.st_size, status.st_mtim});
        held += status.st_size;
    }
    ARRAY_SORT(files, compare_use);
    int64_t bound = MIN(value_of(&most_bytes),
                        ((int64_t)(disk.f_bavail * disk.f_frsize) + held) / FREE_SPACE_PARTS);
    for (size_t i = 0; i < files.count && wanted <= bound && held + wanted > bound; i++)
        held -= unlink(files.items[i].path) == 0 ? files.items[i].size : 0;
    return held + wanted <= bound;
}

static bool make_folder(void)
{
    AUTO(buffer_free) Buffer path = {0};
    add_parent(&path);
    mkdir(path.bytes, S_IRWXU);
    buffer_add(&path, "/gpuscope");
    mkdir(path.bytes, S_IRWXU);
    struct stat status;
    return stat(path.bytes, &status) == 0 && is_private(&status);
}

/* -1 if another process is writing it. */
static int start_file(const char *path, int64_t time)
{
    struct stat status;
    if (lstat(path, &status) == 0 && is_abandoned(&status))
        unlink(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor >= 0)
        file_write_all(descriptor, &time, sizeof time);
    return descriptor;
}

/* Whoever reads the parent's output must not wait for this process. The descriptors that the
 * parent inherited are those that stay open across an exec. */
static void detach(void)
{
    setsid();
    emergency_forget_all();
    setpriority(PRIO_PROCESS, 0, WRITER_NICENESS);
    for (int descriptor = 0; descriptor < MOST_INHERITED; descriptor++)
        if (fcntl(descriptor, F_GETFD) == 0)
            close(descriptor);
}

/* True in the grandchild, which nobody has to wait for. */
static bool fork_twice(bool *has_forked)
{
    pid_t child = fork();
    if (child == 0) {
        pid_t grandchild = fork();
        if (grandchild == 0)
            return true;
        _exit(grandchild < 0);
    }
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    *has_forked = child > 0 && status == 0;
    return false;
}

void store_write(const char *name, int64_t time, void (*prepare)(void *context), Archiver *archiver,
                 void *context)
{
    AUTO(buffer_free) Buffer path = path_of(name, "");
    AUTO(buffer_free) Buffer unfinished = path_of(name, UNFINISHED);
    int descriptor = make_folder() ? start_file(unfinished.bytes, time) : -1;
    bool has_forked = false;
    if (descriptor >= 0 && fork_twice(&has_forked)) {
        detach();
        emergency_remember_file(unfinished.bytes);
        if (prepare)
            prepare(context);
        unlink(path.bytes);
        if (!make_room(archive_measure(archiver, context)) ||
            !archive_write(descriptor, archiver, context) || close(descriptor) != 0 ||
            rename(unfinished.bytes, path.bytes) != 0)
            unlink(unfinished.bytes);
        make_room(0); /* others may have written meanwhile */
        _exit(0);
    }
    if (descriptor >= 0 && !has_forked)
        unlink(unfinished.bytes);
    if (descriptor >= 0)
        close(descriptor);
}
