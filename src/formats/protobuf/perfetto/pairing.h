/* Pairs the beginnings and ends of slices on each track, by a stack in order of time. Packets are
 * not in that order, so a track's edges wait until they balance; that keeps few in memory. */
#ifndef GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_PAIRING_H
#define GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_PAIRING_H

#include "gpuscope/base/intern.h"
#include "gpuscope/trace/builder.h"

#define NO_STATED_END INT64_MIN

typedef struct {
    int64_t time;
    Record record; /* of a beginning; an end has only its position. Both may state an `end` */
    bool is_end;
} SliceEdge;

/* One of the two is NULL if the other has no partner. */
typedef void (*PairVisitor)(void *context, const SliceEdge *beginning, const SliceEdge *end);

typedef struct {
    ARRAY(SliceEdge) edges;
    int64_t balance; /* beginnings less ends */
    size_t retry_at; /* after a failed attempt, how many edges are worth another */
    bool is_disordered;
} WaitingEdges;

typedef struct {
    PairVisitor visit;
    void *context;
    ARRAY(WaitingEdges) tracks;
    size_t waiting; /* edges in all */
} SlicePairing;

/* Tracks are numbered from 0. */
void pairing_add(SlicePairing *pairing, uint32_t track, const SliceEdge *edge);

/* Visits all that is left, and frees the pairing. */
void pairing_finish(SlicePairing *pairing);

#endif
