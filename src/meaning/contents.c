/* Tells what a recording has from its counts, names and payloads. */
#include "gpuscope/meaning/catalog.h"
#include "gpuscope/meaning/frameworks.h"

static ContentSet contents_of_names(const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    ContentSet contents = 0;
    for (NameId name = 0; name < names_count(&trace->names); name++) {
        bool is_kernel = catalog_kernel_label(catalog, name);
        if (is_kernel ? bitset_has(catalog->comm_names, name)
                      : framework_communicates_on_host(text_of(trace_text(trace, name))))
            contents |= HAS_COMMUNICATION;
        if (framework_module(text_of(trace_text(trace, name))).length)
            contents |= HAS_MODULES;
        if (catalog->name_phases[name] || bitset_has(catalog->autograd_names, name))
            contents |= HAS_PHASES;
    }
    return contents;
}

/* A few of each thread's ranges tell. */
static bool has_own_ranges(const Catalog *catalog)
{
    enum { PROBES = 32 };
    const Trace *trace = catalog->trace;
    FOR_EACH (const Row, row, trace->rows) {
        const Track *track = &trace->tracks.items[row->track];
        if (track->type != TRACK_THREAD || !(track->kinds & KINDS(KIND_RANGE)))
            continue;
        for (EventId event = row->first; event < row->end;
             event += (row->end - row->first) / PROBES + 1)
            if (event_kind(trace, event) == KIND_RANGE && !catalog_phase(catalog, event) &&
                steps_of_range(&catalog->steps, trace, event) == NO_STEP)
                return true;
    }
    return false;
}

static ContentSet contents_of_payloads(const Trace *trace)
{
    ContentSet contents = 0;
    for (uint32_t i = 0; i < interner_count(&trace->payloads); i++) {
        const Payload *payload = interner_get(&trace->payloads, i);
        contents |= payload->shapes ? HAS_SHAPES : 0;
        contents |= payload->operation ? HAS_STATED_OPERATORS : 0;
        contents |= payload->location ? HAS_STATED_LINES : 0;
        contents |= payload->phase ? HAS_PHASES : 0;
    }
    return contents;
}

ContentSet catalog_contents(const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    if (catalog->cached_contents)
        return catalog->cached_contents;
    ContentSet contents = contents_of_names(catalog) | contents_of_payloads(trace);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        contents |= trace->kind_counts[kind] ? KINDS(kind) : 0;
    contents |= trace->captured_kinds | (catalog->steps.stages ? HAS_STAGES : 0);
    contents |= catalog->steps.are_of_network && trace->kind_counts[KIND_KERNEL] ? HAS_NETWORK : 0;
    contents |= catalog->steps.list.count ? HAS_STEPS : 0;
    contents |= has_own_ranges(catalog) ? HAS_OWN_RANGES : 0;
    contents |= trace->allocations.count ? HAS_MEMORY : 0;
    contents |= interner_count(&trace->samples.frames) ? HAS_SAMPLES : 0;
    if (contents & WORK_KINDS)
        return contents | (contents & KINDS(KIND_API) ? HAS_LAUNCHES : 0);
    /* Shapes and lines are of use only with the work that they lead to. */
    return contents & ~(ContentSet)(HAS_SHAPES | HAS_STATED_LINES);
}
