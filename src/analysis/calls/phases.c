/* Gives host time and GPU work to the outermost phase around them. */
#include "gpuscope/analysis/calls.h"

typedef struct {
    const Selection *selection;
    Ancestry phases, autograd;
    PhaseTimes *times;
} Model;

static void add_host_event(Model *model, EventId event)
{
    const Trace *trace = model->selection->trace;
    Phase phase = catalog_phase(model->selection->catalog, event);
    bool is_inferred = phase == PHASE_NONE;
    if (is_inferred && (!catalog_starts_backward(model->selection->catalog, event) ||
                        ancestry_find(&model->autograd, event) != NO_EVENT))
        return;
    if (ancestry_find(&model->phases, event) != NO_EVENT)
        return;
    PhaseTimes *times = &model->times[is_inferred ? PHASE_BACKWARD : phase];
    if (!phase_was_seen(times) ||
        trace->events.duration[event] > trace->events.duration[times->longest])
        times->longest = event;
    times->cpu = saturating_add(times->cpu, trace->events.duration[event]);
    times->count += !is_inferred;
    times->is_named |= !is_inferred;
    times->is_inferred |= is_inferred;
}

static void add_work(Model *model, EventId work)
{
    EventId owner = ancestry_find(&model->phases, work);
    Phase phase = owner == NO_EVENT ? PHASE_NONE : catalog_phase(model->selection->catalog, owner);
    bool is_inferred = owner == NO_EVENT && ancestry_find(&model->autograd, work) != NO_EVENT;
    PhaseTimes *times = &model->times[is_inferred ? PHASE_BACKWARD : phase];
    if (!phase_was_seen(times))
        times->longest = work;
    times->gpu = saturating_add(times->gpu, model->selection->trace->events.duration[work]);
    times->is_named |= !is_inferred;
    times->is_inferred |= is_inferred;
}

/* The rest is what the steps leave over. An inferred pass is counted once in each step. */
static void add_the_rest(Model *model)
{
    const Steps *steps = catalog_steps(model->selection->catalog);
    PhaseTimes *rest = &model->times[PHASE_NONE];
    for (size_t i = 0; i < steps->spans.count; i++) {
        if (!selection_has_step(model->selection, &steps->list.items[steps->spans.items[i].step]))
            continue;
        rest->cpu = saturating_add(rest->cpu, range_length(steps->spans.items[i].time));
        rest->count++;
    }
    for (Phase phase = PHASE_DATA; phase < PHASE_COUNT; phase++)
        rest->cpu = MAX(rest->cpu - model->times[phase].cpu, 0);
    PhaseTimes *backward = &model->times[PHASE_BACKWARD];
    if (backward->is_inferred && !backward->count)
        backward->count = rest->count;
}

void phases_measure(const Selection *selection, PhaseTimes times[PHASE_COUNT])
{
    const Catalog *catalog = selection->catalog;
    memset(times, 0, PHASE_COUNT * sizeof *times);
    Model model = {selection, ancestry_of_phase(catalog), ancestry_of_autograd(catalog), times};
    for (Walk walk = walk_start(selection, SCOPE_KINDS | KINDS(KIND_API)); walk_next(&walk);)
        if (event_kind(selection->trace, walk.event) != KIND_API ||
            catalog_is_autograd_thread(catalog, walk.track))
            add_host_event(&model, walk.event);
    for (Walk walk = walk_start(selection, WORK_KINDS); walk_next(&walk);)
        add_work(&model, walk.event);
    add_the_rest(&model);
    ancestry_free(&model.phases);
    ancestry_free(&model.autograd);
}
