/* Says what a GPU works on along the timeline: the phase, and the module or layer. Both are those
 * of the work in each cell, so they lie on the GPU's time and not on the host's. */
#include "../parts.h"
#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/meaning/layers.h"

/* A layer without a module is numbered after the names. */
#define LAYER_KEY (UINT64_C(1) << 32)

/* Few programs name their forward pass, but it is what a step launches before its backward pass. */
static bool precedes_backward(const Catalog *catalog, EventId work)
{
    const Trace *trace = catalog->trace;
    const Steps *steps = catalog_steps(catalog);
    const Track *stream = event_track(trace, work);
    const Process *process = &trace->processes.items[stream->process];
    uint32_t step = steps_of_event(steps, trace, stream, work);
    if (step == NO_STEP || event_link(trace, work) == NO_EVENT)
        return false;
    int64_t launched = trace->events.start[event_link(trace, work)];
    for (const Track *track = trace->tracks.items + process->first_track;
         track < trace->tracks.items + process->end_track; track++) {
        if (!catalog_is_autograd_thread(catalog, track))
            continue;
        const Row *row = &trace->rows.items[track->first_row];
        EventId next = row_first_starting(trace, row, launched);
        if (next < row->end && steps_of_event(steps, trace, track, next) == step)
            return true;
    }
    return false;
}

static uint64_t phase_key(const Lanes *lanes, EventId work)
{
    FieldReader *reader = lanes->reader;
    Phase phase = ancestry_phase(&reader->phases, &reader->autograd, work);
    if (phase == PHASE_NONE && (lanes->contents & HAS_PHASES) &&
        (precedes_backward(reader->catalog, work) ||
         (catalog_has_autograd_threads(reader->catalog) &&
          field_get(reader, "module", work).is_present)))
        return PHASE_FORWARD;
    return phase;
}

/* The layer around it, or else the outermost module but for the model itself. */
static EventId main_module(const Lanes *lanes, const Layers *layers, EventId work)
{
    EventId outermost = NO_EVENT;
    EventId below = NO_EVENT;
    for (EventId frame = work; (frame = frame_finder_module(lanes->frames, frame)) != NO_EVENT;) {
        if (layers && number_map_get(&layers->module_layers, event_frame(lanes->trace, frame),
                                     NO_LAYER) != NO_LAYER)
            return frame;
        below = outermost;
        outermost = frame;
    }
    return below == NO_EVENT ? outermost : below;
}

static EventId main_range(const Lanes *lanes, EventId work)
{
    const Catalog *catalog = lanes->reader->catalog;
    EventId range = ancestry_find(&lanes->reader->ranges, work);
    bool says_more = range != NO_EVENT && catalog_phase(catalog, range) == PHASE_NONE &&
                     steps_of_range(catalog_steps(catalog), lanes->trace, range) == NO_STEP;
    return says_more ? range : NO_EVENT;
}

/* What a model's code calls outside its modules, such as its loss. */
static EventId forward_operator(const Lanes *lanes, EventId work)
{
    EventId outermost = ancestry_find(lanes->operators, work);
    return outermost == NO_EVENT || catalog_starts_backward(lanes->reader->catalog, outermost)
               ? NO_EVENT
               : outermost;
}

static uint64_t module_key(const Lanes *lanes, EventId work)
{
    const Layers *layers = catalog_known_layers(lanes->reader->catalog);
    EventId module = lanes->contents & HAS_MODULES ? main_module(lanes, layers, work) : NO_EVENT;
    if (module != NO_EVENT)
        return event_frame(lanes->trace, module);
    if (layers && layer_of_work(layers, work) != NO_LAYER)
        return LAYER_KEY + (uint64_t)layer_of_work(layers, work);
    EventId range = main_range(lanes, work);
    if (range == NO_EVENT && (lanes->contents & HAS_MODULES))
        range = forward_operator(lanes, work);
    return range == NO_EVENT ? 0 : lanes->trace->events.name[range];
}

static ShortText label_of(const Trace *trace, LaneType type, uint64_t key)
{
    if (type == LANE_PHASE)
        return format_text("%s", phase_name((Phase)key));
    if (key >= LAYER_KEY)
        return format_text("layer %llu", (unsigned long long)(key - LAYER_KEY));
    Text name = text_of(trace_text(trace, (NameId)key));
    Text module = framework_module(name);
    AUTO(buffer_free) Buffer fitted = {0};
    text_add_fitted(&fitted,
                    module.length
                        ? module.bytes
                        : name.bytes + (text_starts(name, "aten::") ? strlen("aten::") : 0),
                    sizeof(ShortText) / 4 * 3);
    return format_text("%s", buffer_text(&fitted));
}

Bands bands_find(const Lanes *lanes, const Subset *subset, Lane lane, Viewport viewport)
{
    AUTO_FREE Occupancy *cells = gpu_sample_work(lanes, subset, lane.index, viewport);
    Bands bands = {0};
    uint64_t last = 0;
    const Steps *steps = catalog_steps(subset->catalog);
    uint32_t last_step = NO_STEP;
    for (int column = 0; column < viewport.width; column++) {
        EventId work = cells[column].dominant;
        if (work == NO_EVENT)
            continue;
        /* A band spans the gaps inside a step, but not one between two steps. */
        uint32_t step = steps_of_event(steps, lanes->trace, event_track(lanes->trace, work), work);
        if (step != last_step && column && cells[column - 1].dominant == NO_EVENT)
            last = 0;
        last_step = step;
        uint64_t key = lane.type == LANE_PHASE ? phase_key(lanes, work) : module_key(lanes, work);
        if (key && key != last)
            ARRAY_PUSH(bands, (Band){column, column, label_of(lanes->trace, lane.type, key)});
        if (key)
            ARRAY_LAST(bands).end = column + 1;
        last = key;
    }
    return bands;
}

/* "Block_12" becomes "B12", and a name without a number is cut. */
ShortText band_label(const Band *band, int room)
{
    const char *text = band->label.text;
    const char *number = text + strlen(text);
    while (number > text && is_digit(number[-1]))
        number--;
    if (text_width(text) <= room)
        return band->label;
    static const char *const phases[][2] = {
        {"forward", "fwd"}, {"backward", "bwd"}, {"optimizer", "opt"}, {"data loading", "data"}};
    for (size_t i = 0; i < COUNT_OF(phases); i++)
        if (strcmp(text, phases[i][0]) == 0)
            return format_text("%s", text_width(phases[i][1]) <= room ? phases[i][1] : "");
    enum { FEWEST_LETTERS = 5 };
    int letters = room - (int)strlen(number);
    if (letters < (*number ? 1 : FEWEST_LETTERS))
        return (ShortText){""};
    letters = *number && letters < FEWEST_LETTERS ? 1 : letters;
    return format_text("%.*s%s", (int)text_prefix(text, letters), text, number);
}

Occupancy *gpu_sample_work(const Lanes *lanes, const Subset *subset, uint32_t index,
                           Viewport viewport)
{
    const Trace *trace = lanes->trace;
    const Gpu *gpu = &trace->gpus.items[index];
    size_t width = (size_t)viewport.width;
    AUTO_FREE int64_t *edges = viewport_edges(viewport);
    Occupancy *cells = memory_allocate(2 * width, sizeof *cells);
    Occupancy *own = cells + width;
    for (size_t column = 0; column < width; column++)
        cells[column] = (Occupancy){0, NO_EVENT};
    for (uint32_t i = gpu->first_track; i < gpu->end_track; i++) {
        const Track *track = &trace->tracks.items[i];
        if (track->type != TRACK_STREAM || bitset_has(lanes->minor, i))
            continue;
        tree_sample_row(&subset->tree, &trace->rows.items[track->first_row], edges, width, own);
        for (size_t column = 0; column < width; column++)
            if (cells[column].dominant == NO_EVENT || own[column].busy > cells[column].busy)
                cells[column] = own[column];
    }
    return cells;
}
