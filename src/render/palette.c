/* The colours. Text keeps the terminal's own, and the rest are middle tones, which read on light
 * and on dark. */
#include "gpuscope/render/palette.h"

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

Style subject_style(Subject subject)
{
    static const Hue hues[TOPIC_COUNT] = {
        [TOPIC_NONE] = HUE_PLAIN,      [TOPIC_IDLE] = HUE_FAINT, [TOPIC_PROBLEM] = HUE_WARNING,
        [TOPIC_COMPUTE] = HUE_COMPUTE, [TOPIC_COMM] = HUE_COMM,  [TOPIC_MEMORY] = HUE_MEMORY,
        [TOPIC_HOST] = HUE_HOST,       [TOPIC_OTHER] = HUE_OTHER};
    return (Style){(uint8_t)hues[subject.topic], subject.name_hash % SHADE_COUNT, 0};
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

ShortText style_web_colour(Style style)
{
    enum { FIRST_OF_CUBE = 16, FIRST_GREY = 232 };
    static const int levels[] = {0, 95, 135, 175, 215, 255};
    int colour = palette[style.hue == HUE_PLAIN ? HUE_FAINT : style.hue].shades[style.shade];
    int grey = 8 + 10 * (colour - FIRST_GREY);
    if (colour >= FIRST_GREY)
        return format_text("#%02x%02x%02x", grey, grey, grey);
    colour -= FIRST_OF_CUBE;
    return format_text("#%02x%02x%02x", levels[colour / 36], levels[colour / 6 % 6],
                       levels[colour % 6]);
}
