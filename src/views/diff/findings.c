/* Says what a change did to the account, and to the findings of the run before it. */
#include "sides.h"

enum { MOST_MOVES = 4 };
/* A smaller share of the step is within what two recordings differ by. */
#define LEAST_MOVE_SHARE 0.02

typedef struct {
    const char *label;
    int64_t change; /* a step */
} Move;

static int compare_moves(const void *first, const void *second)
{
    return COMPARE(llabs(((const Move *)second)->change), llabs(((const Move *)first)->change));
}

static void add_moves(Messages *notes, const Findings *sides)
{
    AUTO_FREE ARRAY(Move) moves = {0};
    AUTO(interner_free) Interner labels = {0};
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        const Account *account = &sides[side].account;
        FOR_EACH (const AccountLine, line, account->lines) {
            size_t index = interner_add(&labels, line_label(line), strlen(line_label(line)));
            ARRAY_EXTEND(moves, index + 1);
            moves.items[index].label = line_label(line);
            moves.items[index].change +=
                (side == AFTER ? 1 : -1) * periods_mean_step(&account->periods, line->time);
        }
    }
    ARRAY_SORT(moves, compare_moves);
    AUTO(buffer_free) Buffer note = {0};
    for (size_t i = 0; i < MIN(moves.count, MOST_MOVES); i++) {
        const Move *move = &moves.items[i];
        if (ratio(llabs(move->change), periods_step_time(&sides[BEFORE].account.periods)) >=
            LEAST_MOVE_SHARE)
            buffer_printf(&note, "%s %s %s%s", i ? "," : "What moved:", move->label,
                          move->change > 0 ? "+" : "", format_duration(move->change).text);
    }
    if (note.length)
        messages_add(notes, "%s.", note.bytes);
}

/* Of the findings before that have a gain, the one that shrank most; if none shrank much, the
 * first. */
static const Finding *find_addressed(const Findings *sides)
{
    const Finding *best = NULL;
    double most = 0;
    FOR_EACH (const Finding, own, sides[BEFORE].list) {
        const Finding *now = findings_named(&sides[AFTER], own->name);
        double shrunk = ratio(own->gain - (now ? now->gain : 0),
                              periods_step_time(&sides[BEFORE].account.periods));
        if (own->basis == GAIN_NONE || (best && shrunk < MAX(most, LEAST_GAIN_SHARE)))
            continue;
        best = own;
        most = shrunk;
    }
    return best;
}

static void add_outcome(Messages *notes, const Findings *sides)
{
    const Finding *first = find_addressed(sides);
    if (!first)
        return;
    const Finding *now = findings_named(&sides[AFTER], first->name);
    int64_t before = periods_step_time(&sides[BEFORE].account.periods);
    int64_t gain = before - periods_step_time(&sides[AFTER].account.periods);
    const char *state = now ? "is still there" : "is gone";
    for (size_t i = 0; i < sides[AFTER].unchecked.count; i++)
        if (strcmp(sides[AFTER].unchecked.items[i].name, first->name) == 0)
            state = "cannot be checked now";
    messages_add(notes,
                 "The finding before, %s, %s. Its gain was predicted as %s; the change %s %s "
                 "(%.0f%%).",
                 first->name, state, finding_gain_text(&sides[BEFORE], first).text,
                 gain < 0 ? "lost" : "gained", format_duration(llabs(gain)).text,
                 100 * ratio(llabs(gain), before));
}

void diff_add_findings(Messages *notes, const Findings sides[SIDE_COUNT])
{
    const Periods *before = &sides[BEFORE].account.periods;
    const Periods *after = &sides[AFTER].account.periods;
    if (!before->total || !after->total || !before->step_count != !after->step_count)
        return;
    add_moves(notes, sides);
    add_outcome(notes, sides);
}
