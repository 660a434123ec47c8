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

/* A trace of several GPUs has already seen how those wait for each other. */
static bool is_rank_wait(const Cause *cause)
{
    return cause && cause->fix == FIX_BOUND && (cause->situations & IN_RANK_WAIT);
}

static const Cause *cause_of_waiting(const Account *account, uint32_t gpu)
{
    if (account->straggler != NO_PEER)
        return cause_named("slow rank");
    return cause_named(account->arrivals && account->arrivals[gpu].exchanges ? "pipeline bubbles"
                                                                             : "uneven ranks");
}

/* A rank alone takes all its time in collectives for communication, and a straggler's delays for
 * its own affair. `waited` is what is left of its waiting. */
static void add_stored(Account *account, uint32_t gpu, const DigestedLine *stored, int64_t time,
                       int64_t *waited)
{
    const Cause *cause = cause_named(stored->cause);
    Part part = (Part)stored->part;
    bool delays_straggler = cause && part == PART_IDLE && cause->fix == FIX_BLAMED &&
                            account->straggler != NO_PEER && account->arrivals[gpu].is_straggler;
    if (cause == cause_named("exposed communication") || stored->time == 0) {
        int64_t waiting = MIN(time, *waited);
        add_line(account, gpu, part, cause_of_waiting(account, gpu), NULL, waiting);
        *waited -= waiting;
        time -= waiting;
    } else if (delays_straggler || is_rank_wait(cause)) {
        cause = cause_of_waiting(account, gpu);
    }
    add_line(account, gpu, part, cause, part == PART_COMPUTE ? stored->family : NULL, time);
}

static int64_t waiting_in(const Account *account, uint32_t gpu, Part part)
{
    const Arrivals *arrivals = account->arrivals ? &account->arrivals[gpu] : &(Arrivals){0};
    return part == PART_IDLE   ? arrivals->waited_on_host
           : part == PART_COMM ? arrivals->waited_on_gpu
                               : 0;
}

/* Digests of release 0.2.0 have no lines, and then a part is one, without a time of its own. */
static void add_part(Account *account, const Digested *digested, uint32_t gpu, Part part,
                     int64_t time)
{
    static const DigestedLine wholes[PART_COUNT] = {{0, PART_COMPUTE, 0, "", "unknown"},
                                                    {0, PART_COMM, 0, "exposed communication", ""},
                                                    {0, PART_COPIES, 0, "", ""},
                                                    {0, PART_IDLE, 0, "unexplained idle", ""}};
    const DigestedGpu *own = &digested->gpus.items[gpu];
    int64_t stored = 0;
    int64_t stored_waits = 0;
    FOR_EACH (const DigestedLine, line, own->lines) {
        int64_t counted = line->part == part ? line->time : 0;
        stored = saturating_add(stored, counted);
        if (is_rank_wait(cause_named(line->cause)))
            stored_waits = saturating_add(stored_waits, counted);
    }
    bool knows_all_waits = digested->digests.count == 1 && stored;
    int64_t waited = knows_all_waits ? 0 : waiting_in(account, gpu, part);
    waited = MAX(waited - share_of(time, stored_waits, stored), 0);
    FOR_EACH (const DigestedLine, line, own->lines) {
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
            add_part(account, selection->trace->digested, gpu, part, split.parts[part]);
    }
}
