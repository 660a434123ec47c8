/* `gpuscope timeline`: the timeline as lines of text. */
#include "gpuscope/render/timeline.h"
#include "commands.h"
#include "gpuscope/recording/cache.h"
#include "gpuscope/render/picture.h"

enum { USUAL_WIDTH = 120, MOST_LINES = 60 };

/* Moves what was drawn to `out`, and leaves the canvas blank for the next line. */
static void print_line(Buffer *out, Canvas *canvas, const WriteOptions *options)
{
    canvas_print(canvas, out, options->colours, options->is_ascii);
    canvas_reset(canvas, canvas->width, 1);
}

static void add_timeline(Buffer *out, const Selection *selection, const WriteOptions *options)
{
    const Trace *trace = selection->trace;
    int width = options->width ? options->width : USUAL_WIDTH;
    int gutter = timeline_gutter(trace, width);
    Lanes lanes;
    Viewport viewport = viewport_fit(selection_drawn_span(selection), width - gutter);
    lanes_init(&lanes, selection->subset, MOST_LINES);
    lanes_build(&lanes, selection->subset, viewport, NO_ROW);
    AUTO(canvas_free) Canvas canvas = {.has_colour = options->colours};
    Timeline timeline = {.canvas = &canvas,
                         .subset = selection->subset,
                         .lanes = &lanes,
                         .viewport = viewport,
                         .gutter = gutter,
                         .highlighted = NO_EVENT};
    canvas_reset(&canvas, width, 1);
    timeline_draw_ruler(&timeline, 0);
    print_line(out, &canvas, options);
    if (catalog_steps(selection->catalog)->list.count && !lanes_show_steps(&lanes)) {
        timeline_draw_steps(&timeline, 0);
        print_line(out, &canvas, options);
    }
    for (size_t i = 0; i < lanes.list.count; i++) {
        timeline_draw_lane(&timeline, lanes.list.items[i], 0);
        print_line(out, &canvas, options);
    }
    if (!options->colours && trace->gpus.count)
        write_line(out, options, FAINT, "▁▄█ compute   ~% communication   -= copies");
    lanes_free(&lanes);
}

ExitStatus run_timeline(const Arguments *arguments)
{
    Opened opened;
    Buffer out = {0};
    WriteOptions options = write_options_for(arguments);
    bool is_open = open_files(
        &opened, arguments,
        (Demand)LINKED_DEMAND(ALL_KINDS, NEED_COUNTERS | NEED_SURROUNDINGS | NEED_SAMPLES));
    if (is_open)
        cache_find_layers_and_roles(opened.shown);
    if (is_open && options.format == FORMAT_SVG)
        picture_write_timeline(&out, &opened.selection, PICTURE_ALONE);
    else if (is_open && opened.run.subset->count)
        add_timeline(&out, &opened.selection, &options);
    else if (is_open)
        buffer_add(&out, "There are no events to draw.\n");
    close_files(&opened);
    return is_open ? finish_output(&out) : STATUS_FAILED;
}
