/* Terms that were probably meant to be of a field. */
#ifndef GPUSCOPE_QUERY_TYPOS_H
#define GPUSCOPE_QUERY_TYPOS_H

#include "gpuscope/base/text.h"

/* For a term such as "strem:7": the field or relation whose name is nearest. Absent if the term
 * does not look like one, or none is near. */
Text nearest_subject(const char *term);

#endif
