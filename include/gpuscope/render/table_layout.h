/* A table as aligned text of a given width, for the table pane and for standard output. */
#ifndef GPUSCOPE_RENDER_TABLE_LAYOUT_H
#define GPUSCOPE_RENDER_TABLE_LAYOUT_H

#include "gpuscope/render/canvas.h"

typedef struct {
    int column; /* of the table; or one of the two below */
    int x, width;
    int bar_column; /* of a bar, */
    double full;    /* and the percentage that fills it */
} Slot;

enum { SLOT_BAR = -1, SLOT_STACK = -2 };

typedef struct {
    const Table *table;
    int64_t time_unit; /* 0 to choose one for each figure */
    ARRAY(Slot) slots;
    int width;
    size_t first, count; /* the places in the table's order that it serves */
    Messages labels;     /* their names as shown */
} TableLayout;

/* Lays out `count` rows from place `first`. A width of 0 takes what the contents need. */
void table_layout(TableLayout *layout, const Table *table, size_t first, size_t count, int width,
                  int64_t time_unit);
void table_layout_free(TableLayout *layout);

/* A cell that is no text, as it is shown. */
ShortText table_layout_figure(const TableLayout *layout, Value cell, const Column *column);
void table_draw_header(const TableLayout *layout, Canvas *canvas, int x, int y);
void table_draw_row(const TableLayout *layout, size_t place, Canvas *canvas, int x, int y);

#endif
