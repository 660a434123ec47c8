/* Draws a pool of memory over time, stacked by what the memory is for. */
#include <math.h>

#include "../parts.h"
#include "gpuscope/render/timeline.h"
#include "gpuscope/trace/counter.h"

enum { EIGHTHS = 8 };

bool stack_at(const Catalog *catalog, const Counter *counter, Range time, RoleBytes *sums)
{
    const Roles *roles = counter->pool ? catalog_known_roles(catalog) : NULL;
    const Allocation *peak = roles ? roles_peak(roles, catalog->trace, counter, time) : NULL;
    if (peak)
        *sums = roles_after(roles, catalog->trace, peak);
    return peak;
}

/* A cell has two colours: that of its largest part, and that of the largest beside it. What is
 * empty above the stack is such a part too. `heights` are in eighths of a cell. */
static void draw_cell(Canvas *canvas, int x, int y, const double *heights, double floor)
{
    static const uint32_t plain[ROLE_COUNT] = {L'█', L'▓', '?', '%', '=', L'▒', L'░'};
    double inside[ROLE_COUNT + 1];
    double reached = -floor;
    for (Role role = 0; role <= ROLE_COUNT; role++) {
        double top = role < ROLE_COUNT ? reached + heights[role] : EIGHTHS;
        inside[role] = fmax(fmin(top, EIGHTHS) - fmax(reached, 0), 0);
        reached = top;
    }
    Role lower = 0;
    for (Role role = 0; role < ROLE_COUNT; role++)
        lower = inside[role] > inside[lower] ? role : lower;
    Role upper = ROLE_COUNT;
    for (Role role = 0; role < ROLE_COUNT && inside[ROLE_COUNT] < 1; role++)
        upper = role != lower && inside[role] > inside[upper] ? role : upper;
    if (inside[lower] <= 0)
        return;
    Style style = subject_style(role_subject(MIN(lower, upper)));
    double share = inside[lower] / (inside[lower] + inside[upper]);
    if (upper == ROLE_COUNT)
        share = 1 - inside[ROLE_COUNT] / EIGHTHS;
    else
        style =
            (Style){style.hue, subject_style(role_subject(MAX(lower, upper))).hue, STYLE_ON_HUE};
    if (!canvas->has_colour && inside[ROLE_COUNT] < 1)
        canvas_put(canvas, x, y, plain[lower], PLAIN);
    else
        canvas_put(canvas, x, y, canvas_block(canvas, lower < upper ? share : 1 - share, style),
                   style);
}

bool timeline_draw_stack(const Timeline *timeline, Lane lane, int y)
{
    const Catalog *catalog = timeline->subset->catalog;
    const Counter *counter = &catalog->trace->counters.items[lane.index];
    if (!counter->pool || !catalog_known_roles(catalog))
        return false;
    double scale = EIGHTHS * lane.lines / counter->peak;
    for (int column = 0; column < timeline->viewport.width; column++) {
        Range cell = {viewport_time(timeline->viewport, column),
                      viewport_time(timeline->viewport, column + 1) - 1};
        RoleBytes sums;
        if (cell.start > catalog->trace->extent.end || !stack_at(catalog, counter, cell, &sums))
            continue;
        double heights[ROLE_COUNT];
        for (Role role = 0; role < ROLE_COUNT; role++)
            heights[role] = scale * (double)MAX(sums.bytes[role], 0);
        draw_cell(timeline->canvas, timeline->gutter + column, y, heights,
                  EIGHTHS * (lane.lines - 1 - lane.line));
    }
    return true;
}

bool timeline_draw_stack_legend(const Timeline *timeline, int y)
{
    const Catalog *catalog = timeline->subset->catalog;
    const Trace *trace = catalog->trace;
    const Counter *fullest = NULL;
    FOR_EACH (const Counter, own, trace->counters)
        fullest = own->pool && (!fullest || own->peak > fullest->peak) ? own : fullest;
    RoleBytes sums;
    double peak = 0;
    Range shown = viewport_range(timeline->viewport);
    if (!fullest || !stack_at(catalog, fullest, shown, &sums) ||
        !counter_peak(fullest, shown, &peak) || sums.bytes[ROLE_UNKNOWN] >= (int64_t)peak)
        return false;
    Canvas *canvas = timeline->canvas;
    int x = canvas_printf(canvas, timeline->gutter, y, timeline->viewport.width, FAINT,
                          "peak %s:", counter_format(trace, fullest, peak).text);
    for (int listed = 0; listed < ROLE_COUNT; listed++) {
        Role role = 0;
        for (Role other = 0; other < ROLE_COUNT; other++)
            role = sums.bytes[other] > sums.bytes[role] ? other : role;
        ShortText words =
            format_text("%s %.0f%%", role_name(role), 100 * (double)sums.bytes[role] / peak);
        if (sums.bytes[role] <= 0 || x + 3 + text_width(words.text) > canvas->width)
            break;
        double alone[ROLE_COUNT] = {0};
        alone[role] = EIGHTHS;
        if (canvas->has_colour)
            canvas_put(canvas, x + 1, y, L'■', subject_style(role_subject(role)));
        else
            draw_cell(canvas, x + 1, y, alone, 0);
        x = canvas_text(canvas, x + 3, y, canvas->width, words.text, FAINT);
        sums.bytes[role] = 0;
    }
    return true;
}
