/* Every action, once: its keys, where it applies and its help. Dispatch, the help pane and the
 * hints all come from this table. */
#include "keymap.h"

#include "actions.h"
#include "gpuscope/base/emergency.h"
#include "gpuscope/ui/key_help.h"
#include "panes/jumps.h"
#include "panes/navigation.h"
#include "panes/path.h"
#include "panes/table_commands.h"
#include "panes/table_contents.h"
#include "position.h"

enum { MAIN = IN_TIMELINE | IN_TABLE, EVENTS = MAIN | IN_TEXT, ANYWHERE = EVENTS | IN_LIST };

enum {
    NEEDS_TIME = 1, /* means nothing in a report without timestamps */
    UNDOABLE = 2,   /* a run of the same such action is undone at once */
    UNDOABLE_EACH = 4,
    TAKES_DIGIT = 8, /* its argument is the key's digit, from 0 */
};

#define MOVES (NEEDS_TIME | UNDOABLE)
#define JUMPS (NEEDS_TIME | UNDOABLE_EACH)

typedef struct {
    const char *section, *name, *keys;
    unsigned contexts, flags;
    void (*run)(App *app, int argument);
    int argument;
    const char *help;
} Action;

static const Action actions[] = {
    {"Move", "zoom-in", "w + =", EVENTS, MOVES, navigation_zoom, 1, "zoom in around the cursor"},
    {"Move", "zoom-out", "s -", EVENTS, MOVES, navigation_zoom, -1, "zoom out"},
    {"Move", "pan-left", "a", EVENTS, MOVES, navigation_pan, -1, "pan left"},
    {"Move", "pan-right", "d", EVENTS, MOVES, navigation_pan, 1, "pan right"},
    {"Move", "left", "h Left", IN_TIMELINE, NEEDS_TIME, navigation_move_cursor, -1,
     "move the cursor left"},
    {"Move", "right", "l Right", IN_TIMELINE, NEEDS_TIME, navigation_move_cursor, 1,
     "move the cursor right"},
    {"Move", "far-left", "H", IN_TIMELINE, NEEDS_TIME, navigation_move_cursor, -10,
     "move it ten cells left"},
    {"Move", "far-right", "L", IN_TIMELINE, NEEDS_TIME, navigation_move_cursor, 10,
     "move it ten cells right"},
    {"Move", "down", "j Down", ANYWHERE, 0, action_move, 1, "down a line"},
    {"Move", "up", "k Up", ANYWHERE, 0, action_move, -1, "up a line"},
    {"Move", "page-down", "PgDn J", ANYWHERE, 0, action_move, ONE_PAGE, "down a page"},
    {"Move", "page-up", "PgUp K", ANYWHERE, 0, action_move, -ONE_PAGE, "up a page"},
    {"Move", "top", "g Home", ANYWHERE, 0, action_move, -TO_THE_END, "to the top"},
    {"Move", "bottom", "G End", ANYWHERE, 0, action_move, TO_THE_END, "to the bottom"},
    {"Move", "fit", "f", EVENTS, JUMPS, action_fit, 0, "fit the marked range, or the event"},
    {"Move", "show-all", "0", EVENTS, JUMPS, action_show_all, 0,
     "show all GPU work; again, the whole trace"},
    {"Jump", "previous-event", ",", EVENTS, MOVES, jump_to_neighbour, -1,
     "previous event on this line"},
    {"Jump", "next-event", ".", EVENTS, MOVES, jump_to_neighbour, 1, "next event on this line"},
    {"Jump", "previous-step", "(", MAIN, JUMPS, jump_to_step, -1, "previous step"},
    {"Jump", "next-step", ")", MAIN, JUMPS, jump_to_step, 1, "next step"},
    {"Jump", "previous-gap", "{", MAIN, JUMPS, jump_to_gap, -1, "previous long idle gap"},
    {"Jump", "next-gap", "}", MAIN, JUMPS, jump_to_gap, 1, "next long idle gap"},
    {"Jump", "launcher", "[", IN_TIMELINE | IN_TEXT, JUMPS, jump_along_links, -1,
     "to what launched or encloses this"},
    {"Jump", "launched", "]", IN_TIMELINE | IN_TEXT, JUMPS, jump_along_links, 1,
     "to what it launched, or back again"},
    {"Jump", "go-to", "t", MAIN, NEEDS_TIME, jump_ask_place, 0, "go to a time or a step"},
    {"Jump", "search", "/", MAIN, NEEDS_TIME, jump_ask_search, 0, "search, hiding nothing"},
    {"Jump", "next-match", "n", EVENTS, JUMPS, jump_to_match, 1, "next match"},
    {"Jump", "previous-match", "N", EVENTS, JUMPS, jump_to_match, -1, "previous match"},
    {"Select", "mark", "m", MAIN, NEEDS_TIME, action_mark, 0,
     "start a range at the cursor; again to end it"},
    {"Select", "mark-event", "M", EVENTS, JUMPS, action_mark_event, 0,
     "mark the event; on a step, select it as --step does"},
    {"Select", "filter", "&", EVENTS, NEEDS_TIME, action_open, PANE_FILTER, "filter pane"},
    {"Select", "filter-name", "@", MAIN, JUMPS, action_filter_name, 0, "filter to this name"},
    {"Select", "what-if", "W", MAIN, NEEDS_TIME, action_ask_what_if, 0,
     "predict the run after a change"},
    {"Select", "path", "p", MAIN, NEEDS_TIME, path_toggle, 0, "light the critical path"},
    {"Select", "slice", "x", EVENTS, NEEDS_TIME, action_open, PANE_SLICE,
     "slice pane: write the selection to a file"},
    {"Select", "undo", "u", EVENTS, NEEDS_TIME, action_undo, 0,
     "undo a zoom, jump, mark, filter or what-if"},
    {"Tables", "switch-pane", "Tab", EVENTS, 0, action_switch_pane, 0,
     "switch between the timeline and the table"},
    {"Tables", "view", "1 2 3 4 5 6 7 8 9", ANYWHERE, TAKES_DIGIT, table_choose_tab, 0,
     "choose a view"},
    {"Tables", "list-views", "v", EVENTS, 0, action_open, PANE_VIEWS, "list all views"},
    {"Tables", "sort-previous", "<", MAIN, 0, table_sort_by_next, -1,
     "sort by the previous column"},
    {"Tables", "sort-next", ">", MAIN, 0, table_sort_by_next, 1, "sort by the next column"},
    {"Tables", "reverse", "I", MAIN, 0, table_sort_by_next, 0, "reverse the order"},
    {"Tables", "group", "b", MAIN, 0, table_group_by_next, 0,
     "group by grid, shape, GPU, rank, range..."},
    {"Tables", "compare", "c", MAIN, NEEDS_TIME, table_toggle_compare, 0,
     "compare with another run; again to stop"},
    {"Tables", "sql", ":", MAIN, 0, table_ask_sql, 0, "ask in SQL"},
    {"Tables", "save", "e", MAIN, 0, table_ask_save, 0, "save the table as CSV"},
    {"General", "enter", "Enter", ANYWHERE, 0, action_enter, 0,
     "details of an event; from a row to its instances, and on to the timeline"},
    {"General", "fold", "Space", MAIN, 0, action_fold, 0, "fold or unfold a group, thread or row"},
    {"General", "maximize", "z", EVENTS, 0, action_maximize, 0, "give this pane the whole screen"},
    {"General", "copy", "y", EVENTS, 0, action_copy, 0, "copy the name (OSC 52)"},
    {"General", "warnings", "!", ANYWHERE, 0, action_open, PANE_WARNINGS, "read the warnings"},
    {"General", "help", "?", ANYWHERE, 0, action_open, PANE_HELP, "this help"},
    {"General", "repaint", "Ctrl-L", ANYWHERE, 0, action_repaint, 0, "repaint the screen"},
    {"General", "escape", "Esc", ANYWHERE, 0, action_back, 0,
     "close a pane, cancel, or clear the mark and then the filter"},
    {"General", "quit", "q", ANYWHERE, 0, action_back, 1, "back, then quit"},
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

void keymap_handle(App *app, int key)
{
    const Pane *pane = app_active_pane(app);
    if (!pane->context) {
        pane->handle(app, key);
        return;
    }
    const Action *action = find_action(key, pane->context);
    bool is_pointless = action && (action->flags & NEEDS_TIME) && !app->panes[PANE_TIMELINE];
    if (is_pointless)
        app_say(app, "A report has no timestamps or events, only tables.");
    if (!action || is_pointless)
        return;
    if ((action->flags & UNDOABLE_EACH) ||
        ((action->flags & UNDOABLE) && app->last_action != action))
        position_remember(app);
    app->last_action = action;
    action->run(app, action->flags & TAKES_DIGIT ? key - '1' : action->argument);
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
    *help = (KeyHelp){action->section, action->keys, action->help, action->contexts};
    return true;
}
