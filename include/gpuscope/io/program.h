/* Runs another program, with no input or output. */
#ifndef GPUSCOPE_IO_PROGRAM_H
#define GPUSCOPE_IO_PROGRAM_H

#include "gpuscope/base/parallel.h"

enum { PROGRAM_NOT_FOUND = 127 };

/* `words` ends in NULL, and the first is looked for on the PATH. Returns its exit status, or -1 if
 * it did not exit. It is killed if the progress is cancelled. */
int program_run(char *const *words, const Progress *progress);

#endif
