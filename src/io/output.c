/* Writes to a temporary file, and renames it into place once it is complete. */
#include "gpuscope/io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpuscope/base/emergency.h"
#include "gpuscope/base/parallel.h"

enum { COPY_BYTES = 1 << 16, NAME_ATTEMPTS = 100 };

static bool is_standard_output(const Output *output)
{
    return strcmp(output->path, "-") == 0;
}

bool output_fail(const Output *output, int number, Error *error)
{
    bool is_full = number == ENOSPC || number == EDQUOT || number == EFBIG;
    return FAIL(error, "%s: cannot write: %s; nothing was changed. %s",
                is_standard_output(output) ? "standard output" : output->path, strerror(number),
                is_full ? "Free some space or select less" : "Choose another place");
}

static bool refuse_existing(const Output *output, Error *error)
{
    return FAIL(error, "%s: already exists; choose another name, or replace it with --force",
                output->path);
}

static bool open_temporary(Output *output, mode_t mode, Error *error)
{
    const char *slash = strrchr(output->path, '/');
    int directory_length = slash ? (int)(slash + 1 - output->path) : 0;
    int number = EEXIST;
    for (int attempt = 0; attempt < NAME_ATTEMPTS && number == EEXIST; attempt++) {
        Buffer path = {0};
        buffer_printf(&path, "%.*s.gpuscope-%d-%llx.tmp", directory_length, output->path,
                      (int)getpid(), (unsigned long long)monotonic_nanoseconds());
        emergency_remember_file(path.bytes); /* first, so that no signal finds it unknown */
        output->descriptor = open(path.bytes, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (output->descriptor >= 0) {
            output->temporary_path = path.bytes;
            return true;
        }
        number = errno;
        emergency_forget_file(path.bytes);
        buffer_free(&path);
    }
    return output_fail(output, number, error);
}

bool output_open(Output *output, const char *path, mode_t mode, bool may_replace, Error *error)
{
    *output =
        (Output){.descriptor = -1, .path = memory_copy_text(path), .may_replace = may_replace};
    if (is_standard_output(output)) {
        output->descriptor = file_open_scratch(error);
        return output->descriptor >= 0;
    }
    struct stat existing;
    if (stat(path, &existing) != 0)
        return open_temporary(output, mode, error);
    if (!S_ISREG(existing.st_mode))
        return FAIL(error, "%s: is not an ordinary file; name a file, or - for standard output",
                    path);
    if (!may_replace)
        return refuse_existing(output, error);
    char *target = realpath(path, NULL); /* replace what a link points to, not the link */
    if (target) {
        memory_free(output->path);
        output->path = target;
    }
    return open_temporary(output, mode & existing.st_mode, error);
}

static bool copy_to_standard_output(int descriptor)
{
    char bytes[COPY_BYTES];
    for (int64_t offset = 0;; offset += COPY_BYTES) {
        ssize_t count = file_read_at(descriptor, bytes, sizeof bytes, offset);
        if (count <= 0 || !file_write_all(STDOUT_FILENO, bytes, (size_t)count))
            return count == 0;
    }
}

bool output_finish(Output *output, Error *error)
{
    bool written = is_standard_output(output) ? copy_to_standard_output(output->descriptor)
                                              : fsync(output->descriptor) == 0;
    if (!written)
        return output_fail(output, errno, error);
    int closed = close(output->descriptor);
    output->descriptor = -1;
    return closed == 0 || output_fail(output, errno, error);
}

bool output_commit(Output *output, Error *error)
{
    if (is_standard_output(output))
        return true;
    if (!output->may_replace) {
        /* Unlike rename, link refuses a file that has appeared meanwhile. Not every file system has
         * it. */
        if (link(output->temporary_path, output->path) == 0)
            return true;
        if (errno == EEXIST)
            return refuse_existing(output, error);
    }
    return rename(output->temporary_path, output->path) == 0 || output_fail(output, errno, error);
}

void output_close(Output *output)
{
    if (output->path && output->descriptor >= 0)
        close(output->descriptor);
    if (output->temporary_path) {
        unlink(output->temporary_path);
        emergency_forget_file(output->temporary_path);
    }
    memory_free(output->temporary_path);
    memory_free(output->path);
    *output = (Output){0};
}
