/* Sums of events by key. */
#ifndef GPUSCOPE_ANALYSIS_TOTALS_H
#define GPUSCOPE_ANALYSIS_TOTALS_H

#include "gpuscope/query/field.h"
#include "gpuscope/query/selection.h"

/* The count, sum and extremes of some values. A zeroed one is empty. */
typedef struct {
    int64_t count, total, least, most;
} Totals;

static inline void totals_add(Totals *totals, int64_t value)
{
    totals->least = totals->count ? MIN(totals->least, value) : value;
    totals->most = totals->count ? MAX(totals->most, value) : value;
    totals->total = saturating_add(totals->total, value);
    totals->count++;
}

/* Puts events into groups: by name, and by whatever else --by asks. */

/* The keys of --by that are no field, and change what a row is. A view offers at most one. */
typedef enum {
    VARIANT_NONE,
    VARIANT_SHORT, /* by short name, so that a template's instances are one */
    VARIANT_NAME,  /* by name alone, in place of a tree */
    VARIANT_ROLE,  /* memory by what it is for */
    VARIANT_BATCH, /* a projection by batch size */
    VARIANT_COUNT,
    VARIANT_KEY_ALONE, /* no key of --by: by the field, whatever the name */
} Variant;

/* At most one of the two is set, but for VARIANT_KEY_ALONE. A zeroed one is by name. */
typedef struct {
    const Field *field;
    Variant variant;
} Grouping;

#define USUAL_GROUPING ((Grouping){NULL, VARIANT_NONE})

/* Every grouping, the usual one first. False past the last. */
bool grouping_at(size_t index, Grouping *by);
/* The key of --by. */
const char *grouping_name(Grouping by);

static inline bool grouping_is(Grouping first, Grouping second)
{
    return first.field == second.field && first.variant == second.variant;
}

static inline bool grouping_ignores_names(Grouping by)
{
    return by.variant == VARIANT_SHORT || by.variant == VARIANT_KEY_ALONE;
}

typedef struct {
    EventId first; /* the first event that was put in it */
    Value key;     /* of the grouping's field; with VARIANT_SHORT, the short name */
} Group;

/* Numbers groups from 0 as they are met. The texts of their keys last as long as it does. */
typedef struct {
    Grouping by;
    FieldReader reader;
    ARRAY(Group) groups;
    uint32_t *name_groups;  /* a group plus one for each name, when nothing else counts */
    NumberMap text_numbers; /* of texts, by their address */
    Interner texts, keys;
} Grouper;

Grouper grouper_start(const Catalog *catalog, Grouping by);
void grouper_free(Grouper *grouper);
/* The type of the groups' keys. */
ValueType grouper_key_type(const Grouper *grouper);

/* The slow half of grouper_group(). */
uint32_t grouper_add(Grouper *grouper, EventId event);

static inline uint32_t grouper_group(Grouper *grouper, EventId event)
{
    NameId name = grouper->reader.trace->events.name[event];
    uint32_t known = grouper->name_groups ? grouper->name_groups[name] : 0;
    return known ? known - 1 : grouper_add(grouper, event);
}

/* For each group of kernels, the value of a field that has most of its time. */
typedef struct {
    Value value; /* missing if no kernel has one */
    int64_t time;
    uint32_t count; /* of different values */
} MainValue;

typedef struct {
    ARRAY(MainValue) list;
    Grouper values; /* which holds their texts */
} MainValues;

MainValues main_values_find(const Selection *selection, Grouper *groups, const Field *field);
void main_values_free(MainValues *values);

/* A place that a figure comes from, and that Enter leads to. */
typedef enum {
    TARGET_NONE,
    TARGET_INSTANCES, /* `event` is one of them, and `by` what they share besides their name */
    TARGET_EVENT,
    TARGET_TIME,       /* `event` is on the lane to go to, or is NO_EVENT */
    TARGET_ENTRY,      /* `event` is the index of a report's entry */
    TARGET_PROJECTION, /* the run that the row's `gpu` and `batch` predict */
} TargetType;

typedef struct {
    TargetType type;
    EventId event;
    Grouping by;
    Range time;
} Target;

static inline Target target_event(EventId event)
{
    return (Target){.type = TARGET_EVENT, .event = event};
}

static inline Target target_time(Range time, EventId event)
{
    return (Target){.type = TARGET_TIME, .event = event, .time = time};
}

/* Keeps the longest of many stretches of time, in little memory. */
typedef struct {
    Range time;
    EventId event;
    int64_t extra; /* the caller's own */
} Ranked;

/* Keeps the `limit` longest of what it is offered. Set the limit and zero the rest. */
typedef struct {
    size_t limit, offered;
    int64_t shortest;
    ARRAY(Ranked) kept;
} Ranking;

void ranking_offer(Ranking *ranking, Ranked item);
/* Leaves them longest first. */
void ranking_settle(Ranking *ranking);

/* How durations are spread. */
enum { HISTOGRAM_BINS = 64 * 16 };

/* Durations on a logarithmic scale. A zeroed one is empty. */
typedef struct {
    uint32_t bins[HISTOGRAM_BINS];
    int64_t count, least, most;
} Histogram;

void histogram_add(Histogram *histogram, int64_t duration);
/* "1,204 instances: 3.1 µs ▁▃█▂ ▁ 48.0 µs". */
void histogram_describe(Buffer *out, const Histogram *histogram);

/* The statistics of durations, for each group of events. */
typedef struct {
    Totals totals;
    int64_t median, p90, p99, deviation;
    double squares;       /* of the distances from the mean */
    bool has_percentiles; /* those of several ranks cannot be merged */
} Durations;

/* One for each of the grouper's groups. The caller frees it. */
typedef ARRAY(Durations) Tally;

/* Digests have only kernels to tally. */
Tally tally_durations(const Selection *selection, KindSet kinds, Grouper *grouper, int jobs);
/* The same for less, with the totals alone. */
Tally tally_kernel_totals(const Selection *selection, Grouper *grouper);
/* For each group of the calls that were tallied, the time from the start of a call to the start of
 * each piece of its work, wherever that lies. The caller frees the array. */
Totals *tally_launch_delays(const Selection *selection, Grouper *grouper);

/* The events that make up one group. */
typedef struct {
    Ranking longest; /* the caller frees `longest.kept` */
    Histogram histogram;
} Instances;

/* The selected events in the group of `example`, or else that one alone: an operator that is not
 * selected may still count through its work. */
void instances_find(Instances *instances, const Selection *selection, EventId example, Grouping by,
                    size_t limit);

/* What a selection holds: the figures of `info`. */
typedef struct {
    size_t counts[KIND_COUNT], total;
    Range extent;          /* of the selected events */
    Range *kernel_extents; /* for each GPU */
    size_t gpu_count;      /* of those that the selection has */
} Inventory;

Inventory inventory_take(const Selection *selection);
void inventory_free(Inventory *inventory);
typedef struct {
    int64_t count;
    int64_t time; /* summed over threads, without counting an event inside another of its kind */
    EventId first;
} HostTotal;

/* Of the API calls or the operators. */
HostTotal inventory_host_total(const Selection *selection, Kind kind);

/* What a step launched, and the memory in use during it. */
typedef struct {
    int64_t kernels;
    Range work; /* NO_TIME if it has none */
    int64_t peak_bytes;
    bool has_peak;
} StepWork;

/* A new array with one for each of the catalog's steps, of one GPU or with NO_GPU of all. A step is
 * counted whole, also where its work lies outside the range. */
StepWork *step_work_measure(const Selection *selection, uint32_t gpu);

/* The union of a GPU's kernels over the time from its first to its last, in percent. */
double inventory_utilization(const Inventory *inventory, const Selection *selection, size_t gpu);

/* The time of kernels by family, and how much of it ran on tensor cores. */
typedef struct {
    const char *family; /* static */
    EventId first;
    int64_t count, time;
    int64_t tensor_time,
        plain_time; /* of the kernels known to use tensor cores, and known not to */
} FamilyTime;

typedef ARRAY(FamilyTime) FamilyTimes;

/* The caller frees the array. */
FamilyTimes family_times_measure(const Selection *selection);
/* What puts kernels of one family together. */
Grouping family_grouping(void);

/* The kernels of one name at one place in the layers. */
typedef struct {
    int64_t position;
    EventId slowest;
    Totals time;
} LayerKernel;

typedef struct {
    ARRAY(LayerKernel) kernels; /* by position */
    NumberArray layers;         /* the time of each */
    int64_t all;                /* that of all selected kernels */
} LayerTimes;

LayerTimes layer_times_measure(const Selection *selection);
void layer_times_free(LayerTimes *times);

/* The time and bytes of copies and fills, for each group of them. */
typedef struct {
    Totals time;
    int64_t hidden_time;       /* in which a kernel ran, selected or not */
    int64_t bytes, sized_time; /* of those whose size is known */
    bool leaves_window;        /* so that the hidden time is not known */
    bool has_bytes;
} TransferTotals;

/* One for each of the grouper's groups. The caller frees it. */
typedef ARRAY(TransferTotals) Transfers;

Transfers transfers_measure(const Selection *selection, Grouper *grouper);

/* Whether the call that launched a copy returns only when that is done, or nearly so. */
bool copy_blocks_host(const Trace *trace, EventId copy);

/* How near each operator comes to what its GPU can do. */

/* The calls of one operator with one shape and type, on one model of GPU. */
typedef struct {
    EventId first;
    Cost cost;             /* of the first */
    const GpuPeaks *peaks; /* or NULL */
    int64_t count, time;   /* of all the work that they launched */
    int64_t flops, bytes;
    int64_t tensor_time, plain_time; /* in kernels known to use tensor cores, and known not to */
    double peak_flops;               /* a second; 0 if unknown */
    int64_t least_time;              /* at the GPU's peaks; 0 if unknown */
} Workload;

typedef struct {
    ARRAY(Workload) workloads;
    int64_t selected_time, covered_time; /* of the selected work, and of that with a formula */
    int64_t flops;
    double peak_time; /* that the arithmetic takes at its peaks; 0 if those are unknown */
} Efficiency;

/* An operator counts as in the call tree, and always with all its work, so that no selection can
 * flatter its rate. The caller frees the workloads. */
Efficiency efficiency_measure(const Selection *selection, GivenPeaks given);
/* What puts the calls of a workload together. */
Grouping workload_grouping(void);

#endif
