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

static bool is_common(const Option *option)
{
    return (option->commands | 1U << COMMAND_COMPLETION) == (1U << COMMAND_COUNT) - 1;
}

/* The selection comes first in the table. The other options that every command has get one line. */
static void add_options(Buffer *out, CommandId command)
{
    const Option *option = option_table;
    for (; is_common(option); option++)
        if (command != COMMAND_COMPLETION)
            add_option(out, option);
    Buffer others = {0};
    for (; option < option_table + option_count; option++) {
        if (!(option->commands >> command & 1) || option->commands == ~0U)
            continue;
        bool is_central =
            !command || (command == COMMAND_SLICE && strcmp(option->name, "no-api") == 0);
        if (command ? !is_common(option) || is_central : false)
            add_option(out, option);
        else
            buffer_printf(&others, " --%s", option->name);
    }
    for (const char *rest = buffer_text(&others); *rest; rest += text_wrap(rest, LINE_WIDTH - 8))
        buffer_printf(out, "%s%.*s\n", rest == others.bytes ? "  Also:" : "       ",
                      (int)text_wrap(rest, LINE_WIDTH - 8), rest);
    buffer_free(&others);
}

void add_help(Buffer *out, CommandId id)
{
    const Command *command = &commands[id];
    if (id == COMMAND_BROWSE)
        buffer_add(out, "Usage: gpuscope [COMMAND] [OPTIONS] FILE...\nView and slice GPU profiler "
                        "traces. See gpuscope(1), or COMMAND --help.\n");
    else
        buffer_printf(out, "Usage: gpuscope %s %s%s\n%c%s. See gpuscope(1).\n", command->name,
                      id == COMMAND_COMPLETION ? "" : "[OPTIONS] ", command->operands,
                      command->summary[0] - 'a' + 'A', command->summary + 1);
    for (size_t i = 0; i < COMMAND_COUNT && id == COMMAND_BROWSE; i++)
        buffer_printf(out, "  %-12s%s\n", i ? commands[i].name : "(none)", commands[i].summary);
    buffer_add(out, id == COMMAND_COMPLETION ? "" : "Options:\n");
    add_options(out, id);
    if (id == COMMAND_SUMMARY) {
        buffer_add(out, "Views:");
        for (size_t i = 0; view_at(i, false); i++)
            buffer_printf(out, "%s %s", i == 8 ? "\n      " : "", view_at(i, false)->name);
        buffer_add(out, "\n");
    }
    buffer_add(out, "Examples:\n");
    Text line;
    for (Text rest = text_of(command->examples); text_split(&rest, "\n", &line);)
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
