/* Shortens names to fit, and tells apart those that would then read alike. */
#include "gpuscope/render/name_labels.h"

#include <ctype.h>

#include "gpuscope/base/intern.h"
#include "gpuscope/base/memory.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/base/units.h"
#include "gpuscope/query/labels.h"

typedef struct {
    const LabelRequest *request;
    char *brief; /* the short name, at any length */
    char *label;
    uint32_t hash;
} Candidate;

typedef struct {
    Candidate *candidates;
    bool by_whole_name;
} Ordering;

static const char *text_to_tell_by(const Candidate *candidate, bool by_whole_name)
{
    return by_whole_name ? candidate->request->name : candidate->brief;
}

static int compare_candidates(const void *context, uint32_t first, uint32_t second)
{
    const Ordering *ordering = context;
    const Candidate *candidates = ordering->candidates;
    int order = strcmp(candidates[first].label, candidates[second].label);
    return order ? order
                 : strcmp(text_to_tell_by(&candidates[first], ordering->by_whole_name),
                          text_to_tell_by(&candidates[second], ordering->by_whole_name));
}

/* How far two texts agree; 0 if they are the same, since then there is nothing to point at. */
static size_t agreement(const char *first, const char *second)
{
    size_t length = 0;
    while (first[length] && first[length] == second[length])
        length++;
    return first[length] == second[length] ? 0 : length;
}

/* A functor says more than the wrapper that it is passed to, so the wrapper is cut first. */
static void add_fitted_brief(Buffer *out, const char *brief, int width)
{
    enum { SHORTEST_WRAPPER = 5 };
    const char *functor = text_ends(text_of(brief), ">") ? strchr(brief, '<') : NULL;
    if (!functor || functor - brief <= SHORTEST_WRAPPER || text_width(brief) <= width ||
        width < 3 * SHORTEST_WRAPPER) {
        text_add_fitted(out, brief, width);
        return;
    }
    int wrapper_width = MAX(width - text_width(functor), SHORTEST_WRAPPER);
    text_add_fitted(out, brief, wrapper_width);
    text_add_fitted(out, functor, width - wrapper_width);
}

/* "head…what differs": the rest of a short name, or one token of a whole one. */
static char *spotlight(const Candidate *candidate, const char *text, size_t difference)
{
    int width = candidate->request->width;
    bool is_brief = text == candidate->brief;
    size_t start = difference;
    while (start > 0 && difference - start < (size_t)width / 5 &&
           isalnum((unsigned char)text[start - 1]))
        start--;
    while (start > 0 && ((unsigned char)text[start] & 0xC0) == 0x80)
        start--;
    Buffer rest = {0};
    Buffer label = {0};
    buffer_add_bytes(&rest, text + start,
                     is_brief ? strlen(text + start)
                              : difference - start + strcspn(text + difference, ",<>( "));
    int rest_width = MIN(text_width(rest.bytes), width * 2 / 5);
    if (is_brief)
        buffer_add_bytes(&label, text, MIN(text_prefix(text, width - rest_width - 1), start));
    else
        add_fitted_brief(&label, candidate->brief, width - rest_width - 1);
    buffer_add(&label, is_brief ? "…" : " ");
    text_add_fitted(&label, rest.bytes, width - text_width(label.bytes));
    buffer_free(&rest);
    return buffer_take(&label);
}

static char *tagged(const Candidate *candidate, ShortText tag)
{
    Buffer label = {0};
    add_fitted_brief(&label, candidate->brief, candidate->request->width - (int)strlen(tag.text));
    buffer_add(&label, tag.text);
    return buffer_take(&label);
}

/* A tag from a name's hash is the same in every table; numbers are for when even those are alike.
 */
typedef enum { ROUND_SHORT_NAMES, ROUND_WHOLE_NAMES, ROUND_TAGS, ROUND_NUMBERS, ROUND_COUNT } Round;

/* A better label for the candidate at `place` in a group that reads alike, or NULL. */
static char *tell_apart(const Candidate *candidates, const uint32_t *group, size_t size,
                        size_t place, Round round)
{
    const Candidate *candidate = &candidates[group[place]];
    if (round == ROUND_NUMBERS)
        return tagged(candidate, format_text(" #%u", group[place]));
    if (round == ROUND_TAGS)
        return tagged(candidate, format_text(" #%03x", candidate->hash & 0xFFF));
    const char *text = text_to_tell_by(candidate, round == ROUND_WHOLE_NAMES);
    size_t difference = 0;
    if (place > 0)
        difference = agreement(
            text, text_to_tell_by(&candidates[group[place - 1]], round == ROUND_WHOLE_NAMES));
    if (place + 1 < size)
        difference = MAX(difference, agreement(text, text_to_tell_by(&candidates[group[place + 1]],
                                                                     round == ROUND_WHOLE_NAMES)));
    return difference ? spotlight(candidate, text, difference) : NULL;
}

static void run_round(Candidate *candidates, size_t count, Round round)
{
    uint32_t *order = sort_sequence(0, count, compare_candidates,
                                    &(Ordering){candidates, round != ROUND_SHORT_NAMES});
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count &&
               strcmp(candidates[order[first]].label, candidates[order[end]].label) == 0)
            end++;
        for (size_t i = first; i < end && end - first > 1; i++) {
            char *better = tell_apart(candidates, order + first, end - first, i - first, round);
            if (!better)
                continue;
            free(candidates[order[i]].label);
            candidates[order[i]].label = better;
        }
    }
    free(order);
}

static Candidate new_candidate(const LabelRequest *request, uint32_t hash)
{
    Buffer brief = {0};
    Buffer label = {0};
    short_name(&brief, request->name, request->kind);
    add_fitted_brief(&label, buffer_text(&brief), request->width);
    return (Candidate){request, buffer_take(&brief), buffer_take(&label), hash};
}

void labels_make(Messages *labels, const LabelRequest *requests, size_t count)
{
    Interner distinct = {0};
    ARRAY(Candidate) candidates = {0};
    uint32_t *numbers = memory_allocate(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = interner_add(&distinct, requests[i].name, strlen(requests[i].name));
        if (numbers[i] == candidates.count)
            ARRAY_PUSH(candidates,
                       new_candidate(&requests[i], distinct.entries.items[numbers[i]].hash));
    }
    for (Round round = 0; round < ROUND_COUNT; round++)
        run_round(candidates.items, candidates.count, round);
    for (size_t i = 0; i < count && candidates.items; i++)
        messages_add_raw(labels, candidates.items[numbers[i]].label);
    for (size_t i = 0; i < candidates.count; i++) {
        free(candidates.items[i].brief);
        free(candidates.items[i].label);
    }
    ARRAY_FREE(candidates);
    interner_free(&distinct);
    free(numbers);
}
