/* Makes a recording of a forecast, and says in a sentence what changes. */
#include "projection.h"

#include "gpuscope/base/escape.h"
#include "gpuscope/trace/counter.h"

static void add_figure(Buffer *out, const Forecaster *forecaster, const Forecast *forecast)
{
    if (!forecast->has_time) {
        const BatchMemory *memory = &forecaster->memory;
        double factor = projection_factor(forecaster->projection);
        buffer_printf(out, "memory peaks at %s in place of %s",
                      format_bytes(batch_memory_peak(memory, factor)).text,
                      format_bytes(batch_memory_peak(memory, 1)).text);
        return;
    }
    int64_t before = periods_step_time(&forecaster->periods);
    buffer_printf(out, "%s %s", forecaster->periods.step_count ? "a step takes" : "the run takes",
                  format_duration(forecast->step_time).text);
    if (forecast->high > forecast->low)
        buffer_printf(out, " (%s to %s)", format_duration(forecast->low).text,
                      format_duration(forecast->high).text);
    buffer_printf(out, " in place of %s (%+.1f%%)", format_duration(before).text,
                  100 * ratio(forecast->step_time - before, before));
}

/* Returns where the changes begin. */
static size_t write_sentence(Buffer *out, const Forecaster *forecaster, const Forecast *forecast)
{
    Projection projection = forecaster->projection;
    const Messages *changes = &forecaster->request->changes;
    add_figure(out, forecaster, forecast);
    size_t figure = out->length;
    if (projection.gpu)
        buffer_printf(out, " on the %s", projection.gpu->model);
    if (projection.to != projection.from)
        buffer_printf(out, " at batch %lld", (long long)projection.to);
    const char *joint = " with ";
    for (size_t i = 0; i < changes->count; i++) {
        if (change_is_projection(changes->items[i]))
            continue;
        buffer_add(out, joint);
        escape_for_terminal(out, text_of(changes->items[i]));
        joint = " and ";
    }
    if (forecast->fits == FITS_NO)
        buffer_printf(out, ", but its %s do not fit", format_bytes(forecast->peak).text);
    return figure + (out->length > figure);
}

/* What else counted bytes, such as the reserve, is unknown at another batch. */
static void scale_memory(Trace *trace, const BatchMemory *memory, double factor)
{
    batch_memory_apply(memory, factor, trace->allocations.items);
    size_t kept = 0;
    for (size_t i = 0; i < trace->counters.count; i++) {
        Counter counter = trace->counters.items[i];
        counter.samples.count = 0;
        FOR_EACH (const Allocation, own, trace->allocations)
            if (own->pool + 1 == counter.pool)
                ARRAY_PUSH(counter.samples, (Sample){own->time, (double)own->allocated});
        counter_index(&counter);
        if (counter.samples.count)
            trace->counters.items[kept++] = counter;
        else
            counter_free(&counter);
    }
    trace->counters.count = kept;
}

static void project_trace(Trace *trace, const Forecaster *forecaster)
{
    Projection projection = forecaster->projection;
    FOR_EACH (Gpu, gpu, trace->gpus) {
        if (!projection.gpu || projection.gpu == peaks_of(trace, gpu))
            continue;
        gpu->predicted_model = projection.gpu->model;
        gpu->limits = (GpuLimits){.memory = peaks_memory(projection.gpu)};
    }
    if (projection.to != projection.from)
        scale_memory(trace, &forecaster->memory, projection_factor(projection));
    if (projection.gpu || projection.to != projection.from)
        trace->shortages.count = 0;
}

static void scale_serving(Serving *serving, Projection projection)
{
    serving->batch = amount_scaled(serving->batch, projection_factor(projection));
    serving->tokens = amount_scaled(serving->tokens, projection_factor(projection));
}

static Steps project_steps(const Forecaster *forecaster)
{
    Steps steps = replay_steps(forecaster->replay);
    for (size_t i = 0; i < steps.list.count; i++)
        scale_serving(&steps.list.items[i].serving, forecaster->projection);
    for (size_t i = 0; i < steps.spans.count; i++)
        scale_serving(&steps.spans.items[i].serving, forecaster->projection);
    return steps;
}

static bool check_memory(const Forecaster *forecaster, Error *error)
{
    Projection projection = forecaster->projection;
    bool is_known = projection.to == projection.from || forecaster->memory.has_growth;
    return is_known || !trace_is_memory_only(&forecaster->recording->trace) ||
           FAIL(error,
                "no prediction can be made: no allocation in it grows with the batch; record "
                "the history of a whole step");
}

static bool predict(Prediction *prediction, Forecaster *forecaster, Error *error)
{
    Projection projection = prediction->projection = forecaster->projection;
    bool is_projected = forecaster->what_ifs.count < prediction->request.changes.count;
    Forecast forecast = {0};
    if (!(is_projected ? forecaster_run : forecaster_replay)(forecaster, projection, &forecast,
                                                             error) ||
        !check_memory(forecaster, error))
        return false;
    if (progress_cancelled(forecaster->progress))
        return FAIL(error, "cancelled");
    size_t changes = write_sentence(&prediction->sentence, forecaster, &forecast);
    prediction->changes = prediction->sentence.bytes + changes;
    if (is_projected)
        forecaster_add_assumptions(forecaster, projection, &prediction->assumptions);
    Steps steps = project_steps(forecaster);
    Recording *predicted = &prediction->recording;
    predicted->trace = retimed_make(forecaster->replay);
    predicted->trace.prediction = prediction->sentence.bytes;
    project_trace(&predicted->trace, forecaster);
    bool is_built =
        catalog_build(&predicted->catalog, &predicted->trace, prediction->request.catalog, error);
    /* Work that waits far longer after its launch than it did is no sign of clocks that disagree.
     */
    predicted->catalog.trust = prediction->recorded->catalog.trust;
    steps_free(&predicted->catalog.steps);
    predicted->catalog.steps = steps;
    prediction->rebatching = (Rebatching){forecaster->shapes, projection_factor(projection)};
    forecaster->shapes = (BatchShapes){0};
    predicted->catalog.rebatching =
        projection.to != projection.from ? &prediction->rebatching : NULL;
    return is_built;
}

Prediction *prediction_new(const Recording *recording, const PredictionRequest *request,
                           Progress *progress, Error *error)
{
    Prediction *prediction = memory_allocate(1, sizeof *prediction);
    *prediction = (Prediction){.recording = {.inputs = recording->inputs,
                                             .input_count = recording->input_count,
                                             .jobs = recording->jobs,
                                             .recorded = recording},
                               .recorded = recording,
                               .request = *request};
    prediction->request.changes = (Messages){0};
    for (size_t i = 0; i < request->changes.count; i++)
        messages_add_raw(&prediction->request.changes, request->changes.items[i]);
    Forecaster *forecaster = forecaster_new(recording, &prediction->request, progress, error);
    bool is_made = forecaster && predict(prediction, forecaster, error);
    for (size_t i = 0; is_made && i < forecaster->notes.count; i++)
        messages_add_raw(&prediction->notes, forecaster->notes.items[i]);
    forecaster_free(forecaster);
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
    batch_shapes_free(&prediction->rebatching.shapes);
    buffer_free(&prediction->sentence);
    messages_free(&prediction->request.changes);
    messages_free(&prediction->assumptions);
    messages_free(&prediction->notes);
    memory_free(prediction);
}
