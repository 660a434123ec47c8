/* The command line: the one layer that prints errors and chooses the exit status. */
#ifndef GPUSCOPE_CLI_CLI_H
#define GPUSCOPE_CLI_CLI_H

#include "gpuscope/recording/slice.h"
#include "gpuscope/views/view.h"
#include "gpuscope/views/writer.h"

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
    COMMAND_COMPLETION,
    COMMAND_COUNT
} CommandId;

typedef enum { COLOUR_AUTO, COLOUR_ALWAYS, COLOUR_NEVER } ColourChoice;

/* What the command line said. Texts are borrowed from it. */
typedef struct {
    CommandId command;
    ARRAY(const char *) paths;
    Range range, steps;
    const char *gpus, *filter, *views, *sort;
    CatalogOptions catalog;
    SliceOptions slice;
    int format, time_unit, by, colour, target; /* each the index of a choice */
    int64_t top, width, batch_size, jobs;
    int64_t fail_over; /* millionths of a percent, or -1 */
    bool is_ascii, has_no_mouse, expands, wants_help, wants_version;
} Arguments;

typedef struct {
    const char *name, *operands, *summary, *examples;
    ExitStatus (*run)(const Arguments *arguments);
} Command;

extern const Command commands[COMMAND_COUNT];

typedef enum {
    VALUE_NONE,
    VALUE_TEXT,
    VALUE_PATH,
    VALUE_TIME,
    VALUE_COUNT,
    VALUE_STEPS,
    VALUE_PERCENT,
    VALUE_CHOICE
} ValueType;

typedef struct {
    const char *name;
    char letter; /* or NUL */
    ValueType type;
    const char *placeholder;
    size_t offset;     /* of its field in Arguments */
    unsigned commands; /* a bit for each that takes it */
    const char *help;
    const char *(*choice)(
        size_t index); /* NULL past the last; for a text, what to offer in completion */
} Option;

extern const Option option_table[];
extern const size_t option_count;

/* Whatever the result, free the paths. */
bool arguments_parse(Arguments *arguments, int count, char **words, Error *error);
/* Adds an option's choices with `separator` between them. */
void option_add_choices(Buffer *out, const Option *option, const char *separator);

#endif
