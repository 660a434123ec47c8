/* Starts a program and waits for it. */
#include "gpuscope/io/program.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 5 };

int program_run(char *const *words, const Progress *progress)
{
    posix_spawn_file_actions_t silence;
    posix_spawn_file_actions_init(&silence);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        posix_spawn_file_actions_addopen(&silence, descriptor, "/dev/null", O_RDWR, 0);
    sigset_t no_signals;
    sigemptyset(&no_signals);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &no_signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    int failure = posix_spawnp(&child, words[0], &silence, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&silence);
    if (failure)
        return PROGRAM_NOT_FOUND;
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (progress_cancelled(progress))
            kill(child, SIGKILL);
        poll(NULL, 0, POLL_MILLISECONDS);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
