/* Lets SQLite read and write files that are open already. It then takes no locks (which fail on
 * some cluster file systems), makes no side files, and never sees a name it could misread. */
#ifndef GPUSCOPE_FORMATS_SQLITE_VFS_H
#define GPUSCOPE_FORMATS_SQLITE_VFS_H

#include "gpuscope/base/units.h"
#include "gpuscope/io/input_file.h"

enum { DATABASE_HEADER_BYTES = 100 };

/* The size that a database's header gives it; 0 if it gives none. */
int64_t database_stated_size(const unsigned char *header);

/* The URI of a database to be read, with its pending write-ahead log if it has one. */
ShortText vfs_source_uri(const InputFile *file);
/* The URI of an empty file to be written. */
ShortText vfs_output_uri(int descriptor);

/* The file control that gives the errno of the last failed write. */
enum { VFS_WRITE_FAILURE = 1000 };

#endif
