#include "analysis.h"

static const Column columns[] = {
    {"phase", "Phase", COLUMN_TEXT, 0, 0},
    {"count", "Count", COLUMN_COUNT, 0, 1},
    {"cpu_ns", "CPU", COLUMN_DURATION, 0, 0},
    {"gpu_ns", "GPU", COLUMN_DURATION, 0, 0},
    {"gpu_percent", "GPU share", COLUMN_PERCENT, COLUMN_WITH_BAR, 1},
    {"source", "Source", COLUMN_TEXT, 0, 0},
};

typedef struct {
    int64_t count, cpu, gpu;
    EventId longest;
    bool is_named, is_inferred;
} Figures;

typedef struct {
    const Selection *selection;
    Ancestry phases, autograd;
    Figures figures[PHASE_COUNT];
} Model;

static bool is_autograd(const void *context, EventId event)
{
    const Catalog *catalog = context;
    const Trace *trace = catalog->trace;
    if (event_kind(trace, event) == KIND_OP &&
        bitset_has(catalog->autograd_names, trace->events.name[event]))
        return true;
    return trace->events.link[event] == NO_EVENT &&
           (KINDS(event_kind(trace, event)) & (SCOPE_KINDS | KINDS(KIND_API))) &&
           catalog_is_autograd_thread(catalog, event_track(trace, event));
}

static void add_host_event(Model *model, EventId event)
{
    const Trace *trace = model->selection->trace;
    Phase phase = catalog_phase(model->selection->catalog, event);
    bool is_inferred = phase == PHASE_NONE;
    if (is_inferred && (!is_autograd(model->selection->catalog, event) ||
                        ancestry_find(&model->autograd, event) != NO_EVENT))
        return;
    if (ancestry_find(&model->phases, event) != NO_EVENT)
        return;
    Figures *figures = &model->figures[is_inferred ? PHASE_BACKWARD : phase];
    if (!(figures->is_named || figures->is_inferred) ||
        trace->events.duration[event] > trace->events.duration[figures->longest])
        figures->longest = event;
    figures->cpu = saturating_add(figures->cpu, trace->events.duration[event]);
    figures->count += !is_inferred;
    figures->is_named |= !is_inferred;
    figures->is_inferred |= is_inferred;
}

static void add_work(Model *model, EventId work)
{
    EventId owner = ancestry_find(&model->phases, work);
    Phase phase = owner == NO_EVENT ? PHASE_NONE : catalog_phase(model->selection->catalog, owner);
    bool is_inferred = owner == NO_EVENT && ancestry_find(&model->autograd, work) != NO_EVENT;
    Figures *figures = &model->figures[is_inferred ? PHASE_BACKWARD : phase];
    if (!figures->is_named && !figures->is_inferred)
        figures->longest = work;
    figures->gpu = saturating_add(figures->gpu, model->selection->trace->events.duration[work]);
    figures->is_named |= !is_inferred;
    figures->is_inferred |= is_inferred;
}

/* The rest is what the steps leave over. An inferred pass is counted once in each step. */
static void add_the_rest(Model *model)
{
    const Steps *steps = &model->selection->catalog->steps;
    Figures *rest = &model->figures[PHASE_NONE];
    for (size_t i = 0; i < steps->spans.count; i++) {
        if (!selection_has_step(model->selection, &steps->list.items[steps->spans.items[i].step]))
            continue;
        rest->cpu = saturating_add(rest->cpu, range_length(steps->spans.items[i].time));
        rest->count++;
    }
    for (Phase phase = PHASE_DATA; phase < PHASE_COUNT; phase++)
        rest->cpu = MAX(rest->cpu - model->figures[phase].cpu, 0);
    Figures *backward = &model->figures[PHASE_BACKWARD];
    if (backward->is_inferred && !backward->count)
        backward->count = rest->count;
}

static void add_row(const Model *model, Phase phase, int64_t all_gpu, Table *table)
{
    const Figures *figures = &model->figures[phase];
    const char *source = figures->is_named ? "partly inferred" : "inferred";
    Cell *cells = NULL;
    TableRow *row = table_add_row(table, NO_ROW_INDEX, &cells);
    row->style = class_style(CLASS_COMPUTE);
    if (figures->is_named || figures->is_inferred)
        row->target = (Target){.type = TARGET_EVENT, .event = figures->longest};
    const Cell values[] = {
        cell_text(phase_name(phase)),
        cell_integer(figures->count),
        cell_integer(figures->cpu),
        cell_integer(figures->gpu),
        cell_percent(figures->gpu, all_gpu),
        cell_if(phase != PHASE_NONE, cell_text(figures->is_inferred ? source : "annotation"))};
    memcpy(cells, values, sizeof values);
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    Model model = {
        selection,
        ancestry_of_phase(selection->catalog),
        {.catalog = selection->catalog, .is_wanted = is_autograd, .context = selection->catalog},
        {{0}}};
    for (Walk walk = walk_start(selection, SCOPE_KINDS | KINDS(KIND_API)); walk_next(&walk);)
        if (event_kind(selection->trace, walk.event) != KIND_API ||
            catalog_is_autograd_thread(selection->catalog, walk.track))
            add_host_event(&model, walk.event);
    for (Walk walk = walk_start(selection, WORK_KINDS); walk_next(&walk);)
        add_work(&model, walk.event);
    add_the_rest(&model);
    int64_t all_gpu = 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        all_gpu = saturating_add(all_gpu, model.figures[phase].gpu);
    for (Phase phase = PHASE_DATA; phase < PHASE_COUNT; phase++)
        if (model.figures[phase].is_named || model.figures[phase].is_inferred)
            add_row(&model, phase, all_gpu, table);
    if (table->rows.count)
        add_row(&model, PHASE_NONE, all_gpu, table);
    ancestry_free(&model.phases);
    ancestry_free(&model.autograd);
}

const View model_view = {
    "model",
    "Model",
    "How is the time split between data loading, forward, backward and optimizer?",
    "ModelView",
    VIEW_COLUMNS(columns),
    .demand = LINKED_DEMAND(0, 0),
    .advice =
        "Name the phases with ranges: \"data loading\", \"forward\", \"backward\", \"optimizer\".",
    .build = build,
};
