#include "filter_terms.h"

#include "gpuscope/query/ancestry.h"

static bool expected(Error *error, Text value, Text item, const char *what)
{
    error_set(error, "expected %s", what);
    error->column = (int)(item.bytes - value.bytes) + 1;
    return false;
}

static bool parse_pattern(Term *term, Text value, bool is_quoted, Error *error)
{
    if (!value.length)
        return expected(error, value, value, "a pattern, or text in quotes");
    term->pattern = pattern_compile(value, is_quoted ? PATTERN_LITERAL : PATTERN_SMART_CASE, error);
    return term->pattern;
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
            return parse_pattern(term, value, is_quoted, error);
        }
        if (character == '[' || character == ']')
            buffer_printf(&source, "\\%c", character);
        else if (character != ' ')
            buffer_printf(&source, "%c", character == 'x' ? ',' : character);
    }
    buffer_add(&source, value.length && is_digit(value.bytes[value.length - 1]) ? "(?!\\d)" : "");
    bool is_valid = parse_pattern(term, text_of_buffer(&source), false, error);
    buffer_free(&source);
    return is_valid;
}

static const char *kind_choice(unsigned index)
{
    return index < KIND_COUNT ? kind_name((Kind)index) : NULL;
}

static const char *class_choice(unsigned index)
{
    return index < CLASS_COUNT ? class_name((WorkClass)index) : NULL;
}

static bool parse_choices(Term *term, Text value, const char *(*choice)(unsigned), Error *error)
{
    Text item;
    for (Text rest = value; text_split(&rest, ",", &item);) {
        unsigned index = 0;
        while (choice(index) && !text_is(item, choice(index)))
            index++;
        term->choices |= 1U << index;
        if (choice(index))
            continue;
        Buffer names = {0};
        for (index = 0; choice(index); index++)
            buffer_printf(&names, "%s%s", index ? ", " : "one of ", choice(index));
        expected(error, value, item, buffer_text(&names));
        buffer_free(&names);
        return false;
    }
    return true;
}

static bool parse_kinds(Term *term, Text value, bool is_quoted, Error *error)
{
    (void)is_quoted;
    return parse_choices(term, value, kind_choice, error);
}

static bool parse_classes(Term *term, Text value, bool is_quoted, Error *error)
{
    (void)is_quoted;
    return parse_choices(term, value, class_choice, error);
}

static bool parse_numbers(Term *term, Text value, bool is_quoted, Error *error)
{
    (void)is_quoted;
    Text item;
    for (Text rest = value; text_split(&rest, ",", &item);) {
        Range numbers;
        if (!parse_number_range(item, &numbers))
            return expected(error, value, item, "numbers such as 0,2-3");
        ARRAY_PUSH(term->numbers, numbers);
    }
    return true;
}

static bool parse_duration(Term *term, Text value, bool is_quoted, Error *error)
{
    (void)is_quoted;
    return parse_time(value, &term->bound) ||
           expected(error, value, value, "a time such as 10us, in ns, us, ms or s");
}

static bool parse_size(Term *term, Text value, bool is_quoted, Error *error)
{
    (void)is_quoted;
    return parse_bytes(value, &term->bound) ||
           expected(error, value, value, "a size such as 512, 4kB or 1MiB");
}

static bool prepare_names(Term *term, const Catalog *catalog, Progress *progress, Error *error)
{
    term->passing =
        pattern_match_names(term->pattern, &catalog->trace->names, ALL_KINDS, progress, error);
    return term->passing;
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

static bool prepare_inside(Term *term, const Catalog *catalog, Progress *progress, Error *error)
{
    const Trace *trace = catalog->trace;
    uint64_t *names =
        pattern_match_names(term->pattern, &trace->names, SCOPE_KINDS, progress, error);
    if (!names)
        return false;
    term->passing = find_events_inside(catalog, names, progress);
    free(names);
    return true;
}

static bool find_shapes(Pattern *pattern, const Trace *trace, uint64_t *names, Error *error)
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

static bool prepare_shapes(Term *term, const Catalog *catalog, Progress *progress, Error *error)
{
    const Trace *trace = catalog->trace;
    uint64_t *names = bitset_new(names_count(&trace->names));
    bool is_done = find_shapes(term->pattern, trace, names, error);
    Wanted wanted = {trace, names};
    Ancestry ancestry = {.catalog = catalog, .is_wanted = has_wanted_shapes, .context = &wanted};
    term->passing = bitset_new(trace->events.count);
    for (EventId event = 0; event < trace->events.count && !progress_cancelled(progress); event++) {
        bool is_work = kind_is_work(event_kind(trace, event));
        if (is_work ? ancestry_find(&ancestry, event) != NO_EVENT
                    : has_wanted_shapes(&wanted, event))
            bitset_add(term->passing, event);
    }
    ancestry_free(&ancestry);
    free(names);
    return is_done;
}

bool term_lists(const Term *term, int64_t number)
{
    for (size_t i = 0; i < term->numbers.count; i++)
        if (range_touches(term->numbers.items[i], (Range){number, number}))
            return true;
    return false;
}

static bool compares_well(const Term *term, int64_t value)
{
    return term->orders & (1U << (COMPARE(value, term->bound) + 1));
}

/* Each test uses only some of what it is given. */
#define TEST(name)                                                                                 \
    static bool name(const Term *term, __attribute__((unused)) const Catalog *catalog,             \
                     __attribute__((unused)) const Track *track,                                   \
                     __attribute__((unused)) EventId event)

TEST(name_holds)
{
    return bitset_has(term->passing, catalog->trace->events.name[event]);
}

TEST(kind_holds)
{
    return term->choices & KINDS(event_kind(catalog->trace, event));
}

TEST(class_holds)
{
    return track->type == TRACK_STREAM && (term->choices & (1U << catalog_class(catalog, event)));
}

TEST(gpu_holds)
{
    return term_lists(term, catalog->trace->gpus.items[track->gpu].number);
}

TEST(stream_holds)
{
    return track->type == TRACK_STREAM && term_lists(term, track->id);
}

TEST(rank_holds)
{
    return term_lists(term, track_rank(catalog->trace, track));
}

TEST(duration_holds)
{
    return compares_well(term, catalog->trace->events.duration[event]);
}

TEST(bytes_hold)
{
    const Payload *payload = event_payload(catalog->trace, event);
    return payload->has_bytes && compares_well(term, payload->bytes);
}

#define LINKED_KINDS (SCOPE_KINDS | KINDS(KIND_API))

const Field filter_fields[] = {
    {"", .help = {"gemm|conv", "a PCRE2 pattern on the name; a capital makes case count"},
     .parse = parse_pattern, .prepare = prepare_names, .holds = name_holds},
    {"kind",
     .help = {"kind:kernel,memcpy", "also memset graph api op range python sync overhead other"},
     .parse = parse_kinds, .holds = kind_holds},
    {"class", .help = {"class:comm", "GPU work by class: compute, comm or memory"},
     .parse = parse_classes, .holds = class_holds},
    {"gpu", .spares_host = true, .help = {"gpu:0,2-3", "those GPUs, and the host"},
     .parse = parse_numbers, .holds = gpu_holds},
    {"stream", .help = {"stream:7", "GPU work on those streams"}, .parse = parse_numbers,
     .holds = stream_holds},
    {"rank", .help = {"rank:12", "everything of those ranks"}, .parse = parse_numbers,
     .holds = rank_holds},
    {"dur", .compares = true, .help = {"dur>=10us", "by duration, with < <= = >= >"},
     .parse = parse_duration, .holds = duration_holds},
    {"bytes", .compares = true, .demand = {0, NEED_PAYLOADS},
     .help = {"bytes>1MiB", "copies, fills and collectives by size"}, .parse = parse_size,
     .holds = bytes_hold},
    {"in", .demand = {LINKED_KINDS | WORK_KINDS, NEED_LINKS},
     .help = {"in:backward", "nested in, or launched from, a matching range or operator"},
     .parse = parse_pattern, .prepare = prepare_inside},
    {"shape", .demand = {LINKED_KINDS, NEED_LINKS | NEED_PAYLOADS},
     .help = {"shape:4096", "operators by input shape, and their GPU work"}, .parse = parse_shape,
     .prepare = prepare_shapes},
};

const size_t filter_field_count = COUNT_OF(filter_fields);
