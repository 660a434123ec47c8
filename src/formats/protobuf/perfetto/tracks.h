/* A Perfetto file's tracks, as their descriptors have described them so far. */
#ifndef GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_TRACKS_H
#define GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_TRACKS_H

#include "packets.h"

typedef struct {
    Text name; /* lasts as long as the table */
    uint64_t parent;
    int64_t pid, thread;           /* 0 unless it is a process or a thread */
    bool is_bytes, is_incremental; /* these and the rest are a counter's */
    double multiplier, value;
} PerfettoTrack;

typedef struct {
    Interner ids, texts;
    ARRAY(PerfettoTrack) list;
    int64_t first_pid;
    uint64_t last_id;
    uint32_t last_index;
} PerfettoTracks;

enum { DESCRIPTOR_PROCESS = 3, PROCESS_COMMAND_LINE = 2 };

/* Its index. One that was never described is added. */
uint32_t tracks_find(PerfettoTracks *tracks, uint64_t id);
void tracks_describe(PerfettoTracks *tracks, Text descriptor);

/* Its own, or that of a track above it, or else the file's first. */
int64_t tracks_pid(const PerfettoTracks *tracks, uint32_t index);
void tracks_free(PerfettoTracks *tracks);

#endif
