/* Merges the bodies of digests, a few at a time: their events go to builders as a loader's would,
 * and their totals are added up. Places and spans are numbered through all digests meanwhile. */
#include "digests.h"

enum { BODIES_AT_ONCE = 64 };

typedef struct {
    const SetMember *member;
    Digest digest;
    bool is_read;
    Error error;
    uint32_t first_place, first_span, first_batch;
} Body;

typedef struct {
    Trace *trace;
    LoadScope scope;
    Batches batches;
    size_t place_count;
    Interner kernel_names;
    ARRAY(KernelSummary) kernels; /* for each of those */
    ARRAY(BusyStretch) busy;
    ARRAY(DigestedWork) step_work;
    ARRAY(DigestedLine) lines;
} Merger;

static void read_body(void *bodies, size_t index)
{
    Body *body = (Body *)bodies + index;
    const Digest *before = &body->member->digest;
    body->is_read =
        digest_read(&body->digest, body->member->path, DIGEST_WHOLE, &body->error) &&
        ((body->digest.head.made_at == before->head.made_at &&
          body->digest.traces.count == before->traces.count) ||
         FAIL(&body->error, "%s: it changed while it was read; open it again", body->member->path));
}

static NameId builder_name_of(Builder *builder, const Digest *digest, int64_t name)
{
    return name ? builder_name(builder, interner_text(&digest->names, (uint32_t)name)) : 0;
}

/* An event's position in its file is its place, by which that finds its track later. */
static void add_event(const Merger *merger, const Body *body, const DigestEvent *event)
{
    const Digest *digest = &body->digest;
    const DigestPlace *place = &digest->places.items[event->place];
    Builder *builder = merger->batches.items[body->first_batch + place->source].builder;
    Payload payload = {.bytes = event->bytes,
                       .has_bytes = true,
                       .group = builder_name_of(builder, digest, event->group),
                       .collective = builder_name_of(builder, digest, event->collective),
                       .group_size = (uint32_t)MAX(event->group_size, 0)};
    TrackKey track = {
        place->pid, place->gpu, place->id, MAX(place->member, 0), (uint32_t)place->type, 0};
    builder_add(builder, &(Record){.start = event->start,
                                   .end = event->start + event->duration,
                                   .position = body->first_place + (uint64_t)event->place,
                                   .name = builder_name_of(builder, digest, event->name),
                                   .payload = builder_payload(builder, &payload),
                                   .track = builder_track(builder, &track) & TRACK_MASK,
                                   .kind = (unsigned)event->kind & KIND_MASK});
}

/* One example of a name serves for all ranks. */
static void add_events(Merger *merger, const Body *body)
{
    const Digest *digest = &body->digest;
    for (uint32_t i = 0; i < digest->traces.count; i++)
        ARRAY_PUSH(merger->batches,
                   (Batch){builder_new(&merger->scope), body->member->first_source + i});
    FOR_EACH (const DigestEvent, event, digest->events) {
        Text name = interner_text(&digest->names, (uint32_t)event->name);
        if (!event->is_example ||
            interner_find(&merger->kernel_names, name.bytes, name.length) == NOT_INTERNED)
            add_event(merger, body, event);
    }
    FOR_EACH (const DigestPlace, place, digest->places) {
        Builder *builder = merger->batches.items[body->first_batch + place->source].builder;
        if (place->gpu_name)
            builder_add_label(builder, (Label){LABEL_GPU, place->gpu, 0,
                                               builder_name_of(builder, digest, place->gpu_name)});
    }
    for (size_t i = body->first_batch; i < merger->batches.count; i++)
        builder_trim(merger->batches.items[i].builder);
}

static void add_kernels(Merger *merger, const Digest *digest)
{
    for (size_t i = 0; i < digest->kernels.count; i++) {
        Text name = interner_text(&digest->names, (uint32_t)digest->kernels.items[i].name);
        size_t index = interner_add(&merger->kernel_names, name.bytes, name.length);
        ARRAY_EXTEND(merger->kernels, index + 1);
        kernel_summary_merge(&merger->kernels.items[index], &digest->kernels.items[i]);
    }
}

static void add_sums(RunSums *sums, const RunSums *more)
{
    enum { COUNT = sizeof(RunSums) / sizeof(int64_t) };
    int64_t figures[2][COUNT];
    memcpy(figures[0], sums, sizeof *sums);
    memcpy(figures[1], more, sizeof *more);
    for (size_t i = 0; i < COUNT; i++)
        figures[0][i] = saturating_add(figures[0][i], figures[1][i]);
    memcpy(sums, figures[0], sizeof *sums);
}

/* Moves a row's place and time from its digest's numbering and clock to the run's. */
static void move_row(const Merger *merger, const Body *body, int64_t *place, Range *time)
{
    int64_t source = body->member->first_source + body->digest.places.items[*place].source;
    int64_t shift = merger->trace->sources.items[source].shift;
    *place += body->first_place;
    time->start = CLAMP(saturating_add(time->start, shift), -TIME_LIMIT / 2, TIME_LIMIT / 2);
    time->end = CLAMP(saturating_add(time->end, shift), time->start, TIME_LIMIT / 2);
}

static void add_steps(Merger *merger, const Body *body)
{
    const Digest *digest = &body->digest;
    for (size_t i = 0; i < digest->spans.count; i++) {
        DigestedSpan span = digest->spans.items[i];
        move_row(merger, body, &span.place, &span.time);
        span.source += body->member->first_source;
        span.number = digest->head.traits.is_numbered_by_position ? -1 : span.number;
        ARRAY_PUSH(merger->trace->digested->spans, span);
    }
    for (size_t i = 0; i < digest->step_work.count; i++) {
        DigestedWork work = digest->step_work.items[i];
        move_row(merger, body, &work.place, &work.time);
        work.span += body->first_span;
        ARRAY_PUSH(merger->step_work, work);
    }
}

static char *keep(Digested *digested, const char *text)
{
    return (char *)interner_get(&digested->texts,
                                interner_add(&digested->texts, text, strlen(text)));
}

static void add_finding(const Merger *merger, const Body *body, DigestedFinding finding)
{
    Digested *digested = merger->trace->digested;
    move_row(merger, body, &finding.place, &finding.time);
    finding.name = keep(digested, finding.name);
    finding.text = keep(digested, finding.text);
    finding.origin = keep(digested, finding.origin);
    finding.what_if = keep(digested, finding.what_if);
    ARRAY_PUSH(digested->findings, finding);
}

static void add_body(Merger *merger, Body *body)
{
    const Digest *digest = &body->digest;
    Digested *digested = merger->trace->digested;
    body->first_place = (uint32_t)merger->place_count;
    body->first_span = (uint32_t)digested->spans.count;
    body->first_batch = (uint32_t)merger->batches.count;
    merger->place_count += digest->places.count;
    add_events(merger, body);
    add_kernels(merger, digest);
    add_sums(&digested->sums, &digest->head.sums);
    /* Steps are inferred only for a run in which no rank marks them. */
    if (digest->head.traits.is_inferred == digested->traits.is_inferred)
        add_steps(merger, body);
    for (size_t i = 0; i < digest->busy.count; i++) {
        BusyStretch stretch = digest->busy.items[i];
        move_row(merger, body, &stretch.place, &stretch.time);
        ARRAY_PUSH(merger->busy, stretch);
    }
    for (size_t i = 0; i < digest->lines.count; i++) {
        DigestedLine line = digest->lines.items[i];
        ARRAY_PUSH(merger->lines,
                   (DigestedLine){line.place + body->first_place, line.part, line.time,
                                  keep(digested, line.cause), keep(digested, line.family)});
    }
    for (size_t i = 0; i < digest->findings.count; i++)
        add_finding(merger, body, digest->findings.items[i]);
}

/* A trait holds for the run if it does for every rank. */
static StepTraits merge_traits(const DigestSet *set)
{
    StepTraits all = {.is_inferred = true, .ignores_launches = true, .may_be_layers = true};
    for (const SetMember *member = set->members; member < set->members + set->count; member++) {
        const DigestHead *head = &member->digest.head;
        if (member->is_dropped)
            continue;
        all.is_inferred &= head->traits.is_inferred;
        all.ignores_launches &= head->traits.ignores_launches;
        all.may_be_layers &= head->traits.may_be_layers || !head->sums.work_time;
    }
    return all;
}

static void add_bodies(Merger *merger, const DigestSet *set)
{
    AUTO_FREE Body *bodies = memory_allocate(BODIES_AT_ONCE, sizeof *bodies);
    for (size_t next = 0; next < set->count && !progress_cancelled(set->progress);) {
        size_t count = 0;
        for (; next < set->count && count < BODIES_AT_ONCE; next++)
            if (!set->members[next].is_dropped)
                bodies[count++].member = &set->members[next];
        parallel_for(set->jobs, count, read_body, bodies);
        for (Body *body = bodies; body < bodies + count; body++) {
            if (body->is_read)
                add_body(merger, body);
            else
                listing_add_unread(set->listing, body->member->path, body->error.message);
            digest_free(&body->digest);
        }
        progress_advance(set->progress, count);
    }
}

/* A new array with the track of each place; NO_TRACK for one whose events were not sound. */
static uint32_t *find_tracks(const Trace *trace, size_t place_count)
{
    uint32_t *tracks = memory_allocate(place_count, sizeof *tracks);
    for (size_t i = 0; i < place_count; i++)
        tracks[i] = NO_TRACK;
    for (uint32_t i = 0; i < trace->tracks.count; i++)
        for (EventId event = trace->tracks.items[i].first; event < trace->tracks.items[i].end;
             event++)
            tracks[locator_position(trace->events.locator[event])] = i;
    return tracks;
}

static int compare_stretches(const void *first, const void *second)
{
    return COMPARE(((const BusyStretch *)first)->time.start,
                   ((const BusyStretch *)second)->time.start);
}

static void accumulate(DigestedGpu *gpu)
{
    ARRAY_SORT(gpu->busy, compare_stretches);
    for (size_t i = 1; i < gpu->busy.count; i++)
        for (size_t part = 0; part < BUSY_UNIONS; part++)
            gpu->busy.items[i].covered[part] =
                MIN(gpu->busy.items[i].covered[part] + gpu->busy.items[i - 1].covered[part],
                    TIME_LIMIT);
}

/* Adds each row to a list of the GPU that its place is on. */
#define GIVE_TO_GPUS(rows, list)                                                                   \
    for (size_t i = 0; i < (rows).count; i++) {                                                    \
        uint32_t track = tracks[(rows).items[i].place];                                            \
        if (track != NO_TRACK)                                                                     \
            ARRAY_PUSH(digested->gpus.items[trace->tracks.items[track].gpu].list,                  \
                       (rows).items[i]);                                                           \
    }

static void give_to_gpus(const Merger *merger, const uint32_t *tracks)
{
    const Trace *trace = merger->trace;
    Digested *digested = trace->digested;
    ARRAY_EXTEND(digested->gpus, trace->gpus.count);
    GIVE_TO_GPUS(merger->busy, busy);
    GIVE_TO_GPUS(merger->step_work, steps);
    GIVE_TO_GPUS(merger->lines, lines);
    for (size_t i = 0; i < digested->gpus.count; i++)
        accumulate(&digested->gpus.items[i]);
}

static void attach_totals(const Merger *merger)
{
    Trace *trace = merger->trace;
    Digested *digested = trace->digested;
    uint32_t *tracks = find_tracks(trace, merger->place_count);
    give_to_gpus(merger, tracks);
    for (size_t i = 0; i < digested->spans.count; i++)
        digested->spans.items[i].place = tracks[digested->spans.items[i].place];
    for (size_t i = 0; i < digested->findings.count; i++)
        digested->findings.items[i].place = tracks[digested->findings.items[i].place];
    memory_free(tracks);
    digested->kernels = memory_zeroed(names_count(&trace->names), sizeof *digested->kernels);
    for (uint32_t i = 0; i < merger->kernels.count; i++) {
        Text text = interner_text(&merger->kernel_names, i);
        NameId name = interner_find(&trace->names.stored, text.bytes, text.length);
        if (name != NOT_INTERNED)
            digested->kernels[name] = merger->kernels.items[i];
    }
    trace->skipped = (size_t)digested->sums.skipped;
}

bool digest_set_assemble(DigestSet *set, Trace *trace, Error *error)
{
    Demand demand = {ALL_KINDS, EVERY_NEED};
    Merger merger = {.trace = trace,
                     .scope = {.demand = demand, .gpu_window = ALL_TIME, .host_window = ALL_TIME}};
    trace->digested->traits = merge_traits(set);
    add_bodies(&merger, set);
    bool is_done = !progress_cancelled(set->progress) || FAIL(error, "cancelled");
    is_done = is_done && (merger.batches.count ||
                          FAIL(error, "%s: no digest can be read; run `gpuscope digest` again",
                               set->members[0].path));
    is_done = is_done && trace_assemble(trace, merger.batches.items, merger.batches.count, demand,
                                        set->jobs, error);
    if (is_done)
        attach_totals(&merger);
    batches_free(&merger.batches);
    interner_free(&merger.kernel_names);
    ARRAY_FREE(merger.kernels);
    ARRAY_FREE(merger.busy);
    ARRAY_FREE(merger.step_work);
    ARRAY_FREE(merger.lines);
    return is_done;
}
