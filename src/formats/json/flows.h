/* Links work to its call by the flow between them, for the dialects that have no launch ids. */
#ifndef GPUSCOPE_FORMATS_JSON_FLOWS_H
#define GPUSCOPE_FORMATS_JSON_FLOWS_H

#include "loader.h"

/* Until flows_link(), the correlation of such a record is this hash of its pid and tid. */
uint32_t flows_lane(Chrome *chrome, const JsonEvent *event);

void flows_read_end(Chrome *chrome, const JsonEvent *event);

/* At the end of the file. */
void flows_link(Chrome *chrome);

#endif
