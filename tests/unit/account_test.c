/* What must hold of the account and its findings on any run, tried on seeded random ones. */
#include "../support/spans.h"
#include "../support/support.h"
#include "gpuscope/analysis/findings.h"
#include "gpuscope/analysis/prediction.h"

enum { SEEDS = 60, MOST_CAUSES = 32, STREAMS = 3 };

/* A host that drives one or two GPUs, each with a stream for every class of work. */
typedef struct {
    ARRAY(Span) spans;
    uint64_t random;
    int gpus, launches;
    double host, stream_free[2][STREAMS];
} Machine;

static double random_length(Machine *machine)
{
    static const int64_t limits[] = {20, 200, 3000};
    int64_t limit = limits[random_below(&machine->random, COUNT_OF(limits))];
    return (double)(1 + random_below(&machine->random, limit));
}

static void add_host_span(Machine *machine, Span span, double end)
{
    span.start = machine->host;
    machine->host = span.end = end;
    ARRAY_PUSH(machine->spans, span);
}

static void add_work(Machine *machine, int gpu, int stream, Span work)
{
    add_host_span(machine, LAUNCH(0, 0, ++machine->launches), machine->host + 4);
    double hold_up = random_below(&machine->random, 20) ? 0 : random_length(machine);
    work.pid = gpu;
    work.lane = 7 + stream;
    work.launch = machine->launches;
    work.start = MAX(machine->host + 3, machine->stream_free[gpu][stream] + 1) + hold_up;
    machine->stream_free[gpu][stream] = work.end = work.start + random_length(machine);
    ARRAY_PUSH(machine->spans, work);
}

static void synchronize(Machine *machine)
{
    double end = machine->host;
    for (int i = 0; i < machine->gpus * STREAMS; i++)
        end = MAX(end, machine->stream_free[i / STREAMS][i % STREAMS]);
    add_host_span(machine, CALL("cudaDeviceSynchronize", 0, 0), end + 2);
}

static void add_action(Machine *machine)
{
    static const char *const kernels[] = {"mine", "at::native::elementwise_kernel",
                                          "cudnn::nchwToNhwcKernel", "ampere_sgemm_128x64_nn"};
    const Span delays[] = {RANGE("think", 0, 0), RANGE("enumerate(DataLoader)#next", 0, 0),
                           CALL("cudaMalloc", 0, 0), OPERATOR("entire_frame_compile", 0, 0)};
    int gpu = (int)random_below(&machine->random, machine->gpus);
    int64_t which = random_below(&machine->random, 4);
    int64_t choice = random_below(&machine->random, 16);
    if (choice < 6)
        add_work(machine, gpu, which == 0, KERNEL(kernels[which], 0, 0));
    else if (choice < 7)
        add_work(machine, gpu, 1, KERNEL("ncclDevKernel_SendRecv", 0, 0));
    else if (choice < 9)
        add_work(machine, gpu, 2, (Span){"gpu_memcpy", "Memcpy HtoD (Pinned -> Device)"});
    else if (choice < 12)
        add_host_span(machine, delays[which], machine->host + random_length(machine));
    else if (choice < 14)
        machine->host += random_length(machine);
    else
        synchronize(machine);
}

static void write_random_spans(const char *path, uint64_t seed)
{
    Machine machine = {.random = seed};
    machine.gpus = 1 + (int)random_below(&machine.random, 2);
    bool has_steps = random_below(&machine.random, 3);
    for (int64_t steps = 2 + random_below(&machine.random, 5); steps > 0; steps--) {
        double start = machine.host;
        add_work(&machine, 0, 0, KERNEL("first", 0, 0));
        for (int64_t actions = 5 + random_below(&machine.random, 25); actions > 0; actions--)
            add_action(&machine);
        if (has_steps)
            ARRAY_PUSH(machine.spans, RANGE("step", start, machine.host));
    }
    write_spans(path, "'deviceProperties': [{'id': 0, 'name': 'NVIDIA H100 80GB HBM3'}],",
                machine.spans.items, machine.spans.count);
    ARRAY_FREE(machine.spans);
}

typedef void RunCheck(const Recording *recording, const Selection *whole, uint64_t seed);

/* One run in five is the generator's, with any of its faults. */
static void check_random_runs(RunCheck *check)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        ShortText path = format_text("run%d", (int)seed);
        uint64_t random = seed;
        Run run = {.seed = seed, .steps = 5, .is_bare = seed % 20 == 0};
        run.gpus = 1 + (int)random_below(&random, 3);
        run.faults = (unsigned)random_below(&random, (int64_t)2 * FAULT_PAGEABLE);
        if (seed % 5)
            write_random_spans(path.text, seed);
        else
            generate(&pytorch_writer, path.text, &run);
        SelectedRun selected;
        open_selected(&selected, path.text, EVERYTHING);
        check(&selected.recording, &selected.selection, seed);
        close_selected(&selected);
    }
}

static void expect_same(int64_t found, int64_t expected, const char *what, uint64_t seed)
{
    if (found != expected)
        fail_msg("seed %d, %s: %lld and not %lld", (int)seed, what, (long long)found,
                 (long long)expected);
}

typedef struct {
    const Selection *whole;
    const Period *period, *end;
    int64_t time;
    uint64_t seed;
} Tiling;

/* The first class of work that runs at some time in the entry, by looking at all work. */
static Part part_by_search(const Selection *whole, const AccountEntry *entry)
{
    const Gpu *gpu = &whole->trace->gpus.items[entry->gpu];
    Part part = PART_IDLE;
    for (size_t i = 0; i < gpu->work_count; i++)
        if (range_length(range_intersection(event_range(whole->trace, gpu->work[i]), entry->time)))
            part = MIN(part, (Part)catalog_class(whole->catalog, gpu->work[i]));
    return part;
}

static void check_entry(void *context, const AccountEntry *entry)
{
    Tiling *tiling = context;
    assert_true(tiling->period < tiling->end);
    expect_same(entry->time.start, tiling->time, "an entry's start", tiling->seed);
    expect_same(entry->gpu, tiling->period->gpu, "an entry's GPU", tiling->seed);
    expect_same(entry->step, tiling->period->step, "an entry's step", tiling->seed);
    expect_same(entry->part, part_by_search(tiling->whole, entry), "an entry's part", tiling->seed);
    assert_in_range(entry->time.end - entry->time.start, 1,
                    tiling->period->time.end - tiling->time);
    if (entry->part == PART_IDLE)
        assert_non_null(entry->cause);
    else
        assert_true(range_equals(
            range_intersection(event_range(tiling->whole->trace, entry->work), entry->time),
            entry->time));
    tiling->time = entry->time.end;
    if (tiling->time == tiling->period->time.end && ++tiling->period < tiling->end)
        tiling->time = tiling->period->time.start;
}

static void check_tiling(const Recording *recording, const Selection *whole, uint64_t seed)
{
    (void)recording;
    Periods choices[] = {periods_to_judge(whole), periods_of_run(whole),
                         periods_of_timeline(whole)};
    Accountant *accountant = accountant_new(whole, (GivenPeaks){0});
    for (Periods *periods = choices; periods < choices + COUNT_OF(choices); periods++) {
        const Period *first = periods->list.items;
        assert_true(periods->list.count > 0);
        Tiling tiling = {whole, first, first + periods->list.count, first->time.start, seed};
        accountant_visit(accountant, periods, check_entry, &tiling);
        expect_same(tiling.end - tiling.period, 0, "periods that are left", seed);
        periods_free(periods);
    }
    accountant_free(accountant);
}

TEST(entries_fill_each_period_exactly)
{
    check_random_runs(check_tiling);
}

/* Adds the account of one period alone. */
static void add_account_of(Account *sum, const Selection *whole, Period period)
{
    Periods periods = {0};
    ARRAY_PUSH(periods.list, period);
    Account part = account_make(whole, periods, (GivenPeaks){0});
    for (size_t i = 0; i < part.lines.count; i++)
        account_add_line(sum, &part.lines.items[i]);
    account_free(&part);
}

/* Adding a line's opposite leaves nothing of it. */
static void expect_same_lines(Account *parts, const Account *whole, uint64_t seed)
{
    int64_t total = 0;
    for (size_t i = 0; i < whole->lines.count; i++) {
        AccountLine opposite = whole->lines.items[i];
        total += opposite.time;
        opposite.time = -opposite.time;
        account_add_line(parts, &opposite);
    }
    expect_same(total, whole->periods.total, "the sum of the lines", seed);
    for (size_t i = 0; i < parts->lines.count; i++)
        expect_same(parts->lines.items[i].time, 0, line_label(&parts->lines.items[i]), seed);
    account_free(parts);
}

static void check_parts(const Recording *recording, const Selection *whole, uint64_t seed)
{
    (void)recording;
    Account account = account_make(whole, periods_to_judge(whole), (GivenPeaks){0});
    Account by_period = {0};
    Account by_piece = {0};
    uint64_t random = seed;
    for (size_t i = 0; i < account.periods.list.count; i++) {
        Period period = account.periods.list.items[i];
        add_account_of(&by_period, whole, period);
        for (Period piece = period; piece.time.start < period.time.end;
             piece.time.start = piece.time.end) {
            int64_t length = 1 + random_below(&random, range_length(period.time) / 2 + 1);
            piece.time.end = MIN(piece.time.start + length, period.time.end);
            add_account_of(&by_piece, whole, piece);
        }
    }
    expect_same_lines(&by_period, &account, seed);
    expect_same_lines(&by_piece, &account, seed);
    account_free(&account);
}

TEST(the_account_of_a_whole_is_the_sum_of_its_parts)
{
    check_random_runs(check_parts);
}

/* The step time of the recording that --what-if makes. */
static int64_t predicted_step_time(const Recording *recording, const char *const *what_ifs,
                                   size_t count)
{
    Error error;
    Prediction *prediction =
        prediction_new(recording, &(PredictionRequest){{(char **)what_ifs, count}}, NULL, &error);
    if (!prediction)
        fail_msg("%s: %s", what_ifs[0], error.message);
    Subset *subset = subset_new(&prediction->recording.catalog, EVERYTHING, 1, NULL, &error);
    Selection whole = selection_of(subset, ALL_TIME, NULL);
    Periods periods = periods_to_judge(&whole);
    int64_t time = periods_step_time(&periods);
    periods_free(&periods);
    subset_free(subset);
    prediction_free(prediction);
    return time;
}

static size_t replayed_findings;

static void check_gains(const Recording *recording, const Selection *whole, uint64_t seed)
{
    Findings findings = findings_collect(whole, recording, (GivenPeaks){0});
    int64_t step_time = periods_step_time(&findings.account.periods);
    const char *what_ifs[MOST_CAUSES];
    size_t count = 0;
    FOR_EACH (const Finding, own, findings.list) {
        if (own > findings.list.items && own->basis != GAIN_NONE)
            assert_true(own[-1].basis != GAIN_NONE && own[-1].share >= own->share);
        if (!own->what_if.length)
            continue;
        what_ifs[count] = own->what_if.bytes;
        expect_same(own->gain, step_time - predicted_step_time(recording, &what_ifs[count++], 1),
                    own->what_if.bytes, seed);
        assert_true(own->gain >= step_time / 20);
    }
    expect_same(findings.with_all_fixes,
                count ? predicted_step_time(recording, what_ifs, count) : 0, "with all fixes",
                seed);
    replayed_findings += count;
    findings_free(&findings);
}

TEST(each_gain_is_what_its_what_if_predicts)
{
    check_random_runs(check_gains);
    assert_true(replayed_findings >= SEEDS);
}

static void check_unchanged(const Recording *recording, const Selection *whole, uint64_t seed)
{
    Error error;
    const char *what_ifs[] = {"100% .", "100% launch-overhead", "100% cause:host-stalls"};
    Prediction *prediction = prediction_new(
        recording, &(PredictionRequest){{(char **)what_ifs, COUNT_OF(what_ifs)}}, NULL, &error);
    assert_non_null(prediction);
    for (EventId event = 0; event < whole->trace->events.count; event++) {
        Range moved = event_range(&prediction->recording.trace, event);
        expect_same(moved.start, whole->trace->events.start[event], "a start", seed);
        expect_same(moved.end, event_end(whole->trace, event), "an end", seed);
    }
    prediction_free(prediction);
}

TEST(a_replay_without_a_change_moves_nothing)
{
    check_random_runs(check_unchanged);
}

static void check_path(const Recording *recording, const Selection *whole, uint64_t seed)
{
    (void)recording;
    CriticalPath path = critical_path_find(whole);
    int64_t total = 0;
    for (size_t i = 0; i < path.parts.count; i++)
        total += path.parts.items[i].time;
    /* Ranks begin to record at different times, and the path leaves out what one of them lacks. */
    if (whole->trace->sources.count == 1)
        expect_same(total, range_length(whole->trace->work_extent), "the path's length", seed);
    critical_path_free(&path);
}

TEST(the_critical_path_is_as_long_as_the_run)
{
    check_random_runs(check_path);
}

TEST(merged_lines_keep_the_first_of_their_longest_entries)
{
    AccountLine sum = {.longest.time = {0, 10}};
    line_merge(&sum, &(AccountLine){.longest.time = {20, 30}});
    assert_int_equal(sum.longest.time.start, 0);
    line_merge(&sum, &(AccountLine){.longest.time = {40, 51}});
    assert_int_equal(sum.longest.time.start, 40);
}

RUN_TESTS(T(entries_fill_each_period_exactly), T(the_account_of_a_whole_is_the_sum_of_its_parts),
          T(each_gain_is_what_its_what_if_predicts), T(a_replay_without_a_change_moves_nothing),
          T(the_critical_path_is_as_long_as_the_run),
          T(merged_lines_keep_the_first_of_their_longest_entries))
