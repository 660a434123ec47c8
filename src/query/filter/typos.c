/* Compares the first word of a term with the names that a term can start with. */
#include "term.h"

enum { LONGEST_WORD = 24, LETTERS_PER_TYPO = 3, MOST_TYPOS = 2 };

/* The fewest letters to add, drop, change or swap with a neighbour. */
static size_t edit_distance(Text first, Text second)
{
    size_t costs[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= first.length; i++) {
        for (size_t j = 0; j <= second.length; j++) {
            if (!i || !j) {
                costs[i][j] = i + j;
                continue;
            }
            size_t changed = costs[i - 1][j - 1] + (first.bytes[i - 1] != second.bytes[j - 1]);
            costs[i][j] = MIN(changed, MIN(costs[i - 1][j], costs[i][j - 1]) + 1);
            if (i > 1 && j > 1 && first.bytes[i - 1] == second.bytes[j - 2] &&
                first.bytes[i - 2] == second.bytes[j - 1])
                costs[i][j] = MIN(costs[i][j], costs[i - 2][j - 2] + 1);
        }
    }
    return costs[first.length][second.length];
}

typedef struct {
    Text word, nearest;
    size_t distance; /* to beat */
} Guess;

static void consider(Guess *guess, Text name)
{
    size_t distance = name.length <= LONGEST_WORD ? edit_distance(guess->word, name) : SIZE_MAX;
    if (distance < guess->distance) {
        guess->distance = distance;
        guess->nearest = name;
    }
}

Text nearest_subject(const char *term)
{
    Text word = {term, strspn(term, "abcdefghijklmnopqrstuvwxyz_")};
    const char *after = term + word.length;
    bool has_sign = *after && strchr(":<=>", *after) && !text_starts(text_of(after), "::");
    if (!has_sign || word.length > LONGEST_WORD)
        return (Text){0};
    Guess guess = {.word = word, .distance = MIN(word.length / LETTERS_PER_TYPO, MOST_TYPOS) + 1};
    for (size_t i = 0; field_at(i); i++)
        consider(&guess, text_before(text_of(field_at(i)->name), "_ns"));
    for (size_t i = 0; relation_at(i); i++)
        consider(&guess, text_of(relation_at(i)->name));
    return guess.nearest;
}
