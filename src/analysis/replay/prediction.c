/* Replays a recording with its changes, and says what they do to the step time. */
#include "gpuscope/analysis/periods.h"
#include "gpuscope/analysis/replay.h"
#include "gpuscope/base/escape.h"
#include "model.h"

static bool make_changes(Prediction *prediction, const Recording *recording,
                         const PredictionRequest *request, WhatIf *changes, Progress *progress,
                         Error *error)
{
    for (size_t i = 0; i < request->count; i++) {
        if (!what_if_make(&changes[i], request->what_ifs[i], &recording->catalog, recording->jobs,
                          progress, error))
            return false;
        const Subset *subset = changes[i].subset;
        for (size_t j = 0; subset && j < subset->notes.count; j++)
            messages_add_raw(&prediction->notes, subset->notes.items[j]);
        if (subset && !subset->count)
            messages_add(&prediction->notes, "\"%s\" matches no event, and changes nothing",
                         request->what_ifs[i]);
    }
    return true;
}

/* 0 if it has no steps. */
static int64_t step_time_of(const Catalog *catalog)
{
    Subset everything = subset_of_everything(catalog);
    Selection whole = selection_of(&everything, ALL_TIME, NULL);
    Periods periods = periods_measure(&whole);
    free(periods.items);
    return periods.step_time;
}

static void write_sentence(Prediction *prediction, const Recording *recording,
                           const PredictionRequest *request)
{
    Buffer *out = &prediction->sentence;
    int64_t before = step_time_of(&recording->catalog);
    int64_t after = step_time_of(&prediction->recording.catalog);
    bool has_steps = before && after;
    if (!has_steps) {
        before = range_length(recording->trace.work_extent);
        after = range_length(prediction->recording.trace.work_extent);
    }
    buffer_printf(out, "%s %s in place of %s (%+.1f%%) with ",
                  has_steps ? "a step takes" : "the run takes", format_duration(after).text,
                  format_duration(before).text, 100 * ratio(after - before, before));
    for (size_t i = 0; i < request->count; i++) {
        buffer_add(out, i ? " and " : "");
        escape_for_terminal(out, text_of(request->what_ifs[i]));
    }
    prediction->recording.trace.prediction = out->bytes;
}

/* A new array with the predicted time of each span of the steps. */
static Range *predict_spans(const Replay *replay, const Catalog *catalog)
{
    const StepSpans *spans = &catalog->steps.spans;
    Range *times = memory_zeroed(spans->count, sizeof *times);
    for (size_t i = 0; i < spans->count; i++)
        times[i] = replay_span_time(replay, &spans->items[i]);
    return times;
}

static bool build_catalog(Recording *predicted, const Recording *recording, CatalogOptions options,
                          const Range *span_times, Error *error)
{
    Catalog *catalog = &predicted->catalog;
    if (!catalog_build(catalog, &predicted->trace, options, error))
        return false;
    /* Work that waits far longer after its launch than it did is no sign of clocks that disagree.
     */
    catalog->trust = recording->catalog.trust;
    if (span_times) {
        steps_free(&catalog->steps);
        catalog->steps = steps_retimed(&recording->catalog.steps, &recording->trace,
                                       &predicted->trace, span_times);
    }
    return true;
}

static bool predict(Prediction *prediction, const Recording *recording,
                    const PredictionRequest *request, const WhatIf *changes, Progress *progress,
                    Error *error)
{
    progress_begin(progress, "Replaying", 0);
    Replay *replay = replay_new(&recording->catalog, progress);
    replay_run(replay, changes, request->count);
    if (progress_cancelled(progress)) {
        replay_free(replay);
        return FAIL(error, "cancelled");
    }
    /* Steps that are told by the GPU's work alone are found again from that. */
    Range *span_times = recording->catalog.steps.ignores_launches
                            ? NULL
                            : predict_spans(replay, &recording->catalog);
    prediction->recording.trace = retimed_make(replay);
    replay_free(replay);
    bool is_built =
        build_catalog(&prediction->recording, recording, request->catalog, span_times, error);
    free(span_times);
    if (is_built)
        write_sentence(prediction, recording, request);
    return is_built;
}

Prediction *prediction_new(const Recording *recording, const PredictionRequest *request,
                           Progress *progress, Error *error)
{
    const char *refusal = replay_refusal(&recording->catalog);
    if (refusal) {
        error_set(error, "no prediction can be made: %s", refusal);
        return NULL;
    }
    Prediction *prediction = memory_allocate(1, sizeof *prediction);
    *prediction = (Prediction){.recording = {.inputs = recording->inputs,
                                             .input_count = recording->input_count,
                                             .jobs = recording->jobs}};
    WhatIf *changes = memory_zeroed(request->count, sizeof *changes);
    bool is_made = make_changes(prediction, recording, request, changes, progress, error) &&
                   predict(prediction, recording, request, changes, progress, error);
    for (size_t i = 0; i < request->count; i++)
        what_if_free(&changes[i]);
    free(changes);
    if (is_made)
        return prediction;
    prediction_free(prediction);
    return NULL;
}

void prediction_free(Prediction *prediction)
{
    if (!prediction)
        return;
    catalog_free(&prediction->recording.catalog);
    retimed_free(&prediction->recording.trace);
    buffer_free(&prediction->sentence);
    messages_free(&prediction->notes);
    free(prediction);
}
