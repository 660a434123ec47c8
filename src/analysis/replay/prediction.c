/* Replays a recording with its changes, and says what they do to the step time. */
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

static void write_sentence(Buffer *out, const Replay *replay, const PredictionRequest *request)
{
    Subset everything = subset_of_everything(replay->catalog);
    Selection whole = selection_of(&everything, ALL_TIME, NULL);
    Periods periods = periods_to_judge(&whole);
    int64_t before = periods_step_time(&periods);
    int64_t after = replay_step_time(replay, &whole, &periods);
    buffer_printf(out, "%s %s in place of %s (%+.1f%%) with ",
                  periods.step_count ? "a step takes" : "the run takes",
                  format_duration(after).text, format_duration(before).text,
                  100 * ratio(after - before, before));
    periods_free(&periods);
    for (size_t i = 0; i < request->count; i++) {
        buffer_add(out, i ? " and " : "");
        escape_for_terminal(out, text_of(request->what_ifs[i]));
    }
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
    write_sentence(&prediction->sentence, replay, request);
    Steps steps = replay_steps(replay);
    Recording *predicted = &prediction->recording;
    predicted->trace = retimed_make(replay);
    predicted->trace.prediction = prediction->sentence.bytes;
    replay_free(replay);
    bool is_built = catalog_build(&predicted->catalog, &predicted->trace, request->catalog, error);
    /* Work that waits far longer after its launch than it did is no sign of clocks that disagree.
     */
    predicted->catalog.trust = recording->catalog.trust;
    steps_free(&predicted->catalog.steps);
    predicted->catalog.steps = steps;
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
