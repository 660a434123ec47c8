/* --help and --version, made from the tables of commands, options and views. */
#include <ctype.h>

#include "commands.h"
#include "gpuscope/base/versions.h"

enum { HELP_COLUMN = 26, LINE_WIDTH = 79 };

static void add_option(Buffer *out, const Option *option)
{
    ShortText letter = option->letter ? format_text("-%c, ", option->letter) : format_text("    ");
    ShortText usage = format_text("  %s--%s %s", letter.text, option->name,
                                  option->placeholder ? option->placeholder : "");
    buffer_printf(out, "%-*s%s\n", HELP_COLUMN, usage.text, option->help);
}

/* Wraps words that each have a space before them, and indents the later lines as far as the label.
 */
static void add_wrapped(Buffer *out, const char *label, const char *words)
{
    int indent = (int)strlen(label);
    for (const char *rest = words; *rest; label = "") {
        size_t length = text_wrap(rest, LINE_WIDTH - 1 - indent);
        buffer_printf(out, "%*s%.*s\n", indent, label, (int)length, rest);
        rest += length;
    }
}

/* Whether a command's help has a line for this option, and does not just name it. */
static bool is_explained(const Option *option, CommandId command)
{
    if (command == COMMAND_BROWSE || option->is_rare)
        return false;
    if (command == COMMAND_DIGEST)
        return option->commands == COMMAND_BIT(COMMAND_DIGEST);
    bool is_central = command == COMMAND_SLICE && strcmp(option->name, "no-api") == 0;
    return is_central || (option->commands & SELECTING_COMMANDS) != SELECTING_COMMANDS;
}

static void add_options(Buffer *out, CommandId command)
{
    /* The table starts with the options that select, which are always explained. */
    const Option *option = option_table;
    for (; option->commands == SELECTING_COMMANDS; option++)
        if (option_is_for(option, command))
            add_option(out, option);
    AUTO(buffer_free) Buffer others = {0};
    for (; option < option_table + option_count; option++) {
        if (!option_is_for(option, command) || option->commands == ALL_COMMANDS)
            continue;
        if (is_explained(option, command))
            add_option(out, option);
        else
            buffer_printf(&others, " --%s", option->name);
    }
    add_wrapped(out, "  Also:", buffer_text(&others));
}

static void add_commands(Buffer *out)
{
    buffer_add(out, "Usage: gpuscope [COMMAND] [OPTIONS] FILE...\n");
    buffer_add(out, "View and slice GPU profiler traces. See gpuscope(1), or COMMAND --help.\n");
    for (CommandId id = 0; id < COMMAND_COUNT; id++)
        buffer_printf(out, "  %-12s%s\n", id == COMMAND_BROWSE ? "(none)" : commands[id].name,
                      commands[id].summary);
}

static void add_usage(Buffer *out, CommandId id)
{
    const Command *command = &commands[id];
    buffer_printf(out, "Usage: gpuscope %s %s%s\n", command->name,
                  id == COMMAND_COMPLETION ? "" : "[OPTIONS] ", command->operands);
    buffer_printf(out, "%c%s. See gpuscope(1).\n", toupper(command->summary[0]),
                  command->summary + 1);
}

static void add_views(Buffer *out)
{
    AUTO(buffer_free) Buffer names = {0};
    for (size_t i = 0; i < timed_views.count; i++)
        buffer_printf(&names, " %s", views_at(&timed_views, i)->name);
    add_wrapped(out, "Views:", names.bytes);
}

void add_help(Buffer *out, CommandId id)
{
    if (id == COMMAND_BROWSE)
        add_commands(out);
    else
        add_usage(out, id);
    if (id != COMMAND_COMPLETION) {
        buffer_add(out, "Options:\n");
        add_options(out, id);
    }
    if (id == COMMAND_SUMMARY)
        add_views(out);
    buffer_add(out, "Examples:\n");
    Text line;
    for (Text rest = text_of(commands[id].examples); text_split(&rest, "\n", &line);)
        buffer_printf(out, "  %.*s\n", (int)line.length, line.bytes);
}

void add_version(Buffer *out)
{
    buffer_add(out, "gpuscope " GPUSCOPE_VERSION "\n");
    add_curses_version(out);
    add_sqlite_version(out);
    add_codec_library_versions(out);
    add_pattern_library_version(out);
    add_demangler_name(out);
}
