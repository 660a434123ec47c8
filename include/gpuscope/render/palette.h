/* Styles, and the colours that they have on each kind of terminal. */
#ifndef GPUSCOPE_RENDER_PALETTE_H
#define GPUSCOPE_RENDER_PALETTE_H

#include "gpuscope/table/table.h"

/* The three from HUE_COMPUTE on are the classes of GPU work, in their order. */
typedef enum {
    HUE_PLAIN,
    HUE_FAINT,
    HUE_ACCENT,
    HUE_WARNING,
    HUE_MARK,
    HUE_STEP,
    HUE_BAND, /* grey, behind words that say what a GPU works on or waits for */
    HUE_COMPUTE,
    HUE_COMM,
    HUE_MEMORY,
    HUE_HOST,
    HUE_OTHER,
    HUE_FAMILY, /* one for each Family */
    HUE_ROLE = HUE_FAMILY + FAMILY_COUNT,
    HUE_COUNT = HUE_ROLE + ROLE_COUNT
} Hue;

enum { SHADE_COUNT = 4 };

enum {
    STYLE_BOLD = 1,
    STYLE_REVERSE = 2,
    STYLE_FILLED = 4, /* text on the colour */
    STYLE_UNDERLINE = 8,
    STYLE_ON_HUE = 16, /* `shade` is a second hue, which lies behind the character */
};

typedef struct {
    uint8_t hue, shade, flags;
} Style;

#define PLAIN ((Style){HUE_PLAIN, 0, 0})
#define BOLD ((Style){HUE_PLAIN, 0, STYLE_BOLD})
#define FAINT ((Style){HUE_FAINT, 0, 0})
#define ACCENT ((Style){HUE_ACCENT, 0, STYLE_BOLD})
#define WARNING ((Style){HUE_WARNING, 0, STYLE_BOLD})
#define REVERSED ((Style){HUE_PLAIN, 0, STYLE_REVERSE})
#define HIGHLIGHTED ((Style){HUE_PLAIN, 0, STYLE_REVERSE | STYLE_BOLD})

static inline Style class_style(WorkClass work_class)
{
    return (Style){(uint8_t)(HUE_COMPUTE + work_class), 0, 0};
}

/* The hue gives the topic and the shade the name. */
Style subject_style(Subject subject);

static inline Style event_style(const Catalog *catalog, EventId event)
{
    return subject_style(event_subject(catalog, event));
}

/* Its colour among 256 as "#rrggbb"; grey for one that has the terminal's own. */
ShortText style_web_colour(Style style);
/* Whether that colour is dark, so that text on it is white. */
bool style_is_dark(Style style);

/* A style on a terminal with 256, 16, 8 or 0 colours. Colour -1 is the terminal's own. */
typedef struct {
    short foreground, background;
    bool is_bold, is_dim, is_reversed, is_underlined;
} Look;

Look style_look(Style style, int colours);

#endif
