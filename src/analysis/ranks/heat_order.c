/* Compares each rank with the median one, and puts the worst ranks and hosts first. */
#include "gpuscope/analysis/ranks.h"
#include "gpuscope/base/sort.h"
#include <math.h>

/* An excess of less than this share of a step is never drawn as hottest, so noise stays cool. */
#define LEAST_SCALE_SHARE 0.1

/* The lower of the middle two, so that of two ranks one is the measure of the other. */
static float median_of_column(const HeatMap *map, const float *cells, size_t column,
                              int64_t *values)
{
    size_t count = 0;
    for (size_t row = 0; row < map->rows.count; row++)
        if (!isnan(cells[row * map->columns.count + column]))
            values[count++] =
                llroundf(fminf(cells[row * map->columns.count + column], (float)TIME_LIMIT));
    if (count && count % 2 == 0)
        values[count++] = 0;
    return (float)sort_median(values, count);
}

static int64_t usual_column_length(const HeatMap *map, int64_t *values)
{
    for (size_t i = 0; i < map->columns.count; i++)
        values[i] = range_length(map->columns.items[i].time) /
                    (int64_t)MAX(map->columns.items[i].step_count, 1);
    return sort_median(values, map->columns.count);
}

static void add_rank(HeatOrder *order, const HeatMap *map, const float *cells, uint32_t row)
{
    size_t count = map->columns.count;
    float *excesses = order->storage + row * count;
    double sum = 0;
    size_t recorded = 0;
    for (size_t i = 0; i < count; i++) {
        excesses[i] = cells[row * count + i] - order->medians[i];
        if (isnan(excesses[i]))
            continue;
        sum += excesses[i];
        recorded++;
        order->scale = fmax(order->scale, excesses[i]);
    }
    ARRAY_PUSH(order->ranks, (HeatLine){row, 1, recorded ? sum / (double)recorded : 0, excesses});
}

static int compare_lines(const void *first_line, const void *second_line)
{
    const HeatLine *first = first_line;
    const HeatLine *second = second_line;
    return first->excess != second->excess ? COMPARE(second->excess, first->excess)
                                           : COMPARE(first->row, second->row);
}

/* The ranks come worst first, so a host's first is its worst. */
static void add_to_host(HeatOrder *order, const HeatMap *map, const HeatLine *rank)
{
    size_t count = map->columns.count;
    uint32_t index = map->rows.items[rank->row].host;
    float *excesses = order->storage + (map->rows.count + index) * count;
    HeatLine *host = &order->hosts.items[index];
    for (size_t i = 0; i < count; i++)
        excesses[i] = host->ranks ? fmaxf(excesses[i], rank->cells[i]) : rank->cells[i];
    *host = (HeatLine){host->ranks ? host->row : rank->row, host->ranks + 1,
                       host->excess + fmax(rank->excess, 0), excesses};
}

HeatOrder heat_order(const HeatMap *map, HeatMeasure measure)
{
    size_t count = map->columns.count;
    int64_t *values = memory_allocate(map->rows.count + count + 1, sizeof *values);
    HeatOrder order = {.medians = memory_allocate(count, sizeof(float)),
                       .scale = LEAST_SCALE_SHARE * (double)usual_column_length(map, values),
                       .storage = memory_allocate(
                           (map->rows.count + interner_count(&map->hosts)) * count, sizeof(float))};
    for (size_t i = 0; i < count; i++)
        order.medians[i] = median_of_column(map, map->cells[measure], i, values);
    memory_free(values);
    for (uint32_t row = 0; row < map->rows.count; row++)
        add_rank(&order, map, map->cells[measure], row);
    ARRAY_SORT(order.ranks, compare_lines);
    ARRAY_EXTEND(order.hosts, interner_count(&map->hosts));
    for (size_t i = 0; i < order.ranks.count; i++)
        add_to_host(&order, map, &order.ranks.items[i]);
    ARRAY_SORT(order.hosts, compare_lines);
    return order;
}

void heat_order_free(HeatOrder *order)
{
    ARRAY_FREE(order->ranks);
    ARRAY_FREE(order->hosts);
    memory_free(order->medians);
    memory_free(order->storage);
    *order = (HeatOrder){0};
}
