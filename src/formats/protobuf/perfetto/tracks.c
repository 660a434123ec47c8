/* Reads track descriptors. */
#include "perfetto.h"

#include <stdlib.h>

enum {
    DESCRIPTOR_ID = 1,
    DESCRIPTOR_NAME,
    DESCRIPTOR_THREAD = 4,
    DESCRIPTOR_PARENT,
    DESCRIPTOR_COUNTER = 8,
    DESCRIPTOR_STATIC_NAME = 10
};
enum { OWNER_PID = 1, OWNER_THREAD, OWNER_THREAD_NAME = 5, OWNER_PROCESS_NAME };
enum { COUNTER_UNIT = 3, COUNTER_MULTIPLIER, COUNTER_IS_INCREMENTAL, COUNTER_IN_BYTES = 3 };
enum { MOST_ANCESTORS = 16 };

uint32_t tracks_find(PerfettoTracks *tracks, uint64_t id)
{
    if (tracks->list.count && id == tracks->last_id)
        return tracks->last_index;
    tracks->last_id = id;
    tracks->last_index = interner_add(&tracks->ids, &id, sizeof id);
    if (tracks->last_index == tracks->list.count)
        ARRAY_PUSH(tracks->list, (PerfettoTrack){.multiplier = 1});
    return tracks->last_index;
}

static void set_name(PerfettoTracks *tracks, PerfettoTrack *track, Text name)
{
    if (name.length)
        track->name =
            interner_text(&tracks->texts, interner_add(&tracks->texts, name.bytes, name.length));
}

static void read_owner(PerfettoTracks *tracks, PerfettoTrack *track, Text owner, bool is_thread)
{
    track->pid = (uint32_t)wire_find(owner, OWNER_PID).integer;
    if (!tracks->first_pid)
        tracks->first_pid = track->pid;
    if (is_thread)
        track->thread = (uint32_t)wire_find(owner, OWNER_THREAD).integer;
    set_name(tracks, track,
             wire_find(owner, is_thread ? OWNER_THREAD_NAME : OWNER_PROCESS_NAME).bytes);
}

static void read_counter(PerfettoTrack *track, Text counter)
{
    int64_t multiplier = (int64_t)wire_find(counter, COUNTER_MULTIPLIER).integer;
    track->multiplier = multiplier ? (double)multiplier : 1;
    track->is_bytes = wire_find(counter, COUNTER_UNIT).integer == COUNTER_IN_BYTES;
    track->is_incremental = wire_find(counter, COUNTER_IS_INCREMENTAL).integer;
}

void tracks_describe(PerfettoTracks *tracks, Text descriptor)
{
    uint32_t index = tracks_find(tracks, wire_find(descriptor, DESCRIPTOR_ID).integer);
    PerfettoTrack *track = &tracks->list.items[index];
    for (WireField field; wire_next(&descriptor, &field);) {
        if (field.number == DESCRIPTOR_NAME || field.number == DESCRIPTOR_STATIC_NAME)
            set_name(tracks, track, field.bytes);
        else if (field.number == DESCRIPTOR_PARENT)
            track->parent = field.integer;
        else if (field.number == DESCRIPTOR_PROCESS || field.number == DESCRIPTOR_THREAD)
            read_owner(tracks, track, field.bytes, field.number == DESCRIPTOR_THREAD);
        else if (field.number == DESCRIPTOR_COUNTER)
            read_counter(track, field.bytes);
    }
}

int64_t tracks_pid(const PerfettoTracks *tracks, uint32_t index)
{
    for (int step = 0; step < MOST_ANCESTORS && index != NOT_INTERNED; step++) {
        const PerfettoTrack *track = &tracks->list.items[index];
        if (track->pid)
            return track->pid;
        index = track->parent ? interner_find(&tracks->ids, &track->parent, sizeof track->parent)
                              : NOT_INTERNED;
    }
    return tracks->first_pid;
}

void tracks_free(PerfettoTracks *tracks)
{
    interner_free(&tracks->ids);
    interner_free(&tracks->texts);
    ARRAY_FREE(tracks->list);
}
