/* The projection view: the run on each GPU, or at each batch size. */
#include "gpuscope/analysis/prediction.h"
#include "gpuscope/views/view.h"

/* The batch sizes are the recorded one, halved and doubled this often. */
enum { HALVINGS = 3, DOUBLINGS = 3 };
enum { MINOR_ORDER = 4 };

static const Column columns[] = {
    {"gpu", "GPU", VALUE_TEXT, COLUMN_IF_VARIED, 0},
    {"batch", "Batch", VALUE_COUNT, COLUMN_IF_VARIED | COLUMN_ASCENDS, 0},
    {"period_ns", "Step", VALUE_DURATION, COLUMN_ASCENDS, 0},
    {"low_ns", "At best", VALUE_DURATION, COLUMN_ASCENDS, 3},
    {"high_ns", "At worst", VALUE_DURATION, COLUMN_ASCENDS, 3},
    {"samples_per_s", "Samples/s", VALUE_REAL, 0, 1},
    {"speed_percent", "Speed", VALUE_PERCENT, COLUMN_AS_BAR, 0},
    {"peak_bytes", "Peak", VALUE_BYTES, COLUMN_IF_VARIED, 1},
    {"memory_percent", "Memory", VALUE_PERCENT, COLUMN_AS_BAR, 2},
    {"fits", "Fits", VALUE_TEXT, COLUMN_COLOURED, 4},
    {"largest_batch", "Max batch", VALUE_COUNT, COLUMN_IF_VARIED, 0},
    {"note", "", VALUE_TEXT, 0, 0},
};

typedef struct {
    Forecaster *forecaster;
    Table *table;
    Projection asked;
    ARRAY(double) speeds; /* for each row */
    Error refusal;        /* of the last row that has no time */
} Projecting;

static RowHandle add_row(Projecting *projecting, Projection projection, int64_t largest)
{
    const GpuPeaks *own = forecaster_recorded_gpu(projecting->forecaster);
    const GpuPeaks *gpu = projection.gpu ? projection.gpu : own;
    Forecast forecast;
    forecaster_run(projecting->forecaster, projection, &forecast, &projecting->refusal);
    RowHandle row = table_add_row(projecting->table, NO_ROW_INDEX);
    row.about->target = (Target){.type = TARGET_PROJECTION, .event = NO_EVENT};
    row_set(row, "gpu", gpu ? value_text(gpu->model) : NO_VALUE);
    row_set(row, "batch", value_if(projection.to, value_integer(projection.to)));
    row_set(row, "period_ns", value_if(forecast.has_time, value_integer(forecast.step_time)));
    row_set(row, "low_ns", value_if(forecast.has_time, value_integer(forecast.low)));
    row_set(row, "high_ns", value_if(forecast.has_time, value_integer(forecast.high)));
    row_set(row, "samples_per_s",
            value_if(forecast.samples_a_second > 0, value_real(forecast.samples_a_second)));
    row_set(row, "peak_bytes", value_if(forecast.peak, value_integer(forecast.peak)));
    row_set(row, "memory_percent",
            value_if(forecast.fits, value_real(100 * forecast.memory_share)));
    row_set(row, "fits",
            value_if(forecast.fits, value_text(forecast.fits == FITS_YES ? "yes" : "no")));
    row_set(row, "largest_batch", value_if(largest, value_integer(largest)));
    row.about->subject.topic = forecast.fits == FITS_NO ? TOPIC_PROBLEM : TOPIC_COMPUTE;
    if (gpu == own && projection.to == projection.from)
        row_set(row, "note", value_text("recorded"));
    ARRAY_PUSH(projecting->speeds,
               forecast.has_time ? ratio(MAX(projection.to, 1), forecast.step_time) : 0);
    return row;
}

static void add_gpus(Projecting *projecting, Progress *progress)
{
    /* Between GPUs the range matters more than these, on a narrow screen. */
    static const char *const minor[] = {"samples_per_s", "speed_percent", "memory_percent", "note"};
    Table *table = projecting->table;
    for (size_t i = 0; i < COUNT_OF(minor); i++)
        table->columns[table_find_column(table, text_of(minor[i]))].drop_order = MINOR_ORDER;
    Projection projection = projecting->asked;
    for (size_t i = 0; peaks_at(i) && !progress_cancelled(progress); i++) {
        projection.gpu = peaks_at(i);
        add_row(projecting, projection,
                forecaster_largest_batch(projecting->forecaster, projection.gpu));
    }
}

static void add_batches(Projecting *projecting)
{
    Projection projection = projecting->asked;
    int64_t largest = forecaster_largest_batch(projecting->forecaster, projection.gpu);
    NumberArray sizes = {0};
    for (int i = HALVINGS; i > 0; i--)
        ARRAY_PUSH(sizes, projection.from >> i);
    for (int i = 0; largest ? projection.from << i <= 2 * largest || !i : i <= DOUBLINGS; i++)
        ARRAY_PUSH(sizes, projection.from << i);
    ARRAY_PUSH(sizes, projection.to);
    ARRAY_PUSH(sizes, largest);
    ARRAY_SORT(sizes, compare_numbers);
    for (size_t i = 0; i < sizes.count; i++) {
        if (sizes.items[i] == (i ? sizes.items[i - 1] : 0))
            continue;
        projection.to = sizes.items[i];
        RowHandle row = add_row(projecting, projection, largest);
        if (projection.to == largest)
            row_set(row, "note", value_text("◀ largest"));
    }
    ARRAY_FREE(sizes);
    projecting->table->sort_column = table_find_column(projecting->table, TEXT("batch"));
}

static void set_speeds(const Projecting *projecting)
{
    double best = 0;
    for (size_t i = 0; i < projecting->speeds.count; i++)
        best = MAX(best, projecting->speeds.items[i]);
    for (uint32_t i = 0; i < projecting->speeds.count; i++)
        if (projecting->speeds.items[i] > 0)
            row_set(table_row(projecting->table, i), "speed_percent",
                    value_real(100 * projecting->speeds.items[i] / best));
}

static void add_notes(Projecting *projecting, const Trace *trace, bool is_by_batch)
{
    Projection projection = projecting->asked;
    const GpuPeaks *gpu =
        projection.gpu ? projection.gpu : forecaster_recorded_gpu(projecting->forecaster);
    Messages *notes = &projecting->table->notes;
    AUTO(buffer_free) Buffer first = {0};
    buffer_add(&first, "Predictions");
    if (is_by_batch && gpu)
        buffer_printf(&first, " for the %s", gpu->model);
    if (!is_by_batch && projection.to)
        buffer_printf(&first, " for a batch of %lld", (long long)projection.to);
    messages_add(notes, "%s. %s", first.bytes,
                 !trace->allocations.count ? "Record allocations to learn what fits."
                 : projection.from         ? "What fits includes the allocator's reserve."
                                           : "--batch FROM:TO gives other batch sizes.");
    projection.to += is_by_batch;
    projection.gpu = is_by_batch ? projection.gpu : NULL;
    forecaster_add_assumptions(projecting->forecaster, projection, notes);
    if (*projecting->refusal.message)
        messages_add(notes, "Some have no time: %s.", projecting->refusal.message);
}

static void build(const ViewRequest *request, Table *table)
{
    const Prediction *shown = prediction_of(request->recording);
    const Recording *recording = shown ? shown->recorded : request->recording;
    PredictionRequest unchanged = {.batch_size = request->settings.batch_size,
                                   .peaks = request->settings.peaks};
    Projecting projecting = {.table = table};
    projecting.forecaster = forecaster_new(recording, shown ? &shown->request : &unchanged,
                                           request->selection.progress, &projecting.refusal);
    if (!projecting.forecaster) {
        messages_add(&table->notes, "Here %s.", projecting.refusal.message);
        return;
    }
    AUTO(periods_free) Periods chosen = periods_to_judge(&request->selection);
    if (chosen.step_count)
        forecaster_choose_steps(projecting.forecaster, &chosen);
    else
        table->columns[table_find_column(table, TEXT("period"))].title = "Run";
    projecting.asked = forecaster_projection(projecting.forecaster);
    bool is_by_batch = request->by.variant == VARIANT_BATCH;
    if (!is_by_batch)
        add_gpus(&projecting, request->selection.progress);
    else if (projecting.asked.from)
        add_batches(&projecting);
    set_speeds(&projecting);
    if (table->rows.count)
        add_notes(&projecting, &recording->trace, is_by_batch);
    else
        messages_add(&table->notes, "The trace does not show its batch size; give it with "
                                    "--batch-size, or record shapes.");
    table->is_prediction = true;
    forecaster_free(projecting.forecaster);
    ARRAY_FREE(projecting.speeds);
}

const View projection_view = {
    .name = "projection",
    .title = "Projection",
    .question = "How fast would it be on another GPU, and how large a batch fits?",
    VIEW_COLUMNS(columns),
    .sort_key = "period",
    .demand = REPLAY_DEMAND(NEED_COUNTERS),
    .variant = VARIANT_BATCH,
    .is_of_whole_run = true,
    .advice = "Record the calls that launch the GPU work, with shapes and allocations.",
    .build = build,
};
