/* The folder of the cache: its files, its bound, and writers that nobody waits for. No failure in
 * it is reported, since all that it holds can be worked out again. */
#ifndef GPUSCOPE_RECORDING_CACHE_STORE_H
#define GPUSCOPE_RECORDING_CACHE_STORE_H

#include "gpuscope/io/archive.h"

/* Each name starts with this many hexadecimal digits. No other file is ever removed. */
enum { STORED_NAME_DIGITS = 16 };

/* Those in the environment. */
bool store_check_settings(Error *error);
/* False if the user has turned it off, or has no home. */
bool store_exists(void);
/* Whether work that took this many nanoseconds is worth keeping. */
bool store_is_worth(int64_t time);

/* If another process is about to finish the file, it waits for that. */
bool store_read(const char *name, Checking checking, int jobs, Archiver *archiver, void *context);

/* Returns at once. A process of its own calls `prepare`, unless that is NULL, and then the
 * archiver, so both may change what they are given. `time` is what a reader will be spared. */
void store_write(const char *name, int64_t time, void (*prepare)(void *context), Archiver *archiver,
                 void *context);

#endif
