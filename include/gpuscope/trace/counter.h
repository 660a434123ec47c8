/* The values of a counter at a time and over a range. */
#ifndef GPUSCOPE_TRACE_COUNTER_H
#define GPUSCOPE_TRACE_COUNTER_H

#include "gpuscope/trace/trace.h"

/* Sorts the samples and builds what the queries need. */
void counter_index(Counter *counter);
void counter_free(Counter *counter);

/* The highest value that holds at some time in the range. False before the first sample. */
bool counter_peak(const Counter *counter, Range range, double *peak);
/* The first sample with that value, or SIZE_MAX. */
size_t counter_peak_place(const Counter *counter, Range range);

/* The mean over the time of the range that the counter has a value in. False if there is none. */
bool counter_mean(const Counter *counter, Range range, double *mean);
/* With its unit, which for the counters of profilers their names tell. */
ShortText counter_format(const Trace *trace, const Counter *counter, double value);

#endif
