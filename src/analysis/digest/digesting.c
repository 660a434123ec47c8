/* Measures the totals of a digest, with the analyses that would otherwise be asked later. */
#include "gpuscope/analysis/digesting.h"
#include "gpuscope/analysis/findings.h"
#include "kept_events.h"

/* A GPU's busy time is stored for so many equal parts of the run, and for each step. */
enum { EVEN_STRETCHES = 32 };

static void add_trace(Digest *digest, const Source *source, FaultSet faults)
{
    AUTO(buffer_free) Buffer ranks = {0};
    for (size_t i = 0; i < source->merged_ranks.count; i++)
        buffer_printf(&ranks, "%s%u", i ? " " : "", source->merged_ranks.items[i]);
    DigestTrace trace = {*source,
                         file_absolute_path(source->path),
                         memory_copy_text(source->path),
                         memory_copy_text(source->format),
                         memory_copy_text(source->producer),
                         memory_copy_text(source->host.text),
                         memory_copy_text(buffer_text(&ranks))};
    trace.source.rank = source->stated_rank;
    trace.source.faults = faults;
    ARRAY_PUSH(digest->traces, trace);
}

/* Those about trust come last, and will be given for the whole run. */
static void add_warnings(Digest *digest, const Catalog *catalog)
{
    const Messages *warnings = &catalog->trace->warnings;
    size_t about_trust = (size_t)__builtin_popcount(catalog->trust.faults);
    for (size_t i = 0; i + about_trust < warnings->count; i++)
        ARRAY_PUSH(digest->warnings, (DigestWarning){memory_copy_text(warnings->items[i])});
}

static void add_kernels(KeptEvents *kept, const Selection *selection, int jobs)
{
    const Trace *trace = selection->trace;
    Digest *digest = kept->digest;
    AUTO(grouper_free) Grouper grouper = grouper_start(selection->catalog, USUAL_GROUPING);
    AUTO_FREE Tally tally = tally_durations(selection, KINDS(KIND_KERNEL), &grouper, jobs);
    for (size_t i = 0; i < tally.count; i++) {
        const Totals *own = &tally.items[i].totals;
        NameId name = trace->events.name[grouper.groups.items[i].first];
        ARRAY_PUSH(digest->kernels,
                   (KernelSummary){kept_events_name(kept, name), own->count, own->total, own->least,
                                   own->most, tally.items[i].squares, 0, 0});
    }
    RunSums *sums = &digest->head.sums;
    for (Walk walk = walk_start(selection, WORK_KINDS); walk_next(&walk);) {
        int64_t duration = trace->events.duration[walk.event];
        sums->work_time = saturating_add(sums->work_time, duration);
        if (steps_of_event(catalog_steps(selection->catalog), trace, walk.track, walk.event) ==
            NO_STEP) {
            sums->stepless_time = saturating_add(sums->stepless_time, duration);
        } else if (event_kind(trace, walk.event) == KIND_KERNEL) {
            KernelSummary *own = &digest->kernels.items[grouper_group(&grouper, walk.event)];
            own->step_count++;
            own->step_total = saturating_add(own->step_total, duration);
        }
    }
}

static void add_sums(RunSums *sums, const Selection *selection)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        sums->counts[kind] = (int64_t)selection->trace->kind_counts[kind];
    sums->skipped = (int64_t)selection->trace->skipped;
    sums->api_time = inventory_host_total(selection, KIND_API).time;
    sums->operator_time = inventory_host_total(selection, KIND_OP).time;
    sums->unlaunched_count = selection->catalog->trust.unlaunched_count;
    sums->unlaunched_time = selection->catalog->trust.unlaunched_time;
    sums->without_shapes = cause_named("misaligned shapes")->lack(selection) != NULL;
    sums->without_limits = cause_named("underfilled GPU")->lack(selection) != NULL;
    sums->without_allocations = !selection->trace->allocations.count;
}

/* Returns a new array with one of the spans of each step. */
static int64_t *add_steps(const KeptEvents *kept, const Selection *selection)
{
    const Steps *steps = catalog_steps(selection->catalog);
    kept->digest->head.traits = (StepTraits){steps->is_inferred, steps->is_numbered_by_position,
                                             steps->ignores_launches, steps->may_be_layers};
    int64_t *spans = memory_zeroed(steps->list.count, sizeof *spans);
    for (size_t i = 0; i < steps->spans.count; i++) {
        const StepSpan *span = &steps->spans.items[i];
        int64_t place = kept->process_places[span->process];
        spans[span->step] = (int64_t)i;
        ARRAY_PUSH(kept->digest->spans,
                   (DigestedSpan){place, span->source, span->number,
                                  kept_events_file_time(kept, place, span->time),
                                  span->begins_capture ? span->period.start - span->time.start : 0,
                                  (int64_t)span->kernels_hash, span->updates_weights,
                                  span->time.start <= selection->catalog->trust.missing_until,
                                  span->serving.stage, span->serving.batch, span->serving.tokens});
    }
    return spans;
}

/* The ends of a GPU's work in each file are among the bounds, so that no stretch spans a pause. */
static void add_busy(const KeptEvents *kept, const Selection *selection, size_t gpu,
                     NumberArray *bounds)
{
    const Gpu *own = &selection->trace->gpus.items[gpu];
    int64_t place = kept->track_places[own->first_track];
    Range span = selection_span(selection);
    for (int64_t i = 0; i < EVEN_STRETCHES; i++)
        ARRAY_PUSH(*bounds, span.start + range_length(span) / EVEN_STRETCHES * i);
    ARRAY_PUSH(*bounds, span.end);
    for (size_t i = 0; i < own->pauses.count; i++) {
        ARRAY_PUSH(*bounds, own->pauses.items[i].start);
        ARRAY_PUSH(*bounds, own->pauses.items[i].end);
    }
    ARRAY_SORT(*bounds, compare_numbers);
    for (size_t i = 1; i < bounds->count; i++) {
        Range time = {bounds->items[i - 1], bounds->items[i]};
        Covered covered = coverage_within(selection_coverage(selection, gpu), time);
        BusyStretch stretch = {place, kept_events_file_time(kept, place, time), {0}};
        memcpy(stretch.covered, covered.time, sizeof stretch.covered);
        if (covered.time[UNION_BUSY])
            ARRAY_PUSH(kept->digest->busy, stretch);
    }
}

static void add_gpu(const KeptEvents *kept, const Selection *selection, size_t gpu,
                    const int64_t *spans)
{
    const Steps *steps = catalog_steps(selection->catalog);
    int64_t place = kept->track_places[selection->trace->gpus.items[gpu].first_track];
    AUTO_FREE StepWork *times = step_work_measure(selection, (uint32_t)gpu);
    AUTO_FREE NumberArray bounds = {0};
    for (size_t i = 0; i < steps->list.count; i++) {
        if (range_is_empty(times[i].work))
            continue;
        ARRAY_PUSH(kept->digest->step_work,
                   (DigestedWork){place, spans[i], times[i].kernels,
                                  kept_events_file_time(kept, place, times[i].work)});
    }
    SpanList list = steps_of_gpu(steps, gpu);
    for (const StepSpan *span = list.first; span < list.end; span++) {
        ARRAY_PUSH(bounds, span->period.start);
        ARRAY_PUSH(bounds, span->period.end);
    }
    add_busy(kept, selection, gpu, &bounds);
}

static void add_account(const KeptEvents *kept, const Account *account)
{
    AUTO(interner_free) Interner keys = {0};
    FOR_EACH (const AccountLine, line, account->lines) {
        uintptr_t key[] = {line->gpu, line->part, (uintptr_t)line->cause, (uintptr_t)line->family};
        size_t index = interner_add(&keys, key, sizeof key);
        if (index == kept->digest->lines.count)
            ARRAY_PUSH(kept->digest->lines,
                       (DigestedLine){
                           kept->track_places[kept->trace->gpus.items[line->gpu].first_track],
                           line->part, 0, memory_copy_text(line->cause ? line->cause->name : ""),
                           memory_copy_text(line->family ? line->family : "")});
        kept->digest->lines.items[index].time += line->time;
    }
}

static void add_findings(const KeptEvents *kept, const Selection *selection,
                         const Recording *recording)
{
    const Trace *trace = selection->trace;
    AUTO(findings_free) Findings findings = findings_collect(selection, recording, (GivenPeaks){0});
    add_account(kept, &findings.account);
    FOR_EACH (const Finding, own, findings.list) {
        EventId event = own->target.event;
        int64_t place =
            kept->track_places[event == NO_EVENT ? 0
                                                 : track_index(trace, event_track(trace, event))];
        ARRAY_PUSH(kept->digest->findings,
                   (DigestedFinding){place, memory_copy_text(own->name),
                                     memory_copy_text(buffer_text(&own->text)),
                                     memory_copy_text(buffer_text(&own->origin)),
                                     memory_copy_text(buffer_text(&own->what_if)),
                                     MAX(own->cost, 0), MAX(own->gain, 0), own->basis,
                                     MAX(own->share, 0),
                                     kept_events_file_time(kept, place, own->target.time)});
    }
}

void digest_make(Digest *digest, const OpenRun *run, Progress *progress)
{
    Selection selection = selection_of(run->subset, ALL_TIME, progress);
    const Trace *trace = selection.trace;
    for (size_t i = 0; i < trace->sources.count; i++)
        add_trace(digest, &trace->sources.items[i], selection.catalog->trust.faults);
    add_warnings(digest, selection.catalog);
    add_sums(&digest->head.sums, &selection);
    AUTO(kept_events_free) KeptEvents kept = kept_events_add(digest, selection.catalog);
    add_kernels(&kept, &selection, run->recording.jobs);
    AUTO_FREE int64_t *spans = add_steps(&kept, &selection);
    for (size_t gpu = 0; gpu < trace->gpus.count; gpu++)
        if (selection_has_gpu(&selection, gpu))
            add_gpu(&kept, &selection, gpu, spans);
    add_findings(&kept, &selection, &run->recording);
}
