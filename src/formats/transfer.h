/* The names of copies and fills, such as "Memcpy HtoD (Pageable -> Device)". */
#ifndef GPUSCOPE_FORMATS_TRANSFER_H
#define GPUSCOPE_FORMATS_TRANSFER_H

#include "gpuscope/trace/builder.h"

/* Makes one up from a payload's direction and kinds of memory. */
NameId builder_transfer_name(Builder *builder, Kind kind, const Payload *payload);
/* Reads those from a name. */
void payload_read_transfer(Payload *payload, Text name);

#endif
