/* Applies a filter's terms to the events, a word of the bitset at a time and on many threads. */
#include "term.h"

enum { WORD_BITS = 64, MOST_CHOICES = 32 };
enum { EVENTS_PER_TASK = 1 << 18 }; /* whole words, so that tasks share none */

/* One term's pass over all events. */
typedef struct {
    const Term *term;
    const Catalog *catalog;
    uint64_t *members;
    Progress *progress;
    uint64_t *names;                  /* for a bare pattern, a bit for each name that matches */
    uint64_t *events;                 /* for a relation, a bit for each event that passes */
    const char *chosen[MOST_CHOICES]; /* the very texts that the field's getter gives */
    size_t chosen_count;
    Error *error;
    bool has_failed;
} Pass;

/* One task's part in a pass. */
typedef struct {
    Pass *pass;
    FieldReader reader;
    NumberMap matches; /* a Match for each text, by its address */
} Tester;

static bool text_matches(Tester *tester, const char *text)
{
    enum { NOT_TRIED = -1 };
    Pass *pass = tester->pass;
    int64_t match = number_map_get(&tester->matches, (intptr_t)text, NOT_TRIED);
    if (match == NOT_TRIED && !pass->has_failed) {
        match = pattern_match(pass->term->pattern, text, NULL);
        number_map_set(&tester->matches, (intptr_t)text, match);
        pass->has_failed = match == MATCH_GAVE_UP && !pattern_fail(text, pass->error);
    }
    return match == MATCH_YES;
}

static inline bool value_passes(Tester *tester, Value value)
{
    const Pass *pass = tester->pass;
    const Term *term = pass->term;
    if (!value.is_present)
        return false;
    if (term->test == TEST_COMPARISON) {
        int order = type_is_real(term->field->type) ? COMPARE(value.real, term->bound.real)
                                                    : COMPARE(value.integer, term->bound.integer);
        return term->orders & ((unsigned)ORDER_LESS << (order + 1));
    }
    if (term->test == TEST_CHOICES) {
        bool is_chosen = false;
        for (size_t i = 0; i < pass->chosen_count; i++)
            is_chosen |= pass->chosen[i] == value.text;
        return is_chosen;
    }
    return term->test == TEST_NUMBERS ? term_lists(term, value.integer)
                                      : text_matches(tester, value.text);
}

/* The bits of the events [first, end), all of one word, that pass the term if it is not negated. */
static uint64_t test_word(Tester *tester, size_t first, size_t end)
{
    const Pass *pass = tester->pass;
    if (pass->events)
        return pass->events[first / WORD_BITS];
    uint64_t passing = 0;
    if (pass->names) {
        const NameId *names = pass->catalog->trace->events.name;
        for (size_t event = first; event < end; event++)
            passing |= (uint64_t)bitset_has(pass->names, names[event]) << (event % WORD_BITS);
        return passing;
    }
    Getter get = pass->term->field->get;
    for (size_t event = first; event < end; event++)
        passing |= (uint64_t)value_passes(tester, get(&tester->reader, (EventId)event))
                   << (event % WORD_BITS);
    return passing;
}

static void apply_to_run(Tester *tester, size_t first, size_t end)
{
    const Pass *pass = tester->pass;
    while (first < end) {
        size_t word = first / WORD_BITS;
        size_t next = MIN((word + 1) * WORD_BITS, end);
        uint64_t tested = UINT64_MAX >> (WORD_BITS - (next - first)) << (first % WORD_BITS);
        if (pass->members[word] & tested) {
            uint64_t passing = test_word(tester, first, next);
            pass->members[word] &= ~(tested & (pass->term->is_negated ? passing : ~passing));
        }
        first = next;
    }
}

static void apply_to_block(void *context, size_t task)
{
    Pass *pass = context;
    const Trace *trace = pass->catalog->trace;
    bool spares_host = pass->term->field && pass->term->field->term.spares_host;
    Tester tester = {.pass = pass, .reader = field_reader_start(pass->catalog)};
    size_t first = task * EVENTS_PER_TASK;
    size_t end = MIN(first + EVENTS_PER_TASK, trace->events.count);
    progress_advance(pass->progress, 1);
    for (const Track *track = event_track(trace, (EventId)first);
         first < end && !progress_cancelled(pass->progress); track++) {
        if (track_is_on_gpu(track) || !spares_host)
            apply_to_run(&tester, first, MIN(end, track->end));
        first = track->end;
    }
    number_map_free(&tester.matches);
    field_reader_free(&tester.reader);
}

static bool matches_any(const Pass *pass)
{
    size_t count = names_count(&pass->catalog->trace->names);
    return bitset_next(pass->names, 0, count) < count;
}

static bool match_names(Pass *pass, Pattern *pattern)
{
    pass->names = pattern_match_names(pattern, &pass->catalog->trace->names, ALL_KINDS,
                                      pass->progress, pass->error);
    return pass->names;
}

static void note_pattern_without_match(const Term *term, Messages *notes)
{
    Text nearest = nearest_subject(term->text);
    if (nearest.bytes)
        messages_add(notes, "%s matches no name; is the field %.*s meant?", term->text,
                     (int)nearest.length, nearest.bytes);
}

static bool prepare(Pass *pass, Messages *notes)
{
    const Term *term = pass->term;
    if (term->relation) {
        pass->events = term->relation->find(term, pass->catalog, pass->progress, pass->error);
        return pass->events;
    }
    if (!term->field) {
        if (match_names(pass, term->pattern) && !matches_any(pass))
            note_pattern_without_match(term, notes);
        return pass->names;
    }
    for (unsigned i = 0; i < MOST_CHOICES; i++)
        if (term->choices >> i & 1)
            pass->chosen[pass->chosen_count++] = term->field->term.choice(i);
    return true;
}

bool filter_apply(Filter *filter, const Catalog *catalog, uint64_t *members, int jobs,
                  Progress *progress, Messages *notes, Error *error)
{
    size_t tasks = (catalog->trace->events.count + EVENTS_PER_TASK - 1) / EVENTS_PER_TASK;
    progress_begin(progress, "Filtering", tasks * filter->terms.count);
    FOR_EACH (const Term, term, filter->terms) {
        Pass pass = {.term = term, .catalog = catalog, .progress = progress, .error = error};
        pass.members = members;
        if (!prepare(&pass, notes))
            return false;
        /* A pattern serves one thread at a time. */
        bool matches_texts = term->field && term->test == TEST_PATTERN;
        parallel_for(matches_texts ? 1 : jobs, tasks, apply_to_block, &pass);
        memory_free(pass.names);
        memory_free(pass.events);
        if (pass.has_failed)
            return false;
    }
    return !progress_cancelled(progress) || FAIL(error, "cancelled");
}
