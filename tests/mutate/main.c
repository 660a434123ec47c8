/* Lists every change of one operator in some C files, in an order that a seed decides. It relies on
 * clang-format, which puts spaces around binary operators and no others. */
#include <ctype.h>
#include <stdio.h>

#include "gpuscope/base/array.h"
#include "gpuscope/base/text.h"

typedef enum { BINARY, PREFIX, WORD } Form;

typedef struct {
    Form form;
    const char *from, *to;
} Change;

static const Change changes[] = {
    {BINARY, "<", "<="},    {BINARY, "<", ">="},  {BINARY, "<=", "<"},  {BINARY, "<=", ">"},
    {BINARY, ">", ">="},    {BINARY, ">", "<="},  {BINARY, ">=", ">"},  {BINARY, ">=", "<"},
    {BINARY, "==", "!="},   {BINARY, "!=", "=="}, {BINARY, "&&", "||"}, {BINARY, "||", "&&"},
    {BINARY, "+", "-"},     {BINARY, "-", "+"},   {BINARY, "*", "/"},   {BINARY, "/", "*"},
    {BINARY, "%", "/"},     {BINARY, "&", "|"},   {BINARY, "|", "&"},   {BINARY, "+=", "-="},
    {BINARY, "-=", "+="},   {BINARY, "*=", "/="}, {BINARY, "|=", "&="}, {BINARY, "&=", "|="},
    {PREFIX, "!", "!!"},    {WORD, "MIN", "MAX"}, {WORD, "MAX", "MIN"}, {WORD, "true", "false"},
    {WORD, "false", "true"}};

typedef struct {
    uint64_t order;
    const char *path;
    int line, column;
    const Change *change;
} Mutant;

typedef ARRAY(Mutant) Mutants;

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool applies(const Change *change, const char *at)
{
    if (!text_starts(text_of(at), change->from))
        return false;
    char after = at[strlen(change->from)];
    if (change->form == BINARY)
        return at[-1] == ' ' && isspace((unsigned char)after);
    return change->form == PREFIX ? after != '=' : !is_in_word(at[-1]) && !is_in_word(after);
}

/* Blanks the comments, strings and characters of a line. Returns whether a comment goes on. */
static bool keep_code(char *line, bool is_in_comment)
{
    char quote = 0;
    for (char *at = line; *at; at++) {
        if (is_in_comment) {
            is_in_comment = !text_starts(text_of(at), "*/");
            at[!is_in_comment] = '.';
        } else if (quote && *at == '\\' && at[1]) {
            at[1] = '.';
        } else if (quote) {
            quote = (char)(*at == quote ? 0 : quote);
        } else if (*at == '"' || *at == '\'') {
            quote = *at;
        } else if (text_starts(text_of(at), "/*")) {
            is_in_comment = true;
        } else {
            continue;
        }
        *at = '.';
    }
    return is_in_comment;
}

static bool add_file(Mutants *mutants, const char *path, uint64_t seed)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    for (const char *at = path; *at; at++)
        seed = hash_mix(seed, (uint64_t)*at);
    char *line = NULL;
    size_t capacity = 0;
    bool is_in_comment = false;
    for (int number = 1; getline(&line, &capacity, file) > 0; number++) {
        is_in_comment = keep_code(line, is_in_comment);
        for (int at = 1; line[0] != '#' && line[at]; at++) {
            uint64_t place = hash_mix(hash_mix(seed, (uint64_t)number), (uint64_t)at);
            for (size_t i = 0; i < COUNT_OF(changes); i++)
                if (applies(&changes[i], line + at))
                    ARRAY_PUSH(*mutants,
                               (Mutant){hash_mix(place, i), path, number, at + 1, &changes[i]});
        }
    }
    free(line);
    fclose(file);
    return true;
}

static int compare_mutants(const void *first, const void *second)
{
    return COMPARE(((const Mutant *)first)->order, ((const Mutant *)second)->order);
}

int main(int count, char **words)
{
    int64_t seed = 0;
    if (count < 3 || !text_integer(text_of(words[1]), &seed)) {
        fputs("usage: mutants SEED FILE...\n", stderr);
        return 2;
    }
    Mutants mutants = {0};
    for (int i = 2; i < count; i++) {
        if (!add_file(&mutants, words[i], hash_mix(0, (uint64_t)seed))) {
            perror(words[i]);
            return 1;
        }
    }
    ARRAY_SORT(mutants, compare_mutants);
    FOR_EACH (const Mutant, own, mutants)
        printf("%s:%d:%d: %s to %s\n", own->path, own->line, own->column, own->change->from,
               own->change->to);
    ARRAY_FREE(mutants);
    return 0;
}
