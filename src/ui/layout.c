/* Divides the screen's lines between the panes. */
#include "gpuscope/ui/layout.h"

enum {
    FEWEST_LANES = 3,
    FEWEST_TABLE_LINES = 7,
    TABLE_PERCENT = 36,
    FOCUSED_TABLE_PERCENT = 62,
    ROOMY_HEIGHT = 30,
    HEIGHT_FOR_ADVICE = 8,
    HEIGHT_FOR_ACCOUNT = 16,
    HEIGHT_FOR_RULE = 26
};

/* Takes up to `height` lines off the top of what is left. */
static Box take_top(Box *rest, int height)
{
    Box box = {0, rest->y, rest->width, CLAMP(height, 0, rest->height)};
    rest->y += box.height;
    rest->height -= box.height;
    return box;
}

static Box take_bottom(Box *rest, int height)
{
    height = CLAMP(height, 0, rest->height);
    rest->height -= height;
    return (Box){0, rest->y + rest->height, rest->width, height};
}

Layout layout_compute(LayoutRequest request)
{
    Box rest = {0, 0, request.width, request.height};
    Layout layout;
    layout.title = take_top(&rest, request.height > 3);
    layout.hints = take_bottom(&rest, request.height > 2);
    layout.status = take_bottom(&rest, request.height >= ROOMY_HEIGHT ? 2 : request.height > 1);
    layout.overlay = take_bottom(&rest, request.overlay_height);
    int advice_lines = request.shows_advice ? (rest.height >= HEIGHT_FOR_ADVICE) +
                                                  (rest.height >= HEIGHT_FOR_ACCOUNT) +
                                                  (rest.height >= HEIGHT_FOR_RULE)
                                            : 0;
    rest.height -= advice_lines;
    int least_timeline = request.axis_lines + MIN(request.lane_count, FEWEST_LANES);
    int table_height = MAX(rest.height * TABLE_PERCENT / 100, FEWEST_TABLE_LINES);
    table_height = MAX(table_height, rest.height - request.axis_lines - MAX(request.lane_count, 2));
    table_height =
        MAX(table_height, MIN(request.table_lines, MIN(rest.height * FOCUSED_TABLE_PERCENT / 100,
                                                       rest.height - least_timeline)));
    if (!request.shows_table || rest.height - FEWEST_TABLE_LINES < least_timeline)
        table_height = 0;
    if (!request.shows_timeline && request.shows_table)
        table_height = rest.height;
    rest.height += advice_lines;
    layout.table = take_bottom(&rest, table_height);
    layout.advice = take_bottom(&rest, advice_lines);
    if (!request.shows_timeline)
        rest.height = 0;
    layout.axis = take_top(&rest, rest.height > request.axis_lines ? request.axis_lines : 0);
    layout.lanes = rest;
    return layout;
}
