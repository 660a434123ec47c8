/* What terminfo says about the terminal, for the browser and for commands that print in colour. */
#ifndef GPUSCOPE_UI_TERMINFO_H
#define GPUSCOPE_UI_TERMINFO_H

/* How many colours gpuscope uses on a terminal that has this many: 0, 8, 16 or 256. */
int terminfo_usable_colours(int colours);
/* The same for the terminal that $TERM names. One that is not known is taken for an xterm. */
int terminfo_colours(void);

#define BUILT_IN_TERMINAL "gpuscope-xterm"

/* Makes curses find BUILT_IN_TERMINAL, and no other. */
void terminfo_use_built_in(void);

#endif
