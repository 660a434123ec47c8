/* Completion scripts, made from the tables of commands and options. */
#include "commands.h"

static void add_command_names(Buffer *out, CommandSet set, const char *separator)
{
    size_t before = out->length;
    for (CommandId command = COMMAND_INFO; command < COMMAND_COUNT; command++)
        if (set & COMMAND_BIT(command))
            buffer_printf(out, "%s%s", out->length > before ? separator : "",
                          commands[command].name);
}

/* Help texts go inside the shells' quotes and brackets. */
static void add_description(Buffer *out, const char *help)
{
    for (; *help && *help != ':'; help++)
        if (!strchr("'[]", *help))
            buffer_add_char(out, *help);
}

static void add_bash(Buffer *out)
{
    buffer_add(out, "_gpuscope() {\n    local current=${COMP_WORDS[COMP_CWORD]} words=\n    case "
                    "${COMP_WORDS[COMP_CWORD-1]} in\n    completion) words='bash zsh fish' ;;\n");
    for (const Option *option = option_table; option < option_table + option_count; option++) {
        if (!option->choice)
            continue;
        buffer_printf(out, "    --%s) words='", option->name);
        option_add_choices(out, option, " ");
        buffer_add(out, "' ;;\n");
    }
    buffer_add(out,
               "    esac\n    if [[ $current == -* ]]; then\n        case ${COMP_WORDS[1]} in\n");
    for (CommandId command = COMMAND_COUNT; command-- > 0;) {
        buffer_printf(out, "        %s) words='", command ? commands[command].name : "*");
        for (const Option *option = option_table; option < option_table + option_count; option++)
            if (option_is_for(option, command))
                buffer_printf(out, " --%s", option->name);
        buffer_add(out, "' ;;\n");
    }
    buffer_add(out, "        esac\n    elif ((COMP_CWORD == 1)); then\n        words='");
    add_command_names(out, ALL_COMMANDS, " ");
    buffer_add(out,
               "'\n    fi\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
               "    if ((COMP_CWORD == 1)) && [[ $current != -* ]]; then\n        compopt -o "
               "filenames 2>/dev/null\n"
               "        mapfile -t -O \"${#COMPREPLY[@]}\" COMPREPLY < <(compgen -f -- "
               "\"$current\")\n    fi\n}\ncomplete -o default -F _gpuscope gpuscope\n");
}

static void add_zsh_options(Buffer *out, CommandId command)
{
    for (const Option *option = option_table; option < option_table + option_count; option++) {
        if (!option_is_for(option, command))
            continue;
        buffer_printf(out, " \\\n        '--%s%s[", option->name, option->type ? "=" : "");
        add_description(out, option->help);
        buffer_printf(out, "]%s%s", option->type ? ":value:" : "",
                      option->type == OPTION_PATH ? "_files" : "");
        buffer_add(out, option->choice ? "(" : "");
        if (option->choice)
            option_add_choices(out, option, " ");
        buffer_add(out, option->choice ? ")'" : "'");
    }
}

static void add_zsh(Buffer *out)
{
    buffer_add(out, "#compdef gpuscope\ncase $words[2] in\n");
    for (CommandId command = COMMAND_COUNT; command-- > 0;) {
        buffer_printf(out, "%s)\n    _arguments", command ? commands[command].name : "*");
        add_zsh_options(out, command);
        buffer_printf(out, " \\\n        '1: :{_alternative \"commands:command:(");
        add_command_names(out, ALL_COMMANDS, " ");
        buffer_printf(out, ")\" files:file:_files}' '*: :%s' ;;\n",
                      command == COMMAND_COMPLETION ? "(bash zsh fish)" : "_files");
    }
    buffer_add(out, "esac\n");
}

static void add_fish(Buffer *out)
{
    for (CommandId command = COMMAND_INFO; command < COMMAND_COUNT; command++) {
        buffer_printf(out, "complete -c gpuscope -n __fish_use_subcommand -a %s -d '",
                      commands[command].name);
        add_description(out, commands[command].summary);
        buffer_add(out, "'\n");
    }
    buffer_add(
        out,
        "complete -c gpuscope -n '__fish_seen_subcommand_from completion' -x -a 'bash zsh fish'\n");
    for (const Option *option = option_table; option < option_table + option_count; option++) {
        buffer_add(out, "complete -c gpuscope");
        if (!option_is_for(option, COMMAND_BROWSE)) {
            buffer_add(out, " -n '__fish_seen_subcommand_from ");
            add_command_names(out, option->commands, " ");
            buffer_add(out, "'");
        }
        if (option->letter)
            buffer_printf(out, " -s %c", option->letter);
        buffer_printf(out, " -l %s%s", option->name, option->type == OPTION_PATH ? " -r" : "");
        buffer_add(out, option->type && option->type != OPTION_PATH ? " -x -a '" : "");
        if (option->choice)
            option_add_choices(out, option, " ");
        buffer_add(out, option->type && option->type != OPTION_PATH ? "' -d '" : " -d '");
        add_description(out, option->help);
        buffer_add(out, "'\n");
    }
}

ExitStatus run_completion(const Arguments *arguments)
{
    static const struct {
        const char *name;
        void (*add)(Buffer *out);
    } shells[] = {{"bash", add_bash}, {"zsh", add_zsh}, {"fish", add_fish}};
    Buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(shells); i++)
        if (arguments->paths.count == 1 && strcmp(arguments->paths.items[0], shells[i].name) == 0)
            shells[i].add(&out);
    return out.length ? finish_output(&out)
                      : print_usage_error(arguments->command, "expected bash, zsh or fish");
}
