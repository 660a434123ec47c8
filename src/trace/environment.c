/* Recognizes and reads recorded environments, and knows which variables matter. */
#include "gpuscope/trace/environment.h"

#include <ctype.h>

#include "gpuscope/base/json.h"

/* The innermost launcher first: the processes of mpirun inherit SLURM_PROCID from sbatch. */
static const struct {
    const char *rank, *world_size, *local_rank;
} launchers[] = {{"RANK", "WORLD_SIZE", "LOCAL_RANK"},
                 {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
                 {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},
                 {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
                 {"PMIX_RANK", "SLURM_NTASKS", "SLURM_LOCALID"},
                 {"SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID"}};

bool environment_keeps(Text name)
{
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        if (text_is(name, launchers[i].rank) || text_is(name, launchers[i].world_size) ||
            text_is(name, launchers[i].local_rank))
            return true;
    return text_ends(name, "_VISIBLE_DEVICES");
}

/* "env", "DeviceEnvironment" and "ENVIRONMENT_VARIABLE" do; "torch_env_info" does not. */
bool environment_is_under(Text key)
{
    bool is_named = false;
    for (Text word; text_next_word(&key, &word);)
        is_named = text_is_one_of(word, "env envs envp environ environment envvar envvars") ||
                   (is_named && (text_is_one_of(word, "var vars variable variables") ||
                                 is_digit(word.bytes[0])));
    return is_named;
}

/* The NAME of a text that starts with "NAME="; empty otherwise. */
static Text leading_name(Text text)
{
    size_t length = 0;
    while (length < text.length && text.bytes[length] &&
           (isalnum((unsigned char)text.bytes[length]) || strchr("_%.-", text.bytes[length])))
        length++;
    return (Text){text.bytes, length < text.length && text.bytes[length] == '=' ? length : 0};
}

static bool is_separator(char character)
{
    return !character || character == '\n' || character == ';';
}

bool environment_next(Text *rest, Variable *variable)
{
    if (!rest->length)
        return false;
    const char *end = rest->bytes + rest->length;
    const char *stop = rest->bytes;
    while (stop < end && !(is_separator(*stop) &&
                           (stop + 1 == end || leading_name(text_between(stop + 1, end)).length)))
        stop++;
    Text name = leading_name(*rest);
    Text value = text_between(name.bytes + name.length + (name.length > 0), stop);
    if (value.length > 1 && value.bytes[0] == '"' && text_ends(value, "\""))
        value = (Text){value.bytes + 1, value.length - 2};
    stop += stop < end;
    *variable = (Variable){name, value, text_between(rest->bytes, stop)};
    *rest = text_between(stop, end);
    return true;
}

/* Every environment has a PATH, among other variables. */
bool environment_is_text(Text text)
{
    bool has_path = false;
    int count = 0;
    for (Variable variable; leading_name(text).length && environment_next(&text, &variable);
         count++)
        has_path |= text_is(variable.name, "PATH");
    return has_path && count > 1;
}

bool environment_is_json(Text key, Text value)
{
    if (json_is(value, '{'))
        return environment_is_under(key) || json_member(value, "PATH").bytes;
    return environment_is_under(key) || (json_is(value, '[') && text_find(value, "\"PATH="));
}

static void add_variable(Environment *environment, Text name, Text value)
{
    AUTO(buffer_free) Buffer variable = {0};
    buffer_printf(&variable, "%.*s=%.*s", PRINTED(name), PRINTED(value));
    if (name.length)
        interner_add(&environment->variables, variable.bytes, variable.length);
}

void environment_add(Environment *environment, Text text)
{
    AUTO(buffer_free) Buffer json = {0};
    buffer_add_text(&json, text);
    if (json_is(text, '{') && json_prepare(&json))
        environment_add_json(environment, TEXT("env"), text_of_buffer(&json));
    else
        for (Variable variable; environment_next(&text, &variable);)
            add_variable(environment, variable.name, variable.value);
}

void environment_add_json(Environment *environment, Text key, Text value)
{
    bool is_environment = environment_is_json(key, value);
    AUTO(buffer_free) Buffer scratch = {0};
    Text name;
    Text item;
    if (is_environment && json_is(value, '"'))
        environment_add(environment, json_string(value, &scratch));
    for (JsonItems items = json_elements(value); json_next_element(&items, &item);)
        environment_add_json(environment, is_environment ? TEXT("env") : key, item);
    for (JsonItems items = json_members(value); json_next_member(&items, &name, &item);) {
        if (is_environment)
            add_variable(environment, name, json_string(item, &scratch));
        else
            environment_add_json(environment, name, item);
    }
}

void environment_free(Environment *environment)
{
    interner_free(&environment->variables);
}

Variable environment_get(const Environment *environment, uint32_t index)
{
    Text whole = interner_text(&environment->variables, index);
    return (Variable){text_before(whole, "="), text_after(whole, "="), whole};
}

Text environment_value(const Environment *environment, const char *name)
{
    for (uint32_t i = 0; i < interner_count(&environment->variables); i++)
        if (text_is(environment_get(environment, i).name, name))
            return environment_get(environment, i).value;
    return (Text){0};
}

void environment_find_rank(const Environment *environment, int64_t *rank, int64_t *world_size)
{
    *rank = *world_size = -1;
    for (size_t i = 0; i < COUNT_OF(launchers) && *rank < 0; i++)
        if (text_integer(environment_value(environment, launchers[i].rank), rank))
            text_integer(environment_value(environment, launchers[i].world_size), world_size);
}
