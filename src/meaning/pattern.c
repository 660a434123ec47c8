/* Compiles and matches patterns with PCRE2. */
#include "gpuscope/meaning/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "gpuscope/base/bitset.h"
#include "gpuscope/base/emergency.h"
#include "gpuscope/base/versions.h"

/* PCRE2's own limits let one short name take a fifth of a second and gigabytes. */
enum { MATCH_LIMIT = 1000000, HEAP_LIMIT_KIBIBYTES = 32 << 10 };

struct Pattern {
    pcre2_code *code;
    pcre2_match_data *data;
    pcre2_match_context *limits;
};

void add_pattern_library_version(Buffer *out)
{
    char version[64] = "";
    uint32_t has_jit = 0;
    pcre2_config(PCRE2_CONFIG_VERSION, version);
    pcre2_config(PCRE2_CONFIG_JIT, &has_jit);
    buffer_printf(out, "PCRE2 %s%s\n", version, has_jit ? ", with JIT" : "");
}

static bool has_capital(Text source)
{
    for (size_t i = 0; i < source.length; i++) {
        if (source.bytes[i] == '\\')
            i++; /* \S is not a capital */
        else if (source.bytes[i] >= 'A' && source.bytes[i] <= 'Z')
            return true;
    }
    return false;
}

static uint32_t options_for(Text source, PatternStyle style)
{
    if (style == PATTERN_LITERAL)
        return PCRE2_UTF | PCRE2_LITERAL;
    bool ignores_case = style == PATTERN_SMART_CASE && !has_capital(source);
    return PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C | (ignores_case ? PCRE2_CASELESS : 0);
}

Pattern *pattern_compile(Text source, PatternStyle style, Error *error)
{
    int status = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)source.bytes, source.length,
                                     options_for(source, style), &status, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR reason[200];
        pcre2_get_error_message(status, reason, sizeof reason);
        error_set(error, "%s; put text in \"quotes\" to take it literally", (const char *)reason);
        error->column = (int)offset + 1;
        return NULL;
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* without a JIT, matching is only slower */
    Pattern *pattern = memory_allocate(1, sizeof *pattern);
    *pattern = (Pattern){code, pcre2_match_data_create_from_pattern(code, NULL),
                         pcre2_match_context_create(NULL)};
    if (!pattern->data || !pattern->limits)
        emergency_out_of_memory();
    pcre2_set_match_limit(pattern->limits, MATCH_LIMIT);
    pcre2_set_heap_limit(pattern->limits, HEAP_LIMIT_KIBIBYTES);
    return pattern;
}

void pattern_free(Pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_code_free(pattern->code);
    pcre2_match_data_free(pattern->data);
    pcre2_match_context_free(pattern->limits);
    memory_free(pattern);
}

/* Shown names are valid UTF-8 already, so the check is skipped. */
static int run(Pattern *pattern, const char *subject, uint32_t options)
{
    return pcre2_match(pattern->code, (PCRE2_SPTR)subject, strlen(subject), 0,
                       options | PCRE2_NO_UTF_CHECK, pattern->data, pattern->limits);
}

Match pattern_match(Pattern *pattern, const char *subject, Text *group)
{
    int groups = run(pattern, subject, 0);
    if (groups == PCRE2_ERROR_JIT_STACKLIMIT)
        groups = run(pattern, subject, PCRE2_NO_JIT);
    if (groups < 0)
        return groups == PCRE2_ERROR_NOMATCH ? MATCH_NO : MATCH_GAVE_UP;
    const PCRE2_SIZE *bounds =
        pcre2_get_ovector_pointer(pattern->data) + (ptrdiff_t)2 * (groups - 1);
    if (group)
        *group = groups > 1 ? text_between(subject + bounds[0], subject + bounds[1]) : (Text){0};
    return MATCH_YES;
}

bool pattern_fail(const char *subject, Error *error)
{
    return FAIL(error,
                "the pattern takes too long on \"%.40s\"; avoid nested repeats such as (a+)+",
                subject);
}

uint64_t *pattern_match_names(Pattern *pattern, const Names *names, KindSet kinds,
                              const Progress *progress, Error *error)
{
    uint64_t *matching = bitset_new(names_count(names));
    for (NameId name = 0; name < names_count(names); name++) {
        if (!(names->kinds.items[name] & kinds))
            continue;
        Match match = pattern_match(pattern, names_text(names, name), NULL);
        if (match == MATCH_GAVE_UP || progress_cancelled(progress)) {
            pattern_fail(names_text(names, name), error);
            memory_free(matching);
            return NULL;
        }
        if (match == MATCH_YES)
            bitset_add(matching, name);
    }
    return matching;
}
