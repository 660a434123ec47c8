/* The critical view: what the run waited for. */
#include "gpuscope/analysis/replay.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"type", "Type", VALUE_TEXT, 0, 1},
    NAME_COLUMN,
    {"time_ns", "On the path", VALUE_DURATION, 0, 0},
    {"percent", "Share", VALUE_PERCENT, COLUMN_WITH_BAR, 0},
    {"total_ns", "In all", VALUE_DURATION, 0, 2},
};

static const char *const type_names[WAITED_COUNT] = {"compute", "communication", "copies", "host",
                                                     "other"};

/* The summed time of the selected work that has each name, for the mean GPU. The caller frees it.
 */
static int64_t *sum_work(const Selection *selection)
{
    const Trace *trace = selection->trace;
    int64_t *totals = memory_zeroed(names_count(&trace->names), sizeof *totals);
    int64_t gpus = (int64_t)selection_gpu_count(selection);
    for (Walk walk = walk_start(selection, WORK_KINDS); walk_next(&walk);) {
        int64_t *total = &totals[trace->events.name[walk.event]];
        *total = saturating_add(*total, range_length(range_intersection(
                                            event_range(trace, walk.event), selection->range)));
    }
    for (NameId name = 0; name < names_count(&trace->names); name++)
        totals[name] = rounded_mean(totals[name], gpus);
    return totals;
}

static void add_row(const Catalog *catalog, const PathPart *part, int64_t length,
                    const int64_t *totals, Table *table)
{
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    if (part->event != NO_EVENT)
        row_stand_for(row, catalog, part->event);
    else
        row.about->subject.topic = TOPIC_IDLE;
    row.about->target = target_time(part->longest, part->event);
    row_set(row, "type", value_text(type_names[part->type]));
    row_set(row, "name", table_keep_text(table, part->name));
    row_set(row, "time_ns", value_integer(part->time));
    row_set(row, "percent", value_percent(part->time, length));
    if (kind_is_work(row.about->kind))
        row_set(row, "total_ns", value_integer(totals[catalog->trace->events.name[part->event]]));
}

static void add_split_note(const int64_t *times, int64_t length, Table *table)
{
    AUTO(buffer_free) Buffer note = {0};
    for (WaitedFor type = 0; type < WAITED_COUNT; type++)
        if (times[type])
            buffer_printf(&note, "%s%s %.0f%%", note.length ? ", " : "", type_names[type],
                          100 * ratio(times[type], length));
    messages_add(&table->notes, "The run's %s: %s.", format_duration(length).text,
                 buffer_text(&note));
}

/* The top of the kernel table is what one would tune first. */
static void warn_of_hidden_work(const Catalog *catalog, const CriticalPath *path,
                                const int64_t *totals, bool is_host_bound, Table *table)
{
    const Trace *trace = catalog->trace;
    NameId top = 0;
    for (NameId name = 0; name < names_count(&trace->names); name++)
        if ((trace->names.kinds.items[name] & KINDS(KIND_KERNEL)) && totals[name] > totals[top])
            top = name;
    int64_t on_path = 0;
    FOR_EACH (const PathPart, part, path->parts)
        on_path += part->name == trace_text(trace, top) ? part->time : 0;
    if (on_path >= totals[top] / 2)
        return;
    const char *label = catalog_kernel_label(catalog, top);
    messages_add(&table->notes,
                 "The top kernel is the wrong target: only %s of its %s is on the path, and the "
                 "rest is hidden behind %s (%s).",
                 format_duration(on_path).text, format_duration(totals[top]).text,
                 is_host_bound ? "the host" : "other work", label ? label : trace_text(trace, top));
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    const char *refusal = replay_refusal(selection->catalog);
    if (refusal) {
        if (selection->trace->gpus.count)
            messages_add(&table->notes, "The path is unknown: %s.", refusal);
        return;
    }
    AUTO(critical_path_free) CriticalPath path = critical_path_find(selection);
    AUTO_FREE int64_t *totals = sum_work(selection);
    int64_t times[WAITED_COUNT] = {0};
    int64_t length = 0;
    FOR_EACH (const PathPart, part, path.parts) {
        times[part->type] = saturating_add(times[part->type], part->time);
        length = saturating_add(length, part->time);
    }
    for (size_t i = 0; i < path.parts.count; i++)
        add_row(selection->catalog, &path.parts.items[i], length, totals, table);
    if (length) {
        add_split_note(times, length, table);
        warn_of_hidden_work(selection->catalog, &path, totals, times[WAITED_HOST] > length / 2,
                            table);
    }
}

const View critical_view = {
    .name = "critical",
    .title = "Critical path",
    .question = "What did the run wait for, so that speeding it up would shorten the run?",
    VIEW_COLUMNS(columns),
    .sort_key = "time",
    .demand = REPLAY_DEMAND(0),
    .advice = "This needs GPU work together with the calls that launched it.",
    .build = build,
};
