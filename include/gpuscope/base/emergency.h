/* What must still happen when the program is stopped by a signal, a crash or lack of memory:
 * the terminal is restored and unfinished files are removed. Signal handlers read this state, so
 * it is the one part of the program that is global. */
#ifndef GPUSCOPE_BASE_EMERGENCY_H
#define GPUSCOPE_BASE_EMERGENCY_H

#include <stdnoreturn.h>
#include <termios.h>

/* Handles fatal signals by cleaning up, then dying of the same signal. */
void emergency_install(void);

/* `path` is unlinked in an emergency. It is borrowed until emergency_forget_file(). */
void emergency_remember_file(const char *path);
void emergency_forget_file(const char *path);

/* `modes` and the bytes of `reset` put the terminal on `descriptor` back. Both are copied. */
void emergency_remember_terminal(int descriptor, const struct termios *modes, const char *reset);
void emergency_forget_terminal(void);

noreturn void emergency_out_of_memory(void);
/* A failed assertion: a mistake in gpuscope, never in its input. Prints the two texts and aborts.
 */
noreturn void emergency_bug(const char *problem, const char *subject);

#endif
