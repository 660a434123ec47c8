/* Gives each part of the account its cells, its colour and as much of its name as fits. */
#include "gpuscope/render/account_bar.h"

#include <math.h>

#include "gpuscope/render/name_labels.h"

const char *account_bar_title(const AccountShares *shares)
{
    return shares->has_steps ? "a step goes to" : "the run goes to";
}

Style account_share_style(const AccountShare *share)
{
    if (share->part == PART_IDLE)
        return (Style){HUE_BAND, 0, 0};
    return subject_style(share->part == PART_COMPUTE ? family_subject(family_named(share->name))
                                                     : class_subject((WorkClass)share->part));
}

ShortText account_share_label(const AccountShare *share, int room)
{
    bool is_idle = share->part == PART_IDLE;
    const char *brief = is_idle ? "idle" : family_short_name(share->name);
    double percent = 100 * share->share;
    const ShortText labels[] = {
        format_text("%s%s %.0f%%", is_idle ? "idle: " : "", share->name, percent),
        format_text("%s %.0f%%", is_idle ? share->name : brief, percent),
        format_text("%s %.0f%%", brief, percent), format_text("%s", brief)};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (text_width(labels[i].text) <= room)
            return labels[i];
    return (ShortText){""};
}

void account_bar_draw(Canvas *canvas, Box box, const AccountShares *shares)
{
    double reached = 0;
    FOR_EACH (const AccountShare, own, shares->list) {
        int start = (int)lround(reached * box.width);
        reached = fmin(reached + own->share, 1);
        Box cells = {box.x + start, box.y, (int)lround(reached * box.width) - start, 1};
        Style style = account_share_style(own);
        bool is_plain_idle = own->part == PART_IDLE && !canvas->has_colour;
        style.flags = is_plain_idle ? 0 : STYLE_FILLED;
        canvas_fill(canvas, cells, is_plain_idle ? L'·' : ' ', style);
        if (cells.width && (own->part == PART_IDLE || !canvas->has_colour))
            canvas_put(canvas, cells.x, box.y, L'▏', style);
        canvas_text(canvas, cells.x + 1, box.y, cells.width - 1,
                    account_share_label(own, cells.width - 1).text, style);
    }
}
