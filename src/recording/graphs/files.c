/* Opens the files that captures are in. */
#include "graphs.h"

#include "gpuscope/formats/registry.h"
#include "gpuscope/meaning/frameworks.h"

typedef struct {
    const char *path;
    Recording *recording; /* NULL if it is not needed, or could not be opened */
    bool has_failed;
    Error error;
} CaptureLoad;

typedef struct {
    ARRAY(CaptureLoad) files;
    LoadOptions options;
} CaptureLoads;

static void load_capture(void *context, size_t index)
{
    const CaptureLoads *loads = context;
    CaptureLoad *load = &loads->files.items[index];
    load->recording = memory_allocate(1, sizeof *load->recording);
    load->has_failed =
        !recording_open(load->recording, &load->path, 1, &loads->options, &load->error);
}

static int64_t size_in_name(const char *path)
{
    AUTO(buffer_free) Buffer name = {0};
    file_base_name(&name, path);
    return framework_captured_size(text_of_buffer(&name));
}

/* A batch is padded to the next size that was captured. */
static bool is_needed(int64_t size, const NumberArray *captured, const NumberArray *wanted)
{
    int64_t below = 0;
    for (size_t i = 0; i < captured->count; i++)
        below = captured->items[i] < size ? MAX(below, captured->items[i]) : below;
    for (size_t i = 0; i < wanted->count; i++)
        if (!size || !wanted->items[i] || (wanted->items[i] > below && wanted->items[i] <= size))
            return true;
    return false;
}

static uint64_t signature_of(const GraphSet *set, size_t first_graph)
{
    uint64_t signature = 0;
    for (const CapturedGraph *graph = set->graphs.items + first_graph;
         graph < set->graphs.items + set->graphs.count; graph++)
        for (size_t i = 0; i < graph->kernels.count; i++)
            signature = hash_mix(signature + (uint64_t)graph->size + graph->kernels.items[i].name,
                                 scopes_signature(graph, graph->kernels.items[i].event, KNOWS_ALL));
    return signature;
}

static void drop_graphs(GraphSet *set, size_t first)
{
    for (; set->graphs.count > first; set->graphs.count--) {
        ARRAY_FREE(ARRAY_LAST(set->graphs).kernels);
        ARRAY_FREE(ARRAY_LAST(set->graphs).transfers);
    }
}

/* The ranks of a server capture the same graphs, and one rank's are enough. */
static bool add_loaded(GraphSet *set, const CaptureLoads *loads, Error *error)
{
    AUTO(number_map_free) NumberMap seen = {0};
    bool is_sound = true;
    FOR_EACH (const CaptureLoad, load, loads->files) {
        if (load->has_failed) {
            *error = load->error;
            is_sound = false;
            recording_close(load->recording);
            memory_free(load->recording);
            continue;
        }
        size_t first = set->graphs.count;
        graph_set_add(set, load->recording, true, true);
        int64_t signature = (int64_t)signature_of(set, first);
        if (number_map_get(&seen, signature, 0))
            drop_graphs(set, first);
        number_map_set(&seen, signature, 1);
    }
    return is_sound;
}

bool graph_set_open(GraphSet *set, const char *path, const NumberArray *wanted_sizes,
                    const LoadOptions *options, Error *error)
{
    AUTO(messages_free) Messages paths = {0};
    bool is_folder = file_has_type(path, S_IFDIR);
    bool is_open = !is_folder || file_list_directory(path, &paths, error);
    if (!is_folder)
        messages_add_raw(&paths, path);
    for (size_t i = 0; i < paths.count; i++)
        ARRAY_PUSH(set->sizes, size_in_name(paths.items[i]));
    CaptureLoads loads = {.options = {.demand = LINKED_DEMAND(0, 0),
                                      .window = ALL_TIME,
                                      .jobs = is_folder ? 1 : options->jobs,
                                      .progress = options->progress}};
    for (char **file = paths.items; file < paths.items + paths.count; file++)
        if (!is_folder || (is_needed(size_in_name(*file), &set->sizes, wanted_sizes) &&
                           file_has_type(*file, S_IFREG) && input_glance(*file).is_trace))
            ARRAY_PUSH(loads.files, (CaptureLoad){.path = *file});
    parallel_for(options->jobs, loads.files.count, load_capture, &loads);
    is_open = add_loaded(set, &loads, error) && is_open;
    ARRAY_FREE(loads.files);
    return is_open;
}

void graph_set_free(GraphSet *set)
{
    drop_graphs(set, 0);
    for (size_t i = 0; i < set->files.count; i++) {
        CaptureFile *file = set->files.items[i];
        if (file->is_owned) {
            recording_close(file->recording);
            memory_free(file->recording);
        }
        memory_free(file->names);
        memory_free(file->lent_frames);
        memory_free(file->payloads);
        memory_free(file->copies);
        memory_free(file->copied_for);
        memory_free(file);
    }
    ARRAY_FREE(set->files);
    ARRAY_FREE(set->graphs);
    ARRAY_FREE(set->sizes);
    interner_free(&set->kernel_names);
}
