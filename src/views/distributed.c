/* The distributed view: hidden communication, and the rank that the others wait for. */
#include "gpuscope/analysis/ranks.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    PLACE_COLUMNS,
    {"comm_ns", "Comm", VALUE_DURATION, 0, 0},
    {"compute_ns", "Compute", VALUE_DURATION, 0, 1},
    {"overlap_ns", "Overlap", VALUE_DURATION, 0, 2},
    {"hidden_percent", "Hidden", VALUE_PERCENT, 0, 0},
    {"collectives", "Matched", VALUE_COUNT, 0, 6},
    {"last_count", "Last", VALUE_COUNT, 0, 2},
    {"waited_ns", "Waited", VALUE_DURATION, 0, 2},
    {"delayed_ns", "Held up", VALUE_DURATION, 0, 0},
    {"waited_for", "Waited for", VALUE_TEXT, 0, 0},
    {"caused_ns", "Caused", VALUE_DURATION, 0, 3},
    {"host", "Host", VALUE_TEXT, COLUMN_IF_VARIED, 1},
    {"clock_offset_ns", "Clock", VALUE_DURATION, COLUMN_IF_VARIED | COLUMN_SIGNED, 5},
    OPTIONAL_COLUMN("trace", "Trace", VALUE_TEXT),
};

static RowHandle add_gpu_row(const Selection *selection, size_t gpu, Table *table)
{
    Covered covered = selection_covered(selection, gpu);
    int64_t overlap = covered_overlap(&covered);
    RowHandle row =
        table_add_gpu_row(table, selection, gpu, &covered, selection_recorded(selection, gpu));
    row_set(row, "comm_ns", value_integer(covered.time[UNION_COMM]));
    row_set(row, "compute_ns", value_integer(covered.time[UNION_COMPUTE]));
    row_set(row, "overlap_ns", value_integer(overlap));
    if (!selection->subset->hides_work)
        row_set(row, "hidden_percent", value_percent(overlap, covered.time[UNION_COMM]));
    return row;
}

static RowHandle add_process_row(const Trace *trace, size_t peer, Table *table)
{
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row_set(row, "rank", value_integer(peer_rank(trace, peer)));
    return row;
}

static void set_arrivals(RowHandle row, const Arrivals *own)
{
    if (!own || !own->collectives) {
        row_set(row, "waited_for", value_text("unknown"));
        return;
    }
    row_set(row, "collectives", value_integer(own->collectives));
    row_set(row, "last_count", value_integer(own->times_last));
    row_set(row, "waited_ns", value_integer(own->waited));
    row_set(row, "delayed_ns", value_integer(own->delayed));
    row_set(row, "caused_ns", value_integer(arrivals_caused(own)));
    row_set(row, "waited_for", value_text(own->is_straggler ? "yes" : "no"));
    if (own->times_last)
        row.about->target = target_event(own->worst);
}

static Value keep_printable(Table *table, const char *text)
{
    AUTO(buffer_free) Buffer safe = {0};
    escape_for_terminal(&safe, text_of(text));
    return safe.length ? table_keep_text(table, safe.bytes) : NO_VALUE;
}

static void set_origin(RowHandle row, const Trace *trace, size_t peer, const int64_t *offsets)
{
    const Source *source = peer_source(trace, peer);
    row_set(row, "host", keep_printable(row.table, source_host(source).text));
    row_set(row, "trace", keep_printable(row.table, source->path));
    row_set(row, "clock_offset_ns",
            value_if(table_get(row.table, row.index, "collectives").is_present,
                     value_integer(offsets[source - trace->sources.items])));
}

static const char *why_unknown(const Selection *selection, const Table *table)
{
    if (catalog_is_blind(selection->catalog))
        return "the recording cannot be trusted";
    if (!selection->trace->has_one_clock)
        return "the files' clocks cannot be related";
    return table->rows.count > 1 ? "no GPUs run the same collectives together"
                                 : "only one GPU is here; open all ranks together";
}

static void add_straggler_notes(const Trace *trace, const Arrivals *arrivals, uint32_t straggler,
                                Table *table)
{
    const Arrivals *own = &arrivals[straggler];
    int64_t cost = straggler_cost(trace, arrivals, straggler);
    AUTO(buffer_free) Buffer note = {0};
    buffer_add(&note, "The others wait for ");
    peer_add_label_with_host(&note, trace, straggler);
    buffer_printf(&note, ": last at %s of %s collectives, holding them up %s.",
                  format_count(own->times_last).text, format_count(own->collectives).text,
                  format_duration(cost).text);
    add_other_stragglers(&note, trace, arrivals, straggler);
    messages_add(&table->notes, "%s", note.bytes);
    if (cost < own->delayed)
        messages_add(&table->notes, "Held up is summed over a rank's groups. Caused leaves out "
                                    "what it passed on after waiting.");
}

static void add_note(const Selection *selection, const Arrivals *arrivals, uint32_t straggler,
                     Table *table)
{
    if (!arrivals) {
        messages_add(&table->notes, "Who waits for whom is unknown: %s.",
                     why_unknown(selection, table));
    } else if (straggler == NO_PEER) {
        messages_add(&table->notes, "No one GPU holds the others up.");
    } else {
        add_straggler_notes(selection->trace, arrivals, straggler, table);
    }
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    const Trace *trace = selection->trace;
    AUTO_FREE Arrivals *arrivals = match_collectives(selection);
    bool has_communication = false;
    for (size_t i = 0; i < trace->gpus.count; i++)
        has_communication |= selection_covered(selection, i).time[UNION_COMM] > 0;
    for (size_t i = 0; arrivals && i < peer_count(trace); i++)
        has_communication |= arrivals[i].collectives > 0;
    uint32_t straggler = arrivals ? find_straggler(selection, arrivals) : NO_PEER;
    AUTO_FREE int64_t *offsets = collectives_clock_offsets(selection);
    for (size_t i = 0; i < peer_count(trace) && has_communication; i++) {
        const Arrivals *own = arrivals ? &arrivals[i] : NULL;
        bool is_gpu = i < trace->gpus.count && selection_has_gpu(selection, i);
        if (!is_gpu && !(own && own->collectives))
            continue;
        RowHandle row =
            is_gpu ? add_gpu_row(selection, i, table) : add_process_row(trace, i, table);
        set_arrivals(row, own);
        set_origin(row, trace, i, offsets);
    }
    if (has_communication)
        add_note(selection, arrivals, straggler, table);
    table_add_clock_note(table, selection, "the waiting is corrected for that");
}

const View distributed_view = {
    .name = "distributed",
    .title = "Ranks",
    .question = "Is communication hidden, and which rank do the others wait for?",
    .paddle_name = "DistributedView",
    VIEW_COLUMNS(columns),
    .sort_key = "delayed",
    .demand = LINKED_DEMAND(KINDS(KIND_OTHER), 0),
    .is_of_whole_run = true,
    .advice = "This needs communication kernels, or gloo's collectives; --comm says which names "
              "those are.",
    .build = build,
};
