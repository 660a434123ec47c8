/* Options may stand before or after files. Long names are never abbreviated, so that a new option
 * cannot break a script. */
#include "gpuscope/cli/cli.h"

#include "gpuscope/query/pattern.h"

enum { LARGEST_COUNT = 1 << 30 };

static bool store_choice(const Option *option, const char *value, int *field, Error *error)
{
    for (*field = 0; option->choice((size_t)*field); ++*field)
        if (strcmp(option->choice((size_t)*field), strcmp(value, "µs") == 0 ? "us" : value) == 0)
            return true;
    Buffer choices = {0};
    option_add_choices(&choices, option, ", ");
    error_set(error, "--%s takes one of %s, not \"%s\"", option->name, choices.bytes, value);
    buffer_free(&choices);
    return false;
}

static bool store_value(Arguments *arguments, const Option *option, const char *value, Error *error)
{
    void *field = (char *)arguments + option->offset;
    Text text = text_of(value);
    int64_t *number = field;
    switch (option->type) {
    case VALUE_NONE:
        *(bool *)field = true;
        return true;
    case VALUE_TIME:
        return parse_time(text, number) ||
               FAIL(error, "--%s takes a time such as 1.5 (seconds), 200ms or 30us, not \"%s\"",
                    option->name, value);
    case VALUE_COUNT:
        return (text.length && text_integer(text, number) == text.length && *number >= 0 &&
                *number <= LARGEST_COUNT) ||
               FAIL(error, "--%s takes a whole number, not \"%s\"", option->name, value);
    case VALUE_STEPS:
        return parse_number_range(text, field) ||
               FAIL(error, "--%s takes a number or a range such as 20-22, not \"%s\"", option->name,
                    value);
    case VALUE_PERCENT:
        text.length -= text_ends(text, "%");
        return (text.length && parse_decimal(text, 6, number) == text.length && *number >= 0) ||
               FAIL(error, "--%s takes a percentage such as 5, not \"%s\"", option->name, value);
    case VALUE_CHOICE:
        return store_choice(option, value, field, error);
    default:
        *(const char **)field = value;
        return *value || option->letter == 'f' || FAIL(error, "--%s needs a value", option->name);
    }
}

/* Finds the option a word names, and any value joined to it: --top=5 or -j4. */
static const Option *find_option(const char *word, const char **value)
{
    for (const Option *option = option_table; option < option_table + option_count; option++) {
        size_t length = strlen(option->name);
        bool is_long = word[1] == '-' && strncmp(word + 2, option->name, length) == 0 &&
                       (!word[2 + length] || word[2 + length] == '=');
        if (is_long)
            *value = word[2 + length] ? word + 3 + length : NULL;
        else if (word[1] == option->letter)
            *value = word[2] ? word + 2 + (word[2] == '=') : NULL;
        else
            continue;
        return option;
    }
    return NULL;
}

static void add_operand(Arguments *arguments, const char *word, bool may_be_command)
{
    for (CommandId command = COMMAND_INFO; command < COMMAND_COUNT && may_be_command &&
                                           !arguments->command && !arguments->paths.count;
         command++) {
        if (strcmp(word, commands[command].name) != 0)
            continue;
        arguments->command = command;
        return;
    }
    ARRAY_PUSH(arguments->paths, word);
}

static bool read_words(Arguments *arguments, int count, char **words, uint64_t *given, Error *error)
{
    bool takes_options = true;
    for (int i = 1; i < count; i++) {
        const char *word = words[i];
        if (takes_options && strcmp(word, "--") == 0) {
            takes_options = false;
            continue;
        }
        if (!takes_options || word[0] != '-' || !word[1]) {
            add_operand(arguments, word, takes_options);
            continue;
        }
        const char *value = NULL;
        const Option *option = find_option(word, &value);
        if (!option)
            return FAIL(error, "unknown option %s", word);
        if (option->type == VALUE_NONE && value)
            return FAIL(error, "--%s takes no value", option->name);
        if (option->type != VALUE_NONE && !value && i + 1 == count)
            return FAIL(error, "%s needs a value", word);
        if (!value)
            value = option->type == VALUE_NONE ? "" : words[++i];
        if (!store_value(arguments, option, value, error))
            return false;
        *given |= UINT64_C(1) << (option - option_table);
    }
    return true;
}

static bool check_pattern(const char *option, const char *source, Error *error)
{
    Pattern *pattern = source ? pattern_compile(text_of(source), PATTERN_AS_WRITTEN, error) : NULL;
    pattern_free(pattern);
    return !source || pattern ||
           FAIL(error, "%s, column %d: %.*s", option, error->column,
                (int)strcspn(error->message, ";"), error->message);
}

static bool check_gpus(const char *list, Error *error)
{
    Text item;
    Range numbers;
    for (Text rest = list ? text_of(list) : (Text){0}; text_split(&rest, ",", &item);)
        if (!parse_number_range(item, &numbers))
            return FAIL(error, "--gpu takes numbers such as 0,2-3, not \"%s\"", list);
    return true;
}

bool arguments_parse(Arguments *arguments, int count, char **words, Error *error)
{
    *arguments = (Arguments){.range = ALL_TIME, .steps = NO_TIME, .top = -1, .fail_over = -1};
    uint64_t given = 0;
    if (!read_words(arguments, count, words, &given, error))
        return false;
    for (size_t i = 0; i < option_count && !arguments->wants_help; i++) {
        if (!(given >> i & 1) || (option_table[i].commands >> arguments->command & 1))
            continue;
        return FAIL(error, "--%s is an option of `gpuscope %s`", option_table[i].name,
                    option_table[i].commands & 1 && option_table[i].commands < 2
                        ? "FILE"
                        : commands[__builtin_ctz(option_table[i].commands & ~1U)].name);
    }
    if (range_is_empty(arguments->range))
        return FAIL(error, "the range ends (%s) before it starts (%s)",
                    format_time_argument(arguments->range.end).text,
                    format_time_argument(arguments->range.start).text);
    arguments->slice.as_chrome = arguments->target;
    return check_gpus(arguments->gpus, error) &&
           check_pattern("--comm", arguments->catalog.comm_pattern, error) &&
           check_pattern("--step-name", arguments->catalog.step_pattern, error);
}
