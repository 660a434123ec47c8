/* What copies tell: data that goes back and forth, pages that move on demand, and a loader. */
#include "accountant.h"
#include "gpuscope/base/search.h"
#include "gpuscope/base/sort.h"

/* Fewer are a program's input and its result. */
enum { FEWEST_ROUND_TRIPS = 4 };
/* The driver takes 20 to 50 us to handle a batch of faults, beside moving their pages. */
#define LONGEST_FAULT (50 * MICROSECOND)

bool is_blocking_transfer(const Trace *trace, EventId copy)
{
    const Payload *payload = event_payload(trace, copy);
    return event_kind(trace, copy) == KIND_MEMCPY && copy_blocks_host(trace, copy) &&
           (!payload->has_bytes || payload->bytes > LARGEST_SMALL_COPY);
}

/* NULL for anything but a large copy that the program makes between the host and a GPU. */
static const Payload *transfer_of(const Trace *trace, EventId work)
{
    if (work == NO_EVENT || event_kind(trace, work) != KIND_MEMCPY)
        return NULL;
    const Payload *payload = event_payload(trace, work);
    bool crosses = payload->direction == COPY_TO_DEVICE || payload->direction == COPY_TO_HOST;
    return crosses && !payload_is_migration(payload) && payload->bytes > LARGEST_SMALL_COPY
               ? payload
               : NULL;
}

static int compare_migrations(const void *trace, uint32_t first, uint32_t second)
{
    const int64_t *starts = ((const Trace *)trace)->events.start;
    int order = COMPARE(event_track(trace, first)->gpu, event_track(trace, second)->gpu);
    return order ? order : COMPARE(starts[first], starts[second]);
}

void copies_survey(Accountant *accountant)
{
    const Trace *trace = accountant->trace;
    Subset everything = subset_of_everything(accountant->selection->catalog);
    Selection whole = selection_of(&everything, ALL_TIME, NULL);
    for (Walk walk = walk_start(&whole, KINDS(KIND_MEMCPY)); walk_next(&walk);) {
        const Payload *payload = event_payload(trace, walk.event);
        NumberMap *counts =
            payload->direction == COPY_TO_DEVICE ? &accountant->uploads : &accountant->downloads;
        if (transfer_of(trace, walk.event))
            number_map_set(counts, payload->bytes, number_map_get(counts, payload->bytes, 0) + 1);
        else if (payload_is_migration(payload) && payload->direction == COPY_TO_DEVICE &&
                 event_link(trace, walk.event) == NO_EVENT)
            ARRAY_PUSH(accountant->migrations, walk.event);
    }
    sort_indexes(accountant->migrations.items, accountant->migrations.count, compare_migrations,
                 trace);
}

/* A trace has no addresses, so copies of one size that go both ways about as often are taken for
 * the same data. */
bool copy_makes_round_trip(Accountant *accountant, AccountEntry *entry)
{
    const Payload *payload = transfer_of(accountant->trace, entry->work);
    int64_t up = payload ? number_map_get(&accountant->uploads, payload->bytes, 0) : 0;
    int64_t down = payload ? number_map_get(&accountant->downloads, payload->bytes, 0) : 0;
    return MIN(up, down) >= FEWEST_ROUND_TRIPS * (int64_t)accountant->trace->gpus.count &&
           2 * MIN(up, down) >= MAX(up, down);
}

/* A result that the host waits for cannot. */
bool copy_could_overlap(Accountant *accountant, AccountEntry *entry)
{
    const Trace *trace = accountant->trace;
    const Payload *payload = event_payload(trace, entry->work);
    return event_kind(trace, entry->work) == KIND_MEMCPY && !payload_is_migration(payload) &&
           !(payload->direction != COPY_TO_DEVICE && copy_blocks_host(trace, entry->work));
}

/* A kernel stands still while its pages move, and while the fault before each move is handled. */
bool kernel_waits_for_pages(Accountant *accountant, AccountEntry *entry)
{
    const Trace *trace = accountant->trace;
    const EventId *list = accountant->migrations.items;
    size_t count = accountant->migrations.count;
    if (!count)
        return false;
    Range kernel = event_range(trace, entry->work);
    size_t i = 0;
    BINARY_SEARCH(i, count, compare_migrations(trace, list[probe], entry->work) < 0);
    int64_t waiting = 0;
    for (int64_t reach = kernel.start; i < count && trace->events.start[list[i]] < kernel.end &&
                                       event_track(trace, list[i])->gpu == entry->gpu;
         i++) {
        Range moved = {MAX(trace->events.start[list[i]] - LONGEST_FAULT, reach),
                       MIN(event_end(trace, list[i]), kernel.end)};
        waiting += MAX(moved.end - moved.start, 0);
        reach = MAX(reach, moved.end);
    }
    entry->saved_share = ratio(waiting, range_length(kernel));
    return waiting;
}

/* The step of the nearest kernel before or after a place in a GPU's work. */
static uint32_t step_beside(const Accountant *accountant, const Gpu *gpu, size_t place,
                            bool is_later)
{
    enum { MOST_COPIES = 64 };
    for (size_t i = 0; i < MOST_COPIES && (is_later ? place + i < gpu->work_count : i < place);
         i++) {
        EventId work = gpu->work[is_later ? place + i : place - 1 - i];
        if (event_kind(accountant->trace, work) != KIND_MEMCPY &&
            event_kind(accountant->trace, work) != KIND_MEMSET)
            return steps_in_period(catalog_steps(accountant->selection->catalog),
                                   accountant->trace->events.start[work]);
    }
    return NO_STEP;
}

/* A host that is in nothing, or blocked, until it uploads a step's batch was waiting for that. One
 * such step alone is more likely a checkpoint. */
bool stall_ends_in_input(Accountant *accountant, AccountEntry *entry)
{
    const Trace *trace = accountant->trace;
    const Payload *payload = accountant->may_guess_loader ? transfer_of(trace, entry->work) : NULL;
    if (!payload || payload->direction != COPY_TO_DEVICE ||
        (entry->host != NO_EVENT && !entry->is_self_time &&
         event_kind(trace, entry->host) != KIND_OTHER))
        return false;
    const Steps *steps = catalog_steps(accountant->selection->catalog);
    const Gpu *gpu = &trace->gpus.items[entry->gpu];
    size_t place = trace_count_starting_before(trace, gpu->work, gpu->work_count,
                                               trace->events.start[entry->work]);
    uint32_t step = step_beside(accountant, gpu, place, true);
    if (step == NO_STEP || step == step_beside(accountant, gpu, place, false))
        return false;
    uint32_t own = steps_in_period(steps, entry->time.start);
    return accountant->outlier_count > 1 || own == NO_STEP || !steps->list.items[own].is_outlier;
}
