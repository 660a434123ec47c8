/* Opening files and pipes, and noticing when they change. */
#include "gpuscope/io/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "gpuscope/io/file.h"

enum { COPY_BYTES = 64 << 10, PIPE_WAIT_MILLISECONDS = 100 };

static bool fail_to_read(Error *error)
{
    int number = errno;
    return FAIL(error, "%s; %s", strerror(number),
                number == EACCES ? "ask its owner for permission to read it" : "check the path");
}

static bool fail_to_copy(Error *error)
{
    return FAIL(error, "cannot keep a copy in %s: %s; set TMPDIR to a directory with more room",
                file_scratch_directory(), strerror(errno));
}

void input_file_replace(InputFile *file, int descriptor)
{
    close(file->contents.descriptor);
    fstat(descriptor, &file->opened);
    file->contents = (Contents){.descriptor = descriptor, .size = file->opened.st_size};
    file->is_copy = true;
}

static bool copy_pipe(int from, int to, Progress *progress, Error *error)
{
    char bytes[COPY_BYTES];
    struct pollfd readable = {.fd = from, .events = POLLIN};
    while (!progress_cancelled(progress)) {
        if (poll(&readable, 1, PIPE_WAIT_MILLISECONDS) <= 0)
            continue;
        ssize_t count = read(from, bytes, sizeof bytes);
        if (count == 0)
            return true;
        if (count < 0 && errno != EINTR && errno != EAGAIN)
            return fail_to_read(error);
        if (count > 0 && !file_write_all(to, bytes, (size_t)count))
            return fail_to_copy(error);
    }
    return FAIL(error, "cancelled");
}

static bool copy_unpacked(InputFile *file, int to, Progress *progress, Error *error)
{
    char bytes[COPY_BYTES];
    progress_begin(progress, "Unpacking", (uint64_t)file->contents.size);
    Stream *stream = stream_open(&file->contents, 0, progress);
    bool is_done = true;
    for (size_t count = 1; count && is_done;) {
        count = stream_read(stream, bytes, sizeof bytes);
        is_done = file_write_all(to, bytes, count) || fail_to_copy(error);
    }
    is_done = is_done && stream_check(stream, error);
    if (is_done && stream_is_damaged(stream))
        is_done = FAIL(error,
                       "its %s data is damaged or fails its checksum, so any of it may be wrong; "
                       "copy it again",
                       file->contents.codec->name);
    file->has_unread_bytes = stream_is_cut(stream) || stream_has_trailing_bytes(stream);
    stream_close(stream);
    return is_done;
}

static bool replace_with_copy(InputFile *file, Progress *progress, Error *error)
{
    int copy = file_open_scratch(error);
    if (copy < 0)
        return false;
    bool is_done = file->contents.codec
                       ? copy_unpacked(file, copy, progress, error)
                       : copy_pipe(file->contents.descriptor, copy, progress, error);
    input_file_replace(file, copy);
    return is_done;
}

bool input_file_unpack(InputFile *file, Progress *progress, Error *error)
{
    return !file->contents.codec || replace_with_copy(file, progress, error);
}

bool input_file_keep_beginning(InputFile *file, size_t size, Error *error)
{
    int copy = file_open_scratch(error);
    if (copy < 0)
        return false;
    char *bytes = memory_allocate(size, 1);
    Stream *stream = stream_open(&file->contents, 0, NULL);
    bool is_done =
        file_write_all(copy, bytes, stream_read(stream, bytes, size)) || fail_to_copy(error);
    stream_close(stream);
    memory_free(bytes);
    input_file_replace(file, copy);
    return is_done;
}

bool input_file_join(InputFile *file, InputFile *const *parts, size_t count, Progress *progress,
                     Error *error)
{
    int copy = file_open_scratch(error);
    if (copy < 0)
        return false;
    bool is_done = true;
    bool has_unread_bytes = false;
    for (size_t i = 0; i < count && is_done; i++) {
        has_unread_bytes |= parts[i]->has_unread_bytes;
        is_done = copy_unpacked(parts[i], copy, progress, error) &&
                  (file_write_all(copy, "\n", 1) || fail_to_copy(error));
    }
    input_file_replace(file, copy);
    file->has_unread_bytes = has_unread_bytes;
    return is_done;
}

/* One that cannot be unpacked is left as it is, for the formats to refuse by name. */
static bool find_codec(Contents *contents, Error *error)
{
    char magic[LONGEST_MAGIC];
    ssize_t count = file_read_at(contents->descriptor, magic, sizeof magic, 0);
    if (count < 0)
        return fail_to_read(error);
    const Codec *codec = codec_of_contents((Text){magic, (size_t)count});
    contents->codec = codec && codec->decoding ? codec : NULL;
    return true;
}

static bool start(InputFile *file, int descriptor, const char *path, Progress *progress,
                  Error *error)
{
    *file = (InputFile){.contents.descriptor = descriptor, .log_descriptor = -1, .is_copy = !path};
    bool is_open =
        (descriptor >= 0 && fstat(descriptor, &file->original) == 0) || fail_to_read(error);
    file->path = memory_copy_text(path ? path : "stdin");
    file->opened = file->original;
    file->contents.size = file->opened.st_size;
    if (!is_open)
        return false;
    if (isatty(descriptor))
        return FAIL(error, "is a terminal; name a file, or pipe a trace in");
    if (S_ISCHR(file->original.st_mode) || S_ISBLK(file->original.st_mode))
        return FAIL(error, "is a device; name a file, or pipe a trace in");
    if (!S_ISREG(file->original.st_mode) && !replace_with_copy(file, progress, error))
        return false;
    return find_codec(&file->contents, error);
}

bool input_file_open(InputFile *file, const char *path, Progress *progress, Error *error)
{
    if (strcmp(path, "-") == 0)
        return input_file_adopt(file, STDIN_FILENO, progress, error);
    return start(file, open(path, O_RDONLY | O_CLOEXEC), path, progress, error);
}

bool input_file_adopt(InputFile *file, int descriptor, Progress *progress, Error *error)
{
    return start(file, fcntl(descriptor, F_DUPFD_CLOEXEC, 0), NULL, progress, error);
}

void input_file_close(InputFile *file)
{
    if (file->contents.descriptor >= 0)
        close(file->contents.descriptor);
    if (file->log_descriptor >= 0)
        close(file->log_descriptor);
    contents_forget_checkpoints(&file->contents);
    memory_free(file->path);
}

int input_file_open_beside(const InputFile *file, const char *suffix, struct stat *status)
{
    char *real_path = file->is_copy ? NULL : realpath(file->path, NULL);
    if (!real_path)
        return -1;
    AUTO(buffer_free) Buffer path = {0};
    buffer_printf(&path, "%s%s", real_path, suffix);
    int descriptor = open(path.bytes, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    memory_free(real_path);
    if (descriptor >= 0 &&
        (fstat(descriptor, status) != 0 || !S_ISREG(status->st_mode) || !status->st_size)) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

int64_t input_file_likely_size(const InputFile *file)
{
    const Codec *codec = file->contents.codec;
    return file->contents.size * (codec ? codec->usual_ratio : 1);
}

static bool has_same_contents(const struct stat *now, const struct stat *then)
{
    return now->st_size == then->st_size && now->st_mtim.tv_sec == then->st_mtim.tv_sec &&
           now->st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

static bool is_unchanged(int descriptor, const struct stat *then)
{
    struct stat now;
    return descriptor < 0 || (fstat(descriptor, &now) == 0 && has_same_contents(&now, then));
}

bool input_file_is_still_at_path(const InputFile *file)
{
    struct stat now;
    if (stat(file->path, &now) != 0 || now.st_dev != file->original.st_dev ||
        now.st_ino != file->original.st_ino || !has_same_contents(&now, &file->original))
        return false;
    /* A writer in write-ahead mode leaves the database itself untouched. */
    int log = input_file_open_beside(file, "-wal", &now);
    if (log >= 0)
        close(log);
    return log < 0;
}

bool input_file_fail_changed(const InputFile *file, Error *error)
{
    return FAIL(error,
                "%s: the file has changed since it was opened; wait until it is complete, and open "
                "it again",
                file->path);
}

bool input_file_check_unchanged(const InputFile *file, Error *error)
{
    return (is_unchanged(file->contents.descriptor, &file->opened) &&
            is_unchanged(file->log_descriptor, &file->opened_log)) ||
           input_file_fail_changed(file, error);
}

bool input_file_is_same(const InputFile *first, const InputFile *second)
{
    const struct stat *one = &first->original;
    const struct stat *other = &second->original;
    return one->st_ino == other->st_ino && has_same_contents(one, other) &&
           one->st_ctim.tv_sec == other->st_ctim.tv_sec &&
           one->st_ctim.tv_nsec == other->st_ctim.tv_nsec &&
           has_same_contents(&first->opened_log, &second->opened_log);
}

void input_file_take(InputFile *closed, InputFile *open)
{
    closed->contents.descriptor = open->contents.descriptor;
    closed->contents.checkpoints = open->contents.checkpoints;
    closed->log_descriptor = open->log_descriptor;
    closed->original.st_dev = open->original.st_dev;
    closed->opened = open->opened;
    open->contents = (Contents){.descriptor = -1};
    open->log_descriptor = -1;
}
