/* Every action, once: its keys, where it applies and its help. Dispatch, the help pane and the
 * hints all come from this table. */

#include "gpuscope/base/emergency.h"
#include "gpuscope/ui/key_help.h"
#include "panes/panes.h"
#include "panes/table/table.h"
#include "panes/timeline/timeline.h"

enum {
    MAIN = IN_TIMELINE | IN_TABLE,
    EVENTS = MAIN | IN_TEXT,
    ANYWHERE = EVENTS | IN_LIST | IN_FLAME | IN_HEAT
};

enum {
    NEEDS_TIME = 1, /* means nothing in a report without timestamps */
    UNDOABLE = 2,   /* a run of the same such action is undone at once */
    UNDOABLE_EACH = 4,
    TAKES_DIGIT = 8, /* its argument is the key's digit, from 0 */
    /* Without these it does nothing, and no hint offers it. */
    NEEDS_STEPS = 16,
    NEEDS_WORK = 32,
    NEEDS_LAUNCHES = 64,
    NEEDS_SCOPES = 128,
    NEEDS_OBJECT = 256, /* an event or a row under the cursor */
    NEEDS_BRANCH = 512, /* something to fold there */
    NEEDS_GROUPING = 1024,
    NEEDS_HISTORY = 2048,
    NEEDS_PEERS = 4096,
    NEEDS_KERNEL_TABLE = 8192,
};

#define MOVES (NEEDS_TIME | UNDOABLE)
#define JUMPS (NEEDS_TIME | UNDOABLE_EACH)

typedef struct {
    const char *section, *name, *keys;
    unsigned contexts, flags;
    void (*run)(App *app, int argument);
    int argument;
    const char *help; /* NULL for one that shares the line of the action before it */
    struct {
        Theme theme;
        const char *title, *purpose;
    } listed; /* in the menu; without a title if it is not */
} Action;

#define UNLISTED                                                                                   \
    {                                                                                              \
        0                                                                                          \
    }

static const Action actions[] = {
    {"Move", "zoom-in", "w + =", EVENTS | IN_FLAME, MOVES, action_zoom, 1, "zoom in and out",
     UNLISTED},
    {"Move", "zoom-out", "s -", EVENTS | IN_FLAME, MOVES, action_zoom, -1, NULL, UNLISTED},
    {"Move", "pan-left", "a", EVENTS, MOVES, navigation_pan, -1, "pan left and right", UNLISTED},
    {"Move", "pan-right", "d", EVENTS, MOVES, navigation_pan, 1, NULL, UNLISTED},
    {"Move", "left", "h Left", IN_TIMELINE | IN_FLAME | IN_HEAT, NEEDS_TIME, action_move_sideways,
     -1, "cursor by one cell, or ten", UNLISTED},
    {"Move", "right", "l Right", IN_TIMELINE | IN_FLAME | IN_HEAT, NEEDS_TIME, action_move_sideways,
     1, NULL, UNLISTED},
    {"Move", "far-left", "H", IN_TIMELINE | IN_HEAT, NEEDS_TIME, action_move_sideways, -10, NULL,
     UNLISTED},
    {"Move", "far-right", "L", IN_TIMELINE | IN_HEAT, NEEDS_TIME, action_move_sideways, 10, NULL,
     UNLISTED},
    {"Move", "down", "j Down", ANYWHERE, 0, action_move, 1, "down and up: line, or page", UNLISTED},
    {"Move", "up", "k Up", ANYWHERE, 0, action_move, -1, NULL, UNLISTED},
    {"Move", "page-down", "J PgDn", ANYWHERE, 0, action_move, ONE_PAGE, NULL, UNLISTED},
    {"Move", "page-up", "K PgUp", ANYWHERE, 0, action_move, -ONE_PAGE, NULL, UNLISTED},
    {"Move", "top", "g Home", ANYWHERE, 0, action_move, -TO_THE_END, "top and bottom", UNLISTED},
    {"Move", "bottom", "G End", ANYWHERE, 0, action_move, TO_THE_END, NULL, UNLISTED},
    {"Move", "fit", "f", EVENTS, JUMPS, action_fit, 0, "fit mark or event; show all", UNLISTED},
    {"Move",
     "show-all",
     "0",
     EVENTS,
     JUMPS,
     action_show_all,
     0,
     NULL,
     {THEME_PLACE, "Show all", "Zoom out to all GPU work, then to everything."}},
    {"Jump", "previous-event", ",", EVENTS, MOVES, jump_to_neighbour, -1, "previous and next event",
     UNLISTED},
    {"Jump", "next-event", ".", EVENTS, MOVES, jump_to_neighbour, 1, NULL, UNLISTED},
    {"Jump", "previous-step", "(", MAIN, JUMPS | NEEDS_STEPS, jump_to_step, -1,
     "the same by step, or gap", UNLISTED},
    {"Jump",
     "next-step",
     ")",
     MAIN,
     JUMPS | NEEDS_STEPS,
     jump_to_step,
     1,
     NULL,
     {THEME_PLACE, "Next step", "Show one step; ( goes back."}},
    {"Jump", "previous-gap", "{", MAIN, JUMPS | NEEDS_WORK, jump_to_gap, -1, NULL, UNLISTED},
    {"Jump",
     "next-gap",
     "}",
     MAIN,
     JUMPS | NEEDS_WORK,
     jump_to_gap,
     1,
     NULL,
     {THEME_PLACE, "Next gap", "Go to where the GPU idles for long."}},
    {"Jump", "launcher", "[", IN_TIMELINE | IN_TEXT, JUMPS | NEEDS_OBJECT, jump_along_links, -1,
     "to its launch, and back", UNLISTED},
    {"Jump", "launched", "]", IN_TIMELINE | IN_TEXT, JUMPS | NEEDS_OBJECT, jump_along_links, 1,
     NULL, UNLISTED},
    {"Jump",
     "search",
     "/",
     MAIN,
     NEEDS_TIME,
     jump_ask_search,
     0,
     "search; next; previous",
     {THEME_PLACE, "Search", "Find an event, and hide nothing."}},
    {"Jump", "next-match", "n", EVENTS, JUMPS, jump_to_match, 1, NULL, UNLISTED},
    {"Jump", "previous-match", "N", EVENTS, JUMPS, jump_to_match, -1, NULL, UNLISTED},
    {"Jump",
     "go-to",
     "t",
     MAIN,
     NEEDS_TIME,
     jump_ask_place,
     0,
     "go to a time or a step",
     {THEME_PLACE, "Go to", "Go to a time or a step."}},
    {"Jump",
     "name-place",
     "\"",
     MAIN,
     NEEDS_TIME,
     places_ask_name,
     0,
     "name this place; go to one",
     {THEME_PLACE, "Name this place", "Set a named mark to come back to."}},
    {"Jump", "places", "'", MAIN, NEEDS_TIME, action_menu, 1, NULL, UNLISTED},
    {"Select",
     "mark",
     "m",
     MAIN,
     NEEDS_TIME,
     action_mark,
     0,
     "mark a range; select step",
     {THEME_PLACE, "Mark a range", "Start a range at the cursor, or end it."}},
    {"Select",
     "mark-event",
     "M",
     EVENTS,
     JUMPS,
     action_mark_event,
     0,
     NULL,
     {THEME_PLACE, "Select step", "Select the step or event under the cursor."}},
    {"Select",
     "filter",
     "&",
     EVENTS,
     NEEDS_TIME,
     action_open,
     PANE_FILTER,
     "filter; only this name",
     {THEME_PLACE, "Filter", "Keep only some events, by name or any field."}},
    {"Select", "filter-name", "@", MAIN, JUMPS | NEEDS_OBJECT, action_filter_name, 0, NULL,
     UNLISTED},
    {"Select", "undo", "u", EVENTS, NEEDS_TIME | NEEDS_HISTORY, action_undo, 0, "undo", UNLISTED},
    {"Select",
     "slice",
     "x",
     EVENTS,
     NEEDS_TIME,
     action_open,
     PANE_SLICE,
     "slice it to a small trace",
     {THEME_SHARE, "Slice", "Write the selection to a small trace."}},
    {"Ask", "list-views", "v", EVENTS | IN_HEAT, 0, action_menu, 0, "all views and actions; tabs",
     UNLISTED},
    {"Ask", "view", "1 2 3 4 5 6 7 8 9", ANYWHERE, TAKES_DIGIT, table_choose_tab, 0, NULL,
     UNLISTED},
    {"Ask",
     "apply-fix",
     "A",
     MAIN,
     NEEDS_TIME | NEEDS_LAUNCHES,
     action_apply_fix,
     0,
     "try the fix; ask what if",
     {THEME_FIX, "Try the fix", "Predict the run after the best finding's fix."}},
    {"Ask",
     "what-if",
     "W",
     MAIN,
     NEEDS_TIME,
     action_ask_what_if,
     0,
     NULL,
     {THEME_FIX, "What if", "Predict a change, another GPU or another batch size."}},
    {"Ask",
     "compare",
     "c",
     MAIN,
     NEEDS_TIME,
     compare_toggle,
     0,
     "compare; swap the sides",
     {THEME_FIX, "Compare", "What changed since another run, step or rank?"}},
    {"Ask", "swap", "X", MAIN, NEEDS_TIME, compare_swap, 0, NULL, UNLISTED},
    {"Ask",
     "flame",
     "F",
     MAIN,
     NEEDS_TIME | NEEDS_SCOPES,
     action_open,
     PANE_FLAME,
     "flame graph; heat map",
     {THEME_CODE, "Flame graph", "Which calls lead to the time, down to the kernels?"}},
    {"Ask",
     "heat",
     "R",
     MAIN,
     NEEDS_PEERS,
     action_open,
     PANE_HEAT,
     NULL,
     {THEME_RANKS, "Heat map", "Which rank is slow in which step?"}},
    {"Ask",
     "path",
     "p",
     MAIN,
     NEEDS_TIME | NEEDS_LAUNCHES,
     path_toggle,
     0,
     "light the critical path",
     {THEME_FIX, "Light the path", "Show the critical path on the timeline."}},
    {"Ask",
     "sql",
     ":",
     MAIN,
     0,
     table_ask_sql,
     0,
     "ask in SQL",
     {THEME_GPU, "SQL", "Ask a question of your own."}},
    {"Tables", "sort-previous", "<", MAIN, 0, table_sort_by_next, -1, "sort; reverse, or turn over",
     UNLISTED},
    {"Tables", "sort-next", ">", MAIN, 0, table_sort_by_next, 1, NULL, UNLISTED},
    {"Tables", "reverse", "I", MAIN | IN_FLAME, 0, action_reverse, 0, NULL, UNLISTED},
    {"Tables", "group", "b", MAIN | IN_FLAME | IN_HEAT, NEEDS_GROUPING, action_regroup, 0,
     "next grouping; by any field", UNLISTED},
    {"Tables",
     "group-by",
     "B",
     MAIN,
     0,
     table_ask_grouping,
     0,
     NULL,
     {THEME_GPU, "Group by", "Split the table's rows by any field."}},
    {"Tables", "columns", "o", MAIN, NEEDS_TIME | NEEDS_KERNEL_TABLE, table_next_columns, 0,
     "other columns of kernels", UNLISTED},
    {"Tables", "enter", "Enter", ANYWHERE, NEEDS_OBJECT, action_enter, 0, "details; a row's events",
     UNLISTED},
    {"Tables", "fold", "Space", MAIN | IN_HEAT, NEEDS_BRANCH, action_fold, 0, "fold or unfold",
     UNLISTED},
    {"Tables", "switch-pane", "Tab", EVENTS | IN_HEAT, 0, action_switch_pane, 0,
     "other pane; enlarge it", UNLISTED},
    {"Tables", "maximize", "z", EVENTS, 0, action_maximize, 0, NULL, UNLISTED},
    {"General",
     "save",
     "e",
     MAIN,
     0,
     table_ask_save,
     0,
     "save as HTML, SVG or CSV",
     {THEME_SHARE, "Save", "Save a page to share, the timeline as SVG, or the table."}},
    {"General", "copy", "y", EVENTS | IN_FLAME, NEEDS_OBJECT, action_copy, 0,
     "copy the name; the command", UNLISTED},
    {"General",
     "copy-command",
     "Y",
     MAIN,
     0,
     action_copy_command,
     0,
     NULL,
     {THEME_SHARE, "Copy command", "Copy the command line that prints this."}},
    {"General", "warnings", "!", ANYWHERE, 0, action_open, PANE_WARNINGS, "warnings; this help",
     UNLISTED},
    {"General", "help", "?", ANYWHERE, 0, action_open, PANE_HELP, NULL, UNLISTED},
    {"General", "repaint", "Ctrl-L", ANYWHERE, 0, action_repaint, 0, "repaint", UNLISTED},
    {"General", "escape", "Esc", ANYWHERE, 0, action_back, 0, "clear; go back, then quit",
     UNLISTED},
    {"General", "quit", "q", ANYWHERE, 0, action_back, 1, NULL, UNLISTED},
};

static int key_named(Text name)
{
    static const struct {
        const char *name;
        int key;
    } special[] = {{"Left", INPUT_LEFT},    {"Right", INPUT_RIGHT},  {"Up", INPUT_UP},
                   {"Down", INPUT_DOWN},    {"PgUp", INPUT_PAGE_UP}, {"PgDn", INPUT_PAGE_DOWN},
                   {"Home", INPUT_HOME},    {"End", INPUT_END},      {"Tab", INPUT_TAB},
                   {"Enter", INPUT_ENTER},  {"Space", ' '},          {"Esc", INPUT_ESCAPE},
                   {"Ctrl-L", CONTROL('L')}};
    for (size_t i = 0; i < COUNT_OF(special); i++)
        if (text_is(name, special[i].name))
            return special[i].key;
    if (name.length != 1)
        emergency_bug("the keymap names an unknown key", name.bytes);
    return name.bytes[0];
}

static const Action *find_action(int key, Context context)
{
    Text name;
    for (const Action *action = actions; action < actions + COUNT_OF(actions); action++)
        for (Text rest = text_of(action->keys);
             (action->contexts & context) && text_split(&rest, " ", &name);)
            if (key_named(name) == key)
                return action;
    return NULL;
}

/* The cursor of a heat map moves without a timeline. */
static bool has_time(const App *app)
{
    return app->panes[PANE_TIMELINE] || app->overlay == PANE_HEAT;
}

static void run_action(App *app, const Action *action, int key)
{
    if ((action->flags & NEEDS_TIME) && !has_time(app)) {
        app_say_no_events(app);
        return;
    }
    bool is_new_move = (action->flags & UNDOABLE) && app->last_action != action;
    if (app->overlay != PANE_FLAME && ((action->flags & UNDOABLE_EACH) || is_new_move))
        position_remember(app);
    app->last_action = action;
    action->run(app, action->flags & TAKES_DIGIT ? key - '1' : action->argument);
}

void keymap_handle(App *app, int key)
{
    const Pane *pane = app_active_pane(app);
    const Action *action = find_action(key, pane->context);
    if (!pane->context)
        pane->handle(app, key);
    else if (action)
        run_action(app, action, key);
}

void keymap_run(App *app, const char *name)
{
    for (const Action *action = actions; action < actions + COUNT_OF(actions); action++)
        if (strcmp(action->name, name) == 0)
            run_action(app, action, 0);
}

static bool only_moves(const Action *action)
{
    return action && (strcmp(action->section, "Move") == 0 || action->run == jump_to_neighbour);
}

bool keymap_only_moves(int key)
{
    return only_moves(find_action(key, IN_TIMELINE));
}

static unsigned needs_met(const App *app)
{
    const TableRow *row = table_current_row(app);
    bool is_in_table = app->focus == PANE_TABLE;
    unsigned met = app->overlay ? NEEDS_OBJECT | NEEDS_GROUPING | NEEDS_BRANCH : 0;
    met |= has_time(app) ? NEEDS_TIME : 0;
    met |= trace_has_peers(app->trace) ? NEEDS_PEERS : 0;
    met |= app->contents & HAS_STEPS ? NEEDS_STEPS : 0;
    met |= app->contents & WORK_KINDS ? NEEDS_WORK : 0;
    met |= (app->contents & HAS_LAUNCHES) && !catalog_is_blind(app->catalog) ? NEEDS_LAUNCHES : 0;
    met |= app->contents & (SCOPE_KINDS | HAS_STATED_OPERATORS | HAS_SAMPLES) ? NEEDS_SCOPES : 0;
    met |= table_can_regroup(app) ? NEEDS_GROUPING : 0;
    met |= table_view(app)->field_columns ? NEEDS_KERNEL_TABLE : 0;
    met |= app->undo.count ? NEEDS_HISTORY : 0;
    if (is_in_table ? row && (row->target.type || row->has_children)
                    : navigation_event(app) != NO_EVENT)
        met |= NEEDS_OBJECT;
    if (!is_in_table || (row && (row->has_children || row->depth)))
        met |= NEEDS_BRANCH;
    return met;
}

bool keymap_works(const App *app, const char *names)
{
    const unsigned no_needs = UNDOABLE | UNDOABLE_EACH | TAKES_DIGIT;
    Text first = text_before(text_of(names), " ");
    for (const Action *action = actions; action < actions + COUNT_OF(actions); action++)
        if (text_is(first, action->name))
            return app->loading ? only_moves(action) || action->run == action_back
                                : !(action->flags & ~no_needs & ~needs_met(app));
    return true;
}

void keymap_add_keys(Buffer *out, const char *names)
{
    Text name;
    buffer_add(out, *names == '=' ? names + 1 : "");
    for (Text rest = text_of(names); *names != '=' && text_split(&rest, " ", &name);) {
        for (const Action *action = actions; action < actions + COUNT_OF(actions); action++) {
            if (!text_is(name, action->name))
                continue;
            buffer_separate(out, " ");
            buffer_add_bytes(out, action->keys, strcspn(action->keys, " "));
        }
    }
}

bool keymap_help(size_t index, KeyHelp *help)
{
    if (index >= COUNT_OF(actions))
        return false;
    const Action *action = &actions[index];
    *help = (KeyHelp){action->section,        action->keys,        action->help,
                      action->contexts,       action->name,        action->listed.title,
                      action->listed.purpose, action->listed.theme};
    return true;
}
