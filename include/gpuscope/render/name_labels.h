/* Short labels for the names in a table. */
#ifndef GPUSCOPE_RENDER_NAME_LABELS_H
#define GPUSCOPE_RENDER_NAME_LABELS_H

#include "gpuscope/base/error.h"
#include "gpuscope/trace/event.h"

typedef struct {
    const char *name;
    Kind kind; /* KIND_COUNT for text that is no event's name */
    int width;
} LabelRequest;

/* Adds a short label for each name. Different names never get the same label: what they share is
 * elided in favour of where they differ. */
void labels_make(Messages *labels, const LabelRequest *requests, size_t count);

#endif
