/* Writes SVG's elements. */
#include "gpuscope/base/escape.h"
#include "parts.h"

enum { PADDING = 3, BASELINE = 13, WIDTH_FOR_EDGE = 3 };

static const char style_sheet[] =
    ".gs{font:11.5px ui-monospace,Menlo,Consolas,monospace;fill:#1f2328;background:#fff}"
    ".gs text{white-space:pre}.gs .in{fill:#000;pointer-events:none}"
    ".gs .on{fill:#fff;pointer-events:none}.gs .faint{fill:#737b84}"
    ".gs .bold{font-weight:700}.gs line{stroke:#8884}"
    "@media(prefers-color-scheme:dark){.gs{fill:#e6edf3;background:#0d1117}}";

void svg_begin(Buffer *out, int width, int lines, const char *title)
{
    buffer_printf(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"gs\" role=\"img\" viewBox=\"0 "
                  "0 %d %d\" aria-label=\"",
                  width, lines * SVG_LINE);
    escape_for_markup(out, title);
    buffer_printf(out, "\">\n<style>%s</style>\n", style_sheet);
}

void svg_end(Buffer *out)
{
    buffer_add(out, "</svg>\n");
}

static void add_text(Buffer *out, double x, int line, const char *text, const char *class)
{
    buffer_printf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%d\">", class, x,
                  line * SVG_LINE + BASELINE);
    escape_for_markup(out, text);
    buffer_add(out, "</text>\n");
}

void svg_add_text(Buffer *out, double x, int line, const char *text, Style style)
{
    const char *class = style.flags & STYLE_BOLD ? "bold" : "plain";
    add_text(out, x, line, text, style.hue == HUE_FAINT ? "faint" : class);
}

/* A wide box ends a little early, so that it stands apart from a neighbour of the same colour. */
void svg_add_box(Buffer *out, SvgBox box, Style style, const char *label, const char *tip)
{
    const double edge = box.width >= WIDTH_FOR_EDGE ? 0.5 : 0;
    buffer_printf(out, "<rect x=\"%.3f\" y=\"%d\" width=\"%.3f\" height=\"%d\" fill=\"%s\"", box.x,
                  box.line * SVG_LINE, box.width - edge, SVG_LINE - 1,
                  style_web_colour(style).text);
    buffer_add(out, *tip ? "><title>" : "/>\n");
    escape_for_markup(out, tip);
    buffer_add(out, *tip ? "</title></rect>\n" : "");
    if (*label)
        add_text(out, box.x + PADDING, box.line, label, style_is_dark(style) ? "on" : "in");
}

void svg_add_column(Buffer *out, SvgBox box, Style style, double floor, double share)
{
    double height = share * (SVG_LINE - 2);
    buffer_printf(out,
                  "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\" "
                  "shape-rendering=\"crispEdges\"/>\n",
                  box.x, (box.line + 1) * SVG_LINE - 1 - height - floor * (SVG_LINE - 2), box.width,
                  height, style_web_colour(style).text);
}

void svg_add_rule(Buffer *out, double x, int first_line, int lines)
{
    buffer_printf(out, "<line x1=\"%.1f\" x2=\"%.1f\" y1=\"%d\" y2=\"%d\"/>\n", x, x,
                  first_line * SVG_LINE, (first_line + lines) * SVG_LINE);
}

int svg_room(SvgBox box)
{
    return (int)((box.width - PADDING - 1) / SVG_CHARACTER);
}
