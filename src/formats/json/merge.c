/* SGLang puts a label such as "[TP01-PP00]" before each pid. TraceLens gives each event a "rank"
 * and a "pid_raw". It and others name their processes "RANK 1 - CPU" or the like. */
#include "loader.h"

#include <strings.h>

enum { MOST_PER_AXIS = 1 << 10 };

void merge_note_span(Chrome *chrome, const JsonEvent *event)
{
    int64_t rank = NO_RANK;
    Text pid = event_value(event, KEY_PID);
    bool states_rank =
        event_has(event, ARG_PID_BEFORE_MERGE) && json_integer(event_value(event, ARG_RANK), &rank);
    if (states_rank || text_starts(pid, "\"[TP"))
        number_map_set(&chrome->merged_pids, chrome_id(chrome, pid), rank);
}

/* A process's place along the tensor, pipeline and data axes, which vary in that order. */
typedef struct {
    int64_t along[3];
} GridPlace;

static bool read_label(Text label, GridPlace *place)
{
    static const char *const axes[] = {"TP", "PP", "DP"};
    *place = (GridPlace){0};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        text_integer_after(text_before(label, "]"), axes[i], &place->along[i]);
        if (place->along[i] < 0 || place->along[i] >= MOST_PER_AXIS)
            return false;
    }
    return text_starts(label, "[TP");
}

/* With data-parallel attention, the data axis only groups the ranks of the tensor axis. */
static bool data_axis_adds_ranks(const Chrome *chrome)
{
    AUTO(number_map_free) NumberMap replicas = {0};
    bool adds = false;
    for (size_t i = 0; i < chrome->merged_pids.values.count; i++) {
        GridPlace place;
        if (!read_label(chrome_id_text(chrome, number_map_key(&chrome->merged_pids, i)), &place))
            continue;
        int64_t key = place.along[1] * MOST_PER_AXIS + place.along[0];
        adds |= number_map_get(&replicas, key, place.along[2]) != place.along[2];
        number_map_set(&replicas, key, place.along[2]);
    }
    return adds;
}

static void set_rank(Chrome *chrome, int64_t pid, int64_t rank)
{
    if (rank >= 0 && rank < MOST_RANK)
        number_map_set(&chrome->pid_ranks, pid, rank);
}

static void add_relabelled_pids(Chrome *chrome)
{
    const NumberMap *pids = &chrome->merged_pids;
    GridPlace place;
    int64_t tensor_size = 1;
    int64_t pipeline_size = 1;
    for (size_t i = 0; i < pids->values.count; i++) {
        if (read_label(chrome_id_text(chrome, number_map_key(pids, i)), &place)) {
            tensor_size = MAX(tensor_size, place.along[0] + 1);
            pipeline_size = MAX(pipeline_size, place.along[1] + 1);
        }
    }
    int64_t replica_size = data_axis_adds_ranks(chrome) ? tensor_size * pipeline_size : 0;
    for (size_t i = 0; i < pids->values.count; i++) {
        int64_t pid = number_map_key(pids, i);
        if (read_label(chrome_id_text(chrome, pid), &place))
            set_rank(chrome, pid,
                     place.along[2] * replica_size + place.along[1] * tensor_size + place.along[0]);
        else
            set_rank(chrome, pid, pids->values.items[i]);
    }
}

/* "RANK 1 - CPU", "rank_1: python" or "[rank 1] GPU 0"; else NO_RANK. */
static int64_t rank_in_name(Text name)
{
    size_t at = text_starts(name, "[");
    int64_t rank = NO_RANK;
    if (name.length <= at + strlen("rank") ||
        strncasecmp(name.bytes + at, "rank", strlen("rank")) != 0)
        return rank;
    at += strlen("rank");
    at += !is_digit(name.bytes[at]);
    text_integer((Text){name.bytes + at, name.length - at}, &rank);
    return rank;
}

static int compare_ranks(const void *first, const void *second)
{
    return COMPARE(*(const uint32_t *)first, *(const uint32_t *)second);
}

static void list_ranks(const Chrome *chrome, IndexArray *ranks)
{
    AUTO(number_map_free) NumberMap seen = {0};
    ranks->count = 0;
    for (size_t i = 0; i < chrome->pid_ranks.values.count; i++)
        number_map_set(&seen, chrome->pid_ranks.values.items[i], 1);
    for (size_t i = 0; i < seen.values.count; i++)
        ARRAY_PUSH(*ranks, (uint32_t)number_map_key(&seen, i));
    ARRAY_SORT(*ranks, compare_ranks);
}

void merge_find_ranks(Chrome *chrome)
{
    Source *source = chrome->load->source;
    for (size_t i = 0; i < chrome->process_names.values.count; i++) {
        int64_t pid = number_map_key(&chrome->process_names, i);
        set_rank(chrome, pid, rank_in_name(chrome_process_name(chrome, pid)));
    }
    add_relabelled_pids(chrome);
    IndexArray *ranks = &source->merged_ranks;
    list_ranks(chrome, ranks);
    /* The top-level keys of a merge are those of its first input. */
    if (ranks->count > 1 ||
        (ranks->count && (chrome->merged_pids.values.count || source->rank == NO_RANK)))
        source->rank = (int)ranks->items[0];
    if (ranks->count < 2) {
        ranks->count = 0;
        number_map_free(&chrome->pid_ranks);
    }
}
