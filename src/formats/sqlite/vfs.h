/* Lets SQLite read and write files that are open already. It then takes no locks (which fail on
 * some cluster file systems), makes no side files, and never sees a name it could misread. */
#ifndef GPUSCOPE_FORMATS_SQLITE_VFS_H
#define GPUSCOPE_FORMATS_SQLITE_VFS_H

#include "gpuscope/base/units.h"

/* The URI of a database to be read. `log_descriptor` is its pending write-ahead log, or -1. */
Figure vfs_source_uri(int descriptor, int log_descriptor);
/* The URI of an empty file to be written. */
Figure vfs_output_uri(int descriptor);

/* The file control that gives the errno of the last failed write. */
enum { VFS_WRITE_FAILURE = 1000 };

#endif
