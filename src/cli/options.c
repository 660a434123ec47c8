/* Every option, once. Parsing, help and completion all come from this table. */
#include "gpuscope/cli/cli.h"

#include <stddef.h>

#include "gpuscope/views/registry.h"

#define ONLY(command) COMMAND_BIT(COMMAND_##command)
#define SLICERS (ONLY(SLICE) | ONLY(TRUNCATE))
#define TABLES (ONLY(SUMMARY) | ONLY(DIFF))
#define VIEWERS (ONLY(SUMMARY) | ONLY(BROWSE) | ONLY(QUERY))
#define PRINTERS (TABLES | ONLY(EVENTS) | ONLY(QUERY))
#define PREDICTORS (VIEWERS | ONLY(EVENTS) | ONLY(TIMELINE))
#define READERS READING_COMMANDS
#define SELECTORS SELECTING_COMMANDS
#define FIELD(name) offsetof(Arguments, name)

static const char *format_choice(size_t index)
{
    return index < FORMAT_COUNT ? output_format_name((OutputFormat)index) : NULL;
}

static const char *unit_choice(size_t index)
{
    static const char *const units[] = {"auto", "ns", "us", "ms", "s"};
    return index < COUNT_OF(units) ? units[index] : NULL;
}

static const char *colour_choice(size_t index)
{
    static const char *const choices[] = {"auto", "always", "never"};
    return index < COUNT_OF(choices) ? choices[index] : NULL;
}

static const char *target_choice(size_t index)
{
    static const char *const targets[] = {"same", "chrome"};
    return index < COUNT_OF(targets) ? targets[index] : NULL;
}

static const char *grouping_choice(size_t index)
{
    Grouping by;
    if (!grouping_at(index, &by))
        return NULL;
    return grouping_is(by, USUAL_GROUPING) ? "default" : grouping_name(by);
}

static const char *view_choice(size_t index)
{
    const View *view = views_at(&timed_views, index);
    return view ? view->name : NULL;
}

static const char *gpu_choice(size_t index)
{
    return peaks_at(index) ? peaks_at(index)->model : NULL;
}

#define USUAL false
#define RARE true

const Option option_table[] = {
    {"start", 's', OPTION_TIME, "TIME", FIELD(range.start), SELECTORS,
     "from this time: 1.5, 200ms, 30us", NULL, USUAL},
    {"end", 'e', OPTION_TIME, "TIME", FIELD(range.end), SELECTORS, "up to this time", NULL, USUAL},
    {"step", 0, OPTION_STEPS, "N[-M]", FIELD(steps), SELECTORS,
     "these steps, and the GPU work they launched", NULL, USUAL},
    {"gpu", 0, OPTION_TEXT, "LIST", FIELD(gpus), SELECTORS, "these GPUs: 0,2-3", NULL, USUAL},
    {"filter", 'f', OPTION_TEXT, "EXPR", FIELD(filter), SELECTORS,
     "matching events: 'gemm dur>10us in:backward'", NULL, USUAL},
    {"what-if", 0, OPTION_TEXTS, "CHANGE", FIELD(what_ifs), PREDICTORS,
     "predict the run after a change: '50% family:gemm'", NULL, USUAL},
    {"on-gpu", 0, OPTION_TEXT, "NAME", FIELD(on_gpu), PREDICTORS,
     "predict it on another GPU: h100, MI300X", gpu_choice, RARE},
    {"batch", 0, OPTION_TEXT, "[FROM:]TO", FIELD(batch), PREDICTORS,
     "predict it at another batch size", NULL, RARE},
    {"capture", 0, OPTION_PATH, "PATH", FIELD(capture), SELECTORS & ~ONLY(INFO),
     "the graphs' capture, to name replayed kernels", NULL, RARE},
    {"sql", 0, OPTION_TEXT, "TEXT", FIELD(sql), ONLY(QUERY), "one SELECT statement", NULL, USUAL},
    {"views", 0, OPTION_TEXT, "LIST", FIELD(views), TABLES,
     "the views to print, separated by commas, or all", view_choice, USUAL},
    {"sort", 0, OPTION_TEXT, "KEY", FIELD(sort), TABLES,
     "a column, or one of Paddle's keys such as GPUTotal", NULL, USUAL},
    {"columns", 0, OPTION_TEXT, "LIST", FIELD(columns), TABLES | ONLY(EVENTS),
     "the columns to print, or all", NULL, USUAL},
    {"top", 0, OPTION_COUNT, "N", FIELD(top), TABLES, "only the first N rows; 0 for all", NULL,
     USUAL},
    {"by", 0, OPTION_CHOICE, "KEY", FIELD(by), TABLES,
     "split rows by a field: grid, family, operator...", grouping_choice, USUAL},
    {"expand", 0, OPTION_NONE, NULL, FIELD(expands), TABLES,
     "unfold every row, as operators into their kernels", NULL, RARE},
    {"batch-size", 0, OPTION_COUNT, "N", FIELD(settings.batch_size), VIEWERS,
     "samples in a step, for samples a second", NULL, RARE},
    {"peak-flops", 0, OPTION_RATE, "RATE", FIELD(settings.peaks.flops), VIEWERS,
     "a GPU's best FLOP/s, such as 989T", NULL, RARE},
    {"peak-bandwidth", 0, OPTION_RATE, "RATE", FIELD(settings.peaks.bandwidth), VIEWERS,
     "its memory's bytes a second, such as 3350G", NULL, RARE},
    {"fail-over", 0, OPTION_PERCENT, "PERCENT", FIELD(fail_over), ONLY(DIFF),
     "exit with 3 if the total grew by more", NULL, USUAL},
    {"before", 0, OPTION_TEXT, "PART", FIELD(parts[0]), ONLY(DIFF),
     "compare this part of a run: step:3, rank:0", NULL, RARE},
    {"after", 0, OPTION_TEXT, "PART", FIELD(parts[1]), ONLY(DIFF), "with this one", NULL, RARE},
    {"against", 0, OPTION_PATH, "BEFORE", FIELD(against), ONLY(BROWSE),
     "open on a comparison with that run", NULL, RARE},
    {"fail-if-any", 0, OPTION_NONE, NULL, FIELD(fails_if_any), ONLY(QUERY),
     "exit with 3 if the query gives a row", NULL, USUAL},
    {"format", 0, OPTION_CHOICE, "NAME", FIELD(format),
     PRINTERS | ONLY(INFO) | ONLY(BROWSE) | ONLY(TIMELINE),
     "text, json, csv, markdown; summary html, timeline svg", format_choice, USUAL},
    {"time-unit", 0, OPTION_CHOICE, "UNIT", FIELD(time_unit), PRINTERS,
     "ns, us, ms or s for all times in text", unit_choice, RARE},
    {"width", 0, OPTION_COUNT, "N", FIELD(width), PRINTERS | ONLY(TIMELINE), "columns of text",
     NULL, RARE},
    {"output", 'o', OPTION_PATH, "OUT", FIELD(slice.path), SLICERS | ONLY(DIGEST),
     "a file, a directory for several, or - for stdout", NULL, USUAL},
    {"local", 0, OPTION_NONE, NULL, FIELD(is_local), ONLY(DIGEST),
     "each node has files of its own; its tasks share those", NULL, USUAL},
    {"in-place", 0, OPTION_NONE, NULL, FIELD(slice.in_place), SLICERS,
     "replace the trace with its slice", NULL, USUAL},
    {"force", 0, OPTION_NONE, NULL, FIELD(slice.force), SLICERS | ONLY(DIGEST),
     "replace an existing output", NULL, USUAL},
    {"keep-environment", 0, OPTION_NONE, NULL, FIELD(slice.keeps_environment), SLICERS,
     "keep the recorded environment, with any tokens", NULL, USUAL},
    {"scrub", 0, OPTION_NONE, NULL, FIELD(slice.scrubs), SLICERS,
     "also drop command lines, and user and host names", NULL, USUAL},
    {"to", 0, OPTION_CHOICE, "FORMAT", FIELD(target), SLICERS,
     "chrome: write Chrome JSON, packed for .gz, .xz or .zst", target_choice, USUAL},
    {"no-api", 0, OPTION_NONE, NULL, FIELD(slice.drops_api), SELECTORS,
     "leave out the API calls, most of a trace", NULL, USUAL},
    {"comm", 0, OPTION_TEXT, "REGEX", FIELD(catalog.comm_pattern), READERS,
     "the kernels that are communication", NULL, USUAL},
    {"step-name", 0, OPTION_TEXT, "REGEX", FIELD(catalog.step_pattern), READERS,
     "the ranges that are steps", NULL, USUAL},
    {"jobs", 'j', OPTION_COUNT, "N", FIELD(jobs), READERS, "threads; by default the cores allowed",
     NULL, USUAL},
    {"color", 0, OPTION_CHOICE, "WHEN", FIELD(colour), SELECTORS, "auto, always or never",
     colour_choice, USUAL},
    {"ascii", 0, OPTION_NONE, NULL, FIELD(is_ascii), SELECTORS, "draw with ASCII only", NULL,
     USUAL},
    {"no-cache", 0, OPTION_NONE, NULL, FIELD(has_no_cache), READERS,
     "neither read nor write the cache", NULL, RARE},
    {"no-mouse", 0, OPTION_NONE, NULL, FIELD(has_no_mouse), ONLY(BROWSE),
     "leave the mouse to the terminal", NULL, USUAL},
    {"help", 'h', OPTION_NONE, NULL, FIELD(wants_help), ALL_COMMANDS, "show help", NULL, USUAL},
    {"version", 'V', OPTION_NONE, NULL, FIELD(wants_version), ALL_COMMANDS,
     "show the version and the libraries'", NULL, USUAL},
};

const size_t option_count = COUNT_OF(option_table);

void option_add_choices(Buffer *out, const Option *option, const char *separator)
{
    for (size_t i = 0; option->choice(i); i++)
        buffer_printf(out, "%s%s", i ? separator : "", option->choice(i));
}
