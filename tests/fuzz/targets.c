/* Runs bytes through the loaders, views and parsers. */
#include "targets.h"

#include <stdio.h>
#include <unistd.h>

#include "gpuscope/analysis/details.h"
#include "gpuscope/io/file.h"
#include "gpuscope/recording/slice.h"
#include "gpuscope/render/name_labels.h"
#include "gpuscope/render/table_text.h"
#include "gpuscope/render/timeline.h"
#include "gpuscope/table/table.h"
#include "gpuscope/views/registry.h"

static void draw_timeline(const Subset *subset)
{
    Lanes lanes;
    Canvas canvas = {.has_colour = true};
    Viewport viewport = viewport_fit(subset->catalog->trace->extent, 40);
    lanes_init(&lanes, subset, 40);
    lanes_build(&lanes, subset, viewport, NO_ROW);
    canvas_reset(&canvas, 60, 1);
    Timeline timeline = {&canvas, subset, &lanes, viewport, 20, NO_EVENT};
    timeline_draw_ruler(&timeline, 0);
    timeline_draw_steps(&timeline, 0);
    for (size_t i = 0; i < MIN(lanes.list.count, 20); i++)
        timeline_draw_lane(&timeline, lanes.list.items[i], 0);
    canvas_free(&canvas);
    lanes_free(&lanes);
}

static void use_views(const Recording *recording, Selection selection)
{
    const Trace *trace = selection.trace;
    Buffer out = {0};
    size_t grouping_count = 0;
    Grouping by;
    while (grouping_at(grouping_count, &by))
        grouping_count++;
    grouping_at(trace->digested ? 0 : trace->events.count % MAX(grouping_count, 1), &by);
    for (size_t i = 0; i < views_for(trace)->count; i++) {
        Table table;
        view_build(
            views_at(views_for(trace), i),
            (ViewRequest){.selection = selection, .recording = recording, .by = by, .jobs = 1},
            &table);
        table_sort(&table, 4);
        table_write(&out, &table, &(WriteOptions){.width = 70}, false);
        table_free(&table);
    }
    Properties lines = {0};
    if (trace->events.count && !trace->digested)
        details_of_event(&lines, recording, (EventId)trace->events.count - 1);
    properties_free(&lines);
    buffer_free(&out);
}

static void use_slice(const Recording *recording, const Selection *selection)
{
    ShortText path = format_text("%s/gpuscope-fuzz-%d", file_scratch_directory(), (int)getpid());
    SliceOptions options = {.path = path.text,
                            .force = true,
                            .scrubs = selection->trace->events.count % 3 == 0,
                            .as_chrome = selection->trace->events.count % 2};
    SlicePlan plan = slice_plan(selection, false);
    SliceResult result;
    Error error;
    slice_estimate(recording, &plan, &options);
    slice_write(recording, &plan, &options, NULL, &result, &error);
    unlink(path.text);
    free(result.path);
    slice_plan_free(&plan);
}

static void fuzz_file(Text contents, const char *filter)
{
    Error error;
    int descriptor = file_open_scratch(&error);
    file_write_all(descriptor, contents.bytes, contents.length);
    ShortText path = format_text("/dev/fd/%d", descriptor);
    Recording recording;
    bool is_open = recording_open(&recording, (const char *const[]){path.text}, 1,
                                  &(LoadOptions){.demand = {ALL_KINDS, EVERY_NEED},
                                                 .window = ALL_TIME,
                                                 .memory_limit = 1 << 30},
                                  &error);
    Subset *subset =
        is_open ? subset_new(&recording.catalog, (Criteria){filter, NO_TIME}, 1, NULL, &error)
                : NULL;
    if (subset && !filter) {
        subset_index(subset, 1);
        Selection selection = selection_of(subset, ALL_TIME, NULL);
        use_views(&recording, selection);
        if (!recording.trace.digested) {
            draw_timeline(subset);
            use_slice(&recording, &selection);
        }
    }
    subset_free(subset);
    recording_close(&recording);
    close(descriptor);
}

static void fuzz_time(Text text)
{
    int64_t time = 0;
    int64_t again = 0;
    Range numbers;
    parse_bytes(text, &again);
    parse_number_range(text, &numbers);
    if (!parse_time(text, &time))
        return;
    if (!parse_time(text_of(format_time_argument(time).text), &again) || again != time)
        abort();
    format_instant(time, llabs(time) / 1000 + 1);
}

static void fuzz_names(Text text)
{
    Names names = {0};
    LabelRequest requests[4];
    size_t count = 0;
    Text name;
    for (Text rest = text; count < COUNT_OF(requests) && text_split(&rest, "\n", &name); count++)
        requests[count] = (LabelRequest){names_text(&names, names_add(&names, name)), KIND_KERNEL,
                                         1 + (int)(text.length % 50)};
    Messages labels = {0};
    labels_make(&labels, requests, count);
    messages_free(&labels);
    names_free(&names);
}

void fuzz_target(const char *target, const uint8_t *bytes, size_t size)
{
    Buffer input = {0};
    buffer_add_bytes(&input, (const char *)bytes, size);
    Text text = text_of_buffer(&input);
    if (strstr("json database report xplane perfetto rocprof snapshot", target))
        fuzz_file(text, NULL);
    else if (strcmp(target, "filter") == 0)
        fuzz_file(TEXT("[{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"aten::mm\",\"ts\":1,\"dur\":9,"
                       "\"args\":{\"Input "
                       "Dims\":[[8,4]]}},{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"gemm\",\"ts\":"
                       "2,\"dur\":3}]"),
                  input.bytes);
    else if (strcmp(target, "time") == 0)
        fuzz_time(text);
    else if (strcmp(target, "names") == 0)
        fuzz_names(text);
    else
        abort();
    buffer_free(&input);
}
