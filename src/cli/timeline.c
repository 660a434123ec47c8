#include "gpuscope/views/timeline.h"
#include "commands.h"

enum { USUAL_WIDTH = 120, MOST_LINES = 60 };

static void add_timeline(Buffer *out, const Selection *selection, const WriteOptions *options)
{
    const Trace *trace = selection->trace;
    int width = options->width ? options->width : USUAL_WIDTH;
    int gutter = timeline_gutter(trace, width);
    Lanes lanes;
    lanes_init(&lanes, selection->catalog, MOST_LINES);
    lanes_build(&lanes, selection->subset);
    Canvas canvas = {.has_colour = options->colours};
    Timeline timeline = {&canvas, selection->subset,
                         &lanes,  viewport_fit(selection_span(selection), width - gutter),
                         gutter,  NO_EVENT};
    for (size_t line = 0; line < lanes.list.count + 2; line++) {
        canvas_reset(&canvas, width, 1);
        if (line == 0)
            timeline_draw_ruler(&timeline, 0);
        else if (line > 1)
            timeline_draw_lane(&timeline, lanes.list.items[line - 2], 0);
        else if (selection->catalog->steps.list.count)
            timeline_draw_steps(&timeline, 0);
        else
            continue;
        canvas_print(&canvas, out, options->colours, options->is_ascii);
    }
    if (!options->colours && trace->gpus.count)
        write_line(out, options, FAINT,
                   "▁▄█ compute   ~% communication   -= copies   beside a GPU: busy, compute");
    canvas_free(&canvas);
    lanes_free(&lanes);
}

ExitStatus run_timeline(const Arguments *arguments)
{
    Opened opened;
    Buffer out = {0};
    WriteOptions options = write_options_for(arguments);
    bool is_open = open_files(&opened, arguments, arguments->paths.items, arguments->paths.count,
                              (Demand)LINKED_DEMAND(ALL_KINDS, NEED_COUNTERS));
    if (is_open && opened.subset->count)
        add_timeline(&out, &opened.selection, &options);
    else if (is_open)
        buffer_add(&out, "There are no events to draw.\n");
    close_files(&opened);
    return is_open ? finish_output(&out) : STATUS_FAILED;
}
