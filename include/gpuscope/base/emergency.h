/* What must still happen when the program is stopped by a signal, a crash or lack of memory:
 * the terminal is restored and unfinished files are removed. Signal handlers read this state, so
 * it is global. */
#ifndef GPUSCOPE_BASE_EMERGENCY_H
#define GPUSCOPE_BASE_EMERGENCY_H

#include <stdbool.h>
#include <stdnoreturn.h>
#include <termios.h>

#define OWN_PROGRAM "/proc/self/exe"

/* Handles fatal signals by cleaning up, then dying of the same signal. It borrows the words of the
 * command line. */
void emergency_install(int count, char **words);
/* For a forked process, which has nothing of its parent's to clean up. */
void emergency_forget_all(void);

/* `path` is unlinked in an emergency. It is borrowed until emergency_forget_file(). */
void emergency_remember_file(const char *path);
void emergency_forget_file(const char *path);

/* `modes` and the bytes of `reset` put the terminal on `descriptor` back. Both are copied. */
void emergency_remember_terminal(int descriptor, const struct termios *modes, const char *reset);
void emergency_forget_terminal(void);

noreturn void emergency_out_of_memory(void);
/* Starts the program again without its cache, or else ends it with a message. */
noreturn void emergency_damaged_cache(bool may_restart);
/* A failed assertion: a mistake in gpuscope, never in its input. Prints the two texts and aborts.
 */
noreturn void emergency_bug(const char *problem, const char *subject);

#endif
