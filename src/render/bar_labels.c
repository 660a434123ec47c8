/* Chooses the words for a bar of the timeline, by the room in it. */
#include "gpuscope/meaning/labels.h"
#include "gpuscope/render/name_labels.h"

#include <string.h>

enum { FEWEST_CELLS_TO_CUT = 12 };

const char *family_short_name(const char *family)
{
    static const char *const words[][2] = {
        {"communication", "comm"}, {"attention", "attn"},  {"convolution", "conv"},
        {"normalization", "norm"}, {"optimizer", "optim"}, {"reduction", "reduce"},
        {"embedding", "index"},    {"pooling", "pool"},    {"elementwise", "elem"}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(family, words[i][0]) == 0)
            return words[i][1];
    return family;
}

/* "mul" of "mul (elementwise)", "mm" of "aten::mm", "forward" of "model.py(12): forward". */
static Text main_word(Text name)
{
    static const char *const qualifiers[] = {": ", "::"};
    name = text_before(text_before(name, " ("), " #");
    if (text_starts(name, "<built-in ")) {
        name = text_after(text_after(name, " "), " ");
        return text_before(text_before(name, " of "), ">");
    }
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        while (text_find(name, qualifiers[i]))
            name = text_after(name, qualifiers[i]);
    return name;
}

bool bar_add_name(Buffer *out, const char *name, int width)
{
    AUTO(buffer_free) Buffer word = {0};
    buffer_add_text(&word, text_width(name) <= width ? text_of(name) : main_word(text_of(name)));
    bool fits = text_width(buffer_text(&word)) <= width || width >= FEWEST_CELLS_TO_CUT;
    if (fits)
        text_add_fitted(out, buffer_text(&word), width);
    return fits;
}

void bar_add_label(Buffer *out, FieldReader *reader, EventId event, int width)
{
    AUTO(buffer_free) Buffer name = {0};
    catalog_add_label(&name, reader->catalog, event);
    if (!bar_add_name(out, buffer_text(&name), width) &&
        event_kind(reader->trace, event) == KIND_KERNEL) {
        const char *family = family_short_name(field_named("family")->get(reader, event).text);
        buffer_add(out, text_width(family) <= width && strcmp(family, "other") != 0 ? family : "");
    }
}
