/* Opens a file, whatever it is called, and finds out what is in it. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "gpuscope/formats/json.h"
#include "stream.h"

enum { HEAD_BYTES = 64 << 10, SQLITE_HEADER_BYTES = 100, PIPE_WAIT_MILLISECONDS = 100 };

static const char sqlite_magic[] = "SQLite format 3";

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

static void replace_descriptor(Input *input, int descriptor)
{
    close(input->descriptor);
    input->descriptor = descriptor;
    input->is_copy = true;
    input->is_gzip = false;
    fstat(descriptor, &input->opened);
}

static bool copy_pipe(int from, int to, Progress *progress, Error *error)
{
    char bytes[HEAD_BYTES];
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

static bool copy_unpacked(Input *input, int to, Progress *progress, Error *error)
{
    char bytes[HEAD_BYTES];
    progress_begin(progress, "Unpacking", (uint64_t)input->opened.st_size);
    Stream *stream = stream_open(input, 0, progress);
    bool is_done = true;
    for (size_t count = 1; count && is_done;) {
        count = stream_read(stream, bytes, sizeof bytes);
        is_done = file_write_all(to, bytes, count) || fail_to_copy(error);
    }
    is_done = is_done && stream_check(stream, error);
    input->has_unread_bytes = stream_is_cut(stream) || stream_has_trailing_bytes(stream);
    stream_close(stream);
    return is_done;
}

/* Events are read back by their position, so what cannot be sought in is copied first. */
static bool spool(Input *input, Progress *progress, Error *error)
{
    int copy = file_open_scratch(error);
    if (copy < 0)
        return false;
    bool is_done = input->is_gzip ? copy_unpacked(input, copy, progress, error)
                                  : copy_pipe(input->descriptor, copy, progress, error);
    replace_descriptor(input, copy);
    return is_done;
}

/* Opens PATH-wal or PATH-journal if it holds anything. SQLite puts them beside the real file. */
static int open_side_file(const Input *input, const char *suffix, struct stat *status)
{
    char *real_path = input->is_copy ? NULL : realpath(input->path, NULL);
    if (!real_path)
        return -1;
    Buffer path = {0};
    buffer_printf(&path, "%s%s", real_path, suffix);
    int descriptor = open(path.bytes, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    buffer_free(&path);
    free(real_path);
    if (descriptor >= 0 &&
        (fstat(descriptor, status) != 0 || !S_ISREG(status->st_mode) || !status->st_size)) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

static bool has_hot_journal(const Input *input)
{
    struct stat status;
    int journal = open_side_file(input, "-journal", &status);
    if (journal < 0)
        return false;
    char first = 0;
    bool is_hot = file_read_at(journal, &first, 1, 0) == 1 && first;
    close(journal);
    return is_hot;
}

static bool open_database(Input *input, Text head, Progress *progress, Error *error)
{
    if (input->is_gzip && !spool(input, progress, error))
        return false;
    if (head.length < SQLITE_HEADER_BYTES)
        return FAIL(error, "a database cut off within its header; copy it again");
    if (has_hot_journal(input))
        return FAIL(error, "it has a hot journal: a write is under way or was interrupted, so its "
                           "rows cannot be trusted; wait for the profiler to finish, or open a "
                           "copy of both files once in sqlite3 to roll the write back");
    input->log_descriptor = open_side_file(input, "-wal", &input->opened_log);
    int64_t stated_size = database_stated_size((const unsigned char *)head.bytes);
    input->is_cut = input->log_descriptor < 0 && stated_size > input->opened.st_size;
    input->has_unread_bytes |= stated_size && stated_size < input->opened.st_size;
    return registry_identify_database(input, error);
}

static bool open_report(Input *input, Progress *progress, Error *error)
{
    if (input->is_copy || input->is_gzip)
        return FAIL(error, "an Nsight Systems report, which only nsys can read; save it unpacked "
                           "and open that file");
    int database = export_report(input->path, progress, error);
    if (database < 0)
        return false;
    replace_descriptor(input, database);
    return registry_identify_database(input, error);
}

static bool is_zeroed(Text head)
{
    for (size_t i = 0; i < MIN(head.length, SQLITE_HEADER_BYTES); i++)
        if (head.bytes[i])
            return false;
    return true;
}

static bool refuse(Input *input, Text head, Error *error)
{
    static const struct {
        const char *magic, *advice;
    } known[] = {
        {"NVR", "an Nsight Compute report, which has no timeline; read it with `ncu --import "
                "FILE`, and record a timeline with `nsys profile`"},
        {"\xFD"
         "7zXZ",
         "compressed with xz; use `xz -dc FILE | gpuscope -`"},
        {"\x28\xB5\x2F\xFD", "compressed with zstd; use `zstd -dc FILE | gpuscope -`"},
        {"BZh", "compressed with bzip2; use `bzip2 -dc FILE | gpuscope -`"},
        {"PK\x03\x04", "a zip archive; unzip it and open the traces inside"},
        {"\xFF\xFE", "UTF-16 text; use `iconv -f UTF-16 -t UTF-8 FILE | gpuscope -`"},
        {"\xFE\xFF", "UTF-16 text; use `iconv -f UTF-16 -t UTF-8 FILE | gpuscope -`"},
    };
    input->is_foreign = true;
    if (!head.length)
        return FAIL(error,
                    "the file is empty; the profiler may not have finished, or the copy failed");
    if (is_zeroed(head))
        return FAIL(error, "its header is zeroed, as an interrupted `nsys export` or copy leaves "
                           "it; export or copy it again");
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_starts(head, known[i].magic))
            return FAIL(error, "%s", known[i].advice);
    bool is_protobuf = head.bytes[0] == '\n' && memchr(head.bytes, '\x08', MIN(head.length, 4096));
    if (is_protobuf && (text_find(head, "/host:") || text_find(head, "/device:") ||
                        text_find(head, "Task Environment")))
        return FAIL(error, "a TensorFlow or JAX .xplane.pb profile; open the .trace.json.gz "
                           "written beside it, or export one from TensorBoard's trace viewer");
    if (is_protobuf)
        return FAIL(error, "a Perfetto protobuf trace; convert it with `traceconv json FILE "
                           "out.json` and open that");
    return FAIL(error, "not a trace: neither a profiler's SQLite database nor Chrome JSON; see "
                       "gpuscope-formats(7)");
}

/* A protobuf can start with a newline and a bracket too, but JSON goes on with a quote or a
 * bracket. */
static bool looks_like_json(Text head)
{
    const char *at = json_skip_space(
        head.bytes + (text_starts(head, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    const char *next = json_skip_space(at + (*at != '\0'));
    return (*at == '{' && (*next == '"' || *next == '}')) ||
           (*at == '[' && (*next == '{' || *next == ']'));
}

static bool identify(Input *input, Progress *progress, Error *error)
{
    char bytes[HEAD_BYTES + 1] = {0};
    if (file_read_at(input->descriptor, bytes, 2, 0) < 0)
        return fail_to_read(error);
    input->is_gzip = strcmp(bytes, "\x1F\x8B") == 0;
    Stream *stream = stream_open(input, 0, NULL);
    Text head = {bytes, stream_read(stream, bytes, HEAD_BYTES)};
    bytes[head.length] = '\0';
    stream_close(stream);
    if (input->is_gzip && !head.length)
        return FAIL(error, "a gzip file with nothing readable in it; copy it again");
    if (text_starts(head, sqlite_magic))
        return open_database(input, head, progress, error);
    if (text_starts(head, "NVIDIA Tegra Profiler Report"))
        return open_report(input, progress, error);
    if (!looks_like_json(head))
        return refuse(input, head, error);
    input->format = &chrome_format;
    input->is_foreign = !text_find(head, "\"traceEvents\"") && !text_find(head, "\"ph\"") &&
                        !text_find(head, "\"deviceProperties\"") &&
                        !text_find(head, "\"distributedInfo\"") &&
                        !text_find(head, "\"analysisState\"");
    return true;
}

static bool examine(Input *input, Progress *progress, Error *error)
{
    if (input->descriptor < 0 || fstat(input->descriptor, &input->original) != 0)
        return fail_to_read(error);
    input->opened = input->original;
    if (isatty(input->descriptor))
        return FAIL(error, "is a terminal; name a file, or pipe a trace in");
    if (S_ISCHR(input->original.st_mode) || S_ISBLK(input->original.st_mode))
        return FAIL(error, "is a device; name a file, or pipe a trace in");
    if (!S_ISREG(input->original.st_mode) && !spool(input, progress, error))
        return false;
    return identify(input, progress, error);
}

static bool start(Input *input, int descriptor, const char *path, Progress *progress, Error *error)
{
    *input =
        (Input){.descriptor = descriptor, .log_descriptor = -1, .is_copy = strcmp(path, "-") == 0};
    bool is_open = false;
    input->path = memory_copy_text(input->is_copy ? "stdin" : path);
    is_open = examine(input, progress, error);
    if (!is_open)
        error_prefix(error, input->path);
    return is_open;
}

bool input_open(Input *input, const char *path, Progress *progress, Error *error)
{
    if (strcmp(path, "-") == 0)
        return input_adopt(input, STDIN_FILENO, path, progress, error);
    return start(input, open(path, O_RDONLY | O_CLOEXEC), path, progress, error);
}

bool input_adopt(Input *input, int descriptor, const char *path, Progress *progress, Error *error)
{
    return start(input, fcntl(descriptor, F_DUPFD_CLOEXEC, 0), path, progress, error);
}

void input_close(Input *input)
{
    if (input->descriptor >= 0)
        close(input->descriptor);
    if (input->log_descriptor >= 0)
        close(input->log_descriptor);
    stream_forget_checkpoints(input);
    free(input->path);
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

bool input_is_still_at_path(const Input *input)
{
    struct stat now;
    if (stat(input->path, &now) != 0 || now.st_dev != input->original.st_dev ||
        now.st_ino != input->original.st_ino || !has_same_contents(&now, &input->original))
        return false;
    /* A writer in write-ahead mode leaves the database itself untouched. */
    int log = open_side_file(input, "-wal", &now);
    if (log >= 0)
        close(log);
    return log < 0;
}

bool input_check_unchanged(const Input *input, Error *error)
{
    if (is_unchanged(input->descriptor, &input->opened) &&
        is_unchanged(input->log_descriptor, &input->opened_log))
        return true;
    return FAIL(error,
                "%s: the file has changed since it was opened; wait until it is complete, and open "
                "it again",
                input->path);
}
