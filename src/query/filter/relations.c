/* Finds the events inside matching scopes, and those of operators with matching shapes. */
#include "term.h"

static uint64_t *find_inside(const Term *term, const Catalog *catalog, Progress *progress,
                             Error *error)
{
    AUTO_FREE uint64_t *names =
        pattern_match_names(term->pattern, &catalog->trace->names, SCOPE_KINDS, progress, error);
    return names ? ancestry_find_all_inside(catalog, names, progress) : NULL;
}

/* "4096" and "8x32" mean whole dimensions, and "[8,32]" a whole tensor. */
static bool parse_shape(Term *term, Text value, bool is_quoted, Error *error)
{
    Buffer source = {0};
    buffer_add(&source, value.length && is_digit(value.bytes[0]) ? "(?<!\\d)" : "");
    for (size_t i = 0; i < value.length; i++) {
        char character = value.bytes[i];
        if (!is_digit(character) && !strchr("x,[] ", character)) {
            buffer_free(&source);
            return term_parse_pattern(term, value, is_quoted, error);
        }
        if (character == '[' || character == ']')
            buffer_printf(&source, "\\%c", character);
        else if (character != ' ')
            buffer_printf(&source, "%c", character == 'x' ? ',' : character);
    }
    buffer_add(&source, value.length && is_digit(value.bytes[value.length - 1]) ? "(?!\\d)" : "");
    bool is_valid = term_parse_pattern(term, text_of_buffer(&source), false, error);
    buffer_free(&source);
    return is_valid;
}

typedef struct {
    const Trace *trace;
    const uint64_t *names;
} Wanted;

static bool has_wanted_shapes(const void *context, EventId event)
{
    const Wanted *wanted = context;
    return bitset_has(wanted->names, event_payload(wanted->trace, event)->shapes);
}

static bool match_shapes(Pattern *pattern, const Trace *trace, uint64_t *names, Error *error)
{
    for (uint32_t i = 0; i < interner_count(&trace->payloads); i++) {
        NameId shapes = ((const Payload *)interner_get(&trace->payloads, i))->shapes;
        Match match = shapes ? pattern_match(pattern, trace_text(trace, shapes), NULL) : MATCH_NO;
        if (match == MATCH_GAVE_UP)
            return pattern_fail(trace_text(trace, shapes), error);
        if (match == MATCH_YES)
            bitset_add(names, shapes);
    }
    return true;
}

/* GPU work passes if any operator around its launch does, not only the nearest. */
static uint64_t *find_shaped(const Term *term, const Catalog *catalog, Progress *progress,
                             Error *error)
{
    const Trace *trace = catalog->trace;
    AUTO_FREE uint64_t *names = bitset_new(names_count(&trace->names));
    uint64_t *passing =
        match_shapes(term->pattern, trace, names, error) ? bitset_new(trace->events.count) : NULL;
    Wanted wanted = {trace, names};
    Ancestry ancestry = ancestry_start(catalog, ON_ITS_THREAD, has_wanted_shapes, &wanted);
    for (EventId event = 0; passing && event < trace->events.count && !progress_cancelled(progress);
         event++) {
        bool is_work = kind_is_work(event_kind(trace, event));
        if (is_work ? ancestry_find(&ancestry, event) != NO_EVENT
                    : has_wanted_shapes(&wanted, event))
            bitset_add(passing, event);
    }
    ancestry_free(&ancestry);
    return passing;
}

static const Relation relations[] = {
    {"in",
     NULL,
     {"in:backward", "nested in, or launched from, a matching range or operator"},
     LINKED_DEMAND(0, 0),
     term_parse_pattern,
     find_inside},
    {"shape",
     "shapes",
     {"shape:4096", "operators by input shape, and their GPU work"},
     LINKED_DEMAND(0, 0),
     parse_shape,
     find_shaped},
};

const Relation *relation_at(size_t index)
{
    return index < COUNT_OF(relations) ? &relations[index] : NULL;
}
