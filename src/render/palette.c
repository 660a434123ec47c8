/* The colours. Text keeps the terminal's own, and the rest are middle tones, which read on light
 * and on dark. */
#include "gpuscope/render/palette.h"

enum {
    BLACK,
    RED,
    GREEN,
    YELLOW,
    BLUE,
    MAGENTA,
    CYAN,
    WHITE,
    BRIGHT,
};
enum { TRUE_BLACK = 16, TRUE_WHITE = 255, OWN = -1 };

#define FAMILY(name) [HUE_FAMILY + FAMILY_##name]
#define ROLE(name) [HUE_ROLE + ROLE_##name]

/* The shades tell neighbours apart. A hue without further ones has its first for all. */
static const struct {
    short shades[SHADE_COUNT];
    short basic; /* among 16 */
} palette[HUE_COUNT] = {
    [HUE_PLAIN] = {{OWN}, OWN},
    [HUE_FAINT] = {{244}, OWN},
    [HUE_ACCENT] = {{33}, CYAN},
    [HUE_WARNING] = {{167}, RED},
    [HUE_MARK] = {{179}, YELLOW},
    [HUE_STEP] = {{60, 61, 60, 61}, BLUE},
    [HUE_BAND] = {{240, 238, 240, 238}, BRIGHT + BLACK},
    [HUE_COMPUTE] = {{72, 79, 73, 43}, BRIGHT + CYAN},
    [HUE_COMM] = {{140, 134, 141, 135}, MAGENTA},
    [HUE_MEMORY] = {{173, 180, 173, 180}, BRIGHT + RED},
    [HUE_HOST] = {{110, 74, 67, 111}, BRIGHT + BLUE},
    [HUE_OTHER] = {{246, 103, 109, 245}, WHITE},
    FAMILY(GEMM) = {{71}, GREEN},
    FAMILY(CONVOLUTION) = {{107}, BRIGHT + GREEN},
    FAMILY(MOE) = {{142}, BRIGHT + GREEN},
    FAMILY(ATTENTION) = {{38}, CYAN},
    FAMILY(ELEMENTWISE) = {{179}, YELLOW},
    FAMILY(FUSED) = {{208}, BRIGHT + YELLOW},
    FAMILY(SOFTMAX) = {{167}, RED},
    FAMILY(NORMALIZATION) = {{175}, BRIGHT + MAGENTA},
    FAMILY(COPY) = {{137}, BRIGHT + RED},
    FAMILY(LAYOUT) = {{131}, BRIGHT + RED},
    FAMILY(OPTIMIZER) = {{104}, BRIGHT + BLUE},
    FAMILY(EMBEDDING) = {{109}, WHITE},
    FAMILY(REDUCTION) = {{138}, WHITE},
    FAMILY(POOLING) = {{144}, WHITE},
    ROLE(WEIGHTS) = {{68}, BLUE},
    ROLE(OPTIMIZER) = {{140}, MAGENTA},
    ROLE(UNKNOWN) = {{245}, BRIGHT + BLACK},
    ROLE(GRADIENTS) = {{168}, RED},
    ROLE(INPUT) = {{44}, CYAN},
    ROLE(ACTIVATIONS) = {{108}, GREEN},
    ROLE(TEMPORARY) = {{180}, YELLOW},
};

Style subject_style(Subject subject)
{
    static const Hue hues[TOPIC_FAMILY] = {
        [TOPIC_NONE] = HUE_PLAIN,      [TOPIC_IDLE] = HUE_FAINT, [TOPIC_PROBLEM] = HUE_WARNING,
        [TOPIC_COMPUTE] = HUE_COMPUTE, [TOPIC_COMM] = HUE_COMM,  [TOPIC_MEMORY] = HUE_MEMORY,
        [TOPIC_HOST] = HUE_HOST,       [TOPIC_OTHER] = HUE_OTHER};
    if (subject.topic >= TOPIC_FAMILY)
        return (Style){(uint8_t)(HUE_FAMILY + subject.topic - TOPIC_FAMILY), 0, 0};
    return (Style){(uint8_t)hues[subject.topic], subject.name_hash % SHADE_COUNT, 0};
}

static short colour_of(unsigned hue, unsigned shade, int colours)
{
    if (colours >= 256)
        return palette[hue].shades[palette[hue].shades[1] ? shade : 0];
    short basic = palette[hue].basic;
    if (!colours || (colours < 16 && basic == BRIGHT + BLACK))
        return OWN;
    return (short)(colours < 16 && basic != OWN ? basic % BRIGHT : basic);
}

bool style_is_dark(Style style)
{
    return style.hue == HUE_STEP || style.hue == HUE_BAND;
}

Look style_look(Style style, int colours)
{
    bool is_on_hue = style.flags & STYLE_ON_HUE;
    short colour = colour_of(style.hue, is_on_hue ? 0 : style.shade, colours);
    Look look = {colour,
                 (short)(is_on_hue ? colour_of(style.shade, 0, colours) : OWN),
                 style.flags & STYLE_BOLD,
                 style.hue == HUE_FAINT && colour == OWN,
                 style.flags & STYLE_REVERSE,
                 style.flags & STYLE_UNDERLINE};
    if ((style.flags & STYLE_FILLED) && colour == OWN)
        look.is_reversed = true;
    if ((style.flags & STYLE_FILLED) && colour != OWN) {
        look.background = colour;
        look.foreground = (short)(colours >= 256 ? TRUE_BLACK : BLACK);
        if (style_is_dark(style) || (colours < 256 && colour % BRIGHT == BLUE))
            look.foreground =
                (short)(colours >= 256 ? TRUE_WHITE : WHITE + (colours >= 16) * BRIGHT);
    }
    return look;
}

ShortText style_web_colour(Style style)
{
    enum { FIRST_OF_CUBE = 16, FIRST_GREY = 232 };
    static const int levels[] = {0, 95, 135, 175, 215, 255};
    int colour = colour_of(style.hue == HUE_PLAIN ? HUE_FAINT : style.hue, style.shade, 256);
    int grey = 8 + 10 * (colour - FIRST_GREY);
    if (colour >= FIRST_GREY)
        return format_text("#%02x%02x%02x", grey, grey, grey);
    colour -= FIRST_OF_CUBE;
    return format_text("#%02x%02x%02x", levels[colour / 36], levels[colour / 6 % 6],
                       levels[colour % 6]);
}
