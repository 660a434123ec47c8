/* Sums the call tree of frames by the frame that best says where its work comes from. */
#include "gpuscope/analysis/calls.h"
#include "scopes.h"

typedef struct {
    const Trace *trace;
    FrameFinder *finder;
    bool by_module;
} Frames;

static bool is_wanted_frame(const void *context, EventId event)
{
    const Frames *frames = context;
    FrameType type = frame_finder_type(frames->finder, event);
    return frames->by_module ? type == FRAME_MODULE : type >= FRAME_LIBRARY;
}

static uint32_t frame_name(const void *context, EventId event)
{
    return event_frame(((const Frames *)context)->trace, event);
}

static void add_line(SourceLines *lines, Interner *names, NameId name, SourceLine more)
{
    if (!more.count)
        return;
    size_t index = interner_add(names, &name, sizeof name);
    if (index == lines->count)
        ARRAY_PUSH(*lines, (SourceLine){.frame = more.frame});
    lines->items[index].count += more.count;
    lines->items[index].time = saturating_add(lines->items[index].time, more.time);
}

/* A library's frame gives way to the user's own around it. */
static SourceLines sum_lines(const Scopes *scopes, const Frames *frames)
{
    SourceLines lines = {0};
    AUTO(interner_free) Interner names = {0};
    AUTO_FREE EventId *best = memory_allocate(scopes->list.count, sizeof *best);
    for (size_t i = 0; i < scopes->list.count; i++) {
        const Scope *scope = &scopes->list.items[i];
        bool gives_way =
            scope->parent != NO_SCOPE && frame_finder_type(frames->finder, best[scope->parent]) >
                                             frame_finder_type(frames->finder, scope->event);
        best[i] = gives_way ? best[scope->parent] : scope->event;
        add_line(&lines, &names, frame_name(frames, best[i]),
                 (SourceLine){best[i], scopes->merged.items[i].launched, scope->self_gpu});
    }
    if (lines.count)
        add_line(&lines, &names, 0,
                 (SourceLine){NO_EVENT, scopes->outside.count, scopes->outside.total});
    return lines;
}

SourceLines source_lines_measure(const Selection *selection, bool by_module)
{
    Frames frames = {selection->trace, frame_finder_new(selection->catalog), by_module};
    Scopes scopes;
    scopes_collect(&scopes, selection,
                   (ScopeRule){.kinds = ALL_KINDS,
                               .reach = ACROSS_THREADS,
                               .is_scope = is_wanted_frame,
                               .merge_key = frame_name,
                               .context = &frames,
                               .is_of_work_alone = true});
    SourceLines lines = sum_lines(&scopes, &frames);
    scopes_free(&scopes);
    frame_finder_free(frames.finder);
    return lines;
}
