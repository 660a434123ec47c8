/* What a database says about itself, found without scanning it. */
#ifndef GPUSCOPE_FORMATS_SQLITE_SURVEY_H
#define GPUSCOPE_FORMATS_SQLITE_SURVEY_H

#include "schema.h"

/* Opens the load's database, and gives its source the mark of a slice and a fingerprint. Whatever
 * the result, end with database_close(). */
bool database_open_for_load(Database *database, Load *load);

#endif
