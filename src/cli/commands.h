/* What the commands share: opening their files, selecting, and reporting. */
#ifndef GPUSCOPE_CLI_COMMANDS_H
#define GPUSCOPE_CLI_COMMANDS_H

#include "gpuscope/analysis/prediction.h"
#include "gpuscope/cli/cli.h"
#include "gpuscope/recording/run.h"
#include "gpuscope/views/registry.h"

ExitStatus run_browse(const Arguments *arguments);
ExitStatus run_info(const Arguments *arguments);
ExitStatus run_summary(const Arguments *arguments);
ExitStatus run_events(const Arguments *arguments);
ExitStatus run_timeline(const Arguments *arguments);
ExitStatus run_slice(const Arguments *arguments);
ExitStatus run_diff(const Arguments *arguments);
ExitStatus run_query(const Arguments *arguments);
ExitStatus run_digest(const Arguments *arguments);
ExitStatus run_completion(const Arguments *arguments);
void add_help(Buffer *out, CommandId id);
void add_version(Buffer *out);

/* Open files and the selection from them. It must not move. */
typedef struct {
    OpenRun run;
    Buffer filter;          /* with --gpu as one of its terms */
    Prediction *prediction; /* NULL without --what-if; else the run's subset is of it */
    const Recording *shown; /* the recording, or the prediction's */
    Selection selection;
} Opened;

/* For all the files and the selection options. Its filter is written to `filter`. */
RunRequest run_request_for(const Arguments *arguments, Demand demand, Buffer *filter);
/* Prints warnings, and any error. Whatever the result, end with close_files(). */
bool open_files(Opened *opened, const Arguments *arguments, Demand demand);
/* The same for one of the paths. */
bool open_path(Opened *opened, const Arguments *arguments, size_t index, Demand demand);
void close_files(Opened *opened);

/* Runs `work`. If it takes a while, a terminal on standard error gets a progress line. */
void run_with_progress(void (*work)(void *context, Progress *progress), void *context);

/* By --color and $NO_COLOR. */
bool wants_colour(const Arguments *arguments);
WriteOptions write_options_for(const Arguments *arguments);
/* Empties the buffer to standard output. Prints the error if that fails. */
bool print_buffer(Buffer *out);
/* The same as the last thing a command does; it frees the buffer. */
ExitStatus finish_output(Buffer *out);
void print_note(const char *format, ...) PRINTF_LIKE(1);
/* With a mark under the error's place in the line, which must be safe for a terminal. */
void print_typing_error(const char *what, const char *line, const Error *error);
ExitStatus print_usage_error(CommandId command, const char *format, ...) PRINTF_LIKE(2);

/* Adds the timed views that a list names. Prints any error. */
bool parse_views(const Arguments *arguments, const char *list, ViewList *views);
/* Prints the error if the format cannot hold this many tables. */
bool check_table_count(const Arguments *arguments, size_t count);
#define ALL_VIEWS "all"
/* Whether it is a plain `summary`, which has a few rows of a few views. */
bool is_brief_summary(const Arguments *arguments);
/* Sorts and limits a table, and chooses its columns. */
void arrange_table(const Arguments *arguments, const View *view, Table *table);
/* Arranges and adds one table of several, with its heading in the formats that have one. */
void add_table(Buffer *out, const Arguments *arguments, const View *view, Table *table,
               bool is_first);
/* Ends a list of tables. */
void add_tables_end(Buffer *out, const Arguments *arguments, bool has_any);
/* False, with the error printed, if --sort or one of --columns fits none of the tables. */
bool sort_tables(const Arguments *arguments, Table *tables, size_t count);

#endif
