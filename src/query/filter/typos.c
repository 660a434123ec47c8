/* Compares the first word of a term with the names that a term can start with. */
#include "term.h"

enum { LETTERS_PER_TYPO = 3, MOST_TYPOS = 2 };

typedef struct {
    Text word, nearest;
    size_t distance; /* to beat */
} Guess;

static void consider(Guess *guess, Text name)
{
    size_t distance = text_distance(guess->word, name);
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
    if (!has_sign)
        return (Text){0};
    Guess guess = {.word = word, .distance = MIN(word.length / LETTERS_PER_TYPO, MOST_TYPOS) + 1};
    for (size_t i = 0; field_at(i); i++)
        consider(&guess, text_before(text_of(field_at(i)->name), "_ns"));
    for (size_t i = 0; relation_at(i); i++)
        consider(&guess, text_of(relation_at(i)->name));
    return guess.nearest;
}
