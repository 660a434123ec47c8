/* A rank that a file states stays. The others are taken from the path, or from an earlier capture
 * of the same process, or else numbered in the order of the files. */
#include "files.h"

#include <ctype.h>
#include <inttypes.h>

int rank_in_path(const char *path)
{
    int64_t rank = NO_RANK;
    for (const char *at = strcasestr(path, "rank"); at; at = strcasestr(at + 1, "rank")) {
        bool is_camel_case = at > path && *at == 'R' && islower((unsigned char)at[-1]);
        if (at > path && isalpha((unsigned char)at[-1]) && !is_camel_case)
            continue;
        const char *digits = at + strlen("rank");
        digits += *digits && strchr("-_=.", *digits);
        if (is_digit(*digits))
            text_integer(text_of(digits), &rank);
    }
    return rank >= 0 && rank < MOST_RANK ? (int)rank : NO_RANK;
}

int source_known_rank(const Source *source)
{
    return source->rank != NO_RANK ? source->rank : rank_in_path(source->path);
}

Range source_shared_extent(const Source *source)
{
    Range extent = source->fingerprint.extent;
    if (!source->has_epoch || range_is_empty(extent))
        return extent;
    return (Range){saturating_add(extent.start, source->epoch),
                   saturating_add(extent.end, source->epoch)};
}

bool sources_overlap(const Source *first, const Source *second)
{
    Range one = source_shared_extent(first);
    Range other = source_shared_extent(second);
    return !range_is_empty(one) && !range_is_empty(other) && one.start < other.end &&
           other.start < one.end;
}

static bool have_one_worker_name(const Source *first, const Source *second)
{
    return text_equals(source_worker_name(first), source_worker_name(second));
}

static bool hosts_differ(const Source *first, const Source *second)
{
    if (*first->host.text && *second->host.text)
        return strcmp(first->host.text, second->host.text) != 0;
    return !have_one_worker_name(first, second) && source_host_in_name(first).bytes &&
           source_host_in_name(second).bytes;
}

bool sources_may_be_one_process(const Source *first, const Source *second)
{
    if (sources_are_sibling_slices(first, second))
        return true;
    return first->fingerprint.pid != NO_PID && first->fingerprint.pid == second->fingerprint.pid &&
           !hosts_differ(first, second);
}

/* The files that are one rank and replica, as a list that runs back from `last`. */
typedef struct {
    int rank, replica;
    uint32_t last; /* the file that joined last */
    int file_count;
    bool has_work;
} RankProcess;

typedef struct {
    Trace *trace;
    ARRAY(RankProcess) processes;
    uint32_t *process_of,
        *previous;         /* for each file; `previous` is NO_FILE for a process's first */
    NumberMap taken;       /* for each rank, how many replicas it has */
    NumberMap false_ranks; /* numbers in paths that mean something else */
} Numbering;

#define NO_FILE UINT32_MAX

/* Files whose clocks cannot be compared cannot be put one after the other. */
static bool fits_between(const Numbering *numbering, const RankProcess *process,
                         const Source *source)
{
    for (uint32_t i = process->last; i != NO_FILE; i = numbering->previous[i]) {
        const Source *other = &numbering->trace->sources.items[i];
        bool are_steps = source->step >= 0 && other->step >= 0;
        if (!are_steps && !sources_are_sibling_slices(source, other) &&
            (other->has_epoch != source->has_epoch || sources_overlap(source, other)))
            return range_is_empty(source->fingerprint.extent) ||
                   range_is_empty(other->fingerprint.extent);
    }
    return true;
}

static void join(Numbering *numbering, size_t process_index, uint32_t file)
{
    RankProcess *process = &numbering->processes.items[process_index];
    numbering->trace->has_captures |= process->last != NO_FILE;
    numbering->process_of[file] = (uint32_t)process_index;
    numbering->previous[file] = process->last;
    process->last = file;
    process->file_count++;
    process->has_work |= numbering->trace->sources.items[file].fingerprint.has_work;
}

static void found_process(Numbering *numbering, int rank, uint32_t file)
{
    int replica = rank == NO_RANK ? 0 : (int)number_map_get(&numbering->taken, rank, 0);
    if (rank != NO_RANK)
        number_map_set(&numbering->taken, rank, replica + 1);
    ARRAY_PUSH(numbering->processes, (RankProcess){rank, replica, NO_FILE, 0, false});
    join(numbering, numbering->processes.count - 1, file);
}

static bool join_rank(Numbering *numbering, int rank, uint32_t file)
{
    if (!number_map_get(&numbering->taken, rank, 0))
        return false;
    for (size_t i = 0; i < numbering->processes.count; i++) {
        const RankProcess *process = &numbering->processes.items[i];
        if (process->rank == rank &&
            fits_between(numbering, process, &numbering->trace->sources.items[file])) {
            join(numbering, i, file);
            return true;
        }
    }
    return false;
}

static void place_by_statement(Numbering *numbering, uint32_t file)
{
    const Source *source = &numbering->trace->sources.items[file];
    if (!join_rank(numbering, source->rank, file))
        found_process(numbering, source->rank, file);
    for (size_t i = 0; i < source->merged_ranks.count; i++)
        if (!number_map_get(&numbering->taken, source->merged_ranks.items[i], 0))
            number_map_set(&numbering->taken, source->merged_ranks.items[i], 1);
}

/* As in "lora_rank16/": a number that files with GPU work share at one time is not their rank. */
static void find_false_ranks(Numbering *numbering)
{
    const Source *sources = numbering->trace->sources.items;
    AUTO(number_map_free) NumberMap first_files = {0};
    for (size_t i = 0; i < numbering->trace->sources.count; i++) {
        int rank = rank_in_path(sources[i].path);
        if (sources[i].rank != NO_RANK || rank == NO_RANK || !sources[i].fingerprint.has_work)
            continue;
        int64_t first = number_map_get(&first_files, rank, -1);
        if (first < 0)
            number_map_set(&first_files, rank, (int64_t)i);
        else if (sources_overlap(&sources[first], &sources[i]) &&
                 !sources_are_sibling_slices(&sources[first], &sources[i]))
            number_map_set(&numbering->false_ranks, rank, 1);
    }
}

/* A number in a path gives way if that rank is there already. */
static void place_by_path(Numbering *numbering, uint32_t file)
{
    const Source *source = &numbering->trace->sources.items[file];
    int rank = rank_in_path(source->path);
    if (number_map_get(&numbering->false_ranks, rank, 0))
        rank = NO_RANK;
    if (rank == NO_RANK && source->step >= 0)
        rank = 0;
    if (rank != NO_RANK && !join_rank(numbering, rank, file) &&
        !number_map_get(&numbering->taken, rank, 0))
        found_process(numbering, rank, file);
}

/* Containers on different machines hand out the same pids, and then the name decides. */
static void place_by_process(Numbering *numbering, uint32_t file)
{
    const Source *sources = numbering->trace->sources.items;
    size_t chosen = numbering->processes.count;
    for (size_t i = numbering->processes.count; i-- > 0;) {
        const RankProcess *process = &numbering->processes.items[i];
        if (!sources_may_be_one_process(&sources[file], &sources[process->last]) ||
            !fits_between(numbering, process, &sources[file]))
            continue;
        chosen = i;
        if (have_one_worker_name(&sources[file], &sources[process->last]))
            break;
    }
    if (chosen < numbering->processes.count)
        join(numbering, chosen, file);
    else
        found_process(numbering, NO_RANK, file);
}

/* Numbers the processes that have no rank yet, with or without work, from `first` on. */
static void number_processes(Numbering *numbering, bool have_work, int first)
{
    int rank = first;
    FOR_EACH (RankProcess, process, numbering->processes) {
        if (process->rank != NO_RANK || process->has_work != have_work)
            continue;
        while (number_map_get(&numbering->taken, rank, 0))
            rank++;
        process->rank = rank;
        number_map_set(&numbering->taken, rank, 1);
        for (uint32_t file = process->last; file != NO_FILE; file = numbering->previous[file])
            numbering->trace->sources.items[file].has_guessed_rank = true;
    }
}

/* A process without GPU work, such as a server's front end, comes after every real rank. */
static int first_spare_rank(const Numbering *numbering)
{
    int64_t first = 0;
    for (size_t i = 0; i < numbering->taken.values.count; i++)
        first = MAX(first, number_map_key(&numbering->taken, i) + 1);
    for (size_t i = 0; i < numbering->trace->sources.count && first; i++)
        first = MAX(first, numbering->trace->sources.items[i].world_size);
    return (int)first;
}

static void place_files(Numbering *numbering)
{
    size_t count = numbering->trace->sources.count;
    for (uint32_t i = 0; i < count; i++) {
        numbering->process_of[i] = NO_FILE;
        if (numbering->trace->sources.items[i].rank != NO_RANK)
            place_by_statement(numbering, i);
    }
    for (uint32_t i = 0; i < count; i++)
        if (numbering->process_of[i] == NO_FILE)
            place_by_path(numbering, i);
    for (uint32_t i = 0; i < count; i++)
        if (numbering->process_of[i] == NO_FILE)
            place_by_process(numbering, i);
}

static void warn_of_missing_captures(const Numbering *numbering, Messages *warnings)
{
    const RankProcess *fewest = NULL;
    int most = 0;
    FOR_EACH (const RankProcess, process, numbering->processes) {
        if (!process->has_work)
            continue;
        most = MAX(most, process->file_count);
        if (!fewest || process->file_count < fewest->file_count)
            fewest = process;
    }
    if (fewest && fewest->file_count < most)
        messages_add(warnings,
                     "rank %d has %s where another has %d, so totals cover some ranks for longer "
                     "than others",
                     fewest->rank, format_counted(fewest->file_count, "capture").text, most);
}

void ranks_assign(Trace *trace, Messages *warnings)
{
    size_t count = trace->sources.count;
    Numbering numbering = {.trace = trace,
                           .process_of = memory_allocate(count, sizeof(uint32_t)),
                           .previous = memory_allocate(count, sizeof(uint32_t))};
    find_false_ranks(&numbering);
    place_files(&numbering);
    number_processes(&numbering, true, 0);
    number_processes(&numbering, false, first_spare_rank(&numbering));
    for (size_t i = 0; i < count; i++) {
        Source *source = &trace->sources.items[i];
        const RankProcess *process = &numbering.processes.items[numbering.process_of[i]];
        source->stated_rank = source->rank;
        source->rank = process->rank;
        source->replica = process->replica;
        if (process->replica && process->last == i)
            messages_add(warnings,
                         "%s: another file says that it is rank %d too; both keep that number, and "
                         "their GPUs are listed apart",
                         source->path, source->rank);
    }
    trace->rank_count = (int)numbering.taken.values.count;
    warn_of_missing_captures(&numbering, warnings);
    number_map_free(&numbering.false_ranks);
    number_map_free(&numbering.taken);
    ARRAY_FREE(numbering.processes);
    memory_free(numbering.process_of);
    memory_free(numbering.previous);
}
