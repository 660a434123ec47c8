/* Height and colour both show the heat, so that it reads without colour too. */
#include "gpuscope/render/heat.h"
#include <math.h>

enum { WIDEST_COLUMN = 8, WIDEST_HOST = 18, FIGURE_WIDTH = 10, GAP = 2, MOST_NAMED_HOSTS = 4 };
/* Shares of the scale. */
#define COOL 0.05
#define HOT 0.5

typedef struct {
    const HeatPicture *picture;
    Canvas *canvas;
    int host_x, figure_end, cells_x, cells_width;
} HeatDrawing;

ShortText heat_excess_text(double excess)
{
    int64_t time = llround(fmax(fmin(excess, (double)TIME_LIMIT), -(double)TIME_LIMIT));
    return format_text("%s%s", time > 0 ? "+" : "", time ? format_duration(time).text : "0");
}

ShortText heat_column_label(const HeatPicture *picture, size_t column)
{
    const HeatColumn *own = &picture->map->columns.items[column];
    if (!own->step_count)
        return format_instant(own->time.start, range_length(own->time));
    const Step *first = &catalog_steps(picture->catalog)->list.items[own->first_step];
    return own->step_count == 1 ? format_text("step %lld", (long long)first->number)
                                : format_text("steps %lld-%lld", (long long)first->number,
                                              (long long)first[own->step_count - 1].number);
}

static const char *host_of(const HeatPicture *picture, const HeatLine *line)
{
    return interner_get(&picture->map->hosts, picture->map->rows.items[line->row].host);
}

static ShortText rank_label(const HeatPicture *picture, const HeatLine *line)
{
    return picture->is_by_host
               ? format_counted((int64_t)line->ranks, "rank")
               : peer_label(picture->catalog->trace, picture->map->rows.items[line->row].peer);
}

/* By the last row and all hosts, so that nothing moves in scrolling. */
static HeatDrawing lay_out(const HeatPicture *picture, Canvas *canvas, Box box)
{
    const HeatMap *map = picture->map;
    int host_width = 0;
    for (uint32_t i = 0; i < interner_count(&map->hosts); i++)
        host_width = MAX(host_width, MIN(text_width(interner_get(&map->hosts, i)),
                                         MIN(WIDEST_HOST, box.width / 6)));
    int label_width =
        MAX(text_width(peer_label(picture->catalog->trace, ARRAY_LAST(map->rows).peer).text),
            (int)strlen("88 ranks"));
    HeatDrawing drawing = {picture, canvas, .host_x = box.x + label_width + GAP};
    drawing.figure_end = drawing.host_x + host_width + 1 + FIGURE_WIDTH;
    drawing.cells_x = drawing.figure_end + GAP;
    int room = MAX(box.x + box.width - drawing.cells_x, 1);
    int count = (int)map->columns.count;
    drawing.cells_width = room < count ? room : MIN(room / count, WIDEST_COLUMN) * count;
    return drawing;
}

/* The first column at a cell of the screen. */
static size_t column_at(const HeatDrawing *drawing, int cell)
{
    return (size_t)cell * drawing->picture->map->columns.count / (size_t)drawing->cells_width;
}

static size_t column_end_at(const HeatDrawing *drawing, int cell)
{
    return MAX(column_at(drawing, cell + 1), column_at(drawing, cell) + 1);
}

/* Wide columns are kept apart by a blank. Where several share a cell, the hottest shows. */
static void draw_cells(const HeatDrawing *drawing, const float *excesses, int y, bool has_cursor)
{
    const HeatPicture *picture = drawing->picture;
    bool has_gaps = drawing->cells_width > 2 * (int)picture->map->columns.count;
    for (int cell = 0; cell < drawing->cells_width; cell++) {
        size_t first = column_at(drawing, cell);
        if (has_gaps && column_at(drawing, cell + 1) != first)
            continue;
        float excess = NAN;
        for (size_t i = first; i < column_end_at(drawing, cell); i++)
            excess = fmaxf(excess, excesses[i]);
        double heat = excess / fmax(picture->order->scale, 1);
        Style style = heat >= HOT    ? (Style){HUE_WARNING, 0, 0}
                      : heat >= COOL ? (Style){HUE_MARK, 0, 0}
                                     : FAINT;
        uint32_t character =
            heat >= COOL ? L'▁' + (uint32_t)lround(fmin(heat, 1) * (L'▇' - L'▁')) : L'·';
        if (has_cursor && picture->column >= first &&
            picture->column < column_end_at(drawing, cell))
            style = heat >= COOL ? BOLD : HIGHLIGHTED;
        canvas_put(drawing->canvas, drawing->cells_x + cell, y, isnan(excess) ? ' ' : character,
                   style);
    }
}

static void draw_line(const HeatDrawing *drawing, size_t index, Box box)
{
    const HeatPicture *picture = drawing->picture;
    const HeatLine *line = heat_line(picture, index);
    bool is_hot = line->excess >= COOL * picture->order->scale;
    AUTO(buffer_free) Buffer host = {0};
    text_add_squeezed(&host, host_of(picture, line),
                      drawing->figure_end - FIGURE_WIDTH - 1 - drawing->host_x);
    canvas_text(drawing->canvas, box.x, box.y, drawing->host_x - box.x,
                rank_label(picture, line).text, is_hot ? BOLD : PLAIN);
    canvas_text(drawing->canvas, drawing->host_x, box.y, box.width, buffer_text(&host),
                picture->is_by_host ? BOLD : PLAIN);
    canvas_text_right(drawing->canvas, drawing->figure_end, box.y,
                      heat_excess_text(line->excess).text, is_hot ? BOLD : FAINT);
    if (index == picture->line)
        canvas_restyle(drawing->canvas, (Box){0, box.y, drawing->figure_end + 1, 1}, REVERSED);
    draw_cells(drawing, line->cells, box.y, index == picture->line);
}

/* However many there are, the hottest cell of each column among them is in sight. */
static void draw_rest(const HeatDrawing *drawing, size_t first, Box box)
{
    const HeatPicture *picture = drawing->picture;
    size_t count = picture->map->columns.count;
    AUTO_FREE float *hottest = memory_allocate(count, sizeof *hottest);
    for (size_t i = 0; i < count; i++)
        hottest[i] = NAN;
    for (size_t line = first; line < heat_line_count(picture); line++)
        for (size_t i = 0; i < count; i++)
            hottest[i] = fmaxf(hottest[i], heat_line(picture, line)->cells[i]);
    canvas_printf(drawing->canvas, box.x, box.y, drawing->figure_end - box.x, FAINT,
                  "worst of %s more",
                  format_count((int64_t)(heat_line_count(picture) - first)).text);
    draw_cells(drawing, hottest, box.y, false);
}

static void draw_header(const HeatDrawing *drawing, Box box)
{
    const HeatPicture *picture = drawing->picture;
    bool has_steps = picture->map->columns.items[0].step_count;
    canvas_text_right(drawing->canvas, drawing->figure_end, box.y, "over median", FAINT);
    int free_x = drawing->cells_x;
    for (int cell = 0; cell < drawing->cells_width; cell++) {
        size_t column = column_at(drawing, cell);
        if (drawing->cells_x + cell < free_x || (cell && column_at(drawing, cell - 1) == column))
            continue;
        ShortText label = heat_column_label(picture, column);
        Text number = text_before(text_after(text_of(label.text), " "), "-");
        label = has_steps ? format_text("%s%.*s", cell ? "" : "step ", PRINTED(number)) : label;
        if (drawing->cells_x + cell + text_width(label.text) <= box.x + box.width)
            free_x = canvas_text(drawing->canvas, drawing->cells_x + cell, box.y, box.width,
                                 label.text, FAINT) +
                     GAP;
    }
}

static void draw_hosts(const HeatPicture *picture, Canvas *canvas, Box box)
{
    const HeatOrder *order = picture->order;
    AUTO(buffer_free) Buffer text = {0};
    for (size_t i = 0; i < MIN(order->hosts.count, MOST_NAMED_HOSTS) && order->hosts.count > 1;
         i++) {
        const HeatLine *host = &order->hosts.items[i];
        if (host->excess >= COOL * order->scale * sqrt((double)host->ranks))
            buffer_printf(&text, "%s%s %s", text.length ? ", " : "Worst by host: ",
                          *host_of(picture, host) ? host_of(picture, host) : "unknown",
                          heat_excess_text(host->excess).text);
    }
    if (!text.length)
        buffer_add(&text, order->hosts.count > 1 ? "No host stands out."
                          : *host_of(picture, order->hosts.items)
                              ? "All ranks are on one host."
                              : "The traces do not name their hosts.");
    canvas_text(canvas, box.x, box.y, box.width, text.bytes, (Style){HUE_ACCENT, 0, 0});
}

void heat_draw(const HeatPicture *picture, Canvas *canvas, Box box)
{
    if (box.height <= HEAT_FRAME_LINES)
        return;
    HeatDrawing drawing = lay_out(picture, canvas, box);
    Box line = {box.x, box.y, box.width, 1};
    draw_hosts(picture, canvas, line);
    line.y++;
    draw_header(&drawing, line);
    size_t end =
        MIN(picture->top + (size_t)(box.height - HEAT_FRAME_LINES), heat_line_count(picture));
    for (size_t i = picture->top; i < end; i++) {
        line.y++;
        draw_line(&drawing, i, line);
    }
    line.y++;
    if (end < heat_line_count(picture))
        draw_rest(&drawing, end, line);
}
