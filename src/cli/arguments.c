/* Reads the command line. Options may stand before or after files. Long names are never
 * abbreviated, so that a new option cannot break a script. */
#include "gpuscope/cli/cli.h"

#include "gpuscope/meaning/pattern.h"

enum { LARGEST_COUNT = 1 << 30 };
/* No GPU is slower, so a smaller number has lost its prefix. */
enum { LEAST_RATE = 1000000 };

static bool store_choice(const Option *option, const char *value, int *field, Error *error)
{
    const char *wanted = strcmp(value, "µs") == 0 ? "us" : value;
    /* A field is also known by its own name, and without its "_ns". */
    const Field *key =
        option->offset == offsetof(Arguments, by) ? field_find(text_of(value)) : NULL;
    if (key && key->key.kinds)
        wanted = grouping_name((Grouping){key, VARIANT_NONE});
    for (size_t i = 0; option->choice(i); i++) {
        if (strcmp(option->choice(i), wanted) == 0) {
            *field = (int)i;
            return true;
        }
    }
    AUTO(buffer_free) Buffer choices = {0};
    option_add_choices(&choices, option, ", ");
    error_set(error, "--%s takes one of %s, not \"%s\"", option->name, choices.bytes, value);
    return false;
}

static bool store_value(Arguments *arguments, const Option *option, const char *value, Error *error)
{
    void *field = (char *)arguments + option->offset;
    Text text = text_of(value);
    int64_t *number = field;
    switch (option->type) {
    case OPTION_NONE:
        *(bool *)field = true;
        return true;
    case OPTION_TIME:
        return parse_time(text, number) ||
               FAIL(error, "--%s takes a time such as 1.5 (seconds), 200ms or 30us, not \"%s\"",
                    option->name, value);
    case OPTION_COUNT:
        return (text.length && text_integer(text, number) == text.length && *number >= 0 &&
                *number <= LARGEST_COUNT) ||
               FAIL(error, "--%s takes a whole number, not \"%s\"", option->name, value);
    case OPTION_STEPS:
        return parse_number_range(text, field) ||
               FAIL(error, "--%s takes a number or a range such as 20-22, not \"%s\"", option->name,
                    value);
    case OPTION_PERCENT:
        text.length -= text_ends(text, "%");
        return (text.length && parse_decimal(text, PERCENT_DECIMALS, number) == text.length &&
                *number >= 0) ||
               FAIL(error, "--%s takes a percentage such as 5, not \"%s\"", option->name, value);
    case OPTION_RATE:
        return (parse_scaled(text, number) && *number >= LEAST_RATE) ||
               FAIL(error, "--%s takes a rate with its prefix, such as 989T or 3350G, not \"%s\"",
                    option->name, value);
    case OPTION_TEXTS:
        ARRAY_PUSH(*(Words *)field, value);
        return true;
    case OPTION_CHOICE:
        return store_choice(option, value, field, error);
    default:
        *(const char **)field = value;
        return *value || option->letter == 'f' || FAIL(error, "--%s needs a value", option->name);
    }
}

/* `word` is without its dashes. Any value is after an equals sign. */
static const Option *find_long_option(const char *word, const char **value)
{
    Text name = {word, strcspn(word, "=")};
    *value = word[name.length] ? word + name.length + 1 : NULL;
    for (size_t i = 0; i < option_count; i++)
        if (text_is(name, option_table[i].name))
            return &option_table[i];
    return NULL;
}

/* `word` is without its dash. Any value follows the letter, with or without an equals sign. */
static const Option *find_short_option(const char *word, const char **value)
{
    const char *rest = word + 1;
    if (*rest)
        *value = *rest == '=' ? rest + 1 : rest;
    for (size_t i = 0; i < option_count; i++)
        if (word[0] == option_table[i].letter)
            return &option_table[i];
    return NULL;
}

static CommandId find_command(const char *word)
{
    for (CommandId command = COMMAND_INFO; command < COMMAND_COUNT; command++)
        if (strcmp(word, commands[command].name) == 0)
            return command;
    return COMMAND_BROWSE;
}

/* Only the first operand can be a command. */
static void add_operand(Arguments *arguments, const char *word, bool may_be_command)
{
    bool is_first = arguments->command == COMMAND_BROWSE && !arguments->paths.count;
    if (is_first && may_be_command && find_command(word) != COMMAND_BROWSE)
        arguments->command = find_command(word);
    else
        ARRAY_PUSH(arguments->paths, word);
}

/* `given` gets a bit for each row of the table that was used. */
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
        const Option *option = word[1] == '-' ? find_long_option(word + 2, &value)
                                              : find_short_option(word + 1, &value);
        if (!option)
            return FAIL(error, "unknown option %s", word);
        if (option->type == OPTION_NONE && value)
            return FAIL(error, "--%s takes no value", option->name);
        if (option->type != OPTION_NONE && !value && i + 1 == count)
            return FAIL(error, "%s needs a value", word);
        if (!value)
            value = option->type == OPTION_NONE ? "" : words[++i];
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

/* What to type after `gpuscope` to be able to use the option. */
static const char *first_taker(const Option *option)
{
    for (CommandId command = COMMAND_INFO; command < COMMAND_COUNT; command++)
        if (option_is_for(option, command))
            return commands[command].name;
    return "FILE";
}

bool arguments_parse(Arguments *arguments, int count, char **words, Error *error)
{
    *arguments =
        (Arguments){.range = ALL_TIME, .steps = NO_TIME, .top = NOT_GIVEN, .fail_over = NOT_GIVEN};
    uint64_t given = 0;
    if (!read_words(arguments, count, words, &given, error))
        return false;
    for (size_t i = 0; i < option_count && !arguments->wants_help; i++) {
        const Option *option = &option_table[i];
        bool is_given = given & UINT64_C(1) << i;
        if (is_given && text_is_one_of(text_of(option->name), "what-if on-gpu batch") &&
            (arguments->command == COMMAND_SLICE || arguments->command == COMMAND_TRUNCATE))
            return FAIL(error,
                        "a prediction cannot be sliced, since it would pass for a recording");
        if (is_given && !option_is_for(option, arguments->command))
            return FAIL(error, "--%s is an option of `gpuscope %s`", option->name,
                        first_taker(option));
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
