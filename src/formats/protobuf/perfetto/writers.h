/* What the slices of each writer of Perfetto files are: kernels, copies, calls, operators or
 * ranges. */
#ifndef GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_WRITERS_H
#define GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_WRITERS_H

#include "../../rocm/records.h"
#include "events.h"
#include "tracks.h"

typedef struct {
    RocmRun run;
    PacketReader reader;
    PerfettoTracks tracks;
    const char *producer; /* NULL until an event gives it away */
    NumberMap launches;   /* PyTorch's: for each further event id of a launch, its correlation */
    Buffer scratch;
} PerfettoLoader;

/* The record of a beginning or an instant. Its end is NO_STATED_END unless the event states one. */
Record writers_read_slice(PerfettoLoader *loader, const Packet *packet, const TrackEvent *event,
                          uint32_t track);

/* The record of GPU work that PyTorch wrote as a render stage. */
Record writers_read_stage(PerfettoLoader *loader, const Packet *packet);

/* Describes a render stage. */
void writers_describe_stage(const PacketReader *reader, const Packet *packet,
                            Properties *properties);

#endif
