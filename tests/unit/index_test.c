/* Holds the rows, the interval tree and the unions against brute force, on seeded random traces. */
#include "../support/support.h"
#include "gpuscope/query/selection.h"

enum { LENGTH = 4000, SEEDS = 30 };

typedef struct {
    Trace trace;
    Catalog catalog;
    Subset *subset;
    size_t added;
    uint64_t random;
} SampledRow;

static void make_trace(SampledRow *sampled, uint64_t seed)
{
    static const char *const names[] = {"gemm", "ncclAllReduce", "relu"};
    *sampled = (SampledRow){.random = seed};
    uint64_t *random = &sampled->random;
    Demand demand = {ALL_KINDS, EVERY_NEED};
    Batch batches[2];
    int64_t longest = seed % 3 ? 6 : 400;
    for (size_t i = 0; i < COUNT_OF(batches); i++) {
        Builder *builder = builder_new(&(LoadScope){demand, ALL_TIME, ALL_TIME, NULL});
        batches[i] = (Batch){builder, 0};
        for (int64_t left = random_below(random, 900) + 1; left > 0; left--) {
            Kind kind = (const Kind[]){KIND_KERNEL, KIND_KERNEL, KIND_MEMCPY,
                                       KIND_RANGE}[random_below(random, 4)];
            TrackKey key = {.id = random_below(random, 2),
                            .type = kind == KIND_RANGE ? TRACK_THREAD : TRACK_STREAM};
            Record record = {.start = 1 + random_below(random, LENGTH),
                             .name = builder_name(builder, text_of(names[random_below(random, 3)])),
                             .track = builder_track(builder, &key) & TRACK_MASK,
                             .kind = kind};
            record.end = record.start + random_below(random, longest);
            sampled->added += builder_add(builder, &record);
        }
    }
    Error error;
    ARRAY_PUSH(sampled->trace.sources, (Source){.step = -1});
    assert_true(trace_assemble(&sampled->trace, batches, COUNT_OF(batches), demand, 2, &error));
    assert_true(catalog_build(&sampled->catalog, &sampled->trace, (CatalogOptions){0}, &error));
    sampled->subset = subset_new(&sampled->catalog, (Criteria){seed % 2 ? "!relu" : "", NO_TIME}, 2,
                                 NULL, &error);
    subset_index(sampled->subset, 2);
}

static void for_each_trace(void (*check)(SampledRow *sampled))
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        SampledRow sampled;
        make_trace(&sampled, seed);
        check(&sampled);
        subset_free(sampled.subset);
        catalog_free(&sampled.catalog);
        trace_free(&sampled.trace);
    }
}

static Range random_range(SampledRow *sampled)
{
    int64_t start = random_below(&sampled->random, LENGTH) - 20;
    return (Range){start, start + random_below(&sampled->random, LENGTH / 2)};
}

static void check_rows(SampledRow *sampled)
{
    const Trace *trace = &sampled->trace;
    assert_int_equal(trace->events.count, sampled->added);
    FOR_EACH (const Row, row, trace->rows)
        for (EventId event = row->first + 1; event < row->end; event++)
            assert_true(event_end(trace, event - 1) <= trace->events.start[event]);
    for (EventId event = 0; event < trace->events.count && event_kind(trace, event) == KIND_RANGE;
         event++) {
        const Track *track = event_track(trace, event);
        Range time = event_range(trace, event);
        int64_t latest = -1;
        for (EventId other = track->first; other < track->end; other++) {
            Range around = event_range(trace, other);
            bool is_same = around.start == time.start && around.end == time.end;
            if (around.start <= time.start && time.start < around.end && time.end <= around.end &&
                (!is_same || other < event))
                latest = MAX(latest, around.start);
        }
        EventId parent = trace->events.link[event];
        assert_int_equal(parent == NO_EVENT ? -1 : trace->events.start[parent], latest);
        EventId running = track_innermost(trace, track, time.start + range_length(time) / 2);
        assert_true(running != NO_EVENT && range_touches(event_range(trace, running), time));
    }
}

TEST(rows_never_overlap_and_parents_are_innermost)
{
    for_each_trace(check_rows);
}

static void check_cell(const SampledRow *sampled, const Row *row, Range cell, Occupancy found)
{
    Occupancy expected = {0, NO_EVENT};
    int64_t longest = -1;
    for (EventId event = row->first; event < row->end; event++) {
        Range time = event_range(&sampled->trace, event);
        if (!subset_has(sampled->subset, event) || time.start >= cell.end ||
            (time.end <= cell.start && time.start < cell.start))
            continue;
        int64_t inside = range_length(range_intersection(time, cell));
        expected.busy += inside;
        if (inside > longest)
            expected.dominant = event;
        longest = MAX(longest, inside);
    }
    assert_int_equal(found.busy, expected.busy);
    assert_int_equal(found.dominant, expected.dominant);
}

static void check_tree(SampledRow *sampled)
{
    enum { CELLS = 5 };
    for (size_t round = 0; round < 8 * sampled->trace.rows.count; round++) {
        const Row *row = &sampled->trace.rows.items[round / 8];
        int64_t edges[CELLS + 1] = {random_range(sampled).start};
        for (size_t i = 1; i <= CELLS; i++)
            edges[i] =
                edges[i - 1] + 1 + random_below(&sampled->random, round % 2 ? 4 : LENGTH / 2);
        Occupancy cells[CELLS];
        tree_sample_row(&sampled->subset->tree, row, edges, CELLS, cells);
        for (size_t i = 0; i < CELLS; i++)
            check_cell(sampled, row, (Range){edges[i], edges[i + 1]}, cells[i]);
    }
}

TEST(cells_agree_with_brute_force)
{
    for_each_trace(check_tree);
}

static void check_unions(SampledRow *sampled)
{
    const Trace *trace = &sampled->trace;
    unsigned classes[2 * LENGTH] = {0};
    for (EventId event = 0; event < trace->events.count; event++)
        for (int64_t time = trace->events.start[event]; time < event_end(trace, event); time++)
            if (kind_is_work(event_kind(trace, event)) && subset_has(sampled->subset, event))
                classes[time] |= 1U << catalog_class(&sampled->catalog, event);
    for (int round = 0; round < 20; round++) {
        static const unsigned masks[UNION_COUNT] = {1, 2, 4, 3, 7};
        Range range = random_range(sampled);
        Covered covered = coverage_within(sampled->subset->coverages, range);
        for (size_t which = 0; which < UNION_COUNT; which++) {
            int64_t expected = 0;
            for (int64_t time = MAX(range.start, 0); time < range.end; time++)
                expected += (classes[time] & masks[which]) != 0;
            assert_int_equal(covered.time[which], expected);
        }
    }
}

TEST(busy_time_is_a_union)
{
    for_each_trace(check_unions);
}

static void check_walks(SampledRow *sampled)
{
    Selection selection = selection_of(sampled->subset, random_range(sampled), NULL);
    size_t expected = 0;
    for (EventId event = 0; event < sampled->trace.events.count; event++)
        expected += selection_has(&selection, event);
    size_t walked = 0;
    for (Walk walk = walk_start(&selection, ALL_KINDS); walk_next(&walk);)
        walked++;
    assert_int_equal(walked, expected);
    Chronology chronology = chronology_start(&selection);
    int64_t latest = INT64_MIN;
    for (EventId event = chronology_next(&chronology); event != NO_EVENT;
         event = chronology_next(&chronology), expected--) {
        assert_true(sampled->trace.events.start[event] >= latest);
        latest = sampled->trace.events.start[event];
    }
    assert_int_equal(expected, 0);
    chronology_free(&chronology);
}

TEST(walks_visit_what_touches_the_range)
{
    for_each_trace(check_walks);
}

RUN_TESTS(T(rows_never_overlap_and_parents_are_innermost), T(cells_agree_with_brute_force),
          T(busy_time_is_a_union), T(walks_visit_what_touches_the_range))
