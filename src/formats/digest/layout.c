/* Every table and column of a digest, once. */
#include "layout.h"
#include <stddef.h>

#define COLUMN(name, Row, member, holds)                                                           \
    {                                                                                              \
        name, offsetof(Row, member), sizeof(((Row *)0)->member), HOLDS_##holds                     \
    }

static const StoredColumn head_columns[] = {
    COLUMN("program", DigestHead, program, SHOWN_TEXT),
    COLUMN("host", DigestHead, host, RAW_TEXT),
    COLUMN("comm_pattern", DigestHead, comm_pattern, RAW_TEXT),
    COLUMN("step_pattern", DigestHead, step_pattern, RAW_TEXT),
    COLUMN("made_at", DigestHead, made_at, NUMBER),
    COLUMN("is_local", DigestHead, is_local, FLAG),
    COLUMN("planned", DigestHead, planned, AMOUNT),
    COLUMN("next_trace", DigestHead, next_trace, RAW_TEXT),
    COLUMN("folder", DigestHead, folder, RAW_TEXT),
    COLUMN("kernel_count", DigestHead, sums.counts[KIND_KERNEL], AMOUNT),
    COLUMN("memcpy_count", DigestHead, sums.counts[KIND_MEMCPY], AMOUNT),
    COLUMN("memset_count", DigestHead, sums.counts[KIND_MEMSET], AMOUNT),
    COLUMN("graph_count", DigestHead, sums.counts[KIND_GRAPH], AMOUNT),
    COLUMN("api_count", DigestHead, sums.counts[KIND_API], AMOUNT),
    COLUMN("op_count", DigestHead, sums.counts[KIND_OP], AMOUNT),
    COLUMN("range_count", DigestHead, sums.counts[KIND_RANGE], AMOUNT),
    COLUMN("python_count", DigestHead, sums.counts[KIND_PYTHON], AMOUNT),
    COLUMN("sync_count", DigestHead, sums.counts[KIND_SYNC], AMOUNT),
    COLUMN("overhead_count", DigestHead, sums.counts[KIND_OVERHEAD], AMOUNT),
    COLUMN("other_count", DigestHead, sums.counts[KIND_OTHER], AMOUNT),
    COLUMN("skipped", DigestHead, sums.skipped, AMOUNT),
    COLUMN("api_ns", DigestHead, sums.api_time, AMOUNT),
    COLUMN("operator_ns", DigestHead, sums.operator_time, AMOUNT),
    COLUMN("work_ns", DigestHead, sums.work_time, AMOUNT),
    COLUMN("stepless_ns", DigestHead, sums.stepless_time, AMOUNT),
    COLUMN("unlaunched_ns", DigestHead, sums.unlaunched_time, AMOUNT),
    COLUMN("unlaunched_count", DigestHead, sums.unlaunched_count, AMOUNT),
    COLUMN("without_shapes", DigestHead, sums.without_shapes, AMOUNT),
    COLUMN("without_limits", DigestHead, sums.without_limits, AMOUNT),
    COLUMN("without_allocations", DigestHead, sums.without_allocations, AMOUNT),
    COLUMN("steps_are_inferred", DigestHead, traits.is_inferred, FLAG),
    COLUMN("steps_are_unnumbered", DigestHead, traits.is_numbered_by_position, FLAG),
    COLUMN("steps_ignore_launches", DigestHead, traits.ignores_launches, FLAG),
    COLUMN("steps_may_be_layers", DigestHead, traits.may_be_layers, FLAG),
};

static const StoredColumn file_columns[] = {
    COLUMN("path", DigestFile, path, RAW_TEXT),
    COLUMN("bytes", DigestFile, bytes, NUMBER),
    COLUMN("modified", DigestFile, modified, NUMBER),
    COLUMN("is_unread", DigestFile, is_unread, FLAG),
};

static const StoredColumn trace_columns[] = {
    COLUMN("path", DigestTrace, path, RAW_TEXT),
    COLUMN("given_path", DigestTrace, given_path, RAW_TEXT),
    COLUMN("host", DigestTrace, host, RAW_TEXT),
    COLUMN("format", DigestTrace, format, SHOWN_TEXT),
    COLUMN("producer", DigestTrace, producer, SHOWN_TEXT),
    COLUMN("rank", DigestTrace, source.rank, RANK),
    COLUMN("world_size", DigestTrace, source.world_size, RANK),
    COLUMN("merged_ranks", DigestTrace, merged_ranks, RAW_TEXT),
    COLUMN("has_one_group", DigestTrace, source.has_one_group, FLAG),
    COLUMN("step", DigestTrace, source.step, NUMBER),
    COLUMN("zero", DigestTrace, source.zero, TIME),
    COLUMN("epoch", DigestTrace, source.epoch, NUMBER),
    COLUMN("has_epoch", DigestTrace, source.has_epoch, FLAG),
    COLUMN("counts_from_boot", DigestTrace, source.counts_from_boot, FLAG),
    COLUMN("checksum", DigestTrace, source.fingerprint.checksum, NUMBER),
    COLUMN("session", DigestTrace, source.fingerprint.session, NUMBER),
    COLUMN("pid", DigestTrace, source.fingerprint.pid, NUMBER),
    COLUMN("events", DigestTrace, source.fingerprint.events, NUMBER),
    COLUMN("start", DigestTrace, source.fingerprint.extent.start, NUMBER),
    COLUMN("end", DigestTrace, source.fingerprint.extent.end, NUMBER),
    COLUMN("has_work", DigestTrace, source.fingerprint.has_work, FLAG),
    COLUMN("is_slice", DigestTrace, source.is_slice, FLAG),
    COLUMN("origin", DigestTrace, source.origin, NUMBER),
    COLUMN("first_wait", DigestTrace, source.first_wait, TIME),
    COLUMN("is_damaged", DigestTrace, source.is_damaged, FLAG),
    COLUMN("was_partial", DigestTrace, source.was_partial, FLAG),
    COLUMN("faults", DigestTrace, source.faults, NUMBER),
};

static const StoredColumn warning_columns[] = {
    COLUMN("text", DigestWarning, text, SHOWN_TEXT),
};

static const StoredColumn place_columns[] = {
    COLUMN("source", DigestPlace, source, SOURCE),   COLUMN("member", DigestPlace, member, RANK),
    COLUMN("type", DigestPlace, type, TRACK_TYPE),   COLUMN("pid", DigestPlace, pid, NUMBER),
    COLUMN("gpu", DigestPlace, gpu, NUMBER),         COLUMN("id", DigestPlace, id, NUMBER),
    COLUMN("gpu_name", DigestPlace, gpu_name, NAME),
};

static const StoredColumn event_columns[] = {
    COLUMN("place", DigestEvent, place, PLACE),
    COLUMN("kind", DigestEvent, kind, KIND),
    COLUMN("name", DigestEvent, name, NAME),
    COLUMN("start", DigestEvent, start, TIME),
    COLUMN("duration", DigestEvent, duration, DURATION),
    COLUMN("group", DigestEvent, group, NAME),
    COLUMN("collective", DigestEvent, collective, NAME),
    COLUMN("group_size", DigestEvent, group_size, RANK),
    COLUMN("bytes", DigestEvent, bytes, AMOUNT),
    COLUMN("is_example", DigestEvent, is_example, FLAG),
};

static const StoredColumn kernel_columns[] = {
    COLUMN("name", KernelSummary, name, NAME),
    COLUMN("count", KernelSummary, count, AMOUNT),
    COLUMN("total", KernelSummary, total, AMOUNT),
    COLUMN("min", KernelSummary, least, AMOUNT),
    COLUMN("max", KernelSummary, most, AMOUNT),
    COLUMN("squares", KernelSummary, squares, REAL),
    COLUMN("step_count", KernelSummary, step_count, AMOUNT),
    COLUMN("step_total", KernelSummary, step_total, AMOUNT),
};

static const StoredColumn busy_columns[] = {
    COLUMN("place", BusyStretch, place, PLACE),
    COLUMN("start", BusyStretch, time.start, TIME),
    COLUMN("end", BusyStretch, time.end, TIME),
    COLUMN("compute", BusyStretch, covered[0], DURATION),
    COLUMN("comm", BusyStretch, covered[1], DURATION),
    COLUMN("memory", BusyStretch, covered[2], DURATION),
    COLUMN("kernels", BusyStretch, covered[3], DURATION),
    COLUMN("busy", BusyStretch, covered[4], DURATION),
};

static const StoredColumn span_columns[] = {
    COLUMN("place", DigestedSpan, place, PLACE),
    COLUMN("source", DigestedSpan, source, SOURCE),
    COLUMN("number", DigestedSpan, number, NUMBER),
    COLUMN("start", DigestedSpan, time.start, TIME),
    COLUMN("end", DigestedSpan, time.end, TIME),
    COLUMN("wait", DigestedSpan, wait, TIME),
    COLUMN("kernels_hash", DigestedSpan, kernels_hash, NUMBER),
    COLUMN("updates_weights", DigestedSpan, updates_weights, FLAG),
    COLUMN("lacks_work", DigestedSpan, lacks_work, FLAG),
    COLUMN("stage", DigestedSpan, stage, AMOUNT),
    COLUMN("batch", DigestedSpan, batch, AMOUNT),
    COLUMN("tokens", DigestedSpan, tokens, AMOUNT),
};

static const StoredColumn work_columns[] = {
    COLUMN("place", DigestedWork, place, PLACE),
    COLUMN("span", DigestedWork, span, SPAN),
    COLUMN("kernels", DigestedWork, kernels, DURATION),
    COLUMN("start", DigestedWork, time.start, TIME),
    COLUMN("end", DigestedWork, time.end, TIME),
};

static const StoredColumn line_columns[] = {
    COLUMN("place", DigestedLine, place, PLACE),
    COLUMN("part", DigestedLine, part, AMOUNT),
    COLUMN("cause", DigestedLine, cause, SHOWN_TEXT),
    COLUMN("family", DigestedLine, family, SHOWN_TEXT),
    COLUMN("time_ns", DigestedLine, time, DURATION),
};

static const StoredColumn finding_columns[] = {
    COLUMN("name", DigestedFinding, name, SHOWN_TEXT),
    COLUMN("text", DigestedFinding, text, SHOWN_TEXT),
    COLUMN("origin", DigestedFinding, origin, SHOWN_TEXT),
    COLUMN("what_if", DigestedFinding, what_if, SHOWN_TEXT),
    COLUMN("cost_ns", DigestedFinding, cost, AMOUNT),
    COLUMN("gain_ns", DigestedFinding, gain, AMOUNT),
    COLUMN("basis", DigestedFinding, basis, AMOUNT),
    COLUMN("share", DigestedFinding, share, REAL),
    COLUMN("place", DigestedFinding, place, PLACE),
    COLUMN("start", DigestedFinding, time.start, TIME),
    COLUMN("end", DigestedFinding, time.end, TIME),
};

#define SECTION(name, member, Row, columns, storage, part)                                         \
    {                                                                                              \
        name, offsetof(Digest, member), sizeof(Row), columns, COUNT_OF(columns), STORED_##storage, \
            DIGEST_##part                                                                          \
    }

const Section digest_sections[] = {
    SECTION("digest", head, DigestHead, head_columns, ONCE, WITHOUT_BODY),
    SECTION("files", files, DigestFile, file_columns, PLAIN, WITHOUT_BODY),
    SECTION("traces", traces, DigestTrace, trace_columns, PLAIN, WITHOUT_BODY),
    SECTION("warnings", warnings, DigestWarning, warning_columns, PLAIN, WITHOUT_BODY),
    SECTION("places", places, DigestPlace, place_columns, PACKED, WHOLE),
    SECTION("events", events, DigestEvent, event_columns, PACKED, WHOLE),
    SECTION("kernels", kernels, KernelSummary, kernel_columns, PACKED, WHOLE),
    SECTION("busy", busy, BusyStretch, busy_columns, PACKED, WHOLE),
    SECTION("steps", spans, DigestedSpan, span_columns, PACKED, WHOLE),
    SECTION("step_work", step_work, DigestedWork, work_columns, PACKED, WHOLE),
    SECTION("account", lines, DigestedLine, line_columns, PLAIN, WHOLE),
    SECTION("findings", findings, DigestedFinding, finding_columns, PLAIN, WHOLE),
};

const size_t digest_section_count = COUNT_OF(digest_sections);

StoredRows section_rows(const Section *section, const Digest *digest)
{
    char *member = (char *)digest + section->offset;
    StoredRows rows = {member, 1, 1};
    if (section->storage != STORED_ONCE)
        memcpy(&rows, member, sizeof rows);
    return rows;
}

StoredRows section_allocate(const Section *section, Digest *digest, size_t count)
{
    if (section->storage != STORED_ONCE) {
        StoredRows rows = {memory_zeroed(count, section->row_size), count, count};
        memcpy((char *)digest + section->offset, &rows, sizeof rows);
    }
    return section_rows(section, digest);
}

int64_t stored_get(const char *row, const StoredColumn *column)
{
    int32_t small = 0;
    int64_t large = 0;
    if (column->size == sizeof(bool))
        return row[column->offset];
    memcpy(column->size == sizeof small ? (void *)&small : &large, row + column->offset,
           column->size);
    return small + large;
}

static Range sound_values(const Digest *digest, Holds holds)
{
    const int64_t infinity_bits = INT64_C(0x7FF0000000000000);
    switch (holds) {
    case HOLDS_REAL:
        return (Range){0, infinity_bits - 1};
    case HOLDS_AMOUNT:
        return (Range){0, INT64_MAX};
    case HOLDS_TIME:
        return ALL_TIME;
    case HOLDS_DURATION:
        return (Range){0, TIME_LIMIT};
    case HOLDS_FLAG:
        return (Range){0, 1};
    case HOLDS_RANK:
        return (Range){NO_RANK, MOST_RANK};
    case HOLDS_KIND:
        return (Range){0, KIND_COUNT - 1};
    case HOLDS_TRACK_TYPE:
        return (Range){0, TRACK_GPU_EXTRA};
    case HOLDS_NAME:
        return (Range){0, (int64_t)interner_count(&digest->names) - 1};
    case HOLDS_SOURCE:
        return (Range){0, (int64_t)digest->traces.count - 1};
    case HOLDS_PLACE:
        return (Range){0, (int64_t)digest->places.count - 1};
    case HOLDS_SPAN:
        return (Range){0, (int64_t)digest->spans.count - 1};
    default:
        return (Range){INT64_MIN, INT64_MAX};
    }
}

bool stored_set(const Digest *digest, char *row, const StoredColumn *column, int64_t value)
{
    int32_t small = (int32_t)value;
    if (column->size == sizeof(bool))
        row[column->offset] = (char)(value != 0);
    else if (column->size == sizeof small)
        memcpy(row + column->offset, &small, sizeof small);
    else
        memcpy(row + column->offset, &value, sizeof value);
    return range_holds(sound_values(digest, column->holds), value);
}

void digest_free(Digest *digest)
{
    for (const Section *section = digest_sections; section < digest_sections + digest_section_count;
         section++) {
        StoredRows rows = section_rows(section, digest);
        for (const StoredColumn *column = section->columns;
             column < section->columns + section->column_count; column++)
            for (size_t i = 0; i < rows.count && column_is_text(column); i++)
                memory_free(*stored_text(rows.items + i * section->row_size, column));
        if (section->storage != STORED_ONCE)
            memory_free(rows.items);
    }
    interner_free(&digest->names);
    *digest = (Digest){0};
}
