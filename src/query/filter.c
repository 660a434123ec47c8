#include "filter_terms.h"

enum { EVENTS_PER_TASK = 1 << 18 }; /* whole words of the bitset, so that tasks share none */

bool filter_help(size_t index, FilterHelp *help)
{
    static const FilterHelp general[] = {{"\"Memcpy HtoD\"", "that text, literally"},
                                         {"!nccl", "the opposite of any term"}};
    if (index < filter_field_count)
        *help = filter_fields[index].help;
    else if (index - filter_field_count < COUNT_OF(general))
        *help = general[index - filter_field_count];
    else
        return false;
    return true;
}

/* Moves past "name:" or "name>=" if the term has a field. "aten::mm" and "nccl:all_reduce" have
 * none. */
static const Field *read_field(const char **at, unsigned *orders)
{
    for (const Field *field = filter_fields + 1; field < filter_fields + filter_field_count;
         field++) {
        size_t length = strlen(field->name);
        if (strncmp(*at, field->name, length) != 0)
            continue;
        const char *after = *at + length;
        if (field->compares) {
            if (*after == '<' || *after == '>')
                *orders |= *after++ == '<' ? ORDER_LESS : ORDER_GREATER;
            if (*after == '=')
                *orders |= ORDER_EQUAL;
            if (!*orders && *after != ':')
                continue;
            *at = after + (*after == '=');
            return field;
        }
        if (after[0] == ':' && after[1] != ':') {
            *at = after + 1;
            return field;
        }
    }
    return filter_fields;
}

/* Reads up to the next space, or a quoted text in which \" and \\ stand for themselves. */
static bool read_value(const char **at, Buffer *value, Error *error)
{
    const char *next = *at;
    bool is_quoted = *next == '"';
    for (next += is_quoted; *next && *next != (is_quoted ? '"' : ' '); next++) {
        if (is_quoted && next[0] == '\\' && (next[1] == '"' || next[1] == '\\'))
            next++;
        else if (!is_quoted && next[0] == '\\' && next[1])
            buffer_add_char(value, *next++);
        buffer_add_char(value, *next);
    }
    bool is_closed = is_quoted && *next;
    *at = next + is_closed;
    if (is_quoted && !is_closed)
        return FAIL(error, "expected a closing quote");
    return !**at || **at == ' ' || FAIL(error, "expected a space after the closing quote");
}

/* On an error, `at` is left where it is. */
static bool parse_term(Term *term, const char **at, Error *error)
{
    term->is_negated = **at == '!';
    *at += term->is_negated;
    term->field = read_field(at, &term->orders);
    if (term->field->compares && !term->orders)
        return FAIL(error, "expected < <= = >= or >, as in %s", term->field->help.example);
    const char *start = *at;
    Buffer value = {0};
    bool is_valid = read_value(at, &value, error);
    if (is_valid && !term->field->parse(term, text_of_buffer(&value), *start == '"', error)) {
        *at = MIN(start + (*start == '"') + MAX(error->column - 1, 0), *at);
        is_valid = false;
    }
    buffer_free(&value);
    return is_valid;
}

Filter *filter_parse(const char *text, Error *error)
{
    Filter *filter = memory_zeroed(1, sizeof *filter);
    for (const char *at = text + strspn(text, " "); *at; at += strspn(at, " ")) {
        ARRAY_PUSH(filter->terms, (Term){0});
        if (!parse_term(&ARRAY_LAST(filter->terms), &at, error)) {
            error->column = text_width(text) - text_width(at) + 1;
            filter_free(filter);
            return NULL;
        }
    }
    return filter;
}

void filter_free(Filter *filter)
{
    if (!filter)
        return;
    for (size_t i = 0; i < filter->terms.count; i++) {
        Term *term = &filter->terms.items[i];
        ARRAY_FREE(term->numbers);
        pattern_free(term->pattern);
        free(term->passing);
    }
    ARRAY_FREE(filter->terms);
    free(filter);
}

bool filter_is_blank(const Filter *filter)
{
    return !filter->terms.count;
}

static bool is_field(const Term *term, const char *name)
{
    return strcmp(term->field->name, name) == 0;
}

bool filter_hides_work(const Filter *filter)
{
    for (size_t i = 0; i < filter->terms.count; i++)
        if (!is_field(&filter->terms.items[i], "gpu") && !is_field(&filter->terms.items[i], "rank"))
            return true;
    return false;
}

KindSet filter_kinds(const Filter *filter)
{
    KindSet kinds = ALL_KINDS;
    for (size_t i = 0; i < filter->terms.count; i++) {
        const Term *term = &filter->terms.items[i];
        if (is_field(term, "kind"))
            kinds &= term->is_negated ? ~term->choices : term->choices;
        else if (!term->is_negated && (is_field(term, "class") || is_field(term, "stream")))
            kinds &= WORK_KINDS;
    }
    return kinds;
}

Demand filter_demand(const Filter *filter)
{
    Demand demand = {0};
    for (size_t i = 0; i < filter->terms.count; i++) {
        demand.kinds |= filter->terms.items[i].field->demand.kinds;
        demand.needs |= filter->terms.items[i].field->demand.needs;
    }
    return demand;
}

bool filter_allows_gpu(const Filter *filter, const Gpu *gpu)
{
    for (size_t i = 0; i < filter->terms.count; i++) {
        const Term *term = &filter->terms.items[i];
        if (is_field(term, "gpu") && term_lists(term, gpu->number) == term->is_negated)
            return false;
        if (is_field(term, "rank") && term_lists(term, gpu->rank) == term->is_negated)
            return false;
    }
    return true;
}

typedef struct {
    const Term *term;
    const Catalog *catalog;
    uint64_t *members;
    Progress *progress;
} Pass;

/* Events [first, end) of one track, a word of the bitset at a time. */
static void apply_to_run(const Pass *pass, const Track *track, size_t first, size_t end)
{
    const Term *term = pass->term;
    for (size_t next = first; first < end; first = next) {
        next = MIN((first | 63) + 1, end);
        if (!pass->members[first / 64])
            continue;
        uint64_t failing = 0;
        if (!term->field->holds) {
            uint64_t run = UINT64_MAX >> (64 - (next - first)) << (first % 64);
            uint64_t passing = term->passing[first / 64];
            failing = run & (term->is_negated ? passing : ~passing);
        }
        for (size_t event = first; term->field->holds && event < next; event++)
            failing |= (uint64_t)(term->field->holds(term, pass->catalog, track, (EventId)event) ==
                                  term->is_negated)
                       << (event % 64);
        pass->members[first / 64] &= ~failing;
    }
}

static void apply_to_block(void *context, size_t task)
{
    const Pass *pass = context;
    const Trace *trace = pass->catalog->trace;
    size_t first = task * EVENTS_PER_TASK;
    size_t end = MIN(first + EVENTS_PER_TASK, trace->events.count);
    progress_advance(pass->progress, 1);
    for (const Track *track = event_track(trace, (EventId)first);
         first < end && !progress_cancelled(pass->progress); track++) {
        if (track_is_on_gpu(track) || !pass->term->field->spares_host)
            apply_to_run(pass, track, first, MIN(end, track->end));
        first = track->end;
    }
}

bool filter_apply(Filter *filter, const Catalog *catalog, uint64_t *members, int jobs,
                  Progress *progress, Error *error)
{
    size_t tasks = (catalog->trace->events.count + EVENTS_PER_TASK - 1) / EVENTS_PER_TASK;
    progress_begin(progress, "Filtering", tasks * filter->terms.count);
    for (size_t i = 0; i < filter->terms.count; i++) {
        Term *term = &filter->terms.items[i];
        if (term->field->prepare && !term->field->prepare(term, catalog, progress, error))
            return false;
        Pass pass = {term, catalog, NULL, progress};
        pass.members = members;
        parallel_for(jobs, tasks, apply_to_block, &pass);
        free(term->passing);
        term->passing = NULL;
    }
    return !progress_cancelled(progress) || FAIL(error, "cancelled");
}

void filter_add_literal(Buffer *out, const char *text)
{
    buffer_add_char(out, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buffer_add_char(out, '\\');
        buffer_add_char(out, *text);
    }
    buffer_add_char(out, '"');
}
