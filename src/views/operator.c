#include "scopes.h"

static const Column columns[] = {
    {"name", "Name", COLUMN_NAME, 0, 0},
    {"count", "Count", COLUMN_COUNT, 0, 0},
    {"cpu_ns", "CPU", COLUMN_DURATION, 0, 0},
    {"self_cpu_ns", "Self CPU", COLUMN_DURATION, 0, 2},
    {"gpu_ns", "GPU", COLUMN_DURATION, 0, 0},
    {"self_gpu_ns", "Self GPU", COLUMN_DURATION, 0, 1},
    SPREAD_COLUMNS("cpu", "CPU"),
    SPREAD_COLUMNS("gpu", "GPU"),
    {"depth", "Depth", COLUMN_ID, COLUMN_RARE, 0},
};

enum {
    COUNT = 1,
    CPU,
    SELF_CPU,
    GPU,
    SELF_GPU,
    CPU_SPREAD,
    GPU_SPREAD = CPU_SPREAD + 3,
    DEPTH = GPU_SPREAD + 3
};

#define CHILD_KINDS (KINDS(KIND_OP) | KINDS(KIND_RANGE) | KINDS(KIND_API))

typedef struct {
    int64_t time;
    uint32_t count;
    uint32_t group;
} Children;

typedef struct {
    Totals cpu, gpu;
    int64_t self_cpu, self_gpu;
} Figures;

static bool is_child_kind(const void *trace, EventId event)
{
    return KINDS(event_kind(trace, event)) & CHILD_KINDS;
}

/* As in PyTorch, self time leaves out operators, ranges and API calls inside, selected or not. */
static Children *measure_children(Scopes *scopes, const Selection *selection)
{
    const Trace *trace = selection->trace;
    Children *children = memory_zeroed(scopes->list.count, sizeof *children);
    Range extent = NO_TIME;
    for (size_t i = 0; i < scopes->list.count; i++)
        extent = range_union(extent, event_range(trace, scopes->list.items[i].event));
    Selection nearby = selection_of(&scopes->everything, extent, selection->progress);
    Ancestry parents = {
        .catalog = selection->catalog, .is_wanted = is_child_kind, .context = trace};
    for (Walk walk = walk_start(&nearby, scopes->list.count ? CHILD_KINDS : 0); walk_next(&walk);) {
        EventId parent = ancestry_find(&parents, walk.event);
        if (parent == NO_EVENT || !scopes->numbers[parent])
            continue;
        Children *own = &children[scopes->numbers[parent] - 1];
        own->time = saturating_add(own->time, trace->events.duration[walk.event]);
        own->count++;
    }
    ancestry_free(&parents);
    return children;
}

/* An operator that only calls another of its own name is one call, as PyTorch counts. */
static bool repeats_parent(const Scopes *scopes, const Children *children, const Scope *scope)
{
    const Trace *trace = scopes->work.trace;
    if (scope->parent == NO_SCOPE)
        return false;
    const Scope *parent = &scopes->list.items[scope->parent];
    return parent->counts && children[scope->parent].count == 1 &&
           trace->events.name[parent->event] == trace->events.name[scope->event];
}

static void add_operator_rows(const Scopes *scopes, Children *children, Grouper *grouper,
                              Table *table)
{
    const Trace *trace = scopes->work.trace;
    ARRAY(Figures) groups = {0};
    for (size_t i = 0; i < scopes->list.count; i++) {
        const Scope *scope = &scopes->list.items[i];
        if (!scope->counts)
            continue;
        bool is_repeat = repeats_parent(scopes, children, scope);
        children[i].group =
            is_repeat
                ? children[scope->parent].group
                : grouper_group(grouper, scope->event,
                                grouper->by == BY_RANK ? event_track(trace, scope->event) : NULL);
        ARRAY_EXTEND(groups, children[i].group + 1);
        Figures *figures = &groups.items[children[i].group];
        figures->self_cpu = saturating_add(
            figures->self_cpu, MAX(trace->events.duration[scope->event] - children[i].time, 0));
        figures->self_gpu = saturating_add(figures->self_gpu, scope->self_gpu);
        if (is_repeat)
            continue;
        totals_add(&figures->cpu, trace->events.duration[scope->event]);
        totals_add(&figures->gpu, scope->gpu);
    }
    for (uint32_t i = 0; i < groups.count; i++) {
        const Figures *figures = &groups.items[i];
        Cell *cells = NULL;
        grouper_add_row(grouper, i, table, &cells)->is_closed = true;
        const Cell values[] = {cell_integer(figures->cpu.count), cell_integer(figures->cpu.total),
                               cell_integer(figures->self_cpu), cell_integer(figures->gpu.total),
                               cell_integer(figures->self_gpu)};
        memcpy(cells + COUNT, values, sizeof values);
        cells_set_spread(cells + CPU_SPREAD, &figures->cpu);
        cells_set_spread(cells + GPU_SPREAD, &figures->gpu);
        cells[DEPTH] = cell_integer(0);
    }
    ARRAY_FREE(groups);
}

/* Under each operator, the kernels that it launched itself. */
static void add_kernel_rows(Scopes *scopes, const Children *children, Table *table)
{
    const Trace *trace = scopes->work.trace;
    size_t first_row = table->rows.count;
    Interner keys = {0};
    for (Walk walk = walk_start(&scopes->work, WORK_KINDS); walk_next(&walk);) {
        uint32_t scope = scopes_around(scopes, walk.event);
        if (scope == NO_SCOPE || !scopes->list.items[scope].counts)
            continue;
        uint32_t key[] = {children[scope].group, trace->events.name[walk.event]};
        size_t row = first_row + interner_add(&keys, key, sizeof key);
        Cell *cells = NULL;
        if (row == table->rows.count) {
            row_stand_for(table_add_row(table, key[0], &cells), scopes->work.catalog, walk.event,
                          BY_DEFAULT);
            cells[0] = cell_text(event_name(trace, walk.event));
            cells[DEPTH] = cell_integer(1);
        }
        cells = table_cells(table, row);
        cells[COUNT] = cell_integer(cells[COUNT].integer + 1);
        cells[GPU] = cells[SELF_GPU] =
            cell_integer(saturating_add(cells[GPU].integer, trace->events.duration[walk.event]));
    }
    if (!interner_count(&keys))
        table->sort_column = CPU;
    interner_free(&keys);
}

static void build(const ViewRequest *request, Table *table)
{
    Scopes scopes;
    scopes_collect(&scopes, &request->selection, KIND_OP);
    Children *children = measure_children(&scopes, &request->selection);
    Grouper grouper = grouper_start(request->selection.catalog, request->by);
    grouper_add_column(&grouper, table);
    add_operator_rows(&scopes, children, &grouper, table);
    add_kernel_rows(&scopes, children, table);
    grouper_free(&grouper);
    free(children);
    scopes_free(&scopes);
}

const View operator_view = {
    "operator",
    "Operators",
    "Which operators cost CPU and GPU time?",
    "OperatorView",
    VIEW_COLUMNS(columns),
    .sort_key = "self_gpu",
    .demand = LINKED_DEMAND(0, 0),
    .groupings = GROUPINGS(BY_SHAPE) | GROUPINGS(BY_RANK) | GROUPINGS(BY_RANGE),
    .advice = "Record operators with torch.profiler (record_shapes=True), or with emit_nvtx() "
              "under nsys.",
    .build = build,
};
