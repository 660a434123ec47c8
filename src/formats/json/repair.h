/* Rewrites damaged JSON as valid JSON, where what was meant is unambiguous. */
#ifndef GPUSCOPE_FORMATS_JSON_REPAIR_H
#define GPUSCOPE_FORMATS_JSON_REPAIR_H

#include "gpuscope/base/json.h"

typedef enum {
    REPAIR_QUOTE,
    REPAIR_CONTROL,
    REPAIR_BACKSLASH,
    REPAIR_BYTES,
    REPAIR_MISSING_VALUE,
    REPAIR_WORD,
    REPAIR_COMMA,
    REPAIR_KEY,
    REPAIR_COUNT
} Repair;

const char *repair_description(Repair repair);

typedef struct {
    Buffer text;     /* the value as valid JSON, ready to be read */
    const char *end; /* of the value in the source; on failure, the farthest byte looked at */
    unsigned kinds;  /* a bit for each Repair made */
} Repaired;

/* Rewrites a damaged value, which must end before `limit`. It is only ever given text that failed
 * to parse, so it cannot alter valid JSON. */
bool json_repair(const char *start, const char *limit, Repaired *repaired);

#endif
