/* What views share: putting events into groups, the statistics of their durations, and keeping the
 * longest. */
#ifndef GPUSCOPE_VIEWS_TALLY_H
#define GPUSCOPE_VIEWS_TALLY_H

#include "gpuscope/query/ancestry.h"
#include "gpuscope/views/view.h"

/* Numbers the groups of events: by name, and by whatever else the grouping asks. */
typedef struct {
    const Catalog *catalog;
    Grouping by;
    Ancestry ancestry;
    uint32_t *name_groups; /* a group plus one for each name, when nothing else counts */
    NumberMap label_numbers;
    Interner labels, keys;
    IndexArray first_events, group_labels;
} Grouper;

Grouper grouper_start(const Catalog *catalog, Grouping by);
uint32_t grouper_add(Grouper *grouper, EventId event, const Track *track);
void grouper_free(Grouper *grouper);

static inline uint32_t grouper_group(Grouper *grouper, EventId event, const Track *track)
{
    uint32_t known = grouper->name_groups
                         ? grouper->name_groups[grouper->catalog->trace->events.name[event]]
                         : 0;
    return known ? known - 1 : grouper_add(grouper, event, track);
}

/* A range's name less the number that counts its occurrences: "step 7" is "step ". */
Text unnumbered_name(Text name);
/* The same with an N for the number: "step N". */
void add_unnumbered_name(Buffer *out, const char *name);

/* Adds the grouping's column, if it has one, as the table's last. */
void grouper_add_column(const Grouper *grouper, Table *table);
/* Adds a row for the group, with its name in the first column and its label in the last. */
TableRow *grouper_add_row(const Grouper *grouper, uint32_t group, Table *table, Cell **cells);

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

/* A table of selected events by group, whose first columns must be DURATION_COLUMNS.
 * The row of group n is row n. */
#define DURATION_COLUMNS                                                                           \
    {"name", "Name", COLUMN_NAME, 0, 0}, {"count", "Count", COLUMN_COUNT, 0, 0},                   \
        {"total_ns", "Total", COLUMN_DURATION, 0, 0},                                              \
        {"percent", "Share", COLUMN_PERCENT, COLUMN_WITH_BAR, 1},                                  \
        {"avg_ns", "Avg", COLUMN_DURATION, 0, 2}, {"median_ns", "Median", COLUMN_DURATION, 0, 6},  \
        {"min_ns", "Min", COLUMN_DURATION, 0, 7}, {"max_ns", "Max", COLUMN_DURATION, 0, 3},        \
    {                                                                                              \
        "stddev_ns", "StdDev", COLUMN_DURATION, 0, 8                                               \
    }

enum { DURATION_TOTAL_COLUMN = 2, DURATION_COLUMN_COUNT = 9 };

void tally_durations(const ViewRequest *request, KindSet kinds, Grouper *grouper, Table *table);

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

/* Fills the cells with the rank, GPU and stream of a track, as far as it has them. */
void cells_set_place(Cell *cells, const Trace *trace, const Track *track, bool with_stream);

#define PLACE_COLUMNS                                                                              \
    {"rank", "Rank", COLUMN_ID, COLUMN_IF_VARIED, 0},                                              \
    {                                                                                              \
        "gpu", "GPU", COLUMN_ID, 0, 0                                                              \
    }

#endif
