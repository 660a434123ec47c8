/* The command line: the one layer that prints errors and chooses the exit status. */
#ifndef GPUSCOPE_CLI_CLI_H
#define GPUSCOPE_CLI_CLI_H

#include "gpuscope/recording/slice.h"
#include "gpuscope/render/table_text.h"
#include "gpuscope/views/view.h"

typedef enum { STATUS_DONE, STATUS_FAILED, STATUS_USAGE, STATUS_REGRESSED } ExitStatus;

ExitStatus cli_main(int count, char **words);

typedef enum {
    COMMAND_BROWSE,
    COMMAND_INFO,
    COMMAND_SUMMARY,
    COMMAND_EVENTS,
    COMMAND_TIMELINE,
    COMMAND_SLICE,
    COMMAND_TRUNCATE,
    COMMAND_DIFF,
    COMMAND_QUERY,
    COMMAND_DIGEST,
    COMMAND_COMPLETION,
    COMMAND_COUNT
} CommandId;

/* A bit for each command. */
typedef unsigned CommandSet;

#define COMMAND_BIT(id) (1U << (id))
#define ALL_COMMANDS (COMMAND_BIT(COMMAND_COUNT) - 1)
/* Those that read traces. */
#define READING_COMMANDS (ALL_COMMANDS & ~COMMAND_BIT(COMMAND_COMPLETION))
/* Those that can take a part of one. */
#define SELECTING_COMMANDS (READING_COMMANDS & ~COMMAND_BIT(COMMAND_DIGEST))

typedef enum { COLOUR_AUTO, COLOUR_ALWAYS, COLOUR_NEVER } ColourChoice;

enum { NOT_GIVEN = -1, PERCENT_DECIMALS = 6, MILLIONTHS = 1000000 };

typedef ARRAY(const char *) Words;

/* What the command line said. Texts are borrowed from it. */
typedef struct {
    CommandId command;
    Words paths, what_ifs; /* the latter also get --on-gpu and --batch, as changes */
    Range range, steps;
    const char *gpus, *filter, *views, *sort, *columns, *sql, *capture, *on_gpu, *batch, *against;
    const char *parts[2]; /* of a diff: what it takes of the run before, and of that after */
    CatalogOptions catalog;
    SliceOptions slice;
    int format, time_unit, by, colour, target; /* each the index of a choice */
    int64_t top;                               /* or NOT_GIVEN */
    ViewSettings settings;
    int64_t width, jobs; /* 0 if not given */
    int64_t fail_over;   /* in millionths of a percent, or NOT_GIVEN */
    bool fails_if_any, is_local, is_ascii, has_no_mouse, has_no_cache, expands, wants_help,
        wants_version;
} Arguments;

typedef struct {
    const char *name, *operands, *summary, *examples;

} Command;

extern const Command commands[COMMAND_COUNT];

typedef enum {
    OPTION_NONE,
    OPTION_TEXT,
    OPTION_TEXTS, /* it may be repeated */
    OPTION_PATH,
    OPTION_TIME,
    OPTION_COUNT,
    OPTION_STEPS,
    OPTION_PERCENT,
    OPTION_RATE,
    OPTION_CHOICE
} OptionType;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered for the rows that fill it. */
typedef struct {
    const char *name;
    char letter; /* or NUL */
    OptionType type;
    const char *placeholder;
    size_t offset;       /* of its field in Arguments */
    CommandSet commands; /* that take it */
    const char *help;
    /* NULL past the last. For a text, these are what completion offers. */
    const char *(*choice)(size_t index);
    bool is_rare; /* --help only names it, to fit a screen */
} Option;

extern const Option option_table[];
extern const size_t option_count;

static inline bool option_is_for(const Option *option, CommandId command)
{
    return option->commands & COMMAND_BIT(command);
}

/* Whatever the result, free the paths and the what-ifs. */
bool arguments_parse(Arguments *arguments, int count, char **words, Error *error);
/* Adds an option's choices with `separator` between them. */
void option_add_choices(Buffer *out, const Option *option, const char *separator);

#endif
