/* A terminal description in the compiled format of term(5), handed to ncurses through $TERMINFO. */
#include "terminal.h"

#include <curses.h>
#include <term.h>

enum { MAGIC = 0432, FLAG_COUNT = 30, NUMBER_COUNT = 15, STRING_COUNT = 361, ABSENT = 0xFFFF };

static const char entry_name[] =
    "gpuscope-xterm"; /* with its NUL, of odd length: one byte pads the flags */

static const char *const capabilities[][2] = {
    {"am", ""},
    {"xenl", ""},
    {"msgr", ""},
    {"cols", "80"},
    {"lines", "24"},
    {"colors", "256"},
    {"pairs", "256"},
    {"cr", "\r"},
    {"clear", "\033[H\033[2J"},
    {"el", "\033[K"},
    {"ed", "\033[J"},
    {"cup", "\033[%i%p1%d;%p2%dH"},
    {"home", "\033[H"},
    {"cud1", "\n"},
    {"cub1", "\b"},
    {"cuu1", "\033[A"},
    {"cuf", "\033[%p1%dC"},
    {"civis", "\033[?25l"},
    {"cnorm", "\033[?25h"},
    {"smcup", "\033[?1049h"},
    {"rmcup", "\033[?1049l"},
    {"smam", "\033[?7h"},
    {"rmam", "\033[?7l"},
    {"bold", "\033[1m"},
    {"dim", "\033[2m"},
    {"rev", "\033[7m"},
    {"smul", "\033[4m"},
    {"sgr0", "\033[m"},
    {"op", "\033[39;49m"},
    {"setaf", "\033[38;5;%p1%dm"},
    {"setab", "\033[48;5;%p1%dm"},
    {"kmous", "\033[<"},
    {"kcbt", "\033[Z"},
    {"kdch1", "\033[3~"},
    {"kpp", "\033[5~"},
    {"knp", "\033[6~"},
};

static const char *value_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        if (strcmp(capabilities[i][0], name) == 0)
            return capabilities[i][1];
    return NULL;
}

static void add_word(Buffer *hex, size_t value)
{
    buffer_printf(hex, "%02zx%02zx", value & 0xFF, value >> 8);
}

static void add_bytes(Buffer *hex, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        buffer_printf(hex, "%02x", (unsigned char)bytes[i]);
}

void terminfo_use_built_in(void)
{
    Buffer offsets = {0};
    Buffer strings = {0};
    for (size_t i = 0; i < STRING_COUNT; i++) {
        const char *value = value_of(strnames[i]);
        add_word(&offsets, value ? strings.length : ABSENT);
        if (value)
            buffer_add_bytes(&strings, value, strlen(value) + 1);
    }
    Buffer hex = {0};
    buffer_add(&hex, "hex:");
    const size_t header[] = {MAGIC,        sizeof entry_name, FLAG_COUNT,
                             NUMBER_COUNT, STRING_COUNT,      strings.length};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        add_word(&hex, header[i]);
    add_bytes(&hex, entry_name, sizeof entry_name);
    for (size_t i = 0; i <= FLAG_COUNT; i++)
        buffer_add(&hex, i < FLAG_COUNT && value_of(boolnames[i]) ? "01" : "00");
    for (size_t i = 0; i < NUMBER_COUNT; i++)
        add_word(&hex, value_of(numnames[i]) ? strtoul(value_of(numnames[i]), NULL, 10) : ABSENT);
    buffer_add(&hex, offsets.bytes);
    add_bytes(&hex, strings.bytes, strings.length);
    setenv("TERMINFO", hex.bytes, 1);
    buffer_free(&hex);
    buffer_free(&strings);
    buffer_free(&offsets);
}
