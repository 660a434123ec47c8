/* Linked into a copy of the program with --wrap=write. $FAULT says what happens at the third write
 * to a file: "full" for a full disk, or the number of a signal. */
#include <errno.h>
#include <signal.h>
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
/* NOLINTEND(bugprone-reserved-identifier) */
