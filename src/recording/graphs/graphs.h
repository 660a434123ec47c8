/* Names the kernels of replayed CUDA graphs. A graph's launches were made once, when it was
 * captured, inside their operators and modules. The n-th of them is the n-th kernel of each replay,
 * which then gets copies of those scopes; see trace_add_captured(). */
#ifndef GPUSCOPE_RECORDING_GRAPHS_GRAPHS_H
#define GPUSCOPE_RECORDING_GRAPHS_GRAPHS_H

#include "gpuscope/meaning/families.h"
#include "gpuscope/recording/recording.h"

#define NO_NODE UINT32_MAX

typedef struct {
    EventId event;     /* the launch in a capture, or the kernel in a replay */
    uint32_t name;     /* among the GraphSet's kernel names, plus one; 0 if unknown */
    uint32_t geometry; /* a hash of its grid and block; 0 if unknown */
} GraphNode;

typedef ARRAY(GraphNode) GraphNodes;

/* A recording that captures come from, and what it takes to copy its scopes. */
typedef struct {
    Recording *recording;
    bool is_owned;
    uint32_t *names, *payloads; /* for each of its own, the trace's plus one, or 0 */
    int8_t *lent_frames;        /* for each name: 1 if such frames are copied, -1 if not, or 0 */
    EventId *copies;            /* for each of its events, in the replay of `copied_for` */
    EventId *copied_for;        /* a graph's launch plus one */
} CaptureFile;

typedef struct {
    CaptureFile *file;
    GraphNodes kernels;
    IndexArray transfers; /* the calls of its copies and fills; in an eager run, that work's */
    int64_t begun;        /* scopes that began by then are around the whole, and are left out */
    int64_t size;         /* the tokens that it was captured for; 0 if unknown */
    bool is_nameless;     /* its launches do not say which kernels they are of */
    bool is_eager;        /* it is a step of an eager run, which has more than the graph */
} CapturedGraph;

typedef struct {
    ARRAY(CaptureFile *) files;
    ARRAY(CapturedGraph) graphs; /* in the order of their capture */
    NumberArray sizes;           /* of all, also of those in files that were not needed */
    Interner kernel_names;
} GraphSet;

/* One launch of a graph. */
typedef struct {
    EventId launch;
    GraphNodes kernels;
    IndexArray transfers;
    int64_t size; /* the tokens of its step; 0 if unknown */
    uint32_t gpu;
    bool is_at_edge;   /* of the recording, which may have cut it */
    bool has_branches; /* its kernels are on several streams, or overlap */
} GraphReplay;

/* A way in which a replay fits a graph. */
typedef struct {
    const CapturedGraph *graph;
    IndexArray places; /* for each of the replay's kernels, one of the graph's or NO_NODE */
    Range extent;      /* the first and last of those */
} GraphMatch;

typedef ARRAY(GraphMatch) GraphMatches;

/* Adds the scopes to the recording's trace, and builds its catalog anew if there were any. */
bool graphs_name_replays(Recording *recording, const LoadOptions *options, Error *error);

/* `name` is that of a kernel, or 0. */
GraphNode graph_node(GraphSet *set, const Trace *trace, EventId event, NameId name);
/* Adds the graphs that a recording captures, or else if `may_be_eager` its steps. */
void graph_set_add(GraphSet *set, Recording *recording, bool is_owned, bool may_be_eager);
/* Opens a file, or those of a folder that replays of these sizes need, and adds their graphs. */
bool graph_set_open(GraphSet *set, const char *path, const NumberArray *wanted_sizes,
                    const LoadOptions *options, Error *error);
void graph_set_free(GraphSet *set);

/* All the ways in which a replay fits, in the order of their capture. */
GraphMatches graph_set_match(GraphSet *set, const GraphReplay *replay, const Catalog *catalog);
void graph_matches_free(GraphMatches *matches);

/* How much of what is around a captured launch is certain. */
typedef enum { KNOWS_NOTHING, KNOWS_OPERATORS, KNOWS_ALL } Certainty;

/* Equal for launches in equal scopes, of any file. */
uint64_t scopes_signature(const CapturedGraph *graph, EventId launch, Certainty certainty);
/* Gives a piece of a replay's work copies of the scopes around a captured launch. */
void scopes_lend(Trace *trace, const CapturedGraph *graph, EventId launch, EventId work,
                 Certainty certainty);

#endif
