/* What several of the files that draw share. */
#ifndef GPUSCOPE_RENDER_PARTS_H
#define GPUSCOPE_RENDER_PARTS_H

#include "gpuscope/render/lanes.h"
#include "gpuscope/render/palette.h"

/* A table as HTML. */

/* Appends the rows of its order, with the columns that text has. */
void html_add_table(Buffer *out, const Table *table);
/* Appends `<tag>text</tag>`. `attributes` is markup, and the text is escaped. */
void html_add_element(Buffer *out, const char *tag, const char *attributes, const char *text);

/* A new table with the columns of a tree of calls, and its leaves as roots. The amounts are those
 * of the sort column. */
Table flame_invert(const Table *calls);

/* Which tracks, and which rows of a track, earn a line of the timeline. */
static inline bool track_does_real_work(const Track *track)
{
    return track->type == TRACK_THREAD && (track->kinds & (SCOPE_KINDS | KINDS(KIND_API)));
}

/* Marks all but the `most` fullest streams or threads among the tracks from `first` up to `end`. */
void mark_minor_tracks(uint64_t *minor, const Subset *subset, uint32_t first, uint32_t end,
                       size_t most);

/* Adds about `most` rows of the track, in order, and returns how many others have something in
 * view. Of rows that look alike one is kept, and one stands for all that are too fine to read. */
uint32_t choose_rows(IndexArray *rows, const Subset *subset, const Track *track, Viewport viewport,
                     size_t most);

/* As much of a band's label as fits, with its number. */
ShortText band_label(const Band *band, int room);
/* A new array with the main work of a GPU's listed streams in each cell. */
Occupancy *gpu_sample_work(const Lanes *lanes, const Subset *subset, uint32_t index,
                           Viewport viewport);
/* That of the work, unless another class has most of the time. */
static inline Style strip_style(const Catalog *catalog, const Covered *time, EventId work)
{
    WorkClass most = covered_dominant_class(time);
    return work != NO_EVENT && catalog_class(catalog, work) == most ? event_style(catalog, work)
                                                                    : class_style(most);
}

/* The roles of a counter's memory at its highest in a time. False if they are unknown. */
bool stack_at(const Catalog *catalog, const Counter *counter, Range time, RoleBytes *sums);

/* The few shapes that pictures are made of. Lengths are in pixels, and texts are escaped here. */
enum { SVG_LINE = 18, SVG_CHARACTER = 7 }; /* the height of a line, and the width of a character */

/* Where a box lies on a line. */
typedef struct {
    double x, width;
    int line;
} SvgBox;

void svg_begin(Buffer *out, int width, int lines, const char *title);
void svg_end(Buffer *out);
/* `tip` shows under the pointer. Either text may be empty. */
void svg_add_box(Buffer *out, SvgBox box, Style style, const char *label, const char *tip);
/* A box that fills only `share` of its line's height, from `floor` of it upwards. */
void svg_add_column(Buffer *out, SvgBox box, Style style, double floor, double share);
void svg_add_text(Buffer *out, double x, int line, const char *text, Style style);
/* A thin upright line through these lines. */
void svg_add_rule(Buffer *out, double x, int first_line, int lines);
/* How many characters fit in a box. */
int svg_room(SvgBox box);

#endif
