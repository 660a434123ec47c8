/* Python stack frames, as profilers spell them: "dir/file.py(12): function" or "dir/file.py:12". */
#ifndef GPUSCOPE_TRACE_FRAMES_H
#define GPUSCOPE_TRACE_FRAMES_H

#include "gpuscope/base/text.h"

typedef struct {
    Text file;
    int64_t line;
} Frame;

/* False if the text names no file and line, as for a built-in function. */
bool frame_parse(Text text, Frame *frame);
/* True of installed packages and the standard library, as opposed to the user's own code. */
bool frame_is_library(const Frame *frame);
/* The innermost frame of the user's own code in a stack, or else the innermost of all. */
bool frame_choose(Text stack, const char *separator, bool is_innermost_first, Frame *chosen);

#endif
