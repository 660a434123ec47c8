/* Slices of one recording may overlap, and then hold some of the same events. */
#ifndef GPUSCOPE_RECORDING_SHARED_EVENTS_H
#define GPUSCOPE_RECORDING_SHARED_EVENTS_H

#include "gpuscope/formats/format.h"

/* Withdraws each event that an earlier slice of the same recording has too. The loads' sources must
 * have their ranks and shifts. */
void shared_events_withdraw(Load *loads, size_t count);

#endif
