/* Chooses the innermost frame of the user's own code, or else the best that there is. */
#include "gpuscope/meaning/frameworks.h"
#include "history.h"

#include <inttypes.h>

typedef enum { BLAME_NATIVE, BLAME_AUTOGRAD, BLAME_TORCH, BLAME_LIBRARY, BLAME_OWN } Blame;

enum { DEEPEST_STACK = 1024 };

static Blame blame_of(Text file, Text function)
{
    if (!text_ends(file, ".py") && !text_starts(file, "<ipython-input-"))
        return text_find(function, "torch::autograd::Engine") ? BLAME_AUTOGRAD : BLAME_NATIVE;
    if (text_find(file, "/torch/") || text_find(file, "\\torch\\"))
        return BLAME_TORCH;
    return framework_is_library_file(file) || text_find(file, "site-packages\\") ? BLAME_LIBRARY
                                                                                 : BLAME_OWN;
}

static NameId choose_frame(const StackOrigins *origins, const Pickled *frames)
{
    const Pickle *pickle = origins->pickle;
    const Pickled *chosen = NULL;
    Blame best = BLAME_NATIVE;
    for (uint32_t i = 0; i < frames->count && i < DEEPEST_STACK && best != BLAME_OWN; i++) {
        const Pickled *frame = pickle_item(pickle, frames, i);
        Blame blame =
            blame_of(pickle_text(pickle, frame, "filename"), pickle_text(pickle, frame, "name"));
        chosen = blame > best ? frame : chosen;
        best = blame > best ? blame : best;
    }
    if (best < BLAME_TORCH)
        return builder_name(origins->builder, best == BLAME_AUTOGRAD ? TEXT("(the backward pass)")
                                                                     : TEXT(NO_PYTHON_FRAME));
    return builder_name_printf(origins->builder, "%.*s(%" PRId64 "): %.*s",
                               PRINTED(pickle_text(pickle, chosen, "filename")),
                               pickle_integer(pickle, chosen, "line", 0),
                               PRINTED(pickle_text(pickle, chosen, "name")));
}

static Phase phase_of_frame(Text file, Text function)
{
    if (text_find(function, "torch::autograd::Engine") || text_is(function, "backward"))
        return PHASE_BACKWARD;
    if (text_is(function, "forward") || text_is(function, "_call_impl"))
        return PHASE_FORWARD;
    if (text_is(function, "step") && text_find(file, "optim"))
        return PHASE_OPTIMIZER;
    return text_find(file, "/utils/data/") ? PHASE_DATA : PHASE_NONE;
}

/* The innermost frame that tells decides, since an optimizer may call the model. */
static Phase find_phase(const Pickle *pickle, const Pickled *frames)
{
    Phase phase = PHASE_NONE;
    for (uint32_t i = 0; i < frames->count && i < DEEPEST_STACK && !phase; i++) {
        const Pickled *frame = pickle_item(pickle, frames, i);
        phase = phase_of_frame(pickle_text(pickle, frame, "filename"),
                               pickle_text(pickle, frame, "name"));
    }
    return phase;
}

StackOrigin origins_find(StackOrigins *origins, const Pickled *holder)
{
    const Pickle *pickle = origins->pickle;
    /* Old versions keep a block's frames in its history. */
    const Pickled *history = pickle_member(pickle, holder, "history");
    const Pickled *frames = pickle_member(
        pickle, pickled_length(history) ? pickle_item(pickle, history, 0) : holder, "frames");
    if (!pickled_length(frames))
        return (StackOrigin){0};
    int64_t known = number_map_get(&origins->known, (intptr_t)frames->items, -1);
    if (known < 0) {
        known = (int64_t)choose_frame(origins, frames) * PHASE_COUNT + find_phase(pickle, frames);
        number_map_set(&origins->known, (intptr_t)frames->items, known);
    }
    return (StackOrigin){(NameId)(known / PHASE_COUNT), (Phase)(known % PHASE_COUNT)};
}
