/* The account of a run that was opened from digests. Each rank's own says how a part of its time
 * divides; only the waiting for other ranks has to be worked out here. */
#include "accountant.h"

static void add_line(Account *account, uint32_t gpu, Part part, const Cause *cause,
                     const char *family, int64_t time)
{
    AccountEntry nowhere = {NO_TIME, gpu, NO_STEP, part, .work = NO_EVENT, .host = NO_EVENT};
    if (time)
        account_add_line(
            account, &(AccountLine){gpu, part, cause, family, .time = time, .longest = nowhere});
}

/* A rank alone takes all its time in collectives for communication, and a straggler's delays for
 * its own affair. `waited` is what is left of its waiting. */
static void add_stored(Account *account, uint32_t gpu, const DigestedLine *stored, int64_t time,
                       int64_t *waited)
{
    const Cause *cause = cause_named(stored->cause);
    const Cause *slow_rank = cause_named("slow rank");
    bool has_straggler = account->straggler != NO_PEER;
    Part part = (Part)stored->part;
    if (cause == cause_named("exposed communication") || stored->time == 0) {
        int64_t waiting = MIN(time, *waited);
        add_line(account, gpu, part,
                 has_straggler ? slow_rank
                               : cause_named(account->arrivals && account->arrivals[gpu].exchanges
                                                 ? "pipeline bubbles"
                                                 : "uneven ranks"),
                 NULL, waiting);
        *waited -= waiting;
        time -= waiting;
    } else if (cause && part == PART_IDLE && cause->fix == FIX_BLAMED && has_straggler &&
               account->arrivals[gpu].is_straggler) {
        cause = slow_rank;
    }
    add_line(account, gpu, part, cause, part == PART_COMPUTE ? stored->family : NULL, time);
}

/* Digests of release 0.2.0 have no lines, and then a part is one, without a time of its own. */
static void add_part(Account *account, const DigestedGpu *own, uint32_t gpu, Part part,
                     int64_t time)
{
    static const DigestedLine wholes[PART_COUNT] = {{0, PART_COMPUTE, 0, "", "unknown"},
                                                    {0, PART_COMM, 0, "exposed communication", ""},
                                                    {0, PART_COPIES, 0, "", ""},
                                                    {0, PART_IDLE, 0, "unexplained idle", ""}};
    const Arrivals *arrivals = account->arrivals ? &account->arrivals[gpu] : &(Arrivals){0};
    int64_t waited = part == PART_IDLE   ? arrivals->waited_on_host
                     : part == PART_COMM ? arrivals->waited - arrivals->waited_on_host
                                         : 0;
    int64_t stored = 0;
    for (size_t i = 0; i < own->lines.count; i++)
        if (own->lines.items[i].part == part)
            stored = saturating_add(stored, own->lines.items[i].time);
    for (const DigestedLine *line = own->lines.items; line < own->lines.items + own->lines.count;
         line++) {
        if (line->part != part || stored < line->time)
            continue;
        int64_t share = share_of(time, line->time, stored);
        add_stored(account, gpu, line, share, &waited);
        stored -= line->time;
        time -= share;
    }
    add_stored(account, gpu, &wholes[part], time, &waited);
}

void account_from_digests(Account *account, const Selection *selection)
{
    for (uint32_t gpu = 0; gpu < selection->trace->gpus.count; gpu++) {
        Split split = periods_split(selection, &account->periods, gpu);
        for (Part part = 0; part < PART_COUNT; part++)
            add_part(account, &selection->trace->digested->gpus.items[gpu], gpu, part,
                     split.parts[part]);
    }
}
