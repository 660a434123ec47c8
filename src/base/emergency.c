/* Signal handlers and the clean-up that they run. */
#include "gpuscope/base/emergency.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpuscope/base/arithmetic.h"

enum { MOST_FILES = 4096 };

static _Atomic(const char *) unfinished_files[MOST_FILES];
static atomic_int terminal_descriptor = -1;
static struct termios terminal_modes;
static char terminal_reset[256];
static char **words_without_cache;

static void write_text(int descriptor, const char *text)
{
    ssize_t written = write(descriptor, text, strlen(text));
    (void)written; /* nothing more can be done */
}

static void clean_up(void)
{
    for (size_t i = 0; i < MOST_FILES; i++) {
        const char *path = unfinished_files[i];
        if (path)
            unlink(path);
    }
    int descriptor = atomic_exchange(&terminal_descriptor, -1);
    if (descriptor >= 0) {
        write_text(STDOUT_FILENO, terminal_reset);
        tcsetattr(descriptor, TCSANOW, &terminal_modes);
    }
}

static void on_fatal_signal(int number)
{
    clean_up();
    raise(number); /* SA_RESETHAND has put the default action back */
}

/* Whether a signal can be caught, and ends the program if it is not. */
static bool is_fatal(int number)
{
    static const int others[] = {SIGKILL, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU,
                                 SIGCONT, SIGCHLD, SIGURG,  SIGWINCH};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (number == others[i])
            return false;
    return true;
}

static void remember_words(int count, char **words)
{
    words_without_cache = calloc((size_t)count + 2, sizeof *words);
    for (int i = 0; i < count && words_without_cache; i++)
        words_without_cache[i + (i > 0)] = words[i];
    if (words_without_cache)
        words_without_cache[1] = (char *)"--no-cache";
}

void emergency_install(int count, char **words)
{
    remember_words(count, words);
    signal(SIGXFSZ, SIG_IGN); /* a size limit then fails the write, which is reported */
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = (int)SA_RESETHAND};
    for (int number = 1; number < NSIG; number++) {
        /* What is ignored stays so, as under nohup. */
        struct sigaction inherited;
        if (is_fatal(number) && sigaction(number, NULL, &inherited) == 0 &&
            inherited.sa_handler != SIG_IGN)
            sigaction(number, &action, NULL);
    }
}

void emergency_forget_all(void)
{
    for (size_t i = 0; i < MOST_FILES; i++)
        unfinished_files[i] = NULL;
    terminal_descriptor = -1;
    words_without_cache = NULL;
}

static void replace_file(const char *old_path, const char *new_path)
{
    for (size_t i = 0; i < MOST_FILES; i++) {
        const char *expected = old_path;
        if (atomic_compare_exchange_strong(&unfinished_files[i], &expected, new_path))
            return;
    }
}

void emergency_remember_file(const char *path)
{
    replace_file(NULL, path);
}

void emergency_forget_file(const char *path)
{
    replace_file(path, NULL);
}

void emergency_remember_terminal(int descriptor, const struct termios *modes, const char *reset)
{
    terminal_modes = *modes;
    snprintf(terminal_reset, sizeof terminal_reset, "%s", reset);
    terminal_descriptor = descriptor;
}

void emergency_forget_terminal(void)
{
    terminal_descriptor = -1;
}

void emergency_out_of_memory(void)
{
    clean_up();
    write_text(STDERR_FILENO,
               "gpuscope: out of memory; set TMPDIR to a disk with room, or load less with -s and "
               "-e, or with --no-api\n");
    _exit(1);
}

void emergency_damaged_cache(bool may_restart)
{
    clean_up();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (may_restart && words_without_cache)
        execv(OWN_PROGRAM, words_without_cache);
    write_text(STDERR_FILENO, "gpuscope: its cache was damaged while in use; run it again\n");
    _exit(1);
}

void emergency_bug(const char *problem, const char *subject)
{
    clean_up();
    const char *const parts[] = {"gpuscope: internal error: ", problem, ": ", subject, "\n"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        write_text(STDERR_FILENO, parts[i]);
    abort();
}
