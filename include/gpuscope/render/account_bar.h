/* The account as one bar, which is also the legend of the timeline's colours. */
#ifndef GPUSCOPE_RENDER_ACCOUNT_BAR_H
#define GPUSCOPE_RENDER_ACCOUNT_BAR_H

#include "gpuscope/analysis/account.h"
#include "gpuscope/render/canvas.h"

/* "a step goes to", or "the run goes to". */
const char *account_bar_title(const AccountShares *shares);
/* It fills the box, whose first line it takes. */
void account_bar_draw(Canvas *canvas, Box box, const AccountShares *shares);

Style account_share_style(const AccountShare *share);
/* "gemm 45%", or as much of that as fits. */
ShortText account_share_label(const AccountShare *share, int room);

#endif
