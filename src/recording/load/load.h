/* Loads the files of a run, and puts them on one clock. */
#ifndef GPUSCOPE_RECORDING_LOAD_LOAD_H
#define GPUSCOPE_RECORDING_LOAD_LOAD_H

#include "../files/files.h"
#include "gpuscope/recording/recording.h"

/* Reads the open files of a run into one trace. */

/* A launch is seldom further than this before its work. If one is, the margin grows. */
#define FIRST_MARGIN (SECOND / 4)

typedef struct {
    Recording *recording;
    Listing *listing;
    Load *loads;
    Budget budget;
    Progress *progress;
    Demand demand, if_whole;
    Range window; /* on the trace's clock */
    int64_t margin;
    Narrowing narrowing;
    bool is_settled;
} Loading;

/* Reads every file once more. Sources keep what earlier passes found out about them. */
bool loading_read_files(Loading *loading, const char *activity, Error *error);
/* After the first reading: which files count, as which ranks, and on what clock. It closes those
 * that it passes over or cannot read, and notes them in the listing. After a later reading, it only
 * checks that none failed. */
bool loading_settle_sources(Loading *loading, Error *error);
bool loading_assemble(Loading *loading, Error *error);

/* A source for the input, of which nothing has been read. */
Source loading_new_source(const Input *input);
/* What to read of a file for a window on the trace's clock, with this much more of the host before.
 */
LoadScope loading_scope(Demand demand, Range window, int64_t margin, const Source *source);
/* Moves the load's builders to the batches. */
void loading_take_builders(Batches *batches, Load *load, size_t source);

/* Decides how much of the files to load, and in which passes. */

/* Fills the recording's trace from its inputs. */
bool passes_run(Recording *recording, const LoadOptions *options, Listing *listing, Error *error);

/* Puts the files of a run on one clock. */

/* Sets each source's shift, and whether the trace has one clock. Ranks must have been assigned. */
bool sources_align(Trace *trace, Messages *warnings, Error *error);

/* Slices of one recording may overlap, and then hold some of the same events. */

/* Withdraws each event that an earlier slice of the same recording has too. The loads' sources must
 * have their ranks and shifts. */
void shared_events_withdraw(Load *loads, size_t count);

#endif
