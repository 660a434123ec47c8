/* The efficiency view: the rates that operators reach, against their GPU's peaks. */
#include "gpuscope/analysis/account.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    NAME_COLUMN,
    {"shapes", "Input shapes", VALUE_JSON, COLUMN_TRAILS, 0},
    {"dtype", "Dtype", VALUE_TEXT, 0, 3},
    {"count", "Count", VALUE_COUNT, 0, 4},
    {"gpu_ns", "GPU", VALUE_DURATION, 0, 1},
    {"flops", "FLOPs", VALUE_FLOPS, COLUMN_RARE, 0},
    {"bytes", "Bytes", VALUE_BYTES, COLUMN_RARE, 0},
    {"flops_per_s", "Arithmetic", VALUE_FLOP_RATE, 0, 1},
    {"bytes_per_s", "Memory", VALUE_BANDWIDTH, 0, 2},
    {"peak_percent", "Of peak", VALUE_PERCENT, 0, 0},
    {"lost_ns", "Lost", VALUE_DURATION, 0, 0},
};

static Value rate_of(int64_t amount, int64_t time)
{
    return value_if(amount && time, value_real(SECOND * ratio(amount, time)));
}

static void add_row(const Catalog *catalog, const Workload *own, Table *table)
{
    const Trace *trace = catalog->trace;
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row_stand_for(row, catalog, own->first);
    row.about->target.by = workload_grouping();
    row_set(row, "name", value_text(event_name(trace, own->first)));
    row_set(row, "shapes", value_text(trace_text(trace, event_payload(trace, own->first)->shapes)));
    row_set(row, "dtype", own->cost.dtype ? value_text(own->cost.dtype->name) : NO_VALUE);
    row_set(row, "count", value_integer(own->count));
    row_set(row, "gpu_ns", value_integer(own->time));
    row_set(row, "flops", value_if(own->flops, value_integer(own->flops)));
    row_set(row, "bytes", value_if(own->bytes, value_integer(own->bytes)));
    row_set(row, "flops_per_s", rate_of(own->flops, own->time));
    row_set(row, "bytes_per_s", rate_of(own->bytes, own->time));
    row_set(row, "peak_percent",
            value_if(own->least_time, value_percent(own->least_time, own->time)));
    row_set(row, "lost_ns", value_if(own->least_time, value_integer(own->time - own->least_time)));
}

/* `run_time` is summed over the GPUs. */
static void add_heading(const Efficiency *efficiency, int64_t run_time, const GpuPeaks *peaks,
                        bool is_given, Table *table)
{
    AUTO(buffer_free) Buffer note = {0};
    if (efficiency->flops && run_time) {
        double rate = SECOND * ratio(efficiency->flops, run_time);
        buffer_printf(&note, "%s a GPU, idle time included", format_scaled(rate, "FLOP/s").text);
        if (efficiency->peak_time > 0)
            buffer_printf(
                &note, ": %.1f%% of the %s%s peak", 100 * efficiency->peak_time / (double)run_time,
                peaks && !is_given ? peaks->model : "given", peaks && !is_given ? "'s" : "");
        buffer_add(&note, ". ");
    }
    if (efficiency->selected_time)
        buffer_printf(&note, "%.0f%% of the GPU time has a formula.",
                      100 * ratio(efficiency->covered_time, efficiency->selected_time));
    if (note.length)
        messages_add(&table->notes, "%s", note.bytes);
}

static void build(const ViewRequest *request, Table *table)
{
    Efficiency efficiency = efficiency_measure(&request->selection, request->settings.peaks);
    const GpuPeaks *peaks = NULL;
    bool has_peaks = false;
    FOR_EACH (const Workload, workload, efficiency.workloads) {
        add_row(request->selection.catalog, workload, table);
        peaks = peaks ? peaks : workload->peaks;
        has_peaks |= workload->least_time > 0;
    }
    Periods run = periods_of_run(&request->selection);
    if (table->rows.count)
        add_heading(&efficiency, run.total, peaks, request->settings.peaks.flops, table);
    periods_free(&run);
    if (!has_peaks)
        table->sort_column = table_find_column(table, TEXT("gpu_ns"));
    if (table->rows.count && !has_peaks && !peaks)
        messages_add(&table->notes,
                     "This GPU's peaks are unknown; give --peak-flops and --peak-bandwidth.");
    ARRAY_FREE(efficiency.workloads);
}

const View efficiency_view = {
    .name = "efficiency",
    .title = "Efficiency",
    .question = "How near to the GPU's peak does each operator run, and where is most time lost?",
    VIEW_COLUMNS(columns),
    .sort_key = "lost",
    .demand = LINKED_DEMAND(0, 0),
    .advice = "Record GPU work with its operators' shapes: record_shapes=True. Kernels replayed "
              "from a graph need --capture.",
    .build = build,
};
