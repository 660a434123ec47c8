/* Prepares what entries need, and adds them up. */
#include "accountant.h"

/* For each collective. Hosts drift apart by tens of microseconds with nothing wrong. */
#define LEAST_STRAGGLER_DELAY (100 * MICROSECOND)

static void note_rank_waits(void *rank_waits, const MatchedCollective *collective)
{
    for (size_t i = 0; i < collective->count; i++)
        if (collective->participants[i].wait)
            number_map_set(rank_waits, collective->participants[i].event,
                           collective->participants[i].wait);
}

/* Ranks that warm up at different speeds have no straggler among them. */
static void judge_ranks(Accountant *accountant)
{
    Selection steady = *accountant->selection;
    if (!range_is_empty(accountant->start_up))
        steady.range.start = MAX(steady.range.start, accountant->start_up.end + 1);
    accountant->arrivals = match_collectives(&steady);
    uint32_t peer = accountant->arrivals ? find_straggler(&steady, accountant->arrivals) : NO_PEER;
    const Arrivals *own = peer == NO_PEER ? &(Arrivals){0} : &accountant->arrivals[peer];
    if (ratio(own->delayed, own->collectives) >= LEAST_STRAGGLER_DELAY &&
        ratio(own->delayed, selection_mean_recorded(&steady)) >= LEAST_GAIN_SHARE)
        accountant->straggler = peer;
    if (accountant->arrivals && !accountant->trace->digested)
        collectives_visit(accountant->selection, note_rank_waits, &accountant->rank_waits);
}

static void survey_program(Accountant *accountant)
{
    const Catalog *catalog = accountant->selection->catalog;
    const Trace *trace = accountant->trace;
    const Steps *steps = catalog_steps(catalog);
    accountant->is_network = steps->are_of_network;
    accountant->may_guess_loader =
        steps->are_of_network && steps->are_timed && !trace->kind_counts[KIND_PYTHON] &&
        !memchr(catalog->name_phases, PHASE_DATA, names_count(&trace->names));
    FOR_EACH (const Step, step, steps->list)
        accountant->outlier_count += step->is_outlier;
    copies_survey(accountant);
}

Accountant *accountant_new(const Selection *selection, GivenPeaks peaks)
{
    const Trace *trace = selection->trace;
    trace_require(trace, (Demand)ACCOUNT_DEMAND(0));
    Accountant *accountant = memory_allocate(1, sizeof *accountant);
    *accountant =
        (Accountant){.selection = selection,
                     .trace = trace,
                     .given = peaks,
                     .activity = host_activity_start(selection->catalog),
                     .start_up = start_up_find(selection),
                     .straggler = NO_PEER,
                     .reader = field_reader_start(selection->catalog),
                     .traits = memory_zeroed(names_count(&trace->names), sizeof(KernelTraits)),
                     .peaks = memory_allocate(trace->gpus.count, sizeof(const GpuPeaks *))};
    accountant->processes = trace->digested ? NULL : process_times_find(&accountant->activity);
    for (size_t i = 0; i < trace->gpus.count; i++)
        accountant->peaks[i] = peaks_of(trace, &trace->gpus.items[i]);
    if (!trace->digested)
        survey_program(accountant);
    if (trace_has_peers(trace) && !selection->subset->hides_work)
        judge_ranks(accountant);
    return accountant;
}

void accountant_free(Accountant *accountant)
{
    host_activity_free(&accountant->activity);
    process_times_free(accountant->processes, accountant->trace->processes.count);
    number_map_free(&accountant->rank_waits);
    number_map_free(&accountant->uploads);
    number_map_free(&accountant->downloads);
    ARRAY_FREE(accountant->migrations);
    field_reader_free(&accountant->reader);
    memory_free(accountant->arrivals);
    memory_free(accountant->traits);
    memory_free((void *)accountant->peaks);
    memory_free(accountant);
}

enum { REMEMBERED_LINES = 4096 };

typedef struct {
    Accountant *accountant;
    Account *account;
    CauseTime *times;
    uint32_t recent[REMEMBERED_LINES]; /* a line plus one, by a hash that is quicker than its key */
} Bookkeeping;

static AccountLine *line_of(Bookkeeping *books, const AccountEntry *entry)
{
    EventId blamed = entry_blamed(entry);
    NameId name = blamed == NO_EVENT ? 0 : books->accountant->trace->events.name[blamed];
    uint32_t *recent = &books->recent[hash_mix(name, (uintptr_t)entry->cause) % REMEMBERED_LINES];
    AccountLine *line = *recent ? &books->account->lines.items[*recent - 1] : NULL;
    if (line && line->gpu == entry->gpu && line->part == entry->part &&
        line->cause == entry->cause && line->name == name &&
        line->is_self_time == entry->is_self_time)
        return line;
    const char *family =
        entry->part == PART_COMPUTE ? kernel_traits(books->accountant, blamed)->sort.family : NULL;
    size_t index = account_find_line(books->account,
                                     &(AccountLine){entry->gpu, entry->part, entry->cause, family,
                                                    name, entry->is_self_time, .longest = *entry});
    *recent = (uint32_t)index + 1;
    return &books->account->lines.items[index];
}

static void add_entry(void *books, const AccountEntry *entry)
{
    AccountLine *line = line_of(books, entry);
    int64_t time = range_length(entry->time);
    line->time = saturating_add(line->time, time);
    line->saved = saturating_add(line->saved, (int64_t)(entry->saved_share * (double)time));
    line->count += !entry->is_continued;
    if (time > range_length(line->longest.time))
        line->longest = *entry;
}

static void add_host_time(HostTimes *times, HostTime next)
{
    HostTime *last = times->count ? &ARRAY_LAST(*times) : NULL;
    if (last && last->thread == next.thread && last->time.end == next.time.start)
        last->time.end = next.time.end;
    else
        ARRAY_PUSH(*times, next);
}

static void add_entry_and_time(void *context, const AccountEntry *entry)
{
    Bookkeeping *books = context;
    if (entry->step == NO_STEP || bitset_has(books->account->periods.steps, entry->step))
        add_entry(books, entry);
    CauseTime *own = entry->cause ? &books->times[cause_index(entry->cause)] : NULL;
    if (!own || !own->work)
        return;
    if (entry->part != PART_IDLE)
        bitset_add(own->work, entry->work);
    else if (entry->situation != IN_UNKNOWN_GAP && entry->thread)
        add_host_time(
            &own->host_times,
            (HostTime){track_index(books->accountant->trace, entry->thread), entry->time});
}

static Account make_account(const Selection *selection, Periods periods, GivenPeaks peaks,
                            CauseTime *times)
{
    Accountant *accountant = accountant_new(selection, peaks);
    Account account = {.periods = periods,
                       .start_up = accountant->start_up,
                       .arrivals = accountant->arrivals,
                       .straggler = accountant->straggler};
    Periods all_steps =
        times && periods.step_count ? periods_of_all_steps(selection) : (Periods){0};
    if (selection->trace->digested)
        account_from_digests(&account, selection);
    else
        accountant_visit(accountant, all_steps.step_count ? &all_steps : &periods,
                         times ? add_entry_and_time : add_entry,
                         &(Bookkeeping){accountant, &account, times, {0}});
    periods_free(&all_steps);
    accountant->arrivals = NULL;
    accountant_free(accountant);
    return account;
}

Account account_make(const Selection *selection, Periods periods, GivenPeaks peaks)
{
    return make_account(selection, periods, peaks, NULL);
}

Account account_make_with_times(const Selection *whole, GivenPeaks peaks, CauseTime *times)
{
    return make_account(whole, periods_to_judge(whole), peaks, times);
}

void cause_times_free(CauseTime *times)
{
    for (size_t i = 0; i < cause_count() && times; i++) {
        memory_free(times[i].work);
        ARRAY_FREE(times[i].host_times);
    }
    memory_free(times);
}

void account_free(Account *account)
{
    periods_free(&account->periods);
    ARRAY_FREE(account->lines);
    interner_free(&account->keys);
    memory_free(account->arrivals);
}
