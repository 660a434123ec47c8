/* Parses the filter language, and says what a filter needs and allows. */
#include "term.h"

bool filter_help(size_t index, FilterHelp *help)
{
    static const FilterHelp pattern = {"gemm|conv",
                                       "a PCRE2 pattern on the name; a capital makes case count"};
    static const FilterHelp general[] = {{"\"Memcpy HtoD\"", "that text, literally"},
                                         {"!nccl", "the opposite of any term"}};
    AUTO_FREE ARRAY(FilterHelp) all = {0};
    ARRAY_PUSH(all, pattern);
    for (size_t i = 0; field_at(i); i++)
        if (field_at(i)->term.example)
            ARRAY_PUSH(all, (FilterHelp){field_at(i)->term.example, field_at(i)->term.help});
    for (size_t i = 0; relation_at(i); i++)
        ARRAY_PUSH(all, relation_at(i)->help);
    for (size_t i = 0; i < COUNT_OF(general); i++)
        ARRAY_PUSH(all, general[i]);
    bool exists = index < all.count;
    if (exists)
        *help = all.items[index];
    return exists;
}

/* Moves past "name:". A second colon makes it a C++ name such as "range::begin". */
static bool read_label(const char **at, Text name)
{
    if (strncmp(*at, name.bytes, name.length) != 0)
        return false;
    const char *after = *at + name.length;
    if (after[0] != ':' || after[1] == ':')
        return false;
    *at = after + 1;
    return true;
}

/* Moves past "name>=" or the like. "name:" is taken too, with no orders, to be refused. */
static bool read_comparison(const char **at, Text name, unsigned *orders)
{
    if (strncmp(*at, name.bytes, name.length) != 0)
        return false;
    const char *after = *at + name.length;
    if (*after == '<' || *after == '>')
        *orders |= *after++ == '<' ? ORDER_LESS : ORDER_GREATER;
    if (*after == '=') {
        *orders |= ORDER_EQUAL;
        after++;
    }
    if (!*orders && *after != ':')
        return false;
    *at = after;
    return true;
}

static bool read_name(const char **at, Text name, TermTest test, Term *term)
{
    return test == TEST_COMPARISON ? read_comparison(at, name, &term->orders)
                                   : read_label(at, name);
}

/* A term that names nothing, such as "nccl:all_reduce", stays a pattern. */
static void read_subject(Term *term, const char **at)
{
    for (size_t i = 0; relation_at(i); i++) {
        const Relation *relation = relation_at(i);
        if (read_label(at, text_of(relation->name)) ||
            (relation->field && read_label(at, text_of(relation->field)))) {
            term->relation = relation;
            return;
        }
    }
    for (size_t i = 0; field_at(i); i++) {
        const Field *field = field_at(i);
        TermTest test = term_test_for(field);
        bool is_whole = read_name(at, text_of(field->name), test, term);
        if (is_whole || read_name(at, text_before(text_of(field->name), "_ns"), test, term)) {
            term->is_in_nanoseconds = is_whole && text_ends(text_of(field->name), "_ns");
            term->field = field;
            term->test = test;
            return;
        }
    }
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

/* On an error, `at` is left on the place that is wrong. */
static bool parse_value(Term *term, const char **at, Error *error)
{
    if (term->test == TEST_COMPARISON && !term->orders)
        return FAIL(error, "expected < <= = >= or >, as in %s",
                    term->field->term.example ? term->field->term.example : "dur>=10us");
    const char *start = *at;
    bool is_quoted = *start == '"';
    bool (*parse)(Term *, Text, bool, Error *) =
        term->relation ? term->relation->parse : term_parse_value;
    AUTO(buffer_free) Buffer value = {0};
    bool is_valid = read_value(at, &value, error);
    /* A bare time is in seconds, unless the name before it says otherwise. */
    if (term->is_in_nanoseconds && value.length && is_digit(value.bytes[value.length - 1]))
        buffer_add(&value, "ns");
    if (is_valid && !parse(term, text_of_buffer(&value), is_quoted, error)) {
        *at = MIN(start + is_quoted + MAX(error->column - 1, 0), *at);
        is_valid = false;
    }
    return is_valid;
}

static bool parse_term(Term *term, const char **at, Error *error)
{
    term->is_negated = **at == '!';
    *at += term->is_negated;
    const char *start = *at;
    read_subject(term, at);
    if (!parse_value(term, at, error))
        return false;
    Buffer text = {0};
    buffer_add_bytes(&text, start, (size_t)(*at - start));
    term->text = buffer_take(&text);
    return true;
}

Filter *filter_parse(const char *text, Error *error)
{
    if (!text)
        text = "";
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
    for (size_t i = 0; i < filter->terms.count; i++)
        term_free(&filter->terms.items[i]);
    ARRAY_FREE(filter->terms);
    memory_free(filter);
}

bool filter_is_blank(const Filter *filter)
{
    return !filter->terms.count;
}

static bool is_about(const Term *term, const char *field)
{
    return term->field == field_named(field);
}

bool filter_hides_work(const Filter *filter)
{
    for (size_t i = 0; i < filter->terms.count; i++)
        if (!is_about(&filter->terms.items[i], "gpu") && !is_about(&filter->terms.items[i], "rank"))
            return true;
    return false;
}

KindSet filter_kinds(const Filter *filter)
{
    KindSet kinds = ALL_KINDS;
    FOR_EACH (const Term, term, filter->terms) {
        if (is_about(term, "kind"))
            kinds &= term->is_negated ? ~term->choices : term->choices;
        else if (term->field && term->field->term.kinds && !term->is_negated)
            kinds &= term->field->term.kinds;
    }
    return kinds;
}

Demand filter_demand(const Filter *filter)
{
    Demand demand = {0};
    FOR_EACH (const Term, term, filter->terms) {
        if (term->field)
            demand = demand_union(demand, field_demand(term->field, ALL_KINDS));
        if (term->relation)
            demand = demand_union(demand, term->relation->demand);
    }
    return demand;
}

static bool allows_number(const Filter *filter, const char *field, int64_t number)
{
    FOR_EACH (const Term, term, filter->terms)
        if (is_about(term, field) && term_lists(term, number) == term->is_negated)
            return false;
    return true;
}

bool filter_allows_gpu(const Filter *filter, const Gpu *gpu)
{
    return allows_number(filter, "rank", gpu->rank) && allows_number(filter, "gpu", gpu->number);
}

bool filter_allows_place(const Filter *filter, int64_t rank, int64_t gpu)
{
    return allows_number(filter, "rank", rank) && (gpu < 0 || allows_number(filter, "gpu", gpu));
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
