/* Finds a GPU of the table by a name as people type it. */
#include "gpuscope/meaning/costs.h"

#include <ctype.h>

#include "gpuscope/base/sort.h"

enum { NEAREST_NAMES = 5, LONGEST_TYPED = 200 };

/* "NVIDIA A100-SXM4-80GB" becomes " a100 sxm 80 ". */
static void add_plain_words(Buffer *out, Text name)
{
    AUTO(buffer_free) Buffer lower = {0};
    name = text_before(name, "(");
    for (size_t i = 0; i < MIN(name.length, LONGEST_TYPED); i++) {
        unsigned char letter = (unsigned char)name.bytes[i];
        buffer_add_char(&lower, (char)(isalnum(letter) ? tolower(letter) : ' '));
    }
    buffer_add(out, " ");
    Text word;
    for (Text rest = text_of_buffer(&lower); text_split(&rest, " ", &word);) {
        size_t digits = strspn(word.bytes, "0123456789");
        Text unit = {word.bytes + digits, word.length - digits};
        if (text_starts(word, "sxm"))
            word = TEXT("sxm");
        else if (digits && text_is_one_of(unit, "g gb gib"))
            word.length = digits;
        if (word.length && !text_is_one_of(word, "nvidia amd instinct tesla geforce gb"))
            buffer_printf(out, "%.*s ", PRINTED(word));
    }
}

static ShortText without_spaces(const Buffer *words)
{
    ShortText joined = {""};
    size_t length = 0;
    for (const char *at = buffer_text(words); *at && length + 1 < sizeof joined.text; at++)
        if (*at != ' ')
            joined.text[length++] = *at;
    return joined;
}

typedef enum { FITS_NOT, FITS_WORDS, FITS_WORDS_OF_SXM, FITS_WHOLLY } NameFit;

static NameFit fit_of_name(const Buffer *typed, Text name)
{
    AUTO(buffer_free) Buffer own = {0};
    add_plain_words(&own, name);
    bool has_all = typed->length > 1;
    Text word;
    for (Text rest = text_trim(text_of_buffer(typed)); text_split(&rest, " ", &word);)
        has_all = has_all && strstr(own.bytes, format_text(" %.*s ", PRINTED(word)).text);
    bool is_same =
        own.length > 1 && strcmp(without_spaces(typed).text, without_spaces(&own).text) == 0;
    return is_same ? FITS_WHOLLY : has_all ? FITS_WORDS : FITS_NOT;
}

/* Who names no form means that of a server's board. */
static NameFit fit_of(const Buffer *typed, const GpuPeaks *peaks)
{
    NameFit fit = fit_of_name(typed, text_of(peaks->model));
    Text name;
    for (Text rest = text_of(peaks->names); text_split(&rest, "|", &name);) {
        NameFit own = fit_of_name(typed, name);
        fit = MAX(fit, own);
    }
    return fit == FITS_WORDS && strstr(peaks->model, "SXM") ? FITS_WORDS_OF_SXM : fit;
}

static size_t distance_to(const Buffer *typed, const GpuPeaks *peaks)
{
    AUTO(buffer_free) Buffer own = {0};
    add_plain_words(&own, text_of(peaks->model));
    ShortText given = without_spaces(typed);
    size_t distance = text_distance(text_of(given.text), text_of(without_spaces(&own).text));
    Text word;
    for (Text rest = text_trim(text_of_buffer(&own)); text_split(&rest, " ", &word);) {
        size_t to_word = text_distance(text_of(given.text), word);
        distance =
            strcspn(word.bytes, "0123456789") < word.length ? MIN(distance, to_word) : distance;
    }
    return distance;
}

static int compare_distances(const void *typed, uint32_t first, uint32_t second)
{
    size_t to_first = distance_to(typed, peaks_at(first));
    size_t to_second = distance_to(typed, peaks_at(second));
    return COMPARE(to_first, to_second);
}

static void add_nearest(Buffer *out, const Buffer *typed, size_t count)
{
    AUTO_FREE uint32_t *order = sort_sequence(0, count, compare_distances, typed);
    for (size_t i = 0; i < NEAREST_NAMES; i++)
        buffer_printf(out, "%s%s", i ? ", " : "", peaks_at(order[i])->model);
}

const GpuPeaks *peaks_named(const char *typed, Error *error)
{
    AUTO(buffer_free) Buffer words = {0};
    AUTO(buffer_free) Buffer names = {0};
    add_plain_words(&words, text_of(typed));
    const GpuPeaks *best = NULL;
    NameFit best_fit = FITS_NOT;
    bool is_ambiguous = false;
    size_t count = 0;
    for (const GpuPeaks *own; (own = peaks_at(count)); count++) {
        NameFit fit = fit_of(&words, own);
        if (fit)
            buffer_printf(&names, "%s%s", names.length ? ", " : "", own->model);
        if (fit > best_fit) {
            best = own;
            best_fit = fit;
            is_ambiguous = false;
        } else if (fit && fit == best_fit) {
            is_ambiguous |= (int64_t)own->gigabytes != (int64_t)best->gigabytes ||
                            !text_starts(text_of(own->model), best->model);
        }
    }
    if (!best)
        add_nearest(&names, &words, count);
    if (!best)
        error_set(error, "no GPU is known as \"%s\"; the nearest names are %s", typed, names.bytes);
    else if (is_ambiguous)
        error_set(error, "\"%s\" could be %s; name one of them", typed, names.bytes);
    return is_ambiguous ? NULL : best;
}
