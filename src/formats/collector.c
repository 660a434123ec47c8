/* Takes a file's fingerprint from its events. */
#include "collector.h"

#include <inttypes.h>

Collector collector_start(Load *load)
{
    return (Collector){load, load_add_builder(load),
                       .fingerprint = {.pid = NO_PID, .extent = NO_TIME}};
}

Collector collector_start_piece(const Collector *whole)
{
    Collector piece = collector_start(whole->load);
    piece.is_piece = true;
    return piece;
}

void collector_merge(Collector *whole, Collector *piece)
{
    Fingerprint *fingerprint = &whole->fingerprint;
    for (size_t i = 0; i < piece->hashes.count; i++)
        fingerprint->checksum = hash_mix(fingerprint->checksum, piece->hashes.items[i]);
    fingerprint->events += piece->fingerprint.events;
    fingerprint->has_work |= piece->fingerprint.has_work;
    fingerprint->extent = range_union(fingerprint->extent, piece->fingerprint.extent);
    ARRAY_FREE(piece->hashes);
}

bool collector_note(Collector *collector, Kind kind, Range time)
{
    Fingerprint *fingerprint = &collector->fingerprint;
    fingerprint->events++;
    uint64_t hash = hash_mix((uint64_t)time.start, kind) + (uint64_t)time.end;
    if (collector->is_piece)
        ARRAY_PUSH(collector->hashes, hash);
    else
        fingerprint->checksum = hash_mix(fingerprint->checksum, hash);
    fingerprint->has_work |= kind_is_work(kind);
    bool is_sound = !range_is_empty(time) && (time.start || time.end) && time.start > -TIME_LIMIT &&
                    time.end < TIME_LIMIT;
    if (is_sound) {
        fingerprint->extent = range_union(fingerprint->extent, time);
        collector->builder->extent = fingerprint->extent;
    }
    /* The builder counts those that are not sound. */
    const LoadScope *scope = &collector->builder->scope;
    return !is_sound ||
           ((scope->demand.kinds & KINDS(kind)) &&
            range_touches(time, kind_is_work(kind) ? scope->gpu_window : scope->host_window));
}

void collector_stop_at(Collector *collector, int64_t offset)
{
    Load *load = collector->load;
    messages_add(&load->warnings,
                 "partial: it is cut off or damaged at byte %" PRId64
                 "; what comes before is loaded",
                 offset);
    load->source->is_damaged = true;
}

void collector_finish(Collector *collector)
{
    Load *load = collector->load;
    Source *source = load->source;
    source->fingerprint = collector->fingerprint;
    source->zero = collector->fingerprint.extent.start;
    source->has_epoch = source->zero != TIME_LIMIT &&
                        is_plausible_date(saturating_add(source->zero, source->epoch));
    load->is_empty = !collector->fingerprint.events;
    if (load->input->file.has_unread_bytes && !source->is_damaged)
        collector_stop_at(collector, load->input->file.contents.size);
}
