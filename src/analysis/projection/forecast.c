/* Replays a run for each projection and for both ends of its range, and says whether it fits. */
#include "projection.h"

/* Another machine has another host. */
#define HOST_SPREAD 1.15
/* The batch is not tried beyond this many times the recorded one. */
enum { MOST_BATCH_FACTOR = 4096 };

const char *prediction_refusal(const Catalog *catalog)
{
    return trace_is_memory_only(catalog->trace) ? NULL : replay_refusal(catalog);
}

static bool add_what_if(Forecaster *forecaster, const char *text, Error *error)
{
    WhatIfScope scope = {&forecaster->recording->catalog, forecaster->progress,
                         forecaster->request->peaks, NULL};
    ARRAY_PUSH(forecaster->what_ifs, (WhatIf){0});
    return what_if_make(&ARRAY_LAST(forecaster->what_ifs), text, &scope, error);
}

static bool read_change(Forecaster *forecaster, const char *text, Error *error)
{
    const Recording *recording = forecaster->recording;
    if (change_is_projection(text))
        return projection_read(&forecaster->projection, text, error);
    if (replay_refusal(&recording->catalog))
        return FAIL(error, "no prediction can be made: %s", replay_refusal(&recording->catalog));
    if (!add_what_if(forecaster, text, error))
        return false;
    const WhatIf *what_if = &ARRAY_LAST(forecaster->what_ifs);
    for (size_t i = 0; what_if->subset && i < what_if->subset->notes.count; i++)
        messages_add_raw(&forecaster->notes, what_if->subset->notes.items[i]);
    if (what_if->subset && !what_if->subset->count)
        messages_add(&forecaster->notes, "\"%s\" matches no event, and changes nothing", text);
    return true;
}

static bool settle_batch(Forecaster *forecaster, Error *error)
{
    Projection *projection = &forecaster->projection;
    int64_t inferred = batch_infer(&forecaster->recording->catalog);
    if (projection->from && inferred && projection->from != inferred)
        messages_add(&forecaster->notes, "the trace shows a batch of %lld, and not of %lld",
                     (long long)inferred, (long long)projection->from);
    if (!projection->from)
        projection->from = inferred ? inferred : forecaster->request->batch_size;
    if (projection->to && !projection->from)
        return FAIL(error,
                    "the trace does not show its batch size; give both sizes, as in --batch "
                    "FROM:%lld, or record shapes",
                    (long long)projection->to);
    projection->to = projection->to ? projection->to : projection->from;
    return true;
}

Forecaster *forecaster_new(const Recording *recording, const PredictionRequest *request,
                           Progress *progress, Error *error)
{
    const Catalog *catalog = &recording->catalog;
    Forecaster *forecaster = memory_allocate(1, sizeof *forecaster);
    *forecaster =
        (Forecaster){recording, request, progress, .everything = subset_of_everything(catalog),
                     .timed = &forecaster->periods};
    bool is_read = !prediction_refusal(catalog) ||
                   FAIL(error, "no prediction can be made: %s", prediction_refusal(catalog));
    for (size_t i = 0; i < request->changes.count && is_read; i++)
        is_read = read_change(forecaster, request->changes.items[i], error);
    if (!is_read || !settle_batch(forecaster, error)) {
        forecaster_free(forecaster);
        return NULL;
    }
    progress_begin(progress, "Replaying", 0);
    forecaster->whole = selection_of(&forecaster->everything, ALL_TIME, NULL);
    forecaster->periods = periods_to_judge(&forecaster->whole);
    forecaster->replay = replay_new(catalog, progress);
    return forecaster;
}

void forecaster_free(Forecaster *forecaster)
{
    if (!forecaster)
        return;
    for (size_t i = 0; i < forecaster->what_ifs.count; i++)
        what_if_free(&forecaster->what_ifs.items[i]);
    ARRAY_FREE(forecaster->what_ifs);
    messages_free(&forecaster->notes);
    replay_free(forecaster->replay);
    periods_free(&forecaster->periods);
    batch_shapes_free(&forecaster->shapes);
    work_scaler_free(&forecaster->scaler);
    batch_memory_free(&forecaster->memory);
    memory_free(forecaster);
}

Projection forecaster_projection(const Forecaster *forecaster)
{
    return forecaster->projection;
}

const GpuPeaks *forecaster_recorded_gpu(const Forecaster *forecaster)
{
    const Trace *trace = &forecaster->recording->trace;
    const GpuPeaks *found = NULL;
    FOR_EACH (const Gpu, gpu, trace->gpus) {
        if (gpu->work_count && (!peaks_of(trace, gpu) || (found && found != peaks_of(trace, gpu))))
            return NULL;
        found = gpu->work_count ? peaks_of(trace, gpu) : found;
    }
    return found;
}

void forecaster_choose_steps(Forecaster *forecaster, const Periods *steps)
{
    forecaster->timed = steps;
}

static void prepare(Forecaster *forecaster)
{
    const Catalog *catalog = &forecaster->recording->catalog;
    if (forecaster->is_prepared)
        return;
    forecaster->is_prepared = true;
    forecaster->shapes = batch_shapes_find(catalog, forecaster->projection.from);
    forecaster->scaler = work_scaler_start(catalog, &forecaster->shapes, forecaster->request->peaks,
                                           forecaster->progress);
    forecaster->memory = batch_memory_start(catalog, &forecaster->shapes);
}

static bool is_elsewhere(const Forecaster *forecaster, const GpuPeaks *gpu)
{
    return gpu && gpu != forecaster_recorded_gpu(forecaster);
}

/* A loader takes its time for each sample, so the GPU's wait for it grows with the batch. */
static bool scale_input(Forecaster *forecaster, double factor, Error *error)
{
    const Recording *recording = forecaster->recording;
    if (!forecaster->scales_input && factor != 1 && !replay_refusal(&recording->catalog)) {
        forecaster->scales_input = true;
        if (!add_what_if(forecaster, "100% " CAUSE_PREFIX "starved-by-input", error))
            return false;
    }
    if (forecaster->scales_input)
        ARRAY_LAST(forecaster->what_ifs).factor = factor;
    return true;
}

/* Stretching the host by a factor is stretching all, and shrinking the work by it again. */
static int64_t replay_with(Forecaster *forecaster, double work_factor, double host_factor)
{
    forecaster->scaler.spread = work_factor / host_factor;
    replay_run(forecaster->replay, forecaster->what_ifs.items, forecaster->what_ifs.count);
    return amount_scaled(
        replay_step_time(forecaster->replay, &forecaster->whole, forecaster->timed), host_factor);
}

bool forecaster_replay(Forecaster *forecaster, Projection projection, Forecast *forecast,
                       Error *error)
{
    bool is_projected = projection.gpu || projection.to != projection.from;
    if (is_projected)
        prepare(forecaster);
    if (is_projected && !work_scaler_aim(&forecaster->scaler, projection, error))
        return false;
    if (!scale_input(forecaster, projection_factor(projection), error))
        return false;
    replay_scale_work(forecaster->replay, is_projected ? work_scaler_factor : NULL,
                      &forecaster->scaler);
    double spread = is_projected ? work_scaler_spread(&forecaster->scaler, projection) : 1;
    double host_spread = is_elsewhere(forecaster, projection.gpu) ? HOST_SPREAD : 1;
    if (spread > 1) {
        forecast->low = replay_with(forecaster, 1 / spread, 1 / host_spread);
        forecast->high = replay_with(forecaster, spread, host_spread);
    }
    forecast->step_time = replay_with(forecaster, 1, 1);
    if (spread <= 1)
        forecast->low = forecast->high = forecast->step_time;
    forecast->has_time = !trace_is_memory_only(&forecaster->recording->trace);
    return true;
}

static void forecast_memory(Forecaster *forecaster, Projection projection, Forecast *forecast)
{
    const Trace *trace = &forecaster->recording->trace;
    const BatchMemory *memory = &forecaster->memory;
    if (projection.to != projection.from && !memory->has_growth)
        return;
    bool is_other = is_elsewhere(forecaster, projection.gpu);
    int64_t capacity = is_other ? peaks_memory(projection.gpu) : memory_capacity(trace);
    forecast->peak = batch_memory_peak(memory, projection_factor(projection));
    if (!forecast->peak || !capacity)
        return;
    forecast->memory_share = ratio(batch_memory_need(memory, forecast->peak), capacity);
    bool has_run = !is_other && projection.to <= projection.from && !trace->shortages.count;
    forecast->fits = forecast->memory_share <= 1 || has_run ? FITS_YES : FITS_NO;
}

bool forecaster_run(Forecaster *forecaster, Projection projection, Forecast *forecast, Error *error)
{
    *forecast = (Forecast){0};
    projection.from = forecaster->projection.from;
    prepare(forecaster);
    forecast_memory(forecaster, projection, forecast);
    if (!forecaster_replay(forecaster, projection, forecast, error))
        return false;
    int64_t given = forecaster->request->batch_size;
    double samples = (double)(given ? given : projection.from) * projection_factor(projection);
    if (forecast->has_time && forecast->step_time && forecaster->timed->step_count)
        forecast->samples_a_second = samples * (double)SECOND / (double)forecast->step_time;
    return true;
}

int64_t forecaster_largest_batch(Forecaster *forecaster, const GpuPeaks *gpu)
{
    int64_t from = forecaster->projection.from;
    int64_t fitting = 0;
    int64_t too_large = from * MOST_BATCH_FACTOR;
    prepare(forecaster);
    while (forecaster->memory.has_growth && fitting + 1 < too_large) {
        Forecast forecast = {0};
        int64_t batch = fitting + (too_large - fitting) / 2;
        forecast_memory(forecaster, (Projection){gpu, from, batch}, &forecast);
        *(forecast.fits == FITS_YES ? &fitting : &too_large) = batch;
    }
    return too_large == from * MOST_BATCH_FACTOR ? 0 : fitting;
}

void forecaster_add_assumptions(Forecaster *forecaster, Projection projection, Messages *out)
{
    prepare(forecaster);
    bool has_time = !trace_is_memory_only(&forecaster->recording->trace);
    if (has_time)
        work_scaler_add_assumptions(&forecaster->scaler, projection, out);
    if (has_time)
        messages_add(out, "The host keeps its time, as do the bus and the network their speed.");
    if (forecaster->scales_input && ARRAY_LAST(forecaster->what_ifs).host_times.count)
        messages_add(out, "But the wait for the data loader grows with the batch.");
    if (projection.to != projection.from && forecaster->shapes.dimensions.values.count)
        messages_add(out,
                     "What has the batch of %lld in its shape grows with it; shapes are shown "
                     "as recorded.",
                     (long long)projection.from);
    else if (projection.to != projection.from)
        messages_add(out,
                     "No shape shows the batch, so all but weights and optimizer grow with it.");
}
