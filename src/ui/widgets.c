/* Rules, wrapped text and the progress bar. */
#include "pane.h"

enum { PROGRESS_WIDTH = 20 };

void draw_rule(Canvas *canvas, Box box, const char *title, const char *note)
{
    if (box.height < 1)
        return;
    canvas_fill(canvas, (Box){box.x, box.y, box.width, 1}, L'─', FAINT);
    int x = *title ? canvas_printf(canvas, 1, box.y, box.width - 2, HIGHLIGHTED, " %s ", title) : 0;
    int width = MIN(text_width(note) + 2, box.width - x - 2);
    if (*note)
        canvas_printf(canvas, box.width - 1 - width, box.y, width, FAINT, " %s ", note);
}

int draw_wrapped(Canvas *canvas, Box box, const char *text, Style style)
{
    int y = box.y;
    for (; *text && y < box.y + box.height; y++) {
        size_t length = y + 1 < box.y + box.height ? text_wrap(text, box.width) : strlen(text);
        canvas_printf(canvas, box.x, y, box.width, style, "%.*s", (int)length, text);
        text += length + (text[length] == ' ');
    }
    return y - box.y;
}

void draw_progress(Canvas *canvas, Box box, const Progress *progress, const char *advice)
{
    const char *activity = progress->activity;
    int x = canvas_printf(canvas, box.x, box.y, box.width, BOLD, "%s… ",
                          activity ? activity : "Working");
    if (progress->total) {
        Box bar = {x, box.y, MIN(PROGRESS_WIDTH, box.width / 3), 1};
        canvas_fill(canvas, bar, L'·', FAINT);
        canvas_bar(canvas, bar, progress_fraction(progress), ACCENT);
        x = canvas_printf(canvas, x + bar.width, box.y, box.width, PLAIN, " %3.0f%% ",
                          100 * progress_fraction(progress));
    }
    canvas_text(canvas, x + 1, box.y, box.width, advice, FAINT);
}
