/* The clipboard of the user's own machine. */
#ifndef GPUSCOPE_UI_CLIPBOARD_H
#define GPUSCOPE_UI_CLIPBOARD_H

/* Sends the text there, and returns a sentence on how far it got. */
const char *clipboard_copy(const char *text);

#endif
