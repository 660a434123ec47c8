/* Linked into a copy of the program with --wrap. $FAULT says what happens at the third write
 * to a file: "full" for a full disk, or the number of a signal. After $HOLD_AFTER bytes, reading
 * waits for as long as a file named "hold" exists. */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
ssize_t __real_write(int descriptor, const void *bytes, size_t size);
ssize_t __wrap_write(int descriptor, const void *bytes, size_t size);

ssize_t __wrap_write(int descriptor, const void *bytes, size_t size)
{
    static _Atomic int writes;
    const char *fault = getenv("FAULT");
    if (!fault || descriptor <= STDERR_FILENO || ++writes < 3)
        return __real_write(descriptor, bytes, size);
    if (strcmp(fault, "full") == 0) {
        errno = ENOSPC;
        return -1;
    }
    kill(getpid(), (int)strtol(fault, NULL, 10));
    for (;;)
        pause();
}

ssize_t __real_pread64(int descriptor, void *bytes, size_t size, off_t offset);
ssize_t __wrap_pread64(int descriptor, void *bytes, size_t size, off_t offset);

ssize_t __wrap_pread64(int descriptor, void *bytes, size_t size, off_t offset)
{
    static _Atomic size_t total;
    const char *limit = getenv("HOLD_AFTER");
    size_t before = atomic_fetch_add(&total, size);
    if (limit && before > strtoul(limit, NULL, 10))
        while (access("hold", F_OK) == 0)
            usleep(1000);
    return __real_pread64(descriptor, bytes, size, offset);
}
/* NOLINTEND(bugprone-reserved-identifier) */
