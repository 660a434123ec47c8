/* Places that the user has named, to come back to. */
#include "panes/panes.h"

static void accept_name(App *app, const char *name)
{
    size_t index = 0;
    while (index < app->places.count && strcmp(app->places.items[index].name, name) != 0)
        index++;
    if (index == app->places.count)
        ARRAY_PUSH(app->places, (NamedPlace){.name = memory_copy_text(name)});
    NamedPlace *place = &app->places.items[index];
    Range shown = viewport_range(app->position.viewport);
    position_free(&place->position);
    place->position = position_copy(&app->position);
    place->words =
        format_text("%s at %s", format_duration(range_length(shown)).text,
                    format_instant(app->position.cursor, app->position.viewport.cell).text);
    app_say(app, "' goes back to %s.", name);
}

void places_ask_name(App *app, int unused)
{
    static const Prompt prompt = {"Name this place", accept_name, NULL};
    (void)unused;
    prompt_open(app, &prompt, "");
}

void places_go_to(App *app, size_t index)
{
    position_remember(app);
    position_restore(app, position_copy(&app->places.items[index].position));
    app->is_table_pinned = false;
    app_focus(app, PANE_TIMELINE);
}

void places_free(App *app)
{
    for (size_t i = 0; i < app->places.count; i++) {
        memory_free(app->places.items[i].name);
        position_free(&app->places.items[i].position);
    }
    ARRAY_FREE(app->places);
}
