/* The details pane, also for the entries of reports. */
#include "panes.h"

#include "gpuscope/analysis/details.h"

/* On a small screen it takes more than half, but leaves a few lanes in sight. */
enum { USEFUL_LINES = 14, LINES_TO_LEAVE = 7 };

typedef struct {
    TextLines text;
    EventId event; /* that the lines are about */
} DetailsPane;

static DetailsPane *state_of(const App *app)
{
    return app->states[PANE_DETAILS];
}

static void tear_down(App *app)
{
    text_lines_clear(&state_of(app)->text);
}

static void move(App *app, int64_t lines)
{
    text_lines_scroll(&state_of(app)->text, lines);
}

static void read_event(App *app)
{
    DetailsPane *pane = state_of(app);
    pane->event = app->position.event;
    text_lines_clear(&pane->text);
    details_of_event(&pane->text.lines, app->recording, pane->event);
}

static bool open_on_event(App *app)
{
    read_event(app);
    app->is_zoomed = false;
    return true;
}

void details_open_entry(App *app, size_t entry)
{
    text_lines_clear(&state_of(app)->text);
    details_of_entry(&state_of(app)->text.lines, app->trace, entry);
    app->is_zoomed = false;
    app_open(app, PANE_DETAILS);
}

/* While it is open, it follows jumps from one event to another. */
static void notice(App *app, Notice what)
{
    EventId event = app->position.event;
    if (app->overlay != PANE_DETAILS || event == state_of(app)->event)
        return;
    if (event != NO_EVENT)
        read_event(app);
    else if (what == NOTICE_UNDO)
        app_close(app);
}

static int height(const App *app, int available)
{
    return app->is_zoomed ? available
                          : MAX(available / 2, MIN(available - LINES_TO_LEAVE, USEFUL_LINES));
}

static void draw(App *app, Box box)
{
    TextLook look = {"Details", FAINT, .leads_with_name = true, .shortens_name = !app->is_zoomed};
    text_lines_draw(&state_of(app)->text, &app->canvas, box, &look);
}

static const Hint *hints(const App *app)
{
    static const Hint details[] = {
        {"launcher", "launcher"}, {"launched", "launched"}, {"previous-event next-event", "event"},
        {"down up", "scroll"},    {"maximize", "enlarge"},  {"copy", "copy name"},
        {"fit", "fit"},           {"escape", "close"},      {0}};
    (void)app;
    return details;
}

#define DETAILS_CALLBACKS                                                                          \
    .context = IN_TEXT, .has_own_zoom = true, .state_size = sizeof(DetailsPane),                   \
    .tear_down = tear_down, .height = height, .draw = draw, .move = move, .enter = app_close

const Pane details_pane = {DETAILS_CALLBACKS, .open = open_on_event, .notice = notice,
                           .hints = hints};
const Pane entry_pane = {DETAILS_CALLBACKS, .hints = text_lines_hints};
