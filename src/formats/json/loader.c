/* What all readers of a Chrome trace share: ids and names, records, and notes on the file. */
#include "loader.h"

int64_t chrome_id(Chrome *chrome, Text value)
{
    Text bare = json_bare(value);
    int64_t number = 0;
    size_t used = text_integer(bare, &number);
    /* Paddle's "4242(Python)" and "4242(C++)" are one thread. */
    bool is_number = !bare.length || used == bare.length || (used && bare.bytes[used] == '(');
    if (is_number && number >= -1)
        return number;
    return chrome_id_of_name(builder_name(chrome->builder, json_string(value, &chrome->scratch)));
}

Text chrome_id_text(const Chrome *chrome, int64_t id)
{
    return chrome_id_is_text(id) ? interner_text(&chrome->builder->names, chrome_id_name(id))
                                 : (Text){0};
}

uint32_t chrome_thread(Chrome *chrome, const JsonEvent *event)
{
    /* An export moves what does not nest to a thread of its own, and says where it belongs. */
    Key thread = event_has(event, ARG_OWN_THREAD) ? ARG_OWN_THREAD : KEY_TID;
    TrackKey key = {.pid = chrome_id(chrome, event_value(event, KEY_PID)),
                    .id = chrome_id(chrome, event_value(event, thread)),
                    .type = TRACK_THREAD};
    return builder_track(chrome->builder, &key);
}

Text chrome_process_name(const Chrome *chrome, int64_t pid)
{
    NameId name = (NameId)number_map_get(&chrome->process_names, pid, 0);
    return name ? interner_text(&chrome->builder->names, name) : chrome_id_text(chrome, pid);
}

Text chrome_thread_name(const Chrome *chrome, int64_t pid, int64_t thread)
{
    int64_t key[] = {pid, thread};
    uint32_t index = interner_find(&chrome->thread_keys, key, sizeof key);
    return index == NOT_INTERNED
               ? chrome_id_text(chrome, thread)
               : interner_text(&chrome->builder->names, chrome->thread_names.items[index]);
}

void chrome_read_stated_operator(Chrome *chrome, const JsonEvent *event, Key scope,
                                 Payload *payload)
{
    if (!event_has(event, ARG_OPERATOR))
        return;
    payload->operation = builder_name(
        chrome->builder, json_string(event_value(event, ARG_OPERATOR), &chrome->scratch));
    payload->scope =
        builder_name(chrome->builder, json_string(event_value(event, scope), &chrome->scratch));
}

void chrome_free(Chrome *chrome)
{
    number_map_free(&chrome->process_names);
    number_map_free(&chrome->merged_pids);
    number_map_free(&chrome->pid_ranks);
    number_map_free(&chrome->tensor_shapes);
    number_map_free(&chrome->tensor_types);
    number_map_free(&chrome->pool_totals);
    interner_free(&chrome->thread_keys);
    interner_free(&chrome->pair_keys);
    ARRAY_FREE(chrome->thread_names);
    number_map_free(&chrome->device_numbers);
    ARRAY_FREE(chrome->operators);
    ARRAY_FREE(chrome->operator_ids);
    ARRAY_FREE(chrome->flow_ends);
    ARRAY_FREE(chrome->pair_ends);
    buffer_free(&chrome->scratch);
    buffer_free(&chrome->text);
}

void file_notes_add(FileNotes *notes, const FileNotes *later)
{
    Fingerprint *fingerprint = &notes->fingerprint;
    if (fingerprint->pid == NO_PID || (later->has_seen_call && !notes->has_seen_call))
        fingerprint->pid = later->fingerprint.pid;
    if (!fingerprint->operator_id)
        fingerprint->operator_id = later->fingerprint.operator_id;
    fingerprint->checksum += later->fingerprint.checksum;
    fingerprint->events += later->fingerprint.events;
    fingerprint->extent = range_union(fingerprint->extent, later->fingerprint.extent);
    fingerprint->has_work |= later->fingerprint.has_work;
    notes->faults |= later->faults;
    notes->malformed += later->malformed;
    notes->has_fractions |= later->has_fractions;
    notes->has_seen_call |= later->has_seen_call;
}

bool chrome_begin_record(Chrome *chrome, const JsonEvent *event, Record *record)
{
    *record = (Record){.position = (uint64_t)event->offset};
    if (!event_time(event, KEY_TIME, &record->start)) {
        chrome->notes.malformed++;
        return false;
    }
    record->end = record->start;
    chrome->notes.has_fractions |= record->start % MICROSECOND != 0;
    return true;
}

ReadSpan chrome_span_of(const JsonEvent *event, const Record *record)
{
    int64_t number = 0;
    int64_t thread = 0;
    if (!json_integer(event_value(event, ARG_SEQUENCE), &number) || number < 0)
        return (ReadSpan){*record, event->text.length, 0};
    json_integer(event_value(event, ARG_FORWARD_THREAD), &thread);
    return (ReadSpan){*record, event->text.length, sequence_of(number, thread)};
}

void chrome_add_span(Chrome *chrome, const ReadSpan *span)
{
    const Record *record = &span->record;
    Record own = *record;
    bool has_id = own.kind == NUMBERED_OPERATOR;
    if (has_id) {
        own.kind = KIND_OP;
        own.correlation = 0;
    }
    if (!builder_add(chrome->builder, &own))
        return;
    if (span->sequence && builder_needs(chrome->builder, NEED_LINKS)) {
        ARRAY_EXTEND(chrome->builder->sequences, chrome->builder->count);
        ARRAY_LAST(chrome->builder->sequences) = span->sequence;
    }
    if (has_id) {
        ARRAY_PUSH(chrome->operators, (uint32_t)chrome->builder->count - 1);
        ARRAY_PUSH(chrome->operator_ids, record->correlation);
    }
    if (chrome->demand.needs & NEED_COMPANIONS) {
        chrome->sizes->kind_bytes[own.kind] += (int64_t)span->length;
        chrome->sizes->kind_counts[own.kind]++;
    }
}

static int compare_ids(const void *ids, uint32_t first, uint32_t second)
{
    return COMPARE(((const uint32_t *)ids)[first], ((const uint32_t *)ids)[second]);
}

/* PyTorch writes each thread's operators in order, so only a rewritten file needs sorting. */
static bool are_operators_in_order(const Chrome *chrome)
{
    AUTO_FREE uint32_t *last_ids =
        memory_zeroed(interner_count(&chrome->builder->tracks), sizeof *last_ids);
    bool are_in_order = true;
    for (size_t i = 0; i < chrome->operators.count && are_in_order; i++) {
        uint32_t *last =
            &last_ids[builder_record(chrome->builder, chrome->operators.items[i])->track];
        are_in_order = *last <= chrome->operator_ids.items[i];
        *last = chrome->operator_ids.items[i];
    }
    return are_in_order;
}

void chrome_order_operators(Chrome *chrome)
{
    if (are_operators_in_order(chrome))
        return;
    size_t count = chrome->operators.count;
    AUTO_FREE uint32_t *order = sort_sequence(0, count, compare_ids, chrome->operator_ids.items);
    Builder *builder = chrome->builder;
    const uint32_t *places = chrome->operators.items;
    AUTO_FREE ReadSpan *sorted = memory_allocate(count, sizeof *sorted);
    ARRAY_EXTEND(builder->sequences, builder->count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (ReadSpan){*builder_record(builder, places[order[i]]), 0,
                               builder->sequences.items[places[order[i]]]};
    for (size_t i = 0; i < count; i++) {
        *builder_record(builder, places[i]) = sorted[i].record;
        builder->sequences.items[places[i]] = sorted[i].sequence;
    }
}
