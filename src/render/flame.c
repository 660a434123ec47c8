/* Orders the call tree by time, and gives each branch its box. */
#include "gpuscope/render/flame.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/render/name_labels.h"
#include "gpuscope/views/registry.h"
#include "parts.h"

#include <stdlib.h>

int64_t flame_time(const Flame *flame, uint32_t row)
{
    Value time = table_cell(&flame->table, row, flame->table.sort_column);
    return time.is_present ? time.integer : 0;
}

const char *flame_name(const Flame *flame, uint32_t row)
{
    return table_get(&flame->table, row, "name").text;
}

/* Going through the order backwards, each row becomes the first of its siblings. */
static void link_rows(Flame *flame)
{
    const Table *table = &flame->table;
    flame->first_child = memory_allocate(table->rows.count, sizeof(uint32_t));
    flame->next_sibling = memory_allocate(table->rows.count, sizeof(uint32_t));
    for (size_t row = 0; row < table->rows.count; row++)
        flame->first_child[row] = NO_ROW_INDEX;
    for (size_t place = table->order.count; place-- > 0;) {
        uint32_t row = table->order.items[place];
        uint32_t parent = table->rows.items[row].parent;
        uint32_t *first = parent == NO_ROW_INDEX ? &flame->first_root : &flame->first_child[parent];
        flame->next_sibling[row] = *first;
        *first = row;
        if (parent == NO_ROW_INDEX)
            flame->total = saturating_add(flame->total, flame_time(flame, row));
    }
}

void flame_build(Flame *flame, ViewRequest request, FlameMeasure measure, bool is_inverted)
{
    *flame = (Flame){.first_root = NO_ROW_INDEX, .measure = measure};
    Table *table = &flame->table;
    request.by = USUAL_GROUPING;
    view_build(measure == FLAME_SAMPLES    ? &sample_tree_view
               : measure == FLAME_GPU_TIME ? &work_tree_view
                                           : views_find(&timed_views, TEXT("tree")),
               request, table);
    int cpu = table_find_column(table, TEXT("cpu_ns"));
    if (measure == FLAME_CPU_TIME || table->sort_column == cpu) {
        flame->measure = FLAME_CPU_TIME;
        table->sort_column = cpu;
    }
    if (is_inverted) {
        Table calls = *table;
        *table = flame_invert(&calls);
        table_free(&calls);
    }
    table_unfold(table, true);
    table_collapse_chains(table, false);
    table_sort(table, 0);
    link_rows(flame);
}

ShortText flame_amount(const Flame *flame, int64_t amount)
{
    if (flame->measure == FLAME_SAMPLES)
        return format_counted(amount, "sample");
    return format_text("%s of %s time", format_duration(amount).text,
                       flame->measure == FLAME_CPU_TIME ? "CPU" : "GPU");
}

void flame_free(Flame *flame)
{
    table_free(&flame->table);
    memory_free(flame->first_child);
    memory_free(flame->next_sibling);
    *flame = (Flame){.first_root = NO_ROW_INDEX};
}

Style flame_style(const Flame *flame, uint32_t row)
{
    const TableRow *about = &flame->table.rows.items[row];
    Style style = subject_style(about->subject);
    if (!kind_is_work(about->kind))
        style.hue =
            about->kind == KIND_COUNT && flame->measure != FLAME_SAMPLES ? HUE_OTHER : HUE_HOST;
    return style;
}

void flame_add_label(Buffer *out, const Flame *flame, uint32_t row, int width)
{
    const TableRow *about = &flame->table.rows.items[row];
    if (about->label && text_width(about->label) <= width) {
        buffer_add(out, about->label);
        return;
    }
    AUTO(buffer_free) Buffer name = {0};
    /* Of a chain, the first call says most: a module's name, and not its "forward". */
    if (about->label)
        buffer_add_text(&name, text_before(text_of(about->label), CHAIN_JOINT));
    else
        short_name(&name, flame_name(flame, row), (Kind)about->kind);
    bar_add_name(out, buffer_text(&name), width);
}

void flame_add_figures(Buffer *out, const Flame *flame, uint32_t row)
{
    Value count = table_get(&flame->table, row, "count");
    buffer_printf(out, "%s (%.1f%%)", flame_amount(flame, flame_time(flame, row)).text,
                  100 * ratio(flame_time(flame, row), flame->total));
    if (flame->measure == FLAME_SAMPLES)
        buffer_printf(out, ", %s", table_get(&flame->table, row, "module").text);
    else if (count.is_present)
        buffer_printf(out, ", %s", format_counted(count.integer, "call").text);
}

/* By CPU time, other threads' work can add up to more than the call that waits for it; the
 * children then share their parent's width. */
static void add_children(FlameBoxes *boxes, const Flame *flame, FlameBox parent, double least_width)
{
    bool is_root = parent.row == NO_ROW_INDEX;
    uint32_t first = is_root ? flame->first_root : flame->first_child[parent.row];
    int64_t sum = 0;
    for (uint32_t row = first; row != NO_ROW_INDEX; row = flame->next_sibling[row])
        sum = saturating_add(sum, flame_time(flame, row));
    int64_t whole = is_root ? sum : MAX(sum, flame_time(flame, parent.row));
    double start = parent.start;
    for (uint32_t row = first; row != NO_ROW_INDEX; row = flame->next_sibling[row]) {
        double width = parent.width * ratio(flame_time(flame, row), whole);
        if (width < least_width)
            return;
        ARRAY_PUSH(*boxes, (FlameBox){row, parent.level + 1, start, width});
        start += width;
    }
}

void flame_lay_out(FlameBoxes *boxes, const Flame *flame, uint32_t top, double least_width)
{
    boxes->count = 0;
    if (top == NO_ROW_INDEX)
        add_children(boxes, flame, (FlameBox){top, -1, 0, 1}, least_width);
    else
        ARRAY_PUSH(*boxes, (FlameBox){top, 0, 0, 1});
    for (size_t i = 0; i < boxes->count; i++)
        add_children(boxes, flame, boxes->items[i], least_width);
}
