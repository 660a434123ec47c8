/* Input shapes in words. They are JSON: a list of numbers is a tensor, a list of lists is a list of
 * them. */
#include "gpuscope/analysis/details.h"
#include "gpuscope/base/json.h"

enum { FEWEST_TO_FOLD = 3 };

static void add_run(Buffer *out, Text shape, int count)
{
    if (count >= FEWEST_TO_FOLD)
        buffer_printf(out, " %d ×", count);
    for (int i = 0; i < (count >= FEWEST_TO_FOLD ? 1 : count); i++)
        buffer_printf(out, " %.*s", (int)shape.length, shape.bytes);
}

static void add_list(Buffer *out, Text list)
{
    AUTO(buffer_free) Buffer shapes = {0};
    Text previous = {0};
    Text shape;
    int count = 0;
    int run = 0;
    for (JsonItems items = json_elements(list); json_next_element(&items, &shape); count++, run++) {
        if (run && !text_equals(shape, previous)) {
            add_run(&shapes, previous, run);
            run = 0;
        }
        previous = shape;
    }
    add_run(&shapes, previous, run);
    buffer_printf(out, "[%d]%s", count, buffer_text(&shapes));
}

static void add_argument(Buffer *out, Text shape, Text type)
{
    bool is_list = text_starts(shape, "[[");
    bool is_empty = text_is(shape, "[]");
    buffer_add_bytes(out, type.bytes, type.length);
    if (is_list) {
        buffer_add(out, type.length ? "" : "TensorList");
        add_list(out, shape);
    } else if (text_is(shape, "null") || (is_empty && text_is(type, "TensorList"))) {
        /* PyTorch gives [] for any list of more than 30 tensors. */
        buffer_separate(out, " ");
        buffer_add(out, "(shapes not recorded)");
    } else if (!is_empty || !type.length) {
        buffer_separate(out, " ");
        buffer_add_bytes(out, shape.bytes, shape.length);
    }
}

void details_add_shapes(Properties *lines, const char *shapes, const char *types)
{
    AUTO(buffer_free) Buffer shape_text = {0};
    AUTO(buffer_free) Buffer type_text = {0};
    buffer_add(&shape_text, shapes);
    buffer_add(&type_text, types);
    JsonItems shape_items =
        json_elements(json_prepare(&shape_text) ? text_of_buffer(&shape_text) : (Text){0});
    JsonItems type_items =
        json_elements(json_prepare(&type_text) ? text_of_buffer(&type_text) : (Text){0});
    bool has_types = type_items.at;
    Text shape;
    for (int index = 0, first_alike = 0; json_next_element(&shape_items, &shape); index++) {
        Text type = {0};
        AUTO(buffer_free) Buffer line = {0};
        json_next_element(&type_items, &type);
        if (has_types && !json_bare(type).length && text_is(shape, "[]"))
            buffer_add(&line, "None");
        else
            add_argument(&line, shape, json_bare(type));
        bool repeats = index > 0 && strcmp(ARRAY_LAST(*lines).value, buffer_text(&line)) == 0 &&
                       text_is(shape, "[]");
        if (repeats) {
            memory_free(ARRAY_LAST(*lines).name);
            ARRAY_LAST(*lines).name =
                memory_copy_text(format_text("inputs %d-%d", first_alike, index).text);
        } else {
            properties_add(lines, format_text("input %d", first_alike = index).text, "%s",
                           buffer_text(&line));
        }
    }
}
