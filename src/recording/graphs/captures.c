/* Lists the graphs that a recording captures, or the steps of an eager run that stand in for them.
 */
#include "graphs.h"

#include "gpuscope/meaning/frameworks.h"

GraphNode graph_node(GraphSet *set, const Trace *trace, EventId event, NameId name)
{
    const Payload *payload = event_payload(trace, event);
    const char *text = trace_text(trace, name);
    uint64_t geometry = 0;
    for (size_t i = 0; i < COUNT_OF(payload->grid) && payload->grid[0]; i++)
        geometry = hash_mix(hash_mix(geometry, payload->grid[i]), payload->block[i]);
    return (GraphNode){event, name ? interner_add(&set->kernel_names, text, strlen(text)) + 1 : 0,
                       (uint32_t)geometry};
}

/* A range such as "capture_32_DECODE" is around the capture, or the file is "bs_32_rank0.json". */
static int64_t captured_size(const Trace *trace, EventId begin)
{
    int64_t size = 0;
    for (EventId event = begin; event != NO_EVENT && size <= 0; event = event_link(trace, event))
        if (event_kind(trace, event) == KIND_RANGE)
            size = framework_captured_size(text_of(event_name(trace, event)));
    AUTO(buffer_free) Buffer name = {0};
    file_base_name(&name, trace->sources.items[event_source(trace, begin)].path);
    size = size ? size : framework_captured_size(text_of_buffer(&name));
    return size;
}

/* A runtime's call can hold the driver's. */
static bool is_outer_call(const Trace *trace, EventId event)
{
    EventId parent = event_link(trace, event);
    return event_kind(trace, event) == KIND_API &&
           (parent == NO_EVENT || event_kind(trace, parent) != KIND_API);
}

/* The calls of a process that have no work, in order. Other threads may launch into a capture too,
 * as autograd's does. */
static IndexArray list_calls(const Trace *trace, const Process *process, const uint64_t *has_work)
{
    IndexArray calls = {0};
    for (uint32_t i = process->first_track; i < process->end_track; i++)
        for (EventId event = trace->tracks.items[i].first; event < trace->tracks.items[i].end;
             event++)
            if (is_outer_call(trace, event) && !bitset_has(has_work, event))
                ARRAY_PUSH(calls, event);
    trace_sort_by_start(trace, calls.items, calls.count);
    return calls;
}

static void add_captures_among(GraphSet *set, CaptureFile *file, const IndexArray *calls)
{
    const Trace *trace = &file->recording->trace;
    CapturedGraph graph = {0};
    FOR_EACH (const EventId, call, *calls) {
        Text name = text_of(event_name(trace, *call));
        if (framework_begins_capture(name) && !graph.file) {
            graph = (CapturedGraph){file, .begun = trace->events.start[*call],
                                    .size = captured_size(trace, *call)};
        } else if (graph.file && framework_ends_capture(name)) {
            graph.is_nameless = graph.kernels.count && !graph.kernels.items[0].name;
            ARRAY_PUSH(set->graphs, graph);
            graph = (CapturedGraph){0};
        } else if (graph.file && framework_launches_kernel(name)) {
            ARRAY_PUSH(graph.kernels,
                       graph_node(set, trace, *call, event_payload(trace, *call)->kernel));
        } else if (graph.file && framework_transfers(name)) {
            ARRAY_PUSH(graph.transfers, *call);
        }
    }
    ARRAY_FREE(graph.kernels);
    ARRAY_FREE(graph.transfers);
}

static void add_captures(GraphSet *set, CaptureFile *file)
{
    const Trace *trace = &file->recording->trace;
    AUTO_FREE uint64_t *has_work = bitset_new(trace->events.count);
    FOR_EACH (const Gpu, gpu, trace->gpus)
        for (size_t i = 0; i < gpu->work_count; i++)
            for (EventId call = event_link(trace, gpu->work[i]);
                 call != NO_EVENT && event_kind(trace, call) == KIND_API;
                 call = event_link(trace, call))
                bitset_add(has_work, call);
    for (size_t i = 0; i < trace->processes.count; i++) {
        AUTO_FREE IndexArray calls = list_calls(trace, &trace->processes.items[i], has_work);
        add_captures_among(set, file, &calls);
    }
}

/* Of the first GPU, whose work is that of all the others. */
static void add_eager_graph(GraphSet *set, CaptureFile *file, Range time, int64_t size)
{
    const Trace *trace = &file->recording->trace;
    bool goes_by_work = catalog_steps(&file->recording->catalog)->is_inferred;
    const Gpu *gpu = trace->gpus.items;
    CapturedGraph graph = {file, .begun = goes_by_work ? -TIME_LIMIT : time.start, .size = size,
                           .is_eager = true};
    for (const EventId *work = gpu->work; work < gpu->work + gpu->work_count; work++) {
        EventId launch = event_link(trace, *work);
        if (launch == NO_EVENT ||
            !range_holds(time, trace->events.start[goes_by_work ? *work : launch]) ||
            framework_launches_graph(text_of(event_name(trace, launch))))
            continue;
        if (event_kind(trace, *work) != KIND_KERNEL) {
            ARRAY_PUSH(graph.transfers, launch);
            continue;
        }
        ARRAY_PUSH(graph.kernels, graph_node(set, trace, *work, trace->events.name[*work]));
        ARRAY_LAST(graph.kernels).event = launch;
    }
    ARRAY_PUSH(set->graphs, graph);
}

/* One step for each size: the first whose kernels are those that most steps of that size have. An
 * inferred step may begin anywhere in a graph, so the next is taken with it. */
static void add_eager_steps(GraphSet *set, CaptureFile *file)
{
    const Steps *steps = catalog_steps(&file->recording->catalog);
    SpanList spans = steps_of_gpu(steps, 0);
    AUTO(number_map_free) NumberMap counts = {0};
    AUTO(number_map_free) NumberMap most = {0};
    for (const StepSpan *span = spans.first; span < spans.end; span++) {
        int64_t kind = (int64_t)hash_mix(span->kernels_hash, (uint64_t)span->serving.tokens);
        int64_t count = number_map_get(&counts, kind, 0) + span->has_work;
        number_map_set(&counts, kind, count);
        number_map_set(&most, span->serving.tokens,
                       MAX(count, number_map_get(&most, span->serving.tokens, 1)));
    }
    for (const StepSpan *span = spans.first; span < spans.end && steps->are_timed; span++) {
        int64_t kind = (int64_t)hash_mix(span->kernels_hash, (uint64_t)span->serving.tokens);
        if (number_map_get(&counts, kind, 0) != number_map_get(&most, span->serving.tokens, 0))
            continue;
        number_map_set(&most, span->serving.tokens, -1);
        const StepSpan *last = steps->is_inferred && span + 1 < spans.end ? span + 1 : span;
        add_eager_graph(set, file, (Range){span->time.start, last->time.end - 1},
                        span->serving.tokens);
    }
    if (!steps->are_timed)
        add_eager_graph(set, file, ALL_TIME, 0);
}

void graph_set_add(GraphSet *set, Recording *recording, bool is_owned, bool may_be_eager)
{
    const Trace *trace = &recording->trace;
    CaptureFile *file = memory_allocate(1, sizeof *file);
    *file = (CaptureFile){recording,
                          is_owned,
                          memory_zeroed(names_count(&trace->names), sizeof(uint32_t)),
                          memory_zeroed(interner_count(&trace->payloads), sizeof(uint32_t)),
                          memory_zeroed(names_count(&trace->names), sizeof(int8_t)),
                          memory_zeroed(trace->events.count, sizeof(EventId)),
                          memory_zeroed(trace->events.count, sizeof(EventId))};
    ARRAY_PUSH(set->files, file);
    size_t before = set->graphs.count;
    if (trace->digested)
        return;
    add_captures(set, file);
    if (set->graphs.count == before && may_be_eager && trace->gpus.count)
        add_eager_steps(set, file);
    for (size_t i = before; i < set->graphs.count; i++)
        if (!set->graphs.items[i].is_eager)
            ARRAY_PUSH(set->sizes, set->graphs.items[i].size);
}
