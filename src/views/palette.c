/* Text keeps the terminal's own colours. The rest are middle tones, which read on light and on
 * dark. */
#include "gpuscope/views/canvas.h"

enum { BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE, BRIGHT, TRUE_BLACK = 16, OWN = -1 };

static const struct {
    short shades[SHADE_COUNT];
    short basic;
} palette[HUE_COUNT] = {
    [HUE_PLAIN] = {{OWN, OWN, OWN, OWN}, OWN},     [HUE_FAINT] = {{244, 244, 244, 244}, OWN},
    [HUE_ACCENT] = {{33, 33, 33, 33}, CYAN},       [HUE_WARNING] = {{167, 167, 167, 167}, RED},
    [HUE_COMPUTE] = {{71, 107, 72, 35}, GREEN},    [HUE_COMM] = {{140, 134, 141, 176}, MAGENTA},
    [HUE_MEMORY] = {{179, 172, 178, 173}, YELLOW}, [HUE_HOST] = {{110, 74, 67, 73}, CYAN},
    [HUE_OTHER] = {{246, 103, 109, 245}, BLUE},
};

Style event_style(const Catalog *catalog, EventId event)
{
    const Trace *trace = catalog->trace;
    Kind kind = event_kind(trace, event);
    Style style = {KINDS(kind) & (SCOPE_KINDS | KINDS(KIND_API)) ? HUE_HOST : HUE_OTHER, 0, 0};
    if (kind_is_work(kind))
        style = class_style(catalog_class(catalog, event));
    style.shade =
        (uint8_t)(trace->names.stored.entries.items[trace->events.name[event]].hash >> 8) %
        SHADE_COUNT;
    return style;
}

Look style_look(Style style, int colours)
{
    Look look = {OWN,
                 OWN,
                 style.flags & STYLE_BOLD,
                 false,
                 style.flags & STYLE_REVERSE,
                 style.flags & STYLE_UNDERLINE};
    short colour = OWN;
    if (colours >= 256)
        colour = palette[style.hue].shades[style.shade];
    else if (colours)
        colour = palette[style.hue].basic;
    if (colours == 16 && style.hue >= HUE_COMPUTE && (style.shade % 2 || colour == BLUE))
        colour = (short)(colour + BRIGHT);
    look.is_dim = style.hue == HUE_FAINT && colour == OWN;
    look.foreground = colour;
    if ((style.flags & STYLE_FILLED) && colour == OWN)
        look.is_reversed = true;
    if ((style.flags & STYLE_FILLED) && colour != OWN) {
        look.background = colour;
        look.foreground = (short)(colours >= 256 ? TRUE_BLACK : BLACK);
        if (colour == BLUE)
            look.foreground = WHITE;
    }
    return look;
}
