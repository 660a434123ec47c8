/* Measures each rank by its own ends of steps, so that clocks which disagree do not matter. */
#include "gpuscope/analysis/account.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/base/search.h"
#include <math.h>

enum { MOST_COLUMNS = 256, COLUMNS_WITHOUT_STEPS = 32 };

typedef struct {
    const Selection *selection;
    HeatMap map;
    uint32_t *row_of_peer; /* plus one */
    Range *times;          /* for each cell, on its rank's clock; their ends never fall */
    float *waited;         /* for each cell */
} Heating;

static void add_columns(HeatMap *map, const Selection *selection)
{
    const Steps *steps = catalog_steps(selection->catalog);
    size_t count = steps->list.count;
    size_t width = (count + MOST_COLUMNS - 1) / MOST_COLUMNS;
    for (size_t first = 0; first < count && count > 1; first += width) {
        size_t end = MIN(first + width, count);
        ARRAY_PUSH(map->columns, (HeatColumn){first, end - first,
                                              range_union(steps->list.items[first].period,
                                                          steps->list.items[end - 1].period)});
    }
    Range span = trace_main_extent(selection->trace);
    int64_t length = range_length(span) / COLUMNS_WITHOUT_STEPS;
    for (int64_t i = 0; i < COLUMNS_WITHOUT_STEPS && count <= 1; i++)
        ARRAY_PUSH(map->columns,
                   (HeatColumn){.time = {span.start + i * length, span.start + (i + 1) * length}});
}

/* Processes have rows only in a run without GPUs. */
static void add_rows(Heating *heating)
{
    const Trace *trace = heating->selection->trace;
    HeatMap *map = &heating->map;
    for (uint32_t peer = 0; peer < (trace->gpus.count ? trace->gpus.count : peer_count(trace));
         peer++) {
        if (trace->gpus.count && !selection_has_gpu(heating->selection, peer))
            continue;
        AUTO(buffer_free) Buffer host = {0};
        escape_for_terminal(&host, text_of(source_host(peer_source(trace, peer)).text));
        ARRAY_PUSH(map->rows,
                   (HeatRow){peer, interner_add(&map->hosts, buffer_text(&host), host.length)});
        heating->row_of_peer[peer] = (uint32_t)map->rows.count;
    }
}

static void add_period(Heating *heating, size_t cell, uint32_t gpu, Range time)
{
    Split split = period_split(heating->selection, (Period){gpu, NO_STEP, time});
    heating->map.cells[HEAT_COMPUTE][cell] += (float)split.parts[PART_COMPUTE];
    heating->map.cells[HEAT_IDLE][cell] += (float)split.parts[PART_IDLE];
    heating->times[cell] = range_union(heating->times[cell], time);
}

static void measure_row(Heating *heating, size_t row)
{
    const Trace *trace = heating->selection->trace;
    const HeatMap *map = &heating->map;
    uint32_t peer = map->rows.items[row].peer;
    bool is_gpu = peer < trace->gpus.count;
    SpanList spans =
        is_gpu ? steps_of_gpu(catalog_steps(heating->selection->catalog), peer) : (SpanList){0};
    for (size_t i = 0; i < map->columns.count; i++) {
        const HeatColumn *column = &map->columns.items[i];
        size_t cell = row * map->columns.count + i;
        heating->times[cell] = is_gpu ? NO_TIME : column->time;
        if (is_gpu && !column->step_count &&
            gpu_recorded_time(&trace->gpus.items[peer], column->time) == range_length(column->time))
            add_period(heating, cell, peer, column->time);
        for (;
             spans.first < spans.end && spans.first->step < column->first_step + column->step_count;
             spans.first++)
            add_period(heating, cell, peer, spans.first->period);
        if (i)
            heating->times[cell].end = MAX(heating->times[cell].end, heating->times[cell - 1].end);
    }
}

/* A delay and the waits for it go in one column: that in which the last rank arrives. It adds
 * nothing for a peer without a row, or outside the columns. */
static void add_at(const Heating *heating, float *cells, const Participant *participant,
                   int64_t amount)
{
    size_t count = heating->map.columns.count;
    if (!heating->row_of_peer[participant->peer])
        return;
    size_t first = (heating->row_of_peer[participant->peer] - 1) * count;
    int64_t time = heating->selection->trace->events.start[participant->event] + participant->wait;
    size_t cell = first;
    BINARY_SEARCH(cell, first + count, heating->times[probe].end <= time);
    if (cell < first + count && time >= heating->times[cell].start)
        cells[cell] += (float)amount;
}

static void add_collective(void *context, const MatchedCollective *collective)
{
    const Heating *heating = context;
    for (size_t i = 0; i < collective->count; i++)
        add_at(heating, heating->waited, &collective->participants[i],
               collective->participants[i].new_wait);
    add_at(heating, heating->map.cells[HEAT_WAITING], &collective->participants[collective->last],
           collective_delay(collective));
}

/* As for a whole run, delay that is passed on does not count, and that of several groups counts
 * once. */
static void finish_column(const Heating *heating, size_t column)
{
    const HeatMap *map = &heating->map;
    size_t end = map->rows.count * map->columns.count;
    float longest = 0;
    for (size_t cell = column; cell < end; cell += map->columns.count)
        longest = MAX(longest, heating->waited[cell]);
    float steps = (float)MAX(map->columns.items[column].step_count, 1);
    for (size_t cell = column; cell < end; cell += map->columns.count) {
        float *caused = &map->cells[HEAT_WAITING][cell];
        *caused = CLAMP(*caused - heating->waited[cell], 0, longest);
        for (HeatMeasure measure = 0; measure < HEAT_MEASURE_COUNT; measure++)
            map->cells[measure][cell] =
                heating->times[cell].start == TIME_LIMIT ? NAN : map->cells[measure][cell] / steps;
    }
}

HeatMap heat_map_measure(const Selection *selection)
{
    Heating heating = {.selection = selection,
                       .row_of_peer =
                           memory_zeroed(peer_count(selection->trace), sizeof(uint32_t))};
    HeatMap *map = &heating.map;
    add_columns(map, selection);
    add_rows(&heating);
    size_t count = map->rows.count * map->columns.count;
    for (HeatMeasure measure = 0; measure < HEAT_MEASURE_COUNT; measure++)
        map->cells[measure] = memory_zeroed(count, sizeof(float));
    heating.times = memory_allocate(count, sizeof *heating.times);
    heating.waited = memory_zeroed(count, sizeof *heating.waited);
    for (size_t row = 0; row < map->rows.count; row++)
        measure_row(&heating, row);
    map->has_waits = collectives_visit(selection, add_collective, &heating);
    for (size_t column = 0; column < map->columns.count; column++)
        finish_column(&heating, column);
    memory_free(heating.waited);
    memory_free(heating.times);
    memory_free(heating.row_of_peer);
    return *map;
}

void heat_map_free(HeatMap *map)
{
    for (HeatMeasure measure = 0; measure < HEAT_MEASURE_COUNT; measure++)
        memory_free(map->cells[measure]);
    ARRAY_FREE(map->columns);
    ARRAY_FREE(map->rows);
    interner_free(&map->hosts);
    *map = (HeatMap){0};
}
