/* The members of a JSON object as lines of the details. */
#ifndef GPUSCOPE_FORMATS_JSON_MEMBERS_H
#define GPUSCOPE_FORMATS_JSON_MEMBERS_H

#include "gpuscope/base/properties.h"
#include "gpuscope/base/text.h"

/* An object called "args" is left to the caller. */
void json_describe_members(Properties *properties, Text object);

#endif
