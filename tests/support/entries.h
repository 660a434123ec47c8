/* The account of t.json as text, for tests of which cause each moment gets. */
#ifndef GPUSCOPE_TESTS_SUPPORT_ENTRIES_H
#define GPUSCOPE_TESTS_SUPPORT_ENTRIES_H

#include "gpuscope/analysis/account.h"

/* The first GPU's entries that have a cause, a line each, in microseconds. The text lasts until the
 * next call. */
const char *entries_in(Periods (*choose)(const Selection *), Criteria criteria, Range range);
/* Those of the periods that findings judge. */
const char *entries(void);

#endif
