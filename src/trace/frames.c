#include "gpuscope/trace/frames.h"

#include "gpuscope/base/array.h"

bool frame_parse(Text text, Frame *frame)
{
    static const char *const joints[] = {".py(",        ".py:",         ".py, line ",
                                         ".py', line ", ".py\", line ", ">("};
    for (size_t i = 0; i < COUNT_OF(joints); i++) {
        if (!text_integer_after(text, joints[i], &frame->line))
            continue;
        Text quoted = text_after(text, "File ");
        const char *start =
            quoted.bytes && quoted.bytes < text_find(text, joints[i]) ? quoted.bytes : text.bytes;
        const char *end = text_find(text, joints[i]) + strcspn(joints[i], "(:,'\"");
        while (start < end && strchr(" ['\"", *start))
            start++;
        frame->file = text_between(start, end);
        return true;
    }
    return false;
}

bool frame_is_library(const Frame *frame)
{
    static const char *const directories[] = {"site-packages/", "dist-packages/", "/lib/python"};
    /* PyTorch cuts the directory of installed packages off its frames. */
    static const char *const prefixes[] = {
        "torch/",    "triton/",          "numpy/",        "jax/",         "paddle/",
        "<",         "threading.py",     "contextlib.py", "functools.py", "runpy.py",
        "typing.py", "multiprocessing/", "concurrent/",   "asyncio/",     "/tmp/torchinductor"};
    for (size_t i = 0; i < COUNT_OF(directories); i++)
        if (text_find(frame->file, directories[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts(frame->file, prefixes[i]))
            return true;
    return false;
}

bool frame_choose(Text stack, const char *separator, bool is_innermost_first, Frame *chosen)
{
    int best = 0;
    Text part;
    for (Frame frame; text_split(&stack, separator, &part);) {
        int merit = frame_parse(part, &frame) ? 2 - frame_is_library(&frame) : 0;
        if (merit > best || (merit && merit == best && !is_innermost_first)) {
            best = merit;
            *chosen = frame;
        }
    }
    return best > 0;
}
