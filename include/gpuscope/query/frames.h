/* Python stack frames, as profilers spell them: "dir/file.py(12): function" or "dir/file.py:12". */
#ifndef GPUSCOPE_QUERY_FRAMES_H
#define GPUSCOPE_QUERY_FRAMES_H

#include "gpuscope/base/text.h"

typedef struct {
    Text file;
    int64_t line;
} Frame;

/* False if the text names no file and line, as for a built-in function. */
bool frame_parse(Text text, Frame *frame);

/* In order of how well a frame says where in the program something happened. */
typedef enum {
    FRAME_NONE,    /* no file and line */
    FRAME_MODULE,  /* stands for a module of the model */
    FRAME_LIBRARY, /* in an installed package or the standard library */
    FRAME_OWN,     /* in the user's own code */
} FrameType;

FrameType frame_type(Text text);
/* The innermost frame of the user's own code in a stack, or else the innermost of a library's. */
bool frame_choose(Text stack, const char *separator, bool is_innermost_first, Frame *chosen);

#endif
