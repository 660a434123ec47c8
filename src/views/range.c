#include "scopes.h"

static const Column columns[] = {
    {"name", "Name", COLUMN_NAME, 0, 0},
    {"count", "Count", COLUMN_COUNT, 0, 0},
    {"cpu_ns", "CPU", COLUMN_DURATION, 0, 0},
    {"gpu_ns", "GPU", COLUMN_DURATION, 0, 0},
    {"gpu_span_ns", "GPU span", COLUMN_DURATION, 0, 1},
    SPREAD_COLUMNS("cpu", "CPU"),
    SPREAD_COLUMNS("gpu", "GPU"),
    {"depth", "Depth", COLUMN_ID, COLUMN_RARE, 0},
};

enum {
    COUNT = 1,
    CPU,
    GPU,
    GPU_SPAN,
    CPU_SPREAD,
    GPU_SPREAD = CPU_SPREAD + 3,
    DEPTH = GPU_SPREAD + 3
};

typedef struct {
    EventId event;
    uint32_t parent;
    Totals cpu, gpu;
    int64_t span;
    bool has_several_names;
} Node;

static void add_row(const Catalog *catalog, const Node *node, Table *table)
{
    Cell *cells = NULL;
    TableRow *row = table_add_row(table, node->parent, &cells);
    row_stand_for(row, catalog, node->event, BY_DEFAULT);
    const Cell values[] = {cell_text(event_name(catalog->trace, node->event)),
                           cell_integer(node->cpu.count), cell_integer(node->cpu.total),
                           cell_integer(node->gpu.total), cell_integer(node->span)};
    memcpy(cells, values, sizeof values);
    if (node->has_several_names) {
        Buffer name = {0};
        add_unnumbered_name(&name, cells[0].text);
        cells[0] = table_keep_text(table, name.bytes);
        row->target.by = BY_SHORT;
        buffer_free(&name);
    }
    cells_set_spread(cells + CPU_SPREAD, &node->cpu);
    cells_set_spread(cells + GPU_SPREAD, &node->gpu);
    cells[DEPTH] = cell_integer(row->depth);
}

/* "step 1" and "step 2" are one branch of the tree, or it would have one for every step. */
static uint32_t branch_of(const Trace *trace, EventId event, Interner *stems)
{
    Text name = text_of(event_name(trace, event));
    Text stem = unnumbered_name(name);
    return 2 * interner_add(stems, stem.bytes, stem.length) + (stem.length < name.length);
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    bool is_flat = request->by == BY_NAME;
    Scopes scopes;
    scopes_collect(&scopes, selection, KIND_RANGE);
    uint32_t *node_of_scope = memory_allocate(scopes.list.count, sizeof *node_of_scope);
    Interner keys = {0};
    ARRAY(Node) nodes = {0};
    Interner stems = {0};
    for (size_t i = 0; i < scopes.list.count; i++) {
        const Scope *scope = &scopes.list.items[i];
        if (is_flat && !scope->counts)
            continue;
        uint32_t key[] = {is_flat || scope->parent == NO_SCOPE ? NO_ROW_INDEX
                                                               : node_of_scope[scope->parent],
                          is_flat ? selection->trace->events.name[scope->event]
                                  : branch_of(selection->trace, scope->event, &stems)};
        node_of_scope[i] = interner_add(&keys, key, sizeof key);
        if (node_of_scope[i] == nodes.count)
            ARRAY_PUSH(nodes, (Node){.event = scope->event, .parent = key[0]});
        if (!scope->counts)
            continue;
        Node *node = &nodes.items[node_of_scope[i]];
        node->has_several_names |= selection->trace->events.name[scope->event] !=
                                   selection->trace->events.name[node->event];
        totals_add(&node->cpu, selection->trace->events.duration[scope->event]);
        totals_add(&node->gpu, scope->gpu);
        node->span = saturating_add(node->span, range_length(scope->projected));
    }
    for (size_t i = 0; i < nodes.count; i++)
        add_row(selection->catalog, &nodes.items[i], table);
    size_t tracks = selection->trace->tracks.count;
    if (nodes.count && bitset_next(selection->catalog->autograd_threads, 0, tracks) < tracks)
        messages_add(&table->notes,
                     "GPU time is of each range's own thread; the model view adds autograd's.");
    interner_free(&stems);
    ARRAY_FREE(nodes);
    interner_free(&keys);
    free(node_of_scope);
    scopes_free(&scopes);
}

const View range_view = {
    "range",
    "Ranges",
    "How much CPU and GPU time lies inside each NVTX or user range?",
    "UDFView",
    VIEW_COLUMNS(columns),
    .sort_key = "cpu",
    .demand = LINKED_DEMAND(0, 0),
    .groupings = GROUPINGS(BY_NAME),
    .advice = "Mark parts of the program with NVTX ranges or torch.profiler.record_function().",
    .build = build,
};
