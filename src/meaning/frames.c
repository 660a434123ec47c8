/* Parses Python frames, and finds the user's own among them. */
#include "gpuscope/meaning/ancestry.h"

#include "gpuscope/meaning/frameworks.h"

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

FrameType frame_type(Text text)
{
    Frame frame;
    if (framework_module(text).bytes)
        return FRAME_MODULE;
    if (!frame_parse(text, &frame))
        return FRAME_NONE;
    return framework_is_library_file(frame.file) ? FRAME_LIBRARY : FRAME_OWN;
}

bool frame_choose(Text stack, const char *separator, bool is_innermost_first, Frame *chosen)
{
    FrameType best = FRAME_NONE;
    for (Text part; text_split(&stack, separator, &part);) {
        FrameType type = frame_type(part);
        bool is_better = type > best || (type == best && !is_innermost_first);
        if (type >= FRAME_LIBRARY && is_better && frame_parse(part, chosen))
            best = type;
    }
    return best != FRAME_NONE;
}
