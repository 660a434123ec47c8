/* Asks terminfo for colours, and hands ncurses a built-in description through $TERMINFO. */
#include "gpuscope/ui/terminfo.h"

#include <curses.h>
#include <stdlib.h>
#include <term.h>
#include <unistd.h>

enum { BASIC_COLOURS = 8, BRIGHT_COLOURS = 16, INDEXED_COLOURS = 256 };

/* What `tic -Q1` makes of gpuscope-xterm.ti. */
static const char compiled_description[] =
#include "gpuscope-xterm.inc"
    ;

int terminfo_usable_colours(int colours)
{
    if (colours < BASIC_COLOURS)
        return 0;
    if (colours == INDEXED_COLOURS)
        return INDEXED_COLOURS;
    /* Beyond 256, only the first eight numbers are colours, and the rest are RGB values. */
    return colours >= BRIGHT_COLOURS && colours < INDEXED_COLOURS ? BRIGHT_COLOURS : BASIC_COLOURS;
}

int terminfo_colours(void)
{
    const char *name = getenv("TERM");
    int status = 0;
    if (!name || !*name)
        return 0;
    if (setupterm(name, STDOUT_FILENO, &status) != OK)
        return INDEXED_COLOURS;
    int colours = tigetnum("colors");
    del_curterm(cur_term);
    return terminfo_usable_colours(colours);
}

void terminfo_use_built_in(void)
{
    setenv("TERMINFO", compiled_description, 1);
}
