/* Shortens names to fit, and tells apart those that would then read alike. */
#include "gpuscope/render/name_labels.h"

#include <ctype.h>

#include "gpuscope/base/sort.h"
#include "gpuscope/meaning/labels.h"

typedef struct {
    const LabelRequest *request;
    char *brief; /* the short name, at any length */
    char *label;
} Candidate;

static int compare_candidates(const void *context, uint32_t first, uint32_t second)
{
    const Candidate *candidates = context;
    int order = strcmp(candidates[first].label, candidates[second].label);
    return order ? order : strcmp(candidates[first].brief, candidates[second].brief);
}

/* How far two texts agree; 0 if they are the same, since then there is nothing to point at. */
static size_t agreement(const char *first, const char *second)
{
    size_t length = 0;
    while (first[length] && first[length] == second[length])
        length++;
    return first[length] == second[length] ? 0 : length;
}

/* "head…what differs", from the start of the word in which it does. */
static char *spotlight(const Candidate *candidate, size_t difference)
{
    const char *text = candidate->brief;
    int width = candidate->request->width;
    size_t start = difference;
    while (start > 0 && difference - start < (size_t)width / 5 &&
           isalnum((unsigned char)text[start - 1]))
        start--;
    while (start > 0 && ((unsigned char)text[start] & 0xC0) == 0x80)
        start--;

    Buffer label = {0};
    int rest_width = MIN(text_width(text + start), width * 2 / 5);
    buffer_add_bytes(&label, text, MIN(text_prefix(text, width - rest_width - 1), start));
    buffer_add(&label, "…");
    text_add_fitted(&label, text + start, width - text_width(label.bytes));
    return buffer_take(&label);
}

static char *numbered(const Candidate *candidate, uint32_t number)
{
    ShortText tag = format_text(" #%u", number + 1);
    Buffer label = {0};
    text_add_fitted(&label, candidate->brief, candidate->request->width - (int)strlen(tag.text));
    buffer_add(&label, tag.text);
    return buffer_take(&label);
}

/* A better label for the candidate at `place` in a group that reads alike, or NULL. */
static char *tell_apart(const Candidate *candidates, const uint32_t *group, size_t size,
                        size_t place, bool by_number)
{
    const Candidate *candidate = &candidates[group[place]];
    if (by_number)
        return numbered(candidate, group[place]);
    size_t before = place > 0 ? agreement(candidate->brief, candidates[group[place - 1]].brief) : 0;
    size_t after =
        place + 1 < size ? agreement(candidate->brief, candidates[group[place + 1]].brief) : 0;
    return before || after ? spotlight(candidate, MAX(before, after)) : NULL;
}

static void run_round(Candidate *candidates, size_t count, bool by_number)
{
    AUTO_FREE uint32_t *order = sort_sequence(0, count, compare_candidates, candidates);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count &&
               strcmp(candidates[order[first]].label, candidates[order[end]].label) == 0)
            end++;
        for (size_t i = first; i < end && end - first > 1; i++) {
            char *better = tell_apart(candidates, order + first, end - first, i - first, by_number);
            if (!better)
                continue;
            memory_free(candidates[order[i]].label);
            candidates[order[i]].label = better;
        }
    }
}

static bool is_unsettled_kernel(const LabelRequest *request)
{
    return request->kind == KIND_KERNEL && !request->label;
}

/* Kernels of two runs, as in a comparison, have no settled labels. */
static void make_briefs(Candidate *candidates, size_t count)
{
    AUTO_FREE ARRAY(const char *) names = {0};
    AUTO(messages_free) Messages labels = {0};
    for (size_t i = 0; i < count; i++)
        if (is_unsettled_kernel(candidates[i].request))
            ARRAY_PUSH(names, candidates[i].request->name);
    kernel_labels_make(&labels, names.items, names.count);
    for (size_t i = 0, next = 0; i < count; i++) {
        const LabelRequest *request = candidates[i].request;
        Buffer text = {0};
        if (is_unsettled_kernel(request))
            buffer_add(&text, labels.items[next++]);
        else if (request->label)
            buffer_add(&text, request->label);
        else
            short_name(&text, request->name, request->kind);
        candidates[i].brief = buffer_take(&text);
        text_add_squeezed(&text, candidates[i].brief, request->width);
        candidates[i].label = buffer_take(&text);
    }
}

void labels_make(Messages *labels, const LabelRequest *requests, size_t count)
{
    AUTO(interner_free) Interner distinct = {0};
    AUTO_FREE ARRAY(Candidate) candidates = {0};
    AUTO_FREE uint32_t *numbers = memory_allocate(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        const char *key = requests[i].label ? requests[i].label : requests[i].name;
        numbers[i] = interner_add(&distinct, key, strlen(key));
        if (numbers[i] == candidates.count)
            ARRAY_PUSH(candidates, (Candidate){.request = &requests[i]});
    }
    make_briefs(candidates.items, candidates.count);
    run_round(candidates.items, candidates.count, false);
    run_round(candidates.items, candidates.count, true);
    for (size_t i = 0; i < count && candidates.items; i++)
        messages_add_raw(labels, candidates.items[numbers[i]].label);
    for (size_t i = 0; i < candidates.count; i++) {
        memory_free(candidates.items[i].brief);
        memory_free(candidates.items[i].label);
    }
}
