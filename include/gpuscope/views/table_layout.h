/* A table as aligned text of a given width, for the table pane and for standard output. */
#ifndef GPUSCOPE_VIEWS_TABLE_LAYOUT_H
#define GPUSCOPE_VIEWS_TABLE_LAYOUT_H

#include "gpuscope/views/table.h"

typedef struct {
    int column; /* of the table; or one of the two below */
    int x, width;
} Slot;

enum { SLOT_BAR = -1, SLOT_STACK = -2 };

typedef struct {
    const Table *table;
    int64_t time_unit; /* 0 to choose one for each figure */
    Slot slots[MOST_COLUMNS + 2];
    int slot_count, bar_column, width;
    size_t first, count; /* the places in the table's order that it serves */
    Messages labels;     /* their names as shown */
} TableLayout;

/* Lays out `count` rows from place `first`. A width of 0 takes what the contents need. */
void table_layout(TableLayout *layout, const Table *table, size_t first, size_t count, int width,
                  int64_t time_unit);
void table_layout_free(TableLayout *layout);

void table_draw_header(const TableLayout *layout, Canvas *canvas, int x, int y);
void table_draw_row(const TableLayout *layout, size_t place, Canvas *canvas, int x, int y);

/* A number as people read it. */
ShortText cell_format(Cell cell, ColumnType type, int64_t time_unit);

typedef struct {
    const char *name;
    Kind kind; /* KIND_COUNT for text that is no event's name */
    int width;
} LabelRequest;

/* Adds a short label for each name. Different names never get the same label: what they share is
 * elided in favour of where they differ. */
void labels_make(Messages *labels, const LabelRequest *requests, size_t count);

#endif
