/* Jumps to steps, and to a time or step that was typed. */
#include "timeline.h"

#include "../panes.h"

static void show_step(App *app, const Step *step)
{
    app->position.event = NO_EVENT;
    app->is_table_pinned = false;
    timeline_of(app)->last_step = app->position.cursor = range_middle(step->period);
    navigation_fit(app, step->period);
    if (!range_is_empty(app->position.steps))
        position_set_filter(app, app->position.filter, (Range){step->number, step->number});
    if (trace_is_window(app->trace))
        app_say(app, "Step %lld. M selects it.", (long long)step->number);
    else
        app_say(app, "Step %lld: %s. M selects it.", (long long)step->number,
                format_duration(range_length(step->period)).text);
}

bool jump_is_on_step(const App *app)
{
    return timeline_of(app)->last_step == app->position.cursor;
}

void jump_to_step(App *app, int direction)
{
    const Steps *steps = catalog_steps(app->catalog);
    int64_t started = (int64_t)steps_periods_started(steps, app->position.cursor);
    bool is_inside = steps_in_period(steps, app->position.cursor) != NO_STEP;
    int64_t index = direction > 0 ? started : started - 1 - is_inside;
    /* From afar, the first jump is to the step under the cursor. */
    if (is_inside && range_length(viewport_range(app->position.viewport)) / 2 >=
                         range_length(steps->list.items[started - 1].period) * 3 / 4)
        index = started - 1;
    if (is_inside && !jump_is_on_step(app))
        index = CLAMP(index, 0, (int64_t)steps->list.count - 1);
    if (!steps->list.count)
        app_say(app, "No steps: nothing is annotated as one and the kernels do not repeat. See "
                     "--step-name.");
    else if (index < 0 || index >= (int64_t)steps->list.count)
        app_say(app, "No %s step.", direction > 0 ? "later" : "earlier");
    else
        show_step(app, &steps->list.items[index]);
}

static void jump_to_typed(App *app, const char *text)
{
    position_remember(app);
    const Steps *steps = catalog_steps(app->catalog);
    Text number = text_starts(text_of(text), "step") || *text == '#'
                      ? text_of(text + strcspn(text, "0123456789"))
                      : text_of(text);
    int64_t value = 0;
    bool is_step = number.length && text_integer(number, &value) == number.length &&
                   (steps->list.count || number.bytes != text);
    for (size_t i = 0; i < steps->list.count && is_step; i++) {
        if (steps->list.items[i].number != value)
            continue;
        show_step(app, &steps->list.items[i]);
        return;
    }
    Range whole = navigation_whole_range(app);
    if (is_step && !steps->list.count) {
        app_warn(app, "This trace has no steps.");
    } else if (is_step) {
        app_warn(app, "The steps are %lld to %lld. For a time, add its unit.",
                 (long long)steps->list.items[0].number, (long long)ARRAY_LAST(steps->list).number);
    } else if (!parse_time(text_of(text), &value)) {
        app_warn(app, "Expected a time such as 1.5s or 200ms, or a step's number.");
    } else if (!range_holds(whole, value)) {
        app_warn(app, "The trace runs from %s to %s.",
                 format_instant(whole.start, MICROSECOND).text,
                 format_instant(whole.end, MICROSECOND).text);
    } else {
        app->position.event = NO_EVENT;
        navigation_center_on(app, value);
    }
}

void jump_ask_place(App *app, int unused)
{
    static const Prompt prompt = {"Go to a time (1.5s) or a step (20)", jump_to_typed, NULL};
    (void)unused;
    prompt_open(app, &prompt, "");
}
