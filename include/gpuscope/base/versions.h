/* Each adds lines for --version, and is defined in the one layer that uses that library. */
#ifndef GPUSCOPE_BASE_VERSIONS_H
#define GPUSCOPE_BASE_VERSIONS_H

#include "gpuscope/base/buffer.h"

void add_curses_version(Buffer *out);
void add_sqlite_version(Buffer *out);
void add_codec_library_versions(Buffer *out);
void add_pattern_library_version(Buffer *out);
void add_demangler_name(Buffer *out);

#endif
