/* Short labels for the names in a table. */
#ifndef GPUSCOPE_RENDER_NAME_LABELS_H
#define GPUSCOPE_RENDER_NAME_LABELS_H

#include "gpuscope/query/field.h"

typedef struct {
    const char *name;
    Kind kind; /* KIND_COUNT for text that is no event's name */
    int width;
    const char *label; /* its label at any length, if that is settled; or NULL */
} LabelRequest;

/* "attn" for "attention", and so on. */
const char *family_short_name(const char *family);

/* What a bar with room for `width` cells says: the name, or the main word of it, which is cut short
 * only where enough is left to know it by. False if nothing was added. */
bool bar_add_name(Buffer *out, const char *name, int width);
/* The same for an event, and for a kernel whose name does not fit, its family. */
void bar_add_label(Buffer *out, FieldReader *reader, EventId event, int width);

/* Adds a short label for each name. Different names never get the same label: what they share is
 * elided in favour of where they differ. */
void labels_make(Messages *labels, const LabelRequest *requests, size_t count);

#endif
