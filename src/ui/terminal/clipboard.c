/* Copies through the terminal with OSC 52, or through tmux, which by default ignores that from
 * programs. */
#include "gpuscope/base/escape.h"
#include "gpuscope/io/file.h"
#include "gpuscope/io/program.h"
#include "terminal.h"

#include <stdlib.h>
#include <unistd.h>

/* tmux takes commands of about 16 KiB at most. */
enum { LONGEST_COPY = 8 << 10 };

static bool copy_through_tmux(Text text)
{
    AUTO(buffer_free) Buffer word = {0};
    buffer_add_text(&word, text);
    /* A semicolon at the end of a word would end tmux's command. */
    if (text_ends(text, ";")) {
        buffer_truncate(&word, word.length - 1);
        buffer_add(&word, "\\;");
    }
    char *words[] = {"tmux", "set-buffer", "-w", "--", word.bytes, NULL};
    int status = program_run(words, NULL);
    return status == 0;
}

const char *clipboard_copy(const char *text)
{
    Text copied = {text, MIN(strlen(text), LONGEST_COPY)};
    if (getenv("TMUX") && copy_through_tmux(copied))
        return "Copied to tmux's buffer, and to the clipboard if your terminal allows that.";
    AUTO(buffer_free) Buffer sequence = {0};
    buffer_add(&sequence, "\033]52;c;");
    escape_to_base64(&sequence, copied);
    buffer_add(&sequence, "\a");
    file_write_all(STDOUT_FILENO, sequence.bytes, sequence.length);
    return getenv("TMUX") ? "tmux passes it on only after: tmux set -g set-clipboard on"
                          : "Copied, if your terminal allows that (OSC 52).";
}
