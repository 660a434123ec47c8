/* Chooses which columns fit, and draws the header and the rows. */
#include "gpuscope/render/table_layout.h"

#include <math.h>

#include "gpuscope/render/name_labels.h"

enum {
    GAP = 2,
    BAR_WIDTH = 10,
    BAR_DROP_ORDER = 5,
    STACK_WIDTH = 24,
    STACK_DROP_ORDER = 3,
    SWATCH_WIDTH = 2,
    NAME_PERCENT = 38,            /* of the width, that statistics give way for */
    NAME_PERCENT_FOR_SPREAD = 50, /* and the minor ones, which have a drop order from this on: */
    SPREAD_DROP_ORDER = 6,
    LEAST_NAME = 30,
    LEAST_TRAILING = 22, /* shapes and the like make do with this, before any figure goes */
    MOST_TRAILING = 90,
    MOST_TEXT = 28,
    MOST_INDENT = 12
};

ShortText table_layout_figure(const TableLayout *layout, Value cell, const Column *column)
{
    ShortText figure = value_format(cell, column->type, layout->time_unit);
    return (column->flags & COLUMN_SIGNED) && figure.text[0] != '-' && cell.integer
               ? format_text("+%s", figure.text)
               : figure;
}

static Value cell_at(const TableLayout *layout, size_t place, int column)
{
    return table_cell(layout->table, layout->table->order.items[place], column);
}

static const TableRow *row_at(const TableLayout *layout, size_t place)
{
    return &layout->table->rows.items[layout->table->order.items[place]];
}

static bool trails(const Table *table, int column)
{
    return column >= 0 && (table->columns[column].type == VALUE_NAME ||
                           (table->columns[column].flags & COLUMN_TRAILS));
}

/* Whether it shares the room that is left. */
static bool stretches(const Table *table, int column)
{
    return trails(table, column) || (column >= 0 && (table->columns[column].flags & COLUMN_WHOLE));
}

static int indent_of(const TableRow *row)
{
    return 2 * MIN(row->depth, MOST_INDENT) + SWATCH_WIDTH;
}

static bool is_worth_showing(const TableLayout *layout, int index)
{
    const Column *column = &layout->table->columns[index];
    if (index == layout->table->sort_column || (column->flags & COLUMN_HIDDEN))
        return !(column->flags & COLUMN_HIDDEN);
    for (size_t place = layout->first;
         place < layout->first + layout->count && !(column->flags & COLUMN_RARE); place++) {
        Value cell = cell_at(layout, place, index);
        if (cell.is_present && (!(column->flags & COLUMN_IF_VARIED) ||
                                cell.integer != cell_at(layout, layout->first, index).integer))
            return true;
    }
    return false;
}

/* Adds a label for each row's name, cut to this width less the row's indent. */
static void add_labels(Messages *labels, const TableLayout *layout, int column, int width)
{
    AUTO_FREE LabelRequest *requests = memory_allocate(layout->count, sizeof *requests);
    for (size_t i = 0; i < layout->count; i++) {
        const TableRow *row = row_at(layout, layout->first + i);
        Value cell = cell_at(layout, layout->first + i, column);
        requests[i] = (LabelRequest){cell.is_present ? cell.text : "", (Kind)row->kind,
                                     MAX(width - indent_of(row), 1), row->label};
    }
    labels_make(labels, requests, layout->count);
}

static int natural_name_width(const TableLayout *layout, int column)
{
    AUTO(messages_free) Messages labels = {0};
    add_labels(&labels, layout, column, MOST_TRAILING);
    int width = text_width(layout->table->columns[column].title) + 1 + SWATCH_WIDTH;
    for (size_t i = 0; i < layout->count; i++)
        width =
            MAX(width, indent_of(row_at(layout, layout->first + i)) + text_width(labels.items[i]));
    return width;
}

static int natural_width(const TableLayout *layout, int index)
{
    const Column *column = &layout->table->columns[index];
    if (column->type == VALUE_NAME)
        return natural_name_width(layout, index);
    int width = text_width(column->title) + (index == layout->table->sort_column);
    for (size_t place = layout->first; place < layout->first + layout->count; place++) {
        Value cell = cell_at(layout, place, index);
        int own = 1;
        if (cell.is_present)
            own = text_width(type_is_text(column->type)
                                 ? cell.text
                                 : table_layout_figure(layout, cell, column).text);
        width = MAX(width, own);
    }
    return stretches(layout->table, index) ? width : MIN(width, MOST_TEXT);
}

static void add_slot(TableLayout *layout, int column, int width)
{
    ARRAY_PUSH(layout->slots, (Slot){column, 0, width, NO_COLUMN, 0});
}

static void add_bar(TableLayout *layout, int column)
{
    const Table *table = layout->table;
    double full = table->columns[column].flags & COLUMN_SCALED_BAR ? 0 : 100;
    for (size_t row = 0;
         row < table->rows.count && (table->columns[column].flags & COLUMN_SCALED_BAR); row++)
        full = fmax(full, table_cell(table, row, column).real);
    ARRAY_PUSH(layout->slots, (Slot){SLOT_BAR, 0, BAR_WIDTH, column, full});
}

static bool is_early(const Table *table, int column)
{
    return column >= 0 && (table->columns[column].flags & COLUMN_EARLY);
}

static void move_last_slot_up(TableLayout *layout)
{
    Slot early = ARRAY_LAST(layout->slots);
    size_t at = layout->slots.count - 1;
    /* Early columns keep their order among themselves. */
    for (; at > 1 && !is_early(layout->table, layout->slots.items[at - 1].column); at--)
        layout->slots.items[at] = layout->slots.items[at - 1];
    layout->slots.items[at] = early;
}

/* Names lead, unless the rows are mainly about something else, which their table's first shown
 * column tells. */
static bool leads(const Table *table, int column)
{
    return column == ((table->columns[0].flags & COLUMN_RARE) != 0) &&
           table->columns[column].type == VALUE_NAME;
}

static void choose_slots(TableLayout *layout)
{
    const Table *table = layout->table;
    for (int i = 0; i < table->column_count; i++) {
        if ((trails(table, i) && !leads(table, i)) || !is_worth_showing(layout, i))
            continue;
        unsigned flags = table->columns[i].flags;
        if (!(flags & COLUMN_AS_BAR))
            add_slot(layout, i, natural_width(layout, i));
        if (flags & COLUMN_EARLY)
            move_last_slot_up(layout);
        if (flags & (COLUMN_WITH_BAR | COLUMN_AS_BAR))
            add_bar(layout, i);
    }
    if (table->has_stacks)
        add_slot(layout, SLOT_STACK, STACK_WIDTH);
    for (int i = 0; i < table->column_count; i++)
        if (trails(table, i) && !leads(table, i) && is_worth_showing(layout, i))
            add_slot(layout, i, natural_width(layout, i));
}

static int drop_order_of(const Table *table, const Slot *slot)
{
    if (slot->column == SLOT_BAR && (table->columns[slot->bar_column].flags & COLUMN_AS_BAR))
        return table->columns[slot->bar_column].drop_order;
    if (slot->column < 0)
        return slot->column == SLOT_BAR ? BAR_DROP_ORDER : STACK_DROP_ORDER;
    return slot->column == table->sort_column ? 0 : table->columns[slot->column].drop_order;
}

/* Names are the last to shrink below `names`, and then shrink with the rest. */
static int width_of(const TableLayout *layout, const Slot *slot, int most, int names)
{
    if (!stretches(layout->table, slot->column))
        return slot->width;
    if (layout->table->columns[slot->column].type == VALUE_NAME)
        most = MAX(most, MIN(names, most * names / LEAST_TRAILING));
    return MIN(slot->width, most);
}

static int width_with(const TableLayout *layout, int most, int names)
{
    int width = -GAP;
    for (size_t i = 0; i < layout->slots.count; i++)
        width += GAP + width_of(layout, &layout->slots.items[i], most, names);
    return width;
}

static bool drop_a_column(TableLayout *layout, int least_order)
{
    size_t chosen = 0;
    for (size_t i = 0; i < layout->slots.count; i++)
        if (drop_order_of(layout->table, &layout->slots.items[i]) >=
            drop_order_of(layout->table, &layout->slots.items[chosen]))
            chosen = i;
    if (!layout->slots.count ||
        drop_order_of(layout->table, &layout->slots.items[chosen]) < least_order)
        return false;
    layout->slots.count--;
    memmove(&layout->slots.items[chosen], &layout->slots.items[chosen + 1],
            (layout->slots.count - chosen) * sizeof(Slot));
    return true;
}

static void place_slots(TableLayout *layout, int width)
{
    int most_trailing = width ? width : MOST_TRAILING;
    int names = MAX(LEAST_NAME, width * NAME_PERCENT / 100);
    while (width && width_with(layout, width * NAME_PERCENT_FOR_SPREAD / 100, names) > width &&
           drop_a_column(layout, SPREAD_DROP_ORDER))
        continue;
    while (width && width_with(layout, LEAST_TRAILING, names) > width && drop_a_column(layout, 1))
        continue;
    while (width && most_trailing > 4 && width_with(layout, most_trailing, names) > width)
        most_trailing--;
    int x = 0;
    FOR_EACH (Slot, slot, layout->slots) {
        slot->width = width_of(layout, slot, most_trailing, names);
        slot->x = x;
        x += slot->width + GAP;
    }
    layout->width = MAX(x - GAP, 0);
}

void table_layout(TableLayout *layout, const Table *table, size_t first, size_t count, int width,
                  int64_t time_unit)
{
    *layout = (TableLayout){.table = table, .time_unit = time_unit, .first = first, .count = count};
    choose_slots(layout);
    place_slots(layout, width);
    FOR_EACH (const Slot, slot, layout->slots)
        if (slot->column >= 0 && table->columns[slot->column].type == VALUE_NAME)
            add_labels(&layout->labels, layout, slot->column, slot->width);
}

void table_layout_free(TableLayout *layout)
{
    messages_free(&layout->labels);
    ARRAY_FREE(layout->slots);
    *layout = (TableLayout){0};
}

static void draw_legend(Canvas *canvas, int x, int y, int width)
{
    int end = x + width;
    for (WorkClass work_class = 0; work_class < CLASS_COUNT; work_class++) {
        canvas_put(canvas, x, y,
                   canvas->has_colour ? L'■' : canvas_block(canvas, 1, class_style(work_class)),
                   class_style(work_class));
        x = canvas_text(canvas, x + 1, y, end - x - 1, class_name(work_class), FAINT) + 1;
    }
}

void table_draw_header(const TableLayout *layout, Canvas *canvas, int x, int y)
{
    const Table *table = layout->table;
    FOR_EACH (const Slot, slot, layout->slots) {
        if (slot->column == SLOT_STACK)
            draw_legend(canvas, x + slot->x, y, slot->width);
        if (slot->column == SLOT_BAR && (table->columns[slot->bar_column].flags & COLUMN_AS_BAR))
            canvas_text(canvas, x + slot->x, y, slot->width, table->columns[slot->bar_column].title,
                        BOLD);
        if (slot->column < 0)
            continue;
        const char *arrow = "";
        if (slot->column == table->sort_column)
            arrow = table_is_descending(table) ? "▾" : "▴";
        ShortText title = format_text("%s%s", table->columns[slot->column].title, arrow);
        int indent = table->columns[slot->column].type == VALUE_NAME ? SWATCH_WIDTH : 0;
        if (type_is_text(table->columns[slot->column].type))
            canvas_text(canvas, x + slot->x + indent, y, slot->width - indent, title.text, BOLD);
        else
            canvas_text_right(canvas, x + slot->x + slot->width, y, title.text, BOLD);
    }
}

static void draw_stack(Canvas *canvas, Box box, const float *shares)
{
    canvas_fill(canvas, box, L'·', FAINT);
    double reached = 0;
    for (WorkClass work_class = 0; work_class < CLASS_COUNT; work_class++) {
        int from = (int)lround(reached * box.width);
        reached = MIN(reached + shares[work_class], 1);
        Style style = class_style(work_class);
        canvas_fill(canvas, (Box){box.x + from, box.y, (int)lround(reached * box.width) - from, 1},
                    canvas->has_colour ? L'■' : canvas_block(canvas, 1, style), style);
    }
}

static void draw_name(const TableLayout *layout, size_t place, Canvas *canvas, Box box)
{
    const TableRow *row = row_at(layout, place);
    int x = box.x + indent_of(row);
    Style style = subject_style(row->subject);
    uint32_t swatch = style.hue && canvas->has_colour ? L'■' : ' ';
    if (!canvas->has_colour && (style.hue == HUE_COMM || style.hue == HUE_MEMORY))
        swatch = canvas_block(canvas, 1, style);
    if (row->has_children)
        swatch = row->is_closed ? L'▸' : L'▾';
    canvas_put(canvas, x - SWATCH_WIDTH, box.y, swatch, style);
    canvas_text(canvas, x, box.y, box.x + box.width - x,
                layout->labels.items[place - layout->first], PLAIN);
}

/* A path that is too long loses its first folders, and not its file and line. */
static void draw_text(Canvas *canvas, Box box, const char *text, Style style)
{
    const char *rest = text;
    while (*rest == '/' && text_width(rest) + (rest != text) > box.width) {
        const char *next = rest + 1 + strcspn(rest + 1, "/( ");
        if (*next != '/')
            break;
        rest = next;
    }
    canvas_printf(canvas, box.x, box.y, box.width, style, "%s%s", rest == text ? "" : "…", rest);
}

void table_draw_row(const TableLayout *layout, size_t place, Canvas *canvas, int x, int y)
{
    const TableRow *row = row_at(layout, place);
    FOR_EACH (const Slot, slot, layout->slots) {
        Box box = {x + slot->x, y, slot->width, 1};
        if (slot->column == SLOT_STACK) {
            draw_stack(canvas, box, row->stack);
            continue;
        }
        Value cell =
            cell_at(layout, place, slot->column == SLOT_BAR ? slot->bar_column : slot->column);
        if (slot->column == SLOT_BAR) {
            canvas_bar(canvas, box, cell.is_present ? cell.real / slot->full : 0,
                       row->subject.topic ? subject_style(row->subject) : FAINT);
            continue;
        }
        ValueType type = layout->table->columns[slot->column].type;
        if (type == VALUE_NAME)
            draw_name(layout, place, canvas, box);
        else if (type_is_text(type))
            draw_text(canvas, box, cell.is_present ? cell.text : "",
                      layout->table->columns[slot->column].flags & COLUMN_COLOURED
                          ? subject_style(row->subject)
                          : PLAIN);
        else
            canvas_text_right(
                canvas, box.x + box.width, y,
                table_layout_figure(layout, cell, &layout->table->columns[slot->column]).text,
                cell.is_present ? PLAIN : FAINT);
    }
}
