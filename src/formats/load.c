/* Runs a format's loader on one file, within the memory that there is. */
#include "gpuscope/formats/format.h"

enum { RESERVED_BYTES = 48 << 20 }; /* for everything but events */

size_t load_event_limit(uint64_t memory)
{
    return (MAX(memory, RESERVED_BYTES) - RESERVED_BYTES) / BYTES_PER_EVENT;
}

Builder *load_add_builder(Load *load)
{
    ARRAY_PUSH(load->builders, builder_new(&load->scope));
    return ARRAY_LAST(load->builders);
}

static bool fail_for_memory(Load *load)
{
    load->lacks_memory = true;
    return FAIL(
        &load->error,
        "it does not fit in the %s of memory available; load a part with -s and -e, or leave out "
        "the API calls with --no-api",
        format_bytes((int64_t)(load->scope.budget->limit * BYTES_PER_EVENT + RESERVED_BYTES)).text);
}

bool load_expect_events(Load *load, uint64_t count)
{
    const Budget *budget = load->scope.budget;
    return !budget || budget->used + count <= budget->limit || fail_for_memory(load);
}

static bool check_builders(Load *load)
{
    Source *source = load->source;
    for (size_t i = 0; i < load->builders.count; i++) {
        const Builder *builder = load->builders.items[i];
        if (builder->is_over_budget)
            return fail_for_memory(load);
        if (builder->has_too_many_tracks)
            return FAIL(&load->error,
                        "more than %s threads, streams or counters; the file is probably damaged",
                        format_count(MOST_TRACKS).text);
        source->extent = range_union(source->extent, builder->extent);
    }
    if (source->was_partial)
        messages_add(&load->warnings,
                     "partial: it was cut from a run that could not be read whole");
    if (source->zero == TIME_LIMIT)
        source->zero = source->extent.start;
    return true;
}

void load_run(Load *load)
{
    for (size_t i = 0; i < load->input->notes.count; i++)
        messages_add_raw(&load->warnings, load->input->notes.items[i]);
    load->has_failed = !load->input->format->load(load) || !check_builders(load);
    if (load->has_failed)
        error_prefix(&load->error, load->input->file.path);
    else
        load->has_failed = !input_file_check_unchanged(&load->input->file, &load->error);
}

void load_free(Load *load)
{
    for (size_t i = 0; i < load->builders.count; i++)
        builder_free(load->builders.items[i]);
    ARRAY_FREE(load->builders);
    messages_free(&load->warnings);
}
