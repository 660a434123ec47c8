/* The time axis: its ruler, and the steps along it. */
#include "gpuscope/render/timeline.h"

enum { LEAST_TICK_SPACING = 13 };

int64_t timeline_round_interval(int64_t least)
{
    static const int64_t factors[] = {1, 2, 5};
    for (int64_t decade = 1;; decade *= 10)
        for (size_t i = 0; i < COUNT_OF(factors); i++)
            if (decade * factors[i] >= least || decade > TIME_LIMIT / 10)
                return decade * factors[i];
}

void timeline_draw_ruler(const Timeline *timeline, int y)
{
    Viewport viewport = timeline->viewport;
    Range shown = viewport_range(viewport);
    canvas_printf(timeline->canvas, 1, y, timeline->gutter - 2, FAINT, "%s/cell",
                  format_duration(viewport.cell).text);
    int label_width = text_width(
        format_instant(MAX(llabs(shown.start), llabs(shown.end)), viewport.cell * 10).text);
    int64_t interval = timeline_round_interval(MIN(viewport.cell, TIME_LIMIT / 64) *
                                               MAX(LEAST_TICK_SPACING, label_width + 4));
    for (int64_t tick = shown.start / interval * interval; tick <= shown.end;
         tick = saturating_add(tick, interval)) {
        int column = viewport_column(viewport, tick);
        if (column < 0)
            continue;
        ShortText label = format_instant(tick, interval);
        canvas_put(timeline->canvas, timeline->gutter + column, y, L'╷', FAINT);
        if (column + text_width(label.text) < viewport.width)
            canvas_text(timeline->canvas, timeline->gutter + column + 1, y, viewport.width,
                        label.text, FAINT);
    }
}

static void draw_step(const Timeline *timeline, uint32_t index, Box box)
{
    const Step *step = &catalog_steps(timeline->subset->catalog)->list.items[index];
    bool has_colour = timeline->canvas->has_colour;
    Style style = {HUE_STEP, (uint8_t)(index % 2), has_colour ? STYLE_FILLED : 0};
    canvas_fill(timeline->canvas, box, has_colour ? ' ' : L'─', style);
    if (box.width > 1)
        canvas_put(timeline->canvas, box.x, box.y,
                   step->period.start < timeline->viewport.start ? L'‹' : L'▏', style);
    bool is_inferred = catalog_steps(timeline->subset->catalog)->is_inferred;
    ShortText whole =
        format_text("%s%s %lld · %s", is_inferred ? "inferred " : "",
                    step->serving.stage ? stage_name(step->serving.stage) : "step",
                    (long long)step->number, format_duration(range_length(step->period)).text);
    if (text_width(whole.text) < box.width && step->is_known) {
        canvas_text(timeline->canvas, box.x + 1, box.y, box.width - 1, whole.text, style);
        return;
    }
    ShortText label = format_text("step %lld", (long long)step->number);
    const char *text =
        text_width(label.text) < box.width ? label.text : label.text + strlen("step ");
    if (text_width(text) < box.width)
        canvas_text(timeline->canvas, box.x + 1, box.y, box.width - 1, text, style);
}

/* The step at a cell's middle, or else one that starts in it. */
static uint32_t step_in_cell(const Steps *steps, Viewport viewport, int column)
{
    int64_t start = viewport_time(viewport, column);
    uint32_t step = steps_in_period(steps, start + viewport.cell / 2);
    size_t earlier = steps_periods_started(steps, start - 1);
    return step == NO_STEP && steps_periods_started(steps, start + viewport.cell - 1) > earlier
               ? (uint32_t)earlier
               : step;
}

void timeline_draw_steps(const Timeline *timeline, int y)
{
    const Steps *steps = catalog_steps(timeline->subset->catalog);
    canvas_text(timeline->canvas, 1, y, timeline->gutter - 2,
                steps->is_inferred ? "steps, inferred" : "steps", FAINT);
    timeline_draw_step_bars(timeline, y);
}

void timeline_draw_step_bars(const Timeline *timeline, int y)
{
    const Steps *steps = catalog_steps(timeline->subset->catalog);
    Viewport viewport = timeline->viewport;
    for (int first = 0, end = 1; first < viewport.width; first = end++) {
        uint32_t step = step_in_cell(steps, viewport, first);
        while (end < viewport.width && step_in_cell(steps, viewport, end) == step)
            end++;
        if (step == NO_STEP)
            continue;
        /* Steps narrower than a cell are a plain band, which costs the terminal least. */
        if (range_length(steps->list.items[step].period) < 2 * viewport.cell)
            canvas_fill(timeline->canvas, (Box){timeline->gutter + first, y, end - first, 1}, L'▒',
                        (Style){HUE_STEP, 1, 0});
        else
            draw_step(timeline, step, (Box){timeline->gutter + first, y, end - first, 1});
    }
}
