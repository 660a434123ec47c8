/* Gives work its time on another GPU or at another batch size: it keeps its share of its roofline.
 */
#include "projection.h"

#include <math.h>

/* What a kernel takes to start and to drain, on any GPU and at any size. */
#define KERNEL_LATENCY (3 * MICROSECOND)

/* Nine in ten of the published measurements of one program on two GPUs lie within these factors of
 * what their rates predict. The benchmark's page has the source. */
#define SPREAD_IN_LINE 1.35
#define SPREAD_ACROSS_LINES 2.0
/* And the error grows by this for each doubling of the speed or of the batch. */
#define SPREAD_OF_DOUBLING 1.1

/* The type that a GPU computes in when it lacks one; NULL for float32 and float64. */
static const char *next_wider(const char *dtype)
{
    static const char *const wider[][2] = {{"float4", "float8_e4m3fn"},
                                           {"float8", "bfloat16"},
                                           {"int8", "bfloat16"},
                                           {"bfloat16", "float16"}};
    for (size_t i = 0; i < COUNT_OF(wider); i++)
        if (text_starts(text_of(dtype), wider[i][0]))
            return wider[i][1];
    return strcmp(dtype, "float32") == 0 || strcmp(dtype, "float64") == 0 ? NULL : "float32";
}

static const Dtype *dtype_on(const GpuPeaks *gpu, const char *name)
{
    while (peaks_flops(gpu, dtype_of_operator(text_of(name)), true) <= 0 && next_wider(name))
        name = next_wider(name);
    return dtype_of_operator(text_of(name));
}

static Rates rates_on(const GpuPeaks *listed, const WorkBound *bound, GivenPeaks given)
{
    GpuPeaks whole = listed ? peaks_completed(listed) : (GpuPeaks){0};
    const Dtype *dtype = dtype_on(&whole, bound->dtype);
    Rates plain = peaks_reached(&whole, given, dtype, false);
    Rates matrix = peaks_reached(&whole, given, dtype, true);
    if (dtype->bytes < (int)sizeof(float))
        return matrix;
    /* AMD's matrix cores keep float32's precision, so such a program would not allow TF32. */
    bool allows_tf32 = bound->uses_tensor_cores && bound->gpu && bound->gpu->line != LINE_AMD;
    bool may_use_matrix = allows_tf32 || dtype->bytes > (int)sizeof(float);
    return may_use_matrix && matrix.flops > plain.flops ? matrix : plain;
}

/* In nanoseconds if the bound has shapes; 0 if a rate is unknown. */
static double roofline_time(const WorkBound *bound, Rates rates, double batch_factor)
{
    double factor = bound->grows ? batch_factor : 1;
    double bytes = bound->fixed_bytes + (bound->bytes - bound->fixed_bytes) * factor;
    if ((bound->flops > 0 && rates.flops <= 0) || (bytes > 0 && rates.bandwidth <= 0))
        return 0;
    return (double)SECOND * fmax(bound->flops > 0 ? bound->flops * factor / rates.flops : 0,
                                 bytes > 0 ? bytes / rates.bandwidth : 0);
}

static bool changes_gpu(const WorkBound *bound, Projection projection)
{
    return projection.gpu && projection.gpu != bound->gpu;
}

/* 0 if it is unknown. */
static double factor_of_bound(const WorkScaler *scaler, const WorkBound *bound,
                              Projection projection)
{
    Rates recorded = rates_on(bound->gpu, bound, scaler->given);
    bool moves = changes_gpu(bound, projection) && !bound->keeps_speed;
    double before = roofline_time(bound, recorded, 1);
    if (before <= 0)
        return moves ? 0 : bound->grows ? projection_factor(projection) : 1;
    Rates rates = moves ? rates_on(projection.gpu, bound, (GivenPeaks){0}) : recorded;
    return roofline_time(bound, rates, projection_factor(projection)) / before;
}

static bool refuse_bound(const WorkScaler *scaler, const WorkBound *bound, const GpuPeaks *gpu,
                         Error *error)
{
    if (roofline_time(bound, rates_on(bound->gpu, bound, scaler->given), 1) > 0)
        return FAIL(error, "the run has products in %s, and the %s's rate for those is unknown",
                    bound->dtype, gpu->model);
    return FAIL(error, "the rates of the recorded GPU are unknown; give them with --peak-flops and "
                       "--peak-bandwidth");
}

bool work_scaler_aim(WorkScaler *scaler, Projection projection, Error *error)
{
    int64_t total = 0;
    int64_t untold = 0;
    const WorkBound *example = NULL;
    for (size_t i = 0; i < scaler->bounds.count; i++) {
        const WorkBound *bound = &scaler->bounds.items[i];
        double factor = factor_of_bound(scaler, bound, projection);
        total = saturating_add(total, bound->time);
        if (factor <= 0) {
            untold = saturating_add(untold, bound->time);
            example = !example || bound->time > example->time ? bound : example;
        }
        scaler->factors.items[i] = factor > 0 ? factor : 1;
        scaler->least_times.items[i] =
            bound->has_shapes ? roofline_time(bound, rates_on(bound->gpu, bound, scaler->given), 1)
                              : 0;
    }
    return !example || ratio(untold, total) < LEAST_GAIN_SHARE ||
           refuse_bound(scaler, example, projection.gpu, error);
}

/* Latency stays, but a short kernel that has its roofline's time to fill is none. */
double work_scaler_factor(const void *context, EventId work)
{
    const WorkScaler *scaler = context;
    uint32_t number = scaler->numbers[work];
    double time = (double)MAX(scaler->trace->events.duration[work], 1);
    double scaling = fmax(time - KERNEL_LATENCY, fmin(time, scaler->least_times.items[number]));
    return scaler->spread * (1 + (scaler->factors.items[number] - 1) * scaling / time);
}

static double spread_of_doublings(double factor)
{
    return pow(SPREAD_OF_DOUBLING, fabs(log2(factor)));
}

double work_scaler_spread(const WorkScaler *scaler, Projection projection)
{
    double spread = 1;
    double before = 0;
    double after = 0;
    FOR_EACH (const WorkBound, bound, scaler->bounds) {
        double factor = factor_of_bound(scaler, bound, (Projection){.gpu = projection.gpu});
        before += (double)bound->time;
        after += (double)bound->time * (factor > 0 ? factor : 1);
        if (!changes_gpu(bound, projection))
            continue;
        bool is_in_line = bound->gpu && bound->gpu->line == projection.gpu->line &&
                          bound->gpu->line != LINE_SMALL;
        spread = fmax(spread, is_in_line ? SPREAD_IN_LINE : SPREAD_ACROSS_LINES);
    }
    return spread * spread_of_doublings(before > 0 ? after / before : 1) *
           spread_of_doublings(projection_factor(projection));
}

static void add_assumptions_of_gpu(const WorkScaler *scaler, const GpuPeaks *gpu, Messages *out)
{
    GpuPeaks whole = peaks_completed(gpu);
    const WorkBound *widened = NULL;
    bool takes_doubles = false;
    FOR_EACH (const WorkBound, bound, scaler->bounds) {
        takes_doubles |= bound->takes_doubles;
        if (bound->flops > 0 && (!widened || bound->time > widened->time) &&
            strcmp(dtype_on(&whole, bound->dtype)->name, bound->dtype) != 0)
            widened = bound;
    }
    if (widened)
        messages_add(out, "The %s lacks %s, so those products run as %s.", gpu->model,
                     widened->dtype, dtype_on(&whole, widened->dtype)->name);
    if (peaks_sibling(gpu))
        messages_add(out, "Where the %s's rates are unknown, the %s's stand in.", gpu->model,
                     peaks_sibling(gpu)->model);
    if (takes_doubles && gpu->line == LINE_SMALL)
        messages_add(out,
                     "Kernels take doubles, and the %s has few units for them: they may be far "
                     "slower than this.",
                     gpu->model);
}

void work_scaler_add_assumptions(const WorkScaler *scaler, Projection projection, Messages *out)
{
    int64_t total = 0;
    int64_t shaped = 0;
    FOR_EACH (const WorkBound, bound, scaler->bounds) {
        total = saturating_add(total, bound->time);
        shaped = saturating_add(shaped, bound->has_shapes ? bound->time : 0);
    }
    messages_add(out, "Kernels scale with what bounds them, by shapes for %.0f%% of their time%s",
                 100 * ratio(shaped, total),
                 2 * shaped < total ? "; record shapes to do better." : ".");
    if (projection.gpu)
        add_assumptions_of_gpu(scaler, projection.gpu, out);
}
